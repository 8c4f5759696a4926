// Conversions among integers, floats and doubles, as PTX's cvt defines them.
#include "cusim/intrinsics.h"
#include "format.h"

int cusim_op_float_as_int(float x) {
    return (int)float_bits(x);
}

unsigned cusim_op_float_as_uint(float x) {
    return float_bits(x);
}

float cusim_op_int_as_float(int x) {
    return float_from_bits((unsigned)x);
}

float cusim_op_uint_as_float(unsigned x) {
    return float_from_bits(x);
}

long long cusim_op_double_as_longlong(double x) {
    return (long long)double_bits(x);
}

double cusim_op_longlong_as_double(long long x) {
    return double_from_bits((uint64_t)x);
}

int cusim_op_double2hiint(double x) {
    return (int)(double_bits(x) >> 32);
}

int cusim_op_double2loint(double x) {
    return (int)double_bits(x);
}

double cusim_op_hiloint2double(int high, int low) {
    return double_from_bits((uint64_t)(unsigned)high << 32 | (unsigned)low);
}

// `limit` is highest + 1, which a float holds exactly. `f` is the C library's suffix for Real.
#define DEFINE_TO_INTEGER(Real, f, name, Integer, lowest, highest, limit, for_nan)     \
    Integer cusim_op_##Real##2##name##_rz(Real x) {                                    \
        if (__builtin_isnan(x))                                                        \
            return for_nan;                                                            \
        return x <= (Real)(lowest) ? (lowest) : x >= (limit) ? (highest) : (Integer)x; \
    }                                                                                  \
    Integer cusim_op_##Real##2##name##_rn(Real x) {                                    \
        return cusim_op_##Real##2##name##_rz(__builtin_rint##f(x));                    \
    }                                                                                  \
    Integer cusim_op_##Real##2##name##_ru(Real x) {                                    \
        return cusim_op_##Real##2##name##_rz(__builtin_ceil##f(x));                    \
    }                                                                                  \
    Integer cusim_op_##Real##2##name##_rd(Real x) {                                    \
        return cusim_op_##Real##2##name##_rz(__builtin_floor##f(x));                   \
    }

DEFINE_TO_INTEGER(float, f, int, int, INT32_MIN, INT32_MAX, 0x1p31F, 0)
DEFINE_TO_INTEGER(float, f, uint, unsigned, 0, UINT32_MAX, 0x1p32F, 0)
DEFINE_TO_INTEGER(float, f, ll, long long, INT64_MIN, INT64_MAX, 0x1p63F, INT64_MIN)
DEFINE_TO_INTEGER(float, f, ull, unsigned long long, 0, UINT64_MAX, 0x1p64F, 1ULL << 63)
DEFINE_TO_INTEGER(double, , int, int, INT32_MIN, INT32_MAX, 0x1p31, INT32_MIN)
DEFINE_TO_INTEGER(double, , uint, unsigned, 0, UINT32_MAX, 0x1p32, 1U << 31)
DEFINE_TO_INTEGER(double, , ll, long long, INT64_MIN, INT64_MAX, 0x1p63, INT64_MIN)
DEFINE_TO_INTEGER(double, , ull, unsigned long long, 0, UINT64_MAX, 0x1p64, 1ULL << 63)

#define DEFINE_NEAREST(name, Integer, Real)         \
    Real cusim_op_##name##2##Real##_rn(Integer x) { \
        return (Real)x;                             \
    }

#define DEFINE_DIRECTED(suffix, rounding, name, Integer, Real, format, unpack) \
    Real cusim_op_##name##2##Real##_##suffix(Integer x) {                      \
        return Real##_from_bits(format_round(format, unpack(x), rounding));    \
    }

#define DEFINE_FROM_INTEGER(name, Integer, Real, format, unpack) \
    DEFINE_NEAREST(name, Integer, Real)                          \
    FOR_DIRECTED_ROUNDINGS(DEFINE_DIRECTED, name, Integer, Real, format, unpack)

DEFINE_FROM_INTEGER(int, int, float, FORMAT_F32, signed_unpack)
DEFINE_FROM_INTEGER(uint, unsigned, float, FORMAT_F32, unsigned_unpack)
DEFINE_FROM_INTEGER(ll, long long, float, FORMAT_F32, signed_unpack)
DEFINE_FROM_INTEGER(ull, unsigned long long, float, FORMAT_F32, unsigned_unpack)
DEFINE_FROM_INTEGER(ll, long long, double, FORMAT_F64, signed_unpack)
DEFINE_FROM_INTEGER(ull, unsigned long long, double, FORMAT_F64, unsigned_unpack)
DEFINE_NEAREST(int, int, double)
DEFINE_NEAREST(uint, unsigned, double)

float cusim_op_double2float_rn(double x) {
    return float_settle((float)x);
}

#define DEFINE_NARROWING(suffix, rounding, ...)                       \
    float cusim_op_double2float_##suffix(double x) {                  \
        float nearest = (float)x;                                     \
        float residual = (float)((x > nearest) - (x < nearest));      \
        return float_settle(float_step(nearest, residual, rounding)); \
    }

FOR_DIRECTED_ROUNDINGS(DEFINE_NARROWING, )
