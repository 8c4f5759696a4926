"""What `cusim cc` writes, links and leaves behind."""

import os
import signal
import subprocess
import unittest

from command_support import HELLO, CommandCase
from support import COMMAND, run

CALLER = '#include <stdio.h>\nint part(void);\nint main(void) { printf("%d\\n", part()); }\n'
PART = '#include <string>\nextern "C" int part() { return std::string(42, 0).size(); }\n'


class Outputs(CommandCase):
    def test_default_names(self):
        self.write("src/a.c", HELLO)
        (self.scratch / "out").mkdir()
        for flags, name in [
            ([], "a.out"),
            (["-c"], "a.o"),
            (["-lib"], "a.a"),
            (["-dlink"], "a_dlink.o"),
            (["-dc", "-odir", "out"], "out/a.o"),
        ]:
            with self.subTest(flags):
                before = self.listing()
                self.succeeds("cc", "src/a.c", *flags)
                self.assertEqual(self.listing(), sorted([*before, name]))

    def test_ways_to_link(self):
        self.write("main.c", CALLER)
        self.write("part.cpp", PART)
        self.succeeds("cc", "-c", "main.c", "part.cpp")
        self.succeeds("cc", "-lib", "part.o", "-o", "libstatic.a")
        self.succeeds("cc", "-shared", "part.o", "-o", "libshared.so")
        self.succeeds("cc", "-shared", "-dlink", "part.o", "-o", "link.o")
        for args in [
            ["main.c", "part.o", "link.o"],
            ["libstatic.a", "main.o"],
            ["-L.", "-lstatic", "main.o"],
            ["main.o", "-L", ".", "-l", "shared,m", "-Xlinker", "-rpath,$ORIGIN"],
            ["main.o", self.scratch / "libshared.so"],
            ["main.o", "part.o", "-ccbin", "cc"],
        ]:
            with self.subTest(args):
                self.assertEqual(self.output_of(self.build(*args)), "42\n")

    def test_run(self):
        self.write("a.c", "int main(int count, char **words) { return count + *words[2] - '0'; }")
        self.assertEqual(self.cusim("cc", "--run", "a.c", "-run-args", "x,4").returncode, 7)

    def test_a_device_as_output_is_written_to(self):
        self.write("a.c", "int word;\n")
        self.assertIn("int word;", self.succeeds("cc", "-E", "a.c", "-o", "/dev/stdout"))

    def test_dependencies(self):
        self.write("a.c", '#include <stddef.h>\n#include "my $dir/#1.h"\n')
        self.write("my $dir/#1.h", "")
        header = r"my\ $$dir/\#1.h"
        rule = f" : a.c \\\n    {header}\n"
        self.assertEqual(self.succeeds("cc", "-MM", "a.c"), "a.o" + rule)
        self.assertEqual(self.succeeds("cc", "-MM", "-MP", "a.c"), f"a.o{rule}\n{header}:\n")
        self.assertIn("stddef.h", self.succeeds("cc", "-M", "a.c"))
        self.succeeds("cc", "-MMD", "-c", "a.c", "-o", "b.o")
        self.assertEqual((self.scratch / "b.d").read_text(), "b.o" + rule)
        self.succeeds("cc", "-MMD", "-MT", "goal", "-MF", "list", "-c", "a.c")
        self.assertEqual((self.scratch / "list").read_text(), "goal" + rule)

    def test_dependencies_asked_of_the_host_compiler(self):
        self.write("a.c", '#include "a.h"\n')
        self.write("a.h", "")
        self.succeeds("cc", "-c", "a.c", "-Xcompiler", "-MMD,-MP,-MQ,$goal,-MFlist")
        self.assertEqual((self.scratch / "list").read_text(), "$$goal : a.c \\\n    a.h\n\na.h:\n")

    def test_dependencies_reached_through_a_link_and_its_parent(self):
        self.write("a.c", "#include <a.h>\n")
        self.write("real/inner/a.h", '#include "../b.h"\n')
        header = self.write("real/b.h", "")
        (self.scratch / "link").symlink_to("real/inner")
        self.assertIn(
            f" {header}\n", self.succeeds("cc", "-MM", "a.c", "-I", self.scratch / "link")
        )

    def test_the_earliest_phase_counts(self):
        self.write("a.c", HELLO)
        for flags in (["-dc", "-M"], ["-M", "-c"], ["-E", "-M"]):
            with self.subTest(flags):
                self.assertIn("a.o : a.c", self.succeeds("cc", "a.c", *flags))
        self.succeeds("cc", "-dlink", "-dc", "-lib", "a.c")
        self.assertEqual(self.listing(), ["a.c", "a.o"])
        self.assertEqual(self.succeeds("cc", "-run", "-link", "a.o"), "hello\n")
        self.fails(0, "a.o is not used, since -c does not link", "cc", "-c", "a.c", "a.o", "-o=b.o")
        self.fails(2, "-c takes only sources", "cc", "-c", "a.o")
        self.fails(69, "-static: cusim does not support", "cc", "a.o", "-Xcompiler=-static")

    def test_awkward_paths(self):
        for name in ("été 2 (copy)/a,b;c.c", "@list.c", "$HOME's.c"):
            with self.subTest(name):
                self.write(name, HELLO)
                self.succeeds("cc", name, "-o", name + " out")
                self.assertEqual(self.output_of(name + " out"), "hello\n")

    def test_host_warnings(self):
        self.write("a.c", "int main(void) { int idle; }\n")
        build = ["cc", "-c", "a.c", "-Xcompiler", "-Wall"]
        self.fails(0, "warning: unused variable", *build)
        self.fails(1, "error: unused variable", *build, "-Werror", "all-warnings")
        self.succeeds(*build, "-w")

    def test_side_files_are_named_after_the_object(self):
        self.write("a.c", HELLO)
        self.succeeds("cc", "-c", "a.c", "-o", "b.o", "-Xcompiler", "--coverage")
        self.assertEqual(self.listing(), ["a.c", "b.gcno", "b.o"])

    def test_verbose_shows_commands(self):
        self.write("a b.c", HELLO)
        self.assertRegex(self.fails(0, " 'a b.c' -o ", "cc", "-v", "-c", "a b.c"), r"^#\$ ")


