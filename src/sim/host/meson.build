sim_sources += files('children.c', 'exits.c', 'forms.c', 'graph_exec.c', 'graph_launch.c',
  'image.c', 'jit.c', 'launch.c', 'library.c', 'module.c', 'process.c', 'variables.c')
