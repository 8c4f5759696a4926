// A 5x5 convolution of an image, through a tile with a halo. An item is one pixel.
#include "../harness/bench.h"

#define TILE 16
#define RADIUS 2
#define TAPS (2 * RADIUS + 1)
#define SPAN (TILE + 2 * RADIUS)

#ifdef KERNELS
// n is a multiple of TILE. Pixels outside the image count as 0.
__global__ void convolution(int n, GLOBAL const float *weights, GLOBAL const float *in,
                            GLOBAL float *out) {
    __shared__ float tile[SPAN][SPAN];
    int tx = threadIdx.x, ty = threadIdx.y;
    int left = blockIdx.x * TILE, top = blockIdx.y * TILE;

    for (int j = ty; j < SPAN; j += TILE) {
        for (int i = tx; i < SPAN; i += TILE) {
            int x = left + i - RADIUS, y = top + j - RADIUS;
            tile[j][i] = x >= 0 && x < n && y >= 0 && y < n ? in[y * n + x] : 0.0f;
        }
    }
    __syncthreads();
    float sum = 0.0f;
    for (int j = 0; j < TAPS; j++)
        for (int i = 0; i < TAPS; i++)
            sum += weights[j * TAPS + i] * tile[ty + j][tx + i];
    out[(top + ty) * n + left + tx] = sum;
}
#endif

#ifdef HOST
constexpr int PASSES = 8;

int main(int argc, char **argv) {
    int n = scaled(1200, sqrt(parse_scale(argc, argv)), TILE);
    auto weights = make_input<float>(TAPS * TAPS, 1, 16), in = make_input<float>(n * n, 2, 256);
    Buffer<float> d_weights(weights), d_in(in), d_out(n * n);

    dim3 grid(n / TILE, n / TILE), block(TILE, TILE);
    double seconds = time_launches([&] {
        for (int pass = 0; pass < PASSES; pass++)
            LAUNCH(convolution, grid, block, n, d_weights.memory, d_in.memory, d_out.memory);
    });

    std::vector<float> want(n * n);
    for (int tap = 0; tap < TAPS * TAPS; tap++) {
        int dy = tap / TAPS - RADIUS, dx = tap % TAPS - RADIUS;
        for (int y = dy < 0 ? -dy : 0; y < n && y + dy < n; y++)
            for (int x = dx < 0 ? -dx : 0; x < n && x + dx < n; x++)
                want[y * n + x] += weights[tap] * in[(y + dy) * n + x + dx];
    }
    return report("convolution", 1LL * PASSES * n * n, seconds, d_out.read() == want);
}
#endif
