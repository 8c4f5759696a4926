// The last step of a counting sort: each element is stored at the place that its key gives it.
// An item is one element.
#include "../harness/bench.h"

#define BLOCK 256

#ifdef KERNELS
__global__ void scatter(int n, GLOBAL const int *places, GLOBAL const float *in,
                        GLOBAL float *out) {
    int i = GRID_X;
    if (i < n)
        out[places[i]] = in[i];
}
#endif

#ifdef HOST
constexpr int KEYS = 64, PASSES = 6;

int main(int argc, char **argv) {
    int n = scaled(1 << 22, parse_scale(argc, argv), 1);
    auto keys = make_input<int>(n, 1, KEYS);
    std::vector<int> next(KEYS + 1), places(n);
    for (int key : keys)
        next[key + 1]++;
    for (int key = 0; key < KEYS; key++)
        next[key + 1] += next[key];
    for (int i = 0; i < n; i++)
        places[i] = next[keys[i]]++;
    auto in = make_input<float>(n, 2, 1 << 16);
    Buffer<int> d_places(places);
    Buffer<float> d_in(in), d_out(n);

    double seconds = time_launches([&] {
        for (int pass = 0; pass < PASSES; pass++)
            LAUNCH(scatter, ceil_div(n, BLOCK), BLOCK, n, d_places.memory, d_in.memory,
                   d_out.memory);
    });

    auto got = d_out.read();
    bool ok = true;
    for (int i = 0; i < n; i++)
        ok &= got[places[i]] == in[i];
    return report("scatter", 1LL * PASSES * n, seconds, ok);
}
#endif
