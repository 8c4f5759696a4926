#include "check/state/timeline.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

// Both keep the cost of a task from growing with the length of the run, and can only hide a race.
enum {
    // What one thread saw this many tasks ago counts as seen by all. An idle thread would otherwise
    // keep everything from being forgotten.
    HORIZON = 4096,
    // Whatever follows the work of so many streams counts as following older work too.
    MOST_TIMELINES = 512,
};

typedef struct HostThread {
    TaskClock *clock; // null if it is not told apart from the others
    TaskClock storage;
    CheckedTask *function; // the host function that it runs
    CheckedTask *stamp;
    uint64_t stamped_at; // a value of tasks_queued
    uint64_t lessons;    // grows whenever its clock may have learnt of work
    volatile bool holds_lock;
} HostThread;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static _Thread_local HostThread self;
static uint64_t next_serial = 1, last_begun;
static TaskClock anyone, first_thread; // what they have seen
static _Atomic bool threads_are_apart;
static _Atomic int other_threads;
static _Atomic uint64_t common_floor = 1; // of every thread, present and future
static _Atomic uint64_t last_work;        // its serial
static _Atomic uint64_t tasks_queued, lessons_of_anyone;
// The stamps and the tasks with work, by serial, from the common floor on.
static CheckedTask **unseen;
static size_t unseen_first, unseen_end, unseen_capacity;
// The tasks with work, from the oldest that has not ended.
static CheckedTask *unfinished, **unfinished_end = &unfinished;
static _Atomic uint64_t oldest_unfinished = UINT64_MAX;
static CheckedTask *current;
static uint64_t settled_below;

static void enter(void) {
    self.holds_lock = true;
    pthread_mutex_lock(&lock);
}

static void leave(void) {
    pthread_mutex_unlock(&lock);
    self.holds_lock = false;
}

bool timeline_is_locked_here(void) {
    return self.holds_lock;
}

static bool clock_holds(const TaskClock *clock, const CheckedTask *task) {
    for (; task; task = task->group)
        if (task_clock_has(clock, task->moment))
            return true;
    return false;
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
    task_clock_clear(&task->clock);
    free(task);
}

// ---- What the host has seen ----

bool timeline_knows_own_thread(void) {
    return threads_are_apart && self.clock;
}

static TaskClock *own_clock(void) {
    if (!timeline_knows_own_thread())
        return &anyone;
    if (!self.function)
        task_clock_raise_floor(self.clock, common_floor);
    return self.clock;
}

static void end_stamp(void) {
    if (self.stamp)
        timeline_drop(self.stamp);
    self.stamp = NULL;
}

static void add_unseen(CheckedTask *task) {
    if (unseen_end == unseen_capacity) {
        unseen_end -= unseen_first;
        if (unseen_end)
            memmove((void *)unseen, (void *)(unseen + unseen_first),
                    unseen_end * sizeof(CheckedTask *));
        unseen_first = 0;
        unseen_capacity = 2 * unseen_end + 16;
        unseen = (CheckedTask **)report_unless_allocated(
            realloc((void *)unseen, unseen_capacity * sizeof(CheckedTask *)));
    }
    unseen[unseen_end++] = checked_task_share(task);
}

// Raises its floor to the first task that it lacks.
static void shorten(TaskClock *clock) {
    size_t low = unseen_first, high = unseen_end;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (unseen[middle]->moment.serial < clock->floor)
            low = middle + 1;
        else
            high = middle;
    }
    while (low < unseen_end && clock_holds(clock, unseen[low]))
        low++;
    task_clock_raise_floor(clock, low < unseen_end ? unseen[low]->moment.serial : next_serial);
    if (clock->count <= MOST_TIMELINES)
        return;
    uint64_t sum = 0;
    for (size_t i = 0; i < clock->count; i++)
        sum += clock->latest[i].serial;
    task_clock_raise_floor(clock, sum / clock->count);
}

