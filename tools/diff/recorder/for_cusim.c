// The recorder of a program that cusim compiled. It makes the simulated device answer as the
// reference's did, and notes where each call and kernel is, for the report and for the types.
#define PRIVATE static

// NOLINTBEGIN(bugprone-suspicious-include)
#include "buffers.c"
#include "calls.c"
#include "writer.c"
// NOLINTEND(bugprone-suspicious-include)

// With the C API's host functions in the program, their calls are wrapped as they are under nvcc.
#include "cusim/detail/host_functions.h"
#include "cusim/launch.h"

#include "abi/host_guard_abi.h"

#include <link.h>
#include <malloc.h>

typedef struct Answer {
    Question question;
    uint64_t a, b;
    int64_t value;
    char *subject;
    bool given;
} Answer;

typedef struct Module {
    const CusimModule *record;
    bool added;
} Module;

static Answer *answers;
static Module *modules;
static size_t answer_count, module_count;
static uintptr_t load_address;
static uint64_t launches_left = UINT64_MAX;
static bool clock_is_skewed;
static atomic_bool clock_was_read;
static _Thread_local const void *configured_at;   // the line of a <<<...>>>
static _Thread_local const CusimKernel *c_kernel; // while the C API's call about it lasts

#define WRAP(type, name, parameters) \
    type __real_##name parameters;   \
    type __wrap_##name parameters;   \
    type __wrap_##name parameters

// ---- Kernels and variables ----

WRAP(void, cusim_abi_register, (const CusimModule *module)) {
    modules = recorder_resize(modules, (module_count + 1) * sizeof *modules);
    modules[module_count++] = (Module){module, false};
    __real_cusim_abi_register(module);
}

static const CusimKernel *kernel_find(const void *stub) {
    if (stub == c_kernel)
        return c_kernel;
    for (const Module *module = modules; stub && module < modules + module_count; module++)
        for (uint32_t i = 0; i < module->record->kernel_count; i++)
            if (module->record->kernels[i].host_stub == stub)
                return &module->record->kernels[i];
    return NULL;
}

PRIVATE const char *side_kernel_name(const void *kernel) {
    const CusimKernel *found = kernel_find(kernel);
    return found ? found->site.name : "";
}

// cusim's handle is the stub itself.
PRIVATE void side_note_handle(const void *handle, const void *kernel) {
    (void)handle, (void)kernel;
}

static void record_place(const void *first, const void *second) {
    record_begin(RECORD_PLACE);
    record_u64(first ? (uintptr_t)first - load_address : 0);
    record_u64(second ? (uintptr_t)second - load_address : 0);
    record_end();
}

PRIVATE void side_record_place(const void *site, const void *kernel) {
    if (kernel && !launches_left--)
        _exit(0);
    if (kernel && configured_at) {
        site = configured_at;
        configured_at = NULL;
    }
    record_place(site, kernel == c_kernel ? NULL : kernel);
}

// Those of a kernel in C are one struct, and `arguments` is that.
PRIVATE void side_record_arguments(const void *kernel, void **arguments) {
    const CusimKernel *found = kernel_find(kernel);
    if (found && found == c_kernel)
        record_sized(arguments, found->parameter_bytes);
    for (uint32_t i = 0; found && i < found->parameter_count && arguments[i]; i++)
        record_sized(arguments[i], found->parameters[i].size);
}

PRIVATE void side_record_node(const void *kernel, void **arguments) {
    configured_at = NULL;
    if (!arguments)
        return;
    record_place(NULL, kernel);
    record_begin(RECORD_NODE);
    side_record_arguments(kernel, arguments);
    record_end();
}

// `original` is where the executable has it. The host can read it only if it has stayed there.
static void variable_add(const char *name, const void *shadow, void *original, void *address,
                         size_t size) {
    if (!size || buffer_find(address))
        return;
    record_place(original, shadow);
    buffer_add(BUFFER_VARIABLE, address, size, name, address == original);
}

PRIVATE void side_add_variables(bool after_reset) {
    for (Module *module = modules; module < modules + module_count; module++) {
        const CusimVariable *variable = module->record->variables;
        for (uint32_t i = 0; (after_reset || !module->added) && i < module->record->variable_count;
             i++, variable++)
            if (variable->host_shadow || !variable->read_only)
                variable_add(variable->name, variable->host_shadow, variable->address,
                             cusim_abi_locate(variable), variable->size);
        module->added = true;
    }
    for (Answer *answer = answers; answer < answers + answer_count; answer++) {
        if (answer->question != QUESTION_C_VARIABLE || (answer->given && !after_reset))
            continue;
        void *address = (void *)(load_address + answer->a);
        variable_add(answer->subject, address, address, address, answer->b);
        answer->given = true;
    }
}

