// A pointer names the plain form of a function, which counts nothing. So a call through one first
// compares it with each function that it may name, and calls this module's own copy.
#include "compiler/counting_form/counter.h"

#include <llvm-c/DebugInfo.h>

static void call_and_return(const Lowering *lowering, Value dispatcher, Value model, Value callee) {
    Value call = LLVMInstructionClone(model);
    unsigned count = LLVMGetNumArgOperands(call);
    for (unsigned i = 0; i <= count; i++)
        LLVMSetOperand(call, i, i < count ? LLVMGetParam(dispatcher, i) : callee);
    LLVMInstructionSetDebugLoc(call, NULL);
    LLVMInsertIntoBuilder(lowering->builder, call);
    LLVMBuildRet(lowering->builder, LLVMTypeOf(call) == lowering->void_type ? NULL : call);
}

// The C API cannot split a block, so the comparisons are a function that is then inlined.
static void dispatch(const Lowering *lowering, Value call, const List *named) {
    LLVMBuilderRef builder = lowering->builder;
    List operands = {0}, types = {0};
    for (int i = 0; i < LLVMGetNumOperands(call); i++) {
        list_add(&operands, LLVMGetOperand(call, i));
        list_add(&types, LLVMTypeOf(LLVMGetOperand(call, i)));
    }
    Type type = LLVMFunctionType(LLVMTypeOf(call), (Type *)types.items, (unsigned)types.count, 0);
    Value dispatcher = LLVMAddFunction(lowering->device, "cusim.dispatch", type);
    ir_add_attribute(lowering, dispatcher, "alwaysinline", 0);
    ir_build_body(lowering, dispatcher);
    Value pointer = LLVMGetLastParam(dispatcher);
    FOR_EACH_ITEM(Value, function, *named) {
        if (LLVMGlobalGetValueType(function) != LLVMGetCalledFunctionType(call))
            continue;
        BasicBlock yes = LLVMAppendBasicBlockInContext(lowering->context, dispatcher, ""),
                   no = LLVMAppendBasicBlockInContext(lowering->context, dispatcher, "");
        LLVMBuildCondBr(builder, LLVMBuildICmp(builder, LLVMIntEQ, pointer, function, ""), yes, no);
        LLVMPositionBuilderAtEnd(builder, yes);
        call_and_return(lowering, dispatcher, call, function);
        LLVMPositionBuilderAtEnd(builder, no);
    }
    call_and_return(lowering, dispatcher, call, pointer);
    ir_build_before(lowering, call);
    ir_replace(call, LLVMBuildCall2(builder, type, dispatcher, (Value *)operands.items,
                                    (unsigned)operands.count, ""));
    list_free(&operands);
    list_free(&types);
}

void call_pointers_directly(Lowering *lowering) {
    List named = {0}, calls = {0};
    FOR_EACH_FUNCTION(function, lowering->device) {
        if (!LLVMIsDeclaration(function) && ir_name_starts(function, CUSIM_PLAIN_PREFIX) &&
            ir_has_address_taken(function) && !counted_kernel_of(lowering, function)) {
            ir_remove_attribute(function, LLVMAttributeFunctionIndex, "alwaysinline");
            list_add(&named, function);
        }
        FOR_EACH_INSTRUCTION(call, function)
            if (LLVMIsACallInst(call) && !ir_callee(call) && !ir_is_asm(call))
                list_add(&calls, call);
    }
    FOR_EACH_ITEM(Value, call, calls)
        dispatch(lowering, call, &named);
    if (calls.count)
        ir_run_passes(lowering, lowering->device, "always-inline");
    list_free(&named);
    list_free(&calls);
}