static void learn(const TaskClock *news) {
    TaskClock *own = own_clock();
    task_clock_join(own, news, UINT64_MAX);
    shorten(own);
    self.lessons++;
    if (self.function && own != &anyone)
        return;
    if (own != &anyone) {
        task_clock_join(&anyone, news, UINT64_MAX);
        shorten(&anyone);
    }
    lessons_of_anyone++;
    uint64_t lag = threads_are_apart ? HORIZON : 0;
    uint64_t floor = anyone.floor > lag ? anyone.floor - lag : 0;
    if (own == &first_thread && !other_threads && own->floor > floor)
        floor = own->floor;
    common_floor = floor > common_floor ? floor : common_floor;
    while (unseen_first < unseen_end && unseen[unseen_first]->moment.serial < common_floor)
        timeline_drop(unseen[unseen_first++]);
}

void timeline_see(void *note) {
    enter();
    // Nothing is known of how such a thread tells the others.
    if (!self.clock)
        threads_are_apart = false;
    learn(&((CheckedTask *)note)->clock);
    leave();
}

void timeline_see_all_begun(void) {
    enter();
    if (own_clock()->floor <= last_begun)
        learn(&(TaskClock){.floor = last_begun + 1});
    leave();
}

// Atomics come here by the million, and seldom have news.
void timeline_release(Handover *handover) {
    end_stamp();
    if (!threads_are_apart || (self.clock && task_clock_ceiling(self.clock) <= handover->floor))
        return;
    enter();
    task_clock_join(&handover->clock, own_clock(), UINT64_MAX);
    shorten(&handover->clock);
    handover->floor = handover->clock.floor;
    handover->ceiling = task_clock_ceiling(&handover->clock);
    leave();
}

void timeline_acquire(const Handover *handover) {
    if (!threads_are_apart || (self.clock && handover->ceiling <= self.clock->floor))
        return;
    enter();
    learn(&handover->clock);
    leave();
}

void timeline_tell_threads_apart(void) {
    threads_are_apart = true;
    self.clock = &first_thread;
}

void timeline_count_threads_as_one(void) {
    threads_are_apart = false;
}

bool timeline_tells_threads_apart(void) {
    return threads_are_apart;
}

void timeline_count_threads(int change) {
    other_threads += change;
}

bool timeline_has_other_threads(void) {
    return other_threads && threads_are_apart;
}

bool timeline_is_quiet(void) {
    return last_work < common_floor && !timeline_has_other_threads();
}

bool timeline_enter_thread(void) {
    bool is_new = !self.clock;
    self.clock = self.clock ?: &self.storage;
    return is_new;
}

void timeline_leave_thread(void) {
    end_stamp();
    task_clock_clear(&self.storage);
    self = (HostThread){.lessons = self.lessons + 1};
}

// ---- Tasks ----

// Without a group it follows what its thread has seen. With one, its dependencies bring that.
static CheckedTask *create(uintptr_t timeline, CheckedTask *group, bool has_work) {
    CheckedTask *task = report_unless_allocated(calloc(1, sizeof *task));
    task->has_work = has_work;
    task->how = "launched";
    task->group = group ? checked_task_share(group) : NULL;
    task->references = 1;
    if (has_work && !group)
        task->queued = backtrace_capture();
    enter();
    task->moment = (Moment){timeline, next_serial++};
    task->common_floor = common_floor;
    if (!group)
        task_clock_join(&task->clock, own_clock(), UINT64_MAX);
    if (has_work) {
        task_clock_add(&task->clock, task->moment);
        add_unseen(task);
        *unfinished_end = checked_task_share(task);
        unfinished_end = &task->next_unfinished;
        oldest_unfinished = unfinished->moment.serial;
        last_work = task->moment.serial;
        tasks_queued++;
    }
    leave();
    return task;
}

