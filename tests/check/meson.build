foreach name : ['copies', 'endings', 'hopper', 'kinds', 'oracle', 'reports', 'schedules']
  test('check-' + name, python, args: [files('test_@0@.py'.format(name)), '-v'],
       env: end_to_end_env, depends: end_to_end_depends, suite: 'check', timeout: 1800)
endforeach

foreach level : ['Optimized', 'Debug']
  test('check-programs-' + level.to_lower(), python, args: [files('test_programs.py'), level],
       env: end_to_end_env, depends: end_to_end_depends, suite: 'check', timeout: 1800)
endforeach

foreach name, suites : {'Cases': 'check', 'Few': 'check', 'Many': ['check', 'slow']}
  test('check-screen-' + name.to_lower(), python, args: [files('test_screen.py'), name],
       env: end_to_end_env, depends: end_to_end_depends, suite: suites, timeout: 1800)
endforeach
