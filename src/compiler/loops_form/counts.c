// The steps that only the counting form takes. A gang must be a whole warp that stays whole, and
// must run all the code itself.
#include "abi/counting_abi.h"
#include "compiler/ir/watch.h"
#include "compiler/loops_form/callees.h"
#include "compiler/loops_form/widener.h"

void counts_survey(Candidate *candidate) {
    candidate->flags &= ~(unsigned)(CUSIM_LOOPS_MIXES_BLOCKS | CUSIM_LOOPS_STANDS_ALONE);
    candidate->flags |= CUSIM_LOOPS_KNOWS_LANES;
    FOR_EACH_INSTRUCTION(call, candidate->function)
        if (is_lane_call(call))
            candidate->obstacle = "it is profiled, and makes a call that cannot be inlined";
}

void counts_survey_waits(Candidate *candidate) {
    if (candidate->flags & CUSIM_LOOPS_POLLS)
        candidate->obstacle = "it is profiled, and its threads may wait for each other";
}

static Value find_tallies(Widener *widener) {
    Lowering *lowering = widener->lowering;
    Value tallies = LLVMGetNamedGlobal(lowering->device, TALLIES_SYMBOL);
    if (!tallies) {
        tallies = LLVMAddGlobal(lowering->device, lowering->pointer, TALLIES_SYMBOL);
        LLVMSetThreadLocalMode(tallies, LLVMInitialExecTLSModel);
        LLVMSetGlobalConstant(tallies, true); // for as long as a worker runs the form
    }
    return BUILD(widener, Load2, lowering->pointer,
                 IR_CALL(lowering, "llvm.threadlocal.address.p0", lowering->pointer, tallies));
}

static void add_to(Widener *widener, Value visits, size_t field, Value amount) {
    Type i64 = widener->lowering->i64;
    Value count = ir_at_offset(widener->lowering, visits, field);
    LLVMBuildStore(
        widener->builder,
        BUILD(widener, Add, BUILD(widener, Load2, i64, count), BUILD(widener, ZExt, amount, i64)),
        count);
}

void widen_visit(Widener *widener, Value mark) {
    Lowering *lowering = widener->lowering;
    Value visits =
        ir_at_offset(lowering, find_tallies(widener), constant_operand(mark, VISIT_TALLY));
    add_to(widener, visits, offsetof(Visits, warps), ir_i32(lowering, 1));
    add_to(widener, visits, offsetof(Visits, lanes), count_lanes(widener, widener->active));
    Value way = LLVMGetOperand(mark, VISIT_WAY);
    if (is_uniform(&widener->shapes, way))
        return;
    Value taken = lanes_where(widener, way);
    add_to(widener, visits, offsetof(Visits, partings),
           BUILD(widener, And, BUILD(widener, IsNotNull, taken),
                 BUILD(widener, ICmp, LLVMIntNE, taken, widener->active)));
}
