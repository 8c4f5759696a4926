"""The forms that are made when a program runs, from the code that its objects keep."""

import re
import shutil
import subprocess
import unittest

import support
from command_support import CommandCase

DEFER = {"CUSIM_TEST_DEFER_FORMS": 1}
CHECK = {"CUSIM_CHECK": "all"}
LOOPS = {"CUSIM_ENGINE": "loops"}

# Its arguments are the number of launches, and the blocks in each.
COUNTER = r"""
#include <stdio.h>
#include <stdlib.h>
__device__ int launches = 100;
__constant__ int steps[2] = {1, 2};
__global__ void count(int *cells, int last) {
    if (blockIdx.x == 0 && threadIdx.x == 0)
        cells[last] = launches += steps[last & 1];
}
extern "C" int run(int times, int blocks, int last) {
    int *cells, value = 0;
    cudaMalloc(&cells, 2 * sizeof value);
    for (int i = 0; i < times; i++)
        count<<<blocks, 256>>>(cells, last);
    cudaMemcpy(&value, cells + 1, sizeof value, cudaMemcpyDeviceToHost);
    cudaFree(cells);
    return value;
}
#ifdef EARLY
static int printed = printf("%d\n", run(1, 1, 1));
#else
int main(int count, char **words) {
    printf("%d\n", run(atoi(words[1]), atoi(words[2]), count > 3 ? 2 : 1));
}
#endif
"""

CALLER = r"""
#include <stdio.h>
static __device__ int own = 1;
extern __device__ int theirs;
extern __device__ int (*stored)(int);
__device__ int exchange(int x);
__device__ int twice(int x);
__device__ __attribute__((weak)) int replaced() { return 0; }
__global__ void across(int *out) {
    __shared__ int mine[32];
    mine[threadIdx.x] = own + theirs + replaced();
    int got = exchange(threadIdx.x);
    out[threadIdx.x] = got + mine[31 - threadIdx.x];
}
__global__ void pointed(int *out) { out[1] = stored(out[0]) + (stored == twice); }
int main() {
    int *out;
    cudaMallocManaged(&out, 32 * sizeof *out);
    across<<<1, 32>>>(out);
    pointed<<<1, 1>>>(out);
    cudaDeviceSynchronize();
    printf("%d %d\n", out[0], out[1]);
    cudaFree(out);
}
"""

CALLEE = r"""
static __device__ int own = 20000;
__device__ int theirs = 300;
__device__ int twice(int x) { return 2 * x; }
__device__ int (*stored)(int) = twice;
__device__ int replaced() { return 4000; }
__device__ int exchange(int x) {
    __shared__ int row[32];
    row[threadIdx.x] = x + own;
    __syncthreads();
    return row[31 - threadIdx.x];
}
"""


def engines(done):
    return re.findall(r">>> runs on (\w+)", done.stderr)


class Forms(CommandCase):
    def counter(self, *flags, env=DEFER):
        self.write("a.cu", COUNTER)
        self.succeeds("cc", "a.cu", "-o", "a", *flags, env=env)
        return self.scratch / "a"

    def prints(self, expected, *command, env=None):
        done = support.run(*command, env={"CUSIM_VERBOSE": 1, **(env or {})})
        self.assertEqual((done.returncode, done.stdout), (0, f"{expected}\n"), done.stderr)
        return done

    def test_the_loops_form_comes_once_it_pays_and_shares_variables(self):
        program = self.counter()
        done = self.prints(106, program, 3, 1)
        self.assertEqual(engines(done), ["fibers"] * 3)
        self.assertIn("not yet run long enough", done.stderr)
        cold, warm = (engines(self.prints(124, program, 12, 2000)) for _ in range(2))
        self.assertRegex(" ".join(cold), r"^(fibers )+loops( loops)*$")
        self.assertEqual(cold, warm)
        self.assertEqual(engines(self.prints(102, program, 1, 1, env=LOOPS)), ["loops"])

    def test_a_check_finds_the_line_with_any_cache(self):
        program = self.counter()
        for cache in (self.scratch / "cache", self.scratch / "cache", "/dev/null/none"):
            done = support.run(program, 1, 1, "past", env={**CHECK, "CUSIM_CACHE_DIR": cache})
            self.assertEqual(done.returncode, 66, done.stderr)
            self.assertRegex(done.stderr, r"a.cu:8:.*out-of-bounds")

    def test_processes_may_fill_the_cache_together(self):
        command = ["env", "CUSIM_CHECK=all", f"CUSIM_CACHE_DIR={self.scratch}", self.counter()]
        runs = [subprocess.Popen([*command, "1", "1"], stdout=subprocess.PIPE) for _ in range(3)]
        self.assertEqual([run.communicate()[0] for run in runs], [b"102\n"] * 3)

    def test_without_the_compiler(self):
        (self.scratch / "lib").mkdir()
        for library in support.glob(support.BUILD_DIR / "src", "libcusim.so*"):
            if library.is_file():
                shutil.copy(library, self.scratch / "lib")
        alone = {"LD_LIBRARY_PATH": self.scratch / "lib"}
        program = self.counter()
        done = self.prints(102, program, 1, 1, env={**alone, **LOOPS})
        self.assertEqual(engines(done), ["fibers"])
        self.assertIn("cannot compile count for the loops engine", done.stderr)
        done = support.run(program, 1, 1, env={**alone, **CHECK})
        self.assertEqual((done.returncode, done.stdout), (69, ""))
        self.assertRegex(done.stderr, "cannot compile count for the checker: .*--all-forms")

        program = self.counter("--all-forms")
        self.assertEqual(engines(self.prints(102, program, 1, 1, env=alone)), ["loops"])
        self.assertEqual(support.run(program, 1, 1, "past", env={**alone, **CHECK}).returncode, 66)

    def test_a_check_ends_if_compiling_fails(self):
        program = self.counter()
        self.script("bin/cc", "echo no linker here; exit 1")
        env = {"PATH": self.scratch / "bin", "CUSIM_CACHE_DIR": self.scratch / "cache", **CHECK}
        done = support.run(program, 1, 1, env=env)
        self.assertEqual((done.returncode, done.stdout), (69, ""))
        self.assertRegex(done.stderr, "for the checker: .*no linker here")

    def test_a_build_for_wider_vectors_than_this_cpu_has(self):
        program = self.counter(env={"CUSIM_TEST_VECTORS": 2})
        done = self.prints(102, program, 1, 1, env={"CUSIM_TEST_VECTORS": 0, **LOOPS})
        self.assertEqual(engines(done), ["loops"])

    def test_in_the_constructor_of_a_library(self):
        library = self.counter("-shared", "-DEARLY")
        self.write(
            "main.c",
            "#include <dlfcn.h>\n"
            "int main(int count, char **words) { return dlclose(dlopen(words[1], RTLD_NOW)); }\n",
        )
        program = self.build("main.c")
        for env in (CHECK, LOOPS):
            self.prints(102, program, library, env=env)

    def test_calls_into_another_file(self):
        self.write("caller.cu", CALLER)
        self.write("callee.cu", CALLEE)
        caller = self.build("-dc", "caller.cu")
        for flags, engine in (([], "loops"), (["-G"], "fibers")):
            with self.subTest(flags):
                program = self.build(caller, self.build("-dc", "callee.cu", *flags))
                for env in ({}, CHECK):
                    self.prints("24332 48665", program, env=env)
                done = self.prints("24332 48665", program, env=LOOPS)
                self.assertEqual(engines(done)[0], engine)


if __name__ == "__main__":
    unittest.main()
