// 256-bin histogram: shared atomics, then global atomics. An item is one input byte.
#include "../harness/bench.h"

#define BLOCK 256
#define BINS 256      // one per thread of a block
#define PER_THREAD 16 // bytes each thread counts

#ifdef KERNELS
__global__ void histogram(int n, GLOBAL const unsigned char *in, GLOBAL unsigned *bins) {
    __shared__ unsigned counts[BINS];
    int t = threadIdx.x;

    counts[t] = 0;
    __syncthreads();
    for (int i = GRID_X; i < n; i += GRID_WIDTH)
        atomicAdd(&counts[in[i]], 1u);
    __syncthreads();
    atomicAdd(&bins[t], counts[t]);
}
#endif

#ifdef HOST
int main(int argc, char **argv) {
    int n = scaled(1 << 22, parse_scale(argc, argv), 1);
    auto in = make_input<unsigned char>(n, 1, BINS);
    Buffer<unsigned char> d_in(in);
    Buffer<unsigned> d_bins(BINS);

    int blocks = ceil_div(n, BLOCK * PER_THREAD);
    double seconds =
        time_launches([&] { LAUNCH(histogram, blocks, BLOCK, n, d_in.memory, d_bins.memory); });

    // Every launch adds to the bins.
    std::vector<unsigned> want(BINS);
    for (int i = 0; i < n; i++)
        want[in[i]] += REPETITIONS;
    bool ok = d_bins.read() == want;

    return report("histogram", n, seconds, ok);
}
#endif
