#include "check/state/timeline.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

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

// Where the timeline is listed, or would be.
static size_t task_clock_search(const TaskClock *clock, uintptr_t timeline) {
    size_t low = 0, high = clock->count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (clock->latest[middle].timeline < timeline)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static bool task_clock_holds(const TaskClock *clock, const CheckedTask *task) {
    for (; task; task = task->group) {
        Moment moment = task->moment;
        if (moment.serial < clock->floor)
            return true;
        size_t at = task_clock_search(clock, moment.timeline);
        if (at < clock->count && clock->latest[at].timeline == moment.timeline &&
            clock->latest[at].serial >= moment.serial)
            return true;
    }
    return false;
}

static void task_clock_add(TaskClock *clock, Moment moment) {
    if (moment.serial < clock->floor)
        return;
    size_t at = task_clock_search(clock, moment.timeline);
    if (at == clock->count || clock->latest[at].timeline != moment.timeline) {
        clock->latest =
            report_unless_allocated(realloc(clock->latest, (clock->count + 1) * sizeof moment));
        memmove(clock->latest + at + 1, clock->latest + at, (clock->count++ - at) * sizeof moment);
    } else if (clock->latest[at].serial >= moment.serial) {
        return;
    }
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

// Leaves out the tasks from `limit` on.
static void task_clock_join(TaskClock *clock, const TaskClock *other, uint64_t limit) {
    task_clock_raise_floor(clock, other->floor);
    for (size_t i = 0; i < other->count; i++)
        if (other->latest[i].serial < limit)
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
    if (task->group)
        timeline_drop(task->group);
    free(task->clock.latest);
    free(task);
}

// Without a group it follows what the host has seen. With one, its dependencies bring that.
static CheckedTask *create(uintptr_t timeline, CheckedTask *group, bool has_work) {
    CheckedTask *task = report_unless_allocated(calloc(1, sizeof *task));
    task->has_work = has_work;
    task->how = "launched";
    task->group = group ? checked_task_share(group) : NULL;
    task->references = 1;
    if (has_work && !group)
        task->queued = backtrace_capture();
    pthread_mutex_lock(&lock);
    task->moment = (Moment){timeline, next_serial++};
    if (!group)
        task_clock_join(&task->clock, &host, UINT64_MAX);
    if (has_work) {
        task_clock_add(&task->clock, task->moment);
        *unseen.end = checked_task_share(task);
        unseen.end = &task->next_unseen;
        *unfinished.end = checked_task_share(task);
        unfinished.end = &task->next_unfinished;
    }
    pthread_mutex_unlock(&lock);
    return task;
}

void timeline_create(void **note, uintptr_t timeline, bool has_work) {
    *note = create(timeline, NULL, has_work);
}

void timeline_note_origin(void **note) {
    Backtrace *origin = *note = report_unless_allocated(malloc(sizeof *origin));
    *origin = backtrace_capture();
}

void timeline_create_in_graph(void **note, const TaskPlace *place, void *group, bool has_work) {
    CheckedTask *task = *note = create(place->timeline, group, has_work);
    task->is_group = place->is_group;
    if (place->origin) {
        task->queued = *(const Backtrace *)place->origin;
        task->how = place->how;
    }
}

// A group's own moment stands for the tasks within it, which keeps later clocks short.
void timeline_depend(void *note, void *earlier) {
    CheckedTask *task = note;
    task_clock_join(&task->clock, &((CheckedTask *)earlier)->clock,
                    task->is_group ? task->moment.serial : UINT64_MAX);
    Moment before = ((CheckedTask *)earlier)->moment;
    pthread_mutex_lock(&lock);
    if (before.timeline == task->moment.timeline && !task_clock_holds(&host, earlier))
        task->previous = before.serial;
    pthread_mutex_unlock(&lock);
}

void timeline_see(void *note) {
    pthread_mutex_lock(&lock);
    task_clock_join(&host, &((CheckedTask *)note)->clock, UINT64_MAX);
    while (unseen.first && task_clock_holds(&host, unseen.first)) {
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
    return task_clock_holds(&(later->root ?: later)->clock, earlier->root ?: earlier);
}

static const CheckedTask *outermost(const CheckedTask *task) {
    task = task->root ?: task;
    return task->group ? outermost(task->group) : task;
}

bool checked_task_shares_graph(const CheckedTask *task, const CheckedTask *other) {
    return task->moment.serial != other->moment.serial && outermost(task) == outermost(other);
}

bool checked_task_is_settled(const CheckedTask *task) {
    return task->moment.serial < settled_below;
}

uint64_t timeline_next_serial(void) {
    pthread_mutex_lock(&lock);
    uint64_t serial = next_serial;
    pthread_mutex_unlock(&lock);
    return serial;
}
