/* The functions of CUDA's math API that standard C++ lacks. */
#ifndef __CUSIM_DEVICE_MATH_EXTENSIONS_H__
#define __CUSIM_DEVICE_MATH_EXTENSIONS_H__

#include "math_forward.h"

#include <math.h>

/* C's pair of functions for `SIDE`, and C++'s overload for float. */
#define __CUSIM_PAIR(SIDE, name)                        \
    static SIDE __CUSIM_INLINE double name(double x) {  \
        return cusim_op_##name(x);                      \
    }                                                   \
    static SIDE __CUSIM_INLINE float name##f(float x) { \
        return cusim_op_##name##f(x);                   \
    }
#define __CUSIM_UNARY(SIDE, name)                    \
    __CUSIM_PAIR(SIDE, name)                         \
    static __CUSIM_HOST_DEVICE float name(float x) { \
        return name##f(x);                           \
    }

__CUSIM_UNARY(__host__ __device__, rcbrt)
__CUSIM_UNARY(__host__ __device__, erfinv)
__CUSIM_UNARY(__host__ __device__, erfcinv)
__CUSIM_UNARY(__host__ __device__, erfcx)
__CUSIM_UNARY(__host__ __device__, normcdf)
__CUSIM_UNARY(__host__ __device__, normcdfinv)
__CUSIM_UNARY(__host__ __device__, cyl_bessel_i0)
__CUSIM_UNARY(__host__ __device__, cyl_bessel_i1)

/* The host has the C library's own forms of the rest, if it is new enough. */
#if !__GLIBC_PREREQ(2, 41)
__CUSIM_PAIR(__host__, sinpi)
__CUSIM_PAIR(__host__, cospi)
#endif
#if !__GLIBC_PREREQ(2, 42)
static __host__ __CUSIM_INLINE double rsqrt(double x) {
    return cusim_op_rsqrt(x);
}
static __host__ __CUSIM_INLINE float rsqrtf(float x) {
    return (float)cusim_op_rsqrt(x);
}
#endif
__CUSIM_UNARY(__device__, sinpi)
__CUSIM_UNARY(__device__, cospi)
__CUSIM_UNARY(__device__, rsqrt)
__CUSIM_UNARY(__device__, j0)
__CUSIM_UNARY(__device__, j1)
__CUSIM_UNARY(__device__, y0)
__CUSIM_UNARY(__device__, y1)

static __CUSIM_DEVICE double exp10(double x) {
    return cusim_op_exp10(x);
}
static __CUSIM_DEVICE float exp10f(float x) {
    return __CUSIM_FAST_OP(exp10f)(x);
}
static __CUSIM_HOST_DEVICE float exp10(float x) {
    return exp10f(x);
}

#define __CUSIM_BESSEL(name)                                \
    static __CUSIM_DEVICE double name(int n, double x) {    \
        return cusim_op_##name(n, x);                       \
    }                                                       \
    static __CUSIM_DEVICE float name##f(int n, float x) {   \
        return cusim_op_##name##f(n, x);                    \
    }                                                       \
    static __CUSIM_HOST_DEVICE float name(int n, float x) { \
        return name##f(n, x);                               \
    }

__CUSIM_BESSEL(jn)
__CUSIM_BESSEL(yn)

#define __CUSIM_SINCOS(SIDE, name, Real, sine_of, cosine_of)                 \
    static SIDE __CUSIM_INLINE void name(Real x, Real *sine, Real *cosine) { \
        *sine = sine_of(x);                                                  \
        *cosine = cosine_of(x);                                              \
    }

__CUSIM_SINCOS(__device__, sincos, double, sin, cos)
__CUSIM_SINCOS(__device__, sincosf, float, sinf, cosf)
__CUSIM_SINCOS(__host__ __device__, sincos, float, sinf, cosf)
__CUSIM_SINCOS(__host__ __device__, sincospi, double, sinpi, cospi)
__CUSIM_SINCOS(__host__ __device__, sincospif, float, sinpif, cospif)
__CUSIM_SINCOS(__host__ __device__, sincospi, float, sinpif, cospif)

template <class T>
static __CUSIM_DEVICE double __cusim_length(int count, const T *terms, double scale = 1) {
    double length = 0;
    for (int i = 0; i < count; i++)
        length = cusim_op_hypot(length, scale * terms[i]);
    return length;
}

/* A length may overflow although its reciprocal is not zero. */
template <class T> static __CUSIM_DEVICE double __cusim_inverse_length(int count, const T *terms) {
    double length = __cusim_length(count, terms);
    return length > __DBL_MAX__ ? (1.0 / 65536) / __cusim_length(count, terms, 1.0 / 65536)
                                : 1 / length;
}

