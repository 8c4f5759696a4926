#include "compiler/loops_form/cuts.h"

#include "base/pages.h"
#include "compiler/ir/clone.h"
#include "compiler/ir/loop_nest.h"

#include <stdlib.h>

// What is known of a block.
typedef struct Spot {
    uint64_t cut, regions; // as bits
    Value visitor;         // the latest to pass
} Spot;

typedef struct Cutter {
    Candidate *candidate;
    Cuts *cuts;
    Map spots;
} Cutter;

static Spot *spot_of(Cutter *cutter, BasicBlock block) {
    return map_ensure(&cutter->spots, block, sizeof(Spot));
}

#define FOR_EACH_SUCCESSOR(next, block)                                                        \
    for (unsigned next##_at = 0, next##_once = 1; next##_once; next##_once = 0)                \
        for (BasicBlock next;                                                                  \
             next##_at < LLVMGetNumSuccessors(LLVMGetBasicBlockTerminator(block)) &&           \
             ((next) = LLVMGetSuccessor(LLVMGetBasicBlockTerminator(block), next##_at), true); \
             next##_at++)

// ---- Cuts ----

static void mark_region(Cutter *cutter, BasicBlock block, uint64_t region) {
    spot_of(cutter, block)->regions |= region;
    FOR_EACH_SUCCESSOR(next, block)
    if (!spot_of(cutter, next)->cut && !(spot_of(cutter, next)->regions & region))
        mark_region(cutter, next, region);
}

static void mark_regions(Cutter *cutter) {
    FOR_EACH_BLOCK(block, cutter->candidate->function)
        spot_of(cutter, block)->regions = 0;
    for (unsigned i = 0; i < cutter->cuts->count; i++)
        mark_region(cutter, cutter->cuts->all[i].start, (uint64_t)1 << i);
}

static void add_cut(Cutter *cutter, BasicBlock start, Value stop) {
    Cuts *cuts = cutter->cuts;
    bool is_barrier = stop && ir_calls(stop, "cusim_abi_gang_barrier");
    spot_of(cutter, start)->cut = (uint64_t)1 << cuts->count;
    cuts->barriers |= (uint64_t)is_barrier << cuts->count;
    cuts->all[cuts->count++] = (Cut){.start = start, .stop = stop, .is_barrier = is_barrier};
}

static bool is_stop(Value instruction) {
    return ir_calls(instruction, "cusim_abi_gang_barrier") ||
           ir_calls(instruction, "cusim_abi_gang_yield");
}

static bool cut_at_stops(Cutter *cutter) {
    Candidate *candidate = cutter->candidate;
    List stops = {0};
    FOR_EACH_INSTRUCTION(instruction, candidate->function)
        if (is_stop(instruction))
            list_add(&stops, instruction);
    bool can_cut = !candidate->needs_fibers && !(candidate->flags & CUSIM_LOOPS_POLLS) &&
                   stops.count < CUSIM_GANG_CUTS;
    // From the last, so that each split leaves the blocks after it as they are.
    for (size_t i = stops.count; can_cut && i-- > 0;)
        split_before(candidate->lowering, LLVMGetNextInstruction(stops.items[i]));
    for (size_t i = 0; can_cut && i < stops.count; i++)
        add_cut(cutter, LLVMGetSuccessor(LLVMGetNextInstruction(stops.items[i]), 0),
                stops.items[i]);
    list_free(&stops);
    return can_cut;
}

// Counts down from `left`, through what can be reached before the next cuts.
static bool is_longer(Cutter *cutter, BasicBlock block, Value visitor, size_t *left) {
    spot_of(cutter, block)->visitor = visitor;
    FOR_EACH_IN_BLOCK(instruction, block)
        if (!--*left)
            return true;
    FOR_EACH_SUCCESSOR(next, block)
    if (!spot_of(cutter, next)->cut && spot_of(cutter, next)->visitor != visitor &&
        is_longer(cutter, next, visitor, left))
        return true;
    return false;
}

static bool joins_regions(Cutter *cutter, BasicBlock block) {
    FOR_EACH_USE(use, LLVMBasicBlockAsValue(block)) {
        uint64_t regions = spot_of(cutter, LLVMGetInstructionParent(LLVMGetUser(use)))->regions;
        if (regions && regions != spot_of(cutter, block)->regions)
            return true;
    }
    return false;
}

static void cut_at_joins(Cutter *cutter) {
    enum { MOST_REPEATED = 600 }; // instructions, of which the optimiser leaves a third
    mark_regions(cutter);
    LoopNest nest = loop_nest_find(cutter->candidate->function);
    FOR_EACH_ITEM(BasicBlock, block, nest.order) {
        size_t left = MOST_REPEATED;
        if (cutter->cuts->count == CUSIM_GANG_CUTS || spot_of(cutter, block)->cut ||
            !joins_regions(cutter, block) ||
            !is_longer(cutter, block, LLVMBasicBlockAsValue(block), &left))
            continue;
        Value first = LLVMGetFirstInstruction(block);
        while (LLVMIsAPHINode(first))
            first = LLVMGetNextInstruction(first);
        split_before(cutter->candidate->lowering, first);
        add_cut(cutter, block, NULL);
        mark_regions(cutter);
    }
    loop_nest_free(&nest);
}

// ---- Values ----

static bool is_invariant(const Cuts *cuts, Value value) {
    return LLVMIsAConstant(value) || map_get(&cuts->invariants, value);
}

static bool reads_invariant(const Candidate *candidate, Value load) {
    Value address = access_address(load), origin = ir_base_object(address);
    int64_t offset;
    if (LLVMIsAConstant(address))
        return LLVMIsAGlobalVariable(origin) && LLVMIsGlobalConstant(origin);
    return address == LLVMGetParam(candidate->function, PARAMETER_DESK) ||
           ((origin == LLVMGetParam(candidate->function, PARAMETER_ARGUMENTS) ||
             ir_calls(origin, "llvm.threadlocal.address.p0")) &&
            address_distance(candidate->lowering, origin, address, &offset));
}

static bool can_compute_early(const Candidate *candidate, Value instruction) {
    LLVMOpcode opcode = LLVMGetInstructionOpcode(instruction);
    if (LLVMGetTypeKind(LLVMTypeOf(instruction)) == LLVMVectorTypeKind)
        return false;
    if (opcode == LLVMLoad)
        return !LLVMGetVolatile(instruction) && reads_invariant(candidate, instruction);
    if (LLVMIsABinaryOperator(instruction))
        return opcode < LLVMUDiv || opcode > LLVMFRem;
    return LLVMIsACastInst(instruction) || opcode == LLVMGetElementPtr || opcode == LLVMICmp ||
           opcode == LLVMSelect || opcode == LLVMFreeze ||
           ir_calls(instruction, "llvm.threadlocal.address.p0");
}

static void find_invariants(const Candidate *candidate, Cuts *cuts) {
    Value function = candidate->function;
    map_mark(&cuts->invariants, LLVMGetParam(function, PARAMETER_ARGUMENTS));
    map_mark(&cuts->invariants, LLVMGetParam(function, PARAMETER_DESK));
    for (unsigned i = PARAMETER_Y;
         (candidate->flags & CUSIM_LOOPS_MIXES_BLOCKS) && i <= PARAMETER_Z; i++)
        map_mark(&cuts->invariants, LLVMGetParam(function, i));
    LoopNest nest = loop_nest_find(function);
    FOR_EACH_ITEM(BasicBlock, block, nest.order) {
        FOR_EACH_IN_BLOCK(instruction, block) {
            bool holds = can_compute_early(candidate, instruction);
            for (int i = 0; holds && i < LLVMGetNumOperands(instruction); i++)
                holds = is_invariant(cuts, LLVMGetOperand(instruction, i));
            if (holds)
                map_mark(&cuts->invariants, instruction);
        }
    }
    loop_nest_free(&nest);
}

// These cost nothing within an address, where keeping each would cost a load.
static bool is_displacement(Value value) {
    LLVMOpcode opcode = LLVMGetInstructionOpcode(value);
    if (opcode == LLVMAdd || (opcode == LLVMGetElementPtr && LLVMGetNumOperands(value) == 2))
        return LLVMIsAConstantInt(LLVMGetOperand(value, 1));
    return opcode == LLVMPtrToInt || opcode == LLVMIntToPtr || opcode == LLVMAddrSpaceCast;
}

static void repeat_at_uses(const Lowering *lowering, Value value) {
    List users = {0};
    FOR_EACH_USE(use, value)
        if (!LLVMIsAPHINode(LLVMGetUser(use)) &&
            LLVMGetInstructionParent(LLVMGetUser(use)) != LLVMGetInstructionParent(value))
            list_add(&users, LLVMGetUser(use));
    FOR_EACH_ITEM(Value, user, users) {
        Value copy = LLVMInstructionClone(value);
        ir_build_before(lowering, user);
        LLVMInsertIntoBuilder(lowering->builder, copy);
        ir_replace_operand(user, value, copy);
    }
    list_free(&users);
}

static void sink_displacements(const Candidate *candidate, const Cuts *cuts) {
    LoopNest nest = loop_nest_find(candidate->function);
    for (size_t i = nest.order.count; i-- > 0;)
        FOR_EACH_(value, LLVMGetLastInstruction(nest.order.items[i]), LLVMGetPreviousInstruction)
            if (is_displacement(value) && !is_invariant(cuts, value))
                repeat_at_uses(candidate->lowering, value);
    loop_nest_free(&nest);
}

// Walks back from where it is needed to where it is made.
static uint64_t cuts_before(Cutter *cutter, Value value, BasicBlock block) {
    Spot *spot = spot_of(cutter, block);
    if (block == LLVMGetInstructionParent(value) || spot->visitor == value || !spot->regions)
        return 0;
    spot->visitor = value;
    uint64_t cuts = spot->cut;
    FOR_EACH_USE(use, LLVMBasicBlockAsValue(block))
        cuts |= cuts_before(cutter, value, LLVMGetInstructionParent(LLVMGetUser(use)));
    return cuts;
}

static uint64_t cuts_passed(Cutter *cutter, Value value) {
    uint64_t cuts = 0;
    FOR_EACH_USE(use, value) {
        Value user = LLVMGetUser(use);
        for (unsigned i = 0; LLVMIsAPHINode(user) && i < LLVMCountIncoming(user); i++)
            if (LLVMGetIncomingValue(user, i) == value)
                cuts |= cuts_before(cutter, value, LLVMGetIncomingBlock(user, i));
        if (!LLVMIsAPHINode(user))
            cuts |= cuts_before(cutter, value, LLVMGetInstructionParent(user));
    }
    return cuts;
}

static Slot *owner_of(Cuts *cuts, Value value) {
    Slot *slot = map_ensure(&cuts->slots, value, sizeof *slot);
    while (slot->shared_with)
        slot = slot->shared_with;
    return slot;
}

// A slot is written only at a cut, so two values that no cut needs both of can share one. A value
// that a region merely hands on to a phi then stays where it is.
static void share_slots(Cuts *cuts, Value phi) {
    for (unsigned i = 0; i < LLVMCountIncoming(phi); i++) {
        if (!LLVMIsAInstruction(LLVMGetIncomingValue(phi, i)))
            continue;
        Slot *own = owner_of(cuts, phi), *other = owner_of(cuts, LLVMGetIncomingValue(phi, i));
        if (own != other && !(own->all_cuts & other->all_cuts)) {
            own->shared_with = other;
            other->all_cuts |= own->all_cuts;
        }
    }
}

static void place_slots(const Lowering *lowering, Cuts *cuts, const List *values, bool large) {
    FOR_EACH_ITEM(Value, value, *values) {
        uint64_t size = ir_size_of(lowering, LLVMTypeOf(value));
        Slot *owner = owner_of(cuts, value);
        if (large != (size >= CUSIM_GANG_ALIGNMENT))
            continue;
        if (!owner->is_placed) {
            owner->offset =
                round_up(cuts->saved_bytes, large ? CUSIM_GANG_ALIGNMENT : size & -size);
            owner->is_placed = true;
            cuts->saved_bytes = owner->offset + size;
        }
        ((Slot *)map_get(&cuts->slots, value))->offset = owner->offset;
    }
}

static void find_slots(Cutter *cutter) {
    Cuts *cuts = cutter->cuts;
    Value function = cutter->candidate->function;
    List values = {0};
    FOR_EACH_INSTRUCTION(value, function) {
        uint64_t passed =
            LLVMIsAAllocaInst(value) || is_invariant(cuts, value) ? 0 : cuts_passed(cutter, value);
        if (!passed)
            continue;
        *owner_of(cuts, value) = (Slot){.cuts = passed, .all_cuts = passed};
        list_add(&values, value);
        for (; passed; passed &= passed - 1)
            list_add(&cuts->all[__builtin_ctzll(passed)].kept, value);
    }
    FOR_EACH_INSTRUCTION(phi, function)
        if (LLVMIsAPHINode(phi))
            share_slots(cuts, phi);
    place_slots(cutter->candidate->lowering, cuts, &values, true);
    place_slots(cutter->candidate->lowering, cuts, &values, false);
    cuts->saved_bytes = round_up(cuts->saved_bytes, CUSIM_GANG_ALIGNMENT);
    list_free(&values);
}

void cuts_find(Candidate *candidate, Cuts *cuts) {
    Cutter cutter = {candidate, cuts, {0}};
    *cuts = (Cuts){.count = 1};
    bool is_cut = cut_at_stops(&cutter);
    cuts->all[0].start = LLVMGetEntryBasicBlock(candidate->function);
    if (is_cut) {
        candidate->flags &= ~(unsigned)CUSIM_LOOPS_WAITS;
        if (cuts->barriers)
            candidate->flags &= ~(unsigned)CUSIM_LOOPS_MIXES_BLOCKS;
        find_invariants(candidate, cuts);
    }
    if (cuts->count > 1) {
        cut_at_joins(&cutter);
        cuts->all[0].start = LLVMGetEntryBasicBlock(candidate->function);
        sink_displacements(candidate, cuts);
        find_slots(&cutter);
    }
    map_free_with_values(&cutter.spots);
}

void cuts_free(Cuts *cuts) {
    for (unsigned i = 0; i < cuts->count; i++)
        list_free(&cuts->all[i].kept);
    map_free_with_values(&cuts->slots);
    map_free(&cuts->invariants);
}

const Slot *cuts_slot(const Cuts *cuts, Value value, unsigned cut) {
    const Slot *slot = map_get(&cuts->slots, value);
    return slot && (slot->cuts >> cut & 1) ? slot : NULL;
}
