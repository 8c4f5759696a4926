// Which bits of a result are undefined, for the operations that masks are built and read with.
#ifndef CUSIM_CHECK_VALIDITY_BITS_H
#define CUSIM_CHECK_VALIDITY_BITS_H

#include "abi/check_abi.h"

#include <stddef.h>

static inline uint64_t low_bytes(size_t count) {
    return count < 8 ? ((uint64_t)1 << 8 * count) - 1 : ~(uint64_t)0;
}

// All of each byte that is not zero.
static inline uint64_t whole_bytes(uint64_t word) {
    uint64_t low = CUSIM_EACH_BYTE(0x7f);
    return ((((word & low) + low) | word) >> 7 & CUSIM_EACH_BYTE(1)) * 0xff;
}

static inline uint64_t taint_without_marks(uint64_t taint) {
    return taint & ~whole_bytes(taint & CUSIM_EACH_BYTE(CUSIM_TAINT_MARK));
}

// Of a result whose `undefined` bits were computed from something with that taint.
CusimShadow bits_computed(uint64_t taint, uint64_t undefined);

#endif
