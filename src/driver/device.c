// Starting the API, and describing the device.
#include "driver/call.h"

#include <stdio.h>

Outcome on_cuInit(unsigned flags) {
    return flags ? CUDA_ERROR_INVALID_VALUE : (Outcome)runtime.api_check_visible();
}

Outcome on_cuDriverGetVersion(int *version) {
    return ANSWER(version, DRIVER_VERSION);
}

Outcome on_cuDeviceGetCount(int *count) {
    return runtime.cudaGetDeviceCount(count);
}

Outcome on_cuDeviceGet(CUdevice *device, int ordinal) {
    return check_device(ordinal) ?: ANSWER(device, ordinal);
}

Outcome on_cuDeviceGetName(char *name, int size, CUdevice device) {
    if (!name || size <= 0)
        return CUDA_ERROR_INVALID_VALUE;
    struct cudaDeviceProp properties;
    Outcome outcome = runtime.cudaGetDeviceProperties(&properties, device);
    if (!outcome)
        snprintf(name, (size_t)size, "%s", properties.name);
    return outcome;
}

Outcome on_cuDeviceGetUuid_v2(CUuuid *uuid, CUdevice device) {
    struct cudaDeviceProp properties;
    return runtime.cudaGetDeviceProperties(&properties, device) ?: ANSWER(uuid, properties.uuid);
}

// Only Windows has one.
Outcome on_cuDeviceGetLuid(char *luid, unsigned *node_mask, CUdevice device) {
    (void)luid, (void)node_mask;
    return check_device(device) ?: CUDA_ERROR_NOT_SUPPORTED;
}

Outcome on_cuDeviceTotalMem_v2(size_t *bytes, CUdevice device) {
    struct cudaDeviceProp properties;
    return runtime.cudaGetDeviceProperties(&properties, device)
               ?: ANSWER(bytes, properties.totalGlobalMem);
}

// Both APIs number the attributes alike, but the runtime has no names for some.
Outcome on_cuDeviceGetAttribute(int *value, CUdevice_attribute attribute, CUdevice device) {
    if (attribute < 1 || attribute >= CU_DEVICE_ATTRIBUTE_MAX)
        return CUDA_ERROR_INVALID_VALUE;
    Outcome outcome = runtime.cudaDeviceGetAttribute(value, (enum cudaDeviceAttr)attribute, device);
    if (outcome != CUDA_ERROR_INVALID_VALUE)
        return outcome;
    if (attribute == CU_DEVICE_ATTRIBUTE_TENSOR_MAP_ACCESS_SUPPORTED)
        return runtime.cudaDeviceGetAttribute(value, cudaDevAttrClusterLaunch, device);
    // Compression changes no result, so memory may as well claim to have it.
    return ANSWER(value, attribute == CU_DEVICE_ATTRIBUTE_VIRTUAL_MEMORY_MANAGEMENT_SUPPORTED ||
                             attribute ==
                                 CU_DEVICE_ATTRIBUTE_HANDLE_TYPE_POSIX_FILE_DESCRIPTOR_SUPPORTED ||
                             attribute == CU_DEVICE_ATTRIBUTE_GENERIC_COMPRESSION_SUPPORTED);
}

Outcome on_cuDeviceComputeCapability(int *major, int *minor, CUdevice device) {
    return runtime.cudaDeviceGetAttribute(major, cudaDevAttrComputeCapabilityMajor, device)
               ?: runtime.cudaDeviceGetAttribute(minor, cudaDevAttrComputeCapabilityMinor, device);
}

Outcome on_cuDeviceGetProperties(CUdevprop *properties, CUdevice device) {
    struct cudaDeviceProp all;
    Outcome outcome = properties ? (Outcome)runtime.cudaGetDeviceProperties(&all, device)
                                 : CUDA_ERROR_INVALID_VALUE;
    if (outcome)
        return outcome;
    *properties = (CUdevprop){.maxThreadsPerBlock = all.maxThreadsPerBlock,
                              .sharedMemPerBlock = (int)all.sharedMemPerBlock,
                              .totalConstantMemory = (int)all.totalConstMem,
                              .SIMDWidth = all.warpSize,
                              .memPitch = (int)all.memPitch,
                              .regsPerBlock = all.regsPerBlock,
                              .clockRate = all.clockRate,
                              .textureAlign = (int)all.textureAlignment};
    memcpy(properties->maxThreadsDim, all.maxThreadsDim, sizeof all.maxThreadsDim);
    memcpy(properties->maxGridSize, all.maxGridSize, sizeof all.maxGridSize);
    return CUDA_SUCCESS;
}

Outcome on_cuDeviceGetExecAffinitySupport(int *supported, CUexecAffinityType type,
                                          CUdevice device) {
    if (type != CU_EXEC_AFFINITY_TYPE_SM_COUNT)
        return CUDA_ERROR_INVALID_VALUE;
    return check_device(device) ?: ANSWER(supported, 0);
}

Outcome on_cuDeviceGetPCIBusId(char *id, int size, CUdevice device) {
    return runtime.cudaDeviceGetPCIBusId(id, size, device);
}

Outcome on_cuDeviceGetByPCIBusId(CUdevice *device, const char *id) {
    return runtime.cudaDeviceGetByPCIBusId(device, id);
}

Outcome on_cuDeviceCanAccessPeer(int *can_access, CUdevice device, CUdevice peer) {
    return runtime.cudaDeviceCanAccessPeer(can_access, device, peer);
}

Outcome on_cuDeviceGetP2PAttribute(int *value, CUdevice_P2PAttribute attribute, CUdevice device,
                                   CUdevice peer) {
    return runtime.cudaDeviceGetP2PAttribute(value, (enum cudaDeviceP2PAttr)attribute, device,
                                             peer);
}

Outcome on_cuProfilerStart(void) {
    return CUDA_SUCCESS;
}

Outcome on_cuProfilerStop(void) {
    return CUDA_SUCCESS;
}
