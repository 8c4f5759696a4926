// The lanes for which a condition holds. Getting that out of a vector takes long, and a branch
// waits for it. But most conditions compare an index with a bound, and then it is a run of lanes
// whose length takes only a subtraction.
#include "compiler/loops_form/widener.h"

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

static bool match_comparison(const Widener *widener, Value condition, Comparison *found) {
    if (!LLVMIsAICmpInst(condition))
        return false;
    Value left = LLVMGetOperand(condition, 0), right = LLVMGetOperand(condition, 1);
    LLVMIntPredicate predicate = LLVMGetICmpPredicate(condition);
    *found = shape_of(&widener->shapes, right).step || is_uniform(&widener->shapes, left)
                 ? (Comparison){right, left, swapped(predicate)}
                 : (Comparison){left, right, predicate};
    Shape index = shape_of(&widener->shapes, found->index),
          bound = shape_of(&widener->shapes, found->bound);
    return index.kind != SHAPE_VARYING && index.step >= 0 && bound.kind != SHAPE_VARYING &&
           !bound.step;
}

// Of the lanes whose index is below the bound, or equal to it if that counts.
static Value run_below(Widener *widener, const Comparison *comparison, bool is_signed,
                       bool or_equal) {
    Lowering *lowering = widener->lowering;
    Value first = lane_zero_of(widener, comparison->index),
          bound = lane_zero_of(widener, comparison->bound);
    Type type = LLVMTypeOf(first);
    LLVMIntPredicate below =
        is_signed ? (or_equal ? LLVMIntSLE : LLVMIntSLT) : (or_equal ? LLVMIntULE : LLVMIntULT);
    Value any = BUILD(widener, ICmp, below, first, bound), run = all_lanes(widener);
    int64_t step = shape_of(&widener->shapes, comparison->index).step;
    if (step) {
        Value room = BUILD(widener, Sub, BUILD(widener, Sub, bound, first),
                           LLVMConstInt(type, !or_equal, false));
        Value last =
            INTRINSIC(widener, "llvm.umin", type,
                      BUILD(widener, UDiv, room, LLVMConstInt(type, (uint64_t)step, false)),
                      LLVMConstInt(type, widener->width - 1, false));
        run = BUILD(widener, Sub,
                    BUILD(widener, Shl, ir_i32(lowering, 2),
                          BUILD(widener, TruncOrBitCast, last, lowering->i32)),
                    ir_i32(lowering, 1));
    }
    return BUILD(widener, Select, any, run, ir_i32(lowering, 0));
}

static bool compares_signed(const Comparison *comparison) {
    return comparison->predicate >= LLVMIntSGT || comparison->predicate <= LLVMIntNE;
}

static Value run_of(Widener *widener, const Comparison *comparison) {
    LLVMIntPredicate predicate = comparison->predicate;
    bool is_signed = compares_signed(comparison);
    if (predicate == LLVMIntEQ || predicate == LLVMIntNE) {
        Value below = run_below(widener, comparison, is_signed, false);
        Value equal = BUILD(widener, Xor, run_below(widener, comparison, is_signed, true), below);
        return predicate == LLVMIntEQ ? equal : BUILD(widener, Not, equal);
    }
    bool above = predicate == LLVMIntUGT || predicate == LLVMIntSGT;
    bool not_below = predicate == LLVMIntUGE || predicate == LLVMIntSGE;
    Value run = run_below(widener, comparison, is_signed,
                          above || predicate == LLVMIntULE || predicate == LLVMIntSLE);
    return above || not_below ? BUILD(widener, Not, run) : run;
}

// Whether the index rises from lane to lane, and does not wrap.
static Value is_in_order(Widener *widener, const Comparison *comparison) {
    Value guard = BUILD(widener, And, guard_of(widener, comparison->index),
                        guard_of(widener, comparison->bound));
    int64_t span = shape_of(&widener->shapes, comparison->index).step * (widener->width - 1);
    if (extends_as_one(&widener->shapes, comparison->index))
        return guard;
    Value first = lane_zero_of(widener, comparison->index);
    Value last = BUILD(widener, Add, first, LLVMConstInt(LLVMTypeOf(first), (uint64_t)span, false));
    return BUILD(
        widener, And,
        BUILD(widener, ICmp, compares_signed(comparison) ? LLVMIntSLT : LLVMIntULT, first, last),
        guard);
}

static Value compare_vectors(Widener *widener, const Comparison *comparison) {
    Value index = vector_of(widener, comparison->index);
    return flags_to_lanes(widener, BUILD(widener, ICmp, comparison->predicate, index,
                                         vector_of(widener, comparison->bound)));
}

static Value compare(Widener *widener, const Comparison *comparison) {
    Ways ways = {0};
    if (way_begin(widener, &ways, is_in_order(widener, comparison)))
        way_end(widener, &ways, BUILD(widener, Freeze, run_of(widener, comparison)));
    if (way_begin(widener, &ways, NULL))
        way_end(widener, &ways, compare_vectors(widener, comparison));
    return ways_join(widener, &ways);
}

static bool is_logical(Value condition) {
    LLVMOpcode opcode = LLVMIsAInstruction(condition) ? LLVMGetInstructionOpcode(condition) : 0;
    return opcode == LLVMAnd || opcode == LLVMOr || opcode == LLVMXor || opcode == LLVMSelect;
}

// Conditions share their parts, so the depth is bounded.
enum { DEEPEST = 6 };

