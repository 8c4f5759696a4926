// Makes the counting form: optimises the code as nvcc would, and then marks each request and each
// basic block. Later passes keep the marks, so they cannot change a count. The loops form widens
// them; for threads they are calls. Runs after claim_alignments and define_locals.
#include "compiler/counting_form/form.h"

#include "abi/screen_abi.h"
#include "compiler/counting_form/counter.h"
#include "compiler/ir/abi_calls.h"
#include "compiler/ir/call_graph.h"
#include "compiler/ir/loop_nest.h"
#include "compiler/ir/source.h"
#include "compiler/ir/watch.h"
#include "compiler/loops_form/form.h"

#include <llvm-c/DebugInfo.h>
#include <stdlib.h>
#include <string.h>

static Value describe(Lowering *lowering, const CountedKernel *kernel, const Counter *counter) {
    List spots = {0};
    FOR_EACH_ITEM(Value, spot, counter->bulk_spots)
        list_add(&spots, spot);
    FOR_EACH_ITEM(Value, spot, counter->spots)
        list_add(&spots, spot);
    Value fields = IR_STRUCT(
        lowering, LLVMIsNull(kernel->loops) ? kernel->entry : lowering->null, kernel->loops,
        ir_table(lowering, &spots), ir_i32(lowering, (uint32_t)spots.count),
        ir_i32(lowering, counter->tally_bytes), ir_i32(lowering, counter->depends_on_order));
    list_free(&spots);
    return fields;
}

Value counting_form_promise(Lowering *lowering, Value entry, const List *shared_sites,
                            Value loops) {
    CountedKernel *kernel = list_add_new(&lowering->counted_kernels, sizeof *kernel);
    *kernel = (CountedKernel){NULL, entry, kernel_called_by(entry), .loops = loops};
    FOR_EACH_ITEM(Value, site, *shared_sites)
        list_add(&kernel->shared_sites, site);
    kernel->record =
        ir_constant(lowering, describe(lowering, kernel, &(Counter){0}), "cusim.counting");
    return kernel->record;
}

const CountedKernel *counted_kernel_of(const Lowering *lowering, Value function) {
    FOR_EACH_ITEM(const CountedKernel *, kernel, lowering->counted_kernels)
        if (kernel->function == function)
            return kernel;
    return NULL;
}

// ---- Spots ----

static bool has_line(Value value) {
    return LLVMIsAInstruction(value) && LLVMInstructionGetDebugLoc(value) &&
           LLVMGetDebugLocLine(value);
}

// What has been moved out of a loop, or merged, has lost its line. Null if no neighbour has one.
static Value with_line(Value instruction, unsigned depth) {
    if (has_line(instruction))
        return instruction;
    if (!depth || !LLVMIsAInstruction(instruction))
        return NULL;
    Value found = NULL;
    if (LLVMIsAStoreInst(instruction) || LLVMIsABranchInst(instruction))
        for (Value value = LLVMGetOperand(instruction, 0);
             !found && depth-- && LLVMIsAInstruction(value) && LLVMGetNumOperands(value);
             value = LLVMGetOperand(value, LLVMGetNumOperands(value) - 1))
            found = has_line(value) ? value : NULL;
    FOR_EACH_USE(use, instruction)
        found = found ? found : with_line(LLVMGetUser(use), depth - 1);
    return found;
}

static Value site_of(Lowering *lowering, Value instruction) {
    enum { DEEPEST = 3 };
    Value placed = with_line(instruction, DEEPEST);
    return source_site(lowering, placed ? placed : ir_function_of(instruction), "");
}

static Value make_spot(const Counter *counter, Value site, SpotKind kind, uint32_t amount,
                       Type row) {
    const Lowering *lowering = counter->lowering;
    return IR_STRUCT(lowering, site, ir_i32(lowering, kind), ir_i32(lowering, counter->tally_bytes),
                     ir_i32(lowering, amount),
                     LLVMConstInt(lowering->i16, row ? ir_member_count(row) : 0, false),
                     LLVMConstInt(lowering->i16,
                                  row ? ir_size_of(lowering, LLVMGetElementType(row)) : 0, false));
}

// Of an array of several dimensions; otherwise null.
static Type row_of(Value address) {
    for (; ir_is_offset(address); address = LLVMGetOperand(address, 0)) {
        Type row = LLVMGetGEPSourceElementType(address);
        if (!ir_is_array(row) ||
            (!ir_is_array(LLVMGetElementType(row)) && LLVMIsNull(LLVMGetOperand(address, 1))))
            continue;
        while (ir_is_array(LLVMGetElementType(row)))
            row = LLVMGetElementType(row);
        return row;
    }
    return NULL;
}

