// What a call does instead of queueing its work, when stream_is_captured says so.
#ifndef CUSIM_CUDART_GRAPH_CAPTURE_H
#define CUSIM_CUDART_GRAPH_CAPTURE_H

#include "cudart/transfer.h"
#include "sim/host/launch.h"

cudaError_t graph_capture_launch(const LaunchRequest *request, const cudaLaunchConfig_t *config,
                                 const void *stub);

// These copy the command.
cudaError_t graph_capture_copy(Stream stream, const Command *command, Layout to, Layout from,
                               struct cudaExtent extent, enum cudaMemcpyKind kind);
cudaError_t graph_capture_fill(Stream stream, const Command *command, Layout to, uint32_t pattern,
                               struct cudaExtent extent);
cudaError_t graph_capture_host(Stream stream, const Command *command, cudaHostFn_t function,
                               void *data);

// Whose memory a pool has, and who else may use it.
typedef struct PoolReach {
    const Device *device;
    DeviceSet guests;
} PoolReach;

cudaError_t graph_capture_allocation(Stream stream, PoolReach pool, size_t size, void **pointer);
cudaError_t graph_capture_free(Stream stream, void *pointer);

#endif
