"""It names no device. With the argument `bugs`, it makes the marked mistake."""

import sys

from tinygrad import Device, Tensor, TinyJit, dtypes

BUGS = sys.argv[1:] == ["bugs"]


@TinyJit
def square(matrix):
    return ((matrix @ matrix).realize() + 1).realize()  # two kernels make a graph


assert Device.DEFAULT == "CUDA"
for step in range(4):
    matrix = Tensor([[float(step)] * 16] * 16, dtype=dtypes.half).realize()
    assert square(matrix).float().tolist() == [[16 * step * step + 1] * 16] * 16
assert "graph" in str(square.captured.linear)
assert (Tensor([1, 2, 3]) + 1).tolist() == [2, 3, 4]  # whose memory a pool would hand out next
values = Tensor.empty(3, dtype=dtypes.int) if BUGS else Tensor([4, 5, 6])
doubled = (values * 2).realize()  # BUG: uninitialized
result = doubled.tolist()
if not BUGS:
    assert result == [8, 10, 12]
    print("PASS")
