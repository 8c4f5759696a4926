// The runtime API as kernels call it. Each row of abi/device_calls.def has a function here.
#include "abi/device_calls.h"
#include "cudart/error.h"
#include "cudart/function.h"
#include "cudart/range.h"
#include "cudart/transfer.h"
#include "sim/host/children.h"
#include "sim/host/module.h"
#include "sim/kernel/thread.h"
#include "sim/memory/host_guard.h"
#include "sim/memory/parallel_copy.h"

typedef struct Call {
    Thread *self;
    void *answer; // where a function that has one puts it
    bool per_thread;
} Call;

#define ON(name) static uint64_t on_##name(const Call *call, const name##Arguments *given)

static uint64_t finish(const Call *call, unsigned error) {
    if (error)
        children_set_error(call->self, error, NULL);
    return error;
}

static uintptr_t stream_of(const Call *call, const void *stream) {
    return !stream && call->per_thread ? CHILD_STREAM_THREAD : (uintptr_t)stream;
}

// ---- Errors, and questions that the host's functions answer ----

ON(GetLastError) {
    (void)given;
    return children_read_error(call->self, true);
}

ON(PeekAtLastError) {
    (void)given;
    return children_read_error(call->self, false);
}

ON(GetErrorName) {
    (void)call;
    return (uintptr_t)error_text_for_kernels(cudaGetErrorName(given->error));
}

ON(GetErrorString) {
    (void)call;
    return (uintptr_t)error_text_for_kernels(cudaGetErrorString(given->error));
}

// Null if device code has no such kernel, as when the host took the address.
static const void *stub_of(const void *handle) {
    const CusimKernel *kernel = module_find_by_handle(handle);
    return kernel ? kernel->host_stub : NULL;
}

