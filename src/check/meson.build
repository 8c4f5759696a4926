check_sources = files('access.c', 'bulk_copies.c', 'checker.c', 'fetches.c', 'host_events.c',
  'matrices.c')
subdir('report')
subdir('state')
subdir('race')
subdir('validity')
subdir('promises')
subdir('screen')
