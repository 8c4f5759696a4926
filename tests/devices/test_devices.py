"""Several devices, and sharing between processes."""

import re
import shutil
import unittest
from pathlib import Path

import builds
import support

HERE = Path(__file__).parent
SEVERAL = HERE / "several.cu"
RUNS = [{"CUSIM_ENGINE": engine} for engine in support.ENGINES] + [{"CUSIM_CHECK": "all"}]


def cases_of(source):
    return re.findall(r"^CASE\((\w+)\)", source.read_text(), re.MULTILINE)


def place(file, mark):
    lines = (HERE / file).read_text().splitlines()
    (number,) = (n for n, line in enumerate(lines, 1) if line.endswith(f"// {mark}"))
    return f"{file}:{number}"


class Several(support.TestCase):
    def program(self, level="-O2"):
        return builds.built(SEVERAL, level, "-lcuda", "-lcublas", "-lnvidia-ml")

    def run_case(self, case, env, level="-O2"):
        return support.run(self.program(level), case, env={"CUSIM_DEVICES": 3, **env})

    def test_each_case_passes(self):
        for case in cases_of(SEVERAL):
            for env in RUNS:
                with self.subTest(case, **env):
                    done = self.run_case(case, env)
                    self.assertEqual((done.returncode, done.stdout, done.stderr), (0, "done\n", ""))

    def test_memory_that_is_not_open_faults_and_the_report_says_what_opens_it(self):
        for case, device, advice in (
            ("no_access", 1, "cudaDeviceEnablePeerAccess(0, 0) while device 1"),
            ("access_ended", 2, "cudaDeviceEnablePeerAccess(0, 0) while device 2"),
            ("variable_of_another", 1, "it is on device 0"),
            ("pool_of_a_peer", 2, "cudaMemPoolSetAccess has not opened to device 2"),
            ("read_only_mapping", 1, "cuMemSetAccess has not given device 1"),
        ):
            for env, level in [*((env, "-O2") for env in RUNS), ({}, "-G")]:
                with self.subTest(case, level=level, **env):
                    done = self.run_case(case, env, level)
                    status = 0 if "CUSIM_CHECK" in env else 700
                    self.assertEqual(done.stdout, f"status {status}\ndone\n", done.stderr)
                    self.assertEqual(done.returncode, 66)
                    self.assertRegex(done.stderr, rf"{place('cases.cuh', 'add')}\b.* peer-access: ")
                    self.assertIn(advice, done.stderr)
                    self.assertIn(f">>> on device {device}", done.stderr)

    def test_the_default_streams_of_two_devices_are_unordered(self):
        done = self.run_case("unordered", {"CUSIM_CHECK": "all"})
        self.assertRegex(done.stderr, rf"{place('cases.cuh', 'add')}\b.* error: race: ")

    def test_a_library_keeps_to_its_device(self):
        done = self.run_case("library", {})
        self.assertEqual(done.stdout, "status 700\ndone\n")
        self.assertIn("peer-access: this cublasSscal writes x in memory of device 1", done.stderr)
        checked = self.run_case("library", {"CUSIM_CHECK": "all"})
        self.assertIn("its handle was made on device 0, and device 1 is current", checked.stderr)

    def test_the_environment_chooses_and_orders_them(self):
        for visible, installed in {
            None: "0 1 2 ",
            "2,0": "2 0 ",
            "1,7,0": "1 ",
            "0,0": "0 ",
            "GPU-6375736b,GPU-6375736A-6d": "2 1 ",
            "GPU-63": "",
            "3": "",
            "": "",
        }.items():
            with self.subTest(visible):
                env = {} if visible is None else {"CUDA_VISIBLE_DEVICES": visible}
                done = self.run_case("identities", env)
                self.assertEqual(done.stdout, f"{installed}done\n")
                self.assertEqual("hides every device" in done.stderr, not installed)

    @unittest.skipUnless(shutil.which("gdb"), "gdb is not installed")
    def test_gdb_shows_and_watches_the_copy_of_the_device_in_focus(self):
        script = [f"break {place('several.cu', 'multiply')}", "run", "print counter", "continue"]
        script += ["print counter", "info cuda kernels", "delete", "break multiply", "continue"]
        script += ["watch counter", "continue"]
        commands = [word for command in script for word in ("-ex", command)]
        for check in ("none", "all"):
            words = ["--devices", 3, self.program("-G"), "--", "-batch", *commands]
            done = support.cusim("gdb", *words, "--args", "variables", env={"CUSIM_CHECK": check})
            expected = r"(?s)\$1 = 10\n.*\$2 = 11\n.*multiply on device 1.*New value = 12\n"
            self.assertRegex(done.stdout, expected, done.stderr)

    def test_diff_refuses_them(self):
        env = {"CUSIM_RECORD_TO": self.scratch / "trace"}
        done = self.run_case("variables", env)
        self.assertEqual(done.returncode, 69)
        self.assertIn("several devices under cusim diff", done.stderr)


class Processes(support.TestCase):
    SOURCE = HERE / "processes.cu"

    def run_case(self, case, env):
        program = builds.built(self.SOURCE, "-O2", "-lcuda")
        return support.run(program, case, env={"CUSIM_DEVICES": 2, **env})

    def assert_passes(self, case, env):
        with self.subTest(case, **env):
            done = self.run_case(case, env)
            self.assertEqual((done.returncode, done.stdout, done.stderr), (0, "done\n", ""))

    def test_each_case_passes(self):
        for case in cases_of(self.SOURCE):
            for env in RUNS:
                self.assert_passes(case, env)

    def test_one_device_shares_under_either_guard(self):
        for case in ("events", "bad_handles"):
            self.assert_passes(case, {"CUSIM_DEVICES": 1})
            self.assert_passes(case, {"CUSIM_DEVICES": 1, "CUSIM_TEST_NO_PROTECTION_KEYS": 1})

    def test_memory_that_is_freed_too_soon_is_kept(self):
        for check in ("none", "all"):
            done = self.run_case("freed_too_soon", {"CUSIM_CHECK": check})
            self.assertEqual((done.returncode, done.stdout), (0, "done\n"))
            self.assertRegex(done.stderr, "warning: use-after-free: .* another process has it open")

    def test_an_event_whose_process_died_is_a_deadlock(self):
        done = self.run_case("abandoned_event", {})
        self.assertEqual((done.returncode, done.stdout), (66, "done\n"))
        self.assertRegex(done.stderr, "error: deadlock: .* that recorded it has ended")


if __name__ == "__main__":
    unittest.main()
