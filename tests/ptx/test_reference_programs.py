"""Self-checking programs pass as the ptx reference: NVIDIA's headers, compiler and math library."""

import sys
import unittest

import support
from ptx_support import reference_failure

# Optimising, nvcc splits a loop of `reconvergence` in two, and so its lanes too.
PROGRAMS = {
    "clean/device_arithmetic": [],
    "clean/spin_lock_in_warp": [],
    "features/cxx_language": ["--extended-lambda"],
    "features/cxx_variables": [],
    "features/fast_math": [],
    "features/groups_collectives": [],
    "features/inline_ptx": [],
    "features/math_intrinsics": [],
    "features/reconvergence": ["-G"],
    "features/scoped_atomics": [],
    "features/small_floats": [],
    "features/thread_builtins": [],
}


class Programs(support.TestCase):
    def test_pass(self):
        for name, flags in PROGRAMS.items():
            with self.subTest(name):
                source = support.ROOT / f"tests/programs/{name}.cu"
                self.assertEqual(reference_failure(self.scratch / "trace", source, *flags), "")

    def test_failure_is_seen(self):
        source = self.write("fails.cu", "int main() { return 1 + cudaDeviceSynchronize(); }")
        self.assertIn("exited with 1", reference_failure(self.scratch / "trace", source))


if __name__ == "__main__":
    if not support.find_nvcc():
        print("skipped: NVIDIA's nvcc is not on PATH")
        sys.exit(support.MESON_SKIP)
    unittest.main()
