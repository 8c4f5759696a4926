// The names that a program has for the queue's objects. A handle is a number that is never given
// out twice, so a stale one cannot name a new object. All of this needs the lock of task.h.
#ifndef CUSIM_SIM_QUEUE_HANDLE_H
#define CUSIM_SIM_QUEUE_HANDLE_H

#include "base/span.h"

// Each is greater than the last. `object` is the first member of what the handle names.
void *handle_issue(void **set, Span *object);

static inline void *handle_find(void *const *set, const void *handle) {
    return span_find(set, span_of(handle, 1));
}

static inline void handle_withdraw(void **set, const Span *object) {
    tdelete(object, set, span_compare);
}

static inline void *handle_of(const Span *object) {
    return (void *)object->first; // NOLINT(performance-no-int-to-ptr): it is never dereferenced
}

#endif
