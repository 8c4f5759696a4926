"""--libdevice, with a library of this test's own, and the flags that choose approximations."""

import unittest

import support

# It has the real one's ways: it asks about flags, and uses NVVM's intrinsics and a table.
LIBRARY = """
target triple = "nvptx64-nvidia-gpulibs"
@.str = private constant [11 x i8] c"__CUDA_FTZ\\00"
@table = internal addrspace(1) global [2 x float] [float SCALE, float 100.0]
declare i32 @__nvvm_reflect(ptr)
declare float @llvm.nvvm.fma.rm.f(float, float, float)
define float @__nv_expf(float %x) alwaysinline {
  %flushes = call i32 @__nvvm_reflect(ptr @.str)
  %at = getelementptr float, ptr addrspace(1) @table, i32 %flushes
  %scale = load float, ptr addrspace(1) %at
  %y = call float @llvm.nvvm.fma.rm.f(float %x, float %scale, float 0xBD70000000000000)
  ret float %y
}
define float @__nv_floorf(float %x) alwaysinline {
  ret float 0.0
}
"""

PROGRAM = """
#include <cstdio>
__global__ void show(float x, float y, float huge) { printf(FORMAT); }
int main() {
    show<<<1, 1>>>(1, 37, 0x1p127f);
    return cudaDeviceSynchronize();
}
"""


class Libdevice(support.TestCase):
    def write_library(self, scale):
        path = self.scratch / "wheel/nvvm/libdevice/libdevice.10.bc"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(LIBRARY.replace("SCALE", scale))

    def show(self, arguments, *flags, command="run"):
        source = self.scratch / "show.cu"
        source.write_text(PROGRAM.replace("FORMAT", arguments))
        return support.cusim(command, *flags, source)

    def test_inexact_functions_are_replaced(self):
        shown = '"%a %a %g", expf(x), __builtin_expf(x), floorf(y)'
        flags = ("--libdevice", self.scratch / "wheel")
        self.write_library("2.0")
        self.assertEqual(self.show(shown, *flags).stdout, "0x1.fffffep+0 0x1.fffffep+0 37")
        self.write_library("4.0")
        for more, command, expected in (((), "run", 4), (("-ftz=true",), "check", 100)):
            done = self.show(shown, *flags, *more, command=command)
            self.assertEqual(done.returncode, 0, done.stderr)
            self.assertAlmostEqual(float.fromhex(done.stdout.split()[0]), expected, 4)

    def test_bad_libraries_are_named(self):
        for given, problem in (
            (self.scratch / "absent", "there is no such file"),
            (self.scratch, "there is no libdevice.10.bc"),
            (__file__, "as libdevice: "),
        ):
            done = self.show('"%g", expf(x)', "--libdevice", given)
            self.assertNotEqual(done.returncode, 0)
            self.assertIn(problem, done.stderr)

    def test_flags_choose_approximations(self):
        shown = '"%a %g %a", x / y, huge / (huge * x), sqrtf(y)'
        for flag, expected in (
            ("-prec-div=false", "0x1.bacf9p-6 1 0x1.854bfcp+2"),
            ("--use_fast_math", "0x1.bacf9p-6 0 0x1.854bfap+2"),
            ("-prec-sqrt=false", "0x1.bacf92p-6 1 0x1.854bfap+2"),
        ):
            self.assertEqual(self.show(shown, flag).stdout, expected, flag)


if __name__ == "__main__":
    unittest.main()
