check_sources += files(
  'absent_blocks.c', 'copies.c', 'families.c', 'host_accesses.c', 'host_log.c', 'order.c',
  'places.c', 'race.c', 'race_report.c', 'signals.c', 'transfer_set.c', 'transfers.c')
