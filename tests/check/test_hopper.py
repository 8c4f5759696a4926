"""Each mistake with clusters, tensor copies and dependent launches is named, and no twin is."""

import re
import unittest

import builds
import support
from findings import assert_finds, check, marks_in

SOURCE = support.ROOT / "tests" / "check" / "kinds" / "hopper.cu"

EXPLANATIONS = {
    "block_barrier_only": "with no cluster barrier in between",
    "exits_too_soon": r"of shared tile in block \(.,0,0\), which (has|may have) exited",
    "exits_late_by_luck": "which may have exited by then",
    "starts_too_soon": "which may not have started",
    "no_such_rank": "a block rank that the cluster does not have",
    "scope_of_a_cluster": "a cluster's scope does not cover another cluster",
    "stale_parity": "was for the phase before, which had already ended",
    "counts_one_of_two": "the phase expected 128 bytes, and its copies bring 256",
    "no_proxy_fence": r"with no fence\.proxy\.async in between",
    "map_too_tall": "describes bytes 0 to 639 of a device allocation of 512 bytes.* past the end",
    "map_not_acquired": r"no fence\.proxy\.tensormap::generic\.acquire",
    "reads_early": "may overlap until it calls cudaGridDependencySynchronize",
}

ENDINGS = [
    "mbarrier: deadlock: .* parity 0 .* 1 of its 1 arrivals, and 128 bytes where it expects 256",
    "mbarrier: deadlock: .* 128 bytes where it expects 64",
    "mbarrier: deadlock: .* parity 1 .* 0 of its 1 arrivals(.|\n)*the one before needs parity 0",
    "misaligned: asynchronous copy to an address that is 16 past a multiple of 128",
    "invalid-argument: .* needs a first coordinate that is a multiple of 16 bytes",
    "invalid-barrier: .* waits at its cluster's barrier, at which it has not arrived",
    "invalid-argument: .* a tensor map that is not valid",
    "invalid-argument: .* a tensor map that is not valid: it needs a type, .* that exist",
]


class Hopper(unittest.TestCase):
    def test_mistakes_are_found_and_twins_are_silent(self):
        for level, seeds in zip(builds.LEVELS, (range(7), [0])):
            for seed in seeds:
                with self.subTest(level=level, seed=seed):
                    program = builds.built(SOURCE, level)
                    assert_finds(marks_in(SOURCE), program, seed=seed)
                    done = assert_finds(set(), program, "fixed", seed=seed)
                    self.assertEqual(done.stdout, "cudaSuccess\n")

    def test_a_finding_names_what_is_missing(self):
        texts = [" ".join(each.text) for each in check(builds.built(SOURCE, "-O2"))[1]]
        for kernel, explanation in EXPLANATIONS.items():
            with self.subTest(kernel):
                own = [text for text in texts if re.search(rf"\b{kernel}<<<", text)]
                self.assertRegex("\n".join(own), explanation)

    def test_mistakes_that_end_a_kernel_need_no_checker(self):
        for mistake, ending in enumerate(ENDINGS, 1):
            for engine in support.ENGINES:
                with self.subTest(ending, engine=engine):
                    env = {"CUSIM_ENGINE": engine}
                    done = support.run(builds.built(SOURCE, "-O2"), mistake, env=env)
                    self.assertRegex(done.stderr, "error: " + ending)
                    self.assertEqual(done.returncode, 66)

    def test_another_devices_memory_needs_peer_access(self):
        program = builds.built(SOURCE, "-O2")
        for setting in [{"CUSIM_ENGINE": e} for e in support.ENGINES] + [{"CUSIM_CHECK": "all"}]:
            for way in range(SOURCE.read_text().count("(way == ")):
                with self.subTest(way=way, **setting):
                    env = setting | {"CUSIM_DEVICES": "2"}
                    done = support.run(program, "closed", way, env=env)
                    self.assertRegex(done.stderr, r"hopper\.cu:.* error: peer-access")
                    done = support.run(program, "fixed", way, env=env)
                    self.assertEqual((done.returncode, done.stderr), (0, ""))


@unittest.skipUnless(support.find_nvcc(), "NVIDIA's nvcc is not on PATH")
class InNvccsPtx(support.TestCase):
    def test_the_same_holds(self):
        program = self.scratch / "hopper"
        flags = ["-arch=compute_90a", "-code=compute_90a", "-std=c++17", "-lineinfo"]
        done = support.run(support.find_nvcc(), *flags, SOURCE, "-o", program)
        self.assertEqual(done.returncode, 0, done.stderr)
        self.assertEqual(assert_finds(set(), program, "fixed").stdout, "cudaSuccess\n")
        named = set(re.findall(r"note: in (\w+)<<<", check(program)[0].stderr))
        kernels = re.findall(r"^KERNEL\((\w+)", SOURCE.read_text(), re.MULTILINE)
        self.assertEqual(named, {*kernels, "reads_early", "reads_past_relay", "reads_untriggered"})


if __name__ == "__main__":
    unittest.main()
