// Adds up each row of a matrix, in three ways that docs/profile.md compares.
#include <cstdio>

constexpr int ROWS = 256, COLUMNS = 256, TILE = 32;

// A thread for each row.
__global__ void direct(const float *matrix, float *sums) {
    int row = blockIdx.x * TILE + threadIdx.x;
    float sum = 0;
    for (int column = 0; column < COLUMNS; column++)
        sum += matrix[row * COLUMNS + column];
    sums[row] = sum;
}

// The warp reads a tile along its rows, and then each thread adds up its own.
template <int WIDTH> __global__ void tiled(const float *matrix, float *sums) {
    __shared__ float tile[TILE][WIDTH];
    int first = blockIdx.x * TILE, lane = threadIdx.x;
    float sum = 0;
    for (int left = 0; left < COLUMNS; left += TILE) {
        for (int i = 0; i < TILE; i++)
            tile[i][lane] = matrix[(first + i) * COLUMNS + left + lane];
        __syncthreads();
        for (int i = 0; i < TILE; i++)
            sum += tile[lane][i];
        __syncthreads();
    }
    sums[first + lane] = sum;
}

int main() {
    float *matrix, *sums;
    cudaMallocManaged(&matrix, ROWS * COLUMNS * sizeof(float));
    cudaMallocManaged(&sums, 3 * ROWS * sizeof(float));
    for (int i = 0; i < ROWS * COLUMNS; i++)
        matrix[i] = i / COLUMNS;
    direct<<<ROWS / TILE, TILE>>>(matrix, sums);
    tiled<32><<<ROWS / TILE, TILE>>>(matrix, sums + ROWS);
    tiled<36><<<ROWS / TILE, TILE>>>(matrix, sums + 2 * ROWS);
    cudaDeviceSynchronize();
    int wrong = 0;
    for (int i = 0; i < 3 * ROWS; i++)
        wrong += sums[i] != i % ROWS * COLUMNS;
    puts(wrong ? "FAIL" : "PASS");
    cudaFree(matrix);
    cudaFree(sums);
    return wrong != 0;
}
