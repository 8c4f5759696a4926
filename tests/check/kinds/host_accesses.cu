// The host's own reads and writes against the device's work, and mistakes in copies.
#include "sharing.cuh"

#include <algorithm>
#include <atomic>
#include <vector>

constexpr auto IN = cudaMemcpyHostToDevice, OUT = cudaMemcpyDeviceToHost;
constexpr auto ACROSS = cudaMemcpyDeviceToDevice;
constexpr size_t ROW = N * sizeof(int);
int plain[4 * N];

__managed__ int total;
__global__ void set_total() {
    total = 1;
}

__global__ void fill_even_bytes(char *p) {
    p[2 * T] = 1;
}

static void against_kernels(int *p) {
    fill<<<1, N, 0, first>>>(p + N, 1);
    sink = p[N - 1] + p[2 * N];
    sink = p[2 * N - 1]; // BUG: race
    cudaStreamSynchronize(second);
    memcpy(plain, p + 1, ROW + sink / 9); // BUG: race
    std::fill(p, p + 2 * N, 7);           // BUG: race
    sink = *std::max_element(p + 2 * N, p + 4 * N);
    cudaStreamSynchronize(first);
    sink = p[N];

    peek<<<1, N, 0, first>>>(p);
    sink = p[3];
    for (int i = 4 * N - 1; i >= N - 1; i--)
        p[i] = i; // BUG: race
    cudaDeviceSynchronize();

    char *bytes = (char *)p;
    fill_even_bytes<<<1, N>>>(bytes);
    for (int i = 1; i < 2 * N; i += 2)
        sink = sink + bytes[i]++;
    sink = bytes[2 * N - 2]; // BUG: race

    set_total<<<1, 1>>>();
    sink = total; // BUG: race
    cudaDeviceSynchronize();
    sink = total;
}

__global__ void gather_evens(const int *in, int *out) {
    out[2 * (B * N + T)] = in[B * N + T];
}

// The screen knows only the range that a launch touched.
static void against_screened_launches() {
    constexpr int BLOCKS = 64;
    int *in, *out;
    cudaMallocManaged(&in, BLOCKS * ROW);
    cudaMallocManaged(&out, 2 * BLOCKS * ROW);
    gather_evens<<<BLOCKS, N>>>(in, out);
    out[N + 1] = in[N];
    cudaDeviceSynchronize();
    gather_evens<<<BLOCKS, N>>>(in, out);
    sink = out[N]; // BUG: race
    cudaDeviceSynchronize();
    gather_evens<<<BLOCKS, N>>>(in, out);
    in[N] = 1; // BUG: race
    cudaFree(in);
    cudaFree(out);
}

static void against_copies(int *p) {
    Zeroed<int> d(4 * N);
    cudaEvent_t done;
    cudaEventCreate(&done);
    cudaMemcpyAsync(d, p, ROW, IN, first);
    cudaEventRecord(done, first);
    cudaMemcpyAsync(p + N, d, ROW, OUT, first);
    sink = p[0];
    p[1] = 1; // BUG: race
    cudaEventSynchronize(done);
    p[2] = 1;
    sink = p[N]; // BUG: race
    while (cudaStreamQuery(first) == cudaErrorNotReady) {
    }
    sink = p[N];
    cudaMemcpy2DAsync(p, ROW, d, ROW, 8, 4, OUT, first);
    p[N + 2] = 1;
    memset(p + 2 * N + 1, 0, 8 + sink); // BUG: race
    cudaEventDestroy(done);
}

static void against_graphs(int *p) {
    cudaGraph_t graph;
    cudaGraphExec_t exec;
    cudaStreamBeginCapture(first, cudaStreamCaptureModeGlobal);
    fill<<<1, N, 0, first>>>(p, 1);
    cudaStreamEndCapture(first, &graph);
    cudaGraphInstantiate(&exec, graph);
    p[0] = 2;
    cudaGraphLaunch(exec, first);
    sink = p[1]; // BUG: race
    cudaStreamSynchronize(first);
    sink = p[1];
    cudaGraphExecDestroy(exec);
    cudaGraphDestroy(graph);
}

static std::atomic<bool> was_called;

