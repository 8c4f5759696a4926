// The ways in which a thread stops its kernel, or the program.
#include "abi/gang_abi.h"
#include "sim/kernel/lineage.h"
#include "sim/kernel/running.h"
#include "sim/kernel/thread.h"
#include "sim/memory/host_guard.h"

#include <stdio.h>

// PTX keeps its strings in device memory.
static const char *text_at(const char *address) {
    return host_guard_unguarded(address);
}

// Every thread that fails prints, in CUDA's own words, so the launch's state is not looked at.
void cusim_abi_gang_assert_fail(const char *condition, const char *file, uint32_t line,
                                const char *function) {
    Thread *self = thread_current(NULL);
    if (thread_stack_is_low(self))
        thread_attend(self);
    CusimDim3 block = self->block->index, index = self->index;
    fprintf(stderr, "%s:%u: %s: block: [%u,%u,%u], thread: [%u,%u,%u] Assertion `%s` failed.\n",
            text_at(file), line, text_at(function), block.x, block.y, block.z, index.x, index.y,
            index.z, text_at(condition));
    if (running_fail(launch_of(self), STATUS_ASSERT) && launch_of(self)->lineage) {
        Finding notes = {0};
        lineage_add_notes(launch_of(self), &notes);
        finding_print_as_notes(&notes, false);
    }
}

void cusim_abi_assert_fail(const char *condition, const char *file, uint32_t line,
                           const char *function) {
    cusim_abi_gang_assert_fail(condition, file, line, function);
    thread_escape(current_thread);
}

// A trap is the program's own decision, but a GPU's silence about it helps nobody.
void cusim_abi_trap(const CusimSite *site) {
    Thread *self = thread_enter(site);
    Finding finding = {.severity = SEVERITY_WARNING, .kind = KIND_TRAP};
    finding_add(&finding, site, "%s aborted the kernel", thread_name(self).text);
    thread_fail(self, STATUS_LAUNCH_FAILURE, &finding);
}

void cusim_abi_misuse(const CusimSite *site, const char *rule) {
    Thread *self = thread_enter(site);
    Finding finding = {.kind = KIND_INVALID_ARGUMENT};
    finding_add(&finding, site, "%s calls %s, which needs %s", thread_name(self).text, site->name,
                rule);
    thread_fail(self, STATUS_LAUNCH_FAILURE, &finding);
}

void cusim_abi_unsupported(const CusimSite *site, const char *feature) {
    report_unsupported_at(site, feature);
}
