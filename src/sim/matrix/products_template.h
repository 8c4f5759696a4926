// The vector code of products_add. The file that includes this first defines LANES, the words in a
// vector, TARGET and NAME; and afterwards the functions that are only declared here.
//
// The work is done in the layout of the fragments, a tile of D at a time. Lane l of that needs line
// l / 4 of A, which its four neighbours have, and two lines of B that depend on l % 4 alone.
#include "sim/matrix/products.h"

#include "intrinsics/format.h"

#include <string.h>

#define INLINE static inline __attribute__((always_inline)) TARGET
#define UNROLLED _Pragma("GCC unroll 4")
#define FOR_EACH_VECTOR(at) for (size_t at = 0; (at) < CUSIM_GANG_LANES; (at) += LANES)

typedef int32_t Ints __attribute__((vector_size(4 * LANES), aligned(4), may_alias));
typedef uint32_t Words __attribute__((vector_size(4 * LANES), aligned(4), may_alias));
typedef int16_t Shorts __attribute__((vector_size(4 * LANES), aligned(4), may_alias));
typedef float Floats __attribute__((vector_size(4 * LANES), aligned(4), may_alias));

// Of each four lanes, all get what the one at `index` has.
INLINE Words spread(Words words, int index);
// These four words, over and over.
INLINE Words repeat(const void *four);
INLINE Ints greater(Ints a, Ints b);
INLINE Shorts greater_shorts(Shorts a, Shorts b);
INLINE bool any_negative(Ints ints);
// An f16 is in the low half of a word. The first ignores the rest.
INLINE Floats widen(Words halves);
INLINE Words narrow(Floats floats);
// Word 8 * run + 4 * (line % 2) + line / 2 comes from word 4 * line + run.
INLINE void turn(MatrixSlot to, const MatrixSlot from);

// Two elements of each word of a tile, or one of tf32. B's are turned.
typedef struct Plane {
    _Alignas(64) float values[2][CUSIM_GANG_LANES];
    MatrixSlot exponents; // a short for each value
} Plane;

typedef float TileSums[2][CUSIM_GANG_LANES];

enum {
    MOST_BANDS = 4,
    MOST_PLANES = 8, // of one band
    // A zero's exponent keeps its products out of the way, unless they are with one of the others.
    ZERO_EXPONENT = -4000,
    NOT_FINITE_EXPONENT = 8000,
    // Within this of zero, the greatest exponent lets every term that counts be a normal float.
    USUAL_EXPONENT = 100,
};

#define VECTOR(Kind, place) (*(Kind *)&(place))

INLINE Ints all(int32_t value) {
    return (Ints){0} + value;
}

INLINE Ints choose(Ints mask, Ints yes, Ints no) {
    return (mask & yes) | (~mask & no);
}

// ---- From slots to planes ----

// Of two f16, or two bf16 if `bias` says so.
INLINE Words exponents_of(Words pairs, short bias, int least) {
    Shorts magnitude = (Shorts)(pairs & 0x7fff7fff), none = {0};
    Shorts field = bias == 15 ? magnitude >> 10 : magnitude >> 7;
    Shorts exponent = greater_shorts(field - bias, none + (short)least);
    return (Words)(exponent + ((magnitude == 0) & (short)ZERO_EXPONENT) +
                   ((field > (short)(2 * bias)) & (short)NOT_FINITE_EXPONENT));
}

INLINE Words e4m3_to_halves(Words bytes) {
    Words shifted = (bytes & 0x00800080) << 8 | (bytes & 0x007f007f) << 7;
    Words halves = narrow(widen(shifted) * 256) | narrow(widen(shifted >> 16) * 256) << 16;
    return halves | (Words)((Shorts)(bytes & 0x007f007f) == 0x7f);
}

INLINE Floats integer_at(Words words, const Fragment *fragment, unsigned element) {
    words <<= 32 - (element + 1) * fragment->bits;
    bool is_signed = fragment->type == MATRIX_S8 || fragment->type == MATRIX_S4;
    int shift = 32 - fragment->bits;
    return __builtin_convertvector(is_signed ? (Ints)words >> shift : (Ints)(words >> shift),
                                   Floats);
}

