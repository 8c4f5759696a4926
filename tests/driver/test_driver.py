"""The driver API and NVRTC, as programs in C and C++ use them."""

import re
import shlex
import shutil
import tempfile
import unittest
from pathlib import Path

import support
from command_support import CommandCase

HERE = Path(__file__).parent
TOOLKIT = support.COMMAND.parent / "cuda"
CASES = re.findall(r"CASE\((\w+)\)", (HERE / "api.c").read_text())
MOCK_DRIVER = "int cuInit(void) { return 0; }\nint cuDeviceGetCount(int *n) { *n = 1; return 0; }\n"


def place(file, mark):
    lines = (HERE / file).read_text().splitlines()
    (number,) = (n for n, line in enumerate(lines, 1) if line.endswith(f"// {mark}"))
    return f"{file}:{number}"


class Case(CommandCase):
    def run_in_env(self, *command):
        script = f'eval "$({shlex.quote(str(support.COMMAND))} env)" && exec "$@"'
        return support.run("sh", "-c", script, "sh", *command, cwd=self.scratch)

    def mock_driver(self):
        library = self.scratch / "mock" / "libcuda.so.1"
        source = self.write("mock/driver.c", MOCK_DRIVER)
        support.run("cc", "-shared", "-fPIC", source, "-o", library).check_returncode()
        return library.parent


