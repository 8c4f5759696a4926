// Inlines what must always be inlined, at every optimisation level. cusim's headers have no debug
// information, so their operations take on the line that called them, and each use gets a site of
// its own. Runs after retarget, so that __restrict__ leaves no trace.
//
// A template library's __forceinline__ functions can expand to millions of instructions that then
// fold to a few. So a large one is left for the optimiser, which simplifies as it inlines, if no
// pass before that could tell the difference.
#include "compiler/ir/call_graph.h"
#include "compiler/ir/ir.h"

#include <llvm-c/DebugInfo.h>

enum { MOST_EXPANDED = 100 }; // instructions

#define POSTPONED "cusim-inline-later"

// Of a function, with those that it calls.
typedef struct Expansion {
    size_t size; // of what is inlined now
    bool matters;
} Expansion;

// Inlining gives a barrier another site, and brings a product to a sum.
static bool is_changed_by_inlining(Value instruction) {
    LLVMOpcode opcode = LLVMGetInstructionOpcode(instruction);
    if (opcode != LLVMCall)
        return opcode == LLVMFMul || opcode == LLVMFDiv || opcode == LLVMFAdd || opcode == LLVMFSub;
    Value callee = ir_callee(instruction);
    return !callee || ir_name_starts(callee, "llvm.nvvm.") ||
           (LLVMIsDeclaration(callee) && !LLVMGetIntrinsicID(callee));
}

static void postpone_if_large(const Lowering *lowering, CallNode *node) {
    Expansion *expansion = (Expansion *)node->summary;
    *expansion = (Expansion){node->size, node->recurses};
    FOR_EACH_INSTRUCTION(instruction, node->function)
        expansion->matters |= is_changed_by_inlining(instruction);
    FOR_EACH_ITEM(const CallNode *, callee, node->callees) {
        const Expansion *inner = (const Expansion *)callee->summary;
        expansion->matters |= inner->matters;
        if (ir_has_attribute(callee->function, "alwaysinline"))
            expansion->size += inner->size;
    }
    if (!expansion->matters && expansion->size > MOST_EXPANDED &&
        LLVMGetSubprogram(node->function) && ir_has_attribute(node->function, "alwaysinline")) {
        ir_remove_attribute(node->function, LLVMAttributeFunctionIndex, "alwaysinline");
        ir_add_string_attribute(lowering, node->function, POSTPONED, "");
    }
}

bool inlining_is_postponed(Value function) {
    return LLVMGetStringAttributeAtIndex(function, LLVMAttributeFunctionIndex, POSTPONED,
                                         sizeof POSTPONED - 1);
}

// The inliner's markers would make a local undefined again each time round a loop.
static void remove_lifetime_marker(Lowering *lowering, Value instruction) {
    (void)lowering;
    if (ir_calls_any(instruction, "llvm.lifetime."))
        ir_replace(instruction, NULL);
}

void inline_headers(Lowering *lowering) {
    ir_run_passes(lowering, lowering->device, "globaldce");
    CallGraph graph = {.summary_size = sizeof(Expansion)};
    call_graph_add_module(&graph, lowering->device);
    FOR_EACH_ITEM(CallNode *, node, graph.callees_first)
        postpone_if_large(lowering, node);
    call_graph_free(&graph);
    ir_run_passes(lowering, lowering->device, "always-inline,globaldce");
    ir_visit_instructions(lowering, remove_lifetime_marker);
    map_free(&lowering->strings); // some may have gone with dead code
}
