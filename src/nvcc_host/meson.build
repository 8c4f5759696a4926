# tools/cuda/lib64 builds these, so that the library lies in the toolkit's tree.
nvcc_host_sources = files('../base/elf_file.c', 'replace.c')
nvcc_host_exports = meson.current_source_dir() / 'exports.map'
