// Clusters, tensor copies and dependent launches. Each kernel has one mistake, unless the program's
// argument is "fixed". A number chooses one of those in `ends`, which fail the launch.
// A second argument chooses a way in `reach`.
#include "../../programs/features/hopper.cuh"

#include <cooperative_groups.h>

#include <cstdio>
#include <cstring>

namespace cg = cooperative_groups;

static const int N = 32, ROW = N * sizeof(int), ROWS = 4;

struct Arguments {
    CUtensorMap map, too_tall;
    CUtensorMap *in_memory;
    int *data, *out;
    bool fixed;
};

#define T ((int)threadIdx.x)
#define KERNEL(name, blocks) \
    __global__ void __cluster_dims__(blocks) name(const __grid_constant__ Arguments a)
#define TILE                               \
    __shared__ __align__(128) int tile[N]; \
    __shared__ uint64_t full;              \
    init(&full, 1)
#define OTHER(address) cg::this_cluster().map_shared_rank(address, blockIdx.x % 2 ^ 1)

#define SEND(to, from, barrier)                                                         \
    PTX("cp.async.bulk.shared::cluster.shared::cta." REPORTS " [%0], [%1], 128, [%2];", \
        SHARED(to), SHARED(from), SHARED(barrier))

__device__ void sync() {
    cg::this_cluster().sync();
}

// ---- Clusters ----

KERNEL(block_barrier_only, 2) {
    TILE;
    tile[T] = T; // BUG: race
    a.fixed ? sync() : __syncthreads();
    a.out[blockIdx.x * N + T] = OTHER(tile)[T] == T; // BUG: race
    sync();
}

KERNEL(relaxed_arrival, 2) {
    TILE;
    OTHER(tile)[T] = T; // BUG: race
    a.fixed ? __cluster_barrier_arrive() : __cluster_barrier_arrive_relaxed();
    __cluster_barrier_wait();
    tile[T] = -1; // BUG: race
    sync();
}

KERNEL(exits_too_soon, 2) {
    TILE;
    tile[T] = T;
    sync();
    a.out[blockIdx.x * N + T] = OTHER(tile)[T]; // BUG: absent-block
    if (a.fixed)
        sync();
}

// The reader always comes first here, but nothing says that it must.
KERNEL(exits_late_by_luck, 2) {
    TILE;
    tile[T] = T;
    sync();
    if (blockIdx.x == 0) {
        a.out[T] = OTHER(tile)[T]; // BUG: absent-block
        atomicAdd(&a.out[N], 1);
    }
    while (blockIdx.x == 1 && atomicAdd(&a.out[N], 0) < N) {
    }
    if (a.fixed)
        sync();
}

KERNEL(starts_too_soon, 2) {
    __shared__ int tile[N];
    if (a.fixed)
        sync();
    OTHER(tile)[T] = T; // WARN: absent-block
    sync();
}

KERNEL(no_such_rank, 2) {
    TILE;
    int *next = cg::this_cluster().map_shared_rank(tile, (blockIdx.x + 1) % (3 - a.fixed));
    next[T] = T; // BUG: out-of-bounds
    sync();
}

KERNEL(scope_of_a_block, 2) {
    TILE;
    tile[T] = 0;
    sync();
    int *sum = cg::this_cluster().map_shared_rank(tile, 0);
    a.fixed ? atomicAdd(sum, 1) : atomicAdd_block(sum, 1); // BUG: race
    sync();
}

KERNEL(scope_of_a_cluster, 1) {
    if (a.fixed)
        PTX("red.gpu.add.u32 [%0], 1;", "l"(a.out));
    else
        PTX("red.cluster.add.u32 [%0], 1;", "l"(a.out)); // BUG: race
}

KERNEL(sends_and_leaves, 2) {
    TILE;
    tile[T] = T;
    PTX("fence.proxy.async;");
    sync();
    if (blockIdx.x == 0 && T == 0)
        SEND(OTHER(tile), tile, OTHER(&full)); // BUG: absent-block
    if (blockIdx.x == 1 && T == 0)
        expect_bytes(&full, ROW);
    if (blockIdx.x == 1)
        WAIT(&full, 0);
    if (a.fixed)
        sync();
}

// ---- Tensor copies ----

__device__ void load(const Arguments &a, int *tile, uint64_t *full) {
    if (T == 0) {
        expect_bytes(full, ROW);
        LOAD_2D(tile, &a.map, 0, 1, full); // BUG: out-of-bounds
    }
    __syncthreads();
}

KERNEL(reads_before_wait, 1) {
    TILE;
    load(a, tile, &full);
    if (a.fixed)
        WAIT(&full, 0);
    a.out[blockIdx.x * N + T] = tile[T]; // BUG: race
    WAIT(&full, 0);
}

