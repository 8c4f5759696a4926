// Capturing streams and launching graphs. Compiled twice: see per_thread.c.
#include "cudart/graph_api.h"
#include "cudart/launch.h"
#include "sim/queue/capture.h"
#include "sim/report/output.h"

// On success the caller holds the lock.
static cudaError_t seat_enter(cudaStream_t handle, bool arguments_are_valid, CaptureSeat **seat) {
    Stream stream;
    return api_find_stream(api_name_stream(handle), &stream)
               ?: (cudaError_t)(arguments_are_valid ? stream_enter_seat(stream, seat)
                                                    : STATUS_INVALID_VALUE);
}

#define SEAT_CALL(arguments_are_valid, expression)                   \
    CaptureSeat *seat = NULL;                                        \
    return api_return(seat_enter(stream, arguments_are_valid, &seat) \
                          ?: (cudaError_t)graph_api_leave(expression))

cudaError_t cudaStreamBeginCapture(cudaStream_t stream, enum cudaStreamCaptureMode mode) {
    SEAT_CALL((unsigned)mode <= cudaStreamCaptureModeRelaxed,
              capture_begin(seat, (CaptureMode)mode, NULL, (Dependencies){0}));
}

cudaError_t cudaStreamBeginCaptureToGraph(cudaStream_t stream, cudaGraph_t graph,
                                          const cudaGraphNode_t *after,
                                          const cudaGraphEdgeData *data, size_t count,
                                          enum cudaStreamCaptureMode mode) {
    SEAT_CALL((unsigned)mode <= cudaStreamCaptureModeRelaxed,
              graph_find(graph) ? capture_begin(seat, (CaptureMode)mode, graph_find(graph),
                                                (Dependencies){after, data, count})
                                : STATUS_INVALID_VALUE);
}

cudaError_t cudaStreamEndCapture(cudaStream_t stream, cudaGraph_t *graph) {
    SEAT_CALL(true, capture_end(seat, graph ?: &(cudaGraph_t){NULL}));
}

cudaError_t cudaStreamUpdateCaptureDependencies(cudaStream_t stream, cudaGraphNode_t *after,
                                                const cudaGraphEdgeData *data, size_t count,
                                                unsigned flags) {
    SEAT_CALL(flags <= cudaStreamSetCaptureDependencies,
              !seat->branch ? STATUS_ILLEGAL_STATE
                            : capture_check_use(seat, true)
                  ?: capture_change_frontier(seat->branch, (Dependencies){after, data, count}, flags));
}

static cudaError_t describe_capture(const CaptureSeat *seat, enum cudaStreamCaptureStatus *status,
                                    unsigned long long *id, cudaGraph_t *graph,
                                    const cudaGraphNode_t **after, const cudaGraphEdgeData **data,
                                    size_t *count) {
    if (capture_blocks(seat))
        return cudaErrorStreamCaptureImplicit;
    const Branch *branch = seat->branch;
    *status = !branch                       ? cudaStreamCaptureStatusNone
              : branch->capture->is_invalid ? cudaStreamCaptureStatusInvalidated
                                            : cudaStreamCaptureStatusActive;
    if (*status != cudaStreamCaptureStatusActive)
        return cudaSuccess;
    FOR_EACH_ITEM(each, branch->frontier.data)
        if (after && !data && !edge_data_are_equal(*each, (EdgeData){0}))
            return cudaErrorLossyQuery;
    if (id)
        *id = branch->capture->id;
    if (graph)
        *graph = branch->capture->graph;
    if (after)
        *after = branch->frontier.nodes.items;
    if (data)
        *data = (const cudaGraphEdgeData *)branch->frontier.data.items;
    if (count)
        *count = branch->frontier.nodes.count;
    return cudaSuccess;
}

cudaError_t cudaStreamGetCaptureInfo(cudaStream_t stream, enum cudaStreamCaptureStatus *status,
                                     unsigned long long *id, cudaGraph_t *graph,
                                     const cudaGraphNode_t **after, const cudaGraphEdgeData **data,
                                     size_t *count) {
    SEAT_CALL(status && (after || !data),
              describe_capture(seat, status, id, graph, after, data, count));
}

cudaError_t cudaStreamIsCapturing(cudaStream_t stream, enum cudaStreamCaptureStatus *status) {
    return cudaStreamGetCaptureInfo(stream, status, NULL, NULL, NULL, NULL, NULL);
}

// There is nothing to upload, so it only checks.
cudaError_t cudaGraphUpload(cudaGraphExec_t exec, cudaStream_t stream) {
    SEAT_CALL(true, graph_exec_find(exec) ? capture_check_use(seat, false) : STATUS_INVALID_VALUE);
}

cudaError_t cudaGraphInstantiateWithParams(cudaGraphExec_t *exec, cudaGraph_t graph,
                                           cudaGraphInstantiateParams *params) {
    cudaError_t error =
        params ? graph_instantiate(exec, graph, params) : api_return(cudaErrorInvalidValue);
    if (error || !(params->flags & cudaGraphInstantiateFlagUpload))
        return error;
    error = cudaGraphUpload(*exec, params->uploadStream);
    if (error) {
        cudaGraphExecDestroy(*exec);
        params->result_out = cudaGraphInstantiateError;
    }
    return error;
}

static Status check_loaded(const Operation *operation) {
    return graph_kernel_is_loaded(operation) ? STATUS_OK : STATUS_INVALID_HANDLE;
}

cudaError_t cudaGraphLaunch(cudaGraphExec_t exec, cudaStream_t stream) {
    Stream found;
    cudaError_t error = api_find_stream(api_name_stream(stream), &found);
    if (error)
        return api_return(error);
    device_note_new_work(device_current());
    output_flush();
    return api_return(launch_finish(graph_exec_launch(exec, found, check_loaded), found));
}
