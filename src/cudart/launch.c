#include "cudart/launch.h"

#include "cudart/function.h"
#include "cudart/graph_capture.h"
#include "sim/host/launch.h"
#include "sim/report/report.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

// Configurations nest when a launch's argument itself launches a kernel. One stays behind when an
// argument throws, so the stack is a ring that forgets the oldest.
enum { MAX_NESTED_LAUNCHES = 32 };

typedef struct Pushed {
    cudaLaunchConfig_t config;
    const void *caller;
} Pushed;

// The ring is on the heap, since a library that dlopen loads has little room for thread-locals.
static _Thread_local struct {
    Pushed *ring;
    unsigned top, count;
    const void *popped_caller; // the line of the <<<...>>>; the stub's own is no use in a report
} pending;

static pthread_key_t ring_key;

static void ring_free(void *ring) {
    free(ring);
    pending.ring = NULL;
    pending.count = 0;
}

static void ring_create_key(void) {
    pthread_key_create(&ring_key, ring_free);
}

void launch_push(const cudaLaunchConfig_t *config, const void *caller) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    if (!pending.ring) {
        pending.ring = report_unless_allocated(calloc(MAX_NESTED_LAUNCHES, sizeof(Pushed)));
        pthread_once(&once, ring_create_key);
        pthread_setspecific(ring_key, pending.ring);
    }
    pending.ring[pending.top++ % MAX_NESTED_LAUNCHES] = (Pushed){*config, caller};
    if (pending.count < MAX_NESTED_LAUNCHES)
        pending.count++;
}

cudaError_t __cudaPopCallConfiguration(dim3 *grid, dim3 *block, size_t *sharedBytes, void *stream) {
    // The stub launches whatever this returns, so a failure must leave a launch that is refused.
    Pushed popped = {0};
    bool has_one = pending.count > 0;
    if (has_one) {
        popped = pending.ring[--pending.top % MAX_NESTED_LAUNCHES];
        pending.count--;
    }
    *grid = popped.config.gridDim;
    *block = popped.config.blockDim;
    *sharedBytes = popped.config.dynamicSmemBytes;
    *(cudaStream_t *)stream = popped.config.stream;
    pending.popped_caller = popped.caller;
    return api_return(has_one ? cudaSuccess : cudaErrorMissingConfiguration);
}

static bool launches_block;

static void read_launch_blocking(void) {
    const char *value = getenv("CUDA_LAUNCH_BLOCKING");
    launches_block = value && strcmp(value, "1") == 0;
}

cudaError_t launch_finish(unsigned result, Stream stream) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, read_launch_blocking);
    return result || !launches_block || stream_is_captured(stream)
               ? result
               : (unsigned)stream_synchronize(stream);
}

static cudaError_t attribute_apply(const cudaLaunchAttribute *attribute, LaunchRequest *request) {
    const cudaLaunchAttributeValue *value = &attribute->val;
    switch (attribute->id) {
    case cudaLaunchAttributeCooperative:
        request->cooperative = value->cooperative;
        return cudaSuccess;
    case cudaLaunchAttributeProgrammaticStreamSerialization:
        request->is_dependent = value->programmaticStreamSerializationAllowed;
        return cudaSuccess;
    case cudaLaunchAttributeClusterDimension:  // see function_choose_cluster
    case cudaLaunchAttributeProgrammaticEvent: // and record_events
    case cudaLaunchAttributeLaunchCompletionEvent:
        return cudaSuccess;
    case cudaLaunchAttributeDeviceUpdatableKernelNode:
        if (!stream_is_captured(request->stream))
            return cudaErrorInvalidValue;
        if (value->deviceUpdatableKernelNode.deviceUpdatable)
            report_unsupported(request->caller, "launching and updating graphs from kernels "
                                                "(cudaLaunchAttributeDeviceUpdatableKernelNode)");
        return cudaSuccess;
    // These permit or prefer something, and a GPU too is free not to do it.
    case cudaLaunchAttributeIgnore:
    case cudaLaunchAttributeAccessPolicyWindow:
    case cudaLaunchAttributeClusterSchedulingPolicyPreference:
    case cudaLaunchAttributePriority:
    case cudaLaunchAttributeMemSyncDomainMap:
    case cudaLaunchAttributeMemSyncDomain:
    case cudaLaunchAttributePreferredClusterDimension:
    case cudaLaunchAttributePreferredSharedMemoryCarveout:
    case cudaLaunchAttributeNvlinkUtilCentricScheduling:
        return cudaSuccess;
    default:
        return cudaErrorInvalidValue;
    }
}

// An event that a running kernel triggers may fire as late as the kernel's end.
static cudaError_t record_events(const cudaLaunchConfig_t *config, Stream stream) {
    Status status = STATUS_OK;
    for (unsigned i = 0; !status && i < config->numAttrs; i++) {
        const cudaLaunchAttribute *attribute = &config->attrs[i];
        if (attribute->id == cudaLaunchAttributeProgrammaticEvent)
            status = event_record((Event)attribute->val.programmaticEvent.event, stream);
        else if (attribute->id == cudaLaunchAttributeLaunchCompletionEvent)
            status = event_record((Event)attribute->val.launchCompletionEvent.event, stream);
    }
    return (cudaError_t)status;
}

cudaError_t launch_configured(const cudaLaunchConfig_t *config, const void *stub, void **arguments,
                              const void *caller) {
    if (pending.popped_caller)
        caller = pending.popped_caller;
    pending.popped_caller = NULL;

    Function function;
    cudaError_t error = function_find(stub, config->attrs || !config->numAttrs, &function);
    if (error)
        return error;
    if (config->dynamicSmemBytes > function.max_dynamic_shared)
        return cudaErrorInvalidValue;
    LaunchRequest request = {
        .kernel = function.kernel,
        .grid = {config->gridDim.x, config->gridDim.y, config->gridDim.z},
        .block = {config->blockDim.x, config->blockDim.y, config->blockDim.z},
        .dynamic_shared = config->dynamicSmemBytes,
        .dynamic_shared_limit = function.max_dynamic_shared,
        .allows_large_cluster = function.allows_large_cluster,
        .arguments = arguments,
        .caller = caller,
    };
    if (!function_choose_cluster(&function, config, &request.cluster))
        return cudaErrorInvalidClusterSize;
    error = api_find_own_stream(config->stream, &request.stream);
    for (unsigned i = 0; !error && i < config->numAttrs; i++)
        error = attribute_apply(&config->attrs[i], &request);
    if (!error)
        error = stream_is_captured(request.stream) ? graph_capture_launch(&request, config, stub)
                                                   : (cudaError_t)launch_submit(&request);
    if (!error)
        error = record_events(config, request.stream);
    // As reported of CUDA 13 on GPUs, though its header still describes the older code.
    if (error == cudaErrorInvalidConfiguration)
        error = cudaErrorInvalidValue;
    return launch_finish(error, request.stream);
}
