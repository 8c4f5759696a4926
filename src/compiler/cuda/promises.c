// Turns what the source promises into marks for the checker: that signed arithmetic does not
// overflow, that a subscript stays in its array, __restrict__ and __ldg. The optimiser must not
// count on the first two, so they are taken back here. Runs on clang's IR, before retarget.
#include "compiler/ir/call_graph.h"
#include "compiler/ir/ir.h"
#include "compiler/ir/marks.h"

#include <llvm-c/DebugInfo.h>
#include <stdlib.h>
#include <string.h>

// ---- Arrays inside objects ----

// A step from an aggregate to a part of it.
typedef struct Step {
    Type whole, part;
    unsigned index;
} Step;

static Step step_into(Type whole, unsigned index) {
    return (Step){whole, ir_member_type(whole, index), index};
}

static Step last_step(Value pointer) {
    Type source = LLVMGetGEPSourceElementType(pointer);
    Step step = {LLVMArrayType2(source, 0), source, 0};
    for (int i = 2; i < LLVMGetNumOperands(pointer) && ir_is_aggregate(step.part); i++)
        step = step_into(step.part,
                         ir_is_array(step.part) ? 0 : (unsigned)constant_operand(pointer, i));
    return step;
}

// Programs allocate more than the struct, to lengthen such an array. clang may have put padding
// after it, which looks like a member.
static bool is_trailing(const Lowering *lowering, Step member) {
    unsigned following = ir_member_count(member.whole) - 1 - member.index;
    if (following != 1)
        return !following;
    Type last = ir_member_type(member.whole, member.index + 1);
    return (ir_is_array(last) ? LLVMGetElementType(last) : last) == lowering->i8 &&
           (ir_member_count(member.part) == 1 || LLVMIsPackedStruct(member.whole));
}

static Mark classify_array(const Lowering *lowering, Value pointer, Type array) {
    Step step = {0};
    if (ir_is_offset(pointer))
        step = last_step(pointer);
    else if (LLVMIsAGlobalVariable(ir_base_object(pointer)))
        step.part = LLVMGlobalGetValueType(ir_base_object(pointer));
    else
        return MARK_NONE;
    // A constant has lost its steps to a first part.
    while (LLVMIsAConstant(pointer) && step.part != array && ir_is_aggregate(step.part) &&
           ir_member_count(step.part))
        step = step_into(step.part, 0);
    if (step.part != array || !step.whole || !ir_size_of(lowering, array))
        return MARK_NONE;
    if (ir_is_array(step.whole))
        return MARK_ROW;
    const char *name = LLVMGetStructName(step.whole);
    if (!name || strncmp(name, "union.", strlen("union.")) == 0 || is_trailing(lowering, step))
        return MARK_NONE;
    return step.index ? MARK_MEMBER : MARK_FIRST_MEMBER;
}

static void mark_offset(const Lowering *lowering, Value offset) {
    Type source = LLVMGetGEPSourceElementType(offset);
    if (ir_is_array(source) && LLVMGetNumOperands(offset) == 3 &&
        LLVMIsNull(LLVMGetOperand(offset, 1)))
        mark_set(lowering, offset, classify_array(lowering, LLVMGetOperand(offset, 0), source));
    if (ir_name_starts(offset, "arrayidx") || ir_name_starts(offset, "add.ptr") ||
        ir_name_starts(offset, "incdec.ptr"))
        LLVMGEPSetNoWrapFlags(offset, 0);
}

// As in `table - 1`.
static Value free_to_stray(Value operand) {
    if (!LLVMIsAConstantExpr(operand) || !ir_is_offset(operand))
        return operand;
    unsigned count = (unsigned)LLVMGetNumOperands(operand) - 1;
    Value *indices = allocate(count, sizeof(Value));
    for (unsigned i = 0; i < count; i++)
        indices[i] = LLVMGetOperand(operand, i + 1);
    Value result = LLVMConstGEP2(LLVMGetGEPSourceElementType(operand),
                                 free_to_stray(LLVMGetOperand(operand, 0)), indices, count);
    free(indices);
    return result;
}

static void mark_instruction(Lowering *lowering, Value instruction) {
    LLVMOpcode opcode = LLVMGetInstructionOpcode(instruction);
    if (opcode == LLVMGetElementPtr) {
        mark_offset(lowering, instruction);
    } else if ((opcode == LLVMAdd || opcode == LLVMSub || opcode == LLVMMul) &&
               LLVMGetNSW(instruction)) {
        LLVMSetNSW(instruction, false);
        if (LLVMTypeOf(instruction) == lowering->i32)
            mark_set(lowering, instruction, MARK_SIGNED);
    } else if (ir_calls_any(instruction, "llvm.abs.")) {
        LLVMSetOperand(instruction, 1, LLVMConstNull(lowering->i1)); // the lowest is its own
    }
    for (int i = 0; i < LLVMGetNumOperands(instruction); i++)
        if (LLVMIsAConstantExpr(LLVMGetOperand(instruction, i)))
            LLVMSetOperand(instruction, i, free_to_stray(LLVMGetOperand(instruction, i)));
}

// ---- Parameters ----

static void mark_cached_load(const Lowering *lowering, Value function) {
    FOR_EACH_INSTRUCTION(access, function)
        if (LLVMIsALoadInst(access) ? LLVMIsALoadInst(access_address(access)) != NULL
                                    : ir_calls_any(access, "llvm.memcpy."))
            mark_set(lowering, access, MARK_CACHED);
}

static bool is_restricted(Value function, unsigned parameter) {
    return ir_attribute(function, parameter + 1, "noalias") &&
           !ir_attribute(function, parameter + 1, "sret");
}

static void mark_kernel(const Lowering *lowering, Value kernel) {
    for (unsigned i = 0; i < LLVMCountParams(kernel); i++)
        if (is_restricted(kernel, i))
            LLVMAddAttributeAtIndex(kernel, i + 1,
                                    LLVMCreateStringAttribute(lowering->context, RESTRICT_ATTRIBUTE,
                                                              strlen(RESTRICT_ATTRIBUTE), "", 0));
}

// The checker sees a call begin but not end, so it leaves out a function whose pointers outlive it.
static void mark_device_function(const Lowering *lowering, CallGraph *graph, Value function) {
    List stores = {0};
    for (unsigned i = 0; i < LLVMCountParams(function); i++) {
        LLVMUseRef use = LLVMGetFirstUse(LLVMGetParam(function, i));
        if (is_restricted(function, i) && use && LLVMIsAStoreInst(LLVMGetUser(use)))
            list_add(&stores, LLVMGetUser(use));
    }
    if (stores.count > 1 && !call_graph_node(graph, function)->recurses &&
        !ir_type_holds(LLVMGetReturnType(LLVMGlobalGetValueType(function)), ir_is_pointer))
        FOR_EACH_ITEM(Value, store, stores)
            mark_set(lowering, store, store_at ? MARK_RESTRICT : MARK_FIRST_RESTRICT);
    list_free(&stores);
}

void mark_promises(Lowering *lowering) {
    ir_visit_instructions(lowering, mark_instruction);
    CallGraph graph = {0};
    FOR_EACH_FUNCTION(function, lowering->device) {
        // cusim's own has no debug information, unlike a program's overload for its types.
        if (ir_name_starts(function, "_ZL5__ldgP") && !LLVMGetSubprogram(function))
            mark_cached_load(lowering, function);
        else if (ir_is_known_to_host(lowering, function))
            mark_kernel(lowering, function);
        else
            mark_device_function(lowering, &graph, function);
    }
    call_graph_free(&graph);
}
