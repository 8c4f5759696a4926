// Builds a gang's code, a node of the flow at a time: how lanes enter it, its instructions, and
// where they go next. flow.h has the model.
#include "compiler/loops_form/callees.h"
#include "compiler/loops_form/gang.h"

#include <llvm-c/DebugInfo.h>
#include <stdlib.h>
#include <string.h>

BasicBlock new_block(Gang *gang) {
    return LLVMAppendBasicBlockInContext(gang->lowering->context, gang->candidate->function, "");
}

void build_at(Gang *gang, BasicBlock block) {
    LLVMPositionBuilderAtEnd(gang->builder, block);
}

void branch(Gang *gang, Value condition, Odds odds, BasicBlock yes, BasicBlock no) {
    enum { USUAL = 200 };
    static const char kind[] = "prof", label[] = "branch_weights";
    Value instruction = LLVMBuildCondBr(gang->builder, condition, yes, no);
    if (odds == ODDS_EVEN)
        return;
    LLVMContextRef context = gang->lowering->context;
    LLVMMetadataRef weights[] = {
        LLVMMDStringInContext2(context, label, strlen(label)),
        LLVMValueAsMetadata(ir_i32(gang->lowering, odds == ODDS_LIKELY ? USUAL : 1)),
        LLVMValueAsMetadata(ir_i32(gang->lowering, odds == ODDS_LIKELY ? 1 : USUAL)),
    };
    LLVMSetMetadata(
        instruction, LLVMGetMDKindIDInContext(context, kind, strlen(kind)),
        LLVMMetadataAsValue(context, LLVMMDNodeInContext2(context, weights, COUNT_OF(weights))));
}

bool way_begin(Gang *gang, Ways *ways, Value condition) {
    if ((ways->count && !ways->otherwise) || (condition && LLVMIsNull(condition)))
        return false;
    if (ways->otherwise)
        build_at(gang, ways->otherwise);
    ways->otherwise = NULL;
    if (condition && !LLVMIsAConstantInt(condition)) {
        BasicBlock taken = new_block(gang);
        ways->otherwise = new_block(gang);
        branch(gang, BUILD(gang, Freeze, condition), ODDS_LIKELY, taken, ways->otherwise);
        build_at(gang, taken);
    }
    return true;
}

void way_end(Gang *gang, Ways *ways, Value result) {
    ways->ends[ways->count] = LLVMGetInsertBlock(gang->builder);
    ways->results[ways->count++] = result;
    if (!ways->join && ways->otherwise)
        ways->join = new_block(gang);
    if (ways->join)
        LLVMBuildBr(gang->builder, ways->join);
}

Value ways_join(Gang *gang, Ways *ways) {
    if (!ways->join)
        return ways->results[0];
    build_at(gang, ways->join);
    if (!ways->results[0])
        return NULL;
    Value phi = BUILD(gang, Phi, LLVMTypeOf(ways->results[0]));
    LLVMAddIncoming(phi, ways->results, ways->ends, ways->count);
    return phi;
}

void note_active(Gang *gang) {
    LLVMSetVolatile(LLVMBuildStore(gang->builder, gang->active, DESK(gang, active)), true);
}

static Value waiting_at(Gang *gang, size_t node) {
    return BUILD(gang, Load2, gang->lowering->i32, gang->stations[node].lanes);
}

static void set_waiting(Gang *gang, size_t node, Value lanes) {
    LLVMBuildStore(gang->builder, lanes, gang->stations[node].lanes);
}

static BasicBlock first_waiting(const Gang *gang, Moment moment) {
    return gang->stations[flow_first_waiting(&gang->flow, gang->at, moment)].arrival;
}

Value other_lanes(Gang *gang) {
    Value others = ir_i32(gang->lowering, 0);
    for (size_t node = gang->at + 1; node < gang->flow.count; node++)
        if (flow_may_wait(&gang->flow, node, gang->at, DURING_NODE))
            others = BUILD(gang, Or, waiting_at(gang, node), others);
    // The parts of a gang that is split no longer keep in step.
    if (!LLVMIsNull(others) && gang->candidate->has_volatile)
        gang->candidate->obstacle = "it uses volatile, and part of a warp may have to wait";
    return others;
}

