sim_sources += files(
  'crew.c', 'engine_loops.c', 'gang_fork.c', 'meetings.c', 'polls.c', 'scattered.c')
