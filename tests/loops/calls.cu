// Kernels with calls that cannot be inlined, all of which the loops engine takes unless WAITS is
// defined. Each prints a hash of what it wrote.
#include <cstdint>
#include <cstdio>
#include <initializer_list>

constexpr int BLOCKS = 3, THREADS = 75, CELLS = BLOCKS * THREADS;

__device__ unsigned &own(unsigned *out) {
    return out[blockIdx.x * blockDim.x + threadIdx.x];
}

__device__ unsigned leaves;

__device__ unsigned fibonacci(unsigned n) {
    if (n > 1)
        return fibonacci(n - 1) + fibonacci(n - 2);
    atomicAdd(&leaves, 1);
    return n + threadIdx.x + blockIdx.x;
}

__global__ void between_barriers(unsigned *out) {
    __shared__ unsigned cells[THREADS];
    cells[threadIdx.x] = threadIdx.x % 3 ? fibonacci(threadIdx.x % 9) : fibonacci(4);
    __syncthreads();
    own(out) = cells[(threadIdx.x + 7) % THREADS];
}

struct Path {
    unsigned char steps[5];
    float2 end;
    bool is_odd;
};

__shared__ unsigned last[THREADS];

__device__ Path go_down(Path path, int depth, unsigned *trail);

__device__ Path go_across(Path path, int depth, unsigned *trail) {
    path.steps[depth % 5] += last[threadIdx.x] = depth;
    path.end.y += 0.25f;
    return go_down(path, depth - 1, trail);
}

__device__ Path go_down(Path path, int depth, unsigned *trail) {
    trail[depth % 4] += depth;
    path.is_odd ^= depth % 2;
    path.end.x = path.end.x * 0.3f + depth;
    return depth ? go_across(path, depth, trail) : path;
}

__global__ void structs_and_locals(unsigned *out) {
    unsigned trail[4] = {threadIdx.x};
    last[threadIdx.x] = 99;
    Path path = go_down({{1, 2, 3}, {1.0f, float(blockIdx.x)}}, threadIdx.x % 11, trail);
    own(out) = path.steps[threadIdx.x % 5] + __float_as_uint(path.end.x + path.end.y) +
               path.is_odd + trail[blockIdx.x] + leaves + last[threadIdx.x];
}

struct Shape {
    __device__ virtual float3 corner(float scale) const = 0;
};

struct Square : Shape {
    float side = 3;
    __device__ float3 corner(float scale) const override { return {side * scale, side, 0}; }
};

struct Cube : Square {
    __device__ float3 corner(float scale) const override { return {side, side, side * scale}; }
};

__device__ Shape *shapes[2];

__global__ void make_shapes(unsigned *out) {
    if (blockIdx.x == 0 && threadIdx.x < 2)
        shapes[threadIdx.x] = threadIdx.x ? new Cube : new Square;
    own(out) = 1;
}

__global__ void virtual_functions(unsigned *out) {
    float3 corner = shapes[threadIdx.x % 3 % 2]->corner(threadIdx.x);
    own(out) = corner.x + 5 * corner.y + 11 * corner.z;
}

__device__ unsigned twice(unsigned x) {
    return 2 * x;
}

__device__ unsigned successor(unsigned x) {
#ifdef WAITS
    x = __shfl_sync(__activemask(), x, 0);
#endif
    return x + 1 + last[threadIdx.x]++;
}

__device__ unsigned (*chosen)(unsigned) = twice;

__global__ void one_address(unsigned *out) {
    last[threadIdx.x] = 5;
    unsigned (*mine)(unsigned) = blockIdx.x ? twice : successor;
    own(out) = mine(threadIdx.x) + chosen(7) + 1000 * (mine == chosen);
    own(out) += last[threadIdx.x];
}

int main() {
    unsigned *out;
    cudaMallocManaged(&out, CELLS * sizeof *out);
    for (auto kernel :
         {between_barriers, structs_and_locals, make_shapes, virtual_functions, one_address}) {
        kernel<<<BLOCKS, THREADS>>>(out);
        cudaError_t status = cudaDeviceSynchronize();
        uint64_t hash = 0;
        for (int i = 0; !status && i < CELLS; i++)
            hash = hash * 1099511628211 + out[i];
        printf("status %d, hash %llx\n", status, (unsigned long long)hash);
    }
}
