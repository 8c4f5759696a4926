// A block's shared memory is there for its cluster only from its start until its last thread exits.
// An access by another block must come after a cluster barrier, and before that exit in every
// schedule, not only in this one.
#ifndef CUSIM_CHECK_RACE_ABSENT_BLOCKS_H
#define CUSIM_CHECK_RACE_ABSENT_BLOCKS_H

#include "check/race/race.h"

// For an access to another block's shared memory. False if that has exited, which is reported.
bool absent_admit(const Thread *thread, const CusimAccess *access, const Object *object,
                  uintptr_t address);

// For a side of a copy between blocks, of which one has exited before a wait saw it complete.
void absent_report_copy(const Attempt *side);

void absent_note_exit(Block *block);

#endif
