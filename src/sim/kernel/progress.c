#include "sim/kernel/progress.h"

#include "base/clock.h"
#include "base/hash.h"
#include "sim/device/listener.h"
#include "sim/kernel/async_copy.h"
#include "sim/kernel/converge.h"
#include "sim/kernel/probe.h"
#include "sim/kernel/runner.h"
#include "sim/queue/task.h"

#include <sched.h>

enum {
    SHUFFLED_SLICE_POLLS = 8,
    // A runner is stalled once its threads have spun about this many times each, none exiting.
    STALL_ROUNDS = 8,
    LONGEST_SLEEP_NANOSECONDS = 1000000, // a GPU's limit
    SEEDED_CLOCK_STEP = 1000,
};

// Thousands of pthreads that spin at once would starve the one that can move, and the rest of the
// machine. So they queue, and a baton wakes them one after another. Each passes it on before it
// polls again, since it may never come back. Called under thread_lock, and unlocks.
static void await_baton(Thread *self) {
    enum { POLLS_PER_PAUSE = 16 };
    Runner *runner = runner_of(self);
    if (runner->baton_is_out) {
        runner->ready[runner->ready_tail++ & runner->ready_mask] = self;
        thread_unlock(self);
        runner->engine->park(self->carrier);
    } else if (self->carrier->polls.streak % POLLS_PER_PAUSE == 0) {
        runner->baton_is_out = true;
        thread_unlock(self);
        sched_yield();
    } else {
        thread_unlock(self);
        return;
    }
    thread_lock_even_if_stopped(self);
    runner->baton_is_out = runner->ready_head != runner->ready_tail;
    Carrier *next = runner->baton_is_out ? runner_dequeue(runner)->carrier : NULL;
    thread_unlock(self);
    if (next)
        runner->engine->wake(next);
}

// More at a time as the wait goes on, so that it does not take as many stalls as there are blocks.
static bool admit_more(Runner *runner) {
    uint32_t wanted = 1 + runner->resident_count / 2, admitted = 0;
    while (admitted < wanted && runner_admit_extra(runner))
        admitted++;
    return admitted > 0;
}

static bool has_idled_long(const Runner *runner) {
    return runner->idleness >= ((uint64_t)runner->pollers + WARP_SIZE) * STALL_ROUNDS * SPIN_WEIGHT;
}

static bool is_stalled(Runner *runner, uint32_t weight) {
    runner->idleness += weight;
    if (!has_idled_long(runner))
        return false;
    runner->pollers = 0;
    for (const Block *block = LIST_FIRST(&runner->resident); block; block = LIST_NEXT(block, link))
        runner->pollers += block->moving;
    if (!has_idled_long(runner))
        return false;
    runner->idleness = 0;
    return true;
}

// The threads may be polling for what a copy brings.
static void note_stall(Runner *runner) {
    for (Block *block = LIST_FIRST(&runner->resident); block; block = LIST_NEXT(block, link))
        async_copy_land_all(block);
    async_copy_land_left(runner->launch);
    runner->launch->stalled = true;
}

static bool is_lingering(const Thread *self) {
    return self->carrier->polls.revisits >= SPIN_STREAK;
}

static void yield(Thread *self) {
    Runner *runner = runner_of(self);
    PollHistory *polls = &self->carrier->polls;
    bool spinning = progress_is_spinning(self), lingering = is_lingering(self);
    uint32_t used = polls->slice_used;
    polls->slice_used = 0;
    polls->lap_is_idle = false;
    if (runner->engine->runs_gangs)
        return;

    thread_lock(self);
    converge_note_yield(self, used + (lingering ? SPIN_WEIGHT : 0), lingering);
    bool stalled = is_stalled(runner, used + (spinning ? SPIN_WEIGHT : 0)) && !admit_more(runner);
    bool waits_for_others = stalled && spinning;
    if (stalled)
        note_stall(runner);
    if (waits_for_others && lingering)
        runner->launch->spun = true;

    if (runner->free_running) {
        if (polls->streak)
            await_baton(self);
        else
            thread_unlock(self);
        return;
    }
    // It may be waiting for a thread that the seed starves.
    if (spinning || stalled)
        runner->fair_turns = STALL_ROUNDS * (runner->ready_tail - runner->ready_head + 1);
    if (stalled && runner->launch->seeded) {
        task_share_turn();
        device_show_to_debugger(runner->launch->device);
    }
    if (waits_for_others)
        sched_yield();
    runner_enqueue(runner, self);
    runner_park(self);
}

