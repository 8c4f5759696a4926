"""./cusim and tests/run, in a miniature checkout on a mock machine.

PATH holds only what a test puts there, so no real package manager can be reached.
"""

import fcntl
import json
import os
import pty
import shutil
import subprocess
import sys
import termios
import unittest
from concurrent.futures import ThreadPoolExecutor

from command_support import CommandCase
from support import ROOT, run

BASICS = "bash readlink flock mkdir rm cp env"

# Installing a package copies its programs onto PATH.
APT_GET = """echo "apt-get $*" >>"$MACHINE/log"; echo chatter
cd "$MACHINE/packages"
for name; do [ ! -d "./$name" ] || cp "./$name"/* "$PATH"; done"""

MESON = """echo "meson $*" >>"$MACHINE/log"; echo chatter
[ "$1" = setup ] || exit 0
while [ $# -gt 2 ]; do shift; done
mkdir -p "$1/meson-private" && : >"$1/meson-private/coredata.dat" && : >"$1/build.ninja" """

# It is up to date while the marker exists.
NINJA = """if [ "$3" = -n ]; then [ ! -f "$2/marker" ] || echo "ninja: no work to do."; exit; fi
echo "ninja $3" >>"$MACHINE/log"; echo chatter
mkdir -p "$2/tools" && cp "$MACHINE/product" "$2/tools/cusim" && : >"$2/marker" """

BESIDES_LLVM = (
    "meson ninja-build g++ binutils libdw-dev libzstd-dev liblz4-dev libjansson-dev"
    " libkissfft-dev libopenblas-dev"
)
COMMAND_PACKAGES = f"clang-19 llvm-19-dev {BESIDES_LLVM}"
INSTALL = "apt-get install --no-install-recommends"


class Machine(CommandCase):
    def setUp(self):
        super().setUp()
        self.checkout = self.scratch / "my checkout"
        (self.checkout / "tests").mkdir(parents=True)
        shutil.copytree(ROOT / "tools/setup", self.checkout / "tools/setup")
        for name in ("cusim", "tests/run"):
            shutil.copy(ROOT / name, self.checkout / name)
        self.log = self.write("log", "")
        self.script("product", 'printf "[%s]" "$@"; exit 3')
        self.script("bin/id", 'echo "$USER_ID"')
        self.script("bin/apt-get", APT_GET)
        self.script("bin/sudo", 'echo sudo >>"$MACHINE/log"; exec "$@"')
        for name in BASICS.split():
            (self.scratch / "bin" / name).symlink_to(shutil.which(name))
        self.llvm("packages/llvm-19-dev", 19)
        self.script("packages/meson/meson", MESON)
        self.script("packages/ninja-build/ninja", NINJA)
        self.script("packages/g++/c++", '[ -f "$PATH/${3##*/}" ]')
        self.write("packages/libdw-dev/libdw.h", "")
        self.write("packages/libzstd-dev/zstd.h", "")
        self.write("packages/liblz4-dev/lz4.h", "")
        self.write("packages/libjansson-dev/jansson.h", "")
        self.write("packages/libkissfft-dev/kissfft.hh", "")
        self.write("packages/libopenblas-dev/openblas_config.h", "")
        self.script("packages/binutils/addr2line", "")

    def llvm(self, directory, major):
        self.script("llvm/clang", "")
        self.write("llvm/llvm-c/Core.h", "")
        body = f'[ "$1" = --version ] && echo {major}.1.0 || echo "$MACHINE/llvm"'
        return self.script(f"{directory}/llvm-config-{major}", body)

    def start(self, *args, program="cusim", typed=None, **env):
        """Runs it with no terminal, or with one on which `typed` waits. Keeps what it called."""
        env = {"PATH": self.scratch / "bin", "MACHINE": self.scratch, "USER_ID": "0", **env}
        keyboard, terminal = pty.openpty()
        self.addCleanup(os.close, keyboard)
        self.addCleanup(os.close, terminal)
        os.write(keyboard, typed or b"")
        logged = len(self.log.read_text())
        done = subprocess.run(
            [self.checkout / program, *args],
            env=env,
            cwd="/",
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            timeout=120,
            start_new_session=True,
            preexec_fn=(lambda: fcntl.ioctl(terminal, termios.TIOCSCTTY, 0)) if typed else None,
        )
        self.calls = self.log.read_text()[logged:].splitlines()
        return done


