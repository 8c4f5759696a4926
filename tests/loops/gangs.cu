// Kernels that reach the corners of the loops engine. Each prints a hash of what it wrote, which
// must be the same on every engine. A mark says why one is to run on fibers.
#include "hashes.cuh"

// ---- Lanes that must go on while others of their gang wait ----

__global__ void store_and_leave(unsigned *out, const unsigned *in, int n) {
    __shared__ unsigned cells[MOST_THREADS];
    int t = rank();
    for (int lap = 0; lap < n; lap++) {
        if (in[t] % 7 == unsigned(lap)) {
            cells[t] = 1000 + lap;
            return;
        }
        cells[t] = t * lap;
        __syncthreads();
        unsigned next = cells[(t + 1) % threads()];
        __syncthreads();
        own(out) += next;
    }
}

__global__ void barrier_in_different_laps(unsigned *out, const unsigned *in, int n) {
    unsigned history[8] = {};
    for (int lap = 0; lap < n; lap++) {
        if (in[rank()] % n == unsigned(lap))
            history[lap % 8] = __syncthreads_count(lap & 1) + lap;
        history[in[lap] % 8] += lap;
    }
    for (unsigned entry : history)
        own(out) = own(out) * 3 + entry;
}

__global__ void shuffle_at_two_places(unsigned *out, const unsigned *in, int n) {
    unsigned value = in[rank()];
    for (int lap = 0; lap < n; lap++) {
        if (value & 4)
            value = __shfl_xor_sync(ALL, value + lap, 1) * 3;
        else
            value = __shfl_xor_sync(ALL, value - 1, 2) + 7;
        __syncthreads();
    }
    own(out) = value + __ballot_sync(ALL, value & 1);
}

// The third quarter waits for the first, which first has to meet the second.
__global__ void chain_of_masks(unsigned *out, const unsigned *in, int) {
    int quarter = rank() % 32 / 8;
    unsigned value = in[rank()];
    if (quarter < 3)
        value = __reduce_add_sync(quarter == 2 ? 0x00ff00ff : 0x0000ffff, value);
    if (quarter == 0)
        value += __reduce_add_sync(0x00ff00ff, value);
    own(out) = value;
}

__global__ void shuffle_by_tiles(unsigned *out, const unsigned *in, int n) {
    unsigned value = in[rank()], lane = rank() % 32;
    for (int size = 1; size <= 32; size *= 2) {
        unsigned tile = ALL >> (32 - size) << (lane & -size);
        value += __shfl_up_sync(tile, value, n % size, size) + __shfl_sync(tile, value, value, 32);
        value ^= __ballot_sync(tile, value & 2) + __all_sync(tile, value & 3);
    }
    own(out) = value;
}

__global__ void blind_to_rows(unsigned *out, const unsigned *in, int n) { // on fibers: span rows
    unsigned value = in[threadIdx.x + 1];
    for (int lap = 0; lap < n; lap++)
        value = value * 3 + __shfl_down_sync(ALL, value, lap + 5) + __ballot_sync(ALL, value & 8);
    atomicAdd(&out[threadIdx.x], value);
}

// ---- Indices that are linear only most of the time ----

template <typename T> __device__ unsigned compare(T index, T bound, unsigned *cell) {
    unsigned count = 0;
#define WHERE(condition) \
    if (condition)       \
        *cell = *cell * 33 + ++count;
    WHERE(index < bound)
    WHERE(index <= bound)
    WHERE(index > bound)
    WHERE(bound <= index)
    WHERE(index == bound)
    WHERE(index != bound)
    WHERE(T(index * 3) < bound)
    return count;
}

__global__ void compare_near_wraps(unsigned *out, const unsigned *, int n) {
    const uint64_t edges[] = {0, 1ull << 31, 1ull << 32, 1ull << 63};
    for (uint64_t edge : edges) {
        for (int start = -4 * n; start < n; start += n - 2) {
            for (int gap = -2; gap < 6 * n; gap += n) {
                uint64_t index = edge + start + threadIdx.x, bound = edge + start + gap;
                compare(int(index), int(bound), &own(out));
                compare(unsigned(index), unsigned(bound), &own(out));
                compare(int64_t(index), int64_t(bound), &own(out));
                compare(index, bound, &own(out));
            }
        }
    }
}

