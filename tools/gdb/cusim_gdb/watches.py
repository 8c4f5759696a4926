"""Makes `watch out[3]` see every thread's stores.

gdb confines a watchpoint to one thread if its expression names a local variable, such as a kernel's
argument. A shared variable's name means another address in each block. And in a checked run,
or with several devices, kernels reach device memory through other addresses than their own.
"""

from __future__ import annotations

import gdb

from . import model
from .memory import Record, constant

COMMANDS = ("watch", "rwatch", "awatch")


class HostGuard(Record):
    """See src/sim/memory/host_guard.h."""

    TYPE = "HostGuard"

    def open(self, address: int, device: int) -> int:
        offset = address - self["hidden"]
        distance = self["distance"] + (device + 1) * self["view_step"]
        return address + distance if 0 <= offset < self["size"] else address


def _is_confined() -> bool:
    return "watchpoint scope" in gdb.execute("maintenance info breakpoints", to_string=True)


class Widener:
    newest: gdb.Breakpoint | None = None

    @classmethod
    def note(cls, point: gdb.Breakpoint) -> None:
        if point.visible:
            cls.newest = point

    @classmethod
    def widen(cls, command: str) -> None:
        """Replaces the watchpoint just made by one on its address, if that is not private."""
        point, thread = cls.newest, model.selected_thread()
        carrier = thread.carrier if thread else None
        expression = point.expression if point and point.is_valid() else None
        if not (point and thread and carrier and expression) or expression.startswith("-location"):
            return
        value = gdb.parse_and_eval(expression)
        if value.address is None or point.thread is not None:
            return
        address = int(value.address)
        opened = HostGuard(constant("host_guard")).open(address, thread.block.launch.device)
        if carrier["stack_low"] <= address < carrier["stack_high"]:
            return
        is_shared = 0 <= address - thread.block["shared"] < constant("SHARED_WINDOW_SIZE")
        if opened != address:
            expression = f"*({value.address.type}) {opened:#x}"
        elif not (is_shared or _is_confined()):
            return
        condition = f" if {point.condition}" if point.condition else ""
        print(f"Replacing watchpoint {point.number} by one on its address, for every thread.")
        point.delete()
        gdb.execute(f"{command} -location {expression}{condition}")
