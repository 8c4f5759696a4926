// The kinds of number that checked code and the runtime tell apart when they look for NaNs.
#ifndef CUSIM_ABI_REALS_H
#define CUSIM_ABI_REALS_H

#include <stdint.h>

typedef enum RealKind {
    REAL_NONE,
    REAL_SIGNED, // these two are integers, in 64 bits
    REAL_UNSIGNED,
    REAL_F64,
    REAL_F32,
    REAL_F16,
    REAL_BF16,
    REAL_E4M3,
    REAL_E5M2,
    REAL_E8M0
} RealKind;

// An operation's kinds take this many bits each: the result's, then those of the operands.
enum { REAL_KIND_BITS = 4, MOST_REAL_OPERANDS = 4 };

typedef struct RealFormat {
    const char *name;
    unsigned bytes, exponent_bits, fraction_bits;
    uint64_t not_finite; // all of these are set in a NaN or an infinity
} RealFormat;

static inline const RealFormat *real_format(RealKind kind) {
    static const RealFormat formats[] = {
        [REAL_F64] = {"double", 8, 11, 52, 0x7ff0000000000000},
        [REAL_F32] = {"float", 4, 8, 23, 0x7f800000},
        [REAL_F16] = {"half", 2, 5, 10, 0x7c00},
        [REAL_BF16] = {"bfloat16", 2, 8, 7, 0x7f80},
        [REAL_E4M3] = {"fp8 e4m3", 1, 4, 3, 0x7f},
        [REAL_E5M2] = {"fp8 e5m2", 1, 5, 2, 0x7c},
        [REAL_E8M0] = {"fp8 e8m0", 1, 8, 0, 0xff},
    };
    return &formats[kind];
}

#endif
