"""The ptx reference of a program of several files, as NVIDIA's nvcc compiles it."""

import shutil
import sys
import unittest

import support
from ptx_support import MODULES, reference_failure


class Reference(support.TestCase):
    def test_modules_assemble(self):
        for name in ("calls.ptx", "fusion.ptx", "variables.ptx"):
            with self.subTest(name):
                flags = ["-arch=sm_90", "-cubin", "-w", "-o", self.scratch / "out"]
                done = support.run(support.find_nvcc(), *flags, MODULES / name)
                self.assertEqual(done.returncode, 0, done.stderr)

    def test_several_files(self):
        sources = shutil.copytree(MODULES.parent / "reference", self.scratch / "it's é")
        for flags in (["--default-stream", "per-thread"], ["-rdc=true", "-DLINKED", "-G"]):
            with self.subTest(flags):
                files = [sources / "main.cu", sources / "library.cu"]
                self.assertEqual(reference_failure(self.scratch / "trace", *files, *flags), "")


if __name__ == "__main__":
    if not support.find_nvcc():
        print("skipped: NVIDIA's nvcc is not on PATH")
        sys.exit(support.MESON_SKIP)
    unittest.main()
