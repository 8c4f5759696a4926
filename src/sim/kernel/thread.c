#include "sim/kernel/thread.h"

#include "base/procfs.h"
#include "sim/kernel/call_chain.h"
#include "sim/kernel/fault.h"
#include "sim/kernel/probe.h"
#include "sim/kernel/progress.h"
#include "sim/kernel/runner.h"
#include "sim/kernel/running.h"

#include <stdio.h>

THREAD_LOCAL Thread *current_thread;
THREAD_LOCAL CusimDim3 cusim_threadIdx, cusim_blockIdx, cusim_blockDim, cusim_gridDim;
THREAD_LOCAL DeviceView cusim_device_view;

// The names that debuggers look for. Only the first is exported.
#define ALIAS(name, target) \
    extern _Thread_local __typeof__(target) name __attribute__((alias(#target)))
ALIAS(cusim_debug_thread, current_thread);
ALIAS(threadIdx, cusim_threadIdx);
ALIAS(blockIdx, cusim_blockIdx);
ALIAS(blockDim, cusim_blockDim);
ALIAS(gridDim, cusim_gridDim);

// Not inlined: an idle fiber may change pthread, and thread-local addresses must not outlive that.
__attribute__((noinline)) static void run_kernel(Carrier *carrier) {
    Thread *self = carrier->thread;
    const Launch *launch = launch_of(self);
    carrier->position_depth = 0;
    progress_forget(&carrier->polls);
    thread_bind(self);
    thread_bind_launch(launch);
    launch->entry(launch->parameters);
}

void thread_carry(Carrier *carrier) {
    if (sigsetjmp(carrier->escape, 0)) {
        fault_report_pending(carrier->thread);
        runner_retire(carrier->thread);
    }
    while (carrier->thread) {
        run_kernel(carrier);
        runner_retire(carrier->thread);
    }
}

void thread_escape(Thread *self) {
    siglongjmp(self->carrier->escape, 1);
}

void thread_report(const Thread *self, Finding *finding) {
    if (self == current_thread)
        call_chain_add_own(finding);
    running_report(launch_of(self), finding);
}

void thread_fail(Thread *self, Status status, Finding *finding) {
    if (running_fail(launch_of(self), status))
        thread_report(self, finding);
    thread_escape(self);
}

ThreadName thread_name_at(CusimDim3 block, CusimDim3 index) {
    ThreadName name;
    snprintf(name.text, sizeof name.text, "block (%u,%u,%u) thread (%u,%u,%u)", block.x, block.y,
             block.z, index.x, index.y, index.z);
    return name;
}

ThreadName thread_name(const Thread *thread) {
    return thread_name_at(thread->block->index, thread->index);
}

// "5", "5,3" or "5,0,1"
static void abbreviate(CusimDim3 index, char *text, size_t size) {
    if (index.z)
        snprintf(text, size, "%u,%u,%u", index.x, index.y, index.z);
    else if (index.y)
        snprintf(text, size, "%u,%u", index.x, index.y);
    else
        snprintf(text, size, "%u", index.x);
}

void thread_name_pthread(const Carrier *carrier, const Thread *thread) {
    enum { LONGEST_NAME = 15 };
    char block[36], index[36], name[80] = THREAD_NAME_PREFIX "idle";
    if (thread) {
        abbreviate(thread->block->index, block, sizeof block);
        abbreviate(thread->index, index, sizeof index);
        // A name that was cut short would be another thread's.
        if (snprintf(name, sizeof name, "b%s t%s", block, index) > LONGEST_NAME)
            snprintf(name, sizeof name, "b* t%s", index);
    }
    procfs_name_thread(carrier->debug.tid, name);
}

void thread_refuse_host_call(const CusimSite *site) {
    Finding finding = {.kind = KIND_HOST_CALL};
    finding_add(&finding, site,
                "%s was used outside a kernel; a kernel must be launched, not called",
                site && site->name ? site->name : "a device function");
    finding_report(&finding);
    report_fatal(EXIT_FINDING, "the program cannot go on");
}

void thread_attend(Thread *self) {
    if (thread_stack_is_low(self))
        fault_raise_stack_overflow(self);
    uint32_t attention = launch_attention(launch_of(self));
    if (attention & ATTENTION_FAILED)
        thread_escape(self);
    if ((attention & ATTENTION_PROBE) && !runner_of(self)->engine->runs_gangs)
        probe_sample(self);
}

uint32_t cusim_abi_lane(void) {
    return lane_of(thread_current(NULL));
}

void cusim_abi_exit(const CusimSite *site) {
    thread_escape(thread_enter(site));
}
