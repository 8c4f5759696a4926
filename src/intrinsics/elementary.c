// Roots, powers, logarithms and trigonometry. The C library's double function serves where it
// keeps CUDA's bound, and its long double function where it does not. The functions that kernels
// use most are in exponential.c, sine.c and sfu.c instead.
#include "real.h"

#include <float.h>
#include <math.h>

_Static_assert(LDBL_MANT_DIG >= 64, "long double must have bits and range to spare");

DEFINE_DOUBLE(rsqrt, 1 / __builtin_sqrt(x))
DEFINE_REAL_SPLIT(cbrt, cbrtl(x), cbrt(x))
DEFINE_REAL_SPLIT(rcbrt, 1 / cbrtl(x), 1 / cbrt(x))
DEFINE_DOUBLE(exp2, exp2(x))
DEFINE_DOUBLE(exp10, exp10l(x))
DEFINE_REAL_1(expm1, expm1(x))
DEFINE_DOUBLE(log2, log2(x))
DEFINE_DOUBLE(log10, log10l(x))
DEFINE_REAL_1(log1p, log1p(x))
DEFINE_DOUBLE(sin, sin(x))
DEFINE_DOUBLE(cos, cos(x))
DEFINE_REAL_1(tan, tan(x))
DEFINE_REAL_1(asin, asin(x))
DEFINE_REAL_1(acos, acos(x))
DEFINE_REAL_1(atan, atan(x))
DEFINE_REAL_1(sinh, sinh(x))
DEFINE_REAL_SPLIT(cosh, coshl(x), cosh(x))
DEFINE_DOUBLE(tanh, tanhl(x))
DEFINE_REAL_1(asinh, asinh(x))
DEFINE_REAL_1(acosh, acosh(x))
DEFINE_REAL_1(atanh, atanh(x))
DEFINE_REAL_2(atan2, atan2(x, y))

// The C library's pow(1, NaN) and pow(NaN, 0) are 1 only for a quiet NaN.
double cusim_op_pow(double x, double y) {
    return double_settle(x == 1 || y == 0 ? 1 : pow(x, y), double_first_nan(x, y));
}

// sin(pi * x + quarter_turns * pi / 2), where the reduction is exact. Zeros are positive.
static long double sine_of_half_turns(double x, int quarter_turns) {
    if (!__builtin_isfinite(x))
        return NAN;
    double reduced = x - 2 * __builtin_trunc(x / 2);
    double quarters = __builtin_rint(2 * reduced);
    long double angle = M_PIl * (reduced - quarters / 2);
    unsigned quadrant = (unsigned)((int)quarters + quarter_turns);
    long double value = quadrant & 1 ? cosl(angle) : sinl(angle);
    return quadrant & 2 ? 0 - value : value;
}

DEFINE_REAL_1(sinpi, sine_of_half_turns(__builtin_fabs(x), 0) * __builtin_copysign(1, x))
DEFINE_REAL_1(cospi, sine_of_half_turns(__builtin_fabs(x), 1))

// No square of a Real overflows or underflows in Wide. An infinity wins even over NaN.
#define DEFINE_LENGTH(Real, Wide, root)                                                           \
    static Wide Real##_length(Wide x, Wide y, Wide z, Wide w) {                                   \
        if (__builtin_isinf(x) || __builtin_isinf(y) || __builtin_isinf(z) || __builtin_isinf(w)) \
            return INFINITY;                                                                      \
        return root(x * x + y * y + z * z + w * w);                                               \
    }

DEFINE_LENGTH(float, double, __builtin_sqrt)
DEFINE_LENGTH(double, long double, __builtin_sqrtl)

// `r` is empty, or the prefix of the reciprocals.
#define DEFINE_NORMS(r, FINISH)                                                                 \
    double cusim_op_##r##norm4d(double x, double y, double z, double w) {                       \
        return double_settle((double)FINISH(double_length(x, y, z, w)),                         \
                             double_first_nan(double_first_nan(x, y), double_first_nan(z, w))); \
    }                                                                                           \
    float cusim_op_##r##norm4df(float x, float y, float z, float w) {                           \
        return float_settle((float)FINISH(float_length(x, y, z, w)));                           \
    }                                                                                           \
    DEFINE_SHORTER_NORMS(r, double, )                                                           \
    DEFINE_SHORTER_NORMS(r, float, f)

#define DEFINE_SHORTER_NORMS(r, Real, f)                   \
    Real cusim_op_##r##norm3d##f(Real x, Real y, Real z) { \
        return cusim_op_##r##norm4d##f(x, y, z, 0);        \
    }                                                      \
    Real cusim_op_##r##hypot##f(Real x, Real y) {          \
        return cusim_op_##r##norm4d##f(x, y, 0, 0);        \
    }

#define AS_IS(length) (length)
#define RECIPROCAL(length) (1 / (length))

DEFINE_NORMS(, AS_IS)
DEFINE_NORMS(r, RECIPROCAL)
