// Barriers and warp operations. A gang does a warp operation by itself if the lanes that each
// names are exactly those here: all the active ones, or whole tiles of them. Otherwise it must wait
// for lanes or report them, and the runtime does it.
#include "compiler/loops_form/callees.h"
#include "compiler/loops_form/gang.h"

static Value true_lanes(Gang *gang, Value old) {
    return BUILD(gang, And, gang->active,
                 flags_to_lanes(gang, BUILD(gang, IsNotNull, vector_of(gang, old))));
}

static void part_from_others(Gang *gang) {
    Value others = other_lanes(gang);
    if (LLVMIsNull(others))
        return;
    Ways ways = {0};
    way_begin(gang, &ways, BUILD(gang, IsNull, others));
    way_end(gang, &ways, NULL);
    way_begin(gang, &ways, NULL);
    keep_lanes(gang, IR_CALL(gang->lowering, "cusim_abi_gang_part", gang->lowering->i32,
                             desk_of(gang), gang->active, others));
    way_end(gang, &ways, NULL);
    ways_join(gang, &ways);
}

// A barrier's votes are for the predicate, except that CUSIM_BARRIER_AND counts those against.
void widen_barrier(Gang *gang, Value call) {
    Lowering *lowering = gang->lowering;
    CusimBarrierOp op = (CusimBarrierOp)constant_operand(call, BARRIER_OP);
    if (op != CUSIM_BARRIER_SYNC) {
        Value voters = true_lanes(gang, LLVMGetOperand(call, BARRIER_PREDICATE));
        if (op == CUSIM_BARRIER_AND)
            voters = BUILD(gang, Xor, voters, gang->active);
        Value votes = BUILD(gang, Load2, lowering->i32, DESK(gang, votes));
        LLVMBuildStore(gang->builder, BUILD(gang, Add, votes, count_lanes(gang, voters)),
                       DESK(gang, votes));
    }
    Value site = ir_calls(call, "cusim_abi_barrier") ? LLVMGetOperand(call, CALL_SITE)
                                                     : LLVMConstNull(lowering->pointer);
    part_from_others(gang);
    IR_CALL(lowering, "cusim_abi_gang_barrier", lowering->void_type, desk_of(gang), gang->active,
            site);
    note_active(gang);

    Value votes = BUILD(gang, Load2, lowering->i32, DESK(gang, last_votes));
    if (op == CUSIM_BARRIER_AND || op == CUSIM_BARRIER_OR)
        votes = BUILD(gang, ZExt,
                      op == CUSIM_BARRIER_AND ? BUILD(gang, IsNull, votes)
                                              : BUILD(gang, IsNotNull, votes),
                      lowering->i32);
    value_define(gang, call, PART_SCALAR, votes);
}

void widen_poll(Gang *gang) {
    Value others = other_lanes(gang);
    Value kept = IR_CALL(gang->lowering, "cusim_abi_gang_poll", gang->lowering->i32, desk_of(gang),
                         gang->active, others);
    if (!LLVMIsNull(others))
        keep_lanes(gang, kept);
    note_active(gang);
}

static Value constant(Gang *gang, int64_t value) {
    return splat_integer(gang, gang->lowering->i32, value);
}

// Values travel as 64-bit words, but most are half that.
static Value narrowest_value(Gang *gang, Value call) {
    Value word = LLVMGetOperand(call, WARP_VALUE);
    if (LLVMIsNull(word))
        return constant(gang, 0);
    bool is_narrow =
        LLVMIsAZExtInst(word) && LLVMGetIntTypeWidth(LLVMTypeOf(LLVMGetOperand(word, 0))) <= 32;
    if (!is_narrow)
        return vector_of(gang, word);
    return BUILD(gang, ZExtOrBitCast, vector_of(gang, LLVMGetOperand(word, 0)),
                 wide_type(gang, gang->lowering->i32));
}

