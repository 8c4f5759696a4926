"""A mistake with an asynchronous copy gives wrong data and a race, and its twin neither."""

import re
import unittest

import builds
import support
from findings import assert_finds, check, marks_in

SOURCE = support.ROOT / "tests" / "check" / "kinds" / "copies.cu"
TEXT = SOURCE.read_text()


def kernels_in(text):
    return re.findall(r"^(?:KERNEL\(|__global__ void )(\w+)", text, re.MULTILINE)


KERNELS = kernels_in(TEXT)
SPOILED = kernels_in(TEXT.partition("Mistakes that leave the data right")[0])
# Threads that run freely may happen to come in the right order.
LUCKY_ON_THREADS = {"waits_after_barrier", "overwrites_others_data", "leaves_waiting_to_another"}

EXPLANATIONS = {
    "no_wait": "an asynchronous copy that block .* started, and no wait of that thread has covered",
    "no_commit": "has not been committed to a group",
    "relies_on_anothers_wait": "copy that block .* waited for, with no barrier in between",
    "changes_source": "write of .* read by an asynchronous copy",
    "follows_read_by_luck": "write of .* by an asynchronous copy that block .* starts",
    "too_few_bytes": "a bulk copy that block .* was for the phase before",
    "waits_only_for_reads": r"wait_group\.read waits only until the source is read",
    "publishes_too_soon": r"no wait saw it complete; wait_group\.read",
    "no_proxy_fence": r"with no fence\.proxy\.async in between",
}


def verdicts(done):
    return dict(line.split() for line in done.stdout.splitlines())


class Plain(support.TestCase):
    def run_on(self, engine, level, *arguments):
        # With two workers, one that has polled for long could land a copy of the other in time.
        env = {"CUSIM_ENGINE": engine, "CUSIM_VERBOSE": 1, "CUSIM_WORKERS": 1}
        done = support.run(builds.built(SOURCE, level), *arguments, env=env)
        # Only too_few_bytes is reported without the checker.
        self.assertEqual(done.returncode, 0 if arguments else 66, done.stderr)
        return done

    def test_mistakes_give_wrong_data(self):
        for level in builds.LEVELS:
            for engine in support.ENGINES:
                with self.subTest(level=level, engine=engine):
                    got = verdicts(self.run_on(engine, level))
                    expected = {name: "wrong" if name in SPOILED else "right" for name in KERNELS}
                    if engine == "threads":
                        expected |= {name: got[name] for name in LUCKY_ON_THREADS}
                    self.assertEqual(got, expected)

    def test_twins_give_right_data(self):
        for level in builds.LEVELS:
            for engine in support.ENGINES:
                with self.subTest(level=level, engine=engine):
                    got = verdicts(self.run_on(engine, level, "fixed"))
                    self.assertEqual(got, dict.fromkeys(KERNELS, "right"))

    def test_stores_beyond_what_is_held_back_all_land(self):
        source = self.write(
            "much.cu",
            TEXT.partition("// ---- Groups")[0]
            + """const int ROWS = 150000;
            __global__ void k(int *out) {
                __shared__ alignas(16) int tile[N];
                for (int row = blockIdx.x; row < ROWS; row += gridDim.x) {
                    for (int i = 0; i < N; i++)
                        tile[i] = row * N + i;
                    PTX("fence.proxy.async;");
                    STORE(out + row * N, tile);
                    PTX("cp.async.bulk.wait_group.read 0;");
                }
            }
            int main() {
                int *out, wrong = 0;
                cudaMallocManaged(&out, ROWS * ROW);
                for (int blocks : {1, 100}) {
                    cudaMemset(out, -1, ROWS * ROW);
                    k<<<blocks, 1>>>(out);
                    cudaDeviceSynchronize();
                    for (int i = 0; i < ROWS * N; i++)
                        wrong |= out[i] != i;
                }
                return wrong;
            }""",
        )
        program = self.build("-arch=sm_90", source)
        for engine in support.ENGINES:
            with self.subTest(engine):
                self.assertEqual(support.run(program, env={"CUSIM_ENGINE": engine}).returncode, 0)

    def test_groups_keep_the_loops_engine(self):
        log = self.run_on("loops", "-O2").stderr
        on_loops = set(re.findall(r"^cusim: (\w+).*>>> runs on loops", log, re.MULTILINE))
        by_groups = {*kernels_in(TEXT.partition("---- mbarriers")[0]), "reuses_source"}
        self.assertLessEqual(by_groups, on_loops)

    def test_bytes_that_never_come_are_a_deadlock(self):
        source = self.write(
            "short.cu",
            TEXT.partition("// ---- Groups")[0]
            + """__global__ void k(const int *in) {
                __shared__ alignas(16) int tile[N];
                __shared__ uint64_t full;
                init(&full, 1);
                if (T == 0) {
                    arrive_expecting(&full, ROW);
                    LOAD(tile, in, ROW / 2, &full);
                }
                wait(&full, 0);
            }
            int main() {
                int *in;
                cudaMalloc(&in, ROW);
                k<<<1, 4>>>(in);
                return cudaDeviceSynchronize();
            }""",
        )
        done = support.run(self.build("-arch=sm_90", source))
        self.assertIn("error: mbarrier: deadlock: ", done.stderr)
        self.assertEqual(done.returncode, 66)


class Checked(unittest.TestCase):
    def test_mistakes_are_races_and_twins_are_silent(self):
        for level in builds.LEVELS:
            for seed in range(4):
                with self.subTest(level=level, seed=seed):
                    program = builds.built(SOURCE, level)
                    assert_finds(marks_in(SOURCE), program, seed=seed)
                    done = assert_finds(set(), program, "fixed", seed=seed)
                    self.assertEqual(verdicts(done), dict.fromkeys(KERNELS, "right"))

    def test_a_finding_names_what_is_missing(self):
        texts = [" ".join(each.text) for each in check(builds.built(SOURCE, "-O2"))[1]]
        for kernel, explanation in EXPLANATIONS.items():
            with self.subTest(kernel):
                own = [text for text in texts if re.search(rf"\b{kernel}<<<", text)]
                self.assertRegex("\n".join(own), explanation)


if __name__ == "__main__":
    unittest.main()
