"""The GitHub action's inputs and annotations. test_releases.py runs all of it."""

import json
import os
import re
import unittest

from install_support import Case
from support import ROOT, cusim


class Action(Case):
    def test_bad_inputs_are_refused_as_text(self):
        text = "$(>made) `>made` '\"\n::error::x"
        for name in ("check", "toolkit", "suppressions", "baseline", "tolerance", "profile"):
            with self.subTest(name):
                done = self.run_action(ROOT, {name: text})
                self.assertEqual((done.returncode, done.stdout), (1, ""))
                self.assertRegex(done.stderr, rf"\Acusim: error: the input {name} is .*made.*\n\Z")
        self.assertCountEqual(os.listdir(self.scratch), ["env", "path"])

    def test_findings_become_annotations(self):
        matcher = json.loads((ROOT / "packaging/findings-matcher.json").read_text())
        (pattern,) = matcher["problemMatcher"][0]["pattern"]
        report = cusim("check", "examples/race.cu", cwd=ROOT).stderr
        # ctest --verbose puts the test's number in front.
        for lines in (report, re.sub("(?m)^", "12: ", report)):
            (match,) = filter(None, map(re.compile(pattern["regexp"]).match, lines.splitlines()))
            fields = [match[pattern[name]] for name in ("file", "line", "severity", "message")]
            self.assertRegex(" ".join(fields), r"^examples/race.cu \d+ error race: read of")


if __name__ == "__main__":
    unittest.main()
