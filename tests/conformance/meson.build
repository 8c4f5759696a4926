test('conformance-judge', python, args: files('test_judge.py'), env: end_to_end_env, suite: 'unit')
test('conformance-coverage', python, args: [files('test_coverage.py'), clang.full_path()],
     env: end_to_end_env, suite: 'kernels', timeout: 900)
test('conformance-bundle', python, args: [files('test_suite.py'), 'bundle'], env: end_to_end_env,
     depends: end_to_end_depends, suite: ['toolkit', 'slow'], timeout: 1800)

foreach name : ['arithmetic', 'math', 'fast_math', 'small_floats', 'threads', 'fusion',
                'instructions', 'errors']
  test('conformance-ptx-' + name, python, args: [files('test_suite.py'), 'ptx', name],
       env: end_to_end_env, depends: end_to_end_depends, suite: ['toolkit', 'slow'], timeout: 1800)
  test('conformance-hardware-' + name, python, args: [files('test_suite.py'), 'hardware', name],
       env: end_to_end_env, depends: end_to_end_depends, suite: 'kernels', timeout: 1800)
endforeach

foreach name : ['math', 'fast_math', 'small_floats']
  test('conformance-libdevice-' + name, python, args: [files('test_suite.py'), 'libdevice', name],
       env: end_to_end_env, depends: end_to_end_depends, suite: ['toolkit', 'slow'], timeout: 1800)
endforeach
