#include "check/race/transfers.h"

#include "check/race/race_report.h"
#include "check/report/findings.h"
#include "check/state/describe.h"
#include "sim/memory/host_guard.h"
#include "sim/memory/parallel_copy.h"

#include <stdlib.h>
#include <string.h>

// One side of a transfer: evenly spaced rows of one object.
typedef struct Transfer {
    CheckedTask *task;
    Object *object;
    uintptr_t start;
    size_t width, pitch, rows;
    bool writes;
    const char *name; // of the operation
    struct Lane *lane;
    TAILQ_ENTRY(Transfer) link;
    STAILQ_ENTRY(Transfer) by_age;
} Transfer;

// An object's transfers are kept by timeline, in order, so that those before a task need not be
// looked at.
typedef struct Lane {
    uintptr_t timeline;
    TAILQ_HEAD(TransferList, Transfer) transfers;
    LIST_ENTRY(Lane) link;
} Lane;

static STAILQ_HEAD(, Transfer) remembered = STAILQ_HEAD_INITIALIZER(remembered);

#define FOR_EACH_RIVAL(transfer, object, later)                                             \
    for (Lane *lane_ = LIST_FIRST(&(object)->lanes); lane_; lane_ = LIST_NEXT(lane_, link)) \
        for (Transfer *transfer = TAILQ_LAST(&lane_->transfers, TransferList);              \
             (transfer) && !checked_task_precedes((transfer)->task, later);                 \
             (transfer) = TAILQ_PREV(transfer, TransferList, link))

void transfers_forget_settled(void) {
    for (Transfer *oldest;
         (oldest = STAILQ_FIRST(&remembered)) && checked_task_is_settled(oldest->task);) {
        STAILQ_REMOVE_HEAD(&remembered, by_age);
        Lane *lane = oldest->lane;
        TAILQ_REMOVE(&lane->transfers, oldest, link);
        if (TAILQ_EMPTY(&lane->transfers)) {
            LIST_REMOVE(lane, link);
            free(lane);
        }
        oldest->object->transfer_count--;
        timeline_drop(oldest->task);
        free(oldest);
    }
}

static Lane *lane_for(Object *object, uintptr_t timeline) {
    Lane *lane = LIST_FIRST(&object->lanes);
    while (lane && lane->timeline != timeline)
        lane = LIST_NEXT(lane, link);
    if (lane)
        return lane;
    lane = report_unless_allocated(malloc(sizeof *lane));
    *lane = (Lane){.timeline = timeline};
    TAILQ_INIT(&lane->transfers);
    LIST_INSERT_HEAD(&object->lanes, lane, link);
    return lane;
}

static bool extend(Transfer *transfer, const Transfer *row) {
    if (transfer->writes != row->writes || transfer->width != row->width ||
        row->start < transfer->start + transfer->width)
        return false;
    if (transfer->rows == 1)
        transfer->pitch = row->start - transfer->start;
    if (row->start != transfer->start + transfer->rows * transfer->pitch)
        return false;
    transfer->rows++;
    return true;
}

static void remember(const Transfer *row) {
    memset(row->object->clearings, 0, sizeof row->object->clearings);
    Lane *lane = lane_for(row->object, row->task->moment.timeline);
    Transfer *last = TAILQ_LAST(&lane->transfers, TransferList);
    // The two sides of a copy alternate.
    for (int back = 0; back < 2 && last && last->task == row->task; back++) {
        if (extend(last, row))
            return;
        last = TAILQ_PREV(last, TransferList, link);
    }
    Transfer *transfer = report_unless_allocated(malloc(sizeof *transfer));
    *transfer = *row;
    transfer->lane = lane;
    STAILQ_INSERT_TAIL(&remembered, transfer, by_age);
    checked_task_share(transfer->task);
    transfer->object->transfer_count++;
    TAILQ_INSERT_TAIL(&lane->transfers, transfer, link);
}

