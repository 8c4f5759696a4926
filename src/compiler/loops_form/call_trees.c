// Looks at the trees of calls before they are inlined: one can be exponentially larger than its
// functions, and so can what an inliner makes of a cycle. So each cycle is cut, at a function that
// stays a call, and a kernel whose tree is still too large is ruled out.
#include "compiler/ir/call_graph.h"
#include "compiler/loops_form/candidate.h"

// Inlining folds much away, so this is well above what obstacles.c allows afterwards.
enum { MOST_INSTRUCTIONS = 400000 };
// The plain form has had to inline these too, and they fold to next to nothing.
enum { POSTPONED_SIZE = 20 };

// A function that is passed to another may come to be called directly, so any mention counts.
static bool may_be_inlined(LLVMUseRef use) {
    return ir_has_attribute(LLVMGetUsedValue(use), "alwaysinline");
}

void survey_call_trees(const List *candidates) {
    // A summary is the size of the function's tree, once known. It stops counting past the limit.
    CallGraph graph = {.summary_size = sizeof(size_t), .is_edge = may_be_inlined};
    FOR_EACH_ITEM(const Candidate *, candidate, *candidates)
        call_graph_node(&graph, candidate->function);
    FOR_EACH_ITEM(CallNode *, node, graph.callees_first) {
        size_t size = node->size;
        FOR_EACH_ITEM(CallNode *, callee, node->callees) {
            size_t inner = *(size_t *)callee->summary;
            if (!inner)
                ir_remove_attribute(callee->function, LLVMAttributeFunctionIndex, "alwaysinline");
            else if (size <= MOST_INSTRUCTIONS &&
                     ir_has_attribute(callee->function, "alwaysinline"))
                size += inner;
        }
        *(size_t *)node->summary =
            size && inlining_is_postponed(node->function) ? POSTPONED_SIZE : size;
    }
    FOR_EACH_ITEM(Candidate *, candidate, *candidates) {
        if (*(size_t *)call_graph_summary(&graph, candidate->function) > MOST_INSTRUCTIONS)
            candidate->obstacle = "it is too large";
        candidate_drop_if_obstructed(candidate);
    }
    call_graph_free(&graph);
}
