// What the programs here share. Each runs the cases that its arguments name.
#include <cstdio>
#include <cstring>
#include <initializer_list>

#define REQUIRE(...) \
    ((__VA_ARGS__) ? (void)0 : (printf("line %d: %s\n", __LINE__, #__VA_ARGS__), exit(1)))
#define OK(...) expect(cudaSuccess, __VA_ARGS__, __LINE__)
#define FAILS(error, ...) expect(cudaError##error, __VA_ARGS__, __LINE__)

inline void expect(cudaError_t expected, cudaError_t got, int line) {
    if (got != expected) {
        printf("line %d: got %s, not %s\n", line, cudaGetErrorName(got),
               cudaGetErrorName(expected));
        exit(1);
    }
    cudaGetLastError();
}

#define CASE(name)                   \
    for (int i = 1; i < argc; i++)   \
        if (!strcmp(argv[i], #name)) \
            name(), puts(#name), OK(cudaDeviceReset());

// Appends a digit, so that the result shows the order.
__global__ void append(int *number, int digit) {
    *number = *number * 10 + digit; // append
}

inline int *zeroed(size_t count = 1) {
    int *memory;
    OK(cudaMalloc(&memory, count * sizeof(int)));
    OK(cudaMemset(memory, 0, count * sizeof(int)));
    return memory;
}

// Waits, reads it and sets it to 0.
inline int take(int *number) {
    int value;
    OK(cudaDeviceSynchronize());
    OK(cudaMemcpy(&value, number, sizeof value, cudaMemcpyDefault));
    OK(cudaMemset(number, 0, sizeof value));
    OK(cudaDeviceSynchronize());
    return value;
}

inline cudaStream_t new_stream(unsigned flags = cudaStreamNonBlocking) {
    cudaStream_t stream;
    OK(cudaStreamCreateWithFlags(&stream, flags));
    return stream;
}

inline cudaEvent_t new_event() {
    cudaEvent_t event;
    OK(cudaEventCreate(&event));
    return event;
}

inline cudaGraph_t new_graph() {
    cudaGraph_t graph;
    OK(cudaGraphCreate(&graph, 0));
    return graph;
}

inline cudaGraphExec_t instantiate(cudaGraph_t graph, unsigned flags = 0) {
    cudaGraphExec_t exec;
    OK(cudaGraphInstantiate(&exec, graph, flags));
    return exec;
}

// Into `graph`, if there is one.
template <class Work> cudaGraph_t capture(Work work, cudaGraph_t graph = nullptr) {
    cudaStream_t stream = new_stream();
    OK(graph ? cudaStreamBeginCaptureToGraph(stream, graph, nullptr, nullptr, 0,
                                             cudaStreamCaptureModeGlobal)
             : cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
    work(stream);
    OK(cudaStreamEndCapture(stream, &graph));
    OK(cudaStreamDestroy(stream));
    return graph;
}

inline void follow(cudaStream_t later, cudaStream_t earlier) {
    cudaEvent_t event = new_event();
    OK(cudaEventRecord(event, earlier));
    OK(cudaStreamWaitEvent(later, event));
    OK(cudaEventDestroy(event));
}

// Adds a conditional node where the capture has got to, and returns its bodies.
inline cudaGraph_t *capture_conditional(cudaStream_t stream, cudaGraphConditionalHandle handle,
                                        cudaGraphConditionalNodeType type, unsigned bodies = 1) {
    cudaStreamCaptureStatus status;
    cudaGraph_t graph;
    const cudaGraphNode_t *after;
    size_t count;
    OK(cudaStreamGetCaptureInfo(stream, &status, nullptr, &graph, &after, nullptr, &count));
    cudaGraphNodeParams params = {cudaGraphNodeTypeConditional};
    params.conditional = {handle, type, bodies};
    cudaGraphNode_t node;
    OK(cudaGraphAddNode(&node, graph, after, nullptr, count, &params));
    OK(cudaStreamUpdateCaptureDependencies(stream, &node, nullptr, 1,
                                           cudaStreamSetCaptureDependencies));
    return params.conditional.phGraph_out;
}