// ---- Marks ----

// It takes the next tally. No flags make it a visit.
static void mark(Counter *counter, uint32_t flags, Value value) {
    Lowering *lowering = counter->lowering;
    Value call;
    if (lowering->options.no_loops)
        call = IR_CALL(lowering, "cusim_profile_thread", lowering->void_type,
                       ir_i32(lowering, counter->tally_bytes), ir_i32(lowering, flags),
                       ir_to_word(lowering, value));
    else if (flags)
        call = watch_build(lowering, WATCH_MARK "cusim_profile_gang",
                           ir_i64(lowering, counter->tally_bytes), value, ir_i64(lowering, flags));
    else
        call = visit_build(lowering, counter->tally_bytes, value);
    ir_add_attribute(lowering, ir_callee(call), "convergent", 0);
    counter->tally_bytes += flags ? sizeof(Requests) : sizeof(Visits);
}

static void mark_access(Counter *counter, const Access *access) {
    Lowering *lowering = counter->lowering;
    list_add(&counter->spots, make_spot(counter, site_of(lowering, access->instruction),
                                        SPOT_ACCESS, access->flags, row_of(access->address)));
    ir_build_before(lowering, access->instruction);
    Value address = ir_at_offset(lowering, access->address, (uint64_t)access->offset);
    if (access->size)
        address =
            LLVMBuildSelect(lowering->builder, LLVMBuildIsNull(lowering->builder, access->size, ""),
                            lowering->null, address, "");
    mark(counter, access->flags, address);
}

static bool calls_program(Value instruction) {
    return ir_calls_any(instruction, CUSIM_PLAIN_PREFIX);
}

static void descend(Lowering *lowering, Value before, int levels) {
    ir_build_before(lowering, before);
    IR_CALL(lowering, "cusim_profile_descend", lowering->void_type, ir_i32(lowering, levels));
}

// The lanes that make a call together must be seen together first.
static void mark_call(Counter *counter, Value call) {
    Lowering *lowering = counter->lowering;
    if (is_bulk_copy(call) && LLVMIsAGlobalVariable(LLVMGetOperand(call, CALL_SITE))) {
        Value site = LLVMGetInitializer(LLVMGetOperand(call, CALL_SITE));
        list_add(&counter->bulk_spots, make_spot(counter, site, SPOT_BULK_COPY, 0, NULL));
        counter->tally_bytes += sizeof(Requests);
    } else if (calls_program(call) && lowering->options.no_loops) {
        ir_build_before(lowering, call);
        mark(counter, 0, LLVMConstNull(lowering->i1));
        descend(lowering, call, 1);
        descend(lowering, LLVMGetNextInstruction(call), -1);
    }
}

// What a block does on one line.
typedef struct Work {
    Value site;
    uint32_t amounts[SPOT_KIND_COUNT];
} Work;

static List find_work(Lowering *lowering, BasicBlock block) {
    List all = {0};
    Map by_site = {0};
    FOR_EACH_IN_BLOCK(instruction, block) {
        Work own = {0};
        work_add(lowering, instruction, own.amounts);
        if (!own.amounts[SPOT_INSTRUCTIONS])
            continue;
        Value site = site_of(lowering, instruction);
        Work *work = map_get(&by_site, site);
        if (!work)
            map_put(&by_site, site, work = list_add_new(&all, sizeof *work));
        work->site = site;
        for (size_t kind = 0; kind < SPOT_KIND_COUNT; kind++)
            work->amounts[kind] += own.amounts[kind];
    }
    map_free(&by_site);
    return all;
}

static void mark_visit(Counter *counter, BasicBlock block, const List *all_work) {
    Lowering *lowering = counter->lowering;
    FOR_EACH_ITEM(const Work *, work, *all_work)
        for (SpotKind kind = SPOT_INSTRUCTIONS; kind < SPOT_KIND_COUNT; kind++)
            if (work->amounts[kind])
                list_add(&counter->spots,
                         make_spot(counter, work->site, kind, work->amounts[kind], NULL));
    Value last = LLVMGetBasicBlockTerminator(block);
    bool branches = LLVMIsABranchInst(last) && LLVMIsConditional(last);
    if (LLVMIsAUnreachableInst(last) && LLVMIsACallInst(LLVMGetPreviousInstruction(last)))
        last = LLVMGetPreviousInstruction(last);
    ir_build_before(lowering, last);
    mark(counter, 0, branches ? LLVMGetCondition(last) : LLVMConstNull(lowering->i1));
}

