#include "cudart/function.h"

#include "cudart/library.h"
#include "cudart/nvcc_binaries.h"
#include "sim/host/launch.h"
#include "sim/host/module.h"
#include "sim/kernel/cluster.h"

#include <pthread.h>

// There are no registers to count. This many never limits occupancy.
enum { NOMINAL_REGISTERS = REGISTERS_PER_MULTIPROCESSOR / (2 * MAX_BLOCK_THREADS) };

// Kept as if it were one more attribute.
#define CACHE_CONFIG cudaFuncAttributeMax

// One attribute that the program has set on one kernel, for one device.
typedef struct Override {
    struct Override *next;
    const CusimKernel *kernel;
    enum cudaFuncAttribute attribute;
    int value;
    const Device *device;
} Override;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static Override *overrides;

static Override *override_find(const CusimKernel *kernel, enum cudaFuncAttribute attribute) {
    Override *found = overrides;
    while (found && (found->kernel != kernel || found->attribute != attribute ||
                     found->device != device_current()))
        found = found->next;
    return found;
}

static int override_get(const CusimKernel *kernel, enum cudaFuncAttribute attribute,
                        int otherwise) {
    pthread_mutex_lock(&lock);
    const Override *found = override_find(kernel, attribute);
    int value = found ? found->value : otherwise;
    pthread_mutex_unlock(&lock);
    return value;
}

static cudaError_t override_set(const CusimKernel *kernel, enum cudaFuncAttribute attribute,
                                int value) {
    pthread_mutex_lock(&lock);
    Override *found = override_find(kernel, attribute);
    if (found) {
        found->value = value;
    } else {
        found = malloc(sizeof *found);
        if (found) {
            *found = (Override){overrides, kernel, attribute, value, device_current()};
            overrides = found;
        }
    }
    pthread_mutex_unlock(&lock);
    return found ? cudaSuccess : cudaErrorMemoryAllocation;
}

void function_forget(const CusimKernel *kernel) {
    pthread_mutex_lock(&lock);
    for (Override **link = &overrides; *link;) {
        Override *found = *link;
        if (kernel ? found->kernel != kernel : found->device != device_current()) {
            link = &found->next;
        } else {
            *link = found->next;
            free(found);
        }
    }
    pthread_mutex_unlock(&lock);
}

cudaError_t function_describe(const void *stub, Function *function) {
    const CusimKernel *kernel = stub ? module_find_kernel(stub) : NULL;
    unsigned architecture = device_architecture(device_current()).version;
    if (!kernel)
        kernel = nvcc_find_kernel(stub, &architecture);
    if (!kernel)
        return cudaErrorInvalidDeviceFunction;
    size_t static_shared = launch_static_shared(kernel);
    int spare_shared =
        static_shared < MAX_STATIC_SHARED ? MAX_STATIC_SHARED - (int)static_shared : 0;
    bool bounded = kernel->max_threads && kernel->max_threads < MAX_BLOCK_THREADS;
    int cache_config = override_get(kernel, CACHE_CONFIG, cudaFuncCachePreferNone);
    CusimDim3 set_cluster = {
        (unsigned)override_get(kernel, cudaFuncAttributeRequiredClusterWidth, 0),
        (unsigned)override_get(kernel, cudaFuncAttributeRequiredClusterHeight, 0),
        (unsigned)override_get(kernel, cudaFuncAttributeRequiredClusterDepth, 0)};
    *function = (Function){
        .kernel = kernel,
        .architecture = (int)architecture,
        .static_shared = static_shared,
        .max_dynamic_shared =
            (size_t)override_get(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, spare_shared),
        .max_threads = bounded ? (int)kernel->max_threads : MAX_BLOCK_THREADS,
        .carveout = override_get(kernel, cudaFuncAttributePreferredSharedMemoryCarveout,
                                 cudaSharedmemCarveoutDefault),
        .cluster = cluster_shape(kernel, set_cluster),
        .allows_large_cluster =
            override_get(kernel, cudaFuncAttributeNonPortableClusterSizeAllowed, 0),
        .cache_config =
            cache_config ? cache_config : (int)device_current()->settings[SETTING_CACHE_CONFIG],
    };
    return cudaSuccess;
}

bool function_unpack(const CusimKernel *kernel, void *const *extra, void **arguments) {
    enum { BUFFER_POINTER = 1, BUFFER_SIZE }; // the driver API's CU_LAUNCH_PARAM_ names
    char *buffer = NULL;
    const size_t *size = NULL;
    for (; *extra; extra += 2) {
        if ((uintptr_t)*extra == BUFFER_POINTER)
            buffer = extra[1];
        else if ((uintptr_t)*extra == BUFFER_SIZE)
            size = extra[1];
        else
            return false;
    }
    for (uint32_t i = 0; i < kernel->parameter_count; i++) {
        CusimParameter parameter = kernel->parameters[i];
        if (!buffer || !size || parameter.offset + parameter.size > *size)
            return false;
        arguments[i] = buffer + parameter.offset;
    }
    return true;
}

