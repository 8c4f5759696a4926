#include "sim/queue/capture.h"

#include "sim/queue/task.h"

static LIST_HEAD(, Capture) captures;
static _Atomic unsigned capture_count;

#define FOR_EACH_CAPTURE(capture) \
    for (Capture *capture = LIST_FIRST(&captures); capture; (capture) = LIST_NEXT(capture, link))

bool capture_is_anywhere(void) {
    return capture_count;
}

CaptureMode *capture_thread_mode(void) {
    static _Thread_local CaptureMode mode;
    return &mode;
}

static Status invalidate(Capture *capture, Status why) {
    capture->is_invalid = true;
    return why;
}

// ---- Frontiers ----

static Dependencies frontier_view(const Frontier *frontier) {
    return (Dependencies){frontier->nodes.items, frontier->data.items, frontier->nodes.count};
}

static void frontier_append(Frontier *frontier, NodeHandle node, EdgeData data) {
    SEQUENCE_APPEND(frontier->nodes, node);
    SEQUENCE_APPEND(frontier->data, data);
}

static void frontier_join(Frontier *frontier, Dependencies more) {
    for (size_t i = 0; i < more.count; i++) {
        bool is_there = false;
        FOR_EACH_ITEM(node, frontier->nodes)
            is_there |= *node == more.nodes[i];
        if (!is_there)
            frontier_append(frontier, more.nodes[i], edge_data_at(more.data, i));
    }
}

static void frontier_clear(Frontier *frontier) {
    free((void *)frontier->nodes.items);
    free(frontier->data.items);
    *frontier = (Frontier){0};
}

static bool are_nodes_of(const Graph *graph, Dependencies dependencies) {
    for (size_t i = 0; i < dependencies.count; i++) {
        const Node *node = dependencies.nodes ? graph_find_node(dependencies.nodes[i]) : NULL;
        if (!node || node->graph != graph)
            return false;
    }
    return true;
}

Status capture_change_frontier(Branch *branch, Dependencies dependencies, bool replaces) {
    if (!are_nodes_of(graph_find(branch->capture->graph), dependencies))
        return STATUS_INVALID_VALUE;
    // Built apart, since the program may have given the frontier's own arrays.
    Frontier changed = {0};
    if (replaces)
        FOR_EACH_ITEM(node, branch->frontier.nodes)
            frontier_append(&branch->capture->dropped, *node, (EdgeData){0});
    else
        frontier_join(&changed, frontier_view(&branch->frontier));
    frontier_join(&changed, dependencies);
    frontier_clear(&branch->frontier);
    branch->frontier = changed;
    return STATUS_OK;
}

Status capture_add(Branch *branch, Operation *operation) {
    Graph *graph = graph_find(branch->capture->graph);
    Node *node;
    operation->device = branch->seat->device;
    operation->how = "captured";
    for (size_t i = 0; operation->starts_early && i < branch->frontier.nodes.count; i++) {
        const Node *earlier = graph_find_node(branch->frontier.nodes.items[i]);
        if (earlier && earlier->operation->type == NODE_KERNEL)
            branch->frontier.data.items[i] = programmatic_edge;
    }
    Status status = graph
                        ? graph_add_node(graph, frontier_view(&branch->frontier), operation, &node)
                        : STATUS_CAPTURE_INVALIDATED;
    if (status != STATUS_OK)
        return invalidate(branch->capture, status);
    frontier_clear(&branch->frontier);
    frontier_append(&branch->frontier, handle_of(&node->handle), (EdgeData){0});
    return STATUS_OK;
}

// ---- Beginning and ending ----

static Branch *branch_create(Capture *capture, CaptureSeat *seat) {
    Branch *branch = report_unless_allocated(malloc(sizeof *branch));
    *branch = (Branch){capture, seat, .next = capture->branches};
    return seat->branch = capture->branches = branch;
}

