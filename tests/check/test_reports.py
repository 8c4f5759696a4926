"""What a checked run prints and writes, and the options that narrow it."""

import json
import os
import pty
import re
import shlex
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path
from urllib.parse import quote

import support

SOURCE = Path(__file__).with_name("report_cases.cu")
LINES = SOURCE.read_text(encoding="utf-8").splitlines()
GDB = "cusim gdb --check --seed 0"
PAST_THE_END = "element 8 of a device allocation of 32 bytes by block (0,0,0) thread (0,0,0)"
BUGS_IN_C = """#include <cusim/cusim.h>
CUSIM_KERNEL(lanes) {
    __syncwarp(1);
}
int main(void) {
    void *kept;
    cusim_malloc(&kept, 4);
    cusim_launch(lanes, 1, 2);
    return cusim_synchronize();
}
"""


def line(mark):
    (number,) = (n for n, text in enumerate(LINES, 1) if text.endswith(f"// {mark}"))
    return number


def finding(mark, token, text):
    """A finding's first lines, with the caret under `token`."""
    source = LINES[line(mark) - 1]
    before = source[: source.index(token)]
    return [
        f"report_cases.cu:{line(mark)}:{len(before.encode()) + 1}: {text}",
        f"{line(mark):5} | {source}",
        f"      | {' ' * len(before)}^",
    ]


def note(mark, text="called from here"):
    return f"report_cases.cu:{line(mark)}: note: {text}"


def launch(case, threads, more="", name=None):
    return note(f"launch {case}", f"in {name or case}<<<(1,1,1), ({threads},1,1)>>>{more}")


def overrun(mark, verb="write", token="= 1"):
    first = finding(mark, token, f"error: out-of-bounds: {verb} of {PAST_THE_END}")
    return [*first, note("allocate", "allocated here")]


def fill_report(more):
    return [*overrun("put"), note("fill"), launch("fill", 2, f"; {more} more like this")]


def ending(counts, command, first="it"):
    return [f"cusim: {counts}", f"cusim: to stop at {first}: {command}"]


class ReportCase(support.TestCase):
    """Runs `./p` or `./debug`, built once from SOURCE, in the directory that holds them."""

    maxDiff = None
    directory = None

    def check(self, *words, env=None):
        return support.cusim("check", *words, env=env, cwd=self.directory)

    def assert_report(self, done, lines, status=66):
        self.assertEqual(done.stderr.splitlines(), lines)
        self.assertEqual(done.returncode, status)

    def kinds(self, done):
        kinds = re.findall(r"^\S+ (error|warning): ([\w-]+): ", done.stderr, re.MULTILINE)
        failed = any(severity == "error" for severity, _ in kinds)
        self.assertEqual(done.returncode, 66 if failed else 0, done.stderr)
        return " ".join(kind for _, kind in kinds)

    def assert_refused(self, flag, value, message):
        """Both as a flag and as a variable, before the program has run."""
        variable = "CUSIM_" + flag.upper().replace("-", "_")
        for done in (
            self.check(f"--{flag}", value, "p", "--", "print"),
            support.run(self.directory / "p", "print", env={"CUSIM_CHECK": "all", variable: value}),
        ):
            self.assertEqual((done.returncode, done.stdout), (2, ""))
            self.assertRegex(done.stderr, f"^cusim: error: .*{re.escape(message)}.*\n$")


def setUpModule():
    ReportCase.directory = Path(tempfile.mkdtemp(prefix="cusim-test-")).resolve()
    unittest.addModuleCleanup(shutil.rmtree, ReportCase.directory)
    shutil.copy(SOURCE, ReportCase.directory)
    for flag, name in (("-O2", "p"), ("-G", "debug")):
        done = support.cusim("cc", flag, SOURCE.name, "-o", name, cwd=ReportCase.directory)
        assert done.returncode == 0, done.stderr


