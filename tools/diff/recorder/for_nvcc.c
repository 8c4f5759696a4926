// The recorder of a program that nvcc compiled, be it for a GPU or for the ptx reference. It is
// built against NVIDIA's headers, from CUDA 12.0 on, and learns of kernels and variables from the
// calls by which nvcc's code registers them.
#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif
#define PRIVATE static

// NOLINTBEGIN(bugprone-suspicious-include)
#include "buffers.c"
#include "calls.c"
#include "writer.c"
// NOLINTEND(bugprone-suspicious-include)

#include <malloc.h>
#include <signal.h>
#include <time.h>

enum { EXIT_TIMED_OUT = 124, ATTRIBUTE_LIMIT = 256, MAX_PARAMETER_BYTES = 1 << 15 };

typedef struct Registered {
    struct Registered *next;
    const void *key;      // a kernel's host function or handle, or a variable's shadow
    const void *function; // a kernel's on the host
    const char *name;
    size_t size;
    void **module; // only of a managed variable, whose shadow holds its address
    bool added;
} Registered;

static pthread_mutex_t registry_lock = PTHREAD_MUTEX_INITIALIZER;
static Registered *kernels, *variables, **variables_end = &variables;

static void registry_add(Registered **place, Registered entry) {
    Registered *added = recorder_resize(NULL, sizeof *added);
    pthread_mutex_lock(&registry_lock);
    *added = entry;
    added->next = *place;
    *place = added;
    pthread_mutex_unlock(&registry_lock);
}

static void variable_register(Registered entry) {
    registry_add(variables_end, entry);
    variables_end = &(*variables_end)->next;
}

#define WRAP_PRIVATE(type, name, parameters) \
    type __real_##name parameters WEAK;      \
    type __wrap_##name parameters;           \
    type __wrap_##name parameters

WRAP_PRIVATE(void, __cudaRegisterFunction,
             (void **module, const char *function, char *device_function, const char *name,
              int thread_limit, void *thread, void *block, void *block_shape, void *grid_shape,
              int *warp_size)) {
    registry_add(&kernels, (Registered){.key = function, .function = function, .name = name});
    __real___cudaRegisterFunction(module, function, device_function, name, thread_limit, thread,
                                  block, block_shape, grid_shape, warp_size);
}

WRAP_PRIVATE(void, __cudaRegisterVar,
             (void **module, char *shadow, char *address, const char *name, int external,
              size_t size, int constant, int global)) {
    if (!external)
        variable_register((Registered){.key = shadow, .name = name, .size = size});
    __real___cudaRegisterVar(module, shadow, address, name, external, size, constant, global);
}

WRAP_PRIVATE(void, __cudaRegisterManagedVar,
             (void **module, void **shadow, char *address, const char *name, int external,
              size_t size, int constant, int global)) {
    if (!external)
        variable_register(
            (Registered){.key = shadow, .name = name, .size = size, .module = module});
    __real___cudaRegisterManagedVar(module, shadow, address, name, external, size, constant,
                                    global);
}

WRAP_PRIVATE(cudaError_t, __cudaGetKernel, (void **handle, const void *kernel)) {
    cudaError_t error = __real___cudaGetKernel(handle, kernel);
    if (!error)
        side_note_handle(*handle, kernel);
    return error;
}

static Registered kernel_find(const void *kernel) {
    pthread_mutex_lock(&registry_lock);
    const Registered *found = kernels;
    while (found && found->key != kernel)
        found = found->next;
    pthread_mutex_unlock(&registry_lock);
    return found ? *found : (Registered){.name = ""};
}

PRIVATE const char *side_kernel_name(const void *kernel) {
    return kernel_find(kernel).name;
}

PRIVATE void side_note_handle(const void *handle, const void *kernel) {
    Registered entry = kernel_find(kernel);
    entry.key = handle;
    if (kernel_find(handle).function != entry.function)
        registry_add(&kernels, entry);
}

