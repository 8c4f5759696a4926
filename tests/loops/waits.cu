// Kernels whose threads wait for each other, all of which the loops engine takes. With no argument
// each prints a hash of what it wrote. With one, it runs the kernel of that name, which is stuck.
#include <cooperative_groups.h>
#include <cstdint>
#include <cstdio>
#include <cstring>

namespace cg = cooperative_groups;

constexpr unsigned ALL = 0xffffffffu;
constexpr int CELLS = 1 << 14, FLAGS = 1 << 12, MOST_THREADS = 256;

#define KERNEL(name) __global__ void name(unsigned *out, unsigned *flags)

__device__ unsigned &own(unsigned *out) {
    return out[blockIdx.x * blockDim.x + threadIdx.x];
}

__device__ unsigned peek(const unsigned *flag) {
    return *(const volatile unsigned *)flag;
}

__device__ unsigned await(const unsigned *flag) {
    unsigned value;
    while (!(value = peek(flag))) {
    }
    return value;
}

__device__ void meet(int number, int threads) {
    asm volatile("bar.sync %0, %1;" ::"r"(number), "r"(threads) : "memory");
}

__device__ void arrive(int number, int threads) {
    asm volatile("bar.arrive %0, %1;" ::"r"(number), "r"(threads) : "memory");
}

struct Mbarrier {
    uint64_t word;

    __device__ unsigned address() { return __cvta_generic_to_shared(&word); }
    __device__ void init(int count) {
        asm volatile("mbarrier.init.shared.b64 [%0], %1;" ::"r"(address()), "r"(count) : "memory");
    }
    __device__ void arrive(int bytes = 0) {
        asm volatile("mbarrier.arrive.expect_tx.shared.b64 _, [%0], %1;" ::"r"(address()),
                     "r"(bytes)
                     : "memory");
    }
    __device__ void wait(int parity) {
        asm volatile("{ .reg .pred p; AGAIN: mbarrier.try_wait.parity.shared.b64 p, [%0], %1;"
                     "@!p bra AGAIN; }" ::"r"(address()),
                     "r"(parity)
                     : "memory");
    }
};

// ---- Waits that end ----

KERNEL(for_the_next_block) {
    __shared__ unsigned got;
    if (threadIdx.x == 0) {
        got = blockIdx.x + 1 < gridDim.x ? await(&flags[blockIdx.x + 1]) * 3 : 1;
        atomicExch(&flags[blockIdx.x], got);
    }
    __syncthreads();
    own(out) = got + threadIdx.x;
}

KERNEL(for_the_next_lane) {
    unsigned *flag = &own(flags);
    own(out) = threadIdx.x + 1 < blockDim.x ? await(flag + 1) + threadIdx.x : 1;
    atomicExch(flag, own(out));
}

// The wait splits the first warp, whose parts must then keep in step.
KERNEL(in_step_after_a_split) {
    __shared__ volatile unsigned sums[MOST_THREADS + 32];
    int t = threadIdx.x;
    if (t % 5 == 0)
        await(&flags[blockIdx.x]);
    if (t == 1)
        atomicExch(&flags[blockIdx.x], 1);
    sums[t] = t * t + blockIdx.x;
    __syncthreads();
    unsigned lanes = __activemask();
    if (t < 32) {
        for (int step = blockDim.x / 2; step; step /= 2) {
            if (t % 3 == 0)
                sums[MOST_THREADS + t] = step;
            sums[t] += sums[t + step];
        }
    }
    own(out) = sums[t] + lanes;
}

// As CUB's scans do, with a status and a value in 16 bytes.
KERNEL(look_back) {
    enum { EMPTY, PARTIAL, WHOLE };
    auto publish = [&](uint64_t status, uint64_t value) {
        asm volatile("st.relaxed.gpu.v2.u64 [%0], {%1, %2};" ::"l"(flags + 4 * blockIdx.x),
                     "l"(status), "l"(value)
                     : "memory");
    };
    __shared__ unsigned before;
    if (threadIdx.x == 0)
        publish(PARTIAL, blockIdx.x + 1);
    if (threadIdx.x < 32) {
        unsigned sum = 0, whole = 0;
        for (int block = blockIdx.x - 1 - threadIdx.x; !whole; block -= 32) {
            uint64_t status = WHOLE, value = 0;
            do {
                __nanosleep(10);
                if (block >= 0)
                    asm volatile("ld.relaxed.gpu.v2.u64 {%0, %1}, [%2];"
                                 : "=l"(status), "=l"(value)
                                 : "l"(flags + 4 * block)
                                 : "memory");
            } while (__any_sync(ALL, status == EMPTY));
            whole = __ballot_sync(ALL, status == WHOLE);
            sum +=
                __reduce_add_sync(ALL, !whole || threadIdx.x < __ffs(whole) ? unsigned(value) : 0);
        }
        if (threadIdx.x == 0)
            publish(WHOLE, (before = sum) + blockIdx.x + 1);
    }
    __syncthreads();
    own(out) = before;
}

