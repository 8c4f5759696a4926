// Contexts. One owns the memory and the modules that were made while it was current. Those of a
// device share its queue, settings, peers and fault, and the end of the last one resets it.
#ifndef CUSIM_DRIVER_CONTEXT_H
#define CUSIM_DRIVER_CONTEXT_H

#include "driver/call.h"

// Whether it may be used. Null stands for the current one.
Outcome context_check(CUcontext context);

// Null for NO_CONTEXT.
CUcontext context_handle(ContextId id);

#endif
