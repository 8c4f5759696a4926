// The math API under each of its names: C's, C++'s, std::, and those that only CUDA has.
#include "expect.cuh"

#include <climits>
#include <math_constants.h>
#include <type_traits>

template <class Real> __host__ __device__ bool near(Real got, double want) {
    return fabs(got - want) <= fabs(want) * (sizeof(Real) == 4 ? 1e-6 : 4e-15);
}

#define EXPECT_TYPE(Type, ...) static_assert(std::is_same<decltype(__VA_ARGS__), Type>::value, "")

template <class Real> __global__ void standard_functions(Real h, Real two) {
#define ROW(name, want, ...)                    \
    EXPECT(near(name(__VA_ARGS__), want));      \
    EXPECT(near(std::name(__VA_ARGS__), want)); \
    EXPECT(near(name##f(__VA_ARGS__), want));   \
    EXPECT_TYPE(Real, name(__VA_ARGS__));       \
    EXPECT_TYPE(Real, std::name(__VA_ARGS__))
    ROW(sqrt, 0.7071067811865476, h);
    ROW(exp, 1.6487212707001282, h);
    ROW(expm1, 0.6487212707001282, h);
    ROW(log, -0.6931471805599453, h);
    ROW(log10, -0.3010299956639812, h);
    ROW(log1p, 0.4054651081081644, h);
    ROW(sin, 0.479425538604203, h);
    ROW(cos, 0.8775825618903728, h);
    ROW(tan, 0.5463024898437905, h);
    ROW(asin, 0.5235987755982989, h);
    ROW(acos, 1.0471975511965979, h);
    ROW(atan, 0.4636476090008061, h);
    ROW(sinh, 0.5210953054937474, h);
    ROW(cosh, 1.1276259652063807, h);
    ROW(tanh, 0.46211715726000974, h);
    ROW(asinh, 0.48121182505960347, h);
    ROW(atanh, 0.5493061443340548, h);
    ROW(erf, 0.5204998778130465, h);
    ROW(erfc, 0.4795001221869535, h);
    ROW(lgamma, 0.5723649429247004, h);
    ROW(cbrt, 1.2599210498948732, two);
    ROW(exp2, 1.4142135623730951, h);
    ROW(log2, -1, h);
    ROW(logb, 1, two + h);
    ROW(acosh, 1.3169578969248166, two);
    ROW(tgamma, 1.7724538509055159, h);
    ROW(fabs, 0.5, -h);
    ROW(floor, -1, -h);
    ROW(ceil, 1, h);
    ROW(trunc, -2, -two - h);
    ROW(rint, 2, two + h);
    ROW(nearbyint, 2, two - h);
    ROW(round, 3, two + h);
    ROW(copysign, -2, two, -h);
    ROW(fmin, 0.5, two, h);
    ROW(fmax, 2, two, h);
    ROW(fdim, 1.5, two, h);
    ROW(fmod, 1.5, two - h, two);
    ROW(remainder, -0.5, two - h, two);
    ROW(atan2, 0.24497866312686414, h, two);
    ROW(hypot, 2.0615528128088303, h, two);
    ROW(pow, 0.25, h, two);
    ROW(fma, 1.5, h, two, h);
#undef ROW
}

template <class Real> __host__ __device__ void cuda_functions(Real h, Real two) {
#define ROW(name, want, ...)                  \
    EXPECT(near(name(__VA_ARGS__), want));    \
    EXPECT(near(name##f(__VA_ARGS__), want)); \
    EXPECT_TYPE(Real, name(__VA_ARGS__))
    ROW(rsqrt, 0.70710678118654752, two);
    ROW(rcbrt, 0.79370052598409974, two);
    ROW(exp10, 3.1622776601683793, h);
    ROW(sinpi, 1, h);
    ROW(cospi, 1, two);
    ROW(erfinv, 0.47693627620446987, h);
    ROW(erfcinv, 0.81341984759761854, h * h);
    ROW(erfcx, 0.25539567631050574, two);
    ROW(normcdf, 0.97724986805182079, two);
    ROW(normcdfinv, -0.67448975019608174, h * h);
    ROW(j0, 0.22389077914123567, two);
    ROW(j1, 0.57672480775687339, two);
    ROW(jn, 0.35283402861563772, 2, two);
    ROW(y0, 0.51037567264974512, two);
    ROW(y1, -0.10703243154093755, two);
    ROW(yn, -0.61740810419068267, 2, two);
#ifdef __CUDA_ARCH__
    ROW(cyl_bessel_i0, 2.2795853023360673, two);
    ROW(cyl_bessel_i1, 1.5906368546373291, two);
#endif
#undef ROW
    Real sine, cosine;
    sincos(h, &sine, &cosine);
    EXPECT(near(sine, 0.47942553860420300) && near(cosine, 0.87758256189037272));
    sincospi(h, &sine, &cosine);
    EXPECT(sine == 1 && cosine == 0);
}

template <class Real> __global__ void cuda_functions_on_device(Real h, Real two) {
    cuda_functions(h, two);
}

template <class Real> __global__ void edges(Real h, Real two, Real nan_value) {
    int exponent, quotient;
    Real whole;
    EXPECT(frexp(6 * two, &exponent) == Real(0.75) && exponent == 4);
    EXPECT(std::modf(-two - h, &whole) == -h && whole == -2);
    EXPECT(remquo(Real(-7), two, &quotient) == 1 && quotient == -4);
    EXPECT(ldexp(h, 3) == 4 && scalbn(h, -1) == Real(0.25) && scalbln(h, 2L) == 2);
    EXPECT(scalbln(two - two, LONG_MAX) == 0 && isnan(scalbln(nan_value, LONG_MIN)));
    EXPECT(isinf(scalbln(h, 1L << 32)));
    EXPECT(ilogb(h) == -1 && ilogb(two - two) == INT_MIN && ilogb(nan_value) == INT_MIN);
    EXPECT(lrint(two + h) == 2 && llrint(-two - h) == -2);
    EXPECT(lround(two + h) == 3 && std::llround(-two - h) == -3);
    EXPECT(llrint(nan_value) == LLONG_MIN && llround(two * Real(1e30)) == LLONG_MAX);
    EXPECT(nextafter(two, h) < two && std::nextafter(nextafter(two, h), two) == two);
    EXPECT(signbit(fmin(two - two, -(two - two))) && !signbit(fmax(-(two - two), two - two)));
    EXPECT(min(nan_value, h) == h && max(h, nan_value) == h);
    EXPECT(std::isnan(nan_value) && !std::isfinite(nan_value) && !isinf(nan_value));
    EXPECT(abs(-h) == h && std::abs(-h) == h);
    EXPECT(isnan(jn(-1, two)));
}

__global__ void other_signatures(int two, float h) {
    EXPECT(pow(two, 3) == 8 && std::pow(h, two) == 0.25 && copysign(h, -1.0) == -0.5);
    EXPECT_TYPE(double, pow(h, two));
#if defined(__clang__) || defined(__CUDACC_RELAXED_CONSTEXPR__)
    EXPECT(sqrt(two * two) == 2 && near(std::sin(two), 0.90929742682568170));
    EXPECT(near(atan2(two, 2.0), CUDART_PIO4) && fma(h, two, 1) == 2);
    EXPECT_TYPE(double, sqrt(two));
#endif
    EXPECT(abs(-two) == 2 && labs(-two) == 2 && llabs(-two) == 2 && std::abs(-2L * two) == 4);
    EXPECT(isnan(nan("")) && isnan(nanf("")));
    EXPECT(__double_as_longlong(nan("0x1f")) == 0x7ff800000000001f);
    EXPECT(__float_as_int(nanf("12")) == 0x7fc0000c);
    EXPECT(__float_as_int(CUDART_NAN_F) == 0x7fffffff && __isnanf(CUDART_NAN_F));
    EXPECT(__isinf(CUDART_INF) && !__finitef(CUDART_INF_F) && __signbitf(CUDART_NEG_ZERO_F));

    const double terms[] = {1e200, 2e200, 2e200, 4e200};
    const float small_terms[] = {1e-30f, 2e-30f, 2e-30f, 4e-30f};
    EXPECT(near(norm(4, terms), 5e200) && near(rnorm(3, terms), 1 / 3e200));
    const double huge_terms[] = {0x3p1022, 0x3p1022, 0x3p1021};
    EXPECT(near(rnorm(3, huge_terms) * 0x1p1021, 1 / 9.0));
    EXPECT(near(normf(4, small_terms), 5e-30) && near(rnormf(3, small_terms), 1 / 3e-30));
    EXPECT(near(norm3d(1, two, 2), 3) && near(rnorm3df(1, two, 2), 1.0 / 3));
    EXPECT(near(norm4df(1, two, 2, 4), 5) && near(rnorm4d(1, two, 2, 4), 0.2));
    EXPECT(near(rhypot(3, 2 * two), 0.2) && fdividef(h, 2) == 0.25f);
}

__host__ __device__ void mixed_min_max(int minus_one) {
    EXPECT(min(minus_one, 1) == -1 && min(minus_one, 1u) == 1 && max(1u, minus_one) == UINT_MAX);
    EXPECT(min(size_t(3), size_t(2)) == 2 && max((long long)minus_one, 1ull) == ULLONG_MAX);
    EXPECT(max(0.5f, 0.25) == 0.5 && umin(3, 2) == 2 && llmax(minus_one, -2) == -1);
    EXPECT_TYPE(int, min(char(1), short(2)));
    EXPECT_TYPE(double, min(1.0f, 2.0));
}

__global__ void mixed_min_max_on_device(int minus_one) {
    mixed_min_max(minus_one);
}

template <class Real> void run() {
    standard_functions<Real><<<1, 1>>>(0.5, 2);
    cuda_functions<Real>(0.5, 2);
    cuda_functions_on_device<Real><<<1, 1>>>(0.5, 2);
    edges<Real><<<1, 1>>>(0.5, 2, NAN);
}

int main() {
    run<float>();
    run<double>();
    other_signatures<<<1, 1>>>(2, 0.5f);
    mixed_min_max(-1);
    mixed_min_max_on_device<<<1, 1>>>(-1);
    return verdict();
}
