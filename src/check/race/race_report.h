// The findings for two accesses that conflict.
#ifndef CUSIM_CHECK_RACE_RACE_REPORT_H
#define CUSIM_CHECK_RACE_RACE_REPORT_H

#include "check/race/places.h"
#include "check/race/race.h"
#include "sim/kernel/async_copy.h"

typedef enum Conflict {
    CONFLICT_NONE,
    CONFLICT_RACE,
    CONFLICT_SCOPE,        // atomics whose scope does not cover both threads
    CONFLICT_UNFENCED,     // a warning: the writer of a flag fenced, and its reader did not
    CONFLICT_LOCKSTEP,     // a warning: lanes exchange data through volatile
    CONFLICT_SHARED_PROXY, // a bulk copy follows a write, but with no proxy fence
    CONFLICT_GLOBAL_PROXY, // a warning: the same in global memory, where libcu++ has none
    CONFLICT_MAP_PROXY, // a tensor copy follows a write to its map, with no fence to acquire that
    CONFLICT_CACHED,    // a load through the read-only cache follows a write in its launch
    CONFLICT_AFTER_CACHED, // a warning: the other way round
} Conflict;

// `rank` made the earlier access, and `byte` is the first that both touch.
void race_report(const Attempt *attempt, Conflict conflict, const Record *record, uint32_t rank,
                 uintptr_t byte);

// The same when the other is a side of a copy that no wait has covered.
void race_report_copy_in_flight(const Attempt *attempt, const Attempt *side, CopyNeed need,
                                uintptr_t byte);

// "read", "atomic write"; and "read", "written atomically".
const char *touch_noun(Touch touch);
const char *touch_participle(Touch touch);

#endif
