#include "compiler/loops_form/callees.h"

static const struct {
    const char *name;
    Role role;
} runtime_roles[] = {
    {"cusim_abi_shared", ROLE_COMPUTES},
    {"cusim_abi_dynamic_shared", ROLE_COMPUTES},
    {"cusim_abi_shared_origin", ROLE_COMPUTES},
    {"cusim_abi_grid_is_cooperative", ROLE_COMPUTES},
    {"cusim_abi_gang_yield", ROLE_YIELD},
    {"cusim_abi_is_in_space", ROLE_SERVES},
    {"cusim_abi_quantity", ROLE_SERVES},
    {"cusim_abi_shuffle_in_range", ROLE_SERVES},
    {"cusim_abi_printf", ROLE_SERVES},
    {"cusim_abi_malloc", ROLE_SERVES},
    {"cusim_abi_free", ROLE_SERVES},
    {"cusim_abi_assert_fail", ROLE_SERVES},
    {"cusim_abi_trap", ROLE_SERVES},
    {"cusim_abi_misuse", ROLE_SERVES},
    {"cusim_abi_unsupported", ROLE_SERVES},
    {"cusim_abi_exit", ROLE_HINTS}, // the `unreachable` that follows it ends the lanes
    {"cusim_abi_lane", ROLE_LANE},
    {"cusim_abi_active_mask", ROLE_ACTIVE_MASK},
    {"cusim_abi_barrier", ROLE_BARRIER},
    {"cusim_abi_numbered_barrier", ROLE_BARRIER},
    {"cusim_abi_warp", ROLE_WARP_OPERATION},
    {"cusim_abi_shuffle", ROLE_WARP_OPERATION},
    {"cusim_abi_atomic", ROLE_ATOMIC},
    {"cusim_abi_volatile_load", ROLE_VOLATILE},
    {"cusim_abi_volatile_store", ROLE_VOLATILE},
    {"cusim_abi_fence", ROLE_FENCE},
    {"cusim_abi_sleep", ROLE_SLEEP},
    {"cusim_abi_clock", ROLE_CLOCK},
    {"cusim_abi_wait_loop", ROLE_WAIT_LOOP},
    {POLL_MARK, ROLE_POLL},
};

static Role role_by_name(Value callee) {
    static const char *const hints[] = {"llvm.lifetime.", "llvm.assume", "llvm.dbg.",
                                        "llvm.experimental.noalias.", "llvm.prefetch"};
    for (size_t i = 0; i < COUNT_OF(runtime_roles); i++)
        if (ir_name_is(callee, runtime_roles[i].name))
            return runtime_roles[i].role;
    for (size_t i = 0; i < COUNT_OF(hints); i++)
        if (ir_name_starts(callee, hints[i]))
            return ROLE_HINTS;
    return ir_name_starts(callee, "cusim_abi_") || ir_name_starts(callee, CUSIM_PLAIN_PREFIX) ||
                   ir_name_starts(callee, "llvm.stack")
               ? ROLE_OBSTRUCTS
               : ROLE_COMPUTES;
}

static bool is_block_barrier(Value call) {
    return !ir_calls(call, "cusim_abi_numbered_barrier") ||
           (LLVMIsNull(LLVMGetOperand(call, BARRIER_NUMBER)) &&
            LLVMIsNull(LLVMGetOperand(call, BARRIER_THREADS)) &&
            constant_operand(call, BARRIER_OP) != CUSIM_BARRIER_ARRIVE);
}

Role callee_role(Value call) {
    // define_locals leaves empty statements; inline PTX is gone by now.
    if (LLVMIsAInlineAsm(LLVMGetCalledValue(call)))
        return LLVMGetFirstUse(call) ? ROLE_OBSTRUCTS : ROLE_HINTS;
    Role role = ir_callee(call) ? role_by_name(ir_callee(call)) : ROLE_OBSTRUCTS;
    if (role != ROLE_BARRIER && role != ROLE_WARP_OPERATION && role != ROLE_ATOMIC)
        return role;
    bool is_known = LLVMIsAConstant(LLVMGetOperand(call, CALL_SITE)) &&
                    LLVMIsAConstantInt(LLVMGetOperand(call, 1));
    return is_known && is_block_barrier(call) ? role : ROLE_OBSTRUCTS;
}

const char *callee_obstacle(Value call) {
    Value callee = ir_callee(call);
    if (!callee)
        return "it calls through a pointer";
    if (ir_name_starts(callee, CUSIM_PLAIN_PREFIX))
        return LLVMGetLinkage(callee) == LLVMInternalLinkage
                   ? "it recurses"
                   : "it calls a function of another file";
    if (ir_name_is(callee, "cusim_abi_grid_barrier"))
        return "it is cooperative";
    if (ir_name_is(callee, "cusim_abi_numbered_barrier"))
        return "it has a barrier for part of a block";
    if (ir_name_is(callee, "cusim_abi_atomic_wide"))
        return "it has a 16-byte atomic";
    return ir_name_starts(callee, "llvm.stack") ? "it allocates stack at run time"
                                                : "it chooses an operation at run time";
}

bool shuffle_may_broadcast(Value call) {
    return warp_op_of(call) == CUSIM_WARP_SHUFFLE_INDEX &&
           LLVMIsAConstantInt(LLVMGetOperand(call, WARP_CONTROL)) &&
           constant_operand(call, WARP_CONTROL) ==
               CUSIM_SHUFFLE_CONTROL(CUSIM_WARP_SHUFFLE_INDEX, CUSIM_GANG_LANES);
}
