// The marks of ir/watch.h. An access is announced once for the whole gang: as one run if its
// addresses step evenly.
#include "compiler/ir/watch.h"
#include "compiler/loops_form/callees.h"
#include "compiler/loops_form/widener.h"

#include <stdlib.h>
#include <string.h>

void doubt_if(Widener *widener, Value condition) {
    BasicBlock rare = new_block(widener), after = new_block(widener);
    branch(widener, BUILD(widener, Freeze, condition), ODDS_UNLIKELY, rare, after);
    build_at(widener, rare);
    Lowering *lowering = widener->lowering;
    Value call = IR_CALL(lowering, "cusim_abi_gang_give_up", lowering->void_type, desk_of(widener));
    ir_add_attribute(lowering, ir_callee(call), "noreturn", 0);
    LLVMBuildBr(widener->builder, after);
    build_at(widener, after);
}

// Who makes an access.
typedef struct Lanes {
    Value desk, active, first_rank;
} Lanes;

static void announce(Lowering *lowering, Lanes lanes, Value mark, const char *suffix, Value base,
                     Value address, int64_t step) {
    LLVMBuilderRef builder = lowering->builder;
    Value rank = LLVMBuildShl(builder, ir_to_word(lowering, lanes.first_rank),
                              ir_i64(lowering, CUSIM_GANG_RANK_SHIFT), "");
    char *name = format_text("%s%s", ir_name(ir_callee(mark)) + strlen(WATCH_MARK), suffix);
    Value call = IR_CALL(lowering, name, lowering->void_type, lanes.desk, lanes.active, base,
                         address, ir_i64(lowering, (uint64_t)step),
                         LLVMBuildOr(builder, rank, LLVMGetOperand(mark, WATCH_DETAIL), ""));
    ir_add_attribute(lowering, ir_callee(call), "nonlazybind", 0);
    free(name);
}

void watch_for_lane(Lowering *lowering, Value mark, Value desk, Value lane, Value rank) {
    LLVMBuilderRef builder = lowering->builder;
    ir_build_before(lowering, mark);
    if (ir_calls_any(mark, DOUBT_MARK))
        IR_CALL(lowering, "cusim_abi_gang_give_up_if", lowering->void_type, desk,
                LLVMBuildZExt(builder, LLVMGetOperand(mark, 0), lowering->i32, ""));
    else
        announce(lowering,
                 (Lanes){desk, LLVMBuildShl(builder, ir_i32(lowering, 1), lane, ""), rank}, mark,
                 "_run", LLVMGetOperand(mark, WATCH_BASE),
                 ir_to_word(lowering, LLVMGetOperand(mark, WATCH_ADDRESS)), 0);
    ir_replace(mark, NULL);
}

void widen_watch(Widener *widener, Value mark) {
    if (ir_calls_any(mark, DOUBT_MARK)) {
        Value condition = LLVMGetOperand(mark, 0);
        doubt_if(widener, is_uniform(&widener->shapes, condition)
                              ? scalar_of(widener, condition)
                              : BUILD(widener, IsNotNull, lanes_where(widener, condition)));
        return;
    }
    Value address = LLVMGetOperand(mark, WATCH_ADDRESS), base = LLVMGetOperand(mark, WATCH_BASE);
    if (is_uniform(&widener->shapes, base)) {
        base = scalar_of(widener, base);
    } else {
        put_on_desk(widener, vector_of(widener, base), DESK(widener, expected));
        base = ir_i64(widener->lowering, CUSIM_GANG_SEVERAL_BASES);
    }
    Lanes lanes = {desk_of(widener), widener->active,
                   LLVMGetParam(widener->candidate->function, PARAMETER_RANK)};
    Ways ways = {0};
    if (way_begin(widener, &ways, guard_of(widener, address))) {
        announce(widener->lowering, lanes, mark, "_run", base, lane_zero_of(widener, address),
                 shape_of(&widener->shapes, address).step);
        way_end(widener, &ways, NULL);
    }
    if (way_begin(widener, &ways, NULL)) {
        Scatter scatter = scatter_of(widener, address, 0);
        put_on_desk(widener, scatter.indices, DESK(widener, addresses));
        announce(widener->lowering, lanes, mark, "_scatter", base, scatter.base, scatter.scale);
        way_end(widener, &ways, NULL);
    }
    ways_join(widener, &ways);
}

void watch_meeting(Widener *widener, Value call) {
    Lowering *lowering = widener->lowering;
    if (warp_op_of(call) == CUSIM_WARP_SYNC ||
        (widener->candidate->flags & CUSIM_LOOPS_DEPENDS_ON_ORDER))
        IR_CALL(lowering, "cusim_check_gang_meet", lowering->void_type, desk_of(widener),
                BUILD(widener, ExtractElement,
                      vector_of(widener, LLVMGetOperand(call, WARP_MEMBERS)),
                      lowest_lane(widener, widener->active)),
                LLVMGetParam(widener->candidate->function, PARAMETER_RANK),
                ir_i32(lowering, warp_op_of(call)));
}
