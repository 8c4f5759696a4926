#include "sim/kernel/runner.h"

#include "base/hash.h"
#include "sim/device/listener.h"
#include "sim/kernel/block.h"
#include "sim/kernel/cluster.h"
#include "sim/kernel/probe.h"

#include <stdlib.h>

// SplitMix64.
uint32_t runner_random(Runner *runner, uint32_t bound) {
    uint64_t bits = runner->random_state += 0x9e3779b97f4a7c15u;
    bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9u;
    bits = (bits ^ bits >> 27) * 0x94d049bb133111ebu;
    return (uint32_t)(((bits ^ bits >> 31) >> 32) * bound >> 32);
}

// The first thread of each block, which often has a job of its own, and a quarter of the warps.
static bool is_starved(const Runner *runner, const Thread *thread) {
    const Block *block = thread->block;
    uint64_t warp = hash_word(hash_word(runner->starves, block->index.x),
                              (uint64_t)(thread->warp - block->warps));
    return thread == block->threads || warp % 4 == 0;
}

void runner_shuffle_next(Runner *runner) {
    enum { STARVING_DRAWS = 16 };
    uint32_t count = runner->ready_tail - runner->ready_head, pick = runner_random(runner, count);
    bool starves = runner->starves && !runner->fair_turns;
    runner->fair_turns -= runner->fair_turns > 0;
    for (int draw = 1;
         starves && draw < STARVING_DRAWS &&
         is_starved(runner, runner->ready[(runner->ready_head + pick) & runner->ready_mask]);
         draw++)
        pick = runner_random(runner, count);
    Thread **first = &runner->ready[runner->ready_head & runner->ready_mask];
    Thread **picked = &runner->ready[(runner->ready_head + pick) & runner->ready_mask];
    Thread *displaced = *first;
    *first = *picked;
    *picked = displaced;
}

static void mount_on(Carrier *carrier, Thread *thread) {
    carrier->thread = thread;
    thread->carrier = carrier;
}

static Carrier *take_carrier(Runner *runner) {
    const Engine *engine = runner->engine;
    if (engine->create_sharing && runner->own_stacks == runner->launch->most_own_stacks)
        return engine->create_sharing(runner);
    runner->own_stacks++;
    return engine_take_carrier(engine, runner->launch->stack_size);
}

void runner_mount(Runner *runner, Thread *thread) {
    Carrier *carrier = runner->idle_carriers;
    if (carrier)
        runner->idle_carriers = carrier->next_idle;
    else
        carrier = take_carrier(runner);
    mount_on(carrier, thread);
}

void runner_wake_later(Runner *runner, Carrier *carrier) {
    carrier->next_to_wake = NULL;
    *(runner->first_to_wake ? &runner->last_to_wake->next_to_wake : &runner->first_to_wake) =
        carrier;
    runner->last_to_wake = carrier;
}

void runner_unlock(Runner *runner) {
    const Engine *engine = runner->engine;
    Carrier *next = runner->first_to_wake;
    runner->first_to_wake = NULL;
    pthread_mutex_unlock(&runner->lock);
    while (next) {
        Carrier *carrier = next;
        next = carrier->next_to_wake;
        engine->wake(carrier);
    }
}

static void keep_idle(Runner *runner, Carrier *carrier) {
    carrier->next_idle = runner->idle_carriers;
    runner->idle_carriers = carrier;
}

static void grow_ring(Runner *runner, uint32_t threads) {
    if (runner->ready && threads <= runner->ready_mask + 1)
        return;
    uint32_t size = WARP_SIZE, count = 0;
    while (size < threads)
        size *= 2;
    Thread **ring = report_unless_allocated(malloc(size * sizeof(Thread *)));
    while (runner->ready_head != runner->ready_tail)
        ring[count++] = runner->ready[runner->ready_head++ & runner->ready_mask];
    free(runner->ready);
    runner->ready = ring;
    runner->ready_mask = size - 1;
    runner->ready_head = 0;
    runner->ready_tail = count;
}

// Clusters are reversed only within runs that the device can hold at once, so one that waits for an
// earlier one is still sure to see it start.
static uint64_t place_in_order(const Runner *runner, uint64_t number) {
    const Launch *launch = runner->launch;
    if (!runner->reverses_blocks)
        return number;
    uint64_t first = number - number % launch->capacity, end = first + launch->capacity;
    return first + ((end < launch->block_count ? end : launch->block_count) - 1 - number);
}

static void start_threads(Runner *runner, Block *block) {
    for (uint32_t rank = 0; rank < runner->launch->block_threads; rank++) {
        if (runner->free_running)
            runner_mount(runner, &block->threads[rank]);
        runner_enqueue(runner, &block->threads[rank]);
    }
}

// Admits a whole cluster. Blocks are handed out cluster by cluster.
static bool admit(Runner *runner) {
    Launch *launch = runner->launch;
    uint32_t count = launch->cluster_blocks;
    if (launch_attention(launch) & ATTENTION_FAILED)
        return false;
    uint64_t claimed = atomic_fetch_add_explicit(&launch->next_block, count, memory_order_relaxed);
    if (claimed >= launch->block_count)
        return false;

    Block *first = LIST_FIRST(&runner->spare);
    if (first)
        LIST_REMOVE(first, link);
    else
        first = block_take(runner);
    runner->resident_count += count;
    grow_ring(runner, runner->resident_count * launch->block_threads);
    probe_disturb(launch);
    for (uint32_t i = 0; i < count; i++) {
        uint64_t place = place_in_order(runner, claimed + i);
        Block *block = first->cluster[place % count];
        uint64_t number = cluster_block_number(launch, place / count, block->cluster_rank);
        block_start(block, number);
        ANNOUNCE(block_began, block, number);
        LIST_INSERT_HEAD(&runner->resident, block, link);
        start_threads(runner, block);
        if (UNLIKELY(launch->debugger))
            launch->debugger->block_began(block, number);
    }
    return true;
}

