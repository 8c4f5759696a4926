#include "check/race/host_accesses.h"

#include "base/clock.h"
#include "check/race/host_log.h"
#include "check/race/race_report.h"
#include "check/race/transfers.h"
#include "check/report/findings.h"
#include "check/state/describe.h"
#include "sim/queue/sequence.h"

#include <string.h>

static HostLog unjudged = {.lock = PTHREAD_MUTEX_INITIALIZER},
               of_threads = {.lock = PTHREAD_MUTEX_INITIALIZER},
               of_functions = {.lock = PTHREAD_MUTEX_INITIALIZER};

// ---- Judging ----

typedef struct Verdict {
    const HostAccess *access;
    Span span;
    uintptr_t byte; // 0 if there is no race
    const Transfer *transfer;
    const Record *record;
} Verdict;

// Races among the host's own threads are ThreadSanitizer's to find.
static bool is_in_flight(const CheckedTask *task, const HostAccess *access) {
    return !task->is_stamp && checked_task_outermost(task)->moment.serial < access->limit &&
           !checked_task_precedes(task, access->rows.task);
}

static void compare_with_transfer(Transfer *transfer, void *context) {
    Verdict *verdict = context;
    if (!verdict->byte && !transfer->allocates && is_in_flight(transfer->task, verdict->access) &&
        (verdict->byte = transfer_overlap(transfer, verdict->span)))
        verdict->transfer = transfer;
}

// A flag that a kernel polls is meant to be set while it runs.
static bool compare_with_record(const Record *record, uintptr_t byte, void *context) {
    Verdict *verdict = context;
    Touch touch = record_touch(*record);
    if (touch == TOUCH_ATOMIC_READ || touch == TOUCH_VOLATILE_TEST ||
        (!verdict->access->rows.writes && !touch_writes(touch)) ||
        !is_in_flight(state_launch_of(record_block(*record))->task, verdict->access))
        return true;
    verdict->byte = byte;
    verdict->record = record;
    return false;
}

// As if the access were to those bytes.
static Verdict find_rival(const HostAccess *access, Span span) {
    const Object *object = access->rows.object;
    Verdict verdict = {.access = access, .span = span};
    transfer_set_search(object, span, access->rows.writes, compare_with_transfer, &verdict);
    if (!verdict.byte && object->cells)
        race_visit(object, span.first, span.last - span.first + 1, compare_with_record, &verdict);
    return verdict;
}

static bool is_same_place(const CusimSite *a, const CusimSite *b) {
    return a == b || (a && b && a->line == b->line && a->column == b->column && a->file &&
                      b->file && strcmp(a->file, b->file) == 0);
}

// Repeats are not counted, since how many accesses the log merges depends on timing.
static bool is_new(const CusimSite *site, const CusimSite *other) {
    typedef struct {
        const CusimSite *site;
        uint32_t other_line;
    } Pair;
    static SEQUENCE(Pair) reported;
    Pair pair = {site, other ? other->line : 0};
    FOR_EACH_ITEM(old, reported)
        if (old->other_line == pair.other_line && is_same_place(old->site, site))
            return false;
    SEQUENCE_APPEND(reported, pair);
    return true;
}

static void report(const Verdict *verdict) {
    const Transfer *access = &verdict->access->rows;
    const Record *record = verdict->record;
    Backtrace trace = access->trace ? *access->trace : backtrace_capture();
    const CusimSite *site = backtrace_site(&trace);
    const CusimSite *other = record ? race_site_of(record) : transfer_site(verdict->transfer);
    if (!is_new(site, other))
        return;
    const char *who = !access->trace && timeline_own_host_function()
                          ? "this host function does not follow"
                          : "this thread has not waited for";
    Subject subject = subject_of(access->object, NULL, verdict->byte, 1);
    Finding finding = {.kind = KIND_RACE};
    finding_add(&finding, site, "the host %s %s",
                verdict->access->frees ? "frees"
                : access->writes       ? "writes"
                                       : "reads",
                describe_subject(&subject).text);
    backtrace_add_callers(&finding, &trace);
    if (record) {
        const CheckedLaunch *launch = state_launch_of(record_block(*record));
        uint32_t rank = record_rank_at(*record, verdict->byte % WORD_SIZE);
        finding_add(&finding, other, "%s by %s, in a kernel that %s",
                    touch_participle(record_touch(*record)),
                    state_thread_name(launch, record_block(*record), rank).text, who);
        finding_add(&finding, backtrace_site(&launch->task->queued), "that kernel, %s, was %s here",
                    launch->kernel->site.name, launch->task->how);
    } else {
        finding_add(&finding, other, "%s by this %s, which %s",
                    verdict->transfer->writes ? "written" : "read", verdict->transfer->name, who);
    }
    describe_add_history(&finding, &subject);
    findings_add(&finding, other);
    findings_flush();
}

