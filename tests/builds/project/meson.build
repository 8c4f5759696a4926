project('project', 'cpp', 'cuda')
add_project_arguments('-rdc=true', language: 'cuda')
cuda = dependency('cuda', version: '>=12')

scale = shared_library('scale', 'scale.cu', 'factor.cu', cuda_args: '-DFACTOR=3')
program = executable('program', 'main.cpp', 'add_up.cu', 'factor.cu', cuda_args: '-DFACTOR=7',
                     link_with: scale, dependencies: cuda)
test('right', program)
