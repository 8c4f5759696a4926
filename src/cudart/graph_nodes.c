// Adding nodes, and reading and changing their parameters. Each type's own calls are spellings of
// the three that take a cudaGraphNodeParams.
#include "cudart/graph_api.h"
#include "cudart/symbol.h"

typedef struct cudaGraphNodeParams Params;

// ---- Adding ----

static bool is_within(const Graph *graph, const Graph *outer) {
    return graph == outer || (graph->owner && is_within(graph->owner->graph, outer));
}

static Status check_child(const Graph *graph, struct cudaChildGraphNodeParams params) {
    const Graph *child = graph_find(params.graph);
    bool moves = params.ownership == cudaGraphChildGraphOwnershipMove;
    if (!child || (unsigned)params.ownership > cudaGraphChildGraphOwnershipMove ||
        (moves && (child->owner || child->is_being_captured || is_within(graph, child))))
        return STATUS_INVALID_VALUE;
    unsigned types = graph_types(child);
    if (types & (moves ? 1u << NODE_CONDITIONAL : UNIQUE_NODES))
        return STATUS_NOT_SUPPORTED;
    return graph_admits(graph, types);
}

static Graph *take_child(struct cudaChildGraphNodeParams params) {
    Graph *child = graph_find(params.graph);
    return params.ownership == cudaGraphChildGraphOwnershipMove ? child : graph_clone(child, false);
}

static void add_bodies(Node *node, struct cudaConditionalNodeParams *params) {
    params->phGraph_out = node->inner_handles =
        (GraphHandle *)report_unless_allocated(calloc(params->size, sizeof(GraphHandle)));
    for (unsigned i = 0; i < params->size; i++) {
        Graph *body = graph_create();
        node_add_inner(node, body);
        node->inner_handles[i] = handle_of(&body->handle);
    }
}

static Status attach(cudaGraphNode_t *handle, Graph *graph, Dependencies dependencies,
                     Params *params, Operation *operation) {
    if (!graph)
        return STATUS_INVALID_VALUE;
    Graph *child = NULL;
    if (operation->type == NODE_CHILD) {
        Status status = check_child(graph, params->graph);
        if (status != STATUS_OK)
            return status;
        child = take_child(params->graph); // first, since it may be a clone of this very graph
    }
    Node *node;
    Status status = graph_add_node(graph, dependencies, operation, &node);
    if (status != STATUS_OK) {
        if (child && child != graph_find(params->graph.graph))
            graph_destroy(child);
        return status;
    }
    if (child)
        node_add_inner(node, child);
    if (operation->type == NODE_CONDITIONAL)
        add_bodies(node, &params->conditional);
    if (operation->type == NODE_ALLOCATE)
        params->alloc.dptr = operation->memory->base;
    *handle = handle_of(&node->handle);
    return STATUS_OK;
}

static cudaError_t add(cudaGraphNode_t *node, cudaGraph_t graph, Dependencies dependencies,
                       Params *params, const void *caller) {
    Operation *operation;
    cudaError_t error =
        api_check(node && params) ?: operation_from_params(params, NULL, NULL, caller, &operation);
    if (error)
        return api_return(error);
    error = GRAPH_CALL(true, attach(node, graph_find(graph), dependencies, params, operation));
    operation_drop(operation);
    return error;
}

cudaError_t cudaGraphAddNode(cudaGraphNode_t *node, cudaGraph_t graph, const cudaGraphNode_t *after,
                             const cudaGraphEdgeData *data, size_t count, Params *params) {
    return add(node, graph, (Dependencies){after, data, count}, params, CALLER);
}

// ---- Changing ----

// A node of a graph, or its copy in an executable graph.
typedef struct Target {
    cudaGraphNode_t node;
    cudaGraphExec_t exec;
    bool is_in_exec;
} Target;

static Node *target_find(Target target, bool to_edit) {
    Node *node = graph_find_node(target.node);
    if (!node || !target.is_in_exec)
        return node;
    GraphExec *exec = graph_exec_find(target.exec);
    return exec ? graph_find_copy(to_edit ? graph_exec_edit(exec) : exec->graph, node) : NULL;
}

static Status hold(Target target, enum cudaGraphNodeType type, Operation **operation) {
    const Node *node = target_find(target, false);
    if (!node || node->operation->type != (NodeType)type)
        return STATUS_INVALID_VALUE;
    *operation = operation_share(node->operation);
    return STATUS_OK;
}

