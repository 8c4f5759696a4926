foreach name, suite : {'replay': 'command', 'planted': 'toolkit', 'builds': 'slow',
                       'programs': 'slow'}
  test('diff-' + name, python, args: [files('test_@0@.py'.format(name)), '-v'],
       env: end_to_end_env, depends: end_to_end_depends, suite: suite, timeout: 900)
endforeach
