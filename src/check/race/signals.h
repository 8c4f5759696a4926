// The flags and counters in global memory that each block has lately set and read. They order
// nothing without fences, but they show what a racing program meant.
#ifndef CUSIM_CHECK_RACE_SIGNALS_H
#define CUSIM_CHECK_RACE_SIGNALS_H

#include "check/state/state.h"

// For an atomic or volatile access that wrote, or whose result the thread goes on with.
void signals_note(const Thread *thread, CusimAccess *access, uintptr_t address, bool sets);

typedef struct Link {
    const CusimSite *set, *read; // null if there is none
    bool is_read_fenced;
} Link;

// A flag, other than the word of `byte`, that the record's block set after it and this one has
// read.
Link signals_find_link(const CheckedBlock *block, const Record *record, uintptr_t byte);

#endif
