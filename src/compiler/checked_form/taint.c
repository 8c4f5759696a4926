#include "compiler/checked_form/instrument.h"
#include "compiler/ir/source.h"

#include <stdlib.h>
#include <string.h>

bool keeps_bits(Value instruction) {
    return ir_calls_any(instruction, "llvm.expect.") ||
           (ir_calls_any(instruction, "cusim_op_") &&
            strstr(ir_name(ir_callee(instruction)), "_as_"));
}

bool only_passes_on(Value value) {
    return LLVMIsACastInst(value) || LLVMIsAFreezeInst(value) || keeps_bits(value);
}

static unsigned byte_count(const Lowering *lowering, Type type) {
    return LLVMTypeIsSized(type) ? (unsigned)LLVMStoreSizeOfType(lowering->layout, type) : 1;
}

Type taint_type(const Lowering *lowering, Type type) {
    if (!ir_is_aggregate(type))
        return LLVMIntTypeInContext(lowering->context, (byte_count(lowering, type) + 7) / 8 * 64);
    unsigned count = ir_member_count(type);
    Type *parts = allocate(count, sizeof(Type));
    for (unsigned i = 0; i < count; i++)
        parts[i] = taint_type(lowering, ir_member_type(type, i));
    Type result = LLVMStructTypeInContext(lowering->context, parts, count, false);
    free(parts);
    return result;
}

Value taint_of(const Instrumenter *instrumenter, Value value) {
    Value taint = map_get(&instrumenter->taints, value);
    return taint ? taint : LLVMConstNull(taint_type(instrumenter->lowering, LLVMTypeOf(value)));
}

Value inexact_base(const Lowering *lowering, Value pointer) {
    return LLVMBuildOr(lowering->builder, ir_to_word(lowering, pointer),
                       ir_i64(lowering, CUSIM_BASE_INEXACT), "");
}

// Those that are a pointer's own address are not kept, but made where they are needed.
Value base_of(const Instrumenter *instrumenter, Value pointer) {
    const Lowering *lowering = instrumenter->lowering;
    Value root = ir_base_object(pointer), base = map_get(&instrumenter->bases, root);
    if (base)
        return base;
    bool is_object = LLVMIsAAllocaInst(root) || LLVMIsAGlobalVariable(root) ||
                     LLVMIsAArgument(root) || ir_calls(root, "cusim_abi_shared") ||
                     ir_calls(root, "cusim_abi_dynamic_shared") ||
                     ir_calls(root, "cusim_abi_variable");
    return is_object ? ir_to_word(lowering, root) : inexact_base(lowering, root);
}

Value taint_resize(const Lowering *lowering, Value taint, Type type) {
    Type bytes = LLVMIntTypeInContext(lowering->context, 8 * byte_count(lowering, type));
    return LLVMBuildIntCast2(lowering->builder,
                             LLVMBuildIntCast2(lowering->builder, taint, bytes, false, ""),
                             taint_type(lowering, type), false, "");
}

static Value fold_to_word(const Lowering *lowering, Value taint) {
    LLVMBuilderRef builder = lowering->builder;
    Type type = LLVMTypeOf(taint);
    if (type == lowering->i64)
        return taint;
    Value word = ir_i64(lowering, 0);
    unsigned count = ir_is_aggregate(type) ? ir_member_count(type) : LLVMGetIntTypeWidth(type) / 64;
    for (unsigned i = 0; i < count; i++) {
        Value part =
            ir_is_aggregate(type)
                ? LLVMBuildExtractValue(builder, taint, i, "")
                : LLVMBuildTruncOrBitCast(
                      builder,
                      LLVMBuildLShr(builder, taint, LLVMConstInt(type, 64ull * i, false), ""),
                      lowering->i64, "");
        word = taint_either(lowering, word, part);
    }
    return word;
}

// The larger, since mixing their bits would name an origin that neither has.
Value taint_either(const Lowering *lowering, Value a, Value b) {
    a = fold_to_word(lowering, a);
    b = fold_to_word(lowering, b);
    if (LLVMIsNull(a) || LLVMIsNull(b) || a == b)
        return LLVMIsNull(a) ? b : a;
    return LLVMBuildSelect(lowering->builder,
                           LLVMBuildICmp(lowering->builder, LLVMIntUGT, a, b, ""), a, b, "");
}

