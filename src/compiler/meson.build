# A project that takes cusim in wants the library, unless it asks for more.
compiler_wanted = get_option('compiler').disable_auto_if(meson.is_subproject())
llvm_config_names = ['llvm-config-19', 'llvm-config-20', 'llvm-config-21', 'llvm-config-22',
                     'llvm-config']
if get_option('llvm_config') != ''
  llvm_config_names = [get_option('llvm_config')]
endif
llvm_config = find_program(llvm_config_names, version: ['>= 19', '< 23'],
                           required: compiler_wanted)
have_compiler = llvm_config.found()
if not have_compiler
  subdir_done()
endif

# Bitcode passes between clang and the LLVM library, so both must come from one release.
llvm_bindir = run_command(llvm_config, '--bindir', check: true).stdout().strip()
clang = find_program(llvm_bindir / 'clang', required: compiler_wanted)
llvm_includedir = run_command(llvm_config, '--includedir', check: true).stdout().strip()
have_compiler = clang.found() and cc.has_header('llvm-c/Core.h', args: '-I' + llvm_includedir,
                                                required: compiler_wanted)
if not have_compiler
  subdir_done()
endif

llvm_libdir = run_command(llvm_config, '--libdir', check: true).stdout().strip()
llvm_dep = declare_dependency(
  include_directories: include_directories(llvm_includedir, is_system: true),
  link_args: run_command(llvm_config, '--ldflags', '--libs', '--system-libs', 'core', 'irreader',
                         'linker', 'passes', 'native', check: true).stdout().split() + ['-lstdc++'])

pass_sources = []
subdir('ir')
subdir('cuda')
subdir('ptx')
subdir('threads')
subdir('checked_form')
subdir('loops_form')
subdir('counting_form')
subdir('object')

# The part of cusim-lower that is fuzzed.
reader_sources = ir_sources + ptx_sources

cusim_lower = executable('cusim-lower',
  'main.c', 'pipeline.c', pass_sources, reader_sources, embedded_intrinsics,
  dependencies: [common_dep, llvm_dep],
  build_rpath: llvm_libdir,
  install_rpath: llvm_libdir,
  install: true, install_dir: get_option('libexecdir') / 'cusim')
