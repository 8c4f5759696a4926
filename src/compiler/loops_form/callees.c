#include "compiler/loops_form/callees.h"

#include "compiler/ir/watch.h"
#include "compiler/threads/guard.h"

static Role role_by_name(Value callee) {
    static const char *const hints[] = {"llvm.lifetime.", "llvm.assume", "llvm.dbg.",
                                        "llvm.experimental.noalias.", "llvm.prefetch"};
    const AbiCall *row = abi_call_of(callee);
    if (row)
        return row->role;
    if (ir_name_is(callee, POLL_MARK) || ir_name_is(callee, SPIN_MARK))
        return ROLE_POLL;
    if (ir_name_is(callee, STEP_MARK))
        return ROLE_STEP;
    if (ir_name_is(callee, GUARD_MARK))
        return ROLE_GUARD;
    if (ir_name_starts(callee, WATCH_MARK) || ir_name_is(callee, VISIT_MARK) ||
        ir_name_starts(callee, DOUBT_MARK))
        return ROLE_WATCH;
    for (size_t i = 0; i < COUNT_OF(hints); i++)
        if (ir_name_starts(callee, hints[i]))
            return ROLE_HINTS;
    return ir_name_starts(callee, "llvm.stack") ? ROLE_OBSTRUCTS : ROLE_COMPUTES;
}

bool is_lane_call(Value instruction) {
    if (!LLVMIsACallInst(instruction) || ir_is_asm(instruction))
        return false;
    Value callee = ir_callee(instruction);
    return !callee || ir_name_starts(callee, CUSIM_PLAIN_PREFIX) ||
           ir_name_starts(callee, THUNK_NAME);
}

Role callee_role(Value call) {
    // define_locals leaves empty statements; inline PTX is gone by now.
    if (ir_is_asm(call))
        return LLVMGetFirstUse(call) ? ROLE_OBSTRUCTS : ROLE_HINTS;
    Role role = is_lane_call(call) ? ROLE_SERVES : role_by_name(ir_callee(call));
    if (role != ROLE_BARRIER && role != ROLE_WARP_OPERATION && role != ROLE_ATOMIC &&
        role != ROLE_MATRIX)
        return role;
    bool is_known = LLVMIsAConstant(LLVMGetOperand(call, CALL_SITE)) &&
                    LLVMIsAConstantInt(LLVMGetOperand(call, 1));
    return !is_known ? ROLE_OBSTRUCTS : is_partial_barrier(call) ? ROLE_PARTIAL_BARRIER : role;
}

bool call_converges(Value call) {
    return abi_call_has(call, CALL_CONVERGES) ||
           (callee_role(call) == ROLE_PARTIAL_BARRIER &&
            constant_operand(call, BARRIER_OP) == CUSIM_BARRIER_ARRIVE);
}

const char *callee_obstacle(Value call) {
    Value callee = ir_callee(call);
    if (!callee)
        return "it has the host's assembly";
    return ir_name_starts(callee, "llvm.stack") ? "it allocates stack at run time"
                                                : "it chooses an operation at run time";
}

bool shuffle_may_broadcast(Value call) {
    return warp_op_of(call) == CUSIM_WARP_SHUFFLE_INDEX &&
           LLVMIsAConstantInt(LLVMGetOperand(call, WARP_CONTROL)) &&
           constant_operand(call, WARP_CONTROL) ==
               CUSIM_SHUFFLE_CONTROL(CUSIM_WARP_SHUFFLE_INDEX, CUSIM_GANG_LANES);
}
