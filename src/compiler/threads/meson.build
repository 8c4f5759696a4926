pass_sources += files(
  'bases.c', 'claim_alignments.c', 'copies.c', 'debug_info.c', 'define_locals.c', 'guard.c',
  'late_sums.c', 'localize.c', 'memory_operations.c', 'positions.c', 'sites.c', 'wait_loops.c')
