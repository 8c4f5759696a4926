"""Every row of tensor-core instructions, on every engine and architecture, against matrix_model."""

import re
import unittest

import matrix_cases
import matrix_model
import support

# Each is an architecture and settings.
RUNS = [
    *((90, {"CUSIM_ENGINE": name}) for name in support.ENGINES),
    (90, {"CUSIM_CHECK": "all"}),
    (90, {"CUSIM_ENGINE": "fibers", "CUSIM_TEST_VECTORS": 0}),
    (89, {}),
    (70, {}),
]


def has_avx2():
    with open("/proc/cpuinfo") as info:
        return re.search(r"\bavx2\b", info.read())


class Instructions(support.TestCase):
    maxDiff = None

    def test_results(self):
        cases = matrix_cases.make_cases()
        text, data = matrix_cases.lay_out(cases)
        program, inputs = self.build(self.write("cases.cu", text)), self.write("in", data)
        narrower = [(90, {"CUSIM_ENGINE": "fibers", "CUSIM_TEST_VECTORS": 1})] if has_avx2() else []
        for architecture, env in RUNS + narrower:
            with self.subTest(architecture=architecture, **env):
                is_loops = env.get("CUSIM_ENGINE") == "loops"
                env = {**env, "CUSIM_ARCH": f"sm_{architecture}", "CUSIM_VERBOSE": int(is_loops)}
                done = support.run(program, inputs, self.scratch / "out", env=env)
                self.assertEqual(done.returncode, 0, done.stderr)
                self.assertNotRegex(done.stderr, "runs on fibers|runs on threads|warning")
                output = memoryview((self.scratch / "out").read_bytes())
                found = (matrix_cases.first_mismatch(case, output, architecture) for case in cases)
                self.assertEqual("\n".join(filter(None, found)), "")

    def test_the_model_on_sums_that_were_worked_out_on_paper(self):
        tiny = [(2.0**-12, 2.0**-13)] * 8  # each is a quarter of the last place of 1
        for architecture, pairs, c, expected in [
            (90, tiny, 1.0, 1 + 2.0**-22),  # two more bits are kept, so they add up
            (80, tiny, 1.0, 1.0),  # with one more they are lost
            (90, [(-(2.0**-12), 2.0**-13)], 1.0, 1 - 2.0**-24),  # the sum is cut toward zero
            (90, [(-(2.0**-13), 2.0**-13)], 1.0, 1.0),  # and so is each term
            (90, [(1.5, 1.5), *tiny], 0.0, 2.25 + 2.0**-22),  # a product is not normalized
            (70, [(1.0, 1.0), (-1.0, 1.0)], 2.0**-24, 0.0),  # c is one of the terms
        ]:
            with self.subTest(architecture=architecture, expected=expected):
                kinds = ("f32", "f16", "f16", "f32")
                self.assertEqual(matrix_model.dot("mma", architecture, kinds, pairs, c), expected)


if __name__ == "__main__":
    unittest.main()
