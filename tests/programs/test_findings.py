"""What goes wrong in a kernel is reported in full, and its clean twin runs in silence."""

import os
import platform
import re
import signal
import subprocess
import time
import unittest
from typing import NamedTuple

import builds
import support

FINDINGS = builds.HERE / "findings"
EXIT_FINDING, EXIT_UNSUPPORTED = 66, 69
ILLEGAL_ADDRESS, TIMEOUT, ASSERT, MISALIGNED, LAUNCH_FAILURE = 700, 702, 710, 716, 719
INVALID_ADDRESS_SPACE = 717
CULPRIT = "block (2,0,0) thread (37,0,0)"
FIRST = "block (0,0,0) thread (0,0,0)"
# After so many seconds cusim warns of a stall, and stops waiting for the device at exit.
STALL_SECONDS, EXIT_GRACE_SECONDS = 20, 2
STALL_WARNING = re.compile(
    r".* warning: deadlock: threads have polled unchanging memory for 20 s.*\n"
    r"(?:.*\n)*?.* note: in .*<<<.*\n"
)


class Bug(NamedTuple):
    kind: str
    kernel: str
    status: int  # CUDA's
    text: str = ""
    thread: str = CULPRIT
    severity: str = "error"


def bad_address(kernel, text):
    return Bug("out-of-bounds", kernel, ILLEGAL_ADDRESS, text)


def deadlock(kernel, text="", status=TIMEOUT):
    return Bug("deadlock", kernel, status, text, FIRST)


FAULTS = {
    "null": bad_address("store", "offset 20 from a null pointer"),
    "wild": bad_address("store", ""),
    "far": bad_address("store", "4000 bytes past the nearest allocation, of 1048576 bytes"),
    "freed": Bug("use-after-free", "store", ILLEGAL_ADDRESS, "freed allocation of 1048576 bytes"),
    "reset": Bug("out-of-bounds", "store", 0),
    "shared": bad_address("load_shared", "outside the block's shared memory"),
    "memcpy": bad_address("copy", "null pointer"),
    "atomic": bad_address("add", "null pointer"),
    "misaligned": Bug("misaligned", "add", MISALIGNED, "atomic at an address"),
    "volatile": bad_address("poll", "null pointer"),
    "printf": bad_address("print", "null pointer"),
    "null_function": Bug("invalid-call", "call", ILLEGAL_ADDRESS, "null pointer"),
    "stack": Bug("stack-overflow", "recurse", ILLEGAL_ADDRESS, "cudaLimitStackSize"),
    "divergent_barrier": Bug(
        "barrier-divergence", "two_barriers", 0, CULPRIT, "block (2,0,0) thread (0,0,0)"
    ),
    "absent_from_mask": Bug("warp-mask", "vote", 0, "not in its own mask 0x00000001"),
    "masks_differ": Bug("warp-mask", "two_masks", TIMEOUT, "passes 0x000000e0"),
    "lanes_at_barrier": Bug("deadlock", "shuffle_alone", TIMEOUT, "lanes 0xffffffdf"),
    "trap": Bug("trap", "give_up", LAUNCH_FAILURE, severity="warning"),
    "double_free": Bug("invalid-free", "release", LAUNCH_FAILURE),
    "foreign_free": Bug("invalid-free", "release", LAUNCH_FAILURE),
    "not_cooperative": Bug("invalid-launch", "meet", LAUNCH_FAILURE, "cooperative", FIRST),
    "awaited": bad_address("signal_after", "null pointer"),
}


def host_memory(kernel):
    return Bug("host-pointer", kernel, ILLEGAL_ADDRESS, "--pageable-memory")


