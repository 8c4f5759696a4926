"""The host side of the CUDA headers, under ordinary C and C++ compilers."""

import os
import re
import shutil
import unittest
from pathlib import Path

import support
from headers import CXX, INCLUDE, UNSUPPORTED

LIBRARY = Path(os.environ["CUSIM_TEST_LIBRARY"]).resolve()
COMPILERS = [name for name in ("gcc", "clang", "clang-19", "clang-22") if shutil.which(name)]
HEADERS = (
    "builtin_types.h",
    "channel_descriptor.h",
    "cublasLt.h",
    "cublas_v2.h",
    "cuda.h",
    "cudaProfiler.h",
    "cudaTypedefs.h",
    "cuda_profiler_api.h",
    "cuda_runtime.h",
    "cuda_runtime_api.h",
    "cufftXt.h",
    "curand.h",
    "cusolverDn.h",
    "cusparse.h",
    "device_launch_parameters.h",
    "driver_functions.h",
    "driver_types.h",
    "library_types.h",
    "nvml.h",
    "nvrtc.h",
    "nvToolsExt.h",
    "nvToolsExtCuda.h",
    "nvToolsExtCudaRt.h",
    "vector_functions.h",
    "vector_types.h",
)
DIALECTS = (("c", "c99"), ("c", "gnu2x"), ("c++", "c++11"), ("c++", "c++20"))


def includes(headers):
    return "".join(f"#include <{header}>\n" for header in headers)


class Headers(support.TestCase):
    def compile(self, text, *flags, compiler=CXX, language="c++"):
        source = self.write("source", text)
        return support.run(compiler, "-I", INCLUDE, "-x", language, source, *flags)

    def expect_clean(self, text, *flags, **how):
        done = self.compile(text, "-fsyntax-only", "-Wall", "-Wextra", "-Wpedantic", *flags, **how)
        self.assertEqual((done.returncode, done.stderr), (0, ""))

    def test_they_compile_without_warnings(self):
        self.assertTrue(COMPILERS)
        for compiler in COMPILERS:
            for language, standard in DIALECTS:
                with self.subTest(compiler=compiler, standard=standard):
                    flags = (f"-std={standard}", "-Wshadow", "-Wundef")
                    self.expect_clean(
                        includes(HEADERS), *flags, compiler=compiler, language=language
                    )

    def test_none_redefines_a_macro_of_another(self):
        headers = sorted(path.name for path in INCLUDE.glob("*.h"))
        for order in (headers, headers[::-1]):
            done = self.compile(includes(order), "-E")
            self.assertEqual((done.returncode, done.stderr), (0, ""))

    def test_each_stands_alone(self):
        for header in HEADERS:
            with self.subTest(header):
                self.expect_clean(includes([header]), language="c")

    def test_they_may_be_included_with_c_linkage(self):
        self.expect_clean(f'extern "C" {{\n{includes(HEADERS)}}}\n')

    def test_common_macros_do_not_reach_them(self):
        words = ("N", "T", "blockSize", "blocks", "block", "grid", "threads")
        self.expect_clean(includes(HEADERS), *(f"-D{word}=64" for word in words))

    def test_every_declared_function_is_exported(self):
        # Read and not loaded, since a sanitized library cannot be loaded into Python.
        exported = set(support.run("nm", "-D", "--defined-only", LIBRARY).stdout.split())
        text = self.compile(
            includes(HEADERS), "-E", "-P", "-DCUDA_API_PER_THREAD_DEFAULT_STREAM", language="c"
        ).stdout
        names = re.findall(r"^\s*(?:cudaError_t|nvmlReturn_t)\s+(\w+)\(", text, re.MULTILINE)
        twins = [f"{name}_ptsz" for name in re.findall(r'"(\w*cuda\w+)" "_ptsz"', text)]
        self.assertIn("cudaGraphLaunch", names)
        self.assertIn("cudaMemcpy_ptsz", twins)
        self.assertEqual(set(names + twins) - exported, set())

    def test_a_missing_name_is_refused_with_its_feature(self):
        value = "int v{1}(void) {{ return {0}; }}"
        uses = {"TYPE": "{} *p{};", "VALUE": value, "LONGER": value}
        rows = [row for row in UNSUPPORTED if row[0] in uses]
        text = includes(["cuda_runtime.h", "cuda.h"]) + "".join(
            uses[kind].format(name, number) + "\n" for number, (kind, name, _) in enumerate(rows)
        )
        for compiler in COMPILERS:
            for language in ("c", "c++"):
                with self.subTest(compiler=compiler, language=language):
                    unlimited = "-fmax-errors=0" if compiler == "gcc" else "-ferror-limit=0"
                    done = self.compile(
                        text, "-fsyntax-only", unlimited, compiler=compiler, language=language
                    )
                    said = dict(
                        re.findall(
                            r"source:(\d+):.*cusim does not support (.*?)(?: \[-W.*)?$",
                            done.stderr,
                            re.MULTILINE,
                        )
                    )
                    self.assertEqual(said, {str(line): row[2] for line, row in enumerate(rows, 3)})

    def test_a_missing_header_is_absent_and_has_one_to_refuse_it(self):
        rows = {name: feature for kind, name, feature in UNSUPPORTED if kind == "HEADER"}
        self.assertEqual([name for name in rows if (INCLUDE / name).exists()], [])
        refusing = support.glob(support.ROOT / "tools/cuda/lacking", "*/*")
        self.assertEqual(
            {path.name: path.read_text() for path in refusing if "#error" in path.read_text()},
            {name: f'#error "cusim does not support {text}"\n' for name, text in rows.items()},
        )


if __name__ == "__main__":
    unittest.main()
