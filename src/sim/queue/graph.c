#include "sim/queue/graph.h"

static void *graphs_by_handle, *nodes_by_handle;

Graph *graph_find(const void *handle) {
    return handle_find(&graphs_by_handle, handle);
}

Node *graph_find_node(const void *handle) {
    return handle_find(&nodes_by_handle, handle);
}

// ---- Edges ----

EdgeData edge_data_at(const void *data, size_t index) {
    EdgeData found = {0};
    if (data)
        memcpy(&found, (const char *)data + index * sizeof found, sizeof found);
    return found;
}

bool edge_data_are_equal(EdgeData a, EdgeData b) {
    return memcmp(&a, &b, sizeof a) == 0;
}

static GraphEdge *edges_find(const GraphEdges *edges, const Node *node) {
    FOR_EACH_ITEM(edge, *edges)
        if (edge->node == node)
            return edge;
    return NULL;
}

static void edges_remove(GraphEdges *edges, const Node *node) {
    GraphEdge *edge = edges_find(edges, node);
    memmove(edge, edge + 1, (--edges->count - (size_t)(edge - edges->items)) * sizeof *edge);
}

const GraphEdge *graph_find_edge(const Node *from, const Node *to) {
    return from->out.count < to->in.count ? edges_find(&from->out, to) : edges_find(&to->in, from);
}

// Only a kernel has other ports to leave by, and only another kernel can start early.
static bool edge_data_fits(EdgeData data, const Node *from, const Node *to) {
    enum { LAST_PORT = 2, PROGRAMMATIC = 1 };
    return edge_data_are_equal(data, (EdgeData){data.from_port, .type = data.type}) &&
           data.from_port <= LAST_PORT && data.type <= PROGRAMMATIC &&
           (from->operation->type == NODE_KERNEL || (!data.from_port && !data.type)) &&
           (to->operation->type == NODE_KERNEL || !data.type);
}

static void link_nodes(Node *from, Node *to, EdgeData data) {
    SEQUENCE_APPEND(from->out, (GraphEdge){to, data});
    SEQUENCE_APPEND(to->in, (GraphEdge){from, data});
}

Status graph_add_edge(const Graph *graph, Node *from, Node *to, EdgeData data) {
    if (!from || !to || from == to || from->graph != graph || to->graph != graph ||
        graph_find_edge(from, to) || !edge_data_fits(data, from, to))
        return STATUS_INVALID_VALUE;
    link_nodes(from, to, data);
    return STATUS_OK;
}

void graph_remove_edge(Node *from, Node *to) {
    edges_remove(&from->out, to);
    edges_remove(&to->in, from);
}

// ---- Nodes ----

static Node *node_create(Graph *graph, Operation *operation) {
    Node *node = report_unless_allocated(malloc(sizeof *node));
    *node = (Node){.graph = graph, .operation = operation_share(operation)};
    if (graph->handle.first)
        handle_issue(&nodes_by_handle, &node->handle);
    SEQUENCE_APPEND(graph->nodes, node);
    return node;
}

static void node_destroy(Node *node) {
    FOR_EACH_ITEM(inner, node->inner)
        graph_destroy(*inner);
    if (node->handle.first)
        handle_withdraw(&nodes_by_handle, &node->handle);
    operation_release(node->operation);
    free(node->in.items);
    free(node->out.items);
    free((void *)node->inner.items);
    free((void *)node->inner_handles);
    free(node);
}

void node_add_inner(Node *node, Graph *inner) {
    inner->owner = node;
    SEQUENCE_APPEND(node->inner, inner);
    node->graph->has_memory_nodes |= inner->has_memory_nodes;
}

void node_set_operation(Node *node, Operation *operation) {
    operation_share(operation);
    operation_release(node->operation);
    node->operation = operation;
}

static const Graph *graph_outer(const Graph *graph) {
    return graph->owner ? graph->owner->graph : NULL;
}

unsigned graph_types(const Graph *graph) {
    unsigned types = 0;
    FOR_EACH_ITEM(node, graph->nodes) {
        types |= 1u << (*node)->operation->type;
        FOR_EACH_ITEM(inner, (*node)->inner)
            types |= graph_types(*inner);
    }
    return types;
}

Status graph_admits(const Graph *graph, unsigned types) {
    for (; graph->owner; graph = graph_outer(graph))
        if (types & (graph->owner->operation->type == NODE_CHILD ? UNIQUE_NODES : ~DEVICE_NODES))
            return STATUS_NOT_SUPPORTED;
    return STATUS_OK;
}

static bool graph_sees_condition(const Graph *graph, const GraphMemory *condition) {
    for (; graph; graph = graph_outer(graph))
        FOR_EACH_ITEM(each, graph->conditions)
            if ((*each)->memory == condition)
                return true;
    return false;
}

// Memory is freed once in its own graph, or else in others. A condition has one node.
static bool memory_allows(const Graph *graph, const Operation *operation) {
    const GraphMemory *memory = operation->memory;
    if (operation->type == NODE_CONDITIONAL)
        return !memory->has_node && graph_sees_condition(graph, memory);
    uintptr_t self = graph->handle.first, freer = memory->freed_by;
    return !memory->is_condition &&
           (!freer || (freer != self && freer != memory->owner && self != memory->owner));
}

