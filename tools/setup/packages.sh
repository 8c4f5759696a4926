# shellcheck shell=bash
# Finds what a build needs and installs what is missing. A need is judged by trying it, so tools
# that did not come from a package count too. Everything here speaks on stderr.

llvm_versions=(19 20 21 22)

setup_say() { printf 'cusim: %s\n' "$*" >&2; }

setup_fail() {
    setup_say "error: $*"
    exit 1
}

program_exists() { command -v "$1" >/dev/null; }

llvm_is_complete() {
    local version
    version=$("$1" --version 2>/dev/null) || return
    [[ " ${llvm_versions[*]} " == *" ${version%%.*} "* && -x $("$1" --bindir)/clang &&
        -f $("$1" --includedir)/llvm-c/Core.h ]]
}

# Sets llvm_config and llvm_major. Without a usable LLVM, llvm_config is empty and llvm_major names
# the one to install.
llvm_find() {
    local name names=("${llvm_versions[@]/#/llvm-config-}" llvm-config)
    [[ -z ${LLVM_CONFIG:-} ]] || names=("$LLVM_CONFIG")
    llvm_config='' llvm_major=${llvm_versions[0]}
    for name in "${names[@]}"; do
        if llvm_is_complete "$name"; then
            llvm_config=$(command -v "$name")
            [[ $llvm_config == /* ]] || llvm_config=$PWD/$llvm_config
            llvm_major=$("$name" --version)
            llvm_major=${llvm_major%%.*}
            return
        fi
    done
    [[ -z ${LLVM_CONFIG:-} ]] ||
        setup_fail "LLVM_CONFIG=$LLVM_CONFIG is not the llvm-config of an LLVM" \
            "${llvm_versions[0]} to ${llvm_versions[-1]} that has clang and its C headers"
}

# llvm_has DIRECTORY-FLAG PATH
llvm_has() { [[ -n $llvm_config ]] && compgen -G "$("$llvm_config" "$1")/$2" >/dev/null; }

# need PACKAGE COMMAND...: the package is missing if the command fails.
need() { "${@:2}" >/dev/null 2>&1 || missing+=("$1"); }

needs_of_command() {
    [[ -n $llvm_config ]] || missing+=("clang-$llvm_major" "llvm-$llvm_major-dev")
    need meson program_exists meson
    need ninja-build program_exists ninja
    need g++ program_exists c++
    need binutils program_exists addr2line
    need libdw-dev c++ -E -include elfutils/libdw.h -x c /dev/null
    need libzstd-dev c++ -E -include zstd.h -x c /dev/null
    need liblz4-dev c++ -E -include lz4.h -x c /dev/null
    need libjansson-dev c++ -E -include jansson.h -x c /dev/null
    need libkissfft-dev c++ -E -include kissfft/kissfft.hh -x c++ /dev/null
    need libopenblas-dev c++ -E -include openblas_config.h -x c /dev/null
}

needs_of_tests() {
    needs_of_command
    need python3 program_exists python3
    need python3-venv python3 -c 'import ensurepip'
    # Triton builds its launcher as it runs.
    need python3-dev python3 -c \
        'import sysconfig; open(sysconfig.get_config_var("INCLUDEPY") + "/Python.h")'
    need pkg-config program_exists pkg-config
    need check pkg-config --exists check
    need libmpfr-dev pkg-config --exists mpfr
    need gdb program_exists gdb
    need make program_exists make
    need cmake program_exists cmake
    need git program_exists git
    need "libomp-$llvm_major-dev" llvm_has --libdir libomp.so
    need "libclang-rt-$llvm_major-dev" llvm_has --libdir 'clang/*/include/sanitizer'
}

packages_install() {
    local sudo=() apt=(apt-get) install=(install --no-install-recommends) input=/dev/null answer
    setup_say "these packages are missing: $*"
    program_exists apt-get ||
        setup_fail "those are Debian's names; install this system's equivalents and try again"
    if [[ $(id -u) != 0 ]]; then
        sudo=(sudo)
        program_exists sudo || setup_fail "as root, run: apt-get update && apt-get install $*"
    fi
    if [[ ${#sudo[@]} == 0 || ${CI:-false} != false ]]; then
        apt=(env DEBIAN_FRONTEND=noninteractive apt-get)
        install+=(--yes)
    else
        # The terminal is asked, because stdin belongs to the user's program. apt-get gets to ask
        # too, as it may want to remove something.
        input=/dev/tty answer=n
        if { : <"$input"; } 2>/dev/null; then
            read -rp 'Install them with sudo apt-get? [Y/n] ' answer <"$input" || answer=n
        fi
        [[ ${answer:-y} == [Yy]* ]] ||
            setup_fail "nothing was installed; run: sudo apt-get update && sudo apt-get install $*"
    fi
    # One broken source fails the update, though the others may be all that is needed.
    "${sudo[@]}" "${apt[@]}" update <"$input" >&2 ||
        setup_say "apt-get update failed; trying all the same"
    "${sudo[@]}" "${apt[@]}" "${install[@]}" "$@" <"$input" >&2 ||
        setup_fail "apt-get could not install them; if this release has no LLVM" \
            "${llvm_versions[0]}, see https://apt.llvm.org"
}

# packages_ensure NEEDS-FUNCTION
packages_ensure() {
    local missing=()
    llvm_find
    "$1"
    ((${#missing[@]})) || return 0
    packages_install "${missing[@]}"
    missing=()
    llvm_find
    "$1"
    ((${#missing[@]} == 0)) || setup_fail "still missing after installation: ${missing[*]}"
}
