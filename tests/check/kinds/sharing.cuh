// For cases in which the host and the device share memory.
#pragma once

#include "cases.cuh"

constexpr int N = 64;

__global__ void fill(int *p, int value) {
    p[T] = value;
}

__global__ void peek(const int *p) {
    if (p[T] == -1)
        printf("-1\n");
}

inline cudaStream_t new_stream() {
    cudaStream_t stream;
    cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking);
    return stream;
}

inline cudaStream_t first = new_stream(), second = new_stream();
inline volatile int sink;

// Runs a case on 4 * N zeros of managed memory, and then of pinned.
template <class Work> void with_shared(Work work) {
    for (bool is_managed : {true, false}) {
        int *p;
        size_t size = 4 * N * sizeof *p;
        is_managed ? cudaMallocManaged(&p, size) : cudaMallocHost(&p, size);
        memset(p, 0, size);
        work(p);
        is_managed ? cudaFree(p) : cudaFreeHost(p);
    }
}
