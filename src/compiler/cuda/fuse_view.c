#include "compiler/cuda/fuse_view.h"

#include "compiler/ir/abi_calls.h"
#include "compiler/ir/call_graph.h"
#include "compiler/ir/ir.h"

#include <llvm-c/DebugInfo.h>
#include <string.h>

// In unoptimised instructions, callees included. nvcc inlines far more, but a product seldom
// leaves a large function, and this keeps the view within a fixed multiple of the module.
enum { MOST_INLINED = 1000 };

// Values of LLVM's `memory` attribute.
enum { TOUCHES_NO_MEMORY = 0, TOUCHES_ONLY_ITS_OWN = 3 << 2 };

#define ANCHOR_NAME "cusim.anchor"

// Of a function, with those that it inlines.
typedef struct Summary {
    size_t size;
    bool has_product, has_sum, may_inline, is_needed;
} Summary;

typedef struct Viewer {
    Lowering lowering; // whose device module is the view's
    FuseView view;
    CallGraph graph;
    LLVMMetadataRef scope;
} Viewer;

const char *fuse_small_format(Value value) {
    return ir_calls_any(value, "cusim_op_f16_")    ? "cusim_op_f16_"
           : ir_calls_any(value, "cusim_op_bf16_") ? "cusim_op_bf16_"
                                                   : NULL;
}

static bool is_operation(Value value, LLVMOpcode opcode, const char *row) {
    const char *format = fuse_small_format(value);
    if (format)
        return strcmp(ir_name(ir_callee(value)) + strlen(format), row) == 0;
    LLVMTypeKind kind = LLVMGetTypeKind(LLVMTypeOf(value));
    return LLVMGetInstructionOpcode(value) == opcode &&
           (kind == LLVMFloatTypeKind || kind == LLVMDoubleTypeKind);
}

bool fuse_is_product(Value value) {
    return is_operation(value, LLVMFMul, "mul");
}

bool fuse_is_difference(Value value) {
    return is_operation(value, LLVMFSub, "sub");
}

bool fuse_is_sum(Value value) {
    return is_operation(value, LLVMFAdd, "add") || fuse_is_difference(value);
}

bool fuse_view_is_anchor(Value instruction) {
    return ir_calls_any(instruction, ANCHOR_NAME);
}

// Fusing may inline the module's calls too, and a copy of a barrier would be another barrier.
static bool has_identity(Value instruction) {
    if (abi_call_of(instruction))
        return !abi_call_plays(instruction, ROLE_COPIES) &&
               !abi_call_plays(instruction, ROLE_FETCHES);
    return ir_calls_any(instruction, "llvm.nvvm.") || ir_is_asm(instruction);
}

static Summary *summary_of(Viewer *viewer, Value function) {
    return call_graph_summary(&viewer->graph, function);
}

// Until it is complete, a summary says not to inline. That cuts each recursion.
static void summarize(CallNode *node) {
    Summary *summary = (Summary *)node->summary;
    bool may_inline =
        !LLVMIsDeclaration(node->function) && !ir_has_attribute(node->function, "noinline");
    summary->size = node->size;
    FOR_EACH_INSTRUCTION(instruction, node->function) {
        summary->has_product |= fuse_is_product(instruction);
        summary->has_sum |= fuse_is_sum(instruction);
        may_inline &= !has_identity(instruction);
    }
    FOR_EACH_ITEM(const CallNode *, callee, node->callees) {
        const Summary *inner = (const Summary *)callee->summary;
        may_inline &= inner->may_inline || LLVMIsDeclaration(callee->function);
        if (inner->may_inline) {
            summary->size += inner->size;
            summary->has_product |= inner->has_product;
            summary->has_sum |= inner->has_sum;
        }
    }
    summary->may_inline =
        inlining_is_postponed(node->function) || (may_inline && summary->size <= MOST_INLINED);
}

static Value inlined_callee(Viewer *viewer, Value instruction) {
    Value callee = ir_callee(instruction);
    return callee && summary_of(viewer, callee)->may_inline ? callee : NULL;
}

static void need(Viewer *viewer, Value function) {
    Summary *summary = summary_of(viewer, function);
    if (summary->is_needed)
        return;
    summary->is_needed = true;
    FOR_EACH_INSTRUCTION(instruction, function)
        if (inlined_callee(viewer, instruction))
            need(viewer, ir_callee(instruction));
}

static bool may_fuse(Viewer *viewer, Value function) {
    const Summary *summary = summary_of(viewer, function);
    return summary->has_product && summary->has_sum;
}

static LLVMMetadataRef make_scope(LLVMModuleRef module) {
    LLVMDIBuilderRef builder = LLVMCreateDIBuilder(module);
    LLVMMetadataRef file = LLVMDIBuilderCreateFile(builder, "", 0, "", 0);
    LLVMMetadataRef scope = LLVMDIBuilderCreateFunction(builder, file, "", 0, "", 0, file, 0, NULL,
                                                        true, true, 0, LLVMDIFlagZero, false);
    LLVMDisposeDIBuilder(builder);
    return scope;
}

// The inliner keeps a chain of locations, which then spells the chain of calls.
static void give_origin(Viewer *viewer, Value copy, Value original) {
    list_add(&viewer->view.origins, original);
    LLVMInstructionSetDebugLoc(
        copy, LLVMDIBuilderCreateDebugLocation(viewer->lowering.context,
                                               (unsigned)viewer->view.origins.count, 0,
                                               viewer->scope, NULL));
}

