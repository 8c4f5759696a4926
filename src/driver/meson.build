# It is a library of its own, so that only a program that uses the driver API loads it.
# -Bsymbolic, since programs that find its functions with dlsym name their pointers after them.
# $ORIGIN is where the loader found it, which may be the toolkit's link.
libcuda = shared_library('cuda',
  'allocation.c', 'context.c', 'device.c', 'entries.c', 'function.c', 'graph.c', 'ipc.c',
  'lacking.c', 'lookup.c', 'module.c', 'stream.c', 'tensor_map.c', '../abi/tensor_map.c',
  'texture.c', 'transfer.c', 'virtual.c',
  c_args: '-fno-strict-aliasing', gnu_symbol_visibility: 'hidden',
  include_directories: internal_includes, link_with: libcusim, dependencies: system_deps,
  link_args: ['-Wl,-Bsymbolic', '-Wl,-z,nodelete'] + line_table_args, soversion: 1,
  build_rpath: '$ORIGIN/../../../src',
  install: true, install_dir: get_option('libdir') / 'cusim', install_rpath: '$ORIGIN/..:$ORIGIN/../../..')
