// Each way to launch from a kernel, and each call of the runtime there. Needs -rdc and other.cu.
#include "launchers.cuh"

#include <cstdio>
#include <cstring>

__device__ int failures;
#define EXPECT(condition)                                                           \
    do {                                                                            \
        if (!(condition))                                                           \
            printf("line %d: %s\n", __LINE__, #condition), atomicAdd(&failures, 1); \
    } while (0)

// Appends a digit, so that the number tells the order.
__global__ void digit(int *cell, int value) {
    *cell = 10 * *cell + value;
}

__global__ void expect(const int *cell, int wanted, int line) {
    if (*cell != wanted)
        printf("line %d: %d, not %d\n", line, *cell, wanted), atomicAdd(&failures, 1);
}
#define AT_END(cell, wanted) expect<<<1, 1, 0, cudaStreamTailLaunch>>>(cell, wanted, __LINE__)

// ---- Spellings ----

struct alignas(16) Mixed {
    char small;
    double real;
};

namespace inner {
template <class T, int Scale = 1> __global__ void put(T *cell, T value) {
    *cell = Scale * value;
}
} // namespace inner

__global__ void overloaded(int *cell, float) {
    *cell = 1;
}
__global__ void overloaded(int *cell, long) {
    *cell = 2;
}
static __global__ void mixed(int *cell, bool flag, Mixed both, short last = 4) {
    *cell = flag + both.small + (int)both.real + last;
}
template <class Function> __global__ void apply(Function function) {
    function();
}
template <class... Values> __device__ void forward(Values... values) {
    digit<<<1, 1>>>(values...);
}
__host__ __device__ void from_either(int *cell) {
    digit<<<1, 1>>>(cell, 7);
}

struct Member {
    int *cell;
    __device__ void launch() const { digit<<<1, 1>>>(cell, 8); }
};

__device__ void (*chosen)(int *, int) = digit;

__global__ void spellings(int *cells) {
    inner::put<<<1, 1>>>(cells, 3);
    AT_END(cells, 3);
    if (cells)
        ::inner::put<int, 2><<<dim3(1), 1>>>(cells + 1, 3);
    else
        overloaded<<<1, 1>>>(NULL, 0.f);
    AT_END(cells + 1, 6);
    overloaded<<<1, 1>>>(cells + 2, 1L), overloaded<<<1, 1>>>(cells + 3, 1.f);
    AT_END(cells + 2, 2);
    AT_END(cells + 3, 1);
    mixed<<<1, 1>>>(cells + 4, true, {20, 300.5});
    AT_END(cells + 4, 325);
    apply<<<1, 1>>>([=] { cells[5] = 5; });
    AT_END(cells + 5, 5);

    int *cell = cells + 6;
    LAUNCH(digit, cell, 1);
    LAUNCH_ONE(digit)(cell, 2);
    digit SHAPE(1, 1)(cell, 3);
    in_header(cell, 4);
    forward(cell, 5);
    chosen<<<1, 1>>>(cell, 6);
    from_either(cell);
    Member{cell}.launch();
    AT_END(cell, 12345678);
    LAUNCH((inner::put<int, 3>), cells + 7, 3);
    AT_END(cells + 7, 9);

    const char *name;
    LAUNCH_AND_NAME(name, mixed, cells + 10, false, Mixed{1, 2});
    AT_END(cells + 10, 7);
    EXPECT(name[0] == 'm' && !name[5]);

    elsewhere<<<1, 1>>>(cells + 8, 1);
    instantiated<short><<<1, 1>>>(cells + 8, 2);
    launch_elsewhere(cells + 8);
    AT_END(cells + 8, 123);

    struct Parameters {
        int *cell, value;
    } *buffer = (Parameters *)cudaGetParameterBuffer(alignof(Parameters), sizeof(Parameters));
    buffer->cell = cells + 9;
    buffer->value = 4;
    EXPECT(cudaLaunchDevice((void *)&inner::put<int, 5>, buffer, 1, 1, 0, 0) == cudaSuccess);
    AT_END(cells + 9, 20);
}

// ---- Order ----

__global__ void with_descendants(int *cell) {
    digit<<<1, 1, 0, cudaStreamTailLaunch>>>(cell, 3);
    digit<<<1, 1, 0, cudaStreamFireAndForget>>>(cell, 2);
}

__global__ void order(int *cells) {
    digit<<<1, 1, 0, cudaStreamTailLaunch>>>(cells, 6);
    with_descendants<<<1, 1, 0, cudaStreamTailLaunch>>>(cells);
    AT_END(cells, 12345623);
    cudaStream_t first;
    cudaEvent_t event;
    EXPECT(cudaStreamCreateWithFlags(&first, cudaStreamNonBlocking) == cudaSuccess);
    EXPECT(cudaEventCreateWithFlags(&event, cudaEventDisableTiming) == cudaSuccess);
    *cells = 1;
    with_descendants<<<1, 1, 0, first>>>(cells);
    digit<<<1, 1, 0, first>>>(cells, 4);
    cudaEventRecord(event, first);
    cudaStreamWaitEvent(cudaStreamPerThread, event);
    digit<<<1, 1, 0, cudaStreamPerThread>>>(cells, 5);
    EXPECT(cudaEventRecord(event, cudaStreamTailLaunch) == cudaErrorInvalidValue);
    EXPECT(cudaStreamWaitEvent(cudaStreamFireAndForget, event) == cudaErrorInvalidValue);
    EXPECT(cudaEventDestroy(event) == cudaSuccess && cudaStreamDestroy(first) == cudaSuccess);
}

// Sums by halves, in dynamic shared memory.
__global__ void fold(int *values) {
    extern __shared__ int pair[];
    pair[threadIdx.x] = values[threadIdx.x] + values[threadIdx.x + blockDim.x];
    values[threadIdx.x] = pair[threadIdx.x];
    __syncthreads();
    if (threadIdx.x == 0 && blockDim.x > 1)
        fold<<<1, blockDim.x / 2, blockDim.x / 2 * sizeof(int)>>>(values);
}

__global__ void fill(int *values) {
    values[threadIdx.x] = threadIdx.x;
    __syncthreads();
    if (threadIdx.x == 5) {
        fold<<<1, 32, 32 * sizeof(int)>>>(values);
        AT_END(values, 63 * 32);
    }
}

// More often than launches may be pending.
__global__ void again(int *cell) {
    if (++*cell < 2100)
        again<<<1, 1, 0, cudaStreamTailLaunch>>>(cell);
}

__global__ void until_set(int *flag) {
    if (!atomicAdd(flag, 0))
        until_set<<<1, 1, 0, cudaStreamTailLaunch>>>(flag);
}

__global__ void count(int *cell) {
    atomicAdd(cell, 1);
}

__global__ void each_thread(int *cell) {
    count<<<1, 3, 0, threadIdx.x % 2 ? cudaStreamFireAndForget : 0>>>(cell);
    if (blockIdx.x + threadIdx.x == 0)
        AT_END(cell, 4 * 50 * 3);
}

// ---- The other calls ----

__global__ void release(int *pointer) {
    EXPECT(cudaFree(pointer) == cudaSuccess);
}

__global__ void transfers(int *cells) {
    int *heap;
    EXPECT(cudaMalloc(&heap, 8 * sizeof(int)) == cudaSuccess);
    cudaMemsetAsync(heap, 0, 8 * sizeof(int));
    digit<<<1, 1>>>(heap + 2, 9);
    cudaMemcpyAsync(cells, heap + 2, sizeof(int), cudaMemcpyDeviceToDevice);
    cudaMemset2DAsync(heap + 1, 16, 1, 1, 2);
    cudaMemcpy2DAsync(cells + 1, 4, heap + 1, 16, 4, 2, cudaMemcpyDeviceToDevice);
    cudaMemset3DAsync({heap, 8, 8, 2}, 2, {1, 2, 2});
    cudaMemcpy3DParms box = {};
    box.srcPtr = {heap, 8, 8, 2};
    box.srcPos = {0, 1, 1};
    box.dstPtr = {cells + 3, 4, 4, 1};
    box.extent = {4, 1, 1};
    box.kind = cudaMemcpyDeviceToDevice;
    cudaMemcpy3DAsync(&box);
    EXPECT(cudaGetLastError() == cudaSuccess);
    EXPECT(cudaMemsetAsync(heap, 0, 4096) == cudaErrorInvalidValue);
    EXPECT(cudaMalloc(&heap, 1ull << 40) == cudaErrorMemoryAllocation);
    release<<<1, 1>>>((int *)box.srcPtr.ptr);
    AT_END(cells, 9);
    AT_END(cells + 2, 1);
    AT_END(cells + 3, 2);
    cudaGetLastError();
}

__constant__ float weights[100];
__global__ void __launch_bounds__(64) bounded() {}

__global__ void questions(int multiprocessors, void (*from_host)()) {
    int value = -1;
    size_t limit = 0;
    cudaFuncAttributes attributes;
    EXPECT(!cudaGetDevice(&value) && value == 0);
    EXPECT(!cudaGetDeviceCount(&value) && value == 1);
    EXPECT(!cudaRuntimeGetVersion(&value) && value == CUDART_VERSION);
    EXPECT(!cudaDeviceGetAttribute(&value, cudaDevAttrMultiProcessorCount, 0) &&
           value == multiprocessors);
    EXPECT(!cudaDeviceGetLimit(&limit, cudaLimitDevRuntimePendingLaunchCount) && limit == 2048);
    EXPECT(!cudaFuncGetAttributes(&attributes, bounded) && attributes.maxThreadsPerBlock == 64);
    EXPECT(attributes.constSizeBytes == sizeof weights && weights[threadIdx.x] == 0);
    EXPECT(!cudaOccupancyMaxActiveBlocksPerMultiprocessor(&value, (void *)bounded, 64, 0) &&
           value > 0);

    // Each thread has its own last error.
    bounded<<<threadIdx.x, 1>>>();
    __syncthreads();
    cudaError_t wanted = threadIdx.x ? cudaSuccess : cudaErrorInvalidConfiguration;
    EXPECT(cudaPeekAtLastError() == wanted && cudaGetLastError() == wanted && !cudaGetLastError());
    EXPECT(cudaGetErrorName(cudaErrorInvalidValue)[9] == 'I' && *cudaGetErrorString(wanted));
    from_host<<<1, 1>>>();
    EXPECT(cudaGetLastError() == cudaErrorInvalidDeviceFunction);
    cudaStream_t stream;
    EXPECT(cudaStreamCreateWithFlags(&stream, 0) == cudaErrorInvalidValue);
}

__global__ void deeper(int *depth) {
    ++*depth;
    deeper<<<1, 1>>>(depth);
    cudaError_t error = cudaGetLastError();
    EXPECT(!error || error == cudaErrorLaunchPendingCountExceeded);
}

int main() {
    int *cells, multiprocessors, failed;
    cudaMalloc(&cells, 64 * sizeof(int));
    for (auto kernel : {spellings, order, transfers}) {
        cudaMemset(cells, 0, 64 * sizeof(int));
        kernel<<<1, 1>>>(cells);
    }
    fill<<<1, 64>>>(cells);
    cudaMemset(cells, 0, 64 * sizeof(int));
    each_thread<<<4, 50>>>(cells);
    again<<<1, 1>>>(cells + 1);
    expect<<<1, 1>>>(cells + 1, 2100, __LINE__);
    LAUNCH(digit, cells + 2, 1);
    from_either(cells + 2);
    expect<<<1, 1>>>(cells + 2, 17, __LINE__);
    cudaDeviceGetAttribute(&multiprocessors, cudaDevAttrMultiProcessorCount, 0);
    questions<<<1, 2>>>(multiprocessors, bounded);
    cudaStream_t streams[2];
    for (cudaStream_t &stream : streams)
        cudaStreamCreate(&stream);
    until_set<<<1, 1, 0, streams[0]>>>(cells + 4);
    count<<<1, 1, 0, streams[1]>>>(cells + 4);
    cudaDeviceSynchronize();
    cudaDeviceSetLimit(cudaLimitDevRuntimePendingLaunchCount, 30);
    deeper<<<1, 1>>>(cells + 3);
    expect<<<1, 1>>>(cells + 3, 31, __LINE__);
    cudaError_t error = cudaMemcpyFromSymbol(&failed, failures, sizeof failed);
    cudaFree(cells);
    puts(error || failed ? "FAIL" : "PASS");
}
