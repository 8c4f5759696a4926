intrinsics_sources = files(
  'arithmetic.c', 'atomic.c', 'bessel.c', 'convert.c', 'elementary.c', 'exact.c', 'exponential.c',
  'fast.c', 'fp8.c', 'half.c', 'half_convert.c', 'integer.c', 'sfu.c', 'simd.c', 'sine.c',
  'special.c')
