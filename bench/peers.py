#!/usr/bin/env python3
"""Runs cusim and its peers side by side, and prints each ratio beside its target.

The sides take turns, and each one's best round counts. Exits with 1 if a target is missed, or
if a peer is missing.
"""

from __future__ import annotations

import argparse
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import chart
from common import HERE, MEGABYTE, build_opencl_host, find_cusim, measure, source_of

EIGHT = ("saxpy", "stencil", "mandelbrot", "matmul", "reduce", "scan", "histogram", "softmax")
KERNELS = (*EIGHT, *sorted({path.stem for path in HERE.glob("kernels/*.cu")} - set(EIGHT)))
# The OpenCL runtimes from conda-forge: the variable that holds the prefix, and the package.
CONDA_PEERS = {
    "Intel": ("INTEL_OPENCL_PREFIX", "intel-opencl-rt"),
    "PoCL 7.1": ("POCL_PREFIX", "pocl-cpu=7.1"),
}
DEBIAN_PEER = "PoCL 3.1"
PEERS = (*CONDA_PEERS, DEBIAN_PEER)
# Up to a second a launch in Numba's simulator, which lacks the shuffles that softmax needs.
NUMBA_SCALES = {
    "saxpy": 0.000122,
    "stencil": 0.000164,
    "mandelbrot": 0.0156,
    "matmul": 0.000125,
    "reduce": 0.0000813,
    "scan": 0.0000813,
    "histogram": 0.00195,
}
FIBERS_SCALE = 0.2  # since a barrier costs fibers far more
SIDES = ("cusim", "nvcc")
# Blocks of 256 threads. The last has more than 2^32 threads; the others take a few seconds at most.
GRIDS = {"threads": (16, 1024), "fibers": (16, 262144), "loops": (16, 22121216)}


class Missing(Exception):
    """Says what to install."""


@dataclass(frozen=True)
class Result:
    measure: str
    value: float
    target: float
    is_least: bool = False

    @property
    def is_met(self) -> bool:
        return self.value >= self.target if self.is_least else self.value <= self.target


def find_vendors(peer: str) -> str:
    """What OCL_ICD_VENDORS must be to choose the peer."""
    if peer == DEBIAN_PEER:
        if not Path("/etc/OpenCL/vendors/pocl.icd").exists():
            raise Missing("PoCL; on Debian, install pocl-opencl-icd")
        return "pocl.icd"
    variable, package = CONDA_PEERS[peer]
    vendors = Path(os.environ.get(variable, "")) / "etc/OpenCL/vendors"
    if not os.environ.get(variable) or not vendors.is_dir():
        raise Missing(f"conda-forge's {package}, in the prefix {variable}")
    return str(vendors)


class Bench:
    def __init__(self, scratch: Path, kernels: Sequence[str], chart_path: Path | None) -> None:
        self.scratch = scratch
        self.kernels = kernels
        self.chart_path = chart_path
        self.cusim = find_cusim()

    def program(self, name: str) -> Path:
        path = self.scratch / name
        if not path.exists():
            subprocess.run([self.cusim, "cc", "-O2", source_of(name), "-o", path], check=True)
        return path

    def on_cusim(self, name: str, *arguments: object, **variables: str) -> float:
        return measure([self.program(name), *arguments], **variables).nanoseconds_per_item

    def opencl_host(self, name: str) -> Path:
        host = self.scratch / f"{name}-opencl"
        if not (host.exists() or build_opencl_host(name, host)):
            raise Missing("OpenCL; on Debian, install ocl-icd-opencl-dev")
        return host

    def on_peer(self, peer: str, name: str) -> float:
        vendors, host = find_vendors(peer), self.opencl_host(name)
        cache = str(self.scratch / peer.replace(" ", "-"))
        return measure([host], OCL_ICD_VENDORS=vendors, POCL_CACHE_DIR=cache).nanoseconds_per_item


