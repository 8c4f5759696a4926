// Thread block clusters, and dependent launches.
#include "expect.cuh"
#include "hopper.cuh"

#include <cooperative_groups.h>

namespace cg = cooperative_groups;

static const int THREADS = 40;

#define SPECIAL(name)                                 \
    ({                                                \
        unsigned value;                               \
        asm("mov.u32 %0, %%" name ";" : "=r"(value)); \
        value;                                        \
    })

template <int X, int Y, int Z> __global__ void __cluster_dims__(X, Y, Z) geography(int *seen) {
    cg::cluster_group cluster = cg::this_cluster();
    cg::grid_group grid = cg::this_grid();
    unsigned rank = blockIdx.x % X + X * (blockIdx.y % Y + Y * (blockIdx.z % Z)), is_explicit;
    EXPECT(cluster.block_rank() == rank && SPECIAL("cluster_ctarank") == rank);
    EXPECT(cluster.num_blocks() == X * Y * Z && SPECIAL("cluster_nctarank") == X * Y * Z);
    EXPECT(cluster.dim_blocks().y == Y && SPECIAL("cluster_nctaid.z") == Z);
    EXPECT(cluster.block_index().z == blockIdx.z % Z &&
           SPECIAL("cluster_ctaid.y") == blockIdx.y % Y);
    EXPECT(grid.cluster_index().x == blockIdx.x / X && SPECIAL("clusterid.y") == blockIdx.y / Y);
    EXPECT(grid.dim_clusters().y == gridDim.y / Y && SPECIAL("nclusterid.x") == gridDim.x / X);
    cg::thread_group any = cluster;
    EXPECT(any.thread_rank() == rank * 2 + threadIdx.x && any.size() == cluster.num_threads());
    asm("{ .reg .pred p; mov.pred p, %%is_explicit_cluster; selp.u32 %0, 1, 0, p; }"
        : "=r"(is_explicit));
    EXPECT(is_explicit && __clusterDimIsSpecified());

    __shared__ unsigned long long number;
    if (threadIdx.x == 0)
        number = grid.cluster_rank();
    any.sync();
    EXPECT(*cluster.map_shared_rank(&number, (rank + 1) % (X * Y * Z)) == grid.cluster_rank());
    cluster.sync();
    atomicAdd(&seen[grid.block_rank()], 1);
}

// Each block holds some of the bins. Some threads leave before the barriers.
__global__ void histogram(int *totals) {
    extern __shared__ int bins[];
    cg::cluster_group cluster = cg::this_cluster();
    if (threadIdx.x >= THREADS - 3)
        return;
    if (threadIdx.x < 4)
        bins[threadIdx.x] = 0;
    cluster.barrier_wait(cluster.barrier_arrive());
    unsigned bin = cluster.thread_rank() % (4 * cluster.num_blocks());
    int *far = cluster.map_shared_rank(bins, bin / 4);
    EXPECT(cluster.query_shared_rank(far) == bin / 4 && __isClusterShared(far) && !__isGlobal(far));
    EXPECT(!!__isShared(far) == (bin / 4 == cluster.block_rank()));
    int *same;
    unsigned rank;
    asm("mapa.u64 %0, %2, %3; getctarank.u64 %1, %0;"
        : "=&l"(same), "=r"(rank)
        : "l"(bins), "r"(bin / 4));
    EXPECT(same == far && rank == bin / 4);
    atomicAdd(&far[bin % 4], 1);
    cluster.sync();
    if (threadIdx.x < 4)
        atomicAdd(&totals[cluster.block_rank() * 4 + threadIdx.x], bins[threadIdx.x]);
}

__device__ unsigned in_block(const void *address, unsigned rank) {
    unsigned mapped, found;
    asm("mapa.shared::cluster.u32 %0, %1, %2;" : "=r"(mapped) : SHARED(address), "r"(rank));
    asm("getctarank.shared::cluster.u32 %0, %1;" : "=r"(found) : "r"(mapped));
    EXPECT(found == rank);
    return mapped;
}

