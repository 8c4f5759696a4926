// What the device says about itself. Whatever is not set here is
// 0.
#include "cudart/api.h"
#include "cudart/array.h"
#include "cudart/function.h"
#include "cudart/transfer.h"
#include "sim/device/device.h"
#include "sim/memory/memory.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { L2_CACHE_BYTES = 1 << 20, LARGEST_POLICY_WINDOW = 128 << 20 };

struct cudaDeviceProp device_describe(void) {
    Architecture architecture = device_architecture(device_current());
    bool has_persisting_cache = architecture.version >= 80;
    return (struct cudaDeviceProp){
        .name = "cusim simulated GPU",
        .major = (int)architecture.version / 10,
        .minor = (int)architecture.version % 10,
        .multiProcessorCount = (int)device_options()->multiprocessors,
        .clockRate = CLOCK_KILOHERTZ,

        .warpSize = WARP_SIZE,
        .maxThreadsPerBlock = MAX_BLOCK_THREADS,
        .maxThreadsDim = {MAX_BLOCK_XY, MAX_BLOCK_XY, MAX_BLOCK_Z},
        .maxGridSize = {MAX_GRID_X, MAX_GRID_YZ, MAX_GRID_YZ},
        .maxThreadsPerMultiProcessor = (int)architecture.threads_per_multiprocessor,
        .maxBlocksPerMultiProcessor = (int)architecture.blocks_per_multiprocessor,
        .regsPerBlock = REGISTERS_PER_MULTIPROCESSOR,
        .regsPerMultiprocessor = REGISTERS_PER_MULTIPROCESSOR,

        .totalGlobalMem = device_memory_capacity(),
        .totalConstMem = MAX_CONSTANT_BYTES,
        .sharedMemPerBlock = MAX_STATIC_SHARED,
        .sharedMemPerBlockOptin = architecture.shared_per_block_opt_in,
        .sharedMemPerMultiprocessor = architecture.shared_per_multiprocessor,
        .reservedSharedMemPerBlock = architecture.shared_reserved_per_block,
        .memPitch = MAX_PITCH,

        .textureAlignment = TEXTURE_ALIGNMENT,
        .surfaceAlignment = TEXTURE_ALIGNMENT,
        .texturePitchAlignment = TEXTURE_PITCH_ALIGNMENT,
        .maxTexture1D = MAX_TEXTURE_WIDTH,
        .maxTexture1DMipmap = MAX_TEXTURE_SIDE,
        .maxTexture1DLinear = MAX_LINEAR_TEXELS,
        .maxTexture2D = {MAX_TEXTURE_WIDTH, MAX_TEXTURE_HEIGHT},
        .maxTexture2DMipmap = {MAX_TEXTURE_SIDE, MAX_TEXTURE_SIDE},
        .maxTexture2DLinear = {MAX_TEXTURE_WIDTH, MAX_PITCHED_HEIGHT, MAX_TEXTURE_PITCH},
        .maxTexture2DGather = {MAX_TEXTURE_SIDE, MAX_TEXTURE_SIDE},
        .maxTexture3D = {MAX_TEXTURE_3D, MAX_TEXTURE_3D, MAX_TEXTURE_3D},
        .maxTexture3DAlt = {MAX_TEXTURE_3D / 2, MAX_TEXTURE_3D / 2, 2 * MAX_TEXTURE_3D},
        .maxTextureCubemap = MAX_TEXTURE_SIDE,
        .maxTexture1DLayered = {MAX_TEXTURE_SIDE, MAX_TEXTURE_LAYERS},
        .maxTexture2DLayered = {MAX_TEXTURE_SIDE, MAX_TEXTURE_SIDE, MAX_TEXTURE_LAYERS},
        .maxTextureCubemapLayered = {MAX_TEXTURE_SIDE, MAX_CUBEMAP_LAYERS},
        .maxSurface1D = MAX_TEXTURE_SIDE,
        .maxSurface2D = {MAX_TEXTURE_WIDTH, MAX_TEXTURE_HEIGHT},
        .maxSurface3D = {MAX_TEXTURE_3D, MAX_TEXTURE_3D, MAX_TEXTURE_3D},
        .maxSurface1DLayered = {MAX_TEXTURE_SIDE, MAX_TEXTURE_LAYERS},
        .maxSurface2DLayered = {MAX_TEXTURE_SIDE, MAX_TEXTURE_SIDE, MAX_TEXTURE_LAYERS},
        .maxSurfaceCubemap = MAX_TEXTURE_SIDE,
        .maxSurfaceCubemapLayered = {MAX_TEXTURE_SIDE, MAX_CUBEMAP_LAYERS},

        // Nominal. Programs divide by these, so they must not be 0.
        .memoryClockRate = CLOCK_KILOHERTZ,
        .memoryBusWidth = 128,
        .l2CacheSize = L2_CACHE_BYTES,
        .persistingL2CacheMaxSize = has_persisting_cache ? L2_CACHE_BYTES / 4 * 3 : 0,
        .accessPolicyMaxWindowSize = has_persisting_cache ? LARGEST_POLICY_WINDOW : 0,
        .singleToDoublePrecisionPerfRatio = 2,
        .asyncEngineCount = 2,

        .canMapHostMemory = 1,
        .canUseHostPointerForRegisteredMem = 1,
        .clusterLaunch = architecture.version >= 90,
        .computePreemptionSupported = 1,
        .concurrentKernels = 1,
        .concurrentManagedAccess = 1,
        .cooperativeLaunch = 1,
        .deviceOverlap = 1,
        .globalL1CacheSupported = 1,
        .hostNativeAtomicSupported = 1,
        .hostRegisterReadOnlySupported = 1,
        .hostRegisterSupported = 1,
        .ipcEventSupported = 1,
        .localL1CacheSupported = 1,
        .managedMemory = 1,
        .memoryPoolsSupported = 1,
        .memoryPoolSupportedHandleTypes = cudaMemHandleTypePosixFileDescriptor,
        .pageableMemoryAccess = device_options()->pageable_memory,
        .streamPrioritiesSupported = 1,
        .unifiedAddressing = 1,
        .deviceNumaId = -1,
        .hostNumaId = -1,
    };
}

