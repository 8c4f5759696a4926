// Making and destroying executable graphs. Launching one is in ordered_graphs.c.
#include "cudart/graph_api.h"

static const Node *find_node_outside(const Graph *graph, unsigned types) {
    const Node *found = NULL;
    FOR_EACH_ITEM(node, graph->nodes) {
        if (!(1u << (*node)->operation->type & types))
            return *node;
        FOR_EACH_ITEM(inner, (*node)->inner)
            found = found ?: find_node_outside(*inner, types);
    }
    return found;
}

static bool has_unused_condition(const Graph *graph) {
    FOR_EACH_ITEM(condition, graph->conditions)
        if (!(*condition)->memory->has_node)
            return true;
    FOR_EACH_ITEM(node, graph->nodes)
        FOR_EACH_ITEM(inner, (*node)->inner)
            if (has_unused_condition(*inner))
                return true;
    return false;
}

static cudaError_t refuse(cudaGraphInstantiateParams *params, cudaGraphInstantiateResult why,
                          const Node *node) {
    params->result_out = why;
    params->errNode_out = node ? handle_of(&node->handle) : NULL;
    return cudaErrorInvalidValue;
}

static cudaError_t instantiate(cudaGraphExec_t *handle, Graph *graph,
                               cudaGraphInstantiateParams *params) {
    bool frees = params->flags & cudaGraphInstantiateFlagAutoFreeOnLaunch;
    bool is_for_device = params->flags & cudaGraphInstantiateFlagDeviceLaunch;
    if (!graph || (graph->owner && graph->has_memory_nodes) ||
        (is_for_device && (frees || !graph->nodes.count)))
        return cudaErrorInvalidValue;
    if (graph_exec_find(graph->instance) && graph_types(graph) & UNIQUE_NODES)
        return cudaErrorNotSupported;
    const Node *node = is_for_device ? find_node_outside(graph, DEVICE_NODES) : NULL;
    if (node)
        return refuse(params, cudaGraphInstantiateNodeOperationNotSupported, node);
    if (has_unused_condition(graph))
        return refuse(params, cudaGraphInstantiateConditionalHandleUnused, NULL);
    // A body may use a condition that only the graph around it would allocate.
    if (graph->owner && graph_types(graph) & 1u << NODE_CONDITIONAL)
        return cudaErrorNotSupported;
    GraphExec *exec = graph_exec_create(graph, &node);
    if (!exec)
        return refuse(params, cudaGraphInstantiateInvalidStructure, node);
    exec->flags = params->flags & ~(unsigned long long)cudaGraphInstantiateFlagUpload;
    exec->frees_on_launch = frees;
    graph->instance = *handle = handle_of(&exec->handle);
    params->result_out = cudaGraphInstantiateSuccess;
    return cudaSuccess;
}

cudaError_t graph_instantiate(cudaGraphExec_t *exec, cudaGraph_t graph,
                              cudaGraphInstantiateParams *params) {
    refuse(params, cudaGraphInstantiateError, NULL);
    return GRAPH_CALL(exec && params->flags / 2 < cudaGraphInstantiateFlagUseNodePriority,
                      instantiate(exec, graph_find(graph), params));
}

cudaError_t cudaGraphInstantiateWithFlags(cudaGraphExec_t *exec, cudaGraph_t graph,
                                          unsigned long long flags) {
    return flags & cudaGraphInstantiateFlagUpload
               ? api_return(cudaErrorInvalidValue)
               : graph_instantiate(exec, graph, &(cudaGraphInstantiateParams){.flags = flags});
}

cudaError_t cudaGraphInstantiate(cudaGraphExec_t *exec, cudaGraph_t graph,
                                 unsigned long long flags) {
    return cudaGraphInstantiateWithFlags(exec, graph, flags);
}

static Status read_flags(const GraphExec *exec, unsigned long long *flags) {
    if (exec)
        *flags = exec->flags;
    return exec ? STATUS_OK : STATUS_INVALID_VALUE;
}

cudaError_t cudaGraphExecGetFlags(cudaGraphExec_t exec, unsigned long long *flags) {
    return GRAPH_CALL(flags, read_flags(graph_exec_find(exec), flags));
}

static Status destroy(GraphExec *exec) {
    if (!exec)
        return STATUS_INVALID_VALUE;
    graph_exec_destroy(exec);
    return STATUS_OK;
}

cudaError_t cudaGraphExecDestroy(cudaGraphExec_t exec) {
    return GRAPH_CALL(true, destroy(graph_exec_find(exec)));
}
