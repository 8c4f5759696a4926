check_sources += files('aliasing.c', 'cached.c', 'escapes.c', 'footprints.c')
