// For --nans: an operation whose result is a NaN or an infinity asks the runtime for its mark.
#include "compiler/checked_form/instrument.h"

#include "abi/reals.h"

#include <math.h>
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

typedef struct Operation {
    char *name; // null if it makes no NaN
    RealKind kind, kinds[MOST_REAL_OPERANDS];
    Value operands[MOST_REAL_OPERANDS];
    unsigned count;
} Operation;

static Operation operation_of(const Lowering *lowering, Value instruction) {
    const char *row = LLVMIsAInstruction(instruction) ? row_of(instruction) : NULL;
    if (!row || LLVMIsASelectInst(instruction))
        return (Operation){0};
    Operation operation = {.kind = kind_of(lowering, LLVMTypeOf(instruction), row),
                           .count = *row ? LLVMGetNumArgOperands(instruction)
                                         : (unsigned)LLVMGetNumOperands(instruction)};
    if (operation.kind < REAL_F64 || operation.count > MOST_REAL_OPERANDS)
        return (Operation){0};
    for (unsigned i = 0; i < operation.count; i++) {
        operation.operands[i] = LLVMGetOperand(instruction, i);
        operation.kinds[i] = kind_of(lowering, LLVMTypeOf(operation.operands[i]), row);
        if (!operation.kinds[i])
            return (Operation){0};
    }
    operation.name = operation_name(instruction, row);
    return operation;
}

// ---- libdevice ----
// Its functions are inlined in PTX, and give their special results as constants, which would pass
// for the program's own. These are the steps by which the commonest do so, and no program does.

// `x is subnormal ? its sign : x`, which .ftz puts around an operation.
static bool flushes(Value value) {
    Value sign = LLVMIsASelectInst(value) ? LLVMIsABinaryOperator(LLVMGetOperand(value, 1)) : NULL;
    return sign && LLVMGetInstructionOpcode(sign) == LLVMAnd &&
           LLVMGetOperand(sign, 0) == LLVMGetOperand(value, 2);
}

static Value stripped(Value value) {
    while (LLVMIsABitCastInst(value) || ir_name_starts(value, SETTLED_NAME) || flushes(value))
        value = LLVMGetOperand(value, LLVMIsABitCastInst(value) ? 0 : 2);
    return value;
}

static bool is_number(const Lowering *lowering, Value value, double number) {
    value = stripped(value);
    uint64_t size = LLVMIsAConstant(value) ? ir_size_of(lowering, LLVMTypeOf(value)) : 0;
    Type type = size == 8 ? lowering->f64 : lowering->f32;
    return (size == 4 || size == 8) && (LLVMIsAConstantInt(value) || LLVMIsAConstantFP(value)) &&
           LLVMConstBitCast(value, type) == LLVMConstReal(type, number);
}

// Its first operand, if it is that operation and all the others are that number.
static Value operand_with(const Lowering *lowering, Value value, const char *name, double number) {
    Operation operation = operation_of(lowering, stripped(value));
    bool matches = operation.name && operation.count > 1 && starts_with(operation.name, name);
    for (unsigned i = 1; i < operation.count; i++)
        matches &= is_number(lowering, operation.operands[i], number);
    free(operation.name);
    return matches ? operation.operands[0] : NULL;
}

// The two values that a select or a phi chooses between.
static bool find_choices(Value value, Value choices[2]) {
    value = stripped(value);
    unsigned first = LLVMIsASelectInst(value) != NULL;
    if (!first && !(LLVMIsAPHINode(value) && LLVMCountIncoming(value) == 2))
        return false;
    for (unsigned i = 0; i < 2; i++)
        choices[i] = LLVMGetOperand(value, first + i);
    return true;
}

// A logarithm scales up what is tiny or negative.
static Value unscaled(const Lowering *lowering, Value value) {
    Value choices[2];
    for (unsigned i = 0; i < 2 && find_choices(value, choices); i++) {
        Value factor = operand_with(lowering, choices[i], "*", 0x1p23)
                           ?: operand_with(lowering, choices[i], "*", 0x1p54);
        if (factor && stripped(factor) == stripped(choices[1 - i]))
            return factor;
    }
    return value;
}

// fma(x, inf, inf) is the logarithm of what is not positive and finite.
static bool ends_logarithm(const Lowering *lowering, Value value) {
    Value choices[2];
    return operand_with(lowering, value, "fma", INFINITY) ||
           (find_choices(value, choices) && (operand_with(lowering, choices[0], "fma", INFINITY) ||
                                             operand_with(lowering, choices[1], "fma", INFINITY)));
}

