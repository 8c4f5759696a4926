// Asynchronous copies. Each kernel has one mistake, unless the program is given an argument. It
// prints whether each left the right data: `out` is to equal `in`.
#include <cooperative_groups.h>
#include <cooperative_groups/memcpy_async.h>
#include <cuda_pipeline.h>

#include <cstdint>
#include <cstdio>
#include <cstring>

namespace cg = cooperative_groups;

static const int N = 64, STEPS = 4, BLOCKS = 2, ALL = BLOCKS * STEPS * N, ROW = N * sizeof(int);

#define T ((int)threadIdx.x)
#define SHARED(address) "r"((unsigned)__cvta_generic_to_shared(address))
#define PTX(text, ...) asm volatile(text::__VA_ARGS__ : "memory")
#define FETCH(to, from) PTX("cp.async.ca.shared.global [%0], [%1], 4;", SHARED(to), "l"(from))
#define LOAD(to, from, bytes, barrier)                                                             \
    PTX("cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes [%0], [%1], %2, [%3];", \
        SHARED(to), "l"(from), "r"(bytes), SHARED(barrier))
#define STORE(to, from)                                                                            \
    PTX("cp.async.bulk.global.shared::cta.bulk_group [%0], [%1], %2; cp.async.bulk.commit_group;", \
        "l"(to), SHARED(from), "r"(ROW))

__device__ void init(uint64_t *barrier, int count) {
    if (T == 0)
        PTX("mbarrier.init.shared.b64 [%0], %1;", SHARED(barrier), "r"(count));
    __syncthreads();
}

__device__ void arrive(uint64_t *barrier) {
    PTX("mbarrier.arrive.shared.b64 _, [%0];", SHARED(barrier));
}

__device__ void arrive_expecting(uint64_t *barrier, int bytes) {
    PTX("mbarrier.arrive.expect_tx.shared.b64 _, [%0], %1;", SHARED(barrier), "r"(bytes));
}

__device__ bool test(uint64_t *barrier, int parity) {
    unsigned answer;
    asm volatile("{ .reg .pred p; mbarrier.try_wait.parity.shared.b64 p, [%1], %2; "
                 "selp.u32 %0, 1, 0, p; }"
                 : "=r"(answer)
                 : SHARED(barrier), "r"(parity)
                 : "memory");
    return answer;
}

__device__ void wait(uint64_t *barrier, int parity) {
    while (!test(barrier, parity)) {
    }
}

// Runs `step` on each of the block's rows.
#define KERNEL(name)                                                            \
    __device__ void name##_step(const int *in, int *out, int step, bool fixed); \
    __global__ void name(const int *in, int *out, bool fixed) {                 \
        for (int step = 0, at = blockIdx.x * STEPS * N; step < STEPS; step++) { \
            name##_step(in + at + step * N, out + at + step * N, step, fixed);  \
            __syncthreads();                                                    \
        }                                                                       \
    }                                                                           \
    __device__ void name##_step(const int *in, int *out, int step, bool fixed)

// ---- Groups ----

KERNEL(no_wait) {
    __shared__ int tile[STEPS][N];
    __pipeline_memcpy_async(&tile[step][T], &in[T], sizeof(int));
    __pipeline_commit();
    if (fixed)
        __pipeline_wait_prior(0);
    __syncthreads();
    out[T ^ 32] = tile[step][T ^ 32]; // BUG: race
}

KERNEL(no_commit) {
    __shared__ int tile[STEPS][N];
    FETCH(&tile[step][T], &in[T]);
    if (fixed)
        __pipeline_commit();
    __pipeline_wait_prior(0);
    out[T] = tile[step][T]; // BUG: race
}

// The last group is empty, and counts all the same.
KERNEL(miscounted_groups) {
    __shared__ int tile[STEPS][N];
    if (step == 0) {
        FETCH(&tile[0][T], &in[T]);
        __pipeline_commit();
    }
    if (step + 1 < STEPS)
        FETCH(&tile[step + 1][T], &in[N + T]);
    __pipeline_commit();
    if (fixed)
        PTX("cp.async.wait_group 1;");
    else
        PTX("cp.async.wait_group 2;");
    out[T] = tile[step][T]; // BUG: race
}

