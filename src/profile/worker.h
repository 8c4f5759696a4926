// What a worker knows while it takes part in a profiled launch.
#ifndef CUSIM_PROFILE_WORKER_H
#define CUSIM_PROFILE_WORKER_H

#include "abi/sheet_format.h"
#include "sim/kernel/async_copy.h"
#include "sim/kernel/thread.h"

// From `start` on, shared memory lies `distance` further here than on a GPU.
typedef struct Shift {
    int64_t start, distance;
} Shift;

// The launch's note.
typedef struct ProfiledLaunch {
    struct ProfiledForm *owner;
    const CountingForm *form;
    size_t shift_count; // 0 in most
    Shift shifts[];
} ProfiledLaunch;

extern THREAD_LOCAL char *cusim_profile_tallies;
extern THREAD_LOCAL const Launch *profiled_launch;

// ---- requests.c ----

// The request has the program's own addresses. It may have no lanes.
void requests_count(const Block *block, uint32_t warp, uint32_t offset, Request *request);
void requests_count_bulk_copy(const Thread *thread, const CopyRequest *copy);

// ---- lockstep.c ----

void lockstep_begin_block(Block *block, uint64_t number);
void lockstep_end_block(Block *block);
void lockstep_end_worker(void);

#endif
