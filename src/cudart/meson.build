# per_thread.c compiles the ordered_*.c files a second time.
cudart_sources = files(
  'allocation.c', 'array.c', 'copy_rules.c', 'device.c',
  'error.c', 'event.c', 'function.c',
  'graph.c', 'graph_dot.c', 'graph_exec.c', 'graph_nodes.c', 'graph_operations.c', 'graph_update.c',
  'in_kernels.c', 'ipc.c', 'ipc_event.c', 'launch.c', 'library.c', 'mempool.c', 'native.c',
  'nvcc_binaries.c', 'nvcc_names.c', 'occupancy.c', 'ordered_copies.c', 'ordered_graphs.c',
  'ordered_launches.c', 'ordered_memory.c', 'ordered_streams.c', 'per_thread.c', 'properties.c',
  'range.c', 'removed.c', 'services.c', 'stream.c', 'symbol.c', 'texture.c', 'transfer.c',
  'unsupported.c', 'visible.c')