static bool is_one_row(const Operation *copy) {
    struct cudaExtent extent = ((const NodeDetails *)copy->details)->given.memcpy.copyParams.extent;
    return extent.height == 1 && extent.depth == 1;
}

static Status replace_child(Node *node, struct cudaChildGraphNodeParams params) {
    Status status = node->inner.items[0]->has_memory_nodes ? STATUS_NOT_SUPPORTED
                                                           : check_child(node->graph, params);
    if (status != STATUS_OK)
        return status;
    Graph *child = take_child(params);
    graph_destroy(node->inner.items[--node->inner.count]);
    node_add_inner(node, child);
    return STATUS_OK;
}

static unsigned replace(Target target, const Params *params, Operation *operation) {
    Node *node = target_find(target, true);
    if (!node)
        return cudaErrorInvalidValue;
    if (operation->type == NODE_CHILD)
        return target.is_in_exec ? graph_update_child(node, graph_find(params->graph.graph))
                                 : (cudaError_t)replace_child(node, params->graph);
    if (target.is_in_exec &&
        (graph_judge_change(node->operation, operation) ||
         (operation->type == NODE_COPY && !(is_one_row(node->operation) && is_one_row(operation)))))
        return cudaErrorInvalidValue;
    operation->how = "given its parameters";
    node_set_operation(node, operation);
    return cudaSuccess;
}

static cudaError_t rebuild(Target target, const Params *params, const Operation *old,
                           const cudaLaunchAttribute *attribute, const void *caller) {
    if (1u << old->type & UNIQUE_NODES)
        return cudaErrorNotSupported;
    Operation *operation;
    cudaError_t error = operation_from_params(params, old->details, attribute, caller, &operation);
    if (error)
        return error;
    error = GRAPH_CALL(true, replace(target, params, operation));
    operation_drop(operation);
    return error;
}

static cudaError_t change(Target target, const Params *params, const void *caller) {
    Operation *old = NULL;
    cudaError_t error = GRAPH_CALL(params, hold(target, params->type, &old));
    if (error)
        return error;
    error = rebuild(target, params, old, NULL, caller);
    operation_drop(old);
    return api_return(error);
}

cudaError_t cudaGraphNodeSetParams(cudaGraphNode_t node, Params *params) {
    return change((Target){.node = node}, params, CALLER);
}

cudaError_t cudaGraphExecNodeSetParams(cudaGraphExec_t exec, cudaGraphNode_t node, Params *params) {
    return change((Target){node, exec, true}, params, CALLER);
}

// With a null `is_enabled` it sets.
static Status access_enabled(Target target, unsigned *is_enabled, bool enables) {
    Node *node = target_find(target, !is_enabled);
    if (!node || node->operation->type > NODE_FILL)
        return STATUS_INVALID_VALUE;
    if (is_enabled)
        *is_enabled = !node->is_disabled;
    else
        node->is_disabled = !enables;
    return STATUS_OK;
}

cudaError_t cudaGraphNodeSetEnabled(cudaGraphExec_t exec, cudaGraphNode_t node, unsigned enables) {
    return GRAPH_CALL(true, access_enabled((Target){node, exec, true}, NULL, enables));
}

cudaError_t cudaGraphNodeGetEnabled(cudaGraphExec_t exec, cudaGraphNode_t node,
                                    unsigned *is_enabled) {
    return GRAPH_CALL(is_enabled, access_enabled((Target){node, exec, true}, is_enabled, false));
}

// ---- Reading ----

static cudaError_t read_params(const Node *node, Params *params) {
    if (!node || node->operation->type != (NodeType)params->type)
        return cudaErrorInvalidValue;
    const Operation *operation = node->operation;
    if (operation->details)
        *params = ((const NodeDetails *)operation->details)->given;
    else if (operation->type == NODE_CHILD)
        params->graph.graph = handle_of(&node->inner.items[0]->handle);
    else if (operation->event)
        params->eventWait.event = (cudaEvent_t)operation->event;
    else
        return operation->type == NODE_KERNEL ? cudaErrorInvalidDeviceFunction
                                              : cudaErrorNotSupported;
    return cudaSuccess;
}

static cudaError_t get_params(cudaGraphNode_t node, Params *params) {
    return GRAPH_CALL(true, read_params(graph_find_node(node), params));
}

// ---- A kernel's attributes ----

