// One matrix product by a tiled float kernel and by each kind of tensor-core instruction, with the
// time of each as a multiple of the first's: cusim run -arch=sm_90a bench/tensor_cores.cu --
// [SCALE]
#include "harness/bench.h"

#include <cuda_pipeline.h>
#include <mma.h>

#include <cstdint>

using namespace nvcuda;

// A block makes a square of C. B is stored by columns, and n is a multiple of TILE.
const int TILE = 64, DEPTH = 64, CHUNK = 8;

#define SHARED(address) ((unsigned)__cvta_generic_to_shared(address))

// Each of 256 threads has 4 by 4 sums in registers.
__global__ void with_floats(int n, const float *a, const float *b, float *c) {
    const int EACH = 4, SIDE = TILE / EACH, STEP = 16;
    __shared__ float rows[STEP][TILE], columns[STEP][TILE];
    int t = threadIdx.x, top = blockIdx.y * TILE, left = blockIdx.x * TILE;
    float sums[EACH][EACH] = {};
    for (int base = 0; base < n; base += STEP) {
        for (int i = t; i < TILE * STEP; i += SIDE * SIDE) {
            rows[i % STEP][i / STEP] = a[(top + i / STEP) * n + base + i % STEP];
            columns[i % STEP][i / STEP] = b[(left + i / STEP) * n + base + i % STEP];
        }
        __syncthreads();
        for (int k = 0; k < STEP; k++)
            for (int i = 0; i < EACH; i++)
                for (int j = 0; j < EACH; j++)
                    sums[i][j] += rows[k][t / SIDE * EACH + i] * columns[k][t % SIDE * EACH + j];
        __syncthreads();
    }
    for (int i = 0; i < EACH; i++)
        for (int j = 0; j < EACH; j++)
            c[(top + t / SIDE * EACH + i) * n + left + t % SIDE * EACH + j] = sums[i][j];
}

// The rest have four warps.
struct alignas(1024) Stage {
    half lines[TILE][DEPTH];

    __device__ half *at(int line, int k, bool swizzled) {
        return &lines[line][k ^ (swizzled ? line % 8 * CHUNK : 0)];
    }
    __device__ void fetch(const half *from, int n, bool swizzled) {
        for (int i = threadIdx.x * CHUNK; i < TILE * DEPTH; i += 128 * CHUNK)
            __pipeline_memcpy_async(at(i / DEPTH, i % DEPTH, swizzled),
                                    &from[i / DEPTH * n + i % DEPTH], CHUNK * sizeof(half));
    }
};

template <class Step>
__device__ void for_each_stage(int n, const half *a, const half *b, bool swizzled, Step step) {
    __shared__ Stage rows, columns;
    for (int base = 0; base < n; base += DEPTH) {
        rows.fetch(a + blockIdx.y * TILE * n + base, n, swizzled);
        columns.fetch(b + blockIdx.x * TILE * n + base, n, swizzled);
        __pipeline_commit();
        __pipeline_wait_prior(0);
        __syncthreads();
        step(rows, columns);
        __syncthreads();
    }
}

__device__ float *quarter_of(float *c, int n) {
    return c + (blockIdx.y * TILE + threadIdx.x / 32 * 16) * n + blockIdx.x * TILE;
}

__device__ void store_sums(float *c, int n, const float (&sums)[32]) {
    float *own = quarter_of(c, n) + threadIdx.x % 32 / 4 * n + threadIdx.x % 4 * 2;
#pragma unroll
    for (int i = 0; i < 32; i++)
        own[i / 2 % 2 * 8 * n + i / 4 * 8 + i % 2] = sums[i];
}

__global__ void with_wmma(int n, const half *a, const half *b, float *c) {
    wmma::fragment<wmma::accumulator, 16, 16, 16, float> sums[4];
    for (auto &each : sums)
        wmma::fill_fragment(each, 0);
    for_each_stage(n, a, b, false, [&](Stage &rows, Stage &columns) {
        for (int k = 0; k < DEPTH; k += 16) {
            wmma::fragment<wmma::matrix_a, 16, 16, 16, half, wmma::row_major> left;
            wmma::fragment<wmma::matrix_b, 16, 16, 16, half, wmma::col_major> right;
            wmma::load_matrix_sync(left, rows.at(threadIdx.x / 32 * 16, k, false), DEPTH);
#pragma unroll
            for (int j = 0; j < 4; j++) {
                wmma::load_matrix_sync(right, columns.at(16 * j, k, false), DEPTH);
                wmma::mma_sync(sums[j], left, right, sums[j]);
            }
        }
    });
#pragma unroll
    for (int j = 0; j < 4; j++)
        wmma::store_matrix_sync(quarter_of(c, n) + 16 * j, sums[j], n, wmma::mem_row_major);
}

