// Graphs as wholes: their edges, their conditions, their user objects and their memory.
#include "cudart/graph_api.h"

static Status give_graph(cudaGraph_t *handle, const Graph *graph) {
    *handle = handle_of(&graph->handle);
    return STATUS_OK;
}

cudaError_t cudaGraphCreate(cudaGraph_t *graph, unsigned flags) {
    return GRAPH_CALL(graph && !flags, give_graph(graph, graph_create()));
}

static Status make_clone(cudaGraph_t *handle, const Graph *graph) {
    if (!graph)
        return STATUS_INVALID_VALUE;
    return graph_types(graph) & UNIQUE_NODES ? STATUS_NOT_SUPPORTED
                                             : give_graph(handle, graph_clone(graph, false));
}

cudaError_t cudaGraphClone(cudaGraph_t *copy, cudaGraph_t graph) {
    return GRAPH_CALL(copy, make_clone(copy, graph_find(graph)));
}

static Status destroy(Graph *graph) {
    if (!graph || graph->owner)
        return STATUS_INVALID_VALUE;
    if (graph->is_being_captured)
        return STATUS_ILLEGAL_STATE;
    graph_destroy(graph);
    return STATUS_OK;
}

cudaError_t cudaGraphDestroy(cudaGraph_t graph) {
    return GRAPH_CALL(true, destroy(graph_find(graph)));
}

// ---- Nodes ----

static Status find_in_clone(cudaGraphNode_t *handle, const Node *original, const Graph *graph) {
    const Node *copy = original && graph ? graph_find_copy(graph, original) : NULL;
    if (copy)
        *handle = handle_of(&copy->handle);
    return copy ? STATUS_OK : STATUS_INVALID_VALUE;
}

cudaError_t cudaGraphNodeFindInClone(cudaGraphNode_t *copy, cudaGraphNode_t original,
                                     cudaGraph_t graph) {
    return GRAPH_CALL(copy, find_in_clone(copy, graph_find_node(original), graph_find(graph)));
}

static Status read_type(const Node *node, enum cudaGraphNodeType *type) {
    if (node)
        *type = (enum cudaGraphNodeType)node->operation->type;
    return node ? STATUS_OK : STATUS_INVALID_VALUE;
}

cudaError_t cudaGraphNodeGetType(cudaGraphNode_t node, enum cudaGraphNodeType *type) {
    return GRAPH_CALL(type, read_type(graph_find_node(node), type));
}

static Status destroy_node(Node *node) {
    if (!node)
        return STATUS_INVALID_VALUE;
    if (node->graph->has_memory_nodes)
        return STATUS_NOT_SUPPORTED;
    graph_remove_node(node);
    return STATUS_OK;
}

cudaError_t cudaGraphDestroyNode(cudaGraphNode_t node) {
    return GRAPH_CALL(true, destroy_node(graph_find_node(node)));
}

// ---- Lists of nodes and edges ----

// The program's arrays. Without `nodes`, it asks only how many there are.
typedef struct Listing {
    cudaGraphNode_t *nodes, *others;
    cudaGraphEdgeData *data;
    size_t *count, found;
    bool lost_data;
} Listing;

static void listing_put(Listing *listing, const Node *node, const Node *other, EdgeData data) {
    size_t at = listing->found++;
    if (!listing->nodes || at >= *listing->count)
        return;
    listing->nodes[at] = node ? handle_of(&node->handle) : NULL;
    if (listing->others)
        listing->others[at] = other ? handle_of(&other->handle) : NULL;
    if (listing->data)
        memcpy(&listing->data[at], &data, sizeof data);
    else
        listing->lost_data |= !edge_data_are_equal(data, (EdgeData){0});
}

static cudaError_t listing_end(Listing *listing) {
    if (listing->lost_data)
        return cudaErrorLossyQuery;
    size_t found = listing->found;
    while (listing->nodes && listing->found < *listing->count)
        listing_put(listing, NULL, NULL, (EdgeData){0});
    if (!listing->nodes || found < *listing->count)
        *listing->count = found;
    return cudaSuccess;
}

static cudaError_t list_nodes(const Graph *graph, bool only_roots, Listing listing) {
    if (!graph)
        return cudaErrorInvalidValue;
    FOR_EACH_ITEM(node, graph->nodes)
        if (!only_roots || !(*node)->in.count)
            listing_put(&listing, *node, NULL, (EdgeData){0});
    return listing_end(&listing);
}

cudaError_t cudaGraphGetNodes(cudaGraph_t graph, cudaGraphNode_t *nodes, size_t *count) {
    return GRAPH_CALL(count,
                      list_nodes(graph_find(graph), false, (Listing){nodes, .count = count}));
}

