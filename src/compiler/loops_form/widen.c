// Builds a gang's code, a node of the flow at a time: how lanes enter it, its instructions, and
// where they go next. flow.h has the model.
#include "compiler/loops_form/callees.h"
#include "compiler/loops_form/widener.h"

#include <llvm-c/DebugInfo.h>
#include <stdlib.h>
#include <string.h>

BasicBlock new_block(Widener *widener) {
    return LLVMAppendBasicBlockInContext(widener->lowering->context, widener->candidate->function,
                                         "");
}

void build_at(Widener *widener, BasicBlock block) {
    LLVMPositionBuilderAtEnd(widener->builder, block);
}

void branch(Widener *widener, Value condition, Odds odds, BasicBlock yes, BasicBlock no) {
    enum { USUAL = 200 };
    static const char label[] = "branch_weights";
    Value instruction = LLVMBuildCondBr(widener->builder, condition, yes, no);
    if (odds == ODDS_EVEN)
        return;
    LLVMContextRef context = widener->lowering->context;
    LLVMMetadataRef weights[] = {
        LLVMMDStringInContext2(context, label, strlen(label)),
        LLVMValueAsMetadata(ir_i32(widener->lowering, odds == ODDS_LIKELY ? USUAL : 1)),
        LLVMValueAsMetadata(ir_i32(widener->lowering, odds == ODDS_LIKELY ? 1 : USUAL)),
    };
    LLVMSetMetadata(
        instruction, ir_metadata_kind(widener->lowering, "prof"),
        LLVMMetadataAsValue(context, LLVMMDNodeInContext2(context, weights, COUNT_OF(weights))));
}

bool way_resume(Widener *widener, const Ways *ways) {
    if (ways->otherwise)
        build_at(widener, ways->otherwise);
    return ways->otherwise || !ways->count;
}

static bool begin_way(Widener *widener, Ways *ways, Value condition, Odds odds) {
    if ((condition && LLVMIsNull(condition)) || !way_resume(widener, ways))
        return false;
    ways->otherwise = NULL;
    if (condition && !LLVMIsAConstantInt(condition)) {
        BasicBlock taken = new_block(widener);
        ways->otherwise = new_block(widener);
        branch(widener, BUILD(widener, Freeze, condition), odds, taken, ways->otherwise);
        build_at(widener, taken);
    }
    return true;
}

bool way_begin(Widener *widener, Ways *ways, Value condition) {
    return begin_way(widener, ways, condition, ODDS_LIKELY);
}

bool way_begin_even(Widener *widener, Ways *ways, Value condition) {
    return begin_way(widener, ways, condition, ODDS_EVEN);
}

void way_end(Widener *widener, Ways *ways, Value result) {
    ways->ends[ways->count] = LLVMGetInsertBlock(widener->builder);
    ways->results[ways->count++] = result;
    if (!ways->join && ways->otherwise)
        ways->join = new_block(widener);
    if (ways->join)
        LLVMBuildBr(widener->builder, ways->join);
}

Value ways_join(Widener *widener, Ways *ways) {
    if (!ways->join)
        return ways->results[0];
    build_at(widener, ways->join);
    if (!ways->results[0])
        return NULL;
    Value phi = BUILD(widener, Phi, LLVMTypeOf(ways->results[0]));
    LLVMAddIncoming(phi, ways->results, ways->ends, ways->count);
    return phi;
}

void note_active(Widener *widener) {
    LLVMSetVolatile(LLVMBuildStore(widener->builder, widener->active, DESK(widener, active)), true);
}

static Value waiting_at(Widener *widener, size_t node) {
    return BUILD(widener, Load2, widener->lowering->i32, widener->stations[node].lanes);
}

static void set_waiting(Widener *widener, size_t node, Value lanes) {
    LLVMBuildStore(widener->builder, lanes, widener->stations[node].lanes);
}

static BasicBlock first_waiting(const Widener *widener, Moment moment) {
    return widener->stations[flow_first_waiting(&widener->flow, widener->at, moment)].arrival;
}

Value other_lanes(Widener *widener) {
    Value others = ir_i32(widener->lowering, 0);
    for (size_t node = widener->at + 1; node < widener->flow.count; node++)
        if (flow_may_wait(&widener->flow, node, widener->at, DURING_NODE))
            others = BUILD(widener, Or, waiting_at(widener, node), others);
    widener->candidate->needs_fibers |= !LLVMIsNull(others);
    return others;
}

