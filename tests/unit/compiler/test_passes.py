"""Runs single passes of cusim-lower on small pieces of IR."""

import re
import unittest

import support

LOWER = support.BUILD_DIR / "src" / "compiler" / "cusim-lower"

DECLARATIONS = """
declare i64 @cusim_abi_atomic(ptr, i32, ptr, i64, i64)
declare void @cusim_abi_copy_commit(ptr, i32)
declare void @cusim_abi_atomic_wide(ptr, i32, ptr, ptr, ptr)
declare i32 @cusim_abi_barrier(ptr, i32, i32)
declare i32 @cusim_abi_numbered_barrier(ptr, i32, i32, i32, i32)
declare void @cusim_abi_grid_barrier(ptr)
declare i32 @cusim_abi_warp(ptr, i32, i32, i64)
declare i32 @cusim_abi_active_mask(ptr)
declare void @cusim_abi_fence(ptr, i32)
declare void @cusim_abi_sleep(ptr, i32)
declare ptr @cusim_abi_malloc_aligned(ptr, i64, i64)
declare void @cusim_abi_assert_fail(ptr, ptr, i32, ptr)
"""

# As clang registers a kernel named k.
HOST = """
@name = constant [2 x i8] c"k\\00"
declare i32 @__cudaRegisterFunction(ptr, ptr, ptr)
define void @stub() {
  call i32 @__cudaRegisterFunction(ptr null, ptr @stub, ptr @name)
  ret void
}
"""

DESCRIBE = "read_host_symbols,localize_variables,name_symbols,describe_module"
ATOMIC_LOAD = "call i64 @cusim_abi_atomic(ptr null, i32 0, ptr %p, i64 0, i64 0)"
MAY_SYNC_WARPS, ANY_MEANS = 2, 6
ANYTHING = ANY_MEANS | 8  # and a bulk copy


def function(name, body, parameters="ptr %p"):
    return f"define void @{name}({parameters}) {{\nentry:\n{body}\nret void\n}}\n"


class PassTest(support.TestCase):
    def attempt(self, passes, code, *flags):
        device, host = self.write("device.ll", DECLARATIONS + code), self.write("host.ll", HOST)
        return support.run(
            LOWER, "--passes", passes, "--device", device, "--host", host, "--output", "-", *flags
        )

    def lower(self, passes, code, *flags):
        done = self.attempt(passes, code, *flags)
        self.assertEqual(done.returncode, 0, done.stderr)
        return done.stdout

    def body(self, module, name):
        found = re.search(
            rf"^define [^\n]*@{re.escape(name)}\([^\n]*\n(.*?)^}}", module, re.MULTILINE | re.DOTALL
        )
        self.assertTrue(found, f"no function {name} in\n{module}")
        return found[1]

    def calls(self, module, name):
        return re.findall(r"\bcall [^@\n]*@([\w.]+)\(", self.body(module, name))


class Command(PassTest):
    def test_an_unknown_pass_is_named(self):
        done = self.attempt("assign_sites,polish", "")
        self.assertEqual(done.returncode, 2)
        self.assertIn("no pass named 'polish'", done.stderr)

    def test_a_call_with_no_row_is_an_internal_error(self):
        code = "declare void @cusim_abi_novel()\n" + function("k", "call void @cusim_abi_novel()")
        for passes in ("assign_sites", "mark_wait_loops", "track_positions", DESCRIBE):
            with self.subTest(passes):
                done = self.attempt(passes, code)
                self.assertEqual(done.returncode, 70)
                self.assertIn("cusim_abi_novel has no row", done.stderr)


