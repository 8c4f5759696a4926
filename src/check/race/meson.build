check_sources += files('copies.c', 'families.c', 'order.c', 'race.c', 'race_report.c', 'transfers.c')
