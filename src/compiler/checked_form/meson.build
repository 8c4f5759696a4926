pass_sources += files(
  'accesses.c', 'fetches.c', 'form.c', 'ignored_errors.c', 'inlining.c', 'instrument.c',
  'matrices.c', 'mirror.c', 'passing.c',
  'promote.c', 'replicas.c', 'screen.c', 'taint.c')
