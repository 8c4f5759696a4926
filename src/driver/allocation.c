// Allocating, registering, describing and freeing memory, and pools.
#include "driver/context.h"

#define AS_RESULT(address) ((void **)(address))

static struct cudaMemLocation location_of(CUmemLocation location) {
    return (struct cudaMemLocation){(enum cudaMemLocationType)location.type, location.id};
}

// As the forms before CUDA 12.2 name a place.
static CUmemLocation location_of_device(CUdevice device) {
    return device == CU_DEVICE_CPU ? (CUmemLocation){CU_MEM_LOCATION_TYPE_HOST, 0}
                                   : (CUmemLocation){CU_MEM_LOCATION_TYPE_DEVICE, device};
}

Outcome on_cuMemGetInfo_v2(size_t *available, size_t *total) {
    return runtime.cudaMemGetInfo(available, total);
}

Outcome on_cuMemAlloc_v2(CUdeviceptr *address, size_t size) {
    return size ? (Outcome)runtime.cudaMalloc(AS_RESULT(address), size) : CUDA_ERROR_INVALID_VALUE;
}

Outcome on_cuMemAllocPitch_v2(CUdeviceptr *address, size_t *pitch, size_t width, size_t height,
                              unsigned element_size) {
    if (!width || !height || (element_size != 4 && element_size != 8 && element_size != 16))
        return CUDA_ERROR_INVALID_VALUE;
    return runtime.cudaMallocPitch(AS_RESULT(address), pitch, width, height);
}

Outcome on_cuMemAllocManaged(CUdeviceptr *address, size_t size, unsigned flags) {
    return size ? (Outcome)runtime.cudaMallocManaged(AS_RESULT(address), size, flags)
                : CUDA_ERROR_INVALID_VALUE;
}

Outcome on_cuMemFree_v2(CUdeviceptr address) {
    return runtime.cudaFree(as_pointer(address));
}

Outcome on_cuMemAdvise_v2(CUdeviceptr address, size_t size, CUmem_advise advice,
                          CUmemLocation location) {
    return (runtime.cudaMemAdvise)(as_pointer(address), size, (enum cudaMemoryAdvise)advice,
                                   location_of(location));
}

Outcome on_cuMemAdvise(CUdeviceptr address, size_t size, CUmem_advise advice, CUdevice device) {
    return on_cuMemAdvise_v2(address, size, advice, location_of_device(device));
}

Outcome on_cuMemPrefetchAsync_v2(CUdeviceptr address, size_t size, CUmemLocation location,
                                 unsigned flags, CUstream stream) {
    return (runtime.cudaMemPrefetchAsync)(as_pointer(address), size, location_of(location), flags,
                                          stream);
}

Outcome on_cuMemPrefetchAsync(CUdeviceptr address, size_t size, CUdevice device, CUstream stream) {
    return on_cuMemPrefetchAsync_v2(address, size, location_of_device(device), 0, stream);
}

Outcome on_cuStreamAttachMemAsync(CUstream stream, CUdeviceptr address, size_t size,
                                  unsigned flags) {
    return runtime.cudaStreamAttachMemAsync(stream, as_pointer(address), size, flags);
}

// ---- Page-locked host memory ----

Outcome on_cuMemAllocHost_v2(void **pointer, size_t size) {
    return runtime.cudaHostAlloc(pointer, size, 0);
}

Outcome on_cuMemHostAlloc(void **pointer, size_t size, unsigned flags) {
    return runtime.cudaHostAlloc(pointer, size, flags);
}

Outcome on_cuMemFreeHost(void *pointer) {
    return runtime.cudaFreeHost(pointer);
}

Outcome on_cuMemHostRegister_v2(void *pointer, size_t size, unsigned flags) {
    return runtime.cudaHostRegister(pointer, size, flags);
}

Outcome on_cuMemHostUnregister(void *pointer) {
    return runtime.cudaHostUnregister(pointer);
}

Outcome on_cuMemHostGetDevicePointer_v2(CUdeviceptr *address, void *pointer, unsigned flags) {
    return runtime.cudaHostGetDevicePointer(AS_RESULT(address), pointer, flags);
}

Outcome on_cuMemHostGetFlags(unsigned *flags, void *pointer) {
    return runtime.cudaHostGetFlags(flags, pointer);
}

// ---- Pools ----

Outcome on_cuMemAllocAsync(CUdeviceptr *address, size_t size, CUstream stream) {
    return runtime.cudaMallocAsync(AS_RESULT(address), size, stream);
}

Outcome on_cuMemAllocFromPoolAsync(CUdeviceptr *address, size_t size, CUmemoryPool pool,
                                   CUstream stream) {
    return runtime.cudaMallocFromPoolAsync(AS_RESULT(address), size, pool, stream);
}

