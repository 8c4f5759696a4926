// What -lnvrtc links. It passes each call on to NVIDIA's library, which it loads at the first, and
// changes three things: a cubin is PTX, PTX has lines, and cusim's headers give way to NVIDIA's.
#include "nvrtc.h"

#include "abi/nvrtc_library.h"
#include "abi/status.h"

#include <dlfcn.h>
#include <glob.h>
#include <limits.h>
#include <pthread.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

static void *library;
static char directory[PATH_MAX]; // that holds it

static _Noreturn void give_up(const char *problem, const char *detail) {
    fprintf(stderr, "cusim: this program needs NVIDIA's NVRTC, %s%s\n", problem, detail);
    exit(EXIT_UNSUPPORTED);
}

static void load(void) {
    char *path = nvrtc_library_find();
    if (!path)
        give_up("which was not found; ", NVRTC_ADVICE);
    snprintf(directory, sizeof directory, "%.*s", (int)(strrchr(path, '/') - path), path);
    // It opens this one by name, and not every release looks in its own directory.
    char pattern[sizeof directory + 32];
    snprintf(pattern, sizeof pattern, "%s/libnvrtc-builtins.so.*", directory);
    glob_t builtins = {0};
    if (glob(pattern, 0, NULL, &builtins) == 0)
        dlopen(builtins.gl_pathv[0], RTLD_NOW);
    globfree(&builtins);
    library = dlopen(path, RTLD_NOW);
    free(path);
    if (!library)
        give_up("which cannot be loaded: ", dlerror());
}

static void *find(const char *name) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, load);
    void *function = dlsym(library, name);
    if (!function)
        give_up("in a release that has ", name);
    return function;
}

#define REAL(name) ((__typeof__(name) *)find(#name))

// NOLINTBEGIN(bugprone-macro-parentheses)
#define PASS(name, parameters, ...)     \
    nvrtcResult name parameters {       \
        return REAL(name)(__VA_ARGS__); \
    }
// NOLINTEND(bugprone-macro-parentheses)
#define PASS_OUTPUT(name)                                                           \
    PASS(nvrtcGet##name##Size, (nvrtcProgram program, size_t *size), program, size) \
    PASS(nvrtcGet##name, (nvrtcProgram program, char *bytes), program, bytes)

// clang-format off
PASS(nvrtcVersion, (int *major, int *minor), major, minor)
PASS(nvrtcGetNumSupportedArchs, (int *count), count)
PASS(nvrtcGetSupportedArchs, (int *architectures), architectures)
PASS(nvrtcCreateProgram,
     (nvrtcProgram *program, const char *source, const char *name, int count,
      const char *const *headers, const char *const *names),
     program, source, name, count, headers, names)
PASS(nvrtcDestroyProgram, (nvrtcProgram *program), program)
PASS(nvrtcAddNameExpression, (nvrtcProgram program, const char *expression), program, expression)
PASS(nvrtcSetFlowCallback, (nvrtcProgram program, int (*callback)(void *, void *), void *data),
     program, callback, data)
PASS(nvrtcGetLoweredName, (nvrtcProgram program, const char *expression, const char **name),
     program, expression, name)
PASS(nvrtcGetPCHHeapSize, (size_t *size), size)
PASS(nvrtcSetPCHHeapSize, (size_t size), size)
PASS(nvrtcGetPCHHeapSizeRequired, (nvrtcProgram program, size_t *size), program, size)
PASS(nvrtcGetPCHCreateStatus, (nvrtcProgram program), program)
PASS_OUTPUT(ProgramLog)
PASS_OUTPUT(PTX)
PASS_OUTPUT(LTOIR)
PASS_OUTPUT(OptiXIR)
// clang-format on

const char *nvrtcGetErrorString(nvrtcResult result) {
    return REAL(nvrtcGetErrorString)(result);
}

// It stays 0 for a virtual architecture, which is how programs know to ask for PTX.
nvrtcResult nvrtcGetCUBINSize(nvrtcProgram program, size_t *size) {
    nvrtcResult result = REAL(nvrtcGetCUBINSize)(program, size);
    return result || !*size ? result : nvrtcGetPTXSize(program, size);
}

nvrtcResult nvrtcGetCUBIN(nvrtcProgram program, char *bytes) {
    size_t size;
    nvrtcResult result = nvrtcGetCUBINSize(program, &size);
    return result || !size ? result : nvrtcGetPTX(program, bytes);
}

static bool has_file(const char *folder, const char *name) {
    char path[2 * PATH_MAX];
    snprintf(path, sizeof path, "%s/%s", folder, name);
    return access(path, F_OK) == 0;
}

// Under `cusim env`, a program that looks for the toolkit's headers finds cusim's, and its build
// may copy those of cooperative groups. NVRTC cannot compile them. The directory is the whole
// option, or follows its name.
static bool names_own_headers(const char *option) {
    const char *equals = strchr(option, '=');
    const char *path = strncmp(option, "-I", 2) == 0 ? option + 2
                       : *option == '-' && equals    ? equals + 1
                                                     : option;
    return has_file(path + strspn(path, " ="), "cooperative_groups/details/block_and_grid.h");
}

static bool asks_for_lines(const char *option) {
    static const char *const names[] = {"-G", "--device-debug", "-lineinfo",
                                        "--generate-line-info"};
    for (size_t i = 0; i < sizeof names / sizeof *names; i++)
        if (strcmp(option, names[i]) == 0)
            return true;
    return false;
}

nvrtcResult nvrtcCompileProgram(nvrtcProgram program, int count, const char *const *options) {
    __typeof__(nvrtcCompileProgram) *compile = REAL(nvrtcCompileProgram);
    if (count < 0 || (count && !options))
        return compile(program, count, options);
    // Options are read in order, so these come before the program's own.
    enum { ROOM = 3 };
    const char *list[ROOM + count], **first = list + ROOM;
    bool has_lines = false, wants_headers = false;
    for (int i = 0; i < count; i++) {
        first[i] = options[i];
        has_lines |= options[i] && asks_for_lines(options[i]);
        wants_headers |= options[i] && names_own_headers(options[i]);
    }
    char headers[PATH_MAX + 32], cccl[PATH_MAX + 32];
    snprintf(headers, sizeof headers, "-I%s/../include", directory);
    snprintf(cccl, sizeof cccl, "-I%s/../include/cccl", directory);
    if (wants_headers) {
        *--first = cccl;
        *--first = headers;
    }
    if (!has_lines)
        *--first = "-lineinfo";
    return compile(program, (int)(list + ROOM + count - first), first);
}