class Packages(Machine):
    def test_root_installs_builds_and_runs(self):
        done = self.start("a b", "")
        self.assertEqual((done.returncode, done.stdout), (3, "[a b][]"))
        self.assertIn(f"these packages are missing: {COMMAND_PACKAGES}\n", done.stderr)
        self.assertEqual(self.calls[:2], ["apt-get update", f"{INSTALL} --yes {COMMAND_PACKAGES}"])
        self.assertIn("-Dtests=disabled", self.calls[2])
        self.assertEqual(self.calls[3:], ["ninja command"])

    def test_ci_does_not_ask(self):
        self.assertEqual(self.start(USER_ID="1000", CI="true").returncode, 3)
        self.assertEqual(self.calls[2:4], ["sudo", f"{INSTALL} --yes {COMMAND_PACKAGES}"])

    def test_a_user_is_asked(self):
        for typed in (None, b"n\n", b"\x04"):
            with self.subTest(typed):
                done = self.start(USER_ID="1000", typed=typed)
                self.assertEqual((done.returncode, self.calls), (1, []))
                self.assertIn(f"sudo apt-get install {COMMAND_PACKAGES}", done.stderr)
        self.assertEqual(self.start(USER_ID="1000", typed=b"\n").returncode, 3)
        self.assertEqual(self.calls[2:4], ["sudo", f"{INSTALL} {COMMAND_PACKAGES}"])

    def test_elsewhere_they_are_listed(self):
        (self.scratch / "bin/apt-get").unlink()
        done = self.start()
        self.assertEqual((done.returncode, self.calls), (1, []))
        self.assertRegex(done.stderr, r"missing: clang-19 .*\n.*this system's equivalents")

    def test_an_installation_that_does_not_help(self):
        shutil.rmtree(self.scratch / "packages/meson")
        self.assertIn("still missing after installation: meson\n", self.start().stderr)
        self.script("bin/apt-get", "exit 100")
        self.assertIn("apt-get could not install them", self.start().stderr)

    def test_any_supported_llvm_is_accepted(self):
        self.llvm("bin", 18).rename(self.scratch / "bin/llvm-config")
        present = self.llvm("bin", 21)
        self.start()
        self.assertEqual(self.calls[1], f"{INSTALL} --yes {BESIDES_LLVM}")
        self.assertIn(f"-Dllvm_config={present} ", self.calls[2])
        done = self.start(LLVM_CONFIG="llvm-config")
        self.assertEqual((done.returncode, self.calls), (1, []))
        self.assertIn("not the llvm-config of an LLVM 19 to 22", done.stderr)

    def test_the_tests_need_more(self):
        self.start()
        self.start(program="tests/run")
        more = "python3 python3-venv python3-dev pkg-config check libmpfr-dev gdb make cmake git"
        more += " libomp-19-dev libclang-rt-19-dev"
        self.assertEqual(self.calls[1], f"{INSTALL} --yes {more}")


class Building(Machine):
    def test_once_built_it_is_silent_until_a_source_changes(self):
        self.start()
        (self.scratch / "link").symlink_to(self.checkout / "cusim")
        done = self.start("x", program="../link")
        self.assertEqual((done.stdout, done.stderr, self.calls), ("[x]", "", []))
        (self.checkout / "build/marker").unlink()
        self.assertEqual(self.start("x").stdout, "[x]")
        self.assertEqual(self.calls, ["ninja command"])

    def test_a_failed_build_does_not_run_the_old_command(self):
        self.start()
        self.script("bin/ninja", "exit 1")
        done = self.start("x")
        self.assertEqual((done.returncode, done.stdout), (1, ""))

    def test_parallel_invocations_build_once(self):
        with ThreadPoolExecutor(4) as pool:
            outputs = [done.stdout for done in pool.map(self.start, "abcd")]
        self.assertEqual(outputs, ["[a]", "[b]", "[c]", "[d]"])
        self.assertEqual(len(self.log.read_text().splitlines()), 4)

    def test_another_llvm_and_directory(self):
        self.start()
        other = self.llvm("elsewhere", 22)
        self.start(LLVM_CONFIG=other, CUSIM_BUILD_DIR=self.scratch / "other")
        self.assertRegex(self.calls[0], f"^meson setup .*={other} .* {self.scratch}/other ")
        self.start(LLVM_CONFIG=other)
        self.assertRegex(self.calls[-1], f"^meson setup --reconfigure .*={other} ")

    def test_a_moved_checkout_starts_afresh(self):
        self.start()
        self.checkout = self.checkout.rename(self.scratch / "moved")
        self.start()
        self.assertIn("meson setup --wipe", self.calls[1])


class Summary(CommandCase):
    def test_cases_are_counted(self):
        def ran(count, ending):
            return f"a (B) ... skipped 'no gdb'\n---\nRan {count} tests in 0.1s\n\n{ending}\n"

        for result, output, status, expected in [
            ("OK", "", 0, (1, 0, 0)),
            ("SKIP", "", 0, (0, 0, 1)),
            ("TIMEOUT", "", 1, (0, 1, 0)),
            ("OK", "100%: Checks: 12, Failures: 0, Errors: 0\n", 0, (12, 0, 0)),
            ("FAIL", "75%: Checks: 12, Failures: 1, Errors: 2\n", 1, (9, 3, 0)),
            ("FAIL", "100%: Checks: 12, Failures: 0, Errors: 0\nleak\n", 1, (12, 1, 0)),
            ("OK", ran(5, "OK (skipped=2)"), 0, (3, 0, 2)),
            ("FAIL", ran(5, "FAILED (failures=1, errors=1, skipped=1)"), 1, (2, 2, 1)),
            ("FAIL", ran(2, "FAILED (failures=7)"), 1, (0, 7, 0)),
            (None, "", 1, (0, 0, 0)),
        ]:
            with self.subTest(result=result, output=output):
                record = json.dumps({"name": "some test", "result": result, "stdout": output})
                log = self.write("log.json", record + "\n" if result else "")
                done = run(sys.executable, ROOT / "tools/setup/summary.py", log)
                lines = done.stdout.splitlines()
                self.assertEqual(lines[-1], "{} passed, {} failed, {} skipped".format(*expected))
                self.assertEqual(done.returncode, status)
                if "skipped=" in output:
                    self.assertEqual(lines[0], f"skipped {expected[2]} in some test: no gdb")


if __name__ == "__main__":
    unittest.main()
