// Seeded inputs, and the standard library's algorithms as the judge.
#pragma once

#include "../programs/features/expect.cuh"

#include <algorithm>
#include <numeric>
#include <vector>

// No multiple of any tile's size, and several times the largest.
static const int COUNT = 50021;

template <class T> std::vector<T> scattered(int count, unsigned limit, unsigned seed = 1) {
    std::vector<T> values(count);
    for (T &value : values) {
        seed = seed * 1664525 + 1013904223;
        value = T((seed >> 4) % limit);
    }
    return values;
}

template <class T> std::vector<T> sorted(std::vector<T> values) {
    std::sort(values.begin(), values.end());
    return values;
}

template <class T> std::vector<T> running_sums(std::vector<T> values) {
    std::partial_sum(values.begin(), values.end(), values.begin());
    return values;
}

template <class T> std::vector<T> fetched(const T *device, size_t count) {
    std::vector<T> values(count);
    EXPECT(cudaMemcpy(values.data(), device, count * sizeof(T), cudaMemcpyDeviceToHost) ==
           cudaSuccess);
    return values;
}

// Device memory that starts unwritten, or as a copy.
template <class T> struct Buffer {
    T *data;
    size_t count;

    explicit Buffer(size_t count) : count(count) {
        EXPECT(cudaMalloc(&data, count * sizeof(T)) == cudaSuccess);
    }
    explicit Buffer(const std::vector<T> &values) : Buffer(values.size()) {
        cudaMemcpy(data, values.data(), count * sizeof(T), cudaMemcpyHostToDevice);
    }
    Buffer(const Buffer &) = delete;
    ~Buffer() { cudaFree(data); }
    std::vector<T> all() const { return fetched(data, count); }
    std::vector<T> first(size_t some) const { return fetched(data, some); }
};

struct IsOdd {
    __host__ __device__ bool operator()(int x) const { return x % 2 != 0; }
};

struct Larger {
    template <class T> __host__ __device__ T operator()(T a, T b) const { return a < b ? b : a; }
};
