pass_sources += files(
  'describe.c', 'keep.c', 'long_blocks.c', 'merge.c', 'names.c', 'native_fma.c', 'optimize.c',
  'revive.c', 'sanitizers.c', 'symbols.c')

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