Value keep_lanes(Gang *gang, Value kept) {
    for (size_t node = gang->at + 1; node < gang->flow.count; node++)
        if (flow_may_wait(&gang->flow, node, gang->at, DURING_NODE))
            set_waiting(gang, node, BUILD(gang, And, waiting_at(gang, node), kept));
    Value active = BUILD(gang, And, gang->active, kept);
    BasicBlock onward = new_block(gang);
    branch(gang, BUILD(gang, IsNull, active), ODDS_UNLIKELY, first_waiting(gang, DURING_NODE),
           onward);
    build_at(gang, onward);
    return active;
}

// ---- Phis: each part has an alloca, which the edges write and the node reads ----

typedef struct Inbox {
    Value slots[PART_COUNT];
} Inbox;

#define FOR_EACH_PHI(phi, block)                                      \
    for (Value phi = (block) ? LLVMGetFirstInstruction(block) : NULL; \
         (phi) && LLVMIsAPHINode(phi); (phi) = LLVMGetNextInstruction(phi))

static Value inbox_slot(Gang *gang, Value phi, Part part) {
    Inbox *inbox = map_get(&gang->inboxes, phi);
    if (!inbox) {
        inbox = allocate(1, sizeof *inbox);
        for (Part each = 0; each < PART_COUNT; each++)
            if (type_of_part(gang, phi, each))
                inbox->slots[each] = ir_add_alloca(gang->lowering, gang->candidate->function,
                                                   type_of_part(gang, phi, each));
        map_put(&gang->inboxes, phi, inbox);
    }
    return inbox->slots[part];
}

// So that what a node has read, or will never read, is not kept alive round a loop.
static void empty_inboxes(Gang *gang, const Node *node) {
    FOR_EACH_PHI(phi, node->block)
        for (Part part = 0; part < PART_COUNT; part++)
            if (inbox_slot(gang, phi, part))
                LLVMBuildStore(gang->builder, LLVMGetPoison(type_of_part(gang, phi, part)),
                               inbox_slot(gang, phi, part));
}

static void read_inboxes(Gang *gang, const Node *node) {
    FOR_EACH_PHI(phi, node->block)
        for (Part part = 0; part < PART_COUNT; part++)
            if (inbox_slot(gang, phi, part))
                value_define(
                    gang, phi, part,
                    BUILD(gang, Load2, type_of_part(gang, phi, part), inbox_slot(gang, phi, part)));
    empty_inboxes(gang, node);
}

// `lanes` is null if no others can be on their way to `to`.
static void write_inboxes(Gang *gang, BasicBlock to, Value lanes) {
    BasicBlock from = gang->flow.nodes[gang->at].block;
    FOR_EACH_PHI(phi, to) {
        unsigned edge = 0;
        while (LLVMGetIncomingBlock(phi, edge) != from)
            edge++;
        for (Part part = 0; part < PART_COUNT; part++) {
            Value slot = inbox_slot(gang, phi, part);
            Value value = slot ? part_of(gang, LLVMGetIncomingValue(phi, edge), part, phi) : NULL;
            if (value && lanes)
                value = blend(gang, lanes_to_flags(gang, lanes), value,
                              BUILD(gang, Load2, LLVMTypeOf(value), slot));
            if (value)
                LLVMBuildStore(gang->builder, value, slot);
        }
    }
}

// ---- Edges ----

static void send_lanes(Gang *gang, unsigned edge, Value lanes) {
    const Node *from = &gang->flow.nodes[gang->at];
    size_t target = from->targets[edge];
    if (target == gang->flow.count)
        return;
    const Node *to = &gang->flow.nodes[target];
    BasicBlock block = to->block ? to->block : to->loop->header;
    bool mixes = node_mixes_lanes(to);
    set_waiting(gang, target, mixes ? BUILD(gang, Or, waiting_at(gang, target), lanes) : lanes);
    // In most laps no lane leaves.
    bool is_rare =
        from->diverges && to->leaves_loop && LLVMIsAPHINode(LLVMGetFirstInstruction(block));
    BasicBlock after = is_rare ? new_block(gang) : NULL;
    if (is_rare) {
        BasicBlock some = new_block(gang);
        branch(gang, BUILD(gang, IsNotNull, lanes), ODDS_EVEN, some, after);
        build_at(gang, some);
    }
    write_inboxes(gang, block, mixes ? lanes : NULL);
    if (is_rare) {
        LLVMBuildBr(gang->builder, after);
        build_at(gang, after);
    }
}

