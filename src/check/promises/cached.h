// __ldg and ld.global.nc promise that the launch never writes what they read. It is an error to
// read so what it has written, since the cache may hold the old value. The other order gets a
// warning.
#ifndef CUSIM_CHECK_PROMISES_CACHED_H
#define CUSIM_CHECK_PROMISES_CACHED_H

#include "check/race/race.h"

// For such a load, and for a write to an object that has had one. Both come before race_check,
// which reports the accesses that nothing orders.
void cached_check(const Attempt *attempt);

#endif
