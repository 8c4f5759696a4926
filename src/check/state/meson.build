check_sources += files(
  'cell.c', 'describe.c', 'host_threads.c', 'object.c', 'state.c', 'task_clock.c',
  'timeline.c', 'vector_clock.c')