bool function_choose_cluster(const Function *function, const cudaLaunchConfig_t *config,
                             CusimDim3 *cluster) {
    *cluster = function->cluster;
    for (unsigned i = 0; i < config->numAttrs; i++) {
        const cudaLaunchAttributeValue *value = &config->attrs[i].val;
        if (config->attrs[i].id == cudaLaunchAttributeClusterDimension &&
            (value->clusterDim.x || value->clusterDim.y || value->clusterDim.z))
            *cluster = (CusimDim3){value->clusterDim.x, value->clusterDim.y, value->clusterDim.z};
    }
    return !function->cluster.x || memcmp(cluster, &function->cluster, sizeof *cluster) == 0;
}

cudaError_t cudaFuncGetAttributes(struct cudaFuncAttributes *attributes, const void *kernel) {
    Function function;
    cudaError_t error = function_find(kernel, attributes, &function);
    if (error)
        return api_return(error);
    int version = (int)device_architecture(device_current()).version;
    *attributes = (struct cudaFuncAttributes){
        .sharedSizeBytes = function.static_shared,
        .constSizeBytes = module_constant_bytes(function.kernel),
        .localSizeBytes = function.kernel->local_bytes,
        .maxThreadsPerBlock = function.max_threads,
        .numRegs = NOMINAL_REGISTERS,
        .ptxVersion = function.architecture,
        .binaryVersion = version,
        .maxDynamicSharedSizeBytes = (int)function.max_dynamic_shared,
        .preferredShmemCarveout = function.carveout,
        .clusterDimMustBeSet = function.kernel->required_cluster != 0,
        .requiredClusterWidth = (int)function.cluster.x,
        .requiredClusterHeight = (int)function.cluster.y,
        .requiredClusterDepth = (int)function.cluster.z,
        .clusterSchedulingPolicyPreference =
            override_get(function.kernel, cudaFuncAttributeClusterSchedulingPolicyPreference, 0),
        .nonPortableClusterSizeAllowed = function.allows_large_cluster,
    };
    return cudaSuccess;
}

cudaError_t cudaFuncSetAttribute(const void *kernel, enum cudaFuncAttribute attr, int value) {
    bool known = attr >= cudaFuncAttributeMaxDynamicSharedMemorySize && attr < cudaFuncAttributeMax;
    Function function;
    cudaError_t error = function_find(kernel, known, &function);
    if (error)
        return api_return(error);
    bool valid;
    if (attr == cudaFuncAttributeMaxDynamicSharedMemorySize)
        valid = value >= 0 && function.static_shared + (size_t)value <=
                                  device_architecture(device_current()).shared_per_block_opt_in;
    else if (attr == cudaFuncAttributePreferredSharedMemoryCarveout)
        valid = value >= cudaSharedmemCarveoutDefault && value <= cudaSharedmemCarveoutMaxShared;
    else if (attr == cudaFuncAttributeNonPortableClusterSizeAllowed)
        valid = value == 0 || value == 1;
    else if (attr == cudaFuncAttributeClusterSchedulingPolicyPreference)
        valid = value >= 0 && value <= cudaClusterSchedulingPolicyLoadBalancing;
    else if (cluster_shape(function.kernel, (CusimDim3){0}).x)
        return api_return(cudaErrorNotPermitted);
    else
        valid = value >= 0 && attr != cudaFuncAttributeClusterDimMustBeSet;
    return api_return(valid ? override_set(function.kernel, attr, value) : cudaErrorInvalidValue);
}

cudaError_t cudaFuncSetCacheConfig(const void *kernel, enum cudaFuncCache config) {
    Function function;
    cudaError_t error = function_find(kernel, cache_config_is_valid(config), &function);
    return api_return(error ? error : override_set(function.kernel, CACHE_CONFIG, (int)config));
}

cudaError_t cudaFuncSetSharedMemConfig(const void *kernel, enum cudaSharedMemConfig config) {
    Function function;
    return api_return(function_find(kernel, bank_size_is_valid(config), &function));
}

// The handle is the stub's address, so either serves wherever a kernel is wanted.
cudaError_t cudaGetKernel(cudaKernel_t *handle, const void *kernel) {
    Function function;
    cudaError_t error = function_find(kernel, handle, &function);
    if (!error)
        *handle = (cudaKernel_t)kernel;
    return api_return(error);
}

cudaError_t cudaGetFuncBySymbol(cudaFunction_t *handle, const void *kernel) {
    return cudaGetKernel((cudaKernel_t *)handle, kernel);
}

cudaError_t cudaKernelSetAttributeForDevice(cudaKernel_t kernel, enum cudaFuncAttribute attr,
                                            int value, int device) {
    cudaError_t error = api_check_device(device, true);
    if (error)
        return api_return(error);
    ContextId before = device_visit((unsigned)device);
    error = cudaFuncSetAttribute(kernel, attr, value);
    *device_thread_context() = before;
    return error;
}

cudaError_t cudaFuncGetName(const char **name, const void *kernel) {
    Function function;
    cudaError_t error = function_find(kernel, name, &function);
    // A library's stub is the name that it finds the kernel by.
    if (!error)
        *name = library_of_kernel(kernel) ? kernel : function.kernel->site.name;
    return api_return(error);
}

cudaError_t cudaFuncGetParamInfo(const void *kernel, size_t index, size_t *offset, size_t *size) {
    Function function;
    cudaError_t error = function_find(kernel, offset, &function);
    if (error)
        return api_return(error);
    if (index >= function.kernel->parameter_count)
        return api_return(cudaErrorInvalidValue);
    *offset = function.kernel->parameters[index].offset;
    if (size)
        *size = function.kernel->parameters[index].size;
    return cudaSuccess;
}