void timeline_update_moment(OwnMoment *moment) {
    OwnMoment now = {NULL, tasks_queued,
                     self.lessons + (timeline_knows_own_thread() ? 0 : lessons_of_anyone)};
    if (moment->tasks_queued == now.tasks_queued && moment->lessons == now.lessons)
        return;
    if (moment->task)
        timeline_drop(moment->task);
    enter();
    bool has_seen_all = last_work < own_clock()->floor;
    leave();
    now.task = has_seen_all ? NULL : create(0, NULL, false);
    *moment = now;
}

CheckedTask *timeline_own_stamp(void) {
    if (self.stamp && self.stamped_at == tasks_queued)
        return self.stamp;
    end_stamp();
    CheckedTask *stamp = report_unless_allocated(malloc(sizeof *stamp));
    enter();
    *stamp = (CheckedTask){
        .moment = {(uintptr_t)&self, next_serial++}, .is_stamp = true, .references = 1};
    self.stamped_at = tasks_queued;
    add_unseen(stamp);
    learn(&(TaskClock){.count = 1, .latest = &stamp->moment});
    leave();
    return self.stamp = stamp;
}

CheckedTask *timeline_own_host_function(void) {
    return self.function;
}

uint64_t timeline_oldest_unfinished(void) {
    return oldest_unfinished;
}

void timeline_create(void **note, uintptr_t timeline, bool has_work) {
    end_stamp();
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
    enum { SHORT_CLOCK = 8 };
    CheckedTask *task = note;
    task_clock_join(&task->clock, &((CheckedTask *)earlier)->clock,
                    task->is_group ? task->moment.serial : UINT64_MAX);
    Moment before = ((CheckedTask *)earlier)->moment;
    enter();
    if (before.timeline == task->moment.timeline && !clock_holds(own_clock(), earlier))
        task->previous = before.serial;
    if (task->clock.count > SHORT_CLOCK)
        shorten(&task->clock);
    leave();
}

// The common floor only rises, so the oldest unfinished task has the lowest.
void timeline_begin(void *note) {
    enter();
    current = note;
    last_begun = current->moment.serial > last_begun ? current->moment.serial : last_begun;
    settled_below = unfinished->common_floor;
    leave();
}

// Where threads count as one, it may tell the others by means that the checker cannot see.
void timeline_begin_host_function(void) {
    enter();
    self.function = current;
    self.clock = &self.storage;
    learn(&current->clock);
    leave();
}

void timeline_end(void *note) {
    if (note == self.function)
        timeline_leave_thread();
    enter();
    ((CheckedTask *)note)->ended = true;
    while (unfinished && unfinished->ended) {
        CheckedTask *ended = unfinished;
        unfinished = ended->next_unfinished;
        timeline_drop(ended);
    }
    if (!unfinished)
        unfinished_end = &unfinished;
    oldest_unfinished = unfinished ? unfinished->moment.serial : UINT64_MAX;
    leave();
}

CheckedTask *timeline_current(void) {
    return current;
}

bool checked_task_precedes(const CheckedTask *earlier, const CheckedTask *later) {
    if (earlier->moment.serial == later->moment.serial)
        return earlier == later || vector_clock_time(later->known, checked_task_key(earlier));
    return clock_holds(&(later->root ?: later)->clock, earlier->root ?: earlier);
}

const CheckedTask *checked_task_outermost(const CheckedTask *task) {
    task = task->root ?: task;
    return task->group ? checked_task_outermost(task->group) : task;
}

bool checked_task_shares_graph(const CheckedTask *task, const CheckedTask *other) {
    return task->moment.serial != other->moment.serial &&
           checked_task_outermost(task) == checked_task_outermost(other);
}

bool checked_task_is_settled(const CheckedTask *task) {
    return task->moment.serial < settled_below;
}

uint64_t timeline_next_serial(void) {
    enter();
    uint64_t serial = next_serial;
    leave();
    return serial;
}
