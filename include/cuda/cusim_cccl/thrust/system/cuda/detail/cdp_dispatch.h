/* Stands before Thrust's header of this name, so that kernels may use the policy thrust::device.
 * For the device, Thrust puts the host's branch in dead code, only to have its kernels compiled.
 * clang refuses a call to the host even there, but not from a host lambda that nothing calls. */
#pragma GCC system_header

#include_next <thrust/system/cuda/detail/cdp_dispatch.h>

#ifdef __CUDA_ARCH__
#ifndef __CUSIM_CDP_DISPATCH_H__
#define __CUSIM_CDP_DISPATCH_H__
/* Takes whatever the branch returns, a list in braces too. */
struct __cusim_discarded {
    template <class... Values> __cusim_discarded(Values &&...) {}
};
#endif

#undef THRUST_CDP_DISPATCH
#define THRUST_CDP_DISPATCH(on_host, on_device) \
    (void)[&] __host__()->__cusim_discarded {   \
        NV_IF_TARGET(NV_ANY_TARGET, on_host);   \
        return {};                              \
    };                                          \
    NV_IF_TARGET(NV_ANY_TARGET, on_device)
#endif
