// Turns a signal raised by kernel code into a finding and a CUDA error, and the host's touching
// device memory into a finding. Other signals go to whoever handled them before.
#ifndef CUSIM_SIM_KERNEL_FAULT_H
#define CUSIM_SIM_KERNEL_FAULT_H

#include "sim/kernel/thread.h"

#include <signal.h>

#define HOST_TOUCHES_DEVICE_MEMORY \
    "the host touches %s, which on a GPU crashes; copy it with cudaMemcpy, or allocate it as managed"

// What a plain run and the checker say alike.
#define MISALIGNED_ACCESS "%s an address that is %u past a multiple of %u, by %s"

// Once, when the device is first used.
void fault_install_handlers(void);

// While it is set, a fault in this pthread only jumps there.
extern THREAD_LOCAL sigjmp_buf *fault_recovery;

_Noreturn void fault_raise_stack_overflow(Thread *self);
// At the thread's site. `what` starts the message, as "atomic at" does.
__attribute__((cold)) _Noreturn void
fault_raise_misaligned(Thread *self, const char *what, const void *address, unsigned alignment);

// The stack that a signal interrupted, its innermost line in the program (or null), and the notes
// that lead out from that line.
void fault_record_frames(Fault *fault, const ucontext_t *context);
const CusimSite *fault_find_line(const Fault *fault);
void fault_add_calls(const Fault *fault, Finding *finding);

// Called once a thread has escaped, with its whole stack to work on.
void fault_report_pending(Thread *self);

#endif
