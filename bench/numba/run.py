"""Runs the Numba twin of one benchmark: run.py NAME [scale].

Sizes, inputs, the precision of the arithmetic and the result line match the CUDA programs. Run it
under `cusim run`, or in Numba's simulator with NUMBA_ENABLE_CUDASIM=1. That is slow, so pass it a
tiny scale such as 0.0001, and it lacks the shuffles that softmax needs.
"""

import math
import sys
import time

import numpy as np
from numba import cuda, float32, int32, uint32

LAUNCHES = 4  # one warm-up, then three timed
BLOCK = 256
TILE = 16
MAX_ITER = 256
BINS = 256  # one per thread of a block
WARP = 32
COLS = 256
FULL_MASK = 0xFFFFFFFF
PER_THREAD = 16  # bytes each histogram thread counts


def scaled(base, factor, step=1):
    """base * factor, rounded to the nearest positive multiple of step."""
    return max(1, int(base * factor / step + 0.5)) * step


def ceil_div(a, b):
    return (a + b - 1) // b


def make_input(n, seed, limit, dtype):
    """Repeatable pseudo-random whole numbers below limit."""
    h = (np.arange(n, dtype=np.uint32) + np.uint32(seed * 7919)) * np.uint32(2654435761)
    h = (h ^ (h >> 15)) * np.uint32(2246822519)
    return ((h >> 16 | h << 16) % limit).astype(dtype)


def device_zeros(n, dtype):
    return cuda.to_device(np.zeros(n, dtype))


def time_launches(kernel, grid, block, *args):
    """Shortest time in seconds of launch + synchronize, leaving out the warm-up."""
    times = []
    for _ in range(LAUNCHES):
        start = time.perf_counter()
        kernel[grid, block](*args)
        cuda.synchronize()
        times.append(time.perf_counter() - start)
    return min(times[1:])


# Each benchmark below returns (items, seconds, ok).


@cuda.jit
def saxpy_kernel(n, a, x, y):
    i = cuda.grid(1)
    if i < n:
        y[i] = a * x[i] + y[i]


def saxpy(scale):
    n = scaled(1 << 25, scale)
    a = np.float32(2)
    x = make_input(n, 1, 256, np.float32)
    y = make_input(n, 2, 256, np.float32)
    want = LAUNCHES * a * x + y  # every launch adds to y
    d_x, d_y = cuda.to_device(x), cuda.to_device(y)
    seconds = time_launches(saxpy_kernel, ceil_div(n, BLOCK), BLOCK, n, a, d_x, d_y)
    return n, seconds, np.array_equal(d_y.copy_to_host(), want)


@cuda.jit
def stencil_kernel(n, src, out):
    x, y = cuda.grid(2)
    if x >= n or y >= n:
        return
    i = y * n + x
    if 0 < x < n - 1 and 0 < y < n - 1:
        out[i] = float32(0.2) * (src[i] + src[i - 1] + src[i + 1] + src[i - n] + src[i + n])
    else:
        out[i] = src[i]


def stencil(scale):
    n = scaled(5000, math.sqrt(scale))
    src = make_input(n * n, 1, 256, np.float32)
    d_src, d_out = cuda.to_device(src), device_zeros(n * n, np.float32)
    tiles = ceil_div(n, TILE)
    seconds = time_launches(stencil_kernel, (tiles, tiles), (TILE, TILE), n, d_src, d_out)

    s = src.reshape(n, n)
    want = s.copy()
    want[1:-1, 1:-1] = 0.2 * (
        s[1:-1, 1:-1] + s[1:-1, :-2] + s[1:-1, 2:] + s[:-2, 1:-1] + s[2:, 1:-1]
    )
    return n * n, seconds, np.allclose(d_out.copy_to_host(), want.ravel(), rtol=0, atol=1e-3)


