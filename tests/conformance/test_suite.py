"""Runs the suite. `test_suite.py ptx NAME` and `test_suite.py hardware NAME` compare one program
with that reference, `test_suite.py libdevice NAME` with ptx under --libdevice, and
`test_suite.py bundle` builds what a GPU's machine would."""

import sys
import unittest

import suite
import support


def trace_of(name):
    return suite.HARDWARE_TRACES / f"{name}.trace"


class Conformance(support.TestCase):
    program = ""

    def assert_agrees(self, reference, libdevice=None):
        outcome = suite.compare(
            support.COMMAND, self.program, str(reference), self.scratch, libdevice=libdevice
        )
        self.assertTrue(outcome.agrees, "\n" + outcome.report())
        return outcome

    def test_ptx(self):
        outcome = self.assert_agrees("ptx")
        if self.program == "fusion":
            self.assertEqual(outcome.fused_differently, suite.documented_patterns())
        if self.program == "math":  # so the reference did have NVIDIA's math library
            self.assertGreater(outcome.verdict.tolerated, 0)

    def test_libdevice(self):
        self.assert_agrees("ptx", "auto")

    def test_hardware(self):
        self.assertIn("recorded from gpu", self.assert_agrees(trace_of(self.program)).reference)
        sizes = (path.stat().st_size for path in support.glob(suite.HARDWARE_TRACES, "*"))
        self.assertLess(sum(sizes), suite.MOST_TRACE_BYTES)

    def test_bundle(self):
        directory = self.scratch / "for a gpu"
        done = support.run(suite.HERE / "run", "--bundle", directory)
        self.assertEqual(done.returncode, 0, done.stderr)
        done = support.run(directory / "record.sh", "--build-only", timeout=1500)
        self.assertEqual(done.returncode, 0, done.stderr)
        self.assertEqual(set(done.stdout.splitlines()), {f"{n}: built" for n in suite.PROGRAMS})


def reason_to_skip(kind):
    if kind != "hardware" and not support.find_nvcc():
        return "NVIDIA's nvcc is not on PATH"
    if kind == "hardware" and not trace_of(Conformance.program).exists():
        return f"no GPU has recorded {trace_of(Conformance.program)}; see docs/conformance.md"
    return None


if __name__ == "__main__":
    kind, Conformance.program = [*sys.argv[1:], ""][:2]
    if reason := reason_to_skip(kind):
        print(f"skipped: {reason}")
        sys.exit(support.MESON_SKIP)
    unittest.main(argv=[sys.argv[0], f"Conformance.test_{kind}"])
