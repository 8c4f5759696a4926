// Variables that both sides can name, from before main to after it.
#include "expect.cuh"

struct Pair {
    int first, second;
};

__managed__ int counter = 10;
static __managed__ Pair pair = {1, 2};
__device__ __managed__ double samples[4];
template <class T> __managed__ T of_type = T(3);
namespace {
__managed__ int only_on_host = 6;
__constant__ int weights[2] = {7, 8};
} // namespace
__device__ const int fixed = 21;
__device__ int *to_counter;
__device__ int cells[3] = {4, 5, 6};
__device__ int *to_cell = &cells[1];

// Initial values that hold addresses hold those of the device's own copies.
struct Link {
    char tag;
    const Link *next;
    int *cell;
};
__device__ Link last, first = {'f', &last, cells + 2};
__device__ int *const ends[] = {cells, cells + 2};
__device__ int *const *to_ends = ends;
__device__ const int *to_weight = &weights[1];
__managed__ int *managed_to_cell = cells;
__device__ __align__(1024) char far_aligned[3];

// An optimiser would like to run these two at compile time.
static int seen_at_start = counter;
static struct Writer {
    Writer() { pair.second = 20; }
} writer;

__global__ void bump(int step) {
    counter += step;
}

static struct Launcher {
    int seen;
    Launcher() {
        bump<<<1, 1>>>(5);
        cudaDeviceSynchronize();
        seen = counter;
    }
} launcher;

__global__ void use_all(const Pair *by_address) {
    EXPECT(by_address == &pair && pair.first == 1 && pair.second == 20);
    EXPECT(*to_counter == 15 && *to_cell == 5 && weights[1] == 8 && fixed == 21);
    samples[3] = samples[0] * 2;
    of_type<short> += of_type<long>;
}

__global__ void follow_addresses(int *from_host) {
    int *local[] = {cells + 1, cells};
    static int *kept = cells + 1;
    EXPECT(from_host == cells && managed_to_cell == cells && to_cell == cells + 1);
    EXPECT(first.next == &last && first.cell == cells + 2 && kept == to_cell);
    EXPECT(ends[opaque(1)] == cells + 2 && to_ends[0] == cells && local[opaque(1)] == cells);
    EXPECT(to_weight == weights + 1 && __isConstant(to_weight) && __isGlobal(from_host));
    EXPECT(opaque((size_t)far_aligned) % 1024 == 0);
    EXPECT(cells[0]++ == 4);
}

static void follow_addresses_from_host() {
    void *address = nullptr;
    cudaGetSymbolAddress(&address, cells);
    follow_addresses<<<1, 1>>>((int *)address);
    cudaDeviceSynchronize();
}

int main() {
    EXPECT(seen_at_start == 10 && launcher.seen == 15 && only_on_host == 6);
    int *address = &counter, copy = 0;
    cudaMemcpyToSymbol(to_counter, &address, sizeof address);
    samples[0] = 1.5;
    of_type<long> = 30;
    use_all<<<1, 1>>>(&pair);
    cudaDeviceSynchronize();
    EXPECT(samples[3] == 3 && of_type<short> == 33);

    EXPECT(cudaMemcpyFromSymbol(&copy, counter, sizeof copy) == cudaSuccess && copy == 15);
    EXPECT(cudaMemcpyFromSymbol(&copy, fixed, sizeof copy) == cudaSuccess && copy == 21);
    EXPECT(cudaMemcpyFromSymbol(&copy, weights, sizeof copy) == cudaSuccess && copy == 7);
    EXPECT(cudaMemset(&counter, 0, sizeof counter) == cudaSuccess);
    cudaDeviceSynchronize();
    EXPECT(counter == 0);
    follow_addresses_from_host();

    // A reset clears the count of failures too.
    EXPECT(cudaMemcpyFromSymbol(&copy, device_failures, sizeof copy) == cudaSuccess && copy == 0);
    cudaDeviceReset();
    follow_addresses_from_host();
    return verdict();
}
