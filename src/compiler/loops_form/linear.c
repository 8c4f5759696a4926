// The bases and guards of linear and likely values, by the rules of shapes.c.
//
// A base is what lane 0 would have. That lane may be inactive, so a base can be any number at all,
// and nothing computed from one may trap or be poison.
#include "compiler/loops_form/widener.h"

typedef struct Line {
    Widener *widener;
    Value old, base, guard;
} Line;

static void require(Line *line, Value condition) {
    bool is_true = LLVMIsAConstantInt(condition) && !LLVMIsNull(condition);
    if (!line->guard || (LLVMIsAConstantInt(line->guard) && !LLVMIsNull(line->guard)))
        line->guard = condition;
    else if (!is_true)
        line->guard = BUILD(line->widener, And, line->guard, condition);
}

static Value operand_base(Line *line, Value operand) {
    require(line, guard_of(line->widener, operand));
    return lane_zero_of(line->widener, operand);
}

// From lane 0 to the last.
static Value span_of(const Widener *widener, Value operand, Type type) {
    int64_t span = shape_of(&widener->shapes, operand).step * (widener->width - 1);
    return LLVMConstInt(type, (uint64_t)span, true);
}

static void add_index(void *context, Value index, int64_t scale) {
    Line *line = context;
    Widener *widener = line->widener;
    Value base = operand_base(line, index_in(&widener->shapes, line->old, index));
    Value wide = BUILD(widener, IntCast2, base, widener->lowering->i64, true);
    line->base = BUILD(widener, Add, line->base,
                       BUILD(widener, Mul, wide, ir_i64(widener->lowering, (uint64_t)scale)));
}

// Lane 0 may be inactive and have overflowed, so the arithmetic is done again in the wider type.
static Value extend_terms(Line *line, Value narrow, Type type, bool is_signed) {
    Widener *widener = line->widener;
    if (extends_as_one(&widener->shapes, narrow))
        return BUILD(widener, IntCast2, operand_base(line, narrow), type, is_signed);
    Value left = extend_terms(line, LLVMGetOperand(narrow, 0), type, is_signed);
    Value right = extend_terms(line, LLVMGetOperand(narrow, 1), type, is_signed);
    return BUILD(widener, BinOp, is_addition(narrow) ? LLVMAdd : LLVMGetInstructionOpcode(narrow),
                 left, right);
}

static Value extend(Line *line, Value old) {
    Widener *widener = line->widener;
    Value narrow = LLVMGetOperand(old, 0);
    bool is_signed;
    if (extends_exactly(&widener->shapes, old, &is_signed))
        return extend_terms(line, narrow, LLVMTypeOf(old), is_signed);
    Value base = operand_base(line, narrow);
    int64_t step = shape_of(&widener->shapes, narrow).step;
    is_signed = LLVMIsASExtInst(old) || LLVMGetNNeg(old);
    int64_t end =
        step > 0 ? (is_signed ? (int64_t)INT32_MAX : UINT32_MAX) : (is_signed ? INT32_MIN : 0);
    LLVMIntPredicate within =
        step > 0 ? (is_signed ? LLVMIntSLE : LLVMIntULE) : (is_signed ? LLVMIntSGE : LLVMIntUGE);
    require(line, BUILD(widener, ICmp, within, base,
                        ir_i32(widener->lowering, (uint32_t)(end - step * (widener->width - 1)))));
    return BUILD(widener, IntCast2, base, LLVMTypeOf(old), is_signed);
}

// Bits above the highest of these are the same in every lane.
static Value changing_bits(Widener *widener, Value index, Value base) {
    return BUILD(widener, Xor, base,
                 BUILD(widener, Add, base, span_of(widener, index, LLVMTypeOf(base))));
}

static Value combine_bits(Line *line, Value old, Value index, Value by) {
    Widener *widener = line->widener;
    LLVMOpcode opcode = LLVMGetInstructionOpcode(old);
    Value base = operand_base(line, index),
          bits = BUILD(widener, Freeze, lane_zero_of(widener, by));
    if (shape_of(&widener->shapes, index).step) {
        // These must all lie above the bits that change.
        bool keeps_ones = opcode == LLVMAnd && shape_of(&widener->shapes, old).step;
        Value acting = keeps_ones ? BUILD(widener, Not, bits) : bits;
        Value below = BUILD(widener, And, BUILD(widener, Not, acting),
                            BUILD(widener, Add, acting, LLVMConstAllOnes(LLVMTypeOf(acting))));
        require(line, BUILD(widener, ICmp, LLVMIntULE, changing_bits(widener, index, base), below));
    }
    return BUILD(widener, BinOp, opcode, base, bits);
}

