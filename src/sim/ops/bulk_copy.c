#include "sim/ops/bulk_copy.h"

#include "intrinsics/atomic.h"
#include "sim/kernel/cluster.h"
#include "sim/kernel/thread.h"
#include "sim/memory/host_guard.h"
#include "sim/ops/atomics.h"

#include <stdlib.h>

static void reduce(const CopyPlan *plan, const CopyRun *run) {
    CusimAtomicOp op = (CusimAtomicOp)(plan->reduction & 0xff);
    CusimAtomicType type = (CusimAtomicType)(plan->reduction >> 8 & 0xff);
    unsigned size = atomic_type_size(type);
    for (size_t at = 0; at < run->size; at += size) {
        uint64_t operand = 0, old;
        memcpy(&operand, run->from + at, size);
        do
            old = atomics_load(run->to + at, size);
        while (!atomics_replace(run->to + at, size, old,
                                atomic_combine(op, type, plan->keeps_subnormals, old, operand, 0)));
    }
}

void bulk_copy_reduce(CopyPlan *plan, uint32_t reduction, bool keeps_subnormals) {
    plan->combine = reduce;
    plan->reduction = reduction;
    plan->keeps_subnormals = keeps_subnormals;
}

// `blocks` loses a bit each time. Without multicast it is 1, and the addresses stay.
bool bulk_copy_next_block(BulkCopy *copy) {
    const Thread *self = copy->thread;
    if (!copy->blocks)
        return false;
    if (copy->blocks >> launch_of(self)->cluster_blocks)
        cusim_abi_misuse(self->site, "a mask of blocks that the cluster has");
    const Block *home = copy->mbarrier ? cluster_holder(self->block, copy->mbarrier) : self->block;
    if (!home || !shared_holds(home, copy->shared))
        cusim_abi_misuse(
            self->site,
            copy->mbarrier
                ? "a destination and an mbarrier in the shared memory of one block of the cluster"
                : "a source in the block's own shared memory");
    if (copy->how & CUSIM_COPY_MULTICASTS) {
        uint32_t rank = (uint32_t)__builtin_ctz(copy->blocks);
        copy->shared = cusim_abi_cluster_map(copy->shared, rank);
        copy->mbarrier = cusim_abi_cluster_map(copy->mbarrier, rank);
    }
    copy->blocks &= copy->blocks - 1;
    return true;
}

void bulk_copy_range(BulkCopy copy, char *other, uint32_t size) {
    Thread *self = copy.thread;
    bool loads = copy.mbarrier, reads_now = copy.how & CUSIM_COPY_READS_NOW;
    uint32_t reduction = (uint16_t)copy.how;
    bool is_global = !reads_now && !(loads && reduction);
    if (is_global ? zone_holds(ZONE_SHARED, other) || thread_stack_holds(self, other)
                  : !reads_now && !shared_holds(self->block, other))
        cusim_abi_misuse(self->site, "each address in the memory space that the copy names");
    async_copy_require_alignment(self, copy.shared, reads_now ? size : TENSOR_UNIT, loads);
    if (!reads_now)
        async_copy_require_alignment(self, other, TENSOR_UNIT, !loads);
    while (bulk_copy_next_block(&copy)) {
        CopyPlan *plan = copy_plan_create(1);
        const char *source = reads_now ? memcpy(plan->value, other, size)
                             : loads   ? other
                                       : copy.shared;
        if (size)
            copy_plan_add(plan, loads ? copy.shared : other, source, size);
        if (reduction)
            bulk_copy_reduce(plan, reduction, false);
        plan->global = is_global ? other : NULL;
        plan->global_size = size;
        copy.start(&copy, plan);
    }
}

// Most runs lie in a page that the one before has touched.
static void touch(const Thread *self, const char *address, size_t size, bool writes,
                  uintptr_t *page) {
    enum { SMALLEST_PAGE = 4096 };
    uintptr_t last = ((uintptr_t)address + size - 1) / SMALLEST_PAGE;
    if (address && (last != *page || (uintptr_t)address / SMALLEST_PAGE != last))
        async_copy_touch(self, address, size, writes);
    *page = last;
}

void bulk_copy_start_plainly(const BulkCopy *copy, CopyPlan *plan) {
    Thread *self = copy->thread;
    char *global = (char *)plan->global;
    ptrdiff_t distance = global && plan->count
                             ? (char *)cusim_abi_access(self->site, global, global, 1) - global
                             : 0;
    uintptr_t read_page = 0, written_page = 0;
    for (CopyRun *run = plan->runs; run < plan->runs + plan->count; run++) {
        if (!copy->mbarrier)
            run->to += distance;
        else if (run->from)
            run->from += distance;
        touch(self, run->from, run->size, false, &read_page);
        touch(self, run->to, run->size, true, &written_page);
    }
    async_copy_start(self, bulk_copy_request(copy, plan));
}

void cusim_abi_copy_bulk(const CusimSite *site, uint32_t how, void *to, const void *from,
                         uint32_t size, void *mbarrier, uint32_t blocks) {
    bulk_copy_range((BulkCopy){thread_enter(site), how, blocks, mbarrier ? to : (char *)from,
                               mbarrier, bulk_copy_start_plainly, NULL},
                    mbarrier ? (char *)from : to, size);
}
