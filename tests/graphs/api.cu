// Correct uses of graphs, and the errors that the calls return.
#include "common.cuh"

#include <pthread.h>
#include <semaphore.h>

__device__ int variable[2];

struct Append {
    int *number, digit;
    void *arguments[2] = {&number, &digit};
    cudaKernelNodeParams params = {(void *)append, 1, 1, 0, arguments};
    Append(int *number, int digit) : number(number), digit(digit) {}
    operator const cudaKernelNodeParams *() const { return &params; }
};

static cudaGraphNode_t add_append(cudaGraph_t graph, int *number, int digit,
                                  std::initializer_list<cudaGraphNode_t> after = {}) {
    cudaGraphNode_t node;
    OK(cudaGraphAddKernelNode(&node, graph, after.begin(), after.size(), Append(number, digit)));
    return node;
}

static int run(cudaGraphExec_t exec, int *number) {
    OK(cudaGraphLaunch(exec, 0));
    return take(number);
}

static void edges() {
    int *number = zeroed();
    cudaGraph_t graph = new_graph(), clone;
    cudaGraphNode_t c = add_append(graph, number, 3), a = add_append(graph, number, 1);
    cudaGraphNode_t b = add_append(graph, number, 2, {a}), from[3], to[3], twice[] = {a, a}, copy;
    OK(cudaGraphAddDependencies(graph, &b, &c, nullptr, 1));
    FAILS(InvalidValue, cudaGraphAddDependencies(graph, &b, &c, 1));
    FAILS(InvalidValue, cudaGraphAddEmptyNode(&copy, graph, twice, 2));
    FAILS(InvalidValue, cudaGraphAddEmptyNode(&copy, new_graph(), &a, 1));
    cudaGraphNode_t half_valid[] = {c, a};
    FAILS(InvalidValue, cudaGraphAddDependencies(graph, twice, half_valid, nullptr, 2));
    size_t count = 3;
    OK(cudaGraphGetEdges(graph, from, to, nullptr, &count));
    REQUIRE(count == 2 && from[0] == b && to[0] == c && from[1] == a && !from[2] && !to[2]);
    OK(cudaGraphGetRootNodes(graph, from, &count));
    REQUIRE(count == 1 && from[0] == a);
    OK(cudaGraphNodeGetDependentNodes(a, from, nullptr, &count));
    REQUIRE(count == 1 && from[0] == b);
    OK(cudaGraphGetNodes(graph, nullptr, &count));
    REQUIRE(count == 3);

    OK(cudaGraphClone(&clone, graph));
    OK(cudaGraphNodeFindInClone(&copy, b, clone));
    OK(cudaGraphKernelNodeSetParams(copy, Append(number, 7)));
    cudaGraphExec_t exec = instantiate(graph);
    REQUIRE(run(exec, number) == 123 && run(instantiate(clone), number) == 173);
    OK(cudaGraphLaunch(exec, new_stream()));
    OK(cudaGraphLaunch(exec, new_stream())); // one executable graph never overlaps itself
    REQUIRE(take(number) == 123123);

    OK(cudaGraphAddDependencies(graph, &c, &a, nullptr, 1));
    cudaGraphInstantiateParams how = {};
    FAILS(InvalidValue, cudaGraphInstantiateWithParams(&exec, graph, &how));
    REQUIRE(how.result_out == cudaGraphInstantiateInvalidStructure && how.errNode_out == c);
    OK(cudaGraphDestroyNode(b));
    REQUIRE(run(instantiate(graph), number) == 31);

    cudaGraphEdgeData early = {cudaGraphKernelNodePortProgrammatic, 0,
                               cudaGraphDependencyTypeProgrammatic},
                      read;
    FAILS(InvalidValue, cudaGraphRemoveDependencies(graph, &c, &a, &early, 1));
    OK(cudaGraphRemoveDependencies(graph, &c, &a, nullptr, 1));
    OK(cudaGraphAddDependencies(graph, &a, &c, &early, 1));
    count = 1;
    FAILS(LossyQuery, cudaGraphNodeGetDependencies(c, from, nullptr, &count));
    OK(cudaGraphNodeGetDependencies(c, from, &read, &count));
    REQUIRE(count == 1 && read.type == early.type);

    OK(cudaGraphDestroy(graph));
    REQUIRE(run(exec, number) == 123);
    OK(cudaGraphExecDestroy(exec));
    FAILS(InvalidValue, cudaGraphLaunch(exec, 0));
    FAILS(InvalidValue, cudaGraphDestroy(graph));
    FAILS(InvalidValue, cudaGraphDestroyNode(a));
}

