// The special-function unit, bit for bit, and the steps that ptxas puts around it for subnormals.
//
// The unit splits a 23-bit field into the number of an interval and a distance x into it, and
// evaluates a quadratic in fixed point, whose square lacks its low partial products. Results are
// cut, not rounded. Subnormal operands and results count as zero. All is in 32 bits or less and
// without branches, for the loops form, which also knows these tables by their names.
#include "cusim/intrinsics.h"
#include "polynomial.h"
#include "sfu_coefficients.h"

#include <float.h>
#include <math.h>

enum { CURVE_BITS = 11, LOW_BITS = 9, ONE = 1 << 23, FRACTION = ONE - 1 };

// Each row is one load.
#define PACK(constant, slope, curve) ((uint64_t)(slope) << CURVE_BITS | (curve)) << 32 | (constant),
#define DEFINE_TABLE(name) \
    static const uint64_t name##_rows[] __asm__("cusim.own.table." #name) = {SFU_ROWS_##name(PACK)};

DEFINE_TABLE(rcp)
DEFINE_TABLE(rsqrt)
DEFINE_TABLE(sqrt)
DEFINE_TABLE(lg2)
DEFINE_TABLE(ex2)
DEFINE_TABLE(sin)

#define INLINE __attribute__((always_inline)) static inline

// x^2 / 2^19 for 17 bits, without the partial products that are less than 1. Those among the top
// eight bits all count, but for one. The rest add `low >> n` for each set bit n from the top. With
// those terms and those bits laid out a byte each, that is the top byte of a product.
INLINE int32_t truncated_square(uint32_t x) {
    enum { COPIES = 1 | 1 << 7 | 1 << 14 | 1 << 21 }; // byte n of a multiple is shifted by n
    uint32_t high = x >> 9, low = x >> 2 & 0x7f;
    uint32_t terms = low * COPIES & 0x0f1f3f7f, bits = (high >> 1) * COPIES;
    uint32_t sums = terms * (bits >> 3 & 0x01010101) + (terms << 4 & 0x01030700) * (bits & 0x10101);
    return (int32_t)((high * high >> 1) + (sums >> 24));
}

// What each term of the quadratic is multiplied by, and what is added.
typedef struct Weights {
    int constant_shift, slope, curve, bias;
} Weights;

// A number of up to 41 bits, split at LOW_BITS.
typedef struct Fixed {
    uint32_t high, low;
} Fixed;

INLINE Fixed quadratic(uint64_t row, uint32_t x, int32_t square, Weights weights) {
    enum { LOW = (1 << LOW_BITS) - 1 };
    uint32_t constant = (uint32_t)row, others = (uint32_t)(row >> 32);
    int32_t slope = (int32_t)(others >> CURVE_BITS);
    int32_t curve = (int32_t)(others & ((1 << CURVE_BITS) - 1));
    int32_t low = weights.slope * (slope * (int32_t)(x & LOW)) + weights.curve * (curve * square) +
                  weights.bias;
    int32_t high = weights.slope * (slope * (int32_t)(x >> LOW_BITS)) + (low >> LOW_BITS);
    return (Fixed){(constant << (weights.constant_shift - LOW_BITS)) + (uint32_t)high,
                   (uint32_t)low & LOW};
}

// The field's bits above its low 17 choose the interval.
#define INTERPOLATE(name, field, ...)                                                             \
    quadratic(name##_rows[(field) >> 17], (field) & 0x1ffff, truncated_square((field) & 0x1ffff), \
              (Weights){__VA_ARGS__})

INLINE double fixed_value(Fixed number) {
    return (double)(int32_t)number.high * (1 << LOW_BITS) + (int32_t)number.low;
}

INLINE float float_cut(double value) {
    return (float)double_from_bits(double_bits(value) >> 29 << 29);
}

// The significand's leading bit adds one to the exponent field. Zero if the result is subnormal.
INLINE float float_compose(int32_t field_less_one, uint32_t significand) {
    int32_t bits = field_less_one * ONE + (int32_t)significand;
    return float_from_bits(bits_choose(bits < ONE, 0, (uint32_t)bits));
}

INLINE int32_t exponent_of(float x) {
    return (int32_t)(float_bits(x) >> 23 & 0xff) - 127;
}

INLINE bool is_tiny(float x) {
    return __builtin_fabsf(x) < FLT_MIN;
}

float cusim_op_flushed_rcpf(float x) {
    uint32_t row = (float_bits(x) & FRACTION) >> 16, distance = float_bits(x) & 0xffff;
    Fixed y = quadratic(rcp_rows[row], distance, truncated_square(2 * distance),
                        (Weights){13, -1, 1, 0x67e7});
    float size =
        float_choose(is_tiny(x), INFINITY, float_compose(125 - exponent_of(x), y.high >> 6));
    return float_unless_nan(__builtin_copysignf(size, x), x);
}