// As Numba compiles `for i in range(start, stop, 32): cells[i]`, with a remainder and a main loop.
__global__ void python_ranges(unsigned *out, const unsigned *in, int n) {
    auto at = [&](int64_t index) { return in[index + (index < 0 ? 40 * n : 0)]; };
    for (int64_t start = -9 * n; start < 2 * n; start += n) {
        int64_t next = start + threadIdx.x, index = next, left = (30 * n - next + 31) / 32;
        if (threadIdx.x >= unsigned(n))
            own(out) += at(next - n);
        for (int part = 0; part < 2; part++) {
            while (left > 0 && (part || left % 4)) {
                own(out) = own(out) * 3 + at(index);
                next += 32;
                index = --left > 0 ? next : 0;
            }
        }
        int64_t either = next;
        if (in[rank()] % 64 < unsigned(start + 9 * n))
            either = start + threadIdx.x + atomicAdd(&own(out), 0) * 0;
        own(out) ^= at(either);
    }
}

// Only some lanes' indices are near enough to the pointer to be used.
__global__ void index_across_wraps(unsigned *out, const unsigned *in, int n) {
    unsigned low = threadIdx.x - n;
    if (low < MOST_THREADS)
        own(out) += in[low];
    int high = int(0x80000000u - n + threadIdx.x);
    if (high < 0)
        own(out) += (in + (1ull << 31))[high];
    else
        own(out) += (in + 64 - (1ull << 31))[high];
}

__global__ void rows_and_columns(unsigned *out, const unsigned *in, int n) {
    for (int width = -3; width < 9 * n; width += n - 3) {
        int i = threadIdx.x + 5 * width - 40;
        unsigned u = threadIdx.x + 3 * n;
        own(out) += in[512 + i / width] + 3 * in[512 + i % width] + 5 * in[u % (width + 4u)];
        own(out) ^= in[u & (width & 255)] + 3 * in[(u ^ width) & 1023] + in[u >> (width & 7)];
        own(out) += in[(u | (width & 127)) + (u >> 5) + (u & 31) + (u & ~63)];
    }
}

__global__ void clamped_indices(unsigned *out, const unsigned *in, int n) {
    for (int shift = -9 * n; shift < 9 * n; shift += n) {
        int i = threadIdx.x + shift, width = 10 * n;
        own(out) +=
            in[min(max(i, 0), width)] + 3 * in[min(unsigned(i), 99u)] + 5 * in[max(width - i, n)];
        own(out) ^= in[i < 0 ? i + width : i] + 3 * in[i > n ? i : width] +
                    5 * in[shift & 1 ? n : i + width];
    }
}

// `in` ends at the end of a page.
__global__ void spaced_and_reversed(unsigned *out, const unsigned *in, int) {
    const unsigned *last = in + CELLS - 1;
    const auto *bytes = (const unsigned char *)(last + 1) - 1;
    int back = int(threadIdx.x) - int(blockDim.x - 1);
    own(out) = last[-int(threadIdx.x)] + 3 * last[2 * back] + 5 * last[3 * back] +
               7 * last[4 * back] + 11 * last[9 * back] + 13 * bytes[back] + 17 * bytes[2 * back];
}

struct Particle {
    float x, y, z;
    short kind;
};

__global__ void move_structs(unsigned *out, const unsigned *in, int n) {
    int i = blockIdx.x * threads() + rank();
    if (in[i] % 64 == unsigned(n))
        return;
    uint4 quad = ((const uint4 *)in)[i];
    ((uint4 *)out)[i] = {quad.y, quad.x + n, quad.w, quad.z ^ quad.x};
    ((uint2 *)out)[2048 + i] = {quad.x, quad.z};
    ((uint3 *)out)[2048 + i] = {quad.w, 1, quad.y};
    ((uchar4 *)out)[9216 + i] = ((const uchar4 *)in)[i + 1];
    ((Particle *)out)[2560 + i] = ((const Particle *)in)[i];
}

