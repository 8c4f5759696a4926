# shellcheck shell=bash
# Configures and builds the checkout at $root, which the caller sets. Everything here speaks on
# stderr and leaves stdin unread, since both other streams may belong to the user's program.

# shellcheck source=tools/setup/packages.sh
source "${root:?}/tools/setup/packages.sh"

[[ $OSTYPE == linux* ]] || setup_fail "cusim runs on Linux only; try a container or WSL"

build_dir=${CUSIM_BUILD_DIR:-$root/build}
[[ $build_dir == /* ]] || build_dir=$PWD/$build_dir

# Runs a command while no other invocation uses the build directory. The lock is on the directory
# itself, so that it works in a read-only checkout too.
build_locked() {
    [[ -d $build_dir ]] || mkdir -p "$build_dir" ||
        setup_fail "cannot create $build_dir; set CUSIM_BUILD_DIR to a place that you can write to"
    {
        flock 9
        "$@" 9<&-
    } 9<"$build_dir"
}

# Whether the directory was configured from this checkout, with these of Meson's options.
build_is_configured() {
    local line record=$build_dir/configured-with
    [[ -f $build_dir/build.ninja && -f $record ]] || return
    record=$'\n'$(<"$record")$'\n'
    for line in "$root" "$@"; do
        [[ $record == *$'\n'"$line"$'\n'* ]] || return
    done
}

build_configure() {
    build_is_configured "$@" && return
    local mode=() log
    if [[ -f $build_dir/meson-private/coredata.dat ]]; then
        mode=(--reconfigure)
        # A checkout that was moved or copied must not go on using the old one's files.
        [[ ! -f $build_dir/configured-with ]] || build_is_configured || mode=(--wipe)
        meson configure --clearcache "$build_dir" >/dev/null 2>&1 || true
    fi
    setup_say "configuring $build_dir"
    if ! log=$(meson setup "${mode[@]}" "$@" "$build_dir" "$root" 2>&1 </dev/null); then
        printf '%s\n' "$log" >&2
        setup_fail "Meson could not configure $build_dir"
    fi
    printf '%s\n' "$root" "$@" >"$build_dir/configured-with"
}

build_is_current() { [[ $(ninja -C "$build_dir" -n "$1" 2>&1) == *'no work to do.' ]]; }

build_target() {
    build_is_current "$1" || ninja -C "$build_dir" "$1" >&2 </dev/null ||
        setup_fail "cusim itself did not build"
}

build_command() {
    if [[ -z ${LLVM_CONFIG:-} ]] && build_is_configured && build_is_current command; then
        return
    fi
    packages_ensure needs_of_command
    local options=(-Dcompiler=enabled "-Dllvm_config=$llvm_config")
    [[ -f $build_dir/build.ninja ]] || options+=(-Dtests=disabled)
    build_configure "${options[@]}"
    build_target command
}

# build_for_prefix PREFIX MESON-OPTIONS...: all that `meson install` needs, and no more.
build_for_prefix() {
    build_configure -Dcompiler=enabled "-Dllvm_config=$llvm_config" -Dtests=disabled \
        "-Dprefix=$1" "${@:2}"
    build_target all
}

# Its arguments are further options for Meson.
build_tests() {
    packages_ensure needs_of_tests
    build_configure -Dcompiler=enabled "-Dllvm_config=$llvm_config" -Dtests=enabled "$@"
    build_target all
}

# Runs `meson test` with these arguments, then counts the cases. Running none is a failure.
tests_run() {
    local status=0
    rm -f "$build_dir"/meson-logs/testlog*.json
    meson test -C "$build_dir" --print-errorlogs "$@" || status=$?
    case " $* " in *' --list '* | *' --help '* | *' -h '*) return "$status" ;; esac
    python3 "$root/tools/setup/summary.py" "$build_dir"/meson-logs/testlog*.json && return "$status"
}