def figure(value: float) -> str:
    return f"{value:,.0f}" if value >= 100 else f"{value:.3g}"


def print_row(*cells: object) -> None:
    texts = (figure(cell) if isinstance(cell, float) else str(cell) for cell in cells)
    print(f"| {' | '.join(texts)} |", flush=True)


def print_heading(*titles: str) -> None:
    print()
    print_row(*titles)
    print_row("---", *["--:"] * (len(titles) - 1))


def compare(name: str, rounds: int, ours: Callable[[], float], peer: Callable[[], float]) -> float:
    """Prints a row of the best figures and their ratio, which it returns."""
    peers, owns = zip(*[(peer(), ours()) for _ in range(rounds)])
    ratio: float = min(owns) / min(peers)
    print_row(name, min(owns), min(peers), ratio)
    return ratio


def race(
    rounds: int, ours: Callable[[], float], rivals: Mapping[str, Callable[[], float]]
) -> tuple[float, dict[str, float]]:
    """Our best time and each rival's. One that takes thrice the fastest's time gets one round."""
    own, best = ours(), {name: run() for name, run in rivals.items()}
    for _ in range(rounds - 1):
        own = min(own, ours())
        for name, run in rivals.items():
            if best[name] < 3 * min(best.values()):
                best[name] = min(best[name], run())
    return own, best


def kernels(bench: Bench, rounds: int) -> list[Result]:
    for peer in PEERS:
        find_vendors(peer)
    print_heading("Kernel", "cusim, ns an item", *PEERS, "cusim ÷ the fastest")
    ratios = {}
    for name in bench.kernels:
        rivals = {peer: partial(bench.on_peer, peer, name) for peer in PEERS}
        own, best = race(rounds, partial(bench.on_cusim, name), rivals)
        ratios[name] = own / min(best.values())
        print_row(name, own, *best.values(), ratios[name])

    groups = {"the eight": EIGHT} if set(EIGHT) < set(ratios) else {}
    means = {
        group: statistics.geometric_mean(ratios[name] for name in names)
        for group, names in {**groups, f"all {len(ratios)}": tuple(ratios)}.items()
    }
    if bench.chart_path:
        title = f"cusim's time ÷ that of the fastest of {', '.join(PEERS)}. Less is better."
        labelled = {f"Geometric mean of {group}": mean for group, mean in means.items()}
        bench.chart_path.write_text(chart.draw(title, ratios, labelled), encoding="utf-8")
    worst = max(ratios, key=ratios.__getitem__)
    return [
        *(
            Result(f"Time over the fastest peer's, geometric mean of {group}", mean, 0.7)
            for group, mean in means.items()
        ),
        Result(f"The same, for the worst kernel, {worst}", ratios[worst], 1.25),
    ]


def fibers(bench: Bench, rounds: int) -> list[Result]:
    print_heading("Kernel", "`loops`, ns an item", "`fibers`, ns an item", "Ratio")
    ratios = {}
    for name in bench.kernels:
        on_loops, on_fibers = (
            partial(bench.on_cusim, name, FIBERS_SCALE, CUSIM_ENGINE=engine)
            for engine in ("loops", "fibers")
        )
        ratios[name] = compare(name, rounds, on_loops, on_fibers)
    worst = max(ratios, key=ratios.__getitem__)
    return [Result(f"`loops` over `fibers`, for the worst kernel, {worst}", ratios[worst], 1)]


def require_package(bench: Bench, module: str, package: str) -> None:
    probe = [sys.executable, "-c", f"import {module}"]
    if subprocess.run(probe, cwd=bench.scratch, stderr=subprocess.DEVNULL, check=False).returncode:
        raise Missing(
            f"{package}; run `python3 -m venv DIR && DIR/bin/pip install '{package}'`, "
            "then this script with DIR/bin/python"
        )


