// The scheduler.
//
// Runners claim blocks in order, as a GPU starts them, so a block may wait for an earlier one. A
// runner usually holds one block, or one cluster. It admits more when its threads only spin
// (progress.c), up to what the simulated device could hold.
//
// In a free-running launch every thread has a pthread of its own from the start, and the system
// schedules them. Otherwise threads take turns: one runs until it waits, yields or exits, and
// then hands over to the next in the ready ring. A thread that exits lends its carrier to one that
// has not started, so a kernel that never waits needs one stack and no switches. The ring is
// first in, first out, except that a non-zero seed draws from it at random. Some seeds also
// reverse the order of blocks or starve chosen threads. A seeded launch has one
// runner and consults no real clock, so its order depends on the seed alone, on any engine.
#ifndef CUSIM_SIM_KERNEL_RUNNER_H
#define CUSIM_SIM_KERNEL_RUNNER_H

#include "sim/kernel/engine.h"
#include "sim/kernel/thread.h"

// An Engine's `run`.
void runner_run(Launch *launch);

// Ends the calling thread, and returns once its carrier has been given another, or none for good.
void runner_retire(Thread *self);

// The rest are called under thread_lock.

// Admits one more cluster, if there is one and the device has room.
bool runner_admit_extra(Runner *runner);

// After the launch has failed: cancels every thread that waits.
void runner_stop(Runner *runner);

uint32_t runner_random(Runner *runner, uint32_t bound);
void runner_shuffle_next(Runner *runner);
void runner_mount(Runner *runner, Thread *thread);
void runner_wake_later(Runner *runner, Carrier *carrier);

static inline void runner_enqueue(Runner *runner, Thread *thread) {
    if (runner->free_running)
        runner_wake_later(runner, thread->carrier);
    else
        runner->ready[runner->ready_tail++ & runner->ready_mask] = thread;
}

static inline void thread_resume(Thread *thread) {
    thread->state = THREAD_MOVING;
    thread->warp->moving |= thread->lane_bit;
    thread->block->moving++;
    runner_enqueue(runner_of(thread), thread);
}

static inline Thread *runner_dequeue(Runner *runner) {
    if (UNLIKELY(runner->ready_head == runner->ready_tail))
        report_fatal(EXIT_CUSIM_BUG, "blocks are resident, but no thread is ready");
    if (UNLIKELY(runner->shuffled))
        runner_shuffle_next(runner);
    return runner->ready[runner->ready_head++ & runner->ready_mask];
}

// Each thread has a stack page of its own, and a large block has more than the TLB and the nearest
// cache can hold. So fetch ahead: first a carrier, and once that has come, its stack. Unless this
// is inlined early, gcc takes it for a function with no effect and drops the call.
__attribute__((always_inline)) static inline void runner_prefetch(const Runner *runner) {
    enum { STACK_LEAD = 3, CARRIER_LEAD = 6, FEWEST_READY = 2 * CARRIER_LEAD, LINE = 64 };
    if (runner->ready_tail - runner->ready_head < FEWEST_READY)
        return;
    __builtin_prefetch(
        runner->ready[(runner->ready_head + CARRIER_LEAD) & runner->ready_mask]->carrier);
    const Carrier *soon =
        runner->ready[(runner->ready_head + STACK_LEAD) & runner->ready_mask]->carrier;
    if (soon && soon->parked_at) {
        __builtin_prefetch(soon->parked_at);
        __builtin_prefetch(soon->parked_at - LINE);
        __builtin_prefetch(soon->parked_at - 2 * (ptrdiff_t)LINE);
    }
}

// Unlocks, and returns when `self` has been resumed or enqueued and its turn has come.
static inline void runner_park(Thread *self) {
    Runner *runner = runner_of(self);
    if (runner->free_running) {
        thread_unlock(self);
        runner->engine->park(self->carrier);
    } else {
        Thread *next = runner_dequeue(runner);
        if (UNLIKELY(!next->carrier))
            runner_mount(runner, next);
        self->carrier->inside_model = false;
        if (next != self) {
            self->carrier->parked_at = __builtin_frame_address(0);
            runner_prefetch(runner);
            runner->engine->transfer(self->carrier, next->carrier);
            thread_bind(self);
        }
    }
    if (UNLIKELY(self->state == THREAD_CANCELLED))
        thread_escape(self);
}

#endif
