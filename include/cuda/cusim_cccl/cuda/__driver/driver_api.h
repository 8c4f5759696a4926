/* Takes the place of libcu++'s header of this name, which since CCCL 3.1 loads NVIDIA's driver and
 * which Thrust and CUB include. This has what its devices, streams and events call, on the runtime
 * API. There is one device, and so one context. */
#ifndef __CUSIM_CCCL_DRIVER_API_H__
#define __CUSIM_CCCL_DRIVER_API_H__

#pragma GCC system_header

#include <cuda.h>
#include <cuda/std/__exception/cuda_error.h>
#include <cuda_runtime_api.h>
#include <stdio.h>
#if __has_include(<cuda/__runtime/api_wrapper.h>)
#include <cuda/__runtime/api_wrapper.h>
#endif

namespace cuda {
namespace __driver {

inline void __succeed(cudaError_t status) {
    if (status == cudaSuccess)
        return;
#ifdef __cpp_exceptions
    throw ::cuda::cuda_error(status, "A call to CUDA failed");
#else
    fprintf(stderr, "%s\n", cudaGetErrorString(status));
    ::abort();
#endif
}

/* What a call gives through its first parameter, or through its last. */
template <class Result, class... Parameters, class... Arguments>
Result __first_of(cudaError_t (*call)(Result *, Parameters...), Arguments... arguments) {
    Result result;
    __succeed(call(&result, arguments...));
    return result;
}
template <class Result>
Result __of_stream(cudaError_t (*call)(CUstream, Result *), CUstream stream) {
    Result result;
    __succeed(call(stream, &result));
    return result;
}

inline int __getVersion() {
    return __first_of(cudaDriverGetVersion);
}
inline int __deviceGetCount() {
    return __first_of(cudaGetDeviceCount);
}
inline int __cudevice_to_ordinal(CUdevice device) noexcept {
    return device;
}
inline CUdevice __deviceGet(int ordinal) {
    __succeed(ordinal >= 0 && ordinal < __deviceGetCount() ? cudaSuccess : cudaErrorInvalidDevice);
    return ordinal;
}
inline void __deviceGetName(char *name, int size, int ordinal) {
    snprintf(name, (size_t)size, "%s", __first_of(cudaGetDeviceProperties, ordinal).name);
}
inline bool __deviceCanAccessPeer(CUdevice device, CUdevice peer) {
    return __first_of(cudaDeviceCanAccessPeer, device, peer) != 0;
}

inline CUcontext __ctxGetCurrent() {
    static char context;
    return reinterpret_cast<CUcontext>(&context);
}
inline CUcontext __primaryCtxRetain(CUdevice) {
    return __ctxGetCurrent();
}
inline cudaError_t __primaryCtxReleaseNoThrow(CUdevice) {
    return cudaSuccess;
}
inline void __ctxPush(CUcontext) {}
inline CUcontext __ctxPop() {
    return __ctxGetCurrent();
}
inline CUdevice __ctxGetDevice() {
    return __first_of(cudaGetDevice);
}

inline CUstream __streamCreateWithPriority(unsigned flags, int priority) {
    return __first_of(cudaStreamCreateWithPriority, flags, priority);
}
inline cudaError_t __streamDestroyNoThrow(CUstream stream) {
    return cudaStreamDestroy(stream);
}
inline cudaError_t __streamSynchronizeNoThrow(CUstream stream) {
    return cudaStreamSynchronize(stream);
}
inline void __streamSynchronize(CUstream stream) {
    __succeed(cudaStreamSynchronize(stream));
}
inline cudaError_t __streamQueryNoThrow(CUstream stream) {
    return cudaStreamQuery(stream);
}
inline void __streamWaitEvent(CUstream stream, CUevent event) {
    __succeed(cudaStreamWaitEvent(stream, event, 0));
}
inline CUcontext __streamGetCtx(CUstream) {
    return __ctxGetCurrent();
}
inline CUdevice __streamGetDevice(CUstream stream) {
    return __of_stream(cudaStreamGetDevice, stream);
}
inline int __streamGetPriority(CUstream stream) {
    return __of_stream(cudaStreamGetPriority, stream);
}
inline unsigned long long __streamGetId(CUstream stream) {
    return __of_stream(cudaStreamGetId, stream);
}

inline CUevent __eventCreate(unsigned flags) {
    return __first_of(cudaEventCreateWithFlags, flags);
}
inline cudaError_t __eventDestroyNoThrow(CUevent event) {
    return cudaEventDestroy(event);
}
inline void __eventRecord(CUevent event, CUstream stream) {
    __succeed(cudaEventRecord(event, stream));
}
inline void __eventSynchronize(CUevent event) {
    __succeed(cudaEventSynchronize(event));
}
inline cudaError_t __eventQueryNoThrow(CUevent event) {
    return cudaEventQuery(event);
}
inline float __eventElapsedTime(CUevent start, CUevent end) {
    return __first_of(cudaEventElapsedTime, start, end);
}

/* CCCL 3.1 looks for them one namespace further in. */
#ifdef _CUDA_DRIVER
namespace _LIBCUDACXX_ABI_NAMESPACE = ::cuda::__driver;
#endif

} // namespace __driver
} // namespace cuda

#endif