void progress_tick(Thread *self) {
    Runner *runner = runner_of(self);
    if (++self->carrier->polls.slice_used >= SLICE_POLLS ||
        (runner->shuffled && runner_random(runner, SHUFFLED_SLICE_POLLS) == 0))
        yield(self);
}

void progress_advance(Thread *self, const void *address) {
    PollHistory *polls = &self->carrier->polls;
    polls->changed = address;
    polls->streak = polls->revisits = 0;
    polls->lap_is_idle = false;
    probe_disturb(launch_of(self));
    progress_tick(self);
}

static void spin(Thread *self) {
    PollHistory *polls = &self->carrier->polls;
    polls->streak += polls->streak < UINT32_MAX;
    polls->revisits += polls->revisits < UINT32_MAX;
    polls->slice_used++;
    yield(self);
}

void progress_wait(Thread *self) {
    PollHistory *polls = &self->carrier->polls;
    if (!polls->site)
        polls->site = self->site;
    spin(self);
}

void progress_observe(Thread *self, const volatile void *address, uint64_t outcome) {
    PollHistory *polls = &self->carrier->polls;
    bool same_place = polls->site == self->site && polls->address == address;
    polls->site = self->site;
    polls->address = address;
    uint64_t signature = hash_word(hash_word(outcome, (uintptr_t)address), (uintptr_t)self->site);
    for (uint32_t i = 0; i < polls->count && i < POLL_HISTORY; i++) {
        if (polls->signatures[i] == signature) {
            spin(self);
            return;
        }
    }
    polls->signatures[polls->count++ % POLL_HISTORY] = signature;
    polls->streak = 0;
    polls->lap_is_idle = false;
    if (!same_place)
        polls->revisits = 0;
    // A test of an mbarrier that fails is all but sure to be made again.
    if (address == polls->mbarrier)
        yield(self);
    else
        progress_tick(self);
}

void cusim_abi_wait_loop(const CusimSite *site, uint32_t iteration, uint32_t laps) {
    if (iteration < SPIN_STREAK)
        return;
    Thread *self = thread_enter(site);
    probe_note_lap(self, iteration, laps);
    if (self->carrier->polls.lap_is_idle)
        progress_wait(self);
    self->carrier->polls.lap_is_idle = true;
}

// Reading here, outside any lock, also makes a bad address fault in the caller's name.
static uint64_t peek(const volatile void *address, uint64_t size) {
    enum { LONGEST_FLAG = 16 };
    return hash_bytes(0, address, size < LONGEST_FLAG ? size : LONGEST_FLAG);
}

// Yielding comes first, so that the access directly follows the release of its lanes.
void cusim_abi_volatile_load(const CusimSite *site, const volatile void *address, uint64_t size) {
    Thread *self = thread_enter(site);
    progress_observe(self, address, peek(address, size));
    converge(self, is_lingering(self));
}

void cusim_abi_volatile_store(const CusimSite *site, const volatile void *address, uint64_t size) {
    (void)address;
    (void)size;
    Thread *self = thread_enter(site);
    self->carrier->polls.revisits = 0;
    progress_tick(self);
    converge(self, false);
}

void cusim_abi_fence(const CusimSite *site, CusimScope scope) {
    Thread *self = thread_enter(site);
    // Threads that take turns already see each other's accesses in order.
    if (scope != CUSIM_SCOPE_BLOCK || runner_of(self)->free_running)
        __sync_synchronize();
    ANNOUNCE(fenced, self, scope);
    progress_tick(self);
}

// Not inlined, so that the times stay out of the frames that a probe compares.
__attribute__((noinline)) static void let_time_pass(Thread *self, uint64_t nanoseconds) {
    if (launch_of(self)->seeded) {
        runner_of(self)->virtual_clock += nanoseconds;
    } else if (runner_of(self)->free_running) {
        clock_sleep(nanoseconds);
    } else {
        for (uint64_t end = clock_now() + nanoseconds; clock_now() < end;)
            yield(self);
    }
}

void cusim_abi_sleep(const CusimSite *site, uint32_t nanoseconds) {
    Thread *self = thread_enter(site);
    let_time_pass(self, nanoseconds < LONGEST_SLEEP_NANOSECONDS ? nanoseconds
                                                                : LONGEST_SLEEP_NANOSECONDS);
    self->carrier->polls.slice_used++;
    yield(self);
}

uint64_t cusim_abi_clock(const CusimSite *site) {
    Thread *self = thread_enter(site);
    // A thread that watches the clock may be about to give up waiting.
    probe_note_clock(launch_of(self));
    progress_tick(self);
    Runner *runner = runner_of(self);
    return runner->launch->seeded ? runner->virtual_clock += SEEDED_CLOCK_STEP : clock_now();
}