ADDRESSES = {
    **{name: host_memory("store") for name in ("heap", "stack", "constant", "unregistered")},
    "after_churn": host_memory("store"),
    "inner_pointer": host_memory("follow"),
    "in_callee": host_memory("call_sum"),
    "host_atomic": host_memory("add"),
    "host_copy": host_memory("copy"),
    "host_vtable": host_memory("ask"),
    "host_function": Bug("invalid-call", "call", ILLEGAL_ADDRESS, "names no device function"),
    "nowhere": bad_address("store", "past the nearest allocation, of 1024 bytes"),
    "vector": Bug("misaligned", "load_vector", MISALIGNED),
    "base": Bug("misaligned", "store_double", MISALIGNED),
    "pitch": Bug("misaligned", "walk_rows", MISALIGNED),
    "carved": Bug("misaligned", "carve", MISALIGNED),
    "from_host": host_memory("fetch"),
    "from_null": bad_address("fetch", "null pointer"),
    "from_odd": Bug("misaligned", "fetch", MISALIGNED, "copy from an address that is 8 past"),
    "into_odd": Bug("misaligned", "fetch", MISALIGNED, "copy to an address that is 4 past"),
    "into_none": bad_address("fetch", "0 static and 0 dynamic bytes"),
    "from_local": Bug("invalid-argument", "fetch_local", LAUNCH_FAILURE, "memory space"),
    "to_host": host_memory("send"),
    "to_odd": Bug("misaligned", "send", MISALIGNED),
    "past_tile": bad_address("send", "0 static and 256 dynamic bytes"),
    "no_size": bad_address("stage", "0 static and 0 dynamic bytes"),
    "too_small": bad_address("stage", "0 static and 256 dynamic bytes"),
    "variable": bad_address("look_up", "past the nearest allocation"),
    "managed_variable": bad_address("look_up_managed", "of an object of 64 bytes"),
    "local_atomic": Bug("invalid-address-space", "count", INVALID_ADDRESS_SPACE),
}

LOCKS = ("plain", "counting", "sleeping", "helper", "test_first", "exchange", "done_flag")
DEADLOCKS = {
    **{name: deadlock("locked_add", "and 79 more spin") for name in (*LOCKS, "built_in")},
    "alone": deadlock("locked_add"),
    "crowd": deadlock("locked_add", "and 2047 more spin"),
    "tickets": deadlock("take_tickets"),
    "flag": deadlock("await_flag", "and 188 more wait"),
    "not_resident": deadlock("await_flag", "the device holds 128"),
    "reader": deadlock("await_through_reader"),
    "many_flags": deadlock("await_all"),
    "barriers": deadlock("await_with_barriers"),
    "votes": deadlock("await_by_vote"),
    "barrier_alone": deadlock("await_without_polling"),
    "block_left": deadlock("leave_early"),
    "stream_order": deadlock("await_kernel"),
    "reset": deadlock("await_kernel", status=0),
}

IN_C = {
    "lock": deadlock("locked_add"),
    "crowd": deadlock("locked_add"),
    "tickets": deadlock("take_tickets"),
    "variable": deadlock("count_while_awaited"),
    "atomic": Bug("out-of-bounds", "add", ILLEGAL_ADDRESS, "null pointer", FIRST),
}


def marked_line(source, case):
    for number, line in enumerate(source.read_text().splitlines(), 1):
        if case in line.partition("// finding:")[2].split():
            return number
    raise LookupError(f"{source.name} marks no line for {case}")


