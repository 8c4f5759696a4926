/* The 4-bit format e2m1, alone, in pairs and in fours. A pair takes a byte. */
#ifndef __CUDA_FP4_H__
#define __CUDA_FP4_H__

#include "cuda_fp6.h"

typedef __nv_fp8_storage_t __nv_fp4_storage_t;
typedef __nv_fp8_storage_t __nv_fp4x2_storage_t;
typedef __nv_fp8x2_storage_t __nv_fp4x4_storage_t;

typedef enum __nv_fp4_interpretation_t { __NV_E2M1 } __nv_fp4_interpretation_t;

__CUSIM_FINITE_CONVERSIONS(4, ((void)format, 2))

#ifdef __cplusplus
#define __CUDA_FP4_TYPES_EXIST__
extern "C++" {

#define __CUSIM_STORAGE(width) __nv_fp4##width##_storage_t
#ifdef __CUDA_NO_FP4_CONVERSIONS__
#define __CUSIM_NO_CONVERSIONS
#endif
#ifdef __CUDA_NO_FP4_CONVERSION_OPERATORS__
#define __CUSIM_NO_OPERATORS
#endif

#define __CUSIM_NARROW(width) __nv_fp4##width##_e2m1
#define __CUSIM_ENCODE(Real, x) __nv_cvt_##Real##_to_fp4(x, __NV_E2M1, cudaRoundNearest)
#define __CUSIM_DECODE(bits) cusim_op_f16_to_float(__nv_cvt_fp4_to_halfraw(bits, __NV_E2M1).x)
#include "cusim_device/narrow_types.h"

#undef __CUSIM_NO_OPERATORS
#undef __CUSIM_NO_CONVERSIONS
#undef __CUSIM_STORAGE
}
#endif

#endif
