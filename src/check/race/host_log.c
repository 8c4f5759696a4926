#include "check/race/host_log.h"

#include <stdatomic.h>
#include <stdlib.h>

struct HostRun {
    HostAccess first;
    Backtrace trace;
    unsigned forerunners; // of its instruction, at its moment
    intptr_t step;
    // Its thread raises the count and then looks if it is closed; its reader does the reverse.
    _Atomic size_t count;
    _Atomic bool is_closed, has_one_holder;
    HostRun *next;
};

static bool is_alike(const HostRun *run, const HostAccess *access) {
    return run && run->first.rows.task == access->rows.task &&
           run->first.rows.object == access->rows.object;
}

// Any two accesses are evenly spaced, even those of a helper that two lines call. So an
// instruction's first few stay apart, and each is reported at its own line.
bool host_log_extend(HostRun *latest, const HostAccess *access) {
    enum { LONE_ACCESSES = 4 };
    if (!is_alike(latest, access) || latest->first.rows.width != access->rows.width)
        return false;
    size_t count = latest->count;
    uintptr_t offset = access->rows.start - latest->first.rows.start;
    if (offset != (count - 1) * latest->step) {
        if (count == 1 && latest->forerunners >= LONE_ACCESSES)
            latest->step = (intptr_t)offset;
        if (offset != count * latest->step)
            return false;
        latest->count = count + 1;
    }
    return !latest->is_closed;
}

void host_log_let_go(HostRun *run) {
    if (!run || !atomic_exchange(&run->has_one_holder, true))
        return;
    timeline_drop(run->first.rows.task);
    free(run);
}

// An instruction of a template may have many callers, so its first few runs get their own traces.
void host_log_add(HostLog *log, HostRun **latest, const HostAccess *access) {
    enum { OWN_TRACES = 16 };
    HostRun *run = report_unless_allocated(malloc(sizeof *run));
    unsigned forerunners = is_alike(*latest, access) ? (*latest)->forerunners + 1 : 0;
    *run = (HostRun){.first = *access,
                     .trace = forerunners < OWN_TRACES ? backtrace_capture() : (*latest)->trace,
                     .forerunners = forerunners,
                     .count = 1};
    checked_task_share(access->rows.task);
    access->rows.object->logged[access->rows.writes]++;
    host_log_let_go(*latest);
    *latest = run;
    pthread_mutex_lock(&log->lock);
    *(log->count++ ? &log->last->next : &log->first) = run;
    log->last = run;
    log->first_unpublished = log->first_unpublished ?: run;
    pthread_mutex_unlock(&log->lock);
}

void host_log_publish(HostLog *log, uint64_t limit) {
    if (!log->count)
        return;
    pthread_mutex_lock(&log->lock);
    for (HostRun *run = log->first_unpublished; run; run = run->next) {
        run->first.limit = limit < run->first.limit ? limit : run->first.limit;
        run->is_closed = true;
    }
    log->first_unpublished = NULL;
    pthread_mutex_unlock(&log->lock);
}

static HostAccess close_run(HostRun *run) {
    run->is_closed = true;
    HostAccess whole = run->first;
    Transfer *rows = &whole.rows;
    rows->trace = &run->trace;
    rows->rows = run->count;
    if (rows->rows == 1)
        return whole;
    rows->pitch = (size_t)labs(run->step);
    if (run->step < 0)
        rows->start -= (rows->rows - 1) * rows->pitch;
    if (rows->pitch <= rows->width) {
        rows->pitch = rows->width += (rows->rows - 1) * rows->pitch;
        rows->rows = 1;
    }
    return whole;
}

void host_log_drain(HostLog *log, uint64_t limit, void (*take)(const HostAccess *access)) {
    if (!log->count)
        return;
    pthread_mutex_lock(&log->lock);
    for (HostRun *run; (run = log->first) && run->first.limit <= limit; log->count--) {
        log->first = run->next;
        if (log->first_unpublished == run)
            log->first_unpublished = run->next;
        HostAccess whole = close_run(run);
        if (object_holds(whole.rows.object, whole.rows.start, whole.rows.width))
            take(&whole);
        whole.rows.object->logged[whole.rows.writes]--;
        host_log_let_go(run);
    }
    pthread_mutex_unlock(&log->lock);
}
