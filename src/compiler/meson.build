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

# The same sources as the runtime's, so that kernels can inline them. They stay scalar until then.
to_bitcode = generator(clang, output: '@BASENAME@.bc', depfile: '@BASENAME@.d',
  arguments: common_c_args + [
    '-std=gnu11', '-O2', '-fPIC', '-fno-builtin', '-fno-math-errno', '-emit-llvm',
    '-DCUSIM_BITCODE', '-fno-vectorize', '-fno-slp-vectorize',
    '-I', meson.project_source_root() / 'include', '-I', meson.project_source_root() / 'src',
    '-MD', '-MF', '@DEPFILE@', '-c', '@INPUT@', '-o', '@OUTPUT@'])
intrinsics_bitcode = custom_target('intrinsics.bc',
  input: to_bitcode.process(intrinsics_sources), output: 'intrinsics.bc',
  command: [find_program(llvm_bindir / 'llvm-link'), '@INPUT@', '-o', '@OUTPUT@'])
embedded_intrinsics = custom_target('intrinsics_bitcode.o',
  input: ['intrinsics_bitcode.S', intrinsics_bitcode], output: 'intrinsics_bitcode.o',
  command: [clang, '-I', '@OUTDIR@', '-c', '@INPUT0@', '-o', '@OUTPUT@'])

subdir('check')
subdir('loops_form')
subdir('ptx')

# The part of cusim-lower that is fuzzed.
reader_sources = ptx_sources + files(
  'containers.c', 'diagnostics.c', 'inline_headers.c', 'inline_ptx.c', 'ir.c', 'source.c')

cusim_lower = executable('cusim-lower',
  files(
    'exposure.c', 'loops.c', 'main.c', 'pipeline.c',
    'versions.c',
    # The passes
    'debug_info.c',
    'arithmetic.c', 'calls.c', 'define_cccl_locals.c', 'define_locals.c', 'describe.c',
    'flush.c', 'fuse.c', 'host_symbols.c', 'localize.c', 'memory_operations.c',
    'fuse_rule.c', 'fuse_view.c',
    'nans.c', 'native_fma.c',
    'merge.c', 'optimize.c', 'positions.c', 'retarget.c', 'sites.c', 'symbols.c', 'wait_loops.c',
  ),
  checked_form_sources, loops_form_sources, reader_sources, embedded_intrinsics,
  include_directories: internal_includes, dependencies: [llvm_dep, dependency('threads')],
  build_rpath: llvm_libdir,
  install_rpath: llvm_libdir,
  install: true, install_dir: get_option('libexecdir') / 'cusim')