// Elements 2 * pair and the next of each word.
INLINE void decode(Plane *plane, const MatrixSlot slot, const Fragment *fragment, unsigned pair,
                   int least) {
    MatrixType type = fragment->type;
    FOR_EACH_VECTOR(at) {
        Words words = VECTOR(const Words, slot[at]), exponents = {0};
        Floats first, second = {0};
        if (type == MATRIX_E4M3 || type == MATRIX_E5M2) {
            words >>= 16 * pair;
            words = (words & 0xff) | (words & 0xff00) << 8;
            words = type == MATRIX_E4M3 ? e4m3_to_halves(words) : words << 8;
        }
        if (type == MATRIX_BF16) {
            first = (Floats)(words << 16);
            second = (Floats)(words & 0xffff0000);
            exponents = exponents_of(words, 127, least);
        } else if (type == MATRIX_TF32) {
            first = (Floats)(words & 0xffffe000);
            exponents =
                exponents_of(words >> 16 | ((Words)((words & 0xe000) != 0) & 1), 127, least);
        } else if (type < MATRIX_F32) {
            first = widen(words);
            second = widen(words >> 16);
            exponents = exponents_of(words, 15, least);
        } else {
            first = integer_at(words, fragment, 2 * pair);
            second = integer_at(words, fragment, 2 * pair + 1);
        }
        VECTOR(Floats, plane->values[0][at]) = first;
        VECTOR(Floats, plane->values[1][at]) = second;
        VECTOR(Words, plane->exponents[at]) = exponents;
    }
}

// In the order in which they are added. Returns how many there are.
INLINE unsigned decode_band(Plane *planes, MatrixSlot *slots, const Fragment *fragment,
                            unsigned band, const SumRule *rule, bool is_b) {
    unsigned pairs = (fragment->run + 1u) / 2, steps = fragment->steps, count = pairs * steps;
    int least = is_b ? rule->least_b : rule->least_a;
    for (unsigned step = 0; step < steps; step++) {
        _Alignas(64) MatrixSlot turned;
        const uint32_t *slot = slots[fragment_slot(fragment, band, step)];
        if (is_b)
            turn(turned, slot);
        for (unsigned pair = 0; pair < pairs; pair++)
            decode(&planes[rule->widens ? pair * steps + step : step * pairs + pair],
                   is_b ? turned : slot, fragment, pair, least);
    }
    return count;
}

// ---- One block of real products ----

// Of `count` planes, the runs from `first_run` up to `end_run`, and in those `width` elements.
typedef struct Block {
    const Plane *a, *b;
    unsigned count;
    int first_run, end_run, width;
} Block;

__attribute__((cold, noinline)) static float sum_in_lane(const SumRule *rule, Block block,
                                                         size_t lane, int side, float c) {
    float a[LONGEST_BLOCK], b[LONGEST_BLOCK];
    int count = 0;
    for (unsigned plane = 0; plane < block.count; plane++) {
        for (int run = block.first_run; run < block.end_run; run++) {
            for (int element = 0; element < block.width; element++, count++) {
                a[count] = block.a[plane].values[element][lane - lane % TILE_RUNS + run];
                b[count] = block.b[plane].values[element][8 * run + 4 * side + lane % TILE_RUNS];
            }
        }
    }
    return sum_block(rule, a, b, count, c);
}

INLINE Ints greatest_exponent(const SumRule *rule, Shorts of_products, Floats c) {
    Ints field = (Ints)((Words)c >> 23 & 0xff);
    Ints of_c =
        greater(field - 127, all(rule->in_half ? LEAST_HALF_EXPONENT : LEAST_FLOAT_EXPONENT));
    Ints pairs = (Ints)greater_shorts(of_products, (Shorts)((Words)of_products << 16));
    return greater(pairs >> 16, of_c + ((c == 0) & ZERO_EXPONENT));
}

// `sum` counts units of 2 to the power of `unit`.
INLINE Floats round_sum(const SumRule *rule, Ints sum, Ints unit) {
    Ints sign = sum >> 31, magnitude = (Ints)((Words)(sum ^ sign) - (Words)sign);
    // With the bit below its 24 highest cleared, it is not rounded up.
    Floats cut = __builtin_convertvector(magnitude & ~(magnitude >> 24), Floats);
    Words bits = (Words)cut | ((Words)sum & 0x80000000);
    Floats scale = (Floats)((Words)(unit + 127) << 23);
    if (!rule->in_half)
        return (Floats)(bits & UINT32_MAX << (23 - rule->result_bits)) * scale;
    bits |= (Words)(__builtin_convertvector(cut, Ints) != magnitude) & 1;
    return widen(narrow((Floats)bits * scale)) + 0.0f;
}

