sim_sources += files('children.c', 'exits.c', 'forms.c', 'image.c', 'jit.c', 'launch.c',
  'library.c', 'module.c', 'process.c', 'variables.c')
