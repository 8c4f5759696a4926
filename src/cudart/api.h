// What every part of the runtime API shares. The API only checks arguments and translates them;
// src/sim does the work.
#ifndef CUSIM_CUDART_API_H
#define CUSIM_CUDART_API_H

#include "cuda_runtime_api.h"
#include "sim/device/device.h"
#include "sim/queue/stream.h"

// A return address in the program while this thread is in a call of the driver API, and else null.
const void **api_driver_caller(void);

// For reports, in a function that the program or the driver API calls directly.
#define CALLER (*api_driver_caller() ?: __builtin_return_address(0))

// Every API function returns through this, which makes a failure the thread's last error unless
// the driver API called. `result` is a cudaError_t or a Status.
cudaError_t api_return(unsigned result);

// cudaErrorNoDevice if the environment hides every device. Every call that does work begins with
// it, holding no lock, so it also notes the calling line of Python.
cudaError_t api_check_visible(void);

// The same, but cudaErrorInitializationError until either API has asked that.
cudaError_t api_check_started(void);

// How many devices it leaves. They are numbered in its order, and NVML numbers them as installed.
unsigned api_device_count(void);

// Unless the driver API called: makes the primary context current if the thread has none, and
// holds that context from now on.
void api_bind_context(void);
bool api_holds_primary_context(unsigned device);

// Ends the process under `cusim diff`, whose recorder would not see what the call does.
void api_refuse_if_recorded(const char *feature);

// cuGetProcAddress.
cudaError_t api_find_driver_function(const char *name, void **function, unsigned version,
                                     unsigned long long flags,
                                     enum cudaDriverEntryPointQueryResult *result);

// What most calls check first: that, the device's sticky fault, and then their arguments.
static inline cudaError_t api_check(bool arguments_are_valid) {
    cudaError_t error = api_check_visible();
    api_bind_context();
    if (!error)
        error = (cudaError_t)device_current()->fault;
    return error || arguments_are_valid ? error : cudaErrorInvalidValue;
}

// The same for a call that names a device. These still work after a fault.
static inline cudaError_t api_check_device(int device, bool arguments_are_valid) {
    cudaError_t error = api_check_visible();
    if (error)
        return error;
    if (!arguments_are_valid)
        return cudaErrorInvalidValue;
    return (unsigned)device < api_device_count() ? cudaSuccess : cudaErrorInvalidDevice;
}

// What all devices have in common.
struct cudaDeviceProp device_describe(void);

// What tells them apart, by their installed numbers. That number is also the PCI bus.
typedef struct DeviceUuid {
    cudaUUID_t bytes;
    char text[sizeof "GPU-00000000-0000-0000-0000-000000000000"];
} DeviceUuid;

DeviceUuid device_uuid(unsigned installed);
int device_on_bus(const char *pci_id); // negative if there is none

// Translates cudaStreamLegacy and cudaStreamPerThread, and checks that the stream exists. After a
// fault it still gives the stream, but returns the fault of its device.
cudaError_t api_find_stream(cudaStream_t handle, Stream *stream);

// The same for a kernel, which can only go to a stream of the current device.
cudaError_t api_find_own_stream(cudaStream_t handle, Stream *stream);

// The current one for a default stream, or a bad one.
Device *api_device_of_stream(cudaStream_t handle);

// Says which default stream a null handle means to the function being compiled.
static inline cudaStream_t api_name_stream(cudaStream_t handle) {
#ifdef CUDA_API_PER_THREAD_DEFAULT_STREAM
    return handle ? handle : cudaStreamPerThread;
#else
    return handle;
#endif
}

static inline bool flags_are_within(unsigned flags, unsigned allowed) {
    return (flags & ~allowed) == 0;
}

static inline bool cache_config_is_valid(enum cudaFuncCache config) {
    return (unsigned)config <= cudaFuncCachePreferEqual;
}

static inline bool bank_size_is_valid(enum cudaSharedMemConfig config) {
    return (unsigned)config <= cudaSharedMemBankSizeEightByte;
}

#endif