#define ASK(name, ...)                                                \
    ON(name) {                                                        \
        (void)given;                                                  \
        return finish(call, cuda##name(call->answer, ##__VA_ARGS__)); \
    }

ASK(RuntimeGetVersion)
ASK(GetDevice)
ASK(GetDeviceCount)
ASK(DeviceGetAttribute, given->which, given->device)
ASK(DeviceGetLimit, given->which)
ASK(DeviceGetCacheConfig)
ASK(DeviceGetSharedMemConfig)
ASK(FuncGetAttributes, stub_of(given->kernel))
ASK(OccupancyMaxActiveBlocksPerMultiprocessor, stub_of(given->kernel), given->threads,
    given->shared)
ASK(OccupancyMaxActiveBlocksPerMultiprocessorWithFlags, stub_of(given->kernel), given->threads,
    given->shared, given->flags)

// ---- Streams and events ----

ON(StreamCreateWithFlags) {
    return finish(call, given->flags == cudaStreamNonBlocking
                            ? children_create(call->self, CHILD_STREAM, call->answer)
                            : STATUS_INVALID_VALUE);
}

ON(StreamDestroy) {
    return finish(call, children_destroy(call->self, CHILD_STREAM, (uintptr_t)given->stream));
}

ON(StreamWaitEvent) {
    return finish(call, given->flags ? STATUS_INVALID_VALUE
                                     : children_wait(call->self, stream_of(call, given->stream),
                                                     (uintptr_t)given->event));
}

ON(EventCreateWithFlags) {
    return finish(call, given->flags == cudaEventDisableTiming
                            ? children_create(call->self, CHILD_EVENT, call->answer)
                            : STATUS_INVALID_VALUE);
}

ON(EventDestroy) {
    return finish(call, children_destroy(call->self, CHILD_EVENT, (uintptr_t)given->event));
}

ON(EventRecord) {
    return finish(
        call, children_record(call->self, (uintptr_t)given->event, stream_of(call, given->stream)));
}

ON(EventRecordWithFlags) {
    return given->flags
               ? finish(call, cudaErrorInvalidValue)
               : on_EventRecord(call, &(EventRecordArguments){given->event, given->stream});
}

// ---- Memory ----

ON(Malloc) {
    void *pointer = *(void **)call->answer = cusim_abi_malloc(call->self->site, given->size);
    return finish(call, pointer || !given->size ? cudaSuccess : cudaErrorMemoryAllocation);
}

ON(Free) {
    cusim_abi_free(call->self->site, given->pointer);
    return cudaSuccess;
}

// What a program that looks at no errors would lose in silence. Only the limits are worth a word in
// a plain run, since a GPU may start children sooner and so stay within them.
static uint64_t finish_queuing(const Call *call, unsigned error) {
    const char *warning = error == cudaErrorLaunchPendingCountExceeded
                              ? "more are pending than cudaLimitDevRuntimePendingLaunchCount allows"
                          : error == cudaErrorLaunchMaxDepthExceeded ||
                                  (device_options()->check && error != STATUS_INVALID_HANDLE)
                              ? cudaGetErrorString(error)
                              : NULL;
    if (error)
        children_set_error(call->self, error, warning);
    return error;
}

static cudaError_t locate(const Call *call, struct cudaPitchedPtr memory, struct cudaPos position,
                          struct cudaExtent extent, Layout *layout) {
    cudaError_t error = layout_from_pitched(memory, position, extent, layout);
    if (error)
        return error;
    if (thread_stack_holds(call->self, memory.ptr) || zone_holds(ZONE_SHARED, memory.ptr)) {
        Finding finding = {.kind = KIND_INVALID_ADDRESS_SPACE};
        finding_add(&finding, call->self->site, "%s gives %s a pointer to local or shared memory",
                    thread_name(call->self).text, call->self->site->name);
        thread_report(call->self, &finding);
    }
    return layout_is_within_allocation(*layout, extent) ? cudaSuccess : cudaErrorInvalidValue;
}

// A fill has no source.
static uint64_t transfer(const Call *call, const struct cudaMemcpy3DParms *box, bool fills,
                         int value, const void *stream) {
    if (!fills && box->kind != cudaMemcpyDeviceToDevice && box->kind != cudaMemcpyDefault)
        return finish_queuing(call, cudaErrorInvalidMemcpyDirection);
    if (!box->extent.width || !box->extent.height || !box->extent.depth)
        return cudaSuccess;
    Layout to, from = {0};
    unsigned error = locate(call, box->dstPtr, box->dstPos, box->extent, &to);
    if (!error && !fills)
        error = locate(call, box->srcPtr, box->srcPos, box->extent, &from);
    if (!error)
        error = children_submit(call->self, stream_of(call, stream),
                                transfer_make(to, from, pattern_of_byte(value), box->extent));
    return finish_queuing(call, error);
}

ON(Memcpy3DAsync) {
    const struct cudaMemcpy3DParms *copy = host_guard_unguarded(given->copy);
    return !copy || copy->srcArray || copy->dstArray
               ? finish_queuing(call, cudaErrorInvalidValue)
               : transfer(call, copy, false, 0, given->stream);
}

ON(Memcpy2DAsync) {
    struct cudaMemcpy3DParms box = {.dstPtr = {.ptr = given->to, .pitch = given->to_pitch},
                                    .srcPtr = {.ptr = given->from, .pitch = given->from_pitch},
                                    .extent = {given->width, given->height, 1},
                                    .kind = given->kind};
    return transfer(call, &box, false, 0, given->stream);
}

ON(MemcpyAsync) {
    return on_Memcpy2DAsync(call,
                            &(Memcpy2DAsyncArguments){given->to, 0, given->from, 0, given->size, 1,
                                                      given->kind, given->stream});
}

ON(Memset3DAsync) {
    struct cudaMemcpy3DParms box = {.dstPtr = given->to, .extent = given->extent};
    return transfer(call, &box, true, given->value, given->stream);
}

ON(Memset2DAsync) {
    struct cudaMemcpy3DParms box = {.dstPtr = {.ptr = given->to, .pitch = given->pitch},
                                    .extent = {given->width, given->height, 1}};
    return transfer(call, &box, true, given->value, given->stream);
}

ON(MemsetAsync) {
    return on_Memset2DAsync(
        call, &(Memset2DAsyncArguments){given->to, 0, given->value, given->size, 1, given->stream});
}

// ---- Launches ----

static cudaError_t configure(LaunchRequest *request, const void *handle, CusimDim3 grid,
                             CusimDim3 block, size_t shared) {
    Function function;
    const void *stub = stub_of(handle);
    cudaError_t error = stub ? function_describe(stub, &function) : cudaErrorInvalidDeviceFunction;
    if (error)
        return error;
    *request = (LaunchRequest){.kernel = function.kernel,
                               .grid = grid,
                               .block = block,
                               .dynamic_shared = shared,
                               .dynamic_shared_limit = function.max_dynamic_shared};
    return shared > function.max_dynamic_shared ? cudaErrorInvalidValue : cudaSuccess;
}

ON(Chevrons) {
    LaunchRequest request;
    unsigned error = configure(&request, given->kernel, given->grid, given->block, given->shared);
    request.packed_arguments = given->parameters;
    return finish_queuing(
        call, error ?: children_launch(call->self, stream_of(call, given->stream), &request));
}

static uint64_t lend_buffer(const Call *call, size_t size, const LaunchRequest *request) {
    void *buffer = children_lend_buffer(call->self, size, request);
    finish_queuing(call, buffer ? cudaSuccess : cudaErrorMemoryAllocation);
    return (uintptr_t)buffer;
}

// Every buffer is aligned to more than CUDA promises, whatever was asked for.
ON(GetParameterBuffer) {
    return lend_buffer(call, given->size, &(LaunchRequest){0});
}

ON(GetParameterBufferV2) {
    LaunchRequest request;
    cudaError_t error =
        configure(&request, given->kernel, given->grid, given->block, given->shared);
    return finish_queuing(call, error)
               ? 0
               : lend_buffer(call, request.kernel->parameter_bytes, &request);
}

// `configured` is null if the buffer has the configuration. A kernel with no parameters needs none.
static uint64_t launch_from_buffer(const Call *call, void *buffer, const void *stream,
                                   const LaunchDeviceArguments *configured) {
    LaunchRequest request = {0};
    size_t size = 0;
    if (buffer && !children_reclaim_buffer(call->self, buffer, &size, &request))
        return finish_queuing(call, cudaErrorInvalidValue);
    unsigned error = configured ? configure(&request, configured->kernel, configured->grid,
                                            configured->block, configured->shared)
                                : cudaSuccess;
    if (!error && (!request.kernel || size < request.kernel->parameter_bytes))
        error = cudaErrorInvalidValue;
    request.packed_arguments = host_guard_unguarded(buffer);
    if (!error)
        error = children_launch(call->self, stream_of(call, stream), &request);
    memory_release(buffer, 1u << MEMORY_DEVICE);
    return finish_queuing(call, error);
}

ON(LaunchDevice) {
    return launch_from_buffer(call, given->buffer, given->stream, given);
}

ON(LaunchDeviceV2) {
    return launch_from_buffer(call, given->buffer, given->stream, NULL);
}

uint64_t cusim_abi_device_call(const CusimSite *site, uint32_t which, const void *arguments,
                               void *answer) {
    Call call = {thread_enter(site), answer, which & DEVICE_CALL_PER_THREAD};
    device_visit(launch_of(call.self)->device->number); // for the host's functions that answer
    if (answer && !*(void *const *)arguments)
        return finish(&call, cudaErrorInvalidValue);
    switch (which & ~(uint32_t)DEVICE_CALL_PER_THREAD) {
#define DEVICE_CALL(name, answer_size, members) \
    case DEVICE_CALL_##name:                    \
        return on_##name(&call, arguments);
#include "abi/device_calls.def"
    default:
        report_unsupported_at(site, site->name);
    }
}
