#include "check/race/race_report.h"

#include "check/race/families.h"
#include "check/race/signals.h"
#include "check/report/findings.h"
#include "check/state/describe.h"
#include "sim/report/names.h"

#include <stdio.h>

static const struct {
    const char *noun, *participle;
} words[] = {
    [TOUCH_READ] = {"read", "read"},
    [TOUCH_VOLATILE_READ] = {"volatile read", "read as volatile"},
    [TOUCH_VOLATILE_TEST] = {"volatile read", "read as volatile"},
    [TOUCH_ATOMIC_READ] = {"atomic read", "polled"},
    [TOUCH_BLOCK_ATOMIC_READ] = {"block-scoped atomic read", "read by a block-scoped atomic"},
    [TOUCH_WRITE] = {"write", "written"},
    [TOUCH_VOLATILE_WRITE] = {"volatile write", "written as volatile"},
    [TOUCH_ATOMIC_WRITE] = {"atomic update", "updated atomically"},
    [TOUCH_BLOCK_ATOMIC_WRITE] = {"block-scoped atomic update", "updated by a block-scoped atomic"},
    [TOUCH_OBSERVED_WRITE] = {"write", "written"},
    [TOUCH_ECHO] = {"write", "written"},
    [TOUCH_COVERED] = {"access", "read or given another value"},
};

const char *touch_noun(Touch touch) {
    return words[touch].noun;
}

const char *touch_participle(Touch touch) {
    return words[touch].participle;
}

static const char *what_is_missing(const Attempt *attempt, Conflict conflict, const Record *record,
                                   uint32_t rank, Link link) {
    const CheckedBlock *block = checked_block(attempt->thread);
    if (conflict == CONFLICT_CACHED)
        return "in the same launch; __ldg and ld.global.nc may still give the old value, even after a barrier";
    if (conflict == CONFLICT_AFTER_CACHED)
        return "with __ldg or ld.global.nc, which promise that the launch never writes it";
    if (conflict == CONFLICT_SHARED_PROXY || conflict == CONFLICT_GLOBAL_PROXY)
        return attempt->access->flags & CUSIM_ACCESS_WGMMA
                   ? "with no fence.proxy.async in between; wgmma needs one besides a barrier"
                   : "with no fence.proxy.async in between; a bulk copy needs one besides a barrier";
    if (conflict == CONFLICT_MAP_PROXY)
        return "and this block has no fence.proxy.tensormap::generic.acquire of that tensor map in between";
    if (race_flags_of(record) & CUSIM_ACCESS_NEVER_AWAITED)
        return "and no wait saw it complete; wait_group.read waits only until the source is read";
    if (conflict == CONFLICT_SCOPE)
        return (attempt->access->flags | race_flags_of(record)) & CUSIM_ACCESS_CLUSTER &&
                       !state_shares_cluster(block, record_block(*record))
                   ? "and a cluster's scope does not cover another cluster"
                   : "and a block's scope does not cover another block";
    if (conflict == CONFLICT_UNFENCED)
        return "which then fenced and set a flag; the flag's reader needs a fence too";
    if (conflict == CONFLICT_LOCKSTEP)
        return "with no __syncwarp in between; lanes need not run in lockstep";
    if (state_overlaps(block->launch, record_block(*record)))
        return "in a kernel that this dependent launch may overlap until it calls "
               "cudaGridDependencySynchronize";
    if (record_block(*record) - block->launch->first_id >= block->launch->block_count)
        return families_explain(state_launch_of(record_block(*record))->task, block->launch->task)
                   ?: (checked_task_shares_graph(state_launch_of(record_block(*record))->task,
                                                 block->launch->task)
                           ? "in a kernel that no edge of the graph orders before this one"
                           : "in a kernel that no stream, event or wait orders before this one");
    if (link.set)
        return "and a flag or counter links the two blocks, but orders nothing without fences";
    if (record_block(*record) != block->id)
        return state_shares_cluster(block, record_block(*record))
                   ? "with no cluster barrier in between"
                   : "with nothing that orders the two blocks";
    return (rank ^ rank_of(attempt->thread)) < WARP_SIZE
               ? "with no barrier or __syncwarp in between"
               : "with no barrier in between";
}

static void add_other_launch(Finding *finding, const CheckedLaunch *other) {
    finding_add(finding, backtrace_site(&other->task->queued), "that kernel, %s, was %s here",
                name_shorten(other->kernel->site.name).text, other->task->how);
}

// "block (0,0,0) thread (1,0,0)", or "a bulk copy that block (0,0,0) thread (1,0,0) started"
static Phrase name_agent(uint32_t flags, ThreadName thread, const char *verb) {
    Phrase phrase;
    if (flags & CUSIM_ACCESS_WGMMA)
        snprintf(phrase.text, sizeof phrase.text, "a wgmma that %s %s", thread.text, verb);
    else if (flags & CUSIM_ACCESS_ASYNC)
        snprintf(phrase.text, sizeof phrase.text, "%s copy that %s %s",
                 flags & CUSIM_ACCESS_BULK ? "a bulk" : "an asynchronous", thread.text, verb);
    else
        snprintf(phrase.text, sizeof phrase.text, "%s", thread.text);
    return phrase;
}

static bool is_known(const Attempt *attempt, Severity severity, const CusimSite *other_site) {
    return findings_count_again((FindingKey){KIND_RACE, severity, &attempt->access->site,
                                             other_site,
                                             launch_of(attempt->thread)->kernel->site.name});
}

