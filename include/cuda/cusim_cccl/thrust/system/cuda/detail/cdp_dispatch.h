/* Stands before Thrust's header of this name, so that kernels may use the policy thrust::device.
 * For the device, Thrust puts the host's branch in dead code, only to have its kernels compiled.
 * clang refuses a call to the host even there, but not from a host lambda that nothing calls. */
#pragma GCC system_header

#include_next <thrust/system/cuda/detail/cdp_dispatch.h>

#ifdef __CUDA_ARCH__
#undef THRUST_CDP_DISPATCH
#define THRUST_CDP_DISPATCH(on_host, on_device) \
    (void)[&] __host__() {                      \
        NV_IF_TARGET(NV_ANY_TARGET, on_host);   \
    };                                          \
    NV_IF_TARGET(NV_ANY_TARGET, on_device)
#endif
