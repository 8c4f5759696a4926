"""Each way of getting cusim, from the files of this checkout to the README's first example.

The builds are unoptimised to save time; the other suites test an optimised one.
"""

import os
import re
import shlex
import shutil
import tempfile
import unittest
from pathlib import Path

from install_support import Case, must, needs
from support import ROOT, run

os.environ["CFLAGS"] = "-O0 -g0"
os.environ["LLVM_CONFIG"] = os.environ.get("CUSIM_TEST_LLVM_CONFIG", "")
# The user's own settings could sign the commit, or lead git to another repository.
os.environ.update(GIT_CONFIG_GLOBAL=os.devnull, GIT_CONFIG_NOSYSTEM="1")
for _name in ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE"):
    os.environ.pop(_name, None)

README = (ROOT / "README.md").read_text()
EXAMPLE = shlex.split(re.search(r"^\./cusim run .*", README, re.M)[0], comments=True)
INSTALL_PAGE = (ROOT / "docs/install.md").read_text()


def setUpModule():
    """Commits the working tree to a repository of its own, so that edits are tested too."""
    global URL
    if not shutil.which("git"):
        raise unittest.SkipTest("needs git")
    directory = tempfile.TemporaryDirectory(prefix="cusim-test-")
    unittest.addModuleCleanup(directory.cleanup)
    repository = Path(directory.name) / "cusim.git"
    must("git", "init", "--bare", "--initial-branch=main", repository)
    git = ("git", "--git-dir", repository, "--work-tree", ROOT)
    must(*git, "add", "--all", cwd=ROOT)
    must(*git, "-c", "user.name=test", "-c", "user.email=", "commit", "-m", "Test", cwd=ROOT)
    URL = repository.as_uri()


