/* The three types of one format of 8 bits or fewer. A header includes this for each of its
 * formats, after defining these, which it undefines:
 *
 *   __CUSIM_NARROW(width)    the type's name, where the width is empty, x2 or x4
 *   __CUSIM_ENCODE(Real, x)  the bits for a float or a double
 *   __CUSIM_DECODE(x)        the value of the lowest bits of a byte, as a float
 *
 * These hold for all of a header's formats, and are left as they are:
 *
 *   __CUSIM_STORAGE(width)   the integer that holds the bits
 *   __CUSIM_NO_CONVERSIONS, __CUSIM_NO_OPERATORS   defined if the program wants none */

#define __CUSIM_LANE_BITS (4 * sizeof(__CUSIM_STORAGE(x2)))

#define __CUSIM_FROM(Number, Real, value) \
    __CUSIM_HOST_DEVICE explicit __CUSIM_NARROW()(Number x) : __x(__CUSIM_ENCODE(Real, value)) {}
/* A wide integer is rounded away from zero first, since e8m0 rounds that way. */
#define __CUSIM_FROM_SIGNED(Integer) \
    __CUSIM_FROM(Integer, double, x < 0 ? cusim_op_ll2double_rd(x) : cusim_op_ll2double_ru(x))
#define __CUSIM_FROM_INTEGERS(Signed) \
    __CUSIM_FROM_SIGNED(Signed)       \
    __CUSIM_FROM(unsigned Signed, double, cusim_op_ull2double_ru(x))

#define __CUSIM_TO(Number, expression)                     \
    __CUSIM_HOST_DEVICE explicit operator Number() const { \
        return expression;                                 \
    }
/* bfloat16 holds every value of each format. */
#define __CUSIM_TO_INTEGER(Integer, row)                      \
    __CUSIM_TO(Integer, (Integer)cusim_op_bf16_to_##row##_rz( \
                            cusim_op_bf16_from_float_rn(__CUSIM_DECODE(__x))))

#define __CUSIM_ENCODE_PAIR(Real, low, high)                                     \
    (__CUSIM_STORAGE(x2))(__CUSIM_ENCODE(Real, low) | __CUSIM_ENCODE(Real, high) \
                                                          << __CUSIM_LANE_BITS)
#define __CUSIM_JOIN_PAIRS(low, high) \
    (__CUSIM_STORAGE(x4))(low | (unsigned)high << 2 * __CUSIM_LANE_BITS)
#define __CUSIM_LANE(index) __CUSIM_DECODE((__nv_fp8_storage_t)(__x >> __CUSIM_LANE_BITS * (index)))

struct __CUSIM_NARROW() {
    __CUSIM_STORAGE() __x;

    __CUSIM_NARROW()() = default;
#ifndef __CUSIM_NO_CONVERSIONS
    __CUSIM_FROM(__half, float, __half2float(x))
    __CUSIM_FROM(__nv_bfloat16, float, __bfloat162float(x))
    __CUSIM_FROM(float, float, x)
    __CUSIM_FROM(double, double, x)
    __CUSIM_FROM_INTEGERS(short)
    __CUSIM_FROM_INTEGERS(int)
    __CUSIM_FROM_INTEGERS(long)
    __CUSIM_FROM_INTEGERS(long long)
#ifndef __CUSIM_NO_OPERATORS
    __CUSIM_TO(__half, __float2half(__CUSIM_DECODE(__x)))
    __CUSIM_TO(__nv_bfloat16, __float2bfloat16(__CUSIM_DECODE(__x)))
    __CUSIM_TO(float, __CUSIM_DECODE(__x))
    __CUSIM_TO(double, __CUSIM_DECODE(__x))
    __CUSIM_TO(bool, cusim_op_float_as_uint(__CUSIM_DECODE(__x)) << 1 != 0)
#ifdef __CHAR_UNSIGNED__
    __CUSIM_TO_INTEGER(char, uchar)
#else
    __CUSIM_TO_INTEGER(char, char)
#endif
    __CUSIM_TO_INTEGER(signed char, char)
    __CUSIM_TO_INTEGER(unsigned char, uchar)
    __CUSIM_TO_INTEGER(short, short)
    __CUSIM_TO_INTEGER(unsigned short, ushort)
    __CUSIM_TO_INTEGER(int, int)
    __CUSIM_TO_INTEGER(unsigned, uint)
    __CUSIM_TO_INTEGER(long, ll)
    __CUSIM_TO_INTEGER(unsigned long, ull)
    __CUSIM_TO_INTEGER(long long, ll)
    __CUSIM_TO_INTEGER(unsigned long long, ull)
#endif
#endif
};

