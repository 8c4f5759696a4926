profile_sources = files('lockstep.c', 'profiler.c', 'requests.c', 'sheet.c')
