#!/usr/bin/env python3
"""Times gdb's way to thread 5 of block 50,000 of the reduce benchmark, against a run on fibers.

usage: bench/focus.py [CUSIM]
"""

from __future__ import annotations

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
SOURCE = ROOT / "bench" / "kernels" / "reduce.cu"
ROUNDS = 3


def measure(name: str, command: list[str], expected: str) -> tuple[float, float]:
    """The least wall time and the least CPU time of a few runs."""
    walls, cpus = [], []
    for _ in range(ROUNDS):
        start, used = time.perf_counter(), sum(os.times()[2:4])
        done = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, text=True)
        walls.append(time.perf_counter() - start)
        cpus.append(sum(os.times()[2:4]) - used)
        if expected not in done.stdout:
            sys.exit(f"{name} did not print '{expected}':\n{done.stdout}{done.stderr}")
    print(f"{name:24} {min(walls):7.2f} s wall {min(cpus):7.2f} s CPU")
    return min(walls), min(cpus)


def main() -> None:
    cusim = sys.argv[1] if len(sys.argv) > 1 else str(ROOT / "cusim")
    line = next(n for n, text in enumerate(SOURCE.read_text().splitlines(), 1) if "in[i]" in text)
    with tempfile.TemporaryDirectory() as directory:
        program = f"{directory}/reduce"
        subprocess.run([cusim, "cc", "-G", str(SOURCE), "-o", program], check=True)

        def debug(place: str) -> list[str]:
            script = ["-nx", "-batch", "-ex", f"break {place}", "-ex", "run"]
            return [cusim, "gdb", "--focus", "50000", program, "--", *script, "--args", "5"]

        fibers = measure("fibers", [cusim, "run", "--engine", "fibers", program, "--", "5"], " ok")
        start = measure("gdb to main", debug("main"), "main (")
        stop = measure(
            "gdb to the thread", debug(f"reduce.cu:{line} if threadIdx.x == 5"), '"b50000 t5" hit'
        )
    wall, cpu = ((stop[i] - start[i]) / fibers[i] for i in (0, 1))
    print(f"{'ratio, less start-up':24} {wall:7.2f}   wall {cpu:7.2f}   CPU")


if __name__ == "__main__":
    main()
