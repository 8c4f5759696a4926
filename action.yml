name: Set up cusim
description: Builds and installs cusim, so that later steps build and test CUDA code without a GPU.
inputs:
  check:
    description: With `all`, every program that later steps run is checked for bugs.
    default: none
  suppressions:
    description: A file that lists the findings to leave out.
    default: ''
  toolkit:
    description: With `true`, Make, CMake and Meson take cusim for the CUDA toolkit.
    default: 'true'
runs:
  using: composite
  steps:
    - shell: bash
      env:
        INPUT_CHECK: ${{ inputs.check }}
        INPUT_SUPPRESSIONS: ${{ inputs.suppressions }}
        INPUT_TOOLKIT: ${{ inputs.toolkit }}
      run: bash "$GITHUB_ACTION_PATH/packaging/action.sh"
