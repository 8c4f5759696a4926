/* CUDA's qualifiers. Outside a CUDA compilation, those that name a space mean nothing. */
#ifndef __HOST_DEFINES_H__
#define __HOST_DEFINES_H__

#ifdef __CUDA__
#define __CUSIM_SPACE(attribute) __attribute__((attribute))
#else
#define __CUSIM_SPACE(attribute)
#endif

#define __host__ __CUSIM_SPACE(host)
#define __device__ __CUSIM_SPACE(device)
#define __global__ __CUSIM_SPACE(global)
#define __shared__ __CUSIM_SPACE(shared)
#define __constant__ __CUSIM_SPACE(constant)
#define __launch_bounds__(...) __CUSIM_SPACE(launch_bounds(__VA_ARGS__))
#define __cluster_dims__(...) __CUSIM_SPACE(annotate("cusim.cluster", ##__VA_ARGS__))
/* clang ignores its own `managed` attribute in CUDA; an annotation survives both passes. */
#define __managed__ __device__ __CUSIM_SPACE(annotate("cusim.managed")) __CUSIM_NO_RED_ZONE

/* The device's variable takes the place of the host's, and has no room for one. */
#ifdef __SANITIZE_ADDRESS__
#define __CUSIM_NO_RED_ZONE __CUSIM_SPACE(no_sanitize("address"))
#else
#define __CUSIM_NO_RED_ZONE
#endif
/* These only guide a GPU's code generator. */
#define __grid_constant__
#define __maxnreg__(count)
#define __local_maxnreg__(count)

#define __forceinline__ __inline__ __attribute__((always_inline))
#define __inline_hint__
#define __nv_pure__
#define __align__(bytes) __attribute__((aligned(bytes)))
#define __builtin_align__(bytes) __align__(bytes)

#define CUDARTAPI
#define CUDART_CB

/* For functions in cusim's headers. They vanish into their caller and take on its source line,
 * so that findings and debuggers name the user's code. */
#define __CUSIM_INLINE \
    __inline__ __attribute__((always_inline, artificial, unused)) __CUSIM_NO_DEBUG
#ifdef __clang__
#define __CUSIM_NO_DEBUG __attribute__((nodebug))
#else
#define __CUSIM_NO_DEBUG
#endif
#define __CUSIM_DEVICE __device__ __CUSIM_INLINE
#define __CUSIM_HOST_DEVICE __host__ __device__ __CUSIM_INLINE

#endif
