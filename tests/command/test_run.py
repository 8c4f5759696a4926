"""`cusim run` and the top level: options, targets, and what the program inherits."""

import signal
import subprocess
import unittest

from command_support import HELLO, CommandCase
from support import COMMAND, run

ECHO = r"""
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
int main(int count, char **words) {
    for (int i = 0; i < count; i++)
        printf("[%s]", words[i][0] == '$' ? getenv(words[i] + 1) : words[i]);
    if (strcmp(words[count - 1], "abort") == 0)
        abort();
    for (int c; (c = getchar()) != EOF;)
        putchar(c);
    return atoi(words[count - 1]);
}
"""


class TopLevel(CommandCase):
    def test_help_and_version(self):
        self.assertIn("cusim run reduce.cu", self.succeeds("--help"))
        self.assertRegex(self.succeeds("--version"), r"^cusim \d+\.\d+\.\d+\n$")

    def test_unknown_commands(self):
        self.fails(2, "expected a command")
        self.fails(2, "did you mean 'run'?", "rnu")
        self.fails(2, "did you mean 'cusim run a.cu'?", "a.cu")
        self.fails(2, "unknown command 'simulate'; see cusim --help", "simulate")


class Run(CommandCase):
    def setUp(self):
        super().setUp()
        self.write("echo.c", ECHO)

    def test_the_program_has_its_own_arguments_status_and_signals(self):
        self.succeeds("cc", "echo.c", "-o", "echo")
        for target, name in (("echo.c", "echo"), ("echo", "./echo")):
            with self.subTest(target):
                done = self.cusim("run", target, "--", "--seed", "a b", "", "--", "3")
                self.assertEqual(done.stdout, f"[{name}][--seed][a b][][--][3]")
                self.assertEqual((done.returncode, done.stderr), (3, ""))
                done = self.cusim("run", target, "--", "abort")
                self.assertEqual(done.returncode, -signal.SIGABRT)

    def test_the_build_leaves_stdin_to_the_program(self):
        compiler = self.script("greedy++", 'cat >/dev/null; exec c++ "$@"')
        command = [COMMAND, "run", "echo.c", "-ccbin", compiler]
        output = subprocess.check_output(command, cwd=self.scratch, input=b"input")
        self.assertEqual(output, b"[echo]input")

    def test_options_become_variables(self):
        output = self.succeeds(
            *["run", "--engine", "threads", "--seed=7", "echo.c", "--timeout", "600.5", "--"],
            *["$CUSIM_ENGINE", "$CUSIM_SEED", "$CUSIM_TIMEOUT", "$CUSIM_WORKERS"],
            env={"CUSIM_SEED": "junk", "CUSIM_WORKERS": "3"},
        )
        self.assertEqual(output, "[echo][threads][7][600.5][3]")
        done = self.cusim("run", "--verbose", "echo.c", "--", "$CUSIM_VERBOSE")
        self.assertEqual(done.stdout, "[echo][1]")

    def test_timeout_stops_a_program_that_never_calls_the_runtime(self):
        self.write("stuck.c", "#include <unistd.h>\nint main(void) { for (;;) pause(); }\n")
        self.assertEqual(self.cusim("run", "--timeout", "0.01", "stuck.c").returncode, 124)

    def test_bad_command_lines(self):
        self.build("echo.c").rename(self.scratch / "echo")
        self.script("script", "true")
        for args, message in [
            ([], "nothing to run"),
            (["--engine", "fiber", "echo.c"], "expected auto, threads, fibers or loops"),
            (["--engin", "fibers", "echo.c"], "did you mean '--engine'?"),
            (["-seed=1", "echo.c"], "did you mean '--seed'?"),
            (["--seed", "-1", "echo.c"], "bad value '-1' for --seed"),
            (["--workers=", "echo.c"], "bad value '' for --workers"),
            (["echo.c", "--timeout"], "--timeout needs a value"),
            (["echo.c", "-o", "out"], "use cusim cc"),
            (["echo.c", "-c"], "use cusim cc"),
            (["echo.c", "100"], "the program's arguments go after --"),
            (["./echo", "100"], "the program's arguments go after --"),
            (["./absent"], "there is no such file"),
            (["absent.cu"], "cannot read absent.cu"),
            (["."], "it is a directory"),
            (["script"], "neither an executable built by cusim nor named like a source"),
        ]:
            with self.subTest(args):
                self.fails(2, message, "run", *args)
        self.fails(2, "bad value '0' in CUSIM_WORKERS", "run", "echo", env={"CUSIM_WORKERS": 0})
        self.fails(2, "cannot turn checking off", "check", "--check", "none", "echo.c")
        self.fails(2, "compares runs on one device", "diff", "--devices", "2", "echo.c")

    def test_what_cusim_wrote_for_ptx_is_no_source(self):
        (self.scratch / "empty.cu").write_text("__global__ void empty() {}\n")
        self.succeeds("cc", "-ptx", "empty.cu")
        self.fails(1, "only for a program to load; give its source", "run", "empty.ptx")

    def test_executables_that_cusim_did_not_build(self):
        self.write("plain.c", HELLO)
        self.write("gpu.c", HELLO + '__attribute__((section(".nvFatBinSegment"))) int code = 1;\n')
        self.write("libcudart.c", "")
        old = ["-Wl,--no-as-needed", "libcudart.so.12", "plain.c", "-o", "old"]
        for words in (
            ["plain.c", "-o", "plain"],
            ["gpu.c", "-s", "-o", "gpu"],
            ["-shared", "libcudart.c", "-o", "libcudart.so.12"],
            old,
        ):
            run("cc", *words, cwd=self.scratch).check_returncode()
        self.fails(2, "plain was not built by cusim", "run", "plain")
        self.fails(69, "gpu holds NVIDIA's static runtime and is stripped", "run", "gpu")
        self.fails(69, "old needs libcudart.so.12", "run", "old")

    def test_an_executable_whose_library_cusim_built(self):
        self.write("part.c", "int part(void) { return 5; }\n")
        self.write("main.c", "int part(void);\nint main(void) { return part(); }\n")
        library = self.build("-shared", "part.c")
        run("cc", "main.c", library, "-o", "main", cwd=self.scratch).check_returncode()
        self.assertEqual(self.cusim("run", "main").returncode, 5)

    def test_a_source_with_another_suffix(self):
        self.write("hello.txt", HELLO)
        self.assertEqual(self.succeeds("run", "hello.txt", "-x", "c"), "hello\n")


if __name__ == "__main__":
    unittest.main()
