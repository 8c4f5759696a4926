// Races within one kernel, and the idioms that prevent them.
#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>

// Last, because of its short macros.
#include "cases.cuh"

namespace cg = cooperative_groups;

CASE(lanes, 1, 32) {
    __shared__ int a[32], b[32], c[32], d[32];
    a[T] = b[T] = c[T] = d[T] = 0;
    __syncwarp();
    a[T] = 1;
    __syncwarp();
    out[T] = a[T ^ 1];
    b[T] = 1;
    __syncwarp(T < 16 ? 0xffff : 0xffff0000);
    out[T] = b[T ^ 1];
    out[T] = b[T ^ 16]; // BUG: race
    c[T] = 1;
    __shfl_sync(~0u, 0, 0);
    out[T] = c[T ^ 1]; // BUG: race
}

CASE(warps, 1, 64) {
    __shared__ int a[64], b[64];
    a[T] = b[T] = T;
    __syncwarp();
    out[T] = a[T ^ 32]; // BUG: race
    __syncthreads();
    out[T] = b[T ^ 32];
    b[T] = 0; // BUG: race
}

CASE(bytes, 2, 64) {
    __shared__ char flags[64];
    __shared__ struct {
        unsigned low : 4, high : 4;
    } fields;
    flags[T] = T;
    ((char *)out)[B * 64 + T] = flags[T];
    ((short *)out)[128 + T * 2 + B] = T;
    if (T == 0)
        fields = {};
    if (T % 4 == 0)
        out[1024 + B * 64 + T] = *(short *)&flags[T] != 0; // BUG: race
    __syncthreads();
    if (T == 0)
        fields.low = 1;
    if (T == 32)
        fields.high = 1; // BUG: race
}

CASE(blocks, 4, 32) {
    out[0] = 1;
    out[1] = B; // BUG: race
    if (T == 0)
        out[2]++; // BUG: race
    atomicAdd(out + 3, 1);
    atomicAdd_system(out + 3, 1);
    atomicAdd_block(out + 4 + B, 1);
    atomicAdd_block(out + 10, 1); // BUG: race
    out[100 + B * 32 + T] = 1;
    __syncthreads();
    __threadfence();
    out[400 + B * 32 + T] = out[100 + (B ^ 1) * 32 + T]; // BUG: race
}

CASE(reset_beside_atomics, 2, 64) {
    __shared__ int good, bad;
    if (T == 0)
        good = 0;
    __syncthreads();
    atomicAdd(&good, 1);
    if (T == 0)
        bad = 0;
    atomicAdd(&bad, 1); // BUG: race
    if (B == 0 && T == 0)
        out[0] = 0;
    atomicAdd(out, 1); // BUG: race
    atomicAdd(out + 1, 1);
    out[64 + B * 64 + T] = out[1]; // BUG: race
}

CASE(same_values, 4, 64) {
    __shared__ bool found;
    __shared__ int limit;
    found = false;
    limit = 7 * one;
    __syncthreads();
    if (T % 3 == 0)
        found = true;
    __syncthreads();
    if (found)
        out[0] = limit;
    ((int2 *)out)[1] = make_int2(1, 2);
}

// The stores of one value must not hide what came before them.
CASE(same_value_after_another, 2, 64) {
    __shared__ int found;
    __shared__ bool done;
    if (T == 0)
        found = done = false;
    found = true; // BUG: race
    done = true;  // BUG: race
    if (T == 0 && B == 0)
        out[0] = 2;
    __syncthreads();
    out[0] = 1; // BUG: race
}

CASE(early_exit, 1, 64) {
    __shared__ int a[64];
    a[T] = T;
    if (T >= 32)
        return;
    __syncthreads();
    out[T] = a[T + 32];
}

