base_sources = files(
  'elf_file.c', 'hash.c', 'loaded_files.c', 'pages.c', 'procfs.c', 'quote.c', 'remark.c',
  'shared_file.c', 'spelling.c', 'spin.c', 'stack_switch.S', 'stack_switch.c')