Value keep_lanes(Widener *widener, Value kept) {
    for (size_t node = widener->at + 1; node < widener->flow.count; node++)
        if (flow_may_wait(&widener->flow, node, widener->at, DURING_NODE))
            set_waiting(widener, node, BUILD(widener, And, waiting_at(widener, node), kept));
    Value active = BUILD(widener, And, widener->active, kept);
    BasicBlock onward = new_block(widener);
    branch(widener, BUILD(widener, IsNull, active), ODDS_UNLIKELY,
           first_waiting(widener, DURING_NODE), onward);
    build_at(widener, onward);
    return active;
}

// ---- Phis: each part has an alloca, which the edges write and the node reads ----

typedef struct Inbox {
    Value slots[PART_COUNT];
} Inbox;

static Value inbox_slot(Widener *widener, Value phi, Part part) {
    Inbox *inbox = map_get(&widener->inboxes, phi);
    if (!inbox) {
        inbox = allocate(1, sizeof *inbox);
        for (Part each = 0; each < PART_COUNT; each++)
            if (type_of_part(widener, phi, each))
                inbox->slots[each] = ir_add_alloca(widener->lowering, widener->candidate->function,
                                                   type_of_part(widener, phi, each));
        map_put(&widener->inboxes, phi, inbox);
    }
    return inbox->slots[part];
}

// So that what a node has read, or will never read, is not kept alive round a loop.
static void empty_inboxes(Widener *widener, const Node *node) {
    FOR_EACH_PHI(phi, node->block)
        for (Part part = 0; part < PART_COUNT; part++)
            if (inbox_slot(widener, phi, part))
                LLVMBuildStore(widener->builder, LLVMGetPoison(type_of_part(widener, phi, part)),
                               inbox_slot(widener, phi, part));
}

static void read_inboxes(Widener *widener, const Node *node) {
    FOR_EACH_PHI(phi, node->block)
        for (Part part = 0; part < PART_COUNT; part++)
            if (inbox_slot(widener, phi, part))
                value_define(widener, phi, part,
                             BUILD(widener, Load2, type_of_part(widener, phi, part),
                                   inbox_slot(widener, phi, part)));
    empty_inboxes(widener, node);
}

// Lanes that come by an edge, and those that came to its end before them.
typedef struct Arrival {
    Value lanes, earlier;
} Arrival;

// A likely value's guard holds only if all lanes came at once.
static Value mix_part(Widener *widener, Part part, Arrival arrival, Value value, Value slot) {
    Value held = BUILD(widener, Load2, LLVMTypeOf(value), slot);
    if (part == PART_VECTOR)
        return blend(widener, lanes_to_flags(widener, arrival.lanes), value, held);
    if (part == PART_GUARD)
        value = BUILD(widener, Select, BUILD(widener, IsNull, arrival.earlier), value,
                      LLVMConstNull(LLVMTypeOf(value)));
    return BUILD(widener, Select, BUILD(widener, IsNull, arrival.lanes), held, value);
}

// `arrival` is null if no others can be on their way to `to`.
static void write_inboxes(Widener *widener, BasicBlock to, const Arrival *arrival) {
    BasicBlock from = widener->flow.nodes[widener->at].block;
    FOR_EACH_PHI(phi, to) {
        unsigned edge = 0;
        while (LLVMGetIncomingBlock(phi, edge) != from)
            edge++;
        for (Part part = 0; part < PART_COUNT; part++) {
            Value slot = inbox_slot(widener, phi, part);
            Value value =
                slot ? part_of(widener, LLVMGetIncomingValue(phi, edge), part, phi) : NULL;
            if (value && arrival)
                value = mix_part(widener, part, *arrival, value, slot);
            if (value)
                LLVMBuildStore(widener->builder, value, slot);
        }
    }
}

// ---- Edges ----

static void send_lanes(Widener *widener, unsigned edge, Value lanes) {
    const Node *from = &widener->flow.nodes[widener->at];
    size_t target = from->targets[edge];
    if (target == widener->flow.count)
        return;
    const Node *to = &widener->flow.nodes[target];
    BasicBlock block = to->block ? to->block : to->loop->header;
    bool mixes = node_mixes_lanes(to);
    Arrival arrival = {lanes, mixes ? waiting_at(widener, target) : NULL};
    set_waiting(widener, target, mixes ? BUILD(widener, Or, arrival.earlier, lanes) : lanes);
    // In most laps no lane leaves.
    bool is_rare =
        from->diverges && to->leaves_loop && LLVMIsAPHINode(LLVMGetFirstInstruction(block));
    BasicBlock after = is_rare ? new_block(widener) : NULL;
    if (is_rare) {
        BasicBlock some = new_block(widener);
        branch(widener, BUILD(widener, IsNotNull, lanes), ODDS_EVEN, some, after);
        build_at(widener, some);
    }
    write_inboxes(widener, block, mixes ? &arrival : NULL);
    if (is_rare) {
        LLVMBuildBr(widener->builder, after);
        build_at(widener, after);
    }
}

