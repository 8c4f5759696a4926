// Accesses on which a GPU faults, and look-alikes that it accepts. Where one thread is at fault, it
// is thread 37 of block 2.
#include "cases.cuh"

#include <cuda_pipeline.h>

#include <cstdint>
#include <thread>
#include <vector>

#define SHAPE 4, 64

__device__ bool is_culprit() {
    return blockIdx.x == 2 && threadIdx.x == 37;
}

template <class T = int> T *on_device(size_t count = 256) {
    T *values;
    cudaMalloc(&values, count * sizeof(T));
    cudaMemset(values, 0, count * sizeof(T));
    return values;
}

// ---- Host memory ----

__global__ void store(int *values, long long index) {
    if (is_culprit())
        values[index] = 1; // finding: heap stack constant unregistered nowhere after_churn
}

static int host_values[256];

CASE(heap) {
    static std::vector<int> values(256);
    store<<<SHAPE>>>(bug ? values.data() : on_device(), 5);
}

CASE(stack) {
    int values[8], *pinned;
    cudaMallocHost(&pinned, sizeof values);
    store<<<SHAPE>>>(bug ? values : pinned, 5);
    cudaDeviceSynchronize();
}

CASE(constant) {
    static const int constant[] = {1, 2};
    store<<<SHAPE>>>(bug ? const_cast<int *>(constant) : managed(2), 1);
}

CASE(unregistered) {
    cudaHostRegister(host_values, sizeof host_values, cudaHostRegisterMapped);
    store<<<SHAPE>>>(host_values, 5);
    expect_result(host_values + 5, 1);
    if (bug)
        cudaHostUnregister(host_values);
    store<<<SHAPE>>>(host_values, 5);
}

CASE(nowhere) {
    store<<<SHAPE>>>(on_device(), bug ? 1 << 28 : 255);
}

CASE(after_churn) {
    for (int round = 0; round < 5000; round++) {
        void *memory;
        if (cudaMalloc(&memory, 256 << 20) != cudaSuccess || cudaFree(memory) != cudaSuccess)
            return (void)puts("no memory");
    }
    store<<<SHAPE>>>(bug ? host_values : on_device(), 5);
}

struct Row {
    int *values;
};

__global__ void follow(const Row *rows, int *result) {
    atomicAdd(result, rows[blockIdx.x * 64 + threadIdx.x].values[1]); // finding: inner_pointer
}

CASE(inner_pointer) {
    Row *rows = managed<Row>(256);
    int *values = on_device();
    for (int i = 0; i < 256; i++)
        rows[i].values = bug && i == 2 * 64 + 37 ? host_values : values;
    follow<<<SHAPE>>>(rows, managed());
}

__device__ __noinline__ int sum(const int *values, int count) {
    int total = 0;
    for (const int *end = values + count; values < end; values++)
        total += *values; // finding: in_callee
    return total;
}

__global__ void call_sum(uintptr_t values, int count, int *result) {
    if (is_culprit())
        *result = sum((const int *)values, count);
}

CASE(in_callee) {
    call_sum<<<SHAPE>>>((uintptr_t)(bug ? host_values : on_device()), 1, managed());
}

__global__ void add(int *counter) {
    if (is_culprit())
        atomicAdd(counter, 1); // finding: host_atomic
}

CASE(host_atomic) {
    add<<<SHAPE>>>(bug ? host_values : on_device());
}

__global__ void copy(int *to, const int *from, size_t bytes) {
    if (is_culprit())
        memcpy(to, from, bytes); // finding: host_copy
}

CASE(host_copy) {
    copy<<<SHAPE>>>(on_device(), host_values, bug ? 100 : 0);
}

// ---- Host code ----

__host__ __device__ int seven() {
    return 7;
}

__device__ int (*device_seven)() = seven;

__global__ void call(int (*function)(), int *result) {
    if (is_culprit())
        *result = function(); // finding: host_function
}

CASE(host_function) {
    int (*function)() = seven;
    if (!bug)
        cudaMemcpyFromSymbol(&function, device_seven, sizeof function);
    int *result = managed();
    call<<<SHAPE>>>(function, result);
    expect_result(result, 7);
}

struct Shape {
    __host__ __device__ virtual int corners() const { return 4; }
};

__global__ void construct(Shape *shape) {
    new (shape) Shape;
}

__global__ void ask(const Shape *shape, int *result) {
    if (is_culprit())
        *result = shape->corners(); // finding: host_vtable
}

CASE(host_vtable) {
    Shape *shape = new (managed<char>(sizeof(Shape))) Shape;
    if (!bug)
        construct<<<1, 1>>>(shape);
    int *result = managed();
    ask<<<SHAPE>>>(shape, result);
    expect_result(result, 4);
}

