// The calls between two launches. They are matched by function and not by position, because host
// compilers evaluate arguments in different orders, and because inline functions in cusim's headers
// and NVIDIA's ask the device different questions.
#ifndef CUSIM_DIFF_STRETCH_H
#define CUSIM_DIFF_STRETCH_H

#include "trace.h"

typedef struct StretchCall {
    Event event;
    const Event *partner;
    bool is_optional; // so it needs no partner
} StretchCall;

typedef struct Stretch {
    StretchCall *calls;
    size_t count, capacity;
    Words names; // which the events point to
} Stretch;

// Replaces its calls with the trace's next, which leaves that at a launch, the end or a break.
// `as_in_c` is for nvcc's build of kernels in C, which makes calls that a C build does not.
void stretch_read(Stretch *stretch, Trace *trace, bool as_in_c);
void stretch_release(Stretch *stretch);

void stretches_match(Stretch *own, Stretch *reference);

// The first that needs a partner and has none, or null.
const Event *stretch_first_stray(const Stretch *stretch);

#endif
