"""The suite sweeps all that cusim supports: each row of its tables, and each overload in its
device headers. The argument is clang's path."""

import functools
import re
import subprocess
import sys
import unittest

import ptx_program
import suite
import support
from ptx_program import ptx_cases
from ptx_tools import support_list

DEVICE_FLAGS = """-x cuda --cuda-device-only -nocudainc -nocudalib --cuda-path=/dev/null -w
    --cuda-gpu-arch=sm_90 --cuda-feature=+ptx80 -std=gnu++17 -Xclang -fcuda-allow-variadic-functions
    -D__CUDACC__ -U__FLOAT128__ -U__SIZEOF_FLOAT128__ -Wno-c++11-narrowing -include cuda_runtime.h
    -Xclang -target-sdk-version=12.5 -S -emit-llvm -Xclang -disable-llvm-passes -o -"""
HEADERS = """
#include <cuda_fp4.h>
#include <cuda_fp6.h>
#include <cuda_fp8.h>
"""

# Why each cannot be swept.
CLUSTERS = "a sweep has no clusters and no tensor maps; nvcc builds their programs in features"
UNSWEPT_INSTRUCTIONS = re.compile(
    "tensor|reduce async|multicast|mapa|getctarank|setmaxnreg|async::generic"
    "|sync_restrict.* acquire|^barrier cluster|^(st|red) async"
)  # as CLUSTERS
UNSWEPT_FUNCTIONS = {
    "__brkpt __assert_fail": "they end the process's use of a GPU, as __trap does",
    """__isClusterShared __clusterDim __clusterDimIsSpecified __clusterGridDimInClusters
    __clusterIdx __clusterRelativeBlockIdx __clusterRelativeBlockRank __clusterSizeInBlocks
    __cluster_barrier_arrive __cluster_barrier_arrive_relaxed __cluster_barrier_wait
    __cluster_map_shared_multicast __cluster_map_shared_rank __cluster_query_shared_rank
    __threadfence_cluster""": CLUSTERS,
    "memset __prof_trigger": "they compute nothing",
    "__cvta_generic_to_grid_constant __cvta_grid_constant_to_generic": "they need a parameter",
}
UNSWEPT_ROWS = {
    "round_digits fmin_nan fmax_nan": "no CUDA function or PTX instruction has them",
    "ullmin ullmax": "the functions of these names, which are swept, do without them",
    "fast_sqrtf fast_rcpf flushed_rcpf": "swept as sqrt.approx and rcp.approx",
    "fminf_nan fmaxf_nan": "swept as min.NaN and max.NaN",
    "f16_from_double_rz f16_from_double_ru f16_from_double_rd": "swept as cvt",
    "bf16_from_double_rz bf16_from_double_ru bf16_from_double_rd": "swept as cvt",
}
UNSWEPT_REGISTERS = {
    "%envreg1 %envreg2 %reserved_smem_offset_1": "their values are the driver's",
    """%cluster_ctaid %cluster_nctaid %clusterid %nclusterid %cluster_ctarank %cluster_nctarank
    %is_explicit_cluster""": CLUSTERS,
}


def words(reasons):
    return set(" ".join(reasons).split())


def program_text(name):
    return (suite.HERE / "programs" / f"{name}.cu").read_text()


def functions_in(text, *flags):
    """Those that the device's half of a source defines or calls, before anything is inlined."""
    includes = ["-I", support.ROOT / "include/cuda", "-I", suite.HERE / "programs"]
    done = subprocess.run(
        [sys.argv[1], *DEVICE_FLAGS.split(), *flags, *includes, "-"],
        input=text,
        stdout=subprocess.PIPE,
        encoding="utf-8",
        check=True,
    )
    return set(re.findall(r"^de(?:fine|clare) [^@]*@(\w+)", done.stdout, re.MULTILINE))


@functools.cache
def swept_functions():
    names = ("arithmetic", "math", "small_floats", "threads", "errors")
    includes = (f'#define main main_{name}\n#include "{name}.cu"\n' for name in names)
    return functions_in("".join(includes))


def name_of(symbol):
    """Of a static function outside all namespaces, or of an operator on a small float; else None.
    That is all that the device headers define, but for templates and members."""
    static = re.match(r"_ZL(\d+)(.*)", symbol)
    if static:
        return static[2][: int(static[1])]
    return "operator" if re.match(r"_Z[a-z][a-zA-Z]R.*__(half|nv_bfloat16)", symbol) else None


class Coverage(unittest.TestCase):
    maxDiff = None

    def test_overloads(self):
        offered = {name for name in functions_in(HEADERS, "-femit-all-decls") if name_of(name)}
        self.assertGreater(len(offered), 1000)
        unswept = {
            symbol: name_of(symbol)
            for symbol in offered - swept_functions()
            if not name_of(symbol).startswith(("__cusim", "make_", "cuda"))
        }
        excused = words(UNSWEPT_FUNCTIONS)
        self.assertEqual(sorted(s for s, name in unswept.items() if name not in excused), [])
        self.assertEqual(excused - set(unswept.values()), set())

    def test_intrinsics(self):
        rows = {row[2] for row in support_list.read_table(support_list.INTRINSICS, "CUSIM_OP")}
        swept = {name.removeprefix("cusim_op_") for name in swept_functions()}
        self.assertEqual(rows - swept, words(UNSWEPT_ROWS))

    def test_ptx_instructions(self):
        spellings = [case.spelling for case in ptx_program.cases()]
        spellings += re.findall(r"\b[a-z]+(?:\.[\w:]+)*", program_text("threads"))
        swept = set(map(ptx_cases.row_of, spellings))
        # nvcc 13 has no architecture with vote and shfl that lack .sync.
        missing = [
            row
            for row in ptx_cases.ROWS
            if row not in swept
            and not (ptx_cases.is_matrix(row) or ptx_cases.is_texture(row))
            and not UNSWEPT_INSTRUCTIONS.search(f"{row.opcodes} {row.modifiers}")
            and (row.opcodes not in ("vote", "shfl") or "sync" in row.modifiers)
        ]
        self.assertEqual(missing, [])

    def test_ptx_special_registers(self):
        swept = {f"%{name}" for name in re.findall(r'SPECIAL\w*\("(\w+)', program_text("threads"))}
        rows = support_list.read_table(support_list.REGISTERS, "PTX_SPECIAL")
        self.assertEqual({row[1].split(".")[0] for row in rows} - swept, words(UNSWEPT_REGISTERS))


if __name__ == "__main__":
    unittest.main(argv=sys.argv[:1])
