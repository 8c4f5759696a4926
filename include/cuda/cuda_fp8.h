/* The 8-bit formats e4m3, e5m2 and e8m0, alone, in pairs and in fours. They only convert. */
#ifndef __CUDA_FP8_H__
#define __CUDA_FP8_H__

#include "cuda_bf16.h"
#include "cuda_fp16.h"
#include "device_types.h"

typedef unsigned char __nv_fp8_storage_t;
typedef unsigned short __nv_fp8x2_storage_t;
typedef unsigned __nv_fp8x4_storage_t;

typedef enum __nv_saturation_t { __NV_NOSAT, __NV_SATFINITE } __nv_saturation_t;
typedef enum __nv_fp8_interpretation_t { __NV_E4M3, __NV_E5M2 } __nv_fp8_interpretation_t;

/* Each of these takes a value, whether to saturate, and a `Choice` of format or rounding. */
#define __CUSIM_ONE(name, From, Choice, expression)                \
    static __CUSIM_HOST_DEVICE __nv_fp8_storage_t __nv_cvt_##name( \
        From x, __nv_saturation_t saturation, Choice choice) {     \
        return expression;                                         \
    }
#define __CUSIM_TWO(name, From, Choice, one_name, low, high)                               \
    static __CUSIM_HOST_DEVICE __nv_fp8x2_storage_t __nv_cvt_##name(                       \
        From x, __nv_saturation_t saturation, Choice choice) {                             \
        return (__nv_fp8x2_storage_t)(__nv_cvt_##one_name(low, saturation, choice) |       \
                                      __nv_cvt_##one_name(high, saturation, choice) << 8); \
    }

#define __CUSIM_TO_FP8(name, From, Real, value)                                             \
    __CUSIM_ONE(name##_to_fp8, From, __nv_fp8_interpretation_t,                             \
                choice == __NV_E4M3 ? cusim_op_fp8_e4m3_from_##Real##_rn(value, saturation) \
                                    : cusim_op_fp8_e5m2_from_##Real##_rn(value, saturation))
#define __CUSIM_TO_E8M0(name, From, Real, value)                                                  \
    __CUSIM_ONE(name##_to_e8m0, From, enum cudaRoundMode,                                         \
                choice == cudaRoundPosInf ? cusim_op_fp8_e8m0_from_##Real##_ru(value, saturation) \
                                          : cusim_op_fp8_e8m0_from_##Real##_rz(value, saturation))

#define __CUSIM_RAW_OF(name, Raw)                              \
    static __CUSIM_HOST_DEVICE Raw name(unsigned short bits) { \
        Raw raw = {bits};                                      \
        return raw;                                            \
    }

__CUSIM_RAW_OF(__cusim_f16_raw, __half_raw)
__CUSIM_RAW_OF(__cusim_bf16_raw, __nv_bfloat16_raw)

__CUSIM_TO_FP8(double, double, double, x)
__CUSIM_TO_FP8(float, float, float, x)
__CUSIM_TO_FP8(halfraw, __half_raw, float, cusim_op_f16_to_float(x.x))
__CUSIM_TO_FP8(bfloat16raw, __nv_bfloat16_raw, float, cusim_op_bf16_to_float(x.x))
__CUSIM_TWO(double2_to_fp8x2, double2, __nv_fp8_interpretation_t, double_to_fp8, x.x, x.y)
__CUSIM_TWO(float2_to_fp8x2, float2, __nv_fp8_interpretation_t, float_to_fp8, x.x, x.y)
__CUSIM_TWO(halfraw2_to_fp8x2, __half2_raw, __nv_fp8_interpretation_t, halfraw_to_fp8,
            __cusim_f16_raw(x.x), __cusim_f16_raw(x.y))
__CUSIM_TWO(bfloat16raw2_to_fp8x2, __nv_bfloat162_raw, __nv_fp8_interpretation_t,
            bfloat16raw_to_fp8, __cusim_bf16_raw(x.x), __cusim_bf16_raw(x.y))

__CUSIM_TO_E8M0(double, double, double, x)
__CUSIM_TO_E8M0(float, float, float, x)
__CUSIM_TO_E8M0(bfloat16raw, __nv_bfloat16_raw, float, cusim_op_bf16_to_float(x.x))
__CUSIM_TWO(double2_to_e8m0x2, double2, enum cudaRoundMode, double_to_e8m0, x.x, x.y)
__CUSIM_TWO(float2_to_e8m0x2, float2, enum cudaRoundMode, float_to_e8m0, x.x, x.y)
__CUSIM_TWO(bfloat162raw_to_e8m0x2, __nv_bfloat162_raw, enum cudaRoundMode, bfloat16raw_to_e8m0,
            __cusim_bf16_raw(x.x), __cusim_bf16_raw(x.y))

#undef __CUSIM_RAW_OF
#undef __CUSIM_TO_E8M0
#undef __CUSIM_TO_FP8
#undef __CUSIM_TWO
#undef __CUSIM_ONE

static __CUSIM_HOST_DEVICE __half_raw __nv_cvt_fp8_to_halfraw(__nv_fp8_storage_t x,
                                                              __nv_fp8_interpretation_t format) {
    return __cusim_f16_raw(format == __NV_E4M3 ? cusim_op_fp8_e4m3_to_f16(x)
                                               : cusim_op_fp8_e5m2_to_f16(x));
}

static __CUSIM_HOST_DEVICE __half2_raw
__nv_cvt_fp8x2_to_halfraw2(__nv_fp8x2_storage_t x, __nv_fp8_interpretation_t format) {
    __half2_raw pair = {__nv_cvt_fp8_to_halfraw((__nv_fp8_storage_t)x, format).x,
                        __nv_cvt_fp8_to_halfraw((__nv_fp8_storage_t)(x >> 8), format).x};
    return pair;
}

static __CUSIM_HOST_DEVICE __nv_bfloat16_raw __nv_cvt_e8m0_to_bf16raw(__nv_fp8_storage_t x) {
    return __cusim_bf16_raw(cusim_op_fp8_e8m0_to_bf16(x));
}

static __CUSIM_HOST_DEVICE __nv_bfloat162_raw __nv_cvt_e8m0x2_to_bf162raw(__nv_fp8x2_storage_t x) {
    __nv_bfloat162_raw pair = {cusim_op_fp8_e8m0_to_bf16((__nv_fp8_storage_t)x),
                               cusim_op_fp8_e8m0_to_bf16((__nv_fp8_storage_t)(x >> 8))};
    return pair;
}

#ifdef __cplusplus
#define __CUDA_FP8_TYPES_EXIST__
extern "C++" {

#define __CUSIM_STORAGE(width) __nv_fp8##width##_storage_t
#ifdef __CUDA_NO_FP8_CONVERSIONS__
#define __CUSIM_NO_CONVERSIONS
#endif
#ifdef __CUDA_NO_FP8_CONVERSION_OPERATORS__
#define __CUSIM_NO_OPERATORS
#endif

#define __CUSIM_NARROW(width) __nv_fp8##width##_e4m3
#define __CUSIM_ENCODE(Real, x) __nv_cvt_##Real##_to_fp8(x, __NV_SATFINITE, __NV_E4M3)
#define __CUSIM_DECODE(x) cusim_op_f16_to_float(cusim_op_fp8_e4m3_to_f16(x))
#include "cusim_device/narrow_types.h"

#define __CUSIM_NARROW(width) __nv_fp8##width##_e5m2
#define __CUSIM_ENCODE(Real, x) __nv_cvt_##Real##_to_fp8(x, __NV_SATFINITE, __NV_E5M2)
#define __CUSIM_DECODE(x) cusim_op_f16_to_float(cusim_op_fp8_e5m2_to_f16(x))
#include "cusim_device/narrow_types.h"

#define __CUSIM_NARROW(width) __nv_fp8##width##_e8m0
#define __CUSIM_ENCODE(Real, x) __nv_cvt_##Real##_to_e8m0(x, __NV_SATFINITE, cudaRoundPosInf)
#define __CUSIM_DECODE(x) cusim_op_bf16_to_float(cusim_op_fp8_e8m0_to_bf16(x))
#include "cusim_device/narrow_types.h"

#undef __CUSIM_NO_OPERATORS
#undef __CUSIM_NO_CONVERSIONS
#undef __CUSIM_STORAGE
}
#endif

#endif