class Arithmetic(PassTest):
    def constant_result(self, operation):
        """LLVM's builder folds what the pass builds from constants."""
        code = f"define i32 @f() {{\n%r = {operation}\nret i32 %r\n}}"
        body = self.body(self.lower("lower_arithmetic", code), "f")
        return int(re.search(r"ret i32 (-?\d+)", body)[1])

    def test_undefined_cases_get_the_gpus_results(self):
        for operation, result in {
            "shl i32 1, 32": 0,
            "lshr i32 -1, 40": 0,
            "ashr i32 -8, 32": -1,
            "udiv i32 7, 0": -1,
            "sdiv i32 -2147483648, -1": -(2**31),
        }.items():
            with self.subTest(operation):
                self.assertEqual(self.constant_result(operation), result)

    def test_a_product_is_fused_with_its_sum_across_a_call(self):
        code = """
            define internal float @times(float %a, float %b) {
              %r = fmul float %a, %b
              call void @cusim_abi_copy_commit(ptr null, i32 0)
              ret float %r
            }
            define float @f(float %a, float %b, float %c) {
              %product = call float @times(float %a, float %b)
              %r = fadd float %product, %c
              ret float %r
            }"""
        self.assertIn("llvm.fma.f32", self.calls(self.lower("fuse_multiply_adds", code), "f"))
        unfused = self.lower("fuse_multiply_adds", code, "--no-fmad")
        self.assertEqual(self.calls(unfused, "f"), ["times"])
        # A copy of a barrier would be another barrier.
        barrier = "call i32 @cusim_abi_barrier(ptr null, i32 0, i32 0)"
        waits = re.sub(r"call void @cusim_abi_copy_commit.*", barrier, code)
        self.assertEqual(self.calls(self.lower("fuse_multiply_adds", waits), "f"), ["times"])

    def test_library_calls_go_to_their_rows_or_are_refused(self):
        code = "declare float @__nv_sinf(float)\ndeclare float @__nv_novel(float)\n" + function(
            "f", "call float @__nv_sinf(float 1.0)\ncall float @__nv_novel(float 1.0)"
        )
        self.assertEqual(
            self.calls(self.lower("lower_calls", code), "f"),
            ["cusim_op_sinf", "cusim_abi_unsupported"],
        )


class Memory(PassTest):
    def test_other_threads_are_told_of_atomics_and_volatiles_but_not_of_locals(self):
        body = """%local = alloca i32
            store volatile i32 1, ptr %local
            atomicrmw add ptr %p, i32 1 monotonic
            load volatile i32, ptr %p
            fence seq_cst"""
        self.assertEqual(
            self.calls(self.lower("lower_memory_operations", function("f", body)), "f"),
            ["cusim_abi_atomic", "cusim_abi_volatile_load", "cusim_abi_fence"],
        )

    def test_only_a_site_argument_becomes_a_site(self):
        body = """call i32 @cusim_abi_barrier(ptr null, i32 0, i32 0)
            call i32 @cusim_abi_barrier(ptr null, i32 0, i32 0)
            call void @cusim_abi_assert_fail(ptr %p, ptr %p, i32 1, ptr %p)"""
        text = self.body(self.lower("assign_sites", function("f", body)), "f")
        self.assertEqual(len(set(re.findall(r"@cusim_abi_barrier\(ptr (@[\w.]+)", text))), 2)
        self.assertIn("@cusim_abi_assert_fail(ptr %p,", text)

    def test_locals_get_a_value_except_in_the_checked_form(self):
        code = function("f", "%v = alloca i32") + function("__cusim_checked.f", "%v = alloca i32")
        module = self.lower("define_locals", code)
        self.assertIn("store i32 0, ptr %v", self.body(module, "f"))
        self.assertNotIn("store", self.body(module, "__cusim_checked.f"))


class AsyncCopies(PassTest):
    def test_ptx_says_which_groups_it_commits_and_waits_for(self):
        for text, expected in {
            "cp.async.commit_group": ["commit i32 0"],
            "cp.async.wait_group 2": ["wait i32 0, i64 2, i32 0"],
            "cp.async.wait_all": ["commit i32 0", "wait i32 0, i64 0, i32 0"],
            "cp.async.bulk.commit_group": ["commit i32 1"],
            "cp.async.bulk.wait_group.read 1": ["wait i32 1, i64 1, i32 1"],
        }.items():
            with self.subTest(text):
                code = function("f", f'call void asm sideeffect "{text};", ""()')
                body = self.body(self.lower("lower_inline_ptx", code), "f")
                calls = re.findall(r"@cusim_abi_copy_(\w+)\([^,]*, (.*)\)", body)
                self.assertEqual([" ".join(call) for call in calls], expected)


