// Exponentials, logarithms, and the common functions that rest on them. See polynomial.h.
#include "cusim/intrinsics.h"
#include "polynomial.h"

#include <float.h>
#include <math.h>

// A constant as the nearest float and what that lacks.
typedef struct Split {
    float high, low;
} Split;

#define SPLIT(constant) ((Split){(float)(constant), (float)((constant) - (float)(constant))})
#define LOG10_2 (M_LN2 / M_LN10)

// ---- Exponentials: base^x = 2^n * base^r, where n is an integer and base^r is near 1 ----

// With these the sum's low bits are n plus twice the exponent's bias.
#define FLOAT_POWER_ROUNDER (FLOAT_ROUNDER + 2 * (FLT_MAX_EXP - 1))
#define DOUBLE_POWER_ROUNDER (DOUBLE_ROUNDER + 2 * (DBL_MAX_EXP - 1))

// value * 2^n, given n plus the rounder. It takes two steps, since 2^n itself may be out of range.
static inline float float_scale(float value, float rounded) {
    uint32_t both = float_bits(rounded);
    uint32_t first = both >> 1;
    return value * float_from_bits(first << 23) * float_from_bits((both - first) << 23);
}

static inline double double_scale(double value, double rounded) {
    uint64_t both = double_bits(rounded);
    uint64_t first = both >> 1;
    return value * double_from_bits(first << 52) * double_from_bits((both - first) << 52);
}

// r, where `step` is the logarithm of 2.
static inline float power_reduce(float x, float rounded, Split step) {
    float n = rounded - FLOAT_POWER_ROUNDER;
    return float_fma(n, -step.low, float_fma(n, -step.high, x));
}

static inline float exp_near_zero(float r) {
    return POLYNOMIAL(float, r, 1, 1, 0x1.fffffcp-2F, 0x1.555492p-3F, 0x1.5558aep-5F,
                      0x1.12397ep-7F, 0x1.6a4f54p-10F);
}

static inline float exp2_near_zero(float r) {
    return POLYNOMIAL(float, r, 1, 0x1.62e43p-1F, 0x1.ebfbdcp-3F, 0x1.c6af7ap-5F, 0x1.3b2dd2p-7F,
                      0x1.5f094cp-10F, 0x1.417ab4p-13F);
}

// Each of these clamps its operand to where the result has long been 0 or infinite.
float cusim_op_expf(float operand) {
    float x = float_at_most(float_at_least(operand, -128), 128);
    float rounded = float_fma(x, (float)M_LOG2E, FLOAT_POWER_ROUNDER);
    float near_one = exp_near_zero(power_reduce(x, rounded, SPLIT(M_LN2)));
    return float_unless_nan(float_scale(near_one, rounded), operand);
}

float cusim_op_exp10f(float operand) {
    float x = float_at_most(float_at_least(operand, -64), 64);
    float rounded = float_fma(x, (float)(1 / LOG10_2), FLOAT_POWER_ROUNDER);
    float near_one =
        POLYNOMIAL(float, power_reduce(x, rounded, SPLIT(LOG10_2)), 1, 0x1.26bb1cp1F, 0x1.53524ap1F,
                   0x1.046f9cp1F, 0x1.2bd9fcp0F, 0x1.156a28p-1F, 0x1.a63fc4p-3F);
    return float_unless_nan(float_scale(near_one, rounded), operand);
}

// The high part is short enough for its product with any exponent to be exact.
#define LN2_HIGH 0x1.62e42fefa38p-1
#define LN2_LOW 0x1.ef35793c7673p-45

double cusim_op_exp(double operand) {
    double x = double_at_most(double_at_least(operand, -1024), 1024);
    double rounded = double_fma(x, M_LOG2E, DOUBLE_POWER_ROUNDER);
    double n = rounded - DOUBLE_POWER_ROUNDER;
    double r = double_fma(n, -LN2_LOW, double_fma(n, -LN2_HIGH, x));
    double near_one = POLYNOMIAL(
        double, r, 1, 1, 0x1.000000000000ap-1, 0x1.5555555555507p-3, 0x1.555555555074dp-5,
        0x1.1111111125495p-7, 0x1.6c16c1844fc6fp-10, 0x1.a01a0134e6ee7p-13, 0x1.a01999cc31d6ep-16,
        0x1.71df11bd9f861p-19, 0x1.28ad9a7a90db6p-22, 0x1.ad9a0111a280ep-26);
    double result = double_scale(near_one, rounded);
    return __builtin_isnan(operand) ? double_settle(operand, operand) : result;
}

