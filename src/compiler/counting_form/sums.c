// Takes addresses apart further than LLVM may, since ptxas computes shared ones in 32 bits. A wrong
// guess here changes a count, and never what the program does.
#include "compiler/counting_form/counter.h"

#include "compiler/threads/localize.h"

typedef struct Adder {
    const Counter *counter;
    Sum sum;
    int64_t scale; // of the offset being taken apart
    unsigned steps;
    bool is_too_complex;
} Adder;

static int64_t times(int64_t a, int64_t b) {
    return (int64_t)((uint64_t)a * (uint64_t)b);
}

static void add_constant(Adder *adder, int64_t constant, int64_t scale) {
    adder->sum.constant = (int64_t)((uint64_t)adder->sum.constant + times(constant, scale));
}

static void add_term(Adder *adder, Term term) {
    Sum *sum = &adder->sum;
    for (Term *known = sum->terms; known < sum->terms + sum->count; known++) {
        if (known->value != term.value || known->mask != term.mask)
            continue;
        known->scale = (int64_t)((uint64_t)known->scale + term.scale);
        if (!known->scale)
            *known = sum->terms[--sum->count];
        return;
    }
    if (sum->count < MOST_TERMS)
        sum->terms[sum->count++] = term;
    else
        adder->is_too_complex = true;
}

// Of a call of cusim_abi_shared; -1 if that is not known.
static int64_t gpu_offset_of(const CountedKernel *kernel, Value pointer) {
    if (!kernel)
        return -1;
    SharedLayout layout = {0};
    SharedPlace place;
    FOR_EACH_ITEM(Value, site, kernel->shared_sites) {
        if (!shared_site_place(&layout, site, &place))
            break;
        if (site == LLVMGetOperand(pointer, 0))
            return (int64_t)place.gpu_offset;
    }
    return -1;
}

static void add_value(Adder *adder, Value value, int64_t scale);

static void add_index(void *context, Value index, int64_t scale) {
    Adder *adder = context;
    int64_t outer = adder->scale;
    add_value(adder, index, times(outer, scale));
    adder->scale = outer;
}

static bool is_small_constant(Value value) {
    return LLVMIsAConstantInt(value) && LLVMGetIntTypeWidth(LLVMTypeOf(value)) <= 64;
}

static bool keeps_number(const Lowering *lowering, Value value) {
    return LLVMIsAAddrSpaceCastInst(value) || LLVMIsAPtrToIntInst(value) ||
           LLVMIsAIntToPtrInst(value) || LLVMIsAFreezeInst(value) || LLVMIsASExtInst(value) ||
           LLVMIsAZExtInst(value) ||
           (LLVMIsATruncInst(value) && LLVMTypeOf(value) == lowering->i32);
}

// False if it is a term of its own.
static bool add_operation(Adder *adder, Value value, int64_t scale) {
    LLVMOpcode opcode = LLVMGetInstructionOpcode(value);
    Value left = LLVMGetOperand(value, 0), right = LLVMGetOperand(value, 1);
    if (opcode == LLVMAdd || opcode == LLVMSub || (opcode == LLVMOr && LLVMGetIsDisjoint(value))) {
        add_value(adder, left, scale);
        add_value(adder, right, opcode == LLVMSub ? times(scale, -1) : scale);
        return true;
    }
    if (!is_small_constant(right))
        return false;
    int64_t constant = LLVMConstIntGetSExtValue(right);
    if (opcode == LLVMMul || opcode == LLVMShl) {
        add_value(adder, left,
                  times(scale, opcode == LLVMMul ? constant : (int64_t)(1ULL << (constant & 63))));
    } else if (opcode == LLVMAnd && constant == UINT32_MAX) {
        add_value(adder, left, scale);
    } else if (opcode == LLVMAnd) {
        add_term(adder, (Term){left, (uint64_t)constant, scale});
    } else if (opcode == LLVMOr) { // as LLVM writes (i & ~3) + 3
        add_term(adder, (Term){left, ~(uint64_t)constant, scale});
        add_constant(adder, constant, scale);
    } else {
        return false;
    }
    return true;
}

