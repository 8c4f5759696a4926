/* Part of cuda_runtime_api.h: graphs and stream capture. docs/graphs.md says how they behave. */
#ifndef CUSIM_HOST_GRAPH_CALLS_H
#define CUSIM_HOST_GRAPH_CALLS_H

#ifdef __cplusplus
extern "C" {
#endif

/* ---- Stream capture ---- */

cudaError_t cudaStreamBeginCapture(cudaStream_t __stream, enum cudaStreamCaptureMode __mode)
    __CUSIM_ORDERED(cudaStreamBeginCapture);
cudaError_t cudaStreamBeginCaptureToGraph(cudaStream_t __stream, cudaGraph_t __graph,
                                          const cudaGraphNode_t *__after,
                                          const cudaGraphEdgeData *__data, size_t __count,
                                          enum cudaStreamCaptureMode __mode)
    __CUSIM_ORDERED(cudaStreamBeginCaptureToGraph);
cudaError_t cudaStreamEndCapture(cudaStream_t __stream, cudaGraph_t *__graph)
    __CUSIM_ORDERED(cudaStreamEndCapture);
cudaError_t cudaStreamIsCapturing(cudaStream_t __stream, enum cudaStreamCaptureStatus *__status)
    __CUSIM_ORDERED(cudaStreamIsCapturing);
cudaError_t cudaStreamGetCaptureInfo(cudaStream_t __stream, enum cudaStreamCaptureStatus *__status,
                                     unsigned long long *__id __CUSIM_DEFAULT(0),
                                     cudaGraph_t *__graph __CUSIM_DEFAULT(0),
                                     const cudaGraphNode_t **__after __CUSIM_DEFAULT(0),
                                     const cudaGraphEdgeData **__data __CUSIM_DEFAULT(0),
                                     size_t *__count __CUSIM_DEFAULT(0))
    __CUSIM_ORDERED(cudaStreamGetCaptureInfo);
cudaError_t cudaStreamUpdateCaptureDependencies(cudaStream_t __stream, cudaGraphNode_t *__after,
                                                const cudaGraphEdgeData *__data, size_t __count,
                                                unsigned __flags __CUSIM_DEFAULT(0))
    __CUSIM_ORDERED(cudaStreamUpdateCaptureDependencies);

/* ---- Graphs and their edges ---- */

cudaError_t cudaGraphCreate(cudaGraph_t *__graph, unsigned __flags);
cudaError_t cudaGraphClone(cudaGraph_t *__copy, cudaGraph_t __graph);
cudaError_t cudaGraphDestroy(cudaGraph_t __graph);
cudaError_t cudaGraphDebugDotPrint(cudaGraph_t __graph, const char *__path, unsigned __flags);
cudaError_t cudaGraphGetNodes(cudaGraph_t __graph, cudaGraphNode_t *__nodes, size_t *__count);
cudaError_t cudaGraphGetRootNodes(cudaGraph_t __graph, cudaGraphNode_t *__nodes, size_t *__count);
cudaError_t cudaGraphGetEdges(cudaGraph_t __graph, cudaGraphNode_t *__from, cudaGraphNode_t *__to,
                              cudaGraphEdgeData *__data, size_t *__count);
cudaError_t cudaGraphNodeGetDependencies(cudaGraphNode_t __node, cudaGraphNode_t *__nodes,
                                         cudaGraphEdgeData *__data, size_t *__count);
cudaError_t cudaGraphNodeGetDependentNodes(cudaGraphNode_t __node, cudaGraphNode_t *__nodes,
                                           cudaGraphEdgeData *__data, size_t *__count);
cudaError_t cudaGraphAddDependencies(cudaGraph_t __graph, const cudaGraphNode_t *__from,
                                     const cudaGraphNode_t *__to, const cudaGraphEdgeData *__data,
                                     size_t __count);
cudaError_t cudaGraphRemoveDependencies(cudaGraph_t __graph, const cudaGraphNode_t *__from,
                                        const cudaGraphNode_t *__to,
                                        const cudaGraphEdgeData *__data, size_t __count);
cudaError_t cudaGraphConditionalHandleCreate(cudaGraphConditionalHandle *__handle,
                                             cudaGraph_t __graph,
                                             unsigned __value __CUSIM_DEFAULT(0),
                                             unsigned __flags __CUSIM_DEFAULT(0));

/* ---- Nodes ---- */

cudaError_t cudaGraphAddNode(cudaGraphNode_t *__node, cudaGraph_t __graph,
                             const cudaGraphNode_t *__after, const cudaGraphEdgeData *__data,
                             size_t __count, struct cudaGraphNodeParams *__params);
cudaError_t cudaGraphNodeSetParams(cudaGraphNode_t __node, struct cudaGraphNodeParams *__params);
cudaError_t cudaGraphExecNodeSetParams(cudaGraphExec_t __exec, cudaGraphNode_t __node,
                                       struct cudaGraphNodeParams *__params);
cudaError_t cudaGraphNodeGetType(cudaGraphNode_t __node, enum cudaGraphNodeType *__type);
cudaError_t cudaGraphNodeFindInClone(cudaGraphNode_t *__copy, cudaGraphNode_t __original,
                                     cudaGraph_t __graph);
cudaError_t cudaGraphDestroyNode(cudaGraphNode_t __node);
cudaError_t cudaGraphNodeSetEnabled(cudaGraphExec_t __exec, cudaGraphNode_t __node,
                                    unsigned __enables);
cudaError_t cudaGraphNodeGetEnabled(cudaGraphExec_t __exec, cudaGraphNode_t __node,
                                    unsigned *__is_enabled);
cudaError_t cudaGraphAddEmptyNode(cudaGraphNode_t *__node, cudaGraph_t __graph,
                                  const cudaGraphNode_t *__after, size_t __count);

cudaError_t cudaGraphAddKernelNode(cudaGraphNode_t *__node, cudaGraph_t __graph,
                                   const cudaGraphNode_t *__after, size_t __count,
                                   const struct cudaKernelNodeParams *__given);
cudaError_t cudaGraphKernelNodeSetParams(cudaGraphNode_t __node,
                                         const struct cudaKernelNodeParams *__given);
cudaError_t cudaGraphExecKernelNodeSetParams(cudaGraphExec_t __exec, cudaGraphNode_t __node,
                                             const struct cudaKernelNodeParams *__given);
cudaError_t cudaGraphKernelNodeGetParams(cudaGraphNode_t __node,
                                         struct cudaKernelNodeParams *__result);
cudaError_t cudaGraphKernelNodeGetAttribute(cudaGraphNode_t __node, cudaKernelNodeAttrID __id,
                                            cudaKernelNodeAttrValue *__value);
cudaError_t cudaGraphKernelNodeSetAttribute(cudaGraphNode_t __node, cudaKernelNodeAttrID __id,
                                            const cudaKernelNodeAttrValue *__value);
cudaError_t cudaGraphKernelNodeCopyAttributes(cudaGraphNode_t __to, cudaGraphNode_t __from);

cudaError_t cudaGraphAddMemcpyNode(cudaGraphNode_t *__node, cudaGraph_t __graph,
                                   const cudaGraphNode_t *__after, size_t __count,
                                   const struct cudaMemcpy3DParms *__given);
cudaError_t cudaGraphMemcpyNodeSetParams(cudaGraphNode_t __node,
                                         const struct cudaMemcpy3DParms *__given);
cudaError_t cudaGraphExecMemcpyNodeSetParams(cudaGraphExec_t __exec, cudaGraphNode_t __node,
                                             const struct cudaMemcpy3DParms *__given);
cudaError_t cudaGraphMemcpyNodeGetParams(cudaGraphNode_t __node,
                                         struct cudaMemcpy3DParms *__result);

cudaError_t cudaGraphAddMemcpyNode1D(cudaGraphNode_t *__node, cudaGraph_t __graph,
                                     const cudaGraphNode_t *__after, size_t __count, void *__to,
                                     const void *__from, size_t __size, enum cudaMemcpyKind __kind);
cudaError_t cudaGraphMemcpyNodeSetParams1D(cudaGraphNode_t __node, void *__to, const void *__from,
                                           size_t __size, enum cudaMemcpyKind __kind);
cudaError_t cudaGraphExecMemcpyNodeSetParams1D(cudaGraphExec_t __exec, cudaGraphNode_t __node,
                                               void *__to, const void *__from, size_t __size,
                                               enum cudaMemcpyKind __kind);

cudaError_t cudaGraphAddMemcpyNodeToSymbol(cudaGraphNode_t *__node, cudaGraph_t __graph,
                                           const cudaGraphNode_t *__after, size_t __count,
                                           const void *__symbol, const void *__from, size_t __size,
                                           size_t __offset, enum cudaMemcpyKind __kind);
cudaError_t cudaGraphMemcpyNodeSetParamsToSymbol(cudaGraphNode_t __node, const void *__symbol,
                                                 const void *__from, size_t __size, size_t __offset,
                                                 enum cudaMemcpyKind __kind);
cudaError_t cudaGraphExecMemcpyNodeSetParamsToSymbol(cudaGraphExec_t __exec, cudaGraphNode_t __node,
                                                     const void *__symbol, const void *__from,
                                                     size_t __size, size_t __offset,
                                                     enum cudaMemcpyKind __kind);

cudaError_t cudaGraphAddMemcpyNodeFromSymbol(cudaGraphNode_t *__node, cudaGraph_t __graph,
                                             const cudaGraphNode_t *__after, size_t __count,
                                             void *__to, const void *__symbol, size_t __size,
                                             size_t __offset, enum cudaMemcpyKind __kind);
cudaError_t cudaGraphMemcpyNodeSetParamsFromSymbol(cudaGraphNode_t __node, void *__to,
                                                   const void *__symbol, size_t __size,
                                                   size_t __offset, enum cudaMemcpyKind __kind);
cudaError_t cudaGraphExecMemcpyNodeSetParamsFromSymbol(cudaGraphExec_t __exec,
                                                       cudaGraphNode_t __node, void *__to,
                                                       const void *__symbol, size_t __size,
                                                       size_t __offset, enum cudaMemcpyKind __kind);

cudaError_t cudaGraphAddMemsetNode(cudaGraphNode_t *__node, cudaGraph_t __graph,
                                   const cudaGraphNode_t *__after, size_t __count,
                                   const struct cudaMemsetParams *__given);
cudaError_t cudaGraphMemsetNodeSetParams(cudaGraphNode_t __node,
                                         const struct cudaMemsetParams *__given);
cudaError_t cudaGraphExecMemsetNodeSetParams(cudaGraphExec_t __exec, cudaGraphNode_t __node,
                                             const struct cudaMemsetParams *__given);
cudaError_t cudaGraphMemsetNodeGetParams(cudaGraphNode_t __node, struct cudaMemsetParams *__result);

cudaError_t cudaGraphAddHostNode(cudaGraphNode_t *__node, cudaGraph_t __graph,
                                 const cudaGraphNode_t *__after, size_t __count,
                                 const struct cudaHostNodeParams *__given);
cudaError_t cudaGraphHostNodeSetParams(cudaGraphNode_t __node,
                                       const struct cudaHostNodeParams *__given);
cudaError_t cudaGraphExecHostNodeSetParams(cudaGraphExec_t __exec, cudaGraphNode_t __node,
                                           const struct cudaHostNodeParams *__given);
cudaError_t cudaGraphHostNodeGetParams(cudaGraphNode_t __node, struct cudaHostNodeParams *__result);

cudaError_t cudaGraphAddEventRecordNode(cudaGraphNode_t *__node, cudaGraph_t __graph,
                                        const cudaGraphNode_t *__after, size_t __count,
                                        cudaEvent_t __event);
cudaError_t cudaGraphEventRecordNodeSetEvent(cudaGraphNode_t __node, cudaEvent_t __event);
cudaError_t cudaGraphExecEventRecordNodeSetEvent(cudaGraphExec_t __exec, cudaGraphNode_t __node,
                                                 cudaEvent_t __event);
cudaError_t cudaGraphEventRecordNodeGetEvent(cudaGraphNode_t __node, cudaEvent_t *__result);

cudaError_t cudaGraphAddEventWaitNode(cudaGraphNode_t *__node, cudaGraph_t __graph,
                                      const cudaGraphNode_t *__after, size_t __count,
                                      cudaEvent_t __event);
cudaError_t cudaGraphEventWaitNodeSetEvent(cudaGraphNode_t __node, cudaEvent_t __event);
cudaError_t cudaGraphExecEventWaitNodeSetEvent(cudaGraphExec_t __exec, cudaGraphNode_t __node,
                                               cudaEvent_t __event);
cudaError_t cudaGraphEventWaitNodeGetEvent(cudaGraphNode_t __node, cudaEvent_t *__result);

cudaError_t cudaGraphAddChildGraphNode(cudaGraphNode_t *__node, cudaGraph_t __graph,
                                       const cudaGraphNode_t *__after, size_t __count,
                                       cudaGraph_t __child);
cudaError_t cudaGraphExecChildGraphNodeSetParams(cudaGraphExec_t __exec, cudaGraphNode_t __node,
                                                 cudaGraph_t __child);
cudaError_t cudaGraphChildGraphNodeGetGraph(cudaGraphNode_t __node, cudaGraph_t *__result);

/* ---- Graphs' memory ---- */

cudaError_t cudaGraphAddMemAllocNode(cudaGraphNode_t *__node, cudaGraph_t __graph,
                                     const cudaGraphNode_t *__after, size_t __count,
                                     struct cudaMemAllocNodeParams *__given);
cudaError_t cudaGraphMemAllocNodeGetParams(cudaGraphNode_t __node,
                                           struct cudaMemAllocNodeParams *__result);
cudaError_t cudaGraphAddMemFreeNode(cudaGraphNode_t *__node, cudaGraph_t __graph,
                                    const cudaGraphNode_t *__after, size_t __count,
                                    void *__pointer);
cudaError_t cudaGraphMemFreeNodeGetParams(cudaGraphNode_t __node, void *__result);
cudaError_t cudaDeviceGetGraphMemAttribute(int __device, enum cudaGraphMemAttributeType __attr,
                                           void *__value);
cudaError_t cudaDeviceSetGraphMemAttribute(int __device, enum cudaGraphMemAttributeType __attr,
                                           void *__value);
cudaError_t cudaDeviceGraphMemTrim(int __device);

/* ---- Executable graphs ---- */

cudaError_t cudaGraphInstantiate(cudaGraphExec_t *__exec, cudaGraph_t __graph,
                                 unsigned long long __flags __CUSIM_DEFAULT(0));
cudaError_t cudaGraphInstantiateWithFlags(cudaGraphExec_t *__exec, cudaGraph_t __graph,
                                          unsigned long long __flags __CUSIM_DEFAULT(0));
cudaError_t cudaGraphInstantiateWithParams(cudaGraphExec_t *__exec, cudaGraph_t __graph,
                                           cudaGraphInstantiateParams *__params)
    __CUSIM_ORDERED(cudaGraphInstantiateWithParams);
cudaError_t cudaGraphExecGetFlags(cudaGraphExec_t __exec, unsigned long long *__flags);
cudaError_t cudaGraphExecUpdate(cudaGraphExec_t __exec, cudaGraph_t __graph,
                                cudaGraphExecUpdateResultInfo *__verdict);
cudaError_t cudaGraphUpload(cudaGraphExec_t __exec, cudaStream_t __stream)
    __CUSIM_ORDERED(cudaGraphUpload);
cudaError_t cudaGraphLaunch(cudaGraphExec_t __exec, cudaStream_t __stream)
    __CUSIM_ORDERED(cudaGraphLaunch);
cudaError_t cudaGraphExecDestroy(cudaGraphExec_t __exec);

/* ---- User objects ---- */

cudaError_t cudaUserObjectCreate(cudaUserObject_t *__object, void *__data,
                                 cudaHostFn_t __destructor, unsigned __count, unsigned __flags);
cudaError_t cudaUserObjectRetain(cudaUserObject_t __object, unsigned __count __CUSIM_DEFAULT(1));
cudaError_t cudaUserObjectRelease(cudaUserObject_t __object, unsigned __count __CUSIM_DEFAULT(1));
cudaError_t cudaGraphRetainUserObject(cudaGraph_t __graph, cudaUserObject_t __object,
                                      unsigned __count __CUSIM_DEFAULT(1),
                                      unsigned __flags __CUSIM_DEFAULT(0));
cudaError_t cudaGraphReleaseUserObject(cudaGraph_t __graph, cudaUserObject_t __object,
                                       unsigned __count __CUSIM_DEFAULT(1));

#ifdef __cplusplus
}
#endif

#ifdef __CUDA__
/* A handle is the address of its value. */
static __CUSIM_DEVICE void cudaGraphSetConditional(cudaGraphConditionalHandle __handle,
                                                   unsigned __value) {
    *(unsigned *)__handle = __value;
}
#endif

#endif
