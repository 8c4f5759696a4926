foreach name, suites : {'env': ['builds'], 'projects': ['builds'], 'more': ['builds', 'slow']}
  test('builds-' + name, python, args: [files('test_@0@.py'.format(name)), '-v'],
       env: end_to_end_env, depends: end_to_end_depends, suite: suites, timeout: 900)
endforeach
