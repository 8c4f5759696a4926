"""cuRAND, against what NVIDIA's host generator and NVIDIA's header, built for the host, gave.

With the argument `Record`, and a toolkit, it asks those again.
"""

import unittest
from pathlib import Path

import findings
import support

PROGRAMS = Path(__file__).parent / "programs"

# From cuRAND 10.4.0. A row has a checksum of the exact values, and a sum of the others.
CALLS = """
101-100 8d91b4dc -48.9841
101-103 8a985e30 28.2983
121-100 f8493038 -0.4507
121-103 28217c94 12.2639
161-100 76f6b80c 34.1431
161-103 1d6ca86e 23.5145
"""
DRAWS = """
XORWOW d90a0f11 86.4433
MRG32k3a a6352c1d 63.7469
Philox 9aa472d4 69.4585
"""


class Case(support.TestCase):
    def assert_prints(self, done, expected):
        self.assertEqual((done.returncode, done.stderr), (0, ""))
        got, expected = (
            [line.split() for line in text.strip().splitlines()] for text in (done.stdout, expected)
        )
        self.assertEqual([row[:2] for row in got], [row[:2] for row in expected])
        for ours, theirs in zip(got, expected):
            self.assertAlmostEqual(float(ours[2]), float(theirs[2]), delta=0.002)


class Curand(Case):
    def test_the_host_api_gives_nvidias_values(self):
        program = self.build("-O1", PROGRAMS / "curand_calls.c", "-lcurand")
        self.assert_prints(support.run(program, "host"), CALLS)
        self.assert_prints(support.run(program, "device"), CALLS)

    def test_the_device_api_gives_nvidias_values(self):
        program = self.build(PROGRAMS / "curand_draws.cu")
        for engine in support.ENGINES:
            self.assert_prints(support.run(program, env={"CUSIM_ENGINE": engine}), DRAWS)
        self.assert_prints(support.cusim("check", program), DRAWS)
        self.assertEqual(
            support.cusim("run", "--engine=loops", "--verbose", program).stderr.count("on loops,"),
            12,
        )

    def test_distributions_mistakes_and_what_is_lacking(self):
        source = PROGRAMS / "curand_uses.cu"
        program = self.build(source, "-lcurand")
        done = support.cusim("run", "--engine=loops", "--verbose", program, "--", "poisson")
        self.assertEqual(done.stdout, "111" * 7)
        self.assertEqual(done.stderr.count("runs on loops,"), 7)
        findings.assert_finds(findings.marks_in(source), program, "bugs")
        for case, feature in (
            ("twister", r"the Mersenne twister \(curandCreateGenerator\)"),
            ("twister_constants", "curandMakeMTGP32Constants"),
            ("sobol", r"Sobol sequences \(curand_init\)"),
        ):
            done = support.run(program, case)
            self.assertEqual(done.returncode, 69)
            self.assertRegex(done.stderr, rf"curand_uses.cu:\d+.*does not support {feature}")


class Record(Case):
    def test_the_values_are_nvidias(self):
        nvcc = support.find_nvcc()
        root = Path(nvcc or "/").resolve().parent.parent
        library = next(root.glob("lib*/libcurand.so"), None)
        if not library:
            self.skipTest("needs NVIDIA's cuRAND")
        program, folder = self.scratch / "program", library.parent
        for compiler, name, expected in (
            (["cc", "-xc"], "curand_calls.c", CALLS),
            (["c++", "-xc++"], "curand_draws.cu", DRAWS),
        ):
            libraries = (f"-L{folder}", f"-Wl,-rpath,{folder}", "-lcurand", "-lcudart", "-lm")
            done = support.run(
                *compiler, "-w", "-I", root / "include", PROGRAMS / name, *libraries, "-o", program
            )
            self.assertEqual(done.returncode, 0, done.stderr)
            self.assert_prints(support.run(program, "host", timeout=600), expected)


if __name__ == "__main__":
    unittest.main(defaultTest="Curand")