class Programs(Case):
    @classmethod
    def setUpClass(cls):
        cls.built = Path(tempfile.mkdtemp(prefix="cusim-test-"))
        cls.addClassCleanup(shutil.rmtree, cls.built)
        for arguments in (
            ["-ptx", HERE / "kernels.cu", "-o", "kernels.ptx"],
            ["-g", HERE / "api.c", "-lcuda", "-o", "api"],
            ["-g", HERE / "mistakes.c", "-lcuda", "-o", "mistakes"],
        ):
            done = support.cusim("cc", *arguments, cwd=cls.built)
            assert (done.returncode, done.stderr) == (0, ""), done.stderr

    def setUp(self):
        super().setUp()
        for path in self.built.iterdir():
            (self.scratch / path.name).symlink_to(path)

    def passes(self, program, case, **env):
        done = support.run(self.scratch / program, case, env=env, cwd=self.scratch)
        self.assertEqual((done.returncode, done.stdout, done.stderr), (0, "done\n", ""))

    def test_each_case_passes_plain_and_checked(self):
        self.assertIn("virtual_memory", CASES)
        for case in CASES:
            for env in ({}, {"CUSIM_CHECK": "all"}):
                with self.subTest(case, **env):
                    self.passes("api", case, **env)

    def test_every_engine_and_guard(self):
        for engine in support.ENGINES:
            for guard in ({}, {"CUSIM_TEST_NO_PROTECTION_KEYS": 1}):
                for case in ("launches", "virtual_memory"):
                    with self.subTest(case, engine=engine, **guard):
                        self.passes("api", case, CUSIM_ENGINE=engine, **guard)

    def test_per_thread_default_streams(self):
        program = self.build(HERE / "api.c", "--default-stream", "per-thread", "-lcuda")
        self.passes(program, "streams")

    def test_the_checker_names_both_lines(self):
        add = place("kernels.cu", "add")
        for case, kind, places in (
            ("overrun", "out-of-bounds", [add, place("mistakes.c", "overrun")]),
            ("long_copy", "out-of-bounds", [place("mistakes.c", "long_copy")]),
            ("after_context", "use-after-free", [add, place("mistakes.c", "after_context")]),
            ("past_mapping", "out-of-bounds", [add]),
            ("after_unmap", "use-after-free", [add, place("mistakes.c", "after_unmap")]),
            ("host_touches", "device-pointer", [place("mistakes.c", "host_touches")]),
        ):
            with self.subTest(case):
                said = self.fails(66, f": error: {kind}: ", "check", "./mistakes", "--", case)
                self.assertRegex(said, rf"{places[0]}(:\d+)?: error: {kind}: ")
                self.assertIn(places[-1], said)

    def test_a_plain_run_faults_where_a_gpu_does(self):
        for case, text in (
            ("past_mapping", "past the nearest allocation"),
            ("after_unmap", "error: "),
            ("read_only", "read-only"),
            ("host_touches", "device-pointer"),
        ):
            with self.subTest(case):
                done = self.cusim("run", "./mistakes", "--", case)
                self.assertIn(text, done.stderr)
                self.assertEqual(done.returncode, 66)
                self.assertNotIn("line", done.stdout)

    def test_a_fault_sticks_until_the_context_ends(self):
        self.assertEqual(self.cusim("run", "./mistakes", "--", "fault").stdout, "done\n")

    def test_what_is_lacking_is_named(self):
        message = f"{place('mistakes.c', 'graph')}: error: unsupported: cusim does not support"
        self.fails(69, f"{message} stream memory operations", "run", "./mistakes", "--", "graph")
        self.fails(69, "CUDA runtime in ./mistakes", "run", "./mistakes", "--", "private_table")

    def test_a_bad_tensor_map_comes_with_the_rule_that_it_breaks(self):
        done = self.cusim("run", "./mistakes", "--", "tensor_map")
        self.assertEqual(done.stdout, "0\n1\ndone\n")
        self.assertIn("needs a box whose inner dimension is a multiple of 16 bytes", done.stderr)

    def test_an_error_code_alone_comes_with_its_reason(self):
        self.assertRegex(self.fails(0, ":4", "run", "./mistakes", "--", "bad_ptx"), r"error.*\n\Z")

    def test_a_real_driver_on_the_path_is_passed_over(self):
        self.passes("api", "lookup", LD_LIBRARY_PATH=self.mock_driver())

    def test_the_host_compiler_builds_it_under_cusim_env(self):
        built = self.run_in_env("cc", HERE / "api.c", "-lcuda", "-lcudart", "-o", "with-cc")
        self.assertEqual((built.returncode, built.stderr), (0, ""))
        self.passes("with-cc", "with_runtime")

    def test_an_installation_that_was_moved(self):
        command = support.install(self.scratch / "prefix")
        built = support.run(command, "cc", HERE / "api.c", "-o", "moved", cwd=self.scratch)
        self.assertEqual((built.returncode, built.stderr), (0, ""))
        for case in ("lookup", "launches"):
            self.passes("moved", case, LD_LIBRARY_PATH=self.mock_driver())
        self.assertEqual(list(command.parent.parent.glob("lib*/libcuda.so*")), [])

    @unittest.skipUnless(shutil.which("gdb"), "gdb is not installed")
    def test_gdb_stops_in_a_loaded_kernel(self):
        (self.scratch / "kernels.ptx").unlink()
        self.succeeds("cc", "-G", "-ptx", HERE / "kernels.cu")
        where = place("kernels.cu", "add")
        script = ["set breakpoint pending on", f"break {where}", "run", "print values[1]"]
        commands = [word for command in script for word in ("-ex", command)]
        done = self.cusim("gdb", "./api", "--", "-batch", *commands, "--args", "virtual_memory")
        self.assertRegex(done.stdout, r"(?s)hit Breakpoint 1.*add .*\$1 = 1\n", done.stderr)


