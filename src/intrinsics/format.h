// Binary floating-point formats, and rounding into them. Rounding is done in integers, so it
// neither reads nor changes the CPU's rounding mode.
#ifndef CUSIM_INTRINSICS_FORMAT_H
#define CUSIM_INTRINSICS_FORMAT_H

#include <stdbool.h>
#include <stdint.h>

typedef enum Rounding { ROUND_NEAREST, ROUND_TO_ZERO, ROUND_UP, ROUND_DOWN } Rounding;

// Expand DEFINE(suffix, rounding, ...) for each rounding.
#define FOR_DIRECTED_ROUNDINGS(DEFINE, ...) \
    DEFINE(rz, ROUND_TO_ZERO, __VA_ARGS__)  \
    DEFINE(ru, ROUND_UP, __VA_ARGS__)       \
    DEFINE(rd, ROUND_DOWN, __VA_ARGS__)
#define FOR_ROUNDINGS(DEFINE, ...)         \
    DEFINE(rn, ROUND_NEAREST, __VA_ARGS__) \
    FOR_DIRECTED_ROUNDINGS(DEFINE, __VA_ARGS__)

typedef struct Format {
    int exponent_bits, fraction_bits;
    uint64_t largest; // finite; the next pattern is infinity, or NaN where there is none
    uint64_t nan;     // the one that a GPU makes
} Format;

#define FORMAT_F64 ((Format){11, 52, 0x7fefffffffffffff, 0xfff8000000000000})
#define FORMAT_F32 ((Format){8, 23, 0x7f7fffff, 0x7fffffff})
#define FORMAT_F16 ((Format){5, 10, 0x7bff, 0x7fff})
#define FORMAT_BF16 ((Format){8, 7, 0x7f7f, 0x7fff})
#define FORMAT_E4M3 ((Format){4, 3, 0x7e, 0x7f})
#define FORMAT_E5M2 ((Format){5, 2, 0x7b, 0x7f})

// significand * 2^exponent. Where bits have been dropped, the lowest is set to say so.
typedef struct Unpacked {
    bool negative;
    int exponent;
    uint64_t significand;
} Unpacked;

typedef union FloatBits {
    float value;
    uint32_t bits;
} FloatBits;

typedef union DoubleBits {
    double value;
    uint64_t bits;
} DoubleBits;

static inline uint32_t float_bits(float value) {
    return (FloatBits){.value = value}.bits;
}

static inline float float_from_bits(uint64_t bits) {
    return (FloatBits){.bits = (uint32_t)bits}.value;
}

static inline uint64_t double_bits(double value) {
    return (DoubleBits){.value = value}.bits;
}

static inline double double_from_bits(uint64_t bits) {
    return (DoubleBits){.bits = bits}.value;
}

// Unlike ?:, these compute both values, which leaves no branch in the way of vector code.
static inline float float_choose(bool condition, float if_true, float if_false) {
    return condition ? if_true : if_false;
}

static inline double double_choose(bool condition, double if_true, double if_false) {
    return condition ? if_true : if_false;
}

static inline uint32_t bits_choose(bool condition, uint32_t if_true, uint32_t if_false) {
    return condition ? if_true : if_false;
}

// CPUs differ in the NaNs that they make. A GPU has only one in single precision.
static inline float float_settle(float result) {
    return __builtin_isnan(result) ? float_from_bits(FORMAT_F32.nan) : result;
}

// In double precision it passes on an operand's NaN, if there is one.
static inline double double_settle(double result, double operand) {
    uint64_t quiet_bit = UINT64_C(1) << (FORMAT_F64.fraction_bits - 1);
    uint64_t nan = __builtin_isnan(operand) ? double_bits(operand) | quiet_bit : FORMAT_F64.nan;
    return __builtin_isnan(result) ? double_from_bits(nan) : result;
}

static inline double double_first_nan(double a, double b) {
    return __builtin_isnan(a) ? a : b;
}

// `value` must be finite.
static inline Unpacked double_unpack(double value) {
    uint64_t bits = double_bits(value);
    uint64_t hidden_bit = UINT64_C(1) << 52;
    uint64_t fraction = bits & (hidden_bit - 1);
    int field = (int)(bits >> 52 & 0x7ff);
    return (Unpacked){.negative = bits >> 63,
                      .exponent = (field ? field : 1) - 1075,
                      .significand = field ? fraction | hidden_bit : fraction};
}

static inline Unpacked unsigned_unpack(uint64_t value) {
    return (Unpacked){.significand = value};
}

static inline Unpacked signed_unpack(int64_t value) {
    return (Unpacked){.negative = value < 0,
                      .significand = value < 0 ? -(uint64_t)value : (uint64_t)value};
}

static inline uint64_t format_sign(Format format, bool negative) {
    return (uint64_t)negative << (format.exponent_bits + format.fraction_bits);
}

static inline bool rounding_leaves_zero(Rounding rounding, bool negative) {
    return rounding == (negative ? ROUND_DOWN : ROUND_UP);
}

// The result in a directed rounding, from the nearest and the sign of the exact one minus that.
#define DEFINE_STEP(Real)                                                                 \
    static inline Real Real##_step(Real nearest, Real residual, Rounding rounding) {      \
        bool negative = __builtin_signbit(nearest);                                       \
        Real beyond = negative ? -residual : residual;                                    \
        int step = rounding_leaves_zero(rounding, negative) ? beyond > 0 : -(beyond < 0); \
        return Real##_from_bits(Real##_bits(nearest) + step);                             \
    }

DEFINE_STEP(float)
DEFINE_STEP(double)

static inline uint64_t format_round(Format format, Unpacked value, Rounding rounding) {
    uint64_t sign = format_sign(format, value.negative);
    if (value.significand == 0)
        return sign;

    int zeros = __builtin_clzll(value.significand);
    uint64_t aligned = value.significand << zeros;
    int bias = (1 << (format.exponent_bits - 1)) - 1;
    int binade = value.exponent + 63 - zeros + bias - 1; // 0 for the lowest normal numbers
    int dropped_bits = 63 - format.fraction_bits - (binade < 0 ? binade : 0);

    uint64_t kept = 0;
    uint64_t dropped = dropped_bits == 64 ? aligned : 1;
    if (dropped_bits < 64) {
        kept = aligned >> dropped_bits;
        dropped = aligned << (64 - dropped_bits);
    }
    bool nearest = rounding == ROUND_NEAREST;
    bool outward = rounding_leaves_zero(rounding, value.negative);
    kept += nearest ? (dropped | (kept & 1)) > UINT64_C(1) << 63 : outward && dropped != 0;

    // The hidden bit, and any carry out of it, add to the exponent field.
    uint64_t magnitude = ((uint64_t)(binade < 0 ? 0 : binade) << format.fraction_bits) + kept;
    if (magnitude > format.largest)
        magnitude = format.largest + (nearest || outward);
    return sign | magnitude;
}

static inline uint64_t format_from_double(Format format, double value, Rounding rounding) {
    if (__builtin_isnan(value))
        return format.nan;
    if (__builtin_isinf(value))
        return format_sign(format, value < 0) | (format.largest + 1);
    return format_round(format, double_unpack(value), rounding);
}

#endif