#define __CUSIM_NORMS(Real, f)                                              \
    static __CUSIM_DEVICE Real rhypot##f(Real x, Real y) {                  \
        return cusim_op_rhypot##f(x, y);                                    \
    }                                                                       \
    static __CUSIM_DEVICE Real norm3d##f(Real x, Real y, Real z) {          \
        return cusim_op_norm3d##f(x, y, z);                                 \
    }                                                                       \
    static __CUSIM_DEVICE Real rnorm3d##f(Real x, Real y, Real z) {         \
        return cusim_op_rnorm3d##f(x, y, z);                                \
    }                                                                       \
    static __CUSIM_DEVICE Real norm4d##f(Real x, Real y, Real z, Real w) {  \
        return cusim_op_norm4d##f(x, y, z, w);                              \
    }                                                                       \
    static __CUSIM_DEVICE Real rnorm4d##f(Real x, Real y, Real z, Real w) { \
        return cusim_op_rnorm4d##f(x, y, z, w);                             \
    }                                                                       \
    static __CUSIM_DEVICE Real norm##f(int count, const Real *terms) {      \
        return (Real)__cusim_length(count, terms);                          \
    }                                                                       \
    static __CUSIM_DEVICE Real rnorm##f(int count, const Real *terms) {     \
        return (Real)__cusim_inverse_length(count, terms);                  \
    }

__CUSIM_NORMS(double, )
__CUSIM_NORMS(float, f)

static __CUSIM_DEVICE double fdivide(double x, double y) {
    return x / y;
}
static __CUSIM_DEVICE float fdividef(float x, float y) {
#ifdef __USE_FAST_MATH__
    return cusim_op_fast_fdividef(x, y);
#else
    return x / y;
#endif
}

#define __CUSIM_CLASSES(Real, f)                     \
    static __CUSIM_DEVICE int __isnan##f(Real x) {   \
        return __builtin_isnan(x);                   \
    }                                                \
    static __CUSIM_DEVICE int __isinf##f(Real x) {   \
        return __builtin_isinf(x);                   \
    }                                                \
    static __CUSIM_DEVICE int __finite##f(Real x) {  \
        return __builtin_isfinite(x);                \
    }                                                \
    static __CUSIM_DEVICE int __signbit##f(Real x) { \
        return __builtin_signbit(x);                 \
    }

__CUSIM_CLASSES(double, )
__CUSIM_CLASSES(float, f)

/* min and max take C's common type of their operands, so min(-1, 1u) is 1. */
#define __CUSIM_MIN_MAX(prefix, Common, A, B)                 \
    static __CUSIM_HOST_DEVICE Common prefix##min(A a, B b) { \
        return (Common)a < (Common)b ? (Common)a : (Common)b; \
    }                                                         \
    static __CUSIM_HOST_DEVICE Common prefix##max(A a, B b) { \
        return (Common)a > (Common)b ? (Common)a : (Common)b; \
    }
#define __CUSIM_MIN_MAX_MIXED(Signed)                                    \
    __CUSIM_MIN_MAX(, Signed, Signed, Signed)                            \
    __CUSIM_MIN_MAX(, unsigned Signed, unsigned Signed, unsigned Signed) \
    __CUSIM_MIN_MAX(, unsigned Signed, Signed, unsigned Signed)          \
    __CUSIM_MIN_MAX(, unsigned Signed, unsigned Signed, Signed)
#define __CUSIM_MIN_MAX_REAL(Common, A, B)            \
    static __CUSIM_HOST_DEVICE Common min(A a, B b) { \
        return fmin((Common)a, (Common)b);            \
    }                                                 \
    static __CUSIM_HOST_DEVICE Common max(A a, B b) { \
        return fmax((Common)a, (Common)b);            \
    }

__CUSIM_MIN_MAX_MIXED(int)
__CUSIM_MIN_MAX_MIXED(long)
__CUSIM_MIN_MAX_MIXED(long long)
__CUSIM_MIN_MAX(u, unsigned, unsigned, unsigned)
__CUSIM_MIN_MAX(ll, long long, long long, long long)
__CUSIM_MIN_MAX(ull, unsigned long long, unsigned long long, unsigned long long)
__CUSIM_MIN_MAX_REAL(float, float, float)
__CUSIM_MIN_MAX_REAL(double, double, double)
__CUSIM_MIN_MAX_REAL(double, float, double)
__CUSIM_MIN_MAX_REAL(double, double, float)

#undef __CUSIM_MIN_MAX_REAL
#undef __CUSIM_MIN_MAX_MIXED
#undef __CUSIM_MIN_MAX
#undef __CUSIM_CLASSES
#undef __CUSIM_NORMS
#undef __CUSIM_SINCOS
#undef __CUSIM_BESSEL
#undef __CUSIM_UNARY
#undef __CUSIM_PAIR

#endif