static void nodes() {
    int *rows = zeroed(8), in = 5, out[8], seen = 0;
    cudaGraph_t graph = new_graph();
    cudaGraphNode_t fill, to_symbol, from_symbol, kernel, child, back, host, record, wait;
    cudaMemsetParams set = {rows, 16, 0x0102, 2, 4, 2};
    OK(cudaGraphAddMemsetNode(&fill, graph, nullptr, 0, &set));
    OK(cudaGraphAddMemcpyNodeToSymbol(&to_symbol, graph, &fill, 1, variable, &in, 4, 4,
                                      cudaMemcpyHostToDevice));
    OK(cudaGraphAddMemcpyNodeFromSymbol(&from_symbol, graph, &to_symbol, 1, rows + 2, variable, 4,
                                        4, cudaMemcpyDeviceToDevice));
    cudaGraph_t inner = new_graph();
    add_append(inner, rows + 2, 6);
    OK(cudaGraphAddChildGraphNode(&child, graph, &from_symbol, 1, inner));
    OK(cudaGraphDestroy(inner));
    kernel = add_append(graph, rows + 2, 7, {child});
    OK(cudaGraphAddMemcpyNode1D(&back, graph, &kernel, 1, out, rows, sizeof out,
                                cudaMemcpyDeviceToHost));
    int *both[] = {out, &seen};
    cudaHostNodeParams call = {[](void *data) { *((int **)data)[1] = ((int **)data)[0][2]; }, both};
    OK(cudaGraphAddHostNode(&host, graph, &back, 1, &call));
    cudaEvent_t done = new_event(), ready = new_event(), event;
    OK(cudaGraphAddEventRecordNode(&record, graph, &host, 1, done));
    OK(cudaGraphAddEventWaitNode(&wait, graph, nullptr, 0, ready));
    OK(cudaGraphAddDependencies(graph, &wait, &fill, nullptr, 1));
    cudaGraphExec_t exec = instantiate(graph);
    OK(cudaDeviceSynchronize());

    in = 4; // pageable memory is read when the graph runs
    cudaStream_t other = new_stream();
    append<<<1, 1, 0, other>>>(rows + 3, 9);
    OK(cudaEventRecord(ready, other));
    OK(cudaGraphLaunch(exec, new_stream()));
    OK(cudaEventSynchronize(done));
    REQUIRE(seen == 467 && out[1] == 0x01020102 && out[3] == 9 && out[5] == out[1] && !out[6]);

    cudaKernelNodeParams launch;
    cudaMemcpy3DParms copy;
    cudaGraphNodeType type;
    OK(cudaGraphKernelNodeGetParams(kernel, &launch));
    REQUIRE(launch.func == (void *)append && *(int *)launch.kernelParams[1] == 7);
    OK(cudaGraphMemcpyNodeGetParams(back, &copy));
    REQUIRE(copy.dstPtr.ptr == out && copy.extent.width == sizeof out);
    OK(cudaGraphMemsetNodeGetParams(fill, &(set = {})));
    REQUIRE(set.elementSize == 2 && set.height == 2);
    OK(cudaGraphEventRecordNodeGetEvent(record, &event));
    OK(cudaGraphNodeGetType(wait, &type));
    REQUIRE(event == done && type == cudaGraphNodeTypeWaitEvent);
    FAILS(InvalidValue, cudaGraphHostNodeGetParams(kernel, &call));
    OK(cudaGraphChildGraphNodeGetGraph(child, &inner));
    FAILS(InvalidValue, cudaGraphDestroy(inner));

    cudaKernelNodeAttrValue value = {};
    value.priority = -2;
    OK(cudaGraphKernelNodeSetAttribute(kernel, cudaKernelNodeAttributePriority, &value));
    OK(cudaGraphKernelNodeSetParams(kernel, Append(rows, 1)));
    cudaGraphNode_t second = add_append(graph, rows, 2);
    OK(cudaGraphKernelNodeCopyAttributes(second, kernel));
    OK(cudaGraphKernelNodeGetAttribute(second, cudaKernelNodeAttributePriority, &(value = {})));
    REQUIRE(value.priority == -2);

    Append too_wide(rows, 1);
    too_wide.params.blockDim.x = 2000;
    FAILS(InvalidValue, cudaGraphAddKernelNode(&second, graph, nullptr, 0, too_wide));
    FAILS(InvalidValue,
          cudaGraphAddMemcpyNode1D(&second, graph, nullptr, 0, rows, out, 0, cudaMemcpyDefault));
    set.elementSize = 3;
    FAILS(InvalidValue, cudaGraphMemsetNodeSetParams(fill, &set));
    OK(cudaEventDestroy(ready));
    FAILS(InvalidResourceHandle, cudaGraphLaunch(exec, 0));
}

