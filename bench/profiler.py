#!/usr/bin/env python3
"""Times `cusim profile` against `cusim check` on the eight kernels, and measures the memory that it
adds to a plain run. Exits with 1 if it is the slower, or if that memory grows with the grid.
"""

from __future__ import annotations

import subprocess
import sys
import tempfile
from pathlib import Path

from checker import GROWTH, KERNELS, ROUNDS, Kernel, best
from common import MEGABYTE, find_cusim, measure, source_of

MOST_ADDED = 8 * MEGABYTE


def compare(cusim: str, kernel: Kernel, scratch: Path) -> bool:
    """Prints a row, and says whether the kernel met its targets."""
    program = scratch / kernel.name
    subprocess.run([cusim, "cc", "-O2", source_of(kernel.name), "-o", program], check=True)
    command = [program, kernel.scale * GROWTH]
    checked = best(command, ROUNDS, CUSIM_CHECK="all")
    profiled = best(command, ROUNDS, CUSIM_INTERNAL_PROFILE=str(scratch))
    # By now the forms are in the cache, so the compiler's memory is not counted.
    added = measure(command, CUSIM_INTERNAL_PROFILE=str(scratch)).peak_bytes
    added -= measure(command).peak_bytes
    share = profiled.seconds / checked.seconds
    print(f"| {kernel.name} | {share:.2f} | {added / MEGABYTE:.1f} |", flush=True)
    return share <= 1 and added <= MOST_ADDED


def main() -> int:
    cusim = find_cusim()
    print("| Kernel | Time, as a share of checking's | Added memory, MB |\n| --- | --: | --: |")
    with tempfile.TemporaryDirectory() as directory:
        met = [compare(cusim, kernel, Path(directory)) for kernel in KERNELS]
    return 0 if all(met) else 1


if __name__ == "__main__":
    sys.exit(main())