// As warp_source_lane. It is a constant if the operands are.
static Value source_lanes(Gang *gang, Value call) {
    CusimWarpOp op = warp_op_of(call);
    Value last = constant(gang, CUSIM_GANG_LANES - 1),
          lane = lane_steps(gang, gang->lowering->i32, 1);
    Value control = vector_of(gang, LLVMGetOperand(call, WARP_CONTROL));
    Value step = BUILD(gang, And, vector_of(gang, LLVMGetOperand(call, WARP_OFFSET)), last);
    Value segment = BUILD(gang, And, BUILD(gang, LShr, control, constant(gang, 8)), last);
    Value within = BUILD(gang, Xor, segment, last), first = BUILD(gang, And, lane, segment);
    Value bound = BUILD(gang, Or, first, BUILD(gang, And, control, within));
    Value source = op == CUSIM_WARP_SHUFFLE_UP     ? BUILD(gang, Sub, lane, step)
                   : op == CUSIM_WARP_SHUFFLE_DOWN ? BUILD(gang, Add, lane, step)
                   : op == CUSIM_WARP_SHUFFLE_XOR
                       ? BUILD(gang, Xor, lane, step)
                       : BUILD(gang, Or, first, BUILD(gang, And, step, within));
    Value in_range =
        BUILD(gang, ICmp, op == CUSIM_WARP_SHUFFLE_UP ? LLVMIntSGE : LLVMIntSLE, source, bound);
    return BUILD(gang, Select, in_range, source, lane);
}

// A lane that takes no part gives zero.
static Value shuffle(Gang *gang, Value call, Value values, Value members) {
    Value zeros = LLVMConstNull(LLVMTypeOf(values)), one = constant(gang, 1);
    if (is_uniform(&gang->shapes, call)) {
        Value lane = BUILD(gang, And, scalar_of(gang, LLVMGetOperand(call, WARP_OFFSET)),
                           ir_i32(gang->lowering, CUSIM_GANG_LANES - 1));
        Value present = BUILD(gang, Select, lanes_to_flags(gang, gang->active), values, zeros);
        return BUILD(gang, ExtractElement, present, lane);
    }
    Value sources = source_lanes(gang, call);
    Value is_member =
        BUILD(gang, IsNotNull, BUILD(gang, And, members, BUILD(gang, Shl, one, sources)));
    return BUILD(gang, Select, is_member, permute_lanes(gang, values, sources), zeros);
}

// `members` and `ballot` are both scalars or both vectors.
static Value vote(Gang *gang, CusimWarpOp op, Value members, Value ballot) {
    ballot = BUILD(gang, And, ballot, members);
    Value all = BUILD(gang, ICmp, LLVMIntEQ, ballot, members), any = BUILD(gang, IsNotNull, ballot);
    if (op == CUSIM_WARP_BALLOT || op == CUSIM_WARP_SYNC)
        return ballot;
    Value verdict = op == CUSIM_WARP_ALL   ? all
                    : op == CUSIM_WARP_ANY ? any
                                           : BUILD(gang, Or, all, BUILD(gang, Not, any));
    return BUILD(gang, ZExt, verdict, LLVMTypeOf(ballot));
}

static Value reduce(Gang *gang, CusimWarpOp op, Value values) {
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
    Type type = wide_type(gang, gang->lowering->i32);
    return INTRINSIC(gang, reductions[op].name, type,
                     BUILD(gang, Select, lanes_to_flags(gang, gang->active),
                           BUILD(gang, TruncOrBitCast, values, type),
                           constant(gang, reductions[op].identity)));
}

// Whether each active lane names its own tile, all tiles are of one size, and all are active.
static Value tiles_are_here(Gang *gang, Value members) {
    Lowering *lowering = gang->lowering;
    Value one = ir_i32(lowering, 1);
    Value first = BUILD(gang, ExtractElement, members, lowest_lane(gang, gang->active));
    Value size = count_lanes(gang, BUILD(gang, Or, BUILD(gang, Freeze, first),
                                         BUILD(gang, Shl, one, lowest_lane(gang, gang->active))));
    Value low = BUILD(gang, LShr, ir_i32(lowering, UINT32_MAX),
                      BUILD(gang, Sub, ir_i32(lowering, CUSIM_GANG_LANES), size));
    Value tiles = BUILD(
        gang, Shl, splat(gang, low),
        BUILD(gang, And, lane_steps(gang, lowering->i32, 1), splat(gang, BUILD(gang, Neg, size))));
    Value present = BUILD(gang, And, tiles, splat(gang, gang->active));
    Value right = BUILD(gang, And, BUILD(gang, ICmp, LLVMIntEQ, members, tiles),
                        BUILD(gang, ICmp, LLVMIntEQ, present, tiles));
    Value wrong = BUILD(gang, And, gang->active, BUILD(gang, Not, flags_to_lanes(gang, right)));
    Value is_odd_size = BUILD(gang, And, size, BUILD(gang, Sub, size, one));
    return BUILD(gang, IsNull, BUILD(gang, Or, wrong, is_odd_size));
}

