"""NVIDIA's nvcc accepts the feature programs too. They are not run: that needs a GPU."""

import sys
import unittest

import builds
import support

# These show that cusim accepts more than CUDA 13 does.
CUSIM_ONLY = {"removed_api.cu"}


class WithNvcc(support.TestCase):
    def test_features_compile(self):
        flags = [*builds.COMMON_FLAGS, "--extended-lambda", "-ptx", "-o", self.scratch / "out.ptx"]
        flags.append("-arch=sm_90a")
        for source in builds.sources("features"):
            if source.name not in CUSIM_ONLY:
                with self.subTest(source.name):
                    done = support.run(support.find_nvcc(), *flags, source, timeout=600)
                    self.assertEqual(done.returncode, 0, done.stderr)


if __name__ == "__main__":
    if not support.find_nvcc():
        print("skipped: NVIDIA's nvcc is not on PATH")
        sys.exit(support.MESON_SKIP)
    unittest.main()
