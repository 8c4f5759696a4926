// A block stages a page in shared memory, and one of its threads takes the checksum, which is
// serial. An item is one word.
#include "../harness/bench.h"

#define BLOCK 64
#define PAGE 2048

static __host__ __device__ unsigned absorb(unsigned sum, unsigned word) {
    return (sum ^ word) * 16777619u + (sum >> 15);
}

#ifdef KERNELS
__global__ void onelane(GLOBAL const unsigned *in, GLOBAL unsigned *sums) {
    __shared__ unsigned page[PAGE];
    int t = threadIdx.x;

    for (int i = t; i < PAGE; i += BLOCK)
        page[i] = in[blockIdx.x * PAGE + i];
    __syncthreads();
    if (t == blockIdx.x % BLOCK) {
        unsigned sum = t;
        for (int i = 0; i < PAGE; i++)
            sum = absorb(sum, page[i]);
        sums[blockIdx.x] = sum;
    }
}
#endif

#ifdef HOST
constexpr int PASSES = 6;

int main(int argc, char **argv) {
    int pages = scaled(1024, parse_scale(argc, argv), 1), n = pages * PAGE;
    auto in = make_input<unsigned>(n, 1, 1 << 16);
    Buffer<unsigned> d_in(in), d_sums(pages);

    double seconds = time_launches([&] {
        for (int pass = 0; pass < PASSES; pass++)
            LAUNCH(onelane, pages, BLOCK, d_in.memory, d_sums.memory);
    });

    std::vector<unsigned> want(pages);
    for (int page = 0; page < pages; page++) {
        want[page] = page % BLOCK;
        for (int i = 0; i < PAGE; i++)
            want[page] = absorb(want[page], in[page * PAGE + i]);
    }
    return report("onelane", 1LL * PASSES * n, seconds, d_sums.read() == want);
}
#endif