// ---- Unusual types ----

struct __attribute__((packed)) Fields {
    unsigned long long a : 24, b : 17, c : 7;
    unsigned char d;
};

__global__ void odd_integers(unsigned *out, const unsigned *in, int n) {
    Fields fields = ((const Fields *)in)[rank()];
    fields.a /= fields.c | 1;
    fields.b %= n;
    ((Fields *)out)[4096 + blockIdx.x * threads() + rank()] = fields;
    typedef unsigned _BitInt(40) Odd;
    own(out) = unsigned((Odd(in[rank()]) << 7) / Odd(in[rank() + 1] % 100 + 1));
    own(out) += unsigned(((unsigned __int128)in[rank()] << 90) / (in[rank() + 2] | 1) >> 40);
}

__global__ void packed_registers(unsigned *out, const unsigned *in, int n) {
    unsigned low, high;
    unsigned long long joined;
    asm("mov.b64 {%0, %1}, %2;" : "=r"(low), "=r"(high) : "d"(in[rank()] / double(n)));
    asm("{ .reg .b8 b<4>; mov.b32 {b0, b1, b2, b3}, %0; mov.b32 %0, {b3, b0, b2, b1}; }"
        : "+r"(high));
    asm("mov.b64 %0, {%1, %2};" : "=l"(joined) : "r"(high), "r"(low));
    own(out) = joined % 1000003;
}

template <int N> struct Table {
    unsigned entries[N];
};

__device__ unsigned look_up(Table<7000> table, unsigned key) {
    return table.entries[key % 7000];
}

// A copy of the first for each lane would not fit. The second needs one.
__global__ void tables_by_value(unsigned *out, int n, Table<7000> read, Table<50> changed) {
    changed.entries[rank() % 50] += n;
    own(out) = look_up(read, rank() * 131) + read.entries[n] + changed.entries[rank() * 7 % 50];
}

// ---- Polls that are no waits ----

__global__ void retry_and_take_tickets(unsigned *out, const unsigned *in, int n) {
    unsigned old = 0, guess;
    do {
        guess = old;
        old = atomicCAS(&out[0], guess, guess + in[rank()]);
    } while (old != guess);
    for (unsigned job; (job = atomicAdd(&out[1], 1)) < 1000u * n;)
        atomicAdd(&out[2 + job % 50], job);
}

__global__ void exchange_until_told(unsigned *out, const unsigned *in, int n) {
    unsigned sum = 0;
    for (int lap = 0; lap < n && in[lap + rank()] % 5; lap++)
        sum += atomicExch(&own(out), lap + sum + 1);
}

// The place that it polls changes, so this is not taken for a wait; but it is one.
__global__ void hidden_wait(unsigned *out, const unsigned *, int) {
    __shared__ unsigned turns[2];
    turns[0] = turns[1] = 0;
    __syncthreads();
    unsigned turn = threads() - 1 - rank();
    if (turn % 16 == 0) {
        for (int side = 0; atomicOr(&turns[side], 0) < turn; side ^= 1) {
        }
        own(out) = turn + 1;
        atomicMax(&turns[0], turn + 16);
        atomicMax(&turns[1], turn + 16);
    }
}

// Likewise, and for blocks that have not started.
__global__ void hidden_wait_for_blocks(unsigned *out, const unsigned *, int) {
    unsigned *flags = out + CELLS - BLOCKS;
    if (rank() == 0) {
        atomicExch(&flags[blockIdx.x], 1);
        for (unsigned block = 0; block < gridDim.x;)
            block += atomicOr(&flags[block], 0);
    }
    __syncthreads();
    own(out) = blockIdx.x + flags[rank() % BLOCKS];
}