KERNEL(waits_for_other_kind) {
    __shared__ int tile[STEPS][N];
    FETCH(&tile[step][T], &in[T]);
    __pipeline_commit();
    if (fixed)
        PTX("cp.async.wait_all;");
    else
        PTX("cp.async.bulk.commit_group; cp.async.bulk.wait_group 0;");
    out[T] = tile[step][T]; // BUG: race
}

KERNEL(waits_after_barrier) {
    __shared__ int tile[N];
    FETCH(&tile[T], &in[T]); // BUG: race
    __syncthreads();
    PTX("cp.async.wait_all;");
    if (fixed)
        __syncthreads();
    out[T ^ 32] = tile[T ^ 32];
}

KERNEL(refills_too_soon) {
    __shared__ int tile[N];
    tile[T] = in[T];
    __syncthreads();
    if (fixed)
        out[T] = tile[T];
    FETCH(&tile[T], &in[T ^ 1]);
    if (!fixed)
        out[T] = tile[T]; // BUG: race
    PTX("cp.async.wait_all;");
}

KERNEL(overwrites_others_data) {
    __shared__ int tile[N];
    tile[T] = in[T];
    __syncthreads();
    out[T ^ 32] = tile[T ^ 32];
    if (fixed)
        __syncthreads();
    FETCH(&tile[T], &in[T ^ 1]); // BUG: race
    PTX("cp.async.wait_all;");
}

KERNEL(changes_source) {
    __shared__ int tile[N];
    out[T] = in[T];
    FETCH(&tile[T], &out[T]);
    if (fixed)
        PTX("cp.async.wait_all;");
    out[T] = -1; // BUG: race
    PTX("cp.async.wait_all;");
    out[T] = tile[T];
}

KERNEL(group_waits_for_too_few) {
    __shared__ int tile[STEPS][N];
    cg::thread_block block = cg::this_thread_block();
    cg::memcpy_async(block, tile[step], in, sizeof tile[step]);
    if (fixed)
        cg::wait(block);
    else
        cg::wait_prior<1>(block);
    out[T] = tile[step][T]; // BUG: race
}

// ---- mbarriers ----

KERNEL(no_arrival_of_copies) {
    __shared__ int tile[STEPS][N];
    __shared__ uint64_t full;
    if (step == 0)
        init(&full, N);
    FETCH(&tile[step][T], &in[T]);
    if (fixed)
        PTX("cp.async.mbarrier.arrive.shared.b64 [%0];", SHARED(&full));
    arrive(&full);
    wait(&full, step % 2);
    out[T ^ 32] = tile[step][T ^ 32]; // BUG: race
}

// One warp copies and exits. The other waits.
__global__ void too_few_arrivals(const int *in, int *out, bool fixed) {
    __shared__ int tile[STEPS * N];
    __shared__ uint64_t full;
    init(&full, fixed ? 32 : 31);
    int first = blockIdx.x * STEPS * N;
    if (T >= 32) {
        for (int i = T - 32; i < STEPS * N; i += 32)
            FETCH(&tile[i], &in[first + i]);
        PTX("cp.async.mbarrier.arrive.noinc.shared.b64 [%0];", SHARED(&full));
        return;
    }
    wait(&full, 0);
    for (int i = T; i < STEPS * N; i += 32)
        out[first + i] = tile[i]; // BUG: race
}

KERNEL(too_few_bytes) {
    __shared__ alignas(16) int tile[STEPS][N];
    __shared__ uint64_t full[STEPS];
    init(&full[step], 1);
    if (T == 0) {
        arrive_expecting(&full[step], fixed ? ROW : ROW / 2);
        LOAD(tile[step], in, ROW / 2, &full[step]);
        LOAD(tile[step] + N / 2, in + N / 2, ROW / 2, &full[step]); // BUG: mbarrier
    }
    wait(&full[step], 0);
    out[T] = tile[step][T]; // BUG: race
}

