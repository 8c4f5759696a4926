pass_sources += files(
  'accesses.c', 'bits.c', 'fetches.c', 'form.c', 'host_code.c', 'host_events.c', 'ignored_errors.c',
  'inlining.c', 'instrument.c', 'matrices.c', 'mirror.c', 'nans.c', 'passing.c',
  'promote.c', 'replicas.c', 'screen.c', 'taint.c')
