# cusim diff reads types and lines with these, which come in the package libdw-dev.
elfutils = [cc.find_library('dw', has_headers: 'elfutils/libdw.h', required: compiler_wanted),
            cc.find_library('elf', has_headers: 'gelf.h', required: compiler_wanted)]
# Fat binaries are compressed with these, of libzstd-dev and liblz4-dev.
compressors = [cc.find_library('zstd', has_headers: 'zstd.h', required: compiler_wanted),
               cc.find_library('lz4', has_headers: 'lz4.h', required: compiler_wanted)]
# cusim profile reads and writes JSON with this, of libjansson-dev.
jansson = cc.find_library('jansson', has_headers: 'jansson.h', required: compiler_wanted)
foreach library : elfutils + compressors + [jansson]
  have_compiler = have_compiler and library.found()
endforeach
if not have_compiler
  subdir_done()
endif

# The CUDA headers have the names of NVIDIA's, so they are installed where only cusim looks.
private_headers = get_option('datadir') / 'cusim' / 'include'
install_subdir('../include/cuda', install_dir: private_headers)
install_subdir('../include/cusim', install_dir: private_headers)
toolkit_directory = get_option('libdir') / 'cusim' / 'cuda'
toolkit_target = 'targets' / host_machine.cpu_family() + '-linux'
recorder_library_directory = get_option('libdir') / 'cusim'

llvm_major = run_command(llvm_config, '--version', check: true).stdout().split('.')[0]
openmp_library = llvm_libdir / 'libomp.so'
wrapv_pointer = run_command(clang, '-fwrapv-pointer', '-E', '-x', 'c', '/dev/null', check: false)

library_names = []
foreach row : library_rows
  library_names += row[0]
endforeach

configuration = configuration_data()
foreach name, text : {
  'SOURCE_HEADERS': meson.project_source_root() / 'include',
  'SOURCE_GDB_EXTENSION': meson.current_source_dir() / 'gdb' / 'cusim-gdb.py',
  'INSTALLED_GDB_EXTENSION': get_option('datadir') / 'cusim' / 'gdb' / 'cusim-gdb.py',
  'SOURCE_RECORDER': meson.current_source_dir() / 'diff' / 'recorder',
  'INSTALLED_RECORDER': get_option('datadir') / 'cusim' / 'recorder',
  'INSTALLED_RECORDER_LIBRARY': recorder_library_directory / 'libcusim-recorder.a',
  'INSTALLED_PREFIX': get_option('prefix'),
  'INSTALLED_COMMANDS': get_option('bindir'),
  'INSTALLED_HEADERS': private_headers,
  'INSTALLED_RUNTIME': get_option('libdir') / 'libcusim.so',
  'INSTALLED_LOWER': get_option('libexecdir') / 'cusim' / 'cusim-lower',
  'INSTALLED_TOOLKIT': toolkit_directory,
  'TOOLKIT_LIBRARIES': ' '.join(library_names),
  'TOOLKIT_TARGET': toolkit_target,
  'SYSTEM_TRIPLET': host_machine.cpu_family() + '-linux-gnu',
  'CLANG_PATH': clang.full_path(),
  'CLANG_PACKAGE': 'clang-' + llvm_major,
  'OPENMP_PATH': openmp_library,
  'OPENMP_PACKAGE': 'libomp-@0@-dev'.format(llvm_major),
  'SANITIZER_PACKAGE': 'libclang-rt-@0@-dev'.format(llvm_major),
}
  configuration.set_quoted(name, text)
endforeach
configuration.set10('CLANG_HAS_WRAPV_POINTER', wrapv_pointer.returncode() == 0)
configuration.set10('LINKER_LISTS_INPUTS', cc.has_link_argument('-Wl,--dependency-file=/dev/null'))

subdir('support')
subdir('image')
subdir('build')
subdir('diff')
subdir('profile')

# It links neither LLVM nor the runtime, so that it starts at once. Its folder has no meson.build,
# since in the build tree that path is the executable.
cusim_command = executable('cusim',
  configure_file(output: 'configuration.h', configuration: configuration),
  files(
    'cusim/command_cc.c', 'cusim/command_diff.c', 'cusim/command_doctor.c', 'cusim/command_env.c',
    'cusim/command_gdb.c', 'cusim/command_profile.c',
    'cusim/command_run.c', 'cusim/debugger.c', 'cusim/foreign.c',
    'cusim/jit.c', 'cusim/main.c', 'cusim/program.c', 'cusim/python.c', 'cusim/replay.c',
    'cusim/run_options.c', 'cusim/schedules.c', 'cusim/supervisor.c'),
  support_sources, image_sources, build_sources, diff_sources, profile_report_sources,
  dependencies: [common_dep, elfutils, compressors, jansson], install: true)

subdir('cuda')

# All that the command needs at run time, and all that ./cusim builds.
command_parts = [cusim_command, libcusim, forwarders, cusim_cudart, diff_recorder,
                 get_variable('cusim_lower', [])]
alias_target('command', command_parts)
