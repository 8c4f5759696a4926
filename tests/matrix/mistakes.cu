// Each kernel has one mistake with tensor cores, unless the program is given an argument. It prints
// whether each left the right data.
#include <cuda_fp16.h>
#include <cuda_pipeline.h>
#include <mma.h>

#include <cstdint>
#include <cstdio>

using namespace nvcuda;

#define T ((int)threadIdx.x)
#define SHARED(address) ((unsigned)__cvta_generic_to_shared(address))
#define PTX(text) asm volatile(text ::: "memory")
#define FENCE PTX("wgmma.fence.sync.aligned;")
#define COMMIT PTX("wgmma.commit_group.sync.aligned;")
#define WAIT(pending) PTX("wgmma.wait_group.sync.aligned " #pending ";")
#define KERNEL(name) __global__ void name(float *out, const uint32_t *ones, bool fixed)

// Every kernel is to leave this in each thread's four words.
static const float RIGHT = 32;
static const uint32_t ONES = 0x3c003c00;

// B, of 16 by 8.
struct alignas(128) Tile {
    uint32_t words[64];

    __device__ void write(uint32_t word) {
        if (T < 64)
            words[T] = word; // BUG: race
    }
    __device__ void fill(uint32_t word) {
        if (T < 64)
            words[T] = word;
        PTX("fence.proxy.async;");
        __syncthreads();
    }
    __device__ uint64_t descriptor() const { return SHARED(words) >> 4 | 8ull << 16; }
};

// With ones in A and B, it adds 16.
#define WGMMA(d, a, b, keeps)                                                           \
    asm volatile("{ .reg .pred p; setp.ne.b32 p, %9, 0;"                                \
                 "wgmma.mma_async.sync.aligned.m64n8k16.f32.f16.f16 {%0, %1, %2, %3}, " \
                 "{%4, %5, %6, %7}, %8, p, 1, 1, 0; }"                                  \
                 : "+f"(d[0]), "+f"(d[1]), "+f"(d[2]), "+f"(d[3])                       \
                 : "r"(a[0]), "r"(a[1]), "r"(a[2]), "r"(a[3]), "l"(b), "r"(keeps)       \
                 : "memory")

#define START                                \
    __shared__ Tile b;                       \
    uint32_t a[] = {ONES, ONES, ONES, ONES}; \
    float d[] = {16, 16, 16, 16};            \
    b.fill(ONES)
#define MULTIPLY(d) WGMMA(d, a, b.descriptor(), 1)
#define STORE(d) _Pragma("unroll") for (int i = 0; i < 4; i++) out[4 * T + i] = d[i]

// ---- Mistakes that spoil the data ----

KERNEL(no_wait) {
    START;
    FENCE;
    MULTIPLY(d);
    COMMIT;
    if (fixed)
        WAIT(0);
    STORE(d); // BUG: race
}

KERNEL(no_commit) {
    START;
    FENCE;
    MULTIPLY(d);
    if (fixed)
        COMMIT;
    WAIT(0);
#pragma unroll
    for (int i = 0; i < 4; i++)
        out[4 * T + i] = d[i] * 2 - RIGHT; // BUG: race
}

// The older sums may be used while the newer are in flight.
KERNEL(miscounted_groups) {
    START;
    float e[] = {0, 0, 0, 0};
    for (int lap = 0; lap < (ones[0] & 1) + 2; lap++) {
        FENCE;
        WGMMA(d, a, b.descriptor(), 0);
        COMMIT;
        MULTIPLY(e);
        COMMIT;
        WAIT(1);
        out[4 * T] = 2 * d[0];
        if (fixed)
            WAIT(0);
        for (int i = 1; i < 4; i++)
            out[4 * T + i] = fmaxf(e[1], 0); // BUG: race
        WAIT(0);
    }
}

