// The two steps of judging an access, for those that are not made a word at a time.
#ifndef CUSIM_CHECK_ACCESS_H
#define CUSIM_CHECK_ACCESS_H

#include "check/race/race.h"

// Null if the access must not be made.
Object *access_admit(Thread *self, CusimAccess *access, uint64_t base, void *address, size_t size,
                     bool writes);
void access_watch(const Attempt *attempt);

#endif
