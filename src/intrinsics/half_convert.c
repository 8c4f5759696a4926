// Conversions to and from IEEE binary16 and bfloat16. Those with float, to nearest, are in every
// half-precision kernel's inner loop, so they are written out, in a form that vectorises.
#include "cusim/intrinsics.h"
#include "format.h"

// A float's exponent field is this much more than that of the same binary16 number.
#define F16_REBIAS (UINT32_C(112) << 23)

// For a shift of 1 to 31.
static uint32_t shift_to_nearest(uint32_t value, uint32_t shift) {
    return (value + (UINT32_C(1) << (shift - 1)) - 1 + (value >> shift & 1)) >> shift;
}

float cusim_op_f16_to_float(uint16_t x) {
    int32_t magnitude = x & 0x7fff;
    uint32_t subnormal = float_bits((float)magnitude * 0x1p-24F);
    uint32_t normal = ((uint32_t)magnitude << 13) + (magnitude == 0x7c00 ? 2 : 1) * F16_REBIAS;
    uint32_t bits = (x & 0x8000U) << 16 | bits_choose(magnitude < 0x400, subnormal, normal);
    return float_from_bits(bits_choose(magnitude > 0x7c00, FORMAT_F32.nan, bits));
}

float cusim_op_bf16_to_float(uint16_t x) {
    return float_from_bits((uint32_t)x << 16);
}

uint16_t cusim_op_f16_from_float_rn(float x) {
    uint32_t magnitude = float_bits(x) & 0x7fffffff;
    // Below the normal numbers, this leaves the significand and shifts it further.
    uint32_t field = magnitude >> 23 < 113 ? magnitude >> 23 : 113;
    uint32_t rounded =
        shift_to_nearest(magnitude - ((field - 1) << 23), 126 - (field > 100 ? field : 100));
    uint32_t bits = (float_bits(x) >> 16 & 0x8000) | (rounded < 0x7c00 ? rounded : 0x7c00);
    return (uint16_t)bits_choose(__builtin_isnan(x), FORMAT_F16.nan, bits);
}

uint16_t cusim_op_bf16_from_float_rn(float x) {
    return (uint16_t)bits_choose(__builtin_isnan(x), FORMAT_BF16.nan,
                                 shift_to_nearest(float_bits(x), 16));
}

// An inexact result takes the neighbour with an odd last bit, so that it rounds to 16 bits as `x`
// would.
static float double_narrow_to_odd(double x) {
    float nearest = (float)x;
    uint32_t truncated = float_bits(nearest) - (__builtin_fabsf(nearest) > __builtin_fabs(x));
    return float_from_bits(truncated | (nearest != x));
}

#define DEFINE_FROM_REAL(suffix, rounding, half, format)          \
    uint16_t cusim_op_##half##_from_double_##suffix(double x) {   \
        return (uint16_t)format_from_double(format, x, rounding); \
    }                                                             \
    uint16_t cusim_op_##half##_from_float_##suffix(float x) {     \
        return cusim_op_##half##_from_double_##suffix(x);         \
    }

#define DEFINE_FROM_INTEGER(suffix, rounding, half, format, name, Integer, unpack) \
    uint16_t cusim_op_##half##_from_##name##_##suffix(Integer x) {                 \
        return (uint16_t)format_round(format, unpack(x), rounding);                \
    }

#define DEFINE_TO_INTEGER(suffix, half, name, Integer)                          \
    Integer cusim_op_##half##_to_##name##_##suffix(uint16_t x) {                \
        return cusim_op_float2##name##_##suffix(cusim_op_##half##_to_float(x)); \
    }

#define DEFINE_TO_NARROW(suffix, half, name, Integer, lowest, highest)     \
    Integer cusim_op_##half##_to_##name##_##suffix(uint16_t x) {           \
        int wide = cusim_op_##half##_to_int_##suffix(x);                   \
        return (Integer)cusim_op_max(lowest, cusim_op_min(wide, highest)); \
    }

#define DEFINE_CONVERSIONS(suffix, rounding, half, format)                                        \
    DEFINE_FROM_INTEGER(suffix, rounding, half, format, int, int, signed_unpack)                  \
    DEFINE_FROM_INTEGER(suffix, rounding, half, format, uint, unsigned, unsigned_unpack)          \
    DEFINE_FROM_INTEGER(suffix, rounding, half, format, ll, long long, signed_unpack)             \
    DEFINE_FROM_INTEGER(suffix, rounding, half, format, ull, unsigned long long, unsigned_unpack) \
    DEFINE_TO_INTEGER(suffix, half, int, int)                                                     \
    DEFINE_TO_INTEGER(suffix, half, uint, unsigned)                                               \
    DEFINE_TO_INTEGER(suffix, half, ll, long long)                                                \
    DEFINE_TO_INTEGER(suffix, half, ull, unsigned long long)                                      \
    DEFINE_TO_NARROW(suffix, half, short, short, INT16_MIN, INT16_MAX)                            \
    DEFINE_TO_NARROW(suffix, half, ushort, unsigned short, 0, UINT16_MAX)

#define DEFINE_FORMAT(half, format)                                      \
    FOR_ROUNDINGS(DEFINE_CONVERSIONS, half, format)                      \
    FOR_DIRECTED_ROUNDINGS(DEFINE_FROM_REAL, half, format)               \
    uint16_t cusim_op_##half##_from_double_rn(double x) {                \
        return cusim_op_##half##_from_float_rn(double_narrow_to_odd(x)); \
    }                                                                    \
    DEFINE_TO_NARROW(rz, half, char, signed char, INT8_MIN, INT8_MAX)    \
    DEFINE_TO_NARROW(rz, half, uchar, unsigned char, 0, UINT8_MAX)

DEFINE_FORMAT(f16, FORMAT_F16)
DEFINE_FORMAT(bf16, FORMAT_BF16)