KERNEL(wrong_parity) {
    __shared__ alignas(16) int tile[STEPS][N];
    __shared__ uint64_t full[STEPS];
    init(&full[step], 1);
    if (T == 0) {
        LOAD(tile[step], in, ROW, &full[step]);
        arrive_expecting(&full[step], ROW);
    }
    __syncthreads();
    wait(&full[step], !fixed);
    out[T] = tile[step][T]; // BUG: race
}

KERNEL(tries_once) {
    __shared__ alignas(16) int tile[STEPS][N];
    __shared__ uint64_t full[STEPS];
    init(&full[step], 1);
    if (T == 0) {
        arrive_expecting(&full[step], ROW);
        LOAD(tile[step], in, ROW, &full[step]);
    }
    __syncthreads();
    if (fixed)
        wait(&full[step], 0);
    else
        test(&full[step], 0);
    out[T] = tile[step][T]; // BUG: race
}

// The thread that starts the copy is no nearer to it than any other.
KERNEL(leaves_waiting_to_another) {
    __shared__ alignas(16) int tile[N];
    __shared__ uint64_t full;
    if (step == 0)
        init(&full, 1);
    if (T == 0) {
        arrive_expecting(&full, ROW);
        LOAD(tile, in, ROW, &full); // BUG: race
    }
    if (T == 1)
        wait(&full, step % 2);
    if (fixed)
        __syncthreads();
    out[T] = tile[T];
}

// ---- Bulk stores ----

KERNEL(reuses_source) {
    __shared__ alignas(16) int tile[N];
    tile[T] = in[T]; // BUG: race
    PTX("fence.proxy.async.shared::cta;");
    __syncthreads();
    if (T == 0) {
        STORE(out, tile);
        if (fixed)
            PTX("cp.async.bulk.wait_group.read 0;");
    }
}

KERNEL(waits_only_for_reads) {
    __shared__ alignas(16) int tile[N];
    tile[T] = in[T] + 1;
    __syncthreads();
    if (T == 0) {
        PTX("fence.proxy.async;");
        STORE(out, tile);
        PTX("cp.async.bulk.wait_group.read 0;");
        if (fixed)
            PTX("cp.async.bulk.wait_group 0;");
    }
    __syncthreads();
    out[T]--; // BUG: race
}

// The first block to come sends all the rows, and ends. The other negates them.
__global__ void publishes_too_soon(const int *in, int *out, bool fixed) {
    __shared__ alignas(16) int tile[ALL];
    int *tickets = out + ALL, *ready = tickets + 1;
    if (T != 0)
        return;
    if (atomicAdd(tickets, 1)) {
        while (!atomicAdd(ready, 0)) {
        }
        __threadfence();
        for (int i = 0; i < ALL; i++)
            out[i] *= -1; // BUG: race
        return;
    }
    for (int i = 0; i < ALL; i++)
        tile[i] = -in[i];
    PTX("fence.proxy.async;");
    for (int i = 0; i < ALL; i += N)
        STORE(out + i, tile + i);
    PTX("cp.async.bulk.wait_group.read 0;");
    if (fixed)
        PTX("cp.async.bulk.wait_group 0;");
    __threadfence();
    atomicExch(ready, 1);
}

// ---- Mistakes that leave the data right ----

// Threads come here before any goes on, but that orders nothing.
__device__ void meet_without_order(int *counter, int step) {
    atomicAdd(counter, 1);
    while (atomicAdd(counter, 0) < (step + 1) * N) {
    }
}

__device__ int meetings[3][BLOCKS];

KERNEL(relies_on_anothers_wait) {
    __shared__ int tile[N];
    FETCH(&tile[T], &in[T]);
    PTX("cp.async.wait_all;");
    meet_without_order(&meetings[0][blockIdx.x], step);
    if (fixed)
        __syncthreads();
    out[T ^ 32] = tile[T ^ 32]; // BUG: race
}

KERNEL(follows_read_by_luck) {
    __shared__ int tile[N];
    tile[T] = in[T];
    __syncthreads();
    out[T ^ 32] = tile[T ^ 32];
    meet_without_order(&meetings[1][blockIdx.x], step);
    if (fixed)
        __syncthreads();
    FETCH(&tile[T], &in[T ^ 1]); // BUG: race
    PTX("cp.async.wait_all;");
}

