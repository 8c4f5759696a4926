sim_sources += files('abort.c', 'access.c', 'atomics.c', 'bulk_copy.c', 'heap.c',
  'printf.c', 'queries.c', 'soft_fma.S', 'tensor_copy.c')