static void add_value(Adder *adder, Value value, int64_t scale) {
    enum { MOST_STEPS = 400 };
    adder->is_too_complex |= ++adder->steps > MOST_STEPS;
    if (adder->is_too_complex)
        return;
    if (is_small_constant(value)) {
        add_constant(adder, LLVMConstIntGetSExtValue(value), scale);
    } else if (ir_is_offset(value)) {
        adder->scale = scale;
        add_constant(adder, offset_visit(adder->counter->lowering, value, add_index, adder), scale);
        add_value(adder, LLVMGetOperand(value, 0), scale);
    } else if (keeps_number(adder->counter->lowering, value)) {
        add_value(adder, LLVMGetOperand(value, 0), scale);
    } else if (!LLVMIsABinaryOperator(value) || !add_operation(adder, value, scale)) {
        add_term(adder, (Term){value, UINT64_MAX, scale});
    }
}

Sum sum_of(const Counter *counter, Value value) {
    Adder adder = {.counter = counter};
    add_value(&adder, value, 1);
    return adder.is_too_complex ? (Sum){0, 1, {{value, UINT64_MAX, 1}}} : adder.sum;
}

bool sums_have_same_terms(const Sum *a, const Sum *b) {
    unsigned matches = 0;
    for (const Term *x = a->terms; a->count == b->count && x < a->terms + a->count; x++)
        for (const Term *y = b->terms; y < b->terms + b->count; y++)
            matches += x->value == y->value && x->mask == y->mask && x->scale == y->scale;
    return matches == a->count && matches == b->count;
}

// ---- Alignment ----

typedef struct Search {
    const Counter *counter;
    Map joins; // met so far, and taken to be aligned until one of their inputs is not
    unsigned steps;
} Search;

static uint64_t lowest_bit(uint64_t bits) {
    bits |= WIDEST_ACCESS;
    return bits & -bits;
}

static uint64_t factor_of_terms(Search *search, const Sum *sum);

static uint64_t factor_of(Search *search, Value value) {
    Sum sum = sum_of(search->counter, value);
    return lowest_bit(factor_of_terms(search, &sum) | (uint64_t)sum.constant);
}

static uint64_t factor_of_leaf(Search *search, Value value) {
    enum { MOST_STEPS = 100 };
    if (is_small_constant(value))
        return lowest_bit(LLVMConstIntGetZExtValue(value));
    if (ir_calls(value, "cusim_abi_shared"))
        return lowest_bit((uint64_t)gpu_offset_of(search->counter->kernel, value));
    if (ir_calls(value, "cusim_abi_dynamic_shared") || ir_calls(value, "cusim_abi_shared_origin"))
        return WIDEST_ACCESS;
    if (++search->steps > MOST_STEPS)
        return 1;
    LLVMOpcode opcode = LLVMGetInstructionOpcode(value);
    if (opcode == LLVMShl)
        return factor_of(search, LLVMGetOperand(value, 0));
    if (opcode == LLVMMul || opcode == LLVMAnd) {
        uint64_t a = factor_of(search, LLVMGetOperand(value, 0)),
                 b = factor_of(search, LLVMGetOperand(value, 1));
        return lowest_bit(opcode == LLVMMul ? a * b : a > b ? a : b);
    }
    if (opcode != LLVMPHI && opcode != LLVMSelect && opcode != LLVMXor && opcode != LLVMOr)
        return 1;
    if (opcode == LLVMPHI && map_get(&search->joins, value))
        return WIDEST_ACCESS;
    map_put(&search->joins, value, value);
    uint64_t factors = 0;
    for (int i = opcode == LLVMSelect; i < LLVMGetNumOperands(value); i++)
        factors |= factor_of(search, LLVMGetOperand(value, i));
    map_put(&search->joins, value, NULL);
    return lowest_bit(factors);
}

static uint64_t factor_of_terms(Search *search, const Sum *sum) {
    uint64_t factors = 0;
    for (const Term *term = sum->terms; term < sum->terms + sum->count; term++) {
        uint64_t factor = lowest_bit(term->mask), scale = lowest_bit((uint64_t)term->scale);
        uint64_t own = factor * scale < WIDEST_ACCESS ? factor_of_leaf(search, term->value) : 1;
        factors |= scale * (own > factor ? own : factor);
    }
    return lowest_bit(factors);
}

uint64_t sum_alignment(const Counter *counter, const Sum *sum) {
    Search search = {.counter = counter};
    uint64_t factor = factor_of_terms(&search, sum);
    map_free(&search.joins);
    return factor;
}
