"""Every engine gives the threads engine's bits on random kernels, and both checkers agree."""

import functools
import random
import re
import unittest
from dataclasses import replace

import support
from compare import Trial, log_problem
from findings import compare_checkers
from kernels import Statement, program_text
from statements import kernel_draw


class Agreement:
    maxDiff = None

    def test_engines_agree(self):
        failures = Trial().failures([kernel_draw(self.seed, n) for n in range(self.count)])
        advice = f"tests/random/compare.py --seed {self.seed} --only N --shrink --write small.cu"
        self.assertEqual("\n".join(map(str, failures)), "", f"\nTo study kernel N: {advice}")


class Few(Agreement, unittest.TestCase):
    seed, count = 1, 24


class Many(Agreement, unittest.TestCase):
    seed, count = 2, 80


@unittest.skipUnless(support.find_nvcc(), "NVIDIA's nvcc is not on PATH")
class ThroughPtx(support.TestCase):
    def outputs(self, verb, program, *options):
        done = support.cusim(verb, *options, program, timeout=900)
        self.assertEqual(
            set(re.findall(r": error: ([\w-]+):", done.stderr)) - {"warp-mask"}, set(), done.stderr
        )
        return dict(enumerate(done.stdout.splitlines()))

    def test_every_form_agrees_with_the_unoptimised_one(self):
        count = 16
        source = self.write("random.cu", program_text([kernel_draw(4, n) for n in range(count)]))
        for name, flags in (("full", []), ("quick", ["-Xptxas", "-O0"])):
            command = [
                support.find_nvcc(),
                "-std=c++17",
                "-w",
                "-lineinfo",
                "-arch=compute_90",
                *flags,
            ]
            support.run(*command, source, "-o", self.scratch / name, timeout=900).check_returncode()
        wanted = self.outputs("run", self.scratch / "quick", "--engine", "fibers")
        self.assertEqual(len(wanted), count)
        for verb, *options in (["run"], ["run", "--engine", "fibers"], ["check"]):
            got = self.outputs(verb, self.scratch / "full", *options)
            self.assertEqual([n for n in wanted if got.get(n) != wanted[n]], [], (verb, options))


def with_race(kernel, rng):
    """Its text, less one synchronisation, or else with two threads that share an output."""
    text = kernel.text().replace(kernel.name, kernel.name + "racy")
    waits = [found.span() for found in re.finditer(r"__sync(threads|warp)\(\);", text)]
    if not waits:
        return text.replace("hashes[gid] = hash;", "hashes[gid - (gid % 29 == 1)] = hash + gid;")
    start, end = rng.choice(waits)
    return text[:start] + ";" + text[end:]


class Verdicts:
    def test_checkers_agree_with_and_without_races(self):
        rng = random.Random(self.seed)
        kernels = [kernel_draw(self.seed, n) for n in range(self.count)]
        for kernel in kernels[:]:
            kernels.append(replace(kernel, name=kernel.name + "racy"))
            kernels[-1].text = functools.partial(str, with_race(kernel, rng))
        source = self.write("random.cu", program_text(kernels))
        done, passed = compare_checkers(self.build("-std=c++17", "-arch=sm_90", "-w", source))
        print(f"{sum(passed[: self.count])} of {self.count} passed, {sum(passed)} with the racy")
        self.assertEqual(len(passed), len(kernels))
        self.assertIn(True, passed)
        self.assertIn(": error: race: ", done.stderr)


class FewVerdicts(Verdicts, support.TestCase):
    seed, count = 5, 5


class ManyVerdicts(Verdicts, support.TestCase):
    seed, count = 6, 40


class Generator(support.TestCase):
    def test_kernels_are_race_free_and_in_bounds(self):
        source = self.write("random.cu", program_text([kernel_draw(3, n) for n in range(12)]))
        done = support.cusim("check", "-std=c++17", "-w", source, timeout=900)
        self.assertEqual(len(done.stdout.splitlines()), 12, done.stderr)
        # They do shuffle from lanes that take no part, to which every engine must answer zero.
        self.assertEqual(set(re.findall(r": error: ([\w-]+):", done.stderr)) - {"warp-mask"}, set())

    def test_a_difference_is_found_and_shrunk(self):
        kernel = kernel_draw(1, 0)
        culprit = Statement("hashes[gid] = (size_t)&hash ^ clock64();")
        kernel.functions[-1].body[1:] = [Statement("{", [Statement("hash++;"), culprit], "}")]
        trial = Trial(engines=["fibers"])
        (failure,) = trial.failures([kernel_draw(1, 1), kernel])
        self.assertRegex(str(failure), r"^seed1_kernel0_: fibers: differs: hashes\[\d+\] is 0x")
        text = trial.shrink(failure).kernel.text()
        self.assertIn("clock64", text)
        self.assertNotIn("hash++", text)

    def test_a_kernel_that_stops_does_not_hide_the_next(self):
        kernels = [kernel_draw(1, n) for n in range(3)]
        for kernel, line in zip(kernels, ["__trap();", "", "*(int *)8 = 1;"]):
            kernel.functions[-1].body[:] = [Statement(line)]
        found = [(f.kernel.name, f.kind) for f in Trial(engines=[]).failures(kernels)]
        self.assertEqual(found, [("seed1_kernel0_", "stopped"), ("seed1_kernel2_", "stopped")])

    def test_a_fallback_is_a_failure(self):
        kernel = kernel_draw(1, 0)
        lines = [f"cusim: {kernel.name}<<<1, 1>>> runs on fibers, with 1 worker"]
        self.assertEqual(log_problem(kernel, "loops", lines).kind, "fell back")
        self.assertEqual(log_problem(kernel, "loops", []).kind, "unexpected messages")


if __name__ == "__main__":
    unittest.main()
