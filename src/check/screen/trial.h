// The state of one run of a launch by the screen.
//
// Most accesses need no stamp: reads of an object that the launch never writes, and those of a
// shared variable in an interval that only reads it, or only updates it atomically. The screen
// assumes that at first. Where it proves wrong, it learns that, undoes the trial, and makes
// another.
#ifndef CUSIM_CHECK_SCREEN_TRIAL_H
#define CUSIM_CHECK_SCREEN_TRIAL_H

#include "check/screen/lanes.h"
#include "check/screen/shadow.h"
#include "check/screen/turns.h"

// How a worker sees an object.
typedef struct View {
    uintptr_t start;
    size_t size;
    uint64_t key, key_mask; // its start, with the tags that a base must have among those bits
    // Up to this moment, an access of this kind needs only to be in bounds.
    uint64_t free_until;
    uint32_t free_kind;
    unsigned shift;
    Extent touched[2]; // by reading and by writing
    Stamp *stamps;

    Shadow *shadow; // null for a shared variable
    bool may_write;

    // Of a shared variable.
    uint32_t number;
    bool stamps_always;
    uint64_t moment;  // of the latest access
    size_t undefined; // bytes

    struct View *next;
} View;

static inline bool holds_base(const View *view, uint64_t base) {
    return (base & view->key_mask) - view->key < view->size;
}

// The ids that a worker has for one kind of memory.
typedef struct IdRange {
    Ids ids;
    uint64_t moment; // at which the interval began
    uint32_t start, next;
    uint32_t synced; // the warps that have ended a spell since they last stamped
    uint32_t spells[MAX_BLOCK_THREADS / WARP_SIZE]; // each one's distance from the warp's first
} IdRange;

typedef struct Worker {
    CusimGangDesk *desk;
    const _Atomic uint32_t *attention; // the launch's
    bool is_alone;
    LaneLoops loops;
    uint32_t threads, stride; // the second lies between a thread's ids in two spells
    Turns *turns;             // null unless results depend on order
    IdRange global, shared;
    uint64_t laps, tiring_block;
    View *by_slot[CUSIM_GANG_WINDOWS];
    View *shared_views, *global_views;
    void *by_address; // the global ones
    struct Worker *next;
} Worker;

// ---- screen.c. These end the trial rather than fail. ----

Worker *trial_join(CusimGangDesk *desk);
View *trial_find_view(Worker *worker, uint64_t base, bool writes);
void trial_begin_writing(Worker *worker, View *view);

// Learn, and ask for another trial.
_Noreturn void trial_need_stamps(Worker *worker, View *shared);
_Noreturn void trial_need_granule(Worker *worker, View *view, unsigned shift);

#endif