Status capture_begin(CaptureSeat *seat, CaptureMode mode, Graph *graph, Dependencies dependencies) {
    static uint64_t last_id;
    if (seat->is_legacy)
        return STATUS_CAPTURE_UNSUPPORTED;
    if (seat->branch)
        return STATUS_ILLEGAL_STATE;
    if (!are_nodes_of(graph, dependencies))
        return STATUS_INVALID_VALUE;
    Capture *capture = report_unless_allocated(malloc(sizeof *capture));
    *capture =
        (Capture){.id = ++last_id, .made_graph = !graph, .mode = mode, .thread = pthread_self()};
    if (!graph) {
        graph = graph_create();
        graph->is_being_captured = true;
    }
    capture->graph = handle_of(&graph->handle);
    capture->origin = branch_create(capture, seat);
    frontier_join(&capture->origin->frontier, dependencies);
    LIST_INSERT_HEAD(&captures, capture, link);
    capture_count++;
    return STATUS_OK;
}

static void mark_ancestors(const Frontier *frontier) {
    SEQUENCE(Node *) pending = {0};
    FOR_EACH_ITEM(handle, frontier->nodes)
        SEQUENCE_APPEND(pending, graph_find_node(*handle));
    while (pending.count) {
        Node *node = pending.items[--pending.count];
        if (!node || node->mark)
            continue;
        node->mark = 1;
        FOR_EACH_ITEM(edge, node->in)
            SEQUENCE_APPEND(pending, edge->node);
    }
    free((void *)pending.items);
}

static bool is_joined(const Capture *capture, const Graph *graph) {
    FOR_EACH_ITEM(node, graph->nodes)
        (*node)->mark = 0;
    mark_ancestors(&capture->origin->frontier);
    mark_ancestors(&capture->dropped);
    for (const Branch *branch = capture->branches; branch; branch = branch->next) {
        FOR_EACH_ITEM(handle, branch->frontier.nodes) {
            const Node *node = graph_find_node(*handle);
            if (node && !node->mark)
                return false;
        }
    }
    return true;
}

static void capture_destroy(Capture *capture) {
    if (capture->made_graph && capture->is_invalid)
        graph_destroy(graph_find(capture->graph));
    else if (capture->made_graph)
        graph_find(capture->graph)->is_being_captured = false;
    for (Branch *branch = capture->branches, *next; branch; branch = next) {
        next = branch->next;
        if (branch->seat)
            branch->seat->branch = NULL;
        frontier_clear(&branch->frontier);
        free(branch);
    }
    frontier_clear(&capture->dropped);
    LIST_REMOVE(capture, link);
    capture_count--;
    free(capture);
}

Status capture_end(CaptureSeat *seat, GraphHandle *graph) {
    *graph = NULL;
    if (!seat->branch)
        return STATUS_ILLEGAL_STATE;
    Capture *capture = seat->branch->capture;
    if (seat->branch != capture->origin)
        return invalidate(capture, STATUS_CAPTURE_UNMATCHED);
    if (capture->mode != CAPTURE_RELAXED && !pthread_equal(capture->thread, pthread_self()))
        return invalidate(capture, STATUS_CAPTURE_WRONG_THREAD);
    const Graph *found = graph_find(capture->graph);
    Status status = STATUS_OK;
    if (capture->is_invalid || !found)
        status = STATUS_CAPTURE_INVALIDATED;
    else if (!is_joined(capture, found))
        status = invalidate(capture, STATUS_CAPTURE_UNJOINED);
    else
        *graph = capture->graph;
    capture_destroy(capture);
    return status;
}

void capture_leave(CaptureSeat *seat) {
    Branch *branch = seat->branch;
    if (!branch)
        return;
    branch->seat = NULL;
    seat->branch = NULL;
    if (branch == branch->capture->origin) {
        branch->capture->is_invalid = true;
        capture_destroy(branch->capture);
    }
}

// ---- Events ----

static Capture *capture_of_mark(const CaptureMark *mark) {
    FOR_EACH_CAPTURE(capture)
        if (capture->id == mark->capture)
            return capture;
    return NULL;
}

