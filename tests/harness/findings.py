"""Runs a program under `cusim check`, reads its findings, and judges them against its marks.

A line is marked `// BUG: kind` for an error, or `// WARN: kind`. Either side of a race may bear the
mark, since the schedule decides which comes second.
"""

from __future__ import annotations

import difflib
import re
import subprocess
from pathlib import Path
from typing import NamedTuple

import support

_REMARK = re.compile(r"(?:(\S+?):(\d+)(?::\d+)?|cusim): (error|warning|note): (?:([a-z-]+): )?")

_SEVERITIES = {"BUG": "error", "WARN": "warning"}

Place = tuple[str, int]
Mark = tuple[str, str, Place]  # a severity and a kind


class Finding(NamedTuple):
    severity: str
    kind: str
    places: list[Place]  # a file's name and a line: its own, then those of its notes
    text: list[str]


def check(
    program: Path, *arguments: str, seed: int = 0
) -> tuple[subprocess.CompletedProcess[str], list[Finding]]:
    options = ("--max-findings", 100000, "--seed", seed)
    done = support.cusim("check", *options, program, "--", *arguments)
    findings: list[Finding] = []
    for line in done.stderr.splitlines():
        match = _REMARK.match(line)
        if not match:
            continue
        file, number, severity, kind = match.groups()
        if severity != "note":
            findings.append(Finding(severity, kind, [], []))
        if findings:
            findings[-1].places.append((Path(file or "").name, int(number or 0)))
            findings[-1].text.append(line)
    return done, findings


def compare_checkers(
    program: Path, *arguments: str, seed: int = 0
) -> tuple[subprocess.CompletedProcess[str], list[bool]]:
    """The screen must change nothing. Returns the run with it, and which launches it passed."""
    options = ("--max-findings", 100000, "--seed", seed, program, "--", *arguments)
    reference = support.cusim("check", "--engine", "fibers", *options, timeout=900)
    done = support.cusim("check", "--engine", "loops", "--verbose", *options, timeout=900)

    def outcome(run: subprocess.CompletedProcess[str]) -> list[str]:
        report = re.sub(r"^cusim: (.*>>> .*|to stop at it.*)\n", "", run.stderr, flags=re.MULTILINE)
        return f"status {run.returncode}\n{report}{run.stdout}".splitlines()

    difference = list(difflib.unified_diff(outcome(reference), outcome(done), n=1))
    if difference:
        raise AssertionError("\n".join(line[:300] for line in difference))
    endings = re.findall(r"^cusim: .*>>> (passes the screen|runs on)", done.stderr, re.MULTILINE)
    return done, [ending != "runs on" for ending in endings]


def marks_in(*sources: Path) -> set[Mark]:
    return {
        (_SEVERITIES[word], kind, (source.name, number))
        for source in sources
        for number, line in enumerate(source.read_text().splitlines(), 1)
        for word, kind in re.findall(r"(?://|#) (BUG|WARN): ([a-z-]+)", line)
    }


def assert_finds(
    marks: set[Mark], program: Path, *arguments: str, seed: int = 0
) -> subprocess.CompletedProcess[str]:
    """Every mark is reported, nothing else is, and the exit status agrees."""
    done, found = check(program, *arguments, seed=seed)
    faults, missed = [], set(marks)
    for finding in found:
        sides = finding.places[: 2 if finding.kind == "race" else 1]
        marked = marks & {(finding.severity, finding.kind, side) for side in sides}
        missed -= marked
        if not marked:
            faults += ["false alarm: " + finding.text[0], *finding.text[1:2]]
    faults += [f"missed: {file}:{line}: {kind}" for _, kind, (file, line) in sorted(missed)]
    status = 66 if any(mark[0] == "error" for mark in marks) else 0
    if faults or done.returncode != status:
        raise AssertionError("\n".join([f"status {done.returncode}", *faults, done.stderr[-1000:]]))
    return done
