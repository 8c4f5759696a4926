pass_sources += files(
  'arithmetic.c', 'calls.c', 'define_cccl_locals.c', 'fast_forms.c', 'flush.c', 'libdevice.c',
  'fuse.c', 'fuse_rule.c',
  'fuse_view.c', 'host_symbols.c', 'launches.c', 'nans.c', 'promises.c', 'retarget.c')
