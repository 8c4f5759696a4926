// One sum per block, by a tree in shared memory. An item is one input element.
#include "../harness/bench.h"

#define BLOCK 256

#ifdef KERNELS
__global__ void reduce(int n, GLOBAL const float *in, GLOBAL float *sums) {
    __shared__ float partial[BLOCK];
    int t = threadIdx.x;
    int i = GRID_X;

    partial[t] = i < n ? in[i] : 0.0f;
    __syncthreads();
    for (int stride = blockDim.x / 2; stride > 0; stride /= 2) {
        if (t < stride)
            partial[t] += partial[t + stride];
        __syncthreads();
    }
    if (t == 0)
        sums[blockIdx.x] = partial[0];
}
#endif

#ifdef HOST
int main(int argc, char **argv) {
    int n = scaled(3 << 20, parse_scale(argc, argv), 1);
    int blocks = ceil_div(n, BLOCK);
    auto in = make_input<float>(n, 1, 256);
    Buffer<float> d_in(in);
    Buffer<float> d_sums(blocks);

    double seconds =
        time_launches([&] { LAUNCH(reduce, blocks, BLOCK, n, d_in.memory, d_sums.memory); });

    std::vector<float> want(blocks);
    for (int i = 0; i < n; i++)
        want[i / BLOCK] += in[i];
    bool ok = d_sums.read() == want;

    return report("reduce", n, seconds, ok);
}
#endif
