// Each kind of count, and code that only fibers can run. The counts are model-labelled, from the
// rules of docs/profile.md.
#include <cuda_fp16.h>
#include <cuda_pipeline.h>
#include <mma.h>

__constant__ int table[32];
__device__ int variable[64];
__managed__ int managed[32];

// Two blocks of two warps.
__global__ void lanes(int *data, int *bins) {
    int t = threadIdx.x, i = blockIdx.x * 64 + t;
    if (t % 2)                 // branches=4 divergent_branches=4
        data[i] = 1;           // global_requests=4 sectors=16 bytes_used=256 active_lanes=16
    data[128 + i] = 2;         // global_requests=4 active_lanes=32
    if (t < 32)                // branches=4 divergent_branches=0
        data[256 + i + 1] = 3; // global_requests=2 sectors=10 least_sectors=8
    __syncthreads();           // barriers=4
    // Longer than a thread's log, and of another length in each lane.
#pragma unroll 1
    for (int lap = 0; lap < 20 * (t % 32); lap++) {
        if ((lap + t) % 2)
            continue;
        data[512 + i] = lap; // global_requests=2440
    }
    data[640 + i] = 4;           // global_requests=4 sectors=16
    atomicAdd(bins, 1);          // atomic_requests=4 atomic_collisions=124 sectors=4
    atomicAdd(bins + t % 8, 1);  // atomic_collisions=96
    atomicAdd(bins + 32 + t, 1); // atomic_requests=4 atomic_collisions=0
}

// A warp spans two rows, and the last has 16 lanes.
__global__ void rows(float *out) {
    __shared__ float tile[16][16];
    tile[threadIdx.x][threadIdx.y] = 1; // shared_requests=2 wavefronts=16
    __syncthreads();
    float first = tile[threadIdx.y][0];
    out[threadIdx.y * 100 + threadIdx.x] = first; // global_requests=2 sectors=7 active_lanes=24
}

__global__ void memories(int *data, int size) {
    __shared__ char odd[3], bytes[256];
    __shared__ int words[32];
    int t = threadIdx.x, own[32];
    odd[t % 3] = words[t] = 0;
    for (int i = 0; i < 32; i++)
        own[(i + size) % 32] = i;           // global_requests=0 shared_requests=0
    int sum = table[t] + own[data[0] % 32]; // global_requests=1
    sum += variable[2 * t];                 // global_requests=1 sectors=8 least_sectors=4
    sum += managed[t];                      // global_requests=1
    // On a GPU these are at 3 and 132, in banks 0 and 1.
    bytes[t % 2 * 129] = sum; // wavefronts=1
    int *either = t % 2 ? words : data;
    __syncthreads();
    either[t] = sum + odd[t % 3] + bytes[t];     // global_requests=1 shared_requests=3
    memcpy(data + 64 + 4 * t, data + 256, size); // global_requests=6
}

__global__ void arithmetic(float *f, double *d, half2 *h) {
    int t = threadIdx.x;
    f[t] = f[t] * f[t + 32] + 1;                // flops_fp32=64 flops_fp64=0
    f[t + 64] = f[t + 96] * 0.1;                // flops_fp32=0 flops_fp64=32
    f[t + 128] = fmaxf(expf(f[t + 160]), 1);    // flops_fp32=32
    d[t] = d[t] / 3 - d[t + 32];                // flops_fp64=64
    h[t] = __hfma2(h[t], h[t + 32], h[t + 64]); // flops_fp16=128
}

#define LOAD_ROWS(count, registers, row)                                                \
    asm volatile("ldmatrix.sync.aligned.m8n8." count ".shared.b16 " registers ", [%4];" \
                 : "+r"(r[0]), "+r"(r[1]), "+r"(r[2]), "+r"(r[3])                       \
                 : "r"(row))
#define STORE_BULK(to, from)                                                                \
    asm volatile("cp.async.bulk.global.shared::cta.bulk_group [%0], [%1], 1024;" ::"l"(to), \
                 "r"(from))

__global__ void matrices(half *in, float *out) {
    using namespace nvcuda::wmma;
    __shared__ __align__(128) half tile[32][64];
    unsigned t = threadIdx.x, r[4] = {}, row = __cvta_generic_to_shared(tile[t]);
    __pipeline_memcpy_async(tile[t], in + 8 * t, 16); // global_requests=1 sectors=16 wavefronts=32
    __pipeline_commit();
    __pipeline_wait_prior(0);
    __syncthreads();
    LOAD_ROWS("x4", "{%0,%1,%2,%3}", row);     // wavefronts=32 bank_conflicts=28
    LOAD_ROWS("x1", "{%0}", row + t % 8 * 16); // shared_requests=1 wavefronts=1
    fragment<matrix_a, 16, 16, 16, half, row_major> a;
    fragment<matrix_b, 16, 16, 16, half, col_major> b;
    fragment<accumulator, 16, 16, 16, float> c;
    fill_fragment(c, r[0] + r[3]);
    load_matrix_sync(a, tile[0], 64);             // wavefronts=32
    load_matrix_sync(b, tile[0], 72);             // wavefronts=4 bank_conflicts=0
    mma_sync(c, a, b, c);                         // flops_tensor=8192
    store_matrix_sync(out, c, 16, mem_row_major); // sectors=32 bytes_used=1024
}

__global__ void bulk(int *out) {
    __shared__ __align__(128) int staged[256];
    unsigned from = __cvta_generic_to_shared(staged);
    if (threadIdx.x == 0) {
        STORE_BULK(out, from); // global_requests=1 sectors=32 wavefronts=8
        asm volatile("cp.async.bulk.commit_group; cp.async.bulk.wait_group 0;");
    }
}

__device__ void walk(int *data, int depth) {
    if (!depth)
        return;
    walk(data + 32, depth - 1);
    data[threadIdx.x] = depth; // global_requests=3 sectors=12
}

__device__ void left(int *data) {
    data[threadIdx.x] = 1; // global_requests=1 bytes_used=64
}

__device__ void right(int *data) {
    data[8 * threadIdx.x] = 2; // global_requests=1 sectors=16
}

__device__ void (*sides[])(int *) = {left, right};

__global__ void calls(int *data) {
    walk(data, threadIdx.x % 4);
    sides[threadIdx.x % 2](data + 256);
    data[512 + threadIdx.x] = 3; // global_requests=1 sectors=4
}

__global__ void locks(int *lock, volatile int *total, int *out) {
    while (atomicCAS(lock, 0, 1)) {
    }
    *total = *total + 1;
    __threadfence();
    atomicExch(lock, 0);
    __syncthreads();
    out[threadIdx.x] = 1; // global_requests=2 sectors=8
}

int main() {
    int *data, total;
    cudaMalloc(&data, 1 << 16);
    cudaMemset(data, 0, 1 << 16);
    locks<<<1, 64>>>(data, data + 1, data + 64);
    cudaMemcpy(&total, data + 1, sizeof total, cudaMemcpyDeviceToHost);
    memories<<<1, 32>>>(data, 3);
    lanes<<<2, 64>>>(data, data + 1024);
    rows<<<1, dim3(16, 3)>>>((float *)data);
    arithmetic<<<1, 32>>>((float *)data, (double *)data + 512, (half2 *)data + 2048);
    matrices<<<1, 32>>>((half *)data, (float *)data + 1024);
    bulk<<<1, 32>>>(data);
    calls<<<1, 32>>>(data);
    return cudaDeviceSynchronize() || total != 64;
}