static Value can_do_alone(Gang *gang, Value call) {
    CusimWarpOp op = warp_op_of(call);
    Value members = LLVMGetOperand(call, WARP_MEMBERS);
    bool is_alike = is_uniform(&gang->shapes, members);
    if (op == CUSIM_WARP_MATCH_ANY || op == CUSIM_WARP_MATCH_ALL ||
        (!is_alike && op >= CUSIM_WARP_ADD && op < CUSIM_WARP_SHUFFLE_INDEX))
        return LLVMConstNull(gang->lowering->i1);
    return is_alike ? BUILD(gang, ICmp, LLVMIntEQ, scalar_of(gang, members), gang->active)
                    : tiles_are_here(gang, vector_of(gang, members));
}

static Value do_alone(Gang *gang, Value call, Value values) {
    CusimWarpOp op = warp_op_of(call);
    Value members = LLVMGetOperand(call, WARP_MEMBERS);
    if (op >= CUSIM_WARP_SHUFFLE_INDEX)
        return shuffle(gang, call, values, vector_of(gang, members));
    if (op >= CUSIM_WARP_ADD)
        return reduce(gang, op, values);
    Value ballot = flags_to_lanes(gang, BUILD(gang, IsNotNull, values));
    return is_uniform(&gang->shapes, call)
               ? vote(gang, op, gang->active, ballot)
               : vote(gang, op, vector_of(gang, members), splat(gang, ballot));
}

// Returns `same` if one value does for all lanes.
static uint32_t pass_operand(Gang *gang, Value call, unsigned index, Value field, uint32_t same) {
    Value old = LLVMGetOperand(call, index);
    bool is_alike = is_uniform(&gang->shapes, old);
    put_on_desk(gang, is_alike ? scalar_of(gang, old) : vector_of(gang, old), field);
    return is_alike ? same : 0;
}

// Leaves `active` as the lanes that go on.
static Value ask_runtime(Gang *gang, Value call, Value values, Type result) {
    Lowering *lowering = gang->lowering;
    Type word = LLVMGetElementType(LLVMTypeOf(values));
    uint32_t how = warp_op_of(call) | (word == lowering->i32 ? CUSIM_GANG_NARROW_VALUES : 0);
    put_on_desk(gang, values, DESK(gang, values));
    how |= pass_operand(gang, call, WARP_MEMBERS, DESK(gang, members), CUSIM_GANG_SAME_MEMBERS);
    if (warp_op_of(call) >= CUSIM_WARP_SHUFFLE_INDEX) {
        how |= pass_operand(gang, call, WARP_OFFSET, DESK(gang, offsets), CUSIM_GANG_SAME_OFFSETS);
        how |=
            pass_operand(gang, call, WARP_CONTROL, DESK(gang, controls), CUSIM_GANG_SAME_CONTROLS);
    }
    Value others = other_lanes(gang);
    gang->active = keep_lanes(
        gang, IR_CALL(lowering, "cusim_abi_gang_warp", lowering->i32, desk_of(gang), gang->active,
                      others, LLVMGetOperand(call, CALL_SITE), ir_i32(lowering, how)));
    note_active(gang);
    if (!is_uniform(&gang->shapes, call))
        return BUILD(gang, TruncOrBitCast, take_values(gang, LLVMTypeOf(values)),
                     wide_type(gang, result));
    Value lane = lowest_lane(gang, gang->active);
    Value cell = BUILD(gang, GEP2, word, DESK(gang, values), &lane, 1);
    return BUILD(gang, TruncOrBitCast, BUILD(gang, Load2, word, cell), result);
}

void widen_warp_operation(Gang *gang, Value call) {
    Value values = narrowest_value(gang, call);
    Type result = warp_op_of(call) >= CUSIM_WARP_SHUFFLE_INDEX
                      ? LLVMGetElementType(LLVMTypeOf(values))
                      : gang->lowering->i32;
    Value before = gang->active;
    Ways ways = {0};
    if (way_begin(gang, &ways, can_do_alone(gang, call)))
        way_end(gang, &ways, do_alone(gang, call, values));
    way_begin(gang, &ways, NULL);
    way_end(gang, &ways, ask_runtime(gang, call, values, result));

    Ways lanes = ways;
    lanes.results[0] = before;
    lanes.results[ways.count - 1] = gang->active;
    Value outcome = ways_join(gang, &ways);
    gang->active = ways_join(gang, &lanes);
    bool is_alike = is_uniform(&gang->shapes, call);
    value_define(gang, call, is_alike ? PART_SCALAR : PART_VECTOR,
                 BUILD(gang, ZExtOrBitCast, outcome,
                       is_alike ? LLVMTypeOf(call) : wide_type(gang, LLVMTypeOf(call))));
}
