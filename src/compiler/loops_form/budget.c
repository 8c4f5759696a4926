// Chooses the kernels whose loops form is made with the object: the smallest, up to a budget. The
// others get theirs when a run has given them enough to do; see abi/kept_code.h.
#include "abi/kept_code.h"
#include "compiler/ir/call_graph.h"
#include "compiler/ir/reach.h"
#include "compiler/loops_form/candidate.h"
#include "compiler/loops_form/form.h"

#include <stdlib.h>

// For all of a file's kernels. Together they take about a second.
enum {
    MOST_TO_FLATTEN = 20000, // instructions, unoptimised
    MOST_TO_WIDEN = 5000,    // of widening_effort
    // Of a file this many times over budget, the few that fit would seldom be the ones that run.
    HOPELESS = 2,
};

typedef struct Bid {
    Candidate *candidate;
    size_t size, order;
} Bid;

static int compare_bids(const void *left, const void *right) {
    const Bid *a = *(Bid *const *)left, *b = *(Bid *const *)right;
    if (a->size != b->size)
        return a->size < b->size ? -1 : 1;
    return a->order < b->order ? -1 : 1;
}

static void bid(List *bids, Candidate *candidate, size_t size) {
    size_t order = bids->count;
    *(Bid *)list_add_new(bids, sizeof(Bid)) = (Bid){candidate, size, order};
}

static void accept_smallest(List *bids, size_t budget) {
    if (bids->count)
        qsort((void *)bids->items, bids->count, sizeof(Bid *), compare_bids);
    size_t spent = 0;
    FOR_EACH_ITEM(const Bid *, next, *bids) {
        spent += next->size;
        if (spent > budget) {
            next->candidate->obstacle = DEFERRED_OBSTACLE;
            candidate_drop_if_obstructed(next->candidate);
        }
    }
    list_free_with_items(bids);
}

bool kernel_calls_other_file(const Lowering *lowering, Value entry) {
    List entries = {0};
    list_add(&entries, entry);
    bool calls = lowering->options.relocatable && reach_of(&entries).leaves_file;
    list_free(&entries);
    return calls;
}

// Each function counts once, since it is simplified before it is inlined.
static size_t size_reached(Value entry) {
    CallGraph graph = {0};
    call_graph_node(&graph, entry);
    size_t size = 0;
    FOR_EACH_ITEM(const CallNode *, node, graph.as_met)
        if (ir_name_starts(node->function, CUSIM_PLAIN_PREFIX))
            size += node->size;
    call_graph_free(&graph);
    return size;
}

void defer_before_flattening(const Lowering *lowering, const List *candidates) {
    List bids = {0};
    size_t total = 0;
    FOR_EACH_ITEM(Candidate *, candidate, *candidates) {
        if (!lowering->options.revived && kernel_calls_other_file(lowering, candidate->entry)) {
            candidate->obstacle = DEFERRED_OBSTACLE;
        } else if (!lowering->options.all_forms) {
            size_t size = 1 + size_reached(candidate->entry);
            bid(&bids, candidate, size);
            total += size;
        }
    }
    bool is_hopeless = lowering->options.defers_all || total > (size_t)HOPELESS * MOST_TO_FLATTEN;
    accept_smallest(&bids, is_hopeless ? 0 : MOST_TO_FLATTEN);
}

size_t widening_effort(Value instruction) {
    enum { BRANCH = 16, ACCESS = 4 };
    if (LLVMIsATerminatorInst(instruction))
        return BRANCH;
    return LLVMIsALoadInst(instruction) || LLVMIsAStoreInst(instruction) ? ACCESS : 1;
}

void defer_before_widening(const Lowering *copy, const List *candidates) {
    List bids = {0};
    FOR_EACH_ITEM(Candidate *, candidate, *candidates) {
        if (candidate->obstacle || copy->options.all_forms)
            continue;
        size_t effort = 0;
        FOR_EACH_INSTRUCTION(instruction, candidate->function)
            effort += widening_effort(instruction);
        bid(&bids, candidate, effort);
    }
    accept_smallest(&bids, MOST_TO_WIDEN);
}
