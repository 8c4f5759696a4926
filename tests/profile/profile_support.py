"""What the profiler's tests share."""

from __future__ import annotations

import json
import subprocess
from pathlib import Path
from typing import Any

import support

HERE = Path(__file__).parent
Json = dict[str, Any]


class ProfileTestCase(support.TestCase):
    def run_profile(self, *args: object, status: int = 0) -> subprocess.CompletedProcess[str]:
        done = support.cusim("profile", *args, cwd=self.scratch, timeout=600)
        self.assertEqual(done.returncode, status, done.stderr)
        return done

    def profile(self, *args: object) -> dict[str, Json]:
        """The kernels of --json, by name."""
        self.run_profile("--json", "out.json", *args)
        written = json.loads((self.scratch / "out.json").read_text(encoding="utf-8"))
        self.assertEqual(written["version"], 1)
        return {kernel["name"]: kernel for kernel in written["kernels"]}
