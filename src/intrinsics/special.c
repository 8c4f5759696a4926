// The error function, the gamma function and their relatives. Those that the C library lacks are
// built from its long double functions, whose spare bits absorb the error.
#include "real.h"

#include <math.h>

// Each of Newton's steps doubles the correct digits, and the first guesses below have over two.
enum { NEWTON_STEPS = 3 };

static long double erf_slope(long double x) {
    return M_2_SQRTPIl * expl(-x * x);
}

static long double erfc_scaled(long double x) {
    // The product's error grows with x * x, while the asymptotic series improves.
    if (!(x > 10))
        return expl(x * x) * erfcl(x);
    long double sum = 1;
    for (int k = 16; k > 0; k--)
        sum = 1 - sum * (2 * k - 1) / (2 * x * x);
    return sum * M_2_SQRTPIl / (2 * x);
}

// For |p| <= 1/2, starting from three terms of the Maclaurin series.
static long double erf_invert_centre(long double p) {
    long double first_term = p / M_2_SQRTPIl;
    long double square = first_term * first_term;
    long double x = first_term * (1 + square / 3 + 7 * square * square / 30);
    for (int i = 0; i < NEWTON_STEPS && p != 0; i++)
        x -= (erfl(x) - p) / erf_slope(x);
    return x;
}

// For q < 1/2, starting from Winitzki's approximation. It solves log(erfc(x) / q) = 0, which is
// nearly a parabola however small q is.
static long double erfc_invert_tail(long double q) {
    if (q == 0)
        return INFINITY;
    const long double shape = 0.147L;
    long double depth = -logl(q * (2 - q));
    long double offset = M_2_PIl / shape - depth / 2;
    long double x = sqrtl(sqrtl(offset * offset + depth / shape) - offset);
    for (int i = 0; i < NEWTON_STEPS; i++) {
        long double reached = erfcl(x);
        x += logl(reached / q) * reached / erf_slope(x);
    }
    return x;
}

// Every subtraction here is exact.
static long double erfc_invert(long double q) {
    if (q < 0.5L)
        return erfc_invert_tail(q);
    return q > 1.5L ? -erfc_invert_tail(2 - q) : erf_invert_centre(1 - q);
}

static long double erf_invert(long double p) {
    return fabsl(p) <= 0.5L ? erf_invert_centre(p) : erfc_invert(1 - p);
}

// lgamma would write the global signgam.
static long double gamma_log(double x) {
    int sign;
    return lgammal_r(x, &sign);
}

DEFINE_DOUBLE(erf, erf(x))
DEFINE_REAL_SPLIT(erfc, erfcl(x), erfc(x))
DEFINE_REAL_1(erfcx, erfc_scaled(x))
DEFINE_REAL_1(erfinv, erf_invert(x))
DEFINE_REAL_1(erfcinv, erfc_invert(x))
DEFINE_REAL_SPLIT(normcdf, erfcl(-M_SQRT1_2l *x) / 2, erfc(-M_SQRT1_2 *x) / 2)
DEFINE_REAL_1(normcdfinv, 0 - M_SQRT2l * erfc_invert(2.0L * x))
DEFINE_REAL_1(lgamma, gamma_log(x))
DEFINE_REAL_SPLIT(tgamma, tgammal(x), tgamma(x))