static void take_edge(Widener *widener, unsigned edge) {
    size_t target = widener->flow.nodes[widener->at].targets[edge];
    size_t waiting = flow_first_waiting(&widener->flow, widener->at, DURING_NODE);
    send_lanes(widener, edge, widener->active);
    LLVMBuildBr(widener->builder, widener->stations[target < waiting ? target : waiting].arrival);
}

// Most gangs are wholly on one side of a bound. The CPU can predict that, where a mask would have
// to be worked out before anything else could go on.
static void try_edge_together(Widener *widener, Value condition, unsigned edge) {
    Value together = surely_all(widener, condition, edge == 0);
    if (LLVMIsNull(together))
        return;
    BasicBlock taken = new_block(widener), otherwise = new_block(widener);
    branch(widener, together, ODDS_EVEN, taken, otherwise);
    build_at(widener, taken);
    take_edge(widener, edge);
    build_at(widener, otherwise);
}

static void leave_node(Widener *widener, const Node *node) {
    Value old = LLVMGetBasicBlockTerminator(node->block);
    LLVMSetCurrentDebugLocation2(widener->builder, LLVMInstructionGetDebugLoc(old));
    if (node->target_count == 0) {
        LLVMBuildBr(widener->builder, first_waiting(widener, DURING_NODE));
    } else if (node->target_count == 1) {
        take_edge(widener, 0);
    } else if (node->diverges) {
        // The side that is nearer in the flow is a loop's next lap, or the body of a test.
        unsigned nearer = node->targets[1] < node->targets[0];
        try_edge_together(widener, LLVMGetCondition(old), nearer);
        try_edge_together(widener, LLVMGetCondition(old), !nearer);
        Value taken = lanes_where(widener, LLVMGetCondition(old));
        send_lanes(widener, 0, taken);
        send_lanes(widener, 1, BUILD(widener, Xor, widener->active, taken));
        LLVMBuildBr(widener->builder, first_waiting(widener, AFTER_NODE));
    } else {
        BasicBlock edges[] = {new_block(widener), new_block(widener)};
        branch(widener, scalar_of(widener, LLVMGetCondition(old)), ODDS_EVEN, edges[0], edges[1]);
        for (unsigned edge = 0; edge < COUNT_OF(edges); edge++) {
            build_at(widener, edges[edge]);
            take_edge(widener, edge);
        }
    }
}

// ---- Nodes ----

static void widen_call(Widener *widener, Value call) {
    Lowering *lowering = widener->lowering;
    if (callee_role(call) != ROLE_GUARD)
        widener->noted = NULL;
    switch (callee_role(call)) {
    case ROLE_ACTIVE_MASK:
    case ROLE_STEP:
        widen_step(widener, call);
        break;
    case ROLE_BARRIER:
        widen_barrier(widener, call);
        break;
    case ROLE_PARTIAL_BARRIER:
        widen_partial_barrier(widener, call);
        break;
    case ROLE_GRID_BARRIER:
        widen_grid_barrier(widener, call);
        break;
    case ROLE_COPIES:
        widen_copy(widener, call);
        break;
    case ROLE_WARP_OPERATION:
        widen_warp_operation(widener, call);
        break;
    case ROLE_MATRIX:
    case ROLE_MATRIX_WORD:
        widen_matrix_call(widener, call);
        break;
    case ROLE_YIELD:
        copy_once(widener, call);
        note_active(widener);
        break;
    case ROLE_POLL:
        widen_poll(widener, call);
        break;
    case ROLE_GUARD:
        widen_guard(widener, call);
        break;
    case ROLE_WATCH:
        widen_watch(widener, call);
        break;
    case ROLE_ATOMIC:
        widen_atomic(widener, call);
        break;
    case ROLE_FETCHES:
        widen_fetch(widener, call);
        break;
    case ROLE_FENCE:
        BUILD(widener, Fence, LLVMAtomicOrderingSequentiallyConsistent,
              LLVMGetOperand(call, 1) == ir_i32(lowering, CUSIM_SCOPE_BLOCK));
        break;
    case ROLE_CLOCK:
        value_define(widener, call, PART_SCALAR,
                     ir_call(lowering, "cusim_abi_gang_clock", lowering->i64, NULL, 0));
        break;
    default:
        repeat_for_lanes(widener, call);
    }
}

