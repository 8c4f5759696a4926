"""Makes small race-free kernels, and mutants of them, as lists of statements that all threads run.

Each array has a slot for every thread. A thread touches only the slot that it owns, and slots
change hands across synchronisation that reaches both owners. Between two barriers a block may
instead treat its slots as common: it only reads them, updates them atomically, or stores one value.
"""

from __future__ import annotations

import random
from dataclasses import dataclass, replace
from typing import Union

WARP = 32


@dataclass(frozen=True)
class Partner:
    """Pairs each thread with another: its own number XOR `flip` AND `keep`, `turn` blocks on."""

    flip: int = 0
    turn: int = 0
    keep: int = -1


@dataclass(frozen=True)
class Access:
    verb: str  # read, write, write-same, increment, atomic or atomic-block
    array: str  # shared, global or counters
    slot: Partner
    width: int
    offset: int  # in bytes, from the slot's start
    every: int = 1  # only each thread whose number is a multiple of this takes part


@dataclass(frozen=True)
class Barrier:
    lanes: int = 0  # in each group that meets at a __syncwarp; 0 for __syncthreads


@dataclass(frozen=True)
class Fence:
    device_wide: bool
    every: int


@dataclass(frozen=True)
class Signal:
    """Each thread sets its own flag in a row of flags."""

    row: int
    volatile: bool
    every: int


@dataclass(frozen=True)
class Wait:
    row: int
    setter: Partner
    volatile: bool
    every: int


Statement = Union[Access, Barrier, Fence, Signal, Wait]


@dataclass(frozen=True)
class Kernel:
    blocks: int
    threads: int
    slot_size: int
    statements: tuple[Statement, ...]

    def size_of(self, array: str) -> int:
        return self.slot_size * self.threads * (self.blocks if array == "global" else 1)


def stored_byte(access: Access, position: int, thread_in_grid: int) -> int:
    """What a store puts in each of its bytes."""
    return 0 if access.verb == "write-same" else 1 + (thread_in_grid + 97 * position) % 255


class _Maker:
    def __init__(self, rng: random.Random) -> None:
        self.rng = rng
        self.blocks, self.threads = rng.randint(1, 3), rng.choice((8, 32, 64, 64))
        self.slot_size = rng.choice((1, 2, 4, 4, 8))
        self.owned = Partner()
        self.statements: list[Statement] = []

    def access(self, verb: str, array: str, slot: Partner, least_width: int = 1) -> None:
        width = self.rng.choice([w for w in (1, 2, 4, 8) if least_width <= w <= self.slot_size])
        offset = self.rng.randrange(0, self.slot_size, width)
        every = self.rng.choice((1, 1, 1, 2, 8, self.threads))
        self.statements.append(Access(verb, array, slot, width, offset, every))

    def use_own_slots(self) -> None:
        for _ in range(self.rng.randint(1, 3)):
            verb = self.rng.choice(("read", "write", "write", "increment"))
            self.access(verb, self.rng.choice(("shared", "global")), self.owned)

    def hand_over(self, reach: int, turn: int = 0) -> Partner:
        flip = self.rng.randrange(min(reach, self.threads))
        self.owned = Partner(self.owned.flip ^ flip, self.owned.turn + turn)
        return Partner(flip, turn)

    def meet(self) -> None:
        lanes = self.rng.choice((0, 0, WARP, WARP, 16, 4))
        self.statements.append(Barrier(lanes))
        self.hand_over(lanes or self.threads)

    def share_slots(self) -> None:
        verbs = ["read", "write-same"] + ["atomic", "atomic-block"] * (self.slot_size >= 4)
        verb, array = self.rng.choice(verbs), self.rng.choice(("shared", "global"))
        self.statements.append(Barrier())
        for _ in range(self.rng.randint(1, 2)):
            slot = replace(self.owned, keep=self.rng.choice((0, 1, 7, ~1, ~WARP)))
            self.access(verb, array, slot, 4 if "atomic" in verb else 1)
        self.statements.append(Barrier())

    def count(self) -> None:
        if self.slot_size >= 4:
            self.access("atomic", "counters", Partner(keep=self.rng.choice((0, 3, -1))), 4)

    def pass_flags(self) -> None:
        """Between pairs of threads, or between blocks through their first threads."""
        turn = self.rng.randrange(self.blocks)
        by_leaders = bool(turn) and self.rng.random() < 0.5
        every = self.threads if by_leaders else 1
        setter = self.hand_over(self.threads, turn)
        row, volatile = len(self.statements), self.rng.random() < 0.5
        release, acquire = ([Fence(bool(turn) or self.rng.random() < 0.3, every)] for _ in range(2))
        if by_leaders:
            setter = Partner(0, turn)
            release = self.beside_barrier(release[0], before=False)
            acquire = self.beside_barrier(acquire[0], before=True)
        elif turn:
            # Shared memory stays with its block, so there the slots change hands at a barrier.
            acquire.append(Barrier())
        self.statements += [*release, Signal(row, volatile, every)]
        self.statements += [Wait(row, setter, volatile, every), *acquire]

    def beside_barrier(self, fence: Fence, before: bool) -> list[Statement]:
        """The leader fences on its side of the barrier, or every thread does on the other."""
        if self.rng.random() < 0.5:
            fence, before = replace(fence, every=1), not before
        return [fence, Barrier()] if before else [Barrier(), fence]


