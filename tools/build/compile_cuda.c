// A CUDA source takes three steps. clang compiles it to bitcode twice, for the device and for the
// host, at the same time. Then cusim-lower makes one native object of the two.
#include "build/compile.h"

#include "build/architecture.h"
#include "build/coverage.h"
#include "build/depfile.h"
#include "build/diagnostics.h"
#include "build/dialect/kernel_bodies.h"
#include "build/dialect/repairs.h"
#include "build/hiding.h"
#include "build/prelude.h"
#include "build/toolkit.h"
#include "configuration.h"
#include "support/file.h"
#include "support/paths.h"
#include "support/process.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

enum { DEVICE, HOST, PASS_COUNT };

static const char *const pass_names[PASS_COUNT] = {"device", "host"};

typedef struct Compilation {
    const Request *request;
    const char *source;
    Repairs repairs;
    Coverage coverage;
    Words header_flags; // hide NVIDIA's, and supply those that cusim lacks
    Words discarding;   // for the host's pass
    Prelude preludes[PASS_COUNT];
    const char *outputs[PASS_COUNT], *depfiles[PASS_COUNT];
    int statuses[PASS_COUNT];
    Diagnostics diagnostics;
} Compilation;

static bool sanitizes(const Request *request, const char *name) {
    bool enabled = false;
    for (size_t i = 0; i < request->host_flags.count; i++) {
        const char *flag = request->host_flags.items[i];
        if (!text_matches(flag, "-fsanitize=* -fno-sanitize=*"))
            continue;
        Words names = text_split(strchr(flag, '=') + 1, ',');
        if (words_contain(names, name) || words_contain(names, "all"))
            enabled = text_starts_with(flag, "-fsanitize=");
    }
    return enabled;
}

static void add_language_flags(Words *command, const Request *request) {
    // The architecture only sets which built-ins exist. No toolkit is at that path, so clang finds
    // none elsewhere.
    WORDS_ADD(command, "-nocudainc", "-nocudalib", "--cuda-path=/dev/null", "--cuda-gpu-arch=sm_90",
              "--cuda-feature=+ptx80", "-std=gnu++17", "-Xclang", "-fcuda-allow-variadic-functions",
              "-ffp-contract=off", "-D__CUDACC__", "-include", "cuda_runtime.h");
    // Given a version, clang launches kernels through cudaLaunchKernel.
    WORDS_ADD(command, "-Xclang", "-target-sdk-version=12.5");
    if (request->relocatable)
        WORDS_ADD(command, "-D__CUDACC_RDC__", "-fgpu-rdc", "--no-offload-new-driver");
    if (request->device_debug)
        words_add(command, "-D__CUDACC_DEBUG__");
    if (request->extensible)
        words_add(command, "-D__CUDACC_EWP__");
    if (request->extended_lambda)
        words_add(command, "-D__CUDACC_EXTENDED_LAMBDA__");
    if (request->relaxed_constexpr)
        words_add(command, "-D__CUDACC_RELAXED_CONSTEXPR__");
    if (request->fast_math)
        WORDS_ADD(command, "-D__USE_FAST_MATH__", "-D__CLANG_GPU_APPROX_TRANSCENDENTALS__");
    // gcc defines these.
    if (sanitizes(request, "address"))
        words_add(command, "-D__SANITIZE_ADDRESS__");
    if (sanitizes(request, "thread"))
        words_add(command, "-D__SANITIZE_THREAD__");
}

// nvcc says little about legal code. What stays on is undefined, or asked for by the source.
static void add_default_warnings(Words *command) {
    WORDS_ADD(command, "-Qunused-arguments", "-Wno-everything", "-Wshift-count-overflow",
              "-Wshift-count-negative", "-Wdivision-by-zero", "-Wreturn-type", "-Warray-bounds",
              "-Wreturn-stack-address", "-Wnon-pod-varargs", "-Wdeprecated-declarations",
              "-W#warnings", "-W#pragma-messages", "-Wuser-defined-warnings");
}

// Whether a host flag changes what the source means, so that both passes must agree on it.
static bool shapes_language(const char *flag) {
    return text_starts_with(flag, "--sysroot=") || text_starts_with(flag, "-stdlib=") ||
           text_starts_with(flag, "--gcc-") || text_starts_with(flag, "-fpack-struct") ||
           text_starts_with(flag, "-fconstexpr-") || text_starts_with(flag, "-ftemplate-") ||
           text_starts_with(flag, "-Wno-") ||
           text_among(flag, "-fsigned-char -funsigned-char -fno-signed-char -fno-unsigned-char "
                            "-fshort-enums -fshort-wchar -fno-exceptions -fno-rtti -fms-extensions "
                            "-fchar8_t -fno-char8_t -fno-operator-names -pthread -w");
}