INLINE void add_block(const SumRule *rule, Block block, TileSums sums) {
    FOR_EACH_VECTOR(at) {
        Shorts tops[2] = {(Shorts){0} + (short)ZERO_EXPONENT, (Shorts){0} + (short)ZERO_EXPONENT};
        for (unsigned plane = 0; plane < block.count; plane++) {
            Words exponents = VECTOR(const Words, block.a[plane].exponents[at]);
            UNROLLED for (int run = block.first_run; run < block.end_run; run++) {
                Shorts a = (Shorts)spread(exponents, run);
                UNROLLED for (int side = 0; side < 2; side++) tops[side] = greater_shorts(
                    tops[side], a + (Shorts)repeat(&block.b[plane].exponents[8 * run + 4 * side]));
            }
        }

        Ints units[2], is_unusual[2];
        Floats scales[2];
        Words halves[2][2]; // of each sum, since together they may overflow
        UNROLLED for (int side = 0; side < 2; side++) {
            Floats c = VECTOR(Floats, sums[side][at]);
            Ints top = greatest_exponent(rule, tops[side], c);
            is_unusual[side] =
                (top > USUAL_EXPONENT) | ((top < -USUAL_EXPONENT) & (top > ZERO_EXPONENT / 2));
            top = greater(top, all(rule->in_half ? rule->floor : -USUAL_EXPONENT));
            units[side] = top - rule->kept_bits;
            scales[side] = (Floats)((Words)(127 - units[side]) << 23);
            halves[side][0] = (Words) __builtin_convertvector(c * scales[side], Ints);
            halves[side][1] = (Words){0};
        }
        for (unsigned plane = 0; plane < block.count; plane++) {
            UNROLLED for (int element = 0; element < block.width; element++) {
                Words values = VECTOR(const Words, block.a[plane].values[element][at]);
                UNROLLED for (int run = block.first_run; run < block.end_run; run++) {
                    Floats a = (Floats)spread(values, run);
                    UNROLLED for (int side = 0; side < 2; side++) {
                        Floats b =
                            (Floats)repeat(&block.b[plane].values[element][8 * run + 4 * side]);
                        halves[side][run % 2] +=
                            (Words) __builtin_convertvector(a * b * scales[side], Ints);
                    }
                }
            }
        }

        UNROLLED for (int side = 0; side < 2; side++) {
            Words sum = halves[side][0] + halves[side][1];
            Ints redo = is_unusual[side] |
                        (Ints)((halves[side][0] ^ sum) & (halves[side][1] ^ sum)) |
                        ((Ints)sum == INT32_MIN);
            Floats result = round_sum(rule, (Ints)sum, units[side]);
            if (__builtin_expect(any_negative(redo), 0)) {
                float lanes[LANES];
                int32_t flags[LANES];
                VECTOR(Floats, lanes) = result;
                VECTOR(Ints, flags) = redo;
                for (size_t lane = 0; lane < LANES; lane++)
                    if (flags[lane] < 0)
                        lanes[lane] =
                            sum_in_lane(rule, block, at + lane, side, sums[side][at + lane]);
                result = VECTOR(Floats, lanes);
            }
            VECTOR(Floats, sums[side][at]) = result;
        }
    }
}

// Each call of add_block passes constants, so that each gets loops of its own.
INLINE void add_blocks(const SumRule *rule, const Plane *a, const Plane *b, unsigned count,
                       int width, TileSums sums) {
    unsigned planes = (unsigned)(rule->block / (TILE_RUNS * width));
    planes = planes < count ? planes : count;
    if (!planes) {
        for (unsigned first = 0; first < count; first++) {
            add_block(rule, (Block){a + first, b + first, 1, 0, TILE_RUNS / 2, width}, sums);
            add_block(rule, (Block){a + first, b + first, 1, TILE_RUNS / 2, TILE_RUNS, width},
                      sums);
        }
        return;
    }
    for (unsigned first = 0; first < count; first += planes)
        add_block(rule, (Block){a + first, b + first, planes, 0, TILE_RUNS, width}, sums);
}

// ---- One tile of D ----

INLINE void add_reals(const MatrixOp *op, const SumRule *rule, const Plane *a, const Plane *b,
                      unsigned count, MatrixSlot *c, MatrixSlot *d) {
    _Alignas(64) TileSums sums, addends;
    FOR_EACH_VECTOR(at) {
        UNROLLED for (int side = 0; side < 2; side++) {
            Floats addend = op->c.type == MATRIX_F16 ? widen(VECTOR(Words, c[0][at]) >> 16 * side)
                                                     : VECTOR(Floats, c[side][at]);
            VECTOR(Floats, addends[side][at]) = addend;
            VECTOR(Floats, sums[side][at]) = rule->widens ? (Floats){0} : addend;
        }
    }
    if (op->a.type == MATRIX_TF32)
        add_blocks(rule, a, b, count, 1, sums);
    else
        add_blocks(rule, a, b, count, 2, sums);
    FOR_EACH_VECTOR(at) {
        Floats results[2];
        UNROLLED for (int side = 0; side < 2; side++) {
            Floats result = VECTOR(Floats, sums[side][at]);
            if (rule->widens) {
                result += VECTOR(Floats, addends[side][at]);
                result = (Floats)choose(((Ints)result & INT32_MAX) > 0x7f800000, all(INT32_MAX),
                                        (Ints)result);
            }
            results[side] = result;
        }
        if (op->d.type == MATRIX_F16) {
            VECTOR(Words, d[0][at]) = narrow(results[0]) | narrow(results[1]) << 16;
        } else {
            VECTOR(Floats, d[0][at]) = results[0];
            VECTOR(Floats, d[1][at]) = results[1];
        }
    }
}

