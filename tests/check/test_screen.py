"""With the screen forced on, a program gives the findings and the output that it does without."""

import random
import re
import unittest
from dataclasses import replace

import builds
import kernels
import oracle
import support
from findings import compare_checkers

HERE = support.ROOT / "tests" / "check"


class Cases(support.TestCase):
    def test_passes_what_is_right_and_nothing_else(self):
        done, passed = compare_checkers(builds.built(HERE / "screen.cu", "-O2"))
        expected = re.findall(r"^expect: (.*)", done.stderr, re.MULTILINE)
        self.assertGreater(len(expected), 50)
        self.assertEqual(passed, [verdict == "passes" for verdict in expected], done.stderr)

    def test_a_thread_that_has_queued_nothing_yet_is_company(self):
        done, _ = compare_checkers(builds.built(HERE / "screen_threads.cu", "-O2"))
        self.assertEqual(done.returncode, 0)

    def test_another_seed_keeps_its_order_of_atomics(self):
        done, passed = compare_checkers(builds.built(HERE / "screen.cu", "-O2"), "no-spin", seed=3)
        self.assertIn(True, passed)
        self.assertRegex(done.stderr, "hash_table<.*because the seed may change what it computes")


def with_shared_written(kernel):
    """The screen doubts any read of what is unwritten, and would then have no race to miss."""
    fill = kernels.Access("write", "shared", kernels.Partner(), kernel.slot_size, 0)
    return replace(kernel, statements=(fill, *kernel.statements))


class Mutants:
    def test_races_get_the_same_verdicts(self):
        rng = random.Random(self.seed)
        drawn = [
            with_shared_written(kernels.race_free(rng, with_flags=n % 6 == 5))
            for n in range(self.count)
        ]
        drawn += [kernels.mutant_of(each, rng) for each in drawn * 2]
        source = self.write("generated.cu", kernels.program_of(drawn)[0])
        _, passed = compare_checkers(self.build("-std=c++17", "-I", HERE / "kinds", source))
        are_clean = [oracle.judge(kernel) == oracle.Verdict() for kernel in drawn]
        print(f"of {len(drawn)} kernels, {sum(are_clean)} are clean and {sum(passed)} passed")
        self.assertEqual(len(passed), len(drawn))
        self.assertEqual([n for n, passes in enumerate(passed) if passes > are_clean[n]], [])
        self.assertGreater(sum(passed), sum(are_clean) / 4)
        self.assertIn(False, are_clean)


class Few(Mutants, support.TestCase):
    seed, count = 1, 12


class Many(Mutants, support.TestCase):
    seed, count = 2, 100


if __name__ == "__main__":
    unittest.main()
