// Kernels that only uses.cu's kernels launch.
#include "launchers.cuh"

__global__ void elsewhere(int *cell, int value) {
    in_header(cell, value);
}

template <class T> __global__ void instantiated(int *cell, T value) {
    *cell = 10 * *cell + value;
}
template __global__ void instantiated<short>(int *, short);

// uses.cu has another of this name.
static __global__ void mixed(int *cell) {
    *cell = 10 * *cell + 3;
}

__device__ void launch_elsewhere(int *cell) {
    mixed<<<1, 1>>>(cell);
}
