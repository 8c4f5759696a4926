"""Writes the program that sweeps the PTX instructions. Its cases come from the table of
instructions, by way of tests/ptx, so a new row is swept as soon as it is there."""

from __future__ import annotations

import functools
import random
import sys
from pathlib import Path

sys.path.append(str(Path(__file__).resolve().parent.parent / "ptx"))

import ptx_cases
import ptx_effects
from ptx_cases import SLOT, SLOTS, THREADS, Case
from ptx_oracle import element

CASES_PER_ROW = 4
CASES_PER_SHEET = 40
LETTERS = {"f32": "f", "f64": "d", "f16": "h", "bf16": "b", "f16x2": "H", "bf16x2": "B"}

PROGRAM = """\
#define SAMPLES %(threads)d
#include "sweep.cuh"

__constant__ __align__(32) unsigned char constant_cell[32] = {%(constant)s};
__device__ const Word columns[] = {%(columns)s};

// A thread's cell is a record of slots, as in ptx_cases.py.
struct Instructions : Sheet {
    __device__ __noinline__ void load(int slot, int column, int words) {
        for (int i = 0; i < 4; i++)
            cell[4 * slot + i] = i < words ? columns[column + threadIdx.x * words + i] : 0;
    }
    __device__ __noinline__ void keep(char letter, const char *label, int word, int bits) {
        add_row(letter, label, cell[word] & ~0ull >> (64 - bits));
    }
    __device__ __noinline__ void load_policy(int slot) {
        asm("createpolicy.fractional.L2::evict_normal.b64 %%0;" : "=l"(cell[4 * slot]));
    }
};

struct alignas(32) Slot { Word words[4]; };
__shared__ Slot shared_cells[BLOCK];

#define RUN(text, readable) \\
    __syncwarp();           \\
    asm volatile("{" text "}" ::"l"(cell), "l"(shared_cells + threadIdx.x), "l"(&local), \\
                 "l"(readable) : "memory");

%(sheets)s
"""


def cases() -> list[Case]:
    # The forms without .sync went with the architectures that CUDA 13 no longer has.
    return [
        case
        for case in ptx_cases.make_cases(CASES_PER_ROW)
        if case.opcode not in ("vote", "shfl") or case.has("sync")
    ]


class Program:
    def __init__(self) -> None:
        self.words: list[int] = []
        self.starts: dict[tuple[int, ...], int] = {}
        self.operands: dict[str, list[int]] = {}  # by the names that the rows' labels give them
        statements = [self.statement(case) for case in cases()]
        sheets = [
            f"SHEET_OF(Instructions, instructions_{first}) {{\nSlot local;\n"
            + "\n".join(statements[first : first + CASES_PER_SHEET])
            + "\n}"
            for first in range(0, len(statements), CASES_PER_SHEET)
        ]
        self.text = PROGRAM % {
            "threads": THREADS,
            "constant": ", ".join(map(str, ptx_cases.CONSTANT_CELL)),
            "columns": ",".join(map(hex, self.words)),
            "sheets": "\n".join(sheets),
        }

    def load(self, slot: int, column: list[int], kind: str) -> tuple[str, str]:
        """The statement that fills a slot, and the operand's name."""
        count = max(1, (max(column).bit_length() + 63) // 64)
        words = tuple(bits >> 64 * i & (2**64 - 1) for bits in column for i in range(count))
        if words not in self.starts:
            self.starts[words] = len(self.words)
            self.words += words
        name = f"{LETTERS.get(kind, 'u')}{self.starts[words] // THREADS}"
        self.operands[name] = column
        return f"load({slot}, {self.starts[words]}, {count});", name

    def statement(self, case: Case) -> str:
        # Cases with operands of the same kinds get the same values, which keeps the program small.
        kinds = [(source.kind, source.count) for source in case.sources]
        records = ptx_effects.draw_records(case, random.Random(str(kinds)))
        lines, names = [], []

        def load(slot: int, kind: str) -> str:
            line, name = self.load(slot, [record[slot] for record in records], kind)
            lines.append(line)
            return name

        for source in case.sources:
            if source.kind == "#":
                names.append(str(source.constant))
            elif source.kind == "@":
                names.append(f"[{load(source.slot if names else 0, 'b256')}]")
            elif source is case.sources[-1] and case.has("L2::cache_hint"):
                lines.append(f"load_policy({source.slot});")
            else:
                name = load(source.slot, source.kind if source.count == 1 else "vector")
                names.append(f"{name}.{source.selector}".rstrip("."))
        if case.opcode in ("addc", "subc", "madc"):
            names.append(f"carry {load(ptx_effects.CARRY_SLOT, 'u32')}")

        # These two may only read what no thread writes, and ldu only one address in a warp.
        text, readable = ptx_cases.statement_of(case), "cell"
        if case.has("nc") or case.opcode == "ldu":
            text = text.replace("[%0]", "[%3]")
            readable = "unchanging + " + ("4 * sample" if case.has("nc") else "2 * BLOCK")
            names = [f"[{readable}]"]
        lines.append(f'RUN("{text}", {readable})')
        label = f"{case.spelling} {', '.join(names)}"
        lines += [
            f"keep('{c}', \"{label}{note}\", {w}, {n});" for c, note, w, n in results_of(case)
        ]
        return " ".join(lines)


def results_of(case: Case) -> list[tuple[str, str, int, int]]:
    """Each result's letter, what to add to the label, and its word and width in the record."""
    results = []

    def add(slot: int, kind: str, bits: int, note: str) -> None:
        # A word of several reals is read as pairs of 16-bit ones, or as a pair of floats.
        letter = LETTERS.get(kind, "x")
        if element(kind) in LETTERS and bits > ptx_cases.bits_of(element(kind)) and kind != "f64":
            letter = LETTERS[element(kind)].upper()
        for first in range(0, bits, 64):
            part = f"{note} (word {first // 64})" if bits > 64 else note
            results.append((letter, part, slot * SLOT // 8 + first // 64, min(bits - first, 64)))

    if case.destination and case.opcode != "createpolicy":
        add(1, case.destination.kind, case.destination.bits, "")
    if case.has_predicate or case.has("cc"):
        add(SLOTS - 1, "pred", 1, " (second result)")
    if case.opcode in ("st", "atom", "red"):
        kind = case.sources[1].kind if case.opcode != "st" else "b64"
        add(0, kind, max(case.sources[1].bits, 64 * (case.opcode == "st")), " (memory)")
    if case.opcode == "cp" and len(case.sources) > 2:
        add(0, "b128", 128, " (memory)")
    return results


@functools.cache
def program() -> Program:
    return Program()
