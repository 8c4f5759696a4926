"""Whole PTX modules run, without nvcc, and what is malformed or missing in one is named."""

import itertools
import re
import unittest

import support
from findings import assert_finds, marks_in
from ptx_support import MODULES

LOWER = support.BUILD_DIR / "src/compiler/cusim-lower"
HEADER = ".version 9.0\n.target sm_90\n.address_size 64\n"

CALLS = {
    "recursion": "78 2d0 0 0",
    "structs": "16 b 9 1f",
    "branches": "11111111 66666666 0 ffffffff",
    "memory": "42\n83 0 1 0",
}
VARIABLES = {"addresses": "102 0 1 c0200000", "from_host": "7 4d 1 0"}

# 2^-24 is 33800000. ptxas 13.0 fuses the same ones for sm_90.
FUSED = {
    "difference": "33800000 b3800000 0 0",
    "copied": "b3800000 0 0 0",
    "rewritten": "33800000 0 0 0",
    "flushing": "33800000 0 0 0",
    "rounded": "0 0 0 0",
    "also_stored": "0 0 3f801000 0",
    "other_block": "0 0 0 0",
    "left_first": "33800000 0 0 0",
    "fewer_uses": "b3800000 0 0 0",
    "halves": "80108010 0 0 0",
}

IN = " in the PTX instruction "
REFUSED_WHEN_REACHED = {
    "texture": (
        "/src/kernel.cu:3:5",
        "reductions on surfaces: the PTX instruction sured.b.add.1d.u32.trap",
    ),
    "child": (
        17,
        "cudaDeviceSynchronize in a kernel, which CUDA 12 removed; launch what must follow into "
        "cudaStreamTailLaunch",
    ),
    "cluster": (18, "the PTX directive .blocksareclusters"),
    "no_argument": (19, f"the wrong number of arguments or results for takes_word{IN}call"),
    "wide_argument": (20, f"the 8 bytes of wide in place of 4{IN}call"),
    "in_register": (21, f"an argument or a result other than a .param variable{IN}call"),
    "calls_kernel": (22, f"the kernel harmless as the target{IN}call"),
    "no_target": (23, f"the undeclared label away{IN}brx.idx"),
    "no_table": (24, f"a table other than an earlier .branchtargets{IN}brx.idx"),
    "driver": (25, f"the driver's own state: the special register %envreg3{IN}mov.u32"),
}

OF_X = "in the initial value of the PTX variable x"
MALFORMED = {
    ".entry k() { ret;": "PTX that ends where '}' should be",
    ".entry k(.param .u32) {}": "PTX that has ')' where a name should be",
    ".entry k() {} .entry k() {}": "a second definition of the PTX function k",
    ".func k() {} .global .u32 k;": "a second definition of the PTX name k",
    ".entry k() .reqntid 64, 32 {}": "a .reqntid that no block can have",
    "ret;": "PTX that has 'ret' where a directive should be",
    ".global .u8 x[1] = {1, 2};": "more initial values than the PTX variable x holds",
    ".global .u8 x[];": "the PTX array x, which has no length",
    ".global .u8 x[1 << 40];": "a PTX array that is empty or larger than 2097152 KiB",
    ".global .f32 x = 1;": "an initial value of the wrong type for the PTX variable x",
    ".global .u64 x = y;": f"the undeclared name y {OF_X}",
    ".shared .u32 s; .global .u64 x = s;": f"the shared variable s {OF_X}",
    ".global .u32 x[2] = {x};": f"part of an address {OF_X}",
    ".global .u8 x[8] = {0xFF(x), 0};": f"part of an address {OF_X}",
    ".entry k() { bra away; }": f"a target other than a label of the same function{IN}bra",
    ".entry k() { ret; jump.u32 r; }": "the PTX instruction jump.u32",
    ".entry k() { mov.u32 %r1, 0; }": f"the undeclared name %r1{IN}mov.u32",
    ".entry k() { .reg .b32 r; add.u32 r, r; }": f"2 operands, rather than 3,{IN}add.u32",
}
LACKING = {
    ".func f(.reg .u32 r) {}": "PTX parameters in registers",
    ".func (.param .b32 a, .param .b32 b) f() {}": "a PTX function with several results",
    ".entry k() { .global .u32 x; }": "the PTX directive .global",
    ".alias a, b;": "the PTX directive .alias",
    ".global .texref t;": "texture and surface references: a PTX variable that is one",
    ".global .u8 x[2][1] = {{1}, {2}};": "nested braces in the initial value of a PTX variable",
}
BAD_HEADERS = {
    "": "PTX that ends where .version and its number should be",
    ".version 9.0 .target sm_12, map_f64_to_f32 .global .f64 x;": "the PTX target map_f64_to_f32",
    HEADER + "\0": "PTX that holds a zero byte",
}


