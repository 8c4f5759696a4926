configure_file(input: 'nvcc', output: 'nvcc', configuration: stamp,
               install_dir: toolkit_directory / 'bin', install_mode: 'rwxr-xr-x')