void capture_record(const Branch *branch, CaptureMark *mark) {
    frontier_clear(&mark->frontier);
    mark->capture = branch ? branch->capture->id : 0;
    if (branch)
        frontier_join(&mark->frontier, frontier_view(&branch->frontier));
}

Status capture_wait(CaptureSeat *seat, const CaptureMark *mark, bool has_other_mark) {
    Capture *own = seat->branch ? seat->branch->capture : NULL, *awaited = capture_of_mark(mark);
    if (!awaited && !own)
        return STATUS_CAPTURED_EVENT;
    // An event that was never recorded is nothing to wait for.
    if (!awaited)
        return mark->capture || has_other_mark ? invalidate(own, STATUS_CAPTURE_ISOLATION)
                                               : STATUS_OK;
    if (own && own != awaited)
        return invalidate(own, invalidate(awaited, STATUS_CAPTURE_MERGE));
    if (seat->is_legacy)
        return invalidate(awaited, STATUS_CAPTURE_IMPLICIT);
    if (awaited->is_invalid)
        return STATUS_CAPTURE_INVALIDATED;
    frontier_join(&(seat->branch ?: branch_create(awaited, seat))->frontier,
                  frontier_view(&mark->frontier));
    return STATUS_OK;
}

Status capture_check_mark(const CaptureMark *mark) {
    Capture *capture = capture_of_mark(mark);
    if (capture)
        capture->is_invalid = true;
    return mark->capture ? STATUS_CAPTURED_EVENT : STATUS_OK;
}

// ---- What a capture forbids ----

static bool has_branch_on(const Capture *capture, const Device *device, bool only_blocking) {
    for (const Branch *branch = capture->branches; branch; branch = branch->next)
        if (branch->seat && branch->seat->device == device &&
            (branch->seat->is_blocking || !only_blocking))
            return true;
    return false;
}

static Status invalidate_all_on(const Device *device, bool only_blocking, Status why) {
    Status status = STATUS_OK;
    FOR_EACH_CAPTURE(capture)
        if (has_branch_on(capture, device, only_blocking))
            status = invalidate(capture, why);
    return status;
}

bool capture_blocks(const CaptureSeat *seat) {
    FOR_EACH_CAPTURE(capture)
        if (seat->is_legacy && has_branch_on(capture, seat->device, true))
            return true;
    return false;
}

Status capture_check_use(const CaptureSeat *seat, bool can_be_captured) {
    if (seat->is_legacy)
        return invalidate_all_on(seat->device, true, STATUS_CAPTURE_IMPLICIT);
    if (!seat->branch)
        return STATUS_OK;
    if (seat->branch->capture->is_invalid)
        return STATUS_CAPTURE_INVALIDATED;
    return can_be_captured ? STATUS_OK
                           : invalidate(seat->branch->capture, STATUS_CAPTURE_UNSUPPORTED);
}

Status capture_check_mode(void) {
    Status status = STATUS_OK;
    FOR_EACH_CAPTURE(capture) {
        CaptureMode mode = *capture_thread_mode();
        if (pthread_equal(capture->thread, pthread_self())
                ? mode != CAPTURE_RELAXED && capture->mode != CAPTURE_RELAXED
                : mode == CAPTURE_GLOBAL && capture->mode == CAPTURE_GLOBAL)
            status = invalidate(capture, STATUS_CAPTURE_UNSUPPORTED);
    }
    return status;
}

Status capture_check_unsafe(void) {
    if (!capture_count || tasks_enter() != STATUS_OK)
        return STATUS_OK;
    Status status = capture_check_mode();
    tasks_leave();
    return status;
}

Status capture_check_device(const Device *device) {
    if (!capture_count || tasks_enter() != STATUS_OK)
        return STATUS_OK;
    Status status = invalidate_all_on(device, false, STATUS_CAPTURE_UNSUPPORTED);
    tasks_leave();
    return status;
}
