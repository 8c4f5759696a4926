// y = a * x + y. An item is one element.
#include "../harness/bench.h"

#define BLOCK 256

#ifdef KERNELS
__global__ void saxpy(int n, float a, GLOBAL const float *x, GLOBAL float *y) {
    int i = GRID_X;
    if (i < n)
        y[i] = a * x[i] + y[i];
}
#endif

#ifdef HOST
int main(int argc, char **argv) {
    int n = scaled(1 << 25, parse_scale(argc, argv), 1);
    float a = 2.0f;
    auto x = make_input<float>(n, 1, 256);
    auto y = make_input<float>(n, 2, 256);
    Buffer<float> d_x(x);
    Buffer<float> d_y(y);

    int blocks = ceil_div(n, BLOCK);
    double seconds =
        time_launches([&] { LAUNCH(saxpy, blocks, BLOCK, n, a, d_x.memory, d_y.memory); });

    // Every launch adds to y.
    auto got = d_y.read();
    bool ok = true;
    for (int i = 0; i < n; i++)
        ok &= got[i] == REPETITIONS * a * x[i] + y[i];

    return report("saxpy", n, seconds, ok);
}
#endif