// ---- The reference's answers ----

static void answers_read(const char *path) {
    FILE *file = fopen(path, "re");
    if (!file)
        recorder_fail(EXIT_CANNOT_READ, "cannot read %s: %s", path, strerror(errno));
    char *line = NULL, *next;
    for (size_t capacity = 0; getline(&line, &capacity, file) > 0;) {
        Answer answer = {.question = (Question)strtoul(line, &next, 10)};
        answer.a = strtoull(next, &next, 10);
        answer.b = strtoull(next, &next, 10);
        answer.value = strtoll(next, &next, 10);
        next[strcspn(next, "\n")] = '\0';
        answer.subject = joined(next + (*next == ' '), "");
        answers = recorder_resize(answers, (answer_count + 1) * sizeof *answers);
        answers[answer_count++] = answer;
    }
    free(line);
    fclose(file);
}

// The answers to one question are given in their order, and then the last one again. That tells
// apart the instances of a template, and lets free memory change.
PRIVATE int64_t side_answer(Question question, const void *kernel, uint64_t a, uint64_t b,
                            int64_t value) {
    const char *name = side_kernel_name(kernel);
    recorder_lock();
    for (Answer *answer = answers; answer < answers + answer_count; answer++) {
        if (answer->question != question || answer->a != a || answer->b != b ||
            (kernel && !symbol_is_named(answer->subject, name)))
            continue;
        value = answer->value;
        if (!answer->given) {
            answer->given = true;
            break;
        }
    }
    recorder_unlock();
    return value;
}

PRIVATE void side_adjust_properties(void *properties) {
    struct cudaDeviceProp *device = properties;
    ANSWER(device->totalGlobalMem, TOTAL_MEMORY, NULL, 0, 0);
#define __CUSIM_ATTRIBUTE(name, number, field) ANSWER(device->field, ATTRIBUTE, NULL, number, 0);
#define __CUSIM_ABSENT_ATTRIBUTE(name, number)
#include "cusim_host/device_attributes.def"
}

static int attribute_of_reference(enum cudaDeviceAttr attribute) {
    int value = 0;
    cudaDeviceGetAttribute(&value, attribute, 0);
    return ANSWER(value, ATTRIBUTE, NULL, attribute, 0);
}

// Under nvcc this search is made of plain occupancy queries, which end at the first size that fills
// a multiprocessor. So it is made again, from the answers to those.
WRAP(cudaError_t, __cudaOccupancyBestBlockSize,
     (int *grid, int *block, const void *kernel, size_t (*shared_bytes)(void *, int), void *context,
      int limit, unsigned flags)) {
    enum { WARP = 32 };
    cudaError_t error = __real___cudaOccupancyBestBlockSize(grid, block, kernel, shared_bytes,
                                                            context, limit, flags);
    if (error || !call_enter())
        return error;
    struct cudaFuncAttributes attributes;
    cudaFuncGetAttributes(&attributes, kernel);
    answer_kernel(&attributes, kernel);
    int full = attribute_of_reference(cudaDevAttrMaxThreadsPerMultiProcessor), best_blocks = 0;
    int size =
        limit && limit < attributes.maxThreadsPerBlock ? limit : attributes.maxThreadsPerBlock;
    for (*block = 0; size > 0 && best_blocks * *block != full; size = (size - 1) / WARP * WARP) {
        int blocks = 0;
        size_t bytes = shared_bytes(context, size);
        cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(&blocks, kernel, size, bytes, flags);
        if (ANSWER(blocks, KERNEL_BLOCKS, kernel, size, bytes) * size > best_blocks * *block) {
            best_blocks = blocks;
            *block = size;
        }
    }
    *grid = best_blocks * attribute_of_reference(cudaDevAttrMultiProcessorCount);
    return call_leave(&(Call){.name = "cudaOccupancyMaxPotentialBlockSize", .kind = CALL_ASKS},
                      cudaSuccess);
}

// ---- Launches ----

#define WRAP_CONFIGURATION(name)                                                              \
    WRAP(unsigned, name, (dim3 grid, dim3 block, size_t shared_bytes, cudaStream_t stream)) { \
        configured_at = __builtin_return_address(0);                                          \
        return __real_##name(grid, block, shared_bytes, stream);                              \
    }
