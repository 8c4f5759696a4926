// A transpose through a padded tile in shared memory. An item is one element.
#include "../harness/bench.h"

#define TILE 32
#define ROWS 8

#ifdef KERNELS
// n is a multiple of TILE.
__global__ void transpose(int n, GLOBAL const float *in, GLOBAL float *out) {
    __shared__ float tile[TILE][TILE + 1];
    int tx = threadIdx.x, ty = threadIdx.y;
    int left = blockIdx.x * TILE, top = blockIdx.y * TILE;

    for (int j = 0; j < TILE; j += ROWS)
        tile[ty + j][tx] = in[(top + ty + j) * n + left + tx];
    __syncthreads();
    for (int j = 0; j < TILE; j += ROWS)
        out[(left + ty + j) * n + top + tx] = tile[tx][ty + j];
}
#endif

#ifdef HOST
constexpr int PASSES = 4;

int main(int argc, char **argv) {
    int n = scaled(2080, sqrt(parse_scale(argc, argv)), TILE);
    auto in = make_input<float>(n * n, 1, 1 << 16);
    Buffer<float> d_in(in), d_out(n * n);

    dim3 grid(n / TILE, n / TILE), block(TILE, ROWS);
    double seconds = time_launches([&] {
        for (int pass = 0; pass < PASSES; pass++)
            LAUNCH(transpose, grid, block, n, d_in.memory, d_out.memory);
    });

    auto got = d_out.read();
    bool ok = true;
    for (int y = 0; y < n; y++)
        for (int x = 0; x < n; x++)
            ok &= got[y * n + x] == in[x * n + y];
    return report("transpose", 1LL * PASSES * n * n, seconds, ok);
}
#endif
