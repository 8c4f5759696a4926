// More threads than 32 bits can count, each of which must know its own number.
#include <cstdint>
#include <cstdio>

constexpr unsigned BLOCKS = 22121216, THREADS = 256, SAMPLE_SHIFT = 20;
constexpr uint64_t TOTAL = uint64_t(BLOCKS) * THREADS, PERIOD = 1 << SAMPLE_SHIFT;
constexpr uint64_t SAMPLES = (TOTAL + PERIOD - 1) / PERIOD;

// One thread of each period writes, and not always from the same lane.
__host__ __device__ uint64_t chosen(uint64_t period) {
    return period * PERIOD + period % 1000;
}

__global__ void sample(uint64_t *ids) {
    uint64_t id = uint64_t(blockIdx.x) * blockDim.x + threadIdx.x;
    if (id == chosen(id >> SAMPLE_SHIFT))
        ids[id >> SAMPLE_SHIFT] += id + 1;
    if (id >= TOTAL - 1)
        ids[SAMPLES] += id + 1;
}

int main() {
    uint64_t *ids;
    cudaMallocManaged(&ids, (SAMPLES + 1) * sizeof *ids);
    cudaMemset(ids, 0, (SAMPLES + 1) * sizeof *ids);
    sample<<<BLOCKS, THREADS>>>(ids);
    bool right = cudaDeviceSynchronize() == cudaSuccess && ids[SAMPLES] == TOTAL;
    for (uint64_t period = 0; period < SAMPLES; period++)
        right &= ids[period] == chosen(period) + 1;
    puts(right ? "PASS" : "FAIL");
    return !right;
}
