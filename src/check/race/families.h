// The order within a launch of the host's and all that it queues from the device.
//
// Each piece of such work is a CheckedTask, with one vector clock for all of the family that comes
// before it: whole pieces of work, and those accesses that the thread which queued it followed. To
// any other task the family is one.
#ifndef CUSIM_CHECK_RACE_FAMILIES_H
#define CUSIM_CHECK_RACE_FAMILIES_H

#include "check/state/state.h"

// The listener's functions.
void families_queue(void **note, void **parent_note, Thread *thread, void *before_in_stream);
void families_follow(void *note, void *earlier);
void families_end(void *note);

// Why an access in `earlier` may race with `later`, if that descends from it; or else null.
const char *families_explain(const CheckedTask *earlier, const CheckedTask *later);

#endif