static Value shift_right(Line *line, Value old, Value index, Value by) {
    Widener *widener = line->widener;
    Value base = operand_base(line, index), amount = lane_zero_of(widener, by);
    require(line, BUILD(widener, IsNull,
                        BUILD(widener, Freeze,
                              BUILD(widener, LShr, changing_bits(widener, index, base), amount))));
    return BUILD(widener, Freeze,
                 BUILD(widener, BinOp, LLVMGetInstructionOpcode(old), base, amount));
}

// Every lane has one quotient if the last one's remainder is still below the divisor.
static Value divide(Line *line, Value old, Value index, Value by) {
    Widener *widener = line->widener;
    Value base = operand_base(line, index), divisor = lane_zero_of(widener, by);
    Type type = LLVMTypeOf(base);
    Value last = BUILD(widener, Add, base, span_of(widener, index, type)),
          zero = LLVMConstNull(type);
    Value signs = BUILD(widener, Or, BUILD(widener, Or, base, last), divisor);
    require(line, BUILD(widener, ICmp, LLVMIntSGE, signs, zero));
    Value quotient = BUILD(widener, UDiv, base, divisor);
    Value remainder = BUILD(widener, Sub, base, BUILD(widener, Mul, quotient, divisor));
    require(line, BUILD(widener, ICmp, LLVMIntULT,
                        BUILD(widener, Add, remainder, span_of(widener, index, type)), divisor));
    LLVMOpcode opcode = LLVMGetInstructionOpcode(old);
    return opcode == LLVMUDiv || opcode == LLVMSDiv ? quotient : remainder;
}

static bool is_division(LLVMOpcode opcode) {
    return opcode == LLVMUDiv || opcode == LLVMSDiv || opcode == LLVMURem || opcode == LLVMSRem;
}

static Value combine(Line *line, Value old) {
    Widener *widener = line->widener;
    LLVMOpcode opcode = is_addition(old) ? LLVMAdd : LLVMGetInstructionOpcode(old);
    Value left = LLVMGetOperand(old, 0), right = LLVMGetOperand(old, 1);
    if (opcode == LLVMAnd || opcode == LLVMOr || opcode == LLVMXor)
        return is_uniform(&widener->shapes, left) ? combine_bits(line, old, right, left)
                                                  : combine_bits(line, old, left, right);
    if (opcode == LLVMLShr || opcode == LLVMAShr)
        return shift_right(line, old, left, right);
    if (is_division(opcode))
        return divide(line, old, left, right);
    Value first = operand_base(line, left);
    Value base = BUILD(widener, BinOp, opcode, first, operand_base(line, right));
    return opcode == LLVMShl && !LLVMIsAConstantInt(right) ? BUILD(widener, Freeze, base) : base;
}

// Python adds an array's length to an index that is negative, which few are.
static bool wraps_index(const Widener *widener, Value select) {
    Value test = LLVMIsAICmpInst(LLVMGetOperand(select, 0));
    return test && LLVMGetICmpPredicate(test) == LLVMIntSLT &&
           LLVMIsNull(LLVMGetOperand(test, 1)) &&
           LLVMTypeOf(LLVMGetOperand(test, 0)) == widener->lowering->i64 &&
           shape_of(&widener->shapes, LLVMGetOperand(test, 0)).step > 0 &&
           shape_of(&widener->shapes, select).step ==
               shape_of(&widener->shapes, LLVMGetOperand(select, SELECT_FALSE)).step;
}

// None is if that of the first active lane is not, nor that of the gang's last.
static Value leave_unwrapped(Line *line, Value select) {
    Widener *widener = line->widener;
    Lowering *lowering = widener->lowering;
    Value index = LLVMGetOperand(LLVMGetOperand(select, 0), 0), base = operand_base(line, index);
    Value lane = INTRINSIC(widener, "llvm.cttz", lowering->i32, widener->active,
                           LLVMConstAllOnes(lowering->i1));
    Value skipped = BUILD(widener, Mul, BUILD(widener, ZExt, lane, lowering->i64),
                          ir_i64(lowering, (uint64_t)shape_of(&widener->shapes, index).step));
    Value signs = BUILD(widener, Or, BUILD(widener, Add, base, skipped),
                        BUILD(widener, Add, base, span_of(widener, index, lowering->i64)));
    require(line, BUILD(widener, ICmp, LLVMIntSGE, signs, ir_i64(lowering, 0)));
    return operand_base(line, LLVMGetOperand(select, SELECT_FALSE));
}

