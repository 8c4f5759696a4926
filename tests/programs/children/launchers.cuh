#include <initializer_list>

#define LAUNCH(kernel, ...)            \
    do {                               \
        kernel<<<1, 1>>>(__VA_ARGS__); \
    } while (0)
#define LAUNCH_AND_NAME(name, kernel, ...) (name = #kernel, kernel<<<1, 1>>>(__VA_ARGS__))
#define LAUNCH_ONE(kernel) kernel<<<1, 1>>>
#define SHAPE(grid, block) <<<grid, block>>>

__global__ void digit(int *cell, int value);
__global__ void elsewhere(int *cell, int value);
template <class T> __global__ void instantiated(int *cell, T value);
__device__ void launch_elsewhere(int *cell);

inline __device__ void in_header(int *cell, int value) {
    digit<<<1, 1>>>(cell, value);
}
