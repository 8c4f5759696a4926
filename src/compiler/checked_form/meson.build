pass_sources += files(
  'accesses.c', 'bits.c', 'fetches.c', 'flatten.c', 'form.c', 'host_code.c', 'host_events.c', 'ignored_errors.c',
  'inlining.c', 'instrument.c', 'matrices.c', 'mirror.c', 'nans.c', 'overflows.c', 'passing.c',
  'promote.c', 'replicas.c', 'screen.c', 'subscripts.c', 'tags.c', 'taint.c')
