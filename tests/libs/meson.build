foreach name : ['cublas', 'cublas_programs', 'cublaslt', 'curand', 'fft_and_sparse', 'lacking']
  test('libs-' + name, python, args: files('test_' + name + '.py'), env: end_to_end_env,
       depends: end_to_end_depends, suite: 'kernels', timeout: 900)
endforeach
test('libs-curand-record', python, args: [files('test_curand.py'), 'Record'], env: end_to_end_env,
     suite: 'slow', timeout: 900)
