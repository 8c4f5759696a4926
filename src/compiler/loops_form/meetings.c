// Barriers and warp operations. A gang does a warp operation by itself if the lanes that each
// names are exactly those here: all the active ones, or whole tiles of them. Otherwise it must wait
// for lanes or report them, and the runtime does it.
#include "compiler/loops_form/callees.h"
#include "compiler/loops_form/widener.h"

static Value true_lanes(Widener *widener, Value old) {
    return BUILD(widener, And, widener->active,
                 flags_to_lanes(widener, BUILD(widener, IsNotNull, vector_of(widener, old))));
}

static void part_from_others(Widener *widener) {
    Value others = other_lanes(widener);
    if (LLVMIsNull(others))
        return;
    Ways ways = {0};
    way_begin(widener, &ways, BUILD(widener, IsNull, others));
    way_end(widener, &ways, NULL);
    way_begin(widener, &ways, NULL);
    keep_lanes(widener, IR_CALL(widener->lowering, "cusim_abi_gang_part", widener->lowering->i32,
                                desk_of(widener), widener->active, others));
    way_end(widener, &ways, NULL);
    ways_join(widener, &ways);
}

// A barrier's votes are for the predicate, except that CUSIM_BARRIER_AND counts those against.
void widen_barrier(Widener *widener, Value call) {
    Lowering *lowering = widener->lowering;
    CusimBarrierOp op = (CusimBarrierOp)constant_operand(call, BARRIER_OP);
    if (op != CUSIM_BARRIER_SYNC) {
        widener->candidate->has_votes = true;
        Value voters = true_lanes(widener, LLVMGetOperand(call, BARRIER_PREDICATE));
        if (op == CUSIM_BARRIER_AND)
            voters = BUILD(widener, Xor, voters, widener->active);
        Value votes = BUILD(widener, Load2, lowering->i32, DESK(widener, votes));
        LLVMBuildStore(widener->builder, BUILD(widener, Add, votes, count_lanes(widener, voters)),
                       DESK(widener, votes));
    }
    Value site =
        ir_calls(call, "cusim_abi_barrier") ? LLVMGetOperand(call, CALL_SITE) : lowering->null;
    part_from_others(widener);
    IR_CALL(lowering, "cusim_abi_gang_barrier", lowering->void_type, desk_of(widener),
            widener->active, site);
    note_active(widener);

    Value votes = BUILD(widener, Load2, lowering->i32, DESK(widener, last_votes));
    if (op == CUSIM_BARRIER_AND || op == CUSIM_BARRIER_OR)
        votes = BUILD(widener, ZExt,
                      op == CUSIM_BARRIER_AND ? BUILD(widener, IsNull, votes)
                                              : BUILD(widener, IsNotNull, votes),
                      lowering->i32);
    value_define(widener, call, PART_SCALAR, votes);
}

void widen_grid_barrier(Widener *widener, Value call) {
    part_from_others(widener);
    IR_CALL(widener->lowering,
            ir_calls(call, "cusim_abi_cluster_wait") ? "cusim_abi_gang_cluster_wait"
                                                     : "cusim_abi_gang_grid_barrier",
            widener->lowering->void_type, desk_of(widener), widener->active,
            scalar_of(widener, LLVMGetOperand(call, CALL_SITE)));
    note_active(widener);
}

void widen_poll(Widener *widener, Value mark) {
    enum { FIRST_OWN = 3, MOST_OWN = 3 };
    Value others = other_lanes(widener);
    Value operands[FIRST_OWN + MOST_OWN] = {desk_of(widener), widener->active, others};
    unsigned count = LLVMGetNumArgOperands(mark);
    for (unsigned i = 0; i < count; i++)
        operands[FIRST_OWN + i] = scalar_of(widener, LLVMGetOperand(mark, i));
    Value kept = ir_call(widener->lowering,
                         ir_calls(mark, SPIN_MARK) ? "cusim_abi_gang_spin" : "cusim_abi_gang_poll",
                         widener->lowering->i32, operands, FIRST_OWN + count);
    if (!LLVMIsNull(others))
        keep_lanes(widener, kept);
    note_active(widener);
}

// For a STEP_MARK or __activemask.
void widen_step(Widener *widener, Value call) {
    Lowering *lowering = widener->lowering;
    Value is_whole =
        widener->candidate->flags & CUSIM_LOOPS_WAITS
            ? BUILD(widener, IsNull, BUILD(widener, Load2, lowering->i32, DESK(widener, has_split)))
            : NULL;
    Ways ways = {0};
    way_begin(widener, &ways, is_whole);
    way_end(widener, &ways, widener->active);
    if (way_begin(widener, &ways, NULL)) {
        Value lanes = IR_CALL(lowering, "cusim_abi_gang_step", lowering->i32, desk_of(widener),
                              widener->active, ir_i32(lowering, ++widener->steps));
        note_active(widener);
        way_end(widener, &ways, lanes);
    }
    Value lanes = ways_join(widener, &ways);
    if (LLVMGetFirstUse(call))
        value_define(widener, call, PART_SCALAR, lanes);
}

