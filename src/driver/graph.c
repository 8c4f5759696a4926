// Graphs and stream capture. Handles, and most structs, are the runtime API's own.
#include "driver/context.h"
#include "driver/each.h"
#include "driver/transfer.h"

typedef struct cudaGraphNodeParams Params;

// ---- Calls that differ only in name ----

#define SAME_AS(name, suffix, ...)                              \
    Outcome on_cu##name##suffix(EACH(PARAMETER, __VA_ARGS__)) { \
        return runtime.cuda##name(EACH(ARGUMENT, __VA_ARGS__)); \
    }

// clang-format off
SAME_AS(DeviceGraphMemTrim, , CUdevice)
SAME_AS(GraphAddChildGraphNode, , CUgraphNode *, CUgraph, const CUgraphNode *, size_t, CUgraph)
SAME_AS(GraphAddEmptyNode, , CUgraphNode *, CUgraph, const CUgraphNode *, size_t)
SAME_AS(GraphAddEventRecordNode, , CUgraphNode *, CUgraph, const CUgraphNode *, size_t, CUevent)
SAME_AS(GraphAddEventWaitNode, , CUgraphNode *, CUgraph, const CUgraphNode *, size_t, CUevent)
SAME_AS(GraphChildGraphNodeGetGraph, , CUgraphNode, CUgraph *)
SAME_AS(GraphClone, , CUgraph *, CUgraph)
SAME_AS(GraphCreate, , CUgraph *, unsigned)
SAME_AS(GraphDebugDotPrint, , CUgraph, const char *, unsigned)
SAME_AS(GraphDestroy, , CUgraph)
SAME_AS(GraphDestroyNode, , CUgraphNode)
SAME_AS(GraphEventRecordNodeGetEvent, , CUgraphNode, CUevent *)
SAME_AS(GraphEventRecordNodeSetEvent, , CUgraphNode, CUevent)
SAME_AS(GraphEventWaitNodeGetEvent, , CUgraphNode, CUevent *)
SAME_AS(GraphEventWaitNodeSetEvent, , CUgraphNode, CUevent)
SAME_AS(GraphExecChildGraphNodeSetParams, , CUgraphExec, CUgraphNode, CUgraph)
SAME_AS(GraphExecDestroy, , CUgraphExec)
SAME_AS(GraphExecEventRecordNodeSetEvent, , CUgraphExec, CUgraphNode, CUevent)
SAME_AS(GraphExecEventWaitNodeSetEvent, , CUgraphExec, CUgraphNode, CUevent)
SAME_AS(GraphGetNodes, , CUgraph, CUgraphNode *, size_t *)
SAME_AS(GraphGetRootNodes, , CUgraph, CUgraphNode *, size_t *)
SAME_AS(GraphInstantiateWithFlags, , CUgraphExec *, CUgraph, unsigned long long)
SAME_AS(GraphKernelNodeCopyAttributes, , CUgraphNode, CUgraphNode)
SAME_AS(GraphLaunch, , CUgraphExec, CUstream)
SAME_AS(GraphMemFreeNodeGetParams, , CUgraphNode, CUdeviceptr *)
SAME_AS(GraphNodeFindInClone, , CUgraphNode *, CUgraphNode, CUgraph)
SAME_AS(GraphNodeGetEnabled, , CUgraphExec, CUgraphNode, unsigned *)
SAME_AS(GraphNodeSetEnabled, , CUgraphExec, CUgraphNode, unsigned)
SAME_AS(GraphReleaseUserObject, , CUgraph, CUuserObject, unsigned)
SAME_AS(GraphRetainUserObject, , CUgraph, CUuserObject, unsigned, unsigned)
SAME_AS(GraphUpload, , CUgraphExec, CUstream)
SAME_AS(StreamEndCapture, , CUstream, CUgraph *)
SAME_AS(UserObjectCreate, , CUuserObject *, void *, CUhostFn, unsigned, unsigned)
SAME_AS(UserObjectRelease, , CUuserObject, unsigned)
SAME_AS(UserObjectRetain, , CUuserObject, unsigned)
// clang-format on

// ---- Those that differ in the names of their types too ----

