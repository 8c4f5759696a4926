"""With the argument `bugs`, it makes the marked mistakes, both of which CuPy's pool would hide."""

import sys

import cupy as cp
import numpy as np

BUGS = sys.argv[1:] == ["bugs"]
number = cp.RawKernel(
    'extern "C" __global__ void number(int *out) { out[threadIdx.x] = threadIdx.x; }', "number"
)

numbers = cp.empty(30, np.int32)  # allocate
number((1,), (31 if BUGS else 30,), (numbers,))  # BUG: out-of-bounds
assert int((numbers * 2).sum()) == 870  # a temporary, whose memory a pool would hand out next
peaks = cp.empty(30, np.int32) if BUGS else cp.full(30, 7, np.int32)
cp.maximum(peaks, numbers, out=peaks)  # BUG: uninitialized
result = peaks.get()
if not BUGS:
    np.testing.assert_array_equal(result, np.maximum(np.arange(30), 7))
    print("PASS")
