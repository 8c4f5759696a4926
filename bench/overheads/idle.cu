// The CPU time that the process uses while it sleeps after its launches. An item is a second
// asleep.
#include "../harness/bench.h"

#include <ctime>
#include <unistd.h>

__global__ void count(unsigned *total) {
    atomicAdd(total, 1);
}

int main() {
    constexpr int BLOCKS = 4096, BLOCK = 256; // enough to wake every worker
    Buffer<unsigned> total(1);
    time_launches([&] { count<<<BLOCKS, BLOCK>>>(total.memory); });

    // The kernel counts a running thread's time late, so the launches' own could fall in the
    // second.
    usleep(10000);
    std::clock_t start = std::clock();
    sleep(1);
    double seconds = double(std::clock() - start) / CLOCKS_PER_SEC;
    return report("idle", 1, seconds, total.read()[0] == REPETITIONS * BLOCKS * BLOCK);
}