// The runtime's function, for arguments of the same layouts under the driver's names.
#define LIKE(name, suffix, arguments, ...)     \
    Outcome on_cu##name##suffix(__VA_ARGS__) { \
        return runtime.cuda##name arguments;   \
    }

// clang-format off
LIKE(DeviceGetGraphMemAttribute, , (device, (unsigned)name, value),
     CUdevice device, CUgraphMem_attribute name, void *value)
LIKE(DeviceSetGraphMemAttribute, , (device, (unsigned)name, value),
     CUdevice device, CUgraphMem_attribute name, void *value)
LIKE(GraphAddDependencies, , (graph, from, to, NULL, count),
     CUgraph graph, const CUgraphNode *from, const CUgraphNode *to, size_t count)
LIKE(GraphAddDependencies, _v2, (graph, from, to, (const void *)data, count), CUgraph graph,
     const CUgraphNode *from, const CUgraphNode *to, const CUgraphEdgeData *data, size_t count)
LIKE(GraphRemoveDependencies, , (graph, from, to, NULL, count),
     CUgraph graph, const CUgraphNode *from, const CUgraphNode *to, size_t count)
LIKE(GraphRemoveDependencies, _v2, (graph, from, to, (const void *)data, count), CUgraph graph,
     const CUgraphNode *from, const CUgraphNode *to, const CUgraphEdgeData *data, size_t count)
LIKE(GraphGetEdges, , (graph, from, to, NULL, count),
     CUgraph graph, CUgraphNode *from, CUgraphNode *to, size_t *count)
LIKE(GraphGetEdges, _v2, (graph, from, to, (void *)data, count),
     CUgraph graph, CUgraphNode *from, CUgraphNode *to, CUgraphEdgeData *data, size_t *count)
LIKE(GraphNodeGetDependencies, , (node, nodes, NULL, count),
     CUgraphNode node, CUgraphNode *nodes, size_t *count)
LIKE(GraphNodeGetDependencies, _v2, (node, nodes, (void *)data, count),
     CUgraphNode node, CUgraphNode *nodes, CUgraphEdgeData *data, size_t *count)
LIKE(GraphNodeGetDependentNodes, , (node, nodes, NULL, count),
     CUgraphNode node, CUgraphNode *nodes, size_t *count)
LIKE(GraphNodeGetDependentNodes, _v2, (node, nodes, (void *)data, count),
     CUgraphNode node, CUgraphNode *nodes, CUgraphEdgeData *data, size_t *count)
LIKE(GraphNodeGetType, , (node, (void *)type), CUgraphNode node, CUgraphNodeType *type)

LIKE(GraphAddHostNode, , (node, graph, after, count, (const void *)given), CUgraphNode *node,
     CUgraph graph, const CUgraphNode *after, size_t count, const CUDA_HOST_NODE_PARAMS *given)
LIKE(GraphHostNodeGetParams, , (node, (void *)result),
     CUgraphNode node, CUDA_HOST_NODE_PARAMS *result)
LIKE(GraphHostNodeSetParams, , (node, (const void *)given),
     CUgraphNode node, const CUDA_HOST_NODE_PARAMS *given)
LIKE(GraphExecHostNodeSetParams, , (exec, node, (const void *)given),
     CUgraphExec exec, CUgraphNode node, const CUDA_HOST_NODE_PARAMS *given)
LIKE(GraphAddKernelNode, , (node, graph, after, count, (const void *)given), CUgraphNode *node,
     CUgraph graph, const CUgraphNode *after, size_t count, const CUDA_KERNEL_NODE_PARAMS_v1 *given)
LIKE(GraphKernelNodeGetParams, , (node, (void *)result),
     CUgraphNode node, CUDA_KERNEL_NODE_PARAMS_v1 *result)
LIKE(GraphKernelNodeSetParams, , (node, (const void *)given),
     CUgraphNode node, const CUDA_KERNEL_NODE_PARAMS_v1 *given)
LIKE(GraphExecKernelNodeSetParams, , (exec, node, (const void *)given),
     CUgraphExec exec, CUgraphNode node, const CUDA_KERNEL_NODE_PARAMS_v1 *given)
LIKE(GraphKernelNodeGetAttribute, , (node, (unsigned)name, (void *)value),
     CUgraphNode node, CUkernelNodeAttrID name, CUkernelNodeAttrValue *value)
