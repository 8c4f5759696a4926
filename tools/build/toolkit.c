#include "build/toolkit.h"

#include "build/environment.h"
#include "configuration.h"
#include "support/file.h"
#include "support/paths.h"

#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

// These are patterns for text_matches. A header is only looked up after it was
// not found, or was found in the toolkit, so a row does no harm once cusim has a header of that
// name.
static const struct {
    const char *name, *libraries, *headers;
} components[] = {
    {"cuBLASXt", "cublasXt", "cublasXt.h"},
    {"the legacy API of cuBLAS", "cublas", "cublas.h"},
    {"this part of cuBLAS", "cublasLt nvblas", "cublas*.h nvblas.h"},
    {"cuFFTW", "cufftw", "cufftw.h"},
    {"cuRAND", "curand", "curand*.h"},
    {"cuSOLVER", "cusolver cusolverMg", "cusolver*.h"},
    {"cuSPARSELt", "cusparseLt", "cusparseLt.h"},
    {"cuDNN", "cudnn cudnn_*", "cudnn*.h"},
    {"cuTENSOR", "cutensor", "cutensor*.h"},
    {"cuFile", "cufile", "cufile.h"},
    {"CUPTI", "cupti", "cupti*.h"},
    {"NCCL", "nccl", "nccl.h"},
    {"NPP", "nppc npps nppi*", "npp*.h"},
    {"nvJPEG", "nvjpeg", "nvjpeg.h"},
    {"nvJitLink", "nvJitLink", "nvJitLink.h"},
    {"libNVVM", "nvvm", "nvvm.h"},
    {"making machine code at run time", "nvfatbin nvptxcompiler", "nvFatbin.h nvPTXCompiler.h"},
#define __CUSIM_NO_HEADER(name, feature) {feature, "", name},
#include "cusim_host/unsupported.def"
    {"graphics interoperability", "", "cuda_*_interop.h cudaGL.h cudaEGL.h"},
    {"this part of the CUDA toolkit", "",
     "cuda.h cudaProfiler.h nvrtc.h cuda_fp*.h cuda_bf16.h cuda_pipeline*.h cuda_awbarrier*.h nvml.h "
     "cuda_profiler_api.h cuda_runtime*.h cuda_device_runtime_api.h cuda_texture_types.h "
     "cudaTypedefs.h common_functions.h channel_descriptor.h host_config.h "
     "device_functions.h device_*_functions.h math_constants.h math_functions.h "
     "cuComplex.h mma.h cooperative_groups.h cooperative_groups/* nvtx3/* nvToolsExt*.h nvfunctional driver_types.h "
     "sm_[0-9][0-9]_*.h texture_*_functions.h surface_*functions.h crt/*"},
};

static const char replaced_libraries[] =
    "cudart cudadevrt cuda nvrtc nvrtc-builtins culibos nvToolsExt nvtx3interop nvidia-ml";

bool toolkit_owns_directory(const char *include_directory) {
    return file_exists(path_join(include_directory, "cuda_runtime.h")) &&
           file_exists(path_join(include_directory, "crt/host_config.h")) &&
           !file_exists(path_join(include_directory, "cusim_host"));
}

Words toolkit_system_directories(void) {
    return WORDS("/usr/local/include", "/usr/include/" SYSTEM_TRIPLET, "/usr/include");
}

// cuDNN and NCCL are packaged apart from the toolkit.
bool toolkit_owns_header(const char *directory, const char *name) {
    for (size_t i = 0; i < COUNT_OF(components); i++)
        if (text_matches(name, components[i].headers))
            return toolkit_owns_directory(directory) ||
                   (*components[i].libraries &&
                    words_contain(toolkit_system_directories(), directory));
    return false;
}

// Its parent is found by name, since the tree's include directory is a link to somewhere else.
bool toolkit_is_stand_in(const char *directory) {
    const char *tree = path_directory(directory);
    if (text_equal(path_name(tree), "lacking"))
        tree = path_directory(tree);
    return file_exists(path_join(tree, "lib64/libcusim-forward.so"));
}

bool toolkit_provides_directory(const char *include_directory) {
    return toolkit_owns_directory(include_directory) || toolkit_is_stand_in(include_directory) ||
           file_exists(path_join(include_directory, "cusim_host/errors.def"));
}

static bool is_real_nvcc(const char *path) {
    const char *real = path_find_program(path) ? realpath(path, NULL) : NULL;
    return real && !toolkit_is_stand_in(path_directory(real));
}

const char *toolkit_find_nvcc(void) {
    Words candidates = {0}, directories = environment_list("PATH");
    for (size_t i = 0; i < directories.count; i++)
        words_add(&candidates,
                  path_join(*directories.items[i] ? directories.items[i] : ".", "nvcc"));
    const char *compiler = getenv("CUDACXX");
    if (compiler && text_ends_with(compiler, "/nvcc"))
        words_add(&candidates, compiler);
    const char *roots[] = {getenv("CUDA_HOME"), getenv("CUDA_PATH"), "/usr/local/cuda"};
    for (size_t i = 0; i < COUNT_OF(roots); i++)
        if (roots[i] && *roots[i])
            words_add(&candidates, path_join(roots[i], "bin/nvcc"));
    for (size_t i = 0; i < candidates.count; i++)
        if (is_real_nvcc(candidates.items[i]))
            return candidates.items[i];
    return NULL;
}

