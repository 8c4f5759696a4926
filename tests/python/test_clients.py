"""The real clients, which it installs in the build directory.

CUSIM_TEST_PYTHON names another Python that has them, and CUSIM_TEST_TORCH one of the same version
that has a PyTorch for the CPU.
"""

import json
import os
import platform
import shutil
import sys
import unittest
import unittest.mock
from functools import cache
from pathlib import Path

import findings
import support
from python_support import PROGRAMS, place

REQUIREMENTS = PROGRAMS.parent / "requirements.txt"
HOME = support.BUILD_DIR / "tests" / "python"
TORCH = "pytorch-cpu=2.13.0"
del os.environ["CUSIM_TEST_VERIFY_IR"]  # the tests of PTX see to that
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # these packages are large
os.environ["PYTHONPYCACHEPREFIX"] = str(HOME / "bytecode")
os.environ["NUMBA_CUDA_LOW_OCCUPANCY_WARNINGS"] = "0"
os.environ["TRITON_DEFAULT_FP_FUSION"] = "1"  # or it warns
os.environ["CUSIM_GDB"] = os.environ.get("CUSIM_TEST_GDB", "gdb")
os.environ["DEBUGINFOD_URLS"] = ""


def installed(prefix: Path, wanted: str, *commands: list) -> Path:
    stamp = prefix / "installed.txt"
    if not stamp.exists() or stamp.read_text() != wanted:
        shutil.rmtree(prefix, ignore_errors=True)
        for command in commands:
            done = support.run(*command, timeout=1500)
            assert done.returncode == 0, done.stdout + done.stderr
        stamp.write_text(wanted)
    return prefix / "bin" / "python"


@cache
def python() -> Path:
    if "CUSIM_TEST_PYTHON" in os.environ:
        return Path(os.environ["CUSIM_TEST_PYTHON"])
    venv = HOME / "clients"
    pip = [venv / "bin/pip", "install", "--quiet", "--no-compile", "--requirement", REQUIREMENTS]
    return installed(venv, REQUIREMENTS.read_text(), [sys.executable, "-m", "venv", venv], pip)


def python_with_torch() -> Path:
    """PyPI's PyTorch for Linux is built for CUDA."""
    if "CUSIM_TEST_TORCH" in os.environ:
        return Path(os.environ["CUSIM_TEST_TORCH"])
    if not shutil.which("micromamba"):
        raise unittest.SkipTest("PyTorch needs micromamba")
    python()  # while the home is still the user's
    packages = [TORCH, "python={}.{}".format(*sys.version_info)]
    create = ["micromamba", "create", "--yes", "--quiet", "--prefix", HOME / "torch"]
    channel = ["--override-channels", "--channel", "conda-forge"]
    return installed(HOME / "torch", " ".join(packages), [*create, *channel, *packages])


@unittest.skipUnless(
    sys.version_info >= (3, 11) and platform.machine() == "x86_64",
    "the pinned clients need Python 3.11 on x86-64",
)
class Client(support.TestCase):
    """Each test has a copy of its program, and an empty home in which no cache may appear."""

    find_python = staticmethod(python)

    def setUp(self):
        super().setUp()
        self.python = self.find_python()
        home = self.scratch / "home"
        home.mkdir()
        self.enterContext(unittest.mock.patch.dict(os.environ, HOME=str(home)))
        os.environ.pop("XDG_CACHE_HOME", None)
        self.addCleanup(lambda: self.assertEqual([p for p in home.rglob("*") if p.is_file()], []))

    def copy(self, name):
        return self.write(name, (PROGRAMS / name).read_text())

    def passes(self, verb, program, *options):
        done = support.cusim(verb, *options, self.python, "--", program, timeout=600)
        self.assertEqual(
            (done.returncode, done.stdout[:4], done.stderr), (0, "PASS", ""), done.stderr
        )
        return done.stdout

    def finds(self, program):
        return findings.assert_finds(
            findings.marks_in(program), self.python, program, "bugs"
        ).stderr

    def debug(self, program, commands, *options, arguments=()):
        words = [word for command in commands for word in ("-ex", command)]
        gdb = ["--", "-batch", "-nx", *words, "--args", program, *arguments]
        done = support.cusim("gdb", *options, self.python, *gdb, timeout=600)
        return done.stdout + done.stderr

    def stops_on_its_line(self, program, thread):
        where = "{}:{}".format(*place(program.name, "stop"))
        output = self.debug(
            program, [f"break {where} if threadIdx.x == {thread}", "run", "cuda thread"]
        )
        self.assertRegex(output, rf"Breakpoint 1[.\d]*, .*{where}\n.*# stop\n")
        self.assertIn(f"thread ({thread},0,0)", output)


