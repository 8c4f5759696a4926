/* Arithmetic and comparison on a 16-bit type and its pair. Part of half_format.h. */

/* Each defines `name` from a row, and `pair_name` lane by lane. */
#define __CUSIM_UNARY(name, pair_name, row)                               \
    static __CUSIM_HOST_DEVICE __CUSIM_HALF name(__CUSIM_HALF a) {        \
        return __CUSIM_RAW{__CUSIM_ROW(row)(__cusim_bits(a))};            \
    }                                                                     \
    static __CUSIM_HOST_DEVICE __CUSIM_HALF2 pair_name(__CUSIM_HALF2 a) { \
        return __CUSIM_HALF2(name(a.x), name(a.y));                       \
    }
#define __CUSIM_BINARY(name, pair_name, row, modifier)                                     \
    static __CUSIM_HOST_DEVICE __CUSIM_HALF name(__CUSIM_HALF a, __CUSIM_HALF b) {         \
        return __CUSIM_RAW{modifier(__CUSIM_ROW(row)(__cusim_bits(a), __cusim_bits(b)))};  \
    }                                                                                      \
    static __CUSIM_HOST_DEVICE __CUSIM_HALF2 pair_name(__CUSIM_HALF2 a, __CUSIM_HALF2 b) { \
        return __CUSIM_HALF2(name(a.x, b.x), name(a.y, b.y));                              \
    }
#define __CUSIM_FMA(suffix, modifier)                                                          \
    static __CUSIM_HOST_DEVICE __CUSIM_HALF __hfma##suffix(__CUSIM_HALF a, __CUSIM_HALF b,     \
                                                           __CUSIM_HALF c) {                   \
        return __CUSIM_RAW{                                                                    \
            modifier(__CUSIM_ROW(fma)(__cusim_bits(a), __cusim_bits(b), __cusim_bits(c)))};    \
    }                                                                                          \
    static __CUSIM_HOST_DEVICE __CUSIM_HALF2 __hfma2##suffix(__CUSIM_HALF2 a, __CUSIM_HALF2 b, \
                                                             __CUSIM_HALF2 c) {                \
        return __CUSIM_HALF2(__hfma##suffix(a.x, b.x, c.x), __hfma##suffix(a.y, b.y, c.y));    \
    }

/* The compiler may fuse the row mul into add or sub. The forms with _rn forbid that, so each is
 * the fma that gives the same. */
#define __CUSIM_BASIC(row, ...)                                                                 \
    __CUSIM_BINARY(__h##row, __h##row##2, row, )                                                \
    static __CUSIM_HOST_DEVICE __CUSIM_HALF __h##row##_rn(__CUSIM_HALF a, __CUSIM_HALF b) {     \
        return __hfma(__VA_ARGS__);                                                             \
    }                                                                                           \
    static __CUSIM_HOST_DEVICE __CUSIM_HALF2 __h##row##2_rn(__CUSIM_HALF2 a, __CUSIM_HALF2 b) { \
        return __CUSIM_HALF2(__h##row##_rn(a.x, b.x), __h##row##_rn(a.y, b.y));                 \
    }                                                                                           \
    __CUSIM_BINARY(__h##row##_sat, __h##row##2_sat, row, __CUSIM_ROW(sat))

__CUSIM_FMA(, )
__CUSIM_BASIC(add, b, __CUSIM_NAME(__float2, )(1.0f), a)
__CUSIM_BASIC(sub, b, __CUSIM_NAME(__float2, )(-1.0f), a)
__CUSIM_BASIC(mul, a, b, __CUSIM_NAME(__float2, )(-0.0f))
__CUSIM_BINARY(__hdiv, __h2div, div, )
__CUSIM_BINARY(__hmin, __hmin2, min, )
__CUSIM_BINARY(__hmax, __hmax2, max, )
__CUSIM_BINARY(__hmin_nan, __hmin2_nan, min_nan, )
__CUSIM_BINARY(__hmax_nan, __hmax2_nan, max_nan, )
__CUSIM_UNARY(__hneg, __hneg2, neg)
__CUSIM_UNARY(__habs, __habs2, abs)
__CUSIM_FMA(_sat, __CUSIM_ROW(sat))
__CUSIM_FMA(_relu, __CUSIM_ROW(relu))

/* a * b + c, where a pair is a complex number. */
static __CUSIM_HOST_DEVICE __CUSIM_HALF2 __hcmadd(__CUSIM_HALF2 a, __CUSIM_HALF2 b,
                                                  __CUSIM_HALF2 c) {
    return __CUSIM_HALF2(__hfma(__hneg(a.y), b.y, __hfma(a.x, b.x, c.x)),
                         __hfma(a.y, b.x, __hfma(a.x, b.y, c.y)));
}

/* A program that only a host compiler sees may have these names for its own use. */
#ifdef __CUDA__
#define __CUSIM_FUNCTION(row) __CUSIM_UNARY(h##row, h2##row, row)
__CUSIM_FUNCTION(floor)
__CUSIM_FUNCTION(ceil)
__CUSIM_FUNCTION(trunc)
__CUSIM_FUNCTION(rint)
__CUSIM_FUNCTION(sqrt)
__CUSIM_FUNCTION(rsqrt)
__CUSIM_FUNCTION(rcp)
__CUSIM_FUNCTION(sin)
__CUSIM_FUNCTION(cos)
__CUSIM_FUNCTION(tanh)
__CUSIM_FUNCTION(log)
__CUSIM_FUNCTION(log2)
__CUSIM_FUNCTION(log10)
__CUSIM_FUNCTION(exp)
__CUSIM_FUNCTION(exp2)
__CUSIM_FUNCTION(exp10)
__CUSIM_UNARY(htanh_approx, h2tanh_approx, tanh)
#undef __CUSIM_FUNCTION
#endif

/* A pair compares to a pair of 1.0 or 0.0, to a mask, or to whether both lanes hold. */
#define __CUSIM_FLAGS(low, high) \
    __CUSIM_NAME(__floats2, 2_rn)((low) ? 1.0f : 0.0f, (high) ? 1.0f : 0.0f)
#define __CUSIM_TEST(row)                                                                    \
    static __CUSIM_HOST_DEVICE bool __h##row(__CUSIM_HALF a, __CUSIM_HALF b) {               \
        return __CUSIM_ROW(row)(__cusim_bits(a), __cusim_bits(b));                           \
    }                                                                                        \
    static __CUSIM_HOST_DEVICE __CUSIM_HALF2 __h##row##2(__CUSIM_HALF2 a, __CUSIM_HALF2 b) { \
        return __CUSIM_FLAGS(__h##row(a.x, b.x), __h##row(a.y, b.y));                        \
    }                                                                                        \
    static __CUSIM_HOST_DEVICE unsigned __h##row##2_mask(__CUSIM_HALF2 a, __CUSIM_HALF2 b) { \
        return (__h##row(a.x, b.x) ? 0xffffu : 0) | (__h##row(a.y, b.y) ? 0xffff0000u : 0);  \
    }                                                                                        \
    static __CUSIM_HOST_DEVICE bool __hb##row##2(__CUSIM_HALF2 a, __CUSIM_HALF2 b) {         \
        return __h##row(a.x, b.x) && __h##row(a.y, b.y);                                     \
    }
