build_sources += files('kernel_bodies.c', 'launches.c', 'repairs.c', 'source.c', 'tokens.c')
