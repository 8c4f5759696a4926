// Leaves a thread's code with the accesses and the arithmetic that nvcc would. The passes are
// chosen, as in loops_form/flatten.c, so that lanes still rejoin where the source has them do so.
#include "compiler/counting_form/counter.h"

#include "compiler/ir/abi_calls.h"
#include "compiler/ir/call_graph.h"
#include "compiler/ir/loop_nest.h"
#include "compiler/loops_form/form.h"

#include <llvm-c/DebugInfo.h>
#include <stdlib.h>
#include <string.h>

#define COMBINE "instcombine<no-verify-fixpoint>"
#define UNROLL "loop-unroll<O3;no-partial;no-runtime;no-peeling;no-upperbound"

static const char inlining[] = "function(mem2reg),"
                               "cgscc(inline<only-mandatory>,function(sroa,early-cse,simplifycfg))";
static const char unrolling[] = "function(lower-expect," COMBINE ",simplifycfg,"
                                "loop-mssa(loop-rotate,licm),simplifycfg," COMBINE "," UNROLL
                                ">,simplifycfg,sroa,early-cse<memssa>," COMBINE ")";
static const char keeping_in_registers[] =
    "function(gvn<no-pre;no-load-pre>,loop-mssa(licm),dse,adce,loop(loop-deletion),simplifycfg)";
static const char finishing[] =
    "function(" UNROLL ";full-unroll-max=0>,simplifycfg,"
    "early-cse<memssa>,adce,lower-switch,fix-irreducible,loop-simplify)";

// All but recursion, and trees of calls that would grow beyond reason.
static void choose_what_to_inline(const Lowering *lowering) {
    enum { MOST_INSTRUCTIONS = 200000, POSTPONED_SIZE = 20 };
    CallGraph graph = {.summary_size = sizeof(size_t)};
    call_graph_add_module(&graph, lowering->device);
    FOR_EACH_ITEM(CallNode *, node, graph.callees_first) {
        Value function = node->function;
        size_t size = node->size;
        FOR_EACH_ITEM(const CallNode *, callee, node->callees)
            size += *(const size_t *)callee->summary;
        if (!node->size || node->recurses || size > MOST_INSTRUCTIONS ||
            ir_name_starts(function, ENTRY_NAME) || counted_kernel_of(lowering, function))
            continue;
        *(size_t *)node->summary = inlining_is_postponed(function) ? POSTPONED_SIZE : size;
        ir_remove_attribute(function, LLVMAttributeFunctionIndex, "noinline");
        ir_add_attribute(lowering, function, "alwaysinline", 0);
    }
    call_graph_free(&graph);
}

static void prepare_declaration(const Lowering *lowering, Value function) {
    prepare_runtime_call(lowering, function);
    bool takes_pointer = false;
    for (unsigned i = 0; i < LLVMCountParams(function); i++)
        takes_pointer |= ir_is_pointer(LLVMTypeOf(LLVMGetParam(function, i)));
    if (ir_name_starts(function, "cusim_op_") && !takes_pointer)
        ir_mark_pure(lowering, function);
}

// ---- memcpy and memset ----

