"""cuBLASLt's products, epilogues and transforms against their definitions."""

import ctypes
import math
import unittest
from itertools import product

from cublas_support import (
    COMPUTE_32F,
    COMPUTE_32I,
    DATA_TYPES,
    INVALID_VALUE,
    LT,
    Case,
    Device,
    Host,
    N,
    T,
    combined,
    dense,
    drawn,
    mapped,
    op,
    times,
    wide,
)


def gelu(x):
    return x * (1 + math.tanh(math.sqrt(2 / math.pi) * (x + 0.044715 * x**3))) / 2


class Lt(Case):
    POINTER_MODE, TRANSA, EPILOGUE, BIAS, AUX, AUX_LD = 2, 3, 7, 8, 11, 12

    def made(self, name, arguments, attributes):
        made = ctypes.c_void_p()
        self.assertEqual(getattr(LT, f"cublasLt{name}Create")(ctypes.byref(made), *arguments), 0)
        self.addCleanup(getattr(LT, f"cublasLt{name}Destroy"), made)
        for number, value in attributes.items():
            value = (
                ctypes.c_int(value)
                if isinstance(value, int)
                else getattr(value, "_as_parameter_", value)
            )
            set_attribute = getattr(LT, f"cublasLt{name}SetAttribute")
            self.assertEqual(
                set_attribute(made, number, ctypes.byref(value), wide(ctypes.sizeof(value))), 0
            )
        return made

    def described(self, stored, by_rows=False):
        sizes = [size + 1 for size in max(stored.places)][:: -1 if by_rows else 1]
        shape = map(wide, [*sizes, stored.arguments[1]])
        return stored, self.made(
            "MatrixLayout", [DATA_TYPES[stored.kind], *shape], {1: int(by_rows)}
        )

    def matmul(self, attributes, alpha, a, b, beta, c, d, by_rows=False, types=(COMPUTE_32F, 0)):
        a, b, c, d = (self.described(each, by_rows) for each in (a, b, c, d))
        matmul, count = self.made("MatmulDesc", types, attributes), Host("I", 9)
        preference, found = self.made("MatmulPreference", [], {1: wide(0)}), Host("L", *[0] * 12)
        status = LT.cublasLtMatmulAlgoGetHeuristic(
            self.handle, matmul, a[1], b[1], c[1], d[1], preference, 1, found, count
        )
        self.holds(count, [not status])
        self.assertEqual(
            LT.cublasLtMatmul(
                self.handle, matmul, alpha, *a, *b, beta, *c, *d, found, None, wide(0), None
            ),
            status,
        )
        return status

    def test_epilogues(self):
        for (kind, tolerance), turn in product([("S", 1e-4), ("T", 1e-2)], (N, T)):
            a, b, c = drawn("S", 6, 3), drawn("S", 3, 4), drawn("S", 6, 4)
            bias, before = drawn("S", 6, 1), drawn("S", 6, 4)
            plain = combined(0.25, times(a, b), 1, c)
            biased = combined(1, plain, 1, times(bias, [[1] * 4]))
            slopes = mapped(lambda i, j, x: (gelu(x + 1e-5) - gelu(x - 1e-5)) / 2e-5, before)
            back = mapped(lambda i, j, x, slopes=slopes: x * slopes[i][j], plain)
            for epilogue, expected, new_aux, new_bias in [
                (1, plain, before, bias),
                (4, biased, before, bias),
                (6, mapped(lambda i, j, x: max(x, 0), biased), before, bias),
                (32, mapped(lambda i, j, x: gelu(x), plain), before, bias),
                (164, mapped(lambda i, j, x: gelu(x), biased), biased, bias),
                (192, back, before, bias),
                (208, back, before, times(back, [[1]] * 4)),
                (256, plain, before, times(a, [[1]] * 3)),
                (512, plain, before, times(op(T, b), [[1]] * 3) + bias[4:]),
            ]:
                self.last = kind, turn, epilogue
                out, aux, dbias = dense(kind, c), dense(kind, before), dense(kind, bias)
                attributes = {
                    self.TRANSA: turn,
                    self.EPILOGUE: epilogue,
                    self.BIAS: dbias,
                    self.AUX: aux,
                    self.AUX_LD: wide(8),
                }
                factors = dense(kind, op(turn, a)), dense(kind, b)
                self.assertEqual(
                    self.matmul(attributes, Host("S", 0.25), *factors, Host("S", 1), out, out), 0
                )
                for memory, values in (out, expected), (aux, new_aux), (dbias, new_bias):
                    self.holds(memory, values, tolerance)

    def test_the_order_of_rows_and_vectors_of_scalars(self):
        a, b, c = drawn("S", 2, 3), drawn("S", 3, 5), drawn("S", 2, 5)
        da, db, dc, out = (dense("S", op(T, each)) for each in (a, b, c, c))
        self.assertEqual(self.matmul({}, Host("S", 2), da, db, Host("S", 3), dc, out, True), 0)
        self.holds(out, op(T, combined(2, times(a, b), 3, c)))
        self.holds(dc, op(T, c))
        self.matmul(
            {self.POINTER_MODE: 2}, Device("S", 1, 0), da, db, Device("S", 0, 1), dc, dc, True
        )
        self.holds(dc, op(T, [times(a, b)[0], c[1]]))
        self.assertEqual(
            self.matmul({}, Host("S", 2), db, da, Host("S", 3), dc, out, True), INVALID_VALUE
        )

        out, transform = dense("H", a), self.made("MatrixTransformDesc", [0], {})
        terms = [Host("S", 2), *self.described(da, True), Host("S", 0), None, None]
        self.assertEqual(
            LT.cublasLtMatrixTransform(self.handle, transform, *terms, *self.described(out), None),
            0,
        )
        self.holds(out, combined(2, a, 0, a))

    def test_bytes_saturate(self):
        out, a, b = dense("B", [[0], [0], [0]]), dense("B", [[100], [-100], [1]]), dense("B", [[7]])
        self.matmul({}, Host("S", 0.5), a, b, Host("S", 0), out, out, types=(COMPUTE_32I, 0))
        self.holds(out, [[127], [-128], [4]])


if __name__ == "__main__":
    unittest.main()
