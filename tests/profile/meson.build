foreach name : ['counts', 'command']
  test('profile-' + name, python, args: [files('test_@0@.py'.format(name)), '-v'],
       env: end_to_end_env, depends: end_to_end_depends, suite: 'profile', timeout: 900)
endforeach
