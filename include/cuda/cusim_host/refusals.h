/* Part of cuda_runtime_api.h: declares the names in unsupported.def, so that reaching one gives a
 * message that names the feature. unsupported_types.h has their types. */
#ifndef CUSIM_HOST_REFUSALS_H
#define CUSIM_HOST_REFUSALS_H

#include "unavailable.h"

/* A refused call takes any arguments. */
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
#define __CUSIM_NO_CALL(name, feature) cudaError_t name(...);
#else
#define __CUSIM_NO_CALL(name, feature) cudaError_t name();
#endif

#define __CUSIM_NO_LONGER(name, feature) extern const int name __CUSIM_UNAVAILABLE(feature);

#if defined(__CUDA__) && __cplusplus >= 201103L
#include "../../cusim/abi.h"

/* A function of device code, or a static member. */
#define __CUSIM_REFUSED(Result, name, feature)                  \
    template <class = void, class... __Arguments>               \
    static __CUSIM_DEVICE Result name(const __Arguments &...) { \
        cusim_abi_unsupported(nullptr, feature " (" #name ")"); \
    }
#define __CUSIM_NO_DEVICE_CALL(Result, name, feature) \
    extern "C++" __CUSIM_REFUSED(Result, name, feature)

/* The cusim command puts one in the place of cudaGraphLaunch in a kernel. */
extern "C++" template <class __Result> struct __cusim_from_kernel {
    const char *__feature;
    template <class... __Arguments>
    __CUSIM_DEVICE __Result operator()(const __Arguments &...) const {
        cusim_abi_unsupported(nullptr, __feature);
    }
};

#define cudaStreamGraphTailLaunch ((cudaStream_t)(1ULL << 56))
#define cudaStreamGraphFireAndForget ((cudaStream_t)(2ULL << 56))
#define cudaStreamGraphFireAndForgetAsSibling ((cudaStream_t)(3ULL << 56))
#endif

#ifdef __cplusplus
extern "C" {
#else
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wstrict-prototypes"
#endif

#include "unsupported.def"

#ifdef __cplusplus
}
#else
#pragma GCC diagnostic pop
#endif

#endif
