// Choosing, configuring and resetting devices, and their access to each other.
#include "sim/device/device.h"

#include "cuda_profiler_api.h"
#include "cudart/api.h"
#include "cudart/error.h"
#include "cudart/function.h"
#include "cudart/ipc_event.h"
#include "sim/host/process.h"
#include "sim/memory/memory.h"
#include "sim/queue/capture.h"

enum { MAX_FETCH_GRANULARITY = 128 };

static _Atomic bool holds_primary_context[CUSIM_MAX_DEVICES];

void api_bind_context(void) {
    ContextId *current = device_thread_context();
    if ((*current && !context_is_primary(*current)) || *api_driver_caller())
        return;
    unsigned device = context_device(*current);
    *current = context_primary(device);
    if (!holds_primary_context[device])
        holds_primary_context[device] = true;
}

bool api_holds_primary_context(unsigned device) {
    return holds_primary_context[device];
}

static cudaError_t answer(int *out, int value) {
    if (!out)
        return api_return(cudaErrorInvalidValue);
    *out = value;
    return cudaSuccess;
}

cudaError_t cudaDriverGetVersion(int *version) {
    return answer(version, CUDART_VERSION);
}

cudaError_t cudaRuntimeGetVersion(int *version) {
    return answer(version, CUDART_VERSION);
}

cudaError_t cudaGetDeviceCount(int *count) {
    cudaError_t hidden = api_check_visible(), error = answer(count, (int)api_device_count());
    return error ? error : api_return(hidden);
}

cudaError_t cudaGetDevice(int *device) {
    cudaError_t error = api_check_visible();
    return error ? api_return(error) : answer(device, (int)device_current()->number);
}

cudaError_t cudaSetDevice(int device) {
    cudaError_t error = api_check_device(device, true);
    if (!error) {
        *device_thread_context() = context_primary((unsigned)device);
        api_bind_context();
        device_show_to_debugger(device_current());
    }
    return api_return(error);
}

cudaError_t cudaChooseDevice(int *device, const struct cudaDeviceProp *wanted) {
    return wanted ? cudaGetDevice(device) : api_return(cudaErrorInvalidValue);
}

cudaError_t cudaSetValidDevices(int *devices, int count) {
    cudaError_t error =
        api_check_device(0, (unsigned)count <= api_device_count() && (devices || !count));
    for (int i = 0; !error && i < count; i++)
        error = api_check_device(devices[i], true);
    return error ? api_return(error) : cudaSetDevice(count ? devices[0] : 0);
}

cudaError_t cudaSetDeviceFlags(unsigned flags) {
    unsigned schedule = flags & cudaDeviceScheduleMask;
    bool several_schedules = schedule & (schedule - 1);
    cudaError_t error =
        api_check_device(0, !several_schedules && flags_are_within(flags, cudaDeviceMask));
    if (!error)
        device_current()->settings[SETTING_FLAGS] = flags;
    return api_return(error);
}

cudaError_t cudaGetDeviceFlags(unsigned *flags) {
    cudaError_t error = api_check_device(0, flags);
    if (!error)
        *flags = (unsigned)device_current()->settings[SETTING_FLAGS] | cudaDeviceMapHost;
    return api_return(error);
}

cudaError_t cudaInitDevice(int device, unsigned deviceFlags, unsigned flags) {
    cudaError_t error =
        api_check_device(device, flags_are_within(flags, cudaInitDeviceFlagsAreValid));
    if (error || !flags)
        return api_return(error);
    ContextId before = device_visit((unsigned)device);
    error = cudaSetDeviceFlags(deviceFlags);
    *device_thread_context() = before;
    return error;
}

cudaError_t cudaDeviceSynchronize(void) {
    cudaError_t error = api_check_visible();
    api_bind_context();
    return api_return(error ? error
                            : (cudaError_t)(capture_check_device(device_current())
                                                ?: stream_synchronize_all(device_current())));
}

cudaError_t cudaDeviceReset(void) {
    if (api_check_visible())
        return api_return(cudaErrorNoDevice);
    Device *device = device_current();
    Status waited = stream_synchronize_all(device);
    if (waited == STATUS_NOT_PERMITTED || waited == STATUS_FORKED)
        return api_return(waited);
    if (waited) {
        device->cleared_by = CALLER;
        device->cleared_fault = waited;
    }
    process_reset_device(device);
    ipc_events_reset(device);
    error_reset();
    function_forget(NULL);
    return cudaSuccess;
}

// ---- Limits and caches ----

