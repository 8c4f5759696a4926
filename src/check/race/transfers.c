#include "check/race/transfers.h"

#include "check/race/race_report.h"
#include "check/race/transfer_set.h"
#include "check/report/findings.h"
#include "check/state/describe.h"
#include "sim/memory/host_guard.h"
#include "sim/memory/parallel_copy.h"
#include "sim/report/names.h"

#include <string.h>

// The work that was queued before a host thread's access is for host_accesses.c to judge.
static bool is_ordered(const Transfer *rival, const CheckedTask *task) {
    return checked_task_precedes(rival->task, task) ||
           (rival->task->is_stamp &&
            checked_task_outermost(task)->moment.serial < rival->task->moment.serial);
}

static const char *missing_link(const CheckedTask *earlier) {
    if (earlier->is_stamp)
        return "join, mutex or atomic";
    return checked_task_shares_graph(earlier, timeline_current()) ? "edge of the graph"
                                                                  : "stream, event or wait";
}

static void add_rival_note(Finding *finding, const Transfer *rival) {
    finding_add(finding, transfer_site(rival), "%s by this %s, which no %s orders before it",
                rival->allocates ? "made available"
                : rival->writes  ? "written"
                                 : "read",
                rival->name, missing_link(rival->task));
    if (rival->task->returns_early)
        finding_add(finding, NULL,
                    "a copy from pageable memory may return before its data has landed");
}

static void report_access(const Attempt *attempt, const Transfer *rival) {
    const CusimSite *site = &attempt->access->site, *queued = transfer_site(rival);
    if (findings_count_again((FindingKey){KIND_RACE, SEVERITY_ERROR, site, queued,
                                          launch_of(attempt->thread)->kernel->site.name}))
        return;
    Subject subject =
        subject_of(attempt->object, attempt->size == attempt->access->size ? attempt->access : NULL,
                   attempt->address, attempt->size);
    Finding finding = {.kind = KIND_RACE};
    finding_add(&finding, site, "%s of %s by %s", touch_noun(attempt->touch),
                describe_subject(&subject).text, thread_name(attempt->thread).text);
    add_rival_note(&finding, rival);
    describe_add_history(&finding, &subject);
    describe_submit_in_kernel(attempt->thread, &finding, queued);
}

// A flag that a kernel polls or sets is meant to be copied while it runs.
static bool is_flag(Touch touch) {
    return touch == TOUCH_ATOMIC_READ || touch == TOUCH_VOLATILE_TEST ||
           touch == TOUCH_OBSERVED_WRITE || touch == TOUCH_VOLATILE_WRITE;
}

static void note_if_unordered(Transfer *rival, void *context) {
    const CheckedTask **task = (const CheckedTask **)context;
    if (*task && !is_ordered(rival, *task))
        *task = NULL;
}

bool transfers_may_race(const Object *object, const CheckedTask *task) {
    transfer_set_search(object, object->span, true, note_if_unordered, (void *)&task);
    return !task;
}

static void compare_with_access(Transfer *rival, void *context) {
    const Attempt *attempt = context;
    if (is_ordered(rival, checked_block(attempt->thread)->launch->task))
        return;
    attempt->object->clearings[touch_writes(attempt->touch)].launch = 0;
    if (transfer_overlap(rival, (Span){attempt->address, attempt->address + attempt->size - 1}))
        report_access(attempt, rival);
}

// Each search also finds how far the nearest other transfers lie from the access.
void transfers_check_access(const Attempt *attempt) {
    enum { FEW = 16 };
    const CheckedLaunch *launch = checked_block(attempt->thread)->launch;
    Object *object = attempt->object;
    bool writes = touch_writes(attempt->touch);
    if (is_flag(attempt->touch) ||
        transfers_are_clear(object, launch, attempt->address, attempt->size, writes))
        return;
    Clearing *clearing = &object->clearings[writes];
    clearing->launch = launch->first_id;
    clearing->span =
        object->transfer_count <= FEW && !transfers_may_race(object, launch->task)
            ? object->span
            : transfer_set_search(object,
                                  (Span){attempt->address, attempt->address + attempt->size - 1},
                                  writes, compare_with_access, (void *)attempt);
}

// Starts a finding about a row, unless it is known.
static bool begin_report(Finding *finding, const Transfer *row, uintptr_t byte,
                         const CusimSite *other) {
    const CusimSite *site = backtrace_site(&row->task->queued);
    static const CusimSite nowhere;
    if (findings_count_again(
            (FindingKey){KIND_RACE, SEVERITY_ERROR, site ? site : &nowhere, other, NULL}))
        return false;
    Subject subject = subject_of(row->object, NULL, byte, 1);
    *finding = (Finding){.kind = KIND_RACE};
    finding_add(finding, site, "this %s %s %s", row->name, row->writes ? "writes" : "reads",
                describe_subject(&subject).text);
    return true;
}

static void end_report(Finding *finding, const Transfer *row, const CusimSite *other) {
    Subject subject = subject_of(row->object, NULL, row->start, row->width);
    describe_add_history(finding, &subject);
    findings_add(finding, other);
    findings_flush();
}

