#include "check/state/task_clock.h"

#include "sim/report/report.h"

#include <stdlib.h>
#include <string.h>

// Where the timeline is listed, or would be.
static size_t search(const TaskClock *clock, uintptr_t timeline) {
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

bool task_clock_has(const TaskClock *clock, Moment moment) {
    if (moment.serial < clock->floor)
        return true;
    size_t at = search(clock, moment.timeline);
    return at < clock->count && clock->latest[at].timeline == moment.timeline &&
           clock->latest[at].serial >= moment.serial;
}

uint64_t task_clock_ceiling(const TaskClock *clock) {
    uint64_t ceiling = clock->floor;
    for (size_t i = 0; i < clock->count; i++)
        ceiling = clock->latest[i].serial < ceiling ? ceiling : clock->latest[i].serial + 1;
    return ceiling;
}

void task_clock_add(TaskClock *clock, Moment moment) {
    if (moment.serial < clock->floor)
        return;
    size_t at = search(clock, moment.timeline);
    if (at == clock->count || clock->latest[at].timeline != moment.timeline) {
        clock->latest =
            report_unless_allocated(realloc(clock->latest, (clock->count + 1) * sizeof moment));
        memmove(clock->latest + at + 1, clock->latest + at, (clock->count++ - at) * sizeof moment);
    } else if (clock->latest[at].serial >= moment.serial) {
        return;
    }
    clock->latest[at] = moment;
}

void task_clock_raise_floor(TaskClock *clock, uint64_t floor) {
    if (floor <= clock->floor)
        return;
    clock->floor = floor;
    size_t kept = 0;
    for (size_t i = 0; i < clock->count; i++)
        if (clock->latest[i].serial >= floor)
            clock->latest[kept++] = clock->latest[i];
    clock->count = kept;
}

void task_clock_join(TaskClock *clock, const TaskClock *other, uint64_t limit) {
    task_clock_raise_floor(clock, other->floor);
    size_t room = clock->count + other->count;
    if (other->count * other->count <= room) {
        for (size_t i = 0; i < other->count; i++)
            if (other->latest[i].serial < limit)
                task_clock_add(clock, other->latest[i]);
        return;
    }
    Moment *merged = report_unless_allocated(malloc(room * sizeof *merged));
    size_t count = 0;
    for (size_t i = 0, j = 0; i + j < room;) {
        bool is_own = j == other->count ||
                      (i < clock->count && clock->latest[i].timeline <= other->latest[j].timeline);
        Moment next = is_own ? clock->latest[i++] : other->latest[j++];
        if (!is_own && (next.serial < clock->floor || next.serial >= limit))
            continue;
        if (!count || merged[count - 1].timeline != next.timeline)
            merged[count++] = next;
        else if (merged[count - 1].serial < next.serial)
            merged[count - 1] = next;
    }
    free(clock->latest);
    clock->latest = merged;
    clock->count = count;
}

void task_clock_clear(TaskClock *clock) {
    free(clock->latest);
    *clock = (TaskClock){0};
}
