// The lanes for which a condition holds. Getting that out of a vector takes long, and a branch
// waits for it. But most conditions compare an index with a bound, and then it is a run of lanes
// whose length takes only a subtraction.
#include "compiler/loops_form/gang.h"

typedef struct Comparison {
    Value index, bound;
    LLVMIntPredicate predicate;
} Comparison;

static LLVMIntPredicate swapped(LLVMIntPredicate predicate) {
    static const LLVMIntPredicate swaps[] = {
        [LLVMIntEQ] = LLVMIntEQ,   [LLVMIntNE] = LLVMIntNE,   [LLVMIntUGT] = LLVMIntULT,
        [LLVMIntUGE] = LLVMIntULE, [LLVMIntULT] = LLVMIntUGT, [LLVMIntULE] = LLVMIntUGE,
        [LLVMIntSGT] = LLVMIntSLT, [LLVMIntSGE] = LLVMIntSLE, [LLVMIntSLT] = LLVMIntSGT,
        [LLVMIntSLE] = LLVMIntSGE,
    };
    return swaps[predicate];
}

static bool match_comparison(const Gang *gang, Value condition, Comparison *found) {
    if (!LLVMIsAICmpInst(condition))
        return false;
    Value left = LLVMGetOperand(condition, 0), right = LLVMGetOperand(condition, 1);
    LLVMIntPredicate predicate = LLVMGetICmpPredicate(condition);
    *found = shape_of(&gang->shapes, right).step || is_uniform(&gang->shapes, left)
                 ? (Comparison){right, left, swapped(predicate)}
                 : (Comparison){left, right, predicate};
    Shape index = shape_of(&gang->shapes, found->index),
          bound = shape_of(&gang->shapes, found->bound);
    return index.kind != SHAPE_VARYING && index.step >= 0 && bound.kind != SHAPE_VARYING &&
           !bound.step;
}

// Of the lanes whose index is below the bound, or equal to it if that counts.
static Value run_below(Gang *gang, const Comparison *comparison, bool is_signed, bool or_equal) {
    Lowering *lowering = gang->lowering;
    Value first = lane_zero_of(gang, comparison->index),
          bound = lane_zero_of(gang, comparison->bound);
    Type type = LLVMTypeOf(first);
    LLVMIntPredicate below =
        is_signed ? (or_equal ? LLVMIntSLE : LLVMIntSLT) : (or_equal ? LLVMIntULE : LLVMIntULT);
    Value any = BUILD(gang, ICmp, below, first, bound), run = all_lanes(gang);
    int64_t step = shape_of(&gang->shapes, comparison->index).step;
    if (step) {
        Value room =
            BUILD(gang, Sub, BUILD(gang, Sub, bound, first), LLVMConstInt(type, !or_equal, false));
        Value last = INTRINSIC(gang, "llvm.umin", type,
                               BUILD(gang, UDiv, room, LLVMConstInt(type, (uint64_t)step, false)),
                               LLVMConstInt(type, gang->width - 1, false));
        run = BUILD(
            gang, Sub,
            BUILD(gang, Shl, ir_i32(lowering, 2), BUILD(gang, TruncOrBitCast, last, lowering->i32)),
            ir_i32(lowering, 1));
    }
    return BUILD(gang, Select, any, run, ir_i32(lowering, 0));
}

static bool compares_signed(const Comparison *comparison) {
    return comparison->predicate >= LLVMIntSGT || comparison->predicate <= LLVMIntNE;
}

static Value run_of(Gang *gang, const Comparison *comparison) {
    LLVMIntPredicate predicate = comparison->predicate;
    bool is_signed = compares_signed(comparison);
    if (predicate == LLVMIntEQ || predicate == LLVMIntNE) {
        Value below = run_below(gang, comparison, is_signed, false);
        Value equal = BUILD(gang, Xor, run_below(gang, comparison, is_signed, true), below);
        return predicate == LLVMIntEQ ? equal : BUILD(gang, Not, equal);
    }
    bool above = predicate == LLVMIntUGT || predicate == LLVMIntSGT;
    bool not_below = predicate == LLVMIntUGE || predicate == LLVMIntSGE;
    Value run = run_below(gang, comparison, is_signed,
                          above || predicate == LLVMIntULE || predicate == LLVMIntSLE);
    return above || not_below ? BUILD(gang, Not, run) : run;
}

