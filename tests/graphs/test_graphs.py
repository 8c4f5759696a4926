"""Graphs and stream capture through the runtime API. The driver API's are in tests/driver."""

import re
import shutil
import tempfile
import unittest
from pathlib import Path

import support
from command_support import CommandCase

HERE = Path(__file__).parent


def cases(file):
    return re.findall(r"CASE\((\w+)\)", (HERE / file).read_text())


def place(mark, file="mistakes.cu"):
    lines = (HERE / file).read_text().splitlines()
    (number,) = (n for n, line in enumerate(lines, 1) if line.endswith(f"// {mark}"))
    return rf"{file}:{number}(:\d+)?: "


class Graphs(CommandCase):
    @classmethod
    def setUpClass(cls):
        cls.built = Path(tempfile.mkdtemp(prefix="cusim-test-"))
        cls.addClassCleanup(shutil.rmtree, cls.built)
        for name, flags in (("api", ["-g"]), ("mistakes", ["-g", "-G"])):
            done = support.cusim("cc", *flags, HERE / f"{name}.cu", "-o", cls.built / name)
            assert (done.returncode, done.stderr) == (0, ""), done.stderr

    def passes(self, program, names, **env):
        done = support.run(program, *names, env=env, cwd=self.scratch)
        self.assertEqual((done.returncode, done.stdout.split(), done.stderr), (0, names, ""))

    def test_each_case_passes_plain_and_checked(self):
        for case in cases("api.cu"):
            for env in ({}, {"CUSIM_CHECK": "all"}):
                with self.subTest(case, **env):
                    self.passes(self.built / "api", [case], **env)

    def test_every_engine_and_setting(self):
        settings = [{"CUSIM_ENGINE": engine} for engine in support.ENGINES]
        for env in (*settings, {"CUSIM_TEST_NO_PROTECTION_KEYS": 1}, {"CUDA_LAUNCH_BLOCKING": 1}):
            with self.subTest(**env):
                self.passes(self.built / "api", ["captures", "memory", "conditionals"], **env)

    def test_libraries(self):
        libraries = ("-lcublas", "-lcusparse", "-lcufft", "-lcurand")
        program = self.build(HERE / "libraries.cu", *libraries)
        self.passes(program, ["libraries"])
        self.passes(program, ["libraries"], CUSIM_CHECK="all")

    def test_the_checker_names_the_nodes(self):
        no_edge = "no edge of the graph orders"
        expected = {
            "missing_edge": [
                place("consume") + "error: race",
                place("produce") + "note: .*" + no_edge,
                place("add producer") + "note: that kernel, produce, was added to a graph here",
                place("add consumer") + "note: in consume",
            ],
            "early_fork": [
                place("capture memset") + "note: written by this memset, which " + no_edge,
                place("capture consumer") + "note: in consume",
            ],
            "other_stream": [
                "no stream, event or wait orders",
                place("capture producer") + "note: that kernel, produce, was captured here",
                place("launch consumer"),
            ],
            "beside_body": [no_edge, place("capture body"), place("capture beside")],
            "unset_condition": [
                place("add conditional") + "error: uninitialized: this conditional node reads",
                place("create handle"),
            ],
            "freed_in_graph": [
                place("consume") + "error: use-after-free",
                place("capture allocation") + "note: allocated here",
                place("capture free") + "note: freed here",
            ],
            "stale_contents": [place("consume") + "error: uninitialized"],
            "programmatic_edge": [place("consume early") + "error: race"],
        }
        self.assertEqual(list(expected), cases("mistakes.cu"))
        for case, patterns in expected.items():
            with self.subTest(case):
                said = self.fails(66, "error: ", "check", self.built / "mistakes", "--", case)
                self.assertEqual(said.count(": error: "), 1, said)
                for pattern in patterns:
                    self.assertRegex(said, pattern)
        self.passes(self.built / "mistakes", list(expected), FIXED=1, CUSIM_CHECK="all")

    def test_dot(self):
        self.passes(self.built / "api", ["dot"])
        text = (self.scratch / "graph %s.dot").read_text()
        labels = re.findall(
            r'^node_\d+ \[shape=box, label="((?:[^"\\]|\\.)*)"\];$', text, re.MULTILINE
        )
        self.assertEqual(labels[:2], [r"KERNEL\nappend\n<<<(1,1,1), (1,1,1), 0>>>", "GRAPH"])
        self.assertRegex(labels[2], r"^KERNEL\\nnamed<.*>\\n<<<\(2,1,1\), \(3,1,1\), 0>>>$")
        self.assertIn("node_0 -> node_1;", text)

    @unittest.skipUnless(shutil.which("gdb"), "it needs gdb")
    def test_gdb_stops_in_a_body(self):
        script = ("break produce", "run", "cuda thread", "continue")
        options = [word for command in script for word in ("-ex", command)]
        program = self.built / "mistakes"
        words = ("gdb", program, "--", "-batch", "-nx", *options, "--args", "beside_body")
        done = self.cusim(*words, env={"DEBUGINFOD_URLS": ""})
        self.assertRegex(
            done.stdout, r"(?s)Breakpoint 1.*produce.*thread \(0,0,0\).*exited normally"
        )

    @unittest.skipUnless(support.find_nvcc(), "it needs nvcc")
    def test_a_program_that_nvcc_built(self):
        flags = ("-arch=sm_90", "--default-stream=per-thread", "-w", "-o", "program")
        source = (
            (HERE / "api.cu").read_text().replace("(graph, &b, &c, 1)", "(graph, &b, &c, 0, 1)")
        )
        nvcc = support.find_nvcc(), *flags, "-I", HERE, self.write("api.cu", source)
        done = support.run(*nvcc, cwd=self.scratch)
        self.assertEqual(done.returncode, 0, done.stderr)
        names = ["edges", "nodes", "updates", "captures", "memory", "conditionals"]
        self.assertEqual(self.succeeds("check", "./program", "--", *names).split(), names)

    @unittest.skipUnless(support.find_nvcc(), "it needs nvcc")
    def test_diff_compares_each_launch_of_a_graph(self):
        words = ("diff", "--reference", "ptx", "--default-stream=per-thread", HERE / "diffed.cu")
        said = self.succeeds(*words)
        self.assertIn("agrees with the reference on 4 launches", said)
        self.assertIn("warning: memory that a graph allocates is not compared", said)
        for case, launch, element in (("captured", 1, "sums"), ("added", 3, "products")):
            with self.subTest(case):
                done = self.cusim(*words, "--", case)
                self.assertEqual(done.returncode, 1, done.stderr)
                text = (
                    rf"error: difference: launch {launch}, cudaGraphLaunch: {element}\[5\] \(f32\)"
                )
                self.assertRegex(done.stdout, place(case, "diffed.cu") + text)
        self.fails(
            69, "meanwhile launches or allocates outside the capture", *words, "--", "beside"
        )


if __name__ == "__main__":
    unittest.main()