// ---- Logarithms: x = 2^n * (1 + f), where 1 + f is within a factor of sqrt(2) of 1 ----

// Returns f. Outside the positive finite numbers it is some number, and n is the logarithm.
static inline float log_reduce(float x, float *n) {
    bool is_subnormal = x < FLT_MIN;
    uint32_t bits = float_bits(x * (is_subnormal ? 0x1p23F : 1));
    int32_t exponent = (int32_t)(bits - float_bits((float)M_SQRT1_2)) >> 23;
    float finite = (float)(exponent - (is_subnormal ? 23 : 0));
    float positive = x == INFINITY ? x : finite;
    *n = x == 0 ? -INFINITY : positive;
    return float_from_bits(bits - ((uint32_t)exponent << 23)) - 1;
}

// (log(1 + f) - f) / f
static inline float log_excess(float f) {
    return f * POLYNOMIAL(float, f, -0x1.fffff8p-2F, 0x1.55555p-2F, -0x1.000432p-2F, 0x1.99a414p-3F,
                          -0x1.5425b8p-3F, 0x1.226eacp-3F, -0x1.0f411ap-3F, 0x1.085cp-3F,
                          -0x1.38317ep-4F);
}

// factor * log(1 + f) + small
static inline float log_times(float f, Split factor, float small) {
    float rest = float_fma(f, float_fma(log_excess(f), factor.high, factor.low), small);
    return float_fma(f, factor.high, rest);
}

static inline float log_finish(float result, float x) {
    return x >= 0 ? result : float_nan();
}

float cusim_op_logf(float x) {
    float n;
    float f = log_reduce(x, &n);
    return log_finish(float_fma(n, (float)M_LN2, float_fma(log_excess(f), f, f)), x);
}

float cusim_op_log2f(float x) {
    float n;
    float f = log_reduce(x, &n);
    return log_finish(n + log_times(f, SPLIT(M_LOG2E), 0), x);
}

float cusim_op_log10f(float x) {
    // Both parts are positive, so that an infinite n stays so.
    const float high = 0x1.344134p-2F;
    float n;
    float f = log_reduce(x, &n);
    return log_finish(
        float_fma(n, high, log_times(f, SPLIT(M_LOG10E), n * (float)(LOG10_2 - high))), x);
}

// With s = f / (2 + f), log(1 + f) = 2 atanh(s), and 2s = f - f^2 / 2 + s f^2 / 2.
double cusim_op_log(double x) {
    bool is_subnormal = x < DBL_MIN;
    uint64_t bits = double_bits(x * (is_subnormal ? 0x1p52 : 1));
    // Vector units before AVX-512 neither convert 64-bit integers nor shift them with their sign.
    uint64_t field = (bits + (double_bits(1) - double_bits(M_SQRT1_2))) >> 52;
    double n = double_from_bits(double_bits(0x1p52) | field) -
               (is_subnormal ? 0x1p52 + 1023 + 52 : 0x1p52 + 1023);
    double f = double_from_bits(bits - (field << 52) + double_bits(1)) - 1;
    double s = f / (2 + f);
    double half_square = 0.5 * f * f;
    double series = POLYNOMIAL(double, s *s, half_square, 0x1.5555555555592p-1,
                               0x1.999999997ff12p-2, 0x1.24924941e2298p-2, 0x1.c71c52134e7b9p-3,
                               0x1.74663d32be22ep-3, 0x1.39a1e04a188fdp-3, 0x1.2f041ddde591dp-3);
    double result = double_fma(n, LN2_HIGH, f - (half_square - double_fma(s, series, n * LN2_LOW)));
    if (__builtin_expect(x > 0 && x < INFINITY, 1))
        return result;
    return x == 0 ? -INFINITY : double_settle(x > 0 ? x : NAN, x);
}

// ---- Built on both ----

