// What every part of the driver API shares. It stands on the runtime API: the two have the same
// streams, events, pools and kernels, under the same handles.
//
// entries.c makes each exported function from its row in driver_calls.def. That checks what the row
// needs, puts the thread's default stream in the place of a null one, and calls on_NAME.
#ifndef CUSIM_DRIVER_CALL_H
#define CUSIM_DRIVER_CALL_H

// Without this, cuda.h renames each function to its newest version.
#define __CUDA_API_VERSION_INTERNAL
#include "cuda.h"
#include "cudart/services.h"

// Above every toolkit of CUDA 13, since programs refuse a driver that is older than their compiler.
enum { DRIVER_VERSION = 13990 };

// A CUresult, a cudaError_t or a Status. They mostly agree, and entries.c translates the rest.
typedef unsigned Outcome;

#define __CUSIM_DRIVER_CALL(name, suffix, version, needs, ...) \
    Outcome on_##name##suffix(__VA_ARGS__);
#define __CUSIM_ORDERED_CALL(name, suffix, version, twin, twin_version, needs, ...) \
    Outcome on_##name##suffix(__VA_ARGS__);
#define __CUSIM_BARE_CALL(name, version) Outcome on_##name(void);
#include "cusim_host/driver_calls.def"

// What the handle means to the running call. Null stays null unless that is a per-thread form.
CUstream call_name_stream(CUstream stream);

// Ends the process, naming the feature and the program's line.
_Noreturn void call_refuse(const char *feature);

// Whether it is the null handle, CU_STREAM_LEGACY or CU_STREAM_PER_THREAD.
static inline bool stream_is_default(CUstream stream) {
    return (uintptr_t)stream <= (uintptr_t)CU_STREAM_PER_THREAD;
}

static inline void *as_pointer(CUdeviceptr address) {
    return (void *)address; // NOLINT(performance-no-int-to-ptr): it is how the API spells one
}

// For a call whose only result goes through a pointer.
#define ANSWER(out, value) ((out) ? (*(out) = (value), CUDA_SUCCESS) : CUDA_ERROR_INVALID_VALUE)

static inline Outcome check_device(CUdevice device) {
    return (unsigned)device < runtime.api_device_count() ? CUDA_SUCCESS : CUDA_ERROR_INVALID_DEVICE;
}

// The outcome of a call that is made while that device is current, if there is such a device.
#define ON_DEVICE(device, call)                                       \
    (check_device(device) ?: ({                                       \
        ContextId before_ = runtime.device_visit((unsigned)(device)); \
        Outcome outcome_ = (call);                                    \
        *runtime.device_thread_context() = before_;                   \
        outcome_;                                                     \
    }))

#endif
