#include "compiler/ptx/operation.h"

#include "compiler/ir/diagnostics.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

void ptx_fail(PtxOperation *op, const char *format, ...) {
    char problem[256];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(problem, sizeof problem, format, arguments);
    va_end(arguments);
    if (!op->error)
        op->error = format_text("%s in the PTX instruction %s", problem, op->instruction->spelling);
}

int ptx_opcode(const PtxOperation *op, const char *alternatives) {
    const char *spelling = op->instruction->spelling;
    PtxText opcode = {spelling, (int)strcspn(spelling, ".")};
    return ptx_list_find(ptx_text(alternatives), '|', opcode);
}

int ptx_modifier(const PtxOperation *op, const char *alternatives) {
    PtxText words = ptx_text(strchrnul(op->instruction->spelling, '.')), word;
    int position = -1;
    while (position < 0 && ptx_list_next(&words, '.', &word))
        position = ptx_list_find(ptx_text(alternatives), '|', word);
    return position;
}

bool ptx_is(const PtxOperation *op, const char *opcodes) {
    return ptx_opcode(op, opcodes) >= 0;
}

bool ptx_has(const PtxOperation *op, const char *modifiers) {
    return ptx_modifier(op, modifiers) >= 0;
}

unsigned ptx_vector_length(const PtxOperation *op) {
    return 1U << (ptx_modifier(op, "v2|v4|v8") + 1);
}

Type ptx_integer(const PtxOperation *op, unsigned bits) {
    return LLVMIntTypeInContext(op->lowering->context, bits);
}

unsigned ptx_width(Value value) {
    return LLVMGetIntTypeWidth(LLVMTypeOf(value));
}

Value ptx_like(Value model, int64_t value) {
    unsigned width = ptx_width(model);
    uint64_t mask = width < 64 ? (UINT64_C(1) << width) - 1 : UINT64_MAX;
    return LLVMConstInt(LLVMTypeOf(model), (uint64_t)value & mask, width >= 64);
}

Value ptx_resize(const PtxOperation *op, Value value, unsigned bits, bool is_signed) {
    return LLVMBuildIntCast2(op->builder, value, ptx_integer(op, bits), is_signed, "");
}

Value ptx_select(const PtxOperation *op, Value condition, Value if_true, Value if_false) {
    if (LLVMIsAConstantInt(condition))
        return LLVMIsNull(condition) ? if_false : if_true;
    return LLVMBuildSelect(op->builder, condition, if_true, if_false, "");
}

Value ptx_extremum(const PtxOperation *op, bool larger, bool is_signed, Value a, Value b) {
    Value less = LLVMBuildICmp(op->builder, is_signed ? LLVMIntSLT : LLVMIntULT, a, b, "");
    return ptx_select(op, less, larger ? b : a, larger ? a : b);
}

Value ptx_clamp(const PtxOperation *op, Value value, unsigned bits, bool is_signed) {
    Value limit = PTX_BUILD(op, Shl, ptx_like(value, 1), ptx_like(value, bits - is_signed));
    Value lowest = is_signed ? LLVMBuildNeg(op->builder, limit, "") : ptx_like(value, 0);
    Value highest = PTX_BUILD(op, Sub, limit, ptx_like(value, 1));
    return ptx_extremum(op, false, true, ptx_extremum(op, true, true, value, lowest), highest);
}

Value ptx_part(const PtxOperation *op, Value value, unsigned bits, unsigned index) {
    if (index)
        value = PTX_BUILD(op, LShr, value, ptx_like(value, bits * index));
    return ptx_resize(op, value, bits, false);
}

Value ptx_join(const PtxOperation *op, Value low, Value high) {
    unsigned bits = ptx_width(low) + ptx_width(high);
    high = ptx_resize(op, high, bits, false);
    high = PTX_BUILD(op, Shl, high, ptx_like(high, ptx_width(low)));
    return PTX_BUILD(op, Or, high, ptx_resize(op, low, bits, false));
}

Value ptx_map_halves(PtxOperation *op,
                     Value (*scalar)(PtxOperation *op, const PtxType *type, Value *in)) {
    const PtxType *type = ptx_type_element(op->types[0]);
    if (type == op->types[0])
        return scalar(op, type, op->in);
    Value results[2];
    for (unsigned half = 0; half < 2; half++) {
        Value in[PTX_MOST_OPERANDS] = {0};
        for (unsigned i = 0; i < op->in_count; i++)
            in[i] = ptx_part(op, op->in[i], type->bits, half);
        results[half] = scalar(op, type, in);
    }
    return ptx_join(op, results[0], results[1]);
}

Value ptx_row(const PtxOperation *op, const Value *in, const char *format, ...) {
    char name[64] = "cusim_op_";
    va_list parts;
    va_start(parts, format);
    vsnprintf(name + strlen(name), sizeof name - strlen(name), format, parts);
    va_end(parts);
    Lowering *lowering = op->lowering;
    Value model = LLVMGetNamedFunction(lowering->intrinsics, name);
    if (!model)
        diagnose_bug("%s needs %s, which does not exist", op->instruction->spelling, name);

    Value arguments[PTX_MOST_OPERANDS];
    unsigned count = LLVMCountParams(model);
    for (unsigned i = 0; i < count; i++)
        arguments[i] = LLVMBuildBitCast(op->builder, in[i], LLVMTypeOf(LLVMGetParam(model, i)), "");
    Type result = LLVMGetReturnType(LLVMGlobalGetValueType(model));
    Value call = ir_call(lowering, name, result, arguments, count);
    return LLVMBuildBitCast(op->builder, call, ir_integer_like(lowering, result), "");
}

Value ptx_call_runtime(PtxOperation *op, const char *name, Type result, const Value *arguments,
                       unsigned count) {
    Value all[count + 1];
    all[0] = ir_string(op->lowering, op->instruction->spelling);
    for (unsigned i = 0; i < count; i++)
        all[i + 1] = arguments[i];
    op->emitter->called_runtime = true;
    return ir_call(op->lowering, name, result, all, count + 1);
}
