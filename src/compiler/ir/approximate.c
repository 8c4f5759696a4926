#include "compiler/ir/approximate.h"

#include "compiler/ir/ir.h"

#include <float.h>
#include <math.h>
#include <string.h>

static Value only_value_of(Value variable) {
    Value stored = NULL;
    FOR_EACH_USE(use, variable) {
        Value store = LLVMIsAStoreInst(LLVMGetUser(use));
        if (store && stored)
            return NULL;
        stored = store ? LLVMGetOperand(store, 0) : stored;
    }
    return stored;
}

Value approximate_constant(const Lowering *lowering, Value value) {
    enum { MOST_STEPS = 8 };
    for (unsigned step = 0; value && step < MOST_STEPS; step++) {
        if (LLVMIsAConstantFP(value) || LLVMIsAConstantInt(value))
            return LLVMConstBitCast(value, lowering->f32);
        Value source = LLVMIsAUnaryInstruction(value) ? LLVMGetOperand(value, 0) : NULL;
        value = LLVMIsABitCastInst(value)                          ? source
                : LLVMIsALoadInst(value) && ir_is_variable(source) ? only_value_of(source)
                                                                   : NULL;
    }
    return NULL;
}

// NaN unless it is a constant.
static double known_value(const Lowering *lowering, Value value) {
    LLVMBool inexact;
    Value constant = approximate_constant(lowering, value);
    return constant ? LLVMConstRealGetDouble(constant, &inexact) : NAN;
}

static double reciprocal(double x) {
    return 1 / x;
}

static double reciprocal_root(double x) {
    return 1 / sqrt(x);
}

Value approximate_call(Lowering *lowering, const char *row, Value operand) {
    static const struct {
        const char *row;
        double (*exact)(double);
    } functions[] = {
        {"cusim_op_flushed_rcpf", reciprocal}, {"cusim_op_fast_rcpf", reciprocal},
        {"cusim_op_rsqrtf", reciprocal_root},  {"cusim_op_fast_sqrtf", sqrt},
        {"cusim_op_fast_log2f", log2},         {"cusim_op_exp2f", exp2},
        {"cusim_op_fast_sinf", sin},           {"cusim_op_fast_cosf", cos},
    };
    float x = (float)known_value(lowering, operand);
    for (size_t i = 0; i < COUNT_OF(functions) && isnormal(x); i++)
        if (strcmp(row, functions[i].row) == 0 && isnormal((float)functions[i].exact(x)))
            return LLVMConstReal(lowering->f32, (float)functions[i].exact(x));
    return IR_CALL(lowering, row, lowering->f32, operand);
}

static Value scale_if(Lowering *lowering, Value size, LLVMRealPredicate order, double limit,
                      double scale, Value otherwise) {
    Value holds =
        LLVMBuildFCmp(lowering->builder, order, size, LLVMConstReal(lowering->f32, limit), "");
    return LLVMBuildSelect(lowering->builder, holds, LLVMConstReal(lowering->f32, scale), otherwise,
                           "");
}

void approximate_quotient(Lowering *lowering, Division division, bool flushes, Value *operands) {
    double known = fabs(known_value(lowering, operands[1]));
    bool is_ordinary = known >= FLT_MIN && known <= 0x1p126;
    if (!is_ordinary && (division == DIVISION_FULL || !flushes)) {
        Value size = IR_CALL(lowering, "cusim_op_fabsf", lowering->f32, operands[1]);
        Value scale = LLVMConstReal(lowering->f32, 1);
        if (division == DIVISION_FULL)
            scale = scale_if(lowering, size, LLVMRealOGT, 0x1p126, 0.25, scale);
        if (!flushes)
            scale = scale_if(lowering, size, LLVMRealOLT, FLT_MIN, 0x1p24, scale);
        for (unsigned i = 0; i < 2; i++)
            operands[i] = IR_CALL(lowering, "cusim_op_fmul_rn", lowering->f32, operands[i], scale);
    }
    operands[1] = approximate_call(lowering, "cusim_op_flushed_rcpf", operands[1]);
}
