"""CUDA sources through `cusim cc`: the two passes, their diagnostics, and nvcc's spellings."""

import re
import unittest

import support
from command_support import CommandCase

# Prints what the kernel stores.
PROGRAM = r"""
#include <stdio.h>
%s
int main() {
    int *cell, value = 0;
    cudaMalloc(&cell, sizeof value);
    %s;
    cudaMemcpy(&value, cell, sizeof value, cudaMemcpyDeviceToHost);
    printf("%%d\n", value);
}
"""


def program(kernel, launch="kernel<<<1, 1>>>(cell)"):
    return PROGRAM % (kernel, launch)


class Passes(CommandCase):
    def test_macros_in_the_device_pass(self):
        names = "ARCH__ ARCH_LIST__ ARCH_SPECIFIC__ CC_RDC__ CC_DEBUG__ CC_EXTENDED_LAMBDA__"
        macros = [f"__CUDA{'' if name[0] == 'C' else '_'}{name}" for name in names.split()]
        self.write("a.cu", f"BEGIN {' '.join(macros)} __USE_FAST_MATH__ __cplusplus HOST_FLAG")
        for flags, expected in [
            ([], "900 900 - - - - - 201703L -"),
            (["-arch=sm_35", "-rdc=true", "-G", "-std=c++14"], "350 350 - 1 1 - - 201402L -"),
            (
                ["-arch=sm_90a", "--extended-lambda", "-use_fast_math", "-Xcompiler=-DHOST_FLAG"],
                "900 900 900 - - 1 1 201703L 1",
            ),
        ]:
            with self.subTest(flags):
                text = self.succeeds("cc", "-E", "a.cu", *flags).split("BEGIN")[-1]
                self.assertEqual(re.sub(r"\b[_A-Z]+\b", "-", text).split(), expected.split())

    def test_every_macro_of_nvcc_is_defined(self):
        nvcc = support.find_nvcc()
        if not nvcc:
            self.skipTest("nvcc is not installed")
        every = "-G -rdc=true --extended-lambda --expt-relaxed-constexpr"
        for flags in ("-x c", "-x cu -ewp --default-stream per-thread", f"-x cu {every}"):
            with self.subTest(flags):
                args = ["-E", "-arch=sm_80", *flags.split(), self.write("a.cu", "")]
                plan = support.run(nvcc, "-dryrun", *args).stderr
                macros = dict(re.findall(r" -D(\w+)=?(\w*)", plan))
                self.assertIn("__CUDACC_DEVICE_ATOMIC_BUILTINS__", macros)
                self.write("a.cu", f"BEGIN {' '.join(macros)}")
                values = self.succeeds("cc", *args).split("BEGIN")[-1].split()
                self.assertEqual(
                    {name: got for name, got in zip(macros, values) if "_VER_" not in name},
                    {name: given or "1" for name, given in macros.items() if "_VER_" not in name},
                )

    def test_the_oldest_architecture_runs(self):
        kernel = "__global__ void kernel(int *cell) { *cell = __CUDA_ARCH_LIST__ + blockDim.x; }"
        self.write("a.cu", program(kernel))
        self.assertEqual(self.succeeds("run", "a.cu", "-arch", "sm_10"), "101\n")

    def test_assertfail_may_be_called_directly(self):
        for text in ("const void *", "const char *", None):
            types = f"{text}, {text}, unsigned, {text}, size_t"
            declaration = f'extern "C" __device__ void __assertfail({types});'
            kernel = """__global__ void kernel(int *cell) {
                if (cell) __assertfail("claim", "file.h", 7, "caller", 1);
            }"""
            with self.subTest(text):
                self.write("a.cu", program((declaration if text else "") + kernel))
                self.assertRegex(self.cusim("run", "a.cu").stderr, "file.h:7: caller: .*`claim`")

    def test_the_host_pass_does_not_instantiate_a_kernels_body(self):
        kernel = """
            template <class T> __global__ void __launch_bounds__(T{32}) kernel(T *cell) %s
            #ifdef __CUDA_ARCH__
                *cell = 7;
            #else
                static_assert(sizeof(T) == %d, "");
            #endif
            }
        """
        self.write("a.cu", program(kernel % ("{", 0)))
        self.assertEqual(self.succeeds("run", "-std=c++14", "a.cu"), "7\n")
        self.write("a.cu", program(kernel.replace("cell)", "cell, int = 1 << 40)") % ("{", 4)))
        warning = self.cusim("cc", "-c", "a.cu").stderr
        self.assertIn("1 << 40) {\n", warning)
        self.assertEqual(warning.count("warning:"), 1, warning)
        self.write(
            "a.cu", program("#define BEGIN { if (cell) {\n" + kernel % ("BEGIN {\n", 4) + "}}")
        )
        self.assertEqual(self.succeeds("run", "a.cu"), "7\n")

    def test_no_loops_leaves_that_form_out(self):
        self.write("a.cu", program("__global__ void kernel(int *cell) { *cell = 7; }"))
        for flags, engine in [([], "loops"), (["--no-loops"], "fibers")]:
            with self.subTest(flags):
                done = self.cusim("run", "--verbose", "a.cu", *flags)
                self.assertEqual(done.stdout, "7\n")
                self.assertRegex(done.stderr, f"kernel<<<.* {engine}")
        self.assertEqual(self.cusim("check", "--no-loops", "a.cu").stdout, "7\n")

    def test_headers_of_both_passes_are_dependencies(self):
        self.write("a.cu", '#ifdef __CUDA_ARCH__\n#include "d.h"\n#else\n#include "h.h"\n#endif\n')
        self.write("d.h", "")
        self.write("h.h", "")
        rule = self.succeeds("cc", "-MM", "a.cu").replace("\\\n", "")
        self.assertEqual(rule.split(), ["a.o", ":", "a.cu", "d.h", "h.h"])

    def test_run_sees_a_header_that_only_the_device_reads(self):
        kernel = """__global__ void kernel(int *cell) {
        #ifdef __CUDA_ARCH__
        #include "body.h"
        #endif
        }"""
        self.write("a.cu", program(kernel))
        for value in (1, 2):
            self.write("body.h", f"*cell = {value};\n")
            self.assertEqual(self.succeeds("run", "a.cu"), f"{value}\n")

    def test_separate_compilation_with_a_host_source(self):
        self.write("part.c", "__device__ int part() { return (char)200 < 0; }\n")
        self.write("host.cpp", "int host() { return (char)200 < 0; }\n")
        kernel = """__device__ int part(); int host();
        __global__ void kernel(int *cell, int host) { *cell = 10 + (part() == host); }"""
        self.write("main.cu", program(kernel, "kernel<<<1, 1>>>(cell, host())"))
        self.succeeds("cc", "-dc", "-x", "cu", "part.c", "--keep")
        self.assertEqual(len(list(self.scratch.glob("part.*.bc"))), 2)
        self.succeeds("cc", "-dlink", "part.o")
        built = self.build("-rdc=true", "main.cu", "host.cpp", "part.o", "a_dlink.o")
        self.assertEqual(self.output_of(built), "11\n")

    def test_openmp(self):
        kernel = "#include <omp.h>\n__global__ void kernel(int *cell, int n) { *cell = n; }"
        launch = """
        #pragma omp parallel num_threads(3)
        if (omp_get_thread_num() == 2) kernel<<<1, 1>>>(cell, omp_get_num_threads())"""
        self.write("a.cu", program(kernel, launch))
        done = self.cusim("run", "a.cu", "-Xcompiler", "-fopenmp", "-lgomp")
        if missing := re.search(r"install libomp-\d+-dev", done.stderr):
            self.assertEqual(done.returncode, 69)
            self.skipTest(missing[0])
        self.assertEqual((done.stdout, done.stderr), ("3\n", ""))

    def test_a_flag_that_only_gcc_knows_reaches_the_link(self):
        self.write(
            "a.cu",
            '#include <dlfcn.h>\nextern "C" void sought() {}\n'
            'int main() { return !dlsym(RTLD_DEFAULT, "sought"); }\n',
        )
        self.output_of(self.build("a.cu", "-Xcompiler", "-export-dynamic,-flto=2"))