static void take_edge(Gang *gang, unsigned edge) {
    size_t target = gang->flow.nodes[gang->at].targets[edge];
    size_t waiting = flow_first_waiting(&gang->flow, gang->at, DURING_NODE);
    send_lanes(gang, edge, gang->active);
    LLVMBuildBr(gang->builder, gang->stations[target < waiting ? target : waiting].arrival);
}

static void leave_node(Gang *gang, const Node *node) {
    Value old = LLVMGetBasicBlockTerminator(node->block);
    LLVMSetCurrentDebugLocation2(gang->builder, LLVMInstructionGetDebugLoc(old));
    if (node->target_count == 0) {
        LLVMBuildBr(gang->builder, first_waiting(gang, DURING_NODE));
    } else if (node->target_count == 1) {
        take_edge(gang, 0);
    } else if (node->diverges) {
        Value taken = lanes_where(gang, LLVMGetCondition(old));
        send_lanes(gang, 0, taken);
        send_lanes(gang, 1, BUILD(gang, Xor, gang->active, taken));
        LLVMBuildBr(gang->builder, first_waiting(gang, AFTER_NODE));
    } else {
        BasicBlock edges[] = {new_block(gang), new_block(gang)};
        branch(gang, scalar_of(gang, LLVMGetCondition(old)), ODDS_EVEN, edges[0], edges[1]);
        for (unsigned edge = 0; edge < COUNT_OF(edges); edge++) {
            build_at(gang, edges[edge]);
            take_edge(gang, edge);
        }
    }
}

// ---- Nodes ----

static void widen_call(Gang *gang, Value call) {
    Lowering *lowering = gang->lowering;
    switch (callee_role(call)) {
    case ROLE_ACTIVE_MASK:
        value_define(gang, call, PART_SCALAR, gang->active);
        break;
    case ROLE_BARRIER:
        widen_barrier(gang, call);
        break;
    case ROLE_WARP_OPERATION:
        widen_warp_operation(gang, call);
        break;
    case ROLE_YIELD:
        copy_once(gang, call);
        note_active(gang);
        break;
    case ROLE_POLL:
        widen_poll(gang);
        break;
    case ROLE_ATOMIC:
        widen_atomic(gang, call);
        break;
    case ROLE_FENCE:
        BUILD(gang, Fence, LLVMAtomicOrderingSequentiallyConsistent,
              LLVMGetOperand(call, 1) == ir_i32(lowering, CUSIM_SCOPE_BLOCK));
        break;
    case ROLE_CLOCK:
        value_define(gang, call, PART_SCALAR,
                     ir_call(lowering, "cusim_abi_gang_clock", lowering->i64, NULL, 0));
        break;
    default:
        repeat_for_lanes(gang, call);
    }
}

static void widen_instruction(Gang *gang, Value old) {
    ShapeKind kind = shape_of(&gang->shapes, old).kind;
    LLVMSetCurrentDebugLocation2(gang->builder, LLVMInstructionGetDebugLoc(old));
    if (LLVMIsALoadInst(old))
        widen_load(gang, old);
    else if (LLVMIsAStoreInst(old))
        widen_store(gang, old);
    else if (kind == SHAPE_LINEAR || kind == SHAPE_LIKELY)
        widen_linear(gang, old);
    else if (LLVMIsACallInst(old) && callee_role(old) != ROLE_COMPUTES)
        widen_call(gang, old);
    else if (kind == SHAPE_UNIFORM)
        copy_once(gang, old);
    else
        widen_operation(gang, old);
}

