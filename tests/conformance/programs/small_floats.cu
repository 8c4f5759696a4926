// Half, bfloat16 and the formats of 8, 6 and 4 bits.
#include "sweep.cuh"

#include <cuda_fp4.h>
#include <cuda_fp6.h>
#include <cuda_fp8.h>

__device__ __forceinline__ __half2 pair(__half low, __half high) {
    return __half2(low, high);
}
__device__ __forceinline__ __nv_bfloat162 pair(__nv_bfloat16 low, __nv_bfloat16 high) {
    return __nv_bfloat162(low, high);
}

// In these macros x is the letter of the format's operands, and `word` its part of a name.
#define A(x) pair(x##1, x##3)
#define B(x) pair(x##2, x##4)
#define C(x) pair(x##3, x##2)

#define UNARY(x, name, pair_name) \
    SWEEP(name(x##1));            \
    SWEEP(pair_name(A(x)))
#define BINARY(x, name, suffix)      \
    SWEEP(name##suffix(x##1, x##2)); \
    SWEEP(name##2##suffix(A(x), B(x)))
#define BASIC(x, name)    \
    BINARY(x, name, );    \
    BINARY(x, name, _rn); \
    BINARY(x, name, _sat)
#define FUSED(x, suffix)                     \
    SWEEP(__hfma##suffix(x##1, x##2, x##3)); \
    SWEEP(__hfma2##suffix(A(x), B(x), C(x)))
#define ARITHMETIC(x)           \
    BASIC(x, __hadd);           \
    BASIC(x, __hsub);           \
    BASIC(x, __hmul);           \
    SWEEP(__hdiv(x##1, x##2));  \
    SWEEP(__h2div(A(x), B(x))); \
    BINARY(x, __hmin, );        \
    BINARY(x, __hmax, );        \
    BINARY(x, __hmin, _nan);    \
    BINARY(x, __hmax, _nan);    \
    UNARY(x, __hneg, __hneg2);  \
    UNARY(x, __habs, __habs2);  \
    FUSED(x, );                 \
    FUSED(x, _sat);             \
    FUSED(x, _relu);            \
    SWEEP(__hcmadd(A(x), B(x), C(x)))

#define FUNCTION(x, name) UNARY(x, h##name, h2##name)
// clang-format off
#define FUNCTIONS(x)                                                                              \
    FUNCTION(x, floor); FUNCTION(x, ceil); FUNCTION(x, trunc); FUNCTION(x, rint);                 \
    FUNCTION(x, sqrt); FUNCTION(x, rsqrt); FUNCTION(x, rcp); FUNCTION(x, sin); FUNCTION(x, cos);  \
    FUNCTION(x, tanh); FUNCTION(x, tanh_approx); FUNCTION(x, log); FUNCTION(x, log2);             \
    FUNCTION(x, log10); FUNCTION(x, exp); FUNCTION(x, exp2); FUNCTION(x, exp10)
// clang-format on

#define TEST(x, name)                     \
    BINARY(x, __h##name, );               \
    SWEEP(__h##name##2_mask(A(x), B(x))); \
    SWEEP(__hb##name##2(A(x), B(x)))
#define COMPARISON(x, name) \
    TEST(x, name);          \
    TEST(x, name##u)
#define COMPARISONS(x)     \
    COMPARISON(x, eq);     \
    COMPARISON(x, ne);     \
    COMPARISON(x, lt);     \
    COMPARISON(x, le);     \
    COMPARISON(x, gt);     \
    COMPARISON(x, ge);     \
    SWEEP(__hisinf(x##1)); \
    UNARY(x, __hisnan, __hisnan2)

// clang-format off
#define OPERATORS(v, a, b)                                                                      \
    SWEEP(a + b); SWEEP(a - b); SWEEP(a * b); SWEEP(a / b); SWEEP(+a); SWEEP(-a);               \
    SWEEP(a == b); SWEEP(a != b); SWEEP(a < b); SWEEP(a <= b); SWEEP(a > b); SWEEP(a >= b);     \
    SWEEP(v = a, v += b); SWEEP(v = a, v -= b); SWEEP(v = a, v *= b); SWEEP(v = a, v /= b);     \
    SWEEP(v = a, ++v); SWEEP(v = a, --v); SWEEP(v = a, v++, v); SWEEP(v = a, v--)
#define FROM_NUMBERS(T)                                                                          \
    SWEEP(T(f1)); SWEEP(T(d1)); SWEEP(T((short)i1)); SWEEP(T((unsigned short)u1)); SWEEP(T(i1)); \
    SWEEP(T(u1)); SWEEP(T((long)l1)); SWEEP(T((unsigned long)ul1)); SWEEP(T(l1)); SWEEP(T(ul1))
#define TO_NUMBERS(a)                                                                           \
    SWEEP((float)a); SWEEP((bool)a); SWEEP((char)a); SWEEP((signed char)a);                     \
    SWEEP((unsigned char)a); SWEEP((short)a); SWEEP((unsigned short)a); SWEEP((int)a);          \
    SWEEP((unsigned)a); SWEEP((long)a); SWEEP((unsigned long)a); SWEEP((long long)a);           \
    SWEEP((Word)a)
// clang-format on

#define WITH_INTEGER(x, word, integer, value)   \
    SWEEP_ROUNDED(__##integer##2##word, value); \
    SWEEP_ROUNDED(__##word##2##integer, x##1)
#define CONVERSIONS(x, word)                   \
    WITH_INTEGER(x, word, short, (short)i1);   \
    WITH_INTEGER(x, word, ushort, u1 % 65536); \
    WITH_INTEGER(x, word, int, i1);            \
    WITH_INTEGER(x, word, uint, u1);           \
    WITH_INTEGER(x, word, ll, l1);             \
    WITH_INTEGER(x, word, ull, ul1);           \
    SWEEP_ROUNDED(__float2##word, f1);         \
    SWEEP(__float2##word(f1));                 \
    SWEEP(__double2##word(d1));                \
    SWEEP(__##word##2float(x##1));             \
    SWEEP(__##word##2char_rz(x##1));           \
    SWEEP(__##word##2uchar_rz(x##1));          \
    SWEEP(__##word##_as_short(x##1));          \
    SWEEP(__##word##_as_ushort(x##1));         \
    SWEEP(__short_as_##word(i1));              \
    SWEEP(__ushort_as_##word(u1))
#define PAIRINGS(x, word)                              \
    SWEEP(make_##word##2(x##1, x##2));                 \
    SWEEP(__halves2##word##2(x##1, x##2));             \
    SWEEP(__lows2##word##2(A(x), B(x)));               \
    SWEEP(__highs2##word##2(A(x), B(x)));              \
    SWEEP(__##word##2##word##2(x##1));                 \
    SWEEP(__low2##word##2(A(x)));                      \
    SWEEP(__high2##word##2(A(x)));                     \
    SWEEP(__lowhigh2highlow(A(x)));                    \
    SWEEP(__low2##word(A(x)));                         \
    SWEEP(__high2##word(A(x)));                        \
    SWEEP(__floats2##word##2_rn(f1, f2));              \
    SWEEP(__float2##word##2_rn(f1));                   \
    SWEEP(__float22##word##2_rn(make_float2(f1, f2))); \
    SWEEP(__low2float(A(x)));                          \
    SWEEP(__high2float(A(x)));                         \
    SWEEP(__##word##22float2(A(x)))

#define FORMAT(x, word, T, other)   \
    SHEET(word##_arithmetic) {      \
        ARITHMETIC(x);              \
        COMPARISONS(x);             \
    }                               \
    SHEET(word##_functions) {       \
        FUNCTIONS(x);               \
    }                               \
    SHEET(word##_operators) {       \
        T one;                      \
        T##2 two;                   \
        OPERATORS(one, x##1, x##2); \
        OPERATORS(two, A(x), B(x)); \
        FROM_NUMBERS(T);            \
        TO_NUMBERS(x##1);           \
        SWEEP(T(other));            \
    }                               \
    SHEET(word##_conversions) {     \
        CONVERSIONS(x, word);       \
        PAIRINGS(x, word);          \
    }

FORMAT(h, half, __half, b1)
FORMAT(b, bfloat16, __nv_bfloat16, h1)

#define TO_FP8(name, operand)                                   \
    SWEEP(__nv_cvt_##name(operand, __NV_NOSAT, __NV_E4M3));     \
    SWEEP(__nv_cvt_##name(operand, __NV_NOSAT, __NV_E5M2));     \
    SWEEP(__nv_cvt_##name(operand, __NV_SATFINITE, __NV_E4M3)); \
    SWEEP(__nv_cvt_##name(operand, __NV_SATFINITE, __NV_E5M2))
#define TO_E8M0(name, operand)                                      \
    SWEEP(__nv_cvt_##name(operand, __NV_NOSAT, cudaRoundZero));     \
    SWEEP(__nv_cvt_##name(operand, __NV_NOSAT, cudaRoundPosInf));   \
    SWEEP(__nv_cvt_##name(operand, __NV_SATFINITE, cudaRoundZero)); \
    SWEEP(__nv_cvt_##name(operand, __NV_SATFINITE, cudaRoundPosInf))
#define FROM_CODES(family, interpretation)                                 \
    SWEEP(__half(__nv_cvt_##family##_to_halfraw(sample, interpretation))); \
    SWEEP(__half2(__nv_cvt_##family##x2_to_halfraw2(u1, interpretation)))

SHEET(fp8_functions) {
    TO_FP8(float_to_fp8, f1);
    TO_FP8(double_to_fp8, d1);
    TO_FP8(halfraw_to_fp8, h1);
    TO_FP8(bfloat16raw_to_fp8, b1);
    TO_FP8(float2_to_fp8x2, make_float2(f1, f2));
    TO_FP8(double2_to_fp8x2, make_double2(d1, d2));
    TO_FP8(halfraw2_to_fp8x2, A(h));
    TO_FP8(bfloat16raw2_to_fp8x2, A(b));
    TO_E8M0(float_to_e8m0, f1);
    TO_E8M0(double_to_e8m0, d1);
    TO_E8M0(bfloat16raw_to_e8m0, b1);
    TO_E8M0(float2_to_e8m0x2, make_float2(f1, f2));
    TO_E8M0(double2_to_e8m0x2, make_double2(d1, d2));
    TO_E8M0(bfloat162raw_to_e8m0x2, A(b));
    FROM_CODES(fp8, __NV_E4M3);
    FROM_CODES(fp8, __NV_E5M2);
    SWEEP(__nv_bfloat16(__nv_cvt_e8m0_to_bf16raw(sample)));
    SWEEP(__nv_bfloat162(__nv_cvt_e8m0x2_to_bf162raw(u1)));
}

#define TO_FINITE(name, operand, format)                       \
    SWEEP(__nv_cvt_##name(operand, format, cudaRoundNearest)); \
    SWEEP(__nv_cvt_##name(operand, format, cudaRoundZero))
#define FINITE_FUNCTIONS(family, format)                              \
    TO_FINITE(float_to_##family, f1, format);                         \
    TO_FINITE(double_to_##family, d1, format);                        \
    TO_FINITE(halfraw_to_##family, h1, format);                       \
    TO_FINITE(bfloat16raw_to_##family, b1, format);                   \
    TO_FINITE(float2_to_##family##x2, make_float2(f1, f2), format);   \
    TO_FINITE(double2_to_##family##x2, make_double2(d1, d2), format); \
    TO_FINITE(halfraw2_to_##family##x2, A(h), format);                \
    TO_FINITE(bfloat16raw2_to_##family##x2, A(b), format);            \
    FROM_CODES(family, format)

SHEET(fp6_and_fp4_functions) {
    FINITE_FUNCTIONS(fp6, __NV_E2M3);
    FINITE_FUNCTIONS(fp6, __NV_E3M2);
    FINITE_FUNCTIONS(fp4, __NV_E2M1);
}

__device__ __forceinline__ float2 upper_half(float4 four) {
    return make_float2(four.z, four.w);
}

// The samples' numbers run through every code.
#define ENCODINGS(One, Two, Four)             \
    FROM_NUMBERS(One);                        \
    SWEEP(One(h1));                           \
    SWEEP(One(b1));                           \
    SWEEP(Two(A(h)));                         \
    SWEEP(Two(A(b)));                         \
    SWEEP(Two(make_float2(f1, f2)));          \
    SWEEP(Two(make_double2(d1, d2)));         \
    SWEEP(Four(A(h), B(h)));                  \
    SWEEP(Four(A(b), B(b)));                  \
    SWEEP(Four(make_float4(f1, f2, f3, f4))); \
    SWEEP(Four(double4{d1, d2, d3, d4}));     \
    SWEEP(Four(double4_16a{d1, d2, d3, d4})); \
    SWEEP(Four(double4_32a{d1, d2, d3, d4}))
#define TYPES(One, Two, Four)                   \
    ENCODINGS(One, Two, Four);                  \
    TO_NUMBERS(bits_as<One>(sample));           \
    SWEEP((double)bits_as<One>(sample));        \
    SWEEP((__half)bits_as<One>(sample));        \
    SWEEP((__nv_bfloat16)bits_as<One>(sample)); \
    SWEEP((__half2)bits_as<Two>(u1));           \
    SWEEP((float2)bits_as<Two>(u1));            \
    SWEEP(upper_half((float4)bits_as<Four>(u1)))

SHEET(fp8_types) {
    TYPES(__nv_fp8_e4m3, __nv_fp8x2_e4m3, __nv_fp8x4_e4m3);
    TYPES(__nv_fp8_e5m2, __nv_fp8x2_e5m2, __nv_fp8x4_e5m2);
    TYPES(__nv_fp8_e8m0, __nv_fp8x2_e8m0, __nv_fp8x4_e8m0);
    SWEEP((__nv_bfloat162)bits_as<__nv_fp8x2_e8m0>(u1));
}

SHEET(fp6_and_fp4_types) {
    TYPES(__nv_fp6_e2m3, __nv_fp6x2_e2m3, __nv_fp6x4_e2m3);
    TYPES(__nv_fp6_e3m2, __nv_fp6x2_e3m2, __nv_fp6x4_e3m2);
    TYPES(__nv_fp4_e2m1, __nv_fp4x2_e2m1, __nv_fp4x4_e2m1);
}
