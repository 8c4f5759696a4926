/* Part of cuda_runtime.h: the C++ forms of the runtime API, which take typed pointers, variables
 * and kernels. */
#ifndef CUSIM_HOST_OVERLOADS_H
#define CUSIM_HOST_OVERLOADS_H

#include "../cuda_runtime_api.h"

#include <utility>

#define __CUSIM_OVERLOAD static __CUSIM_INLINE cudaError_t

/* ---- Allocations ---- */

template <class __T>
__host__ __device__ __CUSIM_OVERLOAD cudaMalloc(__T **__pointer, size_t __size) {
    return ::cudaMalloc((void **)__pointer, __size);
}

template <class __T>
__CUSIM_OVERLOAD cudaMallocPitch(__T **__pointer, size_t *__pitch, size_t __width,
                                 size_t __height) {
    return ::cudaMallocPitch((void **)__pointer, __pitch, __width, __height);
}

template <class __T>
__CUSIM_OVERLOAD cudaMallocManaged(__T **__pointer, size_t __size,
                                   unsigned __flags = cudaMemAttachGlobal) {
    return ::cudaMallocManaged((void **)__pointer, __size, __flags);
}

template <class __T>
__CUSIM_OVERLOAD cudaHostAlloc(__T **__pointer, size_t __size, unsigned __flags) {
    return ::cudaHostAlloc((void **)__pointer, __size, __flags);
}

template <class __T>
__CUSIM_OVERLOAD cudaMallocHost(__T **__pointer, size_t __size, unsigned __flags = 0) {
    return ::cudaHostAlloc((void **)__pointer, __size, __flags);
}

template <class __T>
__CUSIM_OVERLOAD cudaHostGetDevicePointer(__T **__onDevice, void *__onHost, unsigned __flags) {
    return ::cudaHostGetDevicePointer((void **)__onDevice, __onHost, __flags);
}

template <class __T>
__CUSIM_OVERLOAD cudaStreamAttachMemAsync(cudaStream_t __stream, __T *__pointer, size_t __size = 0,
                                          unsigned __flags = cudaMemAttachSingle) {
    return ::cudaStreamAttachMemAsync(__stream, (void *)__pointer, __size, __flags);
}

template <class __T>
__CUSIM_OVERLOAD cudaMallocAsync(__T **__pointer, size_t __size, cudaStream_t __stream) {
    return ::cudaMallocAsync((void **)__pointer, __size, __stream);
}

template <class __T>
__CUSIM_OVERLOAD cudaMallocFromPoolAsync(__T **__pointer, size_t __size, cudaMemPool_t __pool,
                                         cudaStream_t __stream) {
    return ::cudaMallocFromPoolAsync((void **)__pointer, __size, __pool, __stream);
}

template <class __T>
__CUSIM_OVERLOAD cudaMallocAsync(__T **__pointer, size_t __size, cudaMemPool_t __pool,
                                 cudaStream_t __stream) {
    return ::cudaMallocFromPoolAsync((void **)__pointer, __size, __pool, __stream);
}

/* ---- Variables ---- */

#define __CUSIM_SYMBOL(variable) ((const void *)__builtin_addressof(variable))

template <class __T> __CUSIM_OVERLOAD cudaGetSymbolAddress(void **__pointer, const __T &__symbol) {
    return ::cudaGetSymbolAddress(__pointer, __CUSIM_SYMBOL(__symbol));
}

template <class __T> __CUSIM_OVERLOAD cudaGetSymbolSize(size_t *__size, const __T &__symbol) {
    return ::cudaGetSymbolSize(__size, __CUSIM_SYMBOL(__symbol));
}

template <class __T>
__CUSIM_OVERLOAD cudaMemcpyToSymbol(const __T &__symbol, const void *__from, size_t __size,
                                    size_t __offset = 0,
                                    cudaMemcpyKind __kind = cudaMemcpyHostToDevice) {
    return ::cudaMemcpyToSymbol(__CUSIM_SYMBOL(__symbol), __from, __size, __offset, __kind);
}

template <class __T>
__CUSIM_OVERLOAD
cudaMemcpyToSymbolAsync(const __T &__symbol, const void *__from, size_t __size, size_t __offset = 0,
                        cudaMemcpyKind __kind = cudaMemcpyHostToDevice, cudaStream_t __stream = 0) {
    return ::cudaMemcpyToSymbolAsync(__CUSIM_SYMBOL(__symbol), __from, __size, __offset, __kind,
                                     __stream);
}