// Every way to send to the next block of a ring.
__global__ void __cluster_dims__(3) __launch_bounds__(THREADS) ring(const int *broadcast) {
    __shared__ alignas(16) int own[4], copied[4], summed[4], stored[4], heard[4];
    __shared__ int plain, most;
    __shared__ uint64_t full;
    int rank = __clusterRelativeBlockRank(), next = (rank + 1) % 3, before = (rank + 2) % 3;
    if (threadIdx.x == 0) {
        for (int i = 0; i < 4; i++)
            own[i] = 10 * rank + i, summed[i] = 100;
        most = 1;
        PTX("fence.proxy.async::generic.release.sync_restrict::shared::cta.cluster;");
    }
    init(&full, 2);
    unsigned barrier = in_block(&full, next);
    if (threadIdx.x == 0) {
        PTX("cp.async.bulk.shared::cluster.shared::cta." REPORTS " [%0], [%1], 16, [%2];",
            "r"(in_block(copied, next)), SHARED(own), "r"(barrier));
        PTX("cp.reduce.async.bulk.shared::cluster.shared::cta." REPORTS
            ".add.s32 [%0], [%1], 16, [%2];",
            "r"(in_block(summed, next)), SHARED(own), "r"(barrier));
        PTX("st.async.weak.shared::cluster." REPORTS ".v4.b32 [%0], {%1, 1, 2, %1}, [%2];",
            "r"(in_block(stored, next)), "r"(rank), "r"(barrier));
        PTX("red.async.relaxed.cluster.shared::cluster." REPORTS ".max.s32 [%0], %1, [%2];",
            "r"(in_block(&most, next)), "r"(rank), "r"(barrier));
        if (rank == 1)
            PTX("cp.async.bulk.shared::cluster.global." REPORTS
                ".multicast::cluster [%0], [%1], 16, [%2], %3;",
                SHARED(heard), "l"(broadcast), SHARED(&full), "h"((uint16_t)5));
        PTX("st.shared::cluster.u32 [%0], %1;", "r"(in_block(&plain, next)), "r"(rank));
        PTX("mbarrier.arrive.release.cluster.shared::cluster.b64 _, [%0];", "r"(barrier));
        expect_bytes(&full, 3 * 16 + 4 + (rank == 1 ? 0 : 16));
    }
    WAIT(&full, 0);
    PTX("fence.acquire.sync_restrict::shared::cluster.cluster;"
        "fence.proxy.async::generic.acquire.sync_restrict::shared::cluster.cluster;");
    int i = threadIdx.x % 4, seen;
    EXPECT(copied[i] == 10 * before + i && summed[i] == 100 + 10 * before + i);
    EXPECT(stored[i] == (i % 3 ? i : before) && most == max(1, before) && plain == before);
    EXPECT(rank == 1 || heard[i] == broadcast[i]);
    asm volatile("ld.shared::cluster.u32 %0, [%1];" : "=r"(seen) : "r"(in_block(&own[i], before)));
    EXPECT(seen == copied[i]);
    PTX("barrier.cluster.arrive; barrier.cluster.wait;");
}

// Each reduction combines 12 with 10. As floats those are subnormal.
#define REDUCE(text, to, expected)                                            \
    do {                                                                      \
        *(to) = old;                                                          \
        PTX("fence.proxy.async;");                                            \
        expect_bytes(&full, text[0] == 'r' ? 4 : (to) == cell ? 16 : 0);      \
        PTX(text, "l"(global), SHARED(cell), SHARED(operand), SHARED(&full)); \
        FINISH_STORES();                                                      \
        WAIT(&full, phase++ % 2);                                             \
        EXPECT(*(to) == (expected));                                          \
    } while (0)

__global__ void reductions(unsigned *global) {
    __shared__ alignas(16) unsigned cell[4], operand[4];
    __shared__ uint64_t full;
    unsigned old = 12, phase = 0;
    for (int i = 0; i < 4; i++)
        cell[i] = 0, operand[i] = 10;
    init(&full, 1);
    REDUCE("red.async.relaxed.cluster.shared::cluster." REPORTS ".add.u32 [%1], 10, [%3];", cell,
           22);
    REDUCE("red.async.relaxed.cluster.shared::cluster." REPORTS ".inc.u32 [%1], 10, [%3];", cell,
           0);
    REDUCE("red.async.relaxed.cluster.shared::cluster." REPORTS ".xor.b32 [%1], 10, [%3];", cell,
           6);
    REDUCE("cp.reduce.async.bulk.shared::cluster.shared::cta." REPORTS
           ".min.u32 [%1], [%2], 16, [%3];",
           cell, 10);
    REDUCE("cp.reduce.async.bulk.shared::cluster.shared::cta." REPORTS
           ".dec.u32 [%1], [%2], 16, [%3];",
           cell, 10);
    REDUCE("cp.reduce.async.bulk.shared::cluster.shared::cta." REPORTS
           ".or.b32 [%1], [%2], 16, [%3];",
           cell, 14);
    REDUCE("cp.reduce.async.bulk.global.shared::cta.bulk_group.add.f32 [%0], [%2], 16;", global, 0);
    REDUCE("cp.reduce.async.bulk.global.shared::cta.bulk_group.add.noftz.f16 [%0], [%2], 16;",
           global, 22);
    REDUCE("cp.reduce.async.bulk.global.shared::cta.bulk_group.min.bf16 [%0], [%2], 16;", global,
           10);
    REDUCE("cp.reduce.async.bulk.global.shared::cta.bulk_group.inc.u32 [%0], [%2], 16;", global, 0);
    REDUCE("cp.reduce.async.bulk.global.shared::cta.bulk_group.and.b64 [%0], [%2], 16;", global, 8);
}

// A flag, with fences of the cluster's scope.
__global__ void __cluster_dims__(2) hand_over(int *data, int *flag) {
    if (blockIdx.x == 1) {
        *data = 7;
        __threadfence_cluster();
        PTX("st.relaxed.cluster.u32 [%0], 1;", "l"(flag));
        return;
    }
    for (int is_set = 0; !is_set;)
        asm volatile("ld.acquire.cluster.u32 %0, [%1];" : "=r"(is_set) : "l"(flag) : "memory");
    EXPECT(*data == 7);
}

