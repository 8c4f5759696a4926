"""Each routine against its definition, in every type and with every option."""

import math
import os
import unittest
from itertools import product

from cublas_support import (
    BLAS,
    COMPUTE_16F,
    COMPUTE_32F,
    COMPUTE_32I,
    DATA_TYPES,
    FAST_16BF,
    FAST_16F,
    FAST_TF32,
    INVALID_VALUE,
    LEFT,
    LOWER,
    NAN,
    NOT_SUPPORTED,
    REAL,
    RIGHT,
    UPPER,
    C,
    Case,
    Device,
    Host,
    N,
    Stored,
    T,
    combined,
    dense,
    drawn,
    mapped,
    op,
    scalars,
    times,
    vector,
    wide,
)

os.environ["CUSIM_WORKERS"] = "4"  # so that large products are cut both ways
KINDS, OPERATIONS, HALVES = "SDCZ", (N, T, C), (LOWER, UPPER)


def in_half(uplo, unit=False, reach=99):
    return lambda i, j: unit <= (j - i if uplo == UPPER else i - j) <= reach


def half(kind, storage, matrix, uplo, unit=False):
    """Stored in full, as a band of one more diagonal, or packed; and the sizes that go with it."""
    n, keeps = len(matrix), in_half(uplo, unit, 1 if storage == "b" else 99)
    if storage == "b":
        return Stored(
            kind, matrix, lambda i, j: uplo + i - j + 3 * j if keeps(i, j) else None, 3
        ), [n, 1]
    if storage == "p":
        order = [(i, j) for j in range(n) for i in range(n) if in_half(uplo)(i, j)]
        return Stored(kind, matrix, lambda i, j: order.index((i, j)) if keeps(i, j) else None), [n]
    return dense(kind, matrix, keeps), [n]


def symmetric(kind, n, turn, reach=99):
    matrix = drawn(kind, n, n)
    return mapped(
        lambda i, j, x: x * (abs(i - j) <= reach), combined(1, matrix, 1, op(turn, matrix))
    )


def triangular(kind, n, uplo, unit, reach=99):
    keeps = in_half(uplo, False, reach)
    return mapped(lambda i, j, x: 1 if unit and i == j else x * keeps(i, j), drawn(kind, n, n))


def identity(n):
    return [[int(i == j) for j in range(n)] for i in range(n)]


def pointers(members):
    return Device("L", *(member.address for member in members))


