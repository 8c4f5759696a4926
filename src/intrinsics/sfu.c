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

#define CONSTANT(constant, slope, curve) constant,
#define SLOPE_AND_CURVE(constant, slope, curve) (slope) << CURVE_BITS | (curve),
#define DEFINE_TABLES(name)                                                               \
    static const uint32_t name##_constants[] __asm__("cusim.own.table." #name             \
                                                     ".0") = {SFU_ROWS_##name(CONSTANT)}; \
    static const uint32_t name##_others[] __asm__("cusim.own.table." #name                \
                                                  ".1") = {SFU_ROWS_##name(SLOPE_AND_CURVE)};

DEFINE_TABLES(rcp)
DEFINE_TABLES(rsqrt)
DEFINE_TABLES(sqrt)
DEFINE_TABLES(lg2)
DEFINE_TABLES(ex2)
DEFINE_TABLES(sin)

#define INLINE __attribute__((always_inline)) static inline

// x^2 / 2^19 for 17 bits, without the partial products that are less than 1. Those among the top
// eight bits all count, but for one.
INLINE int32_t truncated_square(uint32_t x) {
    uint16_t upper = (uint16_t)(x >> 2);
    uint16_t high = upper >> 7, low = upper & 0x7f;
    uint16_t sum = (uint16_t)(high * high) >> 1;
    _Pragma("GCC unroll 7") for (int bit = 0; bit < 7; bit++) sum +=
        (uint16_t)bits_choose(upper & 0x4000 >> bit, low >> bit, 0);
    return sum;
}

// What each term of the quadratic is multiplied by, and what is added.
typedef struct Weights {
    int constant_shift, slope, curve, bias;
} Weights;

// A number of up to 41 bits, split at LOW_BITS.
typedef struct Fixed {
    uint32_t high, low;
} Fixed;

INLINE Fixed quadratic(uint32_t constant, uint32_t others, uint32_t x, int32_t square,
                       Weights weights) {
    enum { LOW = (1 << LOW_BITS) - 1 };
    int32_t slope = (int32_t)(others >> CURVE_BITS);
    int32_t curve = (int32_t)(others & ((1 << CURVE_BITS) - 1));
    int32_t low =
        weights.slope * slope * (int32_t)(x & LOW) + weights.curve * curve * square + weights.bias;
    int32_t high = weights.slope * slope * (int32_t)(x >> LOW_BITS) + (low >> LOW_BITS);
    return (Fixed){(constant << (weights.constant_shift - LOW_BITS)) + (uint32_t)high,
                   (uint32_t)low & LOW};
}

// The field's bits above its low 17 choose the interval.
#define INTERPOLATE(name, field, ...)                                                           \
    quadratic(name##_constants[(field) >> 17], name##_others[(field) >> 17], (field) & 0x1ffff, \
              truncated_square((field) & 0x1ffff), (Weights){__VA_ARGS__})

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
    Fixed y = quadratic(rcp_constants[row], rcp_others[row], distance,
                        truncated_square(2 * distance), (Weights){13, -1, 1, 0x67e7});
    float size =
        float_choose(is_tiny(x), INFINITY, float_compose(125 - exponent_of(x), y.high >> 6));
    return float_unless_nan(__builtin_copysignf(size, x), x);
}

float cusim_op_fast_rcpf(float x) {
    float scale =
        float_choose(is_tiny(x), 0x1p24F, float_choose(__builtin_fabsf(x) > 0x1p126F, 0.25F, 1));
    return float_unless_nan(cusim_op_flushed_rcpf(x * scale) * scale, x);
}

// These two make a subnormal operand normal, and then take that back from the result's exponent.
INLINE float normalized(float x) {
    return x * float_choose(is_tiny(x), 0x1p24F, 1);
}

INLINE int32_t true_exponent_of(float x) {
    return exponent_of(normalized(x)) - (int32_t)bits_choose(is_tiny(x), 24, 0);
}

// An odd exponent has intervals of its own.
INLINE uint32_t root_field(float x) {
    return (float_bits(normalized(x)) ^ ONE) & (2 * ONE - 1);
}

// For a function of the positive numbers.
INLINE float with_limits(float result, float x, float at_zero, float at_infinity) {
    result = float_choose(x == INFINITY, at_infinity, result);
    return float_choose(x > 0, result, float_choose(x == 0, at_zero, float_nan()));
}

float cusim_op_rsqrtf(float x) {
    uint32_t field = root_field(x);
    Fixed y = INTERPOLATE(rsqrt, field, 14, -1, 4, 0xffff);
    uint32_t significand = bits_choose(field == 0, 2 * ONE, y.high >> 7);
    return with_limits(float_compose(125 - (true_exponent_of(x) >> 1), significand), x,
                       __builtin_copysignf(INFINITY, x), 0);
}

float cusim_op_fast_sqrtf(float x) {
    uint32_t field = root_field(x);
    Fixed y = INTERPOLATE(sqrt, field, 15, 1, -2, 0xffff);
    return with_limits(float_compose(126 + (true_exponent_of(x) >> 1), y.high >> 8), x, x, x);
}

float cusim_op_fast_log2f(float x) {
    float normal = normalized(x);
    uint32_t field = float_bits(normal) & FRACTION;
    Fixed y = INTERPOLATE(lg2, field, 13, 2, -4, 0x868b);
    y.low = (y.low + bits_choose(normal < 1, 7, 0)) & ~7U; // the sum is cut to 36 bits of fraction
    float result = float_cut(exponent_of(normal) + fixed_value(y) * 0x1p-39);
    result = float_choose(normal == 1, 0, result) - float_choose(is_tiny(x), 24, 0);
    return with_limits(result, x, -INFINITY, INFINITY);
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
