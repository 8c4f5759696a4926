// Raises many 4x4 matrices to a power, each in a block of 4x4 threads. An item is one product.
#include "../harness/bench.h"

#define SIDE 4
#define PRODUCTS 8

#ifdef KERNELS
__global__ void smallblocks(GLOBAL const unsigned *in, GLOBAL unsigned *out) {
    __shared__ unsigned base[SIDE][SIDE];
    __shared__ unsigned power[SIDE][SIDE];
    int x = threadIdx.x, y = threadIdx.y;
    int i = (blockIdx.x * SIDE + y) * SIDE + x;

    unsigned value = in[i];
    base[y][x] = value;
    for (int step = 0; step < PRODUCTS; step++) {
        power[y][x] = value;
        __syncthreads();
        value = 0;
        for (int k = 0; k < SIDE; k++)
            value += power[y][k] * base[k][x];
        __syncthreads();
    }
    out[i] = value;
}
#endif

#ifdef HOST
int main(int argc, char **argv) {
    int matrices = scaled(1 << 16, parse_scale(argc, argv), 1), n = matrices * SIDE * SIDE;
    auto in = make_input<unsigned>(n, 1, 256);
    Buffer<unsigned> d_in(in), d_out(n);

    dim3 block(SIDE, SIDE);
    double seconds =
        time_launches([&] { LAUNCH(smallblocks, matrices, block, d_in.memory, d_out.memory); });

    auto want = in;
    for (int step = 0; step < PRODUCTS; step++) {
        std::vector<unsigned> next(n);
        for (int row = 0; row < n / SIDE; row++)
            for (int k = 0; k < SIDE; k++)
                for (int x = 0; x < SIDE; x++)
                    next[row * SIDE + x] +=
                        want[row * SIDE + k] * in[(row / SIDE * SIDE + k) * SIDE + x];
        want.swap(next);
    }
    return report("smallblocks", 1LL * PRODUCTS * matrices, seconds, d_out.read() == want);
}
#endif
