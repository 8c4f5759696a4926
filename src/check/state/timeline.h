// The order among tasks: what streams, events and the host's waits promise. The host's threads
// count as one, since the checker cannot see how they synchronise with each other.
#ifndef CUSIM_CHECK_STATE_TIMELINE_H
#define CUSIM_CHECK_STATE_TIMELINE_H

#include "check/report/backtrace.h"
#include "check/state/vector_clock.h"
#include "sim/queue/task.h"

#include <stddef.h>

typedef struct Moment {
    uintptr_t timeline;
    uint64_t serial;
} Moment;

// The tasks that come before something: all below `floor`, and on each timeline listed, all up to
// that serial.
typedef struct TaskClock {
    uint64_t floor;
    size_t count;
    Moment *latest; // in the order of their timelines
} TaskClock;

typedef struct CheckedTask CheckedTask;

// A task. Its clock includes itself, and is fixed once it begins.
struct CheckedTask {
    Moment moment;
    TaskClock clock;
    // The serial of the task just before it on its timeline, unless the host saw that end.
    uint64_t previous;
    Backtrace queued;   // or where its node was made
    const char *how;    // "launched", "captured" and so on
    CheckedTask *group; // what follows that follows this too; see TaskPlace
    bool has_work, is_group, ended;
    _Atomic unsigned references;
    CheckedTask *next_unseen, *next_unfinished;

    // See race/families.h. Work that a kernel queued has its root's serial, and no clock.
    CheckedTask *root, *parent;
    uint64_t number;
    VectorClock *known;
};

// In the `known` of its family.
static inline uint64_t checked_task_key(const CheckedTask *task) {
    return (uint64_t)1 << 63 | task->number;
}

// The listener's functions for tasks.
void timeline_create(void **note, uintptr_t timeline, bool has_work);
void timeline_note_origin(void **note);
void timeline_create_in_graph(void **note, const TaskPlace *place, void *group, bool has_work);
void timeline_depend(void *note, void *earlier);
void timeline_begin(void *note);
void timeline_end(void *note);
void timeline_see(void *note);
void timeline_drop(void *note);

// Of the next task to be queued.
uint64_t timeline_next_serial(void);

// The rest are for the task whose turn it is.

CheckedTask *timeline_current(void);
CheckedTask *checked_task_share(CheckedTask *task);
bool checked_task_precedes(const CheckedTask *earlier, const CheckedTask *later);

// Whether two tasks belong to one launch of a graph.
bool checked_task_shares_graph(const CheckedTask *task, const CheckedTask *other);

// Whether it precedes every task that has yet to end or to be queued, and so can be forgotten.
bool checked_task_is_settled(const CheckedTask *task);

#endif
