#include "sim/kernel/fault.h"

#include "base/loaded_files.h"
#include "sim/device/listener.h"
#include "sim/device/workers.h"
#include "sim/kernel/call_chain.h"
#include "sim/kernel/engine.h"
#include "sim/kernel/running.h"
#include "sim/kernel/thread.h"
#include "sim/memory/host_guard.h"
#include "sim/memory/memory.h"
#include "sim/memory/peers.h"
#include "sim/report/symbolize.h"

#include <execinfo.h>
#include <stdio.h>
#include <string.h>
#include <ucontext.h>

static const int fault_signals[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL};
enum { FAULT_SIGNAL_COUNT = sizeof fault_signals / sizeof *fault_signals };

static struct sigaction previous_actions[NSIG];
THREAD_LOCAL sigjmp_buf *fault_recovery;

static void *instruction_of(const ucontext_t *context) {
    // NOLINTBEGIN(performance-no-int-to-ptr): the register holds an address
#if defined(__x86_64__)
    return (void *)context->uc_mcontext.gregs[REG_RIP];
#elif defined(__aarch64__)
    return (void *)context->uc_mcontext.pc;
#else
    (void)context;
    return NULL;
#endif
    // NOLINTEND(performance-no-int-to-ptr)
}

// For a thread that has just made a call, and run nothing of the callee.
static void *return_address_of(const ucontext_t *context) {
    // NOLINTBEGIN(performance-no-int-to-ptr): the register holds an address
#if defined(__x86_64__)
    return *(void **)context->uc_mcontext.gregs[REG_RSP];
#elif defined(__aarch64__)
    return (void *)context->uc_mcontext.regs[30];
#else
    (void)context;
    return NULL;
#endif
    // NOLINTEND(performance-no-int-to-ptr)
}

// The callers matter when the fault is inside memcpy or an atomic.
void fault_record_frames(Fault *fault, const ucontext_t *context) {
    enum { HANDLER_FRAMES = 6 };
    void *frames[HANDLER_FRAMES + FAULT_FRAMES], *instruction = instruction_of(context);
    fault->frames[fault->frame_count++] = instruction;
    // A call through a bad pointer leaves no code to unwind from.
    if (instruction == fault->address && fault->signal == SIGSEGV) {
        fault->frames[fault->frame_count++] = return_address_of(context);
        return;
    }
    int count = backtrace(frames, HANDLER_FRAMES + FAULT_FRAMES), at = 0;
    while (at < count && frames[at] != instruction)
        at++;
    while (++at < count && fault->frame_count < FAULT_FRAMES)
        fault->frames[fault->frame_count++] = frames[at];
}

static void pass_on(int number, siginfo_t *info, void *context) {
    const struct sigaction *previous = &previous_actions[number];
    if (previous->sa_flags & SA_SIGINFO) {
        previous->sa_sigaction(number, info, context);
    } else if (previous->sa_handler != SIG_DFL && previous->sa_handler != SIG_IGN) {
        previous->sa_handler(number);
    } else {
        // A real fault happens again on return, and leaves a core at the right place.
        sigaction(number, previous, NULL);
        if (info->si_code <= 0)
            raise(number);
    }
}

static bool is_misalignment(int number, int code) {
    return number == SIGBUS && code == BUS_ADRALN;
}

static _Noreturn void report_host_fault(const char *address, const Fault *fault) {
    Allocation found;
    char subject[96] = "device memory";
    if (memory_find(address, &found))
        snprintf(subject, sizeof subject, "byte %td of a device allocation of %zu bytes",
                 address - found.base, found.size);
    Finding finding = {.kind = KIND_DEVICE_POINTER};
    finding_add(&finding, fault_find_line(fault), HOST_TOUCHES_DEVICE_MEMORY, subject);
    fault_add_calls(fault, &finding);
    finding_report(&finding);
    report_fatal(EXIT_FINDING, "the program cannot go on");
}

