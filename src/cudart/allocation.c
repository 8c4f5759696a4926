// Allocating, registering, describing and freeing memory.
#include "cudart/api.h"
#include "cudart/mempool.h"
#include "cudart/range.h"
#include "cudart/transfer.h"
#include "sim/device/listener.h"
#include "sim/memory/peers.h"
#include "sim/queue/capture.h"

// As GPUs pad them, so that code which confuses a pitch with a width fails here too.
enum { PITCH_ALIGNMENT = 512 };

static cudaError_t allocate(MemoryKind kind, void **pointer, size_t size, unsigned flags,
                            bool valid) {
    if (pointer)
        *pointer = NULL;
    device_note_new_work(device_current());
    cudaError_t error = api_check(pointer && valid) ?: (cudaError_t)capture_check_unsafe();
    return api_return(
        error ? error : (cudaError_t)memory_allocate(device_current(), kind, size, flags, pointer));
}

static bool allocation_starts_at(void *pointer, unsigned kinds, Allocation *found) {
    return memory_find(pointer, found) && found->base == pointer && (kinds >> found->kind & 1);
}

// Work in any stream may still be using the memory, so this waits for all of it.
static cudaError_t release_when_idle(void *pointer, unsigned kinds) {
    Allocation found;
    cudaError_t error =
        api_check(!pointer || (allocation_starts_at(pointer, kinds, &found) && !found.is_imported));
    if (error == cudaErrorInvalidValue)
        ANNOUNCE(release_refused, pointer, false);
    if (error || !pointer)
        return api_return(error);
    Status waited = capture_check_unsafe() ?: stream_synchronize_devices(memory_viewers(pointer));
    return api_return(waited ? waited : memory_release(pointer, kinds));
}

// ---- Device and managed memory ----

cudaError_t cudaMalloc(void **pointer, size_t size) {
    return allocate(MEMORY_DEVICE, pointer, size, NO_POOL, true);
}

cudaError_t cudaMallocManaged(void **pointer, size_t size, unsigned flags) {
    // NVIDIA's header refuses a size of 0, but tests that run on its GPUs expect success.
    bool valid = flags == cudaMemAttachGlobal || flags == cudaMemAttachHost;
    return allocate(MEMORY_MANAGED, pointer, size, 0, valid);
}

cudaError_t cudaMalloc3D(struct cudaPitchedPtr *pointer, struct cudaExtent extent) {
    if (!pointer || extent.width > MAX_PITCH)
        return api_return(cudaErrorInvalidValue);
    size_t pitch = (extent.width + PITCH_ALIGNMENT - 1) / PITCH_ALIGNMENT * PITCH_ALIGNMENT;
    *pointer = (struct cudaPitchedPtr){NULL, pitch, extent.width, extent.height};
    size_t size;
    if (__builtin_mul_overflow(pitch, extent.height, &size) ||
        __builtin_mul_overflow(size, extent.depth, &size))
        return api_return(cudaErrorMemoryAllocation);
    return cudaMalloc(&pointer->ptr, size);
}

cudaError_t cudaMallocPitch(void **pointer, size_t *pitch, size_t width, size_t height) {
    if (!pointer || !pitch)
        return api_return(cudaErrorInvalidValue);
    struct cudaPitchedPtr made = {0};
    cudaError_t error = cudaMalloc3D(&made, (struct cudaExtent){width, height, 1});
    *pointer = made.ptr;
    *pitch = made.pitch;
    return error;
}

cudaError_t cudaFree(void *pointer) {
    Allocation found;
    if (allocation_starts_at(pointer, 1u << MEMORY_DEVICE, &found) && found.flags != NO_POOL)
        return api_return(capture_check_unsafe() ?: (Status)mempool_free_now(&found));
    return release_when_idle(pointer, 1u << MEMORY_DEVICE | 1u << MEMORY_MANAGED);
}

cudaError_t cudaMemGetInfo(size_t *available, size_t *total) {
    cudaError_t error = api_check(available && total);
    if (!error) {
        size_t used = memory_in_use(device_current());
        *total = device_memory_capacity();
        *available = used < *total ? *total - used : 0;
    }
    return api_return(error);
}

