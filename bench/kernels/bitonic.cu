// Each block sorts 512 keys in shared memory, with a bitonic network. An item is one key.
#include "../harness/bench.h"

#define BLOCK 512

#ifdef KERNELS
__global__ void bitonic(GLOBAL const int *in, GLOBAL int *out) {
    __shared__ int keys[BLOCK];
    int t = threadIdx.x;

    keys[t] = in[GRID_X];
    __syncthreads();
    for (int size = 2; size <= BLOCK; size *= 2) {
        for (int stride = size / 2; stride > 0; stride /= 2) {
            int partner = t ^ stride;
            if (partner > t) {
                int mine = keys[t], theirs = keys[partner];
                if ((mine > theirs) == ((t & size) == 0)) {
                    keys[t] = theirs;
                    keys[partner] = mine;
                }
            }
            __syncthreads();
        }
    }
    out[GRID_X] = keys[t];
}
#endif

#ifdef HOST
constexpr int LIMIT = 2048;

int main(int argc, char **argv) {
    int n = scaled(1 << 20, parse_scale(argc, argv), BLOCK);
    auto in = make_input<int>(n, 1, LIMIT);
    Buffer<int> d_in(in), d_out(n);

    double seconds =
        time_launches([&] { LAUNCH(bitonic, n / BLOCK, BLOCK, d_in.memory, d_out.memory); });

    std::vector<int> want;
    for (int start = 0; start < n; start += BLOCK) {
        int counts[LIMIT] = {};
        for (int i = start; i < start + BLOCK; i++)
            counts[in[i]]++;
        for (int key = 0; key < LIMIT; key++)
            want.insert(want.end(), counts[key], key);
    }
    return report("bitonic", n, seconds, d_out.read() == want);
}
#endif
