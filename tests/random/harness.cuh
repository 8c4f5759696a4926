// What random kernels share, and the host code that launches them and prints all that they wrote.
#pragma once

#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

// Any 16-bit index, with a thread's number added, is within the inputs.
constexpr int INPUT_COUNT = 1 << 17, TABLE_COUNT = 64;
constexpr unsigned FULL = 0xffffffff;

// It has no padding, whose bytes a copy need not keep.
struct Record {
    int8_t tag;
    uint8_t flags;
    uint16_t parts[5];
    float weight;
    int64_t total;
};

struct Settings {
    int small;     // 5
    unsigned wrap; // 2^32 - 19
    float scale;
    int16_t list[8];
};

__constant__ unsigned constant_table[TABLE_COUNT];
__device__ float device_table[TABLE_COUNT];

#define PARAMETERS \
    const char *raw, const float *__restrict__ reals, char *out, Settings settings, Record own
#define ARGUMENTS raw, reals, out, settings, own

// A kernel may define these more simply, where its launch has one dimension.
#define THREAD_IN_BLOCK (threadIdx.x + blockDim.x * (threadIdx.y + blockDim.y * threadIdx.z))
#define BLOCK_IN_GRID (blockIdx.x + gridDim.x * (blockIdx.y + gridDim.y * blockIdx.z))
#define BLOCK_SIZE (blockDim.x * blockDim.y * blockDim.z)
#define GRID_SIZE (gridDim.x * gridDim.y * gridDim.z)

#define HELPER static __device__ inline

template <class Integer> HELPER uint64_t bits(Integer x) {
    return (uint64_t)x;
}

HELPER uint64_t bits(float x) {
    return __float_as_uint(x);
}

HELPER uint64_t bits(double x) {
    return __double_as_longlong(x);
}

HELPER uint64_t bits(__half x) {
    return __half_as_ushort(x);
}

HELPER uint64_t bits(__nv_bfloat16 x) {
    return __bfloat16_as_ushort(x);
}

template <class T> HELPER void note(unsigned &hash, T x) {
    hash = hash * 0x01000193 + (hash >> 15) + (unsigned)bits(x) + (unsigned)(bits(x) >> 32);
}

HELPER unsigned descend(unsigned x, unsigned depth) {
    return depth ? descend(x * 3, depth - 1) ^ descend(x + threadIdx.x, depth / 2) : x;
}

struct Launch {
    void (*kernel)(PARAMETERS);
    dim3 grid, block;
    size_t shared_size, output_size;
};

static void require(cudaError_t error) {
    if (error != cudaSuccess) {
        fprintf(stderr, "%s\n", cudaGetErrorName(error));
        exit(EXIT_FAILURE);
    }
}

static void inputs_fill(unsigned *words, size_t word_count, float *reals) {
    const float specials[] = {0, -0.0f, 1, -2, INFINITY, NAN, 1e-40f, 3e30f};
    uint64_t state = 1;
    for (size_t i = 0; i < word_count; i++) {
        state = state * 6364136223846793005 + 1442695040888963407;
        words[i] = state >> 32;
    }
    for (int i = 0; i < INPUT_COUNT; i++)
        reals[i] = words[i] % 47 ? (int)words[i] * 0x1p-28f : specials[words[i] >> 29];
    require(cudaMemcpyToSymbol(constant_table, words + 100, sizeof constant_table));
    require(cudaMemcpyToSymbol(device_table, reals + 100, sizeof device_table));
}

// Runs the launches from number `first` on. Each prints a line: its output, in hexadecimal.
template <size_t COUNT> static int launches_run(const Launch (&launches)[COUNT], size_t first) {
    const size_t raw_size = INPUT_COUNT * sizeof(Record);
    char *raw, *out;
    float *reals;
    require(cudaMallocManaged(&raw, raw_size));
    require(cudaMallocManaged(&reals, INPUT_COUNT * sizeof *reals));
    inputs_fill((unsigned *)raw, raw_size / sizeof(unsigned), reals);
    const Settings settings = {5, 0u - 19, 0.75f, {3, -7, 100, 0, 32767, -32768, 1, 12}};
    const Record own = {-3, 200, {1, 2, 3, 40000, 5}, 1.5f, -1};
    for (size_t i = first; i < COUNT; i++) {
        const Launch &launch = launches[i];
        require(cudaMallocManaged(&out, launch.output_size));
        memset(out, 0x3c, launch.output_size);
        launch.kernel<<<launch.grid, launch.block, launch.shared_size>>>(ARGUMENTS);
        require(cudaGetLastError());
        require(cudaDeviceSynchronize());
        for (size_t at = 0; at < launch.output_size; at++) {
            putchar_unlocked("0123456789abcdef"[out[at] >> 4 & 15]);
            putchar_unlocked("0123456789abcdef"[out[at] & 15]);
        }
        puts("");
        fflush(stdout);
        require(cudaFree(out));
    }
    require(cudaFree(raw));
    require(cudaFree(reals));
    return EXIT_SUCCESS;
}
