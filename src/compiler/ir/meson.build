ir_sources = files(
  'abi_calls.c', 'addresses.c', 'alignment.c', 'approximate.c',
  'call_graph.c', 'clone.c', 'containers.c', 'diagnostics.c', 'inline_call.c', 'inline_headers.c',
  'device_calls.c', 'ir.c', 'linkage.c', 'loop_nest.c', 'marks.c',
  'reach.c', 'source.c', 'versions.c', 'watch.c')
