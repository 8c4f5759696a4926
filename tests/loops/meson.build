foreach name : ['Gangs', 'Patterns', 'Waits', 'Calls', 'Programs']
  test('loops-' + name.to_lower(), python, args: [files('test_loops.py'), name],
       env: end_to_end_env, depends: end_to_end_depends, suite: 'kernels', timeout: 1800)
endforeach