KERNEL(stale_parity, 1) {
    TILE;
    for (int step = 0; step < 2; step++) {
        load(a, tile, &full);
        WAIT(&full, a.fixed ? step : 0);
        a.out[blockIdx.x * N + T] = tile[T]; // BUG: race
        __syncthreads();
    }
}

KERNEL(counts_one_of_two, 1) {
    TILE;
    __shared__ alignas(128) int second[N];
    if (T == 0) {
        expect_bytes(&full, a.fixed ? 2 * ROW : ROW);
        LOAD_2D(tile, &a.map, 0, 0, &full);
        LOAD_2D(second, &a.map, 0, 1, &full); // BUG: mbarrier
    }
    WAIT(&full, 0);
}

KERNEL(no_proxy_fence, 1) {
    TILE;
    tile[T] = T; // BUG: race
    if (a.fixed)
        PTX("fence.proxy.async;");
    __syncthreads();
    if (T == 0)
        STORE_2D(&a.map, 0, blockIdx.x, tile);
    FINISH_STORES();
}

KERNEL(reuses_source, 1) {
    TILE;
    load(a, tile, &full);
    WAIT(&full, 0);
    if (T == 0)
        STORE_2D(&a.map, 0, 2 + blockIdx.x, tile);
    if (a.fixed)
        FINISH_STORES();
    __syncthreads();
    tile[T] = 0; // BUG: race
    FINISH_STORES();
}

// One block refills a tile of both, while the other may still be reading.
KERNEL(multicast_overtakes, 2) {
    TILE;
    tile[T] = -1;
    sync();
    a.out[blockIdx.x * N + T] = tile[T]; // BUG: race
    a.fixed ? sync() : __syncthreads();
    if (T == 0)
        expect_bytes(&full, ROW);
    if (T == 0 && blockIdx.x == 0)
        PTX("cp.async.bulk.tensor.2d.shared::cluster.global." REPORTS
            ".multicast::cluster [%0], [%1, {0, 0}], [%2], 3;",
            SHARED(tile), "l"(&a.map), SHARED(&full));
    WAIT(&full, 0);
    sync();
}

KERNEL(map_too_tall, 1) {
    TILE;
    if (T == 0) {
        const CUtensorMap *map = a.fixed ? &a.map : &a.too_tall;
        expect_bytes(&full, ROW);
        if (blockIdx.x == 0)
            LOAD_2D(tile, map, 0, 0, &full); // WARN: out-of-bounds
        else
            LOAD_2D(tile, map, 0, ROWS, &full); // BUG: out-of-bounds
    }
    WAIT(&full, 0);
}

KERNEL(box_too_large, 1) {
    TILE;
    __shared__ alignas(128) int half[N / 2];
    load(a, a.fixed ? tile : half, &full);
    WAIT(&full, 0);
}

KERNEL(map_not_acquired, 1) {
    TILE;
    if (T == 0) {
        CUtensorMap *map = &a.in_memory[blockIdx.x];
        PTX("tensormap.replace.tile.global_address.global.b1024.b64 [%0], %1;", "l"(map),
            "l"(a.data));
        PTX("fence.proxy.tensormap::generic.release.gpu;");
        if (a.fixed)
            PTX("fence.proxy.tensormap::generic.acquire.gpu [%0], 128;", "l"(map));
        expect_bytes(&full, ROW);
        LOAD_2D(tile, map, 0, 0, &full); // BUG: race
    }
    WAIT(&full, 0);
}

// ---- Dependent launches ----

__global__ void produce(int *data, bool triggers) {
    if (triggers)
        cudaTriggerProgrammaticLaunchCompletion();
    data[T]++;
}

__global__ void relay(bool waits_first) {
    if (waits_first)
        cudaGridDependencySynchronize();
    cudaTriggerProgrammaticLaunchCompletion();
    cudaGridDependencySynchronize();
}

__global__ void reads_early(const int *data, int *out, bool waits) {
    if (waits)
        cudaGridDependencySynchronize();
    out[T] = data[T]; // BUG: race
}

__global__ void reads_past_relay(const int *data, int *out) {
    out[T] = data[T]; // BUG: race
}

__global__ void reads_untriggered(const int *data, int *out, bool waits) {
    if (waits)
        cudaGridDependencySynchronize();
    out[T] = data[T]; // BUG: race
}