def twins(bench: Bench, rounds: int) -> list[Result]:
    require_package(bench, "numba_cuda", "numba-cuda[cu13]")

    def as_twin(name: str) -> float:
        command = [bench.cusim, "run", sys.executable, "--", HERE / "numba" / "run.py", name]
        return measure(
            command, CUSIM_CACHE_DIR=str(bench.scratch / "cache"), PYTHONWARNINGS="ignore"
        ).nanoseconds_per_item

    print_heading("Kernel", "Numba, ns an item", "CUDA C++, ns an item", "Ratio")
    worst = max(
        compare(name, rounds, partial(as_twin, name), partial(bench.on_cusim, name))
        for name in EIGHT
    )
    return [Result("A Numba twin's time over its CUDA C++ version's, worst kernel", worst, 1.5)]


def threads(bench: Bench, rounds: int) -> list[Result]:
    require_package(bench, "numba", "numba")

    def on_numba(name: str, scale: float) -> float:
        command = [sys.executable, HERE / "numba" / "run.py", name, scale]
        return measure(command, NUMBA_ENABLE_CUDASIM="1").nanoseconds_per_item

    print_heading("Kernel", "`threads`, ns an item", "Numba's simulator, ns an item", "Ratio")
    on_threads = partial(bench.on_cusim, CUSIM_ENGINE="threads")
    mean = statistics.geometric_mean(
        compare(name, rounds, partial(on_threads, name, scale), partial(on_numba, name, scale))
        for name, scale in NUMBA_SCALES.items()
    )
    return [Result("`threads` over Numba's simulator, geometric mean", mean, 0.05)]


def launch(bench: Bench, rounds: int) -> list[Result]:
    print_heading("Launch and wait", "cusim, ns", "PoCL, ns", "Ratio")
    on_pocl = partial(bench.on_peer, DEBIAN_PEER, "empty")
    ratio = compare("empty", rounds, partial(bench.on_cusim, "empty"), on_pocl)
    return [Result("Empty launch and wait over PoCL's", ratio, 0.25)]


def idle(bench: Bench, rounds: int) -> list[Result]:
    milliseconds = min(bench.on_cusim("idle") for _ in range(rounds)) / 1e6
    return [Result("CPU time in the idle second after a launch, ms", milliseconds, 1)]


def workers(bench: Bench, rounds: int) -> list[Result]:
    if len(os.sched_getaffinity(0)) < 2:
        raise Missing("a second core")
    print_heading("Kernel", "Two workers, ns an item", "One, ns an item", "Ratio")
    two, one = (partial(bench.on_cusim, "matmul", CUSIM_WORKERS=count) for count in "21")
    return [Result("Two workers over one, on matmul", compare("matmul", rounds, two, one), 0.6)]


def time_command(command: Sequence[object], **variables: str) -> tuple[float, float]:
    """Its wall time and its CPU time."""
    start, used = time.perf_counter(), sum(os.times()[2:4])
    subprocess.run([str(word) for word in command], env={**os.environ, **variables}, check=True)
    return time.perf_counter() - start, sum(os.times()[2:4]) - used


def build(bench: Bench, rounds: int) -> list[Result]:
    nvcc = shutil.which("nvcc")
    if not nvcc or not Path(nvcc).resolve().with_name("ptxas").exists():
        raise Missing("NVIDIA's nvcc; install the CUDA toolkit and put it on PATH")
    times: dict[tuple[str, str], list[tuple[float, float]]] = {}
    for round_number in range(rounds):
        cache = str(bench.scratch / f"cache-{round_number}")  # so the first file precompiles
        for name in EIGHT:
            arguments = ["-O2", source_of(name), "-o", bench.scratch / "built"]
            for side, command in zip(SIDES, ([bench.cusim, "cc"], [nvcc])):
                took = time_command([*command, *arguments], CUSIM_CACHE_DIR=cache)
                times.setdefault((name, side), []).append(took)

    print_heading("File", "`cusim cc`, s", "nvcc, s", "`cusim cc`, CPU s", "nvcc, CPU s")
    rows = [
        [min(took[clock] for took in times[name, side]) for clock in (0, 1) for side in SIDES]
        for name in EIGHT
    ]
    for name, row in zip(EIGHT, rows):
        print_row(name, *row)
    wall, peer_wall, cpu, peer_cpu = map(sum, zip(*rows))
    return [
        Result("`cusim cc -O2` over `nvcc -O2`, on the eight files", wall / peer_wall, 1),
        Result("The same, in CPU time", cpu / peer_cpu, 1),
    ]


