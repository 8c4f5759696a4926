#!/usr/bin/env bash
# The GitHub Action's one step. Its inputs arrive in variables, and are never read as code.
set -euo pipefail
root=$(readlink -f -- "${BASH_SOURCE[0]}")
root=${root%/*/*}
: "${RUNNER_TEMP:?is not set; this script is for a GitHub Actions runner}"
: "${CUSIM_BUILD_DIR:=$RUNNER_TEMP/cusim-build}"
# shellcheck source=tools/setup/build.sh
source "$root/tools/setup/build.sh"

prefix=$RUNNER_TEMP/cusim

# The runner obeys lines of the log that start with "::", so a value is shown on one line.
input_refuse() { setup_fail "the input $1 is $(printf %q "$2"); expected $3"; }

inputs_check() {
    [[ $INPUT_CHECK == all || $INPUT_CHECK == none ]] ||
        input_refuse check "$INPUT_CHECK" 'all or none'
    [[ $INPUT_TOOLKIT == true || $INPUT_TOOLKIT == false ]] ||
        input_refuse toolkit "$INPUT_TOOLKIT" 'true or false'
    [[ -z $INPUT_SUPPRESSIONS || -f $INPUT_SUPPRESSIONS ]] ||
        input_refuse suppressions "$INPUT_SUPPRESSIONS" 'the name of a file'
    [[ -z $INPUT_BASELINE || -f $INPUT_BASELINE ]] ||
        input_refuse baseline "$INPUT_BASELINE" 'the name of a file'
    [[ $INPUT_TOLERANCE =~ ^[0-9]+(\.[0-9]+)?%?$ ]] ||
        input_refuse tolerance "$INPUT_TOLERANCE" 'a percentage, such as 0 or 2.5'
    xargs true <<<"$INPUT_PROFILE" 2>/dev/null ||
        input_refuse profile "$INPUT_PROFILE" 'words whose quotes are closed'
}

needs_of_action() {
    needs_of_command
    need "libomp-$llvm_major-dev" llvm_has --libdir libomp.so
}

cusim_install() {
    packages_ensure needs_of_action
    build_for_prefix "$prefix" -Dlibdir=lib
    DESTDIR='' meson install -C "$build_dir" --no-rebuild --quiet
}

# variable_export NAME VALUE, for the job's later steps. No value can guess the line that ends it.
variable_export() {
    local end
    end=cusim-$(</proc/sys/kernel/random/uuid)
    printf '%s<<%s\n%s\n%s\n' "$1" "$end" "$2" "$end" >>"$GITHUB_ENV"
}

# The runner keeps PATH apart, and takes only directories to put in front.
toolkit_export() {
    local exports name
    exports=$("$prefix/bin/cusim" env)
    eval "$exports"
    while read -r name; do
        [[ $name == PATH ]] || variable_export "$name" "${!name}"
    done < <(sed -n 's/^export \([A-Za-z_0-9]*\)=.*/\1/p' <<<"$exports")
    printf '%s\n' "${PATH%%:*}" >>"$GITHUB_PATH"
}

# xargs minds quotes, and expands nothing.
profile_run() {
    local words
    mapfile -td '' words < <(xargs printf '%s\0' <<<"$INPUT_PROFILE")
    CUSIM_BASELINE=$INPUT_BASELINE CUSIM_TOLERANCE=$INPUT_TOLERANCE \
        "$prefix/bin/cusim" profile "${words[@]}"
}

inputs_check
build_locked cusim_install
printf '%s\n' "$prefix/bin" >>"$GITHUB_PATH"
variable_export PKG_CONFIG_PATH "$prefix/lib/pkgconfig${PKG_CONFIG_PATH:+:$PKG_CONFIG_PATH}"
[[ $INPUT_TOOLKIT == false ]] || toolkit_export
[[ $INPUT_CHECK == none ]] || variable_export CUSIM_CHECK all
# Tests run in directories of their own.
[[ -z $INPUT_SUPPRESSIONS ]] ||
    variable_export CUSIM_SUPPRESSIONS "$(realpath -- "$INPUT_SUPPRESSIONS")"
if [[ -n $INPUT_BASELINE ]]; then
    variable_export CUSIM_BASELINE "$(realpath -- "$INPUT_BASELINE")"
    variable_export CUSIM_TOLERANCE "$INPUT_TOLERANCE"
fi
echo "::add-matcher::$root/packaging/findings-matcher.json"
[[ -z $INPUT_PROFILE ]] || profile_run
