"""`info cuda kernels|blocks|warps|threads|barriers`."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence

from . import model
from .model import WARP_SIZE, Block, Thread
from .places import Place, Survey, name_threads, print_table


def _mark(is_focus: bool) -> str:
    return "*" if is_focus else ""


def _summarize(survey: Survey, threads: Sequence[Thread]) -> str:
    counts = Counter(survey.place(thread) for thread in threads)
    return ", ".join(f"{count} {place}" for place, count in counts.items())


def kernels() -> None:
    now = model.selected_thread()
    launches = {runner.launch.number: runner.launch for runner in model.runners()}
    resident = Counter(block.launch.number for block in model.blocks())
    rows = []
    for number, launch in sorted(launches.items()):
        started = min(launch["next_block"], launch.grid.volume)
        blocks = (
            f"{started - resident[number]} exited, {resident[number]} running, "
            f"{launch.grid.volume - started} not started"
        )
        mark = _mark(now is not None and now.block.launch == launch)
        name = f"{launch.name} on device {launch.device}" if launch.device else launch.name
        rows.append((mark, number, name, launch.grid, launch.block, blocks))
    print_table(("", "Kernel", "Name", "GridDim", "BlockDim", "Blocks"), rows)


def blocks() -> None:
    now, survey = model.selected_thread(), Survey()
    print_table(
        ("", "Kernel", "Block", "Threads"),
        [
            (_mark(now in block.threads()), *block.key, _summarize(survey, block.threads()))
            for block in model.blocks()
        ],
    )


def warps() -> None:
    now, survey = model.selected_thread(), Survey()
    rows = []
    for block in model.blocks():
        for number in range(-(-block.launch.block.volume // WARP_SIZE)):
            lanes = block.warp(number)
            live = sum(1 << lane.lane for lane in lanes if not lane.is_in("EXITED"))
            summary = _summarize(survey, lanes)
            rows.append((_mark(now in lanes), *block.key, number, f"{live:#010x}", summary))
    print_table(("", "Kernel", "Block", "Warp", "Live", "Lanes"), rows)


def threads() -> None:
    now, survey = model.selected_thread(), Survey()
    print_table(
        ("", "Kernel", "Block", "From", "To", "Count", "Place"),
        [
            (_mark(now in run), *block.key, run[0].index, run[-1].index, len(run), place)
            for block in model.blocks()
            for run, place in survey.fold(block.threads())
        ],
    )


def _waits(survey: Survey, block: Block) -> Iterator[tuple[Place, list[Thread], list[Thread]]]:
    """Each group of waiting threads, with its place and the threads that it may be waiting for."""
    live = [thread for thread in block.threads() if not thread.is_in("EXITED")]
    groups: dict[tuple[Place, int | None, int], list[Thread]] = {}
    for thread in live:
        if not thread.is_in("MOVING"):
            at_operation = thread.is_in("AT_WARP_OP")
            warp = thread.warp if at_operation or thread.is_in("CONVERGING") else None
            mask = thread["mask"] if at_operation else ~0
            groups.setdefault((survey.place(thread), warp, mask), []).append(thread)
    for (place, warp, mask), group in groups.items():
        state = group[0]["state"]
        yield (
            place,
            group,
            [
                thread
                for thread in live
                if warp in (None, thread.warp)
                and mask >> thread.lane & 1
                and (thread["state"] != state if warp is None else thread not in group)
            ],
        )


def barriers() -> None:
    survey = Survey()
    anyone = False
    for block in model.blocks():
        for place, group, awaited in _waits(survey, block):
            anyone = True
            print(f"Block {block.index}, {name_threads(group)}: {place}")
            for where, others in survey.group(awaited).items():
                print(f"    for {name_threads(others)}: {where}")
    if not anyone:
        print("No thread is waiting.")
