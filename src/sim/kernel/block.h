// Blocks: their storage, and what follows when one of their threads stops moving.
#ifndef CUSIM_SIM_KERNEL_BLOCK_H
#define CUSIM_SIM_KERNEL_BLOCK_H

#include "sim/kernel/converge.h"
#include "sim/kernel/thread.h"

// These take and give back whole clusters, each known by its first block.
Block *block_take(Runner *runner);
void block_return_all(BlockList *blocks);

// Makes it block `number` of the grid, counted with x fastest, with every thread about to start.
void block_start(Block *block, uint64_t number);

// The part of that which makes every lane of its warps live.
void block_start_warps(Block *block);

static inline CusimDim3 block_index_of(uint64_t number, CusimDim3 grid) {
    uint64_t row = number / grid.x;
    return (CusimDim3){(unsigned)(number % grid.x), (unsigned)(row % grid.y),
                       (unsigned)(row / grid.y)};
}

// The rest are called under thread_lock.

void block_remove_thread(Thread *self);

// For a block with no live thread. If it is the last of its cluster, ends the copies of them all.
bool block_end_cluster(const Block *block);

// Fails the launch, since no thread of the block can ever move. The second also cancels them.
void block_report_stuck(const Block *block);
void block_fail_stuck(const Block *block);

// Lets the others go on if `self`, which is suspended, was all that held them up.
static inline void block_settle(Thread *self) {
    if (UNLIKELY(self->warp->converging))
        converge_settle(self->warp);
    if (UNLIKELY(!self->block->moving))
        block_fail_stuck(self->block);
}

#endif
