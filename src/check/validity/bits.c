#include "check/validity/bits.h"

#include <stdbool.h>

typedef struct Word {
    uint64_t value, undefined;
    uint64_t taint, marks;
} Word;

static Word word_of(uint64_t value, uint64_t taint, uint64_t known) {
    uint64_t plain = taint_without_marks(taint);
    return (Word){value, whole_bytes(plain) & ~known, plain, taint ^ plain};
}

static CusimShadow shadow_of(uint64_t taint, uint64_t undefined) {
    uint64_t bytes = whole_bytes(undefined);
    return (CusimShadow){taint & bytes, bytes & ~undefined};
}

CusimShadow bits_computed(uint64_t taint, uint64_t undefined) {
    uint64_t origin = 0;
    for (; taint && origin <= CUSIM_TAINT_UNWRITTEN; taint >>= 8)
        origin = taint & (CUSIM_TAINT_COMPUTED - 1) ?: origin;
    return shadow_of(CUSIM_EACH_BYTE(origin | CUSIM_TAINT_COMPUTED), undefined);
}

// A NaN is still itself with another sign.
static uint64_t surviving_marks(Word word, uint64_t result) {
    return word.marks & ~whole_bytes((word.value ^ result) & CUSIM_EACH_BYTE(0x7f));
}

// A byte that the other operand leaves as it is has only been moved.
static CusimShadow combine(CusimBitOp op, bool only_moves, Word a, Word b) {
    uint64_t neutral = op == CUSIM_BITS_AND ? ~(uint64_t)0 : 0;
    uint64_t a_acts = (a.value ^ neutral) | a.undefined, b_acts = (b.value ^ neutral) | b.undefined;
    uint64_t undefined = a.undefined | b.undefined;
    if (op != CUSIM_BITS_XOR)
        undefined &= ~(a_acts & ~a.undefined) & ~(b_acts & ~b.undefined);
    uint64_t of_a = whole_bytes(a.undefined & undefined);
    uint64_t taint = (a.taint & of_a) | (b.taint & ~of_a);
    if (!only_moves)
        taint |= whole_bytes(a_acts) & whole_bytes(b_acts) & CUSIM_EACH_BYTE(CUSIM_TAINT_COMPUTED);
    CusimShadow shadow = shadow_of(taint, undefined);

    uint64_t result = op == CUSIM_BITS_AND  ? a.value & b.value
                      : op == CUSIM_BITS_OR ? a.value | b.value
                                            : a.value ^ b.value;
    shadow.taint |= surviving_marks(a, result) & ~whole_bytes(shadow.taint);
    shadow.taint |= surviving_marks(b, result) & ~whole_bytes(shadow.taint);
    return shadow;
}

static uint64_t shifted(uint64_t word, bool left, unsigned amount) {
    return amount >= 64 ? 0 : left ? word << amount : word >> amount;
}

// A byte of the result is made of a near byte of the operand, and the rest from a far one.
static CusimShadow shift(CusimBitOp op, bool only_moves, uint64_t all, Word a, Word b) {
    if (b.undefined)
        return bits_computed(b.taint, all);
    unsigned amount = b.value % 64, odd = amount % 8;
    bool left = op == CUSIM_BITS_SHIFT_LEFT;
    uint64_t undefined = shifted(a.undefined, left, amount) & all;
    if (op == CUSIM_BITS_SHIFT_SIGNED && a.undefined > all >> 1)
        return bits_computed(a.taint, undefined | (all & ~(all >> amount)));
    uint64_t of_near = whole_bytes(undefined & CUSIM_EACH_BYTE(shifted(0xff, left, odd) & 0xff));
    uint64_t taint = (shifted(a.taint, left, amount - odd) & of_near) |
                     (shifted(a.taint, left, amount - odd + 8) & ~of_near);
    if (odd && !only_moves)
        taint |= CUSIM_EACH_BYTE(CUSIM_TAINT_COMPUTED);
    CusimShadow shadow = shadow_of(taint, undefined);
    shadow.taint |= odd ? 0 : shifted(a.marks, left, amount) & all;
    return shadow;
}

// Whether a < b depends on the undefined bits. Flipping `sign` makes the order unsigned.
static bool order_is_open(Word a, Word b, uint64_t sign) {
    uint64_t left = a.value ^ sign, right = b.value ^ sign;
    return ((left & ~a.undefined) < (right | b.undefined)) !=
           ((left | a.undefined) < (right & ~b.undefined));
}

static uint64_t reversed(uint64_t bits, unsigned width) {
    uint64_t result = 0;
    for (unsigned i = 0; i < width; i++)
        result = result << 1 | (bits >> i & 1);
    return result;
}

CusimShadow cusim_check_bits(uint32_t how, uint64_t left, uint64_t left_taint, uint64_t left_known,
                             uint64_t right, uint64_t right_taint, uint64_t right_known) {
    CusimBitOp op = (CusimBitOp)(how & 0xff);
    unsigned size = how >> 8 & 0xff;
    uint64_t all = low_bytes(size);
    Word a = word_of(left, left_taint & all, left_known);
    Word b = word_of(right, right_taint & all, right_known);
    uint64_t ones = a.value & ~a.undefined, either = a.undefined | b.undefined;
    switch (op) {
    case CUSIM_BITS_AND:
    case CUSIM_BITS_OR:
    case CUSIM_BITS_XOR:
        return combine(op, how >> 16, a, b);
    case CUSIM_BITS_EQUAL:
        return bits_computed(a.taint ?: b.taint, either && !((a.value ^ b.value) & ~either));
    case CUSIM_BITS_LESS:
    case CUSIM_BITS_LESS_SIGNED:
        return bits_computed(a.taint ?: b.taint,
                             order_is_open(a, b, op == CUSIM_BITS_LESS ? 0 : all ^ all >> 1));
    case CUSIM_BITS_LOWEST:
        return bits_computed(a.taint, a.undefined & 1);
    case CUSIM_BITS_FIRST_ONE:
        return bits_computed(a.taint, a.undefined & ((ones & -ones) - 1) ? all : 0);
    case CUSIM_BITS_LEADING_ZEROS:
        return bits_computed(a.taint, a.undefined > ones ? all : 0);
    case CUSIM_BITS_REVERSE:
        return bits_computed(a.taint, reversed(a.undefined, 8 * size));
    default:
        return shift(op, how >> 16, all, a, b);
    }
}