static Subject add_attempt(Finding *finding, const Attempt *attempt, uintptr_t byte) {
    Subject subject = subject_of(attempt->object, attempt->access, attempt->address, attempt->size);
    if (attempt->size != attempt->access->size)
        subject = subject_of(attempt->object, NULL, byte, 1);
    finding_add(finding, &attempt->access->site, "%s of %s by %s", touch_noun(attempt->touch),
                describe_subject(&subject).text,
                name_agent(attempt->access->flags, thread_name(attempt->thread), "starts").text);
    return subject;
}

void race_report_copy_in_flight(const Attempt *attempt, const Attempt *side, CopyNeed need,
                                uintptr_t byte) {
    static const char *const missing[] = {
        [COPY_NEEDS_COMMIT] = "which has not been committed to a group and waited for",
        [COPY_NEEDS_GROUP_WAIT] = "and no wait of that thread has covered its group",
        [COPY_NEEDS_FULL_WAIT] = "and wait_group.read waits only until the source is read",
        [COPY_NEEDS_MBARRIER_WAIT] = "and no wait at its mbarrier has seen it complete",
        [COPY_NEEDS_OWN_PHASE] =
            ("and the wait at its mbarrier since then was for the phase before, "
             "which had already ended; its parity may be wrong"),
    };
    if (is_known(attempt, SEVERITY_ERROR, &side->access->site))
        return;
    Finding finding = {.kind = KIND_RACE};
    Subject subject = add_attempt(&finding, attempt, byte);
    finding_add(&finding, &side->access->site, "%s by %s, %s", touch_participle(side->touch),
                name_agent(side->access->flags, thread_name(side->thread), "started").text,
                missing[need]);
    describe_add_history(&finding, &subject);
    describe_submit_in_kernel(attempt->thread, &finding, &side->access->site);
}

// A race that a row's overrun is part of makes an error of that warning. Null if there is none.
static const Finding *find_overrun(const CusimSite *site) {
    return findings_find((FindingKey){KIND_OUT_OF_BOUNDS, SEVERITY_WARNING, site, NULL, NULL});
}

static Link find_link(const Attempt *attempt, Conflict conflict, const Record *record,
                      uintptr_t byte) {
    const CheckedBlock *block = checked_block(attempt->thread);
    if ((conflict != CONFLICT_RACE && conflict != CONFLICT_UNFENCED) ||
        state_launch_of(record_block(*record)) != block->launch)
        return (Link){0};
    return signals_find_link(block, record, byte);
}

static void add_fix(Finding *finding, Conflict conflict, Link link) {
    if (link.set && conflict == CONFLICT_RACE)
        finding_add(
            finding, link.set,
            "that block sets the flag here; it needs __threadfence() after that access and before this");
    if (link.read)
        finding_add(finding, link.read, "this block reads the flag here%s",
                    link.is_read_fenced && conflict == CONFLICT_RACE
                        ? ""
                        : "; it needs __threadfence() after this and before its access");
}

void race_report(const Attempt *attempt, Conflict conflict, const Record *record, uint32_t rank,
                 uintptr_t byte) {
    if (attempt->is_judged)
        return;
    const CheckedLaunch *launch = checked_block(attempt->thread)->launch;
    const CusimSite *other_site = race_site_of(record);
    bool is_error = conflict == CONFLICT_RACE || conflict == CONFLICT_SCOPE ||
                    conflict == CONFLICT_SHARED_PROXY || conflict == CONFLICT_MAP_PROXY ||
                    conflict == CONFLICT_CACHED;
    Severity severity = is_error ? SEVERITY_ERROR : SEVERITY_WARNING;
    // The read may have seen nothing only because the write was late.
    if (is_error && !touch_writes(record_touch(*record)) && other_site)
        findings_withdraw(KIND_UNINITIALIZED, other_site);
    const Finding *overrun = conflict != CONFLICT_RACE
                                 ? NULL
                                 : find_overrun(&attempt->access->site) ?: find_overrun(other_site);
    if (overrun ? describe_is_repeat(attempt->thread, overrun->kind, &overrun->remarks[0].site)
                : is_known(attempt, severity, other_site))
        return;

    const CheckedLaunch *other = state_launch_of(record_block(*record));
    Finding finding = {.severity = severity, .kind = overrun ? overrun->kind : KIND_RACE};
    if (overrun)
        finding_add(&finding, &overrun->remarks[0].site,
                    "%s, which causes this race:", overrun->remarks[0].text);
    Subject subject = add_attempt(&finding, attempt, byte);
    Link link = find_link(attempt, conflict, record, byte);
    uint32_t flags = race_flags_of(record);
    finding_add(&finding, other_site, "%s by %s, %s", touch_participle(record_touch(*record)),
                name_agent(flags, state_thread_name(other, record_block(*record), rank),
                           flags & CUSIM_ACCESS_NEVER_AWAITED ? "started" : "waited for")
                    .text,
                what_is_missing(attempt, conflict, record, rank, link));
    place_add_callers(&finding, record);
    add_fix(&finding, conflict, link);
    if (other != launch)
        add_other_launch(&finding, other);
    describe_add_history(&finding, &subject);
    describe_submit_in_kernel(attempt->thread, &finding, overrun ? NULL : other_site);
}
