#include "sim/queue/task.h"

#include "base/clock.h"
#include "base/spin.h"
#include "sim/device/device.h"
#include "sim/device/listener.h"
#include "sim/device/workers.h"
#include "sim/memory/host_guard.h"
#include "sim/report/report.h"

#include <pthread.h>
#include <stdlib.h>
#include <sys/queue.h>
#include <sys/syscall.h>
#include <unistd.h>

enum {
    MAX_EXECUTORS = 128, // as many as the kernels that a GPU runs at once
    MAX_UNFINISHED = 1 << 14,
};

typedef struct Edge {
    struct Edge *next;
    Task *later;
} Edge;

struct Task {
    Device *device;
    // It goes with the task, which the host usually drops. To allocate on the host's thread and
    // free on a worker's would be a third of an empty launch.
    Command *command;
    unsigned references;
    unsigned obstacles; // unfinished dependencies, and one until it is started
    bool awaited;
    _Atomic bool done, may_run; // polled without the lock
    bool has_thread;            // for one that a thread waits to run, or to go on with
    uint64_t finish_time;
    uint64_t ticket;
    void *note; // the listener's
    Edge *dependents;
    Edge own_edge; // for its first dependency, which is usually its only one
    STAILQ_ENTRY(Task) link;
};

typedef STAILQ_HEAD(TaskQueue, Task) TaskQueue;

typedef struct HostWaiter {
    long thread;
    uint64_t changes_seen;
    LIST_ENTRY(HostWaiter) link;
} HostWaiter;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t changed = PTHREAD_COND_INITIALIZER;
static TaskQueue runnable = STAILQ_HEAD_INITIALIZER(runnable);
static TaskQueue contenders = STAILQ_HEAD_INITIALIZER(contenders); // for the turn, by ticket
static Task *turn, *last_contender;
static uint64_t tickets;
static unsigned runnable_count, executors, free_executors, unfinished;
static TaskCensus census;
static uint64_t last_finish, discounted;
static LIST_HEAD(, HostWaiter) host_waiters;
static _Thread_local bool inside_work;

Status tasks_enter(void) {
    if (!device_claim())
        return STATUS_FORKED;
    if (inside_work)
        return STATUS_NOT_PERMITTED;
    spin_lock(&lock);
    return STATUS_OK;
}

void tasks_lock(void) {
    spin_lock(&lock);
}

void tasks_leave(void) {
    pthread_mutex_unlock(&lock);
}

static Task *new_task(Device *device, Command *command) {
    Task *task = report_unless_allocated(malloc(sizeof *task));
    // The second reference is the queue's own, until the task is done.
    *task = (Task){
        .device = device, .command = command, .references = 2, .obstacles = 1, .ticket = tickets++};
    unfinished++;
    census.changes++;
    return task;
}

Task *task_create(Device *device, Command *command, uintptr_t timeline) {
    Task *task = new_task(device, command);
    ANNOUNCE(task_created, &task->note, timeline, command != NULL);
    return task;
}

Task *task_create_in_graph(Device *device, Command *command, TaskPlace place) {
    Task *task = new_task(device, command);
    ANNOUNCE(task_created_in_graph, &task->note, &place, place.group ? place.group->note : NULL,
             command || place.is_group);
    return task;
}

void task_assign(Task **holder, Task *task) {
    if (task)
        task->references++;
    if (*holder && --(*holder)->references == 0) {
        ANNOUNCE(task_dropped, (*holder)->note);
        command_destroy((*holder)->command);
        free(*holder);
    }
    *holder = task;
}

void task_note_seen(Task *task) {
    if (task)
        ANNOUNCE(task_seen_by_host, task->note);
}

bool task_is_done(const Task *task) {
    return !task || task->done;
}

uint64_t task_finish_time(const Task *task) {
    return task->finish_time;
}

void tasks_discount_since(uint64_t start) {
    spin_lock(&lock);
    if (census.running == (inside_work ? 1 : 0))
        discounted += clock_now() - (start > last_finish ? start : last_finish);
    pthread_mutex_unlock(&lock);
}