class Format(ReportCase):
    def test_a_clean_run_is_silent(self):
        self.assert_report(self.check("p"), [], 0)

    def test_call_chains(self):
        levels = [f"report_cases.cu:{line('level1') + i}: note: called from here" for i in range(8)]
        mask = "block (0,0,0) thread (1,0,0) is lane 1, which is not in its own mask 0x00000001"
        reports = {
            "spread": [
                *overrun("put"),
                note("put_twice"),
                note("spread"),
                launch("spread", 3, "; 2 more like this", "spread<int>"),
            ],
            "recurse": [
                *overrun("bottom", "read", "values"),
                note("descend", "called from here, recursively"),
                note("recurse"),
                launch("recurse", 1),
            ],
            "deep": [
                *overrun("level0"),
                *levels,
                note("deep", "called from here, through 2 more calls"),
                launch("deep", 1),
            ],
            "lanes": [
                *finding("vote", "__syncwarp", f"error: warp-mask: {mask} for __syncwarp"),
                note("lanes"),
                launch("lanes", 3, "; 1 more like this"),
            ],
        }
        for case, report in reports.items():
            for program, engine in (("p", "fibers"), ("p", "threads"), ("debug", "fibers")):
                with self.subTest(case, program=program, engine=engine):
                    done = self.check("--engine", engine, program, "--", case)
                    self.assertEqual(done.stderr.splitlines()[:-2], report)

    def test_the_other_access_of_a_race_has_its_callers(self):
        called = "that access was called from here"
        for program in ("p", "debug"):
            with self.subTest(program):
                lines = self.check(program, "--", "callers").stderr.splitlines()
                self.assertIn(f"{line('set')}:9: note: written by", lines[3])
                notes = [note("refill", called), note("callers", called), launch("callers", 2)]
                self.assertEqual(lines[4:-2], notes)

    def test_a_counter_without_fences_is_named_with_the_fix(self):
        lines = self.check("p", "--", "unfenced").stderr.splitlines()
        self.assertIn("a flag or counter links the two blocks", lines[3])
        for text, deed in zip(lines[4:6], ("that block sets", "this block reads"), strict=True):
            self.assertRegex(text, rf":{line('unfenced counts')}:\d+: note: {deed} .*__threadfence")

    def test_a_long_name_is_shortened_only_for_show(self):
        stage = "ConfigurationOfOneStage<...>, "
        for case, arguments in (("pipeline", 2 * stage + "int"), ("stages", 3 * stage + "...")):
            done = self.check("--kernel", "Stage<long>", "p", "--", case)
            self.assertIn(launch(case, 1, name=f"pipeline<{arguments}>"), done.stderr.splitlines())

    def test_a_failing_exit_leaks_nothing(self):
        self.assert_report(self.check("p", "--", "leak", "fail"), [], 3)

    def test_alike_findings_are_printed_once_and_all_counted(self):
        counts = "1 error and 0 warnings, from 7 occurrences"
        self.assert_report(
            self.check("p", "--", "fill", "spread", "fill"),
            fill_report(1) + ending(counts, f"{GDB} ./p --args fill spread fill"),
        )

    def test_a_warning_does_not_fail_the_run(self):
        text = "warning: leak: the 12 bytes allocated here were never freed"
        report = [f"report_cases.cu:{line('leak')}: {text}", finding("leak", "cuda", "")[1]]
        report += ending("0 errors and 1 warning", f"{GDB} ./p --args leak")
        self.assert_report(self.check("p", "--", "leak"), report, 0)

    def test_the_limit_is_for_each_severity_and_is_announced(self):
        done = self.check("--max-findings=1", "p", "--", "divide", "fill", "leak", "deep")
        self.assertEqual(self.kinds(done), "division-by-zero out-of-bounds")
        limit = (
            "cusim: note: 2 more findings are not shown; --max-findings (CUSIM_MAX_FINDINGS) "
            "raises the limit of 1"
        )
        counts = "2 errors and 2 warnings, from 5 occurrences"
        last = ending(counts, f"{GDB} ./p --args divide fill leak deep", "the first")
        self.assertEqual(done.stderr.splitlines()[4:], [*fill_report(1), limit, *last])

    def test_a_seed_gives_one_report(self):
        words = ("p", "--", "swap", "spread", "lanes", "leak")
        reports = set()
        for seed in range(4):
            runs = {
                self.check("--seed", seed, "--engine", engine, *words).stderr
                for engine in ("fibers", "fibers", "threads")
            }
            self.assertEqual(len(runs), 1, runs)
            reports.add(runs.pop().rsplit("cusim gdb", 1)[0])
        self.assertGreater(len(reports), 1)

    def test_the_last_line_repeats_the_run(self):
        arguments = ["fill", "it's", "$(touch x) *", "", "é"]
        options = ["--seed", "5", "--multiprocessors", "2", "--kernel", "^(fill|x y)$"]
        for target in (["./p"], ["report_cases.cu", "-DWORDS=a b"]):
            with self.subTest(target):
                done = self.check(*options, *target, "--", *arguments)
                command = done.stderr.splitlines()[-1].split(": ", 2)[2]
                self.assertEqual(
                    shlex.split(command),
                    ["cusim", "gdb", "--check", *options, *target, "--args", *arguments],
                )

    def test_a_fatal_end_still_reports(self):
        done = self.check("p", "--", "fatal")
        report = [*overrun("fatal"), launch("fatal", 1)]
        report += ending("1 error and 0 warnings", f"{GDB} ./p --args fatal")
        self.assertEqual(done.stderr.splitlines()[:-3], report)
        self.assertIn("error: unsupported: ", done.stderr.splitlines()[-3])
        self.assertEqual(done.returncode, 69)

    def test_a_call_through_a_system_header_is_blamed_on_the_program(self):
        for program in ("p", "debug"):
            first = self.check(program, "--", "library").stderr.splitlines()[0]
            self.assertRegex(
                first, f"^report_cases.cu:{line('library')}: warning: leak: the 4 bytes"
            )

    def test_a_chain_in_c_ends_at_the_kernel_even_unchecked(self):
        source = """#include <cusim/cusim.h>
static __device__ void put(volatile int *to) { to[5] = 1; }
CUSIM_KERNEL(store, (int *)to) {
    put(to);
}
int main(void) {
    cusim_launch(store, 1, 1, (int *)0);
    return cusim_synchronize();
}"""
        self.write("a.c", source)
        text = "access at offset 20 from a null pointer, by block (0,0,0) thread (0,0,0)"
        report = [
            f"a.c:2: error: out-of-bounds: {text}",
            f"    2 | {source.splitlines()[1]}",
            "a.c:4: note: called from here",
            "a.c:7: note: in store<<<(1,1,1), (1,1,1)>>>",
        ]
        self.assert_report(support.cusim("run", "-g", "a.c", cwd=self.scratch), report)

    def test_names_cannot_steer_a_terminal(self):
        first = self.check("p", "--", "strange").stderr.splitlines()[0]
        place = 'odd "dir"/a\\x1b[2J\ufffd%{0}.cu:8:15'
        self.assertEqual(first, f"{place}: error: out-of-bounds: write of {PAST_THE_END}")

    def on_terminal(self, **variables):
        leader, follower = pty.openpty()
        self.addCleanup(os.close, leader)
        env = {**os.environ, "TERM": "xterm", "NO_COLOR": "", **variables}
        command = [support.COMMAND, "check", "p", "--", "fill"]
        subprocess.run(command, cwd=self.directory, env=env, stderr=follower, timeout=120)
        os.write(follower, b"end")
        os.close(follower)
        text = b""
        while not text.endswith(b"end"):
            text += os.read(leader, 4096)
        # A launch that is slow enough draws a progress line, and erases it.
        return re.sub("\0337.*?\0338|\033\\[K", "", text[:-3].decode()).replace("\r\n", "\n")

    def test_colour_is_only_for_terminals(self):
        plain, coloured = self.check("p", "--", "fill").stderr, self.on_terminal()
        self.assertIn("\033[1;31merror: \033[0m", coloured)
        self.assertEqual(re.sub("\033\\[[0-9;]+m", "", coloured), plain)
        self.assertEqual(self.on_terminal(NO_COLOR="1"), plain)
        self.assertEqual(self.on_terminal(TERM="dumb"), plain)


