// The host's accesses to memory that the device can reach too.
//
// One races with the work that was queued before it and that its thread has not seen end, whether
// or not that has run yet. So unless the device is idle it is logged, and *judged* between tasks
// once all that work has run.
//
// Later work follows it, unless another thread queues that work or the access is a host function's.
// For those cases it is also *kept*, as a transfer.
#ifndef CUSIM_CHECK_RACE_HOST_ACCESSES_H
#define CUSIM_CHECK_RACE_HOST_ACCESSES_H

#include "check/state/object.h"

// `code` tells apart the instructions that make accesses.
void host_accesses_note(Span span, bool writes, const void *code);

// To free an allocation without waiting for the device races as a write of the whole would.
void host_accesses_note_free(void *base);

// The host has signalled, so the work that has yet to end may wait for that, and follow all that
// the host has done so far.
void host_accesses_publish(void);

// Whether the current task could race with the host by such an access to the object.
bool host_accesses_may_race(const Object *object, bool writes);

// Under the lock of task.h, while no task is running.
void host_accesses_settle(void);

#endif