class Releases(Case):
    def clone(self):
        must("git", "clone", URL, self.scratch / "my clone")
        return self.scratch / "my clone"

    def assert_runs_the_example(self, prefix):
        self.assert_passes(prefix / "bin/cusim", *EXAMPLE[1:], cwd=prefix / "share/doc/cusim")

    def test_a_clone_then_the_action_then_a_move(self):
        clone = self.clone()
        self.assert_passes(*EXAMPLE, cwd=clone)

        suppressions = self.write("known $(>made) 'bugs'\nX=1", "cusim suppressions 1\n")
        inputs = {"check": "all", "suppressions": suppressions.name}
        done = self.run_action(clone, inputs, CUSIM_BUILD_DIR=clone / "build")
        self.assertEqual(done.returncode, 0, done.stderr)
        job = self.environment_after_action()
        self.assertEqual(job["CUSIM_SUPPRESSIONS"], str(suppressions))
        done = self.run_action(clone, {"toolkit": "false"}, CUSIM_BUILD_DIR=clone / "build")
        self.assertEqual(done.returncode, 0, done.stderr)
        self.assertCountEqual(self.environment_after_action(), ["PATH", "PKG_CONFIG_PATH"])
        shutil.copy(clone / "examples/rows.cu", self.scratch / "$(>made) rows.cu")
        kernel = '{"name": "direct", "lines": [{"sectors": 60000}]}'
        baseline = self.write("old.json", f'{{"version": 1, "kernels": [{kernel}]}}')
        for tolerance, status in [("10", 0), ("9", 1)]:
            inputs = {
                "profile": "'$(>made) rows.cu'",
                "baseline": "old.json",
                "tolerance": tolerance,
            }
            done = self.run_action(clone, inputs, CUSIM_BUILD_DIR=clone / "build")
            self.assertEqual(done.returncode, status, done.stderr)
        self.assertEqual(self.environment_after_action()["CUSIM_BASELINE"], str(baseline))
        shutil.copy(clone / "examples/race.cu", self.scratch)
        shutil.rmtree(clone)

        step = "cusim --version && pkg-config cusim && nvcc race.cu && ./a.out"
        done = run("bash", "-c", step, env=job, cwd=self.scratch)
        self.assertEqual(done.returncode, 66, done.stderr)
        self.assertIn("error: race: ", done.stderr)
        self.assertFalse((self.scratch / "made").exists())

        moved = (self.scratch / "runner temp/cusim").rename(self.scratch / "moved, à part")
        self.assert_runs_the_example(moved)

    @needs("xz")
    def test_the_tarball_then_the_package(self):
        clone = self.clone()
        must("meson", "setup", "build", "-Dtests=disabled", "-Dcompiler=disabled", cwd=clone)
        must("meson", "dist", "-C", "build", "--no-tests", cwd=clone)
        (tarball,) = clone.glob("build/meson-dist/cusim-*.tar.xz")
        must("tar", "-xf", tarball, cwd=self.scratch)
        shutil.rmtree(clone)
        (source,) = self.scratch.glob("cusim-*")

        # One build serves both.
        has_dpkg = shutil.which("dpkg-shlibdeps")
        if has_dpkg:
            built = must(source / "packaging/deb", env={"DEBFULLNAME": "A $(name)"})
            package = shutil.move(built.rstrip("\n"), self.scratch)
        self.assert_passes(*EXAMPLE, cwd=source, env={"CUSIM_BUILD_DIR": "build/deb"})
        shutil.rmtree(source)
        if not has_dpkg:
            self.skipTest("the package needs dpkg-dev")
        self.assert_sound_package(package)

    def assert_sound_package(self, package):
        tree = self.scratch / "unpacked"
        must("dpkg-deb", "--raw-extract", package, tree)
        must("md5sum", "--check", "--quiet", "DEBIAN/md5sums", cwd=tree)
        for line in must("dpkg-deb", "--contents", package).splitlines():
            self.assertRegex(line, r"^(l\S+|[-d]rw.r-.r-.) root/root .* \./(usr/.*)?$")
        self.assertRegex(must("dpkg-deb", "--field", package, "Maintainer"), r"^A \$\(name\) <")

        depends = must("dpkg-deb", "--field", package, "Depends").strip()
        must("dpkg-checkbuilddeps", "-I", "-d", depends, os.devnull)
        names = {item.split()[0] for item in depends.split(", ")}
        (major,) = re.findall(r"\bclang-(\d+)", depends)
        self.assertLessEqual({"libc6", f"libllvm{major}", "g++", "binutils"}, names)
        self.assertEqual([name for name in names if name.endswith("-dev") or name == "cusim"], [])

        self.assertIn(f"clang version {major}.", must(tree / "usr/bin/cusim", "doctor"))
        self.assertTrue((tree / "usr/share/man/man1/cusim.1.gz").exists())
        self.assert_runs_the_example(tree / "usr")

    def path_without_llvm(self):
        directory = self.scratch / "bin"
        directory.mkdir()
        for place in map(Path, os.get_exec_path()):
            for program in place.iterdir() if place.is_dir() else []:
                link = directory / program.name
                if not re.search("llvm|clang", program.name) and not link.is_symlink():
                    link.symlink_to(program)
        return {"PATH": directory, "CC": "gcc", "LLVM_CONFIG": "llvm-config"}  # Meson reads it too

    @needs("gcc")
    def test_a_subproject_without_llvm(self):
        wrap, lines = re.findall(r"```(?:ini|meson)\n(.*?)```", INSTALL_PAGE, re.S)
        self.write("subprojects/cusim.wrap", wrap.replace("URL", URL))
        options = "default_options: ['c_std=c11', 'werror=true']"
        self.write("meson.build", f"project('user', 'c', {options})\n{lines}")
        shutil.copy(ROOT / "examples/saxpy.c", self.scratch)
        env = self.path_without_llvm()
        must("meson", "setup", "build", "--wrap-mode=forcefallback", env=env, cwd=self.scratch)
        must("meson", "compile", "-C", "build", env=env, cwd=self.scratch)
        self.assert_passes(self.scratch / "build/saxpy", env=env)
        self.assertEqual(must("meson", "introspect", "--tests", "build", cwd=self.scratch), "[]\n")

        # By itself it does without LLVM too, and as a subproject it leaves alone one that is there.
        must("meson", "setup", "alone", "subprojects/cusim", env=env, cwd=self.scratch)
        must("meson", "setup", "beside", "--wrap-mode=forcefallback", cwd=self.scratch)
        for build in ("alone", "beside"):
            installed = must("meson", "introspect", "--installed", build, cwd=self.scratch)
            self.assertIn("libcusim.so", installed)
            self.assertNotIn("cusim-lower", installed)


if __name__ == "__main__":
    unittest.main()
