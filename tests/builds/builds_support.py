"""Builds under `cusim env`, against a cusim that was installed outside the checkout and then moved.

CUSIM_TEST_CMAKE and CUSIM_TEST_MESON name other releases of those tools to try.
"""

import atexit
import functools
import os
import shutil
import tempfile
from pathlib import Path

import support

# Meson points it at the build tree, which would hide a runtime that cannot be found.
os.environ.pop("LD_LIBRARY_PATH", None)

PROJECT = Path(__file__).parent / "project"
CMAKE = os.environ.get("CUSIM_TEST_CMAKE", "cmake")
MESON = os.environ.get("CUSIM_TEST_MESON", "meson")
# The project adds up 1 to 10, after the library's factor of 3, with the program's factor of 7.
SUM = 55 * 3 * 7
CALLS_RUNTIME = """
#include <cuda_runtime.h>
#include <stdio.h>
int main(void) {
    struct cudaDeviceProp device;
    return cudaGetDeviceProperties(&device, 0) || puts(device.name) < 0;
}
"""


@functools.cache
def installed_command():
    directory = Path(tempfile.mkdtemp(prefix="cusim-test-")).resolve()
    atexit.register(shutil.rmtree, directory)
    return support.install(directory / "an inställ")


def environment_after(*commands, env=None):
    """The variables of a shell that has run `eval "$(COMMAND env)"` for each command."""
    script = 'set -e; for cusim; do eval "$("$cusim" env)"; done; exec /usr/bin/env -0'
    done = support.run("/bin/sh", "-c", script, "sh", *commands, env=env)
    done.check_returncode()
    return dict(entry.split("=", 1) for entry in done.stdout.split("\0") if entry)


class BuildCase(support.TestCase):
    def setUp(self):
        super().setUp()
        self.command = installed_command()
        self.env = environment_after(self.command)
        self.tree = Path(self.env["CUDA_HOME"])

    def require(self, *programs):
        for program in programs:
            if not shutil.which(program):
                self.skipTest(f"{program} is not installed")

    def copy_project(self):
        shutil.copytree(PROJECT, self.scratch, dirs_exist_ok=True)

    def attempt(self, *args, **env):
        return support.run(
            *args, env={**self.env, **env}, cwd=self.scratch, timeout=600, merge_streams=True
        )

    def step(self, *args, **env):
        done = self.attempt(*args, **env)
        self.assertEqual(done.returncode, 0, done.stdout)
        return done.stdout

    def output_of(self, program, *args):
        """Runs it without the variables of `cusim env`."""
        done = support.run(self.scratch / program, *args)
        self.assertEqual((done.returncode, done.stderr), (0, ""))
        return done.stdout

    def assert_sum(self, program, weight=1):
        self.assertEqual(self.output_of(program), f"sum {weight * SUM}\n")

    def assert_rebuilds_for_a_header(self, program, *build):
        """Nothing is compiled until weight.h changes, and then only the file that includes it."""

        def compiled():
            def objects():
                return {path: path.stat().st_mtime_ns for path in self.scratch.rglob("*.o")}

            before = objects()
            self.step(*build)
            names = [path.name for path, time in objects().items() if before.get(path) != time]
            return [name for name in names if "link" not in name]

        self.assertEqual(compiled(), [])
        self.write("weight.h", "#define WEIGHT 2\n")
        self.assertRegex(" ".join(compiled()), r"^\S*add_up\S*$")
        self.assert_sum(program, weight=2)
