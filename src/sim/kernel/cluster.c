#include "sim/kernel/cluster.h"

#include "sim/device/listener.h"
#include "sim/kernel/block.h"
#include "sim/kernel/progress.h"

#include <string.h>

// ---- Shapes ----

CusimDim3 cluster_shape(const CusimKernel *kernel, CusimDim3 asked) {
    enum { AXIS = CUSIM_BLOCK_SHAPE(0, 1, 0) };
    uint32_t required = kernel->required_cluster;
    if (!required || required == CUSIM_ANY_CLUSTER)
        return asked;
    return (CusimDim3){required % AXIS, required / AXIS % AXIS, required / AXIS / AXIS};
}

uint32_t cluster_most_blocks(const Device *device, const CusimKernel *kernel, bool may_be_large) {
    uint32_t most = device_architecture(device).version < 90 ? 1
                    : may_be_large                           ? MAX_CLUSTER_BLOCKS
                                                             : PORTABLE_CLUSTER_BLOCKS;
    uint32_t bound = kernel->max_cluster_blocks;
    return bound && bound < most ? bound : most;
}

bool cluster_is_valid(const Device *device, const CusimKernel *kernel, CusimDim3 asked,
                      bool may_be_large) {
    CusimDim3 shape = cluster_shape(kernel, asked);
    if ((asked.x || asked.y || asked.z) && memcmp(&shape, &asked, sizeof shape) != 0)
        return false;
    if (!shape.x && !shape.y && !shape.z)
        return !kernel->required_cluster;
    uint32_t most = cluster_most_blocks(device, kernel, may_be_large);
    return shape.x - 1 < most && shape.y - 1 < most && shape.z - 1 < most &&
           cluster_blocks(shape) <= most;
}

void cluster_prepare(Launch *launch) {
    launch->cluster_blocks = cluster_blocks(launch->cluster);
    launch->has_explicit_cluster = launch->cluster.x;
    if (!launch->has_explicit_cluster)
        launch->cluster = (CusimDim3){1, 1, 1};
    launch->capacity = cluster_capacity(launch->capacity, launch->cluster_blocks);
}

uint64_t cluster_block_number(const Launch *launch, uint64_t cluster, uint32_t rank) {
    if (launch->cluster_blocks == 1)
        return cluster;
    CusimDim3 grid = launch->grid, size = launch->cluster, within = block_index_of(rank, size);
    CusimDim3 at =
        block_index_of(cluster, (CusimDim3){grid.x / size.x, grid.y / size.y, grid.z / size.z});
    uint64_t row = (uint64_t)(at.z * size.z + within.z) * grid.y + at.y * size.y + within.y;
    return row * grid.x + at.x * size.x + within.x;
}

static uint32_t along(CusimDim3 vector, uint32_t axis) {
    return axis == 0 ? vector.x : axis == 1 ? vector.y : vector.z;
}

uint32_t cusim_abi_cluster(CusimClusterFact fact, uint32_t axis) {
    const Thread *self = thread_current(NULL);
    const Launch *launch = launch_of(self);
    uint32_t size = along(launch->cluster, axis);
    switch (fact) {
    case CUSIM_CLUSTER_BLOCK_INDEX:
        return along(cusim_blockIdx, axis) % size;
    case CUSIM_CLUSTER_SIZE:
        return size;
    case CUSIM_CLUSTER_INDEX:
        return along(cusim_blockIdx, axis) / size;
    case CUSIM_CLUSTER_COUNT:
        return along(launch->grid, axis) / size;
    case CUSIM_CLUSTER_BLOCK_RANK:
        return self->block->cluster_rank;
    case CUSIM_CLUSTER_BLOCKS:
        return launch->cluster_blocks;
    default:
        return launch->has_explicit_cluster;
    }
}

// A rank that the cluster lacks leads to addresses with nothing behind them.
void *cusim_abi_cluster_map(const void *address, uint32_t rank) {
    const Thread *self = thread_current(NULL);
    char *origin = cluster_origin(self->block);
    uint32_t blocks = launch_of(self)->cluster_blocks;
    return origin + (size_t)(rank < blocks ? rank : blocks) * CLUSTER_STRIDE +
           ((uintptr_t)address - (uintptr_t)origin) % CLUSTER_STRIDE;
}

// ---- The barrier ----
//
// A lane is in its warp's `at_cluster` from its arrival until every live thread of the cluster is.
// Those that wait poll for that, as at a grid's barrier, so an exit has nothing to do.

static bool try_to_open(Block *block) {
    uint32_t warps = (block->runner->launch->block_threads + WARP_SIZE - 1) / WARP_SIZE;
    FOR_EACH_IN_CLUSTER(member, block)
        for (const Warp *warp = member->warps; warp < member->warps + warps; warp++)
            if (warp->live & ~warp->at_cluster)
                return false;
    FOR_EACH_IN_CLUSTER(member, block)
        for (Warp *warp = member->warps; warp < member->warps + warps; warp++)
            warp->at_cluster = 0;
    ANNOUNCE(cluster_met, block);
    return true;
}

// Not inlined, so that the finding is not in the frames of every thread that waits.
__attribute__((cold, noinline)) static void fail_out_of_turn(Thread *self, const char *mistake) {
    Finding finding = {.kind = KIND_INVALID_BARRIER};
    finding_add(&finding, self->site, "%s %s", thread_name(self).text, mistake);
    thread_fail(self, STATUS_LAUNCH_FAILURE, &finding);
}

void cusim_abi_cluster_arrive(const CusimSite *site, int releases) {
    Thread *self = thread_enter(site);
    thread_lock(self);
    bool is_repeat = self->warp->owe_cluster_wait & self->lane_bit;
    self->warp->at_cluster |= self->lane_bit;
    self->warp->owe_cluster_wait |= self->lane_bit;
    ANNOUNCE(cluster_reached, self, releases);
    thread_unlock(self);
    if (is_repeat)
        fail_out_of_turn(self, "arrives at its cluster's barrier again, with no wait in between");
    progress_advance(self, NULL);
}

bool cluster_try_to_pass(Thread *self, uint32_t lanes) {
    thread_lock(self);
    Warp *warp = self->warp;
    bool has_arrived = !(lanes & ~warp->owe_cluster_wait);
    bool passes = !(warp->at_cluster & lanes) || try_to_open(self->block);
    if (passes)
        warp->owe_cluster_wait &= ~lanes;
    thread_unlock(self);
    if (!has_arrived)
        fail_out_of_turn(self, "waits at its cluster's barrier, at which it has not arrived");
    return passes;
}

void cusim_abi_cluster_wait(const CusimSite *site) {
    Thread *self = thread_enter(site);
    while (!cluster_try_to_pass(self, self->lane_bit))
        progress_wait(thread_enter(site));
    ANNOUNCE(cluster_passed, self);
    progress_advance(self, NULL);
}
