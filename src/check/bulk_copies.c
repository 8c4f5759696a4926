// Checked code's way in for the copies of sim/ops/bulk_copy.h.
#include "check/race/copies.h"
#include "check/report/findings.h"
#include "check/state/describe.h"
#include "check/validity/locate.h"
#include "check/validity/undefined.h"
#include "sim/ops/bulk_copy.h"

#include <stdlib.h>

typedef struct Places {
    CusimAccess *write, *read, *own;
    bool is_tensor;
} Places;

static uint64_t inexact(const void *pointer) {
    return (uintptr_t)pointer | CUSIM_BASE_INEXACT;
}

// This checks the mbarrier's address, and lets those who wait there follow what the thread has
// done.
static void enlist(const Places *places, uint64_t *mbarrier) {
    uint32_t how = CUSIM_ATOMIC(CUSIM_ATOMIC_COUNT_DOWN, CUSIM_TYPE_U64, CUSIM_SCOPE_CLUSTER,
                                CUSIM_ORDER_RELEASE);
    cusim_check_atomic(places->own, inexact(mbarrier), mbarrier, how, 0, 0, 0);
}

// A program may describe more than there is on purpose, so that is an error only if a box goes
// there.
static void check_extent(const BulkCopy *copy, const CopyPlan *plan, const CusimAccess *access) {
    const Object *object = objects_find((uintptr_t)plan->global);
    if (!object || !object_size(object) ||
        object_holds(object, (uintptr_t)plan->global, plan->global_size))
        return;
    bool goes_there = false;
    for (const CopyRun *run = plan->runs; run < plan->runs + plan->count; run++) {
        const char *global = copy->mbarrier ? run->from : run->to;
        goes_there |= global && !object_holds(object, (uintptr_t)global, run->size);
    }
    Finding finding = {.severity = goes_there ? SEVERITY_ERROR : SEVERITY_WARNING,
                       .kind = KIND_OUT_OF_BOUNDS};
    if (findings_count_again((FindingKey){finding.kind, finding.severity, &access->site, NULL,
                                          launch_of(copy->thread)->kernel->site.name}))
        return;
    Subject subject = subject_of(object, NULL, (uintptr_t)plan->global, plan->global_size);
    finding_add(&finding, &access->site, "a tensor map describes %s, and the box that %s %s %s",
                describe_subject(&subject).text, thread_name(copy->thread).text,
                copy->mbarrier ? "loads" : "stores",
                goes_there ? "reaches past the end" : "happens to lie inside");
    describe_add_history(&finding, &subject);
    describe_submit_in_kernel(copy->thread, &finding, NULL);
}

static Attempt admit(Thread *self, CusimAccess *access, const char *base, const char *address,
                     size_t size, Touch touch) {
    uintptr_t at = (uintptr_t)address;
    Object *object =
        address ? locate(self, access, inexact(base), at, size, touch != TOUCH_READ) : NULL;
    return (Attempt){self, access, object, at, size, .touch = touch};
}

static char *bytes_of(const Attempt *side) {
    return side->object ? side->object->bytes + (side->address - side->object->base) : NULL;
}

// A run whose source is bad is filled, and one whose destination is bad is left out.
static void start(const BulkCopy *copy, CopyPlan *plan) {
    Thread *self = copy->thread;
    const Places *places = copy->note;
    bool loads = copy->mbarrier, reads_now = copy->how & CUSIM_COPY_READS_NOW;
    if (loads)
        enlist(places, copy->mbarrier);
    if (places->is_tensor)
        check_extent(copy, plan, loads ? places->read : places->write);
    CopySides *all = report_unless_allocated(calloc(plan->count + 1, sizeof *all));
    for (size_t i = 0; i < plan->count; i++) {
        CopyRun *run = &plan->runs[i];
        CopySides *sides = &all[i];
        const char *source = !loads ? copy->shared : plan->global ? plan->global : run->from;
        sides->read =
            admit(self, places->read, source, reads_now ? NULL : run->from, run->size, TOUCH_READ);
        sides->write = admit(self, places->write, loads ? copy->shared : plan->global, run->to,
                             run->size, plan->reduction ? TOUCH_ATOMIC_WRITE : TOUCH_WRITE);
        if (!plan->reduction)
            undefined_copy(self, places->write, sides->write.object, sides->write.address,
                           places->read, sides->read.object, sides->read.address, run->size);
        *run = (CopyRun){bytes_of(&sides->write), reads_now ? run->from : bytes_of(&sides->read),
                         sides->write.object ? run->size : 0};
        run->from = run->size ? run->from : NULL;
    }
    copies_start(self, bulk_copy_request(copy, plan), all);
    free(all);
}

void cusim_check_copy_bulk(CusimAccess *write, CusimAccess *read, CusimAccess *own, uint32_t how,
                           void *to, const void *from, uint32_t size, void *mbarrier,
                           uint32_t blocks) {
    Places places = {write, read, own, false};
    write->size = read->size = size;
    bulk_copy_range((BulkCopy){thread_enter(&write->site), how, blocks,
                               mbarrier ? to : (char *)from, mbarrier, start, &places},
                    mbarrier ? (char *)from : to, size);
}

void cusim_check_copy_tensor(CusimAccess *write, CusimAccess *read, CusimAccess *own, uint32_t how,
                             void *shared, const void *map, uint32_t rank, void *mbarrier,
                             uint32_t blocks, int32_t x0, int32_t x1, int32_t x2, int32_t x3,
                             int32_t x4, uint64_t offsets) {
    Thread *self = thread_enter(&write->site);
    Places places = {write, read, own, true};
    TensorMap fields;
    write->size = read->size = TENSOR_UNIT;
    own->size = sizeof fields;
    own->alignment = thread_stack_holds(self, map) ? 1 : TENSOR_MAP_ALIGNMENT;
    cusim_check_copy(own, 0, &fields, own, inexact(map), (void *)map, sizeof fields);
    Attempt reading = admit(self, own, map, map, sizeof fields, TOUCH_READ);
    copies_check_map(&reading);
    bulk_copy_tensor((BulkCopy){self, how, blocks, shared, mbarrier, start, &places}, &fields,
                     &(TensorPlace){rank, {x0, x1, x2, x3, x4}, offsets});
}