static void add_device_flags(Words *command, const Request *request) {
    // Unoptimised, yet not marked to stay so, and with nothing that C++ leaves undefined already
    // folded away: cusim-lower first gives those cases the meaning that they have on a GPU.
    WORDS_ADD(command, "--cuda-device-only", "-O2", "-Xclang", "-disable-llvm-passes", "-Xclang",
              "-disable-lifetime-markers", "-g", "-gdwarf-4", "--cuda-noopt-device-debug",
              "-fno-discard-value-names", "-fno-delete-null-pointer-checks", "-fno-strict-return",
              "-fno-strict-float-cast-overflow", "-fno-strict-aliasing", "-fno-finite-loops",
              "-Xclang", "-no-enable-noundef-analysis",
              CHAR_MIN < 0 ? "-fsigned-char" : "-funsigned-char");
    if (CLANG_HAS_WRAPV_POINTER)
        words_add(command, "-fwrapv-pointer");
    // The host's macros would have libstdc++ declare functions of a type that the device lacks.
    WORDS_ADD(command, "-U__FLOAT128__", "-U__SIZEOF_FLOAT128__");
    // The host may name a const __device__ variable that no kernel does.
    words_add(command, "-fkeep-static-consts");
    // Host code is parsed in this pass too, and may include <omp.h> under this macro.
    if (request->openmp)
        words_add(command, "-D_OPENMP=201511");

    Architecture architecture = request->architecture;
    unsigned macro = architecture_macro(architecture);
    WORDS_ADD(command, "-U__CUDA_ARCH__", text_format("-D__CUDA_ARCH__=%u", macro),
              "-DCUDA_DOUBLE_MATH_FUNCTIONS");
    if (architecture.variant)
        words_add(command, text_format("-D__CUDA_ARCH_FAMILY_SPECIFIC__=%u", macro));
    if (architecture.variant == 'a')
        WORDS_ADD(command, text_format("-D__CUDA_ARCH_SPECIFIC__=%u", macro),
                  text_format("-D__CUDA_ARCH_FEAT_SM%u_ALL", architecture.number));

    Words host_flags = compile_host_flags_for_clang(request);
    for (size_t i = 0; i < host_flags.count; i++)
        if (shapes_language(host_flags.items[i]))
            words_add(command, host_flags.items[i]);
}

static void add_host_flags(Words *command, const Request *request) {
    // Given a GPU binary, even an empty one, clang lists the kernels and variables to register.
    const char *gpu_binary = scratch_path("empty");
    file_write(gpu_binary, (Bytes){0});
    WORDS_ADD(command, "--cuda-host-only", "-fPIC",
              text_format("-O%s", request->optimization ? request->optimization : "0"), "-gdwarf-4",
              request->debug || request->device_debug ? "-g" : "-gline-tables-only", "-Xclang",
              "-fcuda-include-gpubinary", "-Xclang", gpu_binary);
    // Line tables alone would give an inlined stub its kernel's name, and reports must tell them
    // apart.
    words_add(command, "-fdebug-info-for-profiling");
    // A type that only kernels construct would otherwise be left as a declaration.
    if (request->debug)
        words_add(command, "-fstandalone-debug");
    // Programs written against gcc get away with these, where clang would not let them.
    if (!sanitizes(request, "undefined"))
        WORDS_ADD(command, "-fwrapv", "-fno-strict-return");
    if (request->openmp)
        words_add(command, "-fopenmp=libomp");
    words_extend(command, compile_host_flags_for_clang(request));
    // As under nvcc, the sanitizers' runtimes are the host compiler's, and gcc's lack this check.
    words_add(command, "-fno-sanitize=function");
}

// All that does not depend on the source.
static Words common_command(const Request *request, int pass) {
    Words command = WORDS(paths_require(paths()->clang));
    if (compile_makes_object(request))
        WORDS_ADD(&command, "-c", "-emit-llvm");
    else
        words_add(&command, "-E");
    add_language_flags(&command, request);
    add_default_warnings(&command);
    (pass == DEVICE ? add_device_flags : add_host_flags)(&command, request);
    words_extend(&command, compile_preprocessor_flags(request));
    words_extend(&command, request->cxx_flags);
    words_extend(&command, request->warning_flags);
    // Last, so that -Wall brings back none of these, which nvcc accepts or only gcc knows.
    WORDS_ADD(&command, "-Wno-c++11-narrowing", "-Wno-register",
              "-Wno-reserved-user-defined-literal", "-Wno-unknown-warning-option",
              "-Wno-unknown-pragmas", "-Wno-pass-failed", "-fno-crash-diagnostics");
    return command;
}

