// The math library and the fast intrinsics. tolerances.py has the bound of each inexact function.
#define SAMPLES 1024
#include "sweep.cuh"

// C's two forms. The sheet `overloads` has C++'s.
#define UNARY(name)     \
    SWEEP(name##f(f1)); \
    SWEEP(name(d1))
#define BINARY(name)        \
    SWEEP(name##f(f1, f2)); \
    SWEEP(name(d1, d2))

// clang-format off
#define EACH_EXACT_UNARY(X)                                                                   \
    X(fabs); X(floor); X(ceil); X(trunc); X(rint); X(nearbyint); X(round); X(sqrt); X(logb); \
    X(ilogb); X(lrint); X(llrint); X(lround); X(llround)
#define EACH_EXACT_BINARY(X) \
    X(copysign); X(fmin); X(fmax); X(fdim); X(fmod); X(remainder); X(nextafter)
#define EACH_ELEMENTARY(X)                                                                       \
    X(rsqrt); X(cbrt); X(rcbrt); X(exp); X(exp2); X(exp10); X(expm1); X(log); X(log2); X(log10); \
    X(log1p); X(sin); X(cos); X(tan); X(sinpi); X(cospi); X(asin); X(acos); X(atan); X(sinh);    \
    X(cosh); X(tanh); X(asinh); X(acosh); X(atanh)
#define EACH_SPECIAL(X)                                                                      \
    X(erf); X(erfc); X(erfcx); X(erfinv); X(erfcinv); X(normcdf); X(normcdfinv); X(lgamma); \
    X(tgamma); X(j0); X(j1); X(y0); X(y1); X(cyl_bessel_i0); X(cyl_bessel_i1)
#define EACH_INEXACT_BINARY(X) X(atan2); X(pow); X(hypot)
// clang-format on

// C promises only the low three bits of remquo's quotient.
#define WITH_MORE_OPERANDS(f, a, b, c, whole) \
    SWEEP(fma##f(a, b, c));                   \
    SWEEP(ldexp##f(a, i2));                   \
    SWEEP(scalbn##f(a, i2));                  \
    SWEEP(scalbln##f(a, (long)l2));           \
    SWEEP(frexp##f(a, &exponent));            \
    SWEEP(frexp##f(a, &exponent), exponent);  \
    SWEEP(modf##f(a, &whole));                \
    SWEEP(modf##f(a, &whole), whole);         \
    SWEEP(remquo##f(a, b, &quotient));        \
    SWEEP(isnan(remquo##f(a, b, &quotient)) ? 0 : quotient % 8)
#define CLASSES(f, a)       \
    SWEEP(isnan(a));        \
    SWEEP(isinf(a));        \
    SWEEP(isfinite(a));     \
    SWEEP(signbit(a));      \
    SWEEP(__isnan##f(a));   \
    SWEEP(__isinf##f(a));   \
    SWEEP(__finite##f(a));  \
    SWEEP(__signbit##f(a)); \
    SWEEP(abs(a))

SHEET(exact) {
    int exponent, quotient;
    float whole;
    double wide_whole;
    EACH_EXACT_UNARY(UNARY);
    EACH_EXACT_BINARY(BINARY);
    WITH_MORE_OPERANDS(f, f1, f2, f3, whole);
    WITH_MORE_OPERANDS(, d1, d2, d3, wide_whole);
    CLASSES(f, f1);
    CLASSES(, d1);
    SWEEP(fdividef(f1, f2));
    SWEEP(fdivide(d1, d2));
}

#define SINE_AND_COSINE(name, a, sine, cosine) \
    SWEEP(name(a, &sine, &cosine), sine);      \
    SWEEP(name(a, &sine, &cosine), cosine)

SHEET(elementary) {
    float sine, cosine;
    double wide_sine, wide_cosine;
    EACH_ELEMENTARY(UNARY);
    EACH_INEXACT_BINARY(BINARY);
    SINE_AND_COSINE(sincosf, f1, sine, cosine);
    SINE_AND_COSINE(sincospif, f1, sine, cosine);
    SINE_AND_COSINE(sincos, d1, wide_sine, wide_cosine);
    SINE_AND_COSINE(sincospi, d1, wide_sine, wide_cosine);
    SWEEP(pow(f1, i2 % 8));
    SWEEP(pow(d1, i2 % 8));
}

template <class T> struct Terms {
    T values[3];
};

#define NORMS(f, T, a, b, c, d)                    \
    SWEEP(rhypot##f(a, b));                        \
    SWEEP(norm3d##f(a, b, c));                     \
    SWEEP(rnorm3d##f(a, b, c));                    \
    SWEEP(norm4d##f(a, b, c, d));                  \
    SWEEP(rnorm4d##f(a, b, c, d));                 \
    SWEEP(norm##f(3, Terms<T>{{a, b, c}}.values)); \
    SWEEP(rnorm##f(3, Terms<T>{{a, b, c}}.values))

SHEET(norms) {
    NORMS(f, float, f1, f2, f3, f4);
    NORMS(, double, d1, d2, d3, d4);
}

// Near zero, where it documents no bound, NVIDIA's library overflows in jn and yn.
template <class T> __device__ T not_tiny(T x) {
    return fabs(x) < T(0x1p-30) ? 1 : x;
}

SHEET(special) {
    EACH_SPECIAL(UNARY);
    SWEEP(jnf(i2 % 8, not_tiny(f1)));
    SWEEP(jn(i2 % 8, not_tiny(d1)));
    SWEEP(ynf(i2 % 8, not_tiny(f1)));
    SWEEP(yn(i2 % 8, not_tiny(d1)));
}

SHEET(overloads) {
    int exponent, quotient;
    float whole, sine, cosine;
#define OF_FLOAT(name) SWEEP(name(f1))
#define OF_FLOATS(name) SWEEP(name(f1, f2))
    EACH_EXACT_UNARY(OF_FLOAT);
    EACH_ELEMENTARY(OF_FLOAT);
    EACH_SPECIAL(OF_FLOAT);
    EACH_EXACT_BINARY(OF_FLOATS);
    EACH_INEXACT_BINARY(OF_FLOATS);
    WITH_MORE_OPERANDS(, f1, f2, f3, whole);
    SINE_AND_COSINE(sincos, f1, sine, cosine);
    SINE_AND_COSINE(sincospi, f1, sine, cosine);
    SWEEP(jn(i2 % 8, not_tiny(f1)));
    SWEEP(yn(i2 % 8, not_tiny(f1)));
}

SHEET(fast) {
    float sine, cosine;
    SWEEP(__sinf(f1));
    SWEEP(__cosf(f1));
    SINE_AND_COSINE(__sincosf, f1, sine, cosine);
    SWEEP(__tanf(f1));
    SWEEP(__tanhf(f1));
    SWEEP(__expf(f1));
    SWEEP(__exp10f(f1));
    SWEEP(__logf(f1));
    SWEEP(__log2f(f1));
    SWEEP(__log10f(f1));
    SWEEP(__powf(f1, f2));
    SWEEP(__fdividef(f1, f2));
}