// Memory never migrates, so advice is only checked.
cudaError_t(cudaMemAdvise)(const void *pointer, size_t size, enum cudaMemoryAdvise advice,
                           struct cudaMemLocation location) {
    bool known = advice >= cudaMemAdviseSetReadMostly && advice <= cudaMemAdviseUnsetAccessedBy;
    bool has_location =
        advice == cudaMemAdviseSetPreferredLocation || advice >= cudaMemAdviseSetAccessedBy;
    cudaError_t error = api_check(known && range_is_managed(pointer, size));
    return api_return(error || !has_location ? error : location_check(location));
}

// ---- Page-locked host memory ----

cudaError_t cudaHostAlloc(void **pointer, size_t size, unsigned flags) {
    unsigned allowed = cudaHostAllocPortable | cudaHostAllocMapped | cudaHostAllocWriteCombined;
    return allocate(MEMORY_PINNED, pointer, size, flags, flags_are_within(flags, allowed));
}

cudaError_t cudaMallocHost(void **pointer, size_t size) {
    return cudaHostAlloc(pointer, size, cudaHostAllocDefault);
}

cudaError_t cudaFreeHost(void *pointer) {
    return release_when_idle(pointer, 1u << MEMORY_PINNED);
}

cudaError_t cudaHostRegister(void *pointer, size_t size, unsigned flags) {
    unsigned allowed = cudaHostRegisterPortable | cudaHostRegisterMapped |
                       cudaHostRegisterIoMemory | cudaHostRegisterReadOnly;
    Access access = flags & cudaHostRegisterReadOnly ? ACCESS_READ : ACCESS_WRITE;
    cudaError_t error =
        api_check(size && flags_are_within(flags, allowed) && !memory_is_reserved(pointer) &&
                  range_is_accessible(pointer, size, access));
    return api_return(
        error ? error
              : (cudaError_t)(capture_check_unsafe()
                                  ?: memory_adopt(MEMORY_REGISTERED, pointer, size, flags)));
}

cudaError_t cudaHostUnregister(void *pointer) {
    Allocation found;
    if (!memory_find(pointer, &found))
        return api_return(pointer ? cudaErrorHostMemoryNotRegistered : cudaErrorInvalidValue);
    return release_when_idle(pointer, 1u << MEMORY_REGISTERED);
}

static bool find_page_locked(const void *pointer, Allocation *found) {
    return memory_find(pointer, found) && memory_type(found->kind) == cudaMemoryTypeHost;
}

cudaError_t cudaHostGetDevicePointer(void **onDevice, void *onHost, unsigned flags) {
    Allocation found;
    cudaError_t error = api_check(onDevice && !flags && find_page_locked(onHost, &found));
    if (!error)
        *onDevice = onHost;
    return api_return(error);
}

// With unified addressing, all page-locked memory is mapped.
cudaError_t cudaHostGetFlags(unsigned *flags, void *pointer) {
    Allocation found = {0};
    cudaError_t error = api_check(flags && find_page_locked(pointer, &found));
    if (!error)
        *flags = found.flags | cudaHostAllocMapped;
    return api_return(error);
}

// ---- Questions about pointers ----

cudaError_t cudaPointerGetAttributes(struct cudaPointerAttributes *attributes,
                                     const void *pointer) {
    cudaError_t error = api_check(attributes);
    if (error)
        return api_return(error);
    Allocation found;
    bool known = memory_find(pointer, &found);
    enum cudaMemoryType type = known ? memory_type(found.kind) : cudaMemoryTypeUnregistered;
    *attributes = (struct cudaPointerAttributes){
        .type = type,
        .device = known ? (int)found.device->number : cudaInvalidDeviceId,
        .devicePointer = known && !peers_refuse(device_current(), pointer, false, &(Allocation){0})
                             ? (void *)pointer
                             : NULL,
        .hostPointer = type == cudaMemoryTypeDevice ? NULL : (void *)pointer,
    };
    return cudaSuccess;
}
