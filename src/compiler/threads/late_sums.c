#include "compiler/threads/late_sums.h"

#include "abi/matrix_abi.h"
#include "compiler/ir/abi_calls.h"
#include "compiler/ir/ir.h"
#include "compiler/ir/loop_nest.h"
#include "compiler/threads/bases.h"

typedef struct Tracker {
    Lowering *lowering;
    Bases bases;
    bool has_locals;
    Map reached, groups;
    // What the current block has asked since its last call that could change the answer.
    Value open, sound;
    Value merged[3]; // two groups, and the later of them
} Tracker;

static bool takes_late(Value instruction) {
    return ir_calls(instruction, "cusim_abi_matrix_take") &&
           LLVMIsAConstantInt(LLVMGetOperand(instruction, TAKE_IS_LATE)) &&
           constant_operand(instruction, TAKE_IS_LATE);
}

static void follow(Tracker *tracker, List *found) {
    FOR_EACH_ITEM(Value, value, *found) {
        FOR_EACH_USE(use, value) {
            Value user = LLVMGetUser(use);
            // A call of device code, or a vote, might wait.
            bool computes = !LLVMIsACallInst(user) || ir_calls(user, "cusim_abi_shuffle") ||
                            ir_calls_any(user, "cusim_op_") || ir_calls_any(user, "llvm.");
            if (computes && LLVMTypeOf(user) != tracker->lowering->void_type &&
                map_mark(&tracker->reached, user))
                list_add(found, user);
        }
    }
}

static Value ask(const Tracker *tracker, Value *answer, WgmmaGroup which) {
    Lowering *lowering = tracker->lowering;
    if (!*answer)
        *answer =
            IR_CALL(lowering, "cusim_abi_wgmma_group", lowering->i32, ir_i32(lowering, which));
    return *answer;
}

static Value later(Tracker *tracker, Value a, Value b) {
    if (!a || !b || a == b)
        return a ? a : b;
    Value *merged = tracker->merged;
    if (a != merged[0] || b != merged[1]) {
        merged[0] = a;
        merged[1] = b;
        merged[2] = IR_CALL(tracker->lowering, "llvm.umax.i32", tracker->lowering->i32, a, b);
    }
    return merged[2];
}

// A choice has the group of what it chooses, since the other may well be in flight.
static Value group_of_choice(const Tracker *tracker, Value select) {
    Value none = ir_i32(tracker->lowering, 0), condition = LLVMGetOperand(select, 0);
    Value yes = map_get(&tracker->groups, LLVMGetOperand(select, 1));
    Value no = map_get(&tracker->groups, LLVMGetOperand(select, 2));
    if (yes == no || LLVMTypeOf(condition) != tracker->lowering->i1)
        return yes == no ? yes : NULL;
    return LLVMBuildSelect(tracker->lowering->builder, condition, yes ? yes : none, no ? no : none,
                           "");
}

// The optimiser may have put sums of different groups side by side, so a vector has the earliest.
static Value group_of(Tracker *tracker, Value instruction) {
    Lowering *lowering = tracker->lowering;
    if (LLVMIsAPHINode(instruction))
        return LLVMBuildPhi(lowering->builder, lowering->i32, "");
    if (takes_late(instruction))
        return ask(tracker, &tracker->open, WGMMA_OPEN);
    if (LLVMIsASelectInst(instruction))
        return later(tracker, map_get(&tracker->groups, LLVMGetOperand(instruction, 0)),
                     group_of_choice(tracker, instruction));
    bool gathers = LLVMIsAInsertElementInst(instruction) || LLVMIsAInsertValueInst(instruction) ||
                   LLVMIsAShuffleVectorInst(instruction);
    Value group = NULL;
    for (int i = 0; i < LLVMGetNumOperands(instruction); i++) {
        Value other = map_get(&tracker->groups, LLVMGetOperand(instruction, i));
        group = gathers && group && other && group != other
                    ? IR_CALL(lowering, "llvm.umin.i32", lowering->i32, group, other)
                    : later(tracker, group, other);
    }
    return group;
}

static bool may_be_local(Tracker *tracker, Value address) {
    if (!tracker->has_locals)
        return false;
    Base base = base_find(&tracker->bases, address);
    bool is_parameter = LLVMIsAArgument(base.pointer) ||
                        (LLVMIsALoadInst(base.pointer) &&
                         LLVMIsAArgument(ir_base_object(access_address(base.pointer))) &&
                         base_find(&tracker->bases, access_address(base.pointer)).kind == BASE_OWN);
    return base.kind == BASE_UNKNOWN ? !is_parameter : base.kind == BASE_OWN;
}

