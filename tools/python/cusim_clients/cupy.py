"""CuPy: kernels stay PTX, cusim's runtime replaces NVIDIA's, and the checker sees each array."""

from __future__ import annotations

import ctypes
import os
from typing import Any

from .common import after_import, cache_directory, is_checked, replace_static_runtimes

os.environ["CUPY_CACHE_DIR"] = cache_directory("cupy")
os.environ["CUPY_COMPILE_WITH_PTX"] = "1"
os.environ.setdefault("CUPY_ACCELERATORS", "")  # its own reductions, and not CUB's
replace_static_runtimes()


@after_import("cupy.cuda")
def do_without_pools(module: Any) -> None:
    """A pool rounds sizes up and hands out used memory, which would hide bugs."""
    if not is_checked():
        return

    # A graph goes on using the temporary arrays of its capture, which a pool would keep.
    kept: list[Any] = []
    current_stream = module.get_current_stream
    exchange_capture_mode = ctypes.CDLL("libcuda.so.1").cuThreadExchangeStreamCaptureMode

    class Memory(module.MemoryAsync):  # type: ignore[misc]
        def __del__(self) -> None:
            if any(s and s.is_capturing() for s in (current_stream(), self.stream_ref())):
                kept.append(self)

    def allocate(size: int) -> Any:
        # A pool's memory serves any stream at once, and a pool may hand it out during any capture.
        memory = Memory(0, current_stream())
        mode = ctypes.c_int(module.runtime.streamCaptureModeRelaxed)
        exchange_capture_mode(ctypes.byref(mode))
        try:
            memory.ptr, memory.size = module.runtime.malloc(size) if size else 0, size
        finally:
            exchange_capture_mode(ctypes.byref(mode))
        if current_stream().is_capturing():
            kept.append(memory)
        return module.MemoryPointer(memory, 0)

    class MemoryPool(module.MemoryPool):  # type: ignore[misc]
        def __init__(self, allocator: Any = None) -> None:
            super().__init__(allocator)
            # cudaFree would order the streams as a pool does not, and so hide races.
            self._allocate = allocator or allocate

        def malloc(self, size: int) -> Any:
            return self._allocate(size)

    module.MemoryPool = MemoryPool
