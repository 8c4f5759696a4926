"""Profiles programs in which a comment such as `// sectors=4` gives counts of its line."""

from __future__ import annotations

import re
import unittest
from pathlib import Path

import support
from profile_support import HERE, Json, ProfileTestCase


class Counts(ProfileTestCase):
    def assert_counts(self, source: Path, *args: object) -> dict[str, Json]:
        kernels = self.profile(*args)
        lines = [
            line
            for kernel in kernels.values()
            for line in kernel["lines"]
            if line["file"].endswith(source.name)
        ]
        expected, found = {}, {}
        for number, text in enumerate(source.read_text().splitlines(), 1):
            for name, value in re.findall(r"(\w+)=(\d+)", text.partition("// ")[2]):
                expected[number, name] = int(value)
                found[number, name] = sum(line[name] for line in lines if line["line"] == number)
        self.assertTrue(expected)
        wrong = {key: (found[key], value) for key, value in expected.items() if found[key] != value}
        self.assertEqual(wrong, {}, "(line, count): (found, expected)")
        return kernels

    def test_published_counters(self) -> None:
        source = HERE / "published.cu"
        by_threads = self.assert_counts(source, source, "--engine", "fibers")
        self.assertEqual(self.profile(source, "--engine", "loops"), by_threads)

    def test_a_debug_build_counts_as_an_optimised_one(self) -> None:
        self.assert_counts(HERE / "published.cu", HERE / "published.cu", "-G")

    @unittest.skipUnless(support.find_nvcc(), "needs nvcc")
    def test_the_ptx_of_nvcc(self) -> None:
        source, built = HERE / "published.cu", self.scratch / "built"
        done = support.run(support.find_nvcc(), "-lineinfo", "-arch=sm_90", source, "-o", built)
        self.assertEqual(done.returncode, 0, done.stderr)
        self.assert_counts(source, built)

    def test_accesses_are_merged_as_by_nvcc(self) -> None:
        self.assert_counts(HERE / "merged.cu", HERE / "merged.cu", "-std=c++17")

    def test_each_count_on_both_engines(self) -> None:
        source = HERE / "counted.cu"
        target = source, "-arch=sm_90"
        by_threads = self.assert_counts(source, *target, "--engine", "fibers", "--workers", 2)
        self.assertEqual(self.profile(*target, "--engine", "loops"), by_threads)
        shuffled = self.profile(*target, "--seed", 5, "--kernel", "lanes|calls")
        # A seed may change which of several equally bad requests is shown.
        for name in ("lanes", "calls"):
            self.assertEqual(shuffled[name]["totals"], by_threads[name]["totals"])
        kinds = {
            name: {warning["kind"] for warning in kernel["warnings"]}
            for name, kernel in by_threads.items()
        }
        self.assertIn("stray-double", kinds["arithmetic"])
        self.assertLessEqual({"atomic-collision", "divergence"}, kinds["lanes"])
        self.assertEqual(kinds["bulk"], {"divergence"})


if __name__ == "__main__":
    unittest.main()