def memory(bench: Bench, rounds: int) -> list[Result]:
    print_heading("Engine", "Blocks of 256 threads", "Peak over the program's own, MB", "Time, s")
    most = 0.0
    for engine, grids in GRIDS.items():
        for blocks in grids:
            command = [bench.program("footprint"), blocks]
            runs = [measure(command, CUSIM_ENGINE=engine) for _ in range(rounds)]
            added = max(run.items for run in runs) / MEGABYTE
            print_row(f"`{engine}`", f"{blocks:,}", added, min(run.seconds for run in runs))
            most = max(most, added)
    return [Result("Peak memory over the program's own, at any grid, MB", most, 50)]


# Each with its number of rounds.
Measure = tuple[Callable[[Bench, int], list[Result]], int]
MEASURES = (
    (kernels, 3),
    (fibers, 2),
    (twins, 3),
    (threads, 2),
    (launch, 7),
    (idle, 2),
    (workers, 15),
    (build, 2),
    (memory, 1),
)


def parse_arguments(description: str, measures: Mapping[str, Measure]) -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=description)
    names = ", ".join(measures)
    parser.add_argument("measures", nargs="*", metavar="MEASURE", help=f"{names}; all by default")
    parser.add_argument("--rounds", type=int, help="in place of each measure's own number")
    parser.add_argument(
        "--only",
        type=lambda names: names.split(","),
        default=KERNELS,
        metavar="KERNEL,...",
        help="for the measures that run every kernel",
    )
    parser.set_defaults(chart=None)
    if measures["kernels"][0] is kernels:
        parser.add_argument("--chart", type=Path, metavar="SVG", help="draw the measure kernels")
    arguments = parser.parse_args()
    for name in arguments.only:
        if name not in KERNELS:
            parser.error(f"there is no kernel '{name}'; choose from {', '.join(KERNELS)}")
    if arguments.chart and "kernels" not in (arguments.measures or measures):
        parser.error("--chart needs the measure kernels")
    if arguments.chart and not arguments.chart.parent.is_dir():
        parser.error(f"--chart: there is no folder {arguments.chart.parent}")
    for name in arguments.measures:
        if name not in measures:
            parser.error(f"there is no measure '{name}'; choose from {names}")
    if arguments.rounds is not None and arguments.rounds < 1:
        parser.error("--rounds must be at least 1")
    return arguments


def main(description: str, offered: Sequence[Measure]) -> int:
    measures = {each[0].__name__: each for each in offered}
    arguments = parse_arguments(description, measures)
    results, absences = [], []
    with tempfile.TemporaryDirectory() as directory:
        bench = Bench(Path(directory), arguments.only, arguments.chart)
        for name in arguments.measures or measures:
            function, rounds = measures[name]
            try:
                results += function(bench, arguments.rounds or rounds)
            except Missing as missing:
                absences.append(f"{name} was not measured: it needs {missing}")
    print_heading("Measure", "Result", "Target", "Met")
    for result in results:
        target = f"{result.target:g} or {'more' if result.is_least else 'less'}"
        print_row(result.measure, result.value, target, "yes" if result.is_met else "no")
    for absence in absences:
        print(absence, file=sys.stderr)
    return 0 if not absences and all(result.is_met for result in results) else 1


if __name__ == "__main__":
    sys.exit(main(__doc__, MEASURES))
