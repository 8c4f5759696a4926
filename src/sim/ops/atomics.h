// An atomic operation in its two halves, for a checker that must look between them.
#ifndef CUSIM_SIM_OPS_ATOMICS_H
#define CUSIM_SIM_OPS_ATOMICS_H

#include "sim/kernel/model.h"

typedef struct AtomicOutcome {
    uint64_t old, value;
} AtomicOutcome;

// The arguments are those of cusim_abi_atomic. It does not yield.
AtomicOutcome atomics_update(Thread *self, uint32_t how, void *address, uint64_t operand,
                             uint64_t expected);

// The same for cusim_abi_atomic_wide, at an aligned address. The outcome holds hashes.
AtomicOutcome atomics_update_wide(uint32_t how, void *address, void *value, const void *expected);

// What those are made of. The second is false if the cell did not hold `old`.
uint64_t atomics_load(const void *address, unsigned size);
bool atomics_replace(void *address, unsigned size, uint64_t old, uint64_t value);
// For an address in local memory. It returns only if the operation is allowed there.
void atomics_refuse_local(Thread *self, uint32_t how);

// Counts it as a poll, and may yield.
void atomics_conclude(Thread *self, const void *address, uint64_t operand, AtomicOutcome outcome);

#endif
