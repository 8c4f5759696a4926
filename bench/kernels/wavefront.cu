// Needleman-Wunsch alignment. A launch fills a diagonal of tiles, and a block fills its tile one
// diagonal at a time. An item is one cell.
#include "../harness/bench.h"

#define TILE 32
#define GAP 2

static __host__ __device__ int best_score(int corner, int above, int left, bool is_match) {
    int paired = corner + (is_match ? 3 : -1), skipped = (above > left ? above : left) - GAP;
    return paired > skipped ? paired : skipped;
}

#ifdef KERNELS
// The table has n + 1 rows and columns, and the first of each are given.
__global__ void wavefront(int n, int diagonal, int first, GLOBAL const int *a, GLOBAL const int *b,
                          GLOBAL int *table) {
    __shared__ int tile[TILE + 1][TILE + 1];
    int t = threadIdx.x;
    int left = (first + blockIdx.x) * TILE, top = diagonal * TILE - left;
    GLOBAL int *corner = table + top * (n + 1) + left;

    if (t == 0)
        tile[0][0] = corner[0];
    tile[0][t + 1] = corner[t + 1];
    tile[t + 1][0] = corner[(t + 1) * (n + 1)];
    __syncthreads();
    for (int step = 0; step < 2 * TILE - 1; step++) {
        int y = step - t;
        if (y >= 0 && y < TILE)
            tile[y + 1][t + 1] =
                best_score(tile[y][t], tile[y][t + 1], tile[y + 1][t], a[top + y] == b[left + t]);
        __syncthreads();
    }
    for (int y = 1; y <= TILE; y++)
        corner[y * (n + 1) + t + 1] = tile[y][t + 1];
}
#endif

#ifdef HOST
int main(int argc, char **argv) {
    int n = scaled(2560, sqrt(parse_scale(argc, argv)), TILE), tiles = n / TILE, width = n + 1;
    auto a = make_input<int>(n, 1, 4), b = make_input<int>(n, 2, 4);
    std::vector<int> table(width * width);
    for (int i = 0; i <= n; i++)
        table[i] = table[i * width] = -GAP * i;
    Buffer<int> d_a(a), d_b(b), d_table(table);

    double seconds = time_launches([&] {
        for (int diagonal = 0; diagonal < 2 * tiles - 1; diagonal++) {
            int first = diagonal < tiles ? 0 : diagonal - tiles + 1;
            LAUNCH(wavefront, diagonal + 1 - 2 * first, TILE, n, diagonal, first, d_a.memory,
                   d_b.memory, d_table.memory);
        }
    });

    for (int y = 0; y < n; y++) {
        int *above = &table[y * width], *row = above + width;
        for (int x = 0; x < n; x++)
            row[x + 1] = best_score(above[x], above[x + 1], row[x], a[y] == b[x]);
    }
    return report("wavefront", n * n, seconds, d_table.read() == table);
}
#endif
