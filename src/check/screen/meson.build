check_sources += files(
  'accesses.c', 'lanes.c', 'promises.c', 'screen.c', 'shadow.c', 'solitude.c', 'turns.c')
