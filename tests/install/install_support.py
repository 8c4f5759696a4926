"""What the tests of installations share."""

import os
import re
import shutil
import unittest

import support
from support import ROOT, run

# Meson points it at the build tree, which would hide a wrong run path.
os.environ.pop("LD_LIBRARY_PATH", None)

ACTION = (ROOT / "action.yml").read_text()


def needs(*programs):
    lacking = [name for name in programs if not shutil.which(name)]
    return unittest.skipIf(lacking, f"needs {' and '.join(lacking)}")


def must(*command, **options):
    """Returns its stdout."""
    done = run(*command, timeout=1800, **options)
    if done.returncode != 0:
        raise AssertionError(f"{command} gave {done.returncode}:\n{done.stdout}{done.stderr}")
    return done.stdout


class Case(support.TestCase):
    def assert_passes(self, *command, **options):
        """For the programs in examples/."""
        self.assertEqual(must(*command, **options).splitlines()[-1], "PASS")

    def run_action(self, checkout, inputs, **env):
        """Does with action.yml what a runner does, in the scratch directory."""
        defaults = dict(re.findall(r"^  (\w+):\n.*\n    default: '?(\w*)'?$", ACTION, re.M))
        self.assertLessEqual(set(inputs), set(defaults))
        for variable, name in re.findall(r"(\w+): \$\{\{ inputs\.(\w+) \}\}$", ACTION, re.M):
            env[variable] = {**defaults, **inputs}[name]
        env["GITHUB_ACTION_PATH"], env["RUNNER_TEMP"] = checkout, self.scratch / "runner temp"
        env["GITHUB_ENV"], env["GITHUB_PATH"] = self.write("env", ""), self.write("path", "")
        (script,) = re.findall(r"^ +run: (.*)$", ACTION, re.M)
        self.assertNotIn("${{", script)
        return run("bash", "-e", "-c", script, env=env, cwd=self.scratch, timeout=1800)

    def environment_after_action(self):
        text = (self.scratch / "env").read_text()
        setting = re.compile(r"(\w+)<<(\S+)\n(.*?)\n\2\n", re.S)
        self.assertEqual(setting.sub("", text), "")
        path = [*reversed((self.scratch / "path").read_text().splitlines()), os.environ["PATH"]]
        return {**{name: value for name, _, value in setting.findall(text)}, "PATH": ":".join(path)}
