check_sources += files(
  'accesses.c', 'lanes.c', 'screen.c', 'shadow.c', 'solitude.c', 'turns.c')
