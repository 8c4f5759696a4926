#include "shared.cuh"

__device__ int base = 1;
__managed__ int calls;

__device__ int add_base(int x) {
    calls++;
    return x + base;
}

static __device__ int own = 2;
static __global__ void read_own(int *out) {
    *out = own;
}

void library_launch(int *out) {
    read_own<<<1, 1>>>(out);
    increment<<<1, 1>>>(out + 1);
}