class Toolkit(CommandCase):
    def test_libraries_that_cusim_replaces(self):
        self.write("a.c", HELLO)
        self.write("lib64/libcudart.so", "not a library")
        program = self.build(
            *["a.c", "-Llib64", "-lcudart", "-lcudart_static,cudadevrt", "-lnvToolsExt", "-lcuda"],
            *["-Xlinker", "-lcudart", "-l:libcudart.so", "/absent/libcudart_static.a"],
        )
        self.assertEqual(self.output_of(program), "hello\n")

    def test_libraries_that_cusim_lacks(self):
        self.write("a.c", HELLO)
        program = self.build(
            *["a.c", "-lcudnn", "-l", "m,cufftw_static", "-Xlinker", "-lcupti", "-lcutensor"],
            *["-Xcompiler", "-lnccl", "/opt/cuda/libcusolver.so.12"],
        )
        self.assertEqual(self.output_of(program), "hello\n")
        self.fails(69, "does not support GPU code other than PTX", "cc", "a.c", "kernel.cubin")

    def test_cusims_headers_win(self):
        toolkit = self.fake_toolkit()
        self.write("a.c", "#include <cuda_runtime.h>\ncudaError_t status = cudaSuccess;\n")
        for flags in (["-I", toolkit], ["-isystem", toolkit], ["-Xcompiler", f"-I{toolkit}"]):
            with self.subTest(flags):
                self.succeeds("cc", "-c", "a.c", *flags)
        self.succeeds("cc", "-c", "a.c", env={"CPATH": toolkit})

    def test_a_toolkit_header_is_refused_however_it_is_reached(self):
        self.fake_toolkit()
        self.write("a.c", '\n#include "toolkit/cusolverDn.h"\n')
        for flags in (["-c"], ["-c", "-MMD"], []):
            with self.subTest(flags):
                self.fails(69, "a.c:2: cusim does not support cuSOLVER", "cc", "a.c", *flags)
                self.assertFalse((self.scratch / "a.o").exists())

    def test_a_missing_header_of_the_toolkit_is_named(self):
        self.write("a.c", "#include <cusolver_absent.h>\n")
        self.assertIn("a.c:1:", self.fails(69, "cusim does not support cuSOLVER", "cc", "a.c"))
        self.write("a.c", '#include "cuda_helpers.h"\n')
        self.fails(1, "cuda_helpers.h", "cc", "a.c")

    def test_a_lacking_header_is_absent_even_if_the_system_has_nvidias(self):
        headers = {"npp.h": "NPP", "cutensor.h": "cuTENSOR", "nccl.h": None, "cudnn.h": None}
        # Before CUDA 13 they lay beside CCCL, whose directory is searched.
        for name in ("cuda_runtime.h", "crt/host_config.h", "thrust/version.h", *headers):
            self.write(f"it's old/include/{name}", "")
        old = {"CUDA_HOME": self.scratch / "it's old"}
        optional = "#include <thrust/version.h>\n" + "".join(
            f"#if __has_include(<{name}>)\n#include <{name}>\n#endif\n" for name in headers
        )
        for source in ("a.c", "a.cpp", "a.cu"):
            with self.subTest(source):
                self.write(source, optional + HELLO)
                self.succeeds("cc", "-c", source, "-MD", env=old)
                rule = (self.scratch / "a.d").read_text()
                self.assertIn("old/include/thrust/version.h", rule)
                self.assertIn("/usr/include/stdio.h", rule)
                for name, feature in headers.items():
                    self.write(source, f"#include <{name}>\n")
                    if feature:
                        self.fails(69, f"does not support {feature}", "cc", "-c", source, env=old)
                    else:
                        self.succeeds("cc", "-c", source, "-MD", env=old)
                        self.assertIn("/lacking/", (self.scratch / "a.d").read_text())

    def test_nvml_is_linked_and_its_other_calls_are_named(self):
        self.write("a.cpp", "#include <nvml.h>\nint main() { return nvmlInit(); }\n")
        self.output_of(self.build("a.cpp", "-lnvidia-ml"))
        for source in ("a.cpp", "a.cu"):
            self.write(source, "#include <nvml.h>\nint f() { return nvmlDeviceGetBrand(0, 0); }\n")
            self.fails(69, "cusim does not support this part of NVML", "cc", "-c", source)

    def test_cccl_comes_from_the_program_or_else_a_toolkit(self):
        for root, place in [("old", "include"), ("new", "include/cccl")]:
            for name in ("include/cuda_runtime.h", "include/crt/host_config.h"):
                self.write(f"{root}/{name}", "#error the toolkit was used\n")
            self.write(f"{root}/{place}/thrust/version.h", f"copy_{root}\n")
        self.write("own/thrust/version.h", "copy_own\n")
        self.write("a.c", "#include <thrust/version.h>\n#include <cuda_runtime.h>\n")
        for flags, env, copy in [
            ([], {"CUDA_HOME": "old"}, "old"),
            ([], {"CUDA_HOME": "own", "CUDA_PATH": "new"}, "new"),
            (["-I", "old/include"], {"CUDA_HOME": "new"}, "old"),
            (["-isystem", "own"], {"CUDA_HOME": "new"}, "own"),
            ([], {"CUDA_HOME": "new", "CPATH": "own"}, "own"),
        ]:
            with self.subTest(flags=flags, env=env):
                self.succeeds("cc", "-E", "a.c", "-o", "a.i", *flags, env=env)
                self.assertIn(f"copy_{copy}", (self.scratch / "a.i").read_text())
        self.write("a.c", "#include <thrust/absent.h>\n")
        self.fails(1, "name a copy that has it with -I or CPATH", "cc", "a.c")

    def test_an_object_for_a_gpu_is_refused(self):
        self.write("a.c", HELLO + '__attribute__((section(".nvFatBinSegment"))) int code = 1;\n')
        self.fails(1, "was built for a GPU", "cc", self.build("-c", "a.c"))