class Narrowing(ReportCase):
    ALL = ("p", "--", "spread", "swap", "lanes", "leak")

    def test_kinds_and_kernels(self):
        for options, kinds in (
            ([], "out-of-bounds race warp-mask leak"),
            (["--only", "race"], "race"),
            (["--only", "leak,warp-mask"], "warp-mask leak"),
            (["--only", "leak"], "leak"),
            (["--only", "deadlock"], ""),
            (["--kernel", "^s"], "out-of-bounds race"),
            (["--kernel", "<int>|^lanes$"], "out-of-bounds warp-mask"),
            (["--kernel", "^s", "--only", "race,warp-mask"], "race"),
        ):
            with self.subTest(options):
                self.assertEqual(self.kinds(self.check(*options, *self.ALL)), kinds)

    def test_one_line_is_judged_in_each_kernel(self):
        done = self.check("p", "--", "spread", "fill", "spread", env={"CUSIM_KERNEL": "fill"})
        command = f"{GDB} --kernel fill ./p --args spread fill spread"
        counts = "1 error and 0 warnings, from 2 occurrences"
        self.assert_report(done, fill_report(1) + ending(counts, command))

    def test_bad_values_are_refused(self):
        for flag, value, message in (
            ("only", "leak,rcae", "there is no kind 'rcae'; did you mean 'race'?"),
            ("only", "memcheck", "there is no kind 'memcheck'; the kinds are out-of-bounds, mis"),
            ("only", "race,", "there is no kind ''"),
            ("kernel", "(", "expected a POSIX extended regular expression; "),
            ("max-findings", "0", "expected a positive whole number"),
            ("sarif", "a%", "% is followed by p, e or %"),
            ("sarif", "/missing/a.sarif", "cannot write SARIF to /missing/a.sarif: No such file"),
            ("sarif", self.scratch, "Is a directory"),
            ("suppressions", "/missing", "cannot read suppressions from /missing: No such file"),
            ("suppressions", self.scratch, "it is not a regular file"),
        ):
            with self.subTest(flag, value=value):
                self.assert_refused(flag, value, message)

    def test_run_refuses_the_options_of_check(self):
        done = support.cusim("run", "--only", "race", "p", cwd=self.directory)
        message = "cusim: error: --only applies only to checked runs; use cusim check"
        self.assert_report(done, [message], 2)

    def test_suppression_rules(self):
        everything = "out-of-bounds race warp-mask leak"
        for rule, gone in (
            ("", ""),
            ("race report_cases.cu", "race"),
            ("race ./report_cases.cu # a comment", "race"),
            (f"race {self.directory}/report_cases.cu", "race"),
            ("race cusim-test-*/rep?rt_cases.[a-c]u", "race"),
            ("race cases.cu", ""),
            ("race report_cases.cu#x", ""),
            (f"race report_cases.cu:{line('swap reads')}", "race"),
            (f"race report_cases.cu:{line('swap writes')}", "race"),
            (f"race report_cases.cu:{line('put')}", ""),
            (f"* *:{line('put')}", "out-of-bounds"),
            ("* * s*", "out-of-bounds race"),
            ("* * spread", ""),
            ("\t*\t*\tspread<int>  \nleak *", "out-of-bounds leak"),
            ("* *", everything),
        ):
            with self.subTest(rule):
                file = self.write("rules", f"cusim suppressions 1\n{rule}")
                left = [kind for kind in everything.split() if kind not in gone.split()]
                done = self.check("--suppressions", file, *self.ALL)
                self.assertEqual(self.kinds(done), " ".join(left))

    def test_suppressions_from_other_editors_and_with_spaces(self):
        text = '\ufeff# ours\n\ncusim suppressions 1\n# why\nout-of-bounds odd\\ "dir"/*:8 str*\n'
        for end in ("\r\n", "\r"):
            with self.subTest(end=end):
                env = {"CUSIM_SUPPRESSIONS": self.write("rules", text.replace("\n", end))}
                self.assert_report(self.check("p", "--", "strange", env=env), [], 0)
                file = self.write("rules", (text + "leaks *").replace("\n", end))
                self.assert_refused("suppressions", file, "rules:6: there is no kind")

    def test_suppressions_are_not_passed_over_in_silence(self):
        file = self.write("rules", "cusim suppressions 1\n* *")
        message = "cusim: error: --suppressions takes one file; put all the rules in it"
        self.assert_report(self.check(*["--suppressions", file] * 2, "p"), [message], 2)
        done = support.run(self.directory / "p", "unheard", env={"CUSIM_SUPPRESSIONS": file})
        self.assertIn("note: CUSIM_SUPPRESSIONS applies only to checked runs", done.stderr)

    def test_bad_suppressions_are_refused(self):
        start = "cusim suppressions 1\n\n"
        for text, message in (
            ("race *", "rules:1: expected the line 'cusim suppressions 1' before any rule"),
            (
                "cusim suppressions 2",
                "rules:1: this cusim reads suppressions of version 1, not '2'",
            ),
            (start + "leaks *", "rules:3: there is no kind 'leaks'; did you mean 'leak'?"),
            (start + "race # a.cu", "rules:3: expected a file after the kind"),
            (start + "race a.cu:0", "rules:3: expected a line number after the colon, not '0'"),
            (start + "race a.cu:3:4", "rules:3: expected a line number after the colon, not '3:4'"),
            (start + "race a.cu:4294967297", "rules:3: expected a line number"),
            (start.encode("utf-16"), "it has zero bytes; save it as UTF-8"),
            (start + "#" * 2**20, "it is larger than 1 MiB"),
        ):
            with self.subTest(message):
                self.assert_refused("suppressions", self.write("rules", text), message)


