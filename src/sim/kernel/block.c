#include "sim/kernel/block.h"

#include "sim/kernel/async_copy.h"
#include "sim/kernel/barrier.h"
#include "sim/kernel/cluster.h"
#include "sim/kernel/runner.h"
#include "sim/kernel/running.h"
#include "sim/kernel/warp.h"
#include "sim/memory/host_guard.h"
#include "sim/memory/memory.h"

#include <stdlib.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static BlockList unused;

// A stride more than the blocks need is set aside, for cusim_abi_cluster_map.
static Block *make_storage(size_t window_size, uint32_t count) {
    size_t size = count > 1 ? (size_t)(count + 1) * CLUSTER_STRIDE : window_size;
    char *windows = report_unless_allocated(memory_take_shared_window(size));
    Block *blocks = report_unless_allocated(aligned_alloc(_Alignof(Block), count * sizeof(Block)));
    for (uint32_t rank = 0; rank < count; rank++) {
        Block *block = &blocks[rank];
        block->window = windows + (size_t)rank * CLUSTER_STRIDE;
        block->window_size = window_size;
        block->matrices = NULL;
        block->cluster_rank = rank;
        for (uint32_t other = 0; other <= MAX_CLUSTER_BLOCKS; other++)
            block->cluster[other] = other < count ? &blocks[other] : NULL;
        if (count > 1)
            host_guard_unmap(block->window + window_size,
                             (size_t)(rank + 1 < count ? 1 : 2) * CLUSTER_STRIDE - window_size);
    }
    return blocks;
}

static Block *take_storage(size_t window_size, uint32_t count) {
    pthread_mutex_lock(&lock);
    Block *block = LIST_FIRST(&unused);
    while (block && (block->window_size != window_size || !block->cluster[count - 1] ||
                     block->cluster[count]))
        block = LIST_NEXT(block, link);
    if (block)
        LIST_REMOVE(block, link);
    pthread_mutex_unlock(&lock);
    return block ? block : make_storage(window_size, count);
}

static void prepare(Block *block, Runner *runner) {
    block->shared = block->window + block->window_size - runner->launch->shared_extent;
    block->runner = runner;
    block->copies = NULL;
    CusimDim3 size = runner->launch->block, index = {0};
    for (uint32_t rank = 0; rank < runner->launch->block_threads; rank++) {
        block->threads[rank] = (Thread){
            .block = block,
            .warp = &block->warps[rank / WARP_SIZE],
            .index = index,
            .lane_bit = 1u << rank % WARP_SIZE,
        };
        if (++index.x == size.x) {
            index.x = 0;
            index.y = index.y + 1 < size.y ? index.y + 1 : 0;
            index.z += !index.y;
        }
    }
}

Block *block_take(Runner *runner) {
    Block *first = take_storage(shared_window_size(runner->launch), runner->launch->cluster_blocks);
    FOR_EACH_IN_CLUSTER(block, first)
        prepare(block, runner);
    return first;
}

void block_return_all(BlockList *blocks) {
    pthread_mutex_lock(&lock);
    while (!LIST_EMPTY(blocks)) {
        Block *block = LIST_FIRST(blocks);
        LIST_REMOVE(block, link);
        LIST_INSERT_HEAD(&unused, block, link);
    }
    pthread_mutex_unlock(&lock);
}

void block_start_warps(Block *block) {
    block->numbered_in_use = 0;
    uint32_t threads = block->runner->launch->block_threads;
    for (uint32_t first = 0; first < threads; first += WARP_SIZE) {
        uint32_t lanes = threads - first < WARP_SIZE ? (1u << (threads - first)) - 1 : ~0u;
        block->warps[first / WARP_SIZE] =
            (Warp){.lanes = &block->threads[first], .live = lanes, .moving = lanes};
    }
}

void block_start(Block *block, uint64_t number) {
    const Launch *launch = block->runner->launch;
    block->index = block_index_of(number, launch->grid);
    uint32_t threads = launch->block_threads;
    block->live = block->moving = threads;
    block->arrived = block->votes = 0;
    block->diverged = false;
    shared_start_block(block);
    block_start_warps(block);
    for (uint32_t rank = 0; rank < threads; rank++) {
        block->threads[rank].carrier = NULL;
        block->threads[rank].state = THREAD_MOVING;
    }
}

// A barrier that all have reached is released, so some thread waits at something else.
void block_report_stuck(const Block *block) {
    Launch *launch = block->runner->launch;
    if (!running_fail(launch, STATUS_DEADLOCK))
        return;
    const Thread *waiter = block->threads;
    while (waiter->state != THREAD_AT_WARP_OP && waiter->state != THREAD_AT_NUMBERED_BARRIER)
        waiter++;
    Finding finding = {.kind = KIND_DEADLOCK};
    if (waiter->state == THREAD_AT_WARP_OP)
        warp_explain_wait(waiter, &finding);
    else
        finding_add(&finding, waiter->site, "%s waits at a barrier for threads that wait elsewhere",
                    thread_name(waiter).text);
    Waiters waiters = {0};
    waiters_add_block(&waiters, block);
    waiters_add_notes(&waiters, &finding);
    running_report(launch, &finding);
}

void block_fail_stuck(const Block *block) {
    block_report_stuck(block);
    runner_stop(block->runner);
}

void block_remove_thread(Thread *self) {
    Block *block = self->block;
    Warp *warp = self->warp;
    thread_suspend(self, THREAD_EXITED);
    warp->live &= ~self->lane_bit;
    block->live--;
    if (block->runner->stopped)
        return;

    if (warp->at_op)
        warp_retry_operations(warp);
    if (UNLIKELY(block->numbered_in_use))
        barrier_retry_numbered(block);
    if (warp->converging)
        converge_settle(warp);
    if (block->live && block->arrived == block->live)
        barrier_release(block);
    if (block->live && !block->moving)
        block_fail_stuck(block);
}

bool block_end_cluster(const Block *block) {
    FOR_EACH_IN_CLUSTER(member, block) {
        if (!member->live)
            continue;
        // Those that still read its shared memory must not find what it left there.
        if (!block->copies)
            shared_start_block(block);
        return false;
    }
    FOR_EACH_IN_CLUSTER(member, block)
        if (UNLIKELY(member->copies))
            async_copy_end_block(member);
    return true;
}