float cusim_op_fast_rcpf(float x) {
    float scale =
        float_choose(is_tiny(x), 0x1p24F, float_choose(__builtin_fabsf(x) > 0x1p126F, 0.25F, 1));
    return float_unless_nan(cusim_op_flushed_rcpf(x * scale) * scale, x);
}

// The bits of a positive number, with an exponent field that is one more and goes on below zero for
// a subnormal. So its lowest bit is set for an odd exponent, which has intervals of its own.
INLINE int32_t root_bits(float x) {
    int32_t bits = (int32_t)float_bits(x);
    return (int32_t)(bits_choose(bits < ONE, float_bits((float)bits) - 149 * ONE, float_bits(x)) +
                     ONE);
}

// For a function of the positive numbers, with its value at zero and infinity.
INLINE float with_limits(float result, float x, float at_limit) {
    result = float_choose(float_bits(x) - 1 < float_bits(FLT_MAX), result, at_limit);
    return float_choose(x >= 0, result, float_nan());
}

float cusim_op_rsqrtf(float x) {
    uint32_t field = (uint32_t)root_bits(x) & (2 * ONE - 1);
    Fixed y = INTERPOLATE(rsqrt, field, 14, -1, 4, 0xffff);
    uint32_t significand = (y.high >> 7) + (field == 0); // exact for powers of 4
    uint32_t half_exponent = (uint32_t)(root_bits(x) >> 24) * ONE;
    return with_limits(float_from_bits(189U * ONE - half_exponent + significand), x,
                       float_from_bits(float_bits(x) ^ float_bits(INFINITY)));
}

float cusim_op_fast_sqrtf(float x) {
    uint32_t field = (uint32_t)root_bits(x) & (2 * ONE - 1);
    Fixed y = INTERPOLATE(sqrt, field, 15, 1, -2, 0xffff);
    uint32_t half_exponent = (uint32_t)(root_bits(x) >> 24) * ONE;
    return with_limits(float_from_bits(62U * ONE + half_exponent + (y.high >> 8)), x, x);
}

float cusim_op_fast_log2f(float x) {
    float normal = x * float_choose(is_tiny(x), 0x1p24F, 1);
    uint32_t field = float_bits(normal) & FRACTION;
    Fixed y = INTERPOLATE(lg2, field, 13, 2, -4, 0x868b);
    y.low = (y.low + bits_choose(normal < 1, 7, 0)) & ~7U; // the sum is cut to 36 bits of fraction
    float result = float_cut(exponent_of(normal) + fixed_value(y) * 0x1p-39);
    result = float_choose(normal == 1, 0, result) - float_choose(is_tiny(x), 24, 0);
    return with_limits(result, x, float_choose(x == 0, -INFINITY, x));
}

// A result that would be subnormal is the square of that for half the operand.
float cusim_op_exp2f(float x) {
    bool is_halved = x < -126;
    float scaled = __builtin_fabsf(x) * float_choose(is_halved, ONE >> 1, ONE);
    uint32_t size = (uint32_t)(int32_t)float_at_most(scaled, 128.0F * ONE);
    uint32_t fixed = bits_choose(x < 0, ~size + ((size & FRACTION) == 0), size);
    uint32_t field = fixed & FRACTION;
    Fixed y = INTERPOLATE(ex2, field, 13, 1, 1, 0x37e2);
    float result = float_compose(126 + ((int32_t)fixed >> 23), y.high >> 6);
    return float_unless_nan(result * float_choose(is_halved, result, 1), x);
}

// |x| in turns, cut to a float and then to 25 bits of fraction. Higher bits mean nothing.
INLINE uint32_t phase_of(float x) {
    const float per_radian = 0x1.45f306p-3F;
    float size = __builtin_fabsf(x), nearest = size * per_radian;
    uint32_t turns = float_bits(nearest) - (float_fma(size, per_radian, -nearest) < 0);
    uint32_t significand = (turns & FRACTION) | ONE;
    int32_t shift = (int32_t)(turns >> 23) - 125;
    uint32_t moved =
        bits_choose(shift < 0, significand >> (-shift & 31), significand << (shift & 31));
    return bits_choose((uint32_t)(shift + 31) < 63, moved, 0);
}

INLINE float sine_at(uint32_t phase, uint32_t sign, float x) {
    uint32_t field = bits_choose(phase & ONE, ~phase, phase) & FRACTION;
    float size = float_cut(fixed_value(INTERPOLATE(sin, field, 12, 1, -1, 0)) * 0x1p-37);
    float result = float_from_bits(float_bits(size) ^ (phase >> 24 ^ sign) << 31);
    return float_choose(__builtin_isfinite(x), result, float_nan());
}

float cusim_op_fast_sinf(float x) {
    return sine_at(phase_of(x), float_bits(x) >> 31, x);
}

float cusim_op_fast_cosf(float x) {
    return sine_at(phase_of(x) + ONE, 0, x);
}