class Sarif(ReportCase):
    def log(self, *words):
        path = self.scratch / "out.sarif"
        self.check("--sarif", path, *words)
        self.assertEqual(list(self.scratch.iterdir()), [path])
        log = json.loads(path.read_text(encoding="utf-8"))
        self.assertEqual(log["version"], "2.1.0")
        (run,) = log["runs"]
        return run

    def test_a_whole_result(self):
        def place(mark, **column):
            return {
                "artifactLocation": {"uri": "report_cases.cu", "uriBaseId": "SRCROOT"},
                "region": {"startLine": line(mark), **column},
            }

        notes = {
            "allocate": "allocated here",
            "fill": "called from here",
            "launch fill": "in fill<<<(1,1,1), (2,1,1)>>>",
        }
        result = {
            "ruleId": "out-of-bounds",
            "level": "error",
            "occurrenceCount": 4,
            "message": {"text": f"write of {PAST_THE_END}"},
            "locations": [
                {
                    "physicalLocation": place("put", startColumn=15),
                    "logicalLocations": [{"kind": "function", "name": "fill"}],
                }
            ],
            "relatedLocations": [
                {"id": number, "message": {"text": text}, "physicalLocation": place(mark)}
                for number, (mark, text) in enumerate(notes.items(), 1)
            ],
        }
        run = self.log("p", "--", "fill", "fill")
        self.assertEqual(run["results"], [result])
        self.assertEqual(run["originalUriBaseIds"]["SRCROOT"]["uri"], self.directory.as_uri() + "/")

    def test_every_ending_leaves_a_log(self):
        for words, kinds, succeeded in (
            (["p"], [], True),
            (["--only", "leak", "p", "--", "fill", "leak"], ["leak"], True),
            (["--max-findings=1", "p", "--", "fill", "swap"], ["out-of-bounds", "race"], True),
            (["p", "--", "fatal"], ["out-of-bounds"], False),
            (["p", "--", "swap", "die"], ["race"], None),
            (["--schedules", "2", "p", "--", "swap"], ["race"], True),
        ):
            with self.subTest(words):
                run = self.log(*words)
                self.assertEqual([result["ruleId"] for result in run["results"]], kinds)
                invocations = None if succeeded is None else [{"executionSuccessful": succeeded}]
                self.assertEqual(run.get("invocations"), invocations)

    def test_logs_suit_github(self):
        def logs(root):
            (root / ".git").mkdir(parents=True)
            (root / "build" / "tests").mkdir(parents=True)
            (root / "src").mkdir()
            shutil.copy(self.directory / "p", root / "build")
            (root / "src" / "a.c").write_text(BUGS_IN_C)
            done = support.cusim(
                "cc", "-Xcompiler=-g0", "../src/a.c", "-o", "c", cwd=root / "build"
            )
            self.assertEqual(done.returncode, 0, done.stderr)
            for number, (name, *words) in enumerate([["c"], ["p", "unheard"], ["p", "leak"]]):
                env = {"CUSIM_CHECK": "all", "CUSIM_SARIF": root / f"{number}-%p.sarif"}
                support.run(root / "build" / name, *words, env=env, cwd=root / "build" / "tests")
            return [json.loads(p.read_text())["runs"][0] for p in sorted(root.glob("*.sarif"))]

        def categories(runs):
            return [run["automationDetails"]["id"].rpartition("/")[0] for run in runs]

        runs = logs(self.scratch / "one")
        self.assertEqual(len(set(categories(runs))), 3)
        self.assertEqual(categories(logs(self.scratch / "another")), categories(runs))
        places = {
            (result["ruleId"], place["artifactLocation"]["uri"], place["region"]["startLine"])
            for run in runs[:2]
            for result in run["results"]
            for location in result["locations"] + result["relatedLocations"]
            for place in [location["physicalLocation"]]
        }
        source = (self.directory / SOURCE.name).as_uri()
        expected = {
            ("leak", "build/c", 1),
            ("warp-mask", "src/a.c", 3),
            ("lost-output", source, line("unheard")),
        }
        self.assertLessEqual(expected, places)

    def test_any_path_stays_text_and_columns_count_characters(self):
        results = self.log("p", "--", "strange", "accents")["results"]
        strange, accents = (result["locations"][0]["physicalLocation"] for result in results)
        self.assertEqual(
            strange["artifactLocation"]["uri"], quote(b'odd "dir"/a\033[2J\377%{0}.cu')
        )
        column = LINES[line("accents") - 1].index("= 1") + 1
        self.assertEqual(accents["region"]["startColumn"], column)

    def test_each_process_can_have_a_file_where_it_started(self):
        env = {"CUSIM_CHECK": "all", "CUSIM_SARIF": "%e-%p-%%.sarif"}
        for _ in range(2):
            support.run(self.directory / "p", "move", "fill", env=env, cwd=self.scratch)
        paths = list(self.scratch.iterdir())
        self.assertEqual([re.sub(r"\d+", "N", path.name) for path in paths], ["p-N-%.sarif"] * 2)
        for path in paths:
            (result,) = json.loads(path.read_text())["runs"][0]["results"]
            file = result["locations"][0]["physicalLocation"]["artifactLocation"]
            self.assertEqual(file, {"uri": (self.directory / "report_cases.cu").as_uri()})

    def test_a_stream_gets_one_log(self):
        done = self.check("--sarif", "/dev/stdout", "p", "--", "fill", "swap")
        self.assertEqual(len(json.loads(done.stdout)["runs"][0]["results"]), 2)

    def test_other_files_are_not_overwritten(self):
        for name, text in (("a.cu", "int main() {}\n"), ("a.json", '{"a": 1}')):
            path = self.write(name, text)
            self.assert_refused("sarif", path, "it exists, and is not a SARIF file")
            self.assertEqual(path.read_text(), text)


class Documentation(ReportCase):
    PAGE = (support.ROOT / "docs" / "reports.md").read_text(encoding="utf-8")

    def rules(self):
        log = json.loads(self.check("--sarif", "/dev/stdout", "p").stdout)
        rules = log["runs"][0]["tool"]["driver"]["rules"]
        return [(rule["id"], rule["shortDescription"]["text"]) for rule in rules]

    def test_the_table_of_kinds_is_the_codes(self):
        section = self.PAGE.split("## Kinds")[1].split("##")[0]
        self.assertEqual(re.findall(r"\| `(.*)` \| (.*) \|", section), self.rules())

    def test_the_example_gives_the_report_that_is_shown(self):
        done = support.cusim("check", "examples/race.cu", cwd=support.ROOT)
        self.assertEqual(self.kinds(done), "race")
        self.assertIn(f"$ cusim check examples/race.cu\n{done.stderr}", self.PAGE)


if __name__ == "__main__":
    unittest.main()
