// Launches for the screen. Each kernel is right if `bug` is 0, and has another mistake for each
// number after that. Before a launch, a line on stderr says whether the screen must pass it.
#include <cuda_fp16.h>
#include <stdio.h>

constexpr int BLOCKS = 6, BLOCK = 64, N = BLOCKS * BLOCK;
constexpr unsigned FULL = ~0u;

struct Arrays {
    int *in, *out, *fresh; // the last starts unwritten
};

#define KERNEL(name) __global__ void name(Arrays a, int bug)
#define T ((int)threadIdx.x)
#define I (int)(blockIdx.x * BLOCK + threadIdx.x)
#define LAST(number) (bug == (number) && I == N - 1)

__constant__ int table[4] = {1, 2, 3, 4};

KERNEL(bounds) {
    int *from = LAST(2) ? a.in + (a.out - a.in) : a.in + I + LAST(1);
    int *to = LAST(4) ? (int *)table : (int *)((char *)(a.out + I) - LAST(3));
    *to = *from + a.in[a.in[I] % N - N * LAST(5)] + table[T % 4 + LAST(6)];
}

KERNEL(between_blocks) {
    a.out[LAST(1) ? 0 : I] += a.in[I];
    __syncthreads();
    a.fresh[I] = a.out[LAST(2) ? 0 : I ^ 32];
    if (bug == 3 && I == 0)
        a.fresh[I] += a.out[N - 1];
    if (LAST(4))
        a.in[0] = -1;
}

KERNEL(in_shared) {
    __shared__ int tile[BLOCK];
    extern __shared__ int more[];
    if (!LAST(1))
        tile[T] = a.in[I];
    more[T + LAST(2)] = T;
    if (bug != 3)
        __syncthreads();
    int seen = tile[BLOCK - 1 - T] + more[T / 2];
    if (bug != 4)
        __syncthreads();
    tile[T] += seen;
    a.out[I] = tile[T - LAST(5)] + 1;
}

KERNEL(in_warps) {
    __shared__ int tile[BLOCK];
    tile[T] = a.out[I] = a.in[I];
    for (int step = 16; step; step /= 2) {
        __syncwarp(bug == 1 ? 0xffffu << (T & 16) : FULL);
        int seen = tile[T ^ step] + a.out[I ^ step] + tile[T & 32];
        if (bug != 2)
            __syncwarp();
        tile[T] = a.out[I] = seen;
    }
    __syncwarp();
    int own = tile[T ^ 1];
    __syncwarp();
    a.fresh[I] = own + tile[T ^ (LAST(3) ? 32 : 2)] + a.out[I ^ (LAST(4) ? 32 : 2)];
}

KERNEL(shuffles) {
    int value = a.in[I];
    value += __shfl_xor_sync(FULL, value, 1) + __match_any_sync(FULL, value % 3);
    if (T < 16)
        value += __shfl_sync(bug == 2 ? 0xfffe : 0xffff, value, bug == 1 ? 20 : 3);
    if (T >= 48)
        return;
    a.out[I] = value + __shfl_sync(FULL, value, bug == 3 ? 20 : 3);
}

KERNEL(barriers) {
    if (LAST(1))
        __syncthreads();
    else
        a.out[I] = __syncthreads_count(T % 3);
}

KERNEL(parts_of_words) {
    __half *halves = (__half *)a.out;
    halves[I - LAST(1)] = __int2half_rn(a.in[I]);
    ((char *)a.fresh)[2 * I] = (char)T;
    halves[N + I] = __int2half_rn(((char *)a.fresh)[2 * I + LAST(2)] + 1);
}

KERNEL(locals) {
    int own[8], late;
    for (int i = 0; i < 8 - LAST(1); i++)
        own[i] = a.in[I] + i;
    if (!LAST(3))
        late = 1;
    int last = a.in[I] / N + 7;
    a.out[I] = own[last + LAST(2)] + late + 100 / (1 - LAST(4));
}

struct Pair {
    int first, second;
};

__device__ __noinline__ void fill_pair(Pair &pair, bool wholly) {
    pair.first = 1;
    if (wholly)
        pair.second = 2;
}

