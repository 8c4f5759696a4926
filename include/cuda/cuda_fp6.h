/* The 6-bit formats e2m3 and e3m2, alone, in pairs and in fours. Each value takes a byte. */
#ifndef __CUDA_FP6_H__
#define __CUDA_FP6_H__

#include "cusim_device/finite_formats.h"

typedef __nv_fp8_storage_t __nv_fp6_storage_t;
typedef __nv_fp8x2_storage_t __nv_fp6x2_storage_t;
typedef __nv_fp8x4_storage_t __nv_fp6x4_storage_t;

typedef enum __nv_fp6_interpretation_t { __NV_E2M3, __NV_E3M2 } __nv_fp6_interpretation_t;

__CUSIM_FINITE_CONVERSIONS(6, format == __NV_E2M3 ? 2 : 3)

#ifdef __cplusplus
#define __CUDA_FP6_TYPES_EXIST__
extern "C++" {

#define __CUSIM_STORAGE(width) __nv_fp6##width##_storage_t
#ifdef __CUDA_NO_FP6_CONVERSIONS__
#define __CUSIM_NO_CONVERSIONS
#endif
#ifdef __CUDA_NO_FP6_CONVERSION_OPERATORS__
#define __CUSIM_NO_OPERATORS
#endif

#define __CUSIM_NARROW(width) __nv_fp6##width##_e2m3
#define __CUSIM_ENCODE(Real, x) __nv_cvt_##Real##_to_fp6(x, __NV_E2M3, cudaRoundNearest)
#define __CUSIM_DECODE(bits) cusim_op_f16_to_float(__nv_cvt_fp6_to_halfraw(bits, __NV_E2M3).x)
#include "cusim_device/narrow_types.h"

#define __CUSIM_NARROW(width) __nv_fp6##width##_e3m2
#define __CUSIM_ENCODE(Real, x) __nv_cvt_##Real##_to_fp6(x, __NV_E3M2, cudaRoundNearest)
#define __CUSIM_DECODE(bits) cusim_op_f16_to_float(__nv_cvt_fp6_to_halfraw(bits, __NV_E3M2).x)
#include "cusim_device/narrow_types.h"

#undef __CUSIM_NO_OPERATORS
#undef __CUSIM_NO_CONVERSIONS
#undef __CUSIM_STORAGE
}
#endif

#endif