// |x|^y. The exponent is found in double, since its error is magnified up to a hundred times.
static inline float power_of_magnitude(float x, float y) {
    float n;
    double f = log_reduce(__builtin_fabsf(x), &n);
    double s = f / (2 + f);
    double log =
        double_fma(s,
                   POLYNOMIAL(double, s *s, 0x1.71547652bee7bp1, 0x1.ec709d123ef97p-1,
                              0x1.2777804858017p-1, 0x1.a58d601d8b9f9p-2, 0x1.5ceb06ef28e8dp-2),
                   n);
    double exponent = double_at_most(double_at_least(y * log, -192), 192);
    double rounded = exponent + DOUBLE_ROUNDER;
    double near_one =
        POLYNOMIAL(double, exponent - (rounded - DOUBLE_ROUNDER), 1, 0x1.62e42ff0e1ca6p-1,
                   0x1.ebfbe077970bep-3, 0x1.c6b08ac00f13p-5, 0x1.3b29f38d59db4p-7,
                   0x1.5d8a863ca32eep-10, 0x1.445c91bc6247p-13, 0x1.fde5deb43f3abp-17);
    float result = (float)double_from_bits(double_bits(near_one) + (double_bits(rounded) << 52));
    return __builtin_fabsf(x) == 1 ? 1 : result;
}

float cusim_op_powf(float x, float y) {
    float size = float_at_most(__builtin_fabsf(y), 0x1p24F); // from there on, all are even
    int32_t whole = (int32_t)size;
    bool is_whole = (float)whole == size;
    uint32_t sign = float_bits(x) & (is_whole ? (uint32_t)whole << 31 : 0);
    float result = float_from_bits(float_bits(power_of_magnitude(x, y)) | sign);
    bool is_complex = (x < 0) & (x > -INFINITY) & !is_whole;
    result = float_choose(is_complex | __builtin_isunordered(x, y), float_nan(), result);
    return float_choose((x == 1) | (y == 0), 1, result);
}

// value * 2^n for a result that is normal.
static inline float float_scale_within_range(float value, float rounded) {
    uint32_t n = float_bits(rounded) - float_bits(FLOAT_POWER_ROUNDER);
    return float_from_bits(float_bits(value) + (n << 23));
}

// An odd function that tends to 1, from its values for |x| below and above 1.
static inline float sigmoid_join(float near, float far, float x) {
    return float_unless_nan(__builtin_copysignf(__builtin_fabsf(x) < 1 ? near : far, x), x);
}

float cusim_op_tanhf(float x) {
    float size = float_at_most(__builtin_fabsf(x), 10);
    float square = size * size;
    float excess =
        square * POLYNOMIAL(float, square, -0x1.55553cp-2F, 0x1.110be6p-3F, -0x1.b96288p-5F,
                            0x1.600bd8p-6F, -0x1.04676p-7F, 0x1.2db7f2p-9F, -0x1.7807f8p-12F);
    float rounded = float_fma(2 * size, (float)M_LOG2E, FLOAT_POWER_ROUNDER);
    float growth = float_scale_within_range(
        exp_near_zero(power_reduce(2 * size, rounded, SPLIT(M_LN2))), rounded);
    return sigmoid_join(float_fma(size, excess, size), 1 - 2 / (growth + 1), x);
}

float cusim_op_erff(float x) {
    float size = float_at_most(__builtin_fabsf(x), 4);
    float excess = POLYNOMIAL(float, size *size, 0x1.06eba8p-3F, -0x1.81273ep-2F, 0x1.ce2ce6p-4F,
                              -0x1.b7f71ap-6F, 0x1.53f224p-8F, -0x1.a3515ep-11F, 0x1.4771fcp-14F);
    float log2_erfc = POLYNOMIAL(float, size - 1, -0x1.558eaep1F, -0x1.e75308p1F, -0x1.37661ap0F,
                                 -0x1.e90d68p-5F, 0x1.c8fbe4p-7F, -0x1.37858ep-9F, 0x1.99f318p-13F);
    float rounded = log2_erfc + FLOAT_POWER_ROUNDER;
    float near_one = exp2_near_zero(log2_erfc - (rounded - FLOAT_POWER_ROUNDER));
    return sigmoid_join(float_fma(size, excess, size),
                        1 - float_scale_within_range(near_one, rounded), x);
}
