// Counts keys in a hash table with linear probing, whose slots are claimed by compare-and-swap.
// An item is one key.
#include "../harness/bench.h"

#define BLOCK 256
#define SLOTS (1 << 18)
#define EMPTY 0xffffffffu

#ifdef KERNELS
__global__ void hashtable(int n, GLOBAL const unsigned *in, GLOBAL unsigned *keys,
                          GLOBAL unsigned *counts) {
    int i = GRID_X;
    if (i >= n)
        return;
    unsigned key = in[i];
    unsigned slot = (key ^ (key >> 7)) * 0x85ebca6bu;
    slot = (slot ^ (slot >> 13)) * 0xc2b2ae35u >> 14;
    while (true) {
        unsigned found = atomicCAS(&keys[slot], EMPTY, key);
        if (found == EMPTY || found == key)
            break;
        slot = (slot + 1) % SLOTS;
    }
    atomicAdd(&counts[slot], 1u);
}
#endif

#ifdef HOST
constexpr int KEYS = SLOTS / 2;

int main(int argc, char **argv) {
    int n = scaled(1 << 20, parse_scale(argc, argv), 1);
    auto in = make_input<unsigned>(n, 1, KEYS);
    std::vector<unsigned> empty(SLOTS, EMPTY), zeros(SLOTS);
    Buffer<unsigned> d_in(in), d_keys(empty), d_counts(zeros);

    auto reset = [&] {
        d_keys.write(empty);
        d_counts.write(zeros);
    };
    double seconds = time_launches(reset, [&] {
        LAUNCH(hashtable, ceil_div(n, BLOCK), BLOCK, n, d_in.memory, d_keys.memory,
               d_counts.memory);
    });

    // A key in two slots would have only part of its count in either.
    auto keys = d_keys.read(), counts = d_counts.read();
    std::vector<unsigned> got(KEYS), want(KEYS);
    for (unsigned key : in)
        want[key]++;
    for (int slot = 0; slot < SLOTS; slot++)
        if (keys[slot] < KEYS)
            got[keys[slot]] = counts[slot];
    return report("hashtable", n, seconds, got == want);
}
#endif
