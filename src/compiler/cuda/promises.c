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

// What the whole module shows of its struct types.
typedef struct Structs {
    Map unpadded; // their last member is used, so it is not clang's padding, which looks like one
    Map closed;   // some other member follows one of them
} Structs;

// Programs allocate more than the struct, to lengthen such a member.
static bool is_trailing(const Lowering *lowering, const Structs *structs, Step member) {
    unsigned following = ir_member_count(member.whole) - 1 - member.index;
    if (following != 1)
        return !following;
    Type last = ir_member_type(member.whole, member.index + 1);
    uint64_t size = ir_size_of(lowering, member.whole);
    bool may_be_overaligned =
        (size & -size) > ir_size_of(lowering, last) &&
        (size & -size) > LLVMABIAlignmentOfType(lowering->layout, member.whole);
    return (ir_is_array(last) ? LLVMGetElementType(last) : last) == lowering->i8 &&
           (may_be_overaligned || LLVMIsPackedStruct(member.whole)) &&
           !map_get(&structs->unpadded, member.whole);
}

static bool is_struct(Type type) {
    const char *name = LLVMGetTypeKind(type) == LLVMStructTypeKind ? LLVMGetStructName(type) : NULL;
    return name && strncmp(name, "union.", strlen("union.")) != 0;
}

static void note_last_member(Structs *structs, Value offset) {
    Step step = last_step(offset);
    if (is_struct(step.whole) && step.index + 1 == ir_member_count(step.whole))
        map_mark(&structs->unpadded, step.whole);
}

static void close_members(const Lowering *lowering, Structs *structs, Type type, bool is_closed) {
    while (ir_is_array(type))
        type = LLVMGetElementType(type);
    if (!is_struct(type) || map_get(&structs->closed, type))
        return;
    if (is_closed)
        map_mark(&structs->closed, type);
    for (unsigned i = 0; i < ir_member_count(type); i++)
        close_members(lowering, structs, ir_member_type(type, i),
                      is_closed || !is_trailing(lowering, structs, step_into(type, i)));
}

static Structs survey_structs(const Lowering *lowering) {
    Structs structs = {0};
    List offsets = {0};
    FOR_EACH_FUNCTION(function, lowering->device)
        FOR_EACH_INSTRUCTION(user, function)
            for (int i = 0; i < LLVMGetNumOperands(user); i++)
                if (ir_is_offset(LLVMGetOperand(user, i)))
                    list_add(&offsets, LLVMGetOperand(user, i));
    FOR_EACH_ITEM(Value, offset, offsets)
        note_last_member(&structs, offset);
    FOR_EACH_ITEM(Value, offset, offsets)
        close_members(lowering, &structs, LLVMGetGEPSourceElementType(offset), false);
    list_free(&offsets);
    return structs;
}

static Mark classify_array(const Lowering *lowering, const Structs *structs, Value subscript) {
    Value pointer = LLVMGetOperand(subscript, 0);
    Type array = LLVMGetGEPSourceElementType(subscript);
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
    // A pointer to the start of a wrapped array may be meant to flatten an array of the wrappers.
    bool is_wrapped = map_get(&structs->closed, step.whole) && ir_member_count(array) > 1 &&
                      !LLVMIsNull(LLVMGetOperand(subscript, 2));
    if (!is_struct(step.whole) || (is_trailing(lowering, structs, step) && !is_wrapped))
        return MARK_NONE;
    return step.index ? MARK_MEMBER : MARK_FIRST_MEMBER;
}

static void mark_offset(const Lowering *lowering, const Structs *structs, Value offset) {
    Type source = LLVMGetGEPSourceElementType(offset);
    if (ir_is_array(source) && LLVMGetNumOperands(offset) == 3 &&
        LLVMIsNull(LLVMGetOperand(offset, 1)))
        mark_set(lowering, offset, classify_array(lowering, structs, offset));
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

static void mark_instruction(const Lowering *lowering, const Structs *structs, Value instruction) {
    LLVMOpcode opcode = LLVMGetInstructionOpcode(instruction);
    if (opcode == LLVMGetElementPtr) {
        mark_offset(lowering, structs, instruction);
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

// For __ldg and the other accesses with a cache hint. cusim's own have no debug information, unlike
// a program's overloads for its types.
static Mark space_of_hint(Value function) {
    static const char *const others[] = {"_ZL6__ldcaP", "_ZL6__ldcgP", "_ZL6__ldcsP",
                                         "_ZL6__ldcvP", "_ZL6__ldluP", "_ZL6__stcgP",
                                         "_ZL6__stcsP", "_ZL6__stwbP", "_ZL6__stwtP"};
    if (LLVMGetSubprogram(function))
        return MARK_NONE;
    for (size_t i = 0; i < COUNT_OF(others); i++)
        if (ir_name_starts(function, others[i]))
            return MARK_GLOBAL;
    return ir_name_starts(function, "_ZL5__ldgP") ? MARK_CACHED : MARK_NONE;
}

static void mark_hinted_access(const Lowering *lowering, Value function) {
    FOR_EACH_INSTRUCTION(access, function) {
        Value address = LLVMIsALoadInst(access) || LLVMIsAStoreInst(access) ? access_address(access)
                        : ir_calls_any(access, "llvm.memcpy.") ? LLVMGetOperand(access, 1)
                                                               : NULL;
        if (LLVMIsALoadInst(address))
            mark_set(lowering, access, space_of_hint(function));
    }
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
    Structs structs = survey_structs(lowering);
    FOR_EACH_FUNCTION(function, lowering->device)
        FOR_EACH_INSTRUCTION(instruction, function)
            mark_instruction(lowering, &structs, instruction);
    map_free(&structs.unpadded);
    map_free(&structs.closed);
    CallGraph graph = {0};
    FOR_EACH_FUNCTION(function, lowering->device) {
        if (space_of_hint(function))
            mark_hinted_access(lowering, function);
        else if (ir_is_known_to_host(lowering, function))
            mark_kernel(lowering, function);
        else
            mark_device_function(lowering, &graph, function);
    }
    call_graph_free(&graph);
}