static bool report_rival(const HostAccess *access) {
    const Transfer *rows = &access->rows;
    for (size_t row = 0; row < rows->rows; row++) {
        uintptr_t start = rows->start + row * rows->pitch;
        Verdict verdict = find_rival(access, (Span){start, start + rows->width - 1});
        if (verdict.byte) {
            report(&verdict);
            return true;
        }
    }
    return false;
}

static void judge(const HostAccess *access) {
    report_rival(access);
}

// One that has been published has a lower limit.
static void keep(const HostAccess *access) {
    if (access->limit == UINT64_MAX)
        transfer_set_add(&access->rows);
}

void host_accesses_settle(void) {
    host_log_drain(&of_functions, UINT64_MAX, keep);
    host_log_drain(&unjudged, timeline_oldest_unfinished(), judge);
    host_log_drain(&of_threads, UINT64_MAX, keep);
}

void host_accesses_publish(void) {
    host_log_publish(&unjudged, timeline_oldest_unfinished());
    host_log_publish(&of_threads, 0);
}

bool host_accesses_may_race(const Object *object, bool writes) {
    return object->always_defined &&
           (object->logged[true] || (writes && object->logged[false]) ||
            timeline_has_other_threads() || transfers_may_race(object, timeline_current()));
}

// ---- What a thread remembers ----

typedef struct Place {
    const void *code;
    Object *object;
    HostRun *unjudged, *kept;
    // What was learnt, at the moment with that serial, of the bytes around its accesses.
    uint64_t serial;
    Span surveyed;
    bool needs_no_look; // no access there can race, or one has been reported
} Place;

// The instructions of one loop lie close together, and so never share a place.
enum { PLACES = 256, BYTES_OF_CODE = 8 };

typedef struct Watcher {
    OwnMoment moment;
    uint64_t kept_since; // a count of the tasks queued
    unsigned kept_runs;
    Place places[PLACES];
} Watcher;

static pthread_key_t ending;
static _Thread_local Watcher *watcher;

static void clear_place(Place *place, const void *code) {
    host_log_let_go(place->unjudged);
    host_log_let_go(place->kept);
    *place = (Place){.code = code};
}

static void free_watcher(void *unused) {
    (void)unused;
    for (size_t i = 0; i < PLACES; i++)
        clear_place(&watcher->places[i], NULL);
    if (watcher->moment.task)
        timeline_drop(watcher->moment.task);
    free(watcher);
    watcher = NULL;
}

static void make_key(void) {
    pthread_key_create(&ending, free_watcher);
}

static Watcher *own_watcher(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    if (!watcher) {
        watcher = report_unless_allocated(calloc(1, sizeof *watcher));
        pthread_once(&once, make_key);
        pthread_setspecific(ending, watcher);
    }
    return watcher;
}

// ---- At the access ----

static bool holds(Span outer, Span inner) {
    return outer.first <= inner.first && inner.last <= outer.last;
}

// Accesses that go up through memory are judged a window at a time.
static void judge_now(Place *place, const HostAccess *access, Span span) {
    enum { WINDOW = 1024 };
    const Object *object = access->rows.object;
    if (!place->surveyed.first && !object->cells && !find_rival(access, object->span).byte) {
        place->surveyed = object->span;
        place->needs_no_look = true;
    }
    if (!holds(place->surveyed, span)) {
        if (span.first - place->surveyed.last < WINDOW)
            span.last =
                object->span.last - span.last < WINDOW ? object->span.last : span.last + WINDOW;
        place->surveyed = span;
        place->needs_no_look = !find_rival(access, span).byte;
    }
    if (!place->needs_no_look && report_rival(access))
        place->needs_no_look = true;
}

static bool is_idle(void) {
    return timeline_oldest_unfinished() == UINT64_MAX;
}

