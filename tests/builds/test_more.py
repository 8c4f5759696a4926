"""Other ways in which builds use a toolkit."""

import unittest
from concurrent.futures import ThreadPoolExecutor

import support
from builds_support import CALLS_RUNTIME, CMAKE, BuildCase, environment_after

LEGACY = """
cmake_minimum_required(VERSION 3.10)
project(legacy CXX)
find_package(CUDA 11 REQUIRED)
set(CUDA_SEPARABLE_COMPILATION ON)
list(APPEND CUDA_NVCC_FLAGS -arch=sm_75)
cuda_add_library(scale SHARED scale.cu factor.cu OPTIONS -DFACTOR=3)
cuda_add_executable(program main.cpp add_up.cu factor.cu OPTIONS -DFACTOR=7)
target_link_libraries(program scale)
"""
WITHOUT_THE_LANGUAGE = """
cmake_minimum_required(VERSION 3.18)
project(plain C)
find_package(CUDAToolkit REQUIRED)
foreach(library cudart cudart_static)
  add_executable(${library} a.c)
  target_link_libraries(${library} CUDA::${library})
  install(TARGETS ${library} DESTINATION bin)
endforeach()
"""
OPENMP = """
cmake_minimum_required(VERSION 3.18)
project(both CXX CUDA)
find_package(OpenMP REQUIRED)
add_executable(program main.cpp region.cu)
target_compile_options(program PRIVATE $<$<COMPILE_LANGUAGE:CUDA>:-Xcompiler=-fopenmp>)
target_link_libraries(program OpenMP::OpenMP_CXX)
"""
REGION = """
#include <omp.h>
int number();
int region() {
    int bits = 0;
#pragma omp parallel num_threads(3) reduction(| : bits)
    bits |= 1 << omp_get_thread_num() | 8 << number();
    return bits;
}
"""
AROUND_THE_REGION = """
#include <cstdio>
#include <omp.h>
int region();
int number() { return omp_get_thread_num(); }
int main() { std::printf("%o\\n", region()); }
"""
STRICT = """
__global__ void kernel(int *values, int count) {
    if (threadIdx.x < count)
        values[threadIdx.x] = 1;
}
"""


class More(BuildCase):
    def cmake(self, *flags):
        self.require(CMAKE, "make", "g++")
        self.step(CMAKE, "-B", "build", *flags)
        self.step(CMAKE, "--build", "build", "-j4")

    def test_cmake_with_ninja_and_the_shared_runtime(self):
        self.require("ninja")
        self.copy_project()
        self.cmake(
            "-GNinja",
            "-DCMAKE_BUILD_TYPE=Release",
            "-DCMAKE_CUDA_RUNTIME_LIBRARY=Shared",
            "-DCMAKE_CUDA_HOST_COMPILER=g++",
            "-DCMAKE_EXE_LINKER_FLAGS=-Wl,--no-as-needed",
        )
        self.assert_sum("build/program")
        self.assert_rebuilds_for_a_header("build/program", CMAKE, "--build", "build")

    def test_legacy_find_package(self):
        self.copy_project()
        self.write("CMakeLists.txt", LEGACY)
        self.cmake()
        self.assert_sum("build/program")
        self.step(CMAKE, "--build", "build")  # FindCUDA takes in its dependencies a build late
        self.assert_rebuilds_for_a_header("build/program", CMAKE, "--build", "build")

    def test_find_package_without_the_language_and_installing(self):
        self.write("CMakeLists.txt", WITHOUT_THE_LANGUAGE)
        self.write("a.c", CALLS_RUNTIME)
        self.cmake()
        self.step(CMAKE, "--install", "build", "--prefix", "installed")
        for name in ("cudart", "cudart_static"):
            self.assertIn("cusim", self.output_of(f"installed/bin/{name}"))

    def test_gcc_and_clang_share_one_openmp_runtime(self):
        if not (self.tree / "lib64/libgomp.so").exists():
            self.skipTest("clang's OpenMP runtime is not installed")
        # FindOpenMP reads gcc's link command, in which a space splits a directory's name.
        self.env = environment_after(support.install(self.scratch / "cusim"))
        self.write("CMakeLists.txt", OPENMP)
        self.write("region.cu", REGION)
        self.write("main.cpp", AROUND_THE_REGION)
        self.cmake()
        self.assertEqual(self.output_of("build/program"), "77\n")

    def test_flags_written_for_gcc(self):
        self.write("a.cu", STRICT)
        self.write("b.cu", "#warning as asked\n")
        tuning = "-Xcompiler=-Wall,-Wextra,-fno-gnu-unique,-ftree-loop-vectorize,-fconcepts"
        self.assertIn("-Wsign-compare", self.step("nvcc", "-c", "a.cu", tuning))
        for strict in ("-Xcompiler=-Werror", "-Werror=all-warnings"):
            with self.subTest(strict):
                self.assertEqual(self.step("nvcc", "-c", "a.cu", tuning, strict), "")
                self.assertIn("error: as asked", self.attempt("nvcc", "-c", "b.cu", strict).stdout)

    def test_gdb_on_a_program_that_gcc_linked(self):
        self.require("gdb", "g++")
        self.write(
            "a.cu",
            "__global__ void kernel() { assert(threadIdx.x != 5); }\n"
            "int main() { kernel<<<1, 8>>>(); return cudaDeviceSynchronize(); }\n",
        )
        self.step("nvcc", "-G", "-include", "assert.h", "-c", "a.cu")
        self.step("g++", "a.o", "-lcudart_static")
        session = ["-batch", "-ex", "run", "-ex", "cuda thread"]
        self.assertIn("thread (5,0,0)", self.step("cusim", "gdb", "./a.out", "--", *session))

    def test_parallel_builds_and_runs_on_an_empty_cache(self):
        self.write(
            "a.cu",
            '__global__ void kernel() { printf("%d\\n", VALUE); }\n'
            "int main() { kernel<<<1, 1>>>(); return cudaDeviceSynchronize(); }\n",
        )
        commands = [["cusim", "run", "a.cu"]] * 3
        commands += [["nvcc", "--run", "a.cu", "-o", f"program{i}"] for i in range(3)]
        cache = self.scratch / "cache"
        with ThreadPoolExecutor(len(commands)) as pool:
            outputs = pool.map(
                lambda words: self.step(*words, "-DVALUE=7", CUSIM_CACHE_DIR=cache), commands
            )
        self.assertEqual(list(outputs), ["7\n"] * len(commands))

    def test_diff_finds_nvidias_nvcc(self):
        if not support.find_nvcc():
            self.skipTest("nvcc is not installed")
        self.write(
            "a.cu",
            "__device__ int value;\n"
            "#ifdef __CUSIM__\n"
            "__global__ void kernel() { value = 1111; }\n"
            "#else\n"
            "__global__ void kernel() { value = 2222; }\n"
            "#endif\n"
            "int main() {\n"
            "    int copy;\n"
            "    kernel<<<1, 1>>>();\n"
            "    return cudaMemcpyFromSymbol(&copy, value, sizeof copy);\n"
            "}\n",
        )
        done = self.attempt("cusim", "diff", "--reference", "ptx", "a.cu")
        self.assertIn("1111", done.stdout)
        self.assertIn("2222", done.stdout)

    def test_gcc_finds_the_toolkits_thrust(self):
        if not support.find_nvcc():
            self.skipTest("no toolkit is installed")
        self.write("a.cpp", "#include <thrust/version.h>\n#include <cuda_runtime.h>\n")
        self.assertIn("cusim_host", self.step("g++", "-M", "a.cpp"))


if __name__ == "__main__":
    unittest.main()
