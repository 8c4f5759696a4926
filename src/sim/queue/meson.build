sim_sources += files(
  'capture.c', 'graph.c', 'graph_memory.c', 'handle.c', 'operation.c', 'stream.c', 'task.c',
  'user_object.c')
