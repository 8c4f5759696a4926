#include "sim/kernel/waiters.h"

#include "sim/kernel/async_copy.h"
#include "sim/kernel/engine.h"
#include "sim/kernel/matrix.h"
#include "sim/kernel/shared.h"
#include "sim/kernel/thread.h"

#include <stdio.h>

static int compare_indices(CusimDim3 a, CusimDim3 b) {
    if (a.z != b.z)
        return a.z < b.z ? -1 : 1;
    if (a.y != b.y)
        return a.y < b.y ? -1 : 1;
    return (a.x > b.x) - (a.x < b.x);
}

static bool comes_before(const WaiterGroup *a, const WaiterGroup *b) {
    int order = compare_indices(a->block, b->block);
    return (order ? order : compare_indices(a->thread, b->thread)) < 0;
}

static bool same_line(const CusimSite *a, const CusimSite *b) {
    return a == b || (a && b && a->file == b->file && a->line == b->line && a->column == b->column);
}

static void add(Waiters *waiters, WaiterGroup one) {
    for (unsigned i = 0; i < waiters->group_count; i++) {
        WaiterGroup *group = &waiters->groups[i];
        // Spinners share a place; barriers that a macro put on one line are still different.
        if (group->spinning == one.spinning &&
            memcmp(&group->mbarrier, &one.mbarrier, sizeof one.mbarrier) == 0 &&
            (one.spinning ? same_line(group->site, one.site) : group->site == one.site)) {
            unsigned count = group->count + 1;
            if (comes_before(&one, group))
                *group = one;
            group->count = count;
            return;
        }
    }
    if (waiters->group_count < sizeof waiters->groups / sizeof *waiters->groups)
        waiters->groups[waiters->group_count++] = one;
}

void waiters_add_block(Waiters *waiters, const Block *block) {
    const Runner *runner = block->runner;
    for (uint32_t rank = 0; rank < runner->launch->block_threads; rank++) {
        const Thread *thread = &block->threads[rank];
        if (thread->state == THREAD_EXITED)
            continue;
        const Recurrence *record = &thread->carrier->recurrence;
        WaiterGroup one = {.count = 1, .block = block->index, .thread = thread->index};
        bool circling = runner->probe && record->probe == runner->probe && record->proved &&
                        (runner->launch->attention & ATTENTION_PROBE);
        one.spinning = circling && record->spin_site;
        // Only the thread itself may read the site of one that is moving.
        if (circling)
            one.site = one.spinning ? record->spin_site : record->first_site;
        else if (thread->state != THREAD_MOVING)
            one.site = thread->site;
        else
            continue;
        const PollHistory *polls = &thread->carrier->polls;
        one.at_mbarrier = one.spinning && shared_holds(block, polls->mbarrier) &&
                          (runner->engine->runs_gangs || polls->address == polls->mbarrier);
        if (one.at_mbarrier)
            one.mbarrier = async_copy_count(block, polls->mbarrier);
        if (matrix_waits_in_vain(thread))
            one.absentees = matrix_absentees(thread);
        add(waiters, one);
    }
}

static bool lacks_partners(const WaiterGroup *group) {
    return group->absentees.lanes || group->absentees.threads;
}

// Wrong bytes and missing partners are causes, where missing arrivals may be only an effect.
static int blame(const WaiterGroup *group) {
    if (group->mbarrier.bytes != group->mbarrier.expected_bytes)
        return 4;
    return lacks_partners(group) ? 3 : group->spinning + group->at_mbarrier;
}

static const WaiterGroup *find_chief(const Waiters *waiters) {
    const WaiterGroup *chief = waiters->groups;
    for (unsigned i = 1; i < waiters->group_count; i++) {
        const WaiterGroup *group = &waiters->groups[i];
        if (blame(group) != blame(chief) ? blame(group) > blame(chief) : comes_before(group, chief))
            chief = group;
    }
    return chief;
}

#define COUNTS_FORMAT \
    "the phase of parity %u of an mbarrier, which has %u of its %u arrivals, and %d bytes where it expects %d"
#define COUNTS(of) \
    (of).parity, (of).arrivals, (of).expected_arrivals, (of).bytes, (of).expected_bytes

void waiters_explain_deadlock(const Waiters *waiters, Finding *finding) {
    const WaiterGroup *chief = find_chief(waiters);
    ThreadName name = thread_name_at(chief->block, chief->thread);
    if (lacks_partners(chief)) {
        matrix_explain_wait(chief->site, name.text, chief->absentees, finding);
        return;
    }
    MbarrierCounts counts = chief->mbarrier;
    finding->kind = chief->at_mbarrier ? KIND_MBARRIER : KIND_DEADLOCK;
    if (!chief->at_mbarrier) {
        finding_add(finding, chief->site,
                    "%s waits here for ever: every thread spins or waits, and nothing that could "
                    "release them can run",
                    name.text);
        return;
    }
    finding_add(finding, chief->site, "deadlock: %s waits for ever for " COUNTS_FORMAT, name.text,
                COUNTS(counts));
    if (!counts.arrivals && !counts.bytes && !counts.expected_bytes)
        finding_add(finding, NULL,
                    "nothing has come in this phase; a wait for the one before needs parity %u",
                    !counts.parity);
}

void waiters_add_notes(const Waiters *waiters, Finding *finding) {
    for (unsigned i = 0; i < waiters->group_count; i++) {
        const WaiterGroup *group = &waiters->groups[i];
        char others[48] = "", awaited[192] = "";
        if (group->at_mbarrier)
            snprintf(awaited, sizeof awaited, ", for " COUNTS_FORMAT, COUNTS(group->mbarrier));
        if (group->count > 1)
            snprintf(others, sizeof others, " and %u more", group->count - 1);
        finding_add(finding, group->site, "%s%s %s%s here%s",
                    thread_name_at(group->block, group->thread).text, others,
                    group->spinning ? "spin" : "wait", group->count > 1 ? "" : "s", awaited);
    }
}
