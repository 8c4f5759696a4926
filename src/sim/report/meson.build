sim_sources += files('names.c', 'output.c', 'python_line.c', 'report.c', 'status_line.c', 'symbolize.c')