@cuda.jit(device=True)
def escape_count(x, y, n):
    cr = float32(-2) + float32(3) * float32(x) / float32(n)
    ci = float32(-1.5) + float32(3) * float32(y) / float32(n)
    zr = zi = float32(0)
    count = 0
    while count < MAX_ITER and zr * zr + zi * zi <= float32(4):
        zr, zi = zr * zr - zi * zi + cr, float32(2) * zr * zi + ci
        count += 1
    return count


def escape_counts(n):
    steps = 3 * np.arange(n, dtype=np.float32) / n
    c = ((steps - 2) + 1j * (steps[:, None] - 1.5)).ravel()
    z, counts = np.zeros_like(c), np.zeros(n * n, np.int32)
    for _ in range(MAX_ITER):
        inside = z.real**2 + z.imag**2 <= 4
        z[inside] = z[inside] ** 2 + c[inside]
        counts += inside
    return counts


@cuda.jit
def mandelbrot_kernel(n, out):
    x, y = cuda.grid(2)
    if x < n and y < n:
        out[y * n + x] = escape_count(x, y, n)


def mandelbrot(scale):
    n = scaled(512, math.sqrt(scale))
    d_out = device_zeros(n * n, np.int32)
    tiles = ceil_div(n, TILE)
    seconds = time_launches(mandelbrot_kernel, (tiles, tiles), (TILE, TILE), n, d_out)

    differing = np.count_nonzero(d_out.copy_to_host() != escape_counts(n))
    return n * n, seconds, differing <= n * n // 100


@cuda.jit
def matmul_kernel(n, a, b, c):
    tile_a = cuda.shared.array((TILE, TILE), float32)
    tile_b = cuda.shared.array((TILE, TILE), float32)
    tx, ty = cuda.threadIdx.x, cuda.threadIdx.y
    col, row = cuda.grid(2)

    total = float32(0)
    for base in range(0, n, TILE):
        tile_a[ty, tx] = a[row * n + base + tx]
        tile_b[ty, tx] = b[(base + ty) * n + col]
        cuda.syncthreads()
        for k in range(TILE):
            total += tile_a[ty, k] * tile_b[k, tx]
        cuda.syncthreads()
    c[row * n + col] = total


def matmul(scale):
    n = scaled(320, scale ** (1 / 3), TILE)
    a = make_input(n * n, 1, 8, np.float32)
    b = make_input(n * n, 2, 8, np.float32)
    d_a, d_b, d_c = cuda.to_device(a), cuda.to_device(b), device_zeros(n * n, np.float32)
    tiles = n // TILE
    seconds = time_launches(matmul_kernel, (tiles, tiles), (TILE, TILE), n, d_a, d_b, d_c)

    want = a.reshape(n, n) @ b.reshape(n, n)
    return n**3, seconds, np.array_equal(d_c.copy_to_host(), want.ravel())


@cuda.jit
def reduce_kernel(n, src, sums):
    partial = cuda.shared.array(BLOCK, float32)
    t = cuda.threadIdx.x
    i = cuda.grid(1)

    partial[t] = src[i] if i < n else float32(0)
    cuda.syncthreads()
    stride = cuda.blockDim.x // 2
    while stride > 0:
        if t < stride:
            partial[t] += partial[t + stride]
        cuda.syncthreads()
        stride //= 2
    if t == 0:
        sums[cuda.blockIdx.x] = partial[0]


def reduce(scale):
    n = scaled(3 << 20, scale)
    blocks = ceil_div(n, BLOCK)
    src = make_input(n, 1, 256, np.float32)
    d_src, d_sums = cuda.to_device(src), device_zeros(blocks, np.float32)
    seconds = time_launches(reduce_kernel, blocks, BLOCK, n, d_src, d_sums)

    want = [src[i : i + BLOCK].sum() for i in range(0, n, BLOCK)]
    return n, seconds, np.array_equal(d_sums.copy_to_host(), want)


@cuda.jit
def scan_kernel(n, src, out):
    sums = cuda.shared.array(BLOCK, int32)
    t = cuda.threadIdx.x
    i = cuda.grid(1)

    sums[t] = src[i] if i < n else 0
    cuda.syncthreads()
    offset = 1
    while offset < cuda.blockDim.x:
        left = sums[t - offset] if t >= offset else 0
        cuda.syncthreads()
        sums[t] += left
        cuda.syncthreads()
        offset *= 2
    if i < n:
        out[i] = sums[t]