void task_depend(Task *task, Task *earlier) {
    if (earlier)
        ANNOUNCE(task_depends, task->note, earlier->note);
    if (task_is_done(earlier))
        return;
    Edge *edge =
        task->own_edge.later ? report_unless_allocated(malloc(sizeof *edge)) : &task->own_edge;
    *edge = (Edge){earlier->dependents, task};
    earlier->dependents = edge;
    task->obstacles++;
}

static void wake_waiters(void) {
    if (!LIST_EMPTY(&host_waiters))
        workers_note_host_asleep(false);
    pthread_cond_broadcast(&changed);
}

static void let_run(Task *task) {
    if (task->has_thread) {
        task->may_run = true;
        wake_waiters();
    } else {
        STAILQ_INSERT_TAIL(&runnable, task, link);
        runnable_count++;
    }
}

static void contend(Task *task) {
    // A wide graph's tasks come in order, and would each walk past all the others.
    Task *before = last_contender && last_contender->ticket < task->ticket ? last_contender : NULL;
    last_contender = task;
    for (Task *next = before ? STAILQ_NEXT(before, link) : STAILQ_FIRST(&contenders);
         next && next->ticket < task->ticket; next = STAILQ_NEXT(next, link))
        before = next;
    if (before)
        STAILQ_INSERT_AFTER(&contenders, before, task, link);
    else
        STAILQ_INSERT_HEAD(&contenders, task, link);
}

static void grant_turn(void) {
    if (turn || STAILQ_EMPTY(&contenders))
        return;
    turn = STAILQ_FIRST(&contenders);
    STAILQ_REMOVE_HEAD(&contenders, link);
    if (turn == last_contender)
        last_contender = NULL;
    let_run(turn);
}

static void remove_obstacle(Task *task, TaskQueue *finished) {
    if (--task->obstacles)
        return;
    if (!task->command)
        STAILQ_INSERT_TAIL(finished, task, link);
    else if (device_options()->seeded)
        contend(task);
    else
        let_run(task);
}

static void executor_main(void *unused);
static JobOrder executor_order = {.job = executor_main};

// Marks these tasks done, with every marker that follows from them, and staffs what can now run.
static void settle(TaskQueue *finished) {
    while (!STAILQ_EMPTY(finished)) {
        Task *task = STAILQ_FIRST(finished);
        STAILQ_REMOVE_HEAD(finished, link);
        task->done = true;
        ANNOUNCE(task_ended, task->note);
        last_finish = clock_now();
        task->finish_time = last_finish - discounted;
        census.changes++;
        unfinished--;
        if (task->awaited || unfinished == 0 || unfinished == MAX_UNFINISHED / 2)
            wake_waiters();
        while (task->dependents) {
            Edge *edge = task->dependents;
            task->dependents = edge->next;
            remove_obstacle(edge->later, finished);
            if (edge != &edge->later->own_edge)
                free(edge);
        }
        task_assign(&task, NULL);
    }
    grant_turn();
    while (free_executors < runnable_count && executors < MAX_EXECUTORS) {
        executors++;
        free_executors++;
        workers_run(&executor_order);
    }
}

static void perform(Task *task) {
    census.running++;
    ANNOUNCE(task_began, task->note, task->command);
    pthread_mutex_unlock(&lock);
    inside_work = true;
    bool was_admitted = host_guard_admit(task->command->kind != COMMAND_HOST_FUNCTION);
    task->command->run(task->command, task->device);
    host_guard_admit(was_admitted);
    inside_work = false;
    spin_lock(&lock);
    census.running--;
}

static void finish(Task *task) {
    turn = NULL;
    TaskQueue finished = STAILQ_HEAD_INITIALIZER(finished);
    STAILQ_INSERT_TAIL(&finished, task, link);
    settle(&finished);
}

