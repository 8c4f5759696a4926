// Two threads fill alternate elements in streams of their own, the second long after the first.
#include <atomic>
#include <thread>

__global__ void fill_every_second(int *p) {
    p[2 * threadIdx.x] = 1;
}

static void fill(int *p) {
    fill_every_second<<<1, 64, 0, cudaStreamPerThread>>>(p);
    cudaStreamSynchronize(cudaStreamPerThread);
}

int main() {
    int *p;
    cudaMalloc(&p, 128 * sizeof *p);
    std::atomic<bool> is_done{false};
    std::thread second([&] {
        while (!is_done.load(std::memory_order_relaxed))
            std::this_thread::yield();
        fill(p + 1);
    });
    fill(p);
    is_done.store(true, std::memory_order_relaxed);
    second.join();
    cudaFree(p);
}