static Value choose(Line *line, Value select) {
    Widener *widener = line->widener;
    if (wraps_index(widener, select))
        return leave_unwrapped(line, select);
    Value condition = LLVMGetOperand(select, 0), all_true, all_false;
    if (is_uniform(&widener->shapes, condition)) {
        all_true = scalar_of(widener, condition);
        all_false = BUILD(widener, Not, all_true);
    } else {
        Value lanes = lanes_where(widener, condition);
        all_true = BUILD(widener, ICmp, LLVMIntEQ, lanes, widener->active);
        all_false = BUILD(widener, IsNull, lanes);
    }
    Value yes = LLVMGetOperand(select, SELECT_TRUE), no = LLVMGetOperand(select, SELECT_FALSE);
    if (shape_of(&widener->shapes, yes).step != shape_of(&widener->shapes, no).step) {
        bool expects_true = likely_arm(&widener->shapes, select) == SELECT_TRUE;
        require(line, expects_true ? all_true : all_false);
        return operand_base(line, expects_true ? yes : no);
    }
    require(line, BUILD(widener, Or, all_true, all_false));
    require(line, BUILD(widener, Select, all_true, guard_of(widener, yes), guard_of(widener, no)));
    return BUILD(widener, Select, all_true, lane_zero_of(widener, yes), lane_zero_of(widener, no));
}

// No lane is clamped if neither end of the gang is, and the index does not wrap between them.
static Value clamp(Line *line, Value call) {
    Widener *widener = line->widener;
    unsigned stepping = shape_of(&widener->shapes, LLVMGetOperand(call, 1)).step != 0;
    Value index = LLVMGetOperand(call, stepping), function = ir_callee(call);
    Value first = operand_base(line, index),
          bound = operand_base(line, LLVMGetOperand(call, !stepping));
    Value last = BUILD(widener, Add, first, span_of(widener, index, LLVMTypeOf(first)));
    Type type = LLVMGlobalGetValueType(function);
    Value base = BUILD(widener, Call2, type, function, ((Value[]){first, bound}), 2);
    int64_t step = shape_of(&widener->shapes, index).step;
    if (!step)
        return base;
    Value end = BUILD(widener, Call2, type, function, ((Value[]){last, bound}), 2);
    require(line, BUILD(widener, ICmp, LLVMIntEQ, base, first));
    require(line, BUILD(widener, ICmp, LLVMIntEQ, end, last));
    require(line, BUILD(widener, ICmp, ir_name_starts(function, "llvm.s") ? LLVMIntSLT : LLVMIntULT,
                        step > 0 ? first : last, step > 0 ? last : first));
    return first;
}

static Value find_base(Line *line, Value old) {
    Widener *widener = line->widener;
    if (ir_calls(old, "cusim_abi_lane"))
        return ir_i32(widener->lowering, 0);
    if (LLVMIsACallInst(old))
        return clamp(line, old);
    if (LLVMIsABinaryOperator(old))
        return combine(line, old);
    if (LLVMIsASelectInst(old))
        return choose(line, old);
    if (LLVMIsASExtInst(old) || LLVMIsAZExtInst(old))
        return extend(line, old);
    line->base = operand_base(line, LLVMGetOperand(old, 0));
    if (LLVMIsAFreezeInst(old)) {
        line->guard = BUILD(widener, Freeze, line->guard);
        return BUILD(widener, Freeze, line->base);
    }
    if (!LLVMIsAGetElementPtrInst(old))
        return BUILD(widener, TruncOrBitCast, line->base, type_of_part(widener, old, PART_SCALAR));
    int64_t offset = offset_visit(widener->lowering, old, add_index, line);
    return BUILD(widener, Add, line->base, ir_i64(widener->lowering, (uint64_t)offset));
}

// They cost too much to be recomputed at each use.
static void define_quotients(Widener *widener, Value old, Value guard) {
    Ways ways = {0};
    if (way_begin(widener, &ways, guard))
        way_end(widener, &ways, line_of(widener, old));
    if (way_begin(widener, &ways, NULL)) {
        widen_operation(widener, old);
        way_end(widener, &ways, vector_of(widener, old));
    }
    value_define(widener, old, PART_VECTOR, ways_join(widener, &ways));
}

void widen_linear(Widener *widener, Value old) {
    Line line = {.widener = widener, .old = old};
    value_define(widener, old, PART_SCALAR, find_base(&line, old));
    value_define(widener, old, PART_GUARD, line.guard);
    if (is_division(LLVMGetInstructionOpcode(old)))
        define_quotients(widener, old, line.guard);
}
