subdir('base')
subdir('abi')
subdir('settings')
subdir('intrinsics')
subdir('sim')
subdir('check')
subdir('profile')
subdir('cudart')
subdir('nvml')
subdir('capi')
subdir('nvcc_host')

# Without the first, gcc would not inline across what it takes for interposable functions.
runtime_c_args = cc.get_supported_arguments('-fno-semantic-interposition')
if get_option('portable_fibers')
  runtime_c_args += '-DCUSIM_PORTABLE_FIBERS'
endif

# The runtime, the compiler and the command each link the members that they use.
common_archive = static_library('cusim-common', base_sources, abi_sources, settings_sources,
  c_args: runtime_c_args, include_directories: internal_includes, pic: true)
common_dep = declare_dependency(
  link_with: common_archive, include_directories: internal_includes, dependencies: system_deps)

# Unit tests link this archive, so that they can reach what the shared library hides.
runtime_archive = static_library('cusim-runtime',
  intrinsics_sources, sim_sources, check_sources, profile_sources, cudart_sources, nvml_sources,
  capi_sources,
  c_args: runtime_c_args, dependencies: common_dep, pic: true)
runtime_internals = declare_dependency(link_whole: runtime_archive, dependencies: common_dep)

# gdb's `step` enters any function that has a line table.
line_table_args = get_option('runtime_debug_info') ? [] : ['-Wl,--strip-debug']

# base/uninterposed.c says why. A runtime that is sanitized itself needs the interceptors.
wrap_args = get_option('b_sanitize') != 'none' ? [] : [
  '-Wl,--wrap=memcpy,--wrap=memset',
  '-Wl,--wrap=backtrace,--wrap=sigaction,--wrap=siglongjmp,--wrap=__longjmp_chk']

# Only a shared library is offered, so that a process has one simulator. It is never unloaded,
# because its pooled threads outlive any dlclose.
exports = meson.current_source_dir() / 'exports.map'
libcusim = shared_library('cusim', 'base/uninterposed.c',
  link_whole: runtime_archive, include_directories: public_includes,
  dependencies: system_deps, link_depends: exports,
  link_args: ['-Wl,--version-script=' + exports, '-Wl,-z,nodelete', '-Wl,-z,now',
              '-Wl,-Bsymbolic-functions'] + line_table_args + wrap_args,
  soversion: 0, install: true)
cusim_dep = declare_dependency(
  link_with: libcusim, include_directories: public_includes, dependencies: system_deps)
meson.override_dependency('cusim', cusim_dep)

subdir('driver')
subdir('nvrtc')

install_subdir('../include/cusim', install_dir: get_option('includedir'))

# For use without installing. packaging/ makes the file that is installed.
run_path_flag = '-Wl,-rpath,${libdir}'
configure_file(input: '../packaging/cusim.pc.in', output: 'cusim-uninstalled.pc', configuration: {
  'version': meson.project_version(),
  'libdir': '${pcfiledir}',
  'includedir': (meson.project_source_root() / 'include').replace(' ', '\\ '),
  'run_path': run_path_flag,
})

subdir('compiler')
if have_compiler
  subdir('libs')
endif
