#include "sim/queue/handle.h"

#include "sim/report/report.h"

void *handle_issue(void **set, Span *object) {
    // Clear of the small numbers that CUDA gives to its special streams.
    static uintptr_t next = 0xc0da0000;
    next += 16;
    *object = (Span){next, next};
    report_unless_allocated(tsearch(object, set, span_compare));
    return handle_of(object);
}
