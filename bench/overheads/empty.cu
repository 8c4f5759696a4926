// A launch of one thread that does nothing, and the wait for it. An item is one of each.
#include "../harness/bench.h"

#ifdef KERNELS
__global__ void empty() {}
#endif

#ifdef HOST
int main(int argc, char **argv) {
    int n = scaled(2000, parse_scale(argc, argv), 1);
    double seconds = time_launches([&] {
        for (int i = 0; i < n; i++) {
            LAUNCH(empty, 1, 1);
            device_finish();
        }
    });
    return report("empty", n, seconds, true);
}
#endif
