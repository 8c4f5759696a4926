// Row-wise softmax, one warp per row, reduced with shuffles. An item is one element.
#include "../harness/bench.h"

#define BLOCK 256
#define WARP 32
#define COLS 256

#ifdef KERNELS
// The grid has exactly one warp for each row.
__global__ void softmax(int cols, GLOBAL const float *in, GLOBAL float *out) {
    USES_SHUFFLES(BLOCK);
    int row = GRID_X / WARP;
    int lane = threadIdx.x % WARP;
    GLOBAL const float *x = in + row * cols;
    GLOBAL float *y = out + row * cols;

    float top = -INFINITY;
    for (int c = lane; c < cols; c += WARP)
        top = fmaxf(top, x[c]);
    for (int offset = WARP / 2; offset > 0; offset /= 2)
        top = fmaxf(top, SHUFFLE_XOR(top, offset));

    float sum = 0.0f;
    for (int c = lane; c < cols; c += WARP) {
        float e = expf(x[c] - top);
        y[c] = e;
        sum += e;
    }
    for (int offset = WARP / 2; offset > 0; offset /= 2)
        sum += SHUFFLE_XOR(sum, offset);

    for (int c = lane; c < cols; c += WARP)
        y[c] /= sum;
}
#endif

#ifdef HOST
int main(int argc, char **argv) {
    int rows = scaled(16384, parse_scale(argc, argv), BLOCK / WARP);
    int n = rows * COLS;
    auto in = make_input<float>(n, 1, 256);
    for (float &value : in)
        value /= 32.0f;
    Buffer<float> d_in(in);
    Buffer<float> d_out(n);

    int blocks = rows / (BLOCK / WARP);
    double seconds =
        time_launches([&] { LAUNCH(softmax, blocks, BLOCK, COLS, d_in.memory, d_out.memory); });

    // The inputs are small, so the reference need not subtract the maximum.
    auto got = d_out.read();
    bool ok = true;
    for (int start = 0; start < n; start += COLS) {
        double sum = 0.0;
        for (int i = start; i < start + COLS; i++)
            sum += exp(double(in[i]));
        for (int i = start; i < start + COLS; i++) {
            double want = exp(double(in[i])) / sum;
            ok &= fabs(got[i] - want) <= 1e-4 * want;
        }
    }

    return report("softmax", n, seconds, ok);
}
#endif
