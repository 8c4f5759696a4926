"""Calls cuBLAS through ctypes, on matrices that are lists of rows of small whole numbers."""

import ctypes
import itertools
import random
import struct
import unittest

import support

LIBRARIES = support.BUILD_DIR / "tools/cuda/lib64"
BLAS = ctypes.CDLL(str(LIBRARIES / "libcublas.so.13"))
LT = ctypes.CDLL(str(LIBRARIES / "libcublasLt.so.13"))
COMPUTE_16F, COMPUTE_32F, COMPUTE_32I, FAST_16F, FAST_16BF, FAST_TF32 = 64, 68, 72, 74, 75, 77
CUDA = ctypes.CDLL(str(LIBRARIES / "libcusim-runtime.so"))

N, T, C = range(3)
LOWER, UPPER = range(2)
LEFT, RIGHT = range(2)
INVALID_VALUE, NOT_SUPPORTED = 7, 15
# Besides the BLAS's letters: half, bfloat16, and integers of 8, 32 and 64 bits.
FORMATS = dict(zip("SDCZHTBIL", "fdfdefbiq"))
DATA_TYPES = {"S": 0, "D": 1, "H": 2, "B": 3, "C": 4, "Z": 5, "I": 10, "T": 14}
REAL = dict(zip("SDCZ", "SDSD"))
NAN = float("nan")

wide = ctypes.c_int64


def pack(kind, values):
    if kind in "CZ":
        values = [part for value in values for part in (value.real, value.imag)]
    if kind == "T":
        return b"".join(struct.pack("f", value)[2:] for value in values)
    return struct.pack(f"{len(values)}{FORMATS[kind]}", *values)


def unpack(kind, data):
    if kind == "T":
        data = b"".join(b"\0\0" + data[i : i + 2] for i in range(0, len(data), 2))
    values = [value for (value,) in struct.iter_unpack(FORMATS[kind], data)]
    return list(map(complex, values[::2], values[1::2])) if kind in "CZ" else values


class Host:
    def __init__(self, kind, *values):
        data = pack(kind, values)
        self.kind, self._as_parameter_ = kind, ctypes.create_string_buffer(data, len(data))

    def values(self):
        return unpack(self.kind, self._as_parameter_.raw)


class Device:
    def __init__(self, kind, *values):
        data = pack(kind, values)
        self.kind, self.size, self._as_parameter_ = kind, len(data), ctypes.c_void_p()
        assert not CUDA.cudaMalloc(ctypes.byref(self._as_parameter_), wide(self.size))
        assert not CUDA.cudaMemcpy(self, data, wide(self.size), 1)
        self.address = self._as_parameter_.value

    def values(self):
        data = ctypes.create_string_buffer(self.size)
        assert not CUDA.cudaMemcpy(data, self, wide(self.size), 2)
        return unpack(self.kind, data.raw)


class Stored(Device):
    """A matrix whose element (i, j) lies at place(i, j), unless that is None. The rest is NaN."""

    def __init__(self, kind, matrix, place, step=None):
        cells = itertools.product(range(len(matrix)), range(len(matrix[0])))
        self.places = {cell: place(*cell) for cell in cells if place(*cell) is not None}
        self.blank = 99 if kind in "BI" else NAN
        super().__init__(kind, *self.laid_out(matrix))
        self.arguments = [self] if step is None else [self, step]

    def laid_out(self, matrix):
        values = [self.blank] * (max(self.places.values(), default=0) + 1)
        for (i, j), place in self.places.items():
            values[place] = matrix[i][j]
        return values


def dense(kind, matrix, keeps=lambda i, j: True):
    ld = len(matrix) // 4 * 4 + 4
    return Stored(kind, matrix, lambda i, j: i + j * ld if keeps(i, j) else None, ld)


def vector(kind, column, step):
    first = (len(column) - 1) * max(0, -step)
    return Stored(kind, column, lambda i, _: first + i * step, step)


def drawn(kind, rows, columns):
    def number():
        real = random.choice([-2, -1, 1, 2, 3])
        return complex(real, random.randint(-2, 2)) if kind in "CZ" else real

    return [[number() for _ in range(columns)] for _ in range(rows)]


def mapped(function, matrix):
    return [[function(i, j, x) for j, x in enumerate(row)] for i, row in enumerate(matrix)]


def op(operation, matrix):
    if operation == N:
        return matrix
    return [[x.conjugate() if operation == C else x for x in row] for row in zip(*matrix)]


def times(a, b):
    return [[sum(x * y for x, y in zip(row, column)) for column in zip(*b)] for row in a]


def combined(alpha, a, beta, b):
    return mapped(lambda i, j, x: alpha * x + beta * b[i][j], a)


def scalars(kind):
    return (2 - 1j, 1 + 3j) if kind in "CZ" else (2, 3)


class Case(unittest.TestCase):
    def setUp(self):
        random.seed(1)
        self.handle = ctypes.c_void_p()
        self.assertEqual(BLAS.cublasCreate_v2(ctypes.byref(self.handle)), 0)
        self.addCleanup(BLAS.cublasDestroy_v2, self.handle)

    def status(self, name, *arguments):
        """A Stored stands for itself and its step."""
        function = getattr(BLAS, f"cublas{name}_v2", None) or getattr(BLAS, f"cublas{name}")
        flat = [x for each in arguments for x in getattr(each, "arguments", [each])]
        self.last = name, [x for x in flat if isinstance(x, int)]
        return function(self.handle, *flat)

    def call(self, name, *arguments):
        self.assertEqual(self.status(name, *arguments), 0, self.last)

    def holds(self, memory, expected, tolerance=1e-4):
        """Nothing else in it has changed."""
        wanted = memory.laid_out(expected) if isinstance(memory, Stored) else expected
        values = memory.values()
        self.assertEqual(len(values), len(wanted))
        for got, want in zip(values, wanted):
            if not (
                abs(got - want) <= tolerance * max(1, abs(want)) or (got != got and want != want)
            ):
                self.fail(f"{getattr(self, 'last', '')}: {values[:40]} is not {wanted[:40]}")