// Locals whose addresses are passed on, or walked through.
KERNEL(local_pointers) {
    Pair pair;
    fill_pair(pair, !LAST(1));
    int own[8], sum = pair.first + pair.second;
    for (int *next = own; next != own + 8 - LAST(2) + LAST(3); next++)
        *next = a.in[I];
    for (int each : own)
        sum += each;
    a.out[I] = sum;
}

KERNEL(counts) {
    __shared__ int bins[4];
    if (T < 4 - (bug == 1))
        bins[T] = 0;
    __syncthreads();
    atomicAdd(&bins[a.in[I] % 4], 1);
    if (bug != 2)
        __syncthreads();
    if (T < 4)
        bug == 3 ? atomicAdd_block(&a.out[T], bins[T]) : atomicAdd(&a.out[T], bins[T]);
    if (LAST(4))
        a.fresh[0] = a.out[0];
}

// The results of the next three depend on the order of threads. In the second and third, a `bug` is
// no mistake, but gives gangs another order than threads have.
KERNEL(hash_table) {
    int key = a.in[I] + 1, slot = key % 7;
    for (int found; (found = atomicCAS(&a.out[slot], 0, key)) && found != key;)
        slot = (slot + 1) % N;
    a.fresh[I] = bug ? a.out[slot] : slot;
}

KERNEL(float_sum) {
    float value = 1.0f / (1 + a.in[I]);
    atomicAdd((float *)a.out + T % 2, value);
    for (int step = 16; step; step /= 2)
        value += __shfl_down_sync(FULL, value, step);
    if (T % 32 == 0)
        atomicAdd((float *)a.out + (bug ? 0 : 2), value);
}

KERNEL(tickets) {
    if (bug == 2 && T < 32)
        __syncwarp();
    for (int i = 0; i < (bug == 3 ? 300 : 1); i++)
        a.fresh[I] = atomicAdd(a.out, 1);
    if (bug == 1)
        a.fresh[I] += N * atomicAdd(a.out, 1);
    for (int i = 0; bug == 4 && T % 2 && i < 2; i++)
        atomicAdd(a.out + 1, 0);
    a.in[I] = atomicAdd(a.out + 2, 1);
}

// Nothing but a plain read makes this loop end, and the thread that ends it is in the same gang.
KERNEL(spin) {
    a.out[I] = 0;
    while (bug && I == 1 && !a.in[0])
        a.out[I]++;
    if (I == 0)
        a.in[0] = 1;
}

KERNEL(wide) {
    __shared__ int4 tile[BLOCK];
    if (T % 5)
        tile[T] = make_int4(T, 1, 2, 3);
    if (LAST(1))
        tile[1].w = 4;
    if (I < N / 4 + (bug == 2) && I != 7)
        ((int4 *)a.out)[I] = ((int4 *)a.in)[I % (N / 4)];
    __syncthreads();
    if (T % 5 || (bug == 3 && T == 5))
        a.fresh[I] = a.in[tile[T].x + tile[T].w] + (bug == 4 && I == 98 ? a.out[3] : 0);
}

KERNEL(fill) {
    if (I % 2 || !bug)
        a.fresh[I] = I;
}

KERNEL(use) {
    a.out[I] = a.fresh[I] + 1;
}

KERNEL(insides) {
    struct Cell {
        int slots[2], owner, rest[N - 3];
    };
    __shared__ int tile[BLOCK / 8][8];
    tile[T / 8][T % 8] = a.in[I];
    __syncthreads();
    int wide = LAST(3) ? 1 << 16 : 0;
    a.out[I + wide * wide] = tile[T / 16][T % 8 + LAST(1)] + ((Cell *)a.in)->slots[T % 2 + LAST(2)];
}

__device__ void add_one(int *__restrict__ to, const int *__restrict__ from) {
    *to = *from + 1;
}

KERNEL(promises) {
    __shared__ int tile[BLOCK];
    int local = tile[T] = 1;
    add_one(a.out + I, LAST(1) ? a.out + I : a.in + I);
    int sum = __ldg(LAST(2) ? a.out + I : a.in + I);
    if (LAST(3))
        sum += __ldg(tile + T);
    if (LAST(4))
        sum += __ldg(&local);
    if (LAST(5))
        sum += __ldg(table);
    a.fresh[I] = sum;
}