static Value constant(Widener *widener, int64_t value) {
    return splat_integer(widener, widener->lowering->i32, value);
}

// Values travel as 64-bit words, but most are half that.
static Value narrowest_value(Widener *widener, Value call) {
    Value word = LLVMGetOperand(call, WARP_VALUE);
    if (LLVMIsNull(word))
        return constant(widener, 0);
    bool is_narrow =
        LLVMIsAZExtInst(word) && LLVMGetIntTypeWidth(LLVMTypeOf(LLVMGetOperand(word, 0))) <= 32;
    if (!is_narrow)
        return vector_of(widener, word);
    return BUILD(widener, ZExtOrBitCast, vector_of(widener, LLVMGetOperand(word, 0)),
                 wide_type(widener, widener->lowering->i32));
}

// As warp_source_lane. It is a constant if the operands are.
static Value source_lanes(Widener *widener, Value call) {
    CusimWarpOp op = warp_op_of(call);
    Value last = constant(widener, CUSIM_GANG_LANES - 1),
          lane = lane_steps(widener, widener->lowering->i32, 1);
    Value control = vector_of(widener, LLVMGetOperand(call, WARP_CONTROL));
    Value step = BUILD(widener, And, vector_of(widener, LLVMGetOperand(call, WARP_OFFSET)), last);
    Value segment = BUILD(widener, And, BUILD(widener, LShr, control, constant(widener, 8)), last);
    Value within = BUILD(widener, Xor, segment, last), first = BUILD(widener, And, lane, segment);
    Value bound = BUILD(widener, Or, first, BUILD(widener, And, control, within));
    Value source = op == CUSIM_WARP_SHUFFLE_UP     ? BUILD(widener, Sub, lane, step)
                   : op == CUSIM_WARP_SHUFFLE_DOWN ? BUILD(widener, Add, lane, step)
                   : op == CUSIM_WARP_SHUFFLE_XOR
                       ? BUILD(widener, Xor, lane, step)
                       : BUILD(widener, Or, first, BUILD(widener, And, step, within));
    Value in_range =
        BUILD(widener, ICmp, op == CUSIM_WARP_SHUFFLE_UP ? LLVMIntSGE : LLVMIntSLE, source, bound);
    return BUILD(widener, Select, in_range, source, lane);
}

static Value takes_part(Widener *widener, Value lanes, Value members) {
    Value bits = BUILD(widener, Shl, constant(widener, 1), lanes);
    return BUILD(widener, IsNotNull, BUILD(widener, And, members, bits));
}

// A lane that takes no part gives zero.
static Value shuffle(Widener *widener, Value call, Value values, Value members) {
    Value zeros = LLVMConstNull(LLVMTypeOf(values));
    if (is_uniform(&widener->shapes, call)) {
        Value lane = BUILD(widener, And, scalar_of(widener, LLVMGetOperand(call, WARP_OFFSET)),
                           ir_i32(widener->lowering, CUSIM_GANG_LANES - 1));
        Value present =
            BUILD(widener, Select, lanes_to_flags(widener, widener->active), values, zeros);
        return BUILD(widener, ExtractElement, present, lane);
    }
    Value sources = source_lanes(widener, call);
    Value is_member = takes_part(widener, sources, members);
    return BUILD(widener, Select, is_member, permute_lanes(widener, values, sources), zeros);
}

// `members` and `ballot` are both scalars or both vectors.
static Value vote(Widener *widener, CusimWarpOp op, Value members, Value ballot) {
    ballot = BUILD(widener, And, ballot, members);
    Value all = BUILD(widener, ICmp, LLVMIntEQ, ballot, members),
          any = BUILD(widener, IsNotNull, ballot);
    if (op == CUSIM_WARP_BALLOT || op == CUSIM_WARP_SYNC)
        return ballot;
    Value verdict = op == CUSIM_WARP_ALL   ? all
                    : op == CUSIM_WARP_ANY ? any
                                           : BUILD(widener, Or, all, BUILD(widener, Not, any));
    return BUILD(widener, ZExt, verdict, LLVMTypeOf(ballot));
}

