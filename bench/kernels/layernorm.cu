// Layer normalisation, with a block for each row and a tree in shared memory. An item is one
// element.
#include "../harness/bench.h"

#define BLOCK 128
#define EPSILON 1e-5f

#ifdef KERNELS
__global__ void layernorm(int cols, GLOBAL const float *in, GLOBAL const float *gain,
                          GLOBAL const float *bias, GLOBAL float *out) {
    __shared__ float sums[BLOCK];
    __shared__ float squares[BLOCK];
    int t = threadIdx.x;
    GLOBAL const float *x = in + blockIdx.x * cols;
    GLOBAL float *y = out + blockIdx.x * cols;

    float sum = 0.0f, square = 0.0f;
    for (int c = t; c < cols; c += BLOCK) {
        sum += x[c];
        square += x[c] * x[c];
    }
    sums[t] = sum;
    squares[t] = square;
    __syncthreads();
    for (int stride = BLOCK / 2; stride > 0; stride /= 2) {
        if (t < stride) {
            sums[t] += sums[t + stride];
            squares[t] += squares[t + stride];
        }
        __syncthreads();
    }
    float mean = sums[0] / cols;
    float scale = rsqrtf(squares[0] / cols - mean * mean + EPSILON);
    for (int c = t; c < cols; c += BLOCK)
        y[c] = (x[c] - mean) * scale * gain[c] + bias[c];
}
#endif

#ifdef HOST
constexpr int COLS = 768, PASSES = 8;

int main(int argc, char **argv) {
    int rows = scaled(4096, parse_scale(argc, argv), 1), n = rows * COLS;
    auto in = make_input<float>(n, 1, 64);
    auto gain = make_input<float>(COLS, 2, 4), bias = make_input<float>(COLS, 3, 4);
    Buffer<float> d_in(in), d_gain(gain), d_bias(bias), d_out(n);

    double seconds = time_launches([&] {
        for (int pass = 0; pass < PASSES; pass++)
            LAUNCH(layernorm, rows, BLOCK, COLS, d_in.memory, d_gain.memory, d_bias.memory,
                   d_out.memory);
    });

    auto got = d_out.read();
    bool ok = true;
    for (int start = 0; start < n; start += COLS) {
        double mean = 0.0, square = 0.0;
        for (int i = start; i < start + COLS; i++) {
            mean += in[i] * (1.0 / COLS);
            square += in[i] * in[i] * (1.0 / COLS);
        }
        double scale = 1.0 / sqrt(square - mean * mean + EPSILON);
        for (int c = 0; c < COLS; c++)
            ok &= is_near(got[start + c], (in[start + c] - mean) * scale * gain[c] + bias[c], 1e-4);
    }
    return report("layernorm", 1LL * PASSES * n, seconds, ok);
}
#endif
