// How tensor cores add, as recordings of them show; docs/tensor-cores.md has the sources.
//
// Products are exact, and are added to c a *block* at a time. A product's exponent is the sum of
// its factors', where a subnormal has the least normal one. Each term is cut toward zero some bits
// below the greatest exponent of the block, and the sum of what is left is exact.
#ifndef CUSIM_SIM_MATRIX_SUMS_H
#define CUSIM_SIM_MATRIX_SUMS_H

#include "abi/matrix_abi.h"

enum { LEAST_HALF_EXPONENT = -14, LEAST_FLOAT_EXPONENT = -126, LONGEST_BLOCK = 32 };

typedef struct SumRule {
    int block;            // products
    int kept_bits;        // of each term, below the greatest exponent
    int result_bits;      // of an f32's fraction; the rest are cut
    int floor;            // the greatest exponent counts as no less than this
    int least_a, least_b; // exponents of normal factors
    bool in_half;         // each block's sum is rounded to the nearest f16
    // fp8 is widened to f16. The products with k mod 4 < 2 are then one block and the rest another,
    // starting from zero, and c is added last with an ordinary rounding.
    bool widens;
} SumRule;

// For real factors of up to 32 bits. `architecture` is 90 for sm_90.
SumRule sum_rule(const MatrixOp *op, unsigned architecture, bool is_wgmma);

float sum_block(const SumRule *rule, const float *a, const float *b, int count, float c);

// An f16's value, and the nearest f16.
float half_widen(uint32_t bits);
uint32_t half_narrow(double value);

#endif
