"""For --nans. The math functions are libdevice's, inlined in the PTX."""

import cupy as cp
import numpy as np

for real in np.float32, np.float64:
    values = cp.arange(4, dtype=real)
    masked = cp.where(values > 1, -np.inf, values)
    assert cp.exp(masked - masked.max()).tolist()[1:] == [1, 0, 0]
    assert cp.log(cp.abs(masked) + 1).tolist()[2:] == [np.inf] * 2

singles, doubles = cp.arange(4, dtype=np.float32), cp.arange(4, dtype=np.float64)
logarithms = cp.log(singles)  # BUG: nan
spread = (logarithms * 0).sum()
cp.log(doubles)  # BUG: nan
cp.log10(singles - 0.5)  # BUG: nan
cp.exp(doubles * 300)  # BUG: nan
cp.power(singles * 10, 50.5)  # BUG: nan
(singles * 3e4).astype(np.float16)  # BUG: nan
