check_sources += files('host.c', 'in_flight.c', 'locate.c', 'operands.c', 'operations.c', 'undefined.c')
