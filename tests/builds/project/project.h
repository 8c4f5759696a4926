// One project for every build tool. The shared library and the program each have a device function
// named factor() in a file of its own, which needs separable compilation. Neither may get the
// other's.
#ifndef PROJECT_H
#define PROJECT_H

#include <cuda_runtime.h>

#ifdef __CUDACC__
__device__ int factor();
#endif

// In the shared library.
void scale(int *values, int count);

// In the program. It reads as far as `count` says.
void add_up(const int *values, int count, int *sum);

#endif
