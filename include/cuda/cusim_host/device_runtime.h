/* Part of cuda_runtime_api.h: what only kernels have of the runtime API, for dynamic parallelism.
 */
#ifndef CUSIM_HOST_DEVICE_RUNTIME_H
#define CUSIM_HOST_DEVICE_RUNTIME_H

#define cudaStreamTailLaunch ((cudaStream_t)3)
#define cudaStreamFireAndForget ((cudaStream_t)4)

extern "C" {
__device__ void *cudaGetParameterBuffer(size_t __alignment, size_t __size);
__device__ cudaError_t cudaLaunchDevice(void *__kernel, void *__buffer, dim3 __grid, dim3 __block,
                                        unsigned __sharedBytes = 0, cudaStream_t __stream = 0)
    __CUSIM_ORDERED(cudaLaunchDevice);
__device__ void *cudaGetParameterBufferV2(void *__kernel, dim3 __grid, dim3 __block,
                                          unsigned __sharedBytes);
__device__ cudaError_t cudaLaunchDeviceV2(void *__buffer, cudaStream_t __stream)
    __CUSIM_ORDERED(cudaLaunchDeviceV2);
}

/* The cusim command puts a launch that clang refuses in device code, or any other mention of a
 * kernel, in a lambda for __cusim_call_unseen. A lambda may name a kernel until clang finds that
 * device code calls it, and clang does not look for that in a variable's initial value. */
extern "C++" {
template <class __Lambda>
__CUSIM_HOST_DEVICE auto __cusim_call_lambda(const __Lambda &__lambda) -> decltype(__lambda()) {
    return __lambda();
}
template <class __Lambda> struct __cusim_unseen {
    static constexpr auto __call = __cusim_call_lambda<__Lambda>;
};
template <class __Lambda>
__CUSIM_HOST_DEVICE auto __cusim_call_unseen(const __Lambda &__lambda) -> decltype(__lambda()) {
    return __cusim_unseen<__Lambda>::__call(__lambda);
}
}

#endif
