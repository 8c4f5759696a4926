foreach name : ['cache', 'cc_outputs', 'cuda', 'flags', 'forms', 'instrumented', 'libdevice',
                'manual', 'prelude', 'run', 'setup']
  test('command-' + name, python, args: [files('test_@0@.py'.format(name)), '-v'],
       env: end_to_end_env, depends: end_to_end_depends, suite: 'command', timeout: 600)
endforeach
