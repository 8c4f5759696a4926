// The way in for host code; see abi/host_abi.h.
#ifndef CUSIM_CHECK_HOST_EVENTS_H
#define CUSIM_CHECK_HOST_EVENTS_H

#include "sim/memory/memory.h"

// Before the program's constructors.
void host_events_start(void);

// Accesses to it are passed on from now on, if the host and the device share it.
void host_events_watch(const Allocation *allocation);

#endif
