// Arithmetic on IEEE binary16 and bfloat16. Each result is found in a wider format and rounded
// again. For the IEEE operations that equals one rounding, since a float has over twice the
// digits; for the other functions, the tests try every operand.
#include "cusim/intrinsics.h"
#include "format.h"

#include <math.h>

// An inexact sum takes the neighbour with an odd last bit, which no narrower format has as a value
// or a tie. So it rounds to any of them as the exact sum would.
#define DEFINE_SUM_TO_ODD(Wide)                                                           \
    static Wide Wide##_sum_to_odd(Wide a, Wide b) {                                       \
        Wide sum = a + b;                                                                 \
        Wide b_part = sum - a;                                                            \
        Wide error = (a - (sum - b_part)) + (b - b_part);                                 \
        Wide odd = Wide##_from_bits((Wide##_bits(sum) - ((error < 0) != (sum < 0))) | 1); \
        return Wide##_choose(__builtin_islessgreater(error, 0), odd, sum);                \
    }

DEFINE_SUM_TO_ODD(float)
DEFINE_SUM_TO_ODD(double)

#define WIDEN(half, x) cusim_op_##half##_to_float(x)

// `Wide` is the type of the expression.
#define DEFINE_UNARY(half, name, Wide, expression)             \
    uint16_t cusim_op_##half##_##name(uint16_t operand) {      \
        Wide x = WIDEN(half, operand);                         \
        return cusim_op_##half##_from_##Wide##_rn(expression); \
    }

#define DEFINE_BINARY(half, name, Wide, expression)                    \
    uint16_t cusim_op_##half##_##name(uint16_t left, uint16_t right) { \
        Wide a = WIDEN(half, left);                                    \
        Wide b = WIDEN(half, right);                                   \
        return cusim_op_##half##_from_##Wide##_rn(expression);         \
    }

#define DEFINE_COMPARISON(half, name, operator)                          \
    int cusim_op_##half##_##name(uint16_t a, uint16_t b) {               \
        return !__builtin_isunordered(WIDEN(half, a), WIDEN(half, b)) && \
               WIDEN(half, a) operator WIDEN(half, b);                   \
    }                                                                    \
    int cusim_op_##half##_##name##u(uint16_t a, uint16_t b) {            \
        return __builtin_isunordered(WIDEN(half, a), WIDEN(half, b)) ||  \
               WIDEN(half, a) operator WIDEN(half, b);                   \
    }

// `Product` holds any product exactly. A subnormal float has too few digits for bfloat16's
// quotients.
#define DEFINE_FORMAT(half, Product)                                     \
    DEFINE_BINARY(half, add, float, (a + b))                             \
    DEFINE_BINARY(half, sub, float, (a - b))                             \
    DEFINE_BINARY(half, mul, float, (a * b))                             \
    DEFINE_BINARY(half, div, Product, (a / b))                           \
    DEFINE_BINARY(half, min, float, cusim_op_fminf(a, b))                \
    DEFINE_BINARY(half, max, float, cusim_op_fmaxf(a, b))                \
    DEFINE_BINARY(half, min_nan, float, cusim_op_fminf_nan(a, b))        \
    DEFINE_BINARY(half, max_nan, float, cusim_op_fmaxf_nan(a, b))        \
    DEFINE_UNARY(half, neg, float, -x)                                   \
    DEFINE_UNARY(half, abs, float, __builtin_fabsf(x))                   \
    DEFINE_UNARY(half, sat, float, cusim_op_saturatef(x))                \
    DEFINE_UNARY(half, relu, float, cusim_op_fmaxf_nan(x, 0))            \
    DEFINE_UNARY(half, floor, float, __builtin_floorf(x))                \
    DEFINE_UNARY(half, ceil, float, __builtin_ceilf(x))                  \
    DEFINE_UNARY(half, trunc, float, __builtin_truncf(x))                \
    DEFINE_UNARY(half, rint, float, __builtin_rintf(x))                  \
    DEFINE_UNARY(half, sqrt, float, __builtin_sqrtf(x))                  \
    DEFINE_UNARY(half, rsqrt, double, cusim_op_rsqrt(x))                 \
    DEFINE_UNARY(half, rcp, double, 1 / x)                               \
    DEFINE_UNARY(half, sin, double, sin(x))                              \
    DEFINE_UNARY(half, cos, double, cos(x))                              \
    DEFINE_UNARY(half, tanh, double, tanh(x))                            \
    DEFINE_UNARY(half, log, double, cusim_op_log(x))                     \
    DEFINE_UNARY(half, log2, double, log2(x))                            \
    DEFINE_UNARY(half, log10, double, log10(x))                          \
    DEFINE_UNARY(half, exp, double, cusim_op_exp(x))                     \
    DEFINE_UNARY(half, exp2, double, exp2(x))                            \
    DEFINE_UNARY(half, exp10, double, pow(10, x))                        \
    DEFINE_COMPARISON(half, eq, ==)                                      \
    DEFINE_COMPARISON(half, ne, !=)                                      \
    DEFINE_COMPARISON(half, lt, <)                                       \
    DEFINE_COMPARISON(half, le, <=)                                      \
    DEFINE_COMPARISON(half, gt, >)                                       \
    DEFINE_COMPARISON(half, ge, >=)                                      \
    uint16_t cusim_op_##half##_fma(uint16_t a, uint16_t b, uint16_t c) { \
        Product product = (Product)WIDEN(half, a) * WIDEN(half, b);      \
        return cusim_op_##half##_from_##Product##_rn(                    \
            Product##_sum_to_odd(product, WIDEN(half, c)));              \
    }                                                                    \
    int cusim_op_##half##_isnan(uint16_t x) {                            \
        return __builtin_isnan(WIDEN(half, x)) != 0;                     \
    }                                                                    \
    int cusim_op_##half##_isinf(uint16_t x) {                            \
        return __builtin_isinf_sign(WIDEN(half, x));                     \
    }

DEFINE_FORMAT(f16, float)
DEFINE_FORMAT(bf16, double)
