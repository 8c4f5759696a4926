// Allocating, freeing and migrating memory in a stream's order. Compiled twice: see per_thread.c.
#include "cudart/mempool.h"
#include "cudart/range.h"

cudaError_t cudaMallocFromPoolAsync(void **pointer, size_t size, cudaMemPool_t pool,
                                    cudaStream_t stream) {
    return api_return(mempool_allocate(pool, size, api_name_stream(stream), pointer));
}

cudaError_t cudaMallocAsync(void **pointer, size_t size, cudaStream_t stream) {
    return cudaMallocFromPoolAsync(pointer, size, mempool_current(api_device_of_stream(stream)),
                                   stream);
}

cudaError_t cudaFreeAsync(void *pointer, cudaStream_t stream) {
    return api_return(mempool_free_in_order(pointer, api_name_stream(stream)));
}

// Managed memory never migrates, and the host may always touch it, so these two only check.

cudaError_t(cudaMemPrefetchAsync)(const void *pointer, size_t size, struct cudaMemLocation location,
                                  unsigned flags, cudaStream_t stream) {
    Stream found;
    cudaError_t error = api_check(!flags && range_is_managed(pointer, size));
    if (!error)
        error = location_check(location);
    return api_return(error ? error : api_find_stream(api_name_stream(stream), &found));
}

cudaError_t cudaStreamAttachMemAsync(cudaStream_t stream, void *pointer, size_t size,
                                     unsigned flags) {
    Stream found;
    cudaError_t error = api_find_stream(api_name_stream(stream), &found)
                            ?: (cudaError_t)stream_refuse_capture(found);
    if (error)
        return api_return(error);
    Allocation allocation;
    bool is_whole = memory_find(pointer, &allocation) && allocation.base == pointer &&
                    memory_type(allocation.kind) == cudaMemoryTypeManaged &&
                    (!size || size == allocation.size);
    bool can_attach = flags == cudaMemAttachGlobal || flags == cudaMemAttachHost ||
                      (flags == cudaMemAttachSingle && found);
    return api_return(api_check(is_whole && can_attach));
}