KERNEL(lock_for_each_block) {
    if (threadIdx.x == 0) {
        while (atomicCAS(flags, 0, 1)) {
        }
        __threadfence();
        out[0] += blockIdx.x;
        __threadfence();
        atomicExch(flags, 0);
    }
}

// One lane fetches tiles, for the other warps to add up.
KERNEL(pipeline) {
    enum { STAGES = 2, TILE = 64, TILES = 9 };
    __shared__ alignas(16) unsigned tiles[STAGES][TILE];
    __shared__ Mbarrier full[STAGES], empty[STAGES];
    int t = threadIdx.x, consumers = blockDim.x - 32;
    for (int i = t; i < TILES * TILE; i += blockDim.x)
        flags[blockIdx.x * TILES * TILE + i] = i * i + blockIdx.x;
    if (t < STAGES) {
        full[t].init(1);
        empty[t].init(consumers / 32);
    }
    asm volatile("fence.proxy.async;" ::: "memory");
    __syncthreads();
    if (t == 0) {
        for (int tile = 0; tile < TILES; tile++) {
            int stage = tile % STAGES;
            empty[stage].wait(tile / STAGES % 2 ^ 1);
            full[stage].arrive(sizeof tiles[0]);
            asm volatile(
                "cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes "
                "[%0], [%1], 256, [%2];" ::"r"(unsigned(__cvta_generic_to_shared(tiles[stage]))),
                "l"(flags + (blockIdx.x * TILES + tile) * TILE), "r"(full[stage].address())
                : "memory");
        }
    } else if (t >= 32) {
        for (int tile = 0; tile < TILES; tile++) {
            full[tile % STAGES].wait(tile / STAGES % 2);
            own(out) = own(out) * 3 + tiles[tile % STAGES][t % TILE];
            __syncwarp();
            if (t % 32 == 0)
                empty[tile % STAGES].arrive();
        }
        meet(1, consumers);
    }
    __syncthreads();
    own(out) += out[blockIdx.x * blockDim.x + blockDim.x - 1] * (t < 32);
}

KERNEL(producer_and_consumer) {
    __shared__ unsigned cells[64];
    int t = threadIdx.x;
    if (t >= 128 || t % 7 == 3) // the rest are not waited for
        return;
    for (int lap = 0; lap < 5; lap++) {
        if (t < 64) {
            cells[t] = t * lap;
            if (t % 2)
                arrive(1, 128);
            else
                arrive(1, 128);
            meet(2, 128);
        } else {
            meet(1, 128);
            own(out) += cells[(t - 64 + 6) % 7 + 7 * (t % 8)] * ((t - 64 + 6) % 7 != 3);
            arrive(2, 128);
        }
    }
}

// Barrier 0 is that of __syncthreads, whichever comes first.
KERNEL(shared_number) {
    __shared__ unsigned cells[MOST_THREADS];
    int t = threadIdx.x;
    for (int lap = 0; lap < 4; lap++) {
        cells[t] = t + lap;
        if (t / 32 == lap) {
            arrive(0, blockDim.x);
        } else {
            __syncthreads();
            own(out) += cells[(t + 40) % blockDim.x];
        }
        meet(3, blockDim.x);
    }
}

KERNEL(votes_of_pairs_of_warps) {
    asm volatile("{ .reg .pred p; setp.ne.u32 p, %2, 0; bar.red.popc.u32 %0, %1, 64, p; }"
                 : "=r"(own(out))
                 : "r"(threadIdx.x / 64), "r"(threadIdx.x % (3 + threadIdx.x / 64))
                 : "memory");
}

KERNEL(large_tiles) {
    auto tile = cg::tiled_partition<64>(cg::this_thread_block());
    unsigned value = threadIdx.x * 5;
    for (int lap = 0; lap <= threadIdx.x / 64; lap++)
        value += tile.shfl(value, 40 + lap);
    own(out) = value;
}

KERNEL(wide_atomics) {
    struct alignas(16) Pair {
        uint64_t sum, count;
    };
    Pair *total = (Pair *)out, old = {}, guess;
    do {
        guess = old;
        old = atomicCAS(total, guess, Pair{guess.sum + threadIdx.x, guess.count + 1});
    } while (old.count != guess.count);
}

KERNEL(grid_rounds) {
    cg::grid_group grid = cg::this_grid();
    unsigned rank = grid.thread_rank(), value = rank + 1;
    for (int round = 0; round < 5; round++) {
        flags[rank] = value;
        grid.sync();
        value = value * 7 + flags[(rank * 37 + round) % grid.size()];
        grid.sync();
    }
    out[rank] = value;
}

