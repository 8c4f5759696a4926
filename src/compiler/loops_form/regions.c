// Makes the CusimGangEntry out of the code of one gang. Each region (see cuts.h) becomes a loop
// over the gangs that stand at its cut, so a barrier costs a few loads and stores and no switch.
#include "base/pages.h"
#include "compiler/ir/clone.h"
#include "compiler/loops_form/cuts.h"
#include "compiler/loops_form/widener.h"

#include <llvm-c/DebugInfo.h>
#include <stdlib.h>

// Those of a CusimGangEntry, after the two that it has in common with the code of one gang.
enum { ENTRY_FIRST = PARAMETER_DESK + 1, ENTRY_END, ENTRY_CUT, ENTRY_SAVED, ENTRY_COUNT };

// Of cusim_abi_gang_barrier.
enum { STOP_LANES = 1, STOP_SITE };

typedef struct Assembler {
    Cloner cloner; // of the region being built
    Candidate *candidate;
    LLVMBuilderRef builder;
    Cuts cuts;
    Value prologue_end;
    Map hoisted;                          // invariants and scratch space, in the prologue
    Map locals;                           // the offset of each, plus one
    Value waiting;                        // an alloca of the cuts at which gangs stand
    BasicBlock arrivals[CUSIM_GANG_CUTS]; // for when every gang that can run is at that cut
    BasicBlock loops[CUSIM_GANG_CUTS], choice, finish;

    unsigned cut;
    Value gang, saved, own_locals;
    Map blocks;    // of the region
    Map variables; // an alloca for each value that is both brought into the region and made in it
} Assembler;

#define GANG(assembler, field) \
    ir_at_offset((assembler)->cloner.lowering, (assembler)->gang, offsetof(CusimGang, field))

static BasicBlock add_block(Assembler *assembler) {
    return LLVMAppendBasicBlockInContext(assembler->cloner.lowering->context,
                                         assembler->cloner.function, "");
}

static Value entry_parameter(const Assembler *assembler, unsigned index) {
    return LLVMGetParam(assembler->cloner.function, index);
}

static Value desk_at(Assembler *assembler, size_t offset) {
    return ir_at_offset(assembler->cloner.lowering, entry_parameter(assembler, PARAMETER_DESK),
                        offset);
}

static Value element_at(Assembler *assembler, Value start, uint64_t size, Value index) {
    const Lowering *lowering = assembler->cloner.lowering;
    return BUILD(assembler, GEP2, LLVMArrayType2(lowering->i8, size), start, &index, 1);
}

// What is done between regions belongs to the line of a barrier, where threads seem to wait.
static void stand_at(Assembler *assembler, BasicBlock block, unsigned cut) {
    Value stop = assembler->cuts.all[cut].stop;
    LLVMPositionBuilderAtEnd(assembler->builder, block);
    LLVMSetCurrentDebugLocation2(assembler->builder,
                                 stop ? LLVMInstructionGetDebugLoc(stop) : NULL);
}

// ---- Values ----

static Value hoist(Assembler *assembler, Value old) {
    Value copy = LLVMIsAConstant(old) ? old : map_get(&assembler->hoisted, old);
    if (copy)
        return copy;
    copy = LLVMInstructionClone(old);
    for (int i = 0; i < LLVMGetNumOperands(old); i++)
        LLVMSetOperand(copy, (unsigned)i, hoist(assembler, LLVMGetOperand(old, i)));
    LLVMBuilderRef builder = LLVMCreateBuilderInContext(assembler->cloner.lowering->context);
    LLVMPositionBuilderBefore(builder, assembler->prologue_end);
    LLVMInsertIntoBuilder(builder, copy);
    LLVMDisposeBuilder(builder);
    map_put(&assembler->hoisted, old, copy);
    return copy;
}

static Value move_slot(Assembler *assembler, const Slot *slot, Type type, Value stored) {
    Value address = ir_at_offset(assembler->cloner.lowering, assembler->saved, slot->offset);
    uint64_t both = slot->offset | CUSIM_GANG_ALIGNMENT;
    return ir_aligned(stored ? LLVMBuildStore(assembler->builder, stored, address)
                             : BUILD(assembler, Load2, type, address),
                      both & -both);
}

