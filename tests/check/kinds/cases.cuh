// For programs of many small cases. test_kinds.py says what the marks in them mean.
#pragma once

#include <cstdio>
#include <cstdlib>
#include <cstring>

// Device memory that is freed with its owner.
template <class Item> struct Unwritten {
    Item *data;
    explicit Unwritten(size_t count) { cudaMalloc(&data, count * sizeof(Item)); }
    Unwritten(const Unwritten &) = delete;
    ~Unwritten() {
        cudaDeviceSynchronize();
        cudaFree(data);
    }
    operator Item *() const { return data; }
    // Makes results of the first items.
    void fetch(size_t count) const {
        void *host = malloc(count * sizeof(Item));
        cudaMemcpy(host, data, count * sizeof(Item), cudaMemcpyDeviceToHost);
        free(host);
    }
};

template <class Item> struct Zeroed : Unwritten<Item> {
    explicit Zeroed(size_t count) : Unwritten<Item>(count) {
        cudaMemset(this->data, 0, count * sizeof(Item));
        cudaDeviceSynchronize();
    }
};

// A case is a kernel with `out`, 4096 zeros, and `one`, which the compiler cannot fold.
struct Case {
    void (*kernel)(int *, int);
    int blocks, threads;
    Case *next = nullptr;
    static inline Case *first, **end = &first;
    Case(void (*kernel)(int *, int), int blocks, int threads)
        : kernel(kernel), blocks(blocks), threads(threads) {
        *end = this;
        end = &next;
    }
};

#define CASE(name, blocks, threads)                 \
    __global__ void name(int *out, int one);        \
    static Case name##_case(name, blocks, threads); \
    __global__ void name(int *out, int one)

#define T ((int)threadIdx.x)
#define B ((int)blockIdx.x)

inline int run_cases() {
    for (Case *each = Case::first; each; each = each->next) {
        Zeroed<int> out(4096);
        each->kernel<<<each->blocks, each->threads, 64>>>(out, 1);
        out.fetch(4096);
    }
    puts(cudaGetErrorName(cudaDeviceSynchronize()));
    return 0;
}
