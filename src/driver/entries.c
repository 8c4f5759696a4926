// The exported functions, each made from its row of driver_calls.def.
#include "driver/call.h"
#include "driver/context.h"
#include "driver/each.h"

typedef enum Needs { NEEDS_NOTHING, NEEDS_INIT, NEEDS_CONTEXT } Needs;

// Calls nest when one runs a function of the program's.
typedef struct Call {
    const void *outer_caller;
    bool outer_is_per_thread;
    Outcome refusal;
} Call;

static _Thread_local bool is_per_thread;

CUstream call_name_stream(CUstream stream) {
    return stream || !is_per_thread ? stream : CU_STREAM_PER_THREAD;
}

void call_refuse(const char *feature) {
    runtime.report_unsupported(*runtime.api_driver_caller(), feature);
    __builtin_unreachable();
}

__attribute__((noinline)) static Call call_begin(const void *caller, Needs needs, bool per_thread) {
    const void **current = runtime.api_driver_caller();
    Call call = {*current, is_per_thread, CUDA_SUCCESS};
    *current = caller;
    is_per_thread = per_thread;
    if (needs >= NEEDS_INIT) {
        runtime.api_refuse_if_recorded("the driver API");
        call.refusal = runtime.api_check_started();
    }
    if (needs == NEEDS_CONTEXT && !call.refusal)
        call.refusal = context_check(NULL);
    return call;
}

// A stream of the program's own brings its context along. A default stream is the current one's.
static inline void call_take_stream(Call *call, CUstream *stream) {
    if (!stream || !stream_is_default(*stream) || call->refusal)
        return;
    call->refusal = context_check(NULL);
    *stream = call_name_stream(*stream);
}

__attribute__((noinline)) static CUresult call_end(const Call *call, Outcome outcome) {
    *runtime.api_driver_caller() = call->outer_caller;
    is_per_thread = call->outer_is_per_thread;
    switch (outcome) {
    case cudaErrorInvalidConfiguration:
    case cudaErrorInvalidChannelDescriptor:
    case cudaErrorInvalidFilterSetting:
    case cudaErrorInvalidPitchValue:
    case cudaErrorInvalidMemcpyDirection:
        return CUDA_ERROR_INVALID_VALUE;
    case cudaErrorInvalidDeviceFunction:
        return CUDA_ERROR_INVALID_HANDLE;
    default:
        return (CUresult)outcome;
    }
}

#define TAKE_STREAM(type, name) \
    call_take_stream(&call, _Generic((name), CUstream: &(name), default: NULL))

#define EXPORTED __attribute__((visibility("default")))

#define ENTRY(symbol, handler, needs, per_thread, ...)                                \
    EXPORTED CUresult symbol(EACH(PARAMETER, __VA_ARGS__));                           \
    CUresult symbol(EACH(PARAMETER, __VA_ARGS__)) {                                   \
        Call call = call_begin(__builtin_return_address(0), needs, per_thread);       \
        EACH(TAKE_STREAM, __VA_ARGS__);                                               \
        return call_end(&call, call.refusal ?: handler(EACH(ARGUMENT, __VA_ARGS__))); \
    }

#define __CUSIM_DRIVER_CALL(name, suffix, version, needs, ...) \
    ENTRY(name##suffix, on_##name##suffix, NEEDS_##needs, false, __VA_ARGS__)
#define __CUSIM_ORDERED_CALL(name, suffix, version, twin, twin_version, needs, ...) \
    ENTRY(name##suffix, on_##name##suffix, NEEDS_##needs, false, __VA_ARGS__)       \
    ENTRY(name##suffix##twin, on_##name##suffix, NEEDS_##needs, true, __VA_ARGS__)
#define __CUSIM_BARE_CALL(name, version)                                           \
    EXPORTED CUresult name(void) {                                                 \
        Call call = call_begin(__builtin_return_address(0), NEEDS_CONTEXT, false); \
        return call_end(&call, call.refusal ?: on_##name());                       \
    }
#define __CUSIM_OLDER_CALL(name, version, newer) \
    EXPORTED extern __typeof__(name##newer) name __attribute__((alias(#name #newer)));
#include "cusim_host/driver_calls.def"
