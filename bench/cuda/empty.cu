// A launch of one thread that does nothing, and the wait for it. An item is one of each.
#include "bench.h"

__global__ void empty() {}

int main(int argc, char **argv) {
    int n = scaled(2000, parse_scale(argc, argv), 1);
    double seconds = time_launches([&] {
        for (int i = 0; i < n; i++) {
            empty<<<1, 1>>>();
            check(cudaDeviceSynchronize());
        }
    });
    return report("empty", n, seconds, true);
}
