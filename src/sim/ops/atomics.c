// Makes atomic operations indivisible. The update is always a CPU compare-and-swap, which also
// holds against other workers and against the host's own atomics. Pthreads first take a mutex
// chosen by address, which keeps a thousand of them from retrying, and which tools that watch
// pthreads understand.
#include "sim/ops/atomics.h"

#include "base/hash.h"
#include "intrinsics/atomic.h"
#include "sim/kernel/engine.h"
#include "sim/kernel/fault.h"
#include "sim/kernel/progress.h"
#include "sim/kernel/thread.h"
#include "sim/memory/host_guard.h"

#include <string.h>

enum { LOCK_COUNT = 256, WIDEST_ATOMIC = 8 };

static pthread_mutex_t locks[LOCK_COUNT] = {[0 ... LOCK_COUNT - 1] = PTHREAD_MUTEX_INITIALIZER};

uint64_t atomics_load(const void *address, unsigned size) {
    switch (size) {
    case 1:
        return __atomic_load_n((const uint8_t *)address, __ATOMIC_SEQ_CST);
    case 2:
        return __atomic_load_n((const uint16_t *)address, __ATOMIC_SEQ_CST);
    case 4:
        return __atomic_load_n((const uint32_t *)address, __ATOMIC_SEQ_CST);
    default:
        return __atomic_load_n((const uint64_t *)address, __ATOMIC_SEQ_CST);
    }
}

bool atomics_replace(void *address, unsigned size, uint64_t old, uint64_t value) {
    switch (size) {
    case 1:
        return __sync_bool_compare_and_swap((uint8_t *)address, (uint8_t)old, (uint8_t)value);
    case 2:
        return __sync_bool_compare_and_swap((uint16_t *)address, (uint16_t)old, (uint16_t)value);
    case 4:
        return __sync_bool_compare_and_swap((uint32_t *)address, (uint32_t)old, (uint32_t)value);
    default:
        return __sync_bool_compare_and_swap((uint64_t *)address, old, value);
    }
}

// A CPU has no such rule, and nor has a kernel that a C compiler built.
__attribute__((cold, noinline)) void atomics_refuse_local(Thread *self, uint32_t how) {
    if ((how & 0xff) <= CUSIM_ATOMIC_STORE ||
        !(launch_of(self)->kernel->flags & CUSIM_KERNEL_GUARDS_ACCESSES))
        return;
    Finding finding = {.kind = KIND_INVALID_ADDRESS_SPACE};
    finding_add(&finding, self->site,
                "atomic on local memory, by %s; atomics need global or shared memory",
                thread_name(self).text);
    thread_fail(self, STATUS_INVALID_ADDRESS_SPACE, &finding);
}

AtomicOutcome atomics_update(Thread *self, uint32_t how, void *address, uint64_t operand,
                             uint64_t expected) {
    CusimAtomicOp op = (CusimAtomicOp)(how & 0xff);
    CusimAtomicType type = (CusimAtomicType)(how >> 8 & 0xff);
    unsigned size = atomic_type_size(type);
    if (UNLIKELY((uintptr_t)address & (size - 1)))
        fault_raise_misaligned(self, "atomic at", address, size);
    if (UNLIKELY(thread_stack_holds(self, address)))
        atomics_refuse_local(self, how);

    pthread_mutex_t *lock = NULL;
    if (runner_of(self)->engine->locks_atomics) {
        lock = &locks[(uintptr_t)address / WIDEST_ATOMIC % LOCK_COUNT];
        pthread_mutex_lock(lock);
        self->carrier->held_atomic_lock = lock; // for the fault handler
    }
    bool in_shared = zone_holds(ZONE_SHARED, address);
    uint64_t old, value;
    do {
        old = atomics_load(address, size);
        value = atomic_combine(op, type, in_shared, old, operand, expected);
    } while (value != old && !atomics_replace(address, size, old, value));
    if (lock) {
        self->carrier->held_atomic_lock = NULL;
        pthread_mutex_unlock(lock);
    }

    return (AtomicOutcome){old, value};
}

void atomics_conclude(Thread *self, const void *address, uint64_t operand, AtomicOutcome outcome) {
    if (outcome.value != outcome.old)
        progress_advance(self, address);
    else
        progress_observe(self, address, hash_word(hash_word(0, outcome.old), operand));
}

uint64_t cusim_abi_atomic(const CusimSite *site, uint32_t how, void *address, uint64_t operand,
                          uint64_t expected) {
    Thread *self = thread_enter(site);
    AtomicOutcome outcome = atomics_update(self, how, address, operand, expected);
    atomics_conclude(self, address, operand, outcome);
    return outcome.old;
}

typedef unsigned __int128 Wide;

// clang would inline it into a caller that lacks the instruction, and then need libatomic.
#ifdef __x86_64__
__attribute__((target("cx16"), noinline))
#endif
static Wide
replace_wide(void *address, Wide old, Wide value) {
    return __sync_val_compare_and_swap((Wide *)address, old, value);
}

static uint64_t digest(Wide value) {
    return hash_word((uint64_t)(value >> 64), (uint64_t)value);
}

AtomicOutcome atomics_update_wide(uint32_t how, void *address, void *value, const void *expected) {
    CusimAtomicOp op = (CusimAtomicOp)(how & 0xff);
    Wide operand, guess;
    memcpy(&operand, value, sizeof operand);
    memcpy(&guess, op == CUSIM_ATOMIC_LOAD ? value : expected, sizeof guess);
    Wide old = replace_wide(address, guess, operand);
    while (old != guess && (op == CUSIM_ATOMIC_STORE || op == CUSIM_ATOMIC_EXCHANGE)) {
        guess = old;
        old = replace_wide(address, guess, operand);
    }
    memcpy(value, &old, sizeof old);
    return (AtomicOutcome){digest(old), digest(old == guess ? operand : old)};
}

void cusim_abi_atomic_wide(const CusimSite *site, uint32_t how, void *address, void *value,
                           const void *expected) {
    Thread *self = thread_enter(site);
    if ((uintptr_t)address % sizeof(Wide))
        fault_raise_misaligned(self, "atomic at", address, sizeof(Wide));
    if (thread_stack_holds(self, address))
        atomics_refuse_local(self, how);
    uint64_t operand = hash_bytes(0, expected, sizeof(Wide));
    atomics_conclude(self, address, operand, atomics_update_wide(how, address, value, expected));
}