cudaError_t cudaGraphGetRootNodes(cudaGraph_t graph, cudaGraphNode_t *nodes, size_t *count) {
    return GRAPH_CALL(count, list_nodes(graph_find(graph), true, (Listing){nodes, .count = count}));
}

static cudaError_t list_edges(const Graph *graph, Listing listing) {
    if (!graph)
        return cudaErrorInvalidValue;
    FOR_EACH_ITEM(node, graph->nodes)
        FOR_EACH_ITEM(edge, (*node)->in)
            listing_put(&listing, edge->node, *node, edge->data);
    return listing_end(&listing);
}

cudaError_t cudaGraphGetEdges(cudaGraph_t graph, cudaGraphNode_t *from, cudaGraphNode_t *to,
                              cudaGraphEdgeData *data, size_t *count) {
    return GRAPH_CALL(count && !from == !to && (from || !data),
                      list_edges(graph_find(graph), (Listing){from, to, data, .count = count}));
}

static cudaError_t list_neighbours(const Node *node, bool are_later, Listing listing) {
    if (!node || (listing.data && !listing.nodes))
        return cudaErrorInvalidValue;
    FOR_EACH_ITEM(edge, *(are_later ? &node->out : &node->in))
        listing_put(&listing, edge->node, NULL, edge->data);
    return listing_end(&listing);
}

cudaError_t cudaGraphNodeGetDependencies(cudaGraphNode_t node, cudaGraphNode_t *nodes,
                                         cudaGraphEdgeData *data, size_t *count) {
    return GRAPH_CALL(count, list_neighbours(graph_find_node(node), false,
                                             (Listing){nodes, NULL, data, .count = count}));
}

cudaError_t cudaGraphNodeGetDependentNodes(cudaGraphNode_t node, cudaGraphNode_t *nodes,
                                           cudaGraphEdgeData *data, size_t *count) {
    return GRAPH_CALL(count, list_neighbours(graph_find_node(node), true,
                                             (Listing){nodes, NULL, data, .count = count}));
}

// ---- Changing edges ----

static Status change_edge(const Graph *graph, Node *from, Node *to, EdgeData data, bool adds) {
    if (adds)
        return graph_add_edge(graph, from, to, data);
    const GraphEdge *edge = from && to && from->graph == graph ? graph_find_edge(from, to) : NULL;
    if (!edge || !edge_data_are_equal(edge->data, data))
        return STATUS_INVALID_VALUE;
    graph_remove_edge(from, to);
    return STATUS_OK;
}

// All or none.
static Status change_edges(const Graph *graph, Dependencies from, const cudaGraphNode_t *to,
                           bool adds) {
    if (!graph || (from.count && (!from.nodes || !to)))
        return STATUS_INVALID_VALUE;
    if (!adds && from.count && graph->has_memory_nodes)
        return STATUS_NOT_SUPPORTED;
    for (size_t i = 0; i < from.count; i++) {
        Status status = change_edge(graph, graph_find_node(from.nodes[i]), graph_find_node(to[i]),
                                    edge_data_at(from.data, i), adds);
        if (status != STATUS_OK) {
            while (i--)
                change_edge(graph, graph_find_node(from.nodes[i]), graph_find_node(to[i]),
                            edge_data_at(from.data, i), !adds);
            return status;
        }
    }
    return STATUS_OK;
}

cudaError_t cudaGraphAddDependencies(cudaGraph_t graph, const cudaGraphNode_t *from,
                                     const cudaGraphNode_t *to, const cudaGraphEdgeData *data,
                                     size_t count) {
    return GRAPH_CALL(true,
                      change_edges(graph_find(graph), (Dependencies){from, data, count}, to, true));
}

cudaError_t cudaGraphRemoveDependencies(cudaGraph_t graph, const cudaGraphNode_t *from,
                                        const cudaGraphNode_t *to, const cudaGraphEdgeData *data,
                                        size_t count) {
    return GRAPH_CALL(
        true, change_edges(graph_find(graph), (Dependencies){from, data, count}, to, false));
}

// ---- Conditions ----

// A handle is the address of a word of device memory that lasts for a launch. So a kernel sets it
// with a store, and the checker judges that like any other.
static Status create_condition(cudaGraphConditionalHandle *handle, Graph *graph, unsigned value,
                               bool has_default) {
    GraphMemory *word;
    Status status = graph ? graph_memory_create(device_current(), 0, sizeof value, &word)
                          : STATUS_INVALID_VALUE;
    if (status != STATUS_OK)
        return status;
    word->is_condition = true;
    word->has_default = has_default;
    word->default_value = value;
    Operation *operation = operation_create(NODE_ALLOCATE, NULL);
    operation->memory = word;
    SEQUENCE_APPEND(graph->conditions, operation);
    *handle = (uintptr_t)word->base;
    return STATUS_OK;
}

