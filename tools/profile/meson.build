embedded_page = custom_target('page_text.o', input: ['page_text.S', 'page.html'],
  output: 'page_text.o',
  command: [clang, '-I', meson.current_source_dir(), '-c', '@INPUT0@', '-o', '@OUTPUT@'])

profile_report_sources = [embedded_page, files(
  'advice.c', 'baseline.c', 'json.c', 'padding.c', 'page.c', 'sheets.c', 'terminal.c')]
