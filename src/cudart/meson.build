# per_thread.c compiles the ordered_*.c files a second time.
cudart_sources = files(
  'allocation.c', 'device.c', 'error.c', 'event.c', 'function.c', 'launch.c', 'library.c',
  'in_kernels.c', 'mempool.c', 'native.c',
  'nvcc_binaries.c', 'nvcc_names.c', 'occupancy.c', 'ordered_copies.c',
  'ordered_launches.c', 'ordered_memory.c', 'ordered_streams.c', 'per_thread.c', 'properties.c',
  'range.c', 'removed.c', 'services.c', 'stream.c', 'transfer.c', 'unsupported.c', 'visible.c')
