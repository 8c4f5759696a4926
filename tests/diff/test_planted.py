"""Differences planted behind __CUSIM__ are each located, and what is harmless is passed over."""

import os
import subprocess
import tempfile
import unittest
from pathlib import Path

import traces
from support import COMMAND, TestCase, cusim, run

PROGRAMS = traces.HERE / "programs"


def place(file, mark):
    lines = (PROGRAMS / file).read_text().splitlines()
    (number,) = (n for n, line in enumerate(lines, 1) if line.endswith(f"// {mark}"))
    return f"{file}:{number}: "


def at(mark):
    return place("planted.cu", mark)


NUDGE = "launch 3, nudge<float, unsigned int><<<(1,1,1), (1,1,1)>>>: out[2017] (f32) differs"
DIFFERENCES = {
    "ulp": [
        f"{at('nudge')}error: difference: {NUDGE}",
        "cusim      1.00000012  0x3f800001",
        "reference  1           0x3f800000",
        "1 ulp apart",
        f"{at('allocation')}note: that is byte 8068 of 12000 in device memory",
        "likely cause is a multiply-add",
        "the same under other seeds",
    ],
    "element": ["launch 3", "out[2017] (i32)", "cusim      -3  0xfffffffd", "-5  0xfffffffb"],
    "element --ulp 9 --atol 9": ["out[2017] (i32)"],
    "double --ulp 2": ["out[2017] (f64)", "0xc000000000000003", "3 ulps apart"],
    "half": ["out[2017] (f16)", "cusim      1.002  0x3c02", "2 ulps apart"],
    "zero": ["cusim      -0  0x80000000", "0 ulps apart", "the sign of a zero"],
    "subnormal": ["77 ulps apart", "one side flushes to zero"],
    "infinity --ulp 5": ["cusim      inf"],
    "member": ["scene.particles[4].position[2] (f32)", "1 element differs"],
    "pointer": ["scene.particles[2].next (pointer)", "byte 160 of scene.particles", "byte 120 of"],
    "end": ["where[0] (pointer)", "byte 32 of target", "byte 4 of target"],
    "end-timed": ["launch 1", "where[0] (pointer)"],
    "heap": ["where[0] (pointer)", "in no buffer", "byte 4 of target"],
    "like-address": ["numbers[0] (i32)", "2 elements differ"],
    "pitched": ["rows[792] (f32)"],
    "reallocated": ["launch 2", "out[9] (f64)", "1 ulp apart"],
    "halves": ["two_halves<<<", "weights[3] (f32)", "cusim      0.25"],
    "table": ["rows[][9] (f64)"],
    "swapped": ["b[0] (i32)", "1 element differs\n"],
    "swapped-table": ["rows[][9] (f64)", "1 element differs\n"],
    "opaque": ["memory[6] (u32)", "--type memory=f32"],
    "opaque --type memory=f32": ["memory[6] (f32)", "1 ulp apart"],
    "unwritten": ["kept[1] (i32)", "cusim seems never to have written it"],
    "variable": ["launch 2", "tally[5] (u32)", "in a variable, where 1 element differs\n"],
    "managed-variable": ["launch 2", "level (f32) differs"],
    "managed": ["out[3] (i32)", "in managed memory"],
    "pinned": ["out[3] (i32)", "in the host's memory"],
    "input": ["out[9] (i32)", "the host or a copy wrote it"],
    "unused": ["buffer1[11] (u32)", "the host or a copy wrote it"],
    "beside-times": ["sums[0] (i32)"],
    "sum": ["total[0] (f32)", "sum is order-dependent", "neither side is to blame"],
    "call": [
        f"{at('call')}error: difference: cudaMemset returns different codes, before the first",
        "cusim      cudaErrorInvalidValue (1)\n    reference  cudaSuccess (0)",
    ],
    "query": ["cudaDeviceGetAttribute returns different codes", "cudaErrorInvalidDevice"],
    "launch": [at("launch"), "the launch returns with different codes", "reference  cudaSuccess"],
    "fault": ["the kernel ends with different codes", "cudaErrorLaunchFailure"],
    "grid": ["part ways in launch 1", "cusim's launches fill<int><<<(2,1,1), (32,1,1)>>>"],
    "size": ["calls cudaMalloc for 9 bytes, and the reference's calls cudaMalloc for 8 bytes"],
    "crash": ["cusim's dies", "was killed (Aborted)", "giving up"],
    "exit": ["exits with 1 under cusim, and with 0 on the reference"],
    "nothing": ["error: the program launches no kernel, so no memory was compared"],
    "all-fault": ["error: every launch fails on both sides"],
}
AGREEMENTS = {
    "harmless": "on 8 launches",
    "harmless --seed 1": "not count: the bits of NaNs, the padding of structs, addresses outside",
    "in-function": "calls, which is not compared",
    "one-faults": "warning: 1 launch fails on both sides",
    # What the first nudge may do is not held against the second, which changes nothing.
    "ulp --ulp nudge=1": "1 value differs",
    "zero --ulp 1": "within the tolerance",
    "sum --rtol 1e-3": "within the tolerance",
    "opaque --type memory=f32 --ulp 1": "within the tolerance",
    "times": "2 values that come from a clock were left out",
    "tickets --engine threads": "ticket is order-dependent",
}


