// How the checker's cost grows with streams and copies, and what it adds to host code:
//
//     cusim cc -O2 bench/checked_host.cu -o host && ./host && cusim check ./host
//
// Each line gives the CPU time of a step, and how many times that grows for four times the steps.
#include <atomic>
#include <cstdio>
#include <ctime>
#include <thread>
#include <vector>

__global__ void add(int *p) {
    p[threadIdx.x]++;
}

constexpr int CHUNK = 32, MOST = 8000, ITEMS = 1 << 22;
constexpr size_t BYTES = CHUNK * sizeof(int);
static int *device, *pinned, *managed;
static cudaStream_t streams[4];
static volatile int sink;

static void pipeline(int i, cudaStream_t stream) {
    int *there = device + i * CHUNK, *here = pinned + i * CHUNK;
    *here = i;
    cudaMemcpyAsync(there, here, BYTES, cudaMemcpyHostToDevice, stream);
    add<<<1, CHUNK, 0, stream>>>(there);
    cudaMemcpyAsync(here, there, BYTES, cudaMemcpyDeviceToHost, stream);
}

template <class Work> static void in_new_stream(Work work) {
    cudaStream_t stream;
    cudaStreamCreate(&stream);
    work(stream);
    cudaStreamDestroy(stream);
}

__attribute__((noinline)) static void sweep(int *p, unsigned step) {
    for (unsigned i = 0; i < ITEMS; i++)
        p[i * step % ITEMS] += i;
}

template <class Step> static void measure(const char *name, int count, int items, Step step) {
    double seconds[2];
    for (int round = 0; round < 2; round++) {
        clock_t start = clock();
        for (int i = 0; i < (round ? count : count / 4); i++)
            step(i);
        cudaDeviceSynchronize();
        seconds[round] = double(clock() - start) / CLOCKS_PER_SEC;
    }
    printf("%-44s %10.1f ns %5.1f\n", name, seconds[1] / count / items * 1e9,
           seconds[1] / seconds[0]);
}

int main() {
    cudaMalloc(&device, MOST * BYTES);
    cudaMallocHost(&pinned, MOST * BYTES);
    cudaMallocManaged(&managed, ITEMS * sizeof(int));
    for (auto &stream : streams)
        cudaStreamCreate(&stream);
    measure("chunks over four streams", MOST, 1, [](int i) { pipeline(i, streams[i % 4]); });
    measure("one chunk again and again", MOST, 1, [](int) {
        cudaMemcpyAsync(device, pinned, BYTES, cudaMemcpyHostToDevice, streams[0]);
        add<<<1, CHUNK, 0, streams[0]>>>(device);
    });
    measure("a new stream for each chunk", MOST, 1,
            [](int i) { in_new_stream([=](cudaStream_t stream) { pipeline(i, stream); }); });
    measure("the same, each waited for", MOST, 1, [](int i) {
        in_new_stream(
            [=](cudaStream_t stream) { pipeline(i, stream), cudaStreamSynchronize(stream); });
    });
    measure("the same, with the default stream between", MOST, 1, [](int i) {
        in_new_stream([=](cudaStream_t stream) { pipeline(i, stream); });
        add<<<1, CHUNK>>>(device + i * CHUNK);
    });

    std::vector<int> ordinary(ITEMS);
    sweep(managed, 1);
    measure("an item of ordinary memory", 4, ITEMS, [&](int) { sweep(ordinary.data(), sink + 1); });
    measure("of managed memory", 4, ITEMS, [](int) { sweep(managed, sink + 1); });
    measure("of that, while a kernel is in flight", 4, ITEMS, [](int) {
        add<<<1, CHUNK>>>(device);
        sweep(managed, sink + 1);
    });
    measure("of that, on a second thread", 4, ITEMS,
            [](int) { std::thread(sweep, managed, sink + 1).join(); });
    measure("an atomic", 4, ITEMS, [](int) {
        static std::atomic<int> count;
        for (int i = 0; i < ITEMS; i++)
            count++;
    });
    cudaFree(device);
    cudaFreeHost(pinned);
    cudaFree(managed);
}