class Library(Case):
    def test_every_declared_function_is_exported(self):
        library = TOOLKIT / "driver" / "libcuda.so.1"
        exported = support.run("nm", "-D", "--defined-only", "-j", library).stdout.split()
        header = support.run("cc", "-E", "-P", support.ROOT / "include/cuda/cuda.h").stdout
        declared = set(re.findall(r"CUresult (cu\w+)\(", header))
        self.assertIn("cuMemAlloc_v2", declared)
        self.assertEqual(declared - set(exported), set())
        self.assertEqual([name for name in exported if not re.match("cu[A-Z]", name)], [])

    def test_only_its_users_load_it(self):
        source = self.write("a.c", "#include <cuda.h>\nint main(void) { return 0; }\n")
        needed = support.run("readelf", "-d", self.build(source, "-lcuda", "-lnvrtc")).stdout
        self.assertNotRegex(needed, r"NEEDED.*(driver|nvrtc|libcuda)")

    def test_a_program_may_open_it(self):
        source = self.write(
            "a.c",
            "#include <dlfcn.h>\nint (*cuInit)(unsigned);\nint main(void) {\n"
            '    cuInit = dlsym(dlopen("libcuda.so.1", RTLD_NOW), "cuInit");\n'
            "    return cuInit(1) != 1;\n}\n",
        )
        self.output_of(self.build(source))

    def test_doctor_does_not_take_it_for_a_gpu(self):
        def gpu(done):
            return re.search(r"^GPU +(\w+)", done.stdout, re.MULTILINE)[1]

        self.assertEqual(gpu(self.run_in_env(support.COMMAND, "doctor")), gpu(self.cusim("doctor")))
        path = f"{TOOLKIT / 'driver'}:{self.mock_driver()}"
        self.assertEqual(gpu(self.cusim("doctor", env={"LD_LIBRARY_PATH": path})), "yes")

    @unittest.skipUnless(support.find_nvcc(), "NVIDIA's nvcc is not installed")
    def test_diff_refuses_it(self):
        self.write(
            "a.cu",
            "#include <cuda.h>\n__global__ void k() {}\n"
            "int main() {\n    k<<<1, 1>>>();\n    cuCtxSynchronize();\n}\n",
        )
        message = "does not support the driver API under cusim diff"
        self.fails(69, message, "diff", "--reference", "ptx", "a.cu", "-lcuda")


class Nvrtc(Case):
    def test_it_is_found_in_a_wheel_and_told_to_give_lines(self):
        library = (
            self.scratch / "v{e}nv/lib/python3.11/site-packages/nvidia/cu13/lib/libnvrtc.so.13"
        )
        mock = self.write(
            library.with_name("mock.c"),
            "#include <stdio.h>\nint nvrtcCompileProgram(void *p, int n, char **options) {\n"
            "    while (n--) puts(*options++);\n    return 0;\n}\n",
        )
        support.run("cc", "-shared", "-fPIC", mock, "-o", library).check_returncode()
        source = self.write(
            "a.c",
            "#include <nvrtc.h>\nint main(int n, const char **words) {\n"
            "    return n > 1 ? nvrtcCompileProgram(0, n - 1, words + 1) : nvrtcVersion(0, 0);\n"
            "}\n",
        )
        program = self.build(source, "-lnvrtc")
        (self.scratch / "v{e}nv/bin").mkdir()
        env = {"PATH": self.scratch / "v{e}nv/bin", "CUDA_HOME": "", "CUDA_PATH": ""}
        self.assertEqual(support.run(program, "-DA", env=env).stdout, "-lineinfo\n-DA\n")
        self.assertEqual(support.run(program, "-G", env=env).stdout, "-G\n")
        done = support.run(program, env=env)
        self.assertEqual(done.returncode, 69)
        self.assertIn("NVRTC, in a release that has nvrtcVersion", done.stderr)

    def test_a_cubin_runs_or_the_error_says_what_to_install(self):
        program = self.build(HERE / "with_nvrtc.cpp", "-lnvrtc", "-lcuda")
        said = re.search(r"^NVRTC +(\w+) +(.*)", self.cusim("doctor").stdout, re.MULTILINE)
        if said[1] == "no":
            self.assertIn("pip install", said[2])
            self.fails(69, "pip install", "run", program)
            return
        self.assertEqual(self.succeeds("run", program, "--", "-arch=sm_80", "-DAT=0"), "42\n")
        virtual = self.succeeds("run", program, "--", "-arch=compute_80", "-DAT=0")
        self.assertEqual(virtual, "no cubin\n")
        found = self.fails(
            66, "error: out-of-bounds", "check", program, "--", "-arch=sm_80", "-DAT=1"
        )
        self.assertIn("put.cu:5", found)
        if (Path(said[2]).parent / "../include/cuda_fp16.h").exists():
            groups = "cooperative_groups"
            shutil.copytree(TOOLKIT / "include" / groups, self.scratch / "copied" / groups)
            for option in (f"-I{TOOLKIT}/include", "--include-path=copied"):
                options = ["-arch=sm_80", "-DAT=0", "-DHALF", option]
                self.assertEqual(self.succeeds("run", program, "--", *options), "42\n")


if __name__ == "__main__":
    unittest.main()
