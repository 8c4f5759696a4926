test('cccl', python, args: [files('test_cccl.py'), '-v'], env: end_to_end_env,
     depends: end_to_end_depends, suite: ['cccl', 'slow'], timeout: 3600)