#define FOUR_SUMS(i) "+f"(sums[i]), "+f"(sums[i + 1]), "+f"(sums[i + 2]), "+f"(sums[i + 3])

__device__ void load_square(uint32_t (&to)[4], Stage &stage, int line, int k) {
    half *row = stage.at(line + threadIdx.x % 16, k + threadIdx.x % 32 / 16 * CHUNK, true);
    asm volatile("ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%0, %1, %2, %3}, [%4];"
                 : "=r"(to[0]), "=r"(to[1]), "=r"(to[2]), "=r"(to[3])
                 : "r"(SHARED(row)));
}

__global__ void with_mma(int n, const half *a, const half *b, float *c) {
    float sums[32] = {};
    for_each_stage(n, a, b, true, [&](Stage &rows, Stage &columns) {
        for (int k = 0; k < DEPTH; k += 16) {
            uint32_t left[4], right[4];
            load_square(left, rows, threadIdx.x / 32 * 16, k);
#pragma unroll
            for (int j = 0; j < 8; j++) {
                if (j % 2 == 0)
                    load_square(right, columns, 8 * j, k);
                asm("mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32 {%0, %1, %2, %3}, "
                    "{%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};"
                    : FOUR_SUMS(4 * j)
                    : "r"(left[0]), "r"(left[1]), "r"(left[2]), "r"(left[3]), "r"(right[j % 2]),
                      "r"(right[j % 2 + 2]));
            }
        }
    });
    store_sums(c, n, sums);
}

// Lines of 128 bytes, swizzled, in groups of eight.
__device__ uint64_t describe(Stage &stage, int k) {
    return SHARED(&stage.lines[0][k]) % (1 << 18) / 16 | 64ull << 32 | 1ull << 62;
}

__global__ void with_wgmma(int n, const half *a, const half *b, float *c) {
    float sums[32] = {};
    for_each_stage(n, a, b, true, [&](Stage &rows, Stage &columns) {
        asm volatile("wgmma.fence.sync.aligned;" ::: "memory");
        for (int k = 0; k < DEPTH; k += 16)
            asm volatile("wgmma.mma_async.sync.aligned.m64n64k16.f32.f16.f16 {%0, %1, %2, %3, %4, "
                         "%5, %6, %7, %8, %9, %10, %11, %12, %13, %14, %15, %16, %17, %18, %19, "
                         "%20, %21, %22, %23, %24, %25, %26, %27, %28, %29, %30, %31}, %32, %33, "
                         "1, 1, 1, 0, 0;"
                         : FOUR_SUMS(0), FOUR_SUMS(4), FOUR_SUMS(8), FOUR_SUMS(12), FOUR_SUMS(16),
                           FOUR_SUMS(20), FOUR_SUMS(24), FOUR_SUMS(28)
                         : "l"(describe(rows, k)), "l"(describe(columns, k)));
        asm volatile("wgmma.commit_group.sync.aligned; wgmma.wait_group.sync.aligned 0;" ::
                         : "memory");
    });
    store_sums(c, n, sums);
}

int main(int argc, char **argv) {
    int n = scaled(512, cbrt(parse_scale(argc, argv)), TILE);
    auto a = make_input<float>(n * n, 1, 8), b = make_input<float>(n * n, 2, 8);
    Buffer<float> floats_a(a), floats_b(b), exact(n * n);
    Buffer<half> halves_a(std::vector<half>(a.begin(), a.end()));
    Buffer<half> halves_b(std::vector<half>(b.begin(), b.end()));

    dim3 grid(n / TILE, n / TILE);
    double usual = time_launches(
        [&] { with_floats<<<grid, 256>>>(n, floats_a.memory, floats_b.memory, exact.memory); });
    printf("float seconds=%.6f\n", usual);
    bool are_right = true;
    for (auto [name, kernel] : {std::pair("wmma", &with_wmma), std::pair("mma", &with_mma),
                                std::pair("wgmma", &with_wgmma)}) {
        Buffer<float> c(n * n);
        double seconds = time_launches([&, kernel = kernel] {
            kernel<<<grid, 128>>>(n, halves_a.memory, halves_b.memory, c.memory);
        });
        bool is_right = c.read() == exact.read();
        printf("%s seconds=%.6f ratio=%.2f %s\n", name, seconds, seconds / usual,
               is_right ? "ok" : "wrong");
        are_right &= is_right;
    }
    return !are_right;
}