class Spellings(CommandCase):
    def test_what_nvcc_accepts_builds_in_silence(self):
        self.write(
            "été dir/launch.cuh",
            "#define LAUNCH(cell) kernel << < 1, dim3(2) >> > (cell)\n"
            "template <class T> void launch(T *cell) { kernel < < <1, 3> > >(cell); }\n",
        )
        kernel = r"""// caf\xe9, and an apostrophe's << <
        #include <inttypes.h>
        #include <iostream>
        #include <vector>
        #pragma nv_diag_suppress 177
        __global__ void kernel(int *cell) {
            register unsigned lane = threadIdx.x;
            int narrowed[] = {lane};
            if (*narrowed = lane) atomicAdd(cell, 1'0 * *narrowed);
        }
        #include "launch.cuh"
        template <class T> struct Box;
        template <class T> int operator<<(Box<T>, int) { return 0; }
        template <class T> struct Box { friend int operator<< <T>(Box, int); };
        """.replace(r"\xe9", "\xe9")
        launch = r"""cudaMemset(cell, 0, sizeof value);
        LAUNCH(cell); launch(cell); kernel<<<1, 4>> >(cell);
        typeof(value) unused = sizeof(std::vector<std::vector<Box<int> > >(1));
        printf("a << <b>> >(%"PRIu64") %s ", (uint64_t)1, R"x(" << <)x")"""
        text = program(kernel, launch).replace("\n", "\r\n")
        source = self.write("été dir/a b.cu", b"\xef\xbb\xbf" + text.encode("latin-1"))
        output = self.succeeds("run", source, "-Xcompiler", "-Wno-maybe-uninitialized,-Wlogical-op")
        self.assertEqual(output, 'a << <b>> >(1) " << < 100\n')

    def test_registers_in_asm(self):
        rows = [
            ('asm volatile("mov.u32 %0, %laneid;" : "=r"(x));', "%%laneid"),
            ('__asm__("{" "mov.u32 %0, %tid.x; }" : "=r"(x) : "r"(f("%s")));', "%%tid"),
            ('asm("mov.u32 %0, %%smid;" : "=r"(x));', None),
            ('asm("mov %k0, %w[name]" : "=r"(x));', None),
            ('asm(".reg .pred %done;"); y = x ? "%s" : "";', None),
        ]
        self.write("a.cu", "\n".join(line for line, _ in rows))
        expected = [line.replace(new[1:], new) if new else line for line, new in rows]
        self.assertEqual(self.succeeds("cc", "-E", "a.cu").splitlines()[-len(rows) :], expected)

    def test_repairs_and_excerpts_with_any_line_ending(self):
        text = "#define N 1\n__global__ void k() {\n#pragma unroll -1\n"
        text += "for (int i = 0; i < 2; i++)\n__trap();\n}\nint main() { k<<<1, 1>>>(); }\n"
        for end in ("\r\n", "\r"):
            with self.subTest(end=end):
                done = support.run(self.build(self.write("a.cu", text.replace("\n", end))))
                self.assertRegex(
                    done.stderr, r"a\.cu:5:1: warning: trap: .*\n    5 \| __trap\(\);\n"
                )

    def test_respelling_keeps_lines_and_columns(self):
        self.write("A.CU", "__global__ void k(int); //\rvoid f() { k << <1, 1>> > (absent); }\n")
        self.fails(1, "A.CU:2:28: error: use of undeclared identifier", "cc", "-c", "A.CU")