const char *const toolkit_include_variables[] = {"CPATH", "C_INCLUDE_PATH", "CPLUS_INCLUDE_PATH",
                                                 NULL};

void toolkit_hide_from_environment(void) {
    for (const char *const *name = toolkit_include_variables; *name; name++) {
        const char *value = getenv(*name);
        if (!value)
            continue;
        Words directories = text_split(value, ':'), kept = {0};
        for (size_t j = 0; j < directories.count; j++)
            if (!toolkit_provides_directory(directories.items[j]))
                words_add(&kept, directories.items[j]);
        setenv(*name, words_join(kept, ":"), true);
    }
}

// "cudart" for -lcudart, -l:libcudart.so.13 and /opt/cuda/libcudart_static.a; else "".
static const char *library_name(const char *argument) {
    const char *name = argument + 2;
    if (!text_starts_with(argument, "-l") || *name == ':') {
        name = path_name(text_starts_with(argument, "-l:") ? name + 1 : argument);
        if (!text_matches(name, "lib*.a lib*.so lib*.so.*"))
            return "";
        name = text_slice(name + strlen("lib"), strchr(name, '.'));
    }
    const char *suffix = strstr(name, "_static");
    return suffix ? text_slice(name, suffix) : name;
}

const char *toolkit_replace_library(const char *argument) {
    const char *name = library_name(argument);
    if (*name && text_among(name, TOOLKIT_LIBRARIES))
        return text_format("-l%s", name);
    for (size_t i = 0; i < COUNT_OF(components); i++)
        if (text_matches(name, components[i].libraries))
            return NULL;
    return text_among(name, replaced_libraries) ? NULL : argument;
}

const char *toolkit_lacking_folder(const char *header) {
    const char *lacking = path_join(paths_require(paths()->toolkit), "lacking");
    Words folders = directory_list(lacking);
    for (size_t i = 0; i < folders.count; i++) {
        const char *folder = path_join(lacking, folders.items[i]);
        if (words_contain(directory_list(folder), header))
            return folder;
    }
    return NULL;
}

const char *toolkit_component_of_header(const char *header) {
    for (size_t i = 0; i < COUNT_OF(components); i++)
        if (text_matches(header, components[i].headers))
            return components[i].name;
    return NULL;
}

// "FILE:LINE" of the first #include of `name` among `files`, or else the first of those files.
static const char *place_of_include(const char *name, Words files) {
    const char *pattern = text_format("*#*include*[<\"/]%s[>\"]*", name);
    for (size_t i = 0; i < files.count; i++) {
        Words lines = text_split(file_read(files.items[i]).data, '\n');
        for (size_t j = 0; j < lines.count; j++)
            if (fnmatch(pattern, lines.items[j], 0) == 0)
                return text_format("%s:%zu", files.items[i], j + 1);
    }
    return files.items[0];
}

void toolkit_refuse_headers(Words files) {
    for (size_t i = 0; i < files.count; i++) {
        const char *path = files.items[i];
        for (const char *slash = strchr(path, '/'); slash; slash = strchr(slash + 1, '/')) {
            const char *name = slash + 1;
            if (toolkit_owns_header(text_slice(path, slash), name))
                fail(EXIT_UNSUPPORTED, "%s: cusim does not support %s (%s); %s is for a GPU",
                     place_of_include(name, files), toolkit_component_of_header(name), name, path);
        }
    }
}

bool toolkit_built(const char *binary) {
    return !file_contains(binary, "cusim_abi_") && file_contains(binary, ".nvFatBinSegment");
}

const char *toolkit_find_libdevice(const char *given) {
    const char *place = given;
    if (text_equal(given, "auto")) {
        const char *nvcc = toolkit_find_nvcc();
        nvcc = nvcc ? realpath(nvcc, NULL) : NULL;
        if (!nvcc)
            fail(EXIT_USAGE, "--libdevice auto: NVIDIA's nvcc is not installed; give the path of "
                             "libdevice.10.bc, or of a toolkit or a wheel that has it");
        place = path_directory(path_directory(nvcc));
    }
    if (!file_exists(place))
        fail(EXIT_USAGE, "--libdevice %s: there is no such file or directory", given);
    if (!file_is_directory(place))
        return place;
    // The last two are Debian's, and Triton's.
    Words folders =
        WORDS(".", "nvvm/libdevice", "libdevice", "lib/nvidia-cuda-toolkit/libdevice", "lib");
    for (size_t i = 0; i < folders.count; i++) {
        const char *path = path_join(path_join(place, folders.items[i]), "libdevice.10.bc");
        if (file_exists(path))
            return path;
    }
    fail(EXIT_USAGE, "--libdevice %s: there is no libdevice.10.bc in %s or its nvvm/libdevice",
         given, place);
}
