// Mistakes of dynamic parallelism. With the argument "fixed", the same kernels make none.
#include <cassert>
#include <cstdio>
#include <cstring>

__global__ void set(int *cell, int value) {
    *cell = value;
}

__global__ void copy(const int *in, int *out) {
    *out = *in;
}

__global__ void reads_result(int *cells, bool fixed) {
    set<<<1, 1>>>(cells, 1);
    if (fixed)
        copy<<<1, 1, 0, cudaStreamTailLaunch>>>(cells, cells + 1);
    else
        cells[1] = cells[0]; // BUG: race
}

__global__ void writes_late(int *cells, bool fixed) {
    if (fixed)
        cells[0] = 1;
    copy<<<1, 1>>>(cells, cells + 1);
    if (!fixed)
        cells[0] = 1; // BUG: race
}

__global__ void lacks_barrier(int *cells, bool fixed) {
    if (threadIdx.x == 40)
        cells[0] = 1; // BUG: race
    if (fixed)
        __syncthreads();
    if (threadIdx.x == 0)
        copy<<<1, 1>>>(cells, cells + 1);
}

__global__ void relay(int *cells) {
    copy<<<1, 1, 0, cudaStreamFireAndForget>>>(cells, cells + 1);
}

// What a grandchild may see is what its parent may.
__global__ void from_other_block(int *cells, bool fixed) {
    if (blockIdx.x == !fixed)
        cells[0] = 1; // BUG: race
    if (blockIdx.x == 0)
        relay<<<1, 1>>>(cells);
}

__global__ void produce(int *cell) {
    *cell = 1; // BUG: race
}

__global__ void two_streams(int *cells, bool fixed) {
    cudaStream_t stream;
    cudaEvent_t event;
    cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking);
    cudaEventCreateWithFlags(&event, cudaEventDisableTiming);
    produce<<<1, 1, 0, stream>>>(cells);
    cudaEventRecord(event, stream);
    if (fixed)
        cudaStreamWaitEvent(0, event);
    relay<<<1, 1>>>(cells);
}

__global__ void add(int *cell) {
    *cell += 1; // BUG: race
}

// The null stream is a block's.
__global__ void null_streams(int *cells) {
    add<<<1, 1>>>(cells);
}

__global__ void sets_before_copy(int *cells, bool fixed) {
    cells[0] = 1;
    set<<<1, 1, 0, fixed ? 0 : cudaStreamPerThread>>>(cells + 1, 1);
    cudaMemcpyAsync(cells + 2, cells, 8, cudaMemcpyDeviceToDevice); // BUG: race
}

struct Holder {
    int size;
    int *pointer;
};

__global__ void keep(int *) {}
__global__ void hold(Holder) {}

__global__ void passes_private(int *cells, bool fixed) {
    __shared__ int tile[4];
    int own[4];
    keep<<<1, 1>>>(fixed ? cells : own);       // BUG: invalid-address-space
    keep<<<1, 1>>>(fixed ? cells : tile + 1);  // BUG: invalid-address-space
    hold<<<1, 1>>>({4, fixed ? cells : tile}); // BUG: invalid-address-space
}

__global__ void uses_stream(int *cells, cudaStream_t stream) {
    keep<<<1, 1, 0, stream>>>(cells); // BUG: invalid-argument
}

__global__ void passes_stream(int *cells, bool fixed) {
    cudaStream_t stream = 0;
    if (!fixed)
        cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking);
    uses_stream<<<1, 1>>>(cells, stream);
}

__global__ void ignores_failures(int *cells, bool fixed) {
    keep<<<1, fixed ? 1 : 2000>>>(cells); // WARN: unchecked-error
    cudaGetDevice(cells);
}

__global__ void launches_many(int *cells, bool fixed) {
    if (!fixed || threadIdx.x < 8)
        keep<<<1, 1>>>(cells); // WARN: unchecked-error
}

__global__ void reads_in_arguments(int *cells, bool fixed) {
    set<<<1, 1>>>(cells,
                  cells[fixed ? 1 : 4]); // BUG: out-of-bounds
}

__global__ void descend(int *cells, int levels, bool asserts) {
    if (levels)
        descend<<<1, 1>>>(cells, levels - 1, asserts); // again
    else if (asserts)
        assert(!cells);
    else
        *cells = 1;
}

__global__ void start(int *cells, bool asserts) {
    if (threadIdx.x == 3)
        descend<<<1, 1>>>(cells, 4, asserts);
}

__global__ void spins(volatile int *cells) {
    set<<<1, 1>>>((int *)cells, 1);
    while (!*cells) {
    }
}

int main(int, char **argv) {
    int *cells;
    cudaDeviceSetLimit(cudaLimitDevRuntimePendingLaunchCount, 8);
    cudaMalloc(&cells, 4 * sizeof *cells);
    auto zeroed = [=] { return cudaMemset(cells, 0, 4 * sizeof *cells), cells; };
    bool fixed = !strcmp(argv[1], "fixed"), asserts = !strcmp(argv[1], "assert");
    if (asserts || !strcmp(argv[1], "fault")) {
        start<<<1, 4>>>(asserts ? cells : nullptr, asserts); // host
    } else if (!strcmp(argv[1], "spin")) {
        spins<<<1, 1>>>(zeroed());
    } else {
        reads_result<<<1, 1>>>(zeroed(), fixed); // reader
        int results[2];
        cudaMemcpy(results, cells, sizeof results, cudaMemcpyDeviceToHost);
        printf("%d %d ", results[0], results[1]);
        writes_late<<<1, 1>>>(zeroed(), fixed);
        lacks_barrier<<<1, 64>>>(zeroed(), fixed);
        from_other_block<<<2, 1>>>(zeroed(), fixed);
        two_streams<<<1, 1>>>(zeroed(), fixed);
        null_streams<<<fixed ? 1 : 2, 2>>>(zeroed());
        sets_before_copy<<<1, 1>>>(zeroed(), fixed);
        passes_private<<<1, 1>>>(cells, fixed);
        passes_stream<<<1, 1>>>(cells, fixed);
        ignores_failures<<<1, 1>>>(cells, fixed);
        launches_many<<<1, 9>>>(cells, fixed);
        reads_in_arguments<<<1, 1>>>(cells, fixed);
    }
    puts(cudaGetErrorName(cudaDeviceSynchronize()));
    cudaFree(cells);
}