static bool compare_with_record(const Record *record, uintptr_t byte, void *context) {
    const Transfer *row = context;
    if ((!row->writes && !touch_writes(record_touch(*record))) || is_flag(record_touch(*record)))
        return true;
    const CheckedLaunch *launch = state_launch_of(record_block(*record));
    uint32_t rank = record_rank_at(*record, byte % WORD_SIZE);
    if (order_precedes_task(record_block(*record), rank, record_time(*record), row->task))
        return true;
    Finding finding;
    if (begin_report(&finding, row, byte, race_site_of(record))) {
        finding_add(&finding, race_site_of(record),
                    "%s by %s, in a kernel that no %s orders before it",
                    touch_participle(record_touch(*record)),
                    state_thread_name(launch, record_block(*record), rank).text,
                    missing_link(launch->task));
        finding_add(&finding, backtrace_site(&launch->task->queued), "that kernel, %s, was %s here",
                    name_shorten(launch->kernel->site.name).text, launch->task->how);
        end_report(&finding, row, race_site_of(record));
    }
    return false;
}

// What a transfer is about to write: `bytes`, or else `pattern` throughout.
typedef struct Contents {
    const void *bytes;
    uint32_t pattern;
} Contents;

static bool is_there_already(const Transfer *row, const Contents *contents) {
    const char *old = row->object->bytes + (row->start - row->object->base);
    if (contents->bytes)
        return memcmp(old, contents->bytes, row->width) == 0;
    for (size_t i = 0; i < row->width; i++)
        if ((unsigned char)old[i] != pattern_byte_at(contents->pattern, row->start + i))
            return false;
    return true;
}

typedef struct Comparison {
    const Transfer *row;
    const Contents *contents;
} Comparison;

// Writing what is already there is no race.
static void compare_with_transfer(Transfer *rival, void *context) {
    const Transfer *row = ((Comparison *)context)->row;
    const Contents *contents = ((Comparison *)context)->contents;
    uintptr_t byte = transfer_overlap(rival, (Span){row->start, row->start + row->width - 1});
    if (!byte || is_ordered(rival, row->task) ||
        (contents && rival->writes && !rival->allocates && is_there_already(row, contents)))
        return;
    Finding finding;
    const CusimSite *other = transfer_site(rival);
    if (begin_report(&finding, row, byte, other)) {
        add_rival_note(&finding, rival);
        end_report(&finding, row, other);
    }
}

static void check_row(Transfer row, const Contents *contents) {
    Object *object = row.object;
    if (object->cells && state_has_launch_unordered_with(row.task))
        race_visit(object, row.start, row.width, compare_with_record, &row);
    transfer_set_search(object, (Span){row.start, row.start + row.width - 1}, row.writes,
                        compare_with_transfer, &(Comparison){&row, contents});
    transfer_set_add(&row);
}

static Object *find_live(const void *start, size_t size) {
    Object *object = start ? objects_find((uintptr_t)start) : NULL;
    return object && object_holds(object, (uintptr_t)start, size) ? object : NULL;
}

static void copy_taints(Object *target, uintptr_t to, Object *source, uintptr_t from, size_t size) {
    bool defined = !source || (source->starts_defined && !source->taints);
    if (target->always_defined || (defined && target->starts_defined && !target->taints))
        return;
    if (defined && size == object_size(target)) {
        object_define_all(target);
        return;
    }
    object_make_taints(target);
    if (defined) {
        memset(target->taints + (to - target->base), CUSIM_TAINT_UNWRITTEN, size);
        return;
    }
    object_make_taints(source);
    memmove(target->taints + (to - target->base), source->taints + (from - source->base), size);
}

void transfers_note(void *to, const void *from, uint32_t pattern, size_t size) {
    Object *target = find_live(to, size), *source = find_live(from, size);
    Transfer row = {.task = timeline_current(),
                    .width = size,
                    .pitch = size,
                    .rows = 1,
                    .name = from ? "copy" : "memset"};
    if (source) {
        row.object = source;
        row.start = (uintptr_t)from;
        check_row(row, NULL);
    }
    if (target) {
        row.object = target;
        row.start = (uintptr_t)to;
        row.writes = true;
        check_row(row, &(Contents){host_guard_unguarded(from), pattern});
        copy_taints(target, (uintptr_t)to, source, (uintptr_t)from, size);
    }
}

void transfers_note_operand(const char *call, Object *object, uintptr_t start, size_t size,
                            bool writes) {
    check_row((Transfer){timeline_current(), object, start, size, size, .rows = 1, .writes = writes,
                         .name = call},
              NULL);
    if (writes)
        copy_taints(object, start, NULL, 0, size);
}

void transfers_note_screened(Object *object, uintptr_t start, size_t size, bool writes) {
    transfer_set_add(&(Transfer){timeline_current(), object, start, size, size, .rows = 1,
                                 .writes = writes, .name = "kernel"});
}

// To allocate or to free counts as a write of the whole. A worker does it, so the line is the
// task's.
static void note_whole(void *base, bool frees) {
    Object *object = find_live(base, 1);
    if (!object)
        return;
    size_t size = object_size(object);
    check_row((Transfer){timeline_current(), object, object->base, size, size, .rows = 1,
                         .writes = true, .allocates = !frees,
                         .name = frees ? "free" : "allocation"},
              NULL);
    *(frees ? &object->history->freed : &object->history->made) = timeline_current()->queued;
}

void transfers_note_allocation(void *base) {
    note_whole(base, false);
}

void transfers_note_release(void *base) {
    note_whole(base, true);
}