// Whether the index rises from lane to lane, and does not wrap.
static Value is_in_order(Gang *gang, const Comparison *comparison) {
    Value guard =
        BUILD(gang, And, guard_of(gang, comparison->index), guard_of(gang, comparison->bound));
    int64_t span = shape_of(&gang->shapes, comparison->index).step * (gang->width - 1);
    if (!span || (is_small_index(comparison->index) && compares_signed(comparison)))
        return guard;
    Value first = lane_zero_of(gang, comparison->index);
    Value last = BUILD(gang, Add, first, LLVMConstInt(LLVMTypeOf(first), (uint64_t)span, false));
    return BUILD(
        gang, And,
        BUILD(gang, ICmp, compares_signed(comparison) ? LLVMIntSLT : LLVMIntULT, first, last),
        guard);
}

static Value compare_vectors(Gang *gang, const Comparison *comparison) {
    Value index = vector_of(gang, comparison->index);
    return flags_to_lanes(
        gang, BUILD(gang, ICmp, comparison->predicate, index, vector_of(gang, comparison->bound)));
}

static Value compare(Gang *gang, const Comparison *comparison) {
    Ways ways = {0};
    if (way_begin(gang, &ways, is_in_order(gang, comparison)))
        way_end(gang, &ways, BUILD(gang, Freeze, run_of(gang, comparison)));
    if (way_begin(gang, &ways, NULL))
        way_end(gang, &ways, compare_vectors(gang, comparison));
    return ways_join(gang, &ways);
}

static bool is_logical(Value condition) {
    LLVMOpcode opcode = LLVMIsAInstruction(condition) ? LLVMGetInstructionOpcode(condition) : 0;
    return opcode == LLVMAnd || opcode == LLVMOr || opcode == LLVMXor || opcode == LLVMSelect;
}

// Conditions share their parts, so the depth is bounded.
enum { DEEPEST = 6 };

static bool has_comparison(const Gang *gang, Value condition, unsigned depth) {
    Comparison comparison;
    if (is_uniform(&gang->shapes, condition) || depth > DEEPEST)
        return false;
    for (int i = 0; is_logical(condition) && i < LLVMGetNumOperands(condition); i++)
        if (has_comparison(gang, LLVMGetOperand(condition, i), depth + 1))
            return true;
    return match_comparison(gang, condition, &comparison);
}

static Value find_lanes(Gang *gang, Value condition, unsigned depth) {
    Comparison comparison;
    if (is_uniform(&gang->shapes, condition)) {
        // It may be poison where the rest of the condition makes it not matter.
        Value flag = BUILD(gang, Freeze, scalar_of(gang, condition));
        return BUILD(gang, SExt, flag, gang->lowering->i32);
    }
    if (!has_comparison(gang, condition, depth))
        return flags_to_lanes(gang, vector_of(gang, condition));
    if (match_comparison(gang, condition, &comparison))
        return compare(gang, &comparison);
    Value first = find_lanes(gang, LLVMGetOperand(condition, 0), depth + 1);
    Value second = find_lanes(gang, LLVMGetOperand(condition, 1), depth + 1);
    if (!LLVMIsASelectInst(condition))
        return BUILD(gang, BinOp, LLVMGetInstructionOpcode(condition), first, second);
    Value third = find_lanes(gang, LLVMGetOperand(condition, 2), depth + 1);
    return BUILD(gang, Or, BUILD(gang, And, first, second),
                 BUILD(gang, And, BUILD(gang, Not, first), third));
}

Value lanes_where(Gang *gang, Value condition) {
    Value lanes = find_lanes(gang, condition, 0);
    return BUILD(gang, And, gang->active, lanes);
}
