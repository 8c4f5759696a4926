// Gives the GPU's meaning to arithmetic that C++ leaves undefined and a CPU does differently. Runs
// before any optimisation, which would otherwise exploit the undefined cases.
#include "compiler/ir/ir.h"

#include <stdlib.h>

static unsigned width_of(Value value) {
    Type type = LLVMTypeOf(value);
    return LLVMGetTypeKind(type) == LLVMIntegerTypeKind ? LLVMGetIntTypeWidth(type) : 0;
}

// A shift by the width or more shifts everything out. As in PTX, the amount has 32 bits.
static void clamp_shift(Lowering *lowering, Value shift) {
    LLVMBuilderRef builder = lowering->builder;
    Value amount = LLVMGetOperand(shift, 1);
    Type type = LLVMTypeOf(shift);
    unsigned width = width_of(shift);
    if (!width ||
        (LLVMIsAConstantInt(amount) && width <= 64 && LLVMConstIntGetZExtValue(amount) < width))
        return;
    ir_build_before(lowering, shift);
    if (width > 32)
        amount = LLVMBuildAnd(builder, amount, LLVMConstInt(type, UINT32_MAX, false), "");
    Value last = LLVMConstInt(type, width - 1, false);
    Value fits = LLVMBuildICmp(builder, LLVMIntULE, amount, last, SHIFT_FITS_NAME);
    LLVMOpcode opcode = LLVMGetInstructionOpcode(shift);
    Value result = LLVMBuildBinOp(builder, opcode, LLVMGetOperand(shift, 0),
                                  LLVMBuildSelect(builder, fits, amount, last, ""), "");
    if (opcode != LLVMAShr)
        result = LLVMBuildSelect(builder, fits, result, LLVMConstNull(type), "");
    ir_replace(shift, result);
}

static bool is_short_and_unsigned(Value value) {
    return LLVMIsAZExtInst(value) && width_of(LLVMGetOperand(value, 0)) <= 16;
}

// PTX leaves it to the machine. Here it has all bits set, in the width that nvcc divides in: the
// least of 16, 32 and 64 bits that holds the operands' types, or for 64 bits their values.
static Value result_for_zero_divisor(Lowering *lowering, Value dividend, Value divisor) {
    Type type = LLVMTypeOf(dividend);
    if (is_short_and_unsigned(dividend) && is_short_and_unsigned(divisor))
        return LLVMConstInt(type, UINT16_MAX, false);
    if (width_of(dividend) != 64)
        return LLVMConstAllOnes(type);
    Value word = LLVMConstInt(type, UINT32_MAX, false);
    Value fits = LLVMBuildICmp(lowering->builder, LLVMIntULE, dividend, word, "");
    return LLVMBuildSelect(lowering->builder, fits, word, LLVMConstAllOnes(type), "");
}

// Nothing traps. The most negative number over -1 wraps.
static void tame_division(Lowering *lowering, Value division) {
    LLVMBuilderRef builder = lowering->builder;
    Value dividend = LLVMGetOperand(division, 0), divisor = LLVMGetOperand(division, 1);
    Type type = LLVMTypeOf(division);
    if (!width_of(division))
        return;
    Value zero = LLVMConstNull(type), ones = LLVMConstAllOnes(type);
    if (LLVMIsAConstantInt(divisor) && divisor != zero && divisor != ones)
        return;
    ir_build_before(lowering, division);
    LLVMOpcode opcode = LLVMGetInstructionOpcode(division);
    Value by_zero = LLVMBuildICmp(builder, LLVMIntEQ, divisor, zero, DIVISOR_IS_ZERO_NAME);
    // The test leaves out the dividend, so that a divisor which all threads share stays shared.
    Value negates = opcode == LLVMSDiv || opcode == LLVMSRem
                        ? LLVMBuildICmp(builder, LLVMIntEQ, divisor, ones, "")
                        : LLVMConstNull(lowering->i1);
    Value safe = LLVMBuildSelect(builder, LLVMBuildOr(builder, by_zero, negates, ""),
                                 LLVMConstInt(type, 1, false), divisor, "");
    Value result = LLVMBuildBinOp(builder, opcode, dividend, safe, "");
    if (opcode == LLVMSDiv)
        result = LLVMBuildSelect(builder, negates, LLVMBuildNeg(builder, result, ""), result, "");
    Value unspecified = result_for_zero_divisor(lowering, dividend, divisor);
    ir_replace(division, LLVMBuildSelect(builder, by_zero, unspecified, result, ""));
}

// It saturates. A narrower result is the low bits of the 32-bit one, as under nvcc.
static void saturate_conversion(Lowering *lowering, Value conversion, bool is_signed) {
    Value real = LLVMGetOperand(conversion, 0);
    Type from = LLVMTypeOf(real);
    unsigned width = width_of(conversion);
    if (!width || width > 64 || (from != lowering->f32 && from != lowering->f64))
        return;
    ir_build_before(lowering, conversion);
    char *name = format_text("cusim_op_%s2%s%s_rz", from == lowering->f32 ? "float" : "double",
                             is_signed ? "" : "u", width > 32 ? "ll" : "int");
    Value wide = IR_CALL(lowering, name, width > 32 ? lowering->i64 : lowering->i32, real);
    free(name);
    ir_replace(conversion,
               LLVMBuildTruncOrBitCast(lowering->builder, wide, LLVMTypeOf(conversion), ""));
}

// The front end folds `1u << 32` and `1 / 0`, with a warning, to a value that would license
// deleting the code around it. Zero is at least the shift's true result.
static void replace_poison(Value instruction) {
    for (int i = 0; i < LLVMGetNumOperands(instruction); i++) {
        Value operand = LLVMGetOperand(instruction, i);
        if (LLVMIsPoison(operand) && width_of(operand))
            LLVMSetOperand(instruction, i, LLVMConstNull(LLVMTypeOf(operand)));
    }
}

static void lower_instruction(Lowering *lowering, Value instruction) {
    replace_poison(instruction);
    LLVMOpcode opcode = LLVMGetInstructionOpcode(instruction);
    if (opcode == LLVMShl || opcode == LLVMLShr || opcode == LLVMAShr)
        clamp_shift(lowering, instruction);
    else if (opcode == LLVMUDiv || opcode == LLVMSDiv || opcode == LLVMURem || opcode == LLVMSRem)
        tame_division(lowering, instruction);
    else if (opcode == LLVMFPToSI || ir_calls_any(instruction, "llvm.fptosi.sat."))
        saturate_conversion(lowering, instruction, true);
    else if (opcode == LLVMFPToUI || ir_calls_any(instruction, "llvm.fptoui.sat."))
        saturate_conversion(lowering, instruction, false);
    else if (ir_calls_any(instruction, "llvm.ctlz.") || ir_calls_any(instruction, "llvm.cttz."))
        LLVMSetOperand(instruction, 1, LLVMConstNull(lowering->i1)); // zero gives the width
}

void lower_arithmetic(Lowering *lowering) {
    ir_visit_instructions(lowering, lower_instruction);
}
