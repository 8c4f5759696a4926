#include "atomic.h"

#include "cusim/intrinsics.h"
#include "format.h"

#include <float.h>

typedef enum TypeKind { KIND_UNSIGNED, KIND_SIGNED, KIND_REAL, KIND_PAIR } TypeKind;

static const struct {
    unsigned size;
    TypeKind kind;
    CusimAtomicType element; // of a pair
} types[] = {
    [CUSIM_TYPE_I8] = {.size = 1, .kind = KIND_SIGNED},
    [CUSIM_TYPE_U8] = {.size = 1, .kind = KIND_UNSIGNED},
    [CUSIM_TYPE_I16] = {.size = 2, .kind = KIND_SIGNED},
    [CUSIM_TYPE_U16] = {.size = 2, .kind = KIND_UNSIGNED},
    [CUSIM_TYPE_I32] = {.size = 4, .kind = KIND_SIGNED},
    [CUSIM_TYPE_U32] = {.size = 4, .kind = KIND_UNSIGNED},
    [CUSIM_TYPE_I64] = {.size = 8, .kind = KIND_SIGNED},
    [CUSIM_TYPE_U64] = {.size = 8, .kind = KIND_UNSIGNED},
    [CUSIM_TYPE_F16] = {.size = 2, .kind = KIND_REAL},
    [CUSIM_TYPE_F16X2] = {.size = 4, .kind = KIND_PAIR, .element = CUSIM_TYPE_F16},
    [CUSIM_TYPE_F32] = {.size = 4, .kind = KIND_REAL},
    [CUSIM_TYPE_F64] = {.size = 8, .kind = KIND_REAL},
    [CUSIM_TYPE_BF16] = {.size = 2, .kind = KIND_REAL},
    [CUSIM_TYPE_BF16X2] = {.size = 4, .kind = KIND_PAIR, .element = CUSIM_TYPE_BF16},
};

unsigned atomic_type_size(CusimAtomicType type) {
    return types[type].size;
}

static uint64_t type_top_bit(CusimAtomicType type) {
    return UINT64_C(1) << (8 * types[type].size - 1);
}

static uint64_t type_mask(CusimAtomicType type) {
    return 2 * type_top_bit(type) - 1;
}

// Maps values other than NaN to unsigned numbers in the same order, with -0 below +0.
static uint64_t value_rank(CusimAtomicType type, uint64_t bits) {
    uint64_t top_bit = type_top_bit(type);
    if (types[type].kind == KIND_REAL && (bits & top_bit))
        return ~bits & type_mask(type);
    return types[type].kind == KIND_UNSIGNED ? bits : bits ^ top_bit;
}

static bool value_is_nan(CusimAtomicType type, uint64_t bits) {
    switch (type) {
    case CUSIM_TYPE_F16:
        return cusim_op_f16_isnan((uint16_t)bits);
    case CUSIM_TYPE_BF16:
        return cusim_op_bf16_isnan((uint16_t)bits);
    case CUSIM_TYPE_F32:
        return __builtin_isnan(float_from_bits(bits));
    case CUSIM_TYPE_F64:
        return __builtin_isnan(double_from_bits(bits));
    default:
        return false;
    }
}

static uint64_t value_negate(CusimAtomicType type, uint64_t bits) {
    return types[type].kind == KIND_REAL ? bits ^ type_top_bit(type) : -bits;
}

static float float_flush(float x) {
    return __builtin_fabsf(x) < FLT_MIN ? __builtin_copysignf(0, x) : x;
}

static float float_add(float a, float b, bool in_shared) {
    return in_shared ? float_settle(a + b)
                     : float_flush(float_settle(float_flush(a) + float_flush(b)));
}

static uint64_t value_add(CusimAtomicType type, bool in_shared, uint64_t a, uint64_t b) {
    switch (type) {
    case CUSIM_TYPE_F16:
        return cusim_op_f16_add((uint16_t)a, (uint16_t)b);
    case CUSIM_TYPE_BF16:
        return cusim_op_bf16_add((uint16_t)a, (uint16_t)b);
    case CUSIM_TYPE_F32:
        return float_bits(float_add(float_from_bits(a), float_from_bits(b), in_shared));
    case CUSIM_TYPE_F64:
        return double_bits(cusim_op_dadd_rn(double_from_bits(a), double_from_bits(b)));
    default:
        return (a + b) & type_mask(type);
    }
}

static uint64_t element_combine(CusimAtomicOp op, CusimAtomicType type, bool in_shared,
                                uint64_t old, uint64_t operand) {
    if (op == CUSIM_ATOMIC_ADD)
        return value_add(type, in_shared, old, operand);
    if (op == CUSIM_ATOMIC_SUB)
        return value_add(type, in_shared, old, value_negate(type, operand));

    if (value_is_nan(type, operand))
        return old;
    if (value_is_nan(type, old))
        return op == CUSIM_ATOMIC_NANMIN || op == CUSIM_ATOMIC_NANMAX ? operand : old;
    bool wants_smaller = op == CUSIM_ATOMIC_MIN || op == CUSIM_ATOMIC_NANMIN;
    return (value_rank(type, operand) < value_rank(type, old)) == wants_smaller ? operand : old;
}

static uint64_t mbarrier_settle(uint64_t state) {
    uint64_t count_mask = (UINT64_C(1) << CUSIM_MBARRIER_EXPECTED_SHIFT) - 1;
    if (state & count_mask || state >> CUSIM_MBARRIER_BYTES_SHIFT)
        return state;
    uint64_t expected = state >> CUSIM_MBARRIER_EXPECTED_SHIFT & count_mask;
    return (state ^ UINT64_C(1) << CUSIM_MBARRIER_PHASE_SHIFT) | expected;
}

uint64_t atomic_combine(CusimAtomicOp op, CusimAtomicType type, bool in_shared, uint64_t old,
                        uint64_t operand, uint64_t expected) {
    if (op == CUSIM_ATOMIC_ADD && type == CUSIM_TYPE_F32) // by far the commonest that come here
        return value_add(CUSIM_TYPE_F32, in_shared, old, operand);
    old &= type_mask(type);
    operand &= type_mask(type);
    switch (op) {
    case CUSIM_ATOMIC_LOAD:
        return old;
    case CUSIM_ATOMIC_STORE:
    case CUSIM_ATOMIC_EXCHANGE:
        return operand;
    case CUSIM_ATOMIC_COMPARE_SWAP:
        return old == (expected & type_mask(type)) ? operand : old;
    case CUSIM_ATOMIC_AND:
        return old & operand;
    case CUSIM_ATOMIC_OR:
        return old | operand;
    case CUSIM_ATOMIC_XOR:
        return old ^ operand;
    case CUSIM_ATOMIC_INC:
        return old >= operand ? 0 : old + 1;
    case CUSIM_ATOMIC_DEC:
        return old == 0 || old > operand ? operand : old - 1;
    case CUSIM_ATOMIC_COUNT_DOWN:
        return mbarrier_settle(old - operand);
    case CUSIM_ATOMIC_ADD:
    case CUSIM_ATOMIC_SUB:
    case CUSIM_ATOMIC_MIN:
    case CUSIM_ATOMIC_MAX:
    case CUSIM_ATOMIC_NANMIN:
    case CUSIM_ATOMIC_NANMAX:
        break;
    }
    if (types[type].kind != KIND_PAIR)
        return element_combine(op, type, in_shared, old, operand);
    CusimAtomicType element = types[type].element;
    return element_combine(op, element, in_shared, old & 0xffff, operand & 0xffff) |
           element_combine(op, element, in_shared, old >> 16, operand >> 16) << 16;
}