static void in_host_functions(int *p) {
    fill<<<1, N, 0, first>>>(p, 1);
    cudaLaunchHostFunc(first, [](void *p) { std::fill_n((int *)p, N, 2); }, p);
    peek<<<1, N, 0, first>>>(p);
    cudaLaunchHostFunc(second, [](void *p) { sink = *(int *)p; }, p); // BUG: race
    cudaDeviceSynchronize();

    cudaLaunchHostFunc(first, [](void *p) { *(int *)p = 3; }, p);
    sink = p[0]; // BUG: race
    cudaDeviceSynchronize();

    cudaLaunchHostFunc(first, [](void *p) { *(int *)p = 4; }, p); // BUG: race
    peek<<<1, N, 0, second>>>(p);
    cudaDeviceSynchronize();

    was_called = false;
    fill<<<1, N, 0, first>>>(p, 5);
    cudaLaunchHostFunc(first, [](void *) { was_called = true; }, nullptr);
    while (!was_called) {
    }
    sink = p[0];
}

__global__ void serve(volatile int *flags, int *data) {
    while (!flags[0]) {
    }
    __threadfence_system();
    data[1] = data[0] + 1;
    __threadfence_system();
    flags[1] = 1;
}

static void through_flags(int *p) {
    volatile int *flags = p;
    serve<<<1, 1>>>(flags, p + N);
    p[N] = 1;
    flags[0] = 1;
    while (!flags[1]) {
    }
    sink = p[N + 1];
}

static void registered() {
    Zeroed<int> d(N);
    int on_stack[N] = {};
    cudaHostRegister(on_stack, ROW, 0);
    cudaMemcpyAsync(on_stack, d, ROW, OUT, first);
    sink = on_stack[5]; // BUG: race
    cudaHostUnregister(on_stack);
    sink = on_stack[5];

    std::vector<int> whole(4 * N);
    cudaHostRegister(&whole[2 * N], ROW, 0);
    cudaMemcpyAsync(d, &whole[2 * N], ROW, IN, first);
    whole[2 * N - 1] = whole[3 * N] = 1;
    memset(whole.data(), 0, 4 * ROW + sink); // BUG: race
    cudaHostUnregister(&whole[2 * N]);

    int *block = (int *)malloc(ROW), *array = new int[2 * N];
    cudaHostRegister(block, ROW, 0);
    cudaHostRegister(array + N, ROW, 0);
    free(block);    // BUG: use-after-free
    delete[] array; // BUG: use-after-free
    cudaHostUnregister(block);
    cudaHostUnregister(array + N);
}

static void late_arrivals() {
    Zeroed<int> d(N);
    cudaMemcpy(d, plain, ROW, IN);
    peek<<<1, N>>>(d);
    cudaDeviceSynchronize();
    cudaMemcpy(d, plain, ROW, IN); // BUG: race
    plain[0] = 1;
    peek<<<1, N, 0, first>>>(d);
    cudaDeviceSynchronize();
    with_shared([&](int *p) {
        cudaMemcpy(d, p, ROW, IN);
        peek<<<1, N, 0, first>>>(d);
    });

    int *pooled;
    cudaMallocAsync(&pooled, ROW, first);
    cudaMemsetAsync(pooled, 0, ROW, second); // BUG: race
    cudaStreamSynchronize(second);
    cudaFreeAsync(pooled, first);
}

static void bad_copies(int *p) {
    Zeroed<int> a(4 * N), b(N);
    cudaMemcpy(a, a + N, ROW, ACROSS);
    cudaMemcpy(a, a + N - 1, ROW, ACROSS); // BUG: overlapping-copy
    cudaMemcpy2D(a, ROW, a + 2, ROW, 8, 4, ACROSS);
    cudaMemcpy2D(a + N, ROW, a, ROW, 8, 3, ACROSS); // BUG: overlapping-copy
    cudaMemcpy(a, b, ROW, cudaMemcpyDefault);
    cudaMemcpy(a, p, ROW, ACROSS);
    cudaMemcpy(a, b, ROW, OUT);                      // BUG: copy-direction
    cudaMemcpy(p, b, ROW, IN);                       // BUG: copy-direction
    cudaMemcpy(plain, b, ROW, cudaMemcpyHostToHost); // BUG: copy-direction
}

__device__ int factor, table[N];
__constant__ int weights[4];
__device__ const int limit = 3;

static void device_variables() {
    factor = 1;                                       // BUG: device-pointer
    sink = weights[2];                                // BUG: device-pointer
    std::fill(table + 1, table + N, 1);               // BUG: device-pointer
    cudaMemcpy(plain, table, ROW, cudaMemcpyDefault); // BUG: device-pointer
    cudaMemcpyToSymbol(table, plain, ROW);
    sink = limit;
}

int main() {
    device_variables();
    for (auto work : {against_kernels, against_copies, against_graphs, in_host_functions,
                      through_flags, bad_copies})
        with_shared(work);
    against_screened_launches();
    registered();
    late_arrivals();
    return run_cases();
}
