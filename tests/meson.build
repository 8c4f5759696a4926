check = dependency('check', required: get_option('tests'))
if not check.found()
  subdir_done()
endif

# A suite that is asked for by name runs all the same.
add_test_setup('quick', exclude_suites: 'slow', is_default: true)

subdir('unit')

if not have_compiler
  subdir_done()
endif

python = find_program('python3')
end_to_end_depends = command_parts + generated_manuals
end_to_end_env = environment({
  'CUSIM_TEST_COMMAND': cusim_command.full_path(),
  'CUSIM_TEST_BUILD_DIR': meson.project_build_root(),
  'PYTHONPATH': meson.current_source_dir() / 'harness',
  'PYTHONDONTWRITEBYTECODE': '1',
})

subdir('command')
subdir('builds')
subdir('capi')
subdir('libs')
subdir('driver')
subdir('devices')
subdir('graphs')
subdir('programs')
subdir('gdb')
subdir('check')
subdir('profile')
subdir('ptx')
subdir('matrix')
subdir('textures')
subdir('images')
subdir('cccl')
subdir('diff')
subdir('conformance')
subdir('install')
subdir('random')
subdir('loops')
subdir('lint')
subdir('python')
subdir('manual')
