// Memory pools. A pool caches nothing, so that a stale pointer never finds live memory: it only
// counts what was allocated from it. An Allocation's flags hold its pool's number. Pools and
// their memory outlast a reset of the device.
#ifndef CUSIM_CUDART_MEMPOOL_H
#define CUSIM_CUDART_MEMPOOL_H

#include "cudart/api.h"
#include "sim/memory/memory.h"

cudaMemPool_t mempool_current(Device *device);
cudaError_t mempool_allocate(cudaMemPool_t handle, size_t size, cudaStream_t stream,
                             void **pointer);

// For any device memory, from a pool or not.
cudaError_t mempool_free_in_order(void *pointer, cudaStream_t stream);

// Waits for nothing, unless the memory is a graph's.
cudaError_t mempool_free_now(const Allocation *allocation);

#endif