static Value find(Cloner *cloner, Value old) {
    Assembler *assembler = (Assembler *)cloner;
    uintptr_t local = (uintptr_t)map_get(&assembler->locals, old);
    if (local)
        return ir_at_offset(cloner->lowering, assembler->own_locals, local - 1);
    if (LLVMIsAAllocaInst(old) || map_get(&assembler->cuts.invariants, old))
        return hoist(assembler, old);
    Value variable = map_get(&assembler->variables, old);
    if (variable)
        return BUILD(assembler, Load2, LLVMTypeOf(old), variable);
    const Slot *slot = cuts_slot(&assembler->cuts, old, assembler->cut);
    return slot ? move_slot(assembler, slot, LLVMTypeOf(old), NULL) : NULL;
}

static void define(Cloner *cloner, Value old, Value copy) {
    Assembler *assembler = (Assembler *)cloner;
    Value variable = map_get(&assembler->variables, old);
    if (variable)
        LLVMBuildStore(assembler->builder, copy, variable);
}

static bool is_made_here(const Assembler *assembler, Value value) {
    return map_get(&assembler->blocks, LLVMGetInstructionParent(value));
}

// With cuts, each gang needs local arrays of its own.
static void place_locals(Assembler *assembler) {
    Candidate *candidate = assembler->candidate;
    FOR_EACH_INSTRUCTION(local, candidate->function) {
        if (!LLVMIsAAllocaInst(local) || assembler->cuts.count == 1 ||
            ir_name_starts(local, SCRATCH_NAME))
            continue;
        uint64_t offset = round_up(candidate->local_bytes, LLVMGetAlignment(local));
        map_put(&assembler->locals, local, (char *)NULL + offset + 1);
        candidate->local_bytes =
            offset + ir_size_of(candidate->lowering, LLVMGetAllocatedType(local));
    }
    candidate->local_bytes = round_up(candidate->local_bytes, CUSIM_GANG_LOCALS_ALIGNMENT);
}

// ---- One region ----

static void read_gang(Assembler *assembler, Map *values) {
    static const size_t fields[PARAMETER_COUNT] = {
        [PARAMETER_LANES] = offsetof(CusimGang, first_lanes),
        [PARAMETER_X] = offsetof(CusimGang, index.x),
        [PARAMETER_Y] = offsetof(CusimGang, index.y),
        [PARAMETER_Z] = offsetof(CusimGang, index.z),
        [PARAMETER_RANK] = offsetof(CusimGang, rank),
        [PARAMETER_IS_IN_ONE_ROW] = offsetof(CusimGang, is_in_one_row),
    };
    const Candidate *candidate = assembler->candidate;
    const Lowering *lowering = candidate->lowering;
    for (unsigned i = PARAMETER_LANES; i < PARAMETER_COUNT; i++) {
        Value value = BUILD(assembler, Load2, lowering->i32,
                            ir_at_offset(lowering, assembler->gang, fields[i]));
        // These change nothing, but let LLVM drop tests.
        if (i == PARAMETER_X && !(candidate->flags & CUSIM_LOOPS_SPANS_ROWS))
            value = BUILD(assembler, And, value,
                          ir_i32(lowering, CUSIM_GANG_BLOCK_THREADS - candidate->width));
        map_put(values, LLVMGetParam(candidate->function, i), value);
    }
}

static void enter_gang(Assembler *assembler, Value number) {
    const Lowering *lowering = assembler->cloner.lowering;
    if (!(assembler->candidate->flags & CUSIM_LOOPS_WAITS))
        LLVMSetVolatile(LLVMBuildStore(assembler->builder, assembler->gang,
                                       desk_at(assembler, offsetof(CusimGangDesk, gang))),
                        true);
    read_gang(assembler, &assembler->cloner.copies);
    assembler->saved = element_at(assembler, entry_parameter(assembler, ENTRY_SAVED),
                                  assembler->cuts.saved_bytes, number);
    assembler->own_locals = element_at(assembler,
                                       BUILD(assembler, Load2, lowering->pointer,
                                             desk_at(assembler, offsetof(CusimGangDesk, locals))),
                                       assembler->candidate->local_bytes, number);
    FOR_EACH_ITEM(Value, value, assembler->cuts.all[assembler->cut].kept) {
        if (!is_made_here(assembler, value))
            continue;
        Value variable = ir_add_alloca(lowering, assembler->cloner.function, LLVMTypeOf(value));
        LLVMBuildStore(assembler->builder, find(&assembler->cloner, value), variable);
        map_put(&assembler->variables, value, variable);
    }
}

static void set_cut(Assembler *assembler, unsigned cut) {
    if (assembler->cuts.count > 1 && (cut != assembler->cut || !cut))
        LLVMBuildStore(assembler->builder, ir_i32(assembler->cloner.lowering, cut),
                       GANG(assembler, cut));
}