KERNEL(refills_too_soon) {
    START;
    FENCE;
    MULTIPLY(d);
    COMMIT;
    if (fixed)
        WAIT(0);
    __syncthreads();
    if (T == 0)
        b.words[5] = 0; // BUG: race
    WAIT(0);
    STORE(d);
}

// ---- Mistakes that leave the data right ----

KERNEL(computes_too_soon) {
    START;
    FENCE;
    MULTIPLY(d);
    COMMIT;
    if (fixed)
        WAIT(0);
    float twice = d[0] + d[1]; // BUG: race
    float moved = d[2];
    WAIT(0);
    d[0] = twice - moved;
    STORE(d);
}

KERNEL(overwrites_sum) {
    START;
    FENCE;
    MULTIPLY(d);
    COMMIT;
    if (fixed)
        WAIT(0);
    d[1] = RIGHT; // BUG: race
    WAIT(0);
    STORE(d);
}

KERNEL(overwrites_sum_between) {
    START;
    (void)d;
    float w = 0, x = 0, y = 0, z = 0;
    for (int lap = 0; lap < 2; lap++) {
        float sums[] = {w, x, y, z};
        FENCE;
        MULTIPLY(sums); // BUG: race
        COMMIT;
        if (fixed || lap)
            WAIT(0);
        w = sums[0], x = sums[1], y = sums[2], z = 16;
        if (lap)
            STORE(sums);
    }
}

KERNEL(overwrites_factor) {
    START;
    d[0] = d[1] = d[2] = d[3] = 0;
    for (int lap = 0; lap < 2; lap++) {
        a[2] = ones[lap]; // BUG: race
        FENCE;
        MULTIPLY(d);
        COMMIT;
        if (fixed)
            WAIT(0);
    }
    WAIT(0);
    STORE(d);
}

KERNEL(no_first_fence) {
    START;
    if (fixed)
        FENCE;
    MULTIPLY(d); // BUG: race
    COMMIT;
    WAIT(0);
    STORE(d);
}

KERNEL(no_fence_after_write) {
    START;
    FENCE;
    for (int lap = 0; lap < 2; lap++) {
        MULTIPLY(d); // BUG: race
        COMMIT;
        WAIT(0);
        if (!lap)
            d[0] = d[1] = d[2] = d[3] = 16;
        if (fixed)
            FENCE;
    }
    STORE(d);
}

KERNEL(no_fence_after_read) {
    START;
    d[0] = d[1] = d[2] = d[3] = 0;
    FENCE;
    for (int lap = 0; lap < 2; lap++) {
        MULTIPLY(d); // BUG: race
        COMMIT;
        WAIT(0);
        STORE(d);
        if (fixed)
            FENCE;
    }
}

KERNEL(no_proxy_fence) {
    START;
    b.write(ONES);
    if (fixed)
        PTX("fence.proxy.async;");
    __syncthreads();
    FENCE;
    MULTIPLY(d);
    COMMIT;
    WAIT(0);
    STORE(d);
}

__device__ void load_rows(uint32_t (&to)[4], const void *row) {
    asm volatile("ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%0, %1, %2, %3}, [%4];" // BUG: race
                 : "=r"(to[0]), "=r"(to[1]), "=r"(to[2]), "=r"(to[3])
                 : "r"(SHARED(row))
                 : "memory");
}

// A warp's own rows need no __syncwarp.
KERNEL(no_barrier_before_ldmatrix) {
    __shared__ uint4 rows[128];
    uint32_t own[4], others[4];
    rows[T] = make_uint4(ONES, ONES, ONES, ONES);
    load_rows(own, &rows[T ^ 1]);
    if (fixed)
        __syncthreads();
    load_rows(others, &rows[T ^ 32]);
    for (int i = 0; i < 4; i++)
        out[4 * T + i] = own[i] == ONES ? RIGHT : 0;
}