LIKE(GraphKernelNodeSetAttribute, , (node, (unsigned)name, (const void *)value),
     CUgraphNode node, CUkernelNodeAttrID name, const CUkernelNodeAttrValue *value)
LIKE(GraphMemsetNodeGetParams, , (node, (void *)result),
     CUgraphNode node, CUDA_MEMSET_NODE_PARAMS *result)
LIKE(GraphMemsetNodeSetParams, , (node, (const void *)given),
     CUgraphNode node, const CUDA_MEMSET_NODE_PARAMS *given)
LIKE(GraphAddMemAllocNode, , (node, graph, after, count, (void *)given), CUgraphNode *node,
     CUgraph graph, const CUgraphNode *after, size_t count, CUDA_MEM_ALLOC_NODE_PARAMS *given)
LIKE(GraphMemAllocNodeGetParams, , (node, (void *)result),
     CUgraphNode node, CUDA_MEM_ALLOC_NODE_PARAMS *result)
LIKE(GraphAddMemFreeNode, , (node, graph, after, count, as_pointer(address)),
     CUgraphNode *node, CUgraph graph, const CUgraphNode *after, size_t count, CUdeviceptr address)

LIKE(GraphExecGetFlags, , (exec, (void *)flags), CUgraphExec exec, cuuint64_t *flags)
LIKE(GraphExecUpdate, _v2, (exec, graph, (void *)result),
     CUgraphExec exec, CUgraph graph, CUgraphExecUpdateResultInfo *result)

LIKE(StreamBeginCapture, , (stream, cudaStreamCaptureModeGlobal), CUstream stream)
LIKE(StreamBeginCapture, _v2, (stream, (unsigned)mode), CUstream stream, CUstreamCaptureMode mode)
LIKE(StreamBeginCaptureToGraph, , (stream, graph, after, (const void *)data, count, (unsigned)mode),
     CUstream stream, CUgraph graph, const CUgraphNode *after, const CUgraphEdgeData *data,
     size_t count, CUstreamCaptureMode mode)
LIKE(StreamIsCapturing, , (stream, (void *)status), CUstream stream, CUstreamCaptureStatus *status)
LIKE(StreamGetCaptureInfo, , (stream, (void *)status, (void *)id, NULL, NULL, NULL, NULL),
     CUstream stream, CUstreamCaptureStatus *status, cuuint64_t *id)
LIKE(StreamGetCaptureInfo, _v2, (stream, (void *)status, (void *)id, graph, after, NULL, count),
     CUstream stream, CUstreamCaptureStatus *status, cuuint64_t *id, CUgraph *graph,
     const CUgraphNode **after, size_t *count)
LIKE(StreamGetCaptureInfo, _v3,
     (stream, (void *)status, (void *)id, graph, after, (const cudaGraphEdgeData **)data, count),
     CUstream stream, CUstreamCaptureStatus *status, cuuint64_t *id, CUgraph *graph,
     const CUgraphNode **after, const CUgraphEdgeData **data, size_t *count)
LIKE(StreamUpdateCaptureDependencies, , (stream, after, NULL, count, flags),
     CUstream stream, CUgraphNode *after, size_t count, unsigned flags)
LIKE(StreamUpdateCaptureDependencies, _v2, (stream, after, (const void *)data, count, flags),
     CUstream stream, CUgraphNode *after, const CUgraphEdgeData *data, size_t count, unsigned flags)
// clang-format on

// ---- Parameters that differ ----

// The node belongs to the device of the context that is given, or else of the current one.
static Outcome convert(const CUgraphNodeParams *given, Params *params, CUdevice *device) {
    if (!given)
        return CUDA_ERROR_INVALID_VALUE;
    memcpy(params, given, sizeof *params);
    CUcontext context = NULL;
    Outcome outcome = CUDA_SUCCESS;
    switch (given->type) {
    case CU_GRAPH_NODE_TYPE_KERNEL:
        params->kernel.func = (void *)given->kernel.func ?: (void *)given->kernel.kern;
        context = given->kernel.func ? NULL : given->kernel.ctx;
        break;
    case CU_GRAPH_NODE_TYPE_MEMCPY:
        params->memcpy = (struct cudaMemcpyNodeParams){.flags = given->memcpy.flags};
        outcome = copy_to_runtime(&given->memcpy.copyParams, &params->memcpy.copyParams);
        context = given->memcpy.copyCtx;
        break;
    case CU_GRAPH_NODE_TYPE_MEMSET:
        context = given->memset.ctx;
        break;
    case CU_GRAPH_NODE_TYPE_CONDITIONAL:
        context = given->conditional.ctx;
        break;
    case CU_GRAPH_NODE_TYPE_BATCH_MEM_OP:
        call_refuse("stream memory operations (a graph's node)");
    default:
        break;
    }
    *device = (CUdevice)runtime.device_current()->number;
    return outcome || !context ? outcome : on_cuCtxGetDevice_v2(device, context);
}