Status graph_add_node(Graph *graph, Dependencies dependencies, Operation *operation, Node **node) {
    Status status = graph_admits(graph, 1u << operation->type);
    if (status != STATUS_OK)
        return status;
    GraphMemory *memory = operation->memory;
    if ((dependencies.count && !dependencies.nodes) || (memory && !memory_allows(graph, operation)))
        return STATUS_INVALID_VALUE;
    *node = node_create(graph, operation);
    for (size_t i = 0; i < dependencies.count; i++) {
        status = graph_add_edge(graph, graph_find_node(dependencies.nodes[i]), *node,
                                edge_data_at(dependencies.data, i));
        if (status != STATUS_OK) {
            graph_remove_node(*node);
            return status;
        }
    }
    if (memory && operation->type == NODE_CONDITIONAL) {
        memory->has_node = true;
    } else if (memory) {
        *(operation->type == NODE_FREE ? &memory->freed_by : &memory->owner) = graph->handle.first;
        graph->has_memory_nodes = true;
    }
    return STATUS_OK;
}

void graph_remove_node(Node *node) {
    FOR_EACH_ITEM(edge, node->in)
        edges_remove(&edge->node->out, node);
    FOR_EACH_ITEM(edge, node->out)
        edges_remove(&edge->node->in, node);
    Graph *graph = node->graph;
    size_t at = --graph->nodes.count;
    while (graph->nodes.items[at] != node)
        at--;
    memmove((void *)&graph->nodes.items[at], (void *)&graph->nodes.items[at + 1],
            (graph->nodes.count - at) * sizeof(Node *));
    if (node->operation->type == NODE_CONDITIONAL)
        node->operation->memory->has_node = false;
    node_destroy(node);
}

// ---- What a graph holds ----

void graph_retain_object(Graph *graph, UserObject *object, uint64_t count) {
    object->graph_references += count;
    FOR_EACH_ITEM(held, graph->objects) {
        if (held->object == object) {
            held->count += count;
            return;
        }
    }
    SEQUENCE_APPEND(graph->objects, (Retained){object, count});
}

bool graph_release_object(Graph *graph, UserObject *object, uint64_t count) {
    FOR_EACH_ITEM(held, graph->objects) {
        if (held->object != object || held->count < count)
            continue;
        held->count -= count;
        if (!held->count)
            *held = graph->objects.items[--graph->objects.count];
        object->graph_references -= count;
        user_object_review(object);
        return true;
    }
    return false;
}

void graph_take_holdings(Graph *graph, const Graph *from) {
    FOR_EACH_ITEM(condition, graph->conditions)
        operation_release(*condition);
    FOR_EACH_ITEM(held, graph->objects) {
        held->object->graph_references -= held->count;
        user_object_review(held->object);
    }
    graph->conditions.count = graph->objects.count = 0;
    FOR_EACH_ITEM(condition, from->conditions)
        SEQUENCE_APPEND(graph->conditions, operation_share(*condition));
    FOR_EACH_ITEM(held, from->objects) {
        held->object->graph_references += held->count;
        SEQUENCE_APPEND(graph->objects, *held);
    }
}

// ---- Whole graphs ----

static Graph *graph_create_private(void) {
    Graph *graph = report_unless_allocated(malloc(sizeof *graph));
    *graph = (Graph){.references = 1};
    return graph;
}

Graph *graph_create(void) {
    Graph *graph = graph_create_private();
    handle_issue(&graphs_by_handle, &graph->handle);
    return graph;
}

Graph *graph_clone(const Graph *graph, bool is_private) {
    Graph *clone = is_private ? graph_create_private() : graph_create();
    FOR_EACH_ITEM(each, graph->nodes) {
        Node *node = *each, *copy = node->twin = node_create(clone, node->operation);
        copy->original = node->handle.first ?: node->original;
        copy->is_disabled = node->is_disabled;
        FOR_EACH_ITEM(inner, node->inner)
            node_add_inner(copy, graph_clone(*inner, is_private));
    }
    FOR_EACH_ITEM(node, graph->nodes)
        FOR_EACH_ITEM(edge, (*node)->in)
            link_nodes(edge->node->twin, (*node)->twin, edge->data);
    graph_take_holdings(clone, graph);
    return clone;
}

void graph_destroy(Graph *graph) {
    FOR_EACH_ITEM(node, graph->nodes)
        node_destroy(*node);
    graph_take_holdings(graph, &(Graph){0});
    if (graph->handle.first)
        handle_withdraw(&graphs_by_handle, &graph->handle);
    free((void *)graph->nodes.items);
    free((void *)graph->conditions.items);
    free(graph->objects.items);
    free((void *)graph->order);
    free(graph);
}

// Copies are in the order of their originals' handles, and nodes that were added since come last.
static int compare_original(const void *wanted, const void *element) {
    uintptr_t handle = *(const uintptr_t *)wanted;
    uintptr_t original = (*(Node *const *)element)->original ?: UINTPTR_MAX;
    return (handle > original) - (handle < original);
}

static Node *find_copy_at_top(const Graph *clone, const Node *original) {
    Node *const *found =
        clone->nodes.count
            ? (Node *const *)bsearch(&original->handle.first, (const void *)clone->nodes.items,
                                     clone->nodes.count, sizeof(Node *), compare_original)
            : NULL;
    return found ? *found : NULL;
}

Node *graph_find_copy(const Graph *clone, const Node *original) {
    Node *found = find_copy_at_top(clone, original);
    const Node *owner = original->graph->owner;
    const Node *outer = found || !owner ? NULL : graph_find_copy(clone, owner);
    for (size_t i = 0; outer && !found && i < outer->inner.count; i++)
        found = find_copy_at_top(outer->inner.items[i], original);
    return found;
}