__global__ void fetch(cudaTextureObject_t texture, int *result) {
    *result = tex2D<int>(texture, 1, 1);
}

static void arrays() {
    int *result = zeroed(), texels[] = {1, 2, 3, 4}, back[4] = {};
    cudaChannelFormatDesc format = cudaCreateChannelDesc<int>();
    cudaResourceDesc resource = {};
    cudaTextureDesc description = {};
    cudaTextureObject_t texture;
    OK(cudaMallocArray(&resource.res.array.array, &format, 2, 2));
    OK(cudaCreateTextureObject(&texture, &resource, &description, nullptr));
    cudaMemcpy3DParms copy = {};
    copy.srcPtr = {texels, 8, 2, 2};
    copy.dstArray = resource.res.array.array;
    copy.extent = {2, 2, 1};
    copy.kind = cudaMemcpyHostToDevice;
    cudaGraph_t graph = capture([&](cudaStream_t stream) {
        fetch<<<1, 1, 0, stream>>>(texture, result);
        OK(cudaMemcpy2DFromArrayAsync(back, 8, copy.dstArray, 0, 0, 8, 2, cudaMemcpyDeviceToHost,
                                      stream));
    });
    cudaGraphNode_t upload, nodes[2];
    size_t count = 2;
    OK(cudaGraphGetNodes(graph, nodes, &count));
    OK(cudaGraphAddMemcpyNode(&upload, graph, nullptr, 0, &copy));
    OK(cudaGraphAddDependencies(graph, &upload, nodes, nullptr, 1));
    OK(cudaGraphMemcpyNodeGetParams(upload, &(copy = {})));
    REQUIRE(copy.dstArray == resource.res.array.array && copy.extent.width == 2);
    OK(cudaGraphMemcpyNodeGetParams(nodes[1], &copy));
    OK(cudaGraphMemcpyNodeSetParams(nodes[1], &copy));
    REQUIRE(run(instantiate(graph), result) == 4 && back[2] == 3);
}