// Unlike a wait of the program's, this does not tell the screen that the host is done with the
// work.
static void pause_until_idle(uint64_t nanoseconds) {
    enum { NAP = 200000 };
    for (uint64_t end = clock_now() + nanoseconds; !is_idle() && clock_now() < end;)
        nanosleep(&(struct timespec){.tv_nsec = NAP}, NULL);
}

// So that a debugger stops at the access, in its thread.
static void wait_for_debugger(const CheckedTask *moment) {
    static _Thread_local uint64_t waited_at;
    if (waited_at != moment->moment.serial && device_is_under_debugger())
        pause_until_idle(2000000000);
    waited_at = moment->moment.serial;
}

static void log_unjudged(Place *place, const HostAccess *access) {
    enum { FIRST_PAUSE = 1 << 16, NANOSECONDS_EACH = 100000 };
    host_log_add(&unjudged, &place->unjudged, access);
    // The log must not fill memory, but the device may be waiting for the host.
    size_t count = unjudged.count;
    if (count >= FIRST_PAUSE && !(count & (count - 1)))
        pause_until_idle(count * NANOSECONDS_EACH);
}

static void judge_in_time(Place *place, const HostAccess *access, Span span) {
    if (host_log_extend(place->unjudged, access))
        return;
    wait_for_debugger(access->rows.task);
    bool is_logged = !is_idle();
    if (is_logged)
        log_unjudged(place, access);
    if (is_logged && !is_idle())
        return;
    tasks_lock();
    bool may_judge = is_idle();
    if (may_judge && is_logged)
        host_accesses_settle();
    else if (may_judge && object_size(access->rows.object))
        judge_now(place, access, span);
    else if (!may_judge && !is_logged)
        host_log_add(&unjudged, &place->unjudged, access);
    tasks_leave();
}

// Scattered accesses would cost more to keep than the kernels do to check.
static void keep_in_time(Watcher *own, Place *place, HostAccess *access, CheckedTask *function) {
    enum { MOST_RUNS = 1024 };
    uint64_t since = function ? function->moment.serial : own->moment.tasks_queued;
    if (own->kept_since != since)
        own->kept_runs = 0;
    own->kept_since = since;
    if (own->kept_runs == MOST_RUNS)
        return;
    access->limit = UINT64_MAX;
    access->rows.task = function ?: timeline_own_stamp();
    access->rows.name = function ? "host function" : "host thread";
    if (host_log_extend(place->kept, access))
        return;
    host_log_add(function ? &of_functions : &of_threads, &place->kept, access);
    own->kept_runs++;
}

void host_accesses_note(Span span, bool writes, const void *code) {
    Watcher *own = own_watcher();
    timeline_update_moment(&own->moment);
    CheckedTask *moment = own->moment.task, *function = timeline_own_host_function();
    bool is_kept = function || (timeline_has_other_threads() && timeline_knows_own_thread());
    if (!moment && !is_kept)
        return;
    Place *place = &own->places[(uintptr_t)code / BYTES_OF_CODE % PLACES];
    if (place->code != code)
        clear_place(place, code);
    if (moment && place->serial != moment->moment.serial) {
        place->serial = moment->moment.serial;
        place->surveyed = (Span){0};
    }
    bool is_judged = !moment || (place->needs_no_look && holds(place->surveyed, span));
    if (is_judged && !is_kept)
        return;
    if (!place->object || !object_holds(place->object, span.first, 1))
        place->object = objects_find(span.first);
    if (!place->object || !object_size(place->object))
        return;
    span.last = span.last < place->object->span.last ? span.last : place->object->span.last;
    size_t size = span.last - span.first + 1;
    HostAccess access = {
        {moment, place->object, span.first, size, size, .rows = 1, .writes = writes},
        .limit = place->serial};
    if (!is_judged)
        (function ? judge_now : judge_in_time)(place, &access, span); // a function has the turn
    if (is_kept)
        keep_in_time(own, place, &access, function);
}

// It cannot be logged, since the object is about to go. Work that outlasts the wait finds it freed.
void host_accesses_note_free(void *base) {
    OwnMoment *own = &own_watcher()->moment;
    timeline_update_moment(own);
    Object *object = objects_find((uintptr_t)base);
    if (!own->task || !object)
        return;
    size_t size = object_size(object);
    tasks_wait_until_idle(1000000000);
    tasks_lock();
    if (is_idle())
        report_rival(
            &(HostAccess){{own->task, object, object->base, size, size, .rows = 1, .writes = true},
                          own->task->moment.serial,
                          .frees = true});
    tasks_leave();
}
