"""Dynamic parallelism, from cusim's build of a source and from the PTX of nvcc's."""

import re
import unittest

import builds
import support
from findings import assert_finds, marks_in

HERE = builds.HERE / "children"
USES, OTHER, MISTAKES = HERE / "uses.cu", HERE / "other.cu", HERE / "mistakes.cu"
FLAGS = ("-rdc=true", "-lcudadevrt")


def line_of(name):
    lines = MISTAKES.read_text().splitlines()
    (number,) = (n for n, text in enumerate(lines, 1) if text.endswith(f"// {name}"))
    return number


class Children(support.TestCase):
    def assert_passes(self, done):
        self.assertEqual((done.returncode, done.stdout, done.stderr), (0, "PASS\n", ""))

    def assert_judged(self, program, seed=0):
        assert_finds(marks_in(MISTAKES), program, "planted", seed=seed)
        done = assert_finds(set(), program, "fixed", seed=seed)
        self.assertEqual(done.stdout, "1 1 cudaSuccess\n")

    def test_uses(self):
        for level in builds.LEVELS:
            program = builds.built(USES, str(OTHER), level, *FLAGS)
            for engine in support.ENGINES:
                with self.subTest(level=level, engine=engine):
                    self.assert_passes(support.run(program, env={"CUSIM_ENGINE": engine}))
            with self.subTest(level=level):
                self.assertEqual(assert_finds(set(), program).stdout, "PASS\n")

    def test_parents_and_children_stay_on_loops(self):
        program = builds.built(USES, str(OTHER), "-O2", *FLAGS)
        done = support.run(program, env={"CUSIM_ENGINE": "loops", "CUSIM_VERBOSE": "1"})
        self.assertEqual(set(re.findall(r" runs on (\w+)", done.stderr)), {"loops"})
        self.assertIn("count<<<(1,1,1), (3,1,1)>>> runs on loops", done.stderr)

    def test_mistakes_and_their_fixes(self):
        for level in builds.LEVELS:
            for seed in range(2):
                with self.subTest(level=level, seed=seed):
                    self.assert_judged(builds.built(MISTAKES, level, *FLAGS), seed)

    def test_a_race_names_the_line_that_launched_the_parent(self):
        done = support.cusim("check", builds.built(MISTAKES, "-O2", *FLAGS), "--", "planted")
        self.assertIn(f"cu:{line_of('reader')}: note: that kernel, reads_result,", done.stderr)

    def test_a_plain_run_shows_mistakes_too(self):
        done = support.run(builds.built(MISTAKES, "-O2", *FLAGS), "planted")
        self.assertEqual((done.returncode, done.stdout), (66, "1 0 cudaSuccess\n"))
        for words in ("to local memory", "to shared memory", "a stream", "PendingLaunchCount"):
            self.assertIn(words, done.stderr)

    def test_a_failure_names_the_chain(self):
        again, host = (rf".*cu:{line_of(name)}" for name in ("again", "host"))
        by = r"<<<\(1,1,1\), \(1,1,1\)>>>, launched by block \(0,0,0\) thread \(0,0,0\)\n"
        chain = rf"({again}:9: note: in descend{by}){{3}}.*through 2 more\n{host}: note: in start<"
        for case, error in (("fault", "IllegalAddress"), ("assert", "Assert")):
            for engine in support.ENGINES:
                with self.subTest(case, engine=engine):
                    program = builds.built(MISTAKES, "-O2", *FLAGS)
                    done = support.run(program, case, env={"CUSIM_ENGINE": engine})
                    self.assertEqual(done.stdout, f"cudaError{error}\n")
                    self.assertRegex(done.stderr, chain)

    def test_a_parent_that_waits_for_its_child_is_a_deadlock(self):
        done = support.run(builds.built(MISTAKES, "-O2", *FLAGS), "spin")
        self.assertRegex(done.stderr, r"(?s)error: deadlock:.*need not start until it ends")

    def test_each_thread_can_have_its_own_default_stream(self):
        source = self.write(
            "a.cu",
            "__global__ void add(int *cell) { *cell += 1; } // BUG: race\n"
            "__global__ void both(int *cell) { add<<<1, 1>>>(cell); }\n"
            "int main() { int *p; cudaMalloc(&p, 4); cudaMemset(p, 0, 4); both<<<1, 2>>>(p);\n"
            "             return cudaDeviceSynchronize() || cudaFree(p); }\n",
        )
        assert_finds(marks_in(source), self.build(source, "--default-stream", "per-thread", *FLAGS))

    def test_waiting_in_a_kernel_is_explained(self):
        source = self.write("a.cu", "__global__ void parent() { cudaDeviceSynchronize(); }\n")
        done = support.cusim("cc", "-c", source, *FLAGS, cwd=self.scratch)
        self.assertEqual(done.returncode, 1)
        self.assertRegex(done.stderr, r"(?s)a.cu:1:28: error.*since CUDA 12.*cudaStreamTailLaunch")

    @unittest.skipUnless(support.find_nvcc(), "needs nvcc")
    def test_built_by_nvcc(self):
        program = self.scratch / "program"
        nvcc = (support.find_nvcc(), "-arch=compute_90", "-code=compute_90", "-lineinfo", *FLAGS)
        support.run(*nvcc, USES, OTHER, "-o", program).check_returncode()
        self.assert_passes(support.cusim("run", program))
        self.assertEqual(assert_finds(set(), program).stdout, "PASS\n")
        support.run(*nvcc, MISTAKES, "-o", program).check_returncode()
        self.assert_judged(program)


if __name__ == "__main__":
    unittest.main()