Outcome on_cuGraphAddNode_v2(CUgraphNode *node, CUgraph graph, const CUgraphNode *after,
                             const CUgraphEdgeData *data, size_t count, CUgraphNodeParams *given) {
    Params params;
    CUdevice device = 0;
    Outcome outcome =
        convert(given, &params, &device)
            ?: ON_DEVICE(device, runtime.cudaGraphAddNode(node, graph, after, (const void *)data,
                                                          count, &params));
    if (!outcome && given->type == CU_GRAPH_NODE_TYPE_MEM_ALLOC)
        given->alloc.dptr = (uintptr_t)params.alloc.dptr;
    if (!outcome && given->type == CU_GRAPH_NODE_TYPE_CONDITIONAL)
        given->conditional.phGraph_out = params.conditional.phGraph_out;
    return outcome;
}

Outcome on_cuGraphAddNode(CUgraphNode *node, CUgraph graph, const CUgraphNode *after, size_t count,
                          CUgraphNodeParams *given) {
    return on_cuGraphAddNode_v2(node, graph, after, NULL, count, given);
}

Outcome on_cuGraphNodeSetParams(CUgraphNode node, CUgraphNodeParams *given) {
    Params params;
    CUdevice device = 0;
    return convert(given, &params, &device)
               ?: ON_DEVICE(device, runtime.cudaGraphNodeSetParams(node, &params));
}

Outcome on_cuGraphExecNodeSetParams(CUgraphExec exec, CUgraphNode node, CUgraphNodeParams *given) {
    Params params;
    CUdevice device = 0;
    return convert(given, &params, &device)
               ?: ON_DEVICE(device, runtime.cudaGraphExecNodeSetParams(exec, node, &params));
}

static CUgraphNodeParams *spell(CUgraphNodeParams *params, void *member, const void *given,
                                size_t size) {
    if (given)
        memcpy(member, given, size);
    return given ? params : NULL;
}

