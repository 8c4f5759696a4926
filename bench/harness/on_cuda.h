// The few things that CUDA and OpenCL spell too differently, for CUDA.
#pragma once

#include <stdio.h>
#include <stdlib.h>

#include <cuda_runtime.h>

// Marks a pointer to device memory.
#define GLOBAL
// The thread's place in the grid, and the number of threads across it.
#define GRID_X (blockIdx.x * blockDim.x + threadIdx.x)
#define GRID_Y (blockIdx.y * blockDim.y + threadIdx.y)
#define GRID_WIDTH (gridDim.x * blockDim.x)
// The array is of unsigned short. These need cuda_fp16.h.
#define LOAD_HALF(array, i) __half2float(((const __half *)(array))[i])
#define STORE_HALF(array, i, value) (((__half *)(array))[i] = __float2half(value))
// A kernel that shuffles first gives its block's size, and all of a block's threads take part.
#define USES_SHUFFLES(threads)
#define SHUFFLE_XOR(value, offset) __shfl_xor_sync(0xffffffffu, value, offset)

#define LAUNCH(kernel, grid, block, ...) kernel<<<grid, block>>>(__VA_ARGS__)

template <typename T> using Memory = T *;

inline void check(cudaError_t error) {
    if (error != cudaSuccess) {
        fprintf(stderr, "CUDA error: %s\n", cudaGetErrorString(error));
        exit(2);
    }
}

template <typename T> Memory<T> device_allocate(size_t count) {
    T *memory;
    check(cudaMalloc(&memory, count * sizeof(T)));
    return memory;
}

inline void device_free(void *memory) {
    check(cudaFree(memory));
}

inline void device_write(void *memory, const void *host, size_t bytes) {
    check(cudaMemcpy(memory, host, bytes, cudaMemcpyHostToDevice));
}

inline void device_read(const void *memory, void *host, size_t bytes) {
    check(cudaMemcpy(host, memory, bytes, cudaMemcpyDeviceToHost));
}

inline void device_finish() {
    check(cudaDeviceSynchronize());
    check(cudaGetLastError());
}