class Cases(unittest.TestCase):
    """Runs the cases of one program."""

    source = None
    flag_sets = tuple((level,) for level in builds.LEVELS)
    engines = support.ENGINES

    def run_case(self, program, case, variant, env):
        start = time.monotonic()
        done = support.run(program, case, variant, env={"CUSIM_TIMEOUT": 600, **env}, timeout=900)
        if time.monotonic() - start >= STALL_SECONDS:  # then the warning is right
            done.stderr = STALL_WARNING.sub("", done.stderr)
        return done

    def runs(self, case, variant, **env):
        for flags in self.flag_sets:
            for engine in self.engines:
                program = builds.built(self.source, *flags)
                label = " ".join((case, variant, *flags, engine))
                yield label, self.run_case(program, case, variant, {"CUSIM_ENGINE": engine, **env})

    def assert_clean(self, case, output="status 0\n", status=0, **env):
        for label, done in self.runs(case, "clean", **env):
            with self.subTest(label):
                self.assertEqual((done.stderr, done.stdout, done.returncode), ("", output, status))

    def assert_reported(self, done, case, bug):
        headlines = re.findall(r" (error|warning): (.*?): (.*)", done.stderr)
        if case == "reset":
            self.assertEqual(headlines.pop()[1], "use-after-fault")
        self.assertEqual(len(headlines), 1, done.stderr)
        severity, kind, text = headlines[0]
        self.assertRegex(done.stderr, rf"\A.*{self.source.name}:{marked_line(self.source, case)}:")
        self.assertEqual((severity, kind), (bug.severity, bug.kind), done.stderr)
        self.assertIn(bug.thread, text)
        self.assertIn(bug.text, done.stderr)
        self.assertRegex(done.stderr, rf"{self.source.name}:\d+.* note: in {bug.kernel}\b.*<<<")
        self.assertEqual(done.returncode, EXIT_FINDING if severity == "error" else 0)

    def assert_bugs(self, bugs, **env):
        for case, bug in bugs.items():
            self.assert_clean(case, **env)
            for label, done in self.runs(case, "bug", **env):
                with self.subTest(label):
                    self.assert_reported(done, case, bug)
                    self.assertEqual(done.stdout, f"status {bug.status}\n")


class Faults(Cases):
    source = FINDINGS / "faults.cu"

    def test_faults(self):
        self.assert_bugs(FAULTS)

    def test_faults_under_a_seed(self):
        self.assert_bugs({case: FAULTS[case] for case in ("reset", "awaited")}, CUSIM_SEED=3)

    def test_a_failed_assert_is_cudas_message_and_no_finding(self):
        self.assert_clean("assert")
        message = (
            f"{self.source}:{marked_line(self.source, 'assert')}: void check(bool): "
            "block: [2,0,0], thread: [37,0,0] Assertion `!bug || !is_culprit()` failed.\n"
        )
        for label, done in self.runs("assert", "bug"):
            with self.subTest(label):
                self.assertEqual(
                    (done.stderr, done.stdout, done.returncode), (message, f"status {ASSERT}\n", 0)
                )


class Addresses(Cases):
    source = FINDINGS / "addresses.cu"
    env = ()
    prefix = ()

    def run_case(self, program, case, variant, env):
        env = {"CUSIM_TIMEOUT": 600, **env, **dict(self.env)}
        return support.run(*self.prefix, program, case, variant, env=env, timeout=900)

    def test_what_a_gpu_faults_on(self):
        self.assert_bugs(ADDRESSES)

    def test_the_host_cannot_touch_device_memory(self):
        for case in ("host_read", "host_thread", "host_callback", "host_symbol"):
            self.assert_clean(case, "1\nstatus 0\n")
            place = f"{self.source.name}:{marked_line(self.source, case)}"
            for label, done in self.runs(case, "bug"):
                with self.subTest(label):
                    self.assertRegex(done.stderr, rf"\A.*{place}:.* error: device-pointer: ")
                    self.assertEqual((done.stdout, done.returncode), ("", EXIT_FINDING))

    def test_what_a_gpu_accepts(self):
        self.assert_clean("idioms")

    def test_unwritten_shared_memory_holds_junk(self):
        self.assert_clean("junk")

    def test_pageable_memory_is_an_option(self):
        self.assert_clean("pageable", "0\nstatus 0\n")
        self.assert_clean("pageable", "1\nstatus 0\n", CUSIM_PAGEABLE_MEMORY=1)


class AddressesInScarcity(Addresses):
    """With no protection keys, and 6 GB of addresses."""

    env = (("CUSIM_TEST_NO_PROTECTION_KEYS", 1), ("CUSIM_WORKERS", 2))
    prefix = ("prlimit", "--as=6000000000")


