"""PTX that cusim cannot run is named with its line, and only when a thread reaches it."""

import unittest

import support

IN = " in the PTX instruction "

# An asm statement's contents, and what cusim says that it does not support.
REFUSALS = [
    ('"frob.u32 %0, (1 2];" : "=r"(r)', "the PTX instruction frob.u32"),
    ('"add.fast.u32 %0, 1, 2;" : "=r"(r)', f"the modifier .fast{IN}add.fast.u32"),
    (r'"mov.u32 %0, 1;\n\n frob;" : "=r"(r)', "the PTX instruction frob (line 3 of the PTX)"),
    (
        r'"mov.u32 %0, 1;\n mov.u32 %0" : "=r"(r)',
        "PTX that ends where ';' should be (line 2 of the PTX)",
    ),
    ('"{ .reg .pred p; mov.pred p, 0; @p frob; @!p twiddle; }"', "the PTX instruction twiddle"),
    (
        '"mma.sp.sync.aligned.m16n8k16.row.col.f16.f16.f16.f16 {a,b}, {c}, {d}, {a,b}, e, 0;"',
        "sparse tensor-core instructions: the PTX instruction "
        "mma.sp.sync.aligned.m16n8k16.row.col.f16.f16.f16.f16",
    ),
    (
        '"tcgen05.fence::before_thread_sync;"',
        "Blackwell's tensor-core instructions: the PTX instruction "
        "tcgen05.fence::before_thread_sync",
    ),
    (
        '"ldmatrix.sync.aligned.m8n8.x2.b16 {%0}, [%1];" : "=r"(r) : "l"(l)',
        f"a fragment of 1 register, rather than 2,{IN}ldmatrix.sync.aligned.m8n8.x2.b16",
    ),
    (
        '"wgmma.mma_async.sync.aligned.m64n12k8.f32.tf32.tf32 {%0}, 0, 0, 1, 1, 1;" : "=r"(r)',
        f"this shape{IN}wgmma.mma_async.sync.aligned.m64n12k8.f32.tf32.tf32",
    ),
    (
        '"sured.b.add.1d.u32.trap [%0, {0}], 1;" :: "l"(l)',
        "reductions on surfaces: the PTX instruction sured.b.add.1d.u32.trap",
    ),
    (
        '"cp.async.bulk.prefetch.tensor.2d.L2.global.tile::gather4 [%0, {0}];" :: "l"(l)',
        "Blackwell's bulk copies: the PTX instruction "
        "cp.async.bulk.prefetch.tensor.2d.L2.global.tile::gather4",
    ),
    (
        '"setmaxnreg.inc.sync.aligned.u32 20;"',
        f"a count other than a multiple of 8 from 24 to 256{IN}setmaxnreg.inc.sync.aligned.u32",
    ),
    (
        '"mov.u32 %0, %%pm0;" : "=r"(r)',
        f"performance counters: the special register %pm0{IN}mov.u32",
    ),
    ('"mov.u32 %0, %%lane;" : "=r"(r)', f"the undeclared name %lane{IN}mov.u32"),
    ('"{ .reg .u32 a; } mov.u32 a, 1;"', f"the undeclared name a{IN}mov.u32"),
    ('"{ .reg .u32 a<2>; mov.u32 a2, 1; }"', f"the undeclared name a2{IN}mov.u32"),
    ('"@p exit;"', f"the undeclared name p{IN}exit"),
    ('"mov.u32 %0, %%tid;" : "=r"(r)', f"an operand of this shape{IN}mov.u32"),
    ('"mov.u32 %0, %%tid.q;" : "=r"(r)', f"the selector .q on %tid{IN}mov.u32"),
    ('"add.u32 %0, %0.b1, 1;" : "+r"(r)', f"the selector .b1 on %0{IN}add.u32"),
    (
        '"vadd4.u32.u32.u32 %0, %0.b9999, %0, %0;" : "+r"(r)',
        f"the selector .b9999{IN}vadd4.u32.u32.u32",
    ),
    ('"add.u32 %0, 1;" : "=r"(r)', f"2 operands, rather than 3,{IN}add.u32"),
    (
        '"add.u32 %0, %1, 1;" : "=r"(r) : "l"(l)',
        f"the 64-bit operand %1 in place of a 32-bit one{IN}add.u32",
    ),
    (
        '"ld.global.u32 %0, [%0];" : "+r"(r)',
        f"the 32-bit operand %0 in place of a 64-bit one{IN}ld.global.u32",
    ),
    ('"ld.u32 %0, %1;" : "=r"(r) : "l"(l)', f"an address without its brackets{IN}ld.u32"),
    ('"ld.shared.u32 %0, [16];" : "=r"(r)', f"a constant shared address{IN}ld.shared.u32"),
    ('"add.f32 %0, %0, 1;" : "+r"(r)', f"a constant of the wrong type{IN}add.f32"),
    ('"add.u32 1, 2, 3;"', f"a destination that is not a register{IN}add.u32"),
    ('"lop3.b32 %0, 1, 2, 3, %0;" : "+r"(r)', f"an operand that should be a constant{IN}lop3.b32"),
    ('"bar.sync 16;"', f"a barrier number above 15{IN}bar.sync"),
    (
        '"cp.async.cg.shared.global [%0], [%1], 8;" :: "r"(r), "l"(l)',
        f"a copy of 8 bytes{IN}cp.async.cg.shared.global",
    ),
    (
        '"far:"); asm volatile("bra far;"',
        f"a target other than a label of the same asm statement{IN}bra",
    ),
    ('"twice: twice:"', "a second PTX label twice in one scope"),
    ('"}"', "PTX that closes a brace that is not open"),
    (f'"{"{" * 40}"); asm volatile("{"{" * 40}"', "PTX braces nested more than 64 deep"),
    (f'"{"exit;" * 16385}"', "PTX of more than 16384 statements"),
    (f'"{" " * 2**20};"', "an asm statement longer than 1 MiB"),
    ('"" : "+m"(r)', 'the asm constraint "m"'),
    ('"mov.u32 %0, %1;" : "=r"(r) : "r"(&r)', 'an asm operand of 64 bits with the constraint "r"'),
    (
        '"mov.u32 %0, %n1;" : "=r"(r) : "r"(r)',
        "asm operand modifiers; a register's % is written %%",
    ),
]
TRAPS = ['"trap;"', '"brkpt;"']