class Modules(support.TestCase):
    def lower(self, module, *flags):
        output = self.scratch / "module.o"
        return support.run(LOWER, "--ptx", module, "--image", "--output", output, *flags)

    def link(self, module, *flags):
        done = self.lower(module, *flags)
        self.assertEqual((done.returncode, done.stderr), (0, ""))
        return self.build(MODULES / "host.c", "module.o")

    def assert_leaves(self, program, expected, **env):
        for way in [{"CUSIM_ENGINE": engine} for engine in support.ENGINES]:
            with self.subTest(way):
                done = support.run(program, *expected, env={**way, **env})
                self.assertEqual((done.returncode, done.stderr), (0, ""))
                self.assertEqual(done.stdout, "".join(line + "\n" for line in expected.values()))
        checked = support.run(program, *expected, env={"CUSIM_CHECK": "all", **env})
        self.assertEqual((checked.returncode, checked.stdout), (0, done.stdout), checked.stderr)

    def test_calls(self):
        for flags in ([], ["--debug"], ["--unchecked", "--no-loops", "--quick"]):
            self.assert_leaves(self.link(MODULES / "calls.ptx", *flags), CALLS)

    def test_what_python_clients_write(self):
        program = self.link(MODULES / "clients.ptx")
        self.assert_leaves(program, {"common": "20 0 0 0", "short_locals": "5 6 6 0"})
        self.assert_leaves(program, {"exchange": "1f 1f 1f 1f", "short_parameters": "9 16 0 0"})
        self.assert_leaves(program, {"grid_sync": "1000 40 0 0"}, COOPERATIVE=1)
        refused = support.run(program, "other_shape")
        self.assertEqual((refused.returncode, refused.stdout), (1, ""))
        self.assertIn(
            "/src/kernel.py:37:4: warning: trap", support.run(program, "inline_lines").stderr
        )

    def test_variables(self):
        for flags in ([], ["--rdc"]):
            program = self.link(MODULES / "variables.ptx", *flags)
            self.assert_leaves(program, VARIABLES, HAS_VARIABLES=1)

    def test_fusion(self):
        self.assert_leaves(self.link(MODULES / "fusion.ptx"), FUSED)
        unfused = {name: "0 0 0 0" for name in FUSED if name != "also_stored"}
        self.assert_leaves(self.link(MODULES / "fusion.ptx", "--no-fmad"), unfused)

    def test_refused_when_reached(self):
        module = MODULES / "refusals.ptx"
        program = self.link(module)
        self.assert_leaves(program, {"harmless": "0 0 0 0"})
        for kernel, (place, problem) in REFUSED_WHEN_REACHED.items():
            with self.subTest(kernel):
                done = support.run(program, kernel, cwd=MODULES)
                place = f"{module.name}:{place}" if isinstance(place, int) else place
                self.assertEqual(
                    (done.returncode, done.stderr.splitlines()[0]),
                    (69, f"{place}: error: unsupported: cusim does not support {problem}"),
                )

    def assert_refused(self, text, status, message):
        with self.subTest(text):
            module = self.write("bad.ptx", text)
            done = self.lower(module)
            self.assertEqual((done.returncode, done.stderr), (status, f"{module}:{message}\n"))
            self.assertFalse((self.scratch / "module.o").exists())

    def test_malformed(self):
        for text, problem in MALFORMED.items():
            self.assert_refused(HEADER + text, 1, f"4: error: cannot compile {problem}")
        for text, problem in BAD_HEADERS.items():
            self.assert_refused(text, 1, f"1: error: cannot compile {problem}")

    def test_lacking(self):
        lacks = "error: unsupported: cusim does not support"
        for text, problem in LACKING.items():
            self.assert_refused(HEADER + text, 69, f"4: {lacks} {problem}")
        self.assert_refused(
            HEADER.replace("64", "32"), 69, f"3: {lacks} PTX without .address_size 64"
        )

    def test_a_plain_run_faults(self):
        module = MODULES / "faults.ptx"
        marks = [
            (n, text.split("; // ")[1])
            for n, text in enumerate(module.read_text().splitlines(), 1)
            if "; // " in text
        ]
        for flags, engines in (([], support.ENGINES), (["--debug"], ["fibers"])):
            program = self.link(module, *flags)
            for engine, (line, kernel) in itertools.product(engines, marks):
                with self.subTest(flags=flags, engine=engine, kernel=kernel):
                    done = support.run(program, kernel, env={"CUSIM_ENGINE": engine})
                    self.assertEqual((done.returncode, done.stdout), (66, ""))
                    self.assertIn(f"faults.ptx:{line}: ", done.stderr)

    def test_loops_is_the_default(self):
        done = support.run(
            self.link(MODULES / "clients.ptx"), "common", "exchange", env={"CUSIM_VERBOSE": 1}
        )
        self.assertEqual(done.stderr.count("runs on loops"), 2, done.stderr)

    def test_findings(self):
        module = MODULES / "findings.ptx"
        kernels = re.findall(r"\.entry (\w+)", module.read_text())
        for flags in ([], ["--debug"]):
            with self.subTest(flags):
                assert_finds(marks_in(module), self.link(module, *flags), *kernels)


if __name__ == "__main__":
    unittest.main()
