// Atomics. They are applied a lane at a time, the lowest first, and most by the runtime.
#include "compiler/loops_form/callees.h"
#include "compiler/loops_form/widener.h"

static bool counts_in_shared(const Widener *widener, Value call) {
    uint64_t how = constant_operand(call, ATOMIC_HOW), type = how >> 8 & 0xff;
    Value address = LLVMGetOperand(call, ATOMIC_ADDRESS);
    return (how & 0xff) == CUSIM_ATOMIC_ADD && (type == CUSIM_TYPE_I32 || type == CUSIM_TYPE_U32) &&
           !LLVMGetFirstUse(call) &&
           is_uniform(&widener->shapes, LLVMGetOperand(call, ATOMIC_OPERAND)) &&
           shape_of(&widener->shapes, address).kind == SHAPE_VARYING &&
           base_find(widener->shapes.bases, address).kind == BASE_SHARED;
}

// A histogram's increment. No other worker sees shared memory.
static void try_counting(Widener *widener, Value call, const Scatter *scatter, Ways *ways) {
    Lowering *lowering = widener->lowering;
    Value remainder = BUILD(widener, And, scatter->base, ir_i64(lowering, sizeof(uint32_t) - 1));
    way_begin(widener, ways,
              BUILD(widener, And, BUILD(widener, IsNull, remainder), has_all_lanes(widener)));
    Value step = BUILD(widener, Trunc, scalar_of(widener, LLVMGetOperand(call, ATOMIC_OPERAND)),
                       lowering->i32);
    scatter_note(widener, scatter);
    for (unsigned lane = 0; lane < widener->width; lane++) {
        Value cell = scatter_lane_address(widener, scatter, lane);
        LLVMBuildStore(widener->builder,
                       BUILD(widener, Add, BUILD(widener, Load2, lowering->i32, cell), step), cell);
    }
    way_end(widener, ways, NULL);
}

void widen_atomic(Widener *widener, Value call) {
    Scatter scatter = scatter_of(widener, LLVMGetOperand(call, ATOMIC_ADDRESS), 0);
    Ways ways = {0};
    if (scatter.scale && scatter.scale % sizeof(uint32_t) == 0 && counts_in_shared(widener, call) &&
        !(widener->candidate->flags & (CUSIM_LOOPS_POLLS | CUSIM_LOOPS_DEPENDS_ON_ORDER)) &&
        can_write_out(widener))
        try_counting(widener, call, &scatter, &ways);
    way_begin(widener, &ways, NULL);
    put_on_desk(widener, vector_of(widener, LLVMGetOperand(call, ATOMIC_OPERAND)),
                DESK(widener, values));
    if ((constant_operand(call, ATOMIC_HOW) & 0xff) == CUSIM_ATOMIC_COMPARE_SWAP)
        put_on_desk(widener, vector_of(widener, LLVMGetOperand(call, ATOMIC_EXPECTED)),
                    DESK(widener, expected));
    scatter_call(widener, "cusim_abi_gang_atomic", &scatter, LLVMGetOperand(call, ATOMIC_HOW),
                 LLVMGetOperand(call, CALL_SITE));
    way_end(widener, &ways, NULL);
    ways_join(widener, &ways);
    value_define(widener, call, PART_VECTOR,
                 take_values(widener, wide_type(widener, widener->lowering->i64)));
}