// The first byte that they share, or 0.
static uintptr_t overlap(const Transfer *transfer, uintptr_t start, size_t size) {
    size_t row = start < transfer->start + transfer->width
                     ? 0
                     : (start - transfer->start - transfer->width) / transfer->pitch + 1;
    uintptr_t first = transfer->start + row * transfer->pitch;
    if (row >= transfer->rows || first >= start + size)
        return 0;
    return first > start ? first : start;
}

static const char *missing_link(const CheckedTask *earlier) {
    return checked_task_shares_graph(earlier, timeline_current()) ? "edge of the graph"
                                                                  : "stream, event or wait";
}

static void add_rival_note(Finding *finding, const Transfer *rival) {
    finding_add(finding, backtrace_site(&rival->task->queued),
                "%s by this %s, which no %s orders before it", rival->writes ? "written" : "read",
                rival->name, missing_link(rival->task));
}

static void report_access(const Attempt *attempt, const Transfer *rival) {
    const CusimSite *site = &attempt->access->site, *queued = backtrace_site(&rival->task->queued);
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

// A kernel can queue thousands of transfers that nothing orders, so each search also finds how far
// the nearest ones lie from the access.
void transfers_check_access(const Attempt *attempt) {
    const CheckedLaunch *launch = checked_block(attempt->thread)->launch;
    bool writes = touch_writes(attempt->touch);
    Span accessed = {attempt->address, attempt->address + attempt->size - 1};
    Clearing *clearing = &attempt->object->clearings[writes];
    if (is_flag(attempt->touch) ||
        (clearing->launch == launch->first_id && clearing->span.first <= accessed.first &&
         accessed.last <= clearing->span.last))
        return;
    *clearing = (Clearing){launch->first_id, {0, UINTPTR_MAX}};
    FOR_EACH_RIVAL(rival, attempt->object, launch->task) {
        if (!rival->writes && !writes)
            continue;
        uintptr_t end = rival->start + (rival->rows - 1) * rival->pitch + rival->width;
        if (end <= accessed.first)
            clearing->span.first = end > clearing->span.first ? end : clearing->span.first;
        else if (rival->start <= clearing->span.last)
            clearing->span.last = rival->start - 1;
        if (overlap(rival, attempt->address, attempt->size))
            report_access(attempt, rival);
    }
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
                    launch->kernel->site.name, launch->task->how);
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

// Writing what is already there is no race.
static void check_row(Transfer row, const Contents *contents) {
    Object *object = row.object;
    if (object->cells && state_has_launch_unordered_with(row.task))
        race_visit(object, row.start, row.width, compare_with_record, &row);
    FOR_EACH_RIVAL(rival, object, row.task) {
        uintptr_t byte = row.writes || rival->writes ? overlap(rival, row.start, row.width) : 0;
        if (!byte || (contents && rival->writes && is_there_already(&row, contents)))
            continue;
        Finding finding;
        const CusimSite *other = backtrace_site(&rival->task->queued);
        if (begin_report(&finding, &row, byte, other)) {
            add_rival_note(&finding, rival);
            end_report(&finding, &row, other);
        }
    }
    remember(&row);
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
    remember(&(Transfer){timeline_current(), object, start, size, size, .rows = 1, .writes = writes,
                         .name = "kernel"});
}

// To allocate or to free counts as a write of the whole. A worker does it, so the line is the
// task's.
static void note_whole(void *base, bool frees) {
    Object *object = find_live(base, 1);
    if (!object)
        return;
    size_t size = object_size(object);
    check_row((Transfer){timeline_current(), object, object->base, size, size, .rows = 1,
                         .writes = true, .name = frees ? "free" : "allocation"},
              NULL);
    *(frees ? &object->history->freed : &object->history->made) = timeline_current()->queued;
}

void transfers_note_allocation(void *base) {
    note_whole(base, false);
}

void transfers_note_release(void *base) {
    note_whole(base, true);
}
