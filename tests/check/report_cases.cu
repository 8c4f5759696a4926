// Bugs for test_reports.py. Each argument names a case to run; other words are ignored. The
// tests find lines by the comments that end them.
#include <csignal>
#include <cstdio>
#include <functional>
#include <string>
#include <unistd.h>

__device__ void put(int *values, int i) {
    values[i] = 1; // put
}

__device__ __noinline__ int put_twice(int *values, int i) {
    put(values, 2 * i); // put_twice
    return i;
}

template <class T> __global__ void spread(T *values) {
    values[0] = put_twice(values, 4 + threadIdx.x) * 0; // spread
}

__global__ void fill(int *values) {
    put(values, 8 + threadIdx.x); // fill
}

__device__ int descend(int *values, int depth) {
    if (!depth)
        return values[8];                  // bottom
    return descend(values, depth - 1) / 3; // descend
}

__global__ void recurse(int *values, int depth) {
    values[0] = descend(values, depth); // recurse
}

// A line of its own for each level.
#define LEVEL(n, m)                         \
    __device__ void level##n(int *values) { \
        level##m(values);                   \
    }
__device__ void level0(int *values) {
    values[8] = 1; // level0
}
LEVEL(1, 0) // level1
LEVEL(2, 1)
LEVEL(3, 2)
LEVEL(4, 3)
LEVEL(5, 4)
LEVEL(6, 5)
LEVEL(7, 6)
LEVEL(8, 7)
LEVEL(9, 8)
LEVEL(10, 9)

__global__ void deep(int *values) {
    level10(values); // deep
}

__global__ void swap(int *values) {
    __shared__ int tile[2];
    tile[threadIdx.x] = 0;
    __syncthreads();
    int other = tile[1 - threadIdx.x]; // swap reads
    tile[threadIdx.x] = 7;             // swap writes
    values[threadIdx.x] = other;
}

__device__ __noinline__ void set(int *to, int value) {
    *to = value; // set
}

__device__ void refill(int *tile) {
    set(tile + threadIdx.x, threadIdx.x + 1); // refill
}

__global__ void callers(int *values) {
    __shared__ int tile[2];
    set(tile + threadIdx.x, 0);
    __syncthreads();
    refill(tile); // callers
    if (threadIdx.x)
        *values = tile[0]; // callers reads
}

__global__ void unfenced(int *values) {
    values[1 + blockIdx.x] = 1;            // unfenced writes
    if (atomicAdd(values, 1) == 1)         // unfenced counts
        values[3] = values[1] + values[2]; // unfenced reads
}

template <class... Parts> struct ConfigurationOfOneStage {};
using Stage =
    ConfigurationOfOneStage<ConfigurationOfOneStage<short>, ConfigurationOfOneStage<long>>;

template <class... Stages> __global__ void pipeline(int *values) {
    values[8] = 1; // pipeline
}

__device__ void vote() {
    __syncwarp(1); // vote
}

__global__ void lanes() {
    vote(); // lanes
}

__global__ void divide(int *values, int zero) {
    values[0] = 5 / zero; // divide
}

__global__ void accents(int *values) {
    /* é€ */ values[8] = 1; // accents
}

__global__ void fatal(int *values) {
    values[8] = 1;                                  // fatal
    asm volatile("tcgen05.wait::ld.sync.aligned;"); // unsupported
}

__global__ void unheard() {
    printf("too late\n"); // unheard
}

__global__ void strangely_named(int *values);

static void run_case(const std::string &name, int *values) {
    if (name == "spread")
        spread<<<1, 3>>>(values); // launch spread
    if (name == "fill")
        fill<<<1, 2>>>(values); // launch fill
    if (name == "recurse")
        recurse<<<1, 1>>>(values, 5); // launch recurse
    if (name == "deep")
        deep<<<1, 1>>>(values); // launch deep
    if (name == "swap")
        swap<<<1, 2>>>(values); // launch swap
    if (name == "callers")
        callers<<<1, 2>>>(values); // launch callers
    if (name == "unfenced")
        unfenced<<<2, 1>>>(values);
    if (name == "pipeline")
        pipeline<Stage, Stage, int><<<1, 1>>>(values); // launch pipeline
    if (name == "stages")
        pipeline<Stage, Stage, Stage, Stage, Stage><<<1, 1>>>(values); // launch stages
    if (name == "fail")
        std::exit(3);
    if (name == "lanes")
        lanes<<<1, 3>>>(); // launch lanes
    if (name == "divide")
        divide<<<1, 1>>>(values, 0); // launch divide
    if (name == "accents")
        accents<<<1, 1>>>(values);
    if (name == "fatal")
        fatal<<<1, 1>>>(values); // launch fatal
    if (name == "strange")
        strangely_named<<<1, 1>>>(values);
    if (name == "leak")
        cudaMalloc(&values, 12); // leak
    if (name == "library")
        std::invoke((cudaError_t(*)(void **, size_t))cudaMalloc, (void **)&values, 4); // library
    if (name == "print")
        std::puts("ran");
    if (name == "move" && chdir("/") != 0)
        std::perror("chdir");
    if (name == "die")
        std::raise(SIGKILL);
    cudaDeviceSynchronize();
}

int main(int count, char **words) {
    int *values;
    cudaMalloc(&values, 8 * sizeof(int)); // allocate
    cudaMemset(values, 0, 8 * sizeof(int));
    for (int i = 1; i < count; i++)
        run_case(words[i], values);
    cudaFree(values);
    if (words[count - 1] == std::string("unheard"))
        unheard<<<1, 1>>>();
}

#line 7 "odd \"dir\"/a\033[2J\377%{0}.cu"
__global__ void strangely_named(int *values) {
    values[8] = 1;
}
