foreach level : ['Optimized', 'Debug']
  test('programs-' + level.to_lower(), python, args: [files('test_programs.py'), level],
       env: end_to_end_env, depends: end_to_end_depends, suite: 'kernels', timeout: 1800,
       priority: 1)
endforeach

test('programs-toolkit', python, args: files('test_toolkit.py'), env: end_to_end_env,
     suite: ['toolkit', 'slow'], timeout: 1800)

test('programs-children', python, args: files('test_children.py'), env: end_to_end_env,
     depends: end_to_end_depends, suite: 'kernels', timeout: 1800)

test('programs-cxx', python, args: files('test_cxx.py'), env: end_to_end_env,
     depends: end_to_end_depends, suite: 'kernels', timeout: 1800)

foreach name : ['Faults', 'Addresses', 'AddressesInScarcity', 'Deadlocks', 'LongWaits', 'KernelsInC',
                'Device', 'Process']
  test('findings-' + name.to_lower(), python, args: [files('test_findings.py'), name],
       env: end_to_end_env, depends: end_to_end_depends, suite: 'kernels', timeout: 1800)
endforeach
test('findings-stall', python, args: [files('test_findings.py'), 'Stall'], env: end_to_end_env,
     depends: end_to_end_depends, suite: ['kernels', 'slow'], timeout: 1800)

test('programs-compiler', python, args: files('test_compiler.py'), env: end_to_end_env,
     depends: end_to_end_depends, suite: 'kernels', timeout: 1800)
