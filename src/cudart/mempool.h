// Memory pools. A pool caches nothing, so that a stale pointer never finds live memory: it only
// counts what was allocated from it. An Allocation's flags hold its pool's number. Pools and
// their memory outlast a reset of the device.
#ifndef CUSIM_CUDART_MEMPOOL_H
#define CUSIM_CUDART_MEMPOOL_H

#include "cudart/api.h"
#include "sim/memory/memory.h"

// A shareable pool has a token, by which other processes know it.
typedef struct PoolIdentity {
    Device *device;
    uint64_t token;
    bool is_imported;
} PoolIdentity;

cudaMemPool_t mempool_create(PoolIdentity identity, size_t max_size);
cudaError_t mempool_identify(cudaMemPool_t handle, PoolIdentity *identity);

// Null if it is from none.
static inline cudaMemPool_t mempool_of(const Allocation *allocation) {
    return (cudaMemPool_t)(uintptr_t)(allocation->kind == MEMORY_DEVICE ? allocation->flags
                                                                        : NO_POOL);
}

cudaMemPool_t mempool_current(Device *device);
cudaError_t mempool_allocate(cudaMemPool_t handle, size_t size, cudaStream_t stream,
                             void **pointer);

// For any device memory, from a pool or not.
cudaError_t mempool_free_in_order(void *pointer, cudaStream_t stream);

// Waits for nothing, unless the memory is a graph's.
cudaError_t mempool_free_now(const Allocation *allocation);

#endif
