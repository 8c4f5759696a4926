// Whether all other work, past and future, is ordered with a launch. The screen keeps no record of
// who touched what, so it takes no other launch.
//
// The future is known once the host waits for the launch, since whatever it queues or touches after
// that comes after. So the launch is held back until then. Both checkers give the same findings and
// results, so it does not matter that the choice between them depends on timing.
#ifndef CUSIM_CHECK_SCREEN_SOLITUDE_H
#define CUSIM_CHECK_SCREEN_SOLITUDE_H

#include "check/state/timeline.h"

// The listener's functions.
void solitude_note_queued(void *note, const Command *command);
void solitude_note_awaited(void *note);

// For the current task. It waits for the host for no longer than `patience`, in nanoseconds.
// Returns a clause that follows "because", or null if the task is alone.
const char *solitude_await(uint64_t patience);

#endif
