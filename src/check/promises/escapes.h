// Pointers to local and shared memory that are left where others can load them. Those addresses
// are used again by later threads and blocks, so the address alone cannot tell whose is meant. It
// is no error to load or to copy such a pointer, but it is to follow it.
#ifndef CUSIM_CHECK_PROMISES_ESCAPES_H
#define CUSIM_CHECK_PROMISES_ESCAPES_H

#include "check/state/state.h"

extern bool escapes_exist;

// Whether any block has left a pointer to its shared memory in global memory.
bool escapes_outlive_blocks(void);

// These take the bytes that an access moves. The last two are needed only if `escapes_exist`.
void escapes_note_store(Thread *thread, const CusimAccess *access, const Object *object,
                        uintptr_t address, const char *bytes, size_t size);
void escapes_note_load(Thread *thread, uintptr_t address, const char *bytes, size_t size);

// Reports an access with this base if it follows another's pointer, and then says so.
bool escapes_refuse(const Thread *thread, const CusimAccess *access, uint64_t base, bool writes);

#endif