class Planted(TestCase):
    @classmethod
    def setUpClass(cls):
        directory = tempfile.TemporaryDirectory(prefix="cusim-test-")
        cls.addClassCleanup(directory.cleanup)
        cls.reference, first = Path(directory.name, "reference"), Path(directory.name, "first")
        words = ["--reference", "ptx", "planted.cu", "-o", first, "--", "keep", cls.reference]
        done = cusim("diff", "record", *words, cwd=PROGRAMS, timeout=600)
        assert done.returncode == 0, done.stderr
        cls.facts = traces.facts(traces.read(first))

    def record(self, case, **settings):
        trace = self.scratch / f"{case}.trace"
        facts = "\n".join(f"{n}={v}" for n, v in {**self.facts, "arguments": case}.items())
        env = {"CUSIM_RECORD_TO": trace, "CUSIM_RECORD_FACTS": facts, "CUSIM_SEED": 0}
        run(self.reference, case, env={**env, **settings})
        return trace

    def diff(self, line, trace=None, **how):
        case, *options = line.split()
        words = ["--reference", trace or self.record(case), "planted.cu", *options, "--", case]
        return cusim("diff", *words, cwd=PROGRAMS, timeout=600, **how)

    def test_differences(self):
        for line, texts in DIFFERENCES.items():
            with self.subTest(line):
                done = self.diff(line)
                for text in texts:
                    self.assertIn(text, done.stdout + done.stderr)
                self.assertEqual(done.returncode, 1)

    def test_heap_addresses_agree_without_protection_keys(self):
        done = self.diff("harmless", env={"CUSIM_TEST_NO_PROTECTION_KEYS": 1})
        self.assertEqual(done.returncode, 0, done.stdout)

    def test_agreements(self):
        for line, text in AGREEMENTS.items():
            with self.subTest(line):
                done = self.diff(line)
                self.assertIn(text, done.stdout, done.stderr)
                self.assertEqual(done.returncode, 0, done.stdout)

    def test_a_kernel_that_waits_for_the_host_is_refused(self):
        done = run(self.reference, "waits", env={"CUSIM_RECORD_TO": self.scratch / "t"})
        self.assertRegex(done.stderr, r"the kernel \w*await\w* does not end. The recorder waits")
        self.assertEqual((done.returncode, list(self.scratch.iterdir())), (69, []))

    def test_each_difference_is_listed_once(self):
        for case, line in {
            "ulp": "element\t3\tnudge<float, unsigned int>\tout\t2017\t0x3f800001\t0x3f800000",
            "member": "element\t1\tchain\tscene.particles\t4.position[2]\t0x40400000\t0x40000000",
            "call": f"call\t0\tcudaMemset\t{at('call')[:-2]}\t1\t0",
            "exit": "stop\t0\tthe program exits with 1 under cusim, and with 0 on the reference",
        }.items():
            with self.subTest(case):
                self.diff(f"{case} --list {self.scratch}/list")
                self.assertEqual((self.scratch / "list").read_text(), line + "\n")

    def test_cusim_takes_on_the_references_device(self):
        trace = self.record("device", CUSIM_MULTIPROCESSORS=3)
        self.assertIn("on 3 launches", self.diff("device", trace).stdout)
        # A question, its first operand, another answer, and what cusim's run then does.
        for question, a, value, text in (
            (0, 16, 2, "cusim's launches across_grid<<<(64,1,1)"),
            (6, 64, 5, "cusim's launches across_grid<<<(15,1,1)"),
            (6, 1024, 1, "cusim's launches fill<int><<<(12,1,1), (512,1,1)>>>"),
            (3, 100, 4096, "cusim's calls cudaMallocPitch for 819200 bytes"),
            (1, 0, 0, "launch 3, fill<int>"),
            (2, 0, 0, "launch 3, fill<int>"),
        ):
            with self.subTest(question=question, a=a):
                changed = traces.with_answer(traces.read(trace), question, a, value)
                done = self.diff("device", self.write("changed", traces.encode(changed)))
                self.assertIn(text, done.stdout)

    def test_a_cooperative_grid_that_filled_a_large_device_replays(self):
        done = self.diff("device", self.record("device", CUSIM_MULTIPROCESSORS=132))
        self.assertEqual(done.returncode, 0, done.stdout + done.stderr)
        self.assertIn("on 3 launches", done.stdout)
        self.assertNotIn("failed", done.stdout)

    def test_memory_that_did_not_change_is_stored_once(self):
        self.assertLess(self.record("many").stat().st_size, 1.1 * 4 * 2**16)

    def test_memory_stays_under_twice_the_programs(self):
        words = ["diff", "--reference", self.record("large"), "planted.cu", "--", "large"]
        self.assertEqual(cusim(*words, cwd=PROGRAMS, timeout=600).returncode, 0)
        # Now that it is built, the largest process is the command or the program.
        with subprocess.Popen([COMMAND, *words], cwd=PROGRAMS, stdout=subprocess.DEVNULL) as child:
            _, child.returncode, usage = os.wait4(child.pid, 0)
        self.assertLess(usage.ru_maxrss * 1024, 1.25 * 4 * 2**25)


if __name__ == "__main__":
    traces.require_nvcc()
    unittest.main()
