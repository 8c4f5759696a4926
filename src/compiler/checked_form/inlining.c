// Keeps the optimiser from inlining without bound in the checked form. LLVM inlines a function with
// one caller however large that has grown, and several of its passes take more than linear time in
// a function's size. Checked code is several times as large as plain code, and a call costs it
// little. Runs after add_checked_form and before optimize.
#include "compiler/ir/call_graph.h"
#include "compiler/ir/ir.h"

enum {
    // In instructions. Build time grows steeply from about ten times this.
    MOST_INLINED = 4000,
    // A call takes about as much code as a function this small.
    ALWAYS_WORTHWHILE = 16,
};

// A summary is the function's size with all that it may still inline. Recursion adds nothing.
static void limit_within(const Lowering *lowering, CallGraph *graph, const CallNode *node) {
    size_t inlined = 0;
    FOR_EACH_INSTRUCTION(instruction, node->function) {
        Value callee = ir_callee(instruction);
        size_t size = callee ? *(size_t *)call_graph_summary(graph, callee) : 0;
        if (size <= ALWAYS_WORTHWHILE || inlined + size <= MOST_INLINED)
            inlined += size;
        else
            ir_add_attribute(lowering, instruction, "noinline", 0);
    }
    *(size_t *)node->summary = node->size + inlined;
}

void limit_checked_inlining(Lowering *lowering) {
    if (lowering->options.screened)
        return;
    CallGraph graph = {.summary_size = sizeof(size_t)};
    call_graph_add_module(&graph, lowering->device);
    FOR_EACH_ITEM(const CallNode *, node, graph.callees_first)
        if (ir_name_starts(node->function, CUSIM_CHECKED_PREFIX))
            limit_within(lowering, &graph, node);
    call_graph_free(&graph);
}
