#include "sim/kernel/barrier.h"

#include "sim/device/listener.h"
#include "sim/kernel/block.h"
#include "sim/kernel/progress.h"
#include "sim/kernel/runner.h"

// Hardware counts arrivals whatever their place, so the barrier is released all the same.
__attribute__((cold, noinline)) void barrier_report_divergence(const Block *block) {
    const Thread *first = block->threads;
    while (first->state != THREAD_AT_BARRIER)
        first++;
    Finding finding = {.kind = KIND_BARRIER_DIVERGENCE};
    if (finding_is_known(finding.kind, first->site))
        return;
    finding_add(&finding, first->site,
                "%s waits at this barrier, while other threads of its block wait at another",
                thread_name(first).text);
    Waiters waiters = {0};
    waiters_add_block(&waiters, block);
    waiters_add_notes(&waiters, &finding);
    thread_report(first, &finding);
}

void barrier_release(Block *block) {
    if (UNLIKELY(block->diverged))
        barrier_report_divergence(block);
    ANNOUNCE(block_met, block);
    block->last_arrived = block->arrived;
    block->last_votes = block->votes;
    block->arrived = block->votes = 0;
    block->diverged = false;

    Runner *runner = block->runner;
    const Warp *end = block->warps + (runner->launch->block_threads + WARP_SIZE - 1) / WARP_SIZE;
    block->moving = block->live;
    for (Warp *warp = block->warps; warp < end; warp++) {
        warp->moving = warp->live;
        warp->lingering = warp->excused = warp->detached = 0;
        FOR_EACH_LANE(thread, warp, warp->live) {
            thread->state = THREAD_MOVING;
            runner_enqueue(runner, thread);
        }
    }
}

int barrier_wait(Thread *self, const CusimSite *place, CusimBarrierOp op, int predicate) {
    Block *block = self->block;
    thread_lock(self);
    if (!block->arrived || UNLIKELY(!block->barrier_site))
        block->barrier_site = place;
    else if (UNLIKELY(place != block->barrier_site) && place)
        block->diverged = true;
    block->votes += predicate != 0;
    thread_suspend(self, THREAD_AT_BARRIER);
    if (UNLIKELY(block->numbered_in_use & 1)) {
        barrier_join_numbered(self);
        block_settle(self);
    } else if (++block->arrived == block->live) {
        barrier_release(block);
    } else {
        block_settle(self);
    }
    runner_park(self);

    // These stand until the next release, which waits for this thread.
    if (op == CUSIM_BARRIER_AND)
        return block->last_votes == block->last_arrived;
    return op == CUSIM_BARRIER_OR ? block->last_votes != 0 : (int)block->last_votes;
}

int cusim_abi_barrier(const CusimSite *site, CusimBarrierOp op, int predicate) {
    return barrier_wait(thread_enter(site), site, op, predicate);
}

int cusim_abi_grid_is_cooperative(void) {
    return launch_of(thread_current(NULL))->cooperative;
}

static bool is_first_live_thread(Thread *self) {
    thread_lock(self);
    const Warp *warp = self->block->warps;
    while (!warp->live)
        warp++;
    bool first = self == &warp->lanes[__builtin_ctz(warp->live)];
    thread_unlock(self);
    return first;
}

// As on hardware, one thread of each block counts itself in and polls for the others. That makes
// it a spin like any other, so a block that never comes is found as a deadlock.
static void await_other_blocks(Thread *self, const CusimSite *site) {
    Launch *launch = launch_of(self);
    uint64_t round = launch->grid_arrivals++ / launch->block_count;
    ANNOUNCE(grid_reached, self->block, round);
    while (launch->grid_arrivals < (round + 1) * launch->block_count)
        progress_wait(thread_enter(site));
    ANNOUNCE(grid_passed, self->block, round);
    progress_advance(self, NULL);
}

// Not inlined, so that the finding is not in the frames of every thread that waits.
__attribute__((cold, noinline)) void barrier_fail_uncooperative(Thread *self) {
    Finding finding = {.kind = KIND_INVALID_LAUNCH};
    finding_add(&finding, self->site, "%s reached a grid barrier, which needs a cooperative launch",
                thread_name(self).text);
    thread_fail(self, STATUS_LAUNCH_FAILURE, &finding);
}

void cusim_abi_grid_barrier(const CusimSite *site) {
    Thread *self = thread_enter(site);
    if (!launch_of(self)->cooperative)
        barrier_fail_uncooperative(self);
    cusim_abi_barrier(site, CUSIM_BARRIER_SYNC, 0);
    if (is_first_live_thread(self))
        await_other_blocks(self, site);
    cusim_abi_barrier(site, CUSIM_BARRIER_SYNC, 0);
}