class Level1(Case):
    def test_updates(self):
        for kind, (incx, incy) in product(KINDS, [(1, 1), (2, -3), (-1, 2)]):
            x, y, alpha = drawn(kind, 5, 1), drawn(kind, 5, 1), scalars(kind)[0]
            dx, dy = vector(kind, x, incx), vector(kind, y, incy)
            self.call(kind + "swap", 5, dx, dy)
            self.call(kind + "axpy", 5, Host(kind, alpha), dy, dx)
            self.holds(dx, combined(alpha, x, 1, y))
            self.call(kind + "copy", 5, dy, dx)
            self.call(kind + "scal", 5, Host(kind, alpha), dx)
            self.holds(dx, combined(alpha if incx > 0 else 1, x, 0, x))

    def test_reductions_in_both_pointer_modes(self):
        for kind, (mode, place) in product(KINDS, enumerate([Host, Device])):
            self.call("SetPointerMode", mode)
            x = [[3], [-7], [1], [7], [-1]] if kind in "SD" else [[5j], [3 - 4j], [1], [7], [-1j]]
            y = drawn(kind, 5, 1)
            dx, dy = vector(kind, x, 2), vector(kind, y, -1)
            mixed = {"C": "Sc", "Z": "Dz"}.get(kind, kind)
            rows = [
                (f"I{kind.lower()}amax", [], "I", 2),
                (f"I{kind.lower()}amin", [], "I", 3),
                (mixed + "asum", [], REAL[kind], 19 if kind in "SD" else 21),
                (mixed + "nrm2", [], REAL[kind], math.hypot(*(abs(row[0]) for row in x))),
            ]
            for name, turn in (
                {"dot": T}.items() if kind in "SD" else {"dotu": T, "dotc": C}.items()
            ):
                rows.append((kind + name, [dy], kind, times(op(turn, x), y)[0][0]))
            for (name, more, result_kind, expected), n in product(rows, (5, 0, -1)):
                result = place(result_kind, 9)
                self.call(name, n, dx, *more, result)
                self.holds(result, [expected if n > 0 else 0])

    def test_rotations(self):
        for kind in KINDS:
            x, y = drawn(kind, 1, 1), drawn(kind, 1, 1)
            a, c, s = Host(kind, *x[0]), Host(REAL[kind], 0), Host(kind, 0)
            self.call(kind + "rotg", a, Host(kind, *y[0]), c, s)
            self.assertAlmostEqual(abs(a.values()[0]), math.hypot(abs(x[0][0]), abs(y[0][0])), 5)
            dx, dy = vector(kind, x, 1), vector(kind, y, 1)
            self.call(kind + "rot", 1, dx, dy, c, s)
            self.holds(dx, [a.values()])
            self.holds(dy, [[0]])
        for kind in "SD":
            first, parameters = Host(kind, 3), Host(kind, *[0] * 5)
            self.call(
                kind + "rotmg", Host(kind, 2), Host(kind, 5), first, Host(kind, 4), parameters
            )
            dx, dy = vector(kind, [[3]], 1), vector(kind, [[4]], 1)
            self.call(kind + "rotm", 1, dx, dy, parameters)
            self.holds(dx, [first.values()])
            self.holds(dy, [[0]])

    def test_other_types(self):
        for kind in "HT":
            x, y, code = Device(kind, 1, 2, 3), Device(kind, 4, 5, 6), DATA_TYPES[kind]
            self.call("AxpyEx", 3, Host("S", 2), 0, x, code, 1, y, code, 1, 0)
            result = Host(kind, 0)
            self.call("DotEx", 3, x, code, 1, y, code, 1, result, code, 0)
            self.holds(result, [6 + 18 + 36])
        z, index = Device("C", 1j, 2), Host("L", -1)
        self.call("Csscal", 2, Host("S", 3), z, 1)
        self.holds(z, [3j, 6])
        self.call("Icamax_v2_64", wide(2), z, wide(1), index)
        self.holds(index, [2])


