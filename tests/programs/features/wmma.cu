// nvcuda::wmma in every shape and type, on small whole numbers, whose products are exact.
#include "expect.cuh"

#include <mma.h>

using namespace nvcuda::wmma;
using namespace nvcuda::wmma::experimental::precision;

#define LANE ((int)(threadIdx.x + threadIdx.y * blockDim.x))

static_assert(fragment<matrix_a, 8, 32, 16, half, row_major>::num_elements == 16);
static_assert(fragment<matrix_a, 8, 32, 16, __nv_bfloat16, row_major>::num_elements == 4);
static_assert(fragment<matrix_b, 8, 32, 16, signed char, row_major>::num_elements == 16);
static_assert(fragment<matrix_b, 16, 16, 8, precision::tf32, col_major>::num_elements == 4);
static_assert(fragment<matrix_a, 8, 8, 32, s4, row_major>::num_storage_elements == 1);
static_assert(fragment<accumulator, 8, 8, 4, double>::num_elements == 2);

const int STRIDE = 32;

__device__ int a_at(int row, int k) {
    return (row * 5 + k * 3) % 7;
}

__device__ int b_at(int k, int column) {
    return (k * 2 + column * 7) % 5;
}

template <class Layout> __device__ int offset(int row, int column) {
    return __is_same(Layout, row_major) ? row * STRIDE + column : column * STRIDE + row;
}

// A is in shared memory and B in global, and the sums go through both.
template <int M, int N, int K, class T, class Sum, class LayoutA, class LayoutB, class Stored = T>
__global__ void multiply(void *memory) {
    __shared__ __align__(32) Stored a[STRIDE * STRIDE];
    __shared__ __align__(32) Sum d[STRIDE * STRIDE];
    Stored *b = (Stored *)memory;
    Sum *c = (Sum *)(b + STRIDE * STRIDE);
    for (int k = 0; k < K; k++) {
        a[offset<LayoutA>(LANE, k)] = (Stored)(float)a_at(LANE, k);
        b[offset<LayoutB>(k, LANE)] = (Stored)(float)b_at(k, LANE);
    }
    for (int row = 0; row < M; row++)
        c[row * STRIDE + LANE] = (Sum)(float)(row - LANE);
    __syncthreads();

    fragment<matrix_a, M, N, K, T, LayoutA> left;
    fragment<matrix_b, M, N, K, T, LayoutB> right;
    fragment<accumulator, M, N, K, Sum> sums;
    load_matrix_sync(left, a, STRIDE);
    load_matrix_sync(right, b, STRIDE);
    load_matrix_sync(sums, c, STRIDE, mem_row_major);
    mma_sync(sums, left, right, sums);
    store_matrix_sync(d, sums, STRIDE, mem_col_major);

    int wrong = 0;
    for (int row = 0; LANE < N && row < M; row++) {
        int sum = row - LANE;
        for (int k = 0; k < K; k++)
            sum += a_at(row, k) * b_at(k, LANE);
        wrong += (float)d[LANE * STRIDE + row] != sum;
    }
    EXPECT(wrong == 0);
}

// Kernels rely on this layout to apply a bias or a softmax in registers. A block of two rows is one
// warp, although this kernel cannot tell its rows apart by their indices.
__global__ void layout() {
    __shared__ __align__(32) float c[256];
    int lane;
    asm("mov.u32 %0, %%laneid;" : "=r"(lane));
    for (int i = lane; i < 256; i += 32)
        c[i] = i;
    fragment<accumulator, 16, 16, 16, float> sums;
    load_matrix_sync(sums, c, 16, mem_row_major);
    for (int i = 0; i < sums.num_elements; i++)
        EXPECT(sums.x[i] == (lane / 4 + i / 2 % 2 * 8) * 16 + lane % 4 * 2 + i % 2 + i / 4 * 8);
}

__global__ void packed() {
    fragment<matrix_a, 8, 8, 32, s4, row_major> nibbles;
    fragment<matrix_b, 8, 8, 32, s4, col_major> more_nibbles;
    fragment<accumulator, 8, 8, 32, int> sums, clamped;
    fill_fragment(nibbles, -3);
    fill_fragment(more_nibbles, 2);
    fill_fragment(sums, -2147483600);
    mma_sync(clamped, nibbles, more_nibbles, sums, true);
    mma_sync(sums, nibbles, more_nibbles, sums);
    EXPECT(clamped.x[0] == -2147483647 - 1 && sums.x[1] == 2147483504);

    fragment<matrix_a, 8, 8, 128, b1, row_major> bits;
    fragment<matrix_b, 8, 8, 128, b1, col_major> more_bits;
    fragment<accumulator, 8, 8, 128, int> counts;
    fill_fragment(bits, 1);
    more_bits.x[0] = 7;
    fill_fragment(counts, 0);
    bmma_sync(counts, bits, more_bits, counts);
    EXPECT(counts.x[0] == 116);
    bmma_sync(counts, bits, more_bits, counts, experimental::bmmaBitOpAND);
    EXPECT(counts.x[1] == 128);
    EXPECT(__float_to_tf32(1 + 0x1p-11f) == 1 + 0x1p-10f);
}

int main() {
    void *memory;
    cudaMalloc(&memory, 2 * STRIDE * STRIDE * sizeof(double));
    multiply<16, 16, 16, half, float, row_major, col_major><<<1, 32>>>(memory);
    multiply<32, 8, 16, half, half, col_major, row_major><<<1, dim3(8, 4)>>>(memory);
    multiply<8, 32, 16, __nv_bfloat16, float, row_major, row_major><<<1, 32>>>(memory);
    multiply<8, 32, 16, signed char, int, col_major, row_major><<<1, 32>>>(memory);
    multiply<16, 16, 8, precision::tf32, float, col_major, col_major, float><<<1, 32>>>(memory);
    multiply<8, 8, 4, double, double, row_major, row_major><<<1, 32>>>(memory);
    layout<<<1, dim3(16, 2)>>>();
    packed<<<1, 32>>>();
    cudaFree(memory);
    return verdict();
}
