sim_sources += files(
  'fragments.c', 'products.c', 'products_avx2.c', 'products_avx512.c', 'products_portable.c',
  'sums.c')
