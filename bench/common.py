"""What the benchmark commands share: finding cusim, and running one program."""

from __future__ import annotations

import os
import re
import subprocess
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

HERE = Path(__file__).resolve().parent
MEGABYTE = 1 << 20


@dataclass(frozen=True)
class Measurement:
    items: int
    seconds: float
    peak_bytes: int

    @property
    def nanoseconds_per_item(self) -> float:
        return self.seconds / self.items * 1e9


def find_cusim() -> str:
    """The command itself, since ./cusim would add its look at the build to every time."""
    if "CUSIM_TEST_COMMAND" in os.environ:
        return os.environ["CUSIM_TEST_COMMAND"]
    subprocess.run([HERE.parent / "cusim", "--version"], stdout=subprocess.DEVNULL, check=True)
    build = Path(os.environ.get("CUSIM_BUILD_DIR") or HERE.parent / "build")
    return str(build.resolve() / "tools" / "cusim")


def measure(command: Sequence[object], **variables: str) -> Measurement:
    """Runs a benchmark, which must verify its result and say nothing else."""
    words = [str(word) for word in command]
    inherited = {name: value for name, value in os.environ.items() if not name.startswith("CUSIM_")}
    with subprocess.Popen(
        words,
        env={**inherited, **variables},
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
    ) as process:
        assert process.stdout
        output = process.stdout.read()
        _, status, usage = os.wait4(process.pid, 0)
    result = re.fullmatch(r"\w+ items=(\d+) seconds=([\d.]+) ok\n", output)
    if status or not result:
        sys.exit(f"{' '.join(words)} failed or was not silent:\n{output}")
    return Measurement(int(result[1]), float(result[2]), usage.ru_maxrss * 1024)


def source_of(name: str) -> Path:
    return next(HERE.glob(f"*/{name}.cu"))


def build_opencl_host(name: str, output: Path) -> bool:
    """False if it cannot be built, as where OpenCL's headers are missing."""
    # Intel's runtime brings its own libstdc++, and finds no platform beside an older one.
    flags = ["-std=c++17", "-O2", "-static-libstdc++", "-x", "c++"]
    command = ["c++", *flags, str(source_of(name)), "-o", str(output), "-lOpenCL"]
    return subprocess.run(command, check=False).returncode == 0
