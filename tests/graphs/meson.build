test('graphs', python, args: [files('test_graphs.py'), '-v'], env: end_to_end_env,
     depends: end_to_end_depends, suite: 'kernels', timeout: 600)
