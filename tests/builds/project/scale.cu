#include "project.h"

__global__ void scale_kernel(int *values) {
    values[threadIdx.x] *= factor();
}

void scale(int *values, int count) {
    scale_kernel<<<1, count>>>(values);
}
