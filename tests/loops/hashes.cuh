// Runs kernels in blocks of several shapes, and prints a hash of what each wrote.
#pragma once

#include <cstdint>
#include <cstdio>
#include <initializer_list>

constexpr unsigned ALL = 0xffffffffu;
constexpr int CELLS = 1 << 14, BLOCKS = 3, MOST_THREADS = 256;

__device__ int rank() {
    return (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x;
}

__device__ int threads() {
    return blockDim.x * blockDim.y * blockDim.z;
}

__device__ unsigned &own(unsigned *out) {
    return out[blockIdx.x * threads() + rank()];
}

typedef void (*Kernel)(unsigned *out, const unsigned *in, int n);

static unsigned *in, *out;

static void report(const char *name, dim3 block) {
    cudaError_t status = cudaDeviceSynchronize();
    uint64_t hash = 0;
    for (int i = 0; i < CELLS; i++)
        hash = hash * 1099511628211 + out[i];
    printf("%s (%u,%u,%u): status %d, hash %llx\n", name, block.x, block.y, block.z, status,
           (unsigned long long)hash);
    cudaMemset(out, 0, CELLS * sizeof *out);
}

static void run(const char *name, Kernel kernel, dim3 block) {
    kernel<<<BLOCKS, block>>>(out, in, 7);
    report(name, block);
}

#define RUN(kernel, ...)             \
    for (dim3 block : {__VA_ARGS__}) \
    run(#kernel, kernel, block)
#define ANY_SHAPE dim3(128), dim3(45), dim3(16, 6), dim3(5, 7, 3), dim3(1, 40)

static void set_up() {
    cudaMallocManaged(&in, CELLS * sizeof *in);
    cudaMallocManaged(&out, CELLS * sizeof *out);
    cudaMemset(out, 0, CELLS * sizeof *out);
    for (unsigned i = 0; i < CELLS; i++)
        in[i] = (i * 2654435761u >> 7) ^ i * 40503u;
}
