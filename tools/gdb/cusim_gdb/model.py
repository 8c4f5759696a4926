"""The launches, blocks and threads that are running: a view of src/sim/kernel/model.h."""

from __future__ import annotations

import os
from contextlib import suppress
from functools import cached_property
from typing import NamedTuple

import gdb

from . import memory
from .memory import Record, constant

WARP_SIZE = 32


class Index(NamedTuple):
    x: int
    y: int
    z: int

    def __str__(self) -> str:
        return f"({self.x},{self.y},{self.z})"

    @property
    def volume(self) -> int:
        return self.x * self.y * self.z

    @property
    def last(self) -> Index:
        return Index(self.x - 1, self.y - 1, self.z - 1)

    def holds(self, index: Index) -> bool:
        return index.x < self.x and index.y < self.y and index.z < self.z

    def rank_of(self, index: Index) -> int:
        return index.x + self.x * (index.y + self.y * index.z)

    def index_of(self, rank: int) -> Index:
        return Index(rank % self.x, rank // self.x % self.y, rank // self.x // self.y)


class Line(NamedTuple):
    file: str
    number: int

    def __str__(self) -> str:
        return f"{self.file}:{self.number}"

    @staticmethod
    def of(place: gdb.Symtab_and_line) -> Line | None:
        return Line(os.path.basename(place.symtab.filename), place.line) if place.symtab else None


class Site(Record):
    TYPE = "CusimSite"

    @property
    def name(self) -> str:
        return memory.read_text(self["name"])

    @property
    def line(self) -> Line:
        return Line(os.path.basename(memory.read_text(self["file"])), self["line"])


class Control(Record):
    TYPE = "DebugControl"


class Carrier(Record):
    TYPE = "Carrier"


class Engine(Record):
    TYPE = "Engine"


class Kernel(Record):
    TYPE = "CusimKernel"


class Device(Record):
    TYPE = "Device"


class Launch(Record):
    TYPE = "Launch"

    def __init__(self, address: int) -> None:
        super().__init__(address)
        self.number = self["serial"]
        self.grid = Index(*self.triple("grid"))
        self.block = Index(*self.triple("block"))

    def turn_of(self, block: Index) -> int:
        """Blocks are handed out cluster by cluster."""
        size = Index(*self.triple("cluster"))
        clusters = Index(*(a // b for a, b in zip(self.grid, size)))
        cluster = Index(*(a // b for a, b in zip(block, size)))
        within = Index(*(a % b for a, b in zip(block, size)))
        return clusters.rank_of(cluster) * size.volume + size.rank_of(within)

    @property
    def name(self) -> str:
        return Site(Kernel(self["kernel"]).locate("site")[0]).name

    @property
    def device(self) -> int:
        return Device(self["device"])["number"]

    def show_variables(self) -> None:
        """Makes the names of device variables mean the copies of its device."""
        offset = constant("CusimCopies.on") + 8 * self.device
        address = constant("device_shown_to_debugger")
        gdb.selected_inferior().write_memory(address, offset.to_bytes(8, "little"))

    @property
    def has_variables(self) -> bool:
        return bool(Kernel(self["kernel"])["flags"] & constant("CUSIM_KERNEL_DEBUGGABLE"))


class Runner(Record):
    TYPE = "Runner"

    @cached_property
    def launch(self) -> Launch:
        return Launch(self["launch"])

    @property
    def engine(self) -> str:
        return memory.read_text(Engine(self["engine"])["name"])

    @property
    def has_focus(self) -> bool:
        """Whether --focus was given."""
        return self.engine == "threads and fibers"

    def blocks(self) -> list[Block]:
        return [Block(address) for address in self.follow("resident", Block)]

    def has_started(self, index: Index) -> bool:
        """See place_in_order in src/sim/kernel/runner.c."""
        launch = self.launch
        number = launch.turn_of(index)
        if self["reverses_blocks"]:
            first = number - number % launch["capacity"]
            number = first + min(first + launch["capacity"], launch.grid.volume) - 1 - number
        return number < launch["next_block"]


class Block(Record):
    TYPE = "Block"

    def __init__(self, address: int) -> None:
        super().__init__(address)
        self.runner = Runner(self["runner"])
        self.launch = self.runner.launch
        self.index = Index(*self.triple("index"))

    @property
    def key(self) -> tuple[int, Index]:
        """Its identity. Its address serves another block once it has ended."""
        return self.launch.number, self.index

    @property
    def rank(self) -> int:
        return self.launch.grid.rank_of(self.index)

    def is_resident(self) -> bool:
        return any(block.key == self.key for block in blocks())

    def threads(self) -> list[Thread]:
        return [Thread(self, rank) for rank in range(self.launch.block.volume)]

    def warp(self, number: int) -> list[Thread]:
        end = min(WARP_SIZE * (number + 1), self.launch.block.volume)
        return [Thread(self, rank) for rank in range(WARP_SIZE * number, end)]


class ThreadRecord(Record):
    TYPE = "Thread"


class Thread(ThreadRecord):
    def __init__(self, block: Block, rank: int) -> None:
        super().__init__(block.locate("threads")[0] + rank * constant("Thread"))
        self.block = block
        self.rank = rank
        self.warp, self.lane = divmod(rank, WARP_SIZE)
        self.index = block.launch.block.index_of(rank)
        self.key = (*block.key, rank)

    def __str__(self) -> str:
        return f"block {self.block.index} thread {self.index}"

    def is_in(self, state: str) -> bool:
        return self["state"] == constant(f"THREAD_{state}")

    @property
    def carrier(self) -> Carrier | None:
        address = 0 if self.is_in("EXITED") else self["carrier"]
        return Carrier(address) if address else None

    @property
    def seat(self) -> Carrier | None:
        carrier = self.carrier
        return carrier if carrier and carrier["debug.is_seat"] else None

    @property
    def tid(self) -> int:
        """Of its pthread, or 0."""
        carrier = self.carrier
        return carrier["debug.tid"] if carrier else 0

    @property
    def held_at(self) -> int:
        seat = self.seat
        return seat["debug.held_at"] if seat else 0


def control() -> Control:
    return Control(constant("debug_control"))


def runners() -> list[Runner]:
    if not memory.is_loaded():
        return []
    return [Runner(address) for address in control().follow("runners", Runner)]


def blocks() -> list[Block]:
    return sorted(
        (block for runner in runners() for block in runner.blocks()),
        key=lambda block: (block.launch.number, block.index[::-1]),
    )


def find_block(launch: int, index: Index) -> Block | None:
    return next((block for block in blocks() if block.key == (launch, index)), None)


def thread_at(address: int) -> Thread:
    block = Block(ThreadRecord(address)["block"])
    return Thread(block, (address - block.locate("threads")[0]) // constant("Thread"))


def _current_thread_address() -> int:
    """gdb takes milliseconds to find a thread-local by name, so the register comes first."""
    offset, frame = control()["thread_offset"], gdb.newest_frame()
    for register in ("fs_base", "tpidr") if offset else ():
        with suppress(ValueError):
            variable = (int(frame.read_register(register)) + offset) % 2**64
            return int.from_bytes(memory.read(variable, 8), "little")
    return int(gdb.parse_and_eval("*(unsigned long *) &cusim_debug_thread"))


def selected_thread() -> Thread | None:
    """The CUDA thread that gdb's selected pthread is running."""
    if not memory.is_loaded():
        return None
    address = _current_thread_address()
    if not address or ThreadRecord(address)["state"] == constant("THREAD_EXITED"):
        return None
    return thread_at(address)


def running_thread() -> Thread | None:
    """The thread whose turn it is, if it has a seat."""
    seat = control()["running"]
    thread = thread_at(Carrier(seat)["thread"]) if seat else None
    return thread if thread and thread.seat else None
