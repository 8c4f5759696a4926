"""The language tests and the benchmarks agree with nvcc's PTX."""

import unittest

import traces
from support import ROOT, TestCase, cusim, glob

# Bit for bit, but for what expf gives. Each side's is within 2 ulps, and then there is a division.
TOLERANCES = {"softmax": ["--ulp", 8]}
TEXTBOOK = ("saxpy", "stencil", "mandelbrot", "matmul", "reduce", "scan", "histogram", "softmax")


class Programs(TestCase):
    def agree(self, sources, *arguments):
        self.assertEqual(len(sources), 8)
        for source in sources:
            with self.subTest(source.stem):
                options = TOLERANCES.get(source.stem, [])
                words = ["--reference", "ptx", *options, source, "--", *arguments]
                done = cusim("diff", *words, timeout=800)
                self.assertEqual(done.returncode, 0, done.stdout + done.stderr)
                self.assertNotRegex(done.stdout, "exits with")
                self.assertIn("within the tolerance" if options else "bit for bit", done.stdout)

    def test_language(self):
        self.agree(glob(ROOT / "tests/programs/language", "*.cu"))

    def test_what_a_library_writes_is_recorded_before_the_next_launch(self):
        source = (ROOT / "tests/libs/programs/cublas_with_kernels.cu").read_text()
        words = ["diff", "--reference", "ptx", self.write("a.cu", source), "-lcublas"]
        done = cusim(*words, timeout=800)
        self.assertRegex(done.stdout, "(?s)only if a kernel is launched after it.*bit for bit")
        self.assertEqual(done.returncode, 0, done.stderr)
        self.write(
            "a.cu",
            "#ifdef __CUSIM__\n#define ONE 1\n#else\n#define ONE 2\n#endif\n"
            + source.replace("one = 1", "one = ONE"),
        )
        done = cusim(*words, timeout=800)
        self.assertRegex(done.stdout, "(?s)launch 2, negate.*earlier call of a library")
        self.assertEqual(done.returncode, 1, done.stderr)

    def test_benchmarks(self):
        self.agree([ROOT / "bench/kernels" / f"{name}.cu" for name in TEXTBOOK], 0.01)


if __name__ == "__main__":
    traces.require_nvcc()
    unittest.main()