// The sizes are known from CUDA 12.4 on. Without them, buffers are paired only by their order.
PRIVATE void side_record_arguments(const void *kernel, void **arguments) {
    const void *function = kernel_find(kernel).function;
    for (size_t i = 0; function && __real_cudaFuncGetParamInfo && i < MAX_PARAMETER_BYTES; i++) {
        size_t offset = 0, size = 0;
        if (OWN(__real_cudaFuncGetParamInfo(function, i, &offset, &size)) || !size ||
            offset + size > MAX_PARAMETER_BYTES || !arguments[i])
            break;
        record_sized(arguments[i], size);
    }
}

char __cudaInitModule(void **module) WEAK;

static void *variable_address(const Registered *variable) {
    void *address = NULL;
    if (!variable->module)
        return OWN(cudaGetSymbolAddress(&address, variable->key)) ? NULL : address;
    // nvcc's own code makes this call before the host's first use of the variable.
    void *const volatile *shadow = variable->key;
    if (!*shadow && __cudaInitModule)
        __cudaInitModule(variable->module);
    // A reset of the device may have left it dangling.
    struct cudaPointerAttributes attributes;
    bool exists = *shadow && !OWN(cudaPointerGetAttributes(&attributes, *shadow)) &&
                  attributes.type != cudaMemoryTypeUnregistered;
    return exists ? *shadow : NULL;
}

PRIVATE void side_add_variables(bool after_reset) {
    for (Registered *variable = variables; variable; variable = variable->next) {
        if (variable->added && !after_reset)
            continue;
        variable->added = true;
        void *address = variable_address(variable);
        if (address && variable->size && !buffer_find(address))
            buffer_add(BUFFER_VARIABLE, address, variable->size, variable->name, false);
    }
}

// Only libcusim has this, so a recording cannot pass for a GPU's by any mistake in its build.
void cusim_abi_register(const void *module) WEAK;

PRIVATE const char *side_name(void) {
#ifdef __CUSIM__
    return "cusim";
#else
    return cusim_abi_register ? "ptx" : "gpu";
#endif
}

#define WHY_ENDLESS                                                                                \
    "The recorder waits for each launch, so it cannot record work that waits for the host or for " \
    "a later kernel"

PRIVATE void side_review_error(cudaError_t error) {
    if (error == cudaErrorLaunchTimeout)
        recorder_fail(EXIT_MISSING, "the kernel %s does not end. " WHY_ENDLESS, latest_kernel);
    if (error == cudaErrorNoKernelImageForDevice || error == cudaErrorUnsupportedPtxVersion)
        recorder_fail(EXIT_MISSING,
                      "this GPU cannot run the program as it was built: %s; check "
                      "-arch, and that the driver is as new as nvcc",
                      cudaGetErrorString(error));
}

// cusim finds an endless kernel for itself, and a GPU does not. One that took this long there
// would take hours on a CPU.
enum { LONGEST_WAIT_SECONDS = 60, TICKS_PER_SECOND = 10 };

static double timeout; // of the whole run, which takes the place of that limit

static void *watch_gpu(void *unused) {
    for (uint64_t ticks = 1, waited = 0;; ticks++) {
        unsigned ended = waits_ended;
        bool was_waiting = waits_begun != ended;
        nanosleep(&(struct timespec){.tv_nsec = 1000000000 / TICKS_PER_SECOND}, NULL);
        waited = was_waiting && ended == waits_ended ? waited + 1 : 0;
        bool is_late = timeout > 0 ? (double)ticks > timeout * TICKS_PER_SECOND
                                   : waited > (uint64_t)LONGEST_WAIT_SECONDS * TICKS_PER_SECOND;
        if (is_late && waited)
            recorder_fail(EXIT_TIMED_OUT,
                          "gave up waiting for the GPU, whose latest kernel is %s. " WHY_ENDLESS
                          "; if it is only slow, set a longer --timeout or CUSIM_TIMEOUT",
                          latest_kernel);
        if (is_late)
            recorder_fail(EXIT_TIMED_OUT, "the program ran past its timeout");
    }
    return unused;
}

// The program's signals must not go to this thread.
static void start_watching_gpu(void) {
    sigset_t all, old;
    pthread_t watcher;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &old);
    if (pthread_create(&watcher, NULL, watch_gpu, NULL) == 0)
        pthread_detach(watcher);
    pthread_sigmask(SIG_SETMASK, &old, NULL);
}