cudaError_t cudaGraphKernelNodeGetAttribute(cudaGraphNode_t node, cudaKernelNodeAttrID id,
                                            cudaKernelNodeAttrValue *value) {
    Operation *operation = NULL;
    cudaError_t error =
        GRAPH_CALL(value && attribute_is_for_nodes(id),
                   hold((Target){.node = node}, cudaGraphNodeTypeKernel, &operation));
    if (!error) {
        *value = details_attribute(operation->details, id);
        operation_drop(operation);
    }
    return error;
}

// It gets the attributes of `source`, and then `attribute`, if that is not null.
static cudaError_t change_attributes(cudaGraphNode_t node, cudaGraphNode_t source,
                                     const cudaLaunchAttribute *attribute, const void *caller) {
    Operation *own = NULL, *other = NULL;
    Target target = {.node = node};
    cudaError_t error =
        GRAPH_CALL(true, hold(target, cudaGraphNodeTypeKernel, &own)
                             ?: hold((Target){.node = source}, cudaGraphNodeTypeKernel, &other));
    if (!error && !own->details)
        error = cudaErrorInvalidDeviceFunction;
    if (!error) {
        ContextId before = device_visit(own->device->number);
        error =
            rebuild(target, &((const NodeDetails *)own->details)->given, other, attribute, caller);
        *device_thread_context() = before;
    }
    operation_drop(own);
    operation_drop(other);
    return api_return(error);
}

cudaError_t cudaGraphKernelNodeSetAttribute(cudaGraphNode_t node, cudaKernelNodeAttrID id,
                                            const cudaKernelNodeAttrValue *value) {
    if (!value || !attribute_is_for_nodes(id))
        return api_return(cudaErrorInvalidValue);
    return change_attributes(node, node, &(cudaLaunchAttribute){id, .val = *value}, CALLER);
}

cudaError_t cudaGraphKernelNodeCopyAttributes(cudaGraphNode_t to, cudaGraphNode_t from) {
    return change_attributes(to, from, NULL, CALLER);
}

// ---- Each type's own calls ----

// Each of these fills in the parameters, which start zeroed.

static cudaError_t spell(Params *params, enum cudaGraphNodeType type, void *member,
                         const void *given, size_t size) {
    params->type = type;
    if (given)
        memcpy(member, given, size);
    return given ? cudaSuccess : cudaErrorInvalidValue;
}

#define SPELL(type, member, given)                                                         \
    spell(&params, cudaGraphNodeType##type, (void *)&params.member, (const void *)(given), \
          sizeof(__typeof__(*(given))))

static cudaError_t spell_row(Params *params, void *to, const void *from, size_t size,
                             enum cudaMemcpyKind kind) {
    params->type = cudaGraphNodeTypeMemcpy;
    params->memcpy.copyParams = (struct cudaMemcpy3DParms){.srcPtr = {(void *)from, size, size, 1},
                                                           .dstPtr = {to, size, size, 1},
                                                           .extent = {size, 1, 1},
                                                           .kind = kind};
    return cudaSuccess;
}

static cudaError_t spell_to_symbol(Params *params, const void *symbol, const void *from,
                                   size_t size, size_t offset, enum cudaMemcpyKind kind) {
    void *to = NULL;
    return symbol_locate(symbol, size, offset, kind, cudaMemcpyHostToDevice, &to)
               ?: spell_row(params, to, from, size, kind);
}

static cudaError_t spell_from_symbol(Params *params, void *to, const void *symbol, size_t size,
                                     size_t offset, enum cudaMemcpyKind kind) {
    void *from = NULL;
    return symbol_locate(symbol, size, offset, kind, cudaMemcpyDeviceToHost, &from)
               ?: spell_row(params, to, from, size, kind);
}

#define ADDER(name, spelling, ...)                                                            \
    cudaError_t cudaGraphAdd##name(cudaGraphNode_t *node, cudaGraph_t graph,                  \
                                   const cudaGraphNode_t *after, size_t count, __VA_ARGS__) { \
        Params params = {0};                                                                  \
        return api_return(spelling)                                                           \
                   ?: add(node, graph, (Dependencies){after, NULL, count}, &params, CALLER);  \
    }
#define SETTER(name, spelling, ...)                                                     \
    cudaError_t cudaGraph##name(cudaGraphNode_t node, __VA_ARGS__) {                    \
        Params params = {0};                                                            \
        return api_return(spelling) ?: change((Target){.node = node}, &params, CALLER); \
    }
#define EXEC_SETTER(name, spelling, ...)                                                       \
    cudaError_t cudaGraphExec##name(cudaGraphExec_t exec, cudaGraphNode_t node, __VA_ARGS__) { \
        Params params = {0};                                                                   \
        return api_return(spelling) ?: change((Target){node, exec, true}, &params, CALLER);    \
    }
