// For --nans: an operation whose result is a NaN or an infinity asks the runtime for its mark.
#include "compiler/checked_form/instrument.h"

#include "abi/reals.h"

#include <stdlib.h>
#include <string.h>

Value taint_without_marks(const Lowering *lowering, Value word) {
    if (!lowering->options.nans)
        return word;
    LLVMBuilderRef builder = lowering->builder;
    Value marks =
        LLVMBuildAnd(builder, LLVMBuildUDiv(builder, word, ir_i64(lowering, CUSIM_TAINT_MARK), ""),
                     ir_i64(lowering, CUSIM_EACH_BYTE(1)), "");
    marks = LLVMBuildMul(builder, marks, ir_i64(lowering, 0xff), "");
    return LLVMBuildAnd(builder, word, LLVMBuildNot(builder, marks, ""), "");
}

// Rows pass narrow floats as integers, so `row` must tell which they are.
static RealKind kind_of(const Lowering *lowering, Type type, const char *row) {
    if (type == lowering->f64 || type == lowering->f32)
        return type == lowering->f64 ? REAL_F64 : REAL_F32;
    if (LLVMGetTypeKind(type) == LLVMHalfTypeKind || LLVMGetTypeKind(type) == LLVMBFloatTypeKind)
        return LLVMGetTypeKind(type) == LLVMHalfTypeKind ? REAL_F16 : REAL_BF16;
    if (type == lowering->i16 && strstr(row, "f16") && !strstr(row, "short"))
        return strstr(row, "bf16") ? REAL_BF16 : REAL_F16;
    if (type == lowering->i8 && strstr(row, "fp8"))
        return strstr(row, "e4m3") ? REAL_E4M3 : strstr(row, "e5m2") ? REAL_E5M2 : REAL_E8M0;
    if (LLVMGetTypeKind(type) != LLVMIntegerTypeKind || LLVMGetIntTypeWidth(type) > 64)
        return REAL_NONE;
    return strstr(row, "from_u") ? REAL_UNSIGNED : REAL_SIGNED;
}

// The name of what it calls, without the prefix; empty if it is no call, and null for another call.
static const char *row_of(Value instruction) {
    if (!LLVMIsACallInst(instruction))
        return "";
    if (ir_calls_any(instruction, "cusim_op_"))
        return ir_name(ir_callee(instruction)) + strlen("cusim_op_");
    return ir_calls_any(instruction, "llvm.") ? ir_name(ir_callee(instruction)) + strlen("llvm.")
                                              : NULL;
}

static bool starts_with(const char *text, const char *prefix) {
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

// As check_abi.h asks.
static char *operation_name(Value instruction, const char *row) {
    static const struct {
        LLVMOpcode opcode;
        const char *word, *sign;
    } operators[] = {{LLVMFAdd, "add", "+"},
                     {LLVMFSub, "sub", "-"},
                     {LLVMFMul, "mul", "*"},
                     {LLVMFDiv, "div", "/"},
                     {LLVMFRem, "rem_", "%"}};
    static const char *const prefixes[] = {"f16_", "bf16_", "fast_", "flushed_"};
    if (strstr(row, "from_") || strstr(row, "to_") || strstr(row, "2float"))
        return format_text("%s", "");
    for (size_t i = 0; i < COUNT_OF(prefixes); i++)
        row += starts_with(row, prefixes[i]) ? strlen(prefixes[i]) : 0;
    for (size_t i = 0; i < COUNT_OF(operators); i++)
        if (LLVMGetInstructionOpcode(instruction) == operators[i].opcode ||
            starts_with(row + (*row == 'f' || *row == 'd'), operators[i].word) ||
            strcmp(row, operators[i].word) == 0)
            return format_text("%s", operators[i].sign);
    const char *rounding = strstr(row, "_r");
    return format_text("%.*s", (int)(rounding ? (size_t)(rounding - row) : strcspn(row, ".")), row);
}

Value taint_with_nan_mark(Instrumenter *instrumenter, Value instruction, Value taint) {
    Lowering *lowering = instrumenter->lowering;
    LLVMBuilderRef builder = lowering->builder;
    const char *row = lowering->options.nans ? row_of(instruction) : NULL;
    RealKind kind = row ? kind_of(lowering, LLVMTypeOf(instruction), row) : REAL_NONE;
    unsigned count = row && *row ? LLVMGetNumArgOperands(instruction)
                                 : (unsigned)LLVMGetNumOperands(instruction);
    if (kind < REAL_F64 || count > MOST_REAL_OPERANDS)
        return taint;
    for (unsigned i = 0; i < count; i++)
        if (!kind_of(lowering, LLVMTypeOf(LLVMGetOperand(instruction, i)), row))
            return taint;

    LLVMPositionBuilderBefore(builder, LLVMGetNextInstruction(instruction));
    Value zero = ir_i64(lowering, 0), marks = zero, in[] = {zero, zero, zero, zero};
    uint32_t kinds = kind;
    for (unsigned i = 0; i < count; i++) {
        Value operand = LLVMGetOperand(instruction, i);
        RealKind own = kind_of(lowering, LLVMTypeOf(operand), row);
        kinds |= (uint32_t)own << REAL_KIND_BITS * (i + 1);
        in[i] = own == REAL_SIGNED ? LLVMBuildSExtOrBitCast(builder, operand, lowering->i64, "")
                                   : ir_to_word(lowering, operand);
        marks = taint_either(lowering, marks, taint_of(instrumenter, operand));
    }
    Value result = ir_to_word(lowering, instruction);
    Value field = ir_i64(lowering, real_format(kind)->not_finite);
    Value asks = LLVMBuildAnd(
        builder,
        LLVMBuildICmp(builder, LLVMIntEQ, LLVMBuildAnd(builder, result, field, ""), field, ""),
        LLVMBuildIsNull(builder, taint, ""), "");
    char *name = operation_name(instruction, row);
    Value mark = CALL_IF(lowering, ir_to_word(lowering, asks), "cusim_check_real", lowering->i64,
                         access_record(lowering, instruction, (AccessTraits){.name = name}),
                         ir_i32(lowering, kinds), marks, result, in[0], in[1], in[2], in[3]);
    free(name);
    return LLVMBuildOr(builder, taint, mark, "");
}
