// The queue of work under streams and events. A task runs once all that it depends on is
// done. Everything here, and the state of streams and events, is guarded by one lock.
#ifndef CUSIM_SIM_QUEUE_TASK_H
#define CUSIM_SIM_QUEUE_TASK_H

#include "sim/queue/command.h"

#include <stdint.h>

// How often a host thread that waits calls its hook.
enum { HOST_WAIT_PERIOD_NANOSECONDS = 10000000 };

typedef struct Task Task;

// What the queue is doing, for telling whether anything could still move.
typedef struct TaskCensus {
    unsigned running;
    uint64_t changes; // grows whenever a task is added or ends
} TaskCensus;

// Where a task of a graph belongs. A *group* is a task without a command that ends after the tasks
// within it and stands for them all. It is made before them, and after all else that it waits for.
typedef struct TaskPlace {
    uintptr_t timeline;
    Task *group;        // that it is within, or null
    const void *origin; // its Operation's note and `how`, or null
    const char *how;
    bool is_group;
} TaskPlace;

// Takes the lock, unless this process or this thread may not use the device.
Status tasks_enter(void);
void tasks_lock(void); // for running work too
void tasks_leave(void);

// These need the lock. A task takes over its command; without one it only marks a point in time.
// The caller owns a reference. Tasks of one stream share a non-zero `timeline`.
Task *task_create(Device *device, Command *command, uintptr_t timeline);
Task *task_create_in_graph(Device *device, Command *command, TaskPlace place);
void task_depend(Task *task, Task *earlier); // `earlier` may be null
void task_start(Task *task);                 // after its last task_depend
// Instead of task_start: waits for its turn and runs it on this thread.
void task_run_here(Task *task);
void task_wait(Task *task);
// Waits while the queue is as long as a GPU's can be. Returns whether it had to.
bool tasks_wait_for_room(void);

// Says that the host now knows the task, which may be null, to be done.
void task_note_seen(Task *task);

bool task_is_done(const Task *task); // true of null
uint64_t task_finish_time(const Task *task);
// Finish times leave out the time since `start` in which no other work ran. It takes the lock.
void tasks_discount_since(uint64_t start);

// Makes `*holder` a reference to `task`, and drops the one that it held. Either may be null.
void task_assign(Task **holder, Task *task);

// These take the lock themselves.
TaskCensus tasks_census(void);
// Whether that host thread waits here, and has seen that nothing so far lets it go on.
bool tasks_is_waiting(long thread);
// With a seed, tasks run one at a time, in the order in which they were queued. One that may be
// waiting for another calls this to go to the back of the queue.
void task_share_turn(void);
bool tasks_wait_until_idle(uint64_t nanoseconds);

#endif