class Level2(Case):
    def multiplies(self, kind, name, head, stored, matrix):
        x, y = drawn(kind, len(matrix[0]), 1), drawn(kind, len(matrix), 1)
        alpha, beta = scalars(kind)
        dy = vector(kind, y, -2)
        self.call(
            kind + name, *head, Host(kind, alpha), stored, vector(kind, x, 3), Host(kind, beta), dy
        )
        self.holds(dy, combined(alpha, times(matrix, x), beta, y))

    def test_general(self):
        for kind, turn in product(KINDS, OPERATIONS):
            a = mapped(lambda i, j, x: x * (-2 <= j - i <= 1), drawn(kind, 5, 4))
            self.multiplies(kind, "gemv", [turn, 5, 4], dense(kind, a), op(turn, a))
            band = Stored(kind, a, lambda i, j: 1 + i + 4 * j if -2 <= j - i <= 1 else None, 5)
            self.multiplies(kind, "gbmv", [turn, 5, 4, 2, 1], band, op(turn, a))

    def test_symmetric_and_hermitian(self):
        for kind, uplo in product(KINDS, HALVES):
            for name in ["sy", "sb", "sp"] if kind in "SD" else ["sy", "he", "hb", "hp"]:
                turn, storage = C if name[0] == "h" else T, name[1]
                a = symmetric(kind, 4, turn, 1 if storage == "b" else 99)
                stored, sizes = half(kind, storage, a, uplo)
                self.multiplies(kind, name + "mv", [uplo, *sizes], stored, a)
                if storage == "b":
                    continue
                x, y, alpha = drawn(kind, 4, 1), drawn(kind, 4, 1), scalars(kind)[0]
                dx, dy = vector(kind, x, -2), vector(kind, y, 3)
                self.call(
                    kind + name + "r",
                    uplo,
                    4,
                    Host(REAL[kind] if turn == C else kind, 2),
                    dx,
                    stored,
                )
                self.call(kind + name + "r2", uplo, 4, Host(kind, alpha), dx, dy, stored)
                a = combined(1, a, 2, times(x, op(turn, x)))
                term = combined(alpha, times(x, op(turn, y)), 0, a)
                self.holds(stored, combined(1, a, 1, combined(1, term, 1, op(turn, term))))

    def test_triangular(self):
        for kind, storage, uplo, turn, unit in product(KINDS, "rbp", HALVES, OPERATIONS, (0, 1)):
            a, x = triangular(kind, 4, uplo, unit, 1 if storage == "b" else 99), drawn(kind, 4, 1)
            (stored, sizes), dx = half(kind, storage, a, uplo, unit), vector(kind, x, -2)
            self.call(f"{kind}t{storage}mv", uplo, turn, unit, *sizes, stored, dx)
            self.holds(dx, times(op(turn, a), x))
            self.call(f"{kind}t{storage}sv", uplo, turn, unit, *sizes, stored, dx)
            self.holds(dx, x)

    def test_outer_products(self):
        for name in "Sger", "Dger", "Cgeru", "Zgeru", "Cgerc", "Zgerc":
            kind, alpha = name[0], scalars(name[0])[0]
            x, y, a = drawn(kind, 3, 1), drawn(kind, 4, 1), drawn(kind, 3, 4)
            stored = dense(kind, a)
            self.call(
                name, 3, 4, Host(kind, alpha), vector(kind, x, 2), vector(kind, y, -1), stored
            )
            self.holds(stored, combined(alpha, times(x, op(C if name[-1] == "c" else T, y)), 1, a))

    def test_a_batch_of_halves(self):
        y, a, x = Device("S", *[NAN] * 4), Device("H", *range(8)), Device("H", 1, 10)
        self.call(
            "HSSgemvStridedBatched",
            N,
            2,
            2,
            Host("S", 1),
            a,
            2,
            wide(4),
            x,
            1,
            wide(0),
            Host("S", 0),
            y,
            1,
            wide(2),
            2,
        )
        self.holds(y, [20, 31, 64, 75])


