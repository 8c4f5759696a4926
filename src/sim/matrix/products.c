// Chooses the vector code, and does the two kinds of product that are too rare to need any.
#include "sim/matrix/products.h"

#include "abi/vectors.h"
#include "intrinsics/format.h"

#include <string.h>

enum { LANES = CUSIM_GANG_LANES, MOST_MIXED_SLOTS = 8, QUAD_SUMS = 8, QUAD_DEPTH = 4 };

static void add_bits(const MatrixOp *op, MatrixSlot *a, MatrixSlot *b, MatrixSlot *sums) {
    for (unsigned band = 0; band < op->a.bands; band++) {
        for (unsigned column = 0; column < op->b.bands * TILE_LINES; column++) {
            uint32_t *d = sums[fragment_slot(&op->d, band, column / TILE_LINES) + column % 2];
            for (unsigned step = 0; step < op->a.steps; step++) {
                const uint32_t *rows = a[fragment_slot(&op->a, band, step)];
                const uint32_t *line = &b[fragment_slot(&op->b, column / TILE_LINES, step)]
                                         [column % TILE_LINES * TILE_RUNS];
                for (unsigned lane = 0; lane < LANES; lane++) {
                    uint32_t x = rows[lane], y = line[lane % TILE_RUNS];
                    d[lane - lane % TILE_RUNS + column % TILE_LINES / 2] +=
                        (uint32_t)__builtin_popcount(op->flags & MATRIX_XORS ? x ^ y : x & y);
                }
            }
        }
    }
}

// Lanes 4q to 4q + 3 have the first four lines of product q, and those 16 further on the rest.
static QuadSource quad_source(const Fragment *fragment, unsigned lane, unsigned line, unsigned k) {
    unsigned first = (lane & 12) + line / 4 * 16;
    return fragment->lies_across ? (QuadSource){first + k, line % 4}
                                 : (QuadSource){first + line % 4, k};
}

void products_find_quad_sources(const MatrixOp *op, unsigned lane, unsigned element, unsigned k,
                                QuadSource *a, QuadSource *b) {
    bool is_half = op->d.type == MATRIX_F16;
    unsigned row = lane / 16 * 4 + (is_half ? lane % 4 : (lane & 1) + (element & 2));
    unsigned column = is_half ? element : (element & 5) + (lane & 2);
    *a = quad_source(&op->a, lane, row, k);
    *b = quad_source(&op->b, lane, column, k);
}

static float half_at(MatrixSlot *slots, QuadSource source) {
    return half_widen(slots[source.element / 2][source.lane] >> source.element % 2 * 16);
}

// Where the sums are f32 and C is f16, the two have different layouts.
static float quad_addend(const MatrixOp *op, MatrixSlot *c, unsigned lane, unsigned element) {
    if (op->c.type == MATRIX_F32)
        return float_from_bits(c[element][lane]);
    if (op->d.type == MATRIX_F16)
        return half_at(c, (QuadSource){lane, element});
    return half_at(c, (QuadSource){(lane & ~2u) + (element & 2), (element & 5) + (lane & 2)});
}

// From sm_80 on there is no such instruction, and ptxas writes a chain of FFMA.
static float quad_sum(const SumRule *rule, unsigned architecture, const float *a, const float *b,
                      float c) {
    if (architecture < 80)
        return sum_block(rule, a, b, QUAD_DEPTH, c);
    float sum = 0;
    for (unsigned k = 0; k < QUAD_DEPTH; k++)
        sum += a[k] * b[k];
    return float_settle(sum + c);
}

static void add_by_quads(const MatrixOp *op, const SumRule *rule, unsigned architecture,
                         MatrixSlot *a, MatrixSlot *b, MatrixSlot *sums) {
    MatrixSlot c[MOST_MIXED_SLOTS];
    memcpy(c, sums, sizeof c);
    memset(sums, 0, sizeof c);
    for (unsigned lane = 0; lane < LANES; lane++) {
        for (unsigned element = 0; element < QUAD_SUMS; element++) {
            float row[QUAD_DEPTH], column[QUAD_DEPTH];
            for (unsigned k = 0; k < QUAD_DEPTH; k++) {
                QuadSource in_a, in_b;
                products_find_quad_sources(op, lane, element, k, &in_a, &in_b);
                row[k] = half_at(a, in_a);
                column[k] = half_at(b, in_b);
            }
            float d = quad_sum(rule, architecture, row, column, quad_addend(op, c, lane, element));
            if (op->d.type == MATRIX_F16)
                sums[element / 2][lane] |= half_narrow(d) << element % 2 * 16;
            else
                sums[element][lane] = float_bits(d);
        }
    }
}

static VectorProducts *vector_products(void) {
#ifdef __x86_64__
    CusimVectors vectors = vectors_of_this_cpu();
    if (vectors != CUSIM_VECTORS_BASELINE)
        return vectors == CUSIM_VECTORS_AVX512 ? products_avx512 : products_avx2;
#endif
    return products_portable;
}

void products_add(const MatrixOp *op, unsigned architecture, bool is_wgmma, MatrixSlot *a,
                  MatrixSlot *b, MatrixSlot *sums) {
    if (op->a.type == MATRIX_B1) {
        add_bits(op, a, b, sums);
        return;
    }
    if (op->a.type >= MATRIX_F64) {
        vector_products()(op, NULL, a, b, sums, sums);
        return;
    }
    SumRule rule = sum_rule(op, architecture, is_wgmma);
    if (op->flags & MATRIX_BY_QUADS) {
        add_by_quads(op, &rule, architecture, a, b, sums);
        return;
    }
    MatrixSlot copy[MOST_MIXED_SLOTS];
    vector_products()(op, &rule, a, b,
                      op->c.type == op->d.type ? sums : memcpy(copy, sums, sizeof copy), sums);
}
