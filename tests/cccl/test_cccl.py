"""Thrust, CUB and libcu++ give right answers on every engine, and the checker sees through them.

CUSIM_TEST_CCCL_FLAGS adds flags, such as -G or the -I of another release.
"""

import os
import re
import shlex
import sys
import tempfile
import unittest
from pathlib import Path

import support
from findings import assert_finds, marks_in

HERE = Path(__file__).resolve().parent
FLAGS = shlex.split(os.environ.get("CUSIM_TEST_CCCL_FLAGS", ""))


def has_cccl():
    with tempfile.TemporaryDirectory() as directory:
        source = Path(directory, "probe.cpp")
        source.write_text("#include <thrust/version.h>\n")
        return "name a copy" not in support.cusim("cc", "-E", *FLAGS, source).stderr


class Programs(support.TestCase):
    def assert_passes(self, name, *flags, **checked):
        program = self.scratch / name
        flags = [*FLAGS, *flags, "--extended-lambda", "-o", program]
        done = support.cusim("cc", HERE / f"{name}.cu", *flags, timeout=1800)
        self.assertEqual(done.returncode, 0, done.stderr)
        engines = [{"CUSIM_ENGINE": engine} for engine in support.ENGINES]
        for env in [*engines, {"CUSIM_CHECK": "all", **checked}]:
            with self.subTest(env):
                done = support.run(program, env=env, timeout=900)
                self.assertEqual((done.returncode, done.stdout), (0, "PASS\n"), done.stderr)
                self.assertNotRegex(done.stderr, "error:|warning:")
        return program

    def test_thrust(self):
        self.assert_passes("thrust", CUSIM_SUPPRESSIONS=HERE / "races.suppressions")

    def test_libcudacxx(self):
        self.assert_passes("libcudacxx")

    def test_copies_need_their_waits(self):
        for architecture in "sm_80", "sm_90":
            with self.subTest(architecture):
                program = self.assert_passes("copies", f"-arch={architecture}")
                for engine in support.ENGINES:
                    done = support.run(program, "no-waits", env={"CUSIM_ENGINE": engine})
                    self.assertEqual(done.stdout, "PASS\n", engine)
                assert_finds(marks_in(HERE / "copies.cu"), program, "no-waits")

    def test_cub(self):
        program = self.assert_passes("cub", "-rdc=true")
        lines = enumerate((HERE / "cub.cu").read_text().splitlines(), 1)
        for number, line in lines:
            for kind in re.findall(r"// BUG: (\S+)", line):
                with self.subTest(kind):
                    done = support.cusim("check", program, "--", kind)
                    self.assertEqual(done.returncode, 66, done.stderr)
                    self.assertEqual(set(re.findall(r"error: (\S+):", done.stderr)), {kind})
                    self.assertIn(f"cub.cu:{number}:", done.stderr)


if __name__ == "__main__":
    if not has_cccl():
        print("skipped: there is no CUDA toolkit with CCCL, and CPATH names no copy")
        sys.exit(support.MESON_SKIP)
    unittest.main()
