// __restrict__: no byte that is written may be reached both through such a parameter and through
// another. That holds for a kernel's whole launch, and for one call of a device function. Accesses
// are followed only once two parameters are known to point into one object.
#ifndef CUSIM_CHECK_PROMISES_ALIASING_H
#define CUSIM_CHECK_PROMISES_ALIASING_H

#include "check/race/race.h"

// For an access with this base.
void aliasing_check(const Attempt *attempt, uint64_t base);

void aliasing_end_block(CheckedBlock *block);
void aliasing_end_launch(CheckedLaunch *launch);

#endif