// It takes the call's first three operands.
static Value define_mover(const Lowering *lowering, Value call, unsigned unit) {
    LLVMBuilderRef builder = lowering->builder;
    Type types[3];
    for (unsigned i = 0; i < COUNT_OF(types); i++)
        types[i] = LLVMTypeOf(LLVMGetOperand(call, i));
    Value mover = LLVMAddFunction(lowering->device, "cusim.move",
                                  LLVMFunctionType(lowering->void_type, types, 3, false));
    ir_add_attribute(lowering, mover, "alwaysinline", 0);
    ir_build_body(lowering, mover);
    BasicBlock blocks[4] = {LLVMGetEntryBasicBlock(mover)};
    enum { START, LAP, TEST, END };
    for (size_t i = LAP; i <= END; i++)
        blocks[i] = LLVMAppendBasicBlockInContext(lowering->context, mover, "");
    LLVMBuildBr(builder, blocks[TEST]);
    LLVMPositionBuilderAtEnd(builder, blocks[TEST]);
    Value done = LLVMBuildPhi(builder, types[2], ""), from = LLVMGetParam(mover, 1);
    LLVMBuildCondBr(builder, LLVMBuildICmp(builder, LLVMIntULT, done, LLVMGetParam(mover, 2), ""),
                    blocks[LAP], blocks[END]);
    LLVMPositionBuilderAtEnd(builder, blocks[LAP]);
    Value to = LLVMBuildGEP2(builder, lowering->i8, LLVMGetParam(mover, 0), &done, 1, "");
    Value size = ir_i64(lowering, unit);
    if (LLVMIsAMemSetInst(call))
        LLVMBuildMemSet(builder, to, from, size, unit);
    else
        LLVMBuildMemCpy(builder, to, unit, LLVMBuildGEP2(builder, lowering->i8, from, &done, 1, ""),
                        unit, size);
    Value next = LLVMBuildAdd(builder, done, LLVMConstInt(types[2], unit, false), "");
    LLVMAddIncoming(done, (Value[]){LLVMConstNull(types[2]), next}, blocks, 2);
    LLVMBuildBr(builder, blocks[TEST]);
    LLVMPositionBuilderAtEnd(builder, blocks[END]);
    LLVMBuildRetVoid(builder);
    return mover;
}

// A GPU has no instruction for a long one, and loops over as much as is sure to be aligned.
static void expand_long_moves(Counter *counter, Value function) {
    enum { LONGEST_KEPT = 256 };
    FOR_EACH_INSTRUCTION(call, function) {
        if (!LLVMIsAMemCpyInst(call) && !LLVMIsAMemSetInst(call))
            continue;
        Value operands[] = {LLVMGetOperand(call, 0), LLVMGetOperand(call, 1),
                            LLVMGetOperand(call, 2)};
        uint64_t size = LLVMIsAConstantInt(operands[2]) ? constant_operand(call, 2) : UINT64_MAX;
        uint64_t units = size | WIDEST_ACCESS;
        bool is_counted = false;
        for (unsigned side = 0; side < (LLVMIsAMemSetInst(call) ? 1 : 2); side++) {
            units |= ir_argument_alignment(call, side);
            is_counted |= storage_of(counter, operands[side]).kind != STORAGE_UNCOUNTED;
        }
        if (!is_counted || size <= LONGEST_KEPT)
            continue;
        Value mover = define_mover(counter->lowering, call, (unsigned)(units & -units));
        ir_build_before(counter->lowering, call);
        ir_replace(call, LLVMBuildCall2(counter->lowering->builder, LLVMGlobalGetValueType(mover),
                                        mover, operands, COUNT_OF(operands), ""));
    }
}

// ---- Loops that walk through shared memory ----

// How many laps of a loop of one block could share a load, or 1.
static unsigned laps_to_merge(Counter *counter, BasicBlock block, Value load) {
    Sum address = sum_of(counter, access_address(load));
    for (Term *term = address.terms; term < address.terms + address.count; term++) {
        Value phi = LLVMIsAPHINode(term->value);
        if (!phi || LLVMGetInstructionParent(phi) != block || LLVMCountIncoming(phi) != 2)
            continue;
        Sum next =
            sum_of(counter, LLVMGetIncomingValue(phi, LLVMGetIncomingBlock(phi, 1) == block));
        uint64_t stride = (uint64_t)next.constant * (uint64_t)term->scale;
        if (next.count != 1 || next.terms->value != phi || stride < 2 || stride >= WIDEST_ACCESS ||
            stride != ir_size_of(counter->lowering, LLVMTypeOf(load)))
            return 1;
        term->value = LLVMGetIncomingValue(phi, LLVMGetIncomingBlock(phi, 1) != block);
        uint64_t laps = sum_alignment(counter, &address) / stride;
        return laps ? (unsigned)laps : 1;
    }
    return 1;
}