static Value read_waiting(Assembler *assembler) {
    return BUILD(assembler, Load2, assembler->cloner.lowering->i64, assembler->waiting);
}

// Slots may be shared, so all are read before any is written.
static void stop_at(Assembler *assembler, unsigned cut) {
    const Lowering *lowering = assembler->cloner.lowering;
    const List *kept = &assembler->cuts.all[cut].kept;
    Value *values = allocate(kept->count, sizeof(Value));
    for (size_t i = 0; i < kept->count; i++)
        if (is_made_here(assembler, kept->items[i]))
            values[i] = clone_operand(&assembler->cloner, kept->items[i]);
    if (assembler->cuts.all[cut].is_barrier)
        LLVMBuildStore(assembler->builder,
                       clone_operand(&assembler->cloner,
                                     LLVMGetOperand(assembler->cuts.all[cut].stop, STOP_LANES)),
                       GANG(assembler, lanes_at_barrier));
    for (size_t i = 0; i < kept->count; i++)
        if (values[i])
            move_slot(assembler, cuts_slot(&assembler->cuts, kept->items[i], cut), NULL, values[i]);
    free(values);
    set_cut(assembler, cut);
    LLVMBuildStore(
        assembler->builder,
        BUILD(assembler, Or, read_waiting(assembler), ir_i64(lowering, (uint64_t)1 << cut)),
        assembler->waiting);
}

// Returns the cuts that it leads to.
static uint64_t build_gang(Assembler *assembler, Value number, BasicBlock next_gang) {
    Cloner *cloner = &assembler->cloner;
    const Cuts *cuts = &assembler->cuts;
    for (unsigned cut = 1; cut < cuts->count; cut++) {
        map_put(&cloner->exits, cuts->all[cut].start, add_block(assembler));
        if (cuts->all[cut].stop)
            map_mark(&cloner->copies, cuts->all[cut].stop);
    }
    List blocks = clone_order(cloner, cuts->all[assembler->cut].start);
    FOR_EACH_ITEM(BasicBlock, block, blocks) {
        map_mark(&assembler->blocks, block);
        FOR_EACH_IN_BLOCK(old, block)
            if (LLVMIsAAllocaInst(old) || map_get(&cuts->invariants, old))
                map_mark(&cloner->copies, old);
    }
    enter_gang(assembler, number);
    BasicBlock start = LLVMGetInsertBlock(assembler->builder);
    clone_blocks(cloner, &blocks);
    LLVMPositionBuilderAtEnd(assembler->builder, start);
    LLVMBuildBr(assembler->builder, map_get(&cloner->copies, blocks.items[0]));

    FOR_EACH_ITEM(BasicBlock, block, blocks) {
        BasicBlock copy = map_get(&cloner->copies, block);
        if (!LLVMIsAReturnInst(LLVMGetBasicBlockTerminator(copy)))
            continue;
        LLVMInstructionEraseFromParent(LLVMGetBasicBlockTerminator(copy));
        LLVMPositionBuilderAtEnd(assembler->builder, copy);
        set_cut(assembler, 0);
        LLVMBuildBr(assembler->builder, next_gang);
    }
    uint64_t reached = 0;
    for (unsigned cut = 1; cut < cuts->count; cut++) {
        BasicBlock exit = map_get(&cloner->exits, cuts->all[cut].start);
        if (!LLVMGetFirstUse(LLVMBasicBlockAsValue(exit))) {
            LLVMDeleteBasicBlock(exit);
            continue;
        }
        reached |= (uint64_t)1 << cut;
        stand_at(assembler, exit, cut);
        stop_at(assembler, cut);
        LLVMBuildBr(assembler->builder, next_gang);
    }
    list_free(&blocks);
    map_free(&cloner->copies);
    map_free(&cloner->exits);
    map_free(&assembler->blocks);
    map_free(&assembler->variables);
    return reached;
}

static void go_if(Assembler *assembler, Value condition, BasicBlock target) {
    BasicBlock otherwise = add_block(assembler);
    LLVMBuildCondBr(assembler->builder, condition, target, otherwise);
    LLVMPositionBuilderAtEnd(assembler->builder, otherwise);
}

