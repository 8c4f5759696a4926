#!/usr/bin/env python3
"""Times `cusim check` against Oclgrind's checkers on the eight kernels, and measures how its time
and memory grow. Needs Debian's oclgrind and ocl-icd-opencl-dev. Exits with 1 if a target is missed.
"""

from __future__ import annotations

import shutil
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from common import MEGABYTE, Measurement, build_opencl_host, find_cusim, measure, source_of

ROUNDS = 3
GROWTH = 10


@dataclass(frozen=True)
class Kernel:
    name: str
    scale: float  # for cusim; it also runs at GROWTH times this
    peer_scale: float  # Oclgrind is compared by the item, on less work
    bytes_per_item: float  # of device memory; the matrices of matmul are counted as nothing


KERNELS = (
    Kernel("saxpy", 0.05, 0.002, 8),
    Kernel("stencil", 0.05, 0.002, 8),
    Kernel("mandelbrot", 0.2, 0.01, 4),
    Kernel("matmul", 0.1, 0.003, 0),
    Kernel("reduce", 0.05, 0.003, 4),
    Kernel("scan", 0.03, 0.002, 8),
    Kernel("histogram", 0.2, 0.02, 1),
    Kernel("softmax", 0.1, 0.005, 8),
)


def best(command: Sequence[object], rounds: int, **variables: str) -> Measurement:
    return min((measure(command, **variables) for _ in range(rounds)), key=lambda m: m.seconds)


def compare(cusim: str, kernel: Kernel, scratch: Path) -> tuple[float, bool]:
    """Prints a row. Returns the speed over Oclgrind's, and whether the kernel met its targets."""
    program = scratch / kernel.name
    subprocess.run([cusim, "cc", "-O2", source_of(kernel.name), "-o", program], check=True)
    host = scratch / "opencl-host"
    if not build_opencl_host(kernel.name, host):
        sys.exit("OpenCL is missing; on Debian, install ocl-icd-opencl-dev")
    peer = measure(["oclgrind", "--data-races", "--uninitialized", host, kernel.peer_scale])
    small = best([program, kernel.scale], ROUNDS, CUSIM_CHECK="all")
    large = best([program, kernel.scale * GROWTH], 2, CUSIM_CHECK="all")
    unchecked = measure([program, kernel.scale * GROWTH])

    speed = peer.nanoseconds_per_item / large.nanoseconds_per_item
    time_growth = GROWTH * large.nanoseconds_per_item / small.nanoseconds_per_item
    memory_growth = large.peak_bytes / small.peak_bytes
    added = large.peak_bytes - unchecked.peak_bytes
    allowed = 10 * kernel.bytes_per_item * large.items + 100 * MEGABYTE
    print(
        f"| {kernel.name} | {large.nanoseconds_per_item:.0f} | {peer.nanoseconds_per_item:.0f} "
        f"| {speed:.0f} | {added / MEGABYTE:.0f} | {allowed / MEGABYTE:.0f} "
        f"| {time_growth:.1f} | {memory_growth:.1f} |",
        flush=True,
    )
    return speed, speed >= 33 and added <= allowed and max(time_growth, memory_growth) <= 12


def main() -> int:
    if not shutil.which("oclgrind"):
        sys.exit("oclgrind is missing; on Debian, install oclgrind and ocl-icd-opencl-dev")
    cusim = find_cusim()
    print(
        "| Kernel | cusim, ns an item | Oclgrind, ns an item | Times faster | Added memory, MB "
        f"| Allowed, MB | Time at {GROWTH}x | Memory at {GROWTH}x |\n| --- |" + " --: |" * 7
    )
    with tempfile.TemporaryDirectory() as directory:
        rows = [compare(cusim, kernel, Path(directory)) for kernel in KERNELS]
    mean = statistics.geometric_mean(speed for speed, _ in rows)
    print(f"\nGeometric mean: {mean:.0f} times faster")
    return 0 if mean >= 100 and all(met for _, met in rows) else 1


if __name__ == "__main__":
    sys.exit(main())
