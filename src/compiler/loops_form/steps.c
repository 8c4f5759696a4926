// Marks where the parts of a split gang must keep in step, as the lanes of a warp do on the other
// engines: at volatile accesses, __activemask and arrivals at barriers. The part that is earliest
// in the flow goes first. So that none gets a lap ahead, they also meet at the end of each lap of a
// loop that has such a place.
#include "compiler/ir/loop_nest.h"
#include "compiler/loops_form/callees.h"

static bool mark_block(Lowering *lowering, BasicBlock block) {
    bool converges = false;
    FOR_EACH_IN_BLOCK(call, block) {
        if (!LLVMIsACallInst(call) || !call_converges(call))
            continue;
        converges = true;
        ir_build_before(lowering, call);
        if (callee_role(call) != ROLE_ACTIVE_MASK) // which is a step by itself
            ir_call(lowering, STEP_MARK, lowering->void_type, NULL, 0);
    }
    return converges;
}

void mark_steps(Candidate *candidate) {
    Lowering *lowering = candidate->lowering;
    if (!(candidate->flags & CUSIM_LOOPS_WAITS) || !(candidate->flags & CUSIM_LOOPS_CONVERGES))
        return;
    LoopNest nest = loop_nest_find(candidate->function);
    Map marked = {0};
    FOR_EACH_ITEM(BasicBlock, block, nest.order) {
        if (!mark_block(lowering, block))
            continue;
        for (Loop *loop = loop_nest_innermost(&nest, block); loop && map_mark(&marked, loop);
             loop = loop->parent) {
            ir_build_before(lowering, LLVMGetBasicBlockTerminator(nest.order.items[loop->end - 1]));
            ir_call(lowering, STEP_MARK, lowering->void_type, NULL, 0);
        }
    }
    map_free(&marked);
    loop_nest_free(&nest);
}
