// Calls that cannot be inlined, since they recurse or go through a pointer. Each lane in turn calls
// the plain form, so the callee must not need the others. What a pointer may name is known only
// when the kernel is launched.
#include "compiler/ir/reach.h"
#include "compiler/loops_form/callees.h"

#include <llvm-c/DebugInfo.h>
#include <stdlib.h>

void survey_lane_calls(Candidate *candidate) {
    List callees = {0};
    bool calls_pointers = false;
    FOR_EACH_INSTRUCTION(call, candidate->function) {
        if (!is_lane_call(call))
            continue;
        ir_add_attribute(candidate->lowering, call, "noinline", 0);
        if (ir_callee(call))
            list_add(&callees, ir_callee(call));
        else
            calls_pointers = true;
    }
    Reach reach = reach_of(&callees);
    if (reach.leaves_file)
        candidate->obstacle = "it calls a function of another file";
    else if (reach.needs_others)
        candidate->obstacle = "it recurses, in a function that may wait for other threads";
    if (calls_pointers || reach.calls_pointers)
        candidate->flags |= CUSIM_LOOPS_CALLS_POINTERS;
    list_free(&callees);
}

// A function must have one address, and the original has guards to come.
void leave_functions_to_original(const Lowering *copy) {
    FOR_EACH_FUNCTION(function, copy->device) {
        if (LLVMIsDeclaration(function) || !ir_name_starts(function, CUSIM_PLAIN_PREFIX))
            continue;
        char *name = format_text("%s", ir_name(function));
        Value declared = LLVMAddFunction(copy->device, "", LLVMGlobalGetValueType(function));
        LLVMReplaceAllUsesWith(function, declared);
        LLVMDeleteFunction(function);
        LLVMSetValueName(declared, name);
        free(name);
    }
}

static bool is_compound(Type type) {
    return ir_is_aggregate(type) || LLVMGetTypeKind(type) == LLVMVectorTypeKind;
}

// It takes each of the call's operands, the callee too, and then a place for the result. Moves the
// builder.
static Value define_thunk(Lowering *lowering, Value call, const List *arguments) {
    LLVMBuilderRef builder = lowering->builder;
    List types = {0};
    FOR_EACH_ITEM(Value, argument, *arguments)
        list_add(&types, LLVMTypeOf(argument));
    bool stores_result = is_compound(LLVMTypeOf(call));
    Type result = stores_result ? lowering->void_type : LLVMTypeOf(call);
    Value thunk = LLVMAddFunction(
        lowering->device, THUNK_NAME,
        LLVMFunctionType(result, (Type *)types.items, (unsigned)types.count, false));
    list_free(&types);
    ir_build_body(lowering, thunk);

    Value copy = LLVMInstructionClone(call);
    LLVMInstructionSetDebugLoc(copy, NULL);
    for (unsigned i = 0; i < (unsigned)LLVMGetNumOperands(call); i++) {
        Type type = LLVMTypeOf(LLVMGetOperand(call, i));
        Value given = LLVMGetParam(thunk, i);
        LLVMSetOperand(copy, i,
                       is_compound(type) ? LLVMBuildLoad2(builder, type, given, "") : given);
    }
    LLVMInsertIntoBuilder(builder, copy);
    if (stores_result)
        LLVMBuildStore(builder, copy, LLVMGetLastParam(thunk));
    LLVMBuildRet(builder, result == lowering->void_type ? NULL : copy);
    return thunk;
}

static bool passes_compound(Value call) {
    for (unsigned i = 0; i < LLVMGetNumArgOperands(call); i++)
        if (is_compound(LLVMTypeOf(LLVMGetOperand(call, i))))
            return true;
    return is_compound(LLVMTypeOf(call));
}

static void call_through_thunk(const Candidate *candidate, Value call) {
    Lowering *lowering = candidate->lowering;
    LLVMBuilderRef builder = lowering->builder;
    List arguments = {0};
    ir_build_before(lowering, call);
    for (int i = 0; i < LLVMGetNumOperands(call); i++) {
        Value operand = LLVMGetOperand(call, (unsigned)i), passed = operand;
        if (is_compound(LLVMTypeOf(operand))) {
            passed = ir_add_alloca(lowering, candidate->function, LLVMTypeOf(operand));
            LLVMBuildStore(builder, operand, passed);
        }
        list_add(&arguments, passed);
    }
    Type type = LLVMTypeOf(call);
    Value place = is_compound(type) ? ir_add_alloca(lowering, candidate->function, type) : NULL;
    if (place)
        list_add(&arguments, place);

    Value thunk = define_thunk(lowering, call, &arguments);
    ir_build_before(lowering, call);
    Value result = LLVMBuildCall2(builder, LLVMGlobalGetValueType(thunk), thunk,
                                  (Value *)arguments.items, (unsigned)arguments.count, "");
    ir_replace(call, place ? LLVMBuildLoad2(builder, type, place, "") : result);
    list_free(&arguments);
}

// A lane is given only numbers. Runs after the guard, which checks a pointer before it is called.
void pass_compounds_in_memory(Candidate *candidate) {
    FOR_EACH_INSTRUCTION(call, candidate->function)
        if (is_lane_call(call) && passes_compound(call))
            call_through_thunk(candidate, call);
}
