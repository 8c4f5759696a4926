// The wrappers of the functions in calls.def, and the start and end of a recording.
#include "recorder.h"

#include <link.h>
#include <pthread.h>
#include <stdatomic.h>

enum { EXIT_MISSING = 69 };

static _Thread_local bool inside_call;
static bool memory_was_written, variables_were_reset, graphs_allocate;
static atomic_bool any_capture_began;

// ---- The last error ----

// The program's, if a failure of the recorder's own has taken its place.
static _Thread_local cudaError_t displaced_error, error_before_own_call;

PRIVATE void own_call_begin(void) {
    error_before_own_call = cudaPeekAtLastError();
}

PRIVATE cudaError_t own_call_end(cudaError_t error) {
    if (error == cudaErrorStreamCaptureUnsupported || error == cudaErrorStreamCaptureImplicit)
        recorder_fail(EXIT_MISSING, "the program captures a stream and meanwhile launches or "
                                    "allocates outside the capture, which cannot be recorded");
    if (error) {
        cudaGetLastError();
        if (error_before_own_call)
            displaced_error = error_before_own_call;
    }
    return error;
}

static cudaError_t last_error_restore(cudaError_t error, bool clears) {
    if (!error)
        error = displaced_error;
    if (clears)
        displaced_error = cudaSuccess;
    return error;
}

// ---- The recording as a whole ----

static int match_library(struct dl_phdr_info *file, size_t size, void *unused) {
    static const char *const names[] = {"libcublas", "libcufft", "libcurand", "libcusparse"};
    (void)size, (void)unused;
    const char *slash = strrchr(file->dlpi_name, '/');
    for (size_t i = 0; slash && i < sizeof names / sizeof *names; i++)
        if (strncmp(slash + 1, names[i], strlen(names[i])) == 0)
            return 1;
    return 0;
}

// Their calls are not wrapped, so with one loaded any memory may have been written at any time.
static bool has_libraries(void) {
    static bool found;
    if (!found && (found = dl_iterate_phdr(match_library, NULL)))
        record_fact(FACT_LIBRARIES, "loaded");
    return found;
}

static void recording_finish(int exit_status, void *unused) {
    (void)unused;
    if (!trace_is_open() || inside_call)
        return;
    recorder_lock();
    has_libraries();
    side_finish();
    trace_finish(exit_status);
    recorder_unlock();
}

static void record_given_facts(const char *lines) {
    size_t size = strlen(lines) + 1;
    char *copy = memcpy(recorder_resize(NULL, size), lines, size), *rest;
    for (char *line = strtok_r(copy, "\n", &rest); line; line = strtok_r(NULL, "\n", &rest)) {
        char *value = strchr(line, '=');
        if (value) {
            *value++ = '\0';
            record_fact(line, value);
        }
    }
    free(copy);
}

// It runs before the program's own constructors, so that it finishes after their destructors.
__attribute__((constructor(101))) static void recording_start(void) {
    const char *path = getenv(RECORD_TO), *facts = getenv(RECORD_FACTS);
    if (!path)
        return;
    trace_create(path);
    record_fact("reference", side_name());
    record_given_facts(facts ? facts : "");
    side_start();
    unsetenv(RECORD_TO);
    pthread_atfork(NULL, NULL, trace_abandon);
    on_exit(recording_finish, NULL);
}

static void meet_device(void) {
    recorder_lock();
    side_meet_device();
    recorder_unlock();
}

static void count_thread(void) {
    static _Thread_local bool counted;
    static atomic_uint threads;
    if (!counted && ++threads == 2) {
        recorder_lock();
        record_fact("threads", "several");
        recorder_unlock();
    }
    counted = true;
}

PRIVATE bool call_enter(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    if (inside_call || !trace_is_open())
        return false;
    inside_call = true;
    pthread_once(&once, meet_device);
    count_thread();
    return true;
}

