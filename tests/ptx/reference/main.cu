// With library.cu: what nvcc's host code asks of the stand-in. LINKED stands for -rdc.
#include "shared.cuh"

#include <cooperative_groups.h>
#include <cstring>

namespace cg = cooperative_groups;

#ifdef LINKED
extern __device__ int base;
extern __managed__ int calls;
__device__ int add_base(int x);

__global__ void across(int *out) {
    *out = add_base(base) + calls;
}
#endif

// The library has a kernel and a variable of the same names.
static __device__ int own = 1;
static __global__ void read_own(int *out) {
    *out = own;
}

__managed__ int arrived, complete;

// Tiles of several warps meet in reserved shared memory, and the grid in the driver's workspace.
__global__ void meet() {
    cg::thread_block_tile<64> tile = cg::tiled_partition<64>(cg::this_thread_block());
    atomicAdd(&arrived, tile.shfl((int)tile.thread_rank(), 40) == 40);
    cg::this_grid().sync();
    atomicAdd(&complete, arrived == (int)cg::this_grid().size());
}

int main() {
    int *out, results[4] = {}, expected[4] = {5, 2, 2, 0};
    cudaMalloc(&out, sizeof results);
    cudaMemset(out, 0, sizeof results);
    int five = 5;
    cudaMemcpyToSymbol(own, &five, sizeof five);
    read_own<<<1, 1>>>(out);
    library_launch(out + 1);
    increment<<<1, 1>>>(out + 2);
#ifdef LINKED
    cudaMemcpyToSymbol(base, &five, sizeof five);
    calls = 100;
    across<<<1, 1>>>(out + 3);
    expected[3] = 111;
#endif
    cudaLaunchCooperativeKernel((void *)meet, 3, 128, nullptr);
    cudaError_t error = cudaMemcpy(results, out, sizeof results, cudaMemcpyDeviceToHost);
    return error ? 1 : memcmp(results, expected, sizeof results) ? 2 : complete != 3 * 128 ? 3 : 0;
}
