/* The functions of the CUDA runtime API. docs/runtime-api.md says how they behave in cusim.
 * Parameters have reserved names, because a program's macros reach this header. */
#ifndef __CUDA_RUNTIME_API_H__
#define __CUDA_RUNTIME_API_H__

#define CUDART_VERSION 13000

#include "builtin_types.h"

#include <stdlib.h>

#ifdef __cplusplus
#define __CUSIM_DEFAULT(value) = value
#else
#define __CUSIM_DEFAULT(value)
#endif

/* Marks a function that may use the default stream. It has a twin, to which a null stream means
 * the calling thread's own. */
#ifdef CUDA_API_PER_THREAD_DEFAULT_STREAM
#define __CUSIM_ORDERED(name) __asm__(#name "_ptsz")
#else
#define __CUSIM_ORDERED(name)
#endif

#define __CUSIM_IN_KERNELS_TOO __host__ __device__

#ifdef __cplusplus
extern "C" {
#endif

/* ---- Errors and versions ---- */

cudaError_t cudaGetLastError(void) __CUSIM_IN_KERNELS_TOO;
cudaError_t cudaPeekAtLastError(void) __CUSIM_IN_KERNELS_TOO;
const char *cudaGetErrorName(cudaError_t __error) __CUSIM_IN_KERNELS_TOO;
const char *cudaGetErrorString(cudaError_t __error) __CUSIM_IN_KERNELS_TOO;
cudaError_t cudaDriverGetVersion(int *__version);
cudaError_t cudaRuntimeGetVersion(int *__version) __CUSIM_IN_KERNELS_TOO;

/* ---- The device ---- */

cudaError_t cudaGetDeviceCount(int *__count) __CUSIM_IN_KERNELS_TOO;
cudaError_t cudaGetDevice(int *__device) __CUSIM_IN_KERNELS_TOO;
cudaError_t cudaSetDevice(int __device);
cudaError_t cudaInitDevice(int __device, unsigned __deviceFlags, unsigned __flags);
cudaError_t cudaChooseDevice(int *__device, const struct cudaDeviceProp *__wanted);
cudaError_t cudaSetValidDevices(int *__devices, int __count);
cudaError_t cudaGetDeviceFlags(unsigned *__flags);
cudaError_t cudaSetDeviceFlags(unsigned __flags);
cudaError_t cudaDeviceSynchronize(void);
cudaError_t cudaDeviceReset(void);

cudaError_t cudaGetDeviceProperties(struct cudaDeviceProp *__properties, int __device);
cudaError_t cudaDeviceGetAttribute(int *__value, enum cudaDeviceAttr __attr,
                                   int __device) __CUSIM_IN_KERNELS_TOO;
cudaError_t cudaDeviceGetPCIBusId(char *__busId, int __size, int __device);
cudaError_t cudaDeviceGetByPCIBusId(int *__device, const char *__busId);

cudaError_t cudaDeviceGetLimit(size_t *__value, enum cudaLimit __limit) __CUSIM_IN_KERNELS_TOO;
cudaError_t cudaDeviceSetLimit(enum cudaLimit __limit, size_t __value);
cudaError_t cudaDeviceGetCacheConfig(enum cudaFuncCache *__config) __CUSIM_IN_KERNELS_TOO;
cudaError_t cudaDeviceSetCacheConfig(enum cudaFuncCache __config);
cudaError_t cudaDeviceGetSharedMemConfig(enum cudaSharedMemConfig *__config) __CUSIM_IN_KERNELS_TOO;
cudaError_t cudaDeviceSetSharedMemConfig(enum cudaSharedMemConfig __config);
cudaError_t cudaCtxResetPersistingL2Cache(void);

cudaError_t cudaDeviceCanAccessPeer(int *__canAccess, int __device, int __peer);
cudaError_t cudaDeviceEnablePeerAccess(int __peer, unsigned __flags);
cudaError_t cudaDeviceDisablePeerAccess(int __peer);
cudaError_t cudaDeviceGetP2PAttribute(int *__value, enum cudaDeviceP2PAttr __attr, int __device,
                                      int __peer);

/* ---- Allocations ---- */

cudaError_t cudaMalloc(void **__pointer, size_t __size) __CUSIM_IN_KERNELS_TOO;
cudaError_t cudaMallocPitch(void **__pointer, size_t *__pitch, size_t __width, size_t __height);
cudaError_t cudaMalloc3D(struct cudaPitchedPtr *__pointer, struct cudaExtent __extent);
cudaError_t cudaMallocManaged(void **__pointer, size_t __size,
                              unsigned __flags __CUSIM_DEFAULT(cudaMemAttachGlobal));
cudaError_t cudaFree(void *__pointer) __CUSIM_IN_KERNELS_TOO;
cudaError_t cudaMemGetInfo(size_t *__available, size_t *__total);
cudaError_t cudaPointerGetAttributes(struct cudaPointerAttributes *__attributes,
                                     const void *__pointer);

cudaError_t cudaMallocHost(void **__pointer, size_t __size);
cudaError_t cudaHostAlloc(void **__pointer, size_t __size, unsigned __flags);
cudaError_t cudaFreeHost(void *__pointer);
cudaError_t cudaHostRegister(void *__pointer, size_t __size, unsigned __flags);
cudaError_t cudaHostUnregister(void *__pointer);
cudaError_t cudaHostGetDevicePointer(void **__onDevice, void *__onHost, unsigned __flags);
cudaError_t cudaHostGetFlags(unsigned *__flags, void *__pointer);

cudaError_t cudaGetSymbolAddress(void **__pointer, const void *__symbol);
cudaError_t cudaGetSymbolSize(size_t *__size, const void *__symbol);

cudaError_t cudaMemAdvise(const void *__pointer, size_t __size, enum cudaMemoryAdvise __advice,
                          struct cudaMemLocation __location);
cudaError_t cudaMemPrefetchAsync(const void *__pointer, size_t __size,
                                 struct cudaMemLocation __location, unsigned __flags,
                                 cudaStream_t __stream __CUSIM_DEFAULT(0))
    __CUSIM_ORDERED(cudaMemPrefetchAsync);
cudaError_t cudaStreamAttachMemAsync(cudaStream_t __stream, void *__pointer,
                                     size_t __size __CUSIM_DEFAULT(0),
                                     unsigned __flags __CUSIM_DEFAULT(cudaMemAttachSingle))
    __CUSIM_ORDERED(cudaStreamAttachMemAsync);

/* ---- Allocations in stream order ---- */

cudaError_t cudaMallocAsync(void **__pointer, size_t __size, cudaStream_t __stream)
    __CUSIM_ORDERED(cudaMallocAsync);
cudaError_t cudaMallocFromPoolAsync(void **__pointer, size_t __size, cudaMemPool_t __pool,
                                    cudaStream_t __stream) __CUSIM_ORDERED(cudaMallocFromPoolAsync);
cudaError_t cudaFreeAsync(void *__pointer, cudaStream_t __stream) __CUSIM_ORDERED(cudaFreeAsync);

cudaError_t cudaDeviceGetDefaultMemPool(cudaMemPool_t *__pool, int __device);
cudaError_t cudaDeviceGetMemPool(cudaMemPool_t *__pool, int __device);
cudaError_t cudaDeviceSetMemPool(int __device, cudaMemPool_t __pool);
cudaError_t cudaMemPoolCreate(cudaMemPool_t *__pool, const struct cudaMemPoolProps *__properties);
cudaError_t cudaMemPoolDestroy(cudaMemPool_t __pool);
cudaError_t cudaMemPoolGetAttribute(cudaMemPool_t __pool, enum cudaMemPoolAttr __attr,
                                    void *__value);
cudaError_t cudaMemPoolSetAttribute(cudaMemPool_t __pool, enum cudaMemPoolAttr __attr,
                                    void *__value);
cudaError_t cudaMemPoolTrimTo(cudaMemPool_t __pool, size_t __bytesToKeep);
cudaError_t cudaMemPoolGetAccess(enum cudaMemAccessFlags *__flags, cudaMemPool_t __pool,
                                 struct cudaMemLocation *__location);
cudaError_t cudaMemPoolSetAccess(cudaMemPool_t __pool, const struct cudaMemAccessDesc *__accesses,
                                 size_t __count);

/* ---- Sharing between processes ---- */

cudaError_t cudaIpcGetMemHandle(cudaIpcMemHandle_t *__handle, void *__pointer);
cudaError_t cudaIpcOpenMemHandle(void **__pointer, cudaIpcMemHandle_t __handle, unsigned __flags);
cudaError_t cudaIpcCloseMemHandle(void *__pointer);
cudaError_t cudaIpcGetEventHandle(cudaIpcEventHandle_t *__handle, cudaEvent_t __event);
cudaError_t cudaIpcOpenEventHandle(cudaEvent_t *__event, cudaIpcEventHandle_t __handle);
cudaError_t cudaMemPoolExportToShareableHandle(void *__descriptor, cudaMemPool_t __pool,
                                               enum cudaMemAllocationHandleType __type,
                                               unsigned __flags);
cudaError_t cudaMemPoolImportFromShareableHandle(cudaMemPool_t *__pool, void *__descriptor,
                                                 enum cudaMemAllocationHandleType __type,
                                                 unsigned __flags);
cudaError_t cudaMemPoolExportPointer(struct cudaMemPoolPtrExportData *__handle, void *__pointer);
cudaError_t cudaMemPoolImportPointer(void **__pointer, cudaMemPool_t __pool,
                                     struct cudaMemPoolPtrExportData *__handle);

/* ---- Copies and fills ---- */

cudaError_t cudaMemcpy(void *__to, const void *__from, size_t __size, enum cudaMemcpyKind __kind)
    __CUSIM_ORDERED(cudaMemcpy);
cudaError_t cudaMemcpyAsync(void *__to, const void *__from, size_t __size,
                            enum cudaMemcpyKind __kind, cudaStream_t __stream __CUSIM_DEFAULT(0))
    __CUSIM_ORDERED(cudaMemcpyAsync) __CUSIM_IN_KERNELS_TOO;
cudaError_t cudaMemcpy2D(void *__to, size_t __toPitch, const void *__from, size_t __fromPitch,
                         size_t __width, size_t __height, enum cudaMemcpyKind __kind)
    __CUSIM_ORDERED(cudaMemcpy2D);
cudaError_t cudaMemcpy2DAsync(void *__to, size_t __toPitch, const void *__from, size_t __fromPitch,
                              size_t __width, size_t __height, enum cudaMemcpyKind __kind,
                              cudaStream_t __stream __CUSIM_DEFAULT(0))
    __CUSIM_ORDERED(cudaMemcpy2DAsync) __CUSIM_IN_KERNELS_TOO;
cudaError_t cudaMemcpy3D(const struct cudaMemcpy3DParms *__copy) __CUSIM_ORDERED(cudaMemcpy3D);
cudaError_t cudaMemcpy3DAsync(const struct cudaMemcpy3DParms *__copy,
                              cudaStream_t __stream __CUSIM_DEFAULT(0))
    __CUSIM_ORDERED(cudaMemcpy3DAsync) __CUSIM_IN_KERNELS_TOO;
cudaError_t cudaMemcpyPeer(void *__to, int __toDevice, const void *__from, int __fromDevice,
                           size_t __size) __CUSIM_ORDERED(cudaMemcpyPeer);
cudaError_t cudaMemcpyPeerAsync(void *__to, int __toDevice, const void *__from, int __fromDevice,
                                size_t __size, cudaStream_t __stream __CUSIM_DEFAULT(0))
    __CUSIM_ORDERED(cudaMemcpyPeerAsync);
cudaError_t cudaMemcpy3DPeer(const struct cudaMemcpy3DPeerParms *__copy)
    __CUSIM_ORDERED(cudaMemcpy3DPeer);
cudaError_t cudaMemcpy3DPeerAsync(const struct cudaMemcpy3DPeerParms *__copy,
                                  cudaStream_t __stream __CUSIM_DEFAULT(0))
    __CUSIM_ORDERED(cudaMemcpy3DPeerAsync);

cudaError_t cudaMemcpyToSymbol(const void *__symbol, const void *__from, size_t __size,
                               size_t __offset __CUSIM_DEFAULT(0),
                               enum cudaMemcpyKind __kind __CUSIM_DEFAULT(cudaMemcpyHostToDevice))
    __CUSIM_ORDERED(cudaMemcpyToSymbol);
cudaError_t cudaMemcpyFromSymbol(void *__to, const void *__symbol, size_t __size,
                                 size_t __offset __CUSIM_DEFAULT(0),
                                 enum cudaMemcpyKind __kind __CUSIM_DEFAULT(cudaMemcpyDeviceToHost))
    __CUSIM_ORDERED(cudaMemcpyFromSymbol);
cudaError_t cudaMemcpyToSymbolAsync(const void *__symbol, const void *__from, size_t __size,
                                    size_t __offset, enum cudaMemcpyKind __kind,
                                    cudaStream_t __stream __CUSIM_DEFAULT(0))
    __CUSIM_ORDERED(cudaMemcpyToSymbolAsync);
cudaError_t cudaMemcpyFromSymbolAsync(void *__to, const void *__symbol, size_t __size,
                                      size_t __offset, enum cudaMemcpyKind __kind,
                                      cudaStream_t __stream __CUSIM_DEFAULT(0))
    __CUSIM_ORDERED(cudaMemcpyFromSymbolAsync);

cudaError_t cudaMemset(void *__pointer, int __value, size_t __size) __CUSIM_ORDERED(cudaMemset);
cudaError_t cudaMemsetAsync(void *__pointer, int __value, size_t __size,
                            cudaStream_t __stream __CUSIM_DEFAULT(0))
    __CUSIM_ORDERED(cudaMemsetAsync) __CUSIM_IN_KERNELS_TOO;
cudaError_t cudaMemset2D(void *__pointer, size_t __pitch, int __value, size_t __width,
                         size_t __height) __CUSIM_ORDERED(cudaMemset2D);
cudaError_t cudaMemset2DAsync(void *__pointer, size_t __pitch, int __value, size_t __width,
                              size_t __height, cudaStream_t __stream __CUSIM_DEFAULT(0))
    __CUSIM_ORDERED(cudaMemset2DAsync) __CUSIM_IN_KERNELS_TOO;
cudaError_t cudaMemset3D(struct cudaPitchedPtr __pointer, int __value, struct cudaExtent __extent)
    __CUSIM_ORDERED(cudaMemset3D);
cudaError_t cudaMemset3DAsync(struct cudaPitchedPtr __pointer, int __value,
                              struct cudaExtent __extent, cudaStream_t __stream __CUSIM_DEFAULT(0))
    __CUSIM_ORDERED(cudaMemset3DAsync) __CUSIM_IN_KERNELS_TOO;

/* ---- Arrays, textures and surfaces ---- */

cudaError_t cudaMallocArray(cudaArray_t *__array, const struct cudaChannelFormatDesc *__channels,
                            size_t __width, size_t __height __CUSIM_DEFAULT(0),
                            unsigned __flags __CUSIM_DEFAULT(0));
cudaError_t cudaMalloc3DArray(cudaArray_t *__array, const struct cudaChannelFormatDesc *__channels,
                              struct cudaExtent __extent, unsigned __flags __CUSIM_DEFAULT(0));
cudaError_t cudaMallocMipmappedArray(cudaMipmappedArray_t *__array,
                                     const struct cudaChannelFormatDesc *__channels,
                                     struct cudaExtent __extent, unsigned __levels,
                                     unsigned __flags __CUSIM_DEFAULT(0));
cudaError_t cudaGetMipmappedArrayLevel(cudaArray_t *__array, cudaMipmappedArray_const_t __mipmapped,
                                       unsigned __level);
cudaError_t cudaFreeArray(cudaArray_t __array);
cudaError_t cudaFreeMipmappedArray(cudaMipmappedArray_t __array);
cudaError_t cudaArrayGetInfo(struct cudaChannelFormatDesc *__channels, struct cudaExtent *__extent,
                             unsigned *__flags, cudaArray_t __handle);
cudaError_t cudaGetChannelDesc(struct cudaChannelFormatDesc *__channels, cudaArray_const_t __array);

cudaError_t cudaMemcpy2DToArray(cudaArray_t __to, size_t __x, size_t __y, const void *__from,
                                size_t __pitch, size_t __width, size_t __height,
                                enum cudaMemcpyKind __kind) __CUSIM_ORDERED(cudaMemcpy2DToArray);
cudaError_t cudaMemcpy2DToArrayAsync(cudaArray_t __to, size_t __x, size_t __y, const void *__from,
                                     size_t __pitch, size_t __width, size_t __height,
                                     enum cudaMemcpyKind __kind,
                                     cudaStream_t __stream __CUSIM_DEFAULT(0))
    __CUSIM_ORDERED(cudaMemcpy2DToArrayAsync);
cudaError_t cudaMemcpy2DFromArray(void *__to, size_t __pitch, cudaArray_const_t __from, size_t __x,
                                  size_t __y, size_t __width, size_t __height,
                                  enum cudaMemcpyKind __kind)
    __CUSIM_ORDERED(cudaMemcpy2DFromArray);
cudaError_t cudaMemcpy2DFromArrayAsync(void *__to, size_t __pitch, cudaArray_const_t __from,
                                       size_t __x, size_t __y, size_t __width, size_t __height,
                                       enum cudaMemcpyKind __kind,
                                       cudaStream_t __stream __CUSIM_DEFAULT(0))
    __CUSIM_ORDERED(cudaMemcpy2DFromArrayAsync);
cudaError_t
cudaMemcpy2DArrayToArray(cudaArray_t __to, size_t __toX, size_t __toY, cudaArray_const_t __from,
                         size_t __fromX, size_t __fromY, size_t __width, size_t __height,
                         enum cudaMemcpyKind __kind __CUSIM_DEFAULT(cudaMemcpyDeviceToDevice))
    __CUSIM_ORDERED(cudaMemcpy2DArrayToArray);
cudaError_t cudaMemcpyToArray(cudaArray_t __to, size_t __x, size_t __y, const void *__from,
                              size_t __size, enum cudaMemcpyKind __kind)
    __CUSIM_ORDERED(cudaMemcpyToArray);
cudaError_t cudaMemcpyToArrayAsync(cudaArray_t __to, size_t __x, size_t __y, const void *__from,
                                   size_t __size, enum cudaMemcpyKind __kind,
                                   cudaStream_t __stream __CUSIM_DEFAULT(0))
    __CUSIM_ORDERED(cudaMemcpyToArrayAsync);
cudaError_t cudaMemcpyFromArray(void *__to, cudaArray_const_t __from, size_t __x, size_t __y,
                                size_t __size, enum cudaMemcpyKind __kind)
    __CUSIM_ORDERED(cudaMemcpyFromArray);
cudaError_t cudaMemcpyFromArrayAsync(void *__to, cudaArray_const_t __from, size_t __x, size_t __y,
                                     size_t __size, enum cudaMemcpyKind __kind,
                                     cudaStream_t __stream __CUSIM_DEFAULT(0))
    __CUSIM_ORDERED(cudaMemcpyFromArrayAsync);
cudaError_t
cudaMemcpyArrayToArray(cudaArray_t __to, size_t __toX, size_t __toY, cudaArray_const_t __from,
                       size_t __fromX, size_t __fromY, size_t __size,
                       enum cudaMemcpyKind __kind __CUSIM_DEFAULT(cudaMemcpyDeviceToDevice))
    __CUSIM_ORDERED(cudaMemcpyArrayToArray);

cudaError_t cudaCreateTextureObject(cudaTextureObject_t *__object,
                                    const struct cudaResourceDesc *__resource,
                                    const struct cudaTextureDesc *__settings,
                                    const struct cudaResourceViewDesc *__view);
cudaError_t cudaDestroyTextureObject(cudaTextureObject_t __object);
cudaError_t cudaGetTextureObjectResourceDesc(struct cudaResourceDesc *__resource,
                                             cudaTextureObject_t __object);
cudaError_t cudaGetTextureObjectTextureDesc(struct cudaTextureDesc *__settings,
                                            cudaTextureObject_t __object);
cudaError_t cudaGetTextureObjectResourceViewDesc(struct cudaResourceViewDesc *__view,
                                                 cudaTextureObject_t __object);
cudaError_t cudaCreateSurfaceObject(cudaSurfaceObject_t *__object,
                                    const struct cudaResourceDesc *__resource);
cudaError_t cudaDestroySurfaceObject(cudaSurfaceObject_t __object);
cudaError_t cudaGetSurfaceObjectResourceDesc(struct cudaResourceDesc *__resource,
                                             cudaSurfaceObject_t __object);
cudaError_t cudaDeviceGetTexture1DLinearMaxWidth(size_t *__width,
                                                 const struct cudaChannelFormatDesc *__channels,
                                                 int __device);

struct cudaChannelFormatDesc cudaCreateChannelDesc(int __x, int __y, int __z, int __w,
                                                   enum cudaChannelFormatKind __kind);

/* ---- Streams ---- */

typedef void (*cudaStreamCallback_t)(cudaStream_t __stream, cudaError_t __status, void *__userData);

cudaError_t cudaStreamCreate(cudaStream_t *__stream);
cudaError_t cudaStreamCreateWithFlags(cudaStream_t *__stream,
                                      unsigned __flags) __CUSIM_IN_KERNELS_TOO;
cudaError_t cudaStreamCreateWithPriority(cudaStream_t *__stream, unsigned __flags, int __priority);
cudaError_t cudaStreamDestroy(cudaStream_t __stream) __CUSIM_IN_KERNELS_TOO;
cudaError_t cudaDeviceGetStreamPriorityRange(int *__least, int *__greatest);
cudaError_t cudaStreamGetPriority(cudaStream_t __stream, int *__priority);
cudaError_t cudaStreamGetFlags(cudaStream_t __stream, unsigned *__flags);
cudaError_t cudaStreamGetDevice(cudaStream_t __stream, int *__device);
cudaError_t cudaStreamGetId(cudaStream_t __stream, unsigned long long *__id)
    __CUSIM_ORDERED(cudaStreamGetId);
cudaError_t cudaStreamSetAttribute(cudaStream_t __stream, cudaStreamAttrID __attr,
                                   const cudaStreamAttrValue *__value);
cudaError_t cudaThreadExchangeStreamCaptureMode(enum cudaStreamCaptureMode *__mode);

cudaError_t cudaStreamQuery(cudaStream_t __stream) __CUSIM_ORDERED(cudaStreamQuery);
cudaError_t cudaStreamSynchronize(cudaStream_t __stream) __CUSIM_ORDERED(cudaStreamSynchronize);
cudaError_t cudaStreamWaitEvent(cudaStream_t __stream, cudaEvent_t __event,
                                unsigned __flags __CUSIM_DEFAULT(0))
    __CUSIM_ORDERED(cudaStreamWaitEvent) __CUSIM_IN_KERNELS_TOO;
cudaError_t cudaStreamAddCallback(cudaStream_t __stream, cudaStreamCallback_t __callback,
                                  void *__userData, unsigned __flags)
    __CUSIM_ORDERED(cudaStreamAddCallback);
cudaError_t cudaLaunchHostFunc(cudaStream_t __stream, cudaHostFn_t __function, void *__userData)
    __CUSIM_ORDERED(cudaLaunchHostFunc);

/* ---- Events ---- */

cudaError_t cudaEventCreate(cudaEvent_t *__event);
cudaError_t cudaEventCreateWithFlags(cudaEvent_t *__event, unsigned __flags) __CUSIM_IN_KERNELS_TOO;
cudaError_t cudaEventDestroy(cudaEvent_t __event) __CUSIM_IN_KERNELS_TOO;
cudaError_t cudaEventRecord(cudaEvent_t __event, cudaStream_t __stream __CUSIM_DEFAULT(0))
    __CUSIM_ORDERED(cudaEventRecord) __CUSIM_IN_KERNELS_TOO;
cudaError_t cudaEventRecordWithFlags(cudaEvent_t __event, cudaStream_t __stream __CUSIM_DEFAULT(0),
                                     unsigned __flags __CUSIM_DEFAULT(0))
    __CUSIM_ORDERED(cudaEventRecordWithFlags) __CUSIM_IN_KERNELS_TOO;
cudaError_t cudaEventQuery(cudaEvent_t __event);
cudaError_t cudaEventSynchronize(cudaEvent_t __event);
cudaError_t cudaEventElapsedTime(float *__milliseconds, cudaEvent_t __start, cudaEvent_t __end);

/* ---- Kernels ---- */

cudaError_t cudaLaunchKernel(const void *__kernel, dim3 __grid, dim3 __block, void **__arguments,
                             size_t __sharedBytes, cudaStream_t __stream)
    __CUSIM_ORDERED(cudaLaunchKernel);
cudaError_t cudaLaunchCooperativeKernel(const void *__kernel, dim3 __grid, dim3 __block,
                                        void **__arguments, size_t __sharedBytes,
                                        cudaStream_t __stream)
    __CUSIM_ORDERED(cudaLaunchCooperativeKernel);
cudaError_t cudaLaunchKernelExC(const cudaLaunchConfig_t *__config, const void *__kernel,
                                void **__arguments) __CUSIM_ORDERED(cudaLaunchKernelExC);

/* The compiler turns <<<...>>> into a push, and the kernel's stub pops it and launches. */
unsigned __cudaPushCallConfiguration(dim3 __grid, dim3 __block,
                                     size_t __sharedBytes __CUSIM_DEFAULT(0),
                                     cudaStream_t __stream __CUSIM_DEFAULT(0))
    __CUSIM_ORDERED(__cudaPushCallConfiguration)
#if defined(__CUDA__) && \
    __clang_major__ < 22 /* later, a launch in a kernel becomes cudaLaunchDevice */
        __CUSIM_IN_KERNELS_TOO
#endif
    ;
cudaError_t __cudaPopCallConfiguration(dim3 *__grid, dim3 *__block, size_t *__sharedBytes,
                                       void *__stream);

cudaError_t cudaGetKernel(cudaKernel_t *__handle, const void *__kernel);
cudaError_t cudaFuncGetName(const char **__name, const void *__kernel);
cudaError_t cudaFuncGetParamInfo(const void *__kernel, size_t __index, size_t *__offset,
                                 size_t *__size);
cudaError_t cudaFuncGetAttributes(struct cudaFuncAttributes *__attributes,
                                  const void *__kernel) __CUSIM_IN_KERNELS_TOO;
cudaError_t cudaFuncSetAttribute(const void *__kernel, enum cudaFuncAttribute __attr, int __value);
cudaError_t cudaFuncSetCacheConfig(const void *__kernel, enum cudaFuncCache __config);
cudaError_t cudaFuncSetSharedMemConfig(const void *__kernel, enum cudaSharedMemConfig __config);

cudaError_t
cudaOccupancyMaxActiveBlocksPerMultiprocessor(int *__blocks, const void *__kernel, int __blockSize,
                                              size_t __sharedBytes) __CUSIM_IN_KERNELS_TOO;
cudaError_t
cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(int *__blocks, const void *__kernel,
                                                       int __blockSize, size_t __sharedBytes,
                                                       unsigned __flags) __CUSIM_IN_KERNELS_TOO;
cudaError_t cudaOccupancyAvailableDynamicSMemPerBlock(size_t *__sharedBytes, const void *__kernel,
                                                      int __blocks, int __blockSize);
cudaError_t cudaOccupancyMaxPotentialClusterSize(int *__size, const void *__kernel,
                                                 const cudaLaunchConfig_t *__config);
cudaError_t cudaOccupancyMaxActiveClusters(int *__clusters, const void *__kernel,
                                           const cudaLaunchConfig_t *__config);

/* Behind cudaOccupancyMaxPotentialBlockSize and its kin: finds the largest of the block sizes that
 * keep the most threads resident. `sharedBytes` gives the dynamic shared memory that a size needs.
 */
cudaError_t __cudaOccupancyBestBlockSize(int *__gridSize, int *__blockSize, const void *__kernel,
                                         size_t (*__sharedBytes)(void *__context, int __blockSize),
                                         void *__context, int __sizeLimit, unsigned __flags);

/* ---- Code that is loaded at run time, and the driver API ---- */

cudaError_t cudaLibraryLoadData(cudaLibrary_t *__library, const void *__code,
                                enum cudaJitOption *__jitOptions, void **__jitValues,
                                unsigned __jitCount, enum cudaLibraryOption *__options,
                                void **__values, unsigned __count);
cudaError_t cudaLibraryLoadFromFile(cudaLibrary_t *__library, const char *__path,
                                    enum cudaJitOption *__jitOptions, void **__jitValues,
                                    unsigned __jitCount, enum cudaLibraryOption *__options,
                                    void **__values, unsigned __count);
cudaError_t cudaLibraryUnload(cudaLibrary_t __library);
cudaError_t cudaLibraryGetKernel(cudaKernel_t *__handle, cudaLibrary_t __library,
                                 const char *__name);
cudaError_t cudaLibraryGetKernelCount(unsigned *__count, cudaLibrary_t __library);
cudaError_t cudaLibraryEnumerateKernels(cudaKernel_t *__handles, unsigned __count,
                                        cudaLibrary_t __library);
cudaError_t cudaLibraryGetGlobal(void **__address, size_t *__size, cudaLibrary_t __library,
                                 const char *__name);
cudaError_t cudaLibraryGetManaged(void **__address, size_t *__size, cudaLibrary_t __library,
                                  const char *__name);
cudaError_t cudaKernelSetAttributeForDevice(cudaKernel_t __kernel, enum cudaFuncAttribute __attr,
                                            int __value, int __device);

cudaError_t cudaGetFuncBySymbol(cudaFunction_t *__handle, const void *__kernel);
cudaError_t
cudaGetDriverEntryPoint(const char *__name, void **__function, unsigned long long __flags,
                        enum cudaDriverEntryPointQueryResult *__result __CUSIM_DEFAULT(0))
    __CUSIM_ORDERED(cudaGetDriverEntryPoint);
cudaError_t
cudaGetDriverEntryPointByVersion(const char *__name, void **__function, unsigned __version,
                                 unsigned long long __flags,
                                 enum cudaDriverEntryPointQueryResult *__result __CUSIM_DEFAULT(0))
    __CUSIM_ORDERED(cudaGetDriverEntryPointByVersion);

#ifdef __cplusplus
}
#endif

#if defined(__CUDA__) && __cplusplus >= 201103L
#include "cusim_host/device_runtime.h"
#endif
#include "cusim_host/graph_calls.h"
#include "cusim_host/refusals.h"
#include "cusim_host/removed.h"

#undef __CUSIM_DEFAULT
#undef __CUSIM_IN_KERNELS_TOO
#undef __CUSIM_ORDERED

#endif
