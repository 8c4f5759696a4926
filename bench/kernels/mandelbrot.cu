// Mandelbrot escape counts: a divergent loop. An item is one pixel.
#include "../harness/bench.h"

#define TILE 16
#define MAX_ITER 256

static __host__ __device__ int escape_count(int x, int y, int n) {
    float cr = -2.0f + 3.0f * x / n;
    float ci = -1.5f + 3.0f * y / n;
    float zr = 0.0f, zi = 0.0f;
    int count = 0;
    while (count < MAX_ITER && zr * zr + zi * zi <= 4.0f) {
        float t = zr * zr - zi * zi + cr;
        zi = 2.0f * zr * zi + ci;
        zr = t;
        count++;
    }
    return count;
}

#ifdef KERNELS
__global__ void mandelbrot(int n, GLOBAL int *out) {
    int x = GRID_X;
    int y = GRID_Y;
    if (x < n && y < n)
        out[y * n + x] = escape_count(x, y, n);
}
#endif

#ifdef HOST
int main(int argc, char **argv) {
    int n = scaled(512, sqrt(parse_scale(argc, argv)), 1);
    Buffer<int> d_out(n * n);

    int tiles = ceil_div(n, TILE);
    dim3 grid(tiles, tiles), block(TILE, TILE);
    double seconds = time_launches([&] { LAUNCH(mandelbrot, grid, block, n, d_out.memory); });

    // Fused multiply-adds change a few counts at the edge of the set: allow 1%.
    auto got = d_out.read();
    int differing = 0;
    for (int y = 0; y < n; y++)
        for (int x = 0; x < n; x++)
            differing += got[y * n + x] != escape_count(x, y, n);

    return report("mandelbrot", n * n, seconds, differing <= n * n / 100);
}
#endif
