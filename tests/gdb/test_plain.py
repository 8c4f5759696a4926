"""Stock gdb, with no extension."""

import platform

import support
from sessions import Session, c_program, cuda_program, line


def languages():
    yield "kernels.cu", cuda_program(), "mirror 2 64"
    yield "kernels.c", c_program(), ""


class PlainGdb(Session):
    def test_breakpoints_and_variables(self):
        for source, program, arguments in languages():
            with self.subTest(source):
                condition = "threadIdx.x == 5 && blockIdx.x == 1 && triple(t) == 15"
                script = [
                    f"break {line('load', source)} if {condition}",
                    "tbreak mirror",
                    ("run", '"b0 t0" hit Temporary breakpoint 2', "!__device_stub__"),
                    ("thread find ^b0 t63$", "has target name 'b0 t63'"),
                    ("continue", '"b1 t5" hit Breakpoint 1'),
                    ("print threadIdx", "{x = 5, y = 0, z = 0}"),
                    ("print blockIdx", "{x = 1, y = 0, z = 0}"),
                    ("print blockDim", "{x = 64, y = 1, z = 1}"),
                    ("print gridDim", "{x = 2, y = 1, z = 1}"),
                    ("print warpSize", "= 32\n"),
                    ("print scale", "= 2\n"),
                    ("print mine", "= 16\n"),
                    ("print tile[3]", "= 20\n"),
                    ("print weights", "{2, 3, 5, 7}"),
                    ("print bias", "= 11\n"),
                    "thread 1",
                    ("print bias", "= 11\n"),
                ]
                self.plain(program, arguments, script)

    def test_watchpoints_stop_in_the_writer(self):
        # In C, `tile` is a local pointer, and gdb would confine the watchpoint to this thread.
        for (source, program, arguments), flag in zip(languages(), ("", "-l")):
            with self.subTest(source):
                script = [
                    f"tbreak {line('store', source)}",
                    "run",
                    f"watch {flag} tile[3]",
                    ("continue", '"b0 t3" hit Hardware watchpoint', "New value = 18"),
                    "delete",
                    "watch -l out[40]",
                    ("continue", '"b0 t40" hit Hardware watchpoint', "New value = 275"),
                ]
                self.plain(program, arguments, script, {"CUSIM_TEST_NO_PROTECTION_KEYS": "1"})

    def test_stepping_stays_in_the_thread(self):
        for source, program, arguments in languages():
            # Elsewhere gcc cannot hide the C API's inline functions.
            over = "step" if source.endswith(".cu") or platform.machine() == "x86_64" else "next"
            for locking in ("off", "step", "on"):
                with self.subTest(source=source, locking=locking):
                    script = [
                        f"tbreak {line('call', source)} if threadIdx.x == 5",
                        "run",
                        f"set scheduler-locking {locking}",
                        ("step", "triple (value=5)"),
                        ("bt", "#0 triple", "in mirror", line("call", source)),
                        "finish",
                        ("next", "// store"),
                        ("step", "// barrier"),
                        ("step", "// load", "!Switching"),
                        ("next", "// shuffle"),
                        (over, "// intrinsic", "!Switching"),
                        (over, "// result"),
                        ("print threadIdx.x", "= 5\n"),
                        ("print next", "= 342\n"),
                        ("thread", "Current thread"),
                        "set scheduler-locking off",
                        ("continue", "out[0] = 755", "exited normally"),
                    ]
                    self.plain(program, arguments, script)

    def test_a_parked_thread_shows_its_frames_after_another_ran_it(self):
        script = [
            f"tbreak {line('barrier')}",
            "run",
            "set scheduler-locking step",
            "next",
            ("thread apply all -q -s frame function mirror", line("barrier")),
            "python {t.name: t for t in gdb.selected_inferior().threads()}['b0 t9'].switch()",
            "frame function mirror",
            ("print mine + threadIdx.x", "= 36\n"),
        ]
        self.plain(cuda_program(), "mirror 1 32", script)

    def test_stepping_a_thread_that_cannot_go_on_says_so(self):
        script = [
            f"tbreak {line('result')}",
            "run",
            "set scheduler-locking on",
            ("continue", "`set scheduler-locking off`", "SIGTRAP"),
            "set scheduler-locking off",
            ("continue", "exited normally"),
        ]
        self.plain(cuda_program(), "mirror 1 32", script)

    def test_other_kinds_of_variables(self):
        script = [
            f"break {line('after')}",
            "run",
            ("print dynamic[0]", "= 100\n"),
            ("print spare[1]", "= 9\n"),
            ("print inner::limit + hidden", "= 46\n"),
            "thread 1",
            "frame function main",
            ("print inner::limit + hidden", "= 46\n"),
        ]
        for check in ("none", "all"):
            with self.subTest(check=check):
                self.plain(cuda_program(), "branches 1 1", script, {"CUSIM_CHECK": check})

    def test_names_in_two_dimensions_and_when_running_freely(self):
        for env in ({}, {"CUSIM_ENGINE": "threads"}):
            with self.subTest(env):
                condition = "threadIdx.x == 3 && threadIdx.y == 2"
                script = [f"break {line('load')} if {condition}", ("run", '"b0 t3,2" hit')]
                self.plain(cuda_program(), "mirror 1 -32", script, env)

    def test_a_call_in_a_condition_that_is_mostly_false(self):
        script = [f"break {line('load')} if triple(t) == 15", "run", ("print threadIdx.x", "= 5\n")]
        self.plain(cuda_program(), "mirror 1 8", [*script, ("continue", "out[0] = 83")])

    def test_a_deadlock_is_still_found(self):
        self.plain(cuda_program(), "spin 1 32", [("run", "error: deadlock:", "exited with code")])

    def test_without_a_debugger_only_c_has_pthreads(self):
        for (source, program, arguments), engine in zip(languages(), ("fibers", "threads")):
            with self.subTest(source):
                done = support.run(program, *arguments.split(), env={"CUSIM_VERBOSE": 1})
                self.assertIn(f"runs on {engine},", done.stderr)
                self.assertNotIn("debugged", done.stderr)

    def test_a_seed_gives_one_order_on_every_engine(self):
        engines = [{"CUSIM_ENGINE": "fibers"}, {"CUSIM_ENGINE": "threads"}, {"CUSIM_FOCUS": "3"}]
        orders = set()
        for seed in (0, 1, 2, 3):
            with self.subTest(seed=seed):
                runs = [
                    support.run(cuda_program(), "order", 9, 40, env={**env, "CUSIM_SEED": seed})
                    for env in engines
                ]
                (order,) = {run.stdout for run in runs}
                self.plain(
                    cuda_program(), "order 9 40", [("run", order[:-1])], {"CUSIM_SEED": seed}
                )
                orders.add(order)
        self.assertEqual(len(orders), 4)
