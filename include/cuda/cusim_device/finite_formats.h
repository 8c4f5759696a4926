/* Conversions for the formats of 4 and 6 bits, which have neither infinities nor NaNs. What is too
 * large becomes the largest value of its sign, and a NaN the largest positive one. */
#ifndef __CUSIM_DEVICE_FINITE_FORMATS_H__
#define __CUSIM_DEVICE_FINITE_FORMATS_H__

#include "../cuda_fp8.h"

/* The value of the lowest `width` bits of `code`. */
static __CUSIM_HOST_DEVICE float __cusim_finite_decode(unsigned code, int width,
                                                       int exponent_bits) {
    int fraction_bits = width - 1 - exponent_bits, bias = (1 << (exponent_bits - 1)) - 1;
    unsigned hidden_bit = 1u << fraction_bits, fraction = code & (hidden_bit - 1);
    unsigned field = code >> fraction_bits & ((1u << exponent_bits) - 1);
    unsigned steps = field ? (hidden_bit | fraction) << (field - 1) : fraction;
    float magnitude = (float)steps / (float)(hidden_bit << bias >> 1);
    return code >> (width - 1) & 1 ? -magnitude : magnitude;
}

/* There are at most 32 magnitudes, so this counts those that `x` rounds past. */
static __CUSIM_HOST_DEVICE unsigned char
__cusim_finite_encode(double x, int width, int exponent_bits, enum cudaRoundMode rounding) {
    unsigned sign_bit = 1u << (width - 1), code = 0;
    int negative = cusim_op_double_as_longlong(x) < 0;
    int outward = rounding == (negative ? cudaRoundMinInf : cudaRoundPosInf);
    double magnitude = negative ? -x : x;
    if (__builtin_isnan(x))
        return (unsigned char)(sign_bit - 1);
    for (; code < sign_bit - 1; code++) {
        double below = (double)__cusim_finite_decode(code, width, exponent_bits);
        double above = (double)__cusim_finite_decode(code + 1, width, exponent_bits);
        double middle = (below + above) / 2;
        int passes = rounding == cudaRoundNearest
                         ? (code & 1 ? magnitude >= middle : magnitude > middle)
                         : (outward ? magnitude > below : magnitude >= above);
        if (!passes)
            break;
    }
    return (unsigned char)(negative ? code | sign_bit : code);
}

/* `one` and `two` are the source's names, `value` turns a part of either into a number, and
 * `lone_part` is the only part of a One. */
#define __CUSIM_FINITE_FROM(width, exponent_bits, one, One, two, Two, value, lone_part)            \
    static __CUSIM_HOST_DEVICE __nv_fp##width##_storage_t __nv_cvt_##one##_to_fp##width(           \
        One x, __nv_fp##width##_interpretation_t format, enum cudaRoundMode rounding) {            \
        return __cusim_finite_encode((double)value(lone_part), width, exponent_bits, rounding);    \
    }                                                                                              \
    static __CUSIM_HOST_DEVICE __nv_fp##width##x2_storage_t __nv_cvt_##two##_to_fp##width##x2(     \
        Two x, __nv_fp##width##_interpretation_t format, enum cudaRoundMode rounding) {            \
        unsigned low = __cusim_finite_encode((double)value(x.x), width, exponent_bits, rounding);  \
        unsigned high = __cusim_finite_encode((double)value(x.y), width, exponent_bits, rounding); \
        return (__nv_fp##width##x2_storage_t)(low |                                                \
                                              high << 4 * sizeof(__nv_fp##width##x2_storage_t));   \
    }

/* Every __nv_cvt function of one width. `exponent_bits` may depend on `format`. */
#define __CUSIM_FINITE_CONVERSIONS(width, exponent_bits)                                    \
    __CUSIM_FINITE_FROM(width, exponent_bits, double, double, double2, double2, , x)        \
    __CUSIM_FINITE_FROM(width, exponent_bits, float, float, float2, float2, , x)            \
    __CUSIM_FINITE_FROM(width, exponent_bits, halfraw, __half_raw, halfraw2, __half2_raw,   \
                        cusim_op_f16_to_float, x.x)                                         \
    __CUSIM_FINITE_FROM(width, exponent_bits, bfloat16raw, __nv_bfloat16_raw, bfloat16raw2, \
                        __nv_bfloat162_raw, cusim_op_bf16_to_float, x.x)                    \
    static __CUSIM_HOST_DEVICE __half_raw __nv_cvt_fp##width##_to_halfraw(                  \
        __nv_fp##width##_storage_t x, __nv_fp##width##_interpretation_t format) {           \
        return __cusim_f16_raw(                                                             \
            cusim_op_f16_from_float_rn(__cusim_finite_decode(x, width, exponent_bits)));    \
    }                                                                                       \
    static __CUSIM_HOST_DEVICE __half2_raw __nv_cvt_fp##width##x2_to_halfraw2(              \
        __nv_fp##width##x2_storage_t x, __nv_fp##width##_interpretation_t format) {         \
        __half2_raw pair = {                                                                \
            __nv_cvt_fp##width##_to_halfraw((unsigned char)x, format).x,                    \
            __nv_cvt_fp##width##_to_halfraw((unsigned char)(x >> 4 * sizeof x), format).x}; \
        return pair;                                                                        \
    }

#endif
