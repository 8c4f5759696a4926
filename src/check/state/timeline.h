// The order among tasks: what streams, events and the host's waits promise. A task follows what
// the thread that queues it has seen; host_threads.h says how threads pass that on.
#ifndef CUSIM_CHECK_STATE_TIMELINE_H
#define CUSIM_CHECK_STATE_TIMELINE_H

#include "check/report/backtrace.h"
#include "check/state/task_clock.h"
#include "check/state/vector_clock.h"
#include "sim/queue/task.h"

#include <stddef.h>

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
    bool is_stamp;      // see timeline_own_stamp
    bool returns_early; // the call that ran it does not say that it has ended
    _Atomic unsigned references;
    CheckedTask *next_unfinished;
    uint64_t common_floor; // of all the host's threads, when it was made

    // See race/families.h. Work that a kernel queued has its root's serial, and no clock.
    CheckedTask *root, *parent;
    uint64_t number;
    VectorClock *known;
};

// What threads have left for others, as at a mutex. A zeroed one is empty.
typedef struct Handover {
    TaskClock clock;
    _Atomic uint64_t floor, ceiling; // the clock's, for a look without the lock
} Handover;

// Now, on one thread. It starts zeroed.
typedef struct OwnMoment {
    CheckedTask *task; // without work; null if the thread has seen all that there is
    uint64_t tasks_queued, lessons;
} OwnMoment;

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

// After timeline_begin. Until the task ends, the calling thread has seen what that follows.
void timeline_begin_host_function(void);

// For the host's threads. They count as one unless the first, before any task, says otherwise.
void timeline_tell_threads_apart(void);
void timeline_count_threads_as_one(void);
bool timeline_tells_threads_apart(void);
void timeline_count_threads(int change); // besides the first, from before they start
bool timeline_has_other_threads(void);   // that are told apart
bool timeline_knows_own_thread(void);
bool timeline_enter_thread(void); // true the first time
void timeline_leave_thread(void);
void timeline_release(Handover *handover);
void timeline_acquire(const Handover *handover);
// The thread has read a flag, which any task that has begun may have set.
void timeline_see_all_begun(void);
// Whether every thread has seen all work, and will be heard from before another queues more.
bool timeline_is_quiet(void);
void timeline_update_moment(OwnMoment *moment);
// Stands for the thread's accesses since it last let others know of them. Its own later work
// follows that, and others' does once they have heard from it.
CheckedTask *timeline_own_stamp(void);
CheckedTask *timeline_own_host_function(void); // null outside one
uint64_t timeline_oldest_unfinished(void);     // its serial, or UINT64_MAX
bool timeline_is_locked_here(void);

// The rest are for the task whose turn it is.

CheckedTask *timeline_current(void);
CheckedTask *checked_task_share(CheckedTask *task);
bool checked_task_precedes(const CheckedTask *earlier, const CheckedTask *later);

// The launch of a graph or of a parent kernel that it is part of, or else itself.
const CheckedTask *checked_task_outermost(const CheckedTask *task);

// Whether two tasks belong to one launch of a graph.
bool checked_task_shares_graph(const CheckedTask *task, const CheckedTask *other);

// Whether it precedes every task that has yet to end or to be queued, and so can be forgotten.
bool checked_task_is_settled(const CheckedTask *task);

#endif