// One instruction's products add up to less than 2 to the 24, so floats hold them exactly.
INLINE void add_integers(const MatrixOp *op, const Plane *a, const Plane *b, unsigned count,
                         MatrixSlot *d) {
    FOR_EACH_VECTOR(at) {
        Floats totals[2][2] = {{{0}}};
        for (unsigned plane = 0; plane < count; plane++)
            UNROLLED for (int element = 0; element < 2; element++)
                UNROLLED for (int run = 0; run < TILE_RUNS; run++)
                    UNROLLED for (int side = 0; side < 2; side++) totals[side][element] +=
                (Floats)spread(VECTOR(const Words, a[plane].values[element][at]), run) *
                (Floats)repeat(&b[plane].values[element][8 * run + 4 * side]);
        UNROLLED for (int side = 0; side < 2; side++) {
            Ints total = __builtin_convertvector(totals[side][0] + totals[side][1], Ints);
            Ints c = VECTOR(Ints, d[side][at]), sum = (Ints)((Words)c + (Words)total);
            if (op->flags & MATRIX_SATURATES)
                sum = choose(((c ^ sum) & (total ^ sum)) >> 31, (c >> 31) ^ INT32_MAX, sum);
            VECTOR(Ints, d[side][at]) = sum;
        }
    }
}

INLINE double double_at(MatrixSlot *slots, size_t lane) {
    return double_from_bits(slots[0][lane] | (uint64_t)slots[1][lane] << 32);
}

// A chain of fused multiply-adds, in the order of k.
INLINE void add_doubles(const MatrixOp *op, MatrixSlot *a, MatrixSlot *b, MatrixSlot *d) {
    for (unsigned band = 0; band < op->a.bands; band++) {
        for (size_t i = 0; i < 2 * (size_t)CUSIM_GANG_LANES; i++) {
            size_t lane = i / 2, column = 2 * (lane % TILE_RUNS) + i % 2;
            MatrixSlot *words = d + fragment_slot(&op->d, band, 0) + 2 * (i % 2);
            double sum = double_at(words, lane);
            for (unsigned step = 0; step < op->a.steps; step++)
                UNROLLED for (size_t run = 0; run < TILE_RUNS; run++) sum = __builtin_fma(
                    double_at(a + fragment_slot(&op->a, band, step), lane - lane % TILE_RUNS + run),
                    double_at(b + fragment_slot(&op->b, 0, step), TILE_RUNS * column + run), sum);
            uint64_t bits = __builtin_isnan(sum) ? FORMAT_F64.nan : double_bits(sum);
            words[0][lane] = (uint32_t)bits;
            words[1][lane] = (uint32_t)(bits >> 32);
        }
    }
}

TARGET void NAME(const MatrixOp *shared_op, const SumRule *shared_rule, MatrixSlot *a,
                 MatrixSlot *b, MatrixSlot *c, MatrixSlot *d) {
    // No store can change these.
    const MatrixOp op = *shared_op;
    const SumRule rule = shared_rule ? *shared_rule : (SumRule){0};
    if (op.a.type == MATRIX_F64) {
        add_doubles(&op, a, b, d);
        return;
    }
    Plane rows[MOST_BANDS][MOST_PLANES], columns[MOST_PLANES];
    for (unsigned band = 0; band < op.a.bands; band++)
        decode_band(rows[band], a, &op.a, band, &rule, false);
    for (unsigned step = 0; step < op.b.bands; step++) {
        unsigned count = decode_band(columns, b, &op.b, step, &rule, true);
        for (unsigned band = 0; band < op.a.bands; band++) {
            MatrixSlot *tile = d + fragment_slot(&op.d, band, step);
            if (shared_rule)
                add_reals(&op, &rule, rows[band], columns, count,
                          c + fragment_slot(&op.c, band, step), tile);
            else
                add_integers(&op, rows[band], columns, count, tile);
        }
    }
}
