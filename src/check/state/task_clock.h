// A set of tasks: those that come before something.
#ifndef CUSIM_CHECK_STATE_TASK_CLOCK_H
#define CUSIM_CHECK_STATE_TASK_CLOCK_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct Moment {
    uintptr_t timeline;
    uint64_t serial;
} Moment;

// All below `floor`, and on each timeline listed, all up to that serial. A zeroed one is empty.
typedef struct TaskClock {
    uint64_t floor;
    size_t count;
    Moment *latest; // in the order of their timelines
} TaskClock;

bool task_clock_has(const TaskClock *clock, Moment moment);
uint64_t task_clock_ceiling(const TaskClock *clock); // above all that it has
void task_clock_add(TaskClock *clock, Moment moment);
void task_clock_raise_floor(TaskClock *clock, uint64_t floor);
// Leaves out the tasks from `limit` on.
void task_clock_join(TaskClock *clock, const TaskClock *other, uint64_t limit);
void task_clock_clear(TaskClock *clock);

#endif
