// Host code tells the checker of its accesses and of how its threads synchronise. host_events.c
// finds what to tell, and host_code.c keeps the telling out of an unchecked run's way.
#ifndef CUSIM_COMPILER_CHECKED_FORM_HOST_CODE_H
#define CUSIM_COMPILER_CHECKED_FORM_HOST_CODE_H

#include "compiler/ir/ir.h"

typedef struct HostWatch {
    Lowering lowering; // whose `device` is the host module
    Value hook;        // what is called with each event
    Map rows;          // for each library function, a List of its rows of host_calls.def
    Map shadows;       // the HostSymbol of each variable
    bool registers_memory, has_fences;
} HostWatch;

// Also makes every call of a library function that has rows a direct one, and no invoke.
void host_events_prepare(HostWatch *watch);
void host_events_finish(HostWatch *watch);

bool host_events_exist_in(HostWatch *watch, Value function);

// Adds the calls to the blocks from `first` to the function's end, where the function starts.
void host_events_add(HostWatch *watch, BasicBlock first);

#endif
