// Virtual memory: addresses and pages that a program manages apart.
#include "driver/call.h"

// A store's flags hold its type of compression, and this.
enum { SHAREABLE = 1 << 8 };

static Outcome check_location(const CUmemLocation *location) {
    if (!location || location->type == CU_MEM_LOCATION_TYPE_INVALID ||
        location->type > CU_MEM_LOCATION_TYPE_HOST_NUMA_CURRENT)
        return CUDA_ERROR_INVALID_VALUE;
    if (location->type != CU_MEM_LOCATION_TYPE_DEVICE)
        call_refuse("virtual memory on the host");
    return check_device(location->id);
}

static Outcome check_properties(const CUmemAllocationProp *properties) {
    if (!properties || properties->type != CU_MEM_ALLOCATION_TYPE_PINNED ||
        properties->allocFlags.compressionType > CU_MEM_ALLOCATION_COMP_GENERIC)
        return CUDA_ERROR_INVALID_VALUE;
    return check_location(&properties->location);
}

Outcome on_cuMemGetAllocationGranularity(size_t *granularity, const CUmemAllocationProp *properties,
                                         CUmemAllocationGranularity_flags option) {
    if ((unsigned)option > CU_MEM_ALLOC_GRANULARITY_RECOMMENDED)
        return CUDA_ERROR_INVALID_VALUE;
    return check_properties(properties) ?: ANSWER(granularity, VIRTUAL_GRANULE);
}

Outcome on_cuMemAddressReserve(CUdeviceptr *address, size_t size, size_t alignment,
                               CUdeviceptr hint, unsigned long long flags) {
    (void)hint;
    if (!address || flags)
        return CUDA_ERROR_INVALID_VALUE;
    return runtime.virtual_reserve(size, alignment, (char **)address);
}

Outcome on_cuMemAddressFree(CUdeviceptr address, size_t size) {
    return runtime.virtual_unreserve(as_pointer(address), size);
}

Outcome on_cuMemCreate(CUmemGenericAllocationHandle *handle, size_t size,
                       const CUmemAllocationProp *properties, unsigned long long flags) {
    Outcome outcome = handle && !flags ? check_properties(properties) : CUDA_ERROR_INVALID_VALUE;
    if (outcome)
        return outcome;
    if (!flags_are_within(properties->requestedHandleTypes,
                          CU_MEM_HANDLE_TYPE_POSIX_FILE_DESCRIPTOR))
        return CUDA_ERROR_NOT_SUPPORTED;
    unsigned shareable = properties->requestedHandleTypes ? SHAREABLE : 0;
    return runtime.virtual_create(runtime.device_at((unsigned)properties->location.id), size,
                                  properties->allocFlags.compressionType | shareable, shareable,
                                  handle);
}

Outcome on_cuMemExportToShareableHandle(void *descriptor, CUmemGenericAllocationHandle handle,
                                        CUmemAllocationHandleType type, unsigned long long flags) {
    if (!descriptor || type != CU_MEM_HANDLE_TYPE_POSIX_FILE_DESCRIPTOR || flags)
        return CUDA_ERROR_INVALID_VALUE;
    return runtime.virtual_export(handle, descriptor);
}

Outcome on_cuMemImportFromShareableHandle(CUmemGenericAllocationHandle *handle, void *descriptor,
                                          CUmemAllocationHandleType type) {
    if (!handle || type != CU_MEM_HANDLE_TYPE_POSIX_FILE_DESCRIPTOR)
        return CUDA_ERROR_INVALID_VALUE;
    return runtime.virtual_import((int)(intptr_t)descriptor, handle);
}

Outcome on_cuMemGetAllocationPropertiesFromHandle(CUmemAllocationProp *properties,
                                                  CUmemGenericAllocationHandle handle) {
    unsigned device, flags;
    Outcome outcome = properties ? (Outcome)runtime.virtual_describe(handle, &device, &flags)
                                 : CUDA_ERROR_INVALID_VALUE;
    if (!outcome)
        *properties = (CUmemAllocationProp){
            .type = CU_MEM_ALLOCATION_TYPE_PINNED,
            .requestedHandleTypes = flags & SHAREABLE ? CU_MEM_HANDLE_TYPE_POSIX_FILE_DESCRIPTOR
                                                      : CU_MEM_HANDLE_TYPE_NONE,
            .location = {CU_MEM_LOCATION_TYPE_DEVICE, (int)device},
            .allocFlags.compressionType = (unsigned char)flags};
    return outcome;
}

Outcome on_cuMemRetainAllocationHandle(CUmemGenericAllocationHandle *handle, void *address) {
    return handle ? (Outcome)runtime.virtual_retain(address, handle) : CUDA_ERROR_INVALID_VALUE;
}

Outcome on_cuMemRelease(CUmemGenericAllocationHandle handle) {
    return runtime.virtual_release(handle);
}

Outcome on_cuMemMap(CUdeviceptr address, size_t size, size_t offset,
                    CUmemGenericAllocationHandle handle, unsigned long long flags) {
    return flags ? CUDA_ERROR_INVALID_VALUE
                 : (Outcome)runtime.virtual_map(as_pointer(address), size, offset, handle);
}

// These two wait for the devices, as their documentation says that they mostly do.
static Outcome wait_for_devices(void) {
    return runtime.stream_synchronize_devices(runtime.devices_all());
}

Outcome on_cuMemUnmap(CUdeviceptr address, size_t size) {
    return wait_for_devices() ?: (Outcome)runtime.virtual_unmap(as_pointer(address), size);
}

Outcome on_cuMemSetAccess(CUdeviceptr address, size_t size, const CUmemAccessDesc *accesses,
                          size_t count) {
    Outcome outcome = accesses && count ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE;
    for (size_t i = 0; !outcome && i < count; i++)
        outcome = check_location(&accesses[i].location);
    outcome = outcome ?: wait_for_devices();
    for (size_t i = 0; !outcome && i < count; i++)
        outcome = runtime.virtual_protect(runtime.device_at((unsigned)accesses[i].location.id),
                                          as_pointer(address), size, (int)accesses[i].flags);
    return outcome;
}

Outcome on_cuMemGetAccess(unsigned long long *flags, const CUmemLocation *location,
                          CUdeviceptr address) {
    int protection;
    return check_location(location) ?: runtime.virtual_protection_for(runtime.device_at((unsigned)location->id), as_pointer(address), &protection)
        ?: ANSWER(flags, (unsigned)protection);
}
