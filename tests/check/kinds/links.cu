// Races between blocks that a flag may link. A fence is needed at each line that sets or reads.
#include "cases.cuh"

CASE(lock, 2, 1) {
    while (atomicCAS(out, 0, 1)) { // reads
    }
    out[1]++;           // BUG: race
    atomicExch(out, 0); // sets
}

CASE(flag_for_each_block, 4, 1) {
    volatile int *flags = out;
    out[8 + B] = B; // BUG: race
    flags[B] = 1;   // sets
    if (B < 3)
        return;
    for (int i = 0; i < 4; i++)
        while (!flags[i]) { // reads
        }
    out[16] = out[8]; // BUG: race
}

CASE(ticket_comes_first, 2, 1) {
    int ticket = atomicAdd(out, 1);
    out[1 + ticket / 2] = B; // BUG: race
}

CASE(only_the_reader_fences, 2, 1) {
    if (B == 0) {
        out[1] = 1;         // BUG: race
        atomicExch(out, 1); // sets
        return;
    }
    while (!atomicAdd(out, 0)) { // reads
    }
    __threadfence();
    out[2] = out[1]; // BUG: race
}

int main() {
    return run_cases();
}
