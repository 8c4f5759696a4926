// Undefined values in global memory, where no kernel is at work: copies take them along, and the
// host and libraries must not be given them.
#ifndef CUSIM_CHECK_VALIDITY_RESULTS_H
#define CUSIM_CHECK_VALIDITY_RESULTS_H

#include "check/state/object.h"

// After transfers_note, which has moved the taints.
void results_follow_copy(void *to, const void *from, size_t size);

// The current task uses this byte, as `deed` says. False if no kernel's load is to blame.
bool results_report_use(const Object *object, uintptr_t address, const char *deed);

#endif