// Only what is computed from an unwritten row is undefined.
KERNEL(uses_unwritten_row) {
    __shared__ alignas(32) half a[16][16];
    __shared__ alignas(32) float d[4][16][16];
    for (int i = T; i < 15 * 16; i += 128)
        a[i / 16][i % 16] = 1;
    __syncthreads();
    wmma::fragment<wmma::matrix_a, 16, 16, 16, half, wmma::row_major> left;
    wmma::fragment<wmma::matrix_b, 16, 16, 16, half, wmma::row_major> right;
    wmma::fragment<wmma::accumulator, 16, 16, 16, float> sums;
    wmma::load_matrix_sync(left, a[0], 16); // BUG: uninitialized
    wmma::fill_fragment(right, 2);
    wmma::fill_fragment(sums, 0);
    wmma::mma_sync(sums, left, right, sums);
    wmma::store_matrix_sync(d[T / 32][0], sums, 16, wmma::mem_row_major);
    for (int i = 0; i < 4; i++)
        out[4 * T + i] = d[T / 32][i + 11][T % 16];
    out[512 + T] = d[T / 32][fixed ? 14 : 15][0];
}

KERNEL(reads_past_matrix) {
    wmma::fragment<wmma::matrix_b, 16, 16, 16, half, wmma::col_major> right;
    wmma::load_matrix_sync(right, (const half *)ones + (fixed ? 0 : 16), 16); // BUG: out-of-bounds
    for (int i = 0; i < 4; i++)
        out[4 * T + i] = RIGHT * __half2float(right.x[0]);
}

// ---- What is right as it stands ----

// Like CUTLASS, it has no proxy fence after cp.async, leaves a group in flight from lap to lap, and
// lets one thread refill a stage for the whole warpgroup.
KERNEL(pipeline) {
    __shared__ Tile stages[2];
    uint32_t a[] = {ONES, ONES, ONES, ONES};
    float d[4];
    for (int lap = 0; lap < 6; lap++) {
        Tile &b = stages[lap % 2];
        for (int i = 0; T == 100 && i < 64; i += 4)
            __pipeline_memcpy_async(&b.words[i], &ones[i], 16);
        __pipeline_commit();
        __pipeline_wait_prior(0);
        __syncthreads();
        for (float &sum : d)
            asm volatile("" : "+f"(sum)::"memory");
        FENCE;
        WGMMA(d, a, b.descriptor(), lap % 2);
        COMMIT;
        WAIT(1);
    }
    WAIT(0);
    STORE(d);
}

static void run(void (*kernel)(float *, const uint32_t *, bool), const char *name, bool fixed) {
    uint32_t sent[128], *ones;
    float got[512], rest[128], *out;
    for (uint32_t &word : sent)
        word = ONES;
    cudaMalloc(&ones, sizeof sent);
    cudaMalloc(&out, 2 * sizeof got);
    cudaMemcpy(ones, sent, sizeof sent, cudaMemcpyHostToDevice);
    kernel<<<1, 128>>>(out, ones, fixed);
    cudaError_t error = cudaMemcpy(got, out, sizeof got, cudaMemcpyDeviceToHost);
    cudaMemcpy(rest, out + 512, sizeof rest, cudaMemcpyDeviceToHost);
    bool is_right = true;
    for (float value : got)
        is_right &= value == RIGHT;
    printf("%s %s\n", name, error ? cudaGetErrorName(error) : is_right ? "right" : "wrong");
    cudaFree(ones);
    cudaFree(out);
}

int main(int count, char **) {
#define RUN(kernel) run(kernel, #kernel, count > 1)
    RUN(no_wait);
    RUN(no_commit);
    RUN(miscounted_groups);
    RUN(refills_too_soon);
    RUN(computes_too_soon);
    RUN(overwrites_sum);
    RUN(overwrites_sum_between);
    RUN(overwrites_factor);
    RUN(no_first_fence);
    RUN(no_fence_after_write);
    RUN(no_fence_after_read);
    RUN(no_proxy_fence);
    RUN(no_barrier_before_ldmatrix);
    RUN(uses_unwritten_row);
    RUN(reads_past_matrix);
    RUN(pipeline);
}
