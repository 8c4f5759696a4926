sim_sources += files('children.c', 'exits.c', 'image.c', 'jit.c', 'launch.c', 'module.c',
  'process.c', 'variables.c')