class Level3(Case):
    def test_gemm(self):
        for kind, turn_a, turn_b in product(KINDS + "H", OPERATIONS, OPERATIONS):
            a, b, c = drawn(kind, 3, 5), drawn(kind, 5, 4), drawn(kind, 3, 4)
            (alpha, beta), out = scalars(kind), dense(kind, c)
            factors = dense(kind, op(turn_a, a)), dense(kind, op(turn_b, b))
            self.call(
                kind + "gemm",
                turn_a,
                turn_b,
                3,
                4,
                5,
                Host(kind, alpha),
                *factors,
                Host(kind, beta),
                out,
            )
            self.holds(out, combined(alpha, times(a, b), beta, c))

    def test_a_product_that_is_cut_into_tiles(self):
        # Factors of rank one keep the expected product cheap.
        u, v, w, z = drawn("S", 203, 1), drawn("S", 1, 250), drawn("S", 250, 1), drawn("S", 1, 181)
        a, b, c = times(u, v), times(w, z), drawn("S", 203, 181)
        expected = combined(times(v, w)[0][0], times(u, z), 1, c)
        for kind, turn in ("S", N), ("H", T):
            da, db, out = dense(kind, op(turn, a)), dense(kind, op(turn, b)), dense("S", c)
            typed = [
                x for m in (da, db) for x in (m._as_parameter_, DATA_TYPES[kind], m.arguments[1])
            ]
            self.call(
                "SgemmEx",
                turn,
                turn,
                203,
                181,
                250,
                Host("S", 1),
                *typed,
                Host("S", 1),
                out._as_parameter_,
                0,
                out.arguments[1],
            )
            self.holds(out, expected, 0)
        for side in LEFT, RIGHT:
            a, b = times(w, op(T, w)), times(w, z)
            turn = T if side == RIGHT else N
            out = dense("S", op(turn, b))
            sizes = (181, 250) if side == RIGHT else (250, 181)
            self.call(
                "Ssymm",
                side,
                LOWER,
                *sizes,
                Host("S", 1),
                dense("S", a),
                dense("S", op(turn, b)),
                Host("S", 0),
                out,
            )
            self.holds(out, op(turn, combined(times(op(T, w), w)[0][0], b, 0, b)), 0)

    def test_what_a_zero_multiplies_is_not_read(self):
        out, two = Device("S", NAN), Device("S", 2)
        self.call("Sgemm", N, N, 1, 1, 1, Host("S", 1), two, 1, two, 1, Host("S", 0), out, 1)
        self.call("Sgemm", N, N, 1, 1, 1, Host("S", 0), None, 1, None, 1, Host("S", 3), out, 1)
        self.call("Sgemm", N, N, 1, 1, 0, Host("S", 1), None, 1, None, 1, Host("S", 2), out, 1)
        self.holds(out, [24])

    def test_batches_with_scalars_on_the_device(self):
        self.call("SetPointerMode", 1)
        a, b = Device("D", 1, 2, 3, 4, 5, 6), Device("D", 1, 10)
        outs, one = [Device("D", 100) for _ in range(3)], Device("D", 1)
        lists = Device("L", a.address + 32, a.address, a.address + 16), pointers([b] * 3)
        self.call(
            "DgemmBatched", N, N, 1, 1, 2, one, lists[0], 1, lists[1], 2, one, pointers(outs), 1, 3
        )
        self.assertEqual([out.values() for out in outs], [[165], [121], [143]])
        out = Device("D", 100, 200, 300)
        self.call(
            "DgemmStridedBatched",
            N,
            N,
            1,
            1,
            2,
            one,
            a,
            1,
            wide(2),
            b,
            2,
            wide(0),
            one,
            out,
            1,
            wide(1),
            3,
        )
        self.holds(out, [121, 243, 365])

    def dot(self, kinds, compute, x, y, status=0):
        factor, output, scale = kinds
        out, code = Device(output, 0), DATA_TYPES[factor]
        factors = [Device(factor, *x), code, len(x), Device(factor, *y), code, len(x)]
        result = [Host(scale, 0), out, DATA_TYPES[output], 1, compute, -1]
        self.assertEqual(
            self.status("GemmEx", T, N, 1, 1, len(x), Host(scale, 1), *factors, *result), status
        )
        return out.values()[0]

    def test_inputs_are_rounded_as_the_compute_type_says(self):
        x = 1 + 2**-8 + 2**-11 + 2**-20
        for compute, value, expected in [
            (COMPUTE_32F, x, x),
            (FAST_TF32, x, 1 + 2**-8 + 2**-10),
            (FAST_TF32, 1 + 2**-11, 1),
            (FAST_TF32, 2.0**20, 2**20),
            (FAST_16F, x, 1 + 2**-8 + 2**-10),
            (FAST_16F, 2.0**20, math.inf),
            (FAST_16F, 5 * 2**-26, 2**-24),
            (FAST_16BF, x, 1 + 2**-7),
        ]:
            self.assertEqual(self.dot("SSS", compute, [value], [1]), expected, (compute, value))
        self.call("SetMathMode", 3)
        self.assertEqual(self.dot("SSS", COMPUTE_32F, [x], [1]), 1 + 2**-8 + 2**-10)
        self.assertEqual(self.dot("SSS", COMPUTE_32F + 1, [x], [1]), x)

    def test_narrow_types(self):
        self.assertEqual(self.dot("HHH", COMPUTE_16F, [2048, 3], [1, 1]), 2052)
        self.assertEqual(self.dot("HSS", COMPUTE_32F, [2048, 3], [1, 1]), 2051)
        self.assertEqual(self.dot("TTS", COMPUTE_32F, [256, 3], [1, 1]), 260)
        self.assertEqual(self.dot("TSS", DATA_TYPES["S"], [256, 3], [1, 1]), 259)
        many = [-127] * 4000 + [1, 0, 0, 0]  # more than a float's sum could hold
        self.assertEqual(self.dot("BII", COMPUTE_32I, many, many), 127 * 127 * 4000 + 1)
        self.dot("BII", COMPUTE_32I, [1] * 3, [1] * 3, NOT_SUPPORTED)
        self.dot("SHS", COMPUTE_32F, [1], [1], NOT_SUPPORTED)

    def test_symmetric_and_hermitian(self):
        for kind, turn, uplo, other_way in product(KINDS, (T, C), HALVES, (0, 1)):
            if kind in "SD" and turn == C:
                continue
            prefix, (alpha, beta) = kind + ("he" if turn == C else "sy"), scalars(kind)
            s, b, c = (
                symmetric(kind, 4 if other_way else 3, turn),
                drawn(kind, 3, 4),
                drawn(kind, 3, 4),
            )
            out = dense(kind, c)
            self.call(
                prefix + "mm",
                other_way,
                uplo,
                3,
                4,
                Host(kind, alpha),
                dense(kind, s, in_half(uplo)),
                dense(kind, b),
                Host(kind, beta),
                out,
            )
            self.holds(out, combined(alpha, times(b, s) if other_way else times(s, b), beta, c))

            real, trans, s = (
                REAL[kind] if turn == C else kind,
                turn * other_way,
                symmetric(kind, 3, turn),
            )
            db, dc = dense(kind, op(trans, b)), dense(kind, op(trans, c))
            square, term = times(b, op(turn, b)), combined(alpha, times(b, op(turn, c)), 0, s)
            for name, arguments, expected in [
                ("rk", [Host(real, 2), db], combined(2, square, 3, s)),
                ("rkx", [Host(kind, 2), db, db], combined(2, square, 3, s)),
                (
                    "r2k",
                    [Host(kind, alpha), db, dc],
                    combined(1, combined(1, term, 1, op(turn, term)), 3, s),
                ),
            ]:
                out = dense(kind, s, in_half(uplo))
                self.call(prefix + name, uplo, trans, 3, 4, *arguments, Host(real, 3), out)
                self.holds(out, expected)

    def test_triangular(self):
        for kind, side, uplo, turn, unit in product(
            KINDS, (LEFT, RIGHT), HALVES, OPERATIONS, (0, 1)
        ):
            a, b = triangular(kind, 4 if side else 3, uplo, unit), drawn(kind, 3, 4)
            head, da = [side, uplo, turn, unit, 3, 4], dense(kind, a, in_half(uplo, unit))
            out = dense(kind, drawn(kind, 3, 4))
            self.call(kind + "trmm", *head, Host(kind, 2), da, dense(kind, b), out)
            self.holds(
                out, combined(2, times(b, op(turn, a)) if side else times(op(turn, a), b), 0, b)
            )
            if unit:
                self.call(kind + "trsm", *head, Host(kind, 0.5), da, out)
            else:
                lists = [x for m in (da, out) for x in (pointers([m]), m.arguments[1])]
                self.call(kind + "trsmBatched", *head, Host(kind, 0.5), *lists, 1)
            self.holds(out, b)


