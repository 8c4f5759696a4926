#!/usr/bin/env python3
"""Measures `cusim check`: its time over the fastest peer's unchecked time, its speed over that of
Oclgrind's checkers, and the memory that it adds. Also measures `cusim profile` against it.

The peers are those of peers.py. Exits with 1 if a target is missed, or if a peer is missing.
"""

from __future__ import annotations

import shutil
import statistics
import sys
from functools import partial

import peers
from common import MEGABYTE, measure
from peers import PEERS, Bench, Missing, Result, print_heading, print_row

# Oclgrind is compared by the item, on this share of the work.
OCLGRIND_SCALES = {
    "saxpy": 0.002,
    "stencil": 0.002,
    "mandelbrot": 0.01,
    "matmul": 0.003,
    "reduce": 0.003,
    "scan": 0.002,
    "histogram": 0.02,
    "softmax": 0.002,
}
# The device memory that a kernel touches for each item, where that is enough to measure.
BYTES_PER_ITEM = {"saxpy": 8, "stencil": 8, "reduce": 4, "scan": 8, "softmax": 8}
# bfs reads a level plainly while another thread may swap it. Its race is left out of the report,
# but is still found, so it stands for the launches that are checked a thread at a time.
SETTINGS = {"bfs": {"CUSIM_ONLY": "out-of-bounds,uninitialized"}}


def checked(bench: Bench, name: str) -> float:
    return bench.on_cusim(name, CUSIM_CHECK="all", **SETTINGS.get(name, {}))


def kernels(bench: Bench, rounds: int) -> list[Result]:
    for peer in PEERS:
        peers.find_vendors(peer)
    print_heading("Kernel", "Checked, ns an item", "The fastest peer, unchecked", "Ratio")
    ratios = []
    for name in bench.kernels:
        rivals = {peer: partial(bench.on_peer, peer, name) for peer in PEERS}
        own, best = peers.race(rounds, partial(checked, bench, name), rivals)
        ratios.append(own / min(best.values()))
        print_row(name, own, min(best.values()), ratios[-1])
    title = f"Checked time over the fastest peer's unchecked time, geometric mean of {len(ratios)}"
    return [Result(title, statistics.geometric_mean(ratios), 15)]


def oclgrind(bench: Bench, rounds: int) -> list[Result]:
    if not shutil.which("oclgrind"):
        raise Missing("Oclgrind; on Debian, install oclgrind")
    print_heading("Kernel", "Checked, ns an item", "Oclgrind, ns an item", "Times faster")
    speeds = []
    for name, scale in OCLGRIND_SCALES.items():
        command = ["oclgrind", "--data-races", "--uninitialized", bench.opencl_host(name), scale]
        peer = measure(command).nanoseconds_per_item
        own = min(checked(bench, name) for _ in range(rounds))
        speeds.append(peer / own)
        print_row(name, own, peer, speeds[-1])
    mean = statistics.geometric_mean(speeds)
    return [Result("Times faster than Oclgrind, geometric mean", mean, 1000, is_least=True)]


def memory(bench: Bench, rounds: int) -> list[Result]:
    print_heading("Kernel", "Touched, MB", "Added, MB", "Ratio")
    ratios = []
    for name, size in BYTES_PER_ITEM.items():
        plain = measure([bench.program(name)])
        runs = [measure([bench.program(name)], CUSIM_CHECK="all") for _ in range(rounds)]
        added = max(run.peak_bytes for run in runs) - plain.peak_bytes
        ratios.append(added / (size * plain.items))
        print_row(name, size * plain.items / MEGABYTE, added / MEGABYTE, ratios[-1])
    return [Result("Added memory over what is touched, for the worst kernel", max(ratios), 6)]


def profile(bench: Bench, rounds: int) -> list[Result]:
    sheets = {"CUSIM_INTERNAL_PROFILE": str(bench.scratch)}
    print_heading("Kernel", "Profiled, ns an item", "Checked, ns an item", "Ratio")
    ratios, added = [], []
    for name in peers.EIGHT:
        profiled = partial(bench.on_cusim, name, **sheets)
        ratios.append(peers.compare(name, rounds, profiled, partial(checked, bench, name)))
        # By now the forms are in the cache, so the compiler's memory is not counted.
        command = [bench.program(name)]
        added.append(measure(command, **sheets).peak_bytes - measure(command).peak_bytes)
    return [
        Result(
            "Profiled time over checked time, geometric mean", statistics.geometric_mean(ratios), 1
        ),
        Result("The same, for the worst kernel", max(ratios), 1),
        Result("Memory that profiling adds, for the worst kernel, MB", max(added) / MEGABYTE, 8),
    ]


if __name__ == "__main__":
    sys.exit(peers.main(__doc__, ((kernels, 3), (oclgrind, 3), (memory, 1), (profile, 2))))
