// Estimates pi from points that an integer hash draws. An item is one point.
#include "../harness/bench.h"

#define BLOCK 256

static __host__ __device__ unsigned pcg_hash(unsigned value) {
    unsigned state = value * 747796405u + 2891336453u;
    unsigned word = ((state >> ((state >> 28) + 4)) ^ state) * 277803737u;
    return (word >> 22) ^ word;
}

// The coordinates have 11 bits, so fusing the arithmetic changes nothing.
static __host__ __device__ int count_hits(unsigned seed, int points) {
    int hits = 0;
    for (int i = 0; i < points; i++) {
        unsigned first = pcg_hash(seed * points + i), second = pcg_hash(first);
        float x = (first >> 21) / 2048.0f, y = (second >> 21) / 2048.0f;
        if (x * x + y * y < 1.0f)
            hits++;
    }
    return hits;
}

#ifdef KERNELS
__global__ void montecarlo(int points, GLOBAL int *hits) {
    int i = GRID_X;
    hits[i] = count_hits(i, points);
}
#endif

#ifdef HOST
constexpr int POINTS = 1024;

int main(int argc, char **argv) {
    int n = scaled(1 << 16, parse_scale(argc, argv), BLOCK);
    Buffer<int> d_hits(n);

    double seconds =
        time_launches([&] { LAUNCH(montecarlo, n / BLOCK, BLOCK, POINTS, d_hits.memory); });

    // One thread in 37, which reaches every lane and every block.
    auto got = d_hits.read();
    bool ok = true;
    for (int i = 0; i < n; i += 37)
        ok &= got[i] == count_hits(i, POINTS);
    return report("montecarlo", 1LL * POINTS * n, seconds, ok);
}
#endif
