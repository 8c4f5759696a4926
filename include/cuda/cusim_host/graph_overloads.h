/* Part of overloads.h: the C++ forms of the calls for graphs. */

/* ---- Variables and user objects ---- */

#define __CUSIM_LIST(...) __VA_ARGS__
#define __CUSIM_SYMBOL_FORMS(name, parameters, arguments)                                         \
    template <class __T>                                                                          \
    __CUSIM_OVERLOAD name##ToSymbol(__CUSIM_LIST parameters, const __T &__symbol,                 \
                                    const void *__from, size_t __size, size_t __offset,           \
                                    cudaMemcpyKind __kind) {                                      \
        return ::name##ToSymbol(__CUSIM_LIST arguments, __CUSIM_SYMBOL(__symbol), __from, __size, \
                                __offset, __kind);                                                \
    }                                                                                             \
    template <class __T>                                                                          \
    __CUSIM_OVERLOAD name##FromSymbol(__CUSIM_LIST parameters, void *__to, const __T &__symbol,   \
                                      size_t __size, size_t __offset, cudaMemcpyKind __kind) {    \
        return ::name##FromSymbol(__CUSIM_LIST arguments, __to, __CUSIM_SYMBOL(__symbol), __size, \
                                  __offset, __kind);                                              \
    }

/* clang-format off */
__CUSIM_SYMBOL_FORMS(cudaGraphAddMemcpyNode,
                     (cudaGraphNode_t *__node, cudaGraph_t __graph, const cudaGraphNode_t *__after,
                      size_t __count), (__node, __graph, __after, __count))
__CUSIM_SYMBOL_FORMS(cudaGraphMemcpyNodeSetParams, (cudaGraphNode_t __node), (__node))
__CUSIM_SYMBOL_FORMS(cudaGraphExecMemcpyNodeSetParams,
                     (cudaGraphExec_t __exec, cudaGraphNode_t __node), (__exec, __node))
/* clang-format on */

#undef __CUSIM_SYMBOL_FORMS
#undef __CUSIM_LIST

template <class __T> void __cusim_delete(void *__object) {
    delete static_cast<__T *>(__object);
}

template <class __T>
__CUSIM_OVERLOAD cudaUserObjectCreate(cudaUserObject_t *__object, __T *__owned, unsigned __count,
                                      unsigned __flags) {
    return ::cudaUserObjectCreate(__object, __owned, __cusim_delete<__T>, __count, __flags);
}

/* ---- Older forms. They are templates, so that CUDA 13's are preferred. ---- */

#define cudaGraphAddDependencies_v2 cudaGraphAddDependencies
#define cudaGraphAddNode_v2 cudaGraphAddNode
#define cudaGraphGetEdges_v2 cudaGraphGetEdges
#define cudaGraphNodeGetDependencies_v2 cudaGraphNodeGetDependencies
#define cudaGraphNodeGetDependentNodes_v2 cudaGraphNodeGetDependentNodes
#define cudaGraphRemoveDependencies_v2 cudaGraphRemoveDependencies
#define cudaStreamGetCaptureInfo_v2 cudaStreamGetCaptureInfo
#define cudaStreamGetCaptureInfo_v3 cudaStreamGetCaptureInfo
#define cudaStreamUpdateCaptureDependencies_v2 cudaStreamUpdateCaptureDependencies

template <class = void>
__CUSIM_OVERLOAD cudaGraphInstantiate(cudaGraphExec_t *__exec, cudaGraph_t __graph,
                                      cudaGraphNode_t *, char *, size_t) {
    return ::cudaGraphInstantiate(__exec, __graph, 0);
}

template <class = void>
__CUSIM_OVERLOAD cudaGraphExecUpdate(cudaGraphExec_t __exec, cudaGraph_t __graph,
                                     cudaGraphNode_t *__culprit,
                                     cudaGraphExecUpdateResult *__result) {
    cudaGraphExecUpdateResultInfo __info = {cudaGraphExecUpdateError, nullptr, nullptr};
    cudaError_t __error = ::cudaGraphExecUpdate(__exec, __graph, &__info);
    if (__culprit)
        *__culprit = __info.errorNode;
    if (__result)
        *__result = __info.result;
    return __error;
}

template <class = void>
__CUSIM_OVERLOAD cudaGraphAddNode(cudaGraphNode_t *__node, cudaGraph_t __graph,
                                  const cudaGraphNode_t *__after, size_t __count,
                                  cudaGraphNodeParams *__params) {
    return ::cudaGraphAddNode(__node, __graph, __after, nullptr, __count, __params);
}

template <class = void>
__CUSIM_OVERLOAD cudaGraphAddDependencies(cudaGraph_t __graph, const cudaGraphNode_t *__from,
                                          const cudaGraphNode_t *__to, size_t __count) {
    return ::cudaGraphAddDependencies(__graph, __from, __to, nullptr, __count);
}

template <class = void>
__CUSIM_OVERLOAD cudaGraphRemoveDependencies(cudaGraph_t __graph, const cudaGraphNode_t *__from,
                                             const cudaGraphNode_t *__to, size_t __count) {
    return ::cudaGraphRemoveDependencies(__graph, __from, __to, nullptr, __count);
}

template <class = void>
__CUSIM_OVERLOAD cudaGraphGetEdges(cudaGraph_t __graph, cudaGraphNode_t *__from,
                                   cudaGraphNode_t *__to, size_t *__count) {
    return ::cudaGraphGetEdges(__graph, __from, __to, nullptr, __count);
}

template <class = void>
__CUSIM_OVERLOAD cudaGraphNodeGetDependencies(cudaGraphNode_t __node, cudaGraphNode_t *__nodes,
                                              size_t *__count) {
    return ::cudaGraphNodeGetDependencies(__node, __nodes, nullptr, __count);
}

template <class = void>
__CUSIM_OVERLOAD cudaGraphNodeGetDependentNodes(cudaGraphNode_t __node, cudaGraphNode_t *__nodes,
                                                size_t *__count) {
    return ::cudaGraphNodeGetDependentNodes(__node, __nodes, nullptr, __count);
}

template <class = void>
__CUSIM_OVERLOAD cudaStreamGetCaptureInfo(cudaStream_t __stream, cudaStreamCaptureStatus *__status,
                                          unsigned long long *__id, cudaGraph_t *__graph,
                                          const cudaGraphNode_t **__after, size_t *__count) {
    return ::cudaStreamGetCaptureInfo(__stream, __status, __id, __graph, __after, nullptr, __count);
}

/* The flag must have its own type, or a null pointer and a count could be taken for these two. */
template <class = void>
__CUSIM_OVERLOAD cudaStreamUpdateCaptureDependencies(
    cudaStream_t __stream, cudaGraphNode_t *__after, size_t __count,
    cudaStreamUpdateCaptureDependenciesFlags __flag = cudaStreamAddCaptureDependencies) {
    return ::cudaStreamUpdateCaptureDependencies(__stream, __after, nullptr, __count, __flag);
}
