#include "check/state/timeline.h"

#include <pthread.h>
#include <stdlib.h>

typedef struct Queue {
    CheckedTask *first, **end;
} Queue;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static uint64_t next_serial = 1;
static TaskClock host;
// Tasks with work, by serial, from the oldest that the host has not waited for, or that has not
// ended.
static Queue unseen = {.end = &unseen.first}, unfinished = {.end = &unfinished.first};
static CheckedTask *current;
static uint64_t settled_below;

static bool task_clock_holds(const TaskClock *clock, Moment moment) {
    if (moment.serial < clock->floor)
        return true;
    for (size_t i = 0; i < clock->count; i++)
        if (clock->latest[i].timeline == moment.timeline)
            return clock->latest[i].serial >= moment.serial;
    return false;
}

static void task_clock_add(TaskClock *clock, Moment moment) {
    if (task_clock_holds(clock, moment))
        return;
    size_t at = 0;
    while (at < clock->count && clock->latest[at].timeline != moment.timeline)
        at++;
    if (at == clock->count)
        clock->latest =
            report_unless_allocated(realloc(clock->latest, ++clock->count * sizeof moment));
    clock->latest[at] = moment;
}

static void task_clock_raise_floor(TaskClock *clock, uint64_t floor) {
    if (floor <= clock->floor)
        return;
    clock->floor = floor;
    size_t kept = 0;
    for (size_t i = 0; i < clock->count; i++)
        if (clock->latest[i].serial >= floor)
            clock->latest[kept++] = clock->latest[i];
    clock->count = kept;
}

static void task_clock_join(TaskClock *clock, const TaskClock *other) {
    task_clock_raise_floor(clock, other->floor);
    for (size_t i = 0; i < other->count; i++)
        task_clock_add(clock, other->latest[i]);
}

CheckedTask *checked_task_share(CheckedTask *task) {
    task->references++;
    return task;
}

void timeline_drop(void *note) {
    CheckedTask *task = note;
    if (--task->references)
        return;
    free(task->clock.latest);
    free(task);
}

void timeline_create(void **note, uintptr_t timeline, bool has_work) {
    CheckedTask *task = report_unless_allocated(calloc(1, sizeof *task));
    task->has_work = has_work;
    task->references = 1;
    if (has_work)
        task->queued = backtrace_capture();
    pthread_mutex_lock(&lock);
    task->moment = (Moment){timeline, next_serial++};
    task_clock_join(&task->clock, &host);
    if (has_work) {
        task_clock_add(&task->clock, task->moment);
        *unseen.end = checked_task_share(task);
        unseen.end = &task->next_unseen;
        *unfinished.end = checked_task_share(task);
        unfinished.end = &task->next_unfinished;
    }
    pthread_mutex_unlock(&lock);
    *note = task;
}

void timeline_depend(void *note, void *earlier) {
    task_clock_join(&((CheckedTask *)note)->clock, &((CheckedTask *)earlier)->clock);
}

void timeline_see(void *note) {
    pthread_mutex_lock(&lock);
    task_clock_join(&host, &((CheckedTask *)note)->clock);
    while (unseen.first && task_clock_holds(&host, unseen.first->moment)) {
        CheckedTask *seen = unseen.first;
        unseen.first = seen->next_unseen;
        timeline_drop(seen);
    }
    if (!unseen.first)
        unseen.end = &unseen.first;
    task_clock_raise_floor(&host, unseen.first ? unseen.first->moment.serial : next_serial);
    pthread_mutex_unlock(&lock);
}

// A task's floor is the host's when it was queued, so the oldest unfinished one has the lowest.
void timeline_begin(void *note) {
    pthread_mutex_lock(&lock);
    current = note;
    settled_below = unfinished.first->clock.floor;
    pthread_mutex_unlock(&lock);
}

void timeline_end(void *note) {
    pthread_mutex_lock(&lock);
    ((CheckedTask *)note)->ended = true;
    while (unfinished.first && unfinished.first->ended) {
        CheckedTask *ended = unfinished.first;
        unfinished.first = ended->next_unfinished;
        timeline_drop(ended);
    }
    if (!unfinished.first)
        unfinished.end = &unfinished.first;
    pthread_mutex_unlock(&lock);
}

CheckedTask *timeline_current(void) {
    return current;
}

bool checked_task_precedes(const CheckedTask *earlier, const CheckedTask *later) {
    if (earlier->moment.serial == later->moment.serial)
        return earlier == later || vector_clock_time(later->known, checked_task_key(earlier));
    return task_clock_holds(&(later->root ?: later)->clock, (earlier->root ?: earlier)->moment);
}

bool checked_task_is_settled(const CheckedTask *task) {
    return task->moment.serial < settled_below;
}
