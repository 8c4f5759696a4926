// The special-function unit, written as its description reads and with no regard for speed.
#include "oracles.h"

#include "intrinsics/format.h"
#include "intrinsics/sfu_coefficients.h"
#include "unit.h"

#include <float.h>
#include <math.h>
#include <string.h>

typedef struct Interval {
    int64_t constant, slope, curve;
} Interval;

#define ROW(constant, slope, curve) {constant, slope, curve},
#define TABLE(name) static const Interval name##_rows[] = {SFU_ROWS_##name(ROW)};
TABLE(rcp)
TABLE(rsqrt)
TABLE(sqrt)
TABLE(lg2)
TABLE(ex2)
TABLE(sin)

static int64_t square(int64_t x) {
    int64_t sum = 0;
    for (int j = 10; j < 17; j++)
        for (int i = 18 - j; i <= j; i++)
            sum += (x >> i & x >> j & 1) << (i + j + (i < j));
    return sum >> 19;
}

static float cut(double value) {
    float nearest = (float)value;
    return fabs((double)nearest) > fabs(value) && isfinite(nearest) ? nextafterf(nearest, 0)
                                                                    : nearest;
}

static float flush(float x) {
    return fabsf(x) < FLT_MIN ? copysignf(0, x) : x;
}

static float unit_rcp(float x) {
    if (!isnormal(x))
        return 1 / flush(x);
    const Interval *row = &rcp_rows[float_bits(x) >> 16 & 127];
    int64_t d = float_bits(x) & 0xffff;
    int64_t y = (row->constant << 13) - row->slope * d + row->curve * square(2 * d) + 0x67e7;
    return copysignf(flush(cut(ldexp((double)y, -39 - ilogbf(x)))), x);
}

// Of a positive normal number, as the next two.
static float unit_rsqrt(float x) {
    int e = ilogbf(x);
    const Interval *row = &rsqrt_rows[(float_bits(x) >> 17 & 63) + 64 * (e & 1)];
    int64_t d = float_bits(x) & 0x1ffff;
    int64_t y = (row->constant << 14) - row->slope * d + 4 * row->curve * square(d) + 0xffff;
    return row == rsqrt_rows && !d ? ldexpf(1, -e / 2) : cut(ldexp((double)y, -40 - (e >> 1)));
}

static float unit_sqrt(float x) {
    int e = ilogbf(x);
    const Interval *row = &sqrt_rows[(float_bits(x) >> 17 & 63) + 64 * (e & 1)];
    int64_t d = float_bits(x) & 0x1ffff;
    int64_t y = (row->constant << 15) + row->slope * d - 2 * row->curve * square(d) + 0xffff;
    return cut(ldexp((double)y, -40 + (e >> 1)));
}

static float unit_lg2(float x) {
    const Interval *row = &lg2_rows[float_bits(x) >> 17 & 63];
    int64_t d = float_bits(x) & 0x1ffff;
    int64_t y = (row->constant << 13) + 2 * row->slope * d - 4 * row->curve * square(d) + 0x868b;
    return x == 1 ? 0 : cut(ldexp(trunc(ldexp(ilogbf(x), 36) + (double)y / 8), -36));
}

static float unit_ex2(float x) {
    if (!(fabsf(x) < 200))
        return exp2f(x);
    int n = (int)fabsf(x), f = (int)ldexpf(fabsf(x) - (float)n, 23);
    if (x < 0) {
        n = -n - (f != 0);
        f = f ? f ^ 0x7fffff : 0;
    }
    const Interval *row = &ex2_rows[f >> 17];
    int64_t d = f & 0x1ffff;
    int64_t y = (row->constant << 13) + row->slope * d + row->curve * square(d) + 0x37e2;
    return flush(cut(ldexp((double)y, n - 38)));
}

static float unit_sin(float x, bool is_cosine) {
    if (!isfinite(x))
        return NAN;
    double turns = cut(fabs((double)x) * float_from_bits(0x3e22f983));
    int64_t p = (int64_t)ldexp(fmod(turns, 1), 25) + (is_cosine << 23);
    int64_t f = (p >> 23 & 1 ? ~p : p) & 0x7fffff, d = f & 0x1ffff;
    const Interval *row = &sin_rows[f >> 17];
    float size =
        cut(ldexp((double)((row->constant << 12) + row->slope * d - row->curve * square(d)), -37));
    return (p >> 24 & 1) != (!is_cosine && signbit(x)) ? -size : size;
}

static float rcp(float x) {
    float scale = fabsf(x) < FLT_MIN ? 0x1p24F : fabsf(x) > 0x1p126F ? 0.25F : 1;
    return unit_rcp(x * scale) * scale;
}

static float rsqrt_of(float x) {
    return !(x > 0 && x < INFINITY) ? 1 / sqrtf(x)
           : isnormal(x)            ? unit_rsqrt(x)
                                    : unit_rsqrt(x * 0x1p24F) * 0x1p12F;
}

static float sqrt_of(float x) {
    return !(x > 0 && x < INFINITY) ? sqrtf(x)
           : isnormal(x)            ? unit_sqrt(x)
                                    : unit_sqrt(x * 0x1p24F) * 0x1p-12F;
}

static float lg2(float x) {
    return !(x > 0 && x < INFINITY) ? log2f(x)
           : isnormal(x)            ? unit_lg2(x)
                                    : unit_lg2(x * 0x1p24F) - 24;
}

static float ex2(float x) {
    return x < -126 ? unit_ex2(x / 2) * unit_ex2(x / 2) : unit_ex2(x);
}

static float divide(float x, float y) {
    return fabsf(y) < FLT_MIN ? x * 0x1p24F * unit_rcp(y * 0x1p24F) : x * unit_rcp(y);
}

bool sfu_expect(const Row *row, const uint64_t *operands, uint64_t *result) {
    float x = float_from_bits(operands[0]);
    float y = row->operand_count > 1 ? float_from_bits(operands[1]) : 0;
#define GIVES(row_name, expression)                     \
    if (strcmp(row->name, row_name) == 0) {             \
        *result = float_bits(float_settle(expression)); \
        return true;                                    \
    }
    GIVES("flushed_rcpf", unit_rcp(x))
    GIVES("fast_rcpf", rcp(x))
    GIVES("rsqrtf", rsqrt_of(x))
    GIVES("fast_sqrtf", sqrt_of(x))
    GIVES("fast_log2f", lg2(x))
    GIVES("exp2f", ex2(x))
    GIVES("fast_sinf", unit_sin(x, false))
    GIVES("fast_cosf", unit_sin(x, true))
    GIVES("fast_tanf", divide(unit_sin(x, false), unit_sin(x, true)))
    GIVES("fast_expf", ex2(x * float_from_bits(0x3fb8aa3b)))
    GIVES("fast_exp10f", ex2(x * float_from_bits(0x40549a78)))
    GIVES("fast_logf", lg2(x) * float_from_bits(0x3f317218))
    GIVES("fast_log10f", lg2(x) * float_from_bits(0x3e9a209b))
    GIVES("fast_powf", ex2(y * lg2(x)))
    GIVES("fast_fdividef", divide(x, y))
    return false;
}