// x, if it is `x < 0 ? 0 : ...`.
static Value tested_for_underflow(const Lowering *lowering, Value value) {
    Value test = LLVMIsASelectInst(value) ? LLVMIsAFCmpInst(LLVMGetOperand(value, 0)) : NULL;
    return test && LLVMGetFCmpPredicate(test) == LLVMRealOLT &&
                   is_number(lowering, LLVMGetOperand(test, 1), 0) &&
                   is_number(lowering, LLVMGetOperand(value, 1), 0)
               ? LLVMGetOperand(test, 0)
               : NULL;
}

static Operation function_of(const Lowering *lowering, const char *name, Value operand) {
    RealKind kind = ir_size_of(lowering, LLVMTypeOf(operand)) == 8 ? REAL_F64 : REAL_F32;
    return (Operation){format_text("%s", name), kind, {kind}, {operand}, 1};
}

// The builder stands after the instruction.
static Operation library_function_at(const Lowering *lowering, Value instruction) {
    Value x = operand_with(lowering, instruction, "fma", INFINITY);
    if (x)
        return function_of(lowering, "logarithm", unscaled(lowering, x));
    if (!LLVMIsASelectInst(instruction))
        return (Operation){0};
    Value test = LLVMGetOperand(instruction, 0), first = LLVMGetOperand(instruction, 1),
          second = LLVMGetOperand(instruction, 2);
    x = tested_for_underflow(lowering, instruction);
    if (x && operand_with(lowering, second, "+", INFINITY))
        return function_of(lowering, "exp", x);

    // These two make something only if they choose the first. Otherwise they carry on the second.
    const char *name = NULL;
    if (is_number(lowering, first, -INFINITY) && ends_logarithm(lowering, second)) {
        name = "logarithm";
        x = LLVMConstNull(LLVMTypeOf(second));
    } else if ((x = tested_for_underflow(lowering, stripped(first))) &&
               is_number(lowering, LLVMGetOperand(stripped(first), 2), INFINITY) &&
               LLVMIsAFCmpInst(test) && is_number(lowering, LLVMGetOperand(test, 1), 152)) {
        name = "exp2"; // the last step of powf
        x = LLVMBuildBitCast(lowering->builder, x, LLVMTypeOf(second), "");
    }
    return name ? function_of(lowering, name,
                              LLVMBuildSelect(lowering->builder, test, x, second, ""))
                : (Operation){0};
}

// ---- Asking ----

Value taint_with_nan_mark(Instrumenter *instrumenter, Value instruction, Value taint) {
    Lowering *lowering = instrumenter->lowering;
    LLVMBuilderRef builder = lowering->builder;
    if (!lowering->options.nans || ir_name_starts(instruction, SETTLED_NAME))
        return taint;
    LLVMPositionBuilderBefore(builder, LLVMGetNextInstruction(instruction));
    Operation operation =
        lowering->options.from_ptx ? library_function_at(lowering, instruction) : (Operation){0};
    if (!operation.name)
        operation = operation_of(lowering, instruction);
    if (!operation.name)
        return taint;

    Value zero = ir_i64(lowering, 0), marks = zero, in[] = {zero, zero, zero, zero};
    uint32_t kinds = operation.kind;
    for (unsigned i = 0; i < operation.count; i++) {
        Value operand = operation.operands[i];
        kinds |= (uint32_t)operation.kinds[i] << REAL_KIND_BITS * (i + 1);
        in[i] = operation.kinds[i] == REAL_SIGNED
                    ? LLVMBuildSExtOrBitCast(builder, operand, lowering->i64, "")
                    : ir_to_word(lowering, operand);
        marks = taint_either(lowering, marks, taint_of(instrumenter, operand));
    }
    Value result = ir_to_word(lowering, instruction);
    Value field = ir_i64(lowering, real_format(operation.kind)->not_finite);
    Value asks = LLVMBuildAnd(
        builder,
        LLVMBuildICmp(builder, LLVMIntEQ, LLVMBuildAnd(builder, result, field, ""), field, ""),
        LLVMBuildIsNull(builder, taint, ""), "");
    Value mark =
        CALL_IF(lowering, ir_to_word(lowering, asks), "cusim_check_real", lowering->i64,
                access_record(lowering, instruction, (AccessTraits){.name = operation.name}),
                ir_i32(lowering, kinds), marks, result, in[0], in[1], in[2], in[3]);
    free(operation.name);
    return LLVMBuildOr(builder, taint, mark, "");
}
