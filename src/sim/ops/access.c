// Judges the accesses that a plain run's quick tests cannot pass; see compiler/threads/guard.h. It
// refuses only what a GPU's page tables would. An address with nothing behind it is let through, to
// fault by itself.
#include "base/pages.h"
#include "base/span.h"
#include "sim/kernel/engine.h"
#include "sim/kernel/fault.h"
#include "sim/kernel/shared.h"
#include "sim/kernel/thread.h"
#include "sim/memory/host_guard.h"
#include "sim/memory/memory.h"

enum { REMEMBERED_RANGES = 8 };

static bool is_within(const void *address, const void *start, size_t size) {
    return (uintptr_t)address - (uintptr_t)start < size;
}

// The simulator keeps these in its own memory, and a kernel may point at them.
static bool belongs_to_launch(const Launch *launch, const void *address) {
    return is_within(address, launch->parameters, launch->kernel->parameter_bytes) ||
           is_within(address, launch->workspace, sizeof launch->workspace) ||
           is_within(address, &cusim_threadIdx, sizeof(CusimDim3)) ||
           is_within(address, &cusim_blockIdx, sizeof(CusimDim3)) ||
           is_within(address, &cusim_blockDim, sizeof(CusimDim3)) ||
           is_within(address, &cusim_gridDim, sizeof(CusimDim3));
}

// Whether `inside` lies in a variable or in registered memory, and `address` within `slack` of
// that.
static bool is_known(const Launch *launch, const void *inside, const void *address, size_t slack) {
    static _Thread_local struct {
        uint64_t serial;
        unsigned count;
        Span spans[REMEMBERED_RANGES];
    } seen;
    if (seen.serial != launch->serial)
        seen.count = 0;
    seen.serial = launch->serial;
    Span wanted = span_of(inside, 1), *span = seen.spans;
    const Span *end = span + (seen.count < REMEMBERED_RANGES ? seen.count : REMEMBERED_RANGES);
    while (span < end && span_compare(span, &wanted) != 0)
        span++;
    Allocation found;
    if (span == end) {
        if (!memory_find(inside, &found))
            return false;
        span = &seen.spans[seen.count++ % REMEMBERED_RANGES];
        *span = span_of(found.base, found.size);
    }
    return (uintptr_t)address + slack - span->first <= span->last - span->first + 2 * slack;
}

// On the loops engine the running thread may be unknown until it is asked for.
static Thread *culprit(const CusimSite *site, const void *address) {
    const Engine *engine = runner_of(current_thread)->engine;
    if (engine->find_faulting_thread)
        engine->find_faulting_thread(address, true);
    current_thread->site = site;
    return current_thread;
}

__attribute__((cold, noinline)) static void judge_stranger(const CusimSite *site, const void *base,
                                                           void *address) {
    if (!pages_are_mapped(address, 1))
        return;
    Thread *self = culprit(site, address);
    Allocation found;
    bool strayed = memory_find(base, &found);
    Finding finding = {.kind = strayed ? KIND_OUT_OF_BOUNDS : KIND_HOST_POINTER};
    if (strayed) {
        finding_add(&finding, site, "access at offset %td of an object of %zu bytes, by %s",
                    (ptrdiff_t)((uintptr_t)address - (uintptr_t)found.base), found.size,
                    thread_name(self).text);
    } else {
        finding_add(&finding, site,
                    "access to host memory that is not managed, pinned or registered, or to "
                    "another thread's local memory, by %s",
                    thread_name(self).text);
        finding_add(&finding, NULL, "--pageable-memory simulates a GPU that can use host memory");
    }
    thread_fail(self, STATUS_ILLEGAL_ADDRESS, &finding);
}

void *cusim_abi_access(const CusimSite *site, const void *base, void *address, uint32_t alignment) {
    const Thread *self = thread_current(site);
    const Launch *launch = launch_of(self);
    // nvcc keeps a local array in registers, or aligns it as its uses need.
    if (thread_stack_holds(self, address) || belongs_to_launch(launch, address))
        return address;
    if (zone_holds(ZONE_SHARED, address)) {
        char *origin = shared_origin(self->block);
        address = origin + (int32_t)((uintptr_t)address - (uintptr_t)origin);
    } else if (!is_within(address, host_guard.hidden, host_guard.allowed) &&
               !is_known(launch, base, address, CUSIM_VARIABLE_SLACK) &&
               !is_known(launch, address, address, 0)) {
        judge_stranger(site, base, address);
        return address;
    }
    if ((uintptr_t)address & (alignment - 1))
        fault_raise_misaligned(culprit(site, address), "access at", address, alignment);
    return thread_reach(address);
}