// As a float it is large and finite, which comparisons do not overlook as they do a NaN.
static void spoil(Tracker *tracker, Value user, unsigned operand) {
    const Lowering *lowering = tracker->lowering;
    Value value = LLVMGetOperand(user, operand), group = map_get(&tracker->groups, value);
    Type type = LLVMTypeOf(value);
    if (!group || ir_is_aggregate(type) || ir_type_holds(type, ir_is_pointer))
        return;
    static const char pattern[] =
        "6161616161616161616161616161616161616161616161616161616161616161";
    unsigned bits = ir_bits_of(lowering, type);
    if (bits % 8 || bits / 4 >= sizeof pattern)
        return;
    Value junk =
        LLVMConstIntOfStringAndSize(ir_integer_like(lowering, type), pattern, bits / 4, 16);
    Value is_early = LLVMBuildICmp(lowering->builder, LLVMIntUGT, group,
                                   ask(tracker, &tracker->sound, WGMMA_SOUND), "");
    LLVMSetOperand(
        user, operand,
        LLVMBuildSelect(lowering->builder, is_early, LLVMConstBitCast(junk, type), value, ""));
}

static void visit(Tracker *tracker, Value instruction) {
    ir_build_before(tracker->lowering, instruction);
    if (map_get(&tracker->reached, instruction)) {
        Value group = group_of(tracker, instruction);
        if (group)
            map_put(&tracker->groups, instruction, group);
    } else if (LLVMIsAStoreInst(instruction)) {
        if (!may_be_local(tracker, access_address(instruction)))
            spoil(tracker, instruction, 0);
    } else if (ir_calls(instruction, "cusim_abi_matrix_put")) {
        if (LLVMIsNull(LLVMGetOperand(instruction, PUT_IS_LATE)))
            spoil(tracker, instruction, SLOT_WORD);
    } else if (ir_calls(instruction, "cusim_abi_atomic")) {
        spoil(tracker, instruction, ATOMIC_OPERAND);
    } else if (LLVMIsACallInst(instruction) &&
               (ir_calls(instruction, "cusim_abi_wgmma") || !ir_callee(instruction) ||
                ir_calls_any(instruction, CUSIM_PLAIN_PREFIX))) {
        tracker->open = tracker->sound = NULL;
    }
}

static void complete_phi(const Tracker *tracker, Value phi) {
    for (unsigned i = 0; i < LLVMCountIncoming(phi); i++) {
        BasicBlock from = LLVMGetIncomingBlock(phi, i);
        Value group = map_get(&tracker->groups, LLVMGetIncomingValue(phi, i));
        LLVMAddIncoming(map_get(&tracker->groups, phi),
                        &(Value){group ? group : ir_i32(tracker->lowering, 0)}, &from, 1);
    }
}

void spoil_late_sums_in(Lowering *lowering, Value kernel, Value desk) {
    if (!LLVMGetNamedFunction(lowering->device, "cusim_abi_wgmma"))
        return;
    Tracker tracker = {lowering, .bases = {lowering, desk, {0}}};
    List found = {0};
    FOR_EACH_INSTRUCTION(instruction, kernel) {
        tracker.has_locals |= LLVMIsAAllocaInst(instruction) != NULL;
        if (takes_late(instruction) && map_mark(&tracker.reached, instruction))
            list_add(&found, instruction);
    }
    follow(&tracker, &found);
    LoopNest nest = loop_nest_find(kernel);
    for (size_t i = 0; found.count && i < nest.order.count; i++) {
        tracker.open = tracker.sound = tracker.merged[0] = NULL;
        FOR_EACH_IN_BLOCK(instruction, (BasicBlock)nest.order.items[i])
            visit(&tracker, instruction);
    }
    FOR_EACH_ITEM(Value, value, found)
        if (LLVMIsAPHINode(value) && map_get(&tracker.groups, value))
            complete_phi(&tracker, value);
    loop_nest_free(&nest);
    list_free(&found);
    map_free(&tracker.reached);
    map_free(&tracker.groups);
    map_free_with_values(&tracker.bases.of_joins);
}

// Another function may be given pointers to its caller's locals.
static bool is_kernel(Value function) {
    FOR_EACH_USE(use, function)
        if (LLVMIsAInstruction(LLVMGetUser(use)) &&
            ir_name_starts(ir_function_of(LLVMGetUser(use)), ENTRY_NAME))
            return true;
    return false;
}

// Runs after the optimiser. The loops form calls the above at the like point of its own.
void spoil_late_sums(Lowering *lowering) {
    FOR_EACH_FUNCTION(function, lowering->device)
        if (!LLVMIsDeclaration(function) && ir_name_starts(function, CUSIM_PLAIN_PREFIX) &&
            is_kernel(function))
            spoil_late_sums_in(lowering, function, NULL);
}
