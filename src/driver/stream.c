// Streams and events.
#include "driver/context.h"

Outcome on_cuStreamCreate(CUstream *stream, unsigned flags) {
    return runtime.cudaStreamCreateWithPriority(stream, flags, 0);
}

Outcome on_cuStreamCreateWithPriority(CUstream *stream, unsigned flags, int priority) {
    return runtime.cudaStreamCreateWithPriority(stream, flags, priority);
}

Outcome on_cuStreamDestroy_v2(CUstream stream) {
    return runtime.cudaStreamDestroy(stream);
}

Outcome on_cuStreamGetPriority(CUstream stream, int *priority) {
    return runtime.cudaStreamGetPriority(stream, priority);
}

Outcome on_cuStreamGetFlags(CUstream stream, unsigned *flags) {
    return runtime.cudaStreamGetFlags(stream, flags);
}

Outcome on_cuStreamGetDevice(CUstream stream, CUdevice *device) {
    return runtime.cudaStreamGetDevice(stream, device);
}

Outcome on_cuStreamGetId(CUstream stream, unsigned long long *id) {
    return runtime.cudaStreamGetId(stream, id);
}

Outcome on_cuStreamGetCtx(CUstream stream, CUcontext *context) {
    if (stream_is_default(stream))
        return on_cuCtxGetCurrent(context);
    StreamTraits traits;
    return runtime.stream_traits((Stream)stream, &traits)
               ?: ANSWER(context, context_handle(traits.context));
}

Outcome on_cuStreamGetCtx_v2(CUstream stream, CUcontext *context, CUgreenCtx *green) {
    if (green)
        *green = NULL;
    return on_cuStreamGetCtx(stream, context);
}

Outcome on_cuStreamSetAttribute(CUstream stream, CUstreamAttrID attribute,
                                const CUstreamAttrValue *value) {
    return runtime.cudaStreamSetAttribute(stream, (cudaStreamAttrID)attribute,
                                          (const cudaStreamAttrValue *)value);
}

Outcome on_cuStreamQuery(CUstream stream) {
    return runtime.cudaStreamQuery(stream);
}

Outcome on_cuStreamSynchronize(CUstream stream) {
    return runtime.cudaStreamSynchronize(stream);
}

Outcome on_cuStreamWaitEvent(CUstream stream, CUevent event, unsigned flags) {
    return runtime.cudaStreamWaitEvent(stream, event, flags);
}

// A fault has the same code in both APIs.
Outcome on_cuStreamAddCallback(CUstream stream, CUstreamCallback callback, void *data,
                               unsigned flags) {
    return runtime.cudaStreamAddCallback(stream, (cudaStreamCallback_t)callback, data, flags);
}

Outcome on_cuLaunchHostFunc(CUstream stream, CUhostFn function, void *data) {
    return runtime.cudaLaunchHostFunc(stream, function, data);
}

Outcome on_cuThreadExchangeStreamCaptureMode(CUstreamCaptureMode *mode) {
    return runtime.cudaThreadExchangeStreamCaptureMode((enum cudaStreamCaptureMode *)mode);
}

Outcome on_cuEventCreate(CUevent *event, unsigned flags) {
    return runtime.cudaEventCreateWithFlags(event, flags);
}

Outcome on_cuEventDestroy_v2(CUevent event) {
    return runtime.cudaEventDestroy(event);
}

Outcome on_cuEventRecord(CUevent event, CUstream stream) {
    return runtime.cudaEventRecordWithFlags(event, stream, CU_EVENT_RECORD_DEFAULT);
}

Outcome on_cuEventRecordWithFlags(CUevent event, CUstream stream, unsigned flags) {
    return runtime.cudaEventRecordWithFlags(event, stream, flags);
}

Outcome on_cuEventQuery(CUevent event) {
    return runtime.cudaEventQuery(event);
}

Outcome on_cuEventSynchronize(CUevent event) {
    return runtime.cudaEventSynchronize(event);
}

Outcome on_cuEventElapsedTime_v2(float *milliseconds, CUevent start, CUevent end) {
    return runtime.cudaEventElapsedTime(milliseconds, start, end);
}