PRIVATE cudaError_t call_leave(const Call *call, cudaError_t error) {
    if (call->kind != CALL_LAUNCHES && (call->kind != CALL_POLLS || error != cudaErrorNotReady)) {
        recorder_lock();
        memory_was_written |= call->kind == CALL_WRITES;
        side_record_place(call->site, NULL);
        record_begin(RECORD_CALL);
        record_u32(error);
        record_u32(call->kind == CALL_ASKS || call->kind == CALL_POLLS);
        record_u32(call->allocated);
        record_text(call->name);
        record_end();
        recorder_unlock();
    }
    inside_call = false;
    return error;
}

// ---- Graphs ----

// Work in such a stream only becomes a node, and to wait for it would ruin the capture.
static bool is_captured(const Call *call, cudaStream_t stream) {
    enum cudaStreamCaptureStatus status;
    if (!stream && call->is_per_thread)
        stream = cudaStreamPerThread;
    return any_capture_began && !OWN(cudaStreamIsCapturing(stream, &status)) &&
           status != cudaStreamCaptureStatusNone;
}

// It cannot be filled when it is fresh, and a GPU gives its pages to other nodes once it is freed.
static void graph_allocates(void) {
    recorder_lock();
    if (!graphs_allocate)
        record_fact(FACT_GRAPH_MEMORY, "yes");
    graphs_allocate = true;
    recorder_unlock();
}

static void node_described(const void *kernel, void **arguments) {
    recorder_lock();
    side_record_node(kernel, arguments);
    recorder_unlock();
}

// A macro, since older toolkits lack the type.
#define ANY_NODE_DESCRIBED(params)                                              \
    ((params)->type == cudaGraphNodeTypeMemAlloc ? graph_allocates()            \
     : (params)->type == cudaGraphNodeTypeKernel                                \
         ? node_described((params)->kernel.func, (params)->kernel.kernelParams) \
         : (void)0)

// ---- Memory ----

static void adopted(Call *call, BufferKind kind, void *base, size_t size) {
    recorder_lock();
    call->allocated = buffer_add(kind, base, size, "", kind == BUFFER_HOST);
    recorder_unlock();
}

// Fresh memory gets the same garbage on both sides.
static void allocated(Call *call, BufferKind kind, void *base, size_t size, cudaStream_t stream) {
    if (!base || !size)
        return;
    if (kind == BUFFER_HOST) {
        memset(base, TRACE_FRESH_BYTE, size);
    } else {
        OWN(cudaMemsetAsync(base, TRACE_FRESH_BYTE, size, stream));
        OWN(cudaStreamSynchronize(stream));
    }
    adopted(call, kind, base, size);
}

static void allocated_in_order(Call *call, void *base, size_t size, cudaStream_t stream) {
    if (is_captured(call, stream))
        graph_allocates();
    else
        allocated(call, BUFFER_DEVICE, base, size, stream);
}

static cudaError_t allocated_rows(Call *call, void **base, size_t *pitch, size_t width,
                                  size_t rows) {
    size_t wanted = (size_t)side_answer(QUESTION_PITCH, NULL, width, 0, (int64_t)*pitch);
    cudaError_t error = cudaSuccess;
    if (*base && wanted != *pitch) {
        cudaFree(*base);
        error = cudaMalloc(base, wanted * rows);
        *pitch = wanted;
    }
    if (!error)
        allocated(call, BUFFER_DEVICE, *base, *pitch * rows, cudaStreamPerThread);
    return error;
}

static void free_begin(Call *call, void *base) {
    recorder_lock();
    call->leaving = buffer_find(base);
    if (call->leaving)
        buffer_hide(call->leaving, true);
    recorder_unlock();
}

static void free_end(const Call *call, cudaError_t error) {
    recorder_lock();
    if (call->leaving && error)
        buffer_hide(call->leaving, false);
    else if (call->leaving)
        buffer_remove(call->leaving);
    recorder_unlock();
}

static void allocated_array(Call *call, void *owner, cudaArray_t array) {
    recorder_lock();
    call->allocated = buffer_add_array(owner, array);
    recorder_unlock();
}

static void allocated_levels(Call *call, cudaMipmappedArray_t array) {
    cudaArray_t level;
    for (unsigned i = 0; !OWN(cudaGetMipmappedArrayLevel(&level, array, i)); i++)
        allocated_array(call, array, level);
}

static void forget_arrays(void *owner) {
    recorder_lock();
    for (Buffer *buffer; (buffer = buffer_find_array(owner));)
        buffer_remove(buffer);
    recorder_unlock();
}