DeviceUuid device_uuid(unsigned installed) {
    DeviceUuid uuid = {{"cusim-simulator"}, "GPU"};
    // Early enough for the first group of digits to tell them apart.
    uuid.bytes.bytes[3] = (char)(uuid.bytes.bytes[3] + (int)installed);
    char *end = uuid.text + strlen(uuid.text);
    for (size_t i = 0; i < sizeof uuid.bytes; i++) {
        bool starts_group = i == 0 || i == 4 || i == 6 || i == 8 || i == 10;
        end += sprintf(end, "%s%02x", starts_group ? "-" : "", (unsigned char)uuid.bytes.bytes[i]);
    }
    return uuid;
}

// An id is domain:bus:device.function, and may omit its first or last part. Of ours, all but the
// bus are zeros.
int device_on_bus(const char *pci_id) {
    const char *bus = pci_id, *colon = strchr(pci_id, ':');
    if (colon && colon != strrchr(pci_id, ':'))
        bus = pci_id + strspn(pci_id, "0") == colon ? colon + 1 : "";
    char *end;
    unsigned long number = strtoul(bus, &end, 16);
    bool is_ours = *end == ':' && !end[1 + strspn(end + 1, "0.")];
    return is_ours && number < device_options()->devices ? (int)number : -1;
}

static struct cudaDeviceProp properties_of(int device) {
    struct cudaDeviceProp properties = device_describe();
    unsigned installed = device_at((unsigned)device)->installed;
    properties.uuid = device_uuid(installed).bytes;
    properties.pciBusID = (int)installed;
    return properties;
}

cudaError_t cudaGetDeviceProperties(struct cudaDeviceProp *properties, int device) {
    cudaError_t error = api_check_device(device, properties);
    if (!error)
        *properties = properties_of(device);
    return api_return(error);
}

cudaError_t cudaDeviceGetAttribute(int *value, enum cudaDeviceAttr attr, int device) {
    cudaError_t error = api_check_device(device, value);
    if (error)
        return api_return(error);
    struct cudaDeviceProp properties = properties_of(device);
    const struct {
        enum cudaDeviceAttr attr;
        int value;
    } rows[] = {
#define __CUSIM_ATTRIBUTE(name, number, field) {name, (int)properties.field},
#define __CUSIM_ABSENT_ATTRIBUTE(name, number) {name, 0},
#include "cusim_host/device_attributes.def"
    };
    for (size_t i = 0; i < sizeof rows / sizeof *rows; i++) {
        if (rows[i].attr == attr) {
            *value = rows[i].value;
            return cudaSuccess;
        }
    }
    return api_return(cudaErrorInvalidValue);
}

cudaError_t cudaDeviceGetPCIBusId(char *busId, int size, int device) {
    cudaError_t error = api_check_device(device, busId && size > 0);
    if (!error && snprintf(busId, (size_t)size, "0000:%02X:00.0",
                           device_at((unsigned)device)->installed) >= size)
        error = cudaErrorInvalidValue;
    return api_return(error);
}

cudaError_t cudaDeviceGetByPCIBusId(int *device, const char *busId) {
    cudaError_t error = api_check_device(0, device && busId && strchr(busId, ':'));
    const Device *found = error ? NULL : device_installed_as((unsigned)device_on_bus(busId));
    if (!found)
        return api_return(error ?: cudaErrorInvalidDevice);
    *device = (int)found->number;
    return cudaSuccess;
}
