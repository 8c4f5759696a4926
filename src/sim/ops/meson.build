sim_sources += files('abort.c', 'access.c', 'atomics.c', 'bulk_copy.c', 'fetch.c', 'heap.c',
  'printf.c', 'queries.c', 'sampler.c', 'sampler_gang.c', 'soft_fma.S', 'tensor_copy.c')
