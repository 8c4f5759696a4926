// What a kernel asks of the device besides its instructions: the heap, and ways to stop.
#include "sim/events.h"
#include "sim/loops/gang_abi.h"
#include "sim/memory.h"
#include "sim/running.h"
#include "sim/thread.h"

#include <stdio.h>

void *cusim_abi_malloc(const CusimSite *site, uint64_t size) {
    thread_enter(site);
    void *pointer;
    memory_allocate(MEMORY_HEAP, size, 0, &pointer);
    return pointer;
}

// A block of the heap is aligned to its size, rounded up to a power of two, or to a page.
void *cusim_abi_malloc_aligned(const CusimSite *site, uint64_t size, uint64_t alignment) {
    void *pointer = cusim_abi_malloc(site, size && size < alignment ? alignment : size);
    if (alignment && (uintptr_t)pointer % alignment)
        cusim_abi_unsupported(site, "so large an alignment on the device's heap");
    return pointer;
}

void cusim_abi_free(const CusimSite *site, void *pointer) {
    Thread *self = thread_enter(site);
    if (!pointer || memory_release(pointer, 1u << MEMORY_HEAP) == STATUS_OK)
        return;
    if (listener) {
        listener->release_refused(pointer, false);
        return;
    }
    Finding finding = {.kind = "invalid-free"};
    finding_add(&finding, site,
                "%s frees memory that is already free or did not come from malloc in a kernel",
                thread_name(self).text);
    thread_fail(self, STATUS_LAUNCH_FAILURE, &finding);
}

// Every thread that fails prints, in CUDA's own words, so the launch's state is not looked at.
void cusim_abi_gang_assert_fail(const char *condition, const char *file, uint32_t line,
                                const char *function) {
    Thread *self = thread_current(NULL);
    if (thread_stack_is_low(self))
        thread_attend(self);
    CusimDim3 block = self->block->index, index = self->index;
    fprintf(stderr, "%s:%u: %s: block: [%u,%u,%u], thread: [%u,%u,%u] Assertion `%s` failed.\n",
            file, line, function, block.x, block.y, block.z, index.x, index.y, index.z, condition);
    running_fail(launch_of(self), STATUS_ASSERT);
}

void cusim_abi_assert_fail(const char *condition, const char *file, uint32_t line,
                           const char *function) {
    cusim_abi_gang_assert_fail(condition, file, line, function);
    thread_escape(current_thread);
}

// A trap is the program's own decision, but a GPU's silence about it helps nobody.
void cusim_abi_trap(const CusimSite *site) {
    Thread *self = thread_enter(site);
    Finding finding = {.severity = SEVERITY_WARNING, .kind = "trap"};
    finding_add(&finding, site, "%s aborted the kernel", thread_name(self).text);
    thread_fail(self, STATUS_LAUNCH_FAILURE, &finding);
}

void cusim_abi_misuse(const CusimSite *site, const char *rule) {
    Thread *self = thread_enter(site);
    Finding finding = {.kind = "invalid-argument"};
    finding_add(&finding, site, "%s calls %s, which needs %s", thread_name(self).text, site->name,
                rule);
    thread_fail(self, STATUS_LAUNCH_FAILURE, &finding);
}

void cusim_abi_unsupported(const CusimSite *site, const char *feature) {
    report_unsupported_at(site, feature);
}
