test('atomic_combine', executable('test_atomic', 'test_atomic.c', dependencies: unit_main),
     suite: 'unit')

test('hot_math', executable('test_hot_math', 'test_hot_math.c', dependencies: unit_main),
     suite: 'unit', timeout: 300)

mpfr = dependency('mpfr', required: get_option('tests'))
if mpfr.found()
  test('intrinsics',
       executable('test_rows', 'test_rows.c', 'rows.c', 'cases.c', 'oracle_integer.c',
                  'oracle_real.c', 'oracle_sfu.c', dependencies: [unit_main, mpfr]),
       suite: 'unit', timeout: 600)
endif

test('numbers-toolkit', find_program('python3'), args: files('test_toolkit_numbers.py'),
     env: {
       'CUSIM_TEST_LIBRARY': libcusim.full_path(),
       'PYTHONPATH': '@0@/tests/harness:@0@/tests/unit/cudart'.format(meson.project_source_root()),
       'PYTHONDONTWRITEBYTECODE': '1',
     },
     depends: libcusim, suite: 'toolkit', timeout: 600)

if have_compiler
  test('fast-math', cusim_command,
       args: ['run', '--use_fast_math', '-DEXPECT_FAST', files('../../programs/features/fast_math.cu')],
       env: {'CUSIM_CACHE_DIR': meson.current_build_dir() / 'cache'},
       depends: command_parts, suite: 'kernels', timeout: 300)
endif