Outcome on_cuMemFreeAsync(CUdeviceptr address, CUstream stream) {
    return runtime.cudaFreeAsync(as_pointer(address), stream);
}

Outcome on_cuDeviceGetDefaultMemPool(CUmemoryPool *pool, CUdevice device) {
    return runtime.cudaDeviceGetDefaultMemPool(pool, device);
}

Outcome on_cuDeviceGetMemPool(CUmemoryPool *pool, CUdevice device) {
    return runtime.cudaDeviceGetMemPool(pool, device);
}

Outcome on_cuDeviceSetMemPool(CUdevice device, CUmemoryPool pool) {
    return runtime.cudaDeviceSetMemPool(device, pool);
}

static Outcome check_pool_kind(const CUmemLocation *location, CUmemAllocationType type) {
    if (!location ||
        (type != CU_MEM_ALLOCATION_TYPE_PINNED && type != CU_MEM_ALLOCATION_TYPE_MANAGED))
        return CUDA_ERROR_INVALID_VALUE;
    if (location->type != CU_MEM_LOCATION_TYPE_DEVICE || type != CU_MEM_ALLOCATION_TYPE_PINNED)
        call_refuse("pools of host or managed memory");
    return CUDA_SUCCESS;
}

Outcome on_cuMemGetDefaultMemPool(CUmemoryPool *pool, CUmemLocation *location,
                                  CUmemAllocationType type) {
    return check_pool_kind(location, type) ?: on_cuDeviceGetDefaultMemPool(pool, location->id);
}

Outcome on_cuMemGetMemPool(CUmemoryPool *pool, CUmemLocation *location, CUmemAllocationType type) {
    return check_pool_kind(location, type) ?: on_cuDeviceGetMemPool(pool, location->id);
}

Outcome on_cuMemSetMemPool(CUmemLocation *location, CUmemAllocationType type, CUmemoryPool pool) {
    return check_pool_kind(location, type) ?: on_cuDeviceSetMemPool(location->id, pool);
}

Outcome on_cuMemPoolCreate(CUmemoryPool *pool, const CUmemPoolProps *properties) {
    return runtime.cudaMemPoolCreate(pool, (const struct cudaMemPoolProps *)properties);
}

Outcome on_cuMemPoolDestroy(CUmemoryPool pool) {
    return runtime.cudaMemPoolDestroy(pool);
}

Outcome on_cuMemPoolTrimTo(CUmemoryPool pool, size_t bytes_to_keep) {
    return runtime.cudaMemPoolTrimTo(pool, bytes_to_keep);
}

Outcome on_cuMemPoolGetAttribute(CUmemoryPool pool, CUmemPool_attribute attribute, void *value) {
    return runtime.cudaMemPoolGetAttribute(pool, (enum cudaMemPoolAttr)attribute, value);
}

Outcome on_cuMemPoolSetAttribute(CUmemoryPool pool, CUmemPool_attribute attribute, void *value) {
    return runtime.cudaMemPoolSetAttribute(pool, (enum cudaMemPoolAttr)attribute, value);
}

Outcome on_cuMemPoolGetAccess(CUmemAccess_flags *flags, CUmemoryPool pool,
                              CUmemLocation *location) {
    return runtime.cudaMemPoolGetAccess((enum cudaMemAccessFlags *)flags, pool,
                                        (struct cudaMemLocation *)location);
}

Outcome on_cuMemPoolSetAccess(CUmemoryPool pool, const CUmemAccessDesc *accesses, size_t count) {
    return runtime.cudaMemPoolSetAccess(pool, (const struct cudaMemAccessDesc *)accesses, count);
}

// ---- Questions about pointers ----

Outcome on_cuMemGetAddressRange_v2(CUdeviceptr *base, size_t *size, CUdeviceptr address) {
    Allocation found;
    if (!runtime.memory_find(as_pointer(address), &found))
        return CUDA_ERROR_NOT_FOUND;
    if (base)
        *base = (CUdeviceptr)found.base;
    if (size)
        *size = found.size;
    return CUDA_SUCCESS;
}

static CUmemAllocationHandleType handle_types_of(const Allocation *found, CUdeviceptr address) {
    CUmemAllocationProp properties = {0};
    CUmemGenericAllocationHandle store;
    if (!on_cuMemRetainAllocationHandle(&store, as_pointer(address))) {
        on_cuMemGetAllocationPropertiesFromHandle(&properties, store);
        on_cuMemRelease(store);
    }
    PoolIdentity pool;
    bool is_shareable = !runtime.mempool_identify(mempool_of(found), &pool) && pool.token;
    return is_shareable ? CU_MEM_HANDLE_TYPE_POSIX_FILE_DESCRIPTOR
                        : properties.requestedHandleTypes;
}