class Deadlocks(Cases):
    source = FINDINGS / "deadlocks.cu"

    def test_deadlocks(self):
        self.assert_bugs(DEADLOCKS, CUSIM_WORKERS=2)

    def test_deadlocks_under_a_seed(self):
        cases = ("plain", "tickets", "barriers", "block_left")
        self.assert_bugs({case: DEADLOCKS[case] for case in cases}, CUSIM_SEED=3)


class LongWaits(Cases):
    source = FINDINGS / "long_waits.cu"

    def test_long_waits_are_no_deadlocks(self):
        for case in re.findall(r"^CASE\((\w+)\)", self.source.read_text(), re.MULTILINE):
            self.assert_clean(case)


class KernelsInC(Cases):
    source = FINDINGS / "c_kernels.c"
    flag_sets = (("-O2",), ("-O0", "-g"))

    def test_findings(self):
        self.assert_bugs(IN_C)

    @unittest.skipUnless(platform.machine() == "x86_64", "only x86 traps on division by zero")
    def test_division_by_zero(self):
        self.flag_sets = self.flag_sets[1:]
        self.assert_bugs({"division": Bug("arithmetic", "divide", LAUNCH_FAILURE, "zero", FIRST)})


class Device(Cases):
    source = FINDINGS / "device.cu"
    flag_sets = (("-O2",),)
    engines = ("auto",)

    def test_a_cooperative_grid_fills_a_large_device(self):
        self.engines = ("fibers", "loops")
        self.assert_clean("full_grid", CUSIM_MULTIPROCESSORS=132)

    def test_threads_that_share_a_stack_are_checked_and_can_overflow_it(self):
        self.engines = ("fibers", "loops")
        overflow = {"full_grid": Bug("stack-overflow", "fill", ILLEGAL_ADDRESS)}
        self.assert_bugs(overflow, CUSIM_MULTIPROCESSORS=9)
        self.assert_clean("full_grid", CUSIM_MULTIPROCESSORS=9, CUSIM_SEED=3)
        self.assert_clean("full_grid", CUSIM_MULTIPROCESSORS=9, CUSIM_CHECK="all")

    def test_a_grid_too_large_for_pthreads_says_that_it_runs_on_fibers(self):
        self.engines = ("threads",)
        [(_, done)] = self.runs("full_grid", "clean", CUSIM_MULTIPROCESSORS=16)
        self.assertEqual((done.stdout, done.returncode), ("status 0\n", 0), done.stderr)
        self.assertRegex(done.stderr, r"\Acusim: fill<<<.*>>> runs on fibers, .*\n\Z")

    def test_spinning_blocks_fill_a_large_device(self):
        self.engines = ("fibers", "loops")
        self.assert_clean("own_grid_barrier", CUSIM_MULTIPROCESSORS=132)

    def test_a_limit_is_fixed_once_a_kernel_uses_it(self):
        self.assert_clean("limits", "0 0\n1 0\n1 1\n0 0\n0 1\nstatus 0\n")

    def test_a_kernel_prints_before_the_host_function_behind_it(self):
        self.assert_clean("host_function", "kernel\nhost\nstatus 0\n")

    def test_work_after_a_fault_and_a_reset_is_reported(self):
        place = f"{self.source.name}:{marked_line(self.source, 'reset')}"
        for case, severity, status in (
            ("reset_after_trap", "error", EXIT_FINDING),
            ("reset_after_assert", "warning", 0),
        ):
            with self.subTest(case):
                [(_, done)] = self.runs(case, "clean")
                self.assertNotIn("use-after-fault", done.stderr)
                self.assertEqual(done.returncode, 0)
                [(_, done)] = self.runs(case, "bug")
                self.assertRegex(done.stderr, rf"{place}\b.* {severity}: use-after-fault: ")
                self.assertEqual((done.stdout, done.returncode), ("kernel\nstatus 0\n", status))


