"""Reads what `cusim --help` and each command's --help print.

The manual page and the completion are made from that, so they cannot fall behind. The text is
blocks between empty lines: first the usage, then paragraphs, and sections that have a heading
which ends in a colon and lines indented by two spaces. In a section other than the examples, such
a line is an entry: a term, two or more spaces, and what it means, which may go on in lines indented
further. An option's entry may list its values in braces: {all none}.
"""

from __future__ import annotations

import re
import subprocess
from typing import NamedTuple


class Entry(NamedTuple):
    term: str
    meaning: str

    @property
    def flags(self) -> list[str]:
        return re.findall(r"(?:^|, )(--?\w[\w-]*)", self.term)

    @property
    def takes_value(self) -> bool:
        return len(self.term.split()) > len(self.flags) or "=" in self.term

    @property
    def choices(self) -> list[str]:
        listed = re.search(r"\{(.*?)\}", f"{self.term} {self.meaning}")
        return listed[1].split() if listed else []


class Block(NamedTuple):
    heading: str  # empty for a paragraph
    lines: list[str]

    @property
    def is_examples(self) -> bool:
        return self.heading.startswith("Example")

    @property
    def entries(self) -> list[Entry]:
        if not self.heading or self.is_examples:
            return []
        found = []
        for text in re.split(r"\n(?=  \S)", "\n".join(self.lines)):
            term, *meaning = re.split(r"\s{2,}", text.strip())
            found.append(Entry(term, " ".join(meaning)))
        return found


class Help(NamedTuple):
    usage: list[str]
    blocks: list[Block]

    @property
    def options(self) -> list[Entry]:
        return [entry for block in self.blocks for entry in block.entries if entry.flags]

    def terms(self, heading: str) -> list[str]:
        blocks = (block for block in self.blocks if block.heading == heading)
        return [entry.term for block in blocks for entry in block.entries]


def output_of(*command: str) -> str:
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, encoding="utf-8").stdout


def read_help(*command: str) -> Help:
    usage, *texts = output_of(*command, "--help").strip().split("\n\n")
    if not usage.startswith("usage: "):
        raise SystemExit(f"{' '.join(command)} --help does not start with its usage")
    blocks = []
    for text in texts:
        first, *rest = text.splitlines()
        is_section = first.endswith(":") and all(line.startswith("  ") for line in rest)
        blocks.append(Block(first[:-1], rest) if rest and is_section else Block("", [first, *rest]))
    return Help([line[len("usage: ") :] for line in usage.splitlines()], blocks)


def read_commands(cusim: str) -> dict[str, Help]:
    return {name: read_help(cusim, name) for name in read_help(cusim).terms("Commands")}
