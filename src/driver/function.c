// Kernels: their attributes, occupancy and launches. A CUfunction and a CUkernel are both the
// address of a kernel's stub, as the runtime's handles are.
#include "driver/context.h"

Outcome on_cuFuncGetAttribute(int *value, CUfunction_attribute attribute, CUfunction function) {
    struct cudaFuncAttributes all;
    Outcome outcome = runtime.cudaFuncGetAttributes(&all, function);
    if (outcome || (unsigned)attribute >= CU_FUNC_ATTRIBUTE_MAX)
        return outcome ?: CUDA_ERROR_INVALID_VALUE;
    const int values[CU_FUNC_ATTRIBUTE_MAX] = {
        [CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK] = all.maxThreadsPerBlock,
        [CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES] = (int)all.sharedSizeBytes,
        [CU_FUNC_ATTRIBUTE_CONST_SIZE_BYTES] = (int)all.constSizeBytes,
        [CU_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES] = (int)all.localSizeBytes,
        [CU_FUNC_ATTRIBUTE_NUM_REGS] = all.numRegs,
        [CU_FUNC_ATTRIBUTE_PTX_VERSION] = all.ptxVersion,
        [CU_FUNC_ATTRIBUTE_BINARY_VERSION] = all.binaryVersion,
        [CU_FUNC_ATTRIBUTE_CACHE_MODE_CA] = all.cacheModeCA,
        [CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES] = all.maxDynamicSharedSizeBytes,
        [CU_FUNC_ATTRIBUTE_PREFERRED_SHARED_MEMORY_CARVEOUT] = all.preferredShmemCarveout,
        [CU_FUNC_ATTRIBUTE_CLUSTER_SIZE_MUST_BE_SET] = all.clusterDimMustBeSet,
        [CU_FUNC_ATTRIBUTE_REQUIRED_CLUSTER_WIDTH] = all.requiredClusterWidth,
        [CU_FUNC_ATTRIBUTE_REQUIRED_CLUSTER_HEIGHT] = all.requiredClusterHeight,
        [CU_FUNC_ATTRIBUTE_REQUIRED_CLUSTER_DEPTH] = all.requiredClusterDepth,
        [CU_FUNC_ATTRIBUTE_NON_PORTABLE_CLUSTER_SIZE_ALLOWED] = all.nonPortableClusterSizeAllowed,
        [CU_FUNC_ATTRIBUTE_CLUSTER_SCHEDULING_POLICY_PREFERENCE] =
            all.clusterSchedulingPolicyPreference,
    };
    return ANSWER(value, values[attribute]);
}

Outcome on_cuFuncSetAttribute(CUfunction function, CUfunction_attribute attribute, int value) {
    return runtime.cudaFuncSetAttribute(function, (enum cudaFuncAttribute)attribute, value);
}

Outcome on_cuFuncSetCacheConfig(CUfunction function, CUfunc_cache config) {
    return runtime.cudaFuncSetCacheConfig(function, (enum cudaFuncCache)config);
}

Outcome on_cuFuncSetSharedMemConfig(CUfunction function, CUsharedconfig config) {
    return runtime.cudaFuncSetSharedMemConfig(function, (enum cudaSharedMemConfig)config);
}

Outcome on_cuFuncGetName(const char **name, CUfunction function) {
    return runtime.cudaFuncGetName(name, function);
}

Outcome on_cuFuncGetParamInfo(CUfunction function, size_t index, size_t *offset, size_t *size) {
    return runtime.cudaFuncGetParamInfo(function, index, offset, size);
}

Outcome on_cuFuncGetModule(CUmodule *module, CUfunction function) {
    return on_cuKernelGetLibrary((CUlibrary *)module, (CUkernel)function);
}

Outcome on_cuFuncLoad(CUfunction function) {
    return runtime.function_describe(function, &(Function){0});
}

Outcome on_cuFuncIsLoaded(CUfunctionLoadingState *state, CUfunction function) {
    return on_cuFuncLoad(function) ?: ANSWER(state, CU_FUNCTION_LOADING_STATE_LOADED);
}

Outcome on_cuKernelGetFunction(CUfunction *function, CUkernel kernel) {
    return on_cuFuncLoad((CUfunction)kernel) ?: ANSWER(function, (CUfunction)kernel);
}

// A kernel that was linked into the program has none.
Outcome on_cuKernelGetLibrary(CUlibrary *library, CUkernel kernel) {
    CUlibrary found = runtime.library_of_kernel(kernel);
    return found ? ANSWER(library, found) : on_cuFuncLoad((CUfunction)kernel) ?: CUDA_ERROR_NOT_FOUND;
}

Outcome on_cuKernelGetAttribute(int *value, CUfunction_attribute attribute, CUkernel kernel,
                                CUdevice device) {
    return ON_DEVICE(device, on_cuFuncGetAttribute(value, attribute, (CUfunction)kernel));
}

Outcome on_cuKernelSetAttribute(CUfunction_attribute attribute, int value, CUkernel kernel,
                                CUdevice device) {
    return ON_DEVICE(device, on_cuFuncSetAttribute((CUfunction)kernel, attribute, value));
}

Outcome on_cuKernelSetCacheConfig(CUkernel kernel, CUfunc_cache config, CUdevice device) {
    return ON_DEVICE(device, on_cuFuncSetCacheConfig((CUfunction)kernel, config));
}

Outcome on_cuKernelGetName(const char **name, CUkernel kernel) {
    return runtime.cudaFuncGetName(name, kernel);
}

Outcome on_cuKernelGetParamInfo(CUkernel kernel, size_t index, size_t *offset, size_t *size) {
    return runtime.cudaFuncGetParamInfo(kernel, index, offset, size);
}

