// Sine and cosine in single precision. See polynomial.h. Both take the same steps but the last, so
// sincosf costs little more than either.
#include "cusim/intrinsics.h"
#include "polynomial.h"

#include <math.h>

// quarters * pi / 2 + high + low, where |high| is at most a little over pi / 4.
typedef struct Angle {
    uint32_t quarters;
    float high, low;
} Angle;

// Below this, a float's 2 / pi picks a quarter turn near enough for the polynomials.
#define HUGE_ANGLE 0x1p19F

static inline float angle_sine(Angle angle, uint32_t more_quarters) {
    float r = angle.high;
    float square = r * r;
    float sine_rest = POLYNOMIAL(float, square, -0x1.55554p-3F, 0x1.110534p-7F, -0x1.9896ccp-13F);
    float sine = r + float_fma(r * square, sine_rest, angle.low);
    float cosine_rest =
        POLYNOMIAL(float, square, -0.5F, 0x1.555546p-5F, -0x1.6c09d2p-10F, 0x1.9943b8p-16F);
    float cosine = 1 + float_fma(square, cosine_rest, -r * angle.low);
    uint32_t quarters = angle.quarters + more_quarters;
    return float_from_bits(float_bits(quarters & 1 ? cosine : sine) ^ (quarters & 2) << 30);
}

// Subtracts a multiple of pi / 2 in three parts. The first step is exact, and `low` gathers what
// the second rounds away.
static inline Angle angle_reduce(float size) {
    const float first = 0x1.921fb6p0F, second = -0x1.777a5cp-25F, third = -0x1.ee59dap-50F;
    float rounded = float_fma(size, (float)M_2_PI, FLOAT_ROUNDER);
    float n = rounded - FLOAT_ROUNDER;
    float rough = float_fma(n, -first, size);
    float step = n * second;
    float high = rough - step;
    float beyond_step = float_fma(n, third, float_fma(n, second, -step));
    return (Angle){float_bits(rounded), high, (rough - high - step) - beyond_step};
}

// Multiplies by 2 / pi in fixed point, with only the digits that do not make whole turns.
__attribute__((noinline, const)) static float sine_of_huge(float size, uint32_t more_quarters) {
    static const uint64_t digits[] = {0, 0xa2f9836e4e441529, 0xfc2757d1f534ddc0, 0xdb6295993c439041,
                                      0xfe5163abdebbc561};
    if (!__builtin_isfinite(size))
        return float_nan();
    int exponent = (int)(float_bits(size) >> 23) - 150;
    int start = exponent - 2 + 64;
    const uint64_t *word = &digits[start / 64];
    unsigned __int128 window = ((unsigned __int128)word[0] << 64 | word[1]) << start % 64 |
                               (unsigned __int128)word[2] >> (64 - start % 64);
    unsigned __int128 turns = window * ((float_bits(size) & 0x7fffff) | 0x800000);
    double rest = (double)(int64_t)(turns >> 62) * (M_PI_2 * 0x1p-64);
    float high = (float)rest;
    uint32_t quarters = ((uint32_t)(turns >> 125) + 1) >> 1;
    return angle_sine((Angle){quarters, high, (float)(rest - high)}, more_quarters);
}

// Two more quarters negate the result.
static inline float sine_of(float size, uint32_t more_quarters) {
    float result = angle_sine(angle_reduce(size), more_quarters);
    return __builtin_expect(size < HUGE_ANGLE, 1) ? result : sine_of_huge(size, more_quarters);
}

float cusim_op_sinf(float x) {
    return sine_of(__builtin_fabsf(x), float_bits(x) >> 30 & 2);
}

float cusim_op_cosf(float x) {
    return sine_of(__builtin_fabsf(x), 1);
}
