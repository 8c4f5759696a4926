// What the screen can tell of check/promises. It has a view of an object for each set of tags, and
// doubts a promise unless the ranges that those views touched lie apart.
#ifndef CUSIM_CHECK_SCREEN_PROMISES_H
#define CUSIM_CHECK_SCREEN_PROMISES_H

#include "check/screen/trial.h"

// Whether a base with these tags may lead to this allocation or variable.
bool promises_allow(const Object *object, uint64_t tags);

// These two are for when the trial's workers have ended. Of a pointer that is left in global
// memory, the one-thread checker must learn whose it is; see promises/escapes.h.
bool promises_are_kept(const Worker *workers);
bool promises_leave_shared_pointer(const Launch *launch, const Worker *workers,
                                   const Shadow *shadows);

#endif