static bool has_comparison(const Widener *widener, Value condition, unsigned depth) {
    Comparison comparison;
    if (is_uniform(&widener->shapes, condition) || depth > DEEPEST)
        return false;
    for (int i = 0; is_logical(condition) && i < LLVMGetNumOperands(condition); i++)
        if (has_comparison(widener, LLVMGetOperand(condition, i), depth + 1))
            return true;
    return match_comparison(widener, condition, &comparison);
}

static Value find_lanes(Widener *widener, Value condition, unsigned depth) {
    Comparison comparison;
    if (is_uniform(&widener->shapes, condition)) {
        // It may be poison where the rest of the condition makes it not matter.
        Value flag = BUILD(widener, Freeze, scalar_of(widener, condition));
        return BUILD(widener, SExt, flag, widener->lowering->i32);
    }
    if (!has_comparison(widener, condition, depth))
        return flags_to_lanes(widener, vector_of(widener, condition));
    if (match_comparison(widener, condition, &comparison))
        return compare(widener, &comparison);
    Value first = find_lanes(widener, LLVMGetOperand(condition, 0), depth + 1);
    Value second = find_lanes(widener, LLVMGetOperand(condition, 1), depth + 1);
    if (!LLVMIsASelectInst(condition))
        return BUILD(widener, BinOp, LLVMGetInstructionOpcode(condition), first, second);
    Value third = find_lanes(widener, LLVMGetOperand(condition, 2), depth + 1);
    return BUILD(widener, Or, BUILD(widener, And, first, second),
                 BUILD(widener, And, BUILD(widener, Not, first), third));
}

// ---- Conditions that come out the same in all lanes ----

// LLVM's builder folds only where both are constants.
static Value both(Widener *widener, Value a, Value b) {
    return LLVMIsNull(a) ? a : LLVMIsNull(b) ? b : BUILD(widener, And, a, b);
}

static Value either(Widener *widener, Value a, Value b) {
    return LLVMIsNull(a) ? b : LLVMIsNull(b) ? a : BUILD(widener, Or, a, b);
}

static Value ends_agree(Widener *widener, const Comparison *comparison, bool outcome) {
    LLVMIntPredicate predicate = comparison->predicate;
    int64_t span = shape_of(&widener->shapes, comparison->index).step * (widener->width - 1);
    Value first = lane_zero_of(widener, comparison->index),
          bound = lane_zero_of(widener, comparison->bound);
    Value extent = LLVMConstInt(LLVMTypeOf(first), (uint64_t)span, false), holds;
    if (span && predicate <= LLVMIntNE) {
        if (outcome == (predicate == LLVMIntEQ))
            return LLVMConstNull(widener->lowering->i1);
        holds = BUILD(widener, ICmp, LLVMIntUGT, BUILD(widener, Sub, bound, first), extent);
    } else {
        bool is_below = predicate == LLVMIntULT || predicate == LLVMIntULE ||
                        predicate == LLVMIntSLT || predicate == LLVMIntSLE;
        Value end = is_below == outcome ? BUILD(widener, Add, first, extent) : first;
        holds = BUILD(widener, ICmp, predicate, end, bound);
        holds = outcome ? holds : BUILD(widener, Not, holds);
    }
    return BUILD(widener, Freeze, BUILD(widener, And, is_in_order(widener, comparison), holds));
}

static Value find_agreement(Widener *widener, Value condition, bool outcome, unsigned depth) {
    Comparison comparison;
    if (is_uniform(&widener->shapes, condition)) {
        Value flag = scalar_of(widener, condition);
        flag = LLVMIsAConstantInt(flag) ? flag : BUILD(widener, Freeze, flag);
        return outcome ? flag : BUILD(widener, Not, flag);
    }
    if (!has_comparison(widener, condition, depth))
        return LLVMConstNull(widener->lowering->i1);
    if (match_comparison(widener, condition, &comparison))
        return ends_agree(widener, &comparison, outcome);
    LLVMOpcode opcode = LLVMGetInstructionOpcode(condition);
    Value left = LLVMGetOperand(condition, 0), right = LLVMGetOperand(condition, 1);
    if (opcode == LLVMXor)
        return LLVMIsAConstantInt(right)
                   ? find_agreement(widener, left, outcome == (bool)LLVMIsNull(right), depth + 1)
                   : LLVMConstNull(widener->lowering->i1);
    // A select of a constant is a logical `and` or `or`.
    if (opcode == LLVMSelect) {
        Value otherwise = LLVMGetOperand(condition, 2);
        opcode = LLVMIsNull(otherwise) ? LLVMAnd : LLVMOr;
        if (opcode == LLVMOr && right != LLVMConstAllOnes(widener->lowering->i1))
            return LLVMConstNull(widener->lowering->i1);
        right = opcode == LLVMOr ? otherwise : right;
    }
    left = find_agreement(widener, left, outcome, depth + 1);
    right = find_agreement(widener, right, outcome, depth + 1);
    return outcome == (opcode == LLVMAnd) ? both(widener, left, right)
                                          : either(widener, left, right);
}

Value surely_all(Widener *widener, Value condition, bool outcome) {
    return find_agreement(widener, condition, outcome, 0);
}

Value lanes_where(Widener *widener, Value condition) {
    Value lanes = find_lanes(widener, condition, 0);
    return BUILD(widener, And, widener->active, lanes);
}
