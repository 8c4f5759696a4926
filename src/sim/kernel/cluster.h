// Thread block clusters. One runner holds all the blocks of a cluster, from before the first starts
// until the last has exited. Their shared memory lies side by side, a stride apart, so that a block
// reaches another's with ordinary accesses. Without a cluster launch, a block is a cluster alone.
#ifndef CUSIM_SIM_KERNEL_CLUSTER_H
#define CUSIM_SIM_KERNEL_CLUSTER_H

#include "sim/kernel/shared.h"

enum { CLUSTER_STRIDE = 1 << CUSIM_CLUSTER_RANK_SHIFT };

// What a launch that asks for `asked` gets. Either is all zeros for no cluster.
CusimDim3 cluster_shape(const CusimKernel *kernel, CusimDim3 asked);
uint32_t cluster_most_blocks(const Device *device, const CusimKernel *kernel, bool may_be_large);
bool cluster_is_valid(const Device *device, const CusimKernel *kernel, CusimDim3 asked,
                      bool may_be_large);

static inline uint32_t cluster_blocks(CusimDim3 shape) {
    return shape.x ? shape.x * shape.y * shape.z : 1;
}

// The blocks, in whole clusters, of a device that holds `blocks`. However small it is, one cluster
// fits if one block does.
static inline uint32_t cluster_capacity(uint32_t blocks, uint32_t size) {
    return blocks && blocks < size ? size : blocks - blocks % size;
}

// Completes a launch whose `cluster` is a cluster_shape.
void cluster_prepare(Launch *launch);

// The number in the grid of a block of a cluster. Both are counted with x fastest.
uint64_t cluster_block_number(const Launch *launch, uint64_t cluster, uint32_t rank);

// Whether these lanes of the thread's warp have now passed the cluster's barrier.
bool cluster_try_to_pass(Thread *self, uint32_t lanes);

#define FOR_EACH_IN_CLUSTER(member, block) \
    for (Block *const *next_ = (block)->cluster, *member; (member = *next_); next_++)

// What a 32-bit shared address counts from.
static inline char *cluster_origin(const Block *block) {
    return shared_origin(block) - (size_t)block->cluster_rank * CLUSTER_STRIDE;
}

// The block of this one's cluster whose shared memory holds the address, or null.
static inline Block *cluster_holder(const Block *block, const volatile void *address) {
    uintptr_t rank = ((uintptr_t)address - (uintptr_t)cluster_origin(block)) / CLUSTER_STRIDE;
    Block *holder = rank < MAX_CLUSTER_BLOCKS ? block->cluster[rank] : NULL;
    return holder && shared_holds(holder, address) ? holder : NULL;
}

#endif