static Value add_anchor(Lowering *lowering, Value sum) {
    ir_build_before(lowering, LLVMGetNextInstruction(sum));
    const char *name = LLVMTypeOf(sum) == lowering->f32   ? ANCHOR_NAME ".32"
                       : LLVMTypeOf(sum) == lowering->f64 ? ANCHOR_NAME ".64"
                                                          : ANCHOR_NAME ".16";
    return IR_CALL(lowering, name, lowering->void_type, LLVMGetOperand(sum, 0),
                   LLVMGetOperand(sum, 1), sum);
}

static void prepare_copy(Viewer *viewer, Value function, Value copied_function) {
    Lowering *lowering = &viewer->lowering;
    if (may_fuse(viewer, function)) {
        LLVMSetLinkage(copied_function, LLVMExternalLinkage);
        list_add(&viewer->view.functions, copied_function);
    }
    Value original = ir_first_instruction(function);
    FOR_EACH_INSTRUCTION(copy, copied_function) {
        if (fuse_is_sum(original)) {
            give_origin(viewer, add_anchor(lowering, copy), original);
        } else if (fuse_is_product(original)) {
            give_origin(viewer, copy, original);
        } else if (inlined_callee(viewer, original)) {
            give_origin(viewer, copy, original);
            ir_add_attribute(lowering, copy, "alwaysinline", 0);
        }
        original = ir_next_instruction(original);
    }
}

enum { DEEPEST_MEMBER = 16 };

// The scalar that was put where this takes one from, or null. The path is kept back to front.
static Value find_member(Value extraction) {
    unsigned path[DEEPEST_MEMBER], depth = 0;
    for (Value value = extraction;;) {
        bool extracts = LLVMIsAExtractValueInst(value);
        if (!depth && value != extraction)
            return value;
        if (!extracts && !LLVMIsAInsertValueInst(value))
            return NULL;
        unsigned count = LLVMGetNumIndices(value), same = 0;
        const unsigned *indices = LLVMGetIndices(value);
        if (extracts && depth + count > DEEPEST_MEMBER)
            return NULL;
        for (unsigned i = count; extracts && i-- > 0;)
            path[depth++] = indices[i];
        while (!extracts && same < count && same < depth && indices[same] == path[depth - 1 - same])
            same++;
        depth -= same == count ? count : 0;
        value = LLVMGetOperand(value, same == count);
    }
}

// LLVM's simple passes lose sight of a value in a struct within a struct, such as __half2.
static void forward_member(Lowering *lowering, Value instruction) {
    (void)lowering;
    if (!LLVMIsAExtractValueInst(instruction) || ir_is_aggregate(LLVMTypeOf(instruction)))
        return;
    Value member = find_member(instruction);
    if (member)
        ir_replace(instruction, member);
}

static void copy_and_simplify(Viewer *viewer, LLVMModuleRef device) {
    Lowering *lowering = &viewer->lowering;
    LLVMModuleRef module = viewer->view.module = lowering->device = LLVMCloneModule(device);
    LLVMStripModuleDebugInfo(module);
    viewer->scope = make_scope(module);
    FOR_EACH_FUNCTION(function, device) {
        if (LLVMIsDeclaration(function))
            continue;
        Value copy = LLVMGetNamedFunction(module, ir_name(function));
        ir_remove_attribute(copy, LLVMAttributeFunctionIndex, "alwaysinline");
        if (summary_of(viewer, function)->is_needed)
            prepare_copy(viewer, function, copy);
        else
            ir_add_attribute(lowering, copy, "optnone", 0);
    }
    FOR_EACH_FUNCTION(function, module) {
        if (ir_name_starts(function, ANCHOR_NAME))
            ir_add_attribute(lowering, function, "memory", TOUCHES_ONLY_ITS_OWN);
        else if (ir_name_starts(function, "cusim_op_"))
            ir_add_attribute(lowering, function, "memory", TOUCHES_NO_MEMORY);
    }
    // None of these moves a product or weighs a cost, so every release of LLVM gives one answer.
    ir_run_passes(lowering, module,
                  "function(mem2reg,sroa),cgscc(inline<only-mandatory>,function(sroa,early-cse))");
    ir_visit_instructions(lowering, forward_member);
    ir_run_passes(lowering, module, "function(sroa,early-cse)");
    LLVMSetCurrentDebugLocation2(lowering->builder, NULL);
}

FuseView fuse_view_make(Lowering *lowering) {
    Viewer viewer = {.lowering = *lowering, .graph.summary_size = sizeof(Summary)};
    call_graph_add_module(&viewer.graph, lowering->device);
    FOR_EACH_ITEM(CallNode *, node, viewer.graph.callees_first)
        summarize(node);
    bool is_worth_making = false;
    FOR_EACH_FUNCTION(function, lowering->device) {
        if (may_fuse(&viewer, function)) {
            need(&viewer, function);
            is_worth_making = true;
        }
    }
    LLVMContextSetDiscardValueNames(lowering->context, true); // making them unique is slow
    if (is_worth_making)
        copy_and_simplify(&viewer, lowering->device);
    LLVMContextSetDiscardValueNames(lowering->context, false);
    call_graph_free(&viewer.graph);
    return viewer.view;
}

void fuse_view_free(FuseView *view) {
    if (view->module)
        LLVMDisposeModule(view->module);
    list_free(&view->functions);
    list_free(&view->origins);
}

List fuse_view_trace(const FuseView *view, Value product_or_anchor) {
    List trace = {0};
    for (LLVMMetadataRef location = LLVMInstructionGetDebugLoc(product_or_anchor);
         location && LLVMDILocationGetLine(location);
         location = LLVMDILocationGetInlinedAt(location))
        list_add(&trace, view->origins.items[LLVMDILocationGetLine(location) - 1]);
    return trace;
}
