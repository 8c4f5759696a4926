"""The conformance programs, and how each is compared with a reference."""

from __future__ import annotations

import os
import re
import shutil
import subprocess
from dataclasses import dataclass, field
from pathlib import Path

import ptx_program
from judge import Legend, Row, Verdict, judge

HERE = Path(__file__).resolve().parent
DOCUMENT = HERE.parent.parent / "docs" / "conformance.md"
HARDWARE_TRACES = HERE / "traces"
MOST_TRACE_BYTES = 20_000_000

# Each program's own flags.
PROGRAMS: dict[str, list[str]] = {
    "arithmetic": [],
    "math": [],
    "fast_math": ["--use_fast_math"],
    "small_floats": [],
    "threads": [],
    "fusion": [],
    "instructions": [],
    "errors": [],
}


class Failure(Exception):
    """No comparison could be made."""


def cc_arguments(name: str, scratch: Path) -> list[str]:
    """The source and its flags. The one program that is generated is written to `scratch`."""
    source = HERE / "programs" / f"{name}.cu"
    if name == "instructions":
        for header in ("sweep.cuh", "operands.h"):
            shutil.copy(source.with_name(header), scratch)
        source = scratch / source.name
        source.write_text(ptx_program.program().text)
    return [str(source), "-arch=sm_90", "-w", *PROGRAMS[name]]


def documented_patterns() -> set[str]:
    """The names in the first column of the table of multiply-adds that fuse differently."""
    section = DOCUMENT.read_text().partition("\n## Multiply-adds")[2].partition("\n## ")[0]
    cells = re.findall(r"^\|([^|]*)\|", section, re.MULTILINE)
    return set(re.findall(r"`(\w+)`", " ".join(cells)))


def pattern_of(row: Row) -> str:
    return row.expression.partition("(")[0]


@dataclass
class Outcome:
    name: str
    reference: str  # as `cusim diff` describes it
    legend: Legend
    verdict: Verdict
    fused_differently: set[str] = field(default_factory=set)  # as documented

    @property
    def agrees(self) -> bool:
        return not self.verdict.rows and not self.verdict.others

    def report(self, examples: int = 3) -> str:
        count = sum(map(len, self.legend.sheets.values()))
        lines = [f"{self.name}: {'agrees' if self.agrees else 'DIFFERS'}"]
        if count:
            lines[0] += f"; {count} operations, {self.legend.samples} samples"
            lines[0] += f", {self.verdict.tolerated} results unequal but within tolerance"
        if self.fused_differently:
            lines.append(f"  as documented: {', '.join(sorted(self.fused_differently))}")
        for row, differences in self.verdict.rows.items():
            lines.append(f"  {row.sheet}: {row.expression}: differs in {len(differences)} samples")
            lines += [f"    {each.describe(row)}" for each in differences[:examples]]
        return "\n".join(lines + [f"  {other}" for other in self.verdict.others])


def compare(
    command: Path,
    name: str,
    reference: str | None,
    scratch: Path,
    samples: int | None = None,
    libdevice: str | None = None,
) -> Outcome:
    """`reference` is what `cusim diff --reference` takes, or None for the best at hand.
    `libdevice` is what --libdevice takes; with it, the ptx reference gets no tolerance."""
    listing, legend_file = scratch / f"{name}.list", scratch / f"{name}.legend"
    arguments = [str(command), "diff", "--list", str(listing)]
    arguments += ["--reference", reference] if reference else []
    arguments += ["--libdevice", libdevice] if libdevice else []
    arguments += cc_arguments(name, scratch) + (["--", str(samples)] if samples else [])
    done = subprocess.run(
        arguments,
        env={**os.environ, "CONFORMANCE_LEGEND": str(legend_file)},
        stdin=subprocess.DEVNULL,
        capture_output=True,
        encoding="utf-8",
        errors="replace",
        check=False,
    )
    lines = listing.read_text().splitlines() if listing.exists() else []
    # A sweep writes its legend last, so one that failed alike on both sides has none.
    if done.returncode != bool(lines) or not (name == "errors" or legend_file.exists()):
        raise Failure(
            f"{name}: cusim diff exited with {done.returncode}\n{done.stdout}{done.stderr}"
        )

    legend = Legend.parse(legend_file.read_text()) if legend_file.exists() else Legend()
    if name == "instructions":
        legend.operands = ptx_program.program().operands
    is_exact = bool(libdevice) and reference == "ptx"
    verdict = judge(lines, legend, "--use_fast_math" in PROGRAMS[name], is_exact)
    outcome = Outcome(name, done.stdout.partition("\n")[0], legend, verdict)
    if name == "fusion":
        documented = documented_patterns()
        for row in [row for row in verdict.rows if pattern_of(row) in documented]:
            outcome.fused_differently.add(pattern_of(row))
            del verdict.rows[row]
    return outcome


def bundle(command: Path, names: list[str], directory: Path, scratch: Path) -> None:
    for name in names:
        arguments = [str(command), "diff", "bundle", "-o", str(directory)]
        done = subprocess.run(
            arguments + cc_arguments(name, scratch), stdout=subprocess.DEVNULL, check=False
        )
        if done.returncode:
            raise Failure(f"{name}: cusim diff bundle exited with {done.returncode}")
