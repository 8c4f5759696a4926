#include "sim/matrix/sums.h"

#include "intrinsics/format.h"

#include <math.h>
#include <stddef.h>

// From a capability on. Only 7.0, 8.0, 8.6, 8.9, 9.0 and 10.0 have been recorded.
static const struct {
    unsigned architecture;
    int half_block, kept_bits, floor, half_floor;
} generations[] = {
    {90, 16, 25, -133, -21},
    {75, 8, 24, -132, -20},
    {0, 4, 23, -132, -20},
};

enum { FIRST_WITH_FP8 = 89, FP8_BITS = 13, WMMA_TF32_BLOCK = 4, LEAST_E4M3_EXPONENT = -6 };

static int least_exponent(MatrixType type, bool widens) {
    if (type == MATRIX_BF16 || type == MATRIX_TF32)
        return LEAST_FLOAT_EXPONENT;
    return type == MATRIX_E4M3 && !widens ? LEAST_E4M3_EXPONENT : LEAST_HALF_EXPONENT;
}

SumRule sum_rule(const MatrixOp *op, unsigned architecture, bool is_wgmma) {
    if (op->a.bits == 8 && architecture < FIRST_WITH_FP8)
        architecture = FIRST_WITH_FP8;
    size_t row = 0;
    while (!is_wgmma && generations[row].architecture > architecture)
        row++;
    bool is_fp8 = op->a.bits == 8, widens = is_fp8 && !is_wgmma && row == 0;
    bool in_half = op->c.type == MATRIX_F16 && op->d.type == MATRIX_F16;
    SumRule rule = {.block = generations[row].half_block * op->a.run / 2,
                    .kept_bits = generations[row].kept_bits,
                    .result_bits = FORMAT_F32.fraction_bits,
                    .floor = in_half ? generations[row].half_floor : generations[row].floor,
                    .least_a = least_exponent(op->a.type, widens),
                    .least_b = least_exponent(op->b.type, widens),
                    .in_half = in_half,
                    .widens = widens};
    if (widens)
        rule.block = op->a.steps * TILE_RUNS * op->a.run / 2;
    else if (is_fp8)
        rule.kept_bits = rule.result_bits = FP8_BITS;
    else if (op->a.type == MATRIX_TF32 && op->flags & MATRIX_IS_WMMA)
        rule.block = WMMA_TF32_BLOCK;
    return rule;
}

float half_widen(uint32_t bits) {
    uint32_t field = bits >> 10 & 0x1f, fraction = bits & 0x3ff;
    float magnitude =
        field ? float_from_bits((field == 0x1f ? 0xff : field + 112) << 23 | fraction << 13)
              : (float)fraction * 0x1p-24f;
    return bits & 0x8000 ? -magnitude : magnitude;
}

uint32_t half_narrow(double value) {
    return (uint32_t)format_from_double(FORMAT_F16, value, ROUND_NEAREST);
}

static int greater(int a, int b) {
    return a > b ? a : b;
}

static int exponent_of(float value, int least) {
    return greater((int)(float_bits(value) >> 23 & 0xff) - 127, least);
}

static float round_sum(const SumRule *rule, double sum) {
    if (rule->in_half)
        return half_widen(half_narrow(sum));
    if (fabs(sum) >= 0x1p128)
        return sum < 0 ? -INFINITY : INFINITY;
    uint64_t cut = format_from_double(FORMAT_F32, sum, ROUND_TO_ZERO);
    return float_from_bits(cut & UINT32_MAX << (FORMAT_F32.fraction_bits - rule->result_bits));
}

float sum_block(const SumRule *rule, const float *a, const float *b, int count, float c) {
    int top = rule->floor;
    if (c != 0)
        top = greater(top,
                      exponent_of(c, rule->in_half ? LEAST_HALF_EXPONENT : LEAST_FLOAT_EXPONENT));
    for (int k = 0; k < count; k++)
        if (a[k] != 0 && b[k] != 0)
            top = greater(top, exponent_of(a[k], rule->least_a) + exponent_of(b[k], rule->least_b));
    // All of this is exact in double precision, where infinities and NaNs see to themselves.
    double scale = ldexp(1, rule->kept_bits - top), sum = trunc(c * scale);
    for (int k = 0; k < count; k++)
        sum += trunc((double)a[k] * b[k] * scale);
    return isnan(sum) ? float_from_bits(FORMAT_F32.nan) : round_sum(rule, sum / scale) + 0.0f;
}