static Words pass_command(const Compilation *compilation, int pass) {
    Words command = words_of(compilation->preludes[pass].command.items);
    words_extend(&command, prelude_flags(&compilation->preludes[pass]));
    if (pass == HOST)
        words_extend(&command, compilation->coverage.flags);
    words_extend(&command, compilation->header_flags);
    words_extend(&command, diagnostics_flags());
    Words repairs = repairs_flags(&compilation->repairs);
    words_extend(&command, pass == HOST && !repairs.count ? compilation->discarding : repairs);
    words_extend(&command, depfile_flags(compilation->depfiles[pass]));
    WORDS_ADD(&command, "-x", "cuda", compilation->source, "-o", compilation->outputs[pass]);
    return command;
}

// Returns false if they must run again, without a precompiled header or with the kernels' bodies.
static bool run_passes(Compilation *compilation) {
    const char *logs[PASS_COUNT];
    pid_t children[PASS_COUNT];
    for (int pass = 0; pass < PASS_COUNT; pass++) {
        compilation->outputs[pass] = scratch_path(text_format("%s.bc", pass_names[pass]));
        compilation->depfiles[pass] = scratch_path(text_format("%s.d", pass_names[pass]));
        logs[pass] = scratch_path(text_format("%s.log", pass_names[pass]));
        children[pass] = process_start(pass_command(compilation, pass), logs[pass]);
    }
    bool conclusive = true;
    for (int pass = 0; pass < PASS_COUNT; pass++) {
        int status = compilation->statuses[pass] = process_wait(children[pass]);
        conclusive &= !prelude_drop_if_blamed(&compilation->preludes[pass], status, logs[pass]);
    }
    if (compilation->discarding.count &&
        ((compilation->statuses[HOST] && !compilation->statuses[DEVICE]) ||
         file_contains(logs[HOST], DISCARDING_TEXT))) {
        compilation->discarding = (Words){0};
        conclusive = false;
    }
    compilation->diagnostics =
        diagnostics_merge(diagnostics_read(logs[HOST]), diagnostics_read(logs[DEVICE]));
    return conclusive;
}

static void report_passes(const Compilation *compilation) {
    int failure = diagnostics_print(compilation->diagnostics);
    for (int pass = 0; pass < PASS_COUNT; pass++)
        if (compilation->statuses[pass] != 0 && compilation->statuses[pass] != 1)
            compile_fail_crashed("clang", compilation->source, compilation->statuses[pass], "");
    if (compilation->statuses[DEVICE] || compilation->statuses[HOST])
        exit(failure);
}

static void keep_bitcode(const Compilation *compilation) {
    const char *directory = compilation->request->keep_directory;
    const char *stem = path_without_suffix(path_name(compilation->source));
    for (int pass = 0; pass < PASS_COUNT; pass++)
        file_write(text_format("%s/%s.%s.bc", directory ? directory : ".", stem, pass_names[pass]),
                   file_read(compilation->outputs[pass]));
}

Words compile_cuda(const Request *request, const char *source, const char *output) {
    if (request->openmp && !paths()->openmp)
        fail(EXIT_UNSUPPORTED, "-fopenmp in a CUDA source needs clang's OpenMP runtime: install %s",
             OPENMP_PACKAGE);
    Compilation compilation = {
        .request = request, .source = source, .coverage = coverage_prepare(request, output)};
    Words files = WORDS(source);
    repairs_make(&compilation.repairs, files, compilation.diagnostics);
    for (int pass = 0; pass < PASS_COUNT; pass++)
        compilation.preludes[pass].command = common_command(request, pass);
    compilation.header_flags = hiding_flags_for_clang(compilation.preludes[HOST].command);
    if (compile_makes_object(request))
        preludes_prepare(compilation.preludes, PASS_COUNT);
    // Under -rdc a kernel may launch another, which then needs its stub.
    if (compile_makes_object(request) && !request->relocatable)
        compilation.discarding = kernel_bodies_discard(source);
    // Headers are examined only once an error points at them, which costs most builds nothing.
    Words suspects;
    do {
        while (!run_passes(&compilation)) {
        }
        suspects = diagnostics_files(compilation.diagnostics, source);
        toolkit_refuse_headers(suspects);
        repairs_add_suspects(compilation.diagnostics, compilation.depfiles[DEVICE], &suspects);
    } while (diagnostics_supply_header(compilation.diagnostics, &compilation.header_flags) ||
             repairs_make(&compilation.repairs, suspects, compilation.diagnostics));
    report_passes(&compilation);

    for (int pass = 0; pass < PASS_COUNT; pass++)
        prelude_read_dependencies(&compilation.preludes[pass], compilation.depfiles[pass], &files);
    toolkit_refuse_headers(files);
    if (!compile_makes_object(request)) {
        file_move(compilation.outputs[DEVICE], output);
        return files;
    }
    coverage_finish(&compilation.coverage);
    if (request->keep)
        keep_bitcode(&compilation);
    Words inputs =
        WORDS("--device", compilation.outputs[DEVICE], "--host", compilation.outputs[HOST]);
    compile_lower(request, source, inputs, output);
    return files;
}
