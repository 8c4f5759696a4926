"""The ptx reference of a program of several files, as NVIDIA's nvcc compiles it."""

import shutil
import sys
import unittest

import support
from ptx_support import MODULES, record_reference


class Reference(support.TestCase):
    def test_modules_assemble(self):
        for name in ("calls.ptx", "fusion.ptx", "variables.ptx"):
            with self.subTest(name):
                flags = ["-arch=sm_90", "-cubin", "-w", "-o", self.scratch / "out"]
                done = support.run(support.find_nvcc(), *flags, MODULES / name)
                self.assertEqual(done.returncode, 0, done.stderr)

    def test_several_files(self):
        sources = shutil.copytree(MODULES.parent / "reference", self.scratch / "it's é")
        for flags, across in (
            (["--default-stream", "per-thread"], 0),
            (["-rdc=true", "-DLINKED", "-G"], 111),
        ):
            with self.subTest(flags):
                files = [sources / "main.cu", sources / "library.cu"]
                done = record_reference(self.scratch / "trace", *files, *flags)
                self.assertEqual(done.returncode, 0, done.stderr)
                self.assertIn(f"cudaSuccess 5 2 2 {across} 384\n", done.stdout)


if __name__ == "__main__":
    if not support.find_nvcc():
        print("skipped: NVIDIA's nvcc is not on PATH")
        sys.exit(support.MESON_SKIP)
    unittest.main()
