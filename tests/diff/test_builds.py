"""The ways in which cusim diff builds a program: kernels in C, several files, and bundles."""

import re
import shutil
import unittest
from pathlib import Path

import traces
from support import BUILD_DIR, ROOT, TestCase, cusim, find_nvcc, run
from test_planted import PROGRAMS, place

CALLS = ROOT / "tools" / "diff" / "recorder" / "calls.def"
# Those that CUDA 13 no longer has.
GONE = {"cudaThreadExit", "cudaThreadSynchronize", "cudaGetDeviceProperties_v2"}

STAND_IN = BUILD_DIR / "tools" / "cuda" / "bin" / "nvcc"
AWKWARD = 'it\'s a "b",$c'

MAIN = """
#include "../common.cuh"
#include <tally.cuh>
static __device__ int hidden;
static __global__ void step(int *out) { out[0] = ++hidden + bump(FORCED + SLIP); }
int main() {
    int *out, zero = 0;
    cudaMalloc(&out, 8);
    cudaMemset(out, 0, 8);
    cudaMemcpyToSymbol(hidden, &zero, sizeof zero);
    cudaLaunchConfig_t config = {1, 1};
    cudaLaunchKernelEx(&config, step, out);
    step<<<1, 1>>>(out);
    return cudaStreamSynchronize(0);
}
"""
TALLY = """
#include <tally.cuh>
static __device__ int hidden;
__device__ int bump(int amount) {
#ifdef __CUSIM__
    hidden += hidden > 0;
#endif
    hidden += amount;
    return 0;
}
"""
INLINED = """
struct Grid { int size; float cells[2][3]; };
__device__ Grid grid;
__global__ void fill(float value) {
#ifdef __CUSIM__
    value += 1;
#endif
    grid.cells[1][2] = value;
}
namespace app {
static void launch() {
    fill<<<1, 1>>>(1);
}
__attribute__((noinline)) int run() {
    launch();
    return cudaDeviceSynchronize();
}
}
int main() { return app::run(); }
"""
FAILS = """
#include <cusim/cusim.h>
#include <stdlib.h>
#include <string.h>
CUSIM_KERNEL(nothing) {}
int main(int count, char **words) {
    if (strcmp(words[count - 1], "abort") == 0)
        abort();
    if (strcmp(words[count - 1], "idle") == 0)
        return cusim_synchronize();
    cusim_launch(nothing, 1, 1);
    return 3 + cusim_synchronize();
}
"""
FAILURES = {
    "abort": "did not run to its end",
    "idle": "no kernel ran to its end",
    "late": "the program exited with 3",
}


