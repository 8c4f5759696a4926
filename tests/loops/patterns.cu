// Kernels for each of the ways in which the loops form is made fast. Each prints a hash of what it
// wrote, which must be the same on every engine. With an argument, one of them faults.
#include "hashes.cuh"

#include <cstring>
#include <cuda_fp16.h>

#define GRID_X (blockIdx.x * blockDim.x + threadIdx.x)

__device__ int global_rank() {
    return blockIdx.x * threads() + rank();
}

// ---- Neighbouring accesses ----

// Reads `Members` of every `Pitch` elements, and writes as many.
template <typename T, int Members, int Pitch>
__device__ void move_piece(unsigned *out, const unsigned *in, int from, int to) {
    T piece[Members];
    for (int i = 0; i < Members; i++)
        piece[i] = ((const T *)in)[from * Pitch + i];
    for (int i = 0; i < Members; i++)
        ((T *)out)[to * Pitch + i] = piece[Members - 1 - i] + i;
}

template <typename T, int Members, int Pitch>
__global__ void pieces(unsigned *out, const unsigned *in, int n) {
    int t = global_rank();
    if (n == 7 && (blockIdx.x || in[t] % 3))
        move_piece<T, Members, Pitch>(out, in, blockIdx.x == 1 ? t : t ^ 1, t);
    __syncthreads();
    move_piece<T, Members, Pitch>(out + CELLS / 2, in, in[t] % 100, t ^ 2);
}

__global__ void pieces_with_holes(unsigned *out, const unsigned *in, int) {
    int t = global_rank();
    out[8 * t + 1] = in[6 * t] + in[6 * t + 5];
    out[8 * t + 2] = in[6 * t + 2] * in[40 * (t % 256) + 1] * in[40 * (t % 256) + 3];
    out[8 * t + 4] = in[CELLS - 1 - 2 * t] - in[CELLS - 2 - 2 * t];
}

// Joining the loads and joining the stores are each right, but not both.
__global__ void pieces_that_cross(unsigned *out, const unsigned *in, int n) {
    unsigned *row = out + 4 * global_rank(), *same = row + n - 7;
    row[0] = in[rank()];
    unsigned second = row[1];
    row[1] = 5;
    unsigned first = same[0];
    row[2] = first + second;
    same[2] += 1;
    row[3] = row[2] * 3;
}

__global__ void near_lanes(unsigned *out, const unsigned *in, int n) {
    __shared__ unsigned cells[MOST_THREADS], counts[16];
    int t = rank();
    for (int i = t; i < MOST_THREADS; i += threads())
        cells[i] = in[i], counts[i % 16] = 0;
    __syncthreads();
    unsigned sum = cells[t / 4] + cells[t * n % MOST_THREADS];
    for (int stride = 1; stride < 128; stride *= 2)
        if (t % n != 1 || blockIdx.x)
            sum = sum * 3 + cells[t ^ stride];
    atomicAdd(&counts[sum % 16], 3);
    __syncthreads();
    own(out) = sum + counts[t % 16];
}

__global__ void add_to_neighbours(unsigned *out, const unsigned *in, int n) {
    int t = rank();
    if (t != n)
        atomicAdd(&out[t + blockIdx.x], in[t]);
    atomicAdd((float *)out + MOST_THREADS + t, float(in[t] % 100));
}

__global__ void every_half(unsigned *out, const unsigned *in, int) {
    for (unsigned bits = global_rank(); bits < 1 << 16; bits += BLOCKS * threads()) {
        float wide = __half2float(__ushort_as_half(bits));
        unsigned near = __float_as_uint(wide) + (in[bits % CELLS] & 0x3000) + bits % 3 - 1;
        own(out) = own(out) * 31 + __float_as_uint(wide) +
                   __half_as_ushort(__float2half_rn(__uint_as_float(near)));
    }
}

// ---- Regions ----

// Functions that are called once, more than once, and for the whole gang alike.
__global__ void repeats_functions(unsigned *out, const unsigned *in, int n) {
    int t = global_rank();
    float x = __uint_as_float(in[t] * 0x9e3779b1), y = (in[t] % 1000 - 500.0f) / n;
    float results[] = {rsqrtf(x),        rsqrtf(y),  exp2f(x),  __expf(y),
                       __fdividef(x, y), __log2f(y), __logf(x), __sinf(x),
                       __sinf(y),        __cosf(y),  tanhf(x),  tanhf(y),
                       __expf(-n),       logf(x),    logf(y),   __fdividef(y, x)};
    for (int i = 0; i < 16; i++)
        out[16 * t + i] = __float_as_uint(results[i]);
}

__global__ void values_change_places(unsigned *out, const unsigned *in, int n) {
    unsigned a = in[rank()], b = rank(), c = blockIdx.x, table[8];
    for (int i = 0; i < 8; i++)
        table[i] = in[i] + b;
    for (int lap = 0; lap < n; lap++) {
        unsigned was = a;
        a = b, b = c, c = was + table[a % 8]++;
        __syncthreads();
        if (lap % 2)
            c += __syncthreads_count(b & 1);
    }
    own(out) = a * 3 + b * 5 + c;
}

__global__ void long_after_optional_barriers(unsigned *out, const unsigned *in, int n) {
    __shared__ unsigned cells[MOST_THREADS];
    unsigned value = in[rank()];
#pragma unroll
    for (int step = 0; step < 3; step++) {
        if (in[blockIdx.x] >> step & 1) {
            cells[rank()] = value;
            __syncthreads();
            value += cells[threads() - 1 - rank()];
            __syncthreads();
        }
#pragma unroll
        for (int i = 0; i < 12; i++)
            value = value * n + in[value % CELLS];
    }
    own(out) = value;
}