class Diagnostics(CommandCase):
    def test_each_is_shown_once_and_in_order(self):
        self.write(
            "a.cu",
            """int a = in_both;
            #ifndef __CUDA_ARCH__
            int b = in_host;
            #else
            int b = in_device;
            #endif
            __device__ int c(int x) { return (x << 32) + x / 0; } // error: cusim does not support
            int d = last;
            """,
        )
        text = self.fails(1, "undeclared identifier 'in_both'", "cc", "-c", "a.cu")
        self.assertEqual(
            [" ".join(found) for found in re.findall(r"^a\.cu:(\d+):\d+: (\w+)", text, re.M)],
            ["1 error", "3 error", "5 error", "7 warning", "7 warning", "8 error"],
        )
        self.assertEqual(self.listing(), ["a.cu"])

    def test_warnings_that_are_asked_for_concern_only_the_users_code(self):
        self.write("a.cu", "__global__ void kernel() { int idle; }\n")
        text = self.fails(0, "a.cu:1:32: warning", "cc", "-c", "a.cu", "-Xcompiler=-Wall,-Wextra")
        self.assertEqual(text.count("warning:"), 1)

    def test_differences_from_nvcc_get_advice(self):
        self.write(
            "a.cu",
            """struct Cell { int value = 1; };
            #define DECLARE_CELL __shared__ Cell cell
            __global__ void kernel() { DECLARE_CELL; }
            #define DECLARE_TWICE int twice(int)
            DECLARE_TWICE;
            __host__ __device__ int twice(int x) { return 2 * x; }
            """,
        )
        text = self.fails(1, "a default constructor that does nothing", "cc", "-c", "a.cu")
        self.assertIn("write the same marks on each declaration", text)

    def test_what_cusim_lacks_is_named_with_its_line(self):
        self.fake_toolkit()
        for line, message in [
            ("#error cusim does not support this", "cusim does not support this"),
            ('#include "toolkit/cusolverDn.h"', "cusim does not support cuSOLVER"),
        ]:
            with self.subTest(line):
                self.write("a.cu", f"\n{line}\n")
                self.assertIn("a.cu:2:", self.fails(69, message, "cc", "-c", "a.cu"))

    def test_a_lambda_may_launch_in_separable_code(self):
        self.write(
            "a.cu",
            '__global__ void greet() { printf("hello\\n"); }\n'
            "int main() { [] { greet<<<1, 1>>>(); }(); return cudaDeviceSynchronize(); }\n",
        )
        self.succeeds("cc", "-rdc=true", "a.cu")
        self.assertEqual(self.output_of("a.out"), "hello\n")

    def test_a_crash_of_clang_is_not_the_users_fault(self):
        self.write("a.cu", "#pragma clang __debug crash\n")
        self.fails(70, "clang crashed while compiling a.cu", "cc", "-c", "a.cu")


if __name__ == "__main__":
    unittest.main()