PRIVATE void side_start(void) {
    mallopt(M_PERTURB, (unsigned char)~TRACE_FRESH_BYTE);
    // cusim has one device, so the program must see only one here.
    const char *visible = getenv("CUDA_VISIBLE_DEVICES");
    char first[256] = "0";
    if (visible)
        snprintf(first, sizeof first, "%.*s", (int)strcspn(visible, ","), visible);
    setenv("CUDA_VISIBLE_DEVICES", first, true);
    const char *given = getenv("CUSIM_TIMEOUT");
    timeout = given ? strtod(given, NULL) : 0;
    if (strcmp(side_name(), "gpu") == 0)
        start_watching_gpu();
}

static void record_answer(Question question, const char *subject, uint64_t a, uint64_t b,
                          int64_t value) {
    record_begin(RECORD_ANSWER);
    record_u32(question);
    record_u64(a);
    record_u64(b);
    record_u64((uint64_t)value);
    record_text(subject);
    record_end();
}

static void record_version(const char *name, cudaError_t (*get)(int *)) {
    int version = 0;
    char text[32];
    get(&version);
    snprintf(text, sizeof text, "%d.%d", version / 1000, version % 1000 / 10);
    record_fact(name, text);
}

// The first line there has the release as its first word that starts with a digit and has a dot.
static void record_driver_release(void) {
    char word[64];
    FILE *file = fopen("/proc/driver/nvidia/version", "re");
    if (!file)
        return;
    while (fscanf(file, "%63s", word) == 1) {
        if (*word >= '0' && *word <= '9' && strchr(word, '.')) {
            record_fact("driver-release", word);
            break;
        }
    }
    fclose(file);
}

// None of these calls creates a context, so the program can still choose the device's flags.
PRIVATE void side_meet_device(void) {
    struct cudaDeviceProp properties;
    cudaError_t error = cudaGetDeviceProperties(&properties, 0);
    // With no driver at all the error is the same, and the version is 0.
    int driver = 0;
    if (error == cudaErrorInsufficientDriver && !cudaDriverGetVersion(&driver) && driver)
        recorder_fail(EXIT_MISSING,
                      "the GPU's driver is for CUDA %d.%d, too old for this nvcc; update it, use "
                      "an older nvcc, or use cusim diff --reference ptx",
                      driver / 1000, driver % 1000 / 10);
    if (error)
        recorder_fail(EXIT_MISSING, "there is no GPU to record on: %s", cudaGetErrorString(error));
    record_fact("device", properties.name);
    char architecture[32];
    snprintf(architecture, sizeof architecture, "%d%d", properties.major, properties.minor);
    record_fact("architecture", architecture);
    record_version("runtime", cudaRuntimeGetVersion);
    if (strcmp(side_name(), "gpu") == 0) {
        record_version("driver", cudaDriverGetVersion);
        record_driver_release();
    }
    record_answer(QUESTION_TOTAL_MEMORY, "", 0, 0, (int64_t)properties.totalGlobalMem);
    for (int attribute = 1, value; attribute < ATTRIBUTE_LIMIT; attribute++)
        if (!OWN(cudaDeviceGetAttribute(&value, (enum cudaDeviceAttr)attribute, 0)))
            record_answer(QUESTION_ATTRIBUTE, "", (uint64_t)attribute, 0, value);
}

PRIVATE int64_t side_answer(Question question, const void *kernel, uint64_t a, uint64_t b,
                            int64_t value) {
    if (question != QUESTION_ATTRIBUTE && question != QUESTION_TOTAL_MEMORY) {
        recorder_lock();
        record_answer(question, kernel ? side_kernel_name(kernel) : "", a, b, value);
        recorder_unlock();
    }
    return value;
}

// The reference is the device that it is, and only cusim's side is described by its source.

PRIVATE void side_adjust_properties(void *properties) {
    (void)properties;
}

PRIVATE void side_record_place(const void *site, const void *kernel) {
    (void)site, (void)kernel;
}

PRIVATE void side_record_node(const void *kernel, void **arguments) {
    (void)kernel, (void)arguments;
}

PRIVATE void side_finish(void) {}
