foreach name : ['long_runs']
  test('install-' + name, python, args: [files('test_@0@.py'.format(name)), '-v'],
       env: end_to_end_env, depends: end_to_end_depends, suite: 'install', timeout: 600)
endforeach
