// Events. Recording one and waiting for one in a stream are in ordered_streams.c.
#include "cudart/ipc_event.h"

cudaError_t cudaEventCreateWithFlags(cudaEvent_t *event, unsigned flags) {
    unsigned allowed = cudaEventBlockingSync | cudaEventDisableTiming | cudaEventInterprocess;
    bool timed = !(flags & cudaEventDisableTiming);
    cudaError_t error = api_check(event && flags_are_within(flags, allowed) &&
                                  !(timed && (flags & cudaEventInterprocess)));
    if (error)
        return api_return(error);
    Event made;
    Status status = event_create(timed, &made);
    if (!status && (flags & cudaEventInterprocess))
        status = ipc_event_create(made);
    if (!status)
        *event = (cudaEvent_t)made;
    return api_return(status);
}

cudaError_t cudaEventCreate(cudaEvent_t *event) {
    return cudaEventCreateWithFlags(event, cudaEventDefault);
}

cudaError_t cudaEventDestroy(cudaEvent_t event) {
    ipc_event_destroy((Event)event);
    return api_return(event_destroy((Event)event));
}

cudaError_t cudaEventQuery(cudaEvent_t event) {
    cudaError_t error = api_check(true);
    return api_return(
        error ? error : (cudaError_t)(event_query((Event)event) ?: ipc_event_query((Event)event)));
}

cudaError_t cudaEventSynchronize(cudaEvent_t event) {
    return api_return(event_synchronize((Event)event) ?: ipc_event_synchronize((Event)event));
}

cudaError_t cudaEventElapsedTime(float *milliseconds, cudaEvent_t start, cudaEvent_t end) {
    cudaError_t error = api_check(milliseconds);
    return api_return(error ? error
                            : (cudaError_t)event_elapsed((Event)start, (Event)end, milliseconds));
}
