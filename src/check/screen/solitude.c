#include "check/screen/solitude.h"

#include "base/clock.h"
#include "sim/host/launch.h"

#include <pthread.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t changed = PTHREAD_COND_INITIALIZER;
// The latest task to be queued, and the latest that the next one did not wholly follow. Tasks that
// are not settled form one chain if the second is settled.
static CheckedTask *latest, *stray;
static CheckedTask *awaited;
static uint64_t vouched_through; // by a wait for no task in particular
static bool host_is_busy;        // it has let a launch wait in vain, and has not waited since
static pthread_t first_thread;
static uintptr_t first_timeline;
static bool has_several_threads, has_several_timelines;

static void hold(CheckedTask **place, CheckedTask *task) {
    checked_task_share(task);
    if (*place)
        timeline_drop(*place);
    *place = task;
}

void solitude_note_queued(void *note, const Command *command) {
    CheckedTask *task = note;
    pthread_mutex_lock(&lock);
    if (!latest) {
        first_thread = pthread_self();
        first_timeline = task->moment.timeline;
    }
    // A worker queues the body of a graph's conditional node.
    has_several_threads |= !task->group && !pthread_equal(first_thread, pthread_self());
    has_several_timelines |= task->moment.timeline != first_timeline;
    if (latest && (!checked_task_precedes(latest, task) || launch_is_dependent(command)) &&
        (!stray || stray->moment.serial < latest->moment.serial)) {
        hold(&stray, latest);
        pthread_cond_signal(&changed);
    }
    hold(&latest, task);
    pthread_mutex_unlock(&lock);
}

void solitude_note_awaited(void *note) {
    pthread_mutex_lock(&lock);
    if (note)
        hold(&awaited, note);
    else if (latest)
        vouched_through = latest->moment.serial;
    host_is_busy = false;
    pthread_cond_signal(&changed);
    pthread_mutex_unlock(&lock);
}

// One thread's wait says nothing of what another may queue in another stream, even one that has
// queued nothing so far.
static bool has_company(void) {
    return (stray && !checked_task_is_settled(stray)) || timeline_has_other_threads() ||
           (has_several_threads && has_several_timelines);
}

static bool is_awaited(const CheckedTask *task) {
    return task->moment.serial <= vouched_through ||
           (awaited && checked_task_precedes(task, awaited));
}

const char *solitude_await(uint64_t patience) {
    const CheckedTask *task = timeline_current();
    struct timespec deadline = clock_deadline(patience);
    pthread_mutex_lock(&lock);
    while (!has_company() && !is_awaited(task) && !host_is_busy)
        host_is_busy = pthread_cond_timedwait(&changed, &lock, &deadline) != 0;
    const char *obstacle = has_company()      ? "other work may run beside it"
                           : is_awaited(task) ? NULL
                                              : "the host does not wait for it";
    pthread_mutex_unlock(&lock);
    return obstacle;
}
