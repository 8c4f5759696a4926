// Copies, fills and libraries' work: what they define, and what they race with.
#ifndef CUSIM_CHECK_RACE_TRANSFERS_H
#define CUSIM_CHECK_RACE_TRANSFERS_H

#include "check/race/race.h"

// One row of the current task. `from` is null for a fill.
void transfers_note(void *to, const void *from, uint32_t pattern, size_t size);

// One run of what a library's call reads or writes.
void transfers_note_operand(const char *call, Object *object, uintptr_t start, size_t size,
                            bool writes);

// The range of an object within which a launch that passed the screen read, or wrote. All earlier
// work is ordered before it.
void transfers_note_screened(Object *object, uintptr_t start, size_t size, bool writes);

// An allocation or a free in stream order races as a write of the whole would.
void transfers_note_allocation(void *base);
void transfers_note_release(void *base);

// For a kernel's access to an object that has transfers which are not settled.
void transfers_check_access(const Attempt *attempt);

// Whether any of them is unordered with the task.
bool transfers_may_race(const Object *object, const CheckedTask *task);

// Whether it is known already that such an access races with none.
static inline bool transfers_are_clear(const Object *object, const CheckedLaunch *launch,
                                       uintptr_t address, size_t size, bool writes) {
    const Clearing *clearing = &object->clearings[writes];
    return !object->transfer_count ||
           (clearing->launch == launch->first_id && clearing->span.first <= address &&
            address + size - 1 <= clearing->span.last);
}

#endif