static void handle_signal(int number, siginfo_t *info, void *context) {
    if (fault_recovery)
        siglongjmp(*fault_recovery, 1);
    Thread *self = current_thread;
    if (!self && number == SIGSEGV && host_guard_has_stopped(info)) {
        Fault fault = {.signal = number};
        fault_record_frames(&fault, context);
        if (!device_options()->check)
            report_host_fault(info->si_addr, &fault);
        ANNOUNCE(host_faulted, info->si_addr, &fault);
        return;
    }
    if (!self || info->si_code <= 0) {
        pass_on(number, info, context);
        return;
    }
    host_guard_admit(true);
    const Engine *engine = runner_of(self)->engine;
    bool thread_is_known = !engine->find_faulting_thread ||
                           engine->find_faulting_thread(info->si_addr, info->si_code != SI_KERNEL);
    self = current_thread;
    Carrier *carrier = self->carrier;
    if (carrier->inside_model)
        report_fatal(EXIT_CUSIM_BUG,
                     "%s in the scheduler, unless a stray store of the program's damaged it",
                     strsignal(number));
    if (carrier->held_atomic_lock) {
        pthread_mutex_unlock(carrier->held_atomic_lock);
        carrier->held_atomic_lock = NULL;
    }
    Status status = is_misalignment(number, info->si_code)  ? STATUS_MISALIGNED_ADDRESS
                    : number == SIGSEGV || number == SIGBUS ? STATUS_ILLEGAL_ADDRESS
                                                            : STATUS_LAUNCH_FAILURE;
    // If unwinding a damaged stack faults too, this is false and the first record stands.
    if (running_fail(launch_of(self), status)) {
        carrier->fault = (Fault){.signal = number,
                                 .code = info->si_code,
                                 .address = host_guard_as_known(info->si_addr),
                                 .thread_is_guessed = !thread_is_known};
        fault_record_frames(&carrier->fault, context);
    }
    thread_escape(self);
}

void fault_install_handlers(void) {
    // The handler leaves by a jump that does not restore the signal mask, so it blocks nothing.
    struct sigaction action = {.sa_sigaction = handle_signal,
                               .sa_flags = SA_SIGINFO | SA_ONSTACK | SA_NODEFER};
    for (int i = 0; i < FAULT_SIGNAL_COUNT; i++)
        sigaction(fault_signals[i], &action, &previous_actions[fault_signals[i]]);
}

void fault_raise_stack_overflow(Thread *self) {
    if (running_fail(launch_of(self), STATUS_ILLEGAL_ADDRESS))
        self->carrier->fault = (Fault){.signal = SIGSEGV, .address = self->carrier->stack_low - 1};
    thread_escape(self);
}

const CusimSite *fault_find_line(const Fault *fault) {
    const CusimSite *site = fault->frame_count ? symbolize_instruction(fault->frames[0]) : NULL;
    for (int i = 1; !site && i < fault->frame_count; i++)
        site = symbolize_call(fault->frames[i]);
    return site;
}

void fault_add_calls(const Fault *fault, Finding *finding) {
    if (!fault->frame_count)
        return;
    Fault calls = *fault;
    calls.frames[0] = (char *)calls.frames[0] + 1; // as a return address would point
    call_chain_add(finding, calls.frames, calls.frame_count);
}

static const CusimSite *locate(const Thread *self, const Fault *fault) {
    // A kernel in C may have no line tables, or ones that point into the API's headers. But its
    // calls into the simulator name their sites.
    bool is_in_c = !launch_of(self)->kernel->host_stub;
    if (!fault->frame_count || (is_in_c && self->site && loaded_files_is_runtime(fault->frames[0])))
        return self->site;
    const CusimSite *site = fault_find_line(fault);
    return site ? site : &launch_of(self)->kernel->site;
}

static bool is_near(const char *address, const char *start, size_t before, size_t after) {
    return (uintptr_t)address - ((uintptr_t)start - before) < before + after;
}