// Waiting at an mbarrier orders a thread after the copy, but not after others who wait there.
KERNEL(follows_another_waiter) {
    __shared__ alignas(16) int tile[N];
    __shared__ uint64_t full;
    __shared__ int zero;
    if (step == 0)
        init(&full, 1);
    if (T == 0) {
        if (fixed)
            zero = 0;
        arrive_expecting(&full, ROW);
        LOAD(tile, in, ROW, &full);
        if (!fixed)
            zero = 0;
        wait(&full, step % 2);
    }
    meet_without_order(&meetings[2][blockIdx.x], step);
    wait(&full, step % 2);
    out[T] = tile[T];
    out[T] += zero; // BUG: race
}

// What is read in between must not make the checker forget the write.
KERNEL(no_proxy_fence) {
    __shared__ alignas(16) int tile[N];
    if (!fixed)
        PTX("fence.proxy.async;");
    tile[T] = in[T];
    if (fixed)
        PTX("fence.proxy.async;");
    __syncthreads();
    if (tile[T ^ 1] >= 0 && T == 0) {
        STORE(out, tile); // BUG: race
        PTX("cp.async.bulk.wait_group 0;");
    }
}

KERNEL(proxy_fence_of_other_space) {
    __shared__ alignas(16) int tile[N];
    FETCH(&tile[T], &in[T]);
    PTX("cp.async.wait_all;");
    if (fixed)
        PTX("fence.proxy.async.shared::cta;");
    else
        PTX("fence.proxy.async.global;");
    __syncthreads();
    if (T == 0) {
        STORE(out, tile); // BUG: race
        PTX("cp.async.bulk.wait_group 0;");
    }
}

KERNEL(no_global_proxy_fence) {
    __shared__ alignas(16) int tile[N];
    __shared__ uint64_t full;
    if (step == 0)
        init(&full, 1);
    out[T] = in[T];
    if (fixed)
        PTX("fence.proxy.async.global;");
    __syncthreads();
    if (T == 0) {
        arrive_expecting(&full, ROW);
        LOAD(tile, out, ROW, &full); // WARN: race
    }
    wait(&full, step % 2);
}

// A GPU's copy ends by itself, so polling for its data is a race but no deadlock.
KERNEL(polls_for_data) {
    __shared__ int tile[STEPS][N];
    FETCH(&tile[step][T], &in[T]);
    if (fixed)
        PTX("cp.async.wait_all;");
    while (((volatile int *)tile[step])[T] != in[T]) { // BUG: race
    }
    out[T] = in[T];
}

// The same for a store, whose block has ended.
__global__ void polls_for_store(const int *in, int *out, bool fixed) {
    __shared__ alignas(16) int tile[ALL];
    if (T != 0)
        return;
    if (atomicAdd(out + ALL, 1)) {
        while (!fixed && !((volatile int *)out)[0]) { // BUG: race
        }
        return;
    }
    for (int i = 0; i < ALL; i++)
        tile[i] = in[i];
    PTX("fence.proxy.async;");
    for (int i = 0; i < ALL; i += N)
        STORE(out + i, tile + i);
    PTX("cp.async.bulk.wait_group.read 0;");
}

// ---- No mistakes ----

// The copying warp waits for its own groups too, and fills in zeros. Both of the barriers stand
// for the copies.
KERNEL(waits_in_both_ways) {
    __shared__ int tile[N], zeros[32];
    __shared__ uint64_t full[2];
    if (step == 0) {
        init(&full[0], 32);
        init(&full[1], 32);
    }
    if (T >= 32) {
        wait(&full[T % 2], step % 2);
        for (int i = T - 32; i < N; i += 32)
            out[i] = tile[i ^ 1] + zeros[i % 32];
        return;
    }
    FETCH(&tile[T ^ 1], &in[T]);
    FETCH(&tile[(T + 32) ^ 1], &in[T + 32]);
    PTX("cp.async.ca.shared.global [%0], [%1], 4, 0;", SHARED(&zeros[T]), "l"(in));
    for (int i = 0; i < 2; i++)
        PTX("cp.async.mbarrier.arrive.noinc.shared.b64 [%0];", SHARED(&full[i]));
    if (step >= 2)
        PTX("cp.async.wait_all;");
}

