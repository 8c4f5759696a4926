sim_sources = files(
  # The host's side of the device
  'arena.c', 'bulk.c', 'device.c', 'events.c', 'launch.c', 'memory.c', 'module.c', 'options.c',
  'process.c', 'running.c', 'stream.c', 'task.c', 'veil.c',
  # What kernels do
  'atomics.c', 'barrier.c', 'block.c', 'converge.c', 'printf.c', 'services.c', 'shared.c',
  'geography.c', 'numbered_barrier.c', 'thread.c', 'warp.c',
  # Scheduling
  'context.c', 'context_switch.S', 'engine.c', 'engine_fibers.c', 'engine_threads.c',
  'fiber.c', 'progress.c', 'runner.c',
  # The loops engine
  'loops/crew.c', 'loops/engine_loops.c', 'loops/meetings.c', 'loops/scattered.c', 'loops/split.c',
  'vectors.c',
  # Findings
  'call_chain.c', 'fault.c', 'kinds.c', 'probe.c', 'quote.c', 'report.c', 'spelling.c',
  'symbolize.c', 'waiters.c', 'watchdog.c',
  # Long and endless runs
  'meter.c', 'monitor.c', 'whereabouts.c',
  # Debuggers
  'debug.c', 'debug_description.c', 'debug_frames.S', 'debug_seat.c', 'debug_steer.c',
  # The system
  'hash.c', 'objects.c', 'output.c', 'pages.c', 'pool.c', 'procfs.c', 'spin.c',
)

# Without the first, gcc would not inline across what it takes for interposable functions.
sim_c_args = cc.get_supported_arguments('-fno-semantic-interposition')
if get_option('portable_fibers')
  sim_c_args += '-DCUSIM_PORTABLE_FIBERS'
endif