#define __CUSIM_FROM_TWO(Vector, Real, low, high)             \
    __CUSIM_HOST_DEVICE explicit __CUSIM_NARROW(x2)(Vector v) \
        : __x(__CUSIM_ENCODE_PAIR(Real, low, high)) {}

struct __CUSIM_NARROW(x2) {
    __CUSIM_STORAGE(x2) __x;

    __CUSIM_NARROW(x2)() = default;
#ifndef __CUSIM_NO_CONVERSIONS
    __CUSIM_FROM_TWO(__half2, float, __low2float(v), __high2float(v))
    __CUSIM_FROM_TWO(__nv_bfloat162, float, __low2float(v), __high2float(v))
    __CUSIM_FROM_TWO(float2, float, v.x, v.y)
    __CUSIM_FROM_TWO(double2, double, v.x, v.y)
#ifndef __CUSIM_NO_OPERATORS
    __CUSIM_TO(__half2, __floats2half2_rn(__CUSIM_LANE(0), __CUSIM_LANE(1)))
    __CUSIM_TO(__nv_bfloat162, __floats2bfloat162_rn(__CUSIM_LANE(0), __CUSIM_LANE(1)))
    __CUSIM_TO(float2, make_float2(__CUSIM_LANE(0), __CUSIM_LANE(1)))
#endif
#endif
};

#define __CUSIM_FROM_PAIRS(Pair)                                         \
    __CUSIM_HOST_DEVICE explicit __CUSIM_NARROW(x4)(Pair low, Pair high) \
        : __x(__CUSIM_JOIN_PAIRS(__CUSIM_NARROW(x2)(low).__x, __CUSIM_NARROW(x2)(high).__x)) {}
#define __CUSIM_FROM_FOUR(Vector, Real)                               \
    __CUSIM_HOST_DEVICE explicit __CUSIM_NARROW(x4)(Vector v)         \
        : __x(__CUSIM_JOIN_PAIRS(__CUSIM_ENCODE_PAIR(Real, v.x, v.y), \
                                 __CUSIM_ENCODE_PAIR(Real, v.z, v.w))) {}

struct __CUSIM_NARROW(x4) {
    __CUSIM_STORAGE(x4) __x;

    __CUSIM_NARROW(x4)() = default;
#ifndef __CUSIM_NO_CONVERSIONS
    __CUSIM_FROM_PAIRS(__half2)
    __CUSIM_FROM_PAIRS(__nv_bfloat162)
    __CUSIM_FROM_FOUR(float4, float)
    __CUSIM_FROM_FOUR(double4, double)
    __CUSIM_FROM_FOUR(double4_16a, double)
    __CUSIM_FROM_FOUR(double4_32a, double)
#ifndef __CUSIM_NO_OPERATORS
    __CUSIM_TO(float4,
               make_float4(__CUSIM_LANE(0), __CUSIM_LANE(1), __CUSIM_LANE(2), __CUSIM_LANE(3)))
#endif
#endif
};

#undef __CUSIM_FROM_FOUR
#undef __CUSIM_FROM_PAIRS
#undef __CUSIM_FROM_TWO
#undef __CUSIM_LANE
#undef __CUSIM_JOIN_PAIRS
#undef __CUSIM_LANE_BITS
#undef __CUSIM_ENCODE_PAIR
#undef __CUSIM_TO_INTEGER
#undef __CUSIM_TO
#undef __CUSIM_FROM_INTEGERS
#undef __CUSIM_FROM_SIGNED
#undef __CUSIM_FROM
#undef __CUSIM_DECODE
#undef __CUSIM_ENCODE
#undef __CUSIM_NARROW
