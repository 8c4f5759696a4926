// The longer functions of one float, such as those of the special-function unit. Each stays a call
// until the kernel is widened, and is then widened once, as a routine. A kernel that uses it often
// calls that: so many copies would be slow to compile, and too large for the CPU's cache of code.
#include "compiler/loops_form/widener.h"

#include <llvm-c/DebugInfo.h>
#include <stdlib.h>

#define ROUTINE_PREFIX "cusim.routine."

size_t routine_size(Value function) {
    enum { FEWEST_INSTRUCTIONS = 30 };
    if (!function || !ir_name_starts(function, "cusim_op_") ||
        LLVMCountBasicBlocks(function) != 1 || LLVMCountParams(function) != 1)
        return 0;
    Type type = LLVMTypeOf(LLVMGetParam(function, 0));
    if (LLVMGetTypeKind(type) != LLVMFloatTypeKind ||
        LLVMGetReturnType(LLVMGlobalGetValueType(function)) != type)
        return 0;
    size_t size = ir_instruction_count(function);
    return size < FEWEST_INSTRUCTIONS ? 0 : size;
}

typedef struct Routine {
    Widener widener;
    Map vectors;
} Routine;

static Value find_vector(void *context, Value old) {
    Routine *routine = context;
    return LLVMIsAConstant(old) ? splat(&routine->widener, old) : map_get(&routine->vectors, old);
}

// Null if some instruction has no vector form.
static Value widen_body(Routine *routine, Value function) {
    static Shape varying = {SHAPE_VARYING, 0};
    Widener *widener = &routine->widener;
    FOR_EACH_INSTRUCTION(old, function) {
        if (LLVMIsAReturnInst(old))
            return find_vector(routine, LLVMGetOperand(old, 0));
        Value vector = LLVMIsALoadInst(old) ? widen_lookup(widener, old, find_vector, routine)
                                            : vector_operation(widener, old, find_vector, routine);
        if (!vector)
            break;
        map_put(&routine->vectors, old, vector);
        map_put(&widener->shapes.of_values, old, &varying);
    }
    return NULL;
}

static Value define_routine(const Widener *caller, Value function, const char *name, Type type) {
    Lowering *lowering = caller->lowering;
    Value wide = LLVMAddFunction(lowering->device, name, LLVMFunctionType(type, &type, 1, false));
    ir_copy_attributes(wide, caller->candidate->function, LLVMAttributeFunctionIndex);
    ir_mark_pure(lowering, wide);
    BasicBlock block = LLVMGetInsertBlock(caller->builder);
    LLVMMetadataRef line = LLVMGetCurrentDebugLocation2(caller->builder);
    ir_build_body(lowering, wide);

    Routine routine = {.widener = {.candidate = caller->candidate,
                                   .lowering = lowering,
                                   .builder = caller->builder,
                                   .width = caller->width}};
    map_put(&routine.vectors, LLVMGetParam(function, 0), LLVMGetParam(wide, 0));
    Value result = widen_body(&routine, function);
    if (result)
        LLVMBuildRet(caller->builder, result);
    else
        LLVMDeleteFunction(wide);
    map_free(&routine.vectors);
    map_free(&routine.widener.shapes.of_values);
    LLVMPositionBuilderAtEnd(caller->builder, block);
    LLVMSetCurrentDebugLocation2(caller->builder, line);
    return result ? wide : NULL;
}

Value call_routine(Widener *widener, Value function, Value operand) {
    char *name = format_text(ROUTINE_PREFIX "%s.%s", ir_name(function),
                             ir_name(widener->candidate->function));
    Value wide = LLVMGetNamedFunction(widener->lowering->device, name);
    if (!wide)
        wide = define_routine(widener, function, name, LLVMTypeOf(operand));
    free(name);
    return wide ? BUILD(widener, Call2, LLVMGlobalGetValueType(wide), wide, &operand, 1) : NULL;
}

static bool has_one_use(Value function) {
    return LLVMGetFirstUse(function) && !LLVMGetNextUse(LLVMGetFirstUse(function));
}

void inline_kept_calls(const Lowering *copy) {
    FOR_EACH_FUNCTION(function, copy->device) {
        bool is_wide = ir_name_starts(function, ROUTINE_PREFIX);
        if (is_wide && !has_one_use(function))
            ir_add_attribute(copy, function, "noinline", 0);
        else if (is_wide || routine_size(function) || converts_half_natively(function))
            ir_add_attribute(copy, function, "alwaysinline", 0);
    }
}
