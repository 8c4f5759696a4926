// Asynchronous copies: a gang at a time where sim/loops/copies.c can serve, and else lane by lane.
#include "compiler/loops_form/callees.h"
#include "compiler/loops_form/widener.h"

static bool is_by_groups(Value call) {
    return (ir_calls(call, "cusim_abi_copy_start") || ir_calls(call, "cusim_abi_copy_commit") ||
            ir_calls(call, "cusim_abi_copy_wait")) &&
           LLVMIsAConstant(LLVMGetOperand(call, CALL_SITE)) &&
           LLVMIsAConstantInt(LLVMGetOperand(call, COPY_KIND)) &&
           constant_operand(call, COPY_KIND) == CUSIM_COPY_ELEMENT;
}

bool can_copy_by_gangs(const Candidate *candidate) {
    FOR_EACH_INSTRUCTION(instruction, candidate->function)
        if (is_lane_call(instruction) ||
            (abi_call_plays(instruction, ROLE_COPIES) && !is_by_groups(instruction)))
            return false;
    return !(candidate->flags & CUSIM_LOOPS_POLLS);
}

static void pass_size(Widener *widener, Value size, Value field) {
    put_on_desk(
        widener,
        BUILD(widener, Trunc, vector_of(widener, size), wide_type(widener, widener->lowering->i32)),
        field);
}

static void copy_by_gang(Widener *widener, Value call) {
    Lowering *lowering = widener->lowering;
    Value desk = desk_of(widener), active = widener->active;
    if (ir_calls(call, "cusim_abi_copy_commit")) {
        IR_CALL(lowering, "cusim_abi_gang_copy_commit", lowering->void_type, desk, active);
    } else if (ir_calls(call, "cusim_abi_copy_wait")) {
        put_on_desk(widener, vector_of(widener, LLVMGetOperand(call, COPY_PENDING)),
                    DESK(widener, values));
        IR_CALL(lowering, "cusim_abi_gang_copy_wait", lowering->void_type, desk, active);
    } else {
        put_on_desk(widener, vector_of(widener, LLVMGetOperand(call, COPY_TO)),
                    DESK(widener, values));
        put_on_desk(widener, vector_of(widener, LLVMGetOperand(call, COPY_FROM)),
                    DESK(widener, addresses));
        pass_size(widener, LLVMGetOperand(call, COPY_SIZE), DESK(widener, offsets));
        pass_size(widener, LLVMGetOperand(call, COPY_READ_SIZE), DESK(widener, controls));
        IR_CALL(lowering, "cusim_abi_gang_copy_start", lowering->void_type, desk, active,
                LLVMGetOperand(call, CALL_SITE));
    }
}

// One lane can test an mbarrier for all that name the same one.
void widen_copy(Widener *widener, Value call) {
    if (widener->copies_by_gangs) {
        copy_by_gang(widener, call);
        return;
    }
    bool is_alike = ir_calls(call, "cusim_abi_copy_test");
    for (unsigned i = 0; i < LLVMGetNumArgOperands(call); i++)
        is_alike &= is_uniform(&widener->shapes, LLVMGetOperand(call, i));
    Value active = widener->active;
    if (is_alike)
        widener->active = BUILD(widener, And, active, BUILD(widener, Neg, active));
    repeat_for_lanes(widener, call);
    widener->active = active;
}
