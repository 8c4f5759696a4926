#!/usr/bin/env python3
"""Checks that the CPU time of `cusim cc -c` grows no faster than the source, on generated kernels.

usage: bench/build_time.py [--nvcc] [SHAPE...]

Each shape is built at two sizes. The status is 1 if four times the size takes over five times as
long. --nvcc also times NVIDIA's compiler on the larger.
"""

from __future__ import annotations

import argparse
import os
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

from common import find_cusim

GROWTH, MOST_SLOWDOWN = 4, 5


def kernel(real: str, start: str, lines: list[str], result: str) -> str:
    head = f"__global__ void k({real} *p, int n) {{ int t = threadIdx.x; {start}"
    return "\n".join([head, *lines, f"p[t] = {result}; }}\n"])


def chain(real: str, size: int) -> str:
    lines = [f"a = a * p[{i % 97}] + b; b = b * {i}.5f - a;" for i in range(size)]
    return kernel(real, f"{real} a = p[t], b = p[1];", lines, "a + b")


def variables(size: int) -> str:
    lines = [f"float v{i} = v{i - 1} * p[{i} * n + t] + v{i // 2};" for i in range(1, size)]
    return kernel("float", "float v0 = p[t];", lines, f"v{size - 1}")


def barriers(size: int) -> str:
    step = "s[t] = a; __syncthreads(); a += s[t ^ {}] + __shfl_xor_sync(~0u, a, {});"
    lines = [step.format(i % 255, i % 31) for i in range(size)]
    return kernel("int", "__shared__ int s[256]; int a = p[t];", lines, "a")


def inlining(size: int) -> str:
    """`size` leaves, rounded down to a power of two, as a template library makes them."""
    return """
        template <int N> __device__ __forceinline__ int count(const int &from) {
            if constexpr (N == 0) return from + 1;
            else return count<N - 1>(count<N - 1>(from));
        }
    """ + kernel("int", "", [], f"count<{size.bit_length() - 1}>(p[t])")


def kernels(size: int) -> str:
    one = "__device__ float v{0}; __global__ void k{0}(float *p) {{ p[threadIdx.x] += v{0}; }}\n"
    return "".join(one.format(i) for i in range(size))


# What writes the source, and the smaller size.
SHAPES: dict[str, tuple[Callable[[int], str], int]] = {
    "floats": (lambda size: chain("float", size), 500),
    "doubles": (lambda size: chain("double", size), 250),
    "variables": (variables, 500),
    "barriers": (barriers, 250),
    "inlining": (inlining, 4096),
    "kernels": (kernels, 100),
}


def cpu_seconds(compiler: list[str], source: str, directory: str) -> float:
    Path(directory, "a.cu").write_text(source)
    before = sum(os.times()[2:4])
    subprocess.run([*compiler, "-std=c++17", "-c", "a.cu"], cwd=directory, check=True)
    return sum(os.times()[2:4]) - before


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("shapes", nargs="*", metavar="SHAPE", help=", ".join(SHAPES))
    parser.add_argument("--nvcc", action="store_true", help="also time nvcc")
    options = parser.parse_args()
    for name in set(options.shapes) - set(SHAPES):
        parser.error(f"there is no shape named '{name}'")
    cusim, missed = [find_cusim(), "cc"], False
    with tempfile.TemporaryDirectory() as directory:
        cpu_seconds(cusim, "", directory)  # precompiles the headers
        for name in options.shapes or SHAPES:
            write, size = SHAPES[name]
            small, large = (cpu_seconds(cusim, write(n), directory) for n in (size, GROWTH * size))
            line = f"{name:10} {size:5}: {small:5.2f} s  {GROWTH * size:5}: {large:5.2f} s"
            if options.nvcc:
                line += f"  nvcc: {cpu_seconds(['nvcc'], write(GROWTH * size), directory):5.2f} s"
            too_slow = large > MOST_SLOWDOWN * small
            print(line + ("  MISSED" if too_slow else ""), flush=True)
            missed |= too_slow
    return int(missed)


if __name__ == "__main__":
    sys.exit(main())
