check_sources += files(
  'absent_blocks.c', 'copies.c', 'families.c', 'order.c', 'race.c', 'race_report.c', 'transfers.c')