__global__ void restricted(const int *__restrict__ in, int *__restrict__ out) {
    if (I < N / 2)
        out[I] = in[I] + 1;
}

__global__ void leave_shared_pointer(Arrays a, int follows) {
    __shared__ int tile[BLOCK];
    tile[T] = T;
    if (follows)
        a.out[I] = (*(int **)a.fresh)[T];
    else if (I == 0)
        *(int **)a.fresh = tile;
}

__global__ void leave_local_pointer(Arrays a, int follows) {
    int own[2] = {T, T};
    if (follows)
        a.out[I] = **(int **)a.fresh;
    else if (I == 0)
        *(int **)a.fresh = own + 1;
}

static Arrays make_arrays() {
    int in[N];
    for (int i = 0; i < N; i++)
        in[i] = i * 37 % 101;
    Arrays a;
    cudaMalloc(&a.in, sizeof in);
    cudaMallocManaged(&a.out, sizeof in);
    cudaMalloc(&a.fresh, sizeof in);
    cudaMemcpy(a.in, in, sizeof in, cudaMemcpyHostToDevice);
    memset(a.out, 0, sizeof in);
    return a;
}

static void print_and_free(Arrays a, bool with_fresh = false) {
    cudaDeviceSynchronize();
    for (int *array : {a.in, a.out, with_fresh ? a.fresh : a.out}) {
        int values[N];
        cudaMemcpy(values, array, sizeof values, cudaMemcpyDefault);
        for (int value : values)
            printf("%x ", value);
    }
    puts("");
    for (int *array : {a.in, a.out, a.fresh})
        cudaFree(array);
}

static void launch(void (*kernel)(Arrays, int), Arrays a, int bug, bool passes,
                   cudaStream_t stream = 0) {
    fprintf(stderr, "expect: %s\n", passes ? "passes" : "is checked");
    kernel<<<BLOCKS, BLOCK, BLOCK * sizeof(int), stream>>>(a, bug);
}

static void launch_each(void (*kernel)(Arrays, int), int bugs) {
    for (int bug = 0; bug <= bugs; bug++) {
        Arrays a = make_arrays();
        launch(kernel, a, bug, !bug);
        print_and_free(a, kernel == tickets || kernel == hash_table);
    }
}

// What a launch leaves must serve those after it, even in a stream that does not yet exist.
static void launch_in_sequence() {
    for (int bug = 0; bug < 2; bug++) {
        Arrays a = make_arrays();
        launch(fill, a, bug, true);
        launch(use, a, 0, !bug);
        print_and_free(a);
    }
    for (bool waits : {true, false}) {
        Arrays a = make_arrays();
        launch(fill, a, 0, waits);
        if (waits)
            cudaDeviceSynchronize();
        cudaStream_t stream;
        cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking);
        launch(use, a, 0, waits, stream);
        print_and_free(a);
        cudaStreamDestroy(stream);
    }
}

static void launch_on_one_array() {
    for (int distance : {N / 2, 0}) {
        Arrays a = make_arrays();
        fprintf(stderr, "expect: %s\n", distance ? "passes" : "is checked");
        restricted<<<BLOCKS, BLOCK>>>(a.in, a.in + distance);
        print_and_free(a);
    }
}

int main(int argc, char **) {
    launch_each(bounds, 6);
    launch_each(between_blocks, 4);
    launch_each(in_shared, 5);
    launch_each(in_warps, 4);
    launch_each(shuffles, 3);
    launch_each(barriers, 1);
    launch_each(parts_of_words, 2);
    launch_each(locals, 4);
    launch_each(local_pointers, 3);
    launch_each(counts, 4);
    launch_each(hash_table, 1);
    launch_each(float_sum, 1);
    launch_each(tickets, 4);
    // Under another seed the thread that spins may go first, and then never gives way.
    launch_each(spin, argc == 1);
    launch_each(wide, 4);
    launch_each(insides, 3);
    launch_each(promises, 5);
    launch_on_one_array();
    launch_in_sequence();
    // Last, since no launch is screened after the second.
    for (auto kernel : {leave_local_pointer, leave_shared_pointer}) {
        Arrays a = make_arrays();
        for (int follows = 0; follows < 2; follows++)
            launch(kernel, a, follows, false);
        print_and_free(a);
    }
}
