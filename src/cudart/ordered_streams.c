// Waiting for streams, and queueing events and callbacks. Compiled twice: see per_thread.c.
#include "cudart/graph_capture.h"
#include "cudart/ipc_event.h"
#include "sim/queue/capture.h"
#include "sim/report/output.h"

#include <stdint.h>

static cudaError_t find_stream(cudaStream_t handle, bool arguments_are_valid, Stream *stream) {
    cudaError_t error = api_find_stream(api_name_stream(handle), stream);
    return error || arguments_are_valid ? error : cudaErrorInvalidValue;
}

cudaError_t cudaStreamGetId(cudaStream_t stream, unsigned long long *id) {
    Stream found;
    cudaError_t error = find_stream(stream, id, &found);
    if (!error)
        *id = found ? (uintptr_t)found : (uintptr_t)cudaStreamLegacy;
    return api_return(error);
}

// The legacy stream has an error of its own for a capture that it conflicts with.
static Status check_wait(Stream stream) {
    return stream && !stream_is_captured(stream) ? capture_check_unsafe() : STATUS_OK;
}

cudaError_t cudaStreamQuery(cudaStream_t stream) {
    Stream found;
    cudaError_t error = find_stream(stream, true, &found);
    return api_return(error ? error : (cudaError_t)(check_wait(found) ?: stream_query(found)));
}

cudaError_t cudaStreamSynchronize(cudaStream_t stream) {
    Stream found;
    cudaError_t error = find_stream(stream, true, &found);
    // Even after a fault, it waits for callbacks and prints what kernels printed.
    if (error && error != (cudaError_t)api_device_of_stream(stream)->fault)
        return api_return(error);
    return api_return(check_wait(found) ?: stream_synchronize(found));
}

static cudaError_t capture_external(Stream stream, Event event, bool records) {
    ipc_event_refuse_in_graph(event);
    return (cudaError_t)stream_capture_event(stream, event, records);
}

cudaError_t cudaStreamWaitEvent(cudaStream_t stream, cudaEvent_t event, unsigned flags) {
    Stream found;
    cudaError_t error = find_stream(stream, flags <= cudaEventWaitExternal, &found);
    if (error || flags)
        return api_return(error ?: capture_external(found, (Event)event, false));
    return api_return(stream_wait_event(found, (Event)event)
                          ?: ipc_event_await_in(found, (Event)event));
}

cudaError_t cudaEventRecordWithFlags(cudaEvent_t event, cudaStream_t stream, unsigned flags) {
    Stream found;
    cudaError_t error = find_stream(stream, flags <= cudaEventRecordExternal, &found);
    if (error || flags)
        return api_return(error ?: capture_external(found, (Event)event, true));
    return api_return(event_record((Event)event, found) ?: ipc_event_record((Event)event, found));
}

cudaError_t cudaEventRecord(cudaEvent_t event, cudaStream_t stream) {
    return cudaEventRecordWithFlags(event, stream, cudaEventRecordDefault);
}

// It has one of the two functions.
typedef struct Callback {
    Command command;
    cudaStreamCallback_t told_of_faults;
    cudaHostFn_t skipped_on_faults;
    cudaStream_t stream;
    void *user_data;
} Callback;

static void callback_run(const Command *command, Device *device) {
    const Callback *callback = (const Callback *)command;
    Status fault = device->fault;
    output_flush();
    if (callback->told_of_faults)
        callback->told_of_faults(callback->stream, (cudaError_t)fault, callback->user_data);
    else if (!fault)
        callback->skipped_on_faults(callback->user_data);
}

static cudaError_t callback_queue(Callback callback, bool arguments_are_valid) {
    Stream found;
    cudaError_t error = find_stream(callback.stream, arguments_are_valid, &found);
    callback.command = (Command){COMMAND_HOST_FUNCTION, sizeof callback, callback_run};
    if (!error && callback.skipped_on_faults && stream_is_captured(found))
        return api_return(graph_capture_host(found, &callback.command, callback.skipped_on_faults,
                                             callback.user_data));
    return api_return(
        error ? error : (cudaError_t)stream_submit(found, command_copy(&callback.command, 0)));
}

cudaError_t cudaStreamAddCallback(cudaStream_t stream, cudaStreamCallback_t callback,
                                  void *userData, unsigned flags) {
    return callback_queue((Callback){{0}, callback, NULL, stream, userData}, callback && !flags);
}

cudaError_t cudaLaunchHostFunc(cudaStream_t stream, cudaHostFn_t function, void *userData) {
    return callback_queue((Callback){{0}, NULL, function, stream, userData}, function);
}
