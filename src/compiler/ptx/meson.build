# These need no LLVM.
ptx_parser_sources = files('constants.c', 'lexer.c', 'module_parser.c', 'parser.c', 'table.c')

ptx_sources = ptx_parser_sources + files(
  'emitter.c', 'inline_ptx.c', 'operands.c', 'operation.c', 'special_registers.c', 'symbols.c',
  'depot.c', 'fusion.c', 'lines.c', 'module.c', 'system_calls.c', 'variables.c',
  'pointers.c', 'registers.c',
  'emit_async.c', 'emit_calls.c', 'emit_cluster.c',
  'emit_bits.c', 'emit_compare.c', 'emit_convert.c', 'emit_integer.c', 'emit_memory.c',
  'emit_matrix.c', 'emit_real.c', 'emit_tensor_map.c', 'emit_texture.c',
  'emit_threads.c', 'emit_video.c')