// ---- Alignment ----

__global__ void load_vector(const float *in, float4 *out, int shift) {
    int at = 4 * threadIdx.x + (is_culprit() ? shift : 0);
    out[blockIdx.x * 64 + threadIdx.x] = *(const float4 *)(in + at); // finding: vector
}

CASE(vector) {
    load_vector<<<SHAPE>>>(on_device<float>(300), on_device<float4>(), bug ? 2 : 4);
}

__global__ void store_double(double *out) {
    if (is_culprit())
        out[threadIdx.x] = 1; // finding: base
}

CASE(base) {
    store_double<<<SHAPE>>>((double *)(on_device() + (bug ? 1 : 2)));
}

__global__ void walk_rows(const char *row, int pitch, int rows, int *result) {
    int total = 0;
    for (int y = 0; y < rows && is_culprit(); y++, row += pitch)
        total += *(const int *)row; // finding: pitch
    atomicAdd(result, total);
}

CASE(pitch) {
    walk_rows<<<SHAPE>>>(on_device<char>(), bug ? 10 : 12, 3, managed());
}

__global__ void carve(int count) {
    extern __shared__ char room[];
    volatile double *sums = (double *)(room + count * sizeof(int));
    if (is_culprit())
        sums[0] = 1; // finding: carved
}

CASE(carved) {
    carve<<<SHAPE, 64>>>(bug ? 3 : 4);
}

// ---- Asynchronous copies ----

#define FETCH __pipeline_memcpy_async

__global__ void fetch(const char *from, int offset, int zeros = 0) {
    extern __shared__ __align__(16) char fetched[];
    char *to = fetched + offset;
    if (is_culprit())
        FETCH(to, from, 16, zeros); // finding: from_host from_null from_odd into_odd into_none
}

// A source of which nothing is read may be anywhere.
CASE(from_host) {
    fetch<<<SHAPE, 16>>>((char *)host_values + 1, 0, 16);
    fetch<<<SHAPE, 16>>>(bug ? (char *)host_values : on_device<char>(), 0);
}

CASE(from_null) {
    fetch<<<SHAPE, 16>>>(nullptr, 0, bug ? 0 : 16);
}

CASE(from_odd) {
    fetch<<<SHAPE, 16>>>(on_device<char>() + (bug ? 8 : 16), 0);
}

CASE(into_odd) {
    fetch<<<SHAPE, 32>>>(on_device<char>(), bug ? 4 : 16);
}

CASE(into_none) {
    fetch<<<SHAPE, bug ? 0 : 16>>>(on_device<char>(), 0);
}

__global__ void fetch_local(const int *global, bool local) {
    __shared__ int cell;
    int own = threadIdx.x;
    if (is_culprit())
        __pipeline_memcpy_async(&cell, local ? &own : global, sizeof cell); // finding: from_local
}

CASE(from_local) {
    fetch_local<<<SHAPE>>>(on_device(), bug);
}

#define SEND "cp.async.bulk.global.shared::cta.bulk_group [%0], [%1], %2;"

__global__ void send(char *to, int size) {
    extern __shared__ __align__(16) char sent[];
    if (is_culprit())
        asm volatile(SEND ::"l"(to), "l"(sent), "r"(size)); // finding: to_host to_odd past_tile
}

CASE(to_host) {
    send<<<SHAPE, 64>>>(bug ? (char *)host_values : on_device<char>(), 64);
}

CASE(to_odd) {
    send<<<SHAPE, 64>>>(on_device<char>() + (bug ? 8 : 16), 64);
}

CASE(past_tile) {
    send<<<SHAPE, 256>>>(on_device<char>(2048), bug ? 2048 : 256);
}

// ---- Shared memory, variables and local memory ----

__global__ void stage(int *result, int index) {
    extern __shared__ int staged[];
    if (is_culprit())
        staged[index] = 5; // finding: no_size too_small
    __syncthreads();
    if (is_culprit())
        *result = staged[index];
}

CASE(no_size) {
    stage<<<SHAPE, bug ? 0 : 4>>>(managed(), 0);
}

CASE(too_small) {
    stage<<<SHAPE, 1024>>>(managed(), 255); // whose memory the next launch may be given
    stage<<<SHAPE, bug ? 256 : 1024>>>(managed(), 64);
}

__device__ int table[16];

__global__ void look_up(int *result, long long index) {
    if (is_culprit())
        *result = table[index]; // finding: variable
}

CASE(variable) {
    look_up<<<SHAPE>>>(managed(), bug ? 1 << 16 : 15);
}

// It lies among the host's own memory.
__managed__ int managed_table[16];

