"""Prints cusim(1). Its argument is the cusim command."""

from __future__ import annotations

import re
import sys
from collections.abc import Iterable, Iterator
from itertools import groupby

from help_text import Block, Entry, output_of, read_commands, read_help

ESCAPES = {"\\": r"\e", "-": r"\-", "'": r"\(aq", "`": r"\(ga", "~": r"\(ti", "^": r"\(ha"}


def escape(text: str) -> str:
    escaped = "".join(ESCAPES.get(letter, letter) for letter in text)
    return r"\&" + escaped if escaped.startswith(".") else escaped


def prose(text: str) -> str:
    return re.sub(r"\\\(ga(.*?)\\\(ga", r"\\fB\1\\fR", escape(text))


def verbatim(lines: Iterable[str]) -> list[str]:
    return [".PP", ".RS", ".nf", *map(escape, lines), ".fi", ".RE"]


def paragraph(lines: list[str]) -> Iterator[str]:
    for is_indented, group in groupby(lines, lambda line: line.startswith(" ")):
        if is_indented:
            # The command knows where it lies, and a page that can be moved does not.
            installed = r"source PREFIX/share/cusim/gdb/\1"
            yield from verbatim(
                re.sub(r"source /.*/(cusim-gdb.py)", installed, line.strip()) for line in group
            )
        else:
            yield from (".PP", prose(" ".join(group)))


def section(block: Block, described: set[Entry]) -> Iterator[str]:
    """An entry that is among those `described` is only named."""
    if block.is_examples:
        yield from verbatim(line[2:] for line in block.lines)
    elif not any(entry.meaning for entry in block.entries):
        yield from (".PP", escape("; ".join(entry.term for entry in block.entries)))
    else:
        for entry in block.entries:
            if entry not in described:
                yield from (".TP", rf"\fB{escape(entry.term)}\fR", prose(entry.meaning))
        repeated = [entry.term.split()[0] for entry in block.entries if entry in described]
        if repeated:
            yield from (".PP", escape(f"As above: {', '.join(repeated)}."))
        described.update(block.entries)


def page(cusim: str) -> Iterator[str]:
    top, commands = read_help(cusim), read_commands(cusim)
    described: set[Entry] = set()
    yield f'.TH CUSIM 1 "" "{output_of(cusim, "--version").strip()}" "User Commands"'
    yield from (".nh", ".ad l", ".SH NAME", r"cusim \- run, check and debug CUDA programs on a CPU")
    yield ".SH SYNOPSIS"
    for line in [line for text in commands.values() for line in text.usage] + top.usage[1:]:
        yield from (".HP", escape(line.strip()), ".PD 0")
    yield from (".PD", ".SH DESCRIPTION")
    for block in top.blocks:
        if not block.heading:
            yield from paragraph(block.lines)
            continue
        yield f".SH {block.heading.upper()}"
        yield from section(block, described)
    for name, text in commands.items():
        yield f".SH CUSIM {name.upper()}"
        for block in text.blocks:
            if block.heading:
                yield f".SS {escape(block.heading)}"
            yield from section(block, described) if block.heading else paragraph(block.lines)
    yield from (".SH SEE ALSO", "The manual and the examples, in PREFIX/share/doc/cusim.")


if __name__ == "__main__":
    print("\n".join(page(sys.argv[1])))
