"""CuPy's stream capture. With the argument `bugs`, a fork comes before the work that it needs."""

import os
import sys

import cupy as cp

BUGS = sys.argv[1:] == ["bugs"]
CHECKED = os.environ.get("CUSIM_CHECK") == "all"

values = cp.arange(4, dtype=cp.int32)
stream, side = cp.cuda.Stream(), cp.cuda.Stream()
fresh = cp.empty_like(values)
with cp.cuda.Stream(non_blocking=True):
    fresh.fill(1)  # it needs no wait for its allocation
    assert fresh.tolist() == [1] * 4
with stream:
    tripled = values * 3  # the capture drops this one
    total = cp.zeros_like(values)
    # A checked run has no pool, and must serve even a capture that forbids cudaMalloc.
    stream.begin_capture(cp.cuda.runtime.streamCaptureModeGlobal if CHECKED else None)
    early = stream.record()
    tripled = values * 3 + 0  # BUG: race
    side.wait_event(early if BUGS else stream.record())
    with side:
        total += tripled  # BUG: uninitialized
    stream.wait_event(side.record())
    graph = stream.end_capture()
    assert total.tolist() == [0] * 4
    graph.launch()
    values += 1
    graph.launch()
    result = total.tolist()
    if not BUGS:
        assert result == [3, 9, 15, 21]
        print("PASS")
    stream.synchronize()