// ---- Occupancy ----

Outcome on_cuOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(int *blocks, CUfunction function,
                                                                int block_size, size_t shared,
                                                                unsigned flags) {
    return runtime.cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(
        blocks, function, block_size, shared, flags);
}

Outcome on_cuOccupancyMaxActiveBlocksPerMultiprocessor(int *blocks, CUfunction function,
                                                       int block_size, size_t shared) {
    return on_cuOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(blocks, function, block_size,
                                                                   shared, CU_OCCUPANCY_DEFAULT);
}

Outcome on_cuOccupancyAvailableDynamicSMemPerBlock(size_t *shared, CUfunction function, int blocks,
                                                   int block_size) {
    return runtime.cudaOccupancyAvailableDynamicSMemPerBlock(shared, function, blocks, block_size);
}

typedef struct SharedNeed {
    CUoccupancyB2DSize of_block_size;
    size_t otherwise;
} SharedNeed;

static size_t shared_need(void *context, int block_size) {
    const SharedNeed *need = context;
    return need->of_block_size ? need->of_block_size(block_size) : need->otherwise;
}

Outcome on_cuOccupancyMaxPotentialBlockSizeWithFlags(int *grid_size, int *block_size,
                                                     CUfunction function,
                                                     CUoccupancyB2DSize shared_of, size_t shared,
                                                     int limit, unsigned flags) {
    return runtime.__cudaOccupancyBestBlockSize(grid_size, block_size, function, shared_need,
                                                &(SharedNeed){shared_of, shared}, limit, flags);
}

Outcome on_cuOccupancyMaxPotentialBlockSize(int *grid_size, int *block_size, CUfunction function,
                                            CUoccupancyB2DSize shared_of, size_t shared,
                                            int limit) {
    return on_cuOccupancyMaxPotentialBlockSizeWithFlags(grid_size, block_size, function, shared_of,
                                                        shared, limit, CU_OCCUPANCY_DEFAULT);
}

static cudaLaunchConfig_t runtime_config(const CUlaunchConfig *given) {
    return (cudaLaunchConfig_t){{given->gridDimX, given->gridDimY, given->gridDimZ},
                                {given->blockDimX, given->blockDimY, given->blockDimZ},
                                given->sharedMemBytes,
                                call_name_stream(given->hStream),
                                (cudaLaunchAttribute *)given->attrs,
                                given->numAttrs};
}

Outcome on_cuOccupancyMaxActiveClusters(int *clusters, CUfunction function,
                                        const CUlaunchConfig *given) {
    if (!given)
        return CUDA_ERROR_INVALID_VALUE;
    cudaLaunchConfig_t config = runtime_config(given);
    return runtime.cudaOccupancyMaxActiveClusters(clusters, function, &config);
}

Outcome on_cuOccupancyMaxPotentialClusterSize(int *blocks, CUfunction function,
                                              const CUlaunchConfig *given) {
    if (!given)
        return CUDA_ERROR_INVALID_VALUE;
    cudaLaunchConfig_t config = runtime_config(given);
    return runtime.cudaOccupancyMaxPotentialClusterSize(blocks, function, &config);
}

// ---- Launches ----

Outcome on_cuLaunchKernelEx(const CUlaunchConfig *given, CUfunction handle, void **arguments,
                            void **extra) {
    if (!given || (arguments && extra))
        return CUDA_ERROR_INVALID_VALUE;
    Function function;
    Outcome outcome = stream_is_default(given->hStream) ? context_check(NULL) : CUDA_SUCCESS;
    if (!outcome)
        outcome = runtime.function_describe(handle, &function);
    if (outcome)
        return outcome;
    void *unpacked[function.kernel->parameter_count + 1];
    if (extra && !runtime.function_unpack(function.kernel, extra, unpacked))
        return CUDA_ERROR_INVALID_VALUE;
    cudaLaunchConfig_t config = runtime_config(given);
    // The stream says where it runs. A library's kernel can run anywhere, but not a module's.
    unsigned device = runtime.api_device_of_stream(config.stream)->number;
    ContextId owner = runtime.api_device_count() > 1
                          ? runtime.library_owner(runtime.library_of_kernel(handle))
                          : NO_CONTEXT;
    if (owner && context_device(owner) != device)
        return CUDA_ERROR_INVALID_HANDLE;
    return ON_DEVICE((CUdevice)device,
                     runtime.cudaLaunchKernelExC(&config, handle, extra ? unpacked : arguments));
}

Outcome on_cuLaunchKernel(CUfunction function, unsigned grid_x, unsigned grid_y, unsigned grid_z,
                          unsigned block_x, unsigned block_y, unsigned block_z, unsigned shared,
                          CUstream stream, void **arguments, void **extra) {
    CUlaunchConfig config = {grid_x,  grid_y, grid_z, block_x, block_y,
                             block_z, shared, stream, NULL,    0};
    return on_cuLaunchKernelEx(&config, function, arguments, extra);
}

Outcome on_cuLaunchCooperativeKernel(CUfunction function, unsigned grid_x, unsigned grid_y,
                                     unsigned grid_z, unsigned block_x, unsigned block_y,
                                     unsigned block_z, unsigned shared, CUstream stream,
                                     void **arguments) {
    CUlaunchAttribute together = {.id = CU_LAUNCH_ATTRIBUTE_COOPERATIVE, .value.cooperative = 1};
    CUlaunchConfig config = {grid_x,  grid_y, grid_z, block_x,   block_y,
                             block_z, shared, stream, &together, 1};
    return on_cuLaunchKernelEx(&config, function, arguments, NULL);
}