static void build_region(Assembler *assembler) {
    const Lowering *lowering = assembler->cloner.lowering;
    LLVMBuilderRef builder = assembler->builder;
    BasicBlock before = assembler->loops[assembler->cut], lap = add_block(assembler);
    BasicBlock next_gang = add_block(assembler);
    stand_at(assembler, before, assembler->cut);
    LLVMBuildStore(builder,
                   BUILD(assembler, And, read_waiting(assembler),
                         ir_i64(lowering, ~((uint64_t)1 << assembler->cut))),
                   assembler->waiting);
    LLVMBuildBr(builder, lap);

    LLVMPositionBuilderAtEnd(builder, lap);
    Value number = BUILD(assembler, Phi, lowering->i64);
    LLVMAddIncoming(number, (Value[]){entry_parameter(assembler, ENTRY_FIRST)}, &before, 1);
    assembler->gang = element_at(assembler, desk_at(assembler, offsetof(CusimGangDesk, gangs)),
                                 sizeof(CusimGang), number);
    if (assembler->cut)
        go_if(assembler,
              BUILD(assembler, ICmp, LLVMIntNE,
                    BUILD(assembler, Load2, lowering->i32, GANG(assembler, cut)),
                    ir_i32(lowering, assembler->cut)),
              next_gang);
    uint64_t reached = build_gang(assembler, number, next_gang);

    // A gang that has a fiber comes alone.
    stand_at(assembler, next_gang, assembler->cut);
    if (!(assembler->candidate->flags & CUSIM_LOOPS_WAITS)) {
        Value next = BUILD(assembler, Add, number, ir_i64(lowering, 1));
        LLVMAddIncoming(number, &next, &next_gang, 1);
        go_if(assembler,
              BUILD(assembler, ICmp, LLVMIntNE, next, entry_parameter(assembler, ENTRY_END)), lap);
    }
    // The CPU predicts each of these by itself.
    for (; reached; reached &= reached - 1)
        go_if(assembler,
              BUILD(assembler, ICmp, LLVMIntEQ, read_waiting(assembler),
                    ir_i64(lowering, reached & -reached)),
              assembler->arrivals[__builtin_ctzll(reached)]);
    LLVMBuildBr(builder, assembler->choice);
}

// ---- Between regions ----

static void build_arrival(Assembler *assembler, unsigned cut) {
    const Lowering *lowering = assembler->cloner.lowering;
    LLVMBuilderRef builder = assembler->builder;
    stand_at(assembler, assembler->arrivals[cut], cut);
    if (assembler->cuts.all[cut].is_barrier) {
        Value halt = BUILD(assembler, Load2, lowering->i32,
                           BUILD(assembler, Load2, lowering->pointer,
                                 desk_at(assembler, offsetof(CusimGangDesk, halt))));
        LLVMSetVolatile(halt, true);
        go_if(assembler, BUILD(assembler, Trunc, halt, lowering->i1), assembler->finish);
    }
    if (assembler->cuts.all[cut].is_barrier && lowering->options.screened) {
        Value moment = desk_at(assembler, offsetof(CusimGangDesk, moment));
        Value before = BUILD(assembler, Load2, lowering->i64, moment);
        LLVMBuildStore(builder, BUILD(assembler, Add, before, ir_i64(lowering, 1)), moment);
    }
    if (assembler->cuts.all[cut].is_barrier && assembler->candidate->has_votes) {
        Value votes = desk_at(assembler, offsetof(CusimGangDesk, votes));
        LLVMBuildStore(builder, BUILD(assembler, Load2, lowering->i32, votes),
                       desk_at(assembler, offsetof(CusimGangDesk, last_votes)));
        LLVMBuildStore(builder, ir_i32(lowering, 0), votes);
    }
    LLVMBuildBr(builder, assembler->loops[cut]);
}

// Gangs at other cuts go first, and a barrier opens when all are there.
static void build_choice(Assembler *assembler) {
    const Lowering *lowering = assembler->cloner.lowering;
    const Cuts *cuts = &assembler->cuts;
    LLVMPositionBuilderAtEnd(assembler->builder, assembler->choice);
    Value waiting = read_waiting(assembler);
    Value free_to_go = BUILD(assembler, And, waiting, ir_i64(lowering, ~cuts->barriers));
    Value first = BUILD(assembler, And, free_to_go, BUILD(assembler, Neg, free_to_go));
    Value choice =
        LLVMBuildSwitch(assembler->builder,
                        BUILD(assembler, Select, BUILD(assembler, IsNull, first), waiting, first),
                        assembler->finish, cuts->count);
    for (unsigned cut = 1; cut < cuts->count; cut++)
        LLVMAddCase(choice, ir_i64(lowering, (uint64_t)1 << cut), assembler->arrivals[cut]);
    LLVMPositionBuilderAtEnd(assembler->builder, assembler->finish);
    BasicBlock done = add_block(assembler);
    waiting = read_waiting(assembler);
    go_if(assembler, BUILD(assembler, IsNull, waiting), done);
    for (unsigned cut = 1; cut < cuts->count; cut++)
        if (cuts->all[cut].is_barrier)
            LLVMBuildStore(
                assembler->builder, LLVMGetOperand(cuts->all[cut].stop, STOP_SITE),
                desk_at(assembler, offsetof(CusimGangDesk, sites) + cut * sizeof(void *)));
    LLVMBuildBr(assembler->builder, done);
    LLVMPositionBuilderAtEnd(assembler->builder, done);
    LLVMBuildRet(assembler->builder, waiting);
}