class Numba(Client):
    def test_results_and_the_cache(self):
        program = self.copy("numba_kernels.py")
        self.assertEqual(self.passes("run", program), "PASS \n")
        self.assertEqual(self.passes("check", program), "PASS cached\n")
        cached = [path.name for path in self.scratch.glob("__pycache__/*.nb?")]
        self.assertEqual([".cusim." in name for name in cached], [True, True])

    def test_findings(self):
        report = self.finds(self.copy("numba_kernels.py"))
        self.assertIn(
            "{}:{}: note: allocated here".format(*place("numba_kernels.py", "allocate")), report
        )
        self.assertIn(" of shared tile", report)
        self.assertRegex(
            report, r"{}:{}: note: in \S*add_right".format(*place("numba_kernels.py", "launch"))
        )

    def test_a_profile_names_python_lines(self):
        program, output = support.ROOT / "examples/blur.py", self.scratch / "profile.json"
        done = support.cusim("profile", "--json", output, self.python, "--", program, timeout=600)
        self.assertEqual(done.returncode, 0, done.stderr)
        (kernel,) = json.loads(output.read_text())["kernels"]
        (line,) = (each for each in kernel["lines"] if each["line"] == 13)
        self.assertEqual((line["sectors"], line["wavefronts"]), (1024, 256))

    def test_the_manual_shows_the_real_finding(self):
        done = support.cusim("check", self.python, "--", "examples/blur.py", cwd=support.ROOT)
        manual = (support.ROOT / "docs/python.md").read_text()
        shown = manual.split("$ cusim check examples/blur.py\n")[1].split("```")[0]
        self.assertEqual(done.stderr[: len(shown)], shown)

    def test_gdb(self):
        self.stops_on_its_line(self.copy("numba_kernels.py"), 37)

    def test_pytest_hides_no_finding_under_cusim_env(self):
        self.copy("numba_kernels.py")
        test = "import sys\ndef test():\n    sys.argv[1:] = ['bugs']\n    import numba_kernels\n"
        self.write("test_it.py", test)
        line = f'eval "$("{support.COMMAND}" env)"; CUSIM_CHECK=all "$0" -m pytest'
        done = support.run("sh", "-c", line, self.python, cwd=self.scratch, timeout=600)
        self.assertIn("1 passed", done.stdout)
        self.assertRegex(done.stderr, r"numba_kernels.py:\d+: error: race: ")
        self.assertEqual(done.returncode, 66)

    def test_datashader(self):
        self.passes("check", self.copy("datashader_kernels.py"))


class Triton(Client):
    def test_results_and_findings(self):
        program = self.copy("triton_kernels.py")
        self.passes("run", program, "--arch", "sm_80")
        self.passes("check", program)
        self.finds(program)

    def test_tensor_cores(self):
        program = self.copy("triton_products.py")
        for architecture in ("sm_80", "sm_90"):
            self.passes("run", program, "--arch", architecture, "--engine", "loops")
            self.passes("check", program, "--arch", architecture)

    def test_gdb(self):
        self.stops_on_its_line(self.copy("triton_kernels.py"), 5)


class TritonOnTorch(Client):
    find_python = staticmethod(python_with_torch)

    def test_results_and_findings(self):
        (os.environ["PYTHONPATH"],) = map(str, python().parents[1].glob("lib/*/site-packages"))
        program = self.copy("triton_on_torch.py")
        self.passes("check", program)
        self.assertIn("a registered allocation of 480 bytes", self.finds(program))


class CuPy(Client):
    def test_results_and_findings(self):
        program = self.copy("cupy_kernels.py")
        self.passes("run", program)
        self.passes("check", program)
        allocated = "{}:{}: note: allocated here".format(*place(program.name, "allocate"))
        self.assertIn(allocated, self.finds(program))

    def test_nans(self):
        os.environ["CUSIM_NANS"] = "1"
        self.assertIn("computes exp(900) in double", self.finds(self.copy("cupy_nans.py")))

    def test_cublas(self):
        program = self.copy("cupy_products.py")
        self.passes("check", program)
        self.finds(program)

    def test_stream_capture(self):
        program = self.copy("cupy_graphs.py")
        self.passes("run", program)
        self.passes("check", program)
        self.assertIn("no edge of the graph", self.finds(program))

    def test_curand(self):
        self.passes("check", self.copy("cupy_random.py"))

    def test_cusolver_is_refused_by_name(self):
        program = self.write("a.py", "import cupy\ncupy.linalg.inv(cupy.eye(2))\n")
        done = support.cusim("run", self.python, "--", program, timeout=600)
        self.assertEqual(done.returncode, 69)
        self.assertIn("cusim does not support cusolverDnCreate", done.stderr)

    def test_cufft_and_cusparse(self):
        program = self.copy("cupy_transforms.py")
        self.passes("check", program)
        self.finds(program)

    def test_gdb(self):
        program = self.copy("cupy_kernels.py")
        output = self.debug(program, ["run", "cuda thread"], "--check", arguments=["bugs"])
        self.assertIn("{}:{}: error: ".format(*place(program.name, "BUG: out-of-bounds")), output)
        self.assertIn("thread (30,0,0)", output)


class Tinygrad(Client):
    def test_results_and_findings(self):
        program = self.copy("tinygrad_kernels.py")
        self.passes("check", program)
        self.finds(program)


if __name__ == "__main__":
    unittest.main()