class Builds(TestCase):
    def write_project(self):
        """Returns its sources and flags."""
        self.write("common.cuh", "")
        self.write("forced.h", "#define FORCED 1\n")
        self.write("head, it's é/tally.cuh", "__device__ int bump(int amount);\n")
        self.write("it's é/main.cu", MAIN)
        self.write("it's é/tally.cu", TALLY)
        sources = ["it's é/main.cu", "it's é/tally.cu", "-I", "head, it's é"]
        flags = ["-include", "forced.h", "-DSLIP=2", "-rdc=true", "--default-stream=per-thread"]
        return sources + flags

    def test_kernels_in_c(self):
        for case, text in {
            "element": place("kernels.c", "launch") + "error: difference: launch 1, scale<<<",
            "variable": "total[2] (i32) differs",
            "call": place("kernels.c", "call") + "error: difference: cudaFree returns different",
            "none": "agrees with the reference on 1 launch",
        }.items():
            with self.subTest(case):
                done = cusim("diff", "--reference", "ptx", "kernels.c", "--", case, cwd=PROGRAMS)
                self.assertIn(text, done.stdout, done.stderr)
                self.assertEqual(done.returncode, case != "none")

    def test_types_and_lines_survive_inlining_and_compressed_dwarf_5(self):
        source = self.write("a.cu", INLINED)
        flags = ["-O2", "-Xcompiler", "-gdwarf-5,-gz"]
        done = cusim("diff", "--reference=ptx", "--no-loops", source.name, *flags, cwd=self.scratch)
        self.assertRegex(
            done.stdout,
            r"\na\.cu:12: error: .*: grid\.cells\[1\]\[2\] \(f32\) differs",
            done.stderr,
        )

    def test_several_files(self):
        words = self.write_project()
        done = cusim("diff", "record", "--reference=ptx", *words, "-o", "t", cwd=self.scratch)
        self.assertIn("recorded 2 launches in t", done.stdout, done.stderr)
        done = cusim("diff", "--reference", "t", *words, cwd=self.scratch)
        self.assertRegex(
            done.stdout, r"launch 2, step<<<.*: hidden\[0\] \(u32\) differs\n.* 7 .*\n.* 6 "
        )
        self.write("common.cuh", "\n")
        self.assertIn(
            "other source", cusim("diff", "--reference=t", *words, cwd=self.scratch).stderr
        )

    def test_a_run_that_fails_leaves_the_old_trace(self):
        source, old = self.write("fails.c", FAILS), self.write("t", "old")
        for case, text in FAILURES.items():
            with self.subTest(case):
                done = cusim("diff", "record", "--reference", "ptx", source, "-o", old, "--", case)
                self.assertIn(text, done.stderr)
                self.assertEqual((done.returncode, old.read_text()), (1, "old"))
        # A program that is meant to fail can still be compared.
        done = cusim("diff", "--reference", f"{old}.failed", source, "--", "late")
        self.assertIn("exits with 3 on both sides", done.stdout, done.stderr)
        self.assertEqual(done.returncode, 0)

    def test_a_bundle_whose_run_fails_leaves_the_old_trace(self):
        source, bundle = self.write("fails.c", FAILS), self.scratch / "bundle"
        for case in ("idle", "late"):
            cusim("diff", "bundle", "--name", case, source, "-o", bundle, "--", case)
        olds = [self.write(f"bundle/traces/{case}.trace", "old") for case in ("idle", "late")]
        done = run(bundle / "record.sh", env={"NVCC": STAND_IN}, timeout=600)
        self.assertEqual((done.returncode, done.stdout), (1, ""))
        for old in olds:
            self.assertIn(FAILURES[old.stem], done.stderr)
            self.assertEqual((old.read_text(), Path(f"{old}.failed").exists()), ("old", True))

    def test_a_bundle_builds_with_nvcc(self):
        for words in (["--name", "two files", *self.write_project()], [PROGRAMS / "kernels.c"]):
            done = cusim("diff", "bundle", *words, "-o", "made", cwd=self.scratch)
            self.assertEqual(done.returncode, 0, done.stderr)
        bundle = Path(shutil.move(self.scratch / "made", self.scratch / "it's moved"))
        shutil.rmtree(self.scratch / "it's é")
        env = {"NVCC": find_nvcc(), "TMPDIR": self.write(f"{AWKWARD}/file", "").parent}
        done = run(bundle / "record.sh", "--build-only", env=env, timeout=600)
        self.assertEqual(done.stdout, "kernels: built\ntwo files: built\n", done.stderr)

        # Each wrapper has found NVIDIA's function, and the program calls the wrappers.
        program = bundle / "programs" / "two files" / "program"
        missing = re.findall(r" w (\w*cuda\w*)", run("nm", program).stdout)
        self.assertEqual({name for name in missing if "_pt" not in name[-5:]}, GONE)
        code = run("objdump", "-d", "--disassemble=main", program).stdout
        self.assertIn("<__wrap_cudaMemset_ptds>", code)
        self.assertNotRegex(code, r"<cuda\w+>")

        # With a GPU there is a trace of it, and with none there is no trace.
        trace = self.scratch / "t"
        # Meson's library path leads to cusim's own driver.
        done = run(program, env={"CUSIM_RECORD_TO": trace, "LD_LIBRARY_PATH": ""})
        if done.returncode == 0:
            self.assertEqual(traces.facts(traces.read(trace))["reference"], "gpu")
        else:
            self.assertIn("there is no GPU to record on", done.stderr)
            self.assertEqual(list(self.scratch.glob("t*")), [])

    def write_driver(self, version):
        """It has one GPU until the program asks for it, so that its build is tried."""
        driver = self.write(
            "driver.c",
            "int cuInit(unsigned flags) { return 0; }\n"
            "int cuDeviceGetCount(int *count) { *count = 1; return 0; }\n"
            f"int cuDriverGetVersion(int *version) {{ *version = {version}; return 0; }}\n",
        )
        run("cc", "-shared", "-fPIC", driver, "-o", self.scratch / "libcuda.so.1")

    def test_a_driver_that_is_older_than_nvcc(self):
        self.write_driver(11040)
        env, words = {"LD_LIBRARY_PATH": self.scratch}, [PROGRAMS / "kernels.c", "--", "none"]
        for options, status in ((["--reference=gpu"], 69), ([], 0)):
            done = cusim("diff", *options, *words, env=env, timeout=600)
            self.assertRegex(done.stderr, r"driver is for CUDA 11\.4, too old .* --reference ptx")
            self.assertEqual(done.returncode, status)
        self.assertRegex(done.stdout, "^reference: ptx")

    def test_any_temporary_directory_will_do(self):
        self.write_driver(0)
        self.write(f"{AWKWARD}/file", "")
        env = {"TMPDIR": AWKWARD, "LD_LIBRARY_PATH": self.scratch}
        for reference, text in {"gpu": "no GPU to record on", "ptx": "agrees"}.items():
            with self.subTest(reference):
                words = ["--reference", reference, PROGRAMS / "kernels.c", "--", "none"]
                done = cusim("diff", *words, cwd=self.scratch, env=env, timeout=600)
                self.assertIn(text, done.stdout + done.stderr)
                self.assertEqual(len(list((self.scratch / AWKWARD).iterdir())), 1)

    def test_what_only_a_gpu_answers(self):
        program, trace = self.scratch / "program", self.scratch / "t"
        sources = [CALLS.with_name("for_nvcc.c"), PROGRAMS / "mock_runtime.c"]
        names = re.findall(r"^(?:CALL|HOOKED)\(\w+, (\w+)", CALLS.read_text(), re.MULTILINE)
        wraps = ",".join(f"--wrap={name}" for name in names)
        done = run(find_nvcc(), "-cudart=none", *sources, "-Xlinker", wraps, "-o", program)
        self.assertEqual(done.returncode, 0, done.stderr)
        for case, status, text in (
            ("old-driver", 69, "the GPU's driver is for CUDA 11.4, too old for this nvcc"),
            ("no-image", 69, "this GPU cannot run the program as it was built"),
            ("capture", 69, "the program captures a stream"),
            ("last-error", 0, "the last error is 9, then 0"),
        ):
            with self.subTest(case):
                done = run(program, case, env={"CUSIM_RECORD_TO": trace})
                self.assertIn(text, done.stdout + done.stderr)
                self.assertEqual((done.returncode, trace.exists()), (status, not status))
        trace.unlink()
        done = run(program, "endless", env={"CUSIM_RECORD_TO": trace, "CUSIM_TIMEOUT": 2})
        self.assertIn("gave up waiting for the GPU", done.stderr)
        self.assertEqual((done.returncode, trace.exists()), (124, False))

    def test_a_bundle_that_cusim_records_is_no_reference(self):
        source = PROGRAMS / "kernels.c"
        cusim("diff", "bundle", source, "-o", self.scratch, "--", "a 'b'", "$c")
        done = run(self.scratch / "record.sh", env={"NVCC": STAND_IN}, timeout=600)
        self.assertEqual(done.stdout, "kernels: recorded traces/kernels.trace\n", done.stderr)
        trace = self.scratch / "traces" / "kernels.trace"
        self.assertEqual(traces.facts(traces.read(trace))["arguments"], r"'a '\''b'\''' '$c'")
        self.assertIn("which is no reference", cusim("diff", "--reference", trace, source).stderr)

    def test_wrappers_have_the_types_of_nvidias_functions(self):
        unchecked = "|".join([*GONE, "__cudaLaunchKernel"])
        rows = re.sub(rf".*, ({unchecked}),.*", "", CALLS.read_text())
        source = self.write(
            "types.c",
            "#include <cuda_runtime_api.h>\n#define HOOKED CALL\n"
            "#define CALL(symbols, name, kind, count, types, ...) _Static_assert("
            "__builtin_types_compatible_p(__typeof__(name), cudaError_t types), #name);\n" + rows,
        )
        done = run(find_nvcc(), "-c", source, cwd=self.scratch)
        self.assertEqual(done.returncode, 0, done.stderr)

    def test_every_function_of_the_runtime_is_recorded(self):
        header = (ROOT / "include" / "cuda" / "cuda_runtime_api.h").read_text()
        header += (ROOT / "include" / "cuda" / "cusim_host" / "graph_calls.h").read_text()
        declared = set(re.findall(r"^cudaError_t (cuda\w+)\(", header, re.MULTILINE))
        self.assertGreater(len(declared), 100)
        self.assertEqual(declared - set(re.findall(r"\w+", CALLS.read_text())), set())


if __name__ == "__main__":
    traces.require_nvcc()
    unittest.main()
