// D = A × B + C for one warp, on fragments where they lie in its slots.
#ifndef CUSIM_SIM_MATRIX_PRODUCTS_H
#define CUSIM_SIM_MATRIX_PRODUCTS_H

#include "sim/matrix/sums.h"

// D replaces C in `sums`. `architecture` is 90 for sm_90.
void products_add(const MatrixOp *op, unsigned architecture, bool is_wgmma, MatrixSlot *a,
                  MatrixSlot *b, MatrixSlot *sums);

// With MATRIX_BY_QUADS: the lane and the element that have a[k] and b[k] for one of the sums.
typedef struct QuadSource {
    unsigned lane, element;
} QuadSource;

void products_find_quad_sources(const MatrixOp *op, unsigned lane, unsigned element, unsigned k,
                                QuadSource *a, QuadSource *b);

// products_template.h, for each kind of CPU. `rule` is null for integers and f64.
typedef void VectorProducts(const MatrixOp *op, const SumRule *rule, MatrixSlot *a, MatrixSlot *b,
                            MatrixSlot *c, MatrixSlot *d);
VectorProducts products_portable, products_avx2, products_avx512;

#endif
