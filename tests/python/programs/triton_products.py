"""Attention on tensor cores, with a pipelined loop whose second product takes A from registers."""

from types import SimpleNamespace

import cupy as cp
import numpy as np
import triton
import triton.language as tl


@triton.jit
def attend(queries, keys, values, results, length, SIDE: tl.constexpr):
    square = tl.arange(0, SIDE)[:, None] * SIDE + tl.arange(0, SIDE)[None, :]
    query = tl.load(queries + square)
    top, total = tl.full((SIDE,), -1e30, tl.float32), tl.zeros((SIDE,), tl.float32)
    sums = tl.zeros((SIDE, SIDE), tl.float32)
    for start in range(0, length * SIDE, SIDE * SIDE):
        scores = tl.dot(query, tl.trans(tl.load(keys + start + square)))
        higher = tl.maximum(top, tl.max(scores, 1))
        weights, decay = tl.exp(scores - higher[:, None]), tl.exp(top - higher)
        total, top = total * decay + tl.sum(weights, 1), higher
        value = tl.load(values + start + square)
        sums = tl.dot(weights.to(tl.float16), value, sums * decay[:, None])
    tl.store(results + square, (sums / total[:, None]).to(tl.float16))


random = np.random.default_rng(1)
host = [random.normal(size=(rows, 64)).astype(np.float16) for rows in (64, 256, 256, 64)]
arrays = [cp.asarray(each) for each in host]
pointers = [SimpleNamespace(data_ptr=lambda a=a: a.data.ptr, dtype=a.dtype) for a in arrays]
assert "mma" in attend[(1,)](*pointers, 256, SIDE=64, num_stages=3).asm["ptx"]
weights = np.exp(host[0].astype(float) @ host[1].T)
np.testing.assert_allclose(arrays[3].get(), weights / weights.sum(1)[:, None] @ host[2], atol=4e-3)
print("PASS")