cudaError_t cudaGraphConditionalHandleCreate(cudaGraphConditionalHandle *handle, cudaGraph_t graph,
                                             unsigned value, unsigned flags) {
    return GRAPH_CALL(handle && flags_are_within(flags, cudaGraphCondAssignDefault),
                      create_condition(handle, graph_find(graph), value, flags));
}

// ---- User objects ----

static bool is_count(unsigned count) {
    return count && count <= INT_MAX;
}

static Status create_object(cudaUserObject_t *handle, void *data, cudaHostFn_t destructor,
                            unsigned count) {
    *handle = user_object_create(destructor, data, count);
    return STATUS_OK;
}

cudaError_t cudaUserObjectCreate(cudaUserObject_t *object, void *data, cudaHostFn_t destructor,
                                 unsigned count, unsigned flags) {
    return GRAPH_CALL(object && destructor && is_count(count) &&
                          flags == cudaUserObjectNoDestructorSync,
                      create_object(object, data, destructor, count));
}

static Status change_own_references(UserObject *object, int64_t change) {
    if (!object || (int64_t)object->own_references + change < 0)
        return STATUS_INVALID_VALUE;
    object->own_references += (uint64_t)change;
    user_object_review(object);
    return STATUS_OK;
}

cudaError_t cudaUserObjectRetain(cudaUserObject_t object, unsigned count) {
    return GRAPH_CALL(is_count(count), change_own_references(user_object_find(object), count));
}

cudaError_t cudaUserObjectRelease(cudaUserObject_t object, unsigned count) {
    return GRAPH_CALL(is_count(count),
                      change_own_references(user_object_find(object), -(int64_t)count));
}

static Status retain(Graph *graph, UserObject *object, unsigned count, bool moves) {
    if (!graph || !object)
        return STATUS_INVALID_VALUE;
    graph_retain_object(graph, object, count);
    // CUDA does not count what the program owns, so to move more than that is no error.
    if (moves)
        object->own_references -= count < object->own_references ? count : object->own_references;
    return STATUS_OK;
}

cudaError_t cudaGraphRetainUserObject(cudaGraph_t graph, cudaUserObject_t object, unsigned count,
                                      unsigned flags) {
    return GRAPH_CALL(is_count(count) && flags_are_within(flags, cudaGraphUserObjectMove),
                      retain(graph_find(graph), user_object_find(object), count, flags));
}

static Status release(Graph *graph, UserObject *object, unsigned count) {
    return graph && graph_release_object(graph, object, count) ? STATUS_OK : STATUS_INVALID_VALUE;
}

cudaError_t cudaGraphReleaseUserObject(cudaGraph_t graph, cudaUserObject_t object, unsigned count) {
    return GRAPH_CALL(is_count(count), release(graph_find(graph), user_object_find(object), count));
}

// ---- The footprint of graphs' memory ----

// On success the caller holds the lock.
static cudaError_t footprint_enter(int device, bool valid, GraphFootprint **footprint) {
    cudaError_t error = api_check_device(device, valid) ?: graph_api_enter(true);
    *footprint = error ? NULL : &device_at((unsigned)device)->graph_footprint;
    return api_return(error);
}

static size_t *footprint_count(GraphFootprint *footprint, enum cudaGraphMemAttributeType attr) {
    return attr == cudaGraphMemAttrUsedMemHigh       ? &footprint->used_high
           : attr == cudaGraphMemAttrReservedMemHigh ? &footprint->reserved_high
                                                     : &footprint->held;
}

cudaError_t cudaDeviceGetGraphMemAttribute(int device, enum cudaGraphMemAttributeType attr,
                                           void *value) {
    GraphFootprint *footprint;
    cudaError_t error = footprint_enter(
        device, value && (unsigned)attr <= cudaGraphMemAttrReservedMemHigh, &footprint);
    if (error)
        return error;
    *(uint64_t *)value = *footprint_count(footprint, attr);
    return graph_api_leave(cudaSuccess);
}

cudaError_t cudaDeviceSetGraphMemAttribute(int device, enum cudaGraphMemAttributeType attr,
                                           void *value) {
    GraphFootprint *footprint;
    bool is_mark = attr == cudaGraphMemAttrUsedMemHigh || attr == cudaGraphMemAttrReservedMemHigh;
    cudaError_t error =
        footprint_enter(device, is_mark && value && !*(uint64_t *)value, &footprint);
    if (error)
        return error;
    *footprint_count(footprint, attr) = 0;
    return graph_api_leave(cudaSuccess);
}

cudaError_t cudaDeviceGraphMemTrim(int device) {
    GraphFootprint *footprint;
    cudaError_t error = footprint_enter(device, true, &footprint);
    if (error)
        return error;
    footprint->held = footprint->outstanding;
    return graph_api_leave(cudaSuccess);
}