class Process(Cases):
    source = FINDINGS / "process.cu"
    flag_sets = (("-O2",),)

    def run_case(self, program, case, variant, env):
        """Again if a kernel that does end was slower than the grace at exit."""
        for _ in range(1 if (case, variant) == ("exit_while_running", "bug") else 20):
            start = time.monotonic()
            done = super().run_case(program, case, variant, env)
            if time.monotonic() - start < EXIT_GRACE_SECONDS or "still working" not in done.stderr:
                break
        return done

    def assert_ends(self, case, status, output, complaint, **env):
        for label, done in self.runs(case, "bug", **env):
            with self.subTest(label):
                self.assertEqual((done.returncode, done.stdout), (status, output), done.stderr)
                self.assertRegex(done.stderr, complaint)

    def test_timeout(self):
        self.assert_clean("endless", "buffered\nstatus 0\n")
        program = builds.built(self.source, "-O2")
        for engine in self.engines:
            with self.subTest(engine):
                env = {"CUSIM_ENGINE": engine}
                seconds, done = support.run_into_timeout(program, "endless", "bug", env=env)
                launch = "watch_clock<<<(1,1,1), (2,1,1)>>>"
                self.assertIn(f"timeout of {seconds} s, in {launch}\n", done.stdout)
                self.assertIn("\nbuffered\n", done.stdout)

    def test_exit_while_a_kernel_runs(self):
        self.assert_clean("exit_while_running", "", 3)
        complaint = r"warning: missing-synchronization: .*\n.*note: in watch_clock<<<"
        self.assert_ends("exit_while_running", 3, "", complaint)

    def test_exit_does_not_hide_a_fault(self):
        self.assert_clean("exit_before_fault", "")
        bug = Bug("out-of-bounds", "store", ILLEGAL_ADDRESS, thread=FIRST)
        for label, done in self.runs("exit_before_fault", "bug"):
            with self.subTest(label):
                self.assert_reported(done, "exit_before_fault", bug)

    def test_exit_before_output(self):
        self.assert_clean("exit_before_output", "hello\nstatus 0\n")
        self.assert_ends("exit_before_output", 0, "", "warning: lost-output")

    def test_fork(self):
        self.assert_clean("fork", "child 0 0\nchild's status 0\nstatus 0\n")
        self.assert_ends("fork", 0, "child 3 3\nchild's status 0\nstatus 0\n", r"\A\Z")

    def test_running_out_of_room_for_stacks(self):
        self.engines = ("threads", "fibers")  # a whole gang needs only one
        self.assert_clean("no_room_for_stacks")
        self.assert_ends("no_room_for_stacks", EXIT_UNSUPPORTED, "", "this machine .*`ulimit -v`")

    def test_running_out_of_memory(self):
        self.assert_clean("no_room_for_memory", "malloc 0\nstatus 0\n")
        self.assert_ends("no_room_for_memory", 0, "malloc 2\nstatus 0\n", r"\A\Z")

    def test_a_fault_in_host_code_stays_a_crash(self):
        self.assert_clean("host_fault")
        self.assert_ends("host_fault", -signal.SIGSEGV, "", r"\A\Z")


class Stall(unittest.TestCase):
    def test_it_is_warned_of_and_the_kernel_goes_on(self):
        command, pipe = [builds.built(Process.source, "-O2"), "stall", "bug"], subprocess.PIPE
        env = {**os.environ, "CUSIM_TIMEOUT": "600"}
        start = time.monotonic()
        with subprocess.Popen(
            command, env=env, stdin=pipe, stdout=pipe, stderr=pipe, text=True
        ) as program:
            errors = program.stderr.readline()
            waited = time.monotonic() - start
            program.stdin.close()
            errors += program.stderr.read()
            self.assertEqual((program.stdout.read(), program.wait()), ("status 0\n", 0), errors)
        self.assertGreaterEqual(waited, STALL_SECONDS)
        self.assertIn(f"process.cu:{marked_line(Process.source, 'stall')}:", errors)
        self.assertEqual(STALL_WARNING.subn("", errors), ("", 1))


if __name__ == "__main__":
    unittest.main()
