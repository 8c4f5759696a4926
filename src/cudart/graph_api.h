// What the runtime API's files for graphs share.
#ifndef CUSIM_CUDART_GRAPH_API_H
#define CUSIM_CUDART_GRAPH_API_H

#include "cudart/api.h"
#include "sim/host/graph_exec.h"

// Most calls are one expression that needs the lock of task.h.
#define GRAPH_CALL(arguments_are_valid, expression) \
    api_return(graph_api_enter(arguments_are_valid) ?: graph_api_leave(expression))

static inline unsigned graph_api_enter(bool arguments_are_valid) {
    return api_check(arguments_are_valid) ?: (cudaError_t)tasks_enter();
}

static inline unsigned graph_api_leave(unsigned result) {
    tasks_leave();
    return result;
}

// An Operation's details: how the program described it, or would have. A library's work has none.
typedef struct NodeDetails {
    struct cudaGraphNodeParams given; // with pointers only into the operation
    bool to_device, from_device;      // of a copy or a memset
    unsigned attribute_count;
    cudaLaunchAttribute attributes[]; // then a kernel's pointers to arguments, or access rights
} NodeDetails;

bool attribute_is_for_nodes(cudaLaunchAttributeID id);

// Zero if the kernel has none of that name.
cudaLaunchAttributeValue details_attribute(const NodeDetails *details, cudaLaunchAttributeID id);

// Checks the parameters, and gives the caller a reference. It holds no lock meanwhile. A kernel
// keeps the attributes of `old`, and gains `attribute`; either may be null.
cudaError_t operation_from_params(const struct cudaGraphNodeParams *params, const NodeDetails *old,
                                  const cudaLaunchAttribute *attribute, const void *caller,
                                  Operation **operation);

// False once the code that held its kernel has been unloaded.
bool graph_kernel_is_loaded(const Operation *operation);

// cudaGraphInstantiateWithParams, without the upload.
cudaError_t graph_instantiate(cudaGraphExec_t *exec, cudaGraph_t graph,
                              cudaGraphInstantiateParams *params);

// These need the lock, and are of graph_update.c.
// Why an executable graph's node cannot go from one operation to another, or success.
enum cudaGraphExecUpdateResult graph_judge_change(const Operation *old, const Operation *changed);
cudaError_t graph_update_child(Node *node, Graph *child);

#endif
