sim_sources += files(
  'async_copy.c', 'barrier.c', 'block.c', 'call_chain.c', 'cluster.c',
  'converge.c', 'copy_plan.c', 'engine.c', 'fault.c', 'lineage.c',
  'numbered_barrier.c', 'probe.c', 'progress.c', 'runner.c', 'running.c', 'shared.c', 'thread.c',
  'waiters.c', 'warp.c')
sim_sources += files('matrix.c', 'warpgroup.c')