Value taint_computed(const Lowering *lowering, Value taint, Type type) {
    LLVMBuilderRef builder = lowering->builder;
    Value result = LLVMConstNull(taint_type(lowering, type)), word = fold_to_word(lowering, taint);
    if (LLVMIsNull(word))
        return result;
    if (ir_is_aggregate(type)) {
        for (unsigned i = 0; i < ir_member_count(type); i++)
            result = LLVMBuildInsertValue(
                builder, result, taint_computed(lowering, word, ir_member_type(type, i)), i, "");
        return result;
    }
    Value marked =
        LLVMBuildOr(builder, word, ir_i64(lowering, CUSIM_EACH_BYTE(CUSIM_TAINT_COMPUTED)), "");
    return LLVMBuildSelect(builder, LLVMBuildIsNull(builder, word, ""), result,
                           taint_resize(lowering, marked, type), "");
}

Value access_record(Lowering *lowering, Value place, AccessTraits traits) {
    Value record =
        IR_STRUCT(lowering, source_site(lowering, place, traits.name ? traits.name : ""),
                  ir_i32(lowering, (uint32_t)traits.size),
                  LLVMConstInt(lowering->i16, traits.alignment ? traits.alignment : 1, false),
                  LLVMConstInt(lowering->i16, traits.flags, false), ir_i32(lowering, 0),
                  ir_i32(lowering, 0), lowering->null);
    Value global = ir_constant(lowering, record, "cusim.access");
    LLVMSetGlobalConstant(global, false);
    return global;
}

Type pair_type(const Lowering *lowering) {
    return LLVMStructTypeInContext(lowering->context, (Type[]){lowering->i64, lowering->i64}, 2,
                                   false);
}

enum { MOST_GUARDED = 8 };

// The test is a function that always inlines, since the C API cannot split a block. It takes the
// handler's arguments, and then the word.
static Value guard_for(Lowering *lowering, const char *handler, Type type) {
    char *name = format_text("cusim.guard.%s", handler);
    Value guard = LLVMGetNamedFunction(lowering->device, name);
    if (!guard) {
        guard = LLVMAddFunction(lowering->device, name, type);
        ir_add_attribute(lowering, guard, "alwaysinline", 0);
        Lowering inside = *lowering;
        LLVMBuilderRef builder = inside.builder = LLVMCreateBuilderInContext(lowering->context);
        ir_build_body(&inside, guard);
        BasicBlock rare = LLVMAppendBasicBlockInContext(lowering->context, guard, "");
        BasicBlock usual = LLVMAppendBasicBlockInContext(lowering->context, guard, "");
        Value arguments[MOST_GUARDED + 1];
        LLVMGetParams(guard, arguments);
        unsigned count = LLVMCountParams(guard) - 1;
        LLVMBuildCondBr(builder, LLVMBuildIsNull(builder, arguments[count], ""), usual, rare);
        LLVMPositionBuilderAtEnd(builder, rare);
        Value call = ir_call(&inside, handler, LLVMGetReturnType(type), arguments, count);
        ir_add_attribute(lowering, ir_callee(call), "cold", 0);
        LLVMBuildRet(builder, call);
        LLVMPositionBuilderAtEnd(builder, usual);
        LLVMBuildRet(builder, LLVMConstNull(LLVMGetReturnType(type)));
        LLVMDisposeBuilder(builder);
    }
    free(name);
    return guard;
}

Value call_if(Lowering *lowering, Value word, const char *handler, Type result, Value *arguments,
              unsigned count) {
    Value all[MOST_GUARDED + 1];
    Type types[MOST_GUARDED + 1];
    for (unsigned i = 0; i <= count; i++) {
        all[i] = i < count ? arguments[i] : word;
        types[i] = LLVMTypeOf(all[i]);
    }
    Type type = LLVMFunctionType(result, types, count + 1, false);
    return LLVMBuildCall2(lowering->builder, type, guard_for(lowering, handler, type), all,
                          count + 1, "");
}

Value call_unless_zero(Lowering *lowering, const char *handler, Value place, AccessTraits traits,
                       Value word) {
    word = fold_to_word(lowering, word);
    if (LLVMIsNull(word))
        return word;
    return CALL_IF(lowering, word, handler, lowering->i64, access_record(lowering, place, traits),
                   word);
}
