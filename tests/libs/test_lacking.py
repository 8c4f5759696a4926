"""A program may name what cusim lacks, and ends with its name if it reaches it."""

import re
import unittest
from pathlib import Path

import support

SOURCE = Path(__file__).parent / "programs" / "lacking.cu"


class Lacking(support.TestCase):
    def test_only_what_is_reached_is_refused(self):
        program = self.build(SOURCE, "-lcublas", "-lcusolver", "-lnccl", "-lcudnn", "-lnppc")
        done = support.cusim("check", program, "--", 0)
        self.assertEqual((done.returncode, done.stdout, done.stderr), (0, "PASS\n", ""))
        lines = SOURCE.read_text().splitlines()
        cases = [(n, re.search(r"// (\d+): (.*)", line)) for n, line in enumerate(lines, 1)]
        cases = [(number, *found.groups()) for number, found in cases if found]
        self.assertEqual(len(cases), 5)
        for line, case, feature in cases:
            for setting in ({}, {"CUSIM_CHECK": "all"}):
                with self.subTest(feature, **setting):
                    done = support.run(program, case, env=setting)
                    self.assertEqual(done.returncode, 69)
                    said = f"error: unsupported: cusim does not support {re.escape(feature)}"
                    self.assertRegex(done.stderr, rf"lacking.cu:{line}(:\d+)?: {said}")

    def test_c_gets_the_headers_that_it_must_have(self):
        headers = ("cudnn.h", "nccl.h", "nvJitLink.h", "nvvm.h", "cusolverSp.h", "cublasXt.h")
        text = "".join(f"#include <{name}>\n" for name in headers)
        self.write(
            "a.c", text + "int main(int n, char **v) { return n > 1 && cudnnGetVersion(); }\n"
        )
        program = self.build("a.c", "-Xcompiler", "-Wall,-Werror", "-lcudnn")
        self.assertEqual(support.run(program).returncode, 0)
        done = support.run(program, "reach")
        self.assertEqual(done.returncode, 69)
        self.assertIn(
            "a.c:7: error: unsupported: cusim does not support cudnnGetVersion", done.stderr
        )


if __name__ == "__main__":
    unittest.main()
