"""The compiler gives device code the GPU's meaning, optimised or not, and enforces its limits."""

import platform
import unittest

import builds
import support

ARITHMETIC = builds.HERE / "compiler" / "arithmetic.cu"
RECONVERGENCE = builds.HERE / "features" / "reconvergence.cu"

# The last byte that fits, and the first that does not.
LIMITS = """
__constant__ char front[65535], back[1 + EXTRA_CONSTANT];
__device__ char *helper() { __shared__ char more[1 + EXTRA_SHARED]; return more; }
__global__ void kernel(int i) {
    __shared__ char tile[49151];
    tile[i] = *helper() + front[i] + back[i];
}
"""

# A chain long enough to be cut into blocks, with many values alive, and a large __forceinline__
# function between a product and its sum. The host does the same with the C library's fma.
LONG_KERNEL = r"""
#include <math.h>
#include <stdio.h>
extern "C" void pretend(int has_fma);
template <int N> __device__ __forceinline__ int deep(const int &from) {
    if constexpr (N == 0) return from + 1;
    else return deep<N - 1>(deep<N - 1>(from));
}
__device__ __forceinline__ float carry(float x, int &n) { n = deep<6>(n); return x; }
template <class T> __host__ __device__ T chain(const T *in) {
    T a[8];
    for (int i = 0; i < 8; i++) a[i] = in[i];
#pragma unroll
    for (int i = 0; i < 1000; i++) a[i % 8] = fma(a[(i + 3) % 8], T(0.3), in[i % 8]);
    return a[0] + a[7];
}
struct Data { float f[8], single, fused; double d[8], twice; int n; };
__global__ void kernel(Data *p) {
    p->single = chain(p->f);
    p->twice = chain(p->d);
    p->fused = carry(p->f[0] * p->f[0], p->n) - 1;
}
int main(int count, char **) {
    if (count > 1) pretend(0);
    Data *p;
    cudaMallocManaged(&p, sizeof *p);
    for (int i = 0; i < 8; i++) p->f[i] = p->d[i] = 1 + (i + 1) / 8191.0;
    p->n = 0;
    kernel<<<1, 1>>>(p);
    cudaDeviceSynchronize();
    printf("%d %d %d %d\n", p->single == chain(p->f), p->twice == chain(p->d),
           p->fused == fmaf(p->f[0], p->f[0], -1), p->n);
}
"""
PRETEND = "extern int cusim_abi_has_x86_fma; void pretend(int has) { cusim_abi_has_x86_fma = has; }"


class Compiler(support.TestCase):
    def assert_passes(self, source, *flags, seeds=("",)):
        for level in builds.LEVELS:
            program = builds.built(source, level, *flags)
            for engine in support.ENGINES:
                for seed in seeds:
                    with self.subTest(level=level, engine=engine, seed=seed):
                        env = {"CUSIM_ENGINE": engine, "CUSIM_SEED": seed}
                        done = support.run(program, env=env)
                        self.assertEqual((done.stdout, done.stderr), ("PASS\n", ""))

    def test_arithmetic(self):
        self.assert_passes(ARITHMETIC)

    def test_arithmetic_without_fusing_or_subnormals(self):
        self.assert_passes(ARITHMETIC, "--fmad=false", "-DFUSED=0", "-ftz=true", "-DFLUSHED=1")

    def test_a_long_kernel_with_and_without_the_fma_instruction(self):
        program = self.build(self.write("long.cu", LONG_KERNEL), self.write("pretend.c", PRETEND))
        for words in ([], ["without"]) if platform.machine() == "x86_64" else ([],):
            done = support.run(program, *words, env={"CUSIM_ENGINE": "fibers"})
            self.assertEqual((done.stdout, done.stderr), ("1 1 1 64\n", ""))

    def test_reconvergence_under_seeds(self):
        self.assert_passes(RECONVERGENCE, seeds=(0, 1, 2))

    def test_memory_limits(self):
        source = self.write("limits.cu", LIMITS)
        self.build("-c", source, "-DEXTRA_CONSTANT=0", "-DEXTRA_SHARED=0")
        for constant, shared, complaint in (
            (1, 0, r"limits.cu:2:.* error: .*65537.*65536"),
            (0, 1, r"limits.cu:4:.* error: .*kernel.*49153.*49152"),
        ):
            with self.subTest(complaint):
                defines = (f"-DEXTRA_CONSTANT={constant}", f"-DEXTRA_SHARED={shared}")
                done = support.cusim("cc", "-c", source, *defines, cwd=self.scratch)
                self.assertEqual(done.returncode, 1)
                self.assertRegex(done.stderr, complaint)


if __name__ == "__main__":
    unittest.main()