def scan(scale):
    n = scaled(3 << 20, scale)
    src = make_input(n, 1, 256, np.int32)
    d_src, d_out = cuda.to_device(src), device_zeros(n, np.int32)
    seconds = time_launches(scan_kernel, ceil_div(n, BLOCK), BLOCK, n, d_src, d_out)

    want = np.concatenate([src[i : i + BLOCK].cumsum() for i in range(0, n, BLOCK)])
    return n, seconds, np.array_equal(d_out.copy_to_host(), want)


@cuda.jit
def histogram_kernel(n, src, bins):
    counts = cuda.shared.array(BINS, uint32)
    t = cuda.threadIdx.x

    counts[t] = 0
    cuda.syncthreads()
    for i in range(cuda.grid(1), n, cuda.gridsize(1)):
        cuda.atomic.add(counts, src[i], 1)
    cuda.syncthreads()
    cuda.atomic.add(bins, t, counts[t])


def histogram(scale):
    n = scaled(1 << 22, scale)
    src = make_input(n, 1, BINS, np.uint8)
    d_src, d_bins = cuda.to_device(src), device_zeros(BINS, np.uint32)
    blocks = ceil_div(n, BLOCK * PER_THREAD)
    seconds = time_launches(histogram_kernel, blocks, BLOCK, n, d_src, d_bins)

    want = LAUNCHES * np.bincount(src, minlength=BINS)  # every launch adds to the bins
    return n, seconds, np.array_equal(d_bins.copy_to_host(), want)


@cuda.jit
def softmax_kernel(cols, src, out):
    start = cuda.grid(1) // WARP * cols
    lane = cuda.threadIdx.x % WARP

    top = float32(-math.inf)
    for c in range(lane, cols, WARP):
        top = max(top, src[start + c])
    for offset in (16, 8, 4, 2, 1):
        top = max(top, cuda.shfl_xor_sync(FULL_MASK, top, offset))

    total = float32(0)
    for c in range(lane, cols, WARP):
        e = math.exp(src[start + c] - top)
        out[start + c] = e
        total += e
    for offset in (16, 8, 4, 2, 1):
        total += cuda.shfl_xor_sync(FULL_MASK, total, offset)

    for c in range(lane, cols, WARP):
        out[start + c] /= total


def softmax(scale):
    rows = scaled(16384, scale, BLOCK // WARP)
    n = rows * COLS
    src = make_input(n, 1, 256, np.float32) / 32
    d_src, d_out = cuda.to_device(src), device_zeros(n, np.float32)
    seconds = time_launches(softmax_kernel, rows * WARP // BLOCK, BLOCK, COLS, d_src, d_out)

    powers = np.exp(src.reshape(rows, COLS), dtype=np.float64)
    want = powers / powers.sum(axis=1, keepdims=True)
    return n, seconds, np.allclose(d_out.copy_to_host(), want.ravel(), rtol=1e-4, atol=0)


BENCHMARKS = {
    f.__name__: f for f in (saxpy, stencil, mandelbrot, matmul, reduce, scan, histogram, softmax)
}


def usage():
    print("usage: run.py NAME [scale], 0 < scale <= 32", file=sys.stderr)
    print("names:", *BENCHMARKS, file=sys.stderr)
    return 2


def main(args):
    if len(args) not in (1, 2) or args[0] not in BENCHMARKS:
        return usage()
    try:
        scale = float(args[1]) if len(args) == 2 else 1.0
    except ValueError:
        return usage()
    if not 0 < scale <= 32:
        return usage()

    items, seconds, ok = BENCHMARKS[args[0]](scale)
    print(f"{args[0]} items={items} seconds={seconds:.9f} {'ok' if ok else 'wrong'}")
    return 0 if ok else 1


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