WRAP_CONFIGURATION(__cudaPushCallConfiguration)
WRAP_CONFIGURATION(__cudaPushCallConfiguration_ptsz)

static dim3 dim3_of(Dim3 shape) {
    return (dim3){shape.x, shape.y, shape.z};
}

WRAP(CusimStatus, cusim__submit,
     (const CusimKernel *kernel, CusimLaunch launch, const void *arguments)) {
    if (!call_enter())
        return __real_cusim__submit(kernel, launch, arguments);
    Call call = {.kind = CALL_LAUNCHES, .site = __builtin_return_address(0)};
    c_kernel = kernel;
    launch_begin(&call, kernel, dim3_of(launch.grid), dim3_of(launch.block), launch.shared_bytes,
                 (void **)arguments);
    cudaError_t error = (cudaError_t)__real_cusim__submit(kernel, launch, arguments);
    launch_end(&call, error);
    c_kernel = NULL;
    return (CusimStatus)call_leave(&call, error);
}

WRAP(CusimStatus, cusim__resident_blocks,
     (int *count, const CusimKernel *kernel, int threads, size_t shared_bytes)) {
    CusimStatus status = __real_cusim__resident_blocks(count, kernel, threads, shared_bytes);
    if (!call_enter())
        return status;
    if (status == CUSIM_OK) {
        int multiprocessors = attribute_of_reference(cudaDevAttrMultiProcessorCount);
        int each = *count / multiprocessors;
        c_kernel = kernel;
        *count = ANSWER(each, KERNEL_BLOCKS, kernel, threads, shared_bytes) * multiprocessors;
        c_kernel = NULL;
    }
    Call call = {.name = "cudaOccupancyMaxActiveBlocksPerMultiprocessor",
                 .kind = CALL_ASKS,
                 .site = __builtin_return_address(0)};
    return (CusimStatus)call_leave(&call, (cudaError_t)status);
}

// What changes between a run with this skew and one without was computed from the time.
static uint64_t clock_observe(uint64_t now) {
    clock_was_read = true;
    return clock_is_skewed ? 3 * now + 0x0101010101010101 : now;
}

WRAP(uint64_t, cusim_abi_clock, (const CusimSite *site)) {
    return clock_observe(__real_cusim_abi_clock(site));
}

WRAP(uint64_t, cusim_abi_gang_clock, (const CusimSite *site)) {
    return clock_observe(__real_cusim_abi_gang_clock(site));
}

// ---- The recording ----

PRIVATE const char *side_name(void) {
    return "cusim";
}

static int note_load_address(struct dl_phdr_info *executable, size_t size, void *unused) {
    (void)size, (void)unused;
    load_address = executable->dlpi_addr;
    return 1;
}

PRIVATE void side_start(void) {
    mallopt(M_PERTURB, (unsigned char)~TRACE_FRESH_BYTE);
    dl_iterate_phdr(note_load_address, NULL);
    clock_is_skewed = getenv(RECORD_SKEW);
    const char *path = getenv(RECORD_ANSWERS), *launches = getenv(RECORD_LAUNCHES);
    if (launches)
        launches_left = strtoull(launches, NULL, 10);
    if (path)
        answers_read(path);
}

// At the addresses that the program knows, which for device memory may not be where it is mapped.
static void record_mappings(void) {
    extern HostGuard guard __asm__(HOST_GUARD_SYMBOL);
    FILE *file = fopen("/proc/self/maps", "re");
    char *line = NULL, *end;
    for (size_t capacity = 0; file && getline(&line, &capacity, file) > 0;) {
        uint64_t start = strtoull(line, &end, 16);
        bool is_device = start - (uintptr_t)guard.hidden - guard.distance < guard.size;
        uint64_t distance = is_device ? guard.distance : 0;
        record_begin(RECORD_MAPPING);
        record_u64(start - distance);
        record_u64(strtoull(end + 1, NULL, 16) - distance);
        record_u32(!is_device && strchr(line, '/'));
        record_end();
    }
    free(line);
    if (file)
        fclose(file);
}

// Where the reference had none, these are differences like any other.
PRIVATE void side_review_error(cudaError_t error) {
    (void)error;
}

PRIVATE void side_meet_device(void) {
    record_mappings();
}

PRIVATE void side_finish(void) {
    record_mappings();
    if (clock_was_read)
        record_fact("clock", "read");
}
