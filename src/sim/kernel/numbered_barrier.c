// PTX's numbered barriers, at which some of a block's warps meet. As on hardware they count warps:
// one has arrived once all its live lanes have.
//
// Barrier 0 is also that of __syncthreads. barrier.c serves it, more quickly, until some warp gives
// it a count or only arrives. From then until its release, all who wait there are counted here.
#include "sim/device/listener.h"
#include "sim/kernel/barrier.h"
#include "sim/kernel/block.h"
#include "sim/kernel/runner.h"

static uint32_t warp_count(const Block *block) {
    return (block->runner->launch->block_threads + WARP_SIZE - 1) / WARP_SIZE;
}

static void release(Block *block, uint32_t number) {
    NumberedBarrier *barrier = &block->numbered[number];
    ANNOUNCE(barrier_filled, block, number);
    for (uint32_t w = 0; w < warp_count(block); w++) {
        Warp *warp = &block->warps[w];
        FOR_EACH_LANE(thread, warp, barrier->lanes[w]) {
            if (thread->state != THREAD_AT_NUMBERED_BARRIER || thread->mask != number)
                continue;
            thread->value = thread->op == CUSIM_BARRIER_AND  ? barrier->votes == barrier->arrived
                            : thread->op == CUSIM_BARRIER_OR ? barrier->votes != 0
                                                             : barrier->votes;
            if (block->runner->engine->runs_gangs)
                thread->state = THREAD_MOVING;
            else
                thread_resume(thread);
        }
    }
    if (number == 0) {
        block->last_arrived = barrier->arrived;
        block->last_votes = barrier->votes;
    }
    *barrier = (NumberedBarrier){0};
    block->numbered_in_use &= ~((uint64_t)1 << number);
}

static void try_to_release(Block *block, uint32_t number) {
    const NumberedBarrier *barrier = &block->numbered[number];
    uint32_t arrived = 0, absent = 0, tile_first = 0, tile_end = warp_count(block);
    // A tile is an aligned run of warps, of which those that have exited are not waited for.
    bool is_tile = number >= CUSIM_FIRST_TILE_BARRIER && barrier->warps;
    if (is_tile) {
        while (!barrier->lanes[tile_first])
            tile_first++;
        tile_first -= tile_first % barrier->warps;
        if (tile_first + barrier->warps < tile_end)
            tile_end = tile_first + barrier->warps;
    }
    for (uint32_t w = tile_first; w < tile_end; w++) {
        bool complete = !(block->warps[w].live & ~barrier->lanes[w]);
        arrived += complete && barrier->lanes[w];
        absent += !complete;
    }
    if (!absent || (barrier->warps && arrived >= barrier->warps))
        release(block, number);
}

void barrier_retry_numbered(Block *block) {
    for (uint64_t rest = block->numbered_in_use; rest; rest &= rest - 1)
        try_to_release(block, (uint32_t)__builtin_ctzll(rest));
}

static void count_in(Thread *thread, uint32_t number, uint32_t votes) {
    Block *block = thread->block;
    NumberedBarrier *barrier = &block->numbered[number];
    barrier->lanes[thread->warp - block->warps] |= thread->lane_bit;
    barrier->arrived++;
    barrier->votes += votes;
    ANNOUNCE(thread_arrived, thread, number);
}

static void adopt_waiter(Thread *thread) {
    thread->state = THREAD_AT_NUMBERED_BARRIER;
    thread->mask = 0;
    count_in(thread, 0, thread->block->votes);
    thread->block->votes = 0;
}

static void adopt_earlier_waiters(Block *block) {
    if (block->diverged)
        barrier_report_divergence(block);
    for (uint32_t rank = 0; rank < block->runner->launch->block_threads; rank++)
        if (block->threads[rank].state == THREAD_AT_BARRIER)
            adopt_waiter(&block->threads[rank]);
    block->arrived = 0;
    block->diverged = false;
}

void barrier_join_numbered(Thread *self) {
    adopt_waiter(self);
    try_to_release(self->block, 0);
}

// Not inlined, so that the finding is not in the frames of every thread that waits.
__attribute__((cold, noinline)) static void fail_invalid(Thread *self, uint32_t number,
                                                         uint32_t threads) {
    Finding finding = {.kind = KIND_INVALID_BARRIER};
    finding_add(&finding, self->site,
                "%s asks for barrier %u with %u threads; a barrier's number is below 16 and "
                "its threads are whole warps",
                thread_name(self).text, number, threads);
    thread_fail(self, STATUS_LAUNCH_FAILURE, &finding);
}

void barrier_validate(Thread *self, uint32_t number, uint32_t threads) {
    if (number >= CUSIM_BARRIER_NUMBERS || threads % WARP_SIZE || threads > MAX_BLOCK_THREADS)
        fail_invalid(self, number, threads);
}

void barrier_enter_numbered(Thread *self, CusimBarrierOp op, int predicate, uint32_t number,
                            uint32_t threads) {
    Block *block = self->block;
    if (!(block->numbered_in_use >> number & 1))
        block->numbered[number] = (NumberedBarrier){.warps = threads / WARP_SIZE};
    block->numbered_in_use |= (uint64_t)1 << number;
    if (number == 0 && block->arrived)
        adopt_earlier_waiters(block);
    count_in(self, number, predicate != 0);
    if (op == CUSIM_BARRIER_ARRIVE)
        return;
    self->op = (uint8_t)op;
    self->mask = number;
    thread_suspend(self, THREAD_AT_NUMBERED_BARRIER);
}

int cusim_abi_numbered_barrier(const CusimSite *site, CusimBarrierOp op, int predicate,
                               uint32_t number, uint32_t threads) {
    Thread *self = thread_enter(site);
    Block *block = self->block;
    barrier_validate(self, number, threads);
    if (number == 0 && op != CUSIM_BARRIER_ARRIVE && !threads)
        return barrier_wait(self, NULL, op, predicate);
    // A warp arrives as one, so no lane may run on and arrive again before the others have.
    if (op == CUSIM_BARRIER_ARRIVE)
        converge(self, false);

    thread_lock(self);
    barrier_enter_numbered(self, op, predicate, number, threads);
    try_to_release(block, number);
    if (op == CUSIM_BARRIER_ARRIVE) {
        thread_unlock(self);
        return 0;
    }
    block_settle(self);
    runner_park(self);
    return (int)self->value;
}
