"""The loops engine gives the reference engine's results, and says which kernels it leaves."""

import os
import platform
import re
import tempfile
import unittest
from pathlib import Path
from unittest import mock

import builds
import support

HERE = Path(__file__).resolve().parent
GANGS = HERE / "gangs.cu"
WAITS = HERE / "waits.cu"
PATTERNS = HERE / "patterns.cu"
BASELINE, AVX2, AVX512 = range(3)


def fallbacks(done):
    """Why each kernel that ran on fibers did."""
    pattern = r"^cusim: (\w+).*>>> runs on fibers.* and not on loops because (.*)$"
    return dict(re.findall(pattern, done.stderr, re.MULTILINE))


def run(program, *arguments, **env):
    """On loops from the first launch, unless another engine is named."""
    usual = {"CUSIM_VERBOSE": 1, "CUSIM_TIMEOUT": 300, "CUSIM_ENGINE": "loops"}
    return support.run(program, *arguments, env={**usual, **env})


class SameResults:
    source = None

    @classmethod
    def setUpClass(cls):
        cls.program = builds.built(cls.source, "-O2", "--all-forms")
        cls.expected = run(cls.program, CUSIM_ENGINE="threads").stdout.splitlines()

    def assert_right(self, done):
        self.assertEqual(done.returncode, 0, done.stderr)
        self.assertEqual(done.stdout.splitlines(), self.expected)

    def run_built_for(self, vectors):
        with tempfile.TemporaryDirectory() as directory:
            program = Path(directory) / "program"
            env = {"CUSIM_TEST_VECTORS": vectors}
            arguments = ["--all-forms", self.source, "-o", program]
            built = support.cusim("cc", *builds.COMMON_FLAGS, *arguments, env=env)
            self.assertEqual(built.returncode, 0, built.stderr)
            return run(program)

    def test_every_kernel_ends_well_and_writes(self):
        self.assertGreater(len(self.expected), 60)
        for line in self.expected:
            self.assertRegex(line, r"status 0, hash [1-9a-f]")

    def test_results_are_the_reference_engines(self):
        for workers in (1, 3):
            with self.subTest(workers=workers):
                self.assert_right(run(self.program, CUSIM_ENGINE="loops", CUSIM_WORKERS=workers))

    def test_a_build_for_any_cpu(self):
        done = self.run_built_for(BASELINE)
        self.assert_right(done)
        self.assertIn("runs on loops", done.stderr)

    @unittest.skipUnless(platform.machine() == "x86_64", "other CPUs have one set of vectors")
    def test_a_build_for_the_other_wide_vectors(self):
        has_avx512 = "avx512vl" in Path("/proc/cpuinfo").read_text()
        done = self.run_built_for(AVX2 if has_avx512 else AVX512)
        self.assert_right(done)
        # Code for vectors that this CPU lacks is compiled again.
        self.assertIn("runs on loops", done.stderr)


class Patterns(SameResults, unittest.TestCase):
    source = PATTERNS

    def test_all_stay_on_loops(self):
        self.assertEqual(fallbacks(run(self.program)), {})

    def test_a_fault_names_its_thread(self):
        for kernel in ("gathers", "walks"):
            with self.subTest(kernel):
                stderr = run(self.program, kernel, CUSIM_WORKERS=1).stderr
                self.assertIn("by block (1,0,0) thread (5,2,0)", stderr)
                self.assertNotIn("or by a later thread", stderr)


class Gangs(SameResults, unittest.TestCase):
    source = GANGS

    def test_it_says_what_it_leaves(self):
        marks = dict(re.findall(r"void (\w+)\(.*// on fibers: (.*)", GANGS.read_text()))
        reasons = fallbacks(run(self.program))
        self.assertEqual(reasons.keys(), marks.keys())
        for kernel, reason in marks.items():
            self.assertIn(reason, reasons[kernel])

    def test_seeded_and_checked_runs_stay_on_fibers(self):
        program = builds.built(builds.HERE / "clean" / "same_value_flag.cu", "-O2")
        for env, reason in (({"CUSIM_SEED": 1}, "seeded"), ({"CUSIM_CHECK": "all"}, "checked")):
            with self.subTest(reason):
                reasons = fallbacks(run(program, CUSIM_ENGINE="loops", **env))
                self.assertEqual(set(reasons.values()), {f"the run is {reason}"})


