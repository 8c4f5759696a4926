// The runners' half of finding a deadlock among spinning threads; watchdog.c is the other.
//
// Polling unchanged memory for long proves nothing: a search that checks an "abort" flag does it.
// So during a probe each thread must show that it is going round in a circle, either by coming
// back to the very same stack and registers, or by making laps of a loop that the compiler has
// found to keep no state. A runner is stuck when all its threads have shown that or have not moved,
// and its shared memory is unchanged. Anything that looks like progress disturbs the probe.
//
// A probe has two rounds. In the second, each thread must still be in the circle that it showed in
// the first; otherwise threads that take turns to wait for each other would all seem stuck.
#ifndef CUSIM_SIM_KERNEL_PROBE_H
#define CUSIM_SIM_KERNEL_PROBE_H

#include "sim/kernel/thread.h"

// A probe's first round has an even number, and its second the next.
static inline bool probe_is_confirming(uint32_t probe) {
    return probe % 2 == 1;
}

// Whether probe_sample would take one.
bool probe_needs_sample(const Thread *self);

// Neither is called under thread_lock.
void probe_sample(Thread *self);
void probe_note_lap(Thread *self, uint32_t iteration, uint32_t laps);

static inline void probe_disturb(Launch *launch) {
    if (UNLIKELY(launch_attention(launch) & ATTENTION_PROBE))
        launch->disturbed = true;
}

// A thread that watches the clock may be about to give up waiting.
static inline void probe_note_clock(Launch *launch) {
    if (UNLIKELY(launch_attention(launch) & ATTENTION_PROBE) && !launch->watches_clock)
        launch->watches_clock = true;
}

#endif
