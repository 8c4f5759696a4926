// Look-ups at random places in a table of 1 MiB. An item is one look-up.
#include "../harness/bench.h"

#define BLOCK 256

#ifdef KERNELS
__global__ void gather(int n, GLOBAL const int *places, GLOBAL const float *table,
                       GLOBAL float *out) {
    int i = GRID_X;
    if (i < n)
        out[i] = table[places[i]];
}
#endif

#ifdef HOST
constexpr int TABLE = 1 << 18, PASSES = 8;

int main(int argc, char **argv) {
    int n = scaled(1 << 22, parse_scale(argc, argv), 1);
    auto places = make_input<int>(n, 1, TABLE);
    auto table = make_input<float>(TABLE, 2, 1 << 16);
    Buffer<int> d_places(places);
    Buffer<float> d_table(table), d_out(n);

    double seconds = time_launches([&] {
        for (int pass = 0; pass < PASSES; pass++)
            LAUNCH(gather, ceil_div(n, BLOCK), BLOCK, n, d_places.memory, d_table.memory,
                   d_out.memory);
    });

    auto got = d_out.read();
    bool ok = true;
    for (int i = 0; i < n; i++)
        ok &= got[i] == table[places[i]];
    return report("gather", 1LL * PASSES * n, seconds, ok);
}
#endif