def spin(name, lap):
    """A function that does `lap` until an atomic load gives something."""
    return function(
        name,
        f"""br label %lap
        lap:
        {lap}
        %flag = {ATOMIC_LOAD}
        %again = icmp eq i64 %flag, 0
        br i1 %again, label %lap, label %done
        done:""",
    )


class WaitLoops(PassTest):
    def is_marked(self, lap, others=""):
        module = self.lower("mark_wait_loops", others + spin("f", lap))
        return "cusim_abi_wait_loop" in self.calls(module, "f")

    def test_a_loop_may_idle_or_meet_other_threads(self):
        for lap in (
            "",
            "call void @cusim_abi_sleep(ptr null, i32 9)",
            "call i32 @cusim_abi_barrier(ptr null, i32 0, i32 0)",
            "call i32 @cusim_abi_numbered_barrier(ptr null, i32 0, i32 0, i32 1, i32 64)",
        ):
            with self.subTest(lap):
                self.assertTrue(self.is_marked(lap))

    def test_a_loop_with_an_effect_is_not_one(self):
        for lap in (
            "store i32 1, ptr %p",
            "call ptr @cusim_abi_malloc_aligned(ptr null, i64 8, i64 8)",
            "call void %p()",
        ):
            with self.subTest(lap):
                self.assertFalse(self.is_marked(lap))

    def test_a_callee_counts_for_what_it_does(self):
        call = "call void @g(ptr %p)"
        self.assertTrue(self.is_marked(call, function("g", ATOMIC_LOAD)))
        self.assertTrue(self.is_marked(call, spin("g", "")))
        self.assertFalse(self.is_marked(call, function("g", "store i32 1, ptr %p")))
        self.assertFalse(self.is_marked(call, function("g", call)))


class Positions(PassTest):
    CONVERGE = "call i32 @cusim_abi_active_mask(ptr null)"

    def tracked(self, code, *flags):
        module = self.lower("track_positions", code, *flags)
        names = re.findall(r"^define void @(\w+)", module, re.MULTILINE)
        return {name for name in names if "cusim_abi_position_pass" in self.calls(module, name)}

    def test_all_that_leads_to_convergence_is_tracked_round_a_cycle(self):
        code = (
            function("a", "call void @b(ptr %p)\n" + self.CONVERGE)
            + function("b", "call void @a(ptr %p)")
            + function("idle", "call void @cusim_abi_sleep(ptr null, i32 1)")
        )
        self.assertEqual(self.tracked(code), {"a", "b"})

    def test_a_pointer_leads_there_only_if_such_a_function_may_be_behind_it(self):
        code = function("caller", "call void %p(ptr null)") + function("g", self.CONVERGE)
        self.assertEqual(self.tracked(code), {"g"})
        self.assertEqual(self.tracked(code + "@table = global ptr @g"), {"g", "caller"})
        self.assertEqual(self.tracked(code, "--rdc"), {"g", "caller"})


def shared(name, size, alignment):
    return f"@{name} = internal addrspace(3) global [{size} x i8] undef, align {alignment}\n"


def touch(name):
    return f"store i8 1, ptr addrspace(3) @{name}\n"