// As NVIDIA's cooperative groups do with the tail of a copy.
KERNEL(copies_twice) {
    __shared__ int tile[N];
    FETCH(&tile[T], &in[T]);
    FETCH(&tile[T ^ 32], &in[T ^ 32]);
    PTX("cp.async.wait_all;");
    __syncthreads();
    out[T] = tile[T];
}

// Warp 0 loads, warp 1 changes the data, and thread 0 stores it, through a ring of two.
__global__ void ring(const int *in, int *out, bool) {
    __shared__ alignas(16) int tile[2][N];
    __shared__ uint64_t full[2], changed[2];
    for (int i = 0; i < 2; i++) {
        init(&full[i], 1);
        init(&changed[i], 32);
    }
    int first = blockIdx.x * STEPS * N;
    for (int step = 0; T == 0 && step <= STEPS; step++) {
        if (step < STEPS) {
            PTX("cp.async.bulk.wait_group.read 0;");
            arrive_expecting(&full[step % 2], ROW);
            LOAD(tile[step % 2], in + first + step * N, ROW, &full[step % 2]);
        }
        if (int last = step - 1; last >= 0) {
            wait(&changed[last % 2], last / 2 % 2);
            STORE(out + first + last * N, tile[last % 2]);
        }
    }
    for (int step = 0; T >= 32 && step < STEPS; step++) {
        wait(&full[step % 2], step / 2 % 2);
        tile[step % 2][T] = 2 * tile[step % 2][T] - in[first + step * N + T];
        PTX("fence.proxy.async.shared::cta;");
        arrive(&changed[step % 2]);
    }
    if (T == 0)
        PTX("cp.async.bulk.wait_group.read 0;");
}

// Each kernel has other data, so that none finds the right ones left in shared memory.
static void run(void (*kernel)(const int *, int *, bool), const char *name, bool fixed) {
    static int next = 1000;
    int *in, *out, sent[ALL], got[ALL];
    for (int &value : sent)
        value = next++;
    cudaMalloc(&in, sizeof sent);
    cudaMalloc(&out, sizeof got + ROW);
    cudaMemcpy(in, sent, sizeof sent, cudaMemcpyHostToDevice);
    cudaMemset(out, 0, sizeof got + ROW);
    kernel<<<BLOCKS, N>>>(in, out, fixed);
    cudaError_t error = cudaMemcpy(got, out, sizeof got, cudaMemcpyDeviceToHost);
    printf("%s %s\n", name,
           error                           ? cudaGetErrorName(error)
           : memcmp(sent, got, sizeof got) ? "wrong"
                                           : "right");
    cudaFree(in);
    cudaFree(out);
}

int main(int count, char **) {
#define RUN(kernel) run(kernel, #kernel, count > 1)
    RUN(no_wait);
    RUN(no_commit);
    RUN(miscounted_groups);
    RUN(waits_for_other_kind);
    RUN(waits_after_barrier);
    RUN(refills_too_soon);
    RUN(overwrites_others_data);
    RUN(changes_source);
    RUN(group_waits_for_too_few);
    RUN(no_arrival_of_copies);
    RUN(too_few_arrivals);
    RUN(too_few_bytes);
    RUN(wrong_parity);
    RUN(tries_once);
    RUN(leaves_waiting_to_another);
    RUN(reuses_source);
    RUN(waits_only_for_reads);
    RUN(publishes_too_soon);
    RUN(relies_on_anothers_wait);
    RUN(follows_read_by_luck);
    RUN(follows_another_waiter);
    RUN(no_proxy_fence);
    RUN(proxy_fence_of_other_space);
    RUN(no_global_proxy_fence);
    RUN(polls_for_data);
    RUN(polls_for_store);
    RUN(waits_in_both_ways);
    RUN(copies_twice);
    RUN(ring);
}