static Value reduce(Widener *widener, CusimWarpOp op, Value values) {
    static const struct {
        const char *name;
        int32_t identity;
    } reductions[] = {
        [CUSIM_WARP_ADD] = {"llvm.vector.reduce.add", 0},
        [CUSIM_WARP_MIN_SIGNED] = {"llvm.vector.reduce.smin", INT32_MAX},
        [CUSIM_WARP_MIN_UNSIGNED] = {"llvm.vector.reduce.umin", -1},
        [CUSIM_WARP_MAX_SIGNED] = {"llvm.vector.reduce.smax", INT32_MIN},
        [CUSIM_WARP_MAX_UNSIGNED] = {"llvm.vector.reduce.umax", 0},
        [CUSIM_WARP_AND] = {"llvm.vector.reduce.and", -1},
        [CUSIM_WARP_OR] = {"llvm.vector.reduce.or", 0},
        [CUSIM_WARP_XOR] = {"llvm.vector.reduce.xor", 0},
    };
    Type type = wide_type(widener, widener->lowering->i32);
    return INTRINSIC(widener, reductions[op].name, type,
                     BUILD(widener, Select, lanes_to_flags(widener, widener->active),
                           BUILD(widener, TruncOrBitCast, values, type),
                           constant(widener, reductions[op].identity)));
}

// Whether each active lane names its own tile, all tiles are of one size, and all are active.
static Value tiles_are_here(Widener *widener, Value members) {
    Lowering *lowering = widener->lowering;
    Value one = ir_i32(lowering, 1);
    Value first = BUILD(widener, ExtractElement, members, lowest_lane(widener, widener->active));
    Value size = count_lanes(
        widener, BUILD(widener, Or, BUILD(widener, Freeze, first),
                       BUILD(widener, Shl, one, lowest_lane(widener, widener->active))));
    Value low = BUILD(widener, LShr, ir_i32(lowering, UINT32_MAX),
                      BUILD(widener, Sub, ir_i32(lowering, CUSIM_GANG_LANES), size));
    Value tiles = BUILD(widener, Shl, splat(widener, low),
                        BUILD(widener, And, lane_steps(widener, lowering->i32, 1),
                              splat(widener, BUILD(widener, Neg, size))));
    Value present = BUILD(widener, And, tiles, splat(widener, widener->active));
    Value right = BUILD(widener, And, BUILD(widener, ICmp, LLVMIntEQ, members, tiles),
                        BUILD(widener, ICmp, LLVMIntEQ, present, tiles));
    Value wrong =
        BUILD(widener, And, widener->active, BUILD(widener, Not, flags_to_lanes(widener, right)));
    Value is_odd_size = BUILD(widener, And, size, BUILD(widener, Sub, size, one));
    return BUILD(widener, IsNull, BUILD(widener, Or, wrong, is_odd_size));
}

static Value can_do_alone(Widener *widener, Value call) {
    CusimWarpOp op = warp_op_of(call);
    Value members = LLVMGetOperand(call, WARP_MEMBERS);
    bool is_alike = is_uniform(&widener->shapes, members);
    if (op == CUSIM_WARP_MATCH_ANY || op == CUSIM_WARP_MATCH_ALL ||
        (!is_alike && op >= CUSIM_WARP_ADD && op < CUSIM_WARP_SHUFFLE_INDEX))
        return LLVMConstNull(widener->lowering->i1);
    return is_alike ? BUILD(widener, ICmp, LLVMIntEQ, scalar_of(widener, members), widener->active)
                    : tiles_are_here(widener, vector_of(widener, members));
}

static Value do_alone(Widener *widener, Value call, Value values) {
    CusimWarpOp op = warp_op_of(call);
    Value members = LLVMGetOperand(call, WARP_MEMBERS);
    if (widener->lowering->options.screened)
        watch_meeting(widener, call);
    if (op >= CUSIM_WARP_SHUFFLE_INDEX && widener->lowering->options.screened) {
        Value found = flags_to_lanes(
            widener, takes_part(widener, source_lanes(widener, call), vector_of(widener, members)));
        doubt_if(widener, BUILD(widener, ICmp, LLVMIntNE, widener->active,
                                BUILD(widener, And, widener->active, found)));
    }
    if (op >= CUSIM_WARP_SHUFFLE_INDEX)
        return shuffle(widener, call, values, vector_of(widener, members));
    if (op >= CUSIM_WARP_ADD)
        return reduce(widener, op, values);
    Value ballot = flags_to_lanes(widener, BUILD(widener, IsNotNull, values));
    return is_uniform(&widener->shapes, call)
               ? vote(widener, op, widener->active, ballot)
               : vote(widener, op, vector_of(widener, members), splat(widener, ballot));
}

