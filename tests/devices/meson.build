test('devices', python, args: [files('test_devices.py'), '-v'], env: end_to_end_env,
     depends: end_to_end_depends, suite: 'command', timeout: 600)
