"""An installed tree compiles wherever it lies. Its cusim-lower can be replaced by a mock."""

import unittest

from command_support import CommandCase
from support import install, run


class Installed(CommandCase):
    def setUp(self):
        super().setUp()
        self.tree = self.scratch / "an install"
        self.command = install(self.tree)
        (self.lower,) = self.tree.rglob("cusim-lower")
        (self.header,) = self.tree.rglob("cuda_runtime.h")
        self.write("empty.cu", "")

    def cusim(self, *args, env=None):
        return run(self.command, *args, env=env, cwd=self.scratch)

    def mock_lower(self, body):
        self.script(self.lower, body)
        self.header.write_text("")  # which saves clang most of its time

    def test_it_uses_only_its_own_files(self):
        self.write(
            "a.cu",
            '__global__ void kernel() { printf("hello\\n"); }\n'
            "int main() { kernel<<<1, 1>>>(); return cudaDeviceSynchronize(); }\n",
        )
        self.succeeds("cc", "a.cu", "-MD")
        self.assertEqual(self.output_of("a.out"), "hello\n")
        self.assertRegex((self.scratch / "a.d").read_text(), r"an\\ install/.*/cusim/abi\.h")
        self.assertIn(f"=> {self.tree}", run("ldd", self.scratch / "a.out").stdout)
        self.assertEqual(self.header.parts[-4:-1], ("cusim", "include", "cuda"))
        (extension,) = self.tree.rglob("cusim-gdb.py")
        self.assertIn(f"source {extension}\n", self.cusim("gdb", "--help").stdout)
        self.assertTrue((extension.parent / "cusim_gdb" / "install.py").exists())

    def test_flags_that_reach_cusim_lower(self):
        self.mock_lower('output=$2; shift 6; echo "$@" >"$output"')
        for flags, expected in [
            ([], ""),
            (["-G", "-rdc=true", "-arch=sm_75"], "--debug --rdc --architecture 75"),
            (["--fmad=false", "--use_fast_math"], "--fast-division --fast-roots --no-fmad --ftz"),
            (
                ["-ftz=false", "--use_fast_math", "-arch=native"],
                "--fast-division --fast-roots --architecture 90",
            ),
        ]:
            with self.subTest(flags):
                self.assertEqual(self.build_empty(*flags), expected + "\n")

    def build_empty(self, *flags):
        self.succeeds("cc", "-c", "empty.cu", *flags)
        return (self.scratch / "empty.o").read_text()

    def test_a_bug_in_the_loops_form_stops_the_build_and_names_a_way_past_it(self):
        for ending in ("kill -SEGV $$", "exit 70"):
            with self.subTest(ending):
                self.mock_lower(f'[ "$7" = --no-loops ] || {ending}; echo plain >"$2"')
                self.fails(70, "note: the flag --no-loops may", "cc", "-c", "empty.cu")
                self.assertEqual(self.build_empty("--no-loops"), "plain\n")
                self.mock_lower(ending)
                message = self.fails(70, "empty.cu", "cc", "-c", "empty.cu", "--no-loops")
                self.assertNotIn("--no-loops", message)

    def test_failures_of_cusim_lower(self):
        for ending, status, message in [
            ("exit 1", 1, "said"),
            ("exit 69", 69, "said"),
            ("kill -SEGV $$", 70, "cusim-lower crashed while compiling empty.cu"),
        ]:
            with self.subTest(ending):
                self.mock_lower(f'echo said >&2; echo partial >"$2"; {ending}')
                self.fails(status, message, "cc", "-c", "empty.cu")
                self.assertFalse((self.scratch / "empty.o").exists())


if __name__ == "__main__":
    unittest.main()
