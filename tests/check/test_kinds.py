"""The checker reports exactly the marked lines of the programs in kinds/."""

import os
import re
import unittest
from unittest import mock

import builds
import support
from findings import assert_finds, marks_in

KINDS = support.ROOT / "tests" / "check" / "kinds"

NANS_TOLD = (
    "nan: block (1,0,0) thread (5,0,0) computes 3e+38 * 7 in float, which gives inf",
    "computes 0 / 0 in double, which gives nan",
    "computes sqrt(-1) in double, which gives nan",
    "computes -inf - -inf in float, which gives nan",
    "converts 70000 to half, which gives inf",
    "converts 500 to fp8 e4m3, which gives nan",
    "multiplies matrices with elements as large as 300 and 200, and adds 0 in half",
)


class Kinds(support.TestCase):
    def assert_cases(self, name, *flags, seeds=(0,)):
        source = KINDS / name
        for level in builds.LEVELS:
            for seed in seeds:
                with self.subTest(level=level, seed=seed):
                    program = builds.built(source, level, *flags)
                    done = assert_finds(marks_in(source), program, seed=seed)
                    self.assertEqual(done.stdout, "cudaSuccess\n")

    def test_bounds(self):
        self.assert_cases("bounds.cu")

    def test_insides(self):
        self.assert_cases("insides.cu")

    def test_helpers(self):
        self.assert_cases("helpers.cu")

    def test_promises(self):
        self.assert_cases("promises.cu", seeds=range(3))

    def test_values(self):
        self.assert_cases("values.cu", seeds=range(2))

    def test_masks(self):
        self.assert_cases("masks.cu")

    def test_results(self):
        source = KINDS / "results.cu"
        program = builds.built(source, "-O2")
        assert_finds(set(), program, "fixed")
        done = assert_finds(marks_in(source), program)
        self.assertRegex(
            done.stderr,
            r"error: uninitialized: read of element 104 of .*\n.*\n.*\n.*in global memory here\n"
            r".*note: this copy takes the result to the host, from byte 416 .*\n.*\n.*in scale<<<",
        )
        self.assertRegex(
            done.stderr, r"decides a branch here, in .* \(104,0,0\) of decide\n.*\n.*in square<<<"
        )

    def test_nans(self):
        source = KINDS / "nans.cu"
        for flags in ["-O2"], ["-G"], ["-O2", "--use_fast_math"]:
            program = builds.built(source, "-arch=sm_90a", *flags)
            with self.subTest(flags=flags), mock.patch.dict(os.environ, CUSIM_NANS="1"):
                told = assert_finds(marks_in(source), program).stderr
                for text in NANS_TOLD:
                    self.assertIn(text, told)
        assert_finds(set(), program)

    def test_races(self):
        self.assert_cases("races.cu", seeds=range(6))

    def test_links(self):
        source = KINDS / "links.cu"
        told = assert_finds(marks_in(source), builds.built(source, "-O2")).stderr
        lines = source.read_text().splitlines()
        notes = re.findall(r"links.cu:(\d+):\d+: note: \w+ block (sets|reads) the flag", told)
        self.assertEqual(
            [lines[int(number) - 1].split("// ")[-1] for number, _ in notes], 3 * ["sets", "reads"]
        )
        advised = re.findall(r"reads the flag here(; it needs)?", told)
        self.assertEqual([bool(advice) for advice in advised], [True, True, False])

    def test_host(self):
        self.assert_cases("host.cu", seeds=range(4))

    def test_host_accesses(self):
        self.assert_cases("host_accesses.cu")

    def test_host_accesses_under_the_screen(self):
        source = KINDS / "host_accesses.cu"
        with mock.patch.dict(os.environ, CUSIM_ENGINE="loops"):
            assert_finds(marks_in(source), builds.built(source, "-O2"))

    def test_host_strays(self):
        self.assert_cases("host_strays.cu")

    def test_host_threads(self):
        self.assert_cases("host_threads.cu", "-std=c++20")

    def test_openmp(self):
        self.assert_cases("host_openmp.cu", "-Xcompiler", "-fopenmp")

    def test_threads_that_meet_out_of_sight(self):
        sources = [KINDS / "unseen.cu", KINDS / "unseen.cpp"]
        assert_finds(marks_in(*sources), self.build(*sources))

    def test_relocatable_cxx20(self):
        sources = [KINDS / "linked.cu", KINDS / "linked_library.cu"]
        for level in builds.LEVELS:
            with self.subTest(level=level):
                program = self.build("-std=c++20", "-rdc=true", level, *sources)
                assert_finds(marks_in(*sources), program)

    def test_faults_that_end_a_kernel(self):
        source = KINDS / "fatal.cu"
        marks = sorted(marks_in(source), key=lambda mark: mark[2])
        for level in builds.LEVELS:
            for number, mark in enumerate(marks):
                with self.subTest(level=level, mark=mark):
                    assert_finds({mark}, builds.built(source, level), str(number))

    def test_kernel_in_c(self):
        source = KINDS / "unchecked.c"
        done = assert_finds(marks_in(source), self.build(source))
        self.assertEqual(done.stdout, "3\n")
        self.assertIn("-x cu", done.stderr)


if __name__ == "__main__":
    unittest.main()
