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
  profile:
    description: What to profile at once, as the words that follow `cusim profile`.
    default: ''
  baseline:
    description: A file from `cusim profile --json`. A profile of this job fails if a count has grown.
    default: ''
  tolerance:
    description: The percentage by which a count may grow.
    default: '1'
runs:
  using: composite
  steps:
    - shell: bash
      env:
        INPUT_CHECK: ${{ inputs.check }}
        INPUT_SUPPRESSIONS: ${{ inputs.suppressions }}
        INPUT_TOOLKIT: ${{ inputs.toolkit }}
        INPUT_PROFILE: ${{ inputs.profile }}
        INPUT_BASELINE: ${{ inputs.baseline }}
        INPUT_TOLERANCE: ${{ inputs.tolerance }}
      run: bash "$GITHUB_ACTION_PATH/packaging/action.sh"
