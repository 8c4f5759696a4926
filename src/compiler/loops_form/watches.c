// The marks of ir/watch.h. An access is announced once for the whole gang: as one run if its
// addresses step evenly.
#include "abi/screen_abi.h"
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
    ir_add_attribute(lowering, call, "nomerge", 0); // --verbose names its line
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
    if (ir_calls(mark, LAP_MARK))
        IR_CALL(lowering, "cusim_check_gang_lap", lowering->void_type, desk,
                LLVMGetOperand(mark, 0));
    else if (ir_calls_any(mark, DOUBT_MARK))
        IR_CALL(lowering, "cusim_abi_gang_give_up_if", lowering->void_type, desk,
                LLVMBuildZExt(builder, LLVMGetOperand(mark, 0), lowering->i32, ""));
    else
        announce(lowering,
                 (Lanes){desk, LLVMBuildShl(builder, ir_i32(lowering, 1), lane, ""), rank}, mark,
                 "_run", LLVMGetOperand(mark, WATCH_BASE),
                 ir_to_word(lowering, LLVMGetOperand(mark, WATCH_ADDRESS)), 0);
    ir_replace(mark, NULL);
}

// It calls the runtime only for the lap that uses up the last.
static void widen_lap(Widener *widener, Value weight) {
    Lowering *lowering = widener->lowering;
    Value left = BUILD(widener, Load2, lowering->i64, DESK(widener, laps_left));
    Ways ways = {0};
    way_begin(widener, &ways, BUILD(widener, ICmp, LLVMIntSGT, left, weight));
    LLVMBuildStore(widener->builder, BUILD(widener, Sub, left, weight), DESK(widener, laps_left));
    way_end(widener, &ways, NULL);
    way_begin(widener, &ways, NULL);
    IR_CALL(lowering, "cusim_check_gang_lap", lowering->void_type, desk_of(widener), weight);
    way_end(widener, &ways, NULL);
    ways_join(widener, &ways);
}

static bool may_use_window(const Widener *widener, Value mark) {
    return ir_calls(mark, SCREEN_WATCH_MARK) &&
           is_uniform(&widener->shapes, LLVMGetOperand(mark, WATCH_BASE)) &&
           (constant_operand(mark, WATCH_DETAIL) & (SCREEN_KIND | SCREEN_VOLATILE)) == SCREEN_READ;
}

#define WINDOW(widener, detail, field)                                    \
    BUILD(widener, Load2, (widener)->lowering->i64,                       \
          desk_field(widener, offsetof(CusimGangDesk, windows[0].field) + \
                                  ((detail) >> SCREEN_SLOT_SHIFT) * sizeof(CusimGangWindow)))

// `first` is a vector of addresses, or else the lowest of some that reach `spread` bytes further.
static Value is_in_window(Widener *widener, Value mark, Value first, uint64_t spread) {
    Lowering *lowering = widener->lowering;
    uint64_t detail = constant_operand(mark, WATCH_DETAIL);
    Value reach = ir_i64(lowering, spread + (uint16_t)(detail >> SCREEN_SIZE_SHIFT) - 1);
    Value start = WINDOW(widener, detail, start);
    Value room =
        INTRINSIC(widener, "llvm.usub.sat", lowering->i64, WINDOW(widener, detail, size), reach);
    Value low_bits = ir_i64(lowering, (uint8_t)(detail >> SCREEN_MISALIGNMENT_SHIFT));
    bool is_one = LLVMTypeOf(first) == lowering->i64;
    if (!is_one) {
        start = splat(widener, start);
        room = splat(widener, room);
        low_bits = splat(widener, low_bits);
    }
    Value fits = BUILD(widener, And,
                       BUILD(widener, ICmp, LLVMIntULT, BUILD(widener, Sub, first, start), room),
                       BUILD(widener, IsNull, BUILD(widener, And, first, low_bits)));
    if (!is_one) {
        Value misses = flags_to_lanes(widener, BUILD(widener, Freeze, BUILD(widener, Not, fits)));
        fits = BUILD(widener, IsNull, BUILD(widener, And, widener->active, misses));
    }
    Value is_open = BUILD(widener, And,
                          BUILD(widener, ICmp, LLVMIntEQ, WINDOW(widener, detail, base),
                                scalar_of(widener, LLVMGetOperand(mark, WATCH_BASE))),
                          BUILD(widener, ICmp, LLVMIntUGE, WINDOW(widener, detail, until),
                                BUILD(widener, Load2, lowering->i64, DESK(widener, moment))));
    return BUILD(widener, Freeze, BUILD(widener, And, is_open, fits));
}

// Adds a way on which the access needs no call. It counts the idle lanes of a run too.
static void try_window(Widener *widener, Value mark, bool is_run, Ways *ways) {
    Value address = LLVMGetOperand(mark, WATCH_ADDRESS);
    int64_t step = is_run ? shape_of(&widener->shapes, address).step : 0;
    if (!may_use_window(widener, mark) || step != (int32_t)step ||
        (step & (uint8_t)(constant_operand(mark, WATCH_DETAIL) >> SCREEN_MISALIGNMENT_SHIFT)))
        return;
    int64_t last = step * (widener->width - 1);
    Value first = is_run ? BUILD(widener, Add, lane_zero_of(widener, address),
                                 ir_i64(widener->lowering, last < 0 ? (uint64_t)last : 0))
                         : vector_of(widener, address);
    way_begin(widener, ways, is_in_window(widener, mark, first, (uint64_t)llabs(last)));
    way_end(widener, ways, NULL);
}

static void announce_gang(Widener *widener, Value mark, Value base, bool is_run) {
    Value address = LLVMGetOperand(mark, WATCH_ADDRESS);
    Lanes lanes = {desk_of(widener), widener->active,
                   LLVMGetParam(widener->candidate->function, PARAMETER_RANK)};
    Ways ways = {0};
    try_window(widener, mark, is_run, &ways);
    way_begin(widener, &ways, NULL);
    if (is_run) {
        announce(widener->lowering, lanes, mark, "_run", base, lane_zero_of(widener, address),
                 shape_of(&widener->shapes, address).step);
    } else {
        Scatter scatter = scatter_of(widener, address, 0);
        put_on_desk(widener, scatter.indices, DESK(widener, addresses));
        announce(widener->lowering, lanes, mark, "_scatter", base, scatter.base, scatter.scale);
    }
    way_end(widener, &ways, NULL);
    ways_join(widener, &ways);
}

void widen_watch(Widener *widener, Value mark) {
    if (ir_calls(mark, LAP_MARK)) {
        widen_lap(widener, LLVMGetOperand(mark, 0));
        return;
    }
    if (ir_calls(mark, VISIT_MARK)) {
        widen_visit(widener, mark);
        return;
    }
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
    Ways ways = {0};
    if (way_begin(widener, &ways, guard_of(widener, address))) {
        announce_gang(widener, mark, base, true);
        way_end(widener, &ways, NULL);
    }
    if (way_begin(widener, &ways, NULL)) {
        announce_gang(widener, mark, base, false);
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
