// An engine decides what a CUDA thread runs on, and how that is parked and woken.
#ifndef CUSIM_SIM_KERNEL_ENGINE_H
#define CUSIM_SIM_KERNEL_ENGINE_H

#include "sim/kernel/model.h"

typedef struct CarrierPool {
    pthread_mutex_t lock;
    Carrier *first;
} CarrierPool;

struct Engine {
    const char *name;
    CarrierPool *pool; // of parked carriers that no launch is using
    bool locks_atomics;
    bool runs_gangs; // so a thread can neither wait nor yield by itself, and has no turn to await

    // Runs blocks on the calling pthread until none is left.
    void (*run)(Launch *launch);

    // A new carrier is parked, and calls thread_carry when first woken.
    Carrier *(*create)(size_t stack_size);
    // The same, but with no stack of its own, and only for that runner. May be null.
    Carrier *(*create_sharing)(Runner *runner);
    void (*destroy)(Carrier *parked);

    // Stands for the calling pthread, so that it can be parked like any carrier.
    Carrier *(*home)(void);

    // Parks `from`, which is the caller, and wakes `to`.
    void (*transfer)(Carrier *from, Carrier *to);

    // Null unless carriers can run side by side. A wake-up that comes early is kept.
    void (*wake)(Carrier *carrier);
    void (*park)(Carrier *self);

    // For a signal handler; null unless threads run as one. Makes the one that touched `address`
    // the running thread. False if it is not known, and one was guessed.
    bool (*find_faulting_thread)(const void *address, bool address_is_known);
};

Carrier *engine_take_carrier(const Engine *engine, size_t stack_size);
void engine_return_carriers(const Engine *engine, Carrier *list);

#endif
