// Each case lacks one edge or one step, unless FIXED is in the environment.
#include "common.cuh"

static const bool fixed = getenv("FIXED");

__global__ void produce(int *value) {
    *value = 7; // produce
}

__global__ void consume(const int *value, int *result) {
    *result = *value + 1; // consume
}

static void launch(cudaGraph_t graph) {
    OK(cudaGraphLaunch(instantiate(graph), 0));
    OK(cudaDeviceSynchronize());
}

static void missing_edge() {
    int *value = zeroed(2), *result = value + 1;
    void *arguments[] = {&value, &result};
    cudaKernelNodeParams producing = {(void *)produce, 1, 1, 0, arguments};
    cudaKernelNodeParams consuming = {(void *)consume, 1, 1, 0, arguments};
    cudaGraph_t graph = new_graph();
    cudaGraphNode_t a, b;
    OK(cudaGraphAddKernelNode(&a, graph, nullptr, 0, &producing)); // add producer
    OK(cudaGraphAddKernelNode(&b, graph, &a, fixed, &consuming));  // add consumer
    launch(graph);
}

static void early_fork() {
    int *value = zeroed(2);
    cudaStream_t side = new_stream();
    launch(capture([&](cudaStream_t stream) {
        follow(side, stream);
        OK(cudaMemsetAsync(value, 1, 4, stream)); // capture memset
        if (fixed)
            follow(side, stream);
        consume<<<1, 1, 0, side>>>(value, value + 1); // capture consumer
        follow(stream, side);
    }));
}

static void other_stream() {
    int *value = zeroed(2);
    cudaStream_t first = new_stream(), second = new_stream();
    OK(cudaDeviceSynchronize());
    cudaGraph_t graph = capture([&](cudaStream_t stream) {
        produce<<<1, 1, 0, stream>>>(value); // capture producer
    });
    OK(cudaGraphLaunch(instantiate(graph), first));
    if (fixed)
        follow(second, first);
    consume<<<1, 1, 0, second>>>(value, value + 1); // launch consumer
    OK(cudaDeviceSynchronize());
}

static void beside_body() {
    int *value = zeroed(2);
    cudaStream_t side = new_stream();
    cudaGraph_t graph = new_graph();
    cudaGraphConditionalHandle handle;
    OK(cudaGraphConditionalHandleCreate(&handle, graph, 1, cudaGraphCondAssignDefault));
    launch(capture(
        [&](cudaStream_t stream) {
            follow(side, stream);
            cudaGraph_t body = *capture_conditional(stream, handle, cudaGraphCondTypeIf);
            auto work = [&](cudaStream_t inner) {
                produce<<<1, 1, 0, inner>>>(value); // capture body
            };
            capture(work, body);
            if (fixed)
                follow(side, stream);
            consume<<<1, 1, 0, side>>>(value, value + 1); // capture beside
            follow(stream, side);
        },
        graph));
}

static void unset_condition() {
    cudaGraph_t graph = new_graph();
    cudaGraphNodeParams params = {cudaGraphNodeTypeConditional};
    cudaGraphConditionalHandle *handle = &params.conditional.handle;
    OK(cudaGraphConditionalHandleCreate(handle, graph, 1, fixed)); // create handle
    params.conditional.size = 1;
    cudaGraphNode_t node;
    OK(cudaGraphAddNode(&node, graph, nullptr, nullptr, 0, &params)); // add conditional
    launch(graph);
}

static void freed_in_graph() {
    int *result = zeroed(), *value;
    launch(capture([&](cudaStream_t stream) {
        OK(cudaMallocAsync(&value, 4, stream)); // capture allocation
        produce<<<1, 1, 0, stream>>>(value);
        if (fixed)
            consume<<<1, 1, 0, stream>>>(value, result);
        OK(cudaFreeAsync(value, stream)); // capture free
        if (!fixed)
            consume<<<1, 1, 0, stream>>>(value, result);
    }));
}

// What one launch wrote is gone in the next.
static void stale_contents() {
    int *result = zeroed(), *value;
    cudaGraph_t graph = capture([&](cudaStream_t stream) {
        OK(cudaMallocAsync(&value, 4, stream));
        produce<<<1, 1, 0, stream>>>(value);
        consume<<<1, 1, 0, stream>>>(value, result);
        OK(cudaFreeAsync(value, stream));
    });
    cudaGraphExec_t exec = instantiate(graph);
    cudaGraphNode_t nodes[2];
    size_t count = 2;
    OK(cudaGraphGetNodes(graph, nodes, &count));
    OK(cudaGraphLaunch(exec, 0));
    OK(cudaGraphNodeSetEnabled(exec, nodes[1], fixed));
    OK(cudaGraphLaunch(exec, 0));
    int consumed;
    OK(cudaMemcpy(&consumed, result, sizeof consumed, cudaMemcpyDeviceToHost));
}

__global__ void produce_early(int *value) {
    cudaTriggerProgrammaticLaunchCompletion();
    *value = 7;
}

__global__ void consume_early(int *value, bool waits) {
    if (waits)
        cudaGridDependencySynchronize();
    value[1] = *value; // consume early
}

static void programmatic_edge() {
    int *value = zeroed(2);
    cudaLaunchAttribute early = {cudaLaunchAttributeProgrammaticStreamSerialization};
    early.val.programmaticStreamSerializationAllowed = 1;
    cudaGraph_t graph = capture([&](cudaStream_t stream) {
        produce_early<<<1, 1, 0, stream>>>(value);
        cudaLaunchConfig_t config = {1, 1, 0, stream, &early, 1};
        OK(cudaLaunchKernelEx(&config, consume_early, value, fixed));
    });
    cudaGraphNode_t from, to;
    cudaGraphEdgeData data;
    size_t count = 1;
    OK(cudaGraphGetEdges(graph, &from, &to, &data, &count));
    REQUIRE(data.type == cudaGraphDependencyTypeProgrammatic);
    launch(graph);
}

int main(int argc, char **argv) {
    CASE(missing_edge)
    CASE(early_fork)
    CASE(other_stream)
    CASE(beside_body)
    CASE(unset_condition)
    CASE(freed_in_graph)
    CASE(stale_contents)
    CASE(programmatic_edge)
}
