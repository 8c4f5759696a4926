// How many blocks of a kernel a multiprocessor holds.
#include "cudart/function.h"
#include "sim/kernel/cluster.h"

// As in cuda_occupancy.h, a cache configuration stands for a carveout if the kernel names none.
static unsigned carveout_of(const Function *function) {
    if (function->carveout != cudaSharedmemCarveoutDefault)
        return (unsigned)function->carveout;
    return function->cache_config == cudaFuncCachePreferL1      ? 0
           : function->cache_config == cudaFuncCachePreferEqual ? WHOLE_CARVEOUT / 2
                                                                : WHOLE_CARVEOUT;
}

static int resident_blocks(const Function *function, int block_size, size_t dynamic_shared) {
    if (block_size > function->max_threads || dynamic_shared > function->max_dynamic_shared)
        return 0;
    return (int)device_blocks_per_multiprocessor(device_current(), (unsigned)block_size,
                                                 function->static_shared + dynamic_shared,
                                                 carveout_of(function));
}

static bool occupancy_flags_are_valid(unsigned flags) {
    return flags_are_within(flags, cudaOccupancyDisableCachingOverride);
}

cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(int *blocks, const void *kernel,
                                                                   int blockSize,
                                                                   size_t sharedBytes,
                                                                   unsigned flags) {
    Function function;
    cudaError_t error = function_find(
        kernel, blocks && blockSize > 0 && occupancy_flags_are_valid(flags), &function);
    if (!error)
        *blocks = resident_blocks(&function, blockSize, sharedBytes);
    return api_return(error);
}

cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessor(int *blocks, const void *kernel,
                                                          int blockSize, size_t sharedBytes) {
    return cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(
        blocks, kernel, blockSize, sharedBytes, cudaOccupancyDefault);
}

cudaError_t cudaOccupancyAvailableDynamicSMemPerBlock(size_t *sharedBytes, const void *kernel,
                                                      int blocks, int blockSize) {
    Function function;
    cudaError_t error =
        function_find(kernel, sharedBytes && blocks > 0 && blockSize > 0, &function);
    if (!error && resident_blocks(&function, blockSize, 0) < blocks)
        error = cudaErrorInvalidValue;
    if (error)
        return api_return(error);
    size_t fits = 0, too_much = function.max_dynamic_shared + 1;
    while (too_much - fits > 1) {
        size_t middle = (fits + too_much) / 2;
        if (resident_blocks(&function, blockSize, middle) >= blocks)
            fits = middle;
        else
            too_much = middle;
    }
    *sharedBytes = fits;
    return cudaSuccess;
}

cudaError_t __cudaOccupancyBestBlockSize(int *gridSize, int *blockSize, const void *kernel,
                                         size_t (*sharedBytes)(void *context, int blockSize),
                                         void *context, int sizeLimit, unsigned flags) {
    Function function;
    cudaError_t error = function_find(
        kernel, gridSize && blockSize && sizeLimit >= 0 && occupancy_flags_are_valid(flags),
        &function);
    if (error)
        return api_return(error);
    int best_size = 0, best_blocks = 0;
    // The limit itself, and then each whole number of warps below it.
    int size = sizeLimit && sizeLimit < function.max_threads ? sizeLimit : function.max_threads;
    for (; size > 0; size = (size - 1) / WARP_SIZE * WARP_SIZE) {
        int blocks = resident_blocks(&function, size, sharedBytes(context, size));
        if (blocks * size > best_blocks * best_size) {
            best_blocks = blocks;
            best_size = size;
        }
    }
    *gridSize = best_blocks * (int)device_options()->multiprocessors;
    *blockSize = best_size;
    return cudaSuccess;
}

static cudaError_t count_device_blocks(const void *kernel, const cudaLaunchConfig_t *config,
                                       bool has_result, Function *function, unsigned *blocks) {
    cudaError_t error = function_find(
        kernel, has_result && config && (config->attrs || !config->numAttrs), function);
    if (error)
        return error;
    uint64_t threads = (uint64_t)config->blockDim.x * config->blockDim.y * config->blockDim.z;
    if (!threads || threads > MAX_BLOCK_THREADS)
        return cudaErrorInvalidValue;
    *blocks = device_options()->multiprocessors *
              (unsigned)resident_blocks(function, (int)threads, config->dynamicSmemBytes);
    return cudaSuccess;
}

cudaError_t cudaOccupancyMaxPotentialClusterSize(int *size, const void *kernel,
                                                 const cudaLaunchConfig_t *config) {
    Function function;
    unsigned blocks;
    cudaError_t error = count_device_blocks(kernel, config, size, &function, &blocks);
    if (!error)
        *size = (int)(!blocks              ? 0
                      : function.cluster.x ? cluster_blocks(function.cluster)
                                           : cluster_most_blocks(device_current(), function.kernel,
                                                                 function.allows_large_cluster));
    return api_return(error);
}

cudaError_t cudaOccupancyMaxActiveClusters(int *clusters, const void *kernel,
                                           const cudaLaunchConfig_t *config) {
    Function function;
    unsigned blocks;
    CusimDim3 cluster;
    cudaError_t error = count_device_blocks(kernel, config, clusters, &function, &blocks);
    if (error)
        return api_return(error);
    if (!function_choose_cluster(&function, config, &cluster) || !cluster.x ||
        !cluster_is_valid(device_current(), function.kernel, cluster,
                          function.allows_large_cluster))
        return api_return(cudaErrorInvalidClusterSize);
    *clusters = (int)(cluster_capacity(blocks, cluster_blocks(cluster)) / cluster_blocks(cluster));
    return cudaSuccess;
}