CASE(volatile_lanes, 1, 64) {
    __shared__ volatile int a[64], b[64], winner, c[64];
    a[T] = b[T] = c[T] = 1;
    __syncthreads();
    if (T < 16)
        a[T] = a[T] + a[T + 1]; // WARN: race
    int next = b[T ^ 1];
    __syncwarp();
    b[T] = next + 1;
    if (T % 32 == 0)
        winner = T; // BUG: race
    c[T] = 2;
    out[T] = c[T ^ 32] + 1; // BUG: race
}

__device__ void wait_for(int *flag) {
    while (!atomicAdd(flag, 0)) {
    }
}

CASE(flags, 2, 1) {
    volatile int *flag = out + 20;
    if (B == 0) {
        out[0] = 1;
        __threadfence();
        atomicExch(out + 10, 1);
        out[1] = 1;
        __threadfence();
        *flag = 1;
        out[2] = 1;
        __threadfence();
        atomicExch(out + 11, 1);
        out[3] = 1;
        __threadfence_block();
        atomicExch(out + 12, 1);
        out[4] = 1;
        atomicExch(out + 13, 1);
    } else {
        wait_for(out + 10);
        __threadfence();
        out[30] = out[0];
        while (!*flag) {
        }
        __threadfence();
        out[30] = out[1];
        wait_for(out + 11);
        out[30] = out[2]; // WARN: race
        wait_for(out + 12);
        __threadfence();
        out[30] = out[3]; // BUG: race
        wait_for(out + 13);
        __threadfence();
        out[30] = out[4]; // BUG: race
    }
}

CASE(acquire_and_release, 2, 1) {
    int seen;
    if (B == 0) {
        out[0] = 1;
        asm volatile("st.release.gpu.u32 [%0], 1;" ::"l"(out + 10) : "memory");
        out[1] = 1;
        asm volatile("st.relaxed.gpu.u32 [%0], 1;" ::"l"(out + 11) : "memory");
    } else {
        do
            asm volatile("ld.acquire.gpu.u32 %0, [%1];" : "=r"(seen) : "l"(out + 10) : "memory");
        while (!seen);
        out[30] = out[0];
        do
            asm volatile("ld.acquire.gpu.u32 %0, [%1];" : "=r"(seen) : "l"(out + 11) : "memory");
        while (!seen);
        out[30] = out[1]; // BUG: race
    }
}

__device__ void lock(int *mutex) {
    while (atomicCAS(mutex, 0, 1)) {
    }
    __threadfence();
}
__device__ void unlock(int *mutex) {
    __threadfence();
    atomicExch(mutex, 0);
}

CASE(locks, 3, 40) {
    lock(out);
    out[1]++;
    unlock(out);
    lock(out + 2);
    out[3]++;
    __threadfence();
    *(volatile int *)(out + 2) = 0;
}

CASE(ticket_lock, 3, 8) {
    int ticket = atomicAdd(out, 1);
    while (*(volatile int *)(out + 1) != ticket) {
    }
    __threadfence();
    out[2]++;
    __threadfence();
    atomicAdd(out + 1, 1);
}

CASE(lock_of_a_block, 3, 64) {
    if (T == 0)
        lock(out);
    __syncthreads();
    out[1 + T]++;
    __syncthreads();
    if (T == 0)
        unlock(out);
}

CASE(lock_without_fences, 2, 1) {
    while (atomicCAS(out, 0, 1)) {
    }
    out[1]++; // BUG: race
    atomicExch(out, 0);
}

CASE(a_lock_each, 2, 1) {
    lock(out + B);
    out[2]++; // BUG: race
    unlock(out + B);
}

CASE(compare_and_swap_loop, 2, 32) {
    int old = *out, assumed;
    do {
        assumed = old;
        old = atomicCAS(out, assumed, assumed + 2);
    } while (old != assumed);
}

CASE(maximum_of_floats, 2, 32) {
    float old = *(float *)out;
    while (old < T + 1)
        old = __int_as_float(atomicCAS(out, __float_as_int(old), __float_as_int(T + 1)));
    auto *sum = (unsigned long long *)(out + 2);
    unsigned long long seen = *sum, assumed;
    do {
        assumed = seen;
        seen = atomicCAS(sum, assumed, __double_as_longlong(1 + __longlong_as_double(assumed)));
    } while (assumed != seen);
}