static Value declare_entry(const Candidate *candidate) {
    const Lowering *lowering = candidate->lowering;
    Type pointer = lowering->pointer, i64 = lowering->i64;
    Type parameters[ENTRY_COUNT] = {pointer, pointer, i64, i64, lowering->i32, pointer};
    Value old = candidate->function;
    Value entry = LLVMAddFunction(lowering->device, "",
                                  LLVMFunctionType(i64, parameters, ENTRY_COUNT, false));
    ir_copy_attributes(entry, old, LLVMAttributeFunctionIndex);
    ir_copy_attributes(entry, old, PARAMETER_ARGUMENTS + 1);
    LLVMAddAttributeAtIndex(
        entry, ENTRY_SAVED + 1,
        LLVMCreateEnumAttribute(lowering->context, ir_attribute_kind("noalias"), 0));
    LLVMSetSubprogram(entry, LLVMGetSubprogram(old));
    return entry;
}

static void build_prologue(Assembler *assembler) {
    const Lowering *lowering = assembler->cloner.lowering;
    Value old = assembler->candidate->function;
    LLVMPositionBuilderAtEnd(assembler->builder, add_block(assembler));
    LLVMSetCurrentDebugLocation2(assembler->builder, NULL);
    assembler->waiting = BUILD(assembler, Alloca, lowering->i64);
    LLVMBuildStore(assembler->builder, ir_i64(lowering, 0), assembler->waiting);
    assembler->gang = element_at(assembler, desk_at(assembler, offsetof(CusimGangDesk, gangs)),
                                 sizeof(CusimGang), entry_parameter(assembler, ENTRY_FIRST));
    read_gang(assembler, &assembler->hoisted);
    for (unsigned i = 0; i <= PARAMETER_DESK; i++)
        map_put(&assembler->hoisted, LLVMGetParam(old, i), entry_parameter(assembler, i));
    for (unsigned cut = 0; cut < assembler->cuts.count; cut++) {
        assembler->arrivals[cut] = cut ? add_block(assembler) : NULL;
        assembler->loops[cut] = add_block(assembler);
    }
    assembler->choice = add_block(assembler);
    assembler->finish = add_block(assembler);
    assembler->prologue_end = LLVMBuildSwitch(
        assembler->builder, entry_parameter(assembler, ENTRY_CUT), assembler->loops[0], 0);
    for (unsigned cut = 1; cut < assembler->cuts.count; cut++)
        LLVMAddCase(assembler->prologue_end, ir_i32(lowering, cut), assembler->loops[cut]);
}

void make_entry(Candidate *candidate) {
    Assembler assembler = {
        .cloner = {candidate->lowering, declare_entry(candidate), .find = find, .define = define},
        .candidate = candidate,
        .builder = candidate->lowering->builder,
    };
    cuts_find(candidate, &assembler.cuts);
    for (unsigned i = 0; i <= PARAMETER_DESK; i++)
        map_mark(&assembler.cuts.invariants, LLVMGetParam(candidate->function, i));
    candidate->saved_bytes = assembler.cuts.saved_bytes;
    place_locals(&assembler);
    build_prologue(&assembler);
    for (assembler.cut = 0; assembler.cut < assembler.cuts.count; assembler.cut++) {
        build_region(&assembler);
        if (assembler.cut)
            build_arrival(&assembler, assembler.cut);
    }
    build_choice(&assembler);

    char *name = format_text("%s", ir_name(candidate->function));
    LLVMDeleteFunction(candidate->function);
    candidate->function = assembler.cloner.function;
    LLVMSetValueName(candidate->function, name);
    free(name);
    cuts_free(&assembler.cuts);
    map_free(&assembler.hoisted);
    map_free(&assembler.locals);
}
