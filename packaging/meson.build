# What tells other tools about an installation. Each file finds the rest from its own place, so that
# the prefix can be moved.

prefix = get_option('prefix')
libdir = prefix / get_option('libdir')
includes_from_libdir = run_command(
  'realpath', '--canonicalize-missing', '--no-symlinks', '--relative-to', libdir,
  prefix / get_option('includedir'), check: true).stdout().strip()

installed = {
  'version': meson.project_version(),
  'libdir': '${pcfiledir}/..',
  'includedir': '${libdir}' / includes_from_libdir,
  'includes_from_libdir': includes_from_libdir,
  # The loader searches the system's own directories unasked.
  'run_path': prefix == '/usr' ? '' : run_path_flag,
}
configure_file(input: 'cusim.pc.in', output: 'cusim.pc', configuration: installed,
               install_dir: libdir / 'pkgconfig')
foreach name : ['cusimConfig.cmake', 'cusimConfigVersion.cmake']
  configure_file(input: name + '.in', output: name, configuration: installed, format: 'cmake@',
                 install_dir: libdir / 'cmake' / 'cusim')
endforeach

# Laid out as in the checkout, so that the pages' links hold.
documents = get_option('datadir') / 'doc' / 'cusim'
install_data('../README.md', '../CHANGELOG.md', '../CONTRIBUTING.md', '../LICENSE', '../NOTICE',
             install_dir: documents)
install_subdir('../docs', install_dir: documents)
install_subdir('../examples', install_dir: documents, exclude_files: 'meson.build')

if not have_compiler
  subdir_done()
endif

generate = [find_program('python3'), '-B']
generated_manuals = [
  custom_target('manual-page', input: 'manual_page.py', output: 'cusim.1',
                depend_files: 'help_text.py', command: [generate, '@INPUT@', cusim_command],
                capture: true, install: true, install_dir: get_option('mandir') / 'man1'),
  custom_target('completion', input: ['completion.py', 'completion.sh'], output: 'cusim',
                depend_files: 'help_text.py', command: [generate, '@INPUT@', cusim_command],
                capture: true, install: true,
                install_dir: get_option('datadir') / 'bash-completion' / 'completions'),
]
