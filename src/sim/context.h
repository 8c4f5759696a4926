// Switching between stacks in user space: by hand on x86-64 and AArch64, and otherwise with
// ucontext, which is slower because it saves the signal mask with a system call.
#ifndef CUSIM_SIM_CONTEXT_H
#define CUSIM_SIM_CONTEXT_H

#if !defined(CUSIM_PORTABLE_FIBERS) && defined(__LP64__) && \
    (defined(__x86_64__) || defined(__aarch64__))
#define CONTEXT_BY_HAND 1
#endif

#ifndef __ASSEMBLER__

#include <stddef.h>

#ifdef CONTEXT_BY_HAND
typedef struct Context {
    void *stack_pointer;
} Context;
#else
#include <ucontext.h>
typedef struct Context {
    ucontext_t state;
    void (*start)(void *argument);
    void *argument;
} Context;
#endif

// The first switch to `context` calls `start`, which must not return. The stack's end is aligned
// to 16 bytes.
void context_prepare(Context *context, char *stack, size_t size, void (*start)(void *argument),
                     void *argument);

// The floating-point environment is not switched: kernels cannot change it.
void context_switch(Context *from, Context *to);

// The same, and faster where `to` is likely to be parked in some other place than this call.
#if defined(CONTEXT_BY_HAND) && defined(__x86_64__)
void context_switch_elsewhere(Context *from, Context *to);
#else
#define context_switch_elsewhere context_switch
#endif

#endif
#endif