// `found` is all zeros for a pointer that CUDA does not know, and then so are most answers.
static Outcome answer_about(const Allocation *found, CUdeviceptr address,
                            CUpointer_attribute attribute, void *out) {
    bool known = found->base;
    enum cudaMemoryType type = known ? runtime.memory_type(found->kind) : 0;
    bool pooled = mempool_of(found);
    switch (attribute) {
    case CU_POINTER_ATTRIBUTE_CONTEXT:
        return ANSWER((CUcontext *)out, context_handle(pooled ? NO_CONTEXT : found->context));
    case CU_POINTER_ATTRIBUTE_MEMORY_TYPE:
        return ANSWER((unsigned *)out,
                      type == cudaMemoryTypeManaged ? CU_MEMORYTYPE_DEVICE : +type);
    case CU_POINTER_ATTRIBUTE_DEVICE_POINTER:
        return ANSWER((CUdeviceptr *)out, known ? address : 0);
    case CU_POINTER_ATTRIBUTE_HOST_POINTER:
        return ANSWER((CUdeviceptr *)out, type == cudaMemoryTypeDevice ? 0 : address);
    case CU_POINTER_ATTRIBUTE_BUFFER_ID:
    case CU_POINTER_ATTRIBUTE_MEMORY_BLOCK_ID:
        return ANSWER((unsigned long long *)out, found->serial);
    case CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL:
        return ANSWER((int *)out, known ? (int)found->device->number : CU_DEVICE_INVALID);
    case CU_POINTER_ATTRIBUTE_RANGE_START_ADDR:
    case CU_POINTER_ATTRIBUTE_MAPPING_BASE_ADDR:
        return ANSWER((void **)out, found->base);
    case CU_POINTER_ATTRIBUTE_RANGE_SIZE:
    case CU_POINTER_ATTRIBUTE_MAPPING_SIZE:
        return ANSWER((size_t *)out, found->size);
    case CU_POINTER_ATTRIBUTE_MEMPOOL_HANDLE:
        return ANSWER((CUmemoryPool *)out, mempool_of(found));
    case CU_POINTER_ATTRIBUTE_ALLOWED_HANDLE_TYPES:
        return ANSWER((unsigned long long *)out, handle_types_of(found, address));
    case CU_POINTER_ATTRIBUTE_ACCESS_FLAGS:
        return ANSWER((unsigned *)out, known ? CU_POINTER_ATTRIBUTE_ACCESS_FLAG_READWRITE : 0);
    case CU_POINTER_ATTRIBUTE_IS_MANAGED:
        return ANSWER((unsigned *)out, type == cudaMemoryTypeManaged);
    // Documented only as booleans, so no more than a byte is written.
    case CU_POINTER_ATTRIBUTE_MAPPED:
        return ANSWER((bool *)out, known);
    case CU_POINTER_ATTRIBUTE_IS_LEGACY_CUDA_IPC_CAPABLE:
        return ANSWER((bool *)out,
                      known && found->kind == MEMORY_DEVICE && !pooled && !found->is_imported);
    case CU_POINTER_ATTRIBUTE_IS_GPU_DIRECT_RDMA_CAPABLE:
    case CU_POINTER_ATTRIBUTE_IS_HW_DECOMPRESS_CAPABLE:
        return ANSWER((bool *)out, false);
    case CU_POINTER_ATTRIBUTE_SYNC_MEMOPS:
        return ANSWER((unsigned *)out, false);
    default:
        return CUDA_ERROR_INVALID_VALUE;
    }
}

Outcome on_cuPointerGetAttribute(void *out, CUpointer_attribute attribute, CUdeviceptr address) {
    Allocation found;
    if (!runtime.memory_find(as_pointer(address), &found) ||
        (attribute == CU_POINTER_ATTRIBUTE_HOST_POINTER &&
         runtime.memory_type(found.kind) == cudaMemoryTypeDevice))
        return CUDA_ERROR_INVALID_VALUE;
    return answer_about(&found, address, attribute, out);
}

Outcome on_cuPointerGetAttributes(unsigned count, CUpointer_attribute *attributes, void **out,
                                  CUdeviceptr address) {
    Allocation found = {0};
    runtime.memory_find(as_pointer(address), &found);
    Outcome outcome = attributes && out ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE;
    for (unsigned i = 0; !outcome && i < count; i++)
        outcome = answer_about(&found, address, attributes[i], out[i]);
    return outcome;
}