class Failures(CommandCase):
    def setUp(self):
        super().setUp()
        (self.scratch / "tmp").mkdir()
        self.env = {"TMPDIR": str(self.scratch / "tmp")}

    def test_nothing_is_left_or_lost(self):
        self.write("good.c", HELLO)
        self.write("bad.c", "\nint x = y;\n")
        self.write("unlinked.c", CALLER)
        self.write("table", "")
        self.write("includer.c", '#include "table"\n' + HELLO)
        self.write("old", "an earlier build")
        os.link(self.scratch / "good.c", self.scratch / "alias")
        contents = {path: path.read_bytes() for path in self.scratch.iterdir() if path.is_file()}
        before = self.listing()
        for args, status, message in [
            (["bad.c", "-o", "old"], 1, "bad.c:2:9: error"),
            (["-c", "bad.c", "-MD"], 1, "bad.c:2:9: error"),
            (["-lib", "good.c", "bad.c"], 1, "bad.c:2:9: error"),
            (["unlinked.c", "-o", "old"], 1, "part"),
            (["good.c", "-o", "./good.c"], 2, "would overwrite the input good.c"),
            (["-c", "good.c", "-o", "alias"], 2, "would overwrite the input good.c"),
            (["-E", "good.c", "-o", "good.c"], 2, "would overwrite the input good.c"),
            (["-M", "good.c", "-MF", "good.c"], 2, "would overwrite the input good.c"),
            (["includer.c", "-o", "table"], 2, "would overwrite the input table"),
            (["-c", "includer.c", "-o", "table"], 2, "would overwrite the input table"),
            (["-o", "bad.c", "good.c"], 2, "would overwrite a source file"),
            (["good.c", "-o", "tmp"], 2, "is a directory"),
            (["good.c", "-o", "absent/a"], 2, "there is no directory absent"),
        ]:
            with self.subTest(args):
                self.fails(status, message, "cc", *args, env=self.env)
                self.assertEqual(self.listing(), before)
                self.assertEqual({path: path.read_bytes() for path in contents}, contents)

    def test_a_signal_stops_the_compiler_and_cleans_up(self):
        self.write("a.c", HELLO)
        for name in ("started", "never"):
            os.mkfifo(self.scratch / name)
        compiler = self.script("stuck", ': >"$TMPDIR/litter"; echo $$ >started; exec cat never')
        before = self.listing()
        for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
            with self.subTest(number):
                driver = subprocess.Popen(
                    [COMMAND, "cc", "-ccbin", compiler, "a.c"],
                    cwd=self.scratch,
                    env={**os.environ, **self.env},
                    preexec_fn=lambda number=number: signal.signal(number, signal.SIG_DFL),
                )
                child = int((self.scratch / "started").read_text())
                driver.send_signal(number)
                self.assertEqual(driver.wait(timeout=120), -number)
                self.assertFalse(os.path.exists(f"/proc/{child}"))
                self.assertEqual(self.listing(), before)

    def test_a_file_in_utf_16_gets_advice(self):
        self.write("wide.c", HELLO.encode("utf-16"))
        self.write("includer.c", '#include "wide.c"\n')
        for args in (
            ["wide.c"],
            ["includer.c"],
            ["-x", "cu", "wide.c"],
            ["-x", "cu", "includer.c"],
        ):
            with self.subTest(args):
                message = self.fails(1, "save that file as UTF-8", "cc", "-c", *args)
                self.assertIn("wide.c", message)
        for codec in ("utf-16", "utf-16-be"):
            with self.subTest(codec):
                self.write("flags", "-DA=1".encode(codec))
                self.fails(2, "flags: it has zero bytes; save it as UTF-8", "cc", "-optf", "flags")

    def test_utf_8_may_have_a_byte_order_mark_and_crlf(self):
        self.write("a.c", HELLO.replace("\n", "\r\n").encode("utf-8-sig"))
        for language in ("c", "cu"):
            with self.subTest(language):
                self.succeeds("cc", "-x", language, "a.c")
                self.assertEqual(self.output_of("a.out"), "hello\n")

    def test_the_command_cannot_ask_a_debuginfod_server(self):
        imported = run("nm", "--dynamic", COMMAND).stdout
        self.assertIn(" dwarf_", imported)
        self.assertNotRegex(imported, "dwfl_|debuginfod")

    def test_the_command_loads_neither_llvm_nor_the_runtime(self):
        libraries = run("ldd", COMMAND).stdout
        self.assertIn("libc.so", libraries)
        self.assertNotRegex(libraries, "LLVM|libcusim")


if __name__ == "__main__":
    unittest.main()