static void device_was_reset(void) {
    recorder_lock();
    buffers_remove_all();
    variables_were_reset = true;
    displaced_error = cudaSuccess;
    recorder_unlock();
}

// ---- Launches ----

static const char graph_name[] = TRACE_GRAPH_NAME; // which also stands for its kernel
static const char *_Atomic latest_kernel = "";
static atomic_uint waits_begun, waits_ended;

static cudaError_t device_await(void) {
    waits_begun++;
    cudaError_t error = OWN(cudaDeviceSynchronize());
    waits_ended++;
    side_review_error(error);
    return error;
}

PRIVATE void launch_begin(const Call *call, const void *kernel, dim3 grid, dim3 block,
                          size_t shared_bytes, void **arguments) {
    // First without the lock, which a stream's callback may need.
    device_await();
    recorder_lock();
    if (device_await() == cudaSuccess) {
        side_add_variables(variables_were_reset);
        buffers_record_changes(has_libraries() || memory_was_written);
        memory_was_written = variables_were_reset = false;
    }
    side_record_place(call->site, kernel);
    record_begin(RECORD_LAUNCH);
    uint32_t shape[] = {grid.x, grid.y, grid.z, block.x, block.y, block.z};
    record_bytes(shape, sizeof shape);
    record_u64(shared_bytes);
    latest_kernel = kernel == graph_name ? graph_name : side_kernel_name(kernel);
    record_text(latest_kernel);
    if (arguments)
        side_record_arguments(kernel, arguments);
    record_end();
}

// One that is captured is recorded as a plain call, under the name that both sides have for it.
static void stream_launch_begin(Call *call, cudaStream_t stream, const void *kernel, dim3 grid,
                                dim3 block, size_t shared_bytes, void **arguments) {
    if (!is_captured(call, stream)) {
        launch_begin(call, kernel, grid, block, shared_bytes, arguments);
        return;
    }
    call->kind = CALL_ACTS;
    call->name = kernel == graph_name ? graph_name : "cudaLaunchKernel";
    node_described(kernel, arguments);
}

static void launch_begin_configured(Call *call, const cudaLaunchConfig_t *config,
                                    const void *kernel, void **arguments) {
    static const cudaLaunchConfig_t none;
    if (!config)
        config = &none;
    stream_launch_begin(call, config->stream, kernel, config->gridDim, config->blockDim,
                        config->dynamicSmemBytes, arguments);
}

static void graph_launch_begin(Call *call, cudaStream_t stream) {
    stream_launch_begin(call, stream, graph_name, (dim3){0, 0, 0}, (dim3){0, 0, 0}, 0, NULL);
}

PRIVATE void launch_end(const Call *call, cudaError_t error) {
    if (call->kind != CALL_LAUNCHES)
        return;
    side_review_error(error);
    cudaError_t fault = error ? cudaSuccess : device_await();
    if (!error && !fault)
        buffers_record_changes(true);
    record_begin(RECORD_FINISH);
    record_u32(error);
    record_u32(fault);
    record_end();
    static bool any_finished;
    if (!error && !fault && !any_finished) {
        any_finished = true;
        record_fact(FACT_KERNEL_FINISHED, "yes");
    }
    recorder_unlock();
}

// The variables of such code would go uncompared.
static void refuse_loading(void) {
    recorder_fail(EXIT_MISSING, "the program loads code as it runs, which cannot be recorded");
}

// ---- Answers ----

#define ANSWER(place, question, kernel, a, b)                                             \
    ((place) = (__typeof__(place))side_answer(QUESTION_##question, kernel, (uint64_t)(a), \
                                              (uint64_t)(b), (int64_t)(place)))

static void answer_memory(size_t *available, size_t *total) {
    if (available)
        ANSWER(*available, FREE_MEMORY, NULL, 0, 0);
    if (total)
        ANSWER(*total, TOTAL_MEMORY, NULL, 0, 0);
}

static void answer_kernel(struct cudaFuncAttributes *attributes, const void *kernel) {
    ANSWER(attributes->maxThreadsPerBlock, KERNEL_THREADS, kernel, 0, 0);
    ANSWER(attributes->numRegs, KERNEL_REGISTERS, kernel, 0, 0);
}

