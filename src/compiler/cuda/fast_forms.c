// Takes nvcc's steps for what -prec-div=false, -prec-sqrt=false and the fast intrinsics ask for.
// Several end in a product, so this runs before fuse_multiply_adds.
#include "compiler/ir/approximate.h"
#include "compiler/ir/ir.h"

#include <math.h>

static Value quotient(Lowering *lowering, Division division, Value dividend, Value divisor) {
    Value factors[] = {dividend, divisor};
    approximate_quotient(lowering, division, lowering->options.flush_subnormals, factors);
    return LLVMBuildFMul(lowering->builder, factors[0], factors[1], "");
}

static Value divide(Lowering *lowering, Value dividend, Value divisor) {
    if (approximate_constant(lowering, dividend) != LLVMConstReal(lowering->f32, 1))
        return quotient(lowering, lowering->options.division, dividend, divisor);
    if (ir_calls(divisor, "cusim_op_fast_sqrtf"))
        return approximate_call(lowering, "cusim_op_rsqrtf", LLVMGetOperand(divisor, 0));
    bool flushes = lowering->options.flush_subnormals;
    return approximate_call(lowering, flushes ? "cusim_op_flushed_rcpf" : "cusim_op_fast_rcpf",
                            divisor);
}

static Value logarithm(Lowering *lowering, Value x, double of_two) {
    return LLVMBuildFMul(lowering->builder, approximate_call(lowering, "cusim_op_fast_log2f", x),
                         LLVMConstReal(lowering->f32, of_two), "");
}

// Null if the call is to stay.
static Value expand_call(Lowering *lowering, Value call, Value x) {
    if (ir_calls(call, "cusim_op_fast_fdividef"))
        return quotient(lowering, DIVISION_APPROXIMATE, x, LLVMGetOperand(call, 1));
    if (ir_calls(call, "cusim_op_fast_tanf")) {
        Value sine = approximate_call(lowering, "cusim_op_fast_sinf", x);
        return quotient(lowering, DIVISION_APPROXIMATE, sine,
                        approximate_call(lowering, "cusim_op_fast_cosf", x));
    }
    if (ir_calls(call, "cusim_op_fast_logf"))
        return logarithm(lowering, x, M_LN2);
    if (ir_calls(call, "cusim_op_fast_log10f"))
        return logarithm(lowering, x, M_LN2 / M_LN10);
    if (lowering->options.fast_roots &&
        (ir_calls(call, "cusim_op_sqrtf") || ir_calls(call, "llvm.sqrt.f32")))
        return approximate_call(lowering, "cusim_op_fast_sqrtf", x);
    bool may_fold = ir_calls_any(call, "cusim_op_") && LLVMGetNumArgOperands(call) == 1 &&
                    LLVMTypeOf(x) == lowering->f32 && approximate_constant(lowering, x);
    return may_fold ? approximate_call(lowering, ir_name(ir_callee(call)), x) : NULL;
}

static void expand_instruction(Lowering *lowering, Value instruction) {
    bool divides = LLVMGetInstructionOpcode(instruction) == LLVMFDiv &&
                   lowering->options.division != DIVISION_ROUNDED;
    if (LLVMTypeOf(instruction) != lowering->f32 || !(divides || ir_callee(instruction)))
        return;
    ir_build_before(lowering, instruction);
    Value first = LLVMGetOperand(instruction, 0);
    Value result = divides ? divide(lowering, first, LLVMGetOperand(instruction, 1))
                           : expand_call(lowering, instruction, first);
    if (result)
        ir_replace(instruction, result);
}

void expand_fast_forms(Lowering *lowering) {
    ir_visit_instructions(lowering, expand_instruction);
}
