// Mistakes that every run reports. The first argument picks one, and a second mends it.
#include <mma.h>

#include <cstdint>
#include <cstdio>
#include <cstdlib>

using namespace nvcuda;

#define T (threadIdx.x + threadIdx.y * blockDim.x)
#define SHARED(address) ((unsigned)__cvta_generic_to_shared(address))
#define PTX(text) asm volatile(text ::: "memory")
#define TRANSPOSE(word) asm volatile("movmatrix.sync.aligned.m8n8.trans.b16 %0, %0;" : "+r"(word))
#define LOAD(word, row) \
    asm volatile("ldmatrix.sync.aligned.m8n8.x1.b16 {%0}, [%1];" : "=r"(word) : "l"(row) : "memory")
#define WGMMA(d, e, descriptor)                                                                  \
    asm volatile("wgmma.mma_async.sync.aligned.m64n8k16.f16.f16.f16 {%0, %1}, %2, %2, 0, 1, 1, " \
                 "0, 0;"                                                                         \
                 : "+r"(d), "+r"(e)                                                              \
                 : "l"(descriptor))
#define KERNEL(name) __global__ void name(unsigned *out, bool fixed)

KERNEL(lane_exits) {
    unsigned word = T;
    if (T == 5 && !fixed)
        return;
    TRANSPOSE(word); // warp-mask: lanes 0x00000020 have exited
    out[T] = word;
}

KERNEL(lane_waits_elsewhere) {
    unsigned word = T;
    if (T % 32 < 30 || fixed)
        TRANSPOSE(word); // warp-mask: lanes 0xc0000000 wait elsewhere
    __syncthreads();
    out[T] = word;
}

KERNEL(lanes_take_two_ways) {
    unsigned word = T;
    if (T % 2 == 0 || fixed) {
        TRANSPOSE(word); // warp-mask: lanes 0xaaaaaaaa wait elsewhere
        out[T] = word;
    } else {
        TRANSPOSE(word);
    }
}

KERNEL(one_lane_frees_registers) {
    if (T == 0 || fixed)
        PTX("setmaxnreg.dec.sync.aligned.u32 24;"); // warp-mask: lanes 0xfffffffe have exited
}

// Lanes that have exited are not waited for.
KERNEL(lane_meets_cluster_alone) {
    if (T >= 100)
        return;
    if (T == 0 || fixed)
        PTX("barrier.cluster.arrive.aligned;"); // warp-mask: lanes 0xfffffffe wait elsewhere
    else
        PTX("barrier.cluster.arrive.relaxed.aligned;");
    PTX("barrier.cluster.wait.aligned;");
}

__device__ uint64_t zeros() {
    __shared__ alignas(128) unsigned tile[128];
    tile[T] = 0;
    PTX("fence.proxy.async;");
    __syncthreads();
    PTX("wgmma.fence.sync.aligned;");
    return SHARED(tile) >> 4;
}

KERNEL(warp_exits) {
    uint64_t descriptor = zeros();
    unsigned d = 0, e = 0;
    if (T >= 96 && !fixed)
        return;
    WGMMA(d, e, descriptor);
    PTX("wgmma.commit_group.sync.aligned;");
    PTX("wgmma.wait_group.sync.aligned 0;"); // warp-mask: its warpgroup, but 32 never come
}

// The cause is blamed, and not the thread that spins.
KERNEL(lane_stalls_pipeline) {
    __shared__ uint64_t done;
    if (T == 0)
        asm volatile("mbarrier.init.b64 [%0], 1;" ::"l"(&done) : "memory");
    __syncthreads();
    unsigned word = T;
    if (T == 64)
        asm volatile("{ .reg .pred p; again: mbarrier.try_wait.parity.b64 p, [%0], 0;"
                     "@!p bra again; }" ::"l"(&done)
                     : "memory");
    if (T < 31 + fixed)
        TRANSPOSE(word); // warp-mask: lanes 0x80000000 wait elsewhere
    __syncwarp();
    if (T == 0)
        asm volatile("mbarrier.arrive.b64 _, [%0];" ::"l"(&done) : "memory");
}

KERNEL(warp_skips_wgmma) {
    uint64_t descriptor = zeros();
    unsigned d = 0, e = 0;
    if (T < 96 || fixed)
        WGMMA(d, e, descriptor);
    PTX("wgmma.commit_group.sync.aligned;");
    PTX("wgmma.wait_group.sync.aligned 0;"); // warp-mask: has issued 0 wgmma in 1 groups
}

KERNEL(descriptor_strays) {
    uint64_t descriptor = zeros() | (fixed ? 0 : 2000) << 16;
    unsigned d = 0, e = 0;
    WGMMA(d, e, descriptor); // out-of-bounds: shared
    PTX("wgmma.commit_group.sync.aligned;");
    PTX("wgmma.wait_group.sync.aligned 0;");
}

KERNEL(row_is_misaligned) {
    __shared__ uint4 rows[9];
    unsigned word;
    LOAD(word, (char *)&rows[T % 8] + (T == 3 && !fixed ? 8 : 0)); // misaligned: thread (3,0,0)
}

KERNEL(row_is_not_shared) {
    __shared__ uint4 rows[8];
    unsigned word;
    LOAD(word, fixed ? (void *)rows : (void *)out); // invalid-argument: rows in shared memory
}

KERNEL(matrix_is_not_there) {
    wmma::fragment<wmma::accumulator, 16, 16, 16, int> sums;
    wmma::fill_fragment(sums, 0);
    int *to = (int *)out + T / 32 * 256, stride = fixed ? 16 : 1 << 28;
    store_matrix_sync(to, sums, stride, wmma::mem_row_major); // out-of-bounds: block (0,0,0)
}

int main(int count, char **arguments) {
    void (*kernels[])(unsigned *, bool) = {lane_exits,
                                           lane_waits_elsewhere,
                                           lanes_take_two_ways,
                                           one_lane_frees_registers,
                                           lane_meets_cluster_alone,
                                           warp_exits,
                                           lane_stalls_pipeline,
                                           warp_skips_wgmma,
                                           descriptor_strays,
                                           row_is_misaligned,
                                           row_is_not_shared,
                                           matrix_is_not_there};
    unsigned *out;
    cudaMalloc(&out, 4096);
    kernels[atoi(arguments[1])]<<<1, 128>>>(out, count > 2);
    cudaError_t error = cudaDeviceSynchronize();
    cudaFree(out);
    return error != cudaSuccess;
}