static void updates() {
    int *number = zeroed(2);
    cudaGraph_t graph = new_graph(), inner = new_graph();
    cudaGraphNode_t first = add_append(graph, number, 1), child, within, fill;
    add_append(inner, number, 2);
    OK(cudaGraphAddChildGraphNode(&child, graph, &first, 1, inner));
    cudaMemsetParams set = {number + 1, 0, 1, 4, 1, 1};
    OK(cudaGraphAddMemsetNode(&fill, graph, &child, 1, &set));
    cudaGraphExec_t exec = instantiate(graph);

    OK(cudaGraphLaunch(exec, 0)); // it keeps the parameters that it was launched with
    OK(cudaGraphExecKernelNodeSetParams(exec, first, Append(number, 3)));
    REQUIRE(run(exec, number) == 1232);
    OK(cudaGraphExecChildGraphNodeSetParams(
        exec, child, capture([&](cudaStream_t s) { append<<<1, 1, 0, s>>>(number, 4); })));
    REQUIRE(run(exec, number) == 34);
    size_t count = 1;
    OK(cudaGraphChildGraphNodeGetGraph(child, &inner));
    OK(cudaGraphGetNodes(inner, &within, &count));
    OK(cudaGraphExecKernelNodeSetParams(exec, within, Append(number, 5)));
    OK(cudaGraphNodeSetEnabled(exec, first, 0));
    unsigned enabled;
    OK(cudaGraphNodeGetEnabled(exec, first, &enabled));
    REQUIRE(!enabled && run(exec, number) == 5);
    FAILS(InvalidValue, cudaGraphNodeSetEnabled(exec, child, 0));
    FAILS(InvalidValue, cudaGraphExecKernelNodeSetParams(exec, fill, Append(number, 5)));
    set = {number, 4, 1, 4, 1, 2};
    FAILS(InvalidValue, cudaGraphExecMemsetNodeSetParams(exec, fill, &set));

    cudaGraphExecUpdateResultInfo info;
    OK(cudaGraphExecUpdate(exec, graph, &info));
    REQUIRE(run(exec, number) == 2); // the first stays disabled
    OK(cudaGraphNodeSetEnabled(exec, first, 1));

    // Nodes are paired by their edges, and not by the order of their making.
    cudaGraph_t other = new_graph();
    cudaGraphNode_t late = add_append(other, number, 7), early = add_append(other, number, 6),
                    extra;
    exec = instantiate(capture([&](cudaStream_t s) {
        append<<<1, 1, 0, s>>>(number, 1);
        append<<<1, 1, 0, s>>>(number, 2);
    }));
    FAILS(GraphExecUpdateFailure, cudaGraphExecUpdate(exec, other, &info));
    REQUIRE(info.result == cudaGraphExecUpdateErrorTopologyChanged && info.errorNode == early);
    OK(cudaGraphAddDependencies(other, &early, &late, nullptr, 1));
    OK(cudaGraphExecUpdate(exec, other, &info));
    REQUIRE(run(exec, number) == 67);
    OK(cudaGraphDestroyNode(late));
    OK(cudaGraphKernelNodeSetParams(early, Append(number, 9)));
    OK(cudaGraphAddEmptyNode(&extra, other, &early, 1));
    FAILS(GraphExecUpdateFailure, cudaGraphExecUpdate(exec, other, &info));
    REQUIRE(info.result == cudaGraphExecUpdateErrorNodeTypeChanged && info.errorNode == extra);
    REQUIRE(run(exec, number) == 67);
}

static void captures() {
    int *numbers = zeroed(2), out[2] = {}, calls = 0;
    cudaStream_t side = new_stream();
    cudaEvent_t done = new_event();
    cudaGraph_t graph = capture([&](cudaStream_t stream) {
        OK(cudaMemsetAsync(numbers, 0, 8, stream));
        follow(side, stream);
        append<<<1, 1, 0, stream>>>(numbers, 1);
        append<<<1, 1, 0, side>>>(numbers + 1, 2);
        follow(stream, side);
        OK(cudaMemcpyAsync(out, numbers, 8, cudaMemcpyDeviceToHost, stream));
        OK(cudaLaunchHostFunc(stream, [](void *count) { ++*(int *)count; }, &calls));
        OK(cudaEventRecordWithFlags(done, stream, cudaEventRecordExternal));
        cudaStreamCaptureStatus status;
        OK(cudaStreamIsCapturing(side, &status));
        REQUIRE(status == cudaStreamCaptureStatusActive);
    });
    size_t count;
    OK(cudaGraphGetEdges(graph, nullptr, nullptr, nullptr, &count));
    REQUIRE(count == 6 && !calls && !take(numbers));
    cudaGraphNode_t nodes[6];
    cudaMemsetParams set;
    cudaMemcpy3DParms copy;
    OK(cudaGraphGetNodes(graph, nodes, &count));
    OK(cudaGraphMemsetNodeGetParams(nodes[0], &set));
    OK(cudaGraphMemcpyNodeGetParams(nodes[3], &copy));
    REQUIRE(set.width * set.elementSize == 8 && copy.kind == cudaMemcpyDeviceToHost);
    OK(cudaGraphMemcpyNodeSetParams(nodes[3], &copy));
    OK(cudaGraphLaunch(instantiate(graph), side));
    OK(cudaEventSynchronize(done));
    REQUIRE(out[0] == 1 && out[1] == 2 && calls == 1);
}

