#include "sim/host/graph_exec.h"

static void *execs_by_handle;

// Far from those of streams. The odd number after each is for the laps of its conditional nodes.
static uintptr_t timeline_create(void) {
    static uintptr_t next = (uintptr_t)1 << 48;
    return next += 2;
}

// The checker's work grows with the number of timelines, so nodes that follow each other share one.
// A node's *spares* are those whose last node so far is it or comes before it.
typedef struct Spare {
    uintptr_t timeline;
    STAILQ_ENTRY(Spare) link;
} Spare;

typedef struct Placing {
    size_t awaited, successors; // how many of each have yet to be placed
    STAILQ_HEAD(, Spare) spares;
    Spare own; // if it needs a new one
} Placing;

static void choose_timeline(Node *node, Placing *placings) {
    Placing *self = &placings[node->mark];
    STAILQ_INIT(&self->spares);
    FOR_EACH_ITEM(edge, node->in) {
        Placing *earlier = &placings[edge->node->mark];
        if (!--earlier->successors)
            STAILQ_CONCAT(&self->spares, &earlier->spares);
    }
    FOR_EACH_ITEM(edge, node->in) {
        Placing *earlier = &placings[edge->node->mark];
        Spare *spare = STAILQ_FIRST(&earlier->spares);
        if (spare && STAILQ_EMPTY(&self->spares)) {
            STAILQ_REMOVE_HEAD(&earlier->spares, link);
            STAILQ_INSERT_TAIL(&self->spares, spare, link);
        }
    }
    if (STAILQ_EMPTY(&self->spares)) {
        self->own.timeline = timeline_create();
        STAILQ_INSERT_TAIL(&self->spares, &self->own, link);
    }
    node->timeline = STAILQ_FIRST(&self->spares)->timeline;
}

// Returns a node that a cycle keeps out of the order, or null.
static const Node *put_in_order(Graph *graph) {
    size_t count = graph->nodes.count, placed = 0;
    Placing *placings = report_unless_allocated(calloc(count + 1, sizeof *placings));
    graph->order = (Node **)report_unless_allocated(calloc(count + 1, sizeof(Node *)));
    for (size_t i = 0; i < count; i++) {
        Node *node = graph->nodes.items[i];
        node->mark = i;
        placings[i] = (Placing){.awaited = node->in.count, .successors = node->out.count};
        if (!node->in.count)
            graph->order[placed++] = node;
    }
    for (size_t i = 0; i < placed; i++) {
        choose_timeline(graph->order[i], placings);
        FOR_EACH_ITEM(edge, graph->order[i]->out)
            if (!--placings[edge->node->mark].awaited)
                graph->order[placed++] = edge->node;
    }
    free(placings);
    const Node *culprit = NULL;
    FOR_EACH_ITEM(node, graph->nodes) {
        if (!(*node)->timeline)
            return *node;
        FOR_EACH_ITEM(inner, (*node)->inner)
            culprit = culprit ?: put_in_order(*inner);
    }
    return culprit;
}

GraphExec *graph_exec_create(const Graph *graph, const Node **culprit) {
    Graph *copy = graph_clone(graph, true);
    const Node *stuck = put_in_order(copy);
    if (stuck) {
        *culprit = graph_find_node(handle_of(&(Span){.first = stuck->original}));
        graph_destroy(copy);
        return NULL;
    }
    GraphExec *exec = report_unless_allocated(malloc(sizeof *exec));
    *exec = (GraphExec){.graph = copy, .timeline = timeline_create()};
    handle_issue(&execs_by_handle, &exec->handle);
    return exec;
}

GraphExec *graph_exec_find(const void *handle) {
    return handle_find(&execs_by_handle, handle);
}

void graph_exec_release_graph(Graph *graph) {
    if (!--graph->references)
        graph_destroy(graph);
}

void graph_exec_destroy(GraphExec *exec) {
    handle_withdraw(&execs_by_handle, &exec->handle);
    graph_exec_release_graph(exec->graph);
    task_assign(&exec->last, NULL);
    free(exec);
}

Graph *graph_exec_edit(GraphExec *exec) {
    if (exec->graph->references > 1) {
        exec->graph->references--;
        exec->graph = graph_clone(exec->graph, true);
        put_in_order(exec->graph);
    }
    return exec->graph;
}