// ---- The wrappers ----

#define PARAMETERS_0() void
#define PARAMETERS_1(A) A a
#define PARAMETERS_2(A, B) A a, B b
#define PARAMETERS_3(A, B, C) A a, B b, C c
#define PARAMETERS_4(A, B, C, D) A a, B b, C c, D d
#define PARAMETERS_5(A, B, C, D, E) A a, B b, C c, D d, E e
#define PARAMETERS_6(A, B, C, D, E, F) A a, B b, C c, D d, E e, F f
#define PARAMETERS_7(A, B, C, D, E, F, G) A a, B b, C c, D d, E e, F f, G g
#define PARAMETERS_8(A, B, C, D, E, F, G, H) A a, B b, C c, D d, E e, F f, G g, H h
#define PARAMETERS_9(A, B, C, D, E, F, G, H, I) A a, B b, C c, D d, E e, F f, G g, H h, I i
#define ARGUMENTS_0
#define ARGUMENTS_1 a
#define ARGUMENTS_2 a, b
#define ARGUMENTS_3 a, b, c
#define ARGUMENTS_4 a, b, c, d
#define ARGUMENTS_5 a, b, c, d, e
#define ARGUMENTS_6 a, b, c, d, e, f
#define ARGUMENTS_7 a, b, c, d, e, f, g
#define ARGUMENTS_8 a, b, c, d, e, f, g, h
#define ARGUMENTS_9 a, b, c, d, e, f, g, h, i

#define IF_DONE(statement) \
    if (!error)            \
    statement

// The real function is weak because no runtime has them all. A twin only forwards to the code of
// the first, which keeps the recorder quick to compile.
#define WRAPPER(body, wrap, real, count, types, is_twin)                                    \
    cudaError_t real(PARAMETERS_##count types) WEAK;                                        \
    cudaError_t wrap(PARAMETERS_##count types);                                             \
    cudaError_t wrap(PARAMETERS_##count types) {                                            \
        next_call = (NextCall){(void (*)(void))real, __builtin_return_address(0), is_twin}; \
        return body(ARGUMENTS_##count);                                                     \
    }
#define WRAP_ONE(...) WRAPPER(__VA_ARGS__, false)
#define WRAP_TWINS(body, wrap, real, count, types)              \
    WRAPPER(body, wrap, real, count, types, false)              \
    WRAPPER(body, wrap##_ptsz, real##_ptsz, count, types, true) \
    WRAPPER(body, wrap##_ptds, real##_ptds, count, types, true)

typedef struct NextCall {
    void (*target)(void);
    const void *site;
    bool is_per_thread;
} NextCall;

static _Thread_local NextCall next_call;

#define DEFINE(wrap_symbols, body, wrap, real, text, call_kind, count, types, before, after)     \
    __attribute__((noinline)) static cudaError_t body(PARAMETERS_##count types) {                \
        __typeof__(body) *function = (__typeof__(body) *)next_call.target;                       \
        Call call = {text, call_kind, next_call.site, .is_per_thread = next_call.is_per_thread}; \
        if (!function)                                                                           \
            recorder_fail(EXIT_MISSING, "the CUDA runtime that was linked lacks %s", text);      \
        if (!call_enter())                                                                       \
            return function(ARGUMENTS_##count);                                                  \
        before;                                                                                  \
        cudaError_t error = function(ARGUMENTS_##count);                                         \
        after;                                                                                   \
        return call_leave(&call, error);                                                         \
    }                                                                                            \
    wrap_symbols(body, wrap, real, count, types)

// The name is pasted at once, since headers define some of these as macros.
#define HOOKED(symbols, name, kind, count, types, before, after)                              \
    DEFINE(WRAP_##symbols, recorded_##name, __wrap_##name, __real_##name, #name, CALL_##kind, \
           count, types, before, after)
#define CALL(symbols, name, kind, count, types)                                               \
    DEFINE(WRAP_##symbols, recorded_##name, __wrap_##name, __real_##name, #name, CALL_##kind, \
           count, types, , )
#include "calls.def"
