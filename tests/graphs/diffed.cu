// Graphs for cusim diff. The argument names one in which cusim's side makes a slip.
#include "common.cuh"

static __device__ float slip(bool slips) {
#ifdef __CUSIM__
    return slips && threadIdx.x == 5;
#else
    return 0;
#endif
}

__global__ void add(float *sums, const float *terms, bool slips) {
    sums[threadIdx.x] = terms[threadIdx.x] + threadIdx.x + slip(slips);
}

__global__ void multiply(float *products, bool slips) {
    products[threadIdx.x] = 2.0f * threadIdx.x + slip(slips);
}

int main(int argc, char **argv) {
    auto asks = [&](const char *name) { return !strcmp(argv[argc - 1], name); };
    float *sums = (float *)zeroed(8), *products = (float *)zeroed(8), *terms;
    cudaGraph_t graph;
    OK(cudaStreamBeginCapture(nullptr, cudaStreamCaptureModeGlobal));
    OK(cudaMallocAsync(&terms, 32, nullptr));
    OK(cudaMemsetAsync(terms, 0, 32));
    add<<<1, 8>>>(sums, terms, asks("captured"));
    if (asks("beside"))
        multiply<<<1, 8, 0, new_stream()>>>(products, false);
    OK(cudaFreeAsync(terms, nullptr));
    OK(cudaStreamEndCapture(nullptr, &graph));
    cudaGraphExec_t exec = instantiate(graph);
    for (int i = 0; i < 2; i++)
        OK(cudaGraphLaunch(exec, nullptr)); // captured

    bool slips = asks("added");
    void *arguments[] = {&products, &slips};
    cudaKernelNodeParams params = {(void *)multiply, 1, 8, 0, arguments};
    cudaGraphNode_t node;
    graph = new_graph();
    OK(cudaGraphAddKernelNode(&node, graph, nullptr, 0, &params));
    OK(cudaGraphLaunch(instantiate(graph), nullptr)); // added
    add<<<1, 8>>>(sums, products, false);
    OK(cudaDeviceSynchronize());
}
