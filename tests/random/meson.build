foreach name, suites : {'Few': 'kernels', 'Many': ['kernels', 'slow'], 'Generator': ['kernels', 'slow'],
                        'ThroughPtx': 'slow', 'FewVerdicts': 'check',
                        'ManyVerdicts': ['check', 'slow']}
  test('random-' + name.to_lower(), python, args: [files('test_random.py'), name],
       env: end_to_end_env, depends: end_to_end_depends, suite: suites, timeout: 1800)
endforeach