class Description(PassTest):
    def kernel_flags(self, body, others=""):
        """Those of the CusimKernel's flags that say how it orders its threads."""
        module = self.lower(DESCRIBE, others + function("k", body), "--rdc")
        counts = re.search(r"@__cusim_entry, .*?((?:, i32 \d+)+) }\]", module)[1]
        return int(re.findall(r"i32 (\d+)", counts)[5]) & ANYTHING

    def test_a_kernel_says_how_it_may_order_its_threads(self):
        acquire = 1 << 24
        for body, flags in {
            "call i32 @cusim_abi_barrier(ptr null, i32 0, i32 0)": 0,
            ATOMIC_LOAD: 0,
            "call i32 @cusim_abi_warp(ptr null, i32 4, i32 -1, i64 0)": 0,
            "call i32 @cusim_abi_warp(ptr null, i32 0, i32 -1, i64 0)": MAY_SYNC_WARPS,
            ATOMIC_LOAD.replace("i32 0", f"i32 {acquire}"): ANY_MEANS,
            f"call void @cusim_abi_atomic_wide(ptr null, i32 {acquire}, ptr %p, ptr %p, ptr %p)": (
                ANY_MEANS
            ),
            "call i32 @cusim_abi_numbered_barrier(ptr null, i32 0, i32 0, i32 1, i32 0)": ANY_MEANS,
            "call void @cusim_abi_grid_barrier(ptr null)": ANY_MEANS,
            "call void %p()": ANYTHING,
        }.items():
            with self.subTest(body):
                self.assertEqual(self.kernel_flags(body), flags)

    def test_its_callees_count_and_other_functions_do_not(self):
        fences = function("g", "call void @cusim_abi_fence(ptr null, i32 0)")
        self.assertEqual(self.kernel_flags("", fences), 0)
        self.assertEqual(self.kernel_flags("call void @g(ptr %p)", fences), ANY_MEANS)
        self.assertEqual(self.kernel_flags("call void @g()", "declare void @g()\n"), ANYTHING)

    def test_shared_memory_is_counted_with_its_padding_and_through_calls(self):
        def attempt(size):
            code = shared("a", 1, 1) + shared("b", size, 16) + function("g", touch("b"))
            return self.attempt(DESCRIBE, code + function("k", touch("a") + "call void @g(ptr %p)"))

        self.assertEqual(attempt(49136).returncode, 0)
        self.assertIn("k' needs 49153 bytes of static shared memory", attempt(49137).stderr)

    def test_a_constant_that_only_a_wide_atomic_reads_is_device_memory(self):
        code = "@table = private constant i128 1\n" + function(
            "k", "call void @cusim_abi_atomic_wide(ptr null, i32 0, ptr @table, ptr %p, ptr null)"
        )
        self.assertRegex(self.lower(DESCRIBE, code), r"ptr @table, i64 16,")


class Forms(PassTest):
    LOOPS = DESCRIBE + ",link_intrinsics,add_loops_form"

    def obstacle(self, body, others=""):
        module = self.lower(self.LOOPS, others + function("k", body))
        found = re.search(r'c"(it [^"]*)\\00"', module)
        self.assertEqual(found is None, "@__cusim_loops.0(" in module)
        return found and found[1]

    def test_what_keeps_a_kernel_off_the_loops_engine(self):
        for body, obstacle in {
            "store i32 1, ptr %p": None,
            "call ptr @cusim_abi_malloc_aligned(ptr null, i64 8, i64 8)": None,
            "call void @cusim_abi_grid_barrier(ptr null)": None,
            "call void %p()": None,
        }.items():
            with self.subTest(body):
                self.assertEqual(self.obstacle(body), obstacle)

    def test_a_tree_of_calls_is_measured_before_it_is_inlined(self):
        call = "call void @g{}(ptr %p)\n".format
        self.assertIsNone(self.obstacle(call(0), function("g0", call(0))))
        waits = call(0) + "call void @cusim_abi_grid_barrier(ptr null)"
        self.assertIn("it recurses", self.obstacle(call(0), function("g0", waits)))
        tree = "".join(function(f"g{depth}", 2 * call(depth + 1)) for depth in range(80))
        self.assertEqual(self.obstacle(call(0), tree + function("g80", "")), "it is too large")

    def test_the_checked_form_checks_what_the_plain_one_does(self):
        module = self.lower(DESCRIBE + ",add_checked_form", function("k", "store i32 1, ptr %p"))
        self.assertEqual(self.calls(module, "__cusim_plain.k"), [])
        self.assertIn("cusim_check_store", self.calls(module, "__cusim_checked.k"))

    def test_checked_code_stops_inlining_once_it_is_large(self):
        call = "call void @__cusim_checked.big(ptr %p)\n"
        code = function("__cusim_checked.big", 1500 * "store i32 1, ptr %p\n")
        module = self.lower(
            "limit_checked_inlining", code + function("__cusim_checked.f", 3 * call)
        )
        groups = re.findall(r"\(ptr %p\) ?(#\d+)?", self.body(module, "__cusim_checked.f"))
        self.assertEqual(groups[:2], ["", ""])
        self.assertIn(f"attributes {groups[2]} = {{ noinline }}", module)


if __name__ == "__main__":
    unittest.main()
