"""The command's options, its reports and its baselines."""

from __future__ import annotations

import html
import json
import re
import shutil
import unittest

import support
from profile_support import ProfileTestCase

# Its arguments: the stride, how many processes to start, and how to end.
PROGRAM = """\
#include <csignal>
#include <cstdlib>
#include <unistd.h>
#include <sys/wait.h>
template <int N> __global__ void strided(int *data, int stride) {
    data[threadIdx.x * stride] = N; // </script><img src=x onerror="document.title='run'"> \xe9
}
__global__ void roomy(int *data) {
    __shared__ int tile[10240];
    tile[threadIdx.x] = 1;
    __syncthreads();
    data[threadIdx.x] = tile[threadIdx.x ^ 1];
}
int main(int, char **words) {
    for (int i = 1; i < atoi(words[2]) && fork(); i++)
        wait(NULL);
    int *data;
    cudaMalloc(&data, 4096);
    strided<1><<<2, 32>>>(data, atoi(words[1]));
    roomy<<<1, 64>>>(data);
    cudaDeviceSynchronize();
    return *words[3] == 'k' ? raise(SIGKILL) : atoi(words[3]);
}
""".encode("latin-1").replace(b"\n", b"\r\n")
CHROMIUM = shutil.which("chromium")


class Command(ProfileTestCase):
    program: str

    @classmethod
    def setUpClass(cls) -> None:
        owner = support.TestCase()
        owner.setUp()
        cls.addClassCleanup(owner.doCleanups)
        cls.program = str(owner.build(owner.write("a<b>.cu", PROGRAM)))

    def target(self, stride: int = 32, processes: int = 1, ending: object = 0) -> list[object]:
        return [self.program, "--", stride, processes, ending]

    def test_the_terminal_names_the_pattern(self) -> None:
        done = self.run_profile(*self.target())
        self.assertIn(
            ".cu:6:32: warning: uncoalesced: lanes are 128 bytes apart: 32 sectors a request, "
            "where 4 would do\n    6 |     data[",
            done.stderr,
        )
        self.assertIn("16% at most: 5 blocks on a multiprocessor, limited by shared", done.stderr)
        self.assertNotIn("warning", self.run_profile(*self.target(stride=1)).stderr)

    def test_processes_are_added_up(self) -> None:
        kernel = self.profile(*self.target(processes=3))["strided<1>"]
        self.assertEqual((kernel["launches"], kernel["totals"]["sectors"]), (3, 3 * 64))

    def test_a_killed_program_keeps_its_counts(self) -> None:
        done = self.run_profile(*self.target(ending="k"), status=-9)
        self.assertIn("2 requests, 64 sectors", done.stderr)
        self.assertIn("ended with status 137", done.stderr)

    def test_kernel_narrows(self) -> None:
        self.assertEqual(list(self.profile("--kernel", "^room", *self.target())), ["roomy"])
        done = self.run_profile("--kernel", "none", "--json", "no.json", *self.target(), status=2)
        self.assertIn("matches no kernel", done.stderr)
        self.assertFalse((self.scratch / "no.json").exists())

    def test_bad_options_are_refused(self) -> None:
        kept = self.write("kept.cu", "kept")
        for options, message in [
            (["--json", "kept.cu"], "would overwrite a source"),
            (["--html", "missing/a.html"], "not a directory"),
            (["--html", "a", "--json", "a"], "both name a"),
            (["--tolerance", "5"], "needs --baseline"),
            (["--baseline", "a", "--tolerance", "1,5"], "bad tolerance '1,5'"),
            (["--baselin", "a"], "did you mean '--baseline'"),
            (["--only", "race"], "applies only to checked runs"),
        ]:
            self.assertIn(message, self.run_profile(*options, *self.target(), status=2).stderr)
        self.assertEqual(kept.read_text(), "kept")

    def test_a_baseline_holds_counts_down(self) -> None:
        self.run_profile("--json", "old.json", *self.target(stride=2))
        recorded = (self.scratch / "old.json").read_bytes()
        options = "--baseline", "old.json"
        self.run_profile(*options, "--tolerance", 0, *self.target(stride=2))
        self.assertIn("1 fell", self.run_profile(*options, *self.target(stride=1)).stderr)
        self.run_profile(*options, "--tolerance", "50%", *self.target(stride=3))
        self.run_profile(*options, "--tolerance", 49.9, *self.target(stride=3), status=1)
        self.run_profile(*options, *self.target(stride=3, ending=7), status=7)
        done = self.run_profile(*options, "--json", "old.json", *self.target(stride=3), status=1)
        self.assertIn("regression: sectors of strided<1> grew from 16 to 24, by 50%", done.stderr)
        self.assertEqual((self.scratch / "old.json").read_bytes(), recorded)

        self.write("old.json", b"\xef\xbb\xbf" + recorded.replace(b"\n", b"\r\n"))
        self.run_profile(*options, *self.target(stride=3), status=1)
        self.write("old.json", recorded.replace(b'"roomy"', b'"gone"'))
        done = self.run_profile(*options, *self.target(stride=2))
        self.assertIn("roomy is not in the baseline", done.stderr)
        self.assertIn("gone is in the baseline, but was not launched", done.stderr)

    def test_a_malformed_baseline_is_named(self) -> None:
        def with_line(line: object) -> str:
            return json.dumps({"version": 1, "kernels": [{"name": "other", "lines": [line]}]})

        cases: list[tuple[str | bytes, str]] = [
            ("", "it is empty"),
            ('{"version": 1,\n"kernels": [', "not valid JSON at line 2"),
            ("{}".encode("utf-16"), "save it as UTF-8"),
            ("[]", "its content is a list"),
            ('{"kernels": []}', '"version" is missing'),
            ('{"version": 2}', "it has version 2"),
            ('{"version": 1, "kernels": []}', "it lists no kernel"),
            ('{"version": 1, "kernels": [{"name": 3}]}', "kernels[0].name is 3"),
            (with_line({"sectors": "4"}), 'kernels[0].lines[0].sectors is "4"'),
            (with_line({"sectors": -4}), "sectors is -4"),
            (with_line({"line": 4}), "kernels[0].lines[0] has no count"),
            (with_line({"sectors": 4}), "none of the kernels that were launched"),
        ]
        for text, message in cases:
            self.write("old.json", text)
            done = self.run_profile("--baseline", "old.json", *self.target(), status=2)
            self.assertRegex(done.stderr, f"the baseline old.json: .*{re.escape(message)}")

    @unittest.skipUnless(CHROMIUM, "needs chromium")
    def test_the_page_in_a_browser(self) -> None:
        self.run_profile("--html", "page.html", *self.target())
        page = self.scratch / "page.html"
        self.assertNotIn("<img", page.read_text(encoding="utf-8"))
        flags = "--headless --no-sandbox --disable-gpu --disable-background-networking --dump-dom"
        profile = f"--user-data-dir={self.scratch / 'browser'}"
        done = support.run(CHROMIUM, *flags.split(), profile, page.as_uri(), timeout=600)
        shown = done.stdout.partition('<script id="profile"')[0]
        self.assertIn("<title>cusim profile: ", shown, done.stderr)
        self.assertIn(html.escape("</script><img src=x", quote=False), shown)
        self.assertIn("a&lt;b&gt;.cu:6</h2>", shown)
        self.assertIn("strided&lt;1&gt; (1 warning)", shown)
        self.assertEqual([shown.count(f'class="{kind}"') for kind in ("used", "fetched")], [32, 32])


class Manual(support.TestCase):
    def test_the_tuning_prints_what_is_shown(self) -> None:
        page = (support.ROOT / "docs/profile.md").read_text(encoding="utf-8")
        steps = re.findall(r"^```console\n\$ cusim (.*?)\n(.*?)^```", page, re.S | re.M)
        self.assertTrue(steps)
        shutil.copy(support.ROOT / "examples/rows.cu", self.scratch)
        for command, shown in steps:
            done = support.run(
                support.COMMAND, *command.split(), cwd=self.scratch, timeout=600, merge_streams=True
            )
            pattern = "(?s:.*?)".join(map(re.escape, shown.split("...\n")))
            self.assertRegex(done.stdout, rf"\A{pattern}\Z", command)


if __name__ == "__main__":
    unittest.main()
