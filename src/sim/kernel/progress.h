// Forward progress. Operations that a thread could be waiting in (atomics, volatile accesses,
// fences, sleeps, clock reads) are polls. A thread yields when it has used up a slice of polls, or
// at once when a poll told it nothing new. A runner whose threads keep polling and never exit
// admits more blocks, in case they are waiting for one.
#ifndef CUSIM_SIM_KERNEL_PROGRESS_H
#define CUSIM_SIM_KERNEL_PROGRESS_H

#include "sim/kernel/model.h"

enum {
    // Longer than the run of repeated reads in any straight piece of code is likely to be.
    SPIN_STREAK = 8,
    // Long enough that a lock's holder seldom loses its turn while it holds the lock.
    SLICE_POLLS = 256,
    // Warps and runners measure waiting in polls, where a spinning thread's counts this many.
    SPIN_WEIGHT = 128,
};

// None of these is called under thread_lock, and each may yield.

// A poll that says nothing either way.
void progress_tick(Thread *self);

// A poll that changed something, at `address` if that is not null.
void progress_advance(Thread *self, const void *address);

// A poll that changed nothing. `outcome` is a hash of what it asked and saw.
void progress_observe(Thread *self, const volatile void *address, uint64_t outcome);

// A poll that is known to be part of a wait.
void progress_wait(Thread *self);

static inline bool progress_is_spinning(const Thread *self) {
    return self->carrier->polls.streak >= SPIN_STREAK;
}

// For a new thread.
static inline void progress_forget(PollHistory *polls) {
    polls->streak = polls->revisits = polls->slice_used = polls->count = 0;
    polls->lap_is_idle = false;
    polls->site = NULL;
    polls->changed = polls->mbarrier = NULL;
}

#endif
