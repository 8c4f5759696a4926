/* Part of cuda_runtime_api.h: declares the names in unsupported.def, so that using one gives a
 * message that names the feature. */
#ifndef CUSIM_HOST_REFUSALS_H
#define CUSIM_HOST_REFUSALS_H

#include "unavailable.h"

/* A refused call takes any arguments. */
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
#define __CUSIM_NO_CALL(name, feature) cudaError_t name(...);
#else
#define __CUSIM_NO_CALL(name, feature) cudaError_t name();
#endif

/* C has separate names for tags and types, and a program may use either. */
#ifdef __cplusplus
#define __CUSIM_NO_TYPEDEF(name, feature)
#else
#define __CUSIM_NO_TYPEDEF(name, feature) \
    typedef struct __cusim_missing name __CUSIM_UNAVAILABLE(feature);
#endif
#define __CUSIM_NO_TYPE(name, feature)         \
    struct __CUSIM_UNAVAILABLE(feature) name { \
        int __cusim_missing;                   \
    };                                         \
    __CUSIM_NO_TYPEDEF(name, feature)
#define __CUSIM_NO_ENUM(name, feature)                                 \
    enum __CUSIM_UNAVAILABLE(feature) name { __cusim_missing_##name }; \
    __CUSIM_NO_TYPEDEF(name, feature)
#define __CUSIM_NO_VALUE(name, feature) extern const int name __CUSIM_UNAVAILABLE(feature);

#if defined(__CUDA__) && __cplusplus >= 201103L
#include "../../cusim/abi.h"
#define __CUSIM_NO_DEVICE_CALL(name, feature)                          \
    extern "C++" template <class __Result = int, class... __Arguments> \
    static __CUSIM_DEVICE __Result name(__Arguments...) {              \
        cusim_abi_unsupported(nullptr, feature " (" #name ")");        \
    }
#endif

/* With -rdc, clang 22 takes a launch in any lambda for one that a kernel might make, and wants
 * these declared. */
#if defined(__CUDA__) && defined(__CLANG_RDC__) && __clang_major__ >= 22
#define __CUSIM_DECLARES_DEVICE_LAUNCH
extern "C" inline __attribute__((device)) void *cudaGetParameterBuffer(size_t, size_t) {
    cusim_abi_unsupported(nullptr, "dynamic parallelism (launching a kernel from a kernel)");
}
extern "C" inline __attribute__((device)) cudaError_t cudaLaunchDevice(void *, void *, dim3, dim3,
                                                                       unsigned = 0,
                                                                       cudaStream_t = 0) {
    return cudaErrorNotSupported;
}
#endif

#define __cluster_dims__(...) __CUSIM_UNAVAILABLE("thread block clusters")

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

#undef __CUSIM_NO_TYPEDEF

#endif