class Waits(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.program = builds.built(WAITS, "-O2")

    def run_on_loops(self, *arguments, **env):
        done = run(self.program, *arguments, **env)
        self.assertIn("runs on loops", done.stderr)
        self.assertEqual(fallbacks(done), {})
        return done

    def test_results_are_those_of_fibers(self):
        expected = run(self.program, CUSIM_ENGINE="fibers").stdout
        self.assertRegex(expected, r"\A(\w+: status 0, hash [1-9a-f].*\n){13,}\Z")
        for workers in (1, 3):
            with self.subTest(workers=workers):
                done = self.run_on_loops(CUSIM_WORKERS=workers)
                self.assertEqual((done.returncode, done.stdout), (0, expected), done.stderr)

    def test_deadlocks_are_reported_as_on_fibers(self):
        def report(done):
            # On fibers one thread waits for the grid, and on loops one gang.
            lines = [line for line in done.stderr.splitlines() if " runs on " not in line]
            return lines[:1] if "the_grid" in done.stdout else lines, done.stdout, done.returncode

        for name in re.findall(r"KERNEL\((stuck\w+)", WAITS.read_text()):
            with self.subTest(name):
                expected = report(run(self.program, name, CUSIM_ENGINE="fibers"))
                self.assertRegex(expected[0][0], "error: (mbarrier: )?deadlock")
                self.assertEqual(report(self.run_on_loops(name)), expected)

    def test_a_long_wait_for_a_thread_that_works_is_no_deadlock(self):
        done = self.run_on_loops("slow_but_sure")
        self.assertRegex(done.stdout, "status 0, hash [1-9a-f]", done.stderr)

    def test_a_failure_ends_blocks_that_only_meet_at_numbered_barriers(self):
        done = self.run_on_loops("fails_beside_a_slow_block", CUSIM_WORKERS=2)
        self.assertIn("status 719", done.stdout, done.stderr)


class Calls(unittest.TestCase):
    def compare(self, *flags):
        program = builds.built(HERE / "calls.cu", "-O2", *flags)
        expected, done = run(program, CUSIM_ENGINE="fibers").stdout, run(program)
        self.assertRegex(expected, r"\A(status 0, hash [1-9a-f].*\n){5}\Z")
        self.assertEqual((done.returncode, done.stdout), (0, expected), done.stderr)
        return fallbacks(done)

    def test_recursion_and_pointers_stay_on_loops(self):
        self.assertEqual(self.compare("--all-forms"), {})

    def test_they_do_in_a_form_that_is_made_at_run_time(self):
        with mock.patch.dict(os.environ, CUSIM_TEST_DEFER_FORMS="1"):
            self.assertEqual(self.compare(), {})

    def test_pointers_leave_it_if_one_may_name_a_function_that_waits(self):
        reasons = self.compare("-DWAITS")
        self.assertEqual(reasons.keys(), {"virtual_functions", "one_address"})
        self.assertIn("may name a function that waits", reasons["one_address"])


class Programs(unittest.TestCase):
    def test_only_a_kernel_that_locks_is_left(self):
        reasons = {}
        for source in builds.sources("language"):
            reasons.update(fallbacks(run(builds.built(source, "-O2"))))
        self.assertEqual(reasons, {"keepLargest": "the lanes of a warp may contend for a lock"})

    def test_ids_past_32_bits(self):
        done = run(builds.built(HERE / "huge_grid.cu", "-O2"), CUSIM_ENGINE="auto")
        self.assertEqual((done.returncode, done.stdout), (0, "PASS\n"), done.stderr)
        self.assertIn("runs on loops", done.stderr)


if __name__ == "__main__":
    unittest.main()