static cudaError_t limit_find(enum cudaLimit limit, bool valid, DeviceSetting *setting) {
    static const DeviceSetting settings[] = {
        [cudaLimitStackSize] = LIMIT_STACK,
        [cudaLimitPrintfFifoSize] = LIMIT_PRINTF_BUFFER,
        [cudaLimitMallocHeapSize] = LIMIT_HEAP,
        [cudaLimitDevRuntimeSyncDepth] = SETTING_SYNC_DEPTH,
        [cudaLimitDevRuntimePendingLaunchCount] = SETTING_PENDING_LAUNCHES,
        [cudaLimitMaxL2FetchGranularity] = SETTING_FETCH_GRANULARITY,
        [cudaLimitPersistingL2CacheSize] = SETTING_PERSISTING_CACHE,
    };
    bool known = (size_t)limit < sizeof settings / sizeof *settings &&
                 (limit != cudaLimitDevRuntimeSyncDepth ||
                  device_architecture(device_current()).version < 90);
    *setting = known ? settings[limit] : SETTING_COUNT;
    cudaError_t error = api_check(valid);
    return error || known ? error : cudaErrorUnsupportedLimit;
}

cudaError_t cudaDeviceGetLimit(size_t *value, enum cudaLimit limit) {
    DeviceSetting setting;
    cudaError_t error = limit_find(limit, value, &setting);
    if (!error)
        *value = device_current()->settings[setting];
    return api_return(error);
}

cudaError_t cudaDeviceSetLimit(enum cudaLimit limit, size_t value) {
    DeviceSetting setting;
    cudaError_t error = limit_find(
        limit, limit != cudaLimitMaxL2FetchGranularity || value <= MAX_FETCH_GRANULARITY, &setting);
    if (error)
        return api_return(error);
    size_t most_persisting = (size_t)device_describe().persistingL2CacheMaxSize;
    if (setting == SETTING_PERSISTING_CACHE && value > most_persisting)
        value = most_persisting;
    return api_return(device_set(device_current(), setting, value));
}

cudaError_t cudaDeviceGetCacheConfig(enum cudaFuncCache *config) {
    cudaError_t error = api_check(config);
    if (!error)
        *config = device_current()->settings[SETTING_CACHE_CONFIG];
    return api_return(error);
}

cudaError_t cudaDeviceSetCacheConfig(enum cudaFuncCache config) {
    cudaError_t error = api_check(cache_config_is_valid(config));
    if (!error)
        device_current()->settings[SETTING_CACHE_CONFIG] = config;
    return api_return(error);
}

// The bank size is fixed, as on every GPU that CUDA 13 supports.
cudaError_t cudaDeviceGetSharedMemConfig(enum cudaSharedMemConfig *config) {
    cudaError_t error = api_check(config);
    if (!error)
        *config = cudaSharedMemBankSizeFourByte;
    return api_return(error);
}

cudaError_t cudaDeviceSetSharedMemConfig(enum cudaSharedMemConfig config) {
    return api_return(api_check(bank_size_is_valid(config)));
}

cudaError_t cudaCtxResetPersistingL2Cache(void) {
    return api_return(api_check(true));
}

cudaError_t cudaProfilerStart(void) {
    return cudaSuccess;
}

cudaError_t cudaProfilerStop(void) {
    return cudaSuccess;
}

// ---- Peers. Each device is one of every other, but not its own. ----

cudaError_t cudaDeviceCanAccessPeer(int *canAccess, int device, int peer) {
    cudaError_t error = api_check_device(device, canAccess) ?: api_check_device(peer, true);
    return error ? api_return(error) : answer(canAccess, device != peer);
}

cudaError_t cudaDeviceEnablePeerAccess(int peer, unsigned flags) {
    cudaError_t error = api_check(!flags) ?: api_check_device(peer, true);
    if (!error && device_at((unsigned)peer) == device_current())
        error = cudaErrorInvalidDevice;
    if (!error && memory_open_to(device_at((unsigned)peer), NO_POOL, device_current(), true))
        error = cudaErrorPeerAccessAlreadyEnabled;
    return api_return(error);
}

// Kernels that were launched with the access keep it.
cudaError_t cudaDeviceDisablePeerAccess(int peer) {
    cudaError_t error = api_check_device(peer, true) ?: cudaDeviceSynchronize();
    if (!error && (device_at((unsigned)peer) == device_current() ||
                   !memory_open_to(device_at((unsigned)peer), NO_POOL, device_current(), false)))
        error = cudaErrorPeerAccessNotEnabled;
    return api_return(error);
}

cudaError_t cudaDeviceGetP2PAttribute(int *value, enum cudaDeviceP2PAttr attr, int device,
                                      int peer) {
    cudaError_t error = api_check_device(device, value) ?: api_check_device(peer, true);
    if (error || device == peer)
        return api_return(error ?: cudaErrorInvalidDevice);
    if (attr < cudaDevP2PAttrPerformanceRank ||
        attr > cudaDevP2PAttrOnlyPartialNativeAtomicSupported)
        return api_return(cudaErrorInvalidValue);
    return answer(value, attr != cudaDevP2PAttrPerformanceRank &&
                             attr != cudaDevP2PAttrOnlyPartialNativeAtomicSupported);
}
