"""Textures and surfaces, on each engine, under the checker, gdb and cusim diff."""

import re
import shutil
import unittest
from pathlib import Path

import builds
import support
from findings import assert_finds, marks_in

MODES, MISTAKES, DRIVER = (
    Path(__file__).resolve().with_name(f"{name}.cu") for name in ("modes", "mistakes", "driver")
)
FLAGS = ("-O2", "--extended-lambda")
SETTINGS = [{"CUSIM_DEVICES": 2, "CUSIM_ENGINE": engine} for engine in support.ENGINES]
SETTINGS.append({"CUSIM_DEVICES": 2, "CUSIM_CHECK": "all"})


class Modes(support.TestCase):
    def test_engines_and_checker_agree(self):
        program = builds.built(MODES, *FLAGS)
        expected = assert_finds(set(), program).stdout
        self.assertIn("PASS", expected)
        for engine in support.ENGINES:
            with self.subTest(engine):
                env = {"CUSIM_ENGINE": engine, "CUSIM_VERBOSE": 1}
                done = support.run(program, "errors", env=env)
                self.assertEqual(done.stdout, expected)
                self.assertEqual(set(re.findall(r">>> runs on (\w+)", done.stderr)), {engine})

    def test_driver_api(self):
        done = assert_finds(set(), builds.built(DRIVER, "-O2", "-lcuda"))
        self.assertEqual(done.stdout, "PASS\n")

    @unittest.skipUnless(support.find_nvcc(), "needs nvcc")
    def test_diff_with_what_nvcc_makes(self):
        done = support.cusim("diff", "--reference", "ptx", "-arch=sm_90", *FLAGS, MODES)
        self.assertEqual(done.returncode, 0, done.stdout + done.stderr)

    @unittest.skipUnless(shutil.which("gdb"), "needs gdb")
    def test_gdb_steps_over_a_fetch(self):
        commands = ("break destroyed", "run fixed", "next", "print *out")
        options = [word for command in commands for word in ("-ex", command)]
        done = support.cusim("gdb", builds.built(MISTAKES, "-G"), "--", "--batch", *options)
        self.assertIn("$1 = 1\n", done.stdout, done.stderr)


class Mistakes(unittest.TestCase):
    def test_checker_finds_each_and_no_twin(self):
        for level in builds.LEVELS:
            with self.subTest(level):
                assert_finds(marks_in(MISTAKES), builds.built(MISTAKES, level))
                assert_finds(set(), builds.built(MISTAKES, level), "fixed")

    def test_faults_are_reported_by_every_run(self):
        for number, line in enumerate(MISTAKES.read_text().splitlines(), 1):
            for case, kind in re.findall(r"// (\d): (.*)", line):
                for env in SETTINGS:
                    with self.subTest(case=case, **env):
                        done = support.run(builds.built(MISTAKES, "-O2"), case, env=env)
                        self.assertNotEqual(done.returncode, 0)
                        self.assertRegex(
                            done.stderr, rf"mistakes.cu:{number}(:\d+)?: error: {kind}"
                        )

    def test_peer_access_opens_a_textures_memory(self):
        for env in SETTINGS:
            with self.subTest(**env):
                done = support.run(builds.built(MISTAKES, "-O2"), "6", env=env)
                self.assertEqual(done.returncode, 0, done.stderr)


if __name__ == "__main__":
    unittest.main()
