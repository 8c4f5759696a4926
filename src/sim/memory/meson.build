sim_sources += files('arena.c', 'exchange.c', 'host_guard.c', 'memory.c', 'parallel_copy.c',
  'peers.c', 'texture.c', 'virtual.c')