static void enter_node(Gang *gang, const Node *node) {
    const Station *station = &gang->stations[gang->at];
    if (node_is_deferred(node)) {
        BasicBlock skip = new_block(gang);
        build_at(gang, station->arrival);
        branch(gang, BUILD(gang, IsNotNull, waiting_at(gang, gang->at)), ODDS_EVEN, station->body,
               skip);
        build_at(gang, skip);
        empty_inboxes(gang, node);
        set_waiting(gang, gang->at, ir_i32(gang->lowering, 0));
        LLVMBuildBr(gang->builder, first_waiting(gang, BEFORE_NODE));
    }
    build_at(gang, station->body);
    gang->active = waiting_at(gang, gang->at);
    set_waiting(gang, gang->at, ir_i32(gang->lowering, 0));
    read_inboxes(gang, node);
    if (node_is_deferred(node) || !gang->at)
        note_active(gang);
}

static void build_node(Gang *gang, const Node *node) {
    enter_node(gang, node);
    if (!node->block) {
        set_waiting(gang, node->targets[0], gang->active);
        LLVMBuildBr(gang->builder, gang->stations[node->targets[0]].body);
        return;
    }
    for (Value old = LLVMGetFirstInstruction(node->block); !LLVMIsATerminatorInst(old);
         old = LLVMGetNextInstruction(old))
        if (!LLVMIsAPHINode(old))
            widen_instruction(gang, old);
    gang->stations[gang->at].last = LLVMGetInsertBlock(gang->builder);
    leave_node(gang, node);
}

static void add_stations(Gang *gang) {
    Value function = gang->candidate->function;
    size_t count = gang->flow.count;
    gang->stations = allocate(count + 1, sizeof(Station));
    for (size_t i = 0; i <= count; i++) {
        Station *station = &gang->stations[i];
        station->arrival = new_block(gang);
        station->body = i < count && node_is_deferred(&gang->flow.nodes[i]) ? new_block(gang)
                                                                            : station->arrival;
    }
    LLVMSetCurrentDebugLocation2(gang->builder, NULL);
    build_at(gang, gang->stations[count].arrival);
    LLVMBuildRetVoid(gang->builder);

    build_at(gang, gang->stations[0].body);
    LLVMMoveBasicBlockBefore(gang->stations[0].body, LLVMGetEntryBasicBlock(function));
    for (size_t i = 0; i < count; i++) {
        gang->stations[i].lanes = BUILD(gang, Alloca, gang->lowering->i32);
        set_waiting(gang, i,
                    i ? ir_i32(gang->lowering, 0) : LLVMGetParam(function, PARAMETER_LANES));
        empty_inboxes(gang, &gang->flow.nodes[i]);
    }
    gang->first_rank = BUILD(gang, Load2, gang->lowering->i32, DESK(gang, first_rank));
    gang->is_in_one_row =
        BUILD(gang, IsNotNull, BUILD(gang, Load2, gang->lowering->i32, DESK(gang, is_in_one_row)));
}

static void delete_blocks(const List *blocks) {
    for (size_t i = 0; i < blocks->count; i++) {
        for (Value last; (last = LLVMGetLastInstruction(blocks->items[i]));)
            ir_replace(last, LLVMGetFirstUse(last) ? LLVMGetPoison(LLVMTypeOf(last)) : NULL);
    }
    for (size_t i = 0; i < blocks->count; i++)
        LLVMDeleteBasicBlock(blocks->items[i]);
}

void widen(Candidate *candidate) {
    Gang gang = {
        .candidate = candidate,
        .lowering = candidate->lowering,
        .builder = candidate->lowering->builder,
        .width = candidate->width,
        .flow = flow_find(candidate->function),
    };
    gang.shapes = shapes_find(candidate, &gang.flow);
    List old_blocks = {0};
    FOR_EACH_BLOCK(block, candidate->function)
        list_add(&old_blocks, block);

    add_stations(&gang);
    for (gang.at = 0; gang.at < gang.flow.count; gang.at++)
        build_node(&gang, &gang.flow.nodes[gang.at]);
    delete_blocks(&old_blocks);

    list_free(&old_blocks);
    list_free(&gang.cells);
    free(gang.stations);
    map_free_with_values(&gang.values);
    map_free_with_values(&gang.inboxes);
    shapes_free(&gang.shapes);
    flow_free(&gang.flow);
}