// Says where the address lies, never what it is, which varies from run to run. It returns the
// finding's kind.
static Kind explain_address(const Thread *self, const char *address, char *text, size_t size) {
    Allocation nearest;
    bool freed;
    if ((uintptr_t)address < 1 << 20) {
        snprintf(text, size, "at offset %zu from a null pointer", (size_t)(uintptr_t)address);
    } else if (zone_holds(ZONE_SHARED, address)) {
        snprintf(text, size,
                 "outside the block's shared memory, of %zu static and %zu dynamic bytes",
                 (size_t)launch_of(self)->static_shared, launch_of(self)->dynamic_shared);
    } else if (!memory_find_nearest(address, &nearest, &freed)) {
        snprintf(text, size, "to an address that is near no allocation");
    } else if (freed) {
        snprintf(text, size, "at offset %td of a freed allocation of %zu bytes",
                 (ptrdiff_t)((uintptr_t)address - (uintptr_t)nearest.base), nearest.size);
        return KIND_USE_AFTER_FREE;
    } else if (is_near(address, nearest.base, 0, nearest.size)) {
        snprintf(text, size, "at offset %td of a read-only object of %zu bytes",
                 address - nearest.base, nearest.size);
    } else {
        bool before = (uintptr_t)address < (uintptr_t)nearest.base;
        size_t gap = before ? (uintptr_t)nearest.base - (uintptr_t)address
                            : (uintptr_t)address - (uintptr_t)nearest.base - nearest.size;
        snprintf(text, size, "%zu bytes %s the nearest allocation, of %zu bytes", gap,
                 before ? "before" : "past", nearest.size);
    }
    return KIND_OUT_OF_BOUNDS;
}

static void describe(const Thread *self, const Fault *fault, const CusimSite *site,
                     Finding *finding) {
    ThreadName name = thread_name(self);
    const Device *device = launch_of(self)->device;
    Allocation found;
    if (fault->signal == SIGFPE) {
        finding->kind = KIND_ARITHMETIC;
        finding_add(finding, site, "integer division by zero, or overflow in one, by %s",
                    name.text);
    } else if (fault->signal == SIGILL) {
        finding->kind = KIND_ILLEGAL_INSTRUCTION;
        finding_add(finding, site, "%s reached an instruction that traps", name.text);
    } else if (is_misalignment(fault->signal, fault->code)) {
        finding->kind = KIND_MISALIGNED;
        finding_add(finding, site, "access at an address that its size does not divide, by %s",
                    name.text);
    } else if (fault->code == SI_KERNEL) {
        // x86 gives no address for either.
        finding->kind = KIND_OUT_OF_BOUNDS;
        finding_add(finding, site,
                    "access through a wild pointer, or a misaligned 16-byte access, by %s",
                    name.text);
    } else if (is_near(fault->address, self->carrier->stack_low, STACK_GUARD_SIZE, 0)) {
        finding->kind = KIND_STACK_OVERFLOW;
        finding_add(finding, site, "%s ran out of stack", name.text);
        finding_add(finding, NULL,
                    "if the depth is meant, raise the limit of %zu bytes with "
                    "cudaDeviceSetLimit(cudaLimitStackSize, ...)",
                    (size_t)device->settings[LIMIT_STACK]);
    } else if (peers_refuse(device, fault->address, true, &found) ||
               peers_refuse(device, fault->address, false, &found)) {
        finding->kind = KIND_PEER_ACCESS;
        finding_add(
            finding, site,
            "access at offset %td of an object of %zu bytes that is not open to this device, by %s",
            fault->address - found.base, found.size, name.text);
        peers_explain(finding, device, &found);
    } else {
        char place[128];
        finding->kind = explain_address(self, fault->address, place, sizeof place);
        finding_add(finding, site, "access %s, by %s", place, name.text);
    }
}

// Not inlined, so that these buffers are not part of every thread's stack.
__attribute__((noinline)) static void report(const Thread *self, const Fault *fault) {
    Finding finding = {0};
    describe(self, fault, locate(self, fault), &finding);
    if (fault->thread_is_guessed)
        finding_add(&finding, NULL,
                    "or by a later thread of its warp, since they ran as one; cusim check tells "
                    "which");
    fault_add_calls(fault, &finding);
    running_report(launch_of(self), &finding);
}

void fault_report_pending(Thread *self) {
    Fault fault = self->carrier->fault;
    self->carrier->fault.signal = 0;
    if (fault.signal)
        report(self, &fault);
}

void fault_raise_misaligned(Thread *self, const char *what, const void *address,
                            unsigned alignment) {
    Finding finding = {.kind = KIND_MISALIGNED};
    finding_add(&finding, self->site, MISALIGNED_ACCESS, what,
                (unsigned)((uintptr_t)address % alignment), alignment, thread_name(self).text);
    thread_fail(self, STATUS_MISALIGNED_ADDRESS, &finding);
}