__global__ void strides_between_barriers(unsigned *out, const unsigned *in, int n) {
    __shared__ unsigned total;
    for (int round = 0; round < 3; round++) {
        total = 0;
        __syncthreads();
        unsigned sum = 0;
        for (int i = global_rank(); i < 100 * n + 77 * round; i += gridDim.x * threads())
            sum += in[i];
        atomicAdd(&total, sum);
        __syncthreads();
        own(out) += total ^ sum;
        __syncthreads();
    }
}

// ---- Loops that are finished a lane at a time ----

__global__ void uneven_rows(unsigned *out, const unsigned *in, int) {
    int t = global_rank(), start = in[t] % 1000, end = start + (t % 37 ? in[t + 1] % 5 : 300);
    float sum = 0;
    for (int i = start; i < end; i++)
        sum += in[in[i] % CELLS] % 1000 * 0.1f;
    own(out) = __float_as_uint(sum);
}

__global__ void ways_out_of_a_loop(unsigned *out, const unsigned *in, int) {
    unsigned long long value = in[global_rank()] % 1000 + 1;
    int steps = 0;
    for (; value != 1; steps++) {
        if (value > 20000) {
            own(out) = ~steps;
            return;
        }
        value = value & 1 ? 3 * value + 1 : value / 2;
    }
    own(out) = steps;
}

__global__ void own_stretch(unsigned *out, const unsigned *in, int n) {
    int t = global_rank(), length = 3 * n;
    unsigned sum = 0;
    for (int i = 0; i < length; i++)
        sum += in[t * length + i];
    for (int i = 0; i < length; i++)
        out[t * length + i] = in[t * length + i] ^ sum;
}

__global__ void retries(unsigned *out, const unsigned *in, int) {
    unsigned *cell = out + rank() % 3, old = *cell, expected;
    do {
        expected = old;
        old = atomicCAS(cell, expected, expected * (in[rank()] | 1) + (in[rank()] | 1) - 1);
    } while (old != expected);
}

// ---- Rows that run on into the next block, and rows that must not ----

__global__ void sees_only_the_sum(unsigned *out, const unsigned *in, int n) {
    int row = threadIdx.z * blockDim.y + threadIdx.y;
    if (GRID_X < 50 * n)
        atomicAdd(&out[row * 400 + blockIdx.x * blockDim.x + threadIdx.x], in[GRID_X + row]);
}

__global__ void sees_a_tile(unsigned *out, const unsigned *in, int) {
    int x = blockIdx.x * 16 + threadIdx.x;
    atomicAdd(&out[threadIdx.y * 200 + x], in[x]);
}

__global__ void sees_both_parts(unsigned *out, const unsigned *, int) {
    atomicAdd(&out[GRID_X], size_t(blockIdx.x * blockDim.x) + size_t(threadIdx.x - 1) >> 16);
}

// ---- Faults ----

__global__ void gathers_astray(unsigned *out, const unsigned *in, int) {
    int x = GRID_X, y = threadIdx.y;
    out[y * 64 + x] = in[x == 21 && y == 2 ? 1 << 29 : in[x] % CELLS];
}

__global__ void walks_astray(unsigned *out, const unsigned *in, int n) {
    int x = GRID_X, y = threadIdx.y, start = x == 21 && y == 2 ? 1 << 29 : x * n;
    unsigned sum = 0;
    for (int i = 0; i < n; i++)
        sum += in[start + i];
    out[y * 64 + x] = sum;
}

#define WIDE_SHAPES dim3(128), dim3(44), dim3(16, 6)

int main(int count, char **words) {
    set_up();
    if (count > 1) {
        run(words[1], strcmp(words[1], "gathers") ? walks_astray : gathers_astray, dim3(16, 4));
        return 0;
    }
    RUN((pieces<char, 3, 3>), WIDE_SHAPES);
    RUN((pieces<char, 16, 16>), WIDE_SHAPES);
    RUN((pieces<short, 5, 7>), WIDE_SHAPES);
    RUN((pieces<unsigned, 3, 4>), WIDE_SHAPES);
    RUN((pieces<unsigned, 8, 8>), WIDE_SHAPES);
    RUN((pieces<unsigned, 2, 20>), WIDE_SHAPES);
    RUN((pieces<unsigned long long, 2, 2>), WIDE_SHAPES);
    RUN((pieces<char, 2, 64>), dim3(40));
    RUN((pieces<short, 4, 4>), WIDE_SHAPES);
    RUN((pieces<unsigned long long, 4, 4>), dim3(128));
    RUN(pieces_with_holes, ANY_SHAPE);
    RUN(pieces_that_cross, ANY_SHAPE);
    RUN(near_lanes, ANY_SHAPE);
    RUN(add_to_neighbours, ANY_SHAPE);
    RUN(every_half, dim3(128), dim3(45));
    RUN(repeats_functions, dim3(128), dim3(45));
    RUN(values_change_places, ANY_SHAPE);
    RUN(long_after_optional_barriers, ANY_SHAPE);
    RUN(strides_between_barriers, ANY_SHAPE);
    RUN(uneven_rows, ANY_SHAPE);
    RUN(ways_out_of_a_loop, ANY_SHAPE);
    RUN(own_stretch, ANY_SHAPE);
    RUN(retries, ANY_SHAPE);
    RUN(sees_only_the_sum, ANY_SHAPE);
    RUN(sees_a_tile, ANY_SHAPE);
    RUN(sees_both_parts, ANY_SHAPE);
}
