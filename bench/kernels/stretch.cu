// Each thread walks its own stretch of an array, and stores the running sum. An item is one
// element.
#include "../harness/bench.h"

#define BLOCK 128

#ifdef KERNELS
__global__ void stretch(int threads, int length, GLOBAL const float *in, GLOBAL float *out) {
    int t = GRID_X;
    if (t >= threads)
        return;
    float sum = 0.0f;
    for (int i = 0; i < length; i++) {
        sum += in[t * length + i];
        out[t * length + i] = sum;
    }
}
#endif

#ifdef HOST
constexpr int LENGTH = 1024, PASSES = 6;

int main(int argc, char **argv) {
    int threads = scaled(4096, parse_scale(argc, argv), 1), n = threads * LENGTH;
    auto in = make_input<float>(n, 1, 256);
    Buffer<float> d_in(in), d_out(n);

    double seconds = time_launches([&] {
        for (int pass = 0; pass < PASSES; pass++)
            LAUNCH(stretch, ceil_div(threads, BLOCK), BLOCK, threads, LENGTH, d_in.memory,
                   d_out.memory);
    });

    for (int i = 0; i < n; i++)
        if (i % LENGTH != 0)
            in[i] += in[i - 1];
    return report("stretch", 1LL * PASSES * n, seconds, d_out.read() == in);
}
#endif
