#include "project.h"

#include "weight.h"

__global__ void add_up_kernel(const int *values, int *sum) {
    atomicAdd(sum, WEIGHT * factor() * values[threadIdx.x]); // BUG: out-of-bounds
}

void add_up(const int *values, int count, int *sum) {
    add_up_kernel<<<1, count>>>(values, sum);
}