static bool depends_on_order(Counter *counter, Value instruction, uint32_t *class) {
    if (abi_call_plays(instruction, ROLE_ATOMIC) && !is_mbarrier_operation(instruction) &&
        storage_of(counter, LLVMGetOperand(instruction, ATOMIC_ADDRESS)).kind != STORAGE_SHARED) {
        uint32_t before = *class;
        *class = LLVMIsAConstantInt(LLVMGetOperand(instruction, ATOMIC_HOW)) &&
                         !LLVMGetFirstUse(instruction)
                     ? screen_commuting_class((uint32_t)constant_operand(instruction, ATOMIC_HOW))
                     : 0;
        return !*class || (before && before != *class);
    }
    if (abi_call_plays(instruction, ROLE_VOLATILE))
        return storage_of(counter, LLVMGetOperand(instruction, VOLATILE_ADDRESS)).kind !=
               STORAGE_SHARED;
    return ir_calls_any(instruction, "cusim_abi_malloc") ||
           ir_calls(instruction, "cusim_abi_atomic_wide") ||
           ir_calls(instruction, "cusim_abi_device_call");
}

// What claim_alignments has left undone.
static void lower_claim(const Lowering *lowering, Value access) {
    while ((LLVMIsALoadInst(access) || LLVMIsAStoreInst(access)) && LLVMGetAlignment(access) > 1 &&
           LLVMGetAlignment(access) > ir_size_of(lowering, access_type(access)))
        LLVMSetAlignment(access, LLVMGetAlignment(access) / 2);
}

// In the order in which a warp passes through it, so that a lower tally is an earlier place.
static void mark_function(Counter *counter, Value function) {
    LoopNest nest = loop_nest_find(function);
    uint32_t class = 0;
    FOR_EACH_ITEM(BasicBlock, block, nest.order) {
        List work = find_work(counter->lowering, block);
        Map requests = requests_find(counter, block);
        FOR_EACH_IN_BLOCK(instruction, block) {
            List *accesses = map_get(&requests, instruction);
            for (size_t i = 0; accesses && i < accesses->count; i++)
                mark_access(counter, accesses->items[i]);
            if (accesses)
                list_free_with_items(accesses);
            counter->depends_on_order |= depends_on_order(counter, instruction, &class);
            mark_call(counter, instruction);
            lower_claim(counter->lowering, instruction);
        }
        const Loop *loop = loop_nest_innermost(&nest, block);
        if (work.count || (loop && ir_branches_to(block, loop->header)))
            mark_visit(counter, block, &work);
        map_free_with_values(&requests);
        list_free_with_items(&work);
    }
    loop_nest_free(&nest);
    map_free_with_values(&counter->bases.of_joins);
}

// The functions that are still called have the first tallies, of every kernel alike.
static void mark_kernels(Lowering *lowering) {
    Counter common = {lowering, .bases = {.lowering = lowering}};
    CallGraph graph = {0};
    FOR_EACH_ITEM(const CountedKernel *, kernel, lowering->counted_kernels)
        call_graph_node(&graph, kernel->function);
    FOR_EACH_ITEM(const CallNode *, node, graph.callees_first)
        if (node->size && !counted_kernel_of(lowering, node->function))
            mark_function(&common, node->function);
    call_graph_free(&graph);
    FOR_EACH_ITEM(CountedKernel *, kernel, lowering->counted_kernels) {
        Counter counter = common;
        counter.kernel = kernel;
        mark_function(&counter, kernel->function);
        LLVMSetInitializer(kernel->record, describe(lowering, kernel, &counter));
        counter.spots.count = common.spots.count;
        counter.bulk_spots.count = common.bulk_spots.count;
        common.spots = counter.spots;
        common.bulk_spots = counter.bulk_spots;
    }
    list_free(&common.spots);
    list_free(&common.bulk_spots);
}

static void set_linkage_of_entries(const Lowering *lowering, LLVMLinkage linkage) {
    FOR_EACH_ITEM(const CountedKernel *, kernel, lowering->counted_kernels)
        LLVMSetLinkage(kernel->entry, linkage);
}

void add_counts(Lowering *lowering) {
    if (!lowering->options.counted)
        return;
    set_linkage_of_entries(lowering, LLVMExternalLinkage);
    ir_run_passes(lowering, lowering->device, "strip-nonlinetable-debuginfo");
    call_pointers_directly(lowering);
    optimize_as_for_gpu(lowering);
    mark_kernels(lowering);
    track_positions(lowering); // they would have hindered the optimiser
    set_linkage_of_entries(lowering, LLVMInternalLinkage);
    FOR_EACH_ITEM(CountedKernel *, kernel, lowering->counted_kernels)
        list_free(&kernel->shared_sites);
    list_free_with_items(&lowering->counted_kernels);
}
