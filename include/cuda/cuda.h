/* The CUDA driver API. Names, values and layouts are those of CUDA 13.0. docs/driver-api.md says
 * how the functions behave in cusim. */
#ifndef __cuda_cuda_h__
#define __cuda_cuda_h__

#include <stdint.h>
#include <stdlib.h>

#define CUDA_VERSION 13000

#define CUDAAPI
#define CUDA_CB

typedef enum cudaError_enum {
#define __CUSIM_RESULT(name, value) name = value,
#include "cusim_host/driver_results.def"
#undef __CUSIM_RESULT
} CUresult;

/* Declares a struct's name, and the one that says which version of it this is. */
#define __CUSIM_VERSIONED(name, version) name##_v##version, name

#include "cusim_host/driver_structs.h"
#include "cusim_host/driver_tensor_maps.h"
#include "cusim_host/driver_textures.h"
#include "cusim_host/driver_unsupported_structs.h"

#include "cusim_host/driver_graphs.h"

#undef __CUSIM_VERSIONED

/* A function that may use the default stream has a twin, to which a null stream means the calling
 * thread's own. */
#ifdef CUDA_API_PER_THREAD_DEFAULT_STREAM
#define __CUSIM_TWIN(symbol) __asm__(symbol)
#else
#define __CUSIM_TWIN(symbol)
#endif

/* A refused call takes any arguments. */
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
#define __CUSIM_ANY_ARGUMENTS ...
#else
#define __CUSIM_ANY_ARGUMENTS
#endif

#ifdef __cplusplus
extern "C" {
#else
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wstrict-prototypes"
#endif

#define __CUSIM_DRIVER_CALL(name, suffix, version, needs, ...) \
    CUresult name##suffix(__VA_ARGS__);                        \
    typedef CUresult (*PFN_##name##_v##version)(__VA_ARGS__);
#define __CUSIM_ORDERED_CALL(name, suffix, version, twin, twin_version, needs, ...) \
    CUresult name##suffix(__VA_ARGS__) __CUSIM_TWIN(#name #suffix #twin);           \
    typedef CUresult (*PFN_##name##_v##version)(__VA_ARGS__);                       \
    typedef PFN_##name##_v##version PFN_##name##_v##twin_version##twin;
#define __CUSIM_BARE_CALL(name, version) __CUSIM_DRIVER_CALL(name, , version, CONTEXT, void)
#define __CUSIM_LACKING_CALL(name, suffix, version, feature) \
    __CUSIM_DRIVER_CALL(name, suffix, version, NOTHING, __CUSIM_ANY_ARGUMENTS)
#define __CUSIM_LACKING_ORDERED_CALL(name, suffix, version, twin, feature) \
    __CUSIM_LACKING_CALL(name, suffix, version, feature)
#include "cusim_host/driver_calls.def"

#ifdef __cplusplus
}
#else
#pragma GCC diagnostic pop
#endif

#undef __CUSIM_ANY_ARGUMENTS
#undef __CUSIM_TWIN

#ifndef __CUDA_API_VERSION_INTERNAL
#include "cusim_host/driver_newest.h"
#endif

#endif
