"""Turns the elements that `cusim diff --list` gives into operations and their operands, and keeps
those that are beyond their tolerance."""

from __future__ import annotations

import math
import re
import struct
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field

from tolerances import EXACT, Bound, bound_of

WIDTHS = {"f": 32, "d": 64, "h": 16, "b": 16}
# The operands that are another's bits under a different type.
ALIASES = {"i": "u", "ul": "l"}


def real_of(letter: str, bits: int) -> float:
    if letter == "b":
        letter, bits = "f", bits << 16
    packed = bits.to_bytes(WIDTHS[letter] // 8, "little")
    return float(struct.unpack("<" + letter.replace("h", "e"), packed)[0])


def lanes_of(letter: str, bits: int) -> list[int]:
    width = WIDTHS[letter.lower()]
    count = 1 if letter.islower() else max(2, -(-bits.bit_length() // width))
    return [bits >> width * i & (2**width - 1) for i in range(count)]


def ulps_between(letter: str, a: int, b: int) -> int:
    sign = 1 << (WIDTHS[letter] - 1)
    return abs((sign - a if a & sign else a) - (sign - b if b & sign else b))


def is_within(bound: Bound, letter: str, ours: int, theirs: int) -> bool:
    a, b = real_of(letter, ours), real_of(letter, theirs)
    if math.isnan(a) or math.isnan(b):
        return math.isnan(a) and math.isnan(b)
    if a == b == 0:  # no tolerance in ulps excuses the sign of a zero
        return ours == theirs or bound.absolute > 0 or bound.ulps == math.inf
    allowed = max(bound.absolute, bound.relative * min(abs(a), abs(b)))
    return ulps_between(letter, ours, theirs) <= bound.ulps or abs(a - b) <= allowed


def spell(letter: str, bits: int) -> str:
    if letter.lower() not in WIDTHS:
        return f"{bits:#x}"
    digits = 17 if letter == "d" else 9
    reals = (f"{real_of(letter.lower(), lane):.{digits}g}" for lane in lanes_of(letter, bits))
    return f"{', '.join(reals)} ({bits:#x})"


@dataclass(frozen=True)
class Row:
    sheet: str
    letter: str
    expression: str


@dataclass
class Legend:
    """What sweep.cuh writes: `=` starts an operand, `#` a sheet, and a letter a row."""

    operands: dict[str, list[int]] = field(default_factory=dict)
    sheets: dict[str, list[Row]] = field(default_factory=dict)
    samples: int = 0

    @classmethod
    def parse(cls, text: str) -> Legend:
        legend, kernel = cls(), ""
        for line in text.splitlines():
            if line[0] == "=":
                name, *column = line[1:].split()
                legend.operands[name] = list(map(int, column))
                legend.samples = len(column)
            elif line[0] == "#":
                kernel = line[1:]
                legend.sheets[kernel] = []
            else:
                legend.sheets[kernel].append(Row(kernel.removeprefix("sheet_"), line[0], line[1:]))
        return legend

    def operands_of(self, row: Row, sample: int) -> dict[str, int]:
        found = {}
        for letters, number in re.findall(r"(?<![\w.])([a-zA-Z]+)(\d+)\b", row.expression):
            column = self.operands.get(ALIASES.get(letters, letters) + number)
            if column:
                found[letters + number] = column[sample % len(column)]
        return found


@dataclass
class Difference:
    sample: int
    operands: dict[str, int]
    ours: int
    theirs: int

    def is_tolerated(self, row: Row, fast_math: bool, is_exact: bool = False) -> bool:
        letter = row.letter.lower()
        if letter not in WIDTHS:
            return False
        reals = [
            real_of(name[0], bits) for name, bits in self.operands.items() if name[0] in WIDTHS
        ]
        bound = EXACT if is_exact else bound_of(row.expression, row.letter, reals, fast_math)
        ours, theirs = (lanes_of(row.letter, bits) for bits in (self.ours, self.theirs))
        return len(ours) == len(theirs) and all(
            is_within(bound, letter, a, b) for a, b in zip(ours, theirs)
        )

    def describe(self, row: Row) -> str:
        operands = "".join(f", {name} = {spell(name[0], b)}" for name, b in self.operands.items())
        text = f"sample {self.sample}{operands}: cusim {spell(row.letter, self.ours)}, "
        text += f"reference {spell(row.letter, self.theirs)}"
        if row.letter in WIDTHS and not any(
            math.isnan(real_of(row.letter, bits)) for bits in (self.ours, self.theirs)
        ):
            text += f", {ulps_between(row.letter, self.ours, self.theirs)} ulps apart"
        return text


@dataclass
class Verdict:
    rows: defaultdict[Row, list[Difference]] = field(default_factory=lambda: defaultdict(list))
    others: list[str] = field(default_factory=list)  # error codes, and whatever is in no row
    tolerated: int = 0


def judge(
    listing: Iterable[str], legend: Legend, fast_math: bool = False, is_exact: bool = False
) -> Verdict:
    verdict = Verdict()
    for line in listing:
        kind, _, *fields = line.split("\t")
        if kind == "call":
            function, place, ours, theirs = fields
            verdict.others.append(f"{place}: {function}: cusim error {ours}, reference {theirs}")
        elif kind != "element" or fields[0] not in legend.sheets or fields[1] != "results":
            verdict.others.append(" ".join([kind, *fields]))
        else:
            number, sample = divmod(int(fields[2]), legend.samples)
            row = legend.sheets[fields[0]][number]
            ours_bits, their_bits = (int(bits, 16) for bits in fields[3:])
            difference = Difference(sample, legend.operands_of(row, sample), ours_bits, their_bits)
            if difference.is_tolerated(row, fast_math, is_exact):
                verdict.tolerated += 1
            else:
                verdict.rows[row].append(difference)
    return verdict
