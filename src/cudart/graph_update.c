// Gives an executable graph the operations of another graph of the same shape. As under CUDA, the
// nodes that nothing depends on are paired in the order of their making, and the rest by the order
// of each pair's dependencies. Nothing changes until all has been judged.
#include "cudart/graph_api.h"

typedef cudaGraphExecUpdateResultInfo Verdict;

static bool fills_match(const NodeDetails *old, const NodeDetails *changed) {
    const struct cudaMemsetParamsV2 *a = &old->given.memset, *b = &changed->given.memset;
    return a->height == b->height &&
           (a->height == 1 ||
            (a->width == b->width && a->pitch == b->pitch && a->elementSize == b->elementSize));
}

enum cudaGraphExecUpdateResult graph_judge_change(const Operation *old, const Operation *changed) {
    const NodeDetails *a = old->details, *b = changed->details;
    if (old->type != changed->type)
        return cudaGraphExecUpdateErrorNodeTypeChanged;
    if (old->type == NODE_KERNEL && old->device != changed->device)
        return cudaGraphExecUpdateErrorUnsupportedFunctionChange;
    if (!details_attribute(a, cudaLaunchAttributeCooperative).cooperative !=
        !details_attribute(b, cudaLaunchAttributeCooperative).cooperative)
        return cudaGraphExecUpdateErrorAttributesChanged;
    if (old->conditional != changed->conditional ||
        (a && b &&
         (a->to_device != b->to_device || a->from_device != b->from_device ||
          (old->type == NODE_FILL && !fills_match(a, b)))))
        return cudaGraphExecUpdateErrorParametersChanged;
    return cudaGraphExecUpdateSuccess;
}

static Verdict refuse(enum cudaGraphExecUpdateResult why, const Node *node, const Node *from) {
    return (Verdict){why, node ? handle_of(&node->handle) : NULL,
                     from ? handle_of(&from->handle) : NULL};
}

// Of the executable graph's nodes, those whose dependencies have yet to be paired.
typedef SEQUENCE(Node *) Pending;

static bool pair(Node *old, Node *changed, Pending *pending) {
    if (old->twin || changed->twin)
        return old->twin == changed;
    old->twin = changed;
    changed->twin = old;
    SEQUENCE_APPEND(*pending, old);
    return true;
}

static Verdict pair_nodes(const Graph *old, const Graph *changed, Pending *pending) {
    const enum cudaGraphExecUpdateResult differs = cudaGraphExecUpdateErrorTopologyChanged;
    size_t count = old->nodes.count, at = 0;
    if (changed->nodes.count != count)
        return refuse(differs, NULL, NULL);
    for (size_t i = 0; i < count; i++)
        old->nodes.items[i]->twin = changed->nodes.items[i]->twin = NULL;
    FOR_EACH_ITEM(node, changed->nodes) {
        if ((*node)->out.count)
            continue;
        while (at < count && old->nodes.items[at]->out.count)
            at++;
        if (at == count)
            return refuse(differs, *node, NULL);
        pair(old->nodes.items[at++], *node, pending);
    }
    for (size_t next = 0; next < pending->count; next++) {
        const Node *node = pending->items[next], *twin = node->twin;
        if (node->in.count != twin->in.count)
            return refuse(differs, twin, NULL);
        for (size_t i = 0; i < node->in.count; i++) {
            GraphEdge a = node->in.items[i], b = twin->in.items[i];
            if (!pair(a.node, b.node, pending) || !edge_data_are_equal(a.data, b.data))
                return refuse(differs, twin, b.node);
        }
    }
    return refuse(pending->count == count ? cudaGraphExecUpdateSuccess : differs, NULL, NULL);
}

static int priority_of(const Node *node) {
    return details_attribute(node->operation->details, cudaLaunchAttributePriority).priority;
}

static Verdict judge(const Graph *old, const Graph *changed, bool keeps_priorities) {
    Pending pending = {0};
    Verdict verdict = pair_nodes(old, changed, &pending);
    free((void *)pending.items);
    for (size_t at = 0; !verdict.result && at < old->nodes.count; at++) {
        const Node *node = old->nodes.items[at], *twin = node->twin;
        enum cudaGraphExecUpdateResult why = graph_judge_change(node->operation, twin->operation);
        if (!why && node->inner.count != twin->inner.count)
            why = cudaGraphExecUpdateErrorParametersChanged;
        if (!why && keeps_priorities && priority_of(node) != priority_of(twin))
            why = cudaGraphExecUpdateErrorAttributesChanged;
        if (why)
            return refuse(why, twin, NULL);
        for (size_t i = 0; !verdict.result && i < node->inner.count; i++)
            verdict = judge(node->inner.items[i], twin->inner.items[i], keeps_priorities);
    }
    return verdict;
}

static void apply(Graph *old, const Graph *changed) {
    FOR_EACH_ITEM(each, old->nodes) {
        Node *node = *each;
        node_set_operation(node, node->twin->operation);
        for (size_t i = 0; i < node->inner.count; i++)
            apply(node->inner.items[i], node->twin->inner.items[i]);
    }
    graph_take_holdings(old, changed);
}

cudaError_t graph_update_child(Node *node, Graph *child) {
    if (!child || judge(node->inner.items[0], child, false).result)
        return cudaErrorInvalidValue;
    apply(node->inner.items[0], child);
    return cudaSuccess;
}

static cudaError_t update(GraphExec *exec, const Graph *graph, Verdict *verdict) {
    *verdict = refuse(cudaGraphExecUpdateError, NULL, NULL);
    if (!exec || !graph)
        return cudaErrorInvalidValue;
    Graph *own = graph_exec_edit(exec);
    *verdict = judge(own, graph, exec->flags & cudaGraphInstantiateFlagUseNodePriority);
    if (verdict->result)
        return cudaErrorGraphExecUpdateFailure;
    apply(own, graph);
    return cudaSuccess;
}

cudaError_t cudaGraphExecUpdate(cudaGraphExec_t exec, cudaGraph_t graph, Verdict *verdict) {
    return GRAPH_CALL(verdict, update(graph_exec_find(exec), graph_find(graph), verdict));
}