#define __CUSIM_COMPARISON(row) \
    __CUSIM_TEST(row)           \
    __CUSIM_TEST(row##u)

__CUSIM_COMPARISON(eq)
__CUSIM_COMPARISON(ne)
__CUSIM_COMPARISON(lt)
__CUSIM_COMPARISON(le)
__CUSIM_COMPARISON(gt)
__CUSIM_COMPARISON(ge)

static __CUSIM_HOST_DEVICE int __hisinf(__CUSIM_HALF a) {
    return __CUSIM_ROW(isinf)(__cusim_bits(a));
}
static __CUSIM_HOST_DEVICE bool __hisnan(__CUSIM_HALF a) {
    return __CUSIM_ROW(isnan)(__cusim_bits(a));
}
static __CUSIM_HOST_DEVICE __CUSIM_HALF2 __hisnan2(__CUSIM_HALF2 a) {
    return __CUSIM_FLAGS(__hisnan(a.x), __hisnan(a.y));
}

#define __CUSIM_OPERATOR(Result, Type, symbol, function)                       \
    __CUSIM_HOST_DEVICE Result operator symbol(const Type &a, const Type &b) { \
        return function(a, b);                                                 \
    }
#define __CUSIM_COMPOUND(Type, symbol, function)                             \
    __CUSIM_OPERATOR(Type, Type, symbol, function)                           \
    __CUSIM_HOST_DEVICE Type &operator symbol##=(Type & a, const Type & b) { \
        return a = function(a, b);                                           \
    }
#define __CUSIM_STEP(Type, symbol, step)                     \
    __CUSIM_HOST_DEVICE Type &operator symbol(Type & a) {    \
        return a += step;                                    \
    }                                                        \
    __CUSIM_HOST_DEVICE Type operator symbol(Type &a, int) { \
        Type before = a;                                     \
        symbol a;                                            \
        return before;                                       \
    }
/* `lanes` is empty or 2, and `test` the prefix of the comparisons. Only != holds for NaN. */
#define __CUSIM_OPERATORS(Type, lanes, test, divide, from_float) \
    __CUSIM_COMPOUND(Type, +, __hadd##lanes)                     \
    __CUSIM_COMPOUND(Type, -, __hsub##lanes)                     \
    __CUSIM_COMPOUND(Type, *, __hmul##lanes)                     \
    __CUSIM_COMPOUND(Type, /, divide)                            \
    __CUSIM_STEP(Type, ++, from_float(1))                        \
    __CUSIM_STEP(Type, --, from_float(-1))                       \
    __CUSIM_OPERATOR(bool, Type, ==, test##eq##lanes)            \
    __CUSIM_OPERATOR(bool, Type, !=, test##neu##lanes)           \
    __CUSIM_OPERATOR(bool, Type, <, test##lt##lanes)             \
    __CUSIM_OPERATOR(bool, Type, <=, test##le##lanes)            \
    __CUSIM_OPERATOR(bool, Type, >, test##gt##lanes)             \
    __CUSIM_OPERATOR(bool, Type, >=, test##ge##lanes)            \
    __CUSIM_HOST_DEVICE Type operator+(const Type &a) {          \
        return a;                                                \
    }                                                            \
    __CUSIM_HOST_DEVICE Type operator-(const Type &a) {          \
        return __hneg##lanes(a);                                 \
    }

#ifdef __CUSIM_WITH_OPERATORS
__CUSIM_OPERATORS(__CUSIM_HALF, , __h, __hdiv, __CUSIM_NAME(__float2, ))
#endif
#ifdef __CUSIM_WITH_PAIR_OPERATORS
__CUSIM_OPERATORS(__CUSIM_HALF2, 2, __hb, __h2div, __CUSIM_NAME(__float2, 2_rn))
#endif

#undef __CUSIM_OPERATORS
#undef __CUSIM_STEP
#undef __CUSIM_COMPOUND
#undef __CUSIM_OPERATOR
#undef __CUSIM_COMPARISON
#undef __CUSIM_TEST
#undef __CUSIM_FLAGS
#undef __CUSIM_BASIC
#undef __CUSIM_FMA
#undef __CUSIM_BINARY
#undef __CUSIM_UNARY
