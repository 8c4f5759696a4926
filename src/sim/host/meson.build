sim_sources += files('exits.c', 'image.c', 'jit.c', 'launch.c', 'module.c', 'process.c',
  'variables.c')
