// C = A * B, with a 64x64 tile for each block and 4x4 results in the registers of each thread.
// An item is one multiply-add.
#include "../harness/bench.h"

#define TILE 64
#define DEPTH 16
#define EACH 4
#define SIDE (TILE / EACH)

#ifdef KERNELS
// n is a multiple of TILE.
__global__ void gemm(int n, GLOBAL const float *a, GLOBAL const float *b, GLOBAL float *c) {
    __shared__ float tile_a[DEPTH][TILE];
    __shared__ float tile_b[DEPTH][TILE];
    int t = threadIdx.x;
    int tx = t % SIDE, ty = t / SIDE;
    int top = blockIdx.y * TILE, left = blockIdx.x * TILE;

    float sums[EACH][EACH] = {{0.0f}};
    for (int base = 0; base < n; base += DEPTH) {
        for (int i = t; i < TILE * DEPTH; i += SIDE * SIDE) {
            tile_a[i % DEPTH][i / DEPTH] = a[(top + i / DEPTH) * n + base + i % DEPTH];
            tile_b[i / TILE][i % TILE] = b[(base + i / TILE) * n + left + i % TILE];
        }
        __syncthreads();
        for (int k = 0; k < DEPTH; k++) {
            float column[EACH], row[EACH];
            for (int i = 0; i < EACH; i++) {
                column[i] = tile_a[k][ty * EACH + i];
                row[i] = tile_b[k][tx * EACH + i];
            }
            for (int i = 0; i < EACH; i++)
                for (int j = 0; j < EACH; j++)
                    sums[i][j] += column[i] * row[j];
        }
        __syncthreads();
    }
    for (int i = 0; i < EACH; i++)
        for (int j = 0; j < EACH; j++)
            c[(top + ty * EACH + i) * n + left + tx * EACH + j] = sums[i][j];
}
#endif

#ifdef HOST
int main(int argc, char **argv) {
    int n = scaled(704, cbrt(parse_scale(argc, argv)), TILE);
    auto a = make_input<float>(n * n, 1, 8), b = make_input<float>(n * n, 2, 8);
    Buffer<float> d_a(a), d_b(b), d_c(n * n);

    dim3 grid(n / TILE, n / TILE);
    double seconds = time_launches(
        [&] { LAUNCH(gemm, grid, SIDE * SIDE, n, d_a.memory, d_b.memory, d_c.memory); });

    // Freivalds' test: C * v must be A * (B * v).
    auto times = [&](const std::vector<float> &matrix, const std::vector<double> &vector) {
        std::vector<double> product(n);
        for (int row = 0; row < n; row++)
            for (int col = 0; col < n; col++)
                product[row] += matrix[row * n + col] * vector[col];
        return product;
    };
    auto v = make_input<double>(n, 3, 1 << 16);
    return report("gemm", 1LL * n * n * n, seconds, times(d_c.read(), v) == times(a, times(b, v)));
}
#endif