__global__ void look_up_managed(int *result, long long index) {
    if (is_culprit())
        *result = managed_table[index]; // finding: managed_variable
}

CASE(managed_variable) {
    static std::vector<int> elsewhere(1 << 20);
    look_up_managed<<<SHAPE>>>(managed(), bug ? elsewhere.data() - managed_table : 15);
}

__global__ void count(int *total, bool locally) {
    int own = 0;
    if (is_culprit())
        atomicAdd(locally ? &own : total, 1); // finding: local_atomic
    atomicAdd(total, own);
}

CASE(local_atomic) {
    count<<<SHAPE>>>(managed(), bug);
}

// ---- The host's own accesses ----

static void print_first(void *values) {
    printf("%d\n", *(int *)values); // finding: host_read host_thread host_callback host_symbol
}

CASE(host_read) {
    int *values = bug ? on_device() : managed(8);
    store<<<SHAPE>>>(values, 0);
    cudaDeviceSynchronize();
    print_first(values);
}

CASE(host_thread) {
    int *values = bug ? on_device() : managed(8);
    cudaMemcpy(values, std::vector<int>{1}.data(), sizeof(int), cudaMemcpyDefault);
    std::thread(print_first, values).join();
}

CASE(host_callback) {
    int *values = bug ? on_device() : managed(8);
    store<<<SHAPE>>>(values, 0);
    cudaLaunchHostFunc(nullptr, print_first, values);
}

__device__ int initialised = 1;
__managed__ int beside = 1;

CASE(host_symbol) {
    void *zeroed, *address;
    cudaGetSymbolAddress(&zeroed, table);
    cudaGetSymbolAddress(&address, initialised);
    cudaMemcpy(zeroed, address, sizeof(int), cudaMemcpyDefault);
    cudaDeviceReset();
    host_values[0] = beside;
    print_first(bug ? address : host_values);
}

// ---- What every GPU accepts ----

struct __attribute__((packed)) Packed {
    char tag;
    int value;
};

struct Arguments {
    int values[4];
};

__constant__ int primes[] = {2, 3, 5, 7};

__device__ __noinline__ float total(const float *values) {
    float4 all = *(const float4 *)values;
    return all.x + all.y + all.z + all.w;
}

__global__ void idioms(int *wrong, const char *bytes, const int *far_below, const int *host,
                       Arguments arguments, unsigned one) {
    unsigned t = threadIdx.x;
    char before[3] = {1, 2, (char)one};
    float own[4] = {1, 2, 3, (float)t};
    __shared__ char odd[3];
    __shared__ float tile[64];
    odd[t % 3] = 1;
    tile[t] = (float)t;
    __syncthreads();
    int word, *heap = new int(9);
    memcpy(&word, bytes + 1, sizeof word);
    const bool holds[] = {
        total(own) == 6 + t && before[t % 3],
        ((float4 *)tile)[t / 4].x == t / 4 * 4 && odd[t % 3],
        (tile + 1)[t - one] == t, // the index wraps in thread 0
        word == 0 && ((const Packed *)bytes)[t].value == 0,
        far_below[(1 << 30) + t] == 0,
        (one ? primes : host)[t % 4] > 1 && (t > 64 ? host[t] : 0) == 0,
        sum(arguments.values, 4) == 10 && sum(primes, 4) == 17 && sum(heap, 1) == 9,
        sum((const int *)&blockDim.x, 1) == 64 && (one ? "even" : "uneven")[t % 4] != 'u',
    };
    delete heap;
    for (unsigned i = 0; i < sizeof holds; i++)
        atomicOr(wrong, !holds[i] << i);
}

CASE(idioms) {
    int *wrong = managed();
    idioms<<<SHAPE>>>(wrong, on_device<char>(400), on_device() - (1 << 30), host_values,
                      {{1, 2, 3, 4}}, 1);
    expect_result(wrong, 0);
}

// A block must find neither zeros nor what the one before it left.
__global__ void count_clean_words(int *clean) {
    __shared__ volatile int fixed[64];
    extern __shared__ volatile int dynamic[];
    int t = threadIdx.x;
    atomicAdd(clean, (fixed[t] == 0) + (dynamic[t] == 0));
    fixed[t] = dynamic[t] = 0;
}

CASE(junk) {
    int *clean = managed();
    count_clean_words<<<100, 64, 256>>>(clean);
    expect_result(clean, 0);
}

CASE(pageable) {
    int can;
    cudaDeviceGetAttribute(&can, cudaDevAttrPageableMemoryAccess, 0);
    printf("%d\n", can);
    if (can)
        store<<<SHAPE>>>(host_values, 5);
    expect_result(host_values + 5, can);
}
