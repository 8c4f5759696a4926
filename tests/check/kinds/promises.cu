// Promises about pointers, broken and kept: __restrict__, __ldg, and whose and where memory is.
#include <cuda_fp16.h>

// Last, because of its short macros.
#include "cases.cuh"

// ---- __restrict__ ----

#define ACCUMULATE(name, qualifier)                                                  \
    __global__ void name(const int *__restrict__ in, int *qualifier out, int step) { \
        out[T * step] += in[T * step];                                               \
    }
ACCUMULATE(halves_of_one_array, __restrict__)
ACCUMULATE(interleaved, __restrict__)
ACCUMULATE(in_place, __restrict__)   // BUG: aliasing
ACCUMULATE(beside_a_plain_pointer, ) // BUG: aliasing

__global__ void both_read(const int *__restrict__ a, const int *__restrict__ b, int *out) {
    out[T] = a[T] + b[T];
}

__global__ void plain_ones_meet(int *a, int *b, int *__restrict__ out) {
    a[T] = 1;
    out[T] = b[T];
}

__device__ __noinline__ void put(int4 *to, int4 value) {
    *to = value; // BUG: aliasing
}

__global__ void across_a_barrier(const char *__restrict__ in, int4 *__restrict__ out) {
    int last = in[T];
    __syncthreads();
    put(out + T, {last});
}

#define SHIFT(name, inlining)                                                                  \
    __device__ inlining void name(int *__restrict__ to, const int *__restrict__ from, int n) { \
        for (int i = 0; i < n; i++)                                                            \
            to[i] = from[i];                                                                   \
    }
SHIFT(shift_apart, __forceinline__)
SHIFT(shift_inlined, __forceinline__) // BUG: aliasing
SHIFT(shift_called, __noinline__)     // BUG: aliasing

CASE(device_functions, 1, 2) {
    int *own = out + 64 * T;
    shift_apart(own, own + 8, 8);
    for (int i = 0; i < 2; i++)
        shift_apart(own + 8 * i, own + 8 - 8 * i, 8);
    shift_inlined(own, own + 5, 8);
    shift_called(own + 7, own, 8);
}

// ---- The read-only cache ----

CASE(cached, 1, 64) {
    out[T] = __ldg(out + 64 + T) + __ldg((int4 *)out + 64 + T).w;
    out[1024 + T] = T;
    __syncthreads();
    int sum = __ldg(out + (T ^ 32));           // BUG: race
    sum += __ldg((int2 *)out + 512 + T / 2).y; // BUG: race
    sum += (int)__ldg((__half *)out + T);      // BUG: race
    int more;
    asm("ld.global.nc.u32 %0, [%1];" : "=r"(more) : "l"(out + T)); // BUG: race
    out[2048 + T] = __ldg(out + 2048 + T) + sum + more;            // WARN: race
}

// ---- Address spaces ----

__constant__ int gains[4];
__device__ const int primes[4] = {2, 3, 5, 7};
__device__ int variable;

CASE(spaces, 1, 1) {
    __shared__ alignas(16) int tile[4];
    int local[4] = {}, x = tile[0] = 0;
    out[0] = __ldg(&primes[one]) + __ldg(&variable);
    out[0] = __ldg(&gains[one]);    // BUG: invalid-address-space
    out[0] = __ldg(tile);           // BUG: invalid-address-space
    out[0] = __ldg((int4 *)tile).x; // BUG: invalid-address-space
    out[0] = __ldg(local + one);    // BUG: invalid-address-space
    __stcg(out, __ldcg(out + 1) + __ldcs((int4 *)out).w);
    out[0] = __ldcg(tile); // BUG: invalid-address-space
    __stcs(tile, 1);       // BUG: invalid-address-space
    asm volatile("st.u32 [%0], 1;" ::"l"(tile));
    asm volatile("st.global.u32 [%0], 1;" ::"l"(tile));           // BUG: invalid-address-space
    asm volatile("red.global.add.u32 [%0], 1;" ::"l"(tile));      // BUG: invalid-address-space
    asm volatile("ld.shared.u32 %0, [%1];" : "=r"(x) : "l"(out)); // BUG: invalid-address-space
    unsigned wrong = (unsigned)__cvta_generic_to_shared(out + 1024) | 1u << 31;
    asm volatile("ld.shared.u32 %0, [%1];" : "=r"(x) : "r"(wrong)); // BUG: invalid-address-space
#define COPY(to, from) asm volatile("cp.async.ca.shared.global [%0], [%1], 4;" ::"l"(to), "l"(from))
    COPY(__cvta_generic_to_shared(tile), tile + 1); // BUG: invalid-address-space
    asm volatile("cp.async.wait_all;");
}

__global__ void constant_by_its_global_address(const int *table, int *out) {
    *out = __ldg(table);
}

// ---- Another's memory ----

CASE(local_of_a_waiting_thread, 1, 2) {
    __shared__ int *pointers[2];
    int mine = T;
    pointers[T] = &mine;
    __syncthreads();
    out[T] = *pointers[T] + (pointers[T ^ 1] != nullptr);
    out[T] = *pointers[T ^ 1]; // BUG: invalid-address-space
    __syncthreads();
}

CASE(local_through_a_shuffle, 1, 2) {
    int mine = T;
    out[T] = *(int *)__shfl_sync(3, (size_t)&mine, 0); // BUG: invalid-address-space
    __syncwarp(3);
}

// Each has the stack that the one before has left.
CASE(local_of_a_finished_thread, 2, 1) {
    int mine[2] = {B, B};
    auto *slot = (int *volatile *)out;
    if (B == 0)
        *slot = mine;
    while (!*slot) {
    }
    if (B == 1)
        out[2] = (*slot)[one]; // BUG: invalid-address-space
}

__global__ void leave_two(int **slots, int *out, int round) {
    __shared__ int keys[1], values[1];
    keys[0] = values[0] = round;
    if (round) {
        int *first = slots[0], *second = slots[1];
        out[0] = *first;  // BUG: invalid-address-space
        out[1] = *second; // BUG: invalid-address-space
    }
    slots[0] = keys;
    slots[1] = values;
}

struct View {
    int *data, sizes[2];
};

__global__ void leave_and_use(View *views, int *out, int round) {
    __shared__ int tile[2];
    __shared__ View kept;
    tile[T] = T;
    if (T == 0)
        views[round] = {tile};
    if (T == 0 && round)
        kept = views[0];
    __syncthreads();
    out[T] = views[round].data[T];
    if (round)
        out[T] = kept.data[T]; // BUG: invalid-address-space
}

int main() {
    Zeroed<int> data(4096), out(64);
    halves_of_one_array<<<1, 64>>>(data, data + 64, 1);
    interleaved<<<1, 64>>>(data, data + 1, 2);
    in_place<<<1, 64>>>(data, data, 1);
    beside_a_plain_pointer<<<1, 64>>>(data, data, 1);
    both_read<<<1, 64>>>(data, data, data + 64);
    plain_ones_meet<<<1, 64>>>(data, data, data + 64);
    across_a_barrier<<<1, 64>>>((char *)data.data + 1023, (int4 *)data.data);

    int *table;
    cudaGetSymbolAddress((void **)&table, gains);
    constant_by_its_global_address<<<1, 1>>>(table, out);
    Zeroed<int *> slots(2);
    for (int round = 0; round < 2; round++)
        leave_two<<<1, 1>>>(slots, out, round);
    Zeroed<View> views(2);
    for (int round = 0; round < 2; round++)
        leave_and_use<<<1, 2>>>(views, out, round);
    return run_cases();
}
