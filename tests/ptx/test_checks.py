"""cusim check sees inside inline PTX."""

import unittest

import support

SHARED = "{ .reg .u64 w; .reg .u32 s; cvta.to.shared.u64 w, %1; cvt.u32.u64 s, w; "

# The kind of finding, then PTX with that fault and its clean twin. Each of 64 threads has a
# register in %0, and pointers to its own int4s: an unwritten shared one in %1, a global one in %2.
FAULTS = [
    ("out-of-bounds", "ld.global.u32 %0, [%2+16];", "ld.global.u32 %0, [%2+12];"),
    ("out-of-bounds", SHARED + "st.shared.u32 [s+16], 1; }", SHARED + "st.shared.u32 [s+12], 1; }"),
    ("out-of-bounds", "red.global.add.u32 [%2+-4], 1;", "red.global.add.u32 [%2], 1;"),
    (
        "out-of-bounds",
        SHARED + "cp.async.ca.shared.global [s], [%2+16], 16, 4; cp.async.wait_all; }",
        SHARED + "cp.async.ca.shared.global [s], [%2+16], 16, 0; cp.async.wait_all; }",
    ),
    ("misaligned", "ld.global.v2.u32 {%0, _}, [%2+4];", "ld.global.v2.u32 {%0, _}, [%2+8];"),
    (
        "race",
        "st.u32 [%1], %0; { .reg .u64 p; xor.b64 p, %1, 16; ld.u32 %0, [p]; }",
        "st.u32 [%1], %0; bar.sync 0; { .reg .u64 p; xor.b64 p, %1, 16; ld.u32 %0, [p]; }",
    ),
    (
        "uninitialized",
        "ld.u32 %0, [%1]; add.u32 %0, %0, 1; st.global.u32 [%2], %0;",
        "{ .reg .u32 r<4>; ld.v4.u32 {r0,r1,r2,r3}, [%1]; st.global.v4.u32 [%2], {r0,r1,r2,r3}; }",
    ),
    (
        "uninitialized",
        "ld.u32 %0, [%1]; bfi.b32 %0, 5, %0, 3, 6; shf.r.wrap.b32 %0, %0, %0, 1; "
        "bfe.u32 %0, %0, 1, 7; st.global.u32 [%2], %0;",
        "ld.u32 %0, [%1]; bfi.b32 %0, 5, %0, 3, 6; shf.r.wrap.b32 %0, %0, %0, 1; "
        "bfe.u32 %0, %0, 2, 6; st.global.u32 [%2], %0;",
    ),
    (
        "race",
        "{ .reg .u64 p; xor.b64 p, %2, 16; st.relaxed.gpu.v2.u64 [%2], {1, 2}; ld.u32 %0, [p]; }",
        "{ .reg .u64 p, a; xor.b64 p, %2, 16; st.relaxed.gpu.v2.u64 [%2], {1, 2}; "
        "ld.relaxed.gpu.v2.u64 {a, _}, [p]; }",
    ),
    (
        "invalid-argument",
        SHARED + "cp.async.bulk.global.shared::cta.bulk_group [%2], [s], 8; }",
        SHARED + "cp.async.bulk.global.shared::cta.bulk_group [%2], [s], 16; }",
    ),
    ("warp-mask", "bar.warp.sync 1;", "bar.warp.sync -1;"),
]

KERNEL = (
    "__global__ void k%d(int4 *global) { __shared__ __align__(32) int4 tile[64]; "
    "int t = threadIdx.x; "
    'asm volatile("%s" : "+r"(t) : "l"(tile + t), "l"(global + t) : "memory"); }'
)
MAIN = """\
#include <cstdlib>
int main(int, char **words) {
    int4 *global;
    cudaMalloc(&global, 64 * sizeof(int4));
    cudaMemset(global, 0, 64 * sizeof(int4));
    kernels[atoi(words[1])]<<<1, 64>>>(global);
    int4 results[64];
    cudaMemcpy(results, global, sizeof results, cudaMemcpyDeviceToHost);
    cudaFree(global);
}
"""


class Checks(support.TestCase):
    def test_faults_are_found_on_their_lines_and_twins_are_silent(self):
        texts = [text for _, *pair in FAULTS for text in pair]
        lines = [KERNEL % numbered for numbered in enumerate(texts)]
        names = ", ".join(f"k{n}" for n in range(len(texts)))
        lines += [f"void (*kernels[])(int4 *) = {{{names}}};", MAIN]
        program = self.build(self.write("faults.cu", "\n".join(lines)))
        for n, text in enumerate(texts):
            with self.subTest(text):
                done = support.cusim("check", program, "--", n)
                if n % 2:
                    self.assertEqual((done.stderr, done.returncode), ("", 0))
                else:
                    kind = FAULTS[n // 2][0]
                    self.assertRegex(done.stderr, rf"faults\.cu:{n + 1}:\d+: error: {kind}: ")
                    self.assertEqual(done.returncode, 66)


if __name__ == "__main__":
    unittest.main()
