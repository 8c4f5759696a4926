#include "check/race/absent_blocks.h"

#include "check/race/race_report.h"
#include "check/report/findings.h"
#include "check/state/describe.h"

static void report(Severity severity, const CusimSite *site, const char *what, ThreadName thread,
                   const Object *object, uintptr_t byte, const char *state) {
    const Launch *launch = object->owner->launch->launch;
    if (findings_count_again(
            (FindingKey){KIND_ABSENT_BLOCK, severity, site, NULL, launch->kernel->site.name}))
        return;
    Subject subject = subject_of(object, NULL, byte, 1);
    CusimDim3 owner = object->owner->block->index;
    Finding finding = {.severity = severity, .kind = KIND_ABSENT_BLOCK};
    finding_add(&finding, site, "%s by %s reaches %s in block (%u,%u,%u), which %s", what,
                thread.text, describe_subject(&subject).text, owner.x, owner.y, owner.z, state);
    finding_add(
        &finding, NULL,
        severity == SEVERITY_ERROR
            ? "a block must wait, as at a cluster barrier, until the others have done with its shared memory"
            : "a cluster barrier shows that every block of the cluster has started");
    describe_submit(launch, &finding, NULL);
}

bool absent_admit(const Thread *thread, const CusimAccess *access, const Object *object,
                  uintptr_t address) {
    bool has_exited = !object->owner->block->live;
    if (has_exited ||
        !(checked_block(thread)->has_passed_cluster_barrier || launch_of(thread)->cooperative))
        report(has_exited ? SEVERITY_ERROR : SEVERITY_WARNING, &access->site, "an access",
               thread_name(thread), object, address,
               has_exited ? "has exited" : "may not have started");
    return !has_exited;
}

void absent_report_copy(const Attempt *side) {
    report(SEVERITY_ERROR, &side->access->site, "a copy", thread_name(side->thread), side->object,
           side->address, "has exited before a wait saw the copy complete");
}

// An atomic write that a poll has read is over, whatever its order.
static bool check_record(const Record *record, uintptr_t byte, void *context) {
    const Object *object = context;
    const CheckedBlock *owner = object->owner;
    uint32_t block = record_block(*record), rank = record_rank_at(*record, byte % WORD_SIZE);
    if (block != owner->id && record_touch(*record) != TOUCH_OBSERVED_WRITE &&
        race_site_of(record) && order_of(owner, 0, block, rank, record_time(*record)) == ORDER_NONE)
        report(SEVERITY_ERROR, race_site_of(record), "an access",
               state_thread_name(owner->launch, block, rank), object, byte,
               "may have exited by then");
    return true;
}

// An object that is not `shadowed` is in no access's cache, so later ones come to absent_admit.
void absent_note_exit(Block *block) {
    CheckedBlock *checked = block->note;
    order_meet_block(block);
    for (Object *object = checked->shared; object; object = object->next) {
        object->shadowed = false;
        if (checked->launch->watches_races)
            race_visit(object, object->base, object_size(object), check_record, object);
    }
}
