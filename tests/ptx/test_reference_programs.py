"""Self-checking programs pass as the ptx reference: NVIDIA's headers, compiler and math library."""

import sys
import unittest

import support
from ptx_support import reference_failure

# Optimising, nvcc splits a loop of `reconvergence` in two, and so its lanes too.
PROGRAMS = {
    "clean/device_arithmetic": [],
    "clean/spin_lock_in_warp": [],
    "features/async_barriers": ["-arch=sm_90"],
    "features/clusters": ["-arch=sm_90a"],
    "features/cxx_language": ["--extended-lambda"],
    "features/cxx_variables": [],
    "features/fast_math": [],
    "features/groups_collectives": [],
    "features/inline_ptx": [],
    "features/math_intrinsics": [],
    "features/reconvergence": ["-G"],
    "features/scoped_atomics": [],
    "features/small_floats": [],
    "features/tensor_copies": ["-arch=sm_90a"],
    "features/thread_builtins": [],
}


class Programs(support.TestCase):
    def test_pass(self):
        for name, flags in PROGRAMS.items():
            with self.subTest(name):
                source = support.ROOT / f"tests/programs/{name}.cu"
                self.assertEqual(reference_failure(self.scratch / "trace", source, *flags), "")

    def test_a_copy_lands_at_its_wait(self):
        source = self.write(
            "late.cu",
            """#include <cuda_pipeline.h>
            __device__ int sent = 7, seen[2];
            __global__ void k() {
                __shared__ int cell;
                cell = 0;
                __syncthreads();
                __pipeline_memcpy_async(&cell, &sent, sizeof cell);
                __pipeline_commit();
                seen[0] = *(volatile int *)&cell;
                __pipeline_wait_prior(0);
                seen[1] = *(volatile int *)&cell;
            }
            int main() {
                int got[2] = {};
                k<<<1, 1>>>();
                cudaMemcpyFromSymbol(got, seen, sizeof got);
                return got[0] == 7 || got[1] != 7;
            }""",
        )
        self.assertEqual(reference_failure(self.scratch / "trace", source, "-arch=sm_90"), "")

    def test_failure_is_seen(self):
        source = self.write("fails.cu", "int main() { return 1 + cudaDeviceSynchronize(); }")
        self.assertIn("exited with 1", reference_failure(self.scratch / "trace", source))


if __name__ == "__main__":
    if not support.find_nvcc():
        print("skipped: NVIDIA's nvcc is not on PATH")
        sys.exit(support.MESON_SKIP)
    unittest.main()