// A CUgraphNodeParams of that type, or null.
#define SPELL(kind, member, ...)                                                   \
    (params = (CUgraphNodeParams){.type = CU_GRAPH_NODE_TYPE_##kind, __VA_ARGS__}, \
     spell(&params, &params.member, given, sizeof *given))

Outcome on_cuGraphAddKernelNode_v2(CUgraphNode *node, CUgraph graph, const CUgraphNode *after,
                                   size_t count, const CUDA_KERNEL_NODE_PARAMS *given) {
    CUgraphNodeParams params;
    return on_cuGraphAddNode(node, graph, after, count, SPELL(KERNEL, kernel, ));
}

Outcome on_cuGraphKernelNodeSetParams_v2(CUgraphNode node, const CUDA_KERNEL_NODE_PARAMS *given) {
    CUgraphNodeParams params;
    return on_cuGraphNodeSetParams(node, SPELL(KERNEL, kernel, ));
}

Outcome on_cuGraphExecKernelNodeSetParams_v2(CUgraphExec exec, CUgraphNode node,
                                             const CUDA_KERNEL_NODE_PARAMS *given) {
    CUgraphNodeParams params;
    return on_cuGraphExecNodeSetParams(exec, node, SPELL(KERNEL, kernel, ));
}

Outcome on_cuGraphKernelNodeGetParams_v2(CUgraphNode node, CUDA_KERNEL_NODE_PARAMS *result) {
    Outcome outcome = runtime.cudaGraphKernelNodeGetParams(node, (void *)result);
    if (outcome)
        return outcome;
    result->kern = (CUkernel)result->func;
    return on_cuCtxGetCurrent(&result->ctx);
}

Outcome on_cuGraphAddMemcpyNode(CUgraphNode *node, CUgraph graph, const CUgraphNode *after,
                                size_t count, const CUDA_MEMCPY3D *given, CUcontext context) {
    CUgraphNodeParams params;
    return on_cuGraphAddNode(node, graph, after, count,
                             SPELL(MEMCPY, memcpy.copyParams, .memcpy.copyCtx = context));
}

Outcome on_cuGraphMemcpyNodeSetParams(CUgraphNode node, const CUDA_MEMCPY3D *given) {
    CUgraphNodeParams params;
    return on_cuGraphNodeSetParams(node, SPELL(MEMCPY, memcpy.copyParams, ));
}

Outcome on_cuGraphExecMemcpyNodeSetParams(CUgraphExec exec, CUgraphNode node,
                                          const CUDA_MEMCPY3D *given, CUcontext context) {
    CUgraphNodeParams params;
    return on_cuGraphExecNodeSetParams(exec, node,
                                       SPELL(MEMCPY, memcpy.copyParams, .memcpy.copyCtx = context));
}

Outcome on_cuGraphMemcpyNodeGetParams(CUgraphNode node, CUDA_MEMCPY3D *result) {
    struct cudaMemcpy3DParms copy;
    return runtime.cudaGraphMemcpyNodeGetParams(node, &copy)
               ?: ANSWER(result, copy_from_runtime(&copy));
}

Outcome on_cuGraphAddMemsetNode(CUgraphNode *node, CUgraph graph, const CUgraphNode *after,
                                size_t count, const CUDA_MEMSET_NODE_PARAMS *given,
                                CUcontext context) {
    CUgraphNodeParams params;
    return on_cuGraphAddNode(node, graph, after, count,
                             SPELL(MEMSET, memset, .memset.ctx = context));
}

Outcome on_cuGraphExecMemsetNodeSetParams(CUgraphExec exec, CUgraphNode node,
                                          const CUDA_MEMSET_NODE_PARAMS *given, CUcontext context) {
    CUgraphNodeParams params;
    return on_cuGraphExecNodeSetParams(exec, node, SPELL(MEMSET, memset, .memset.ctx = context));
}

Outcome on_cuGraphConditionalHandleCreate(CUgraphConditionalHandle *handle, CUgraph graph,
                                          CUcontext context, unsigned value, unsigned flags) {
    CUdevice device = 0;
    return on_cuCtxGetDevice_v2(&device, context)
               ?: ON_DEVICE(device, runtime.cudaGraphConditionalHandleCreate((void *)handle, graph,
                                                                             value, flags));
}

// ---- Executable graphs ----

Outcome on_cuGraphInstantiateWithParams(CUgraphExec *exec, CUgraph graph,
                                        CUDA_GRAPH_INSTANTIATE_PARAMS *given) {
    if (!given)
        return CUDA_ERROR_INVALID_VALUE;
    cudaGraphInstantiateParams params = {given->flags,
                                         .uploadStream = call_name_stream(given->hUploadStream)};
    Outcome outcome = runtime.cudaGraphInstantiateWithParams(exec, graph, &params);
    given->hErrNode_out = params.errNode_out;
    given->result_out = (CUgraphInstantiateResult)params.result_out;
    return outcome;
}

Outcome on_cuGraphInstantiate_v2(CUgraphExec *exec, CUgraph graph, CUgraphNode *culprit, char *log,
                                 size_t log_size) {
    CUDA_GRAPH_INSTANTIATE_PARAMS params = {0};
    Outcome outcome = on_cuGraphInstantiateWithParams(exec, graph, &params);
    if (culprit)
        *culprit = params.hErrNode_out;
    if (log && log_size)
        *log = '\0';
    return outcome;
}

Outcome on_cuGraphExecUpdate(CUgraphExec exec, CUgraph graph, CUgraphNode *culprit,
                             CUgraphExecUpdateResult *result) {
    CUgraphExecUpdateResultInfo info = {.result = CU_GRAPH_EXEC_UPDATE_ERROR};
    Outcome outcome = on_cuGraphExecUpdate_v2(exec, graph, &info);
    if (culprit)
        *culprit = info.errorNode;
    if (result)
        *result = info.result;
    return outcome;
}
