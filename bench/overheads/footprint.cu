// footprint BLOCKS: passes each thread's 64-bit id through shared memory. An item is a byte of the
// process's peak memory, less the program's one array.
#include "../harness/bench.h"

#include <cstdint>
#include <fstream>
#include <string>

constexpr int BLOCK = 256;

__global__ void last_ids(uint64_t *out) {
    __shared__ uint64_t ids[BLOCK];
    ids[threadIdx.x] = uint64_t(blockIdx.x) * blockDim.x + threadIdx.x;
    __syncthreads();
    if (threadIdx.x == 0)
        out[blockIdx.x] = ids[BLOCK - 1];
}

// getrusage would count the memory of the process that started this one.
long long peak_bytes() {
    std::ifstream status("/proc/self/status");
    long long kibibytes = 0;
    for (std::string word; status >> word;)
        if (word == "VmHWM:")
            status >> kibibytes;
    return kibibytes * 1024;
}

int main(int argc, char **argv) {
    long long blocks = argc == 2 ? std::atoi(argv[1]) : 0;
    if (blocks < 1) {
        std::fprintf(stderr, "usage: %s BLOCKS\n", argv[0]);
        return 2;
    }
    uint64_t *out;
    long long own = blocks * sizeof *out;
    check(cudaMallocManaged(&out, own));

    double start = now();
    last_ids<<<blocks, BLOCK>>>(out);
    check(cudaDeviceSynchronize());
    double took = now() - start;

    bool ok = true;
    for (long long i = 0; i < blocks; i++)
        ok &= out[i] == uint64_t(i + 1) * BLOCK - 1;
    long long added = peak_bytes() - own;
    return report("footprint", added, took, ok && added > 0);
}