class Extensions(Case):
    def test_elementwise(self):
        for kind, turn in product(KINDS, OPERATIONS):
            a, b, (alpha, beta) = drawn(kind, 3, 4), drawn(kind, 3, 4), scalars(kind)
            out = dense(kind, b)
            self.call(
                kind + "geam",
                turn,
                N,
                3,
                4,
                Host(kind, alpha),
                dense(kind, op(turn, a)),
                Host(kind, beta),
                out,
                out,
            )
            self.holds(out, combined(alpha, a, beta, b))
        for kind, side in product(KINDS, (LEFT, RIGHT)):
            a, x = drawn(kind, 3, 4), drawn(kind, 4 if side else 3, 1)
            out, diagonal = (
                dense(kind, a),
                mapped(lambda i, _, one, x=x: one * x[i][0], identity(len(x))),
            )
            self.call(kind + "dgmm", side, 3, 4, dense(kind, a), vector(kind, x, -2), out)
            self.holds(out, times(a, diagonal) if side else times(diagonal, a))
        for kind, uplo in product(KINDS, HALVES):
            a, other = drawn(kind, 4, 4), drawn(kind, 4, 4)
            packed, full = half(kind, "p", other, uplo)[0], half(kind, "r", other, uplo)[0]
            self.call(kind + "trttp", uplo, 4, dense(kind, a), packed)
            self.call(kind + "tpttr", uplo, 4, packed, full)
            self.holds(packed, a)
            self.holds(full, a)

    def test_lu(self):
        for kind, pivoting in product(KINDS, (False, True)):
            a = combined(1, drawn(kind, 3, 3), 9, identity(3))
            a = a[::-1] if pivoting else a
            members = [dense(kind, a), dense(kind, [[1, 2, 3], [0, 0, 1], [0, 0, 1]])]
            pivots, info = Device("I", *[0] * 6) if pivoting else None, Device("I", 9, 9)
            self.call(kind + "getrfBatched", 3, pointers(members), 4, pivots, info, 2)
            self.holds(info, [0, 2])
            if pivots:
                self.holds(pivots, [3, 2, 3, 1, 2, 3])
            for turn in OPERATIONS:
                x, status = drawn(kind, 3, 2), Host("I", 9)
                sides = dense(kind, times(op(turn, a), x))
                self.call(
                    kind + "getrsBatched",
                    turn,
                    3,
                    2,
                    pointers(members),
                    4,
                    pivots,
                    pointers([sides]),
                    4,
                    status,
                    1,
                )
                self.holds(sides, x)
                self.holds(status, [0])
            inverse, back = dense(kind, a), dense(kind, identity(3))
            self.call(
                kind + "getriBatched",
                3,
                pointers(members),
                4,
                pivots,
                pointers([inverse]),
                4,
                info,
                1,
            )
            self.call(
                kind + "matinvBatched", 3, pointers([inverse]), 4, pointers([back]), 4, info, 1
            )
            self.holds(back, a)

    def test_copies(self):
        device, back = Device("S", *[0] * 6), Host("S", *[9] * 5)
        self.assertEqual(BLAS.cublasSetMatrix(2, 2, 4, Host("S", 1, 2, 3, 4), 2, device, 3), 0)
        self.holds(device, [1, 2, 0, 3, 4, 0])
        self.assertEqual(BLAS.cublasGetVector(2, 4, device, 3, back, 4), 0)
        self.holds(back, [1, 9, 9, 9, 3])
        self.assertEqual(BLAS.cublasGetVector(2, 4, device, 0, back, 1), INVALID_VALUE)
        self.assertEqual(BLAS.cublasGetVector(7, 4, device, 1, back, 1), 11)

    def test_bad_arguments(self):
        x, one = Device("S", 1, 2, 3, 4), Host("S", 1)
        good = [N, N, 2, 2, 2, one, x, 2, x, 2, one, x, 2]
        for place, value in (0, 3), (1, -1), (2, -1), (4, -1), (5, None), (7, 1), (9, 1), (12, 1):
            arguments = [*good[:place], value, *good[place + 1 :]]
            self.assertEqual(self.status("Sgemm", *arguments), INVALID_VALUE, place)
        self.assertEqual(BLAS.cublasSgemm_v2(None, *good), 1)
        self.assertEqual(self.status("Sgemv", N, 2, 2, one, x, 2, x, 0, one, x, 1), INVALID_VALUE)
        self.assertEqual(self.status("Strsv", 2, N, 0, 2, x, 2, x, 1), INVALID_VALUE)
        self.assertEqual(self.status("SetPointerMode", 2), INVALID_VALUE)
        self.holds(x, [1, 2, 3, 4])


if __name__ == "__main__":
    unittest.main()
