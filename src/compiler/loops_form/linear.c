// The bases and guards of linear and likely values, by the rules of shapes.c.
//
// A base is what lane 0 would have. That lane may be inactive, so a base can be any number at all,
// and nothing computed from one may trap or be poison.
#include "compiler/loops_form/gang.h"

typedef struct Line {
    Gang *gang;
    Value base, guard;
} Line;

static void require(Line *line, Value condition) {
    bool is_true = LLVMIsAConstantInt(condition) && !LLVMIsNull(condition);
    if (!line->guard || (LLVMIsAConstantInt(line->guard) && !LLVMIsNull(line->guard)))
        line->guard = condition;
    else if (!is_true)
        line->guard = BUILD(line->gang, And, line->guard, condition);
}

static Value operand_base(Line *line, Value operand) {
    require(line, guard_of(line->gang, operand));
    return lane_zero_of(line->gang, operand);
}

// From lane 0 to the last.
static Value span_of(const Gang *gang, Value operand, Type type) {
    int64_t span = shape_of(&gang->shapes, operand).step * (gang->width - 1);
    return LLVMConstInt(type, (uint64_t)span, true);
}

static void add_index(void *context, Value index, int64_t scale) {
    Line *line = context;
    Gang *gang = line->gang;
    Value wide = BUILD(gang, IntCast2, operand_base(line, index), gang->lowering->i64, true);
    line->base = BUILD(gang, Add, line->base,
                       BUILD(gang, Mul, wide, ir_i64(gang->lowering, (uint64_t)scale)));
}

static Value extend(Line *line, Value old) {
    Gang *gang = line->gang;
    Value narrow = LLVMGetOperand(old, 0), base = operand_base(line, narrow);
    int64_t step = shape_of(&gang->shapes, narrow).step;
    bool is_signed = LLVMIsASExtInst(old) || LLVMGetNNeg(old) || is_small_index(narrow);
    if (step && !is_small_index(narrow)) {
        int64_t end =
            step > 0 ? (is_signed ? (int64_t)INT32_MAX : UINT32_MAX) : (is_signed ? INT32_MIN : 0);
        LLVMIntPredicate within = step > 0 ? (is_signed ? LLVMIntSLE : LLVMIntULE)
                                           : (is_signed ? LLVMIntSGE : LLVMIntUGE);
        require(line, BUILD(gang, ICmp, within, base,
                            ir_i32(gang->lowering, (uint32_t)(end - step * (gang->width - 1)))));
    }
    return BUILD(gang, IntCast2, base, LLVMTypeOf(old), is_signed);
}

// Bits above the highest of these are the same in every lane.
static Value changing_bits(Gang *gang, Value index, Value base) {
    return BUILD(gang, Xor, base, BUILD(gang, Add, base, span_of(gang, index, LLVMTypeOf(base))));
}

static Value combine_bits(Line *line, Value old, Value index, Value by) {
    Gang *gang = line->gang;
    LLVMOpcode opcode = LLVMGetInstructionOpcode(old);
    Value base = operand_base(line, index), bits = BUILD(gang, Freeze, lane_zero_of(gang, by));
    if (shape_of(&gang->shapes, index).step) {
        // These must all lie above the bits that change.
        bool keeps_ones = opcode == LLVMAnd && shape_of(&gang->shapes, old).step;
        Value acting = keeps_ones ? BUILD(gang, Not, bits) : bits;
        Value below = BUILD(gang, And, BUILD(gang, Not, acting),
                            BUILD(gang, Add, acting, LLVMConstAllOnes(LLVMTypeOf(acting))));
        require(line, BUILD(gang, ICmp, LLVMIntULE, changing_bits(gang, index, base), below));
    }
    return BUILD(gang, BinOp, opcode, base, bits);
}

static Value shift_right(Line *line, Value old, Value index, Value by) {
    Gang *gang = line->gang;
    Value base = operand_base(line, index), amount = lane_zero_of(gang, by);
    require(line, BUILD(gang, IsNull,
                        BUILD(gang, Freeze,
                              BUILD(gang, LShr, changing_bits(gang, index, base), amount))));
    return BUILD(gang, Freeze, BUILD(gang, BinOp, LLVMGetInstructionOpcode(old), base, amount));
}

// Every lane has one quotient if the last one's remainder is still below the divisor.
static Value divide(Line *line, Value old, Value index, Value by) {
    Gang *gang = line->gang;
    Value base = operand_base(line, index), divisor = lane_zero_of(gang, by);
    Type type = LLVMTypeOf(base);
    Value last = BUILD(gang, Add, base, span_of(gang, index, type)), zero = LLVMConstNull(type);
    Value signs = BUILD(gang, Or, BUILD(gang, Or, base, last), divisor);
    require(line, BUILD(gang, ICmp, LLVMIntSGE, signs, zero));
    Value quotient = BUILD(gang, UDiv, base, divisor);
    Value remainder = BUILD(gang, Sub, base, BUILD(gang, Mul, quotient, divisor));
    require(line, BUILD(gang, ICmp, LLVMIntULT,
                        BUILD(gang, Add, remainder, span_of(gang, index, type)), divisor));
    LLVMOpcode opcode = LLVMGetInstructionOpcode(old);
    return opcode == LLVMUDiv || opcode == LLVMSDiv ? quotient : remainder;
}

