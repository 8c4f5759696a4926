// What each row should give, worked out without src/intrinsics.
#ifndef CUSIM_TESTS_ORACLES_H
#define CUSIM_TESTS_ORACLES_H

#include "rows.h"

// Rows that work on bits and integers. Returns false for any other row.
bool integer_expect(const Row *row, const uint64_t *operands, uint64_t *result);

// Rows that are made of the special-function unit's instructions. Likewise.
bool sfu_expect(const Row *row, const uint64_t *operands, uint64_t *result);

typedef int MpfrUnary(mpfr_ptr, mpfr_srcptr, mpfr_rnd_t);
typedef int MpfrBinary(mpfr_ptr, mpfr_srcptr, mpfr_srcptr, mpfr_rnd_t);
typedef int MpfrGeneral(mpfr_ptr, mpfr_t *operands, const Row *row);

// One of the three functions is set. Each rounds as MPFR's do, and returns the ternary value.
typedef struct RealOracle {
    const char *stems; // separated by spaces; each also stands for itself with the suffix f
    MpfrUnary *unary;
    MpfrBinary *binary;
    MpfrGeneral *general;
    int ulps;       // CUDA's bound in double precision
    bool is_bessel; // from 8 up, CUDA bounds only the absolute error
    bool is_slow;
    bool keeps_nan_bits;
} RealOracle;

// Null for a row that has none.
const RealOracle *real_oracle(const Row *row);

// Whether `word` is one of the space-separated `words`.
bool words_contain(const char *words, const char *word);

#endif