// Returns `same` if one value does for all lanes.
static uint32_t pass_operand(Widener *widener, Value call, unsigned index, Value field,
                             uint32_t same) {
    Value old = LLVMGetOperand(call, index);
    bool is_alike = is_uniform(&widener->shapes, old);
    put_on_desk(widener, is_alike ? scalar_of(widener, old) : vector_of(widener, old), field);
    return is_alike ? same : 0;
}

void widen_partial_barrier(Widener *widener, Value call) {
    Lowering *lowering = widener->lowering;
    uint32_t how = (uint32_t)constant_operand(call, BARRIER_OP);
    how |= pass_operand(widener, call, BARRIER_NUMBER, DESK(widener, members),
                        CUSIM_GANG_SAME_MEMBERS);
    how |= pass_operand(widener, call, BARRIER_THREADS, DESK(widener, offsets),
                        CUSIM_GANG_SAME_OFFSETS);
    how |= pass_operand(widener, call, BARRIER_PREDICATE, DESK(widener, controls),
                        CUSIM_GANG_SAME_CONTROLS);
    Value others = other_lanes(widener);
    widener->active =
        keep_lanes(widener, IR_CALL(lowering, "cusim_abi_gang_numbered_barrier", lowering->i32,
                                    desk_of(widener), widener->active, others,
                                    LLVMGetOperand(call, CALL_SITE), ir_i32(lowering, how)));
    note_active(widener);
    value_define(widener, call, PART_VECTOR,
                 take_values(widener, wide_type(widener, lowering->i32)));
}

// Leaves `active` as the lanes that go on.
static Value ask_runtime(Widener *widener, Value call, Value values, Type result) {
    Lowering *lowering = widener->lowering;
    Type word = LLVMGetElementType(LLVMTypeOf(values));
    uint32_t how = warp_op_of(call) | (word == lowering->i32 ? CUSIM_GANG_NARROW_VALUES : 0);
    put_on_desk(widener, values, DESK(widener, values));
    how |=
        pass_operand(widener, call, WARP_MEMBERS, DESK(widener, members), CUSIM_GANG_SAME_MEMBERS);
    if (warp_op_of(call) >= CUSIM_WARP_SHUFFLE_INDEX) {
        how |= pass_operand(widener, call, WARP_OFFSET, DESK(widener, offsets),
                            CUSIM_GANG_SAME_OFFSETS);
        how |= pass_operand(widener, call, WARP_CONTROL, DESK(widener, controls),
                            CUSIM_GANG_SAME_CONTROLS);
    }
    Value others = other_lanes(widener);
    widener->active =
        keep_lanes(widener, IR_CALL(lowering, "cusim_abi_gang_warp", lowering->i32,
                                    desk_of(widener), widener->active, others,
                                    LLVMGetOperand(call, CALL_SITE), ir_i32(lowering, how)));
    note_active(widener);
    if (!is_uniform(&widener->shapes, call))
        return BUILD(widener, TruncOrBitCast, take_values(widener, LLVMTypeOf(values)),
                     wide_type(widener, result));
    Value lane = lowest_lane(widener, widener->active);
    Value cell = BUILD(widener, GEP2, word, DESK(widener, values), &lane, 1);
    return BUILD(widener, TruncOrBitCast, BUILD(widener, Load2, word, cell), result);
}

void widen_warp_operation(Widener *widener, Value call) {
    Value values = narrowest_value(widener, call);
    Type result = warp_op_of(call) >= CUSIM_WARP_SHUFFLE_INDEX
                      ? LLVMGetElementType(LLVMTypeOf(values))
                      : widener->lowering->i32;
    // Lanes that name different members may have to wait for each other.
    widener->candidate->needs_fibers |=
        !is_uniform(&widener->shapes, LLVMGetOperand(call, WARP_MEMBERS));
    Value before = widener->active;
    Ways ways = {0};
    if (way_begin(widener, &ways, can_do_alone(widener, call)))
        way_end(widener, &ways, do_alone(widener, call, values));
    way_begin(widener, &ways, NULL);
    way_end(widener, &ways, ask_runtime(widener, call, values, result));

    Ways lanes = ways;
    lanes.results[0] = before;
    lanes.results[ways.count - 1] = widener->active;
    Value outcome = ways_join(widener, &ways);
    widener->active = ways_join(widener, &lanes);
    bool is_alike = is_uniform(&widener->shapes, call);
    value_define(widener, call, is_alike ? PART_SCALAR : PART_VECTOR,
                 BUILD(widener, ZExtOrBitCast, outcome,
                       is_alike ? LLVMTypeOf(call) : wide_type(widener, LLVMTypeOf(call))));
}