static bool is_division(LLVMOpcode opcode) {
    return opcode == LLVMUDiv || opcode == LLVMSDiv || opcode == LLVMURem || opcode == LLVMSRem;
}

static Value combine(Line *line, Value old) {
    Gang *gang = line->gang;
    LLVMOpcode opcode = is_addition(old) ? LLVMAdd : LLVMGetInstructionOpcode(old);
    Value left = LLVMGetOperand(old, 0), right = LLVMGetOperand(old, 1);
    if (opcode == LLVMAnd || opcode == LLVMOr || opcode == LLVMXor)
        return is_uniform(&gang->shapes, left) ? combine_bits(line, old, right, left)
                                               : combine_bits(line, old, left, right);
    if (opcode == LLVMLShr || opcode == LLVMAShr)
        return shift_right(line, old, left, right);
    if (is_division(opcode))
        return divide(line, old, left, right);
    Value first = operand_base(line, left);
    Value base = BUILD(gang, BinOp, opcode, first, operand_base(line, right));
    return opcode == LLVMShl && !LLVMIsAConstantInt(right) ? BUILD(gang, Freeze, base) : base;
}

static Value choose(Line *line, Value select) {
    Gang *gang = line->gang;
    Value condition = LLVMGetOperand(select, 0), all_true, all_false;
    if (is_uniform(&gang->shapes, condition)) {
        all_true = scalar_of(gang, condition);
        all_false = BUILD(gang, Not, all_true);
    } else {
        Value lanes = lanes_where(gang, condition);
        all_true = BUILD(gang, ICmp, LLVMIntEQ, lanes, gang->active);
        all_false = BUILD(gang, IsNull, lanes);
    }
    Value yes = LLVMGetOperand(select, SELECT_TRUE), no = LLVMGetOperand(select, SELECT_FALSE);
    if (shape_of(&gang->shapes, yes).step != shape_of(&gang->shapes, no).step) {
        bool expects_true = likely_arm(&gang->shapes, select) == SELECT_TRUE;
        require(line, expects_true ? all_true : all_false);
        return operand_base(line, expects_true ? yes : no);
    }
    require(line, BUILD(gang, Or, all_true, all_false));
    require(line, BUILD(gang, Select, all_true, guard_of(gang, yes), guard_of(gang, no)));
    return BUILD(gang, Select, all_true, lane_zero_of(gang, yes), lane_zero_of(gang, no));
}

// No lane is clamped if neither end of the gang is, and the index does not wrap between them.
static Value clamp(Line *line, Value call) {
    Gang *gang = line->gang;
    unsigned stepping = shape_of(&gang->shapes, LLVMGetOperand(call, 1)).step != 0;
    Value index = LLVMGetOperand(call, stepping), function = ir_callee(call);
    Value first = operand_base(line, index),
          bound = operand_base(line, LLVMGetOperand(call, !stepping));
    Value last = BUILD(gang, Add, first, span_of(gang, index, LLVMTypeOf(first)));
    Type type = LLVMGlobalGetValueType(function);
    Value base = BUILD(gang, Call2, type, function, ((Value[]){first, bound}), 2);
    int64_t step = shape_of(&gang->shapes, index).step;
    if (!step)
        return base;
    Value end = BUILD(gang, Call2, type, function, ((Value[]){last, bound}), 2);
    require(line, BUILD(gang, ICmp, LLVMIntEQ, base, first));
    require(line, BUILD(gang, ICmp, LLVMIntEQ, end, last));
    require(line, BUILD(gang, ICmp, ir_name_starts(function, "llvm.s") ? LLVMIntSLT : LLVMIntULT,
                        step > 0 ? first : last, step > 0 ? last : first));
    return first;
}

static Value find_base(Line *line, Value old) {
    Gang *gang = line->gang;
    if (ir_calls(old, "cusim_abi_lane"))
        return ir_i32(gang->lowering, 0);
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
        line->guard = BUILD(gang, Freeze, line->guard);
        return BUILD(gang, Freeze, line->base);
    }
    if (!LLVMIsAGetElementPtrInst(old))
        return BUILD(gang, TruncOrBitCast, line->base, type_of_part(gang, old, PART_SCALAR));
    int64_t offset = offset_visit(gang->lowering, old, add_index, line);
    return BUILD(gang, Add, line->base, ir_i64(gang->lowering, (uint64_t)offset));
}

// They cost too much to be recomputed at each use.
static void define_quotients(Gang *gang, Value old, Value guard) {
    Ways ways = {0};
    if (way_begin(gang, &ways, guard))
        way_end(gang, &ways, line_of(gang, old));
    if (way_begin(gang, &ways, NULL)) {
        widen_operation(gang, old);
        way_end(gang, &ways, vector_of(gang, old));
    }
    value_define(gang, old, PART_VECTOR, ways_join(gang, &ways));
}

void widen_linear(Gang *gang, Value old) {
    Line line = {.gang = gang};
    value_define(gang, old, PART_SCALAR, find_base(&line, old));
    value_define(gang, old, PART_GUARD, line.guard);
    if (is_division(LLVMGetInstructionOpcode(old)))
        define_quotients(gang, old, line.guard);
}