def race_free(rng: random.Random, with_flags: bool = True) -> Kernel:
    maker = _Maker(rng)
    steps = (maker.meet, maker.meet, *[maker.pass_flags] * (2 * with_flags), maker.share_slots)
    maker.use_own_slots()
    for _ in range(rng.randint(1, 3)):
        rng.choice(steps)()
        if rng.random() < 0.2:
            maker.count()
        if rng.random() < 0.8:
            maker.use_own_slots()
    return Kernel(maker.blocks, maker.threads, maker.slot_size, tuple(maker.statements))


def _mutations(statement: Statement) -> list[tuple[Statement, ...]]:
    if isinstance(statement, Barrier):
        return [(), (), (Barrier(statement.lanes // 2 or WARP),)]
    if isinstance(statement, Fence):
        return [(), (), (replace(statement, device_wide=False),)]
    if isinstance(statement, Wait):
        return [()]
    if not isinstance(statement, Access):
        return []
    if "atomic" in statement.verb:
        return [(replace(statement, verb=verb),) for verb in ("increment", "read", "atomic-block")]
    return [(replace(statement, offset=statement.offset + d * statement.width),) for d in (-1, 1)]


def mutant_of(kernel: Kernel, rng: random.Random) -> Kernel:
    """Drops or weakens one barrier, fence, wait or atomic, or moves one index by one."""
    old = kernel.statements
    weights = [len(_mutations(each)) * (1 if isinstance(each, Access) else 2) for each in old]
    at = rng.choices(range(len(old)), weights)[0]
    return replace(kernel, statements=(*old[:at], *rng.choice(_mutations(old[at])), *old[at + 1 :]))


_TYPES = {1: "unsigned char", 2: "unsigned short", 4: "unsigned", 8: "unsigned long long"}
_ACTIONS = {
    "read": "sum += *{place};",
    "write": "*{place} = (1 + (B * {threads} + T + 97 * {position}) % 255) * (~0ull / 255);",
    "write-same": "*{place} = 0;",
    "increment": "*{place} += 1;",
    "atomic": "atomicAdd({place}, 1);",
    "atomic-block": "atomicAdd_block({place}, 1);",
}


def _number(kernel: Kernel, partner: Partner, in_grid: bool) -> str:
    block = f"(B + {partner.turn}) % {kernel.blocks} * {kernel.threads} + " if in_grid else ""
    return f"({block}((T ^ {partner.flip}) & {partner.keep}))"


def _text(kernel: Kernel, position: int, statement: Statement) -> str:
    if isinstance(statement, Barrier):
        if not statement.lanes:
            return "__syncthreads();"
        mask = (1 << min(statement.lanes, kernel.threads)) - 1
        return f"__syncwarp({mask}u << (T % {WARP} & ~{statement.lanes - 1}));"
    guard = f"if (T % {statement.every} == 0) " * (statement.every > 1)
    if isinstance(statement, Fence):
        return guard + ("__threadfence();" if statement.device_wide else "__threadfence_block();")
    if isinstance(statement, Access):
        slot = _number(kernel, statement.slot, statement.array == "global")
        address = f"{statement.array} + {slot} * {kernel.slot_size} + {statement.offset}"
        return guard + _ACTIONS[statement.verb].format(
            place=f"({_TYPES[statement.width]} *)({address})",
            threads=kernel.threads,
            position=position,
        )
    setter = statement.setter if isinstance(statement, Wait) else Partner()
    flag = f"(flags + {statement.row * 256} + {_number(kernel, setter, True)})"
    if isinstance(statement, Signal):
        action = (
            f"*(volatile int *){flag} = 1;" if statement.volatile else f"atomicExch({flag}, 1);"
        )
        return guard + action
    poll = f"*(volatile int *){flag}" if statement.volatile else f"atomicAdd({flag}, 0)"
    return guard + f"while (!{poll}) {{}}"


def program_of(kernels: list[Kernel]) -> tuple[str, list[int]]:
    """The source of a program that runs them all, and the line of each one's first statement."""
    lines, starts, launches = ['#include "cases.cuh"'], [], []
    for number, kernel in enumerate(kernels):
        lines += [
            f"__global__ void k{number}(char *global, char *counters, int *flags) {{",
            f"    __shared__ __align__(8) char shared[{kernel.size_of('shared')}];",
            "    unsigned long long sum = 0;",
        ]
        starts.append(len(lines) + 1)
        lines += ["    " + _text(kernel, *each) for each in enumerate(kernel.statements)]
        lines.append("}")
        sizes = (kernel.size_of("global"), kernel.size_of("counters"))
        launches.append(
            f"    {{k{number}, {kernel.blocks}, {kernel.threads}, {sizes[0]}, {sizes[1]}}},"
        )
    lines += [
        "struct { void (*kernel)(char *, char *, int *); int blocks, threads, global, counters; }",
        "all[] = {",
        *launches,
        "};",
        "int main() {",
        "    for (auto each : all)",
        "        each.kernel<<<each.blocks, each.threads>>>(",
        "            Zeroed<char>(each.global), Zeroed<char>(each.counters), Zeroed<int>(16384));",
        "    return run_cases();",
        "}",
    ]
    return "\n".join(lines) + "\n", starts
