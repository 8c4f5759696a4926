build_sources += files('launches.c', 'repairs.c', 'source.c', 'tokens.c')
