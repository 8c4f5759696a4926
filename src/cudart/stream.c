// Creating and describing streams.
#include "cudart/api.h"
#include "sim/queue/capture.h"

#include <pthread.h>

// The range that GPUs of compute capability 9.0 report.
enum { LEAST_PRIORITY = 0, GREATEST_PRIORITY = -5 };

static pthread_key_t own_stream_key;
static int own_stream_key_error;

// The key's value is an array, with a stream or null for each device.
static void own_stream_destroy(void *streams) {
    for (Stream *stream = streams; stream < (Stream *)streams + CUSIM_MAX_DEVICES; stream++)
        stream_destroy(*stream);
    free(streams);
}

static void own_stream_create_key(void) {
    own_stream_key_error = pthread_key_create(&own_stream_key, own_stream_destroy);
}

// The calling thread's default stream: made on first use, and again after a reset.
static Status own_stream_find(Stream *stream) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, own_stream_create_key);
    if (own_stream_key_error)
        return STATUS_OUT_OF_MEMORY;
    Stream *streams = pthread_getspecific(own_stream_key);
    if (!streams) {
        streams = calloc(CUSIM_MAX_DEVICES, sizeof(Stream));
        if (!streams || pthread_setspecific(own_stream_key, streams)) {
            free(streams);
            return STATUS_OUT_OF_MEMORY;
        }
    }
    Stream *own = &streams[device_current()->number];
    Status status = *own && stream_traits(*own, &(StreamTraits){0}) == STATUS_OK
                        ? STATUS_OK
                        : stream_create(device_current(), (StreamTraits){0}, own);
    *stream = *own;
    return status;
}

cudaError_t api_find_stream(cudaStream_t handle, Stream *stream) {
    *stream = handle == cudaStreamLegacy ? NULL : (Stream)handle;
    if (api_check_visible())
        return cudaErrorNoDevice;
    api_bind_context();
    Status status = STATUS_OK;
    StreamTraits traits = {.device = device_current()};
    if (handle == cudaStreamPerThread)
        status = own_stream_find(stream);
    else if (*stream)
        status = stream_traits(*stream, &traits);
    return (cudaError_t)(status ? status : traits.device->fault);
}

Device *api_device_of_stream(cudaStream_t handle) {
    StreamTraits traits = {.device = device_current()};
    if (handle && devices_are_several())
        stream_traits((Stream)handle, &traits);
    return traits.device;
}

cudaError_t api_find_own_stream(cudaStream_t handle, Stream *stream) {
    cudaError_t error = api_find_stream(handle, stream);
    return api_device_of_stream(handle) == device_current() ? error
                                                            : cudaErrorInvalidResourceHandle;
}

cudaError_t cudaStreamCreateWithPriority(cudaStream_t *stream, unsigned flags, int priority) {
    cudaError_t error = api_check(stream && flags_are_within(flags, cudaStreamNonBlocking));
    if (error)
        return api_return(error);
    if (priority > LEAST_PRIORITY)
        priority = LEAST_PRIORITY;
    if (priority < GREATEST_PRIORITY)
        priority = GREATEST_PRIORITY;
    Stream made;
    Status status =
        stream_create(device_current(),
                      (StreamTraits){flags, priority, .context = *device_thread_context()}, &made);
    if (!status)
        *stream = (cudaStream_t)made;
    return api_return(status);
}

cudaError_t cudaStreamCreateWithFlags(cudaStream_t *stream, unsigned flags) {
    return cudaStreamCreateWithPriority(stream, flags, LEAST_PRIORITY);
}

cudaError_t cudaStreamCreate(cudaStream_t *stream) {
    return cudaStreamCreateWithFlags(stream, cudaStreamDefault);
}

cudaError_t cudaStreamDestroy(cudaStream_t stream) {
    if (!stream || stream == cudaStreamLegacy || stream == cudaStreamPerThread)
        return api_return(cudaErrorInvalidResourceHandle);
    return api_return(stream_destroy((Stream)stream));
}

cudaError_t cudaDeviceGetStreamPriorityRange(int *least, int *greatest) {
    if (api_check_visible())
        return api_return(cudaErrorNoDevice);
    if (least)
        *least = LEAST_PRIORITY;
    if (greatest)
        *greatest = GREATEST_PRIORITY;
    return cudaSuccess;
}

static cudaError_t stream_describe(cudaStream_t handle, bool valid, StreamTraits *traits) {
    *traits = (StreamTraits){0};
    Stream stream = NULL;
    cudaError_t error = valid ? api_find_stream(handle, &stream) : cudaErrorInvalidValue;
    return error || !stream ? error : (cudaError_t)stream_traits(stream, traits);
}

cudaError_t cudaStreamGetPriority(cudaStream_t stream, int *priority) {
    StreamTraits traits;
    cudaError_t error = stream_describe(stream, priority, &traits);
    if (!error)
        *priority = traits.priority;
    return api_return(error);
}

cudaError_t cudaStreamGetFlags(cudaStream_t stream, unsigned *flags) {
    StreamTraits traits;
    cudaError_t error = stream_describe(stream, flags, &traits);
    if (!error)
        *flags = traits.non_blocking ? cudaStreamNonBlocking : cudaStreamDefault;
    return api_return(error);
}

cudaError_t cudaStreamGetDevice(cudaStream_t stream, int *device) {
    StreamTraits traits;
    cudaError_t error = stream_describe(stream, device, &traits);
    if (!error)
        *device = (int)api_device_of_stream(stream)->number;
    return api_return(error);
}

// Each of these attributes tunes a GPU and changes no result.
cudaError_t cudaStreamSetAttribute(cudaStream_t stream, cudaStreamAttrID attr,
                                   const cudaStreamAttrValue *value) {
    bool known = attr == cudaStreamAttributeAccessPolicyWindow ||
                 attr == cudaStreamAttributeSynchronizationPolicy ||
                 attr == cudaStreamAttributeMemSyncDomain ||
                 attr == cudaStreamAttributeMemSyncDomainMap || attr == cudaStreamAttributePriority;
    StreamTraits traits;
    return api_return(stream_describe(stream, value && known, &traits));
}

cudaError_t cudaThreadExchangeStreamCaptureMode(enum cudaStreamCaptureMode *mode) {
    if (!mode || (unsigned)*mode > cudaStreamCaptureModeRelaxed)
        return api_return(cudaErrorInvalidValue);
    CaptureMode previous = *capture_thread_mode();
    *capture_thread_mode() = (CaptureMode)*mode;
    *mode = (enum cudaStreamCaptureMode)previous;
    return cudaSuccess;
}