static void executor_main(void *unused) {
    (void)unused;
    spin_lock(&lock);
    while (runnable_count) {
        Task *task = STAILQ_FIRST(&runnable);
        STAILQ_REMOVE_HEAD(&runnable, link);
        runnable_count--;
        free_executors--;
        perform(task);
        free_executors++;
        finish(task);
    }
    free_executors--;
    executors--;
    workers_note_job_ending();
    pthread_mutex_unlock(&lock);
}

void task_start(Task *task) {
    if (task->command)
        ANNOUNCE(task_queued, task->note, task->command);
    TaskQueue finished = STAILQ_HEAD_INITIALIZER(finished);
    remove_obstacle(task, &finished);
    settle(&finished);
}

// A deadlock matters only once the host waits, so waiting host threads drive the watchdog, which
// is the hook.
static void wait_for_change(void) {
    struct timespec deadline = clock_deadline(HOST_WAIT_PERIOD_NANOSECONDS);
    HostWaiter self = {.thread = syscall(SYS_gettid), .changes_seen = census.changes};
    LIST_INSERT_HEAD(&host_waiters, &self, link);
    workers_note_host_asleep(true);
    bool timed_out = pthread_cond_timedwait(&changed, &lock, &deadline) == ETIMEDOUT;
    workers_note_host_asleep(false);
    // Seeded launches that pass the turn to and fro wake it all the time, with nothing changed.
    if (timed_out || census.changes == self.changes_seen) {
        pthread_mutex_unlock(&lock);
        device_hooks.host_waits();
        spin_lock(&lock);
    }
    LIST_REMOVE(&self, link);
}

static void wait_until(const _Atomic bool *flag) {
    if (!*flag) {
        pthread_mutex_unlock(&lock);
        workers_await_briefly(flag);
        spin_lock(&lock);
    }
    while (!*flag)
        wait_for_change();
}

bool tasks_is_waiting(long thread) {
    bool waiting = false;
    spin_lock(&lock);
    for (const HostWaiter *next = LIST_FIRST(&host_waiters); next; next = LIST_NEXT(next, link))
        waiting |= next->thread == thread && next->changes_seen == census.changes;
    pthread_mutex_unlock(&lock);
    return waiting;
}

void task_run_here(Task *task) {
    task->has_thread = true;
    task_start(task);
    ANNOUNCE(task_awaited, task->note);
    wait_until(&task->may_run);
    perform(task);
    finish(task);
}

void task_wait(Task *task) {
    task->awaited = true;
    ANNOUNCE(task_awaited, task->note);
    wait_until(&task->done);
    task_note_seen(task);
}

bool tasks_wait_for_room(void) {
    bool full = unfinished >= MAX_UNFINISHED;
    if (full)
        ANNOUNCE(task_awaited, NULL);
    while (unfinished >= MAX_UNFINISHED)
        wait_for_change();
    return full;
}

void task_share_turn(void) {
    spin_lock(&lock);
    if (!STAILQ_EMPTY(&contenders)) {
        Task *self = turn;
        self->ticket = tickets++;
        self->has_thread = true;
        self->may_run = false;
        contend(self);
        turn = NULL;
        settle(&(TaskQueue){0});
        while (!self->may_run)
            pthread_cond_wait(&changed, &lock);
        ANNOUNCE(task_began, self->note, self->command);
    }
    pthread_mutex_unlock(&lock);
}

TaskCensus tasks_census(void) {
    spin_lock(&lock);
    TaskCensus copy = census;
    pthread_mutex_unlock(&lock);
    return copy;
}

bool tasks_wait_until_idle(uint64_t nanoseconds) {
    struct timespec deadline = clock_deadline(nanoseconds);
    spin_lock(&lock);
    ANNOUNCE(task_awaited, NULL);
    while (unfinished && pthread_cond_timedwait(&changed, &lock, &deadline) != ETIMEDOUT) {
    }
    bool idle = !unfinished;
    pthread_mutex_unlock(&lock);
    return idle;
}