// What `mistake` does leaves the capture invalid.
template <class Mistake>
static void spoil(Mistake mistake, cudaStreamCaptureMode mode = cudaStreamCaptureModeGlobal) {
    cudaStream_t stream = new_stream(cudaStreamDefault);
    OK(cudaStreamBeginCapture(stream, mode));
    mistake(stream);
    cudaStreamCaptureStatus status;
    OK(cudaStreamIsCapturing(stream, &status));
    REQUIRE(status == cudaStreamCaptureStatusInvalidated);
    append<<<1, 1, 0, stream>>>(nullptr, 0);
    FAILS(StreamCaptureInvalidated, cudaGetLastError());
    cudaGraph_t graph = (cudaGraph_t)1;
    FAILS(StreamCaptureInvalidated, cudaStreamEndCapture(stream, &graph));
    REQUIRE(!graph);
    OK(cudaStreamSynchronize(stream));
}

template <class Work> static void on_another_thread(Work work) {
    pthread_t thread;
    REQUIRE(!pthread_create(&thread, nullptr, [](void *it) { return (*(Work *)it)(), it; }, &work));
    pthread_join(thread, nullptr);
}

static void capture_errors() {
    typedef cudaStream_t S;
    int *number = zeroed();
    void *memory;
    cudaGraph_t graph;
    cudaStreamCaptureStatus status;
    cudaStream_t side = new_stream();
    cudaEvent_t event = new_event(), outside = new_event();
    OK(cudaEventRecord(outside, side));
    FAILS(StreamCaptureUnsupported,
          cudaStreamBeginCapture(cudaStreamLegacy, cudaStreamCaptureModeGlobal));
    FAILS(IllegalState, cudaStreamEndCapture(side, &graph));
    spoil([&](S s) { FAILS(StreamCaptureUnsupported, cudaStreamSynchronize(s)); });
    spoil([&](S s) { FAILS(StreamCaptureUnsupported, cudaStreamQuery(s)); });
    spoil([&](S) { FAILS(StreamCaptureUnsupported, cudaDeviceSynchronize()); },
          cudaStreamCaptureModeRelaxed);
    spoil([&](S s) {
        FAILS(StreamCaptureUnsupported,
              cudaStreamAddCallback(s, [](S, cudaError_t, void *) {}, nullptr, 0));
    });
    spoil([&](S) { FAILS(StreamCaptureUnsupported, cudaMalloc(&memory, 4)); },
          cudaStreamCaptureModeThreadLocal);
    spoil(
        [&](S) { on_another_thread([&] { FAILS(StreamCaptureUnsupported, cudaFree(number)); }); });
    spoil([&](S s) {
        on_another_thread(
            [&] { FAILS(StreamCaptureWrongThread, cudaStreamEndCapture(s, &graph)); });
    });
    spoil([&](S s) { FAILS(StreamCaptureIsolation, cudaStreamWaitEvent(s, outside)); });
    spoil([&](S s) {
        FAILS(IllegalState, cudaStreamBeginCapture(s, cudaStreamCaptureModeGlobal));
        FAILS(InvalidValue, cudaFreeAsync(number, s));
        FAILS(StreamCaptureImplicit, cudaStreamIsCapturing(0, &status));
        OK(cudaMemsetAsync(number, 0, 4, s));
        FAILS(StreamCaptureImplicit, cudaMemset(number, 0, 4));
    });
    spoil([&](S s) {
        OK(cudaEventRecord(event, s));
        FAILS(CapturedEvent, cudaEventQuery(event));
    });
    spoil([&](S s) {
        follow(side, s);
        FAILS(StreamCaptureUnmatched, cudaStreamEndCapture(side, &graph));
    });
    spoil([&](S s) {
        OK(cudaStreamBeginCapture(side, cudaStreamCaptureModeGlobal));
        OK(cudaEventRecord(event, side));
        FAILS(StreamCaptureMerge, cudaStreamWaitEvent(s, event));
        FAILS(StreamCaptureInvalidated, cudaStreamEndCapture(side, &graph));
    });

    cudaStream_t stream = new_stream();
    OK(cudaStreamBeginCapture(stream, cudaStreamCaptureModeThreadLocal));
    on_another_thread([&] { OK(cudaMalloc(&memory, 4)); });
    cudaStreamCaptureMode mode = cudaStreamCaptureModeRelaxed;
    OK(cudaThreadExchangeStreamCaptureMode(&mode));
    OK(cudaFree(memory));
    OK(cudaThreadExchangeStreamCaptureMode(&mode));
    append<<<1, 1>>>(number, 8); // a non-blocking capture leaves the legacy stream alone
    OK(cudaStreamGetCaptureInfo(stream, &status, nullptr, &graph));
    FAILS(IllegalState, cudaGraphDestroy(graph));
    follow(side, stream);
    append<<<1, 1, 0, side>>>(number, 1);
    OK(cudaStreamDestroy(side));
    FAILS(StreamCaptureUnjoined, cudaStreamEndCapture(stream, &graph));
    REQUIRE(take(number) == 8);

    OK(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
    OK(cudaStreamDestroy(stream));
    OK(cudaDeviceSynchronize());
}

static size_t footprint(cudaGraphMemAttributeType name = cudaGraphMemAttrUsedMemCurrent) {
    size_t bytes;
    OK(cudaDeviceGetGraphMemAttribute(0, name, &bytes));
    return bytes;
}

static void memory() {
    enum { SIZE = 2 << 20 };
    int *number = zeroed(), *scratch, *kept;
    cudaGraph_t graph = capture([&](cudaStream_t stream) {
        OK(cudaMallocAsync(&scratch, SIZE, stream));
        OK(cudaMallocAsync(&kept, 4, stream));
        OK(cudaMemsetAsync(scratch, 0, 4, stream));
        append<<<1, 1, 0, stream>>>(scratch, 4);
        OK(cudaMemcpyAsync(kept, scratch, 4, cudaMemcpyDefault, stream));
        OK(cudaFreeAsync(scratch, stream));
    }),
                freeing = new_graph(), clone;
    cudaGraphNode_t node;
    FAILS(InvalidValue, cudaGraphAddMemFreeNode(&node, freeing, nullptr, 0, scratch));
    FAILS(InvalidValue, cudaGraphAddMemFreeNode(&node, freeing, nullptr, 0, number));
    OK(cudaGraphAddMemFreeNode(&node, freeing, nullptr, 0, kept));
    FAILS(NotSupported, cudaGraphDestroyNode(node));
    FAILS(NotSupported, cudaGraphClone(&clone, graph));
    FAILS(NotSupported, cudaGraphAddChildGraphNode(&node, freeing, nullptr, 0, graph));
    cudaGraphExec_t exec = instantiate(graph), frees = instantiate(freeing), second;
    FAILS(NotSupported, cudaGraphInstantiate(&second, graph));
    FAILS(InvalidValue, cudaGraphLaunch(frees, 0));
    REQUIRE(!footprint() && run(exec, kept) == 4 && footprint() == SIZE + 4);
    FAILS(InvalidValue, cudaGraphLaunch(exec, 0));
    OK(cudaGraphLaunch(frees, 0));
    OK(cudaGraphLaunch(exec, 0));
    OK(cudaMemcpyAsync(number, kept, 4, cudaMemcpyDefault));
    OK(cudaFreeAsync(kept, 0));
    REQUIRE(take(number) == 4);

    OK(cudaGraphExecDestroy(exec));
    exec = instantiate(graph, cudaGraphInstantiateFlagAutoFreeOnLaunch);
    OK(cudaGraphLaunch(exec, 0));
    OK(cudaGraphLaunch(exec, 0));
    OK(cudaGraphExecDestroy(exec));
    OK(cudaGraphDestroy(graph));
    OK(cudaDeviceGraphMemTrim(0));
    REQUIRE(take(kept) == 4 && footprint() == 4 &&
            footprint(cudaGraphMemAttrUsedMemHigh) == SIZE + 4);
    OK(cudaFree(kept));

    cudaGraphNodeParams moved = {cudaGraphNodeTypeGraph};
    moved.graph = {capture([&](cudaStream_t stream) {
                       OK(cudaMallocAsync(&kept, 4, stream));
                       OK(cudaMemsetAsync(kept, 1, 4, stream));
                   }),
                   cudaGraphChildGraphOwnershipMove};
    OK(cudaGraphAddNode(&node, graph = new_graph(), nullptr, nullptr, 0, &moved));
    REQUIRE(run(instantiate(graph), kept) == 0x01010101);
    OK(cudaFree(kept));
}

__global__ void choose(cudaGraphConditionalHandle handle, int *value, int step) {
    cudaGraphSetConditional(handle, *value += step);
}

static void conditionals() {
    int *number = zeroed(), *laps = zeroed();
    cudaGraphNode_t in_case_2;
    auto build = [&](int last) {
        cudaGraph_t graph = new_graph();
        cudaGraphConditionalHandle loop, which, never;
        OK(cudaGraphConditionalHandleCreate(&loop, graph, 1, cudaGraphCondAssignDefault));
        OK(cudaGraphConditionalHandleCreate(&which, graph));
        OK(cudaGraphConditionalHandleCreate(&never, graph, 0, cudaGraphCondAssignDefault));
        return capture(
            [&](cudaStream_t stream) {
                append<<<1, 1, 0, stream>>>(laps, 4);
                cudaGraph_t body = *capture_conditional(stream, loop, cudaGraphCondTypeWhile);
                capture(
                    [&](cudaStream_t lap) {
                        choose<<<1, 1, 0, lap>>>(which, laps, 0);
                        cudaGraph_t *cases =
                            capture_conditional(lap, which, cudaGraphCondTypeSwitch, 4);
                        add_append(cases[1], number, 1);
                        in_case_2 = add_append(cases[2], number, 2);
                        add_append(cases[3], number, 3);
                        choose<<<1, 1, 0, lap>>>(loop, laps, -1);
                    },
                    body);
                cudaGraph_t *sides = capture_conditional(stream, never, cudaGraphCondTypeIf, 2);
                add_append(sides[0], number, 9);
                add_append(sides[1], number, last);
                cudaGraphNode_t node;
                cudaHostNodeParams call = {[](void *) {}};
                FAILS(NotSupported, cudaGraphAddHostNode(&node, body, nullptr, 0, &call));
            },
            graph);
    };
    cudaGraph_t graph = build(5), clone;
    cudaGraphExec_t exec = instantiate(graph);
    FAILS(NotSupported, cudaGraphClone(&clone, graph));
    OK(cudaGraphLaunch(exec, 0)); // its bodies are not yet queued, but keep their parameters too
    OK(cudaGraphExecKernelNodeSetParams(exec, in_case_2, Append(number, 8)));
    REQUIRE(run(exec, number) == 32153815);
    cudaGraphExecUpdateResultInfo info;
    OK(cudaGraphExecUpdate(exec, build(6), &info));
    OK(cudaGraphLaunch(exec, 0));
    OK(cudaGraphExecDestroy(exec));
    REQUIRE(take(number) == 3216);

    cudaGraphConditionalHandle unused;
    cudaGraphInstantiateParams how = {};
    OK(cudaGraphConditionalHandleCreate(&unused, graph));
    FAILS(InvalidValue, cudaGraphInstantiateWithParams(&exec, graph, &how));
    REQUIRE(how.result_out == cudaGraphInstantiateConditionalHandleUnused);
}

static void user_objects() {
    struct Resource {
        sem_t may_run, destroyed;
        int uses, uses_when_destroyed;
    } resource = {};
    sem_init(&resource.may_run, 0, 0);
    sem_init(&resource.destroyed, 0, 0);
    cudaUserObject_t object;
    OK(cudaUserObjectCreate(
        &object, &resource,
        [](void *data) {
            Resource *it = (Resource *)data;
            it->uses_when_destroyed = it->uses;
            sem_post(&it->destroyed);
        },
        2, cudaUserObjectNoDestructorSync));
    cudaGraph_t graph = capture([&](cudaStream_t stream) {
        OK(cudaLaunchHostFunc(
            stream,
            [](void *data) {
                sem_wait(&((Resource *)data)->may_run);
                ((Resource *)data)->uses++;
            },
            &resource));
    }),
                clone;
    OK(cudaGraphRetainUserObject(graph, object, 1, cudaGraphUserObjectMove));
    OK(cudaUserObjectRelease(object));
    OK(cudaGraphClone(&clone, graph));
    OK(cudaGraphReleaseUserObject(graph, object));
    cudaGraphExec_t exec = instantiate(clone);
    OK(cudaGraphDestroy(clone));
    OK(cudaGraphLaunch(exec, 0));
    OK(cudaGraphExecDestroy(exec));
    REQUIRE(sem_trywait(&resource.destroyed));
    sem_post(&resource.may_run);
    sem_wait(&resource.destroyed);
    REQUIRE(resource.uses_when_destroyed == 1);
    FAILS(InvalidValue, cudaUserObjectRetain(object));
}

__global__ void increment(int *count) {
    ++*count;
}

// More nodes than the queue has room for: a row of diamonds, and then one wide fork.
static void large() {
    enum { DIAMONDS = 8000, WIDTH = 1000, LAUNCHES = 3 };
    int *counts = zeroed(WIDTH);
    cudaStream_t side = new_stream();
    cudaGraph_t graph = capture([&](cudaStream_t stream) {
        for (int i = 0; i < DIAMONDS; i++) {
            follow(side, stream);
            increment<<<1, 1, 0, stream>>>(counts + i % 2);
            increment<<<1, 1, 0, side>>>(counts + 1 - i % 2);
            follow(stream, side);
        }
        cudaStream_t sides[WIDTH];
        for (int i = 0; i < WIDTH; i++) {
            follow(sides[i] = new_stream(), stream);
            increment<<<1, 1, 0, sides[i]>>>(counts + i);
        }
        for (cudaStream_t each : sides) {
            follow(stream, each);
            OK(cudaStreamDestroy(each));
        }
    });
    cudaGraphExec_t exec = instantiate(graph);
    for (int i = 0; i < LAUNCHES; i++)
        OK(cudaGraphLaunch(exec, 0));
    REQUIRE(take(counts + 1) == LAUNCHES * (DIAMONDS + 1) && take(counts + WIDTH - 1) == LAUNCHES);
}

template <char> __global__ void named() {}

static void dot() {
    cudaGraph_t graph = new_graph();
    cudaGraphNode_t first = add_append(graph, nullptr, 1), child;
    OK(cudaGraphAddChildGraphNode(&child, graph, &first, 1, capture([](cudaStream_t stream) {
        named<'"'><<<2, 3, 0, stream>>>();
    })));
    OK(cudaGraphDebugDotPrint(graph, "graph %s.dot", cudaGraphDebugDotFlagsKernelNodeParams));
    FAILS(OperatingSystem, cudaGraphDebugDotPrint(graph, "missing/graph.dot", 0));
}

int main(int argc, char **argv) {
    CASE(edges)
    CASE(nodes)
    CASE(arrays)
    CASE(updates)
    CASE(captures)
    CASE(capture_errors)
    CASE(memory)
    CASE(conditionals)
    CASE(user_objects)
    CASE(large)
    CASE(dot)
}