template <class __T>
__CUSIM_OVERLOAD cudaMemcpyFromSymbol(void *__to, const __T &__symbol, size_t __size,
                                      size_t __offset = 0,
                                      cudaMemcpyKind __kind = cudaMemcpyDeviceToHost) {
    return ::cudaMemcpyFromSymbol(__to, __CUSIM_SYMBOL(__symbol), __size, __offset, __kind);
}

template <class __T>
__CUSIM_OVERLOAD cudaMemcpyFromSymbolAsync(void *__to, const __T &__symbol, size_t __size,
                                           size_t __offset = 0,
                                           cudaMemcpyKind __kind = cudaMemcpyDeviceToHost,
                                           cudaStream_t __stream = 0) {
    return ::cudaMemcpyFromSymbolAsync(__to, __CUSIM_SYMBOL(__symbol), __size, __offset, __kind,
                                       __stream);
}

#include "graph_overloads.h"

#undef __CUSIM_SYMBOL

/* ---- Events ---- */

__CUSIM_OVERLOAD cudaEventCreate(cudaEvent_t *__event, unsigned __flags) {
    return ::cudaEventCreateWithFlags(__event, __flags);
}

/* ---- Kernels ---- */

template <class __T>
__CUSIM_OVERLOAD cudaLaunchKernel(__T *__kernel, dim3 __grid, dim3 __block, void **__arguments,
                                  size_t __sharedBytes = 0, cudaStream_t __stream = 0) {
    return ::cudaLaunchKernel((const void *)__kernel, __grid, __block, __arguments, __sharedBytes,
                              __stream);
}

template <class __T>
__CUSIM_OVERLOAD cudaLaunchCooperativeKernel(__T *__kernel, dim3 __grid, dim3 __block,
                                             void **__arguments, size_t __sharedBytes = 0,
                                             cudaStream_t __stream = 0) {
    return ::cudaLaunchCooperativeKernel((const void *)__kernel, __grid, __block, __arguments,
                                         __sharedBytes, __stream);
}

#if __cplusplus >= 201103L
template <class... __Parameters>
__CUSIM_OVERLOAD __cusim_launch(const cudaLaunchConfig_t *__config, const void *__kernel,
                                __Parameters... __values) {
    void *__addresses[] = {(void *)__builtin_addressof(__values)..., nullptr};
    return ::cudaLaunchKernelExC(__config, __kernel, __addresses);
}

/* Each argument is converted to its parameter's type, as in a call. */
template <class... __Parameters, class... __Arguments>
__CUSIM_OVERLOAD cudaLaunchKernelEx(const cudaLaunchConfig_t *__config,
                                    void (*__kernel)(__Parameters...),
                                    __Arguments &&...__arguments) {
    static_assert(sizeof...(__Parameters) == sizeof...(__Arguments),
                  "the kernel takes a different number of arguments");
    return ::__cusim_launch<__Parameters...>(__config, (const void *)__kernel,
                                             static_cast<__Arguments &&>(__arguments)...);
}

template <class... __Arguments>
__CUSIM_OVERLOAD cudaLaunchKernelEx(const cudaLaunchConfig_t *__config, cudaKernel_t __kernel,
                                    __Arguments &&...__arguments) {
    return ::__cusim_launch<__Arguments &...>(__config, __kernel, __arguments...);
}
#endif

template <class __T> __CUSIM_OVERLOAD cudaGetKernel(cudaKernel_t *__handle, __T *__kernel) {
    return ::cudaGetKernel(__handle, (const void *)__kernel);
}

template <class __T> __CUSIM_OVERLOAD cudaFuncGetName(const char **__name, __T *__kernel) {
    return ::cudaFuncGetName(__name, (const void *)__kernel);
}

template <class __T>
__host__ __device__ __CUSIM_OVERLOAD cudaFuncGetAttributes(cudaFuncAttributes *__attributes,
                                                           __T *__kernel) {
    return ::cudaFuncGetAttributes(__attributes, (const void *)__kernel);
}

template <class __T>
__CUSIM_OVERLOAD cudaFuncSetAttribute(__T *__kernel, cudaFuncAttribute __which, int __value) {
    return ::cudaFuncSetAttribute((const void *)__kernel, __which, __value);
}

template <class __T>
__CUSIM_OVERLOAD cudaFuncSetCacheConfig(__T *__kernel, cudaFuncCache __config) {
    return ::cudaFuncSetCacheConfig((const void *)__kernel, __config);
}