static void widen_instruction(Widener *widener, Value old) {
    ShapeKind kind = shape_of(&widener->shapes, old).kind;
    LLVMSetCurrentDebugLocation2(widener->builder, LLVMInstructionGetDebugLoc(old));
    if (LLVMIsALoadInst(old) || LLVMIsAStoreInst(old))
        widen_access(widener, old);
    else if (kind == SHAPE_LINEAR || kind == SHAPE_LIKELY)
        widen_linear(widener, old);
    else if (LLVMIsACallInst(old) && callee_role(old) != ROLE_COMPUTES)
        widen_call(widener, old);
    else if (kind == SHAPE_UNIFORM)
        copy_once(widener, old);
    else
        widen_operation(widener, old);
}

static void enter_node(Widener *widener, const Node *node) {
    const Station *station = &widener->stations[widener->at];
    if (node_is_deferred(node)) {
        BasicBlock skip = new_block(widener);
        build_at(widener, station->arrival);
        branch(widener, BUILD(widener, IsNotNull, waiting_at(widener, widener->at)), ODDS_EVEN,
               station->body, skip);
        build_at(widener, skip);
        empty_inboxes(widener, node);
        set_waiting(widener, widener->at, ir_i32(widener->lowering, 0));
        LLVMBuildBr(widener->builder, first_waiting(widener, BEFORE_NODE));
    }
    build_at(widener, station->body);
    widener->active = waiting_at(widener, widener->at);
    set_waiting(widener, widener->at, ir_i32(widener->lowering, 0));
    read_inboxes(widener, node);
    if (node_is_deferred(node) || !widener->at)
        note_active(widener);
}

static void build_node(Widener *widener, const Node *node) {
    enter_node(widener, node);
    if (!node->block) {
        set_waiting(widener, node->targets[0], widener->active);
        LLVMBuildBr(widener->builder, widener->stations[node->targets[0]].body);
        return;
    }
    groups_find(widener, node->block);
    widener->noted = NULL;
    FOR_EACH_IN_BLOCK(old, node->block)
        if (!LLVMIsAPHINode(old) && !LLVMIsATerminatorInst(old))
            widen_instruction(widener, old);
    widener->stations[widener->at].last = LLVMGetInsertBlock(widener->builder);
    leave_node(widener, node);
}

static void add_stations(Widener *widener) {
    Value function = widener->candidate->function;
    size_t count = widener->flow.count;
    widener->stations = allocate(count + 1, sizeof(Station));
    for (size_t i = 0; i <= count; i++) {
        Station *station = &widener->stations[i];
        station->arrival = new_block(widener);
        station->body = i < count && node_is_deferred(&widener->flow.nodes[i]) ? new_block(widener)
                                                                               : station->arrival;
    }
    LLVMSetCurrentDebugLocation2(widener->builder, NULL);
    build_at(widener, widener->stations[count].arrival);
    LLVMBuildRetVoid(widener->builder);

    build_at(widener, widener->stations[0].body);
    LLVMMoveBasicBlockBefore(widener->stations[0].body, LLVMGetEntryBasicBlock(function));
    for (size_t i = 0; i < count; i++) {
        widener->stations[i].lanes = BUILD(widener, Alloca, widener->lowering->i32);
        set_waiting(widener, i,
                    i ? ir_i32(widener->lowering, 0) : LLVMGetParam(function, PARAMETER_LANES));
        empty_inboxes(widener, &widener->flow.nodes[i]);
    }
}

static void delete_blocks(const List *blocks) {
    FOR_EACH_ITEM(BasicBlock, block, *blocks)
        FOR_EACH_IN_BLOCK(instruction, block)
            ir_replace(instruction, NULL);
    FOR_EACH_ITEM(BasicBlock, block, *blocks)
        LLVMDeleteBasicBlock(block);
}

void widen(Candidate *candidate) {
    Widener widener = {
        .candidate = candidate,
        .lowering = candidate->lowering,
        .builder = candidate->lowering->builder,
        .width = candidate->width,
        .flow = flow_find(candidate->function),
        .copies_by_gangs = can_copy_by_gangs(candidate),
    };
    widener.shapes = shapes_find(candidate, &widener.flow);
    List old_blocks = {0};
    FOR_EACH_BLOCK(block, candidate->function)
        list_add(&old_blocks, block);

    add_stations(&widener);
    for (widener.at = 0; widener.at < widener.flow.count; widener.at++)
        build_node(&widener, &widener.flow.nodes[widener.at]);
    delete_blocks(&old_blocks);

    list_free(&old_blocks);
    list_free(&widener.cells);
    list_free_with_items(&widener.all_groups);
    map_free(&widener.groups);
    free(widener.stations);
    map_free_with_values(&widener.values);
    map_free_with_values(&widener.inboxes);
    shapes_free(&widener.shapes);
    flow_free(&widener.flow);
}