// ---- Waits that do not ----

KERNEL(stuck_in_one_lane) {
    if (threadIdx.x == 37)
        await(flags);
    __syncthreads();
    own(out) = 1;
}

KERNEL(stuck_adding_zero) {
    while (!atomicAdd(&flags[2 * threadIdx.x], 0)) {
    }
}

KERNEL(stuck_with_state) {
    for (unsigned side = 0; !peek(flags + side); side ^= 1)
        own(out) = 1;
}

KERNEL(stuck_round_a_barrier) {
    while (!peek(flags))
        __syncthreads();
}

KERNEL(stuck_at_an_mbarrier) {
    __shared__ Mbarrier barrier;
    if (threadIdx.x == 0)
        barrier.init(blockDim.x + 1);
    __syncthreads();
    barrier.arrive();
    barrier.wait(0);
}

KERNEL(stuck_at_two_numbers) {
    meet(1 + threadIdx.x / 64, blockDim.x);
}

KERNEL(stuck_for_want_of_room) {
    if (threadIdx.x == 0 && blockIdx.x + 1 < gridDim.x)
        await(&flags[blockIdx.x + 1]);
    __syncthreads();
    flags[blockIdx.x] = 1;
}

KERNEL(stuck_in_the_grid) {
    if (blockIdx.x)
        cg::this_grid().sync();
}

// Not stuck: one warp is always back in the same state, but the other is counting.
KERNEL(slow_but_sure) {
    __shared__ volatile bool done;
    done = false;
    __syncthreads();
    if (threadIdx.x < 32) {
        while (!done)
            meet(1, 64);
    } else {
        for (int lap = 0; lap < 300000; lap++)
            meet(1, 64);
        done = true;
    }
    own(out) = 1;
}

// One block fails while the other goes round for ever.
KERNEL(fails_beside_a_slow_block) {
    if (blockIdx.x) {
        await(flags);
        __trap();
    }
    atomicExch(flags, 1);
    for (unsigned lap = 0;; own(out) = lap++)
        meet(1, 64);
}

static const struct Case {
    const char *name;
    void (*kernel)(unsigned *, unsigned *);
    int blocks, threads;
} cases[] = {
#define CASE(kernel, blocks, threads) {#kernel, kernel, blocks, threads}
    CASE(for_the_next_block, 20, 70),
    CASE(for_the_next_lane, 2, 70),
    CASE(in_step_after_a_split, 3, 64),
    CASE(look_back, 200, 64),
    CASE(lock_for_each_block, 50, 32),
    CASE(pipeline, 5, 128),
    CASE(producer_and_consumer, 3, 192),
    CASE(shared_number, 3, 128),
    CASE(votes_of_pairs_of_warps, 3, 192),
    CASE(large_tiles, 3, 256),
    CASE(wide_atomics, 3, 40),
    CASE(grid_rounds, 13, 100),
    CASE(grid_rounds, 1, 1),
    CASE(slow_but_sure, 1, 64),
    CASE(fails_beside_a_slow_block, 2, 64),
    CASE(stuck_in_one_lane, 3, 64),
    CASE(stuck_adding_zero, 1, 8),
    CASE(stuck_with_state, 3, 64),
    CASE(stuck_round_a_barrier, 3, 64),
    CASE(stuck_at_an_mbarrier, 3, 64),
    CASE(stuck_at_two_numbers, 1, 128),
    CASE(stuck_for_want_of_room, 100, 1024),
    CASE(stuck_in_the_grid, 3, 64),
};

int main(int argc, char **argv) {
    unsigned *out, *flags;
    cudaMallocManaged(&out, CELLS * sizeof *out);
    cudaMalloc(&flags, FLAGS * sizeof *flags);
    for (const Case &each : cases) {
        if (argc > 1 ? strcmp(each.name, argv[1])
                     : strstr(each.name, "stuck") || strstr(each.name, "slow"))
            continue;
        cudaMemset(out, 0, CELLS * sizeof *out);
        cudaMemset(flags, 0, FLAGS * sizeof *flags);
        void *arguments[] = {&out, &flags};
        if (strstr(each.name, "grid"))
            cudaLaunchCooperativeKernel((void *)each.kernel, each.blocks, each.threads, arguments);
        else
            each.kernel<<<each.blocks, each.threads>>>(out, flags);
        cudaError_t status = cudaDeviceSynchronize();
        uint64_t hash = 0;
        for (int i = 0; !status && i < CELLS; i++)
            hash = hash * 1099511628211 + out[i];
        printf("%s: status %d, hash %llx\n", each.name, status, (unsigned long long)hash);
    }
}
