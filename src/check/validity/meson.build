check_sources += files(
  'bits.c', 'nans.c', 'origins.c', 'results.c',
  'host.c', 'in_flight.c', 'locate.c', 'operands.c', 'operations.c', 'undefined.c')