static void launch_dependents(const Arguments &a) {
    cudaLaunchAttribute overlap = {cudaLaunchAttributeProgrammaticStreamSerialization};
    overlap.val.programmaticStreamSerializationAllowed = 1;
    cudaLaunchConfig_t config = {1, N, 0, nullptr, &overlap, 1};
    produce<<<1, N>>>(a.data, true);
    cudaLaunchKernelEx(&config, reads_early, a.data, a.out, a.fixed);
    produce<<<1, N>>>(a.data, true);
    cudaLaunchKernelEx(&config, relay, a.fixed);
    cudaLaunchKernelEx(&config, reads_past_relay, a.data, a.out);
    produce<<<1, N>>>(a.data, false);
    cudaLaunchKernelEx(&config, reads_untriggered, a.data, a.out, a.fixed);
    // This needs no wait.
    cudaDeviceSynchronize();
    cudaLaunchKernelEx(&config, produce, a.data, false);
}

// ---- Mistakes that end a kernel ----

__global__ void ends(const __grid_constant__ Arguments a, int mistake) {
    TILE;
    int *to = tile + (mistake == 4) * 4, x = mistake == 5;
    if (T == 0) {
        expect_bytes(&full, mistake == 1 ? 2 * ROW : mistake == 2 ? ROW / 2 : ROW);
        LOAD_2D(to, mistake >= 7 ? &a.in_memory[mistake - 5] : &a.map, x, 0, &full);
    }
    WAIT(&full, 0);
    WAIT(&full, int(mistake == 3));
    if (mistake != 6)
        __cluster_barrier_arrive();
    __cluster_barrier_wait();
}

// ---- Each way to another device's memory ----

__global__ void reach(const __grid_constant__ Arguments a, int way) {
    TILE;
    tile[T] = T;
    PTX("fence.proxy.async;");
    __syncthreads();
    if (way == 0)
        PTX("wmma.store.d.row.sync.aligned.m8n8k32.s32 [%0], {0, 0};", "l"(a.out));
    if (T)
        return;
    if (way == 1)
        STORE_2D(&a.map, 0, 0, tile);
    if (way == 2)
        PTX("cp.async.bulk.global.shared::cta.bulk_group [%0], [%1], 128;", "l"(a.data),
            SHARED(tile));
    if (way == 3)
        PTX("cp.reduce.async.bulk.global.shared::cta.bulk_group.add.s32 [%0], [%1], 128;",
            "l"(a.data), SHARED(tile));
    FINISH_STORES();
    expect_bytes(&full, way > 3 ? ROW : 0);
    if (way == 4)
        LOAD_2D(tile, &a.map, 0, 0, &full);
    if (way == 5)
        PTX("cp.async.bulk.shared::cluster.global." REPORTS " [%0], [%1], 128, [%2];", SHARED(tile),
            "l"(a.data), SHARED(&full));
    if (way == 6)
        PTX("cp.async.bulk.shared::cluster.global." REPORTS
            ".multicast::cluster [%0], [%1], 128, [%2], 1;",
            SHARED(tile), "l"(a.data), SHARED(&full));
    WAIT(&full, 0);
}

static int finish(const Arguments &a) {
    puts(cudaGetErrorName(cudaDeviceSynchronize()));
    cudaFree(a.data);
    cudaFree(a.out);
    cudaFree(a.in_memory);
    return 0;
}

int main(int count, char **words) {
    Arguments a;
    a.fixed = count > 1 && !strcmp(words[1], "fixed");
    cudaMalloc(&a.data, ROWS * ROW);
    cudaMalloc(&a.out, 2 * ROW);
    cudaMalloc(&a.in_memory, 4 * sizeof a.map);
    cudaMemset(a.data, 1, ROWS * ROW);
    CUtensorMap map = map_of_rows(a.data, N, ROWS, N, 1), maps[4] = {map, map};
    CUtensorMap too_tall = map_of_rows(a.data, N, ROWS + 1, N, 1);
    a.map = map;
    a.too_tall = too_tall;
    memset(&maps[3], 0x55, sizeof map);
    cudaMemcpy(a.in_memory, maps, sizeof maps, cudaMemcpyHostToDevice);
    if (count > 2) {
        cudaSetDevice(1);
        if (a.fixed)
            cudaDeviceEnablePeerAccess(0, 0);
        reach<<<1, N>>>(a, atoi(words[2]));
        return finish(a);
    }
    if (count > 1)
        ends<<<1, N>>>(a, atoi(words[1]));
    for (auto kernel :
         {block_barrier_only, relaxed_arrival, exits_too_soon, exits_late_by_luck, starts_too_soon,
          no_such_rank, scope_of_a_block, scope_of_a_cluster, sends_and_leaves, reads_before_wait,
          stale_parity, counts_one_of_two, no_proxy_fence, reuses_source, multicast_overtakes,
          map_too_tall, box_too_large, map_not_acquired}) {
        cudaMemset(a.out, 0, 2 * ROW);
        kernel<<<2, N>>>(a);
    }
    launch_dependents(a);
    return finish(a);
}