template <class __T>
__CUSIM_OVERLOAD cudaFuncSetSharedMemConfig(__T *__kernel, cudaSharedMemConfig __config) {
    return ::cudaFuncSetSharedMemConfig((const void *)__kernel, __config);
}

/* ---- Occupancy ---- */

template <class __T>
__CUSIM_OVERLOAD
cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(int *__blocks, __T __kernel, int __blockSize,
                                                       size_t __sharedBytes, unsigned __flags) {
    return ::cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(
        __blocks, (const void *)__kernel, __blockSize, __sharedBytes, __flags);
}

template <class __T>
__host__ __device__ __CUSIM_OVERLOAD cudaOccupancyMaxActiveBlocksPerMultiprocessor(
    int *__blocks, __T __kernel, int __blockSize, size_t __sharedBytes) {
    return ::cudaOccupancyMaxActiveBlocksPerMultiprocessor(__blocks, (const void *)__kernel,
                                                           __blockSize, __sharedBytes);
}

template <class __T>
__CUSIM_OVERLOAD cudaOccupancyAvailableDynamicSMemPerBlock(size_t *__sharedBytes, __T *__kernel,
                                                           int __blocks, int __blockSize) {
    return ::cudaOccupancyAvailableDynamicSMemPerBlock(__sharedBytes, (const void *)__kernel,
                                                       __blocks, __blockSize);
}

template <class __T>
__CUSIM_OVERLOAD cudaOccupancyMaxPotentialClusterSize(int *__blocks, __T *__kernel,
                                                      const cudaLaunchConfig_t *__config) {
    return ::cudaOccupancyMaxPotentialClusterSize(__blocks, (const void *)__kernel, __config);
}

template <class __T>
__CUSIM_OVERLOAD cudaOccupancyMaxActiveClusters(int *__clusters, __T *__kernel,
                                                const cudaLaunchConfig_t *__config) {
    return ::cudaOccupancyMaxActiveClusters(__clusters, (const void *)__kernel, __config);
}

template <class __Function> size_t __cusim_call_with_size(void *__function, int __blockSize) {
    return (*static_cast<__Function *>(__function))(__blockSize);
}

static inline size_t __cusim_same_for_any_size(void *__sharedBytes, int) {
    return *static_cast<size_t *>(__sharedBytes);
}

template <class __Function, class __T>
__CUSIM_OVERLOAD
cudaOccupancyMaxPotentialBlockSizeVariableSMemWithFlags(int *__gridSize, int *__blockSize,
                                                        __T __kernel, __Function __sharedBytes,
                                                        int __sizeLimit = 0, unsigned __flags = 0) {
    return ::__cudaOccupancyBestBlockSize(__gridSize, __blockSize, (const void *)__kernel,
                                          __cusim_call_with_size<__Function>,
                                          __builtin_addressof(__sharedBytes), __sizeLimit, __flags);
}

template <class __Function, class __T>
__CUSIM_OVERLOAD
cudaOccupancyMaxPotentialBlockSizeVariableSMem(int *__gridSize, int *__blockSize, __T __kernel,
                                               __Function __sharedBytes, int __sizeLimit = 0) {
    return ::cudaOccupancyMaxPotentialBlockSizeVariableSMemWithFlags(
        __gridSize, __blockSize, __kernel, __sharedBytes, __sizeLimit);
}

template <class __T>
__CUSIM_OVERLOAD cudaOccupancyMaxPotentialBlockSizeWithFlags(int *__gridSize, int *__blockSize,
                                                             __T __kernel, size_t __sharedBytes = 0,
                                                             int __sizeLimit = 0,
                                                             unsigned __flags = 0) {
    return ::__cudaOccupancyBestBlockSize(__gridSize, __blockSize, (const void *)__kernel,
                                          __cusim_same_for_any_size, &__sharedBytes, __sizeLimit,
                                          __flags);
}

template <class __T>
__CUSIM_OVERLOAD cudaOccupancyMaxPotentialBlockSize(int *__gridSize, int *__blockSize, __T __kernel,
                                                    size_t __sharedBytes = 0, int __sizeLimit = 0) {
    return ::cudaOccupancyMaxPotentialBlockSizeWithFlags(__gridSize, __blockSize, __kernel,
                                                         __sharedBytes, __sizeLimit);
}

#undef __CUSIM_OVERLOAD

#endif
