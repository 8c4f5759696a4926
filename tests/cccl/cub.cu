// CUB's warp, block and device algorithms.
#include "data.cuh"

#include <cub/block/block_load.cuh>
#include <cub/block/block_radix_sort.cuh>
#include <cub/block/block_reduce.cuh>
#include <cub/block/block_scan.cuh>
#include <cub/block/block_store.cuh>
#include <cub/device/device_histogram.cuh>
#include <cub/device/device_reduce.cuh>
#include <cub/device/device_run_length_encode.cuh>
#include <cub/device/device_scan.cuh>
#include <cub/warp/warp_reduce.cuh>
#include <cub/warp/warp_scan.cuh>

// A width that is no power of two goes through shared memory rather than shuffles.
template <class T, int WIDTH> __global__ void warps() {
    using Reduce = cub::WarpReduce<T, WIDTH>;
    using Scan = cub::WarpScan<T, WIDTH>;
    __shared__ typename Reduce::TempStorage reduce[32 / WIDTH];
    __shared__ typename Scan::TempStorage scan[32 / WIDTH];
    int group = threadIdx.x / WIDTH, lane = threadIdx.x % WIDTH;
    T sum = Reduce(reduce[group]).Sum(T(lane));
    __syncwarp(__activemask());
    T largest = Reduce(reduce[group]).Reduce(T(lane), Larger(), WIDTH - 3), before;
    EXPECT(lane != 0 || (sum == WIDTH * (WIDTH - 1) / 2 && largest == WIDTH - 4));
    Scan(scan[group]).ExclusiveSum(T(lane), before);
    EXPECT(before == lane * (lane - 1) / 2);
}

static const int THREADS = 96, ITEMS = 3, TILE = THREADS * ITEMS, BLOCKS = 5;

__global__ void blocks(const int *in, int *ordered, int *sums, int *totals) {
    using Load = cub::BlockLoad<int, THREADS, ITEMS, cub::BLOCK_LOAD_WARP_TRANSPOSE>;
    using Store = cub::BlockStore<int, THREADS, ITEMS, cub::BLOCK_STORE_TRANSPOSE>;
    using Sort = cub::BlockRadixSort<int, THREADS, ITEMS>;
    using Scan = cub::BlockScan<int, THREADS>;
    using Reduce = cub::BlockReduce<int, THREADS>;
    __shared__ union {
        Load::TempStorage load;
        Store::TempStorage store;
        Sort::TempStorage sort;
        Scan::TempStorage scan;
        Reduce::TempStorage reduce;
    } storage;
    int items[ITEMS], scanned[ITEMS], start = blockIdx.x * TILE;
    Load(storage.load).Load(in + start, items);
    __syncthreads();
    int total = Reduce(storage.reduce).Sum(items);
    if (threadIdx.x == 0)
        totals[blockIdx.x] = total;
    __syncthreads();
    Scan(storage.scan).InclusiveSum(items, scanned);
    __syncthreads();
    Store(storage.store).Store(sums + start, scanned);
    __syncthreads();
    Sort(storage.sort).Sort(items);
    __syncthreads();
    Store(storage.store).Store(ordered + start, items);
}

static void block_algorithms() {
    std::vector<int> input = scattered<int>(BLOCKS * TILE, 100000);
    Buffer<int> in(input), ordered(in.count), sums(in.count), totals(BLOCKS);
    blocks<<<BLOCKS, THREADS>>>(in.data, ordered.data, sums.data, totals.data);
    for (int block = 0; block < BLOCKS; block++) {
        std::vector<int> tile = fetched(in.data + block * TILE, TILE);
        EXPECT(fetched(ordered.data + block * TILE, TILE) == sorted(tile));
        EXPECT(fetched(sums.data + block * TILE, TILE) == running_sums(tile));
        EXPECT(totals.all()[block] == running_sums(tile).back());
    }
}

// The first call only says how much scratch memory the second needs.
#define RUN(algorithm, ...)                                                 \
    do {                                                                    \
        size_t bytes = 0;                                                   \
        EXPECT(algorithm(nullptr, bytes, __VA_ARGS__) == cudaSuccess);      \
        Buffer<char> scratch(bytes);                                        \
        EXPECT(algorithm(scratch.data, bytes, __VA_ARGS__) == cudaSuccess); \
    } while (0)

// With 8-byte values, a block's look-back reads its predecessors' 16 bytes at once.
static void device_sums() {
    std::vector<double> input = scattered<double>(COUNT, 1000);
    Buffer<double> in(input), out(COUNT), total(1);
    RUN(cub::DeviceScan::InclusiveSum, in.data, out.data, COUNT);
    RUN(cub::DeviceReduce::Sum, in.data, total.data, COUNT);
    EXPECT(out.all() == running_sums(input) && total.all()[0] == out.all().back());
}

static void device_counts() {
    const int BINS = 200;
    std::vector<int> input = sorted(scattered<int>(COUNT, BINS)), expected(BINS);
    for (int value : input)
        expected[value]++;
    Buffer<int> in(input), bins(BINS), values(COUNT), lengths(COUNT), runs(1);
    RUN(cub::DeviceHistogram::HistogramEven, in.data, bins.data, BINS + 1, 0, BINS, COUNT);
    EXPECT(bins.all() == expected);
    RUN(cub::DeviceRunLengthEncode::Encode, in.data, values.data, lengths.data, runs.data, COUNT);
    EXPECT(runs.all()[0] == BINS && lengths.first(BINS) == expected);
}

// A program's own mistakes must show through CUB.
__global__ void mistaken(const char *kind, int *out) {
    using Reduce = cub::BlockReduce<int, THREADS>;
    __shared__ Reduce::TempStorage storage;
    int items[2];
    items[0] = threadIdx.x;
    if (*kind != 'u')
        items[1] = 0;
    int total = Reduce(storage).Sum(items);
    if (*kind == 'r')
        total += Reduce(storage).Sum(1); // BUG: race
    if (threadIdx.x == 0)
        *out = total; // BUG: uninitialized
}

int main(int count, char **words) {
    if (count > 1) {
        Buffer<char> kind(std::vector<char>{*words[1]});
        Buffer<int> out(1);
        mistaken<<<1, THREADS>>>(kind.data, out.data);
        out.all();
        return cudaDeviceSynchronize();
    }
    warps<int, 32><<<2, 32>>>();
    warps<double, 8><<<2, 32>>>();
    warps<float, 21><<<2, 21>>>();
    block_algorithms();
    device_sums();
    device_counts();
    return verdict();
}
