// mbarrier objects and bulk copies, in PTX. tests/ptx sees that every row of theirs is used here.
#include "expect.cuh"

#include <cstdint>

static const int THREADS = 64;

__device__ unsigned shared(const void *address) {
    return (unsigned)__cvta_generic_to_shared(address);
}

// `instruction` sets p from the barrier in %1 and what follows it.
#define ASK(instruction, barrier, ...)                                         \
    ({                                                                         \
        unsigned answer;                                                       \
        asm volatile("{ .reg .pred p; " instruction " selp.u32 %0, 1, 0, p; }" \
                     : "=r"(answer)                                            \
                     : "r"(barrier), __VA_ARGS__                               \
                     : "memory");                                              \
        answer != 0;                                                           \
    })

__device__ bool has_ended(unsigned barrier, unsigned parity) {
    return ASK("mbarrier.test_wait.parity.shared.b64 p, [%1], %2;", barrier, "r"(parity));
}

__device__ uint64_t arrive(unsigned barrier) {
    uint64_t state;
    asm volatile("mbarrier.arrive.shared.b64 %0, [%1];" : "=l"(state) : "r"(barrier) : "memory");
    return state;
}

__global__ void counts() {
    __shared__ uint64_t word;
    unsigned barrier = shared(&word), pending;
    uint64_t state;
    asm volatile("mbarrier.init.b64 [%0], 5;" ::"l"(&word) : "memory");
    EXPECT(!has_ended(barrier, 0) && has_ended(barrier, 1));
    arrive(barrier);
    asm volatile("mbarrier.arrive.noComplete.shared.b64 %0, [%1], 2;" : "=l"(state) : "r"(barrier));
    asm("mbarrier.pending_count.b64 %0, %1;" : "=r"(pending) : "l"(state));
    EXPECT(pending == 4);
    asm volatile("cp.async.mbarrier.arrive.shared.b64 [%0];" ::"r"(barrier));
    asm volatile("cp.async.mbarrier.arrive.noinc.shared.b64 [%0];" ::"r"(barrier));
    EXPECT(!ASK("mbarrier.test_wait.shared.b64 p, [%1], %2;", barrier, "l"(state)));
    asm volatile("mbarrier.arrive_drop.shared.b64 _, [%0];" ::"r"(barrier));
    EXPECT(ASK("mbarrier.test_wait.shared.b64 p, [%1], %2;", barrier, "l"(state)));

    // The next phase expects one arrival fewer, and waits for its bytes too.
    asm volatile("mbarrier.expect_tx.shared.b64 [%0], 48;" ::"r"(barrier));
    asm volatile("mbarrier.arrive.shared::cta.b64 _, [%0], 4;" ::"r"(barrier));
    asm volatile("mbarrier.complete_tx.shared.b64 [%0], 32;" ::"r"(barrier));
    EXPECT(!has_ended(barrier, 1));
    asm volatile("mbarrier.complete_tx.shared.b64 [%0], 16;" ::"r"(barrier));
    EXPECT(has_ended(barrier, 1) && !has_ended(barrier, 0));
    asm volatile("mbarrier.inval.shared.b64 [%0];" ::"r"(barrier));
}

// A tile comes in by one copy, is reversed, and leaves by another.
__global__ void reverse(int *data) {
    __shared__ alignas(16) int in[THREADS];
    __shared__ alignas(16) int out[THREADS];
    __shared__ uint64_t words[2];
    unsigned filled = shared(&words[0]), reversed = shared(&words[1]), bytes = sizeof in;
    data += blockIdx.x * THREADS;
    asm volatile("griddepcontrol.wait;");
    if (threadIdx.x == 0) {
        asm volatile("mbarrier.init.shared.b64 [%0], 1;" ::"r"(filled));
        asm volatile("mbarrier.init.shared.b64 [%0], %1;" ::"r"(reversed), "r"(THREADS));
        asm volatile("fence.mbarrier_init.release.cluster;");
    }
    __syncthreads();
    if (threadIdx.x == THREADS - 1) {
        asm volatile("cp.async.bulk.prefetch.L2.global [%0], %1;" ::"l"(data), "r"(bytes));
        asm volatile("mbarrier.arrive.expect_tx.shared.b64 _, [%0], %1;" ::"r"(filled), "r"(bytes));
        asm volatile("cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes "
                     "[%0], [%1], %2, [%3];" ::"r"(shared(in)),
                     "l"(data), "r"(bytes), "r"(filled)
                     : "memory");
    }
    while (!ASK("mbarrier.try_wait.parity.shared.b64 p, [%1], %2;", filled, "r"(0))) {
    }
    out[threadIdx.x] = in[THREADS - 1 - threadIdx.x];
    asm volatile("fence.proxy.async.shared::cta;" ::: "memory");
    uint64_t state = arrive(reversed);
    if (threadIdx.x != 0)
        return;
    while (!ASK("mbarrier.try_wait.shared.b64 p, [%1], %2, 1000;", reversed, "l"(state))) {
    }
    asm volatile("cp.async.bulk.global.shared::cta.bulk_group [%0], [%1], %2;" ::"l"(data),
                 "r"(shared(out)), "r"(bytes)
                 : "memory");
    asm volatile("cp.async.bulk.commit_group;");
    asm volatile("cp.async.bulk.wait_group.read 0;" ::: "memory");
}

int main() {
    counts<<<1, 1>>>();
    int *data;
    cudaMallocManaged(&data, 3 * THREADS * sizeof(int));
    for (int i = 0; i < 3 * THREADS; i++)
        data[i] = i;
    reverse<<<3, THREADS>>>(data);
    cudaDeviceSynchronize();
    for (int i = 0; i < 3 * THREADS; i++)
        EXPECT(data[i] == (i ^ (THREADS - 1)));
    cudaFree(data);
    return verdict();
}
