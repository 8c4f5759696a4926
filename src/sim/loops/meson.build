sim_sources += files(
  'atomics.c', 'copies.c', 'crew.c', 'engine_loops.c', 'fetches.c', 'gang_fork.c', 'matrices.c',
  'meetings.c', 'polls.c', 'regions.c', 'scattered.c')
