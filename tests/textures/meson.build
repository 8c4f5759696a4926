test('textures', python, args: [files('test_textures.py'), '-v'],
     env: end_to_end_env, depends: end_to_end_depends, suite: 'kernels', timeout: 900)