bool runner_admit_extra(Runner *runner) {
    Launch *launch = runner->launch;
    if ((launch->resident += launch->cluster_blocks) <= launch->capacity && admit(runner))
        return true;
    launch->resident -= launch->cluster_blocks;
    return false;
}

void runner_stop(Runner *runner) {
    runner->stopped = true;
    for (Block *block = LIST_FIRST(&runner->resident); block; block = LIST_NEXT(block, link)) {
        for (uint32_t rank = 0; rank < runner->launch->block_threads; rank++) {
            Thread *thread = &block->threads[rank];
            if (thread->state != THREAD_MOVING && thread->state != THREAD_EXITED) {
                thread->state = THREAD_CANCELLED;
                runner_enqueue(runner, thread);
            }
        }
    }
}

// A block stays resident until its whole cluster has exited.
static void retire_block(Runner *runner, Block *last) {
    Launch *launch = runner->launch;
    if (launch->cluster_blocks > 1)
        ANNOUNCE(block_exited, last);
    if (!block_end_cluster(last))
        return;
    FOR_EACH_IN_CLUSTER(block, last) {
        ANNOUNCE(block_ended, block);
        LIST_REMOVE(block, link);
    }
    LIST_INSERT_HEAD(&runner->spare, last->cluster[0], link);
    // The next cluster takes over this one's place on the device.
    runner->resident_count -= launch->cluster_blocks;
    if (runner->resident_count >= launch->usual_residents || !admit(runner))
        launch->resident -= launch->cluster_blocks;
}

// After the last thread has let go of the runner, it is gone, and so is `self`.
static void hand_over(Runner *runner, Carrier *carrier) {
    const Engine *engine = runner->engine;
    Carrier *home = runner->resident_count ? NULL : runner->home;
    carrier->inside_model = false;
    if (runner->free_running) {
        runner_unlock(runner);
        if (home)
            engine->wake(home);
        engine->park(carrier);
        return;
    }
    Thread *next = home ? NULL : runner_dequeue(runner);
    if (UNLIKELY(carrier->debug.is_seat)) {
        if (next && !next->carrier)
            runner_mount(runner, next);
        runner->launch->debugger->vacate_seat(carrier, next ? next->carrier : home);
        return;
    }
    if (next && !next->carrier) {
        mount_on(carrier, next);
        return;
    }
    keep_idle(runner, carrier);
    engine->transfer(carrier, next ? next->carrier : home);
}

void runner_retire(Thread *self) {
    Runner *runner = runner_of(self);
    Block *block = self->block;
    Carrier *carrier = self->carrier;
    thread_lock_even_if_stopped(self);
    if (runner->free_running)
        keep_idle(runner, carrier);
    runner->idleness = 0;
    probe_disturb(runner->launch);

    if (UNLIKELY(launch_attention(runner->launch) & ATTENTION_FAILED) && !runner->stopped) {
        self->state = THREAD_EXITED;
        runner_stop(runner);
    }
    block_remove_thread(self);
    if (!block->live)
        retire_block(runner, block);
    hand_over(runner, carrier);
}

static void run_until_empty(Runner *runner) {
    pthread_mutex_lock(&runner->lock);
    // A runner that comes late may find the device full.
    while (runner->resident_count < runner->launch->usual_residents && runner_admit_extra(runner)) {
    }
    bool empty = !runner->resident_count;
    runner_unlock(runner);
    if (empty)
        return;
    if (runner->free_running) {
        runner->engine->park(runner->home);
        return;
    }
    Thread *first = runner_dequeue(runner);
    if (!first->carrier)
        runner_mount(runner, first);
    runner->engine->transfer(runner->home, first->carrier);
    current_thread = NULL;
}

void runner_run(Launch *launch) {
    const Engine *engine = launch->engine;
    uint64_t seed = device_options()->seed;
    Runner runner = {
        .launch = launch,
        .engine = engine,
        .free_running = engine->wake && !launch->seeded,
        .shuffled = launch->seeded && seed,
        .reverses_blocks = launch->seeded && (seed & 2),
        .starves = launch->seeded && seed && seed % 3 == 0 ? seed : 0,
        .home = engine->home(),
        .random_state = hash_word(hash_word(0, seed), launch->serial),
        .lock = PTHREAD_MUTEX_INITIALIZER,
    };
    // A worker that was asked for may never come.
    launch->active_runners++;
    probe_disturb(launch);
    if (launch->debugger)
        launch->debugger->runner_began(&runner);
    run_until_empty(&runner);
    if (launch->debugger)
        launch->debugger->runner_ended(&runner);
    probe_disturb(launch);
    launch->active_runners--;

    engine_return_carriers(engine, runner.idle_carriers);
    block_return_all(&runner.spare);
    free(runner.ready);
    pthread_mutex_destroy(&runner.lock);
}