static bool has_unroll_pragma(const Lowering *lowering, Value branch) {
    static const char prefix[] = "llvm.loop.unroll.";
    Value notes = LLVMGetMetadata(branch, ir_metadata_kind(lowering, "llvm.loop"));
    for (int i = 1; notes && i < LLVMGetNumOperands(notes); i++) {
        Value note = LLVMGetOperand(notes, i);
        unsigned length = 0;
        const char *name =
            LLVMGetMetadataKind(LLVMValueAsMetadata(note)) == LLVMDILocationMetadataKind
                ? NULL
                : LLVMGetMDString(LLVMGetOperand(note, 0), &length);
        if (length > strlen(prefix) && memcmp(name, prefix, strlen(prefix)) == 0)
            return true;
    }
    return false;
}

static void set_unroll_count(const Lowering *lowering, Value branch, unsigned count) {
    static const char name[] = "llvm.loop.unroll.count";
    LLVMContextRef context = lowering->context;
    LLVMMetadataRef note[] = {LLVMMDStringInContext2(context, name, strlen(name)),
                              LLVMValueAsMetadata(ir_i32(lowering, count))};
    LLVMMetadataRef fields[] = {LLVMTemporaryMDNode(context, NULL, 0),
                                LLVMMDNodeInContext2(context, note, COUNT_OF(note))};
    LLVMMetadataRef notes = LLVMMDNodeInContext2(context, fields, COUNT_OF(fields));
    LLVMMetadataReplaceAllUsesWith(fields[0], notes); // a loop's notes start with themselves
    LLVMSetMetadata(branch, ir_metadata_kind(lowering, "llvm.loop"),
                    LLVMMetadataAsValue(context, notes));
}

// nvcc unrolls most small loops in part, but only in these does that change a count.
static void choose_loops_to_unroll(Counter *counter, Value function) {
    FOR_EACH_BLOCK(block, function) {
        Value branch = LLVMGetBasicBlockTerminator(block);
        if (!ir_branches_to(block, block) || has_unroll_pragma(counter->lowering, branch))
            continue;
        unsigned laps = 1;
        bool has_call = false;
        FOR_EACH_IN_BLOCK(next, block) {
            has_call |= LLVMIsACallInst(next) && !call_only_computes(next);
            if (laps == 1 && LLVMIsALoadInst(next) &&
                storage_of(counter, access_address(next)).kind == STORAGE_SHARED)
                laps = laps_to_merge(counter, block, next);
        }
        if (laps > 1 && !has_call)
            set_unroll_count(counter->lowering, branch, laps);
    }
}

static void for_each_function(Lowering *lowering, void (*step)(Counter *counter, Value function)) {
    FOR_EACH_FUNCTION(function, lowering->device) {
        if (!ir_name_starts(function, CUSIM_PLAIN_PREFIX))
            continue;
        Counter counter = {lowering, counted_kernel_of(lowering, function),
                           .bases = {.lowering = lowering}};
        step(&counter, function);
        map_free_with_values(&counter.bases.of_joins);
    }
}

void optimize_as_for_gpu(Lowering *lowering) {
    FOR_EACH_FUNCTION(function, lowering->device)
        if (LLVMIsDeclaration(function))
            prepare_declaration(lowering, function);
    choose_what_to_inline(lowering);
    ir_run_passes(lowering, lowering->device, inlining);
    for_each_function(lowering, expand_long_moves);
    ir_run_passes(lowering, lowering->device, "always-inline");
    ir_run_passes(lowering, lowering->device, unrolling);
    for_each_function(lowering, storage_annotate);
    ir_run_passes(lowering, lowering->device, keeping_in_registers);
    for_each_function(lowering, choose_loops_to_unroll);
    ir_run_passes(lowering, lowering->device, finishing);
}