__global__ void warp_synchronous(unsigned *out, const unsigned *in, int) {
    __shared__ volatile unsigned sums[2 * MOST_THREADS];
    int t = threadIdx.x;
    sums[t] = in[t];
    sums[blockDim.x + t] = 0;
    __syncthreads();
    if (t < 32)
        for (int step = 32; step; step /= 2)
            sums[t] += sums[t + step];
    if (t == 0)
        own(out) = sums[0];
}

__device__ unsigned fetch(const unsigned *cell, bool afresh) {
    return afresh ? *(const volatile unsigned *)cell : *cell;
}

__global__ void never_volatile(unsigned *out, const unsigned *in, int n) {
    for (int lap = 0; lap < n; lap++)
        own(out) += fetch(&in[rank() + lap], false);
}

// ---- Kernels for fibers ----

__global__ void spins(unsigned *out, const unsigned *, int) { // on fibers: contend for a lock
    while (atomicCAS(&out[0], 0, 1)) {
    }
    atomicAdd(&out[1], 1);
    atomicExch(&out[0], 0);
}

// Its only exit tests a count, but is reached only once the wait is over.
__global__ void spins_and_counts(unsigned *out, const unsigned *, int n) {
    if (rank() == threads() - 1)
        atomicExch(&out[CELLS - 1], 1);
    for (int lap = 0; rank() == 0; lap++) {
        if (atomicOr(&out[CELLS - 1], 0)) {
            own(out) = 1;
            if (lap >= n)
                break;
        }
    }
}

template <int DEPTH> __device__ __noinline__ unsigned fork(unsigned x) {
    if constexpr (DEPTH)
        return x & 1 ? fork<DEPTH - 1>(x / 2) + 1 : fork<DEPTH - 1>(x * 3 + 1) * 5;
    return x;
}

__global__ void deep_calls(unsigned *out, const unsigned *in, int) { // on fibers: it is too large
    own(out) = fork<40>(in[rank()]);
}

__device__ unsigned descend(unsigned depth) {
    __syncthreads();
    return depth ? descend(depth - 1) * 3 + descend(depth / 2) : rank();
}

__global__ void recurses(unsigned *out, const unsigned *, int n) { // on fibers: it recurses
    own(out) = descend(n);
}

__global__ void large_locals(unsigned *out, const unsigned *in, int) { // on fibers: too large
    unsigned table[8192];
    for (int i = 0; i < 8192; i++)
        table[i] = i * rank();
    own(out) = table[in[rank()] % 8192];
}

int main() {
    set_up();
    RUN(store_and_leave, ANY_SHAPE);
    RUN(barrier_in_different_laps, ANY_SHAPE);
    RUN(shuffle_at_two_places, ANY_SHAPE);
    RUN(chain_of_masks, ANY_SHAPE);
    RUN(shuffle_by_tiles, ANY_SHAPE);
    RUN(blind_to_rows, ANY_SHAPE);
    RUN(compare_near_wraps, ANY_SHAPE);
    RUN(python_ranges, ANY_SHAPE);
    RUN(index_across_wraps, ANY_SHAPE);
    RUN(rows_and_columns, ANY_SHAPE);
    RUN(clamped_indices, ANY_SHAPE);
    RUN(spaced_and_reversed, ANY_SHAPE);
    RUN(move_structs, ANY_SHAPE);
    RUN(odd_integers, ANY_SHAPE);
    RUN(packed_registers, ANY_SHAPE);
    tables_by_value<<<BLOCKS, 45>>>(out, 7, *(Table<7000> *)in, *(Table<50> *)(in + 9));
    report("tables_by_value", 45);
    RUN(retry_and_take_tickets, ANY_SHAPE);
    RUN(exchange_until_told, ANY_SHAPE);
    RUN(hidden_wait, ANY_SHAPE);
    RUN(hidden_wait_for_blocks, ANY_SHAPE);
    RUN(warp_synchronous, dim3(64), dim3(256));
    RUN(never_volatile, ANY_SHAPE);
    RUN(spins, dim3(8));
    RUN(spins_and_counts, dim3(64));
    RUN(deep_calls, dim3(8));
    RUN(recurses, dim3(8));
    RUN(large_locals, dim3(8));
}
