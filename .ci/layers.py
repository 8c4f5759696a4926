"""Holds the order of layers, from the #include lines: `python3 .ci/layers.py [CHECKOUT]`."""

from __future__ import annotations

import re
import sys
from collections.abc import Iterator
from pathlib import Path

# A folder may use those on the lines before its own. Folders on one line do not use each other.
# One that stands in several orders may use only what all of them allow.
ORDERS = {
    "runtime": """
        include
        src/base
        src/abi
        src/settings
        src/intrinsics
        src/sim/report
        src/sim/device
        src/sim/memory
        src/sim/queue
        src/sim/matrix
        src/sim/kernel
        src/sim/ops
        src/sim/engine
        src/sim/loops
        src/sim/debug
        src/sim/watch
        src/sim/host
        src/check/report
        src/check/state
        src/check/race
        src/check/validity
        src/check/promises
        src/check/screen
        src/check
        src/profile
        src/cudart
        src/capi src/nvml src/driver src/nvrtc
        src/libs
    """,
    "compiler": """
        include
        src/base
        src/abi
        src/compiler/ir
        src/compiler/cuda src/compiler/ptx src/compiler/threads
        src/compiler/checked_form src/compiler/loops_form
        src/compiler/counting_form
        src/compiler/object
        src/compiler
    """,
    "command": """
        include
        src/base
        src/abi
        src/settings
        tools/image tools/support
        tools/build
        tools/diff/recorder
        tools/diff tools/profile
        tools/cusim
    """,
    # These two become part of users' programs, which see only what the runtime exports.
    "nvcc's host code": """
        include
        src/base
        src/abi
        src/nvcc_host
    """,
    "recorder": """
        include
        src/base
        src/abi
        tools/diff/recorder
    """,
    "headers of what is lacking": "include\ntools/cuda/lacking",
}
# Their subfolders are part of them.
WHOLE_TREES = ("include", "src/libs", "tools/build", "tools/cuda/lacking")

# Meson searches the folder that defines a target, and then the project's include directories.
TARGET_FOLDERS = ("src/compiler", "src/driver", "src", "tools", "include")
SEARCH_PATH = ("include", "include/cuda", "src")
GENERATED = {"configuration.h"}

SUFFIXES = {".c", ".h", ".S", ".def", ".inc", ".cc", ".cpp", ".hpp", ".cu", ".cuh"}
INCLUDE = re.compile(r'\s*#\s*(?:include|include_next|import)\b\s*(?:"(.+?)"|<(.+?)>)?')


def usable_layers() -> dict[str, set[str]]:
    usable: dict[str, set[str]] = {}
    for order in ORDERS.values():
        below: set[str] = set()
        for line in order.splitlines():
            for layer in line.split():
                usable[layer] = usable.get(layer, below) & below
            below.update(line.split())
    return usable


def layer_of(path: Path) -> str:
    return next((tree for tree in WHOLE_TREES if path.is_relative_to(tree)), str(path.parent))


def resolve(root: Path, source: Path, name: str, is_quoted: bool) -> Path | None:
    """The file of the checkout that the compiler finds."""
    target = next(folder for folder in TARGET_FOLDERS if source.is_relative_to(folder))
    for folder in [*([str(source.parent)] if is_quoted else []), target, *SEARCH_PATH]:
        found = (root / folder / name).resolve()
        if found.is_file() and found.is_relative_to(root):
            return found.relative_to(root)
    return None


def include_errors(root: Path, source: Path, usable: set[str]) -> Iterator[str]:
    layer = layer_of(source)
    for number, line in enumerate((root / source).read_text(encoding="utf-8").split("\n"), 1):
        match = INCLUDE.match(re.sub(r"/\*.*?\*/", " ", line))
        if not match:
            continue
        error, name = f"{source}:{number}: error:", match[1] or match[2]
        header = resolve(root, source, name, bool(match[1])) if name else None
        if header:
            if layer_of(header) not in {layer, *usable}:
                yield f"{error} {layer} may not use {layer_of(header)} ({header.name})"
        elif not match[2] and name not in GENERATED and layer != "include":
            yield f"{error} cannot tell which file this includes"


def errors(root: Path) -> Iterator[str]:
    usable = usable_layers()
    sources = sorted(
        path.relative_to(root)
        for tree in ("include", "src", "tools")
        for path in (root / tree).rglob("*")
        if path.is_file() and (path.suffix in SUFFIXES or path.is_relative_to(root / "include"))
    )
    for layer in sorted(usable.keys() - map(layer_of, sources)):
        yield f"{layer}: error: the order of layers names this folder, but it has no sources"
    for source in sources:
        if layer_of(source) in usable:
            yield from include_errors(root, source, usable[layer_of(source)])
        else:
            yield f"{source}: error: its folder has no place in the order of layers"


def main() -> int:
    root = Path(sys.argv[1]) if sys.argv[1:] else Path(__file__).parent.parent
    found = list(errors(root.resolve()))
    if found:
        print(*found, "note: the order of layers is in .ci/layers.py", sep="\n", file=sys.stderr)
    return 1 if found else 0


if __name__ == "__main__":
    sys.exit(main())