MAIN = """\
int main(int, char **words) {
    long which = atol(words[1]);
    if (which < 0)
        untaken<<<1, 32>>>(which);
    else
        kernels[which]<<<1, 32>>>(1, 2);
    printf("%s\\n", cudaGetErrorName(cudaDeviceSynchronize()));
}
"""


class Refusals(support.TestCase):
    def test_refusals_and_traps(self):
        statements = [text for text, _ in REFUSALS] + TRAPS
        lines = [
            f"__global__ void k{n}(int r, long l) {{ asm volatile({text}); }}"
            for n, text in enumerate(statements)
        ]
        names = ", ".join(f"k{n}" for n in range(len(statements)))
        lines += [
            '__global__ void untaken(long l) { if (l > 0) asm volatile("frob; ]"); }',
            f"void (*kernels[])(int, long) = {{{names}}};",
            "#include <cstdio>",
            "#include <cstdlib>",
            MAIN,
        ]
        program = self.build("-w", self.write("refusals.cu", "\n".join(lines)))

        done = support.run(program, -1)
        self.assertEqual((done.returncode, done.stdout, done.stderr), (0, "cudaSuccess\n", ""))
        for n, (_, feature) in enumerate(REFUSALS):
            with self.subTest(feature):
                done = support.run(program, n)
                place, _, message = done.stderr.splitlines()[0].partition(": ")
                self.assertRegex(place, rf"refusals\.cu:{n + 1}(:\d+)?$")
                self.assertEqual(message, f"error: unsupported: cusim does not support {feature}")
                self.assertEqual((done.returncode, done.stdout), (69, ""))
        for n, text in enumerate(TRAPS, len(REFUSALS)):
            with self.subTest(text):
                done = support.run(program, n)
                self.assertEqual(done.stdout, "cudaErrorLaunchFailure\n")
                self.assertRegex(done.stderr, rf"refusals\.cu:{n + 1}:\d+: warning: trap")

    def test_asm_goto_is_an_error(self):
        source = self.write("a.cu", '__global__ void k() { asm goto("bra %l0;" :::: out); out:; }')
        done = support.cusim("cc", "-c", source, cwd=self.scratch)
        self.assertNotEqual(done.returncode, 0)
        self.assertRegex(done.stderr, r"a\.cu:1:\d+: error: CUDA has no asm goto")


if __name__ == "__main__":
    unittest.main()
