"""A mistake with tensor cores is reported, or gives wrong data, and its twin does neither."""

import re
import unittest
from pathlib import Path

import builds
import support
from findings import assert_finds, check, marks_in

MISTAKES, FAULTS = (
    Path(__file__).resolve().with_name(name) for name in ("mistakes.cu", "faults.cu")
)
TEXT = MISTAKES.read_text()


def kernels_in(text):
    return re.findall(r"^KERNEL\((\w+)", text, re.MULTILINE)


KERNELS = kernels_in(TEXT)
SPOILED = kernels_in(TEXT.partition("Mistakes that leave the data right")[0])

EXPLANATIONS = {
    "no_wait": "uses an accumulator of a wgmma that is still in flight.* no wgmma.wait_group has",
    "no_commit": "not committed to a group",
    "refills_too_soon": "write of shared b.* read by a wgmma that block",
    "overwrites_sum": "overwrites an accumulator",
    "overwrites_factor": "overwrites a register of A",
    "no_first_fence": "no wgmma.fence before it",
    "no_fence_after_write": "no wgmma.fence since its accumulators were written",
    "no_fence_after_read": "no wgmma.fence since its accumulators were read",
    "no_proxy_fence": "no fence.proxy.async in between; wgmma needs one",
}


def verdicts(done):
    return dict(line.split() for line in done.stdout.splitlines())


class Plain(unittest.TestCase):
    def run_on(self, engine, level, *arguments):
        env = {"CUSIM_ENGINE": engine, "CUSIM_VERBOSE": 1}
        done = support.run(builds.built(MISTAKES, level), *arguments, env=env)
        self.assertEqual(done.returncode, 0, done.stderr)
        return done

    def test_missing_waits_give_wrong_data(self):
        for engine in support.ENGINES:
            with self.subTest(engine):
                got = verdicts(self.run_on(engine, "-O2"))
                self.assertEqual([name for name in SPOILED if got[name] != "wrong"], [])

    def test_twins_give_right_data(self):
        for level in builds.LEVELS:
            for engine in support.ENGINES:
                with self.subTest(level=level, engine=engine):
                    got = verdicts(self.run_on(engine, level, "fixed"))
                    self.assertEqual(got, dict.fromkeys(KERNELS, "right"))

    def test_all_keep_the_loops_engine(self):
        log = self.run_on("loops", "-O2", "fixed").stderr
        self.assertEqual(
            re.findall(r"^cusim: (\w+).*>>> runs on loops", log, re.MULTILINE), KERNELS
        )

    def test_faults_are_reported_by_every_run(self):
        program = builds.built(FAULTS, "-O2")
        marks = [
            (number, *match.groups())
            for number, line in enumerate(FAULTS.read_text().splitlines(), 1)
            if (match := re.search(r"; +// ([a-z-]+): (.*)", line))
        ]
        self.assertEqual(len(marks), len(kernels_in(FAULTS.read_text())))
        for env in [*({"CUSIM_ENGINE": name} for name in support.ENGINES), {"CUSIM_CHECK": "all"}]:
            for index, (line, kind, words) in enumerate(marks):
                with self.subTest(line=line, **env):
                    done = support.run(program, index, env=env)
                    self.assertRegex(done.stderr, rf"faults.cu:{line}:(\d+:)? error: {kind}: ")
                    if env.get("CUSIM_ENGINE") != "threads":
                        self.assertIn(words, done.stderr)
                    self.assertNotEqual(done.returncode, 0)
                    done = support.run(program, index, "fixed", env=env)
                    self.assertEqual((done.returncode, done.stderr), (0, ""))


class Checked(unittest.TestCase):
    def test_mistakes_are_found_and_twins_are_silent(self):
        for level in builds.LEVELS:
            for seed in range(3):
                with self.subTest(level=level, seed=seed):
                    program = builds.built(MISTAKES, level)
                    assert_finds(marks_in(MISTAKES), program, seed=seed)
                    done = assert_finds(set(), program, "fixed", seed=seed)
                    self.assertEqual(verdicts(done), dict.fromkeys(KERNELS, "right"))

    def test_a_finding_names_what_is_missing(self):
        texts = [" ".join(each.text) for each in check(builds.built(MISTAKES, "-O2"))[1]]
        for kernel, explanation in EXPLANATIONS.items():
            with self.subTest(kernel):
                own = [text for text in texts if re.search(rf"\b{kernel}<<<", text)]
                self.assertRegex("\n".join(own), explanation)


@unittest.skipUnless(support.find_nvcc(), "NVIDIA's nvcc is not on PATH")
class InNvccsPtx(support.TestCase):
    def test_the_same_holds(self):
        program = self.scratch / "mistakes"
        flags = ["-arch=compute_90a", "-code=compute_90a", "-std=c++17", "-lineinfo"]
        done = support.run(support.find_nvcc(), *flags, MISTAKES, "-o", program)
        self.assertEqual(done.returncode, 0, done.stderr)
        got = verdicts(support.cusim("run", program))
        self.assertEqual([name for name in SPOILED if got[name] != "wrong"], [])
        done = assert_finds(set(), program, "fixed")
        self.assertEqual(verdicts(done), dict.fromkeys(KERNELS, "right"))
        # nvcc gives these new values registers of their own.
        renamed = {"overwrites_sum", "overwrites_factor", "no_fence_after_write"}
        named = set(re.findall(r"note: in (\w+)<<<", check(program)[0].stderr))
        self.assertLessEqual(set(kernels_in(TEXT.partition("What is right")[0])) - renamed, named)


if __name__ == "__main__":
    unittest.main()
