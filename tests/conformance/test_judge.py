"""The judge names the operation and the operands of each difference, and excuses no more than it
should."""

import math
import struct
import unittest

import suite
from judge import Legend, judge

NAN, OTHER_NAN, INFINITY = 0x7FFFFFFF, 0xFFC00001, 0x7F800000


def single(number, step=0):
    return struct.unpack("<I", struct.pack("<f", number))[0] + step


def double(number, step=0):
    return struct.unpack("<Q", struct.pack("<d", number))[0] + step


def verdict_on(row, operand, ours, theirs, fast_math=False):
    """Of the second sample of the second row."""
    text = f"=f1 0 {single(operand)}\n=f2 0 0\n=d1 0 {double(operand)}\n"
    text += f"=u1 0 7\n#sheet_one\nx0\n{row}\n"
    listing = [f"element\t2\tsheet_one\tresults\t3\t{ours:#x}\t{theirs:#x}"]
    return judge(listing, Legend.parse(text), fast_math)


# The row, its operand, both results, and whether they agree.
CASES = [
    ("x__popc(u1)", 0, 3, 4, False),
    ("x__float_as_uint(f1 + f2)", 0, NAN, OTHER_NAN, False),
    ("ff1 + f2", 0, NAN, OTHER_NAN, True),
    ("ff1 + f2", 1, single(1), single(1, 1), False),
    ("ff1 / f2", 1, single(1), single(1, 1), False),
    ("fsqrtf(f1)", 1, single(1), single(1, 1), False),
    ("fsinf(f1)", 1, single(0.8), single(0.8, 2), True),
    ("fsinf(f1)", 1, single(0.8), single(0.8, 3), False),
    ("fsinf(f1)", 0, single(0.0), single(-0.0), False),
    ("fsinf(f1)", 1, single(0.8), NAN, False),
    ("fexp(f1)", 1, single(2.7), single(2.7, 2), True),
    ("dexp(d1)", 1, double(2.7), double(2.7, 2), False),
    ("ferff(f1)", 1, single(0.8), single(0.8, 2), True),
    ("fj0f(f1)", 9, single(0.1), single(0.1 + 2e-6), True),
    ("fj0f(f1)", 7, single(0.1), single(0.1 + 2e-6), False),
    ("f__expf(f1)", 10, single(22026), single(22026, 13), True),
    ("f__expf(f1)", 10, single(22026), single(22026, 14), False),
    ("f__sinf(f1)", math.pi / 2, single(1), single(0.999), False),
    ("f__sinf(f1)", 1e9, single(1), single(0.5), True),
    ("fex2.approx.ftz.f32 f1", 1, single(2), single(2, 2), True),
    ("fadd.rn.f32 f1, f2", 1, single(2), single(2, 1), False),
    ("H__hadd2(f1)", 0, 0x7FFF3C00, 0x7E013C00, True),
    ("H__hadd2(f1)", 0, 0x7FFF3C00, 0x7E013C01, False),
    ("F__half22float2(f1)", 0, NAN, OTHER_NAN, True),
    ("F__half22float2(f1)", 0, NAN, INFINITY << 32 | NAN, False),
]


class Judge(unittest.TestCase):
    def test_tolerances(self):
        for row, operand, ours, theirs, agrees in CASES:
            with self.subTest(row=row, operand=operand, theirs=hex(theirs)):
                self.assertEqual(not verdict_on(row, operand, ours, theirs).rows, agrees)

    def test_fast_math_has_its_own_bounds(self):
        for row in ("ff1 / f2", "fsqrtf(f1)"):
            self.assertFalse(verdict_on(row, 1, single(1), single(1, 1), fast_math=True).rows)
        self.assertTrue(verdict_on("ff1 * f2", 1, single(1), single(1, 1), fast_math=True).rows)

    def test_report(self):
        verdict = verdict_on("fldexpf(f1, i1)", 1.5, single(192), single(192, 1))
        self.assertEqual(
            suite.Outcome("math", "", Legend(), verdict).report(),
            "math: DIFFERS\n  one: ldexpf(f1, i1): differs in 1 samples\n"
            "    sample 1, f1 = 1.5 (0x3fc00000), i1 = 0x7: cusim 192 (0x43400000), "
            "reference 192.000015 (0x43400001), 1 ulps apart",
        )

    def test_what_is_in_no_row_still_counts(self):
        listing = [
            "call\t3\tcudaFree\terrors.cu:9\t1\t0",
            "element\t2\tsheet_one\ttext\t0\t0x1\t0x2",
            "stop\t4\tthe runs part ways",
        ]
        self.assertEqual(len(judge(listing, Legend.parse("=f1 0\n#sheet_one\nx0\n")).others), 3)


if __name__ == "__main__":
    unittest.main()