__global__ void __cluster_dims__() needs_one() {}
__global__ void __launch_bounds__(THREADS, 1, 2) takes_two() {}

__global__ void step(int *value) {
    EXPECT(!__clusterDimIsSpecified() && __clusterSizeInBlocks() == 1);
    cudaTriggerProgrammaticLaunchCompletion();
    if (threadIdx.x == 0)
        cudaGridDependencySynchronize();
    __syncthreads();
    value[threadIdx.x]++;
}

static cudaLaunchAttribute attribute;

static cudaLaunchConfig_t in_clusters(unsigned blocks, unsigned size) {
    attribute = {cudaLaunchAttributeClusterDimension};
    attribute.val.clusterDim = {size, 1, 1};
    return {blocks, THREADS, 4 * sizeof(int), nullptr, &attribute, 1};
}

template <class Kernel, class... Arguments>
cudaError_t launch(unsigned blocks, unsigned size, Kernel kernel, Arguments... arguments) {
    cudaLaunchConfig_t config = in_clusters(blocks, size);
    cudaLaunchKernelEx(&config, kernel, arguments...);
    cudaError_t error = cudaGetLastError();
    return error ? error : cudaDeviceSynchronize();
}

static void test_rules(int *data) {
    const cudaError_t REFUSED = cudaErrorInvalidClusterSize;
    EXPECT(launch(3, 2, histogram, data) == REFUSED && launch(16, 16, histogram, data) == REFUSED);
    EXPECT(launch(6, 2, ring, data) == REFUSED);
    EXPECT(launch(4, 4, takes_two) == REFUSED && launch(4, 2, takes_two) == cudaSuccess);
    needs_one<<<2, 1>>>();
    EXPECT(cudaGetLastError() == REFUSED && launch(2, 2, needs_one) == cudaSuccess);

    cudaFuncAttributes of_ring;
    cudaFuncGetAttributes(&of_ring, ring);
    EXPECT(of_ring.requiredClusterWidth == 3 && of_ring.requiredClusterDepth == 1);
    cudaFuncSetAttribute(ring, cudaFuncAttributeRequiredClusterWidth, 2);
    EXPECT(cudaGetLastError() == cudaErrorNotPermitted);

    cudaLaunchConfig_t config = in_clusters(16, 2);
    int most, clusters, blocks, multiprocessors, can;
    cudaOccupancyMaxPotentialClusterSize(&most, histogram, &config);
    EXPECT(most == 8);
    cudaFuncSetAttribute(histogram, cudaFuncAttributeNonPortableClusterSizeAllowed, 1);
    cudaOccupancyMaxPotentialClusterSize(&most, histogram, &config);
    cudaOccupancyMaxActiveClusters(&clusters, histogram, &config);
    cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, histogram, THREADS,
                                                  config.dynamicSmemBytes);
    cudaDeviceGetAttribute(&multiprocessors, cudaDevAttrMultiProcessorCount, 0);
    cudaDeviceGetAttribute(&can, cudaDevAttrClusterLaunch, 0);
    EXPECT(most == 16 && clusters == blocks * multiprocessors / 2 && can);
}

int main() {
    enum { COUNT = 64 };
    int *data;
    cudaMallocManaged(&data, COUNT * sizeof(int));
    cudaMemset(data, 0, COUNT * sizeof(int));
    geography<2, 2, 2><<<dim3(4, 4, 4), 2>>>(data);
    cudaDeviceSynchronize();
    for (int i = 0; i < COUNT; i++)
        EXPECT(data[i] == 2);

    test_rules(data);
    for (unsigned size : {1, 5, 16}) {
        cudaMemset(data, 0, COUNT * sizeof(int));
        EXPECT(launch(2 * size, size, histogram, data) == cudaSuccess);
        for (unsigned rank = 0; rank < size * THREADS; rank++)
            data[rank % (4 * size)] -= rank % THREADS < THREADS - 3 ? 2 : 0;
        for (int i = 0; i < COUNT; i++)
            EXPECT(data[i] == 0);
    }

    reductions<<<1, 1>>>((unsigned *)data);
    hand_over<<<2, 1>>>(data, data + 8);
    ring<<<6, THREADS>>>(data);

    cudaEvent_t started;
    cudaEventCreateWithFlags(&started, cudaEventDisableTiming);
    cudaLaunchAttribute overlap[] = {{cudaLaunchAttributeProgrammaticStreamSerialization},
                                     {cudaLaunchAttributeProgrammaticEvent}};
    overlap[0].val.programmaticStreamSerializationAllowed = 1;
    overlap[1].val.programmaticEvent.event = started;
    for (unsigned count : {1, 1, 2}) {
        cudaLaunchConfig_t config = {1, THREADS, 0, nullptr, overlap, count};
        cudaLaunchKernelEx(&config, step, data + 16);
    }
    EXPECT(cudaEventSynchronize(started) == cudaSuccess && cudaDeviceSynchronize() == cudaSuccess);
    EXPECT(data[16] == 3 && data[16 + THREADS - 1] == 3);
    cudaEventDestroy(started);
    cudaFree(data);
    return verdict();
}
