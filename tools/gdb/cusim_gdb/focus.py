"""`cuda kernel|block|thread|warp|lane`: shows or switches the focus."""

from __future__ import annotations

import re

import gdb

from . import frames, model, steering
from .model import WARP_SIZE, Block, Index, Launch, Line, Thread
from .places import EXITED, HELD, NOT_STARTED, Place, Survey

COORDINATES = ("kernel", "block", "thread", "warp", "lane")
NUMBERS = r"\d{1,18}(?:\s*,\s*\d{1,18}){0,2}"
TERM = re.compile(rf"\s*({'|'.join(COORDINATES)})\b\s*(?:\(\s*({NUMBERS})\s*\)|({NUMBERS}))?\s*")


def require_kernel() -> None:
    if not model.runners():
        raise gdb.GdbError(
            "No kernel is running; set a breakpoint in one, then `run` or `continue` to it."
        )


def require_focus() -> Thread:
    require_kernel()
    thread = model.selected_thread()
    if thread is None:
        raise gdb.GdbError(
            "The focus is not on a CUDA thread; see `info cuda threads`, and choose one with "
            "`cuda block N thread N`."
        )
    return thread


def coordinates_of(thread: Thread) -> dict[str, object]:
    values = thread.block.launch.number, thread.block.index, thread.index, thread.warp, thread.lane
    return dict(zip(COORDINATES, values))


class Announcer:
    """Says which CUDA thread has the focus, whenever that has changed."""

    _last: object = None

    @classmethod
    def announce(cls, always: bool = False) -> None:
        thread = model.selected_thread()
        key = (gdb.selected_inferior().pid, thread.key) if thread else None
        if thread:
            thread.block.launch.show_variables()
        if thread and (always or key != cls._last):
            terms = ", ".join(f"{name} {value}" for name, value in coordinates_of(thread).items())
            print(f"[Switching focus to CUDA {terms}]")
        cls._last = key


def show_frame() -> None:
    gdb.execute("frame")


def is_past(place: Place, line: Line) -> bool:
    """A held thread that is further down would only be lost by running on."""
    there = place.line
    return place.state == HELD and there is not None and there.file == line.file and there >= line


def parse(text: str) -> dict[str, list[int]]:
    terms: dict[str, list[int]] = {}
    at = 0
    while at < len(text):
        term = TERM.match(text, at)
        numbers = [int(n) for n in re.findall(r"\d+", term[2] or term[3] or "")] if term else []
        if not term or (len(numbers) > 1 and term[1] not in ("block", "thread")):
            raise gdb.GdbError(
                f"Cannot read '{text}'; write it as in `cuda block (1,0,0) thread (5,0,0)` or "
                "`cuda warp 1 lane 5`."
            )
        terms[term[1]] = numbers
        at = term.end()
    return terms


def _choose_launch(numbers: list[int] | None, now: Thread | None) -> Launch:
    launches = {runner.launch.number: runner.launch for runner in model.runners()}
    if not numbers:
        return now.block.launch if now else launches[min(launches)]
    if numbers[0] not in launches:
        raise gdb.GdbError(f"Kernel {numbers[0]} is not running; see `info cuda kernels`.")
    return launches[numbers[0]]


def _choose_index(what: str, numbers: list[int], usual: Index, size: Index) -> Index:
    """Dimensions that are left out stay as they are."""
    index = Index(*numbers, *usual[len(numbers) :])
    if not size.holds(index):
        raise gdb.GdbError(
            f"There is no {what} {index} in this launch; choose one from (0,0,0) to {size.last}."
        )
    return index


def _choose_rank(terms: dict[str, list[int]], usual: Index, size: Index) -> int:
    rank = size.rank_of(_choose_index("thread", terms.get("thread", []), usual, size))
    warp = (terms.get("warp") or [rank // WARP_SIZE])[0]
    last_warp = (size.volume - 1) // WARP_SIZE
    if warp > last_warp:
        raise gdb.GdbError(f"There is no warp {warp} in a block; choose one from 0 to {last_warp}.")
    last_lane = min(WARP_SIZE, size.volume - warp * WARP_SIZE) - 1
    lane = (terms.get("lane") or [min(rank % WARP_SIZE, last_lane)])[0]
    if lane > last_lane:
        raise gdb.GdbError(
            f"There is no lane {lane} in warp {warp}; choose one from 0 to {last_lane}."
        )
    return warp * WARP_SIZE + lane


def _reach_block(launch: Launch, index: Index) -> Block:
    block = model.find_block(launch.number, index)
    if block:
        return block
    runner = next(each for each in model.runners() if each.launch == launch)
    if runner.has_started(index):
        raise gdb.GdbError(
            f"Block {index} has exited; to stop in it, start again with `cusim gdb --focus "
            f"{index.x},{index.y},{index.z}`."
        )
    obstacle = steering.obstacle(runner)
    if obstacle:
        raise gdb.GdbError(f"Block {index} has not started, and cannot be run to: {obstacle}.")
    block = steering.run_to_block(runner, index)
    if block is None:
        raise gdb.GdbError(f"The kernel ended before block {index} could start.")
    return block


def _bring(thread: Thread, line: Line | None, address: int) -> str | None:
    """Gives it the turn, at the goal if it is still on its way there. Returns what prevents it."""
    place = Survey().place(thread)
    if thread == model.running_thread() or not thread.is_in("MOVING"):
        return None
    stays = place.state == HELD and (line is None or is_past(place, line))
    if not stays and line is None:
        return "no line is selected"
    obstacle = steering.obstacle(thread.block.runner)
    if obstacle or not thread.seat:
        return obstacle or "it has no pthread; start again with --focus on its block"
    running = model.running_thread()
    steering.steer(
        steering.Errand(
            thread.block,
            movers=[] if stays else [thread],
            addresses=[address] if line else [],
            focus=thread,
            stayers=[running] if running else [],
        )
    )
    return None


def switch_to(thread: Thread, line: Line | None, address: int) -> None:
    obstacle = _bring(thread, line, address)
    survey = Survey()
    place = survey.place(thread) if thread.block.is_resident() else Place(EXITED)
    name = str(thread).capitalize()
    if place.state == EXITED:
        Announcer.announce()
        print(f"{name} has exited.")
    elif place.state == NOT_STARTED or survey.pthreads.find(thread) is None:
        print(f"{name} is {place}, and cannot be shown: {obstacle or 'it has no pthread'}.")
    else:
        survey.pthreads.select(thread)
        Announcer.announce(always=True)
        if not place.is_stopped or place.line != line:
            print(f"{name} is {place}{f', and cannot run on: {obstacle}' if obstacle else ''}.")
        show_frame()


def show_or_switch(text: str) -> None:
    terms = parse(text)
    if not any(terms.values()):
        values = coordinates_of(require_focus())
        print(", ".join(f"{name} {values[name]}" for name in terms or COORDINATES))
        return
    require_kernel()
    now = model.selected_thread()
    launch = _choose_launch(terms.get("kernel"), now)
    frame = None
    if now and now.block.launch == launch:
        usual_block, usual_thread, frame = now.block.index, now.index, frames.focus_frame()
    else:
        resident = [block.index for block in model.blocks() if block.launch == launch]
        usual_block, usual_thread = next(iter(resident), Index(0, 0, 0)), Index(0, 0, 0)
    index = _choose_index("block", terms.get("block", []), usual_block, launch.grid)
    rank = _choose_rank(terms, usual_thread, launch.block)
    line = Line.of(frame.find_sal()) if frame is not None else None
    address = frames.line_start(frame) if frame is not None else 0
    switch_to(Thread(_reach_block(launch, index), rank), line, address)
