"""tinygrad: it picks the simulated device, and under the checker shares no buffers."""

from __future__ import annotations

import os
from typing import Any

from .common import after_import, cache_directory, is_checked, wheel_file

os.environ["CACHEDB"] = os.path.join(cache_directory("tinygrad"), "cache.db")
os.environ.setdefault("DEV", "CUDA")  # it would prefer to drive a real GPU by itself
if is_checked():
    os.environ.update(LRU="0", NO_MEMORY_PLANNER="1")
if nvrtc := wheel_file("lib/libnvrtc.so.13"):
    os.environ.setdefault("NVRTC_PATH", nvrtc)


@after_import("tinygrad.runtime.support.compiler_cuda")
def find_nvidias_headers(module: Any) -> None:
    """NVRTC cannot read cusim's, to which `cusim env` points CUDA_PATH."""
    if os.path.isdir(os.path.join(module.CUDA_PATH, "include/cusim_host")):
        module.CUDA_PATH = ""
    if not module.CUDA_PATH and (header := wheel_file("include/cuda_fp16.h")):
        module.CUDA_PATH = os.path.dirname(os.path.dirname(header))
