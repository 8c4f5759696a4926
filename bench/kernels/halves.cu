// A scale, a bias, a residual and a ReLU on tensors of half precision, computed in float.
// An item is one element.
#include "../harness/bench.h"

#ifdef __CUDACC__
#include <cuda_fp16.h>
#endif

#define BLOCK 256

#ifdef KERNELS
__global__ void halves(int n, int channels, float scale, GLOBAL const unsigned short *in,
                       GLOBAL const unsigned short *bias, GLOBAL const unsigned short *residual,
                       GLOBAL unsigned short *out) {
    int i = GRID_X;
    if (i >= n)
        return;
    float value = scale * LOAD_HALF(in, i) + LOAD_HALF(bias, i % channels);
    STORE_HALF(out, i, fmaxf(value + LOAD_HALF(residual, i), 0.0f));
}
#endif

#ifdef HOST
constexpr int CHANNELS = 768, PASSES = 12;

// For whole numbers below 2,048.
std::vector<unsigned short> to_halves(const std::vector<int> &values) {
    std::vector<unsigned short> bits;
    for (int value : values) {
        int exponent = 31 - __builtin_clz(value | 1);
        bits.push_back(value ? ((exponent + 14) << 10) + (value << (10 - exponent)) : 0);
    }
    return bits;
}

int main(int argc, char **argv) {
    int n = scaled(3 << 20, parse_scale(argc, argv), CHANNELS);
    auto in = make_input<int>(n, 1, 256), residual = make_input<int>(n, 2, 256);
    auto bias = make_input<int>(CHANNELS, 3, 256);
    Buffer<unsigned short> d_in(to_halves(in)), d_bias(to_halves(bias));
    Buffer<unsigned short> d_residual(to_halves(residual)), d_out(n);

    double seconds = time_launches([&] {
        for (int pass = 0; pass < PASSES; pass++)
            LAUNCH(halves, ceil_div(n, BLOCK), BLOCK, n, CHANNELS, -2.0f, d_in.memory,
                   d_bias.memory, d_residual.memory, d_out.memory);
    });

    std::vector<int> want(n);
    for (int i = 0; i < n; i++) {
        int value = -2 * in[i] + bias[i % CHANNELS] + residual[i];
        want[i] = value > 0 ? value : 0;
    }
    return report("halves", 1LL * PASSES * n, seconds, d_out.read() == to_halves(want));
}
#endif