#define CALLS(adder, setter, ...) \
    ADDER(adder, __VA_ARGS__) SETTER(setter, __VA_ARGS__) EXEC_SETTER(setter, __VA_ARGS__)

#define GETTER(name, type, member, Pointer)                                                    \
    cudaError_t cudaGraph##name(cudaGraphNode_t node, Pointer result) {                        \
        Params params = {cudaGraphNodeType##type, .reserved2 = 0};                             \
        cudaError_t error = api_return(api_check(result)) ?: get_params(node, &params);        \
        if (!error)                                                                            \
            memcpy((void *)result, (void *)&params.member, sizeof(__typeof__(params.member))); \
        return error;                                                                          \
    }

// clang-format off
CALLS(KernelNode, KernelNodeSetParams, SPELL(Kernel, kernel, given),
      const struct cudaKernelNodeParams *given)
CALLS(MemcpyNode, MemcpyNodeSetParams, SPELL(Memcpy, memcpy.copyParams, given),
      const struct cudaMemcpy3DParms *given)
CALLS(MemcpyNode1D, MemcpyNodeSetParams1D, spell_row(&params, to, from, size, kind),
      void *to, const void *from, size_t size, enum cudaMemcpyKind kind)
CALLS(MemcpyNodeToSymbol, MemcpyNodeSetParamsToSymbol,
      spell_to_symbol(&params, symbol, from, size, offset, kind),
      const void *symbol, const void *from, size_t size, size_t offset, enum cudaMemcpyKind kind)
CALLS(MemcpyNodeFromSymbol, MemcpyNodeSetParamsFromSymbol,
      spell_from_symbol(&params, to, symbol, size, offset, kind),
      void *to, const void *symbol, size_t size, size_t offset, enum cudaMemcpyKind kind)
CALLS(MemsetNode, MemsetNodeSetParams, SPELL(Memset, memset, given),
      const struct cudaMemsetParams *given)
CALLS(HostNode, HostNodeSetParams, SPELL(Host, host, given), const struct cudaHostNodeParams *given)
CALLS(EventRecordNode, EventRecordNodeSetEvent, SPELL(EventRecord, eventRecord, &event),
      cudaEvent_t event)
CALLS(EventWaitNode, EventWaitNodeSetEvent, SPELL(WaitEvent, eventWait, &event), cudaEvent_t event)
ADDER(ChildGraphNode, SPELL(Graph, graph, &child), cudaGraph_t child)
EXEC_SETTER(ChildGraphNodeSetParams, SPELL(Graph, graph, &child), cudaGraph_t child)
ADDER(MemFreeNode, SPELL(MemFree, free, &pointer), void *pointer)

GETTER(KernelNodeGetParams, Kernel, kernel, struct cudaKernelNodeParams *)
GETTER(MemcpyNodeGetParams, Memcpy, memcpy.copyParams, struct cudaMemcpy3DParms *)
GETTER(MemsetNodeGetParams, Memset, memset, struct cudaMemsetParams *)
GETTER(HostNodeGetParams, Host, host, struct cudaHostNodeParams *)
GETTER(EventRecordNodeGetEvent, EventRecord, eventRecord, cudaEvent_t *)
GETTER(EventWaitNodeGetEvent, WaitEvent, eventWait, cudaEvent_t *)
GETTER(ChildGraphNodeGetGraph, Graph, graph.graph, cudaGraph_t *)
GETTER(MemAllocNodeGetParams, MemAlloc, alloc, struct cudaMemAllocNodeParams *)
GETTER(MemFreeNodeGetParams, MemFree, free, void *)
// clang-format on

cudaError_t cudaGraphAddEmptyNode(cudaGraphNode_t *node, cudaGraph_t graph,
                                  const cudaGraphNode_t *after, size_t count) {
    return add(node, graph, (Dependencies){after, NULL, count},
               &(Params){.type = cudaGraphNodeTypeEmpty}, CALLER);
}

cudaError_t cudaGraphAddMemAllocNode(cudaGraphNode_t *node, cudaGraph_t graph,
                                     const cudaGraphNode_t *after, size_t count,
                                     struct cudaMemAllocNodeParams *given) {
    Params params = {0};
    cudaError_t error =
        api_return(SPELL(MemAlloc, alloc, given))
            ?: add(node, graph, (Dependencies){after, NULL, count}, &params, CALLER);
    if (!error)
        given->dptr = params.alloc.dptr;
    return error;
}