CASE(last_block, 40, 32) {
    __shared__ bool last;
    out[64 + B * 32 + T] = 1;
    __threadfence();
    __syncthreads();
    if (T == 0)
        last = atomicInc((unsigned *)out, 40) == 39;
    __syncthreads();
    if (!last)
        return;
    __threadfence();
    for (int i = 0; i < 40; i++)
        out[1 + T] += out[64 + i * 32 + (T ^ 1)];
    if (T == 0)
        out[0] = 0;
}

CASE(chained_scan, 8, 32) {
    __shared__ int ticket;
    volatile int *ready = out + 16, *sums = out + 32;
    if (T == 0)
        ticket = atomicAdd(out, 1);
    __syncthreads();
    if (T == 0) {
        while (ticket && !ready[ticket - 1]) {
        }
        sums[ticket] = (ticket ? sums[ticket - 1] : 0) + 1;
        __threadfence();
        ready[ticket] = 1;
    }
}

CASE(queue_of_slots, 4, 32) {
    out[1 + atomicAdd(out, 1)] = T;
    if (atomicCAS(out + 200 + T, 0, 1) == 0)
        out[300 + T] = B;
}

CASE(numbered_barriers, 1, 96) {
    __shared__ int a[96];
    a[T] = 0;
    __syncthreads();
    a[T] = 1;
    if (T < 32) {
        asm volatile("bar.arrive 1, 64;" ::: "memory");
        out[T] = a[T + 32]; // BUG: race
    } else if (T < 64) {
        asm volatile("bar.sync 1, 64;" ::: "memory");
        out[T] = a[T - 32] + a[T ^ 1];
        out[T] = a[T + 32]; // BUG: race
    }
}

CASE(tiles, 1, 128) {
    __shared__ int a[128], b[128], c[128];
    auto block = cg::this_thread_block();
    a[T] = b[T] = c[T] = 0;
    block.sync();
    a[T] = 1;
    cg::tiled_partition<8>(block).sync();
    out[T] = a[T ^ 7];
    out[T] = a[T ^ 8]; // BUG: race
    auto wide = cg::tiled_partition<64>(block);
    b[T] = 1;
    wide.sync();
    out[T] = b[T ^ 63] + cg::reduce(wide, T, cg::plus<int>());
    out[T] = b[T ^ 64]; // BUG: race
    if (T % 2) {
        c[T] = 1;
        cg::coalesced_threads().sync();
        out[T] = c[T ^ 2];
    }
}

CASE(double_buffer, 1, 64) {
    __shared__ int two[2][64], single[64];
    for (int step = 0; step < 4; step++) {
        two[step % 2][T] = single[T] = step;
        __syncthreads();
        out[T] += two[step % 2][63 - T];
        out[T] += single[63 - T]; // BUG: race
    }
}

__global__ void whole_grid(int *out) {
    cg::grid_group grid = cg::this_grid();
    int rank = (int)grid.thread_rank(), sum = 0;
    for (int step = 0; step < 3; step++) {
        out[rank] = step;
        grid.sync();
        sum += out[127 - rank];
        grid.sync();
    }
    out[128 + rank] = sum + 1;
    grid.sync();
    sum = out[255 - rank];
    out[128 + rank] = sum + 1; // BUG: race
}

CASE(exited_lanes_outside_the_mask, 1, 32) {
    __shared__ int named[32], left_out[32];
    named[T] = T;
    left_out[T] = T; // BUG: race
    if (T % 2 == 0)
        return;
    __syncwarp(0xaaaaaaaa);
    out[T] = named[T ^ 2];
    out[T] += left_out[T ^ 1]; // BUG: race
}

int main() {
    Zeroed<int> out(256);
    void *arguments[] = {&out.data};
    cudaLaunchCooperativeKernel((void *)whole_grid, 4, 32, arguments);
    return run_cases();
}
