// A gang's atomics.
#include "sim/ops/atomics.h"

#include "intrinsics/atomic.h"
#include "sim/kernel/cluster.h"
#include "sim/kernel/fault.h"
#include "sim/kernel/probe.h"
#include "sim/loops/scattered.h"

// The lowest lane of `active`, and those that follow it to the same cell.
static uint32_t lanes_at_cell(const CusimGangDesk *desk, uint32_t active, const char *base,
                              int64_t scale, const char *cell) {
    uint32_t rest = active & (active - 1);
    while (rest && address_of(desk, base, scale, (uint32_t)__builtin_ctz(rest)) == cell)
        rest &= rest - 1;
    return active & ~rest;
}

static void store_plainly(void *cell, unsigned size, uint64_t value) {
    if (size == 4)
        *(uint32_t *)cell = (uint32_t)value;
    else if (size == 8)
        *(uint64_t *)cell = value;
    else if (size == 2)
        *(uint16_t *)cell = (uint16_t)value;
    else
        *(uint8_t *)cell = (uint8_t)value;
}

// Applies the lanes' operations in turn, as one update. No other worker sees shared memory.
static void update_cell(Crew *crew, uint32_t lanes, uint32_t how, void *cell, unsigned size) {
    CusimGangDesk *desk = &crew->desk;
    bool in_shared = cluster_holder(crew->block, cell);
    uint64_t seen[WARP_SIZE], old, value;
    do {
        value = old = atomics_load(cell, size);
        for (uint32_t rest = lanes; rest; rest &= rest - 1) {
            int lane = __builtin_ctz(rest);
            seen[lane] = value;
            value = atomic_combine((CusimAtomicOp)(how & 0xff), (CusimAtomicType)(how >> 8 & 0xff),
                                   in_shared, value, desk->values[lane], desk->expected[lane]);
        }
    } while (value != old && !in_shared && !atomics_replace(cell, size, old, value));
    if (value != old)
        probe_disturb(crew->launch);
    if (in_shared)
        store_plainly(cell, size, value);
    for (uint32_t rest = lanes; rest; rest &= rest - 1)
        desk->values[__builtin_ctz(rest)] = seen[__builtin_ctz(rest)];
}

static bool is_word(uint32_t how) {
    return (how >> 8 & 0xff) == CUSIM_TYPE_I32 || (how >> 8 & 0xff) == CUSIM_TYPE_U32;
}

static bool counts(uint32_t how) {
    return is_word(how) && (how & 0xff) == CUSIM_ATOMIC_ADD;
}

static bool swaps(uint32_t how) {
    return is_word(how) && (how & 0xff) == CUSIM_ATOMIC_COMPARE_SWAP;
}

// One lane's addition or compare-and-swap on a word, which are most of all atomics.
ALWAYS_INLINE uint32_t update_word(Crew *crew, uint32_t *cell, bool adds, uint32_t operand,
                                   uint32_t expected) {
    bool in_shared = shared_holds(crew->block, cell);
    uint32_t old;
    if (adds && operand && !in_shared) {
        old = __atomic_fetch_add(cell, operand, __ATOMIC_SEQ_CST);
    } else {
        old = __atomic_load_n(cell, __ATOMIC_SEQ_CST);
        if (adds ? !operand : old != expected || old == operand)
            return old;
        if (in_shared)
            *cell = adds ? old + operand : operand;
        else
            __atomic_compare_exchange_n(cell, &old, operand, false, __ATOMIC_SEQ_CST,
                                        __ATOMIC_SEQ_CST);
    }
    probe_disturb(crew->launch);
    return old;
}

static void count_in_cell(Crew *crew, uint32_t lanes, uint32_t *cell) {
    uint64_t *values = crew->desk.values;
    uint32_t total = 0;
    for (uint32_t rest = lanes; rest; rest &= rest - 1)
        total += (uint32_t)values[__builtin_ctz(rest)];
    uint32_t old = update_word(crew, cell, true, total, 0);
    for (uint32_t rest = lanes; rest; rest &= rest - 1) {
        uint32_t operand = (uint32_t)values[__builtin_ctz(rest)];
        values[__builtin_ctz(rest)] = old;
        old += operand;
    }
}

enum { QUAD = 4, QUAD_LANES = (1 << QUAD) - 1 };

#ifdef __x86_64__
// Four lanes that add to an aligned run of words need only one locked instruction.
// Inlined, clang would call libatomic for it.
__attribute__((target("cx16"), noinline)) static bool
add_to_quad(Crew *crew, uint32_t lane, const char *base, int64_t scale, uint32_t how) {
    CusimGangDesk *desk = &crew->desk;
    char *cell = address_of(desk, base, scale, lane);
    for (uint32_t i = 1; i < QUAD; i++)
        if (address_of(desk, base, scale, lane + i) != cell + i * sizeof(uint32_t))
            return false;
    union {
        __extension__ unsigned __int128 whole;
        uint32_t words[QUAD];
    } old, sum;
    do {
        for (uint32_t i = 0; i < QUAD; i++) {
            old.words[i] = __atomic_load_n((uint32_t *)cell + i, __ATOMIC_RELAXED);
            sum.words[i] =
                (uint32_t)(is_word(how) ? old.words[i] + desk->values[lane + i]
                                        : atomic_combine(CUSIM_ATOMIC_ADD, CUSIM_TYPE_F32, false,
                                                         old.words[i], desk->values[lane + i], 0));
        }
    } while (!__sync_bool_compare_and_swap((__typeof__(old.whole) *)cell, old.whole, sum.whole));
    for (uint32_t i = 0; i < QUAD; i++)
        desk->values[lane + i] = old.words[i];
    if (sum.whole != old.whole)
        probe_disturb(crew->launch);
    return true;
}
#else
#define add_to_quad(crew, lane, base, scale, how) false
#endif

// A locked instruction waits for its line, and lets no later one ask for its own meanwhile. For
// x86's baseline, the compiler would only prefetch to read.
ALWAYS_INLINE void prefetch_to_write(const char *cell) {
#ifdef __x86_64__
    __asm__ volatile("prefetchw (%0)" : : "r"(cell));
#else
    __builtin_prefetch(cell, 1);
#endif
}

__attribute__((cold, noinline)) static void refuse(Crew *crew, uint32_t lane, const CusimSite *site,
                                                   uint32_t how, const char *cell, unsigned size) {
    crew_bind(crew, lane)->site = site;
    if ((uintptr_t)cell & (size - 1))
        fault_raise_misaligned(current_thread, "atomic at", cell, size);
    atomics_refuse_local(current_thread, how);
}

ALWAYS_INLINE void validate(Crew *crew, uint32_t lane, const CusimSite *site, uint32_t how,
                            const char *cell, unsigned size) {
    const Carrier *own = crew->current->carrier;
    if (UNLIKELY(((uintptr_t)cell & (size - 1)) ||
                 (cell >= own->stack_low && cell < own->stack_high)))
        refuse(crew, lane, site, how, cell, size);
}

// Such a trial has one worker.
static uint64_t update_in_trial(Crew *crew, uint32_t lane, const CusimSite *site, uint32_t how,
                                char *cell, uint64_t operand, uint64_t expected) {
    CusimAtomicType type = (CusimAtomicType)(how >> 8 & 0xff);
    unsigned size = atomic_type_size(type);
    uint64_t old = atomics_load(cell, size);
    uint64_t value = atomic_combine((CusimAtomicOp)(how & 0xff), type,
                                    shared_holds(crew->block, cell), old, operand, expected);
    if (value != old)
        store_plainly(cell, size, value);
    crew->launch->trial_atomic(&crew->desk,
                               &(TrialAtomic){site, (uintptr_t)cell, operand, old, how,
                                              crew->current->rank + lane, value != old});
    return old;
}

// For valid words of global memory, of which no two neighbours are the same or next to each other.
// Otherwise it does nothing. A swap that fails only reads, which leaves other workers their copies.
static bool update_words_apart(Crew *crew, uint32_t active, char *base, int64_t scale, bool adds) {
    CusimGangDesk *desk = &crew->desk;
    const Carrier *own = crew->current->carrier;
    uintptr_t stack = (uintptr_t)own->stack_low, stack_size = (uintptr_t)own->stack_high - stack;
    uintptr_t last = 0;
    for (uint32_t rest = active; rest; rest &= rest - 1) {
        char *cell = address_of(desk, base, scale, (uint32_t)__builtin_ctz(rest));
        uintptr_t at = (uintptr_t)cell;
        if (at % sizeof(uint32_t) || at - stack < stack_size || at - last <= sizeof(uint32_t) ||
            shared_holds(crew->block, cell))
            return false;
        last = at;
        if (adds)
            prefetch_to_write(cell);
        else
            __builtin_prefetch(cell);
    }
    for (; active; active &= active - 1) {
        uint32_t lane = (uint32_t)__builtin_ctz(active);
        desk->values[lane] =
            update_word(crew, (uint32_t *)address_of(desk, base, scale, lane), adds,
                        (uint32_t)desk->values[lane], (uint32_t)desk->expected[lane]);
    }
    return true;
}

void cusim_abi_gang_atomic(CusimGangDesk *desk, uint32_t active, char *base, int64_t scale,
                           uint32_t how, const CusimSite *site) {
    Crew *crew = crew_of(desk);
    note_access(desk, base, scale);
    for (; UNLIKELY(crew->launch->trial_atomic) && active; active &= active - 1) {
        uint32_t lane = (uint32_t)__builtin_ctz(active);
        desk->values[lane] =
            update_in_trial(crew, lane, site, how, address_of(desk, base, scale, lane),
                            desk->values[lane], desk->expected[lane]);
    }
    unsigned size = atomic_type_size((CusimAtomicType)(how >> 8 & 0xff));
    bool adds = counts(how), is_common = adds || swaps(how);
    if (is_common && update_words_apart(crew, active, base, scale, adds))
        return;
    for (uint32_t rest = active; rest && !shared_holds(crew->block, base); rest &= rest - 1)
        prefetch_to_write(address_of(desk, base, scale, (uint32_t)__builtin_ctz(rest)));
    bool may_join =
        (how & 0xff) == CUSIM_ATOMIC_ADD && (adds || (how >> 8 & 0xff) == CUSIM_TYPE_F32);
    while (active) {
        uint32_t lane = (uint32_t)__builtin_ctz(active);
        char *cell = address_of(desk, base, scale, lane);
        validate(crew, lane, site, how, cell, size);
        if (may_join && (uintptr_t)cell % (QUAD * sizeof(uint32_t)) == 0 &&
            (active >> lane & QUAD_LANES) == QUAD_LANES && !shared_holds(crew->block, cell) &&
            add_to_quad(crew, lane, base, scale, how)) {
            active &= ~((uint32_t)QUAD_LANES << lane);
            continue;
        }
        uint32_t lanes = lanes_at_cell(desk, active, base, scale, cell);
        if (is_common && !(lanes & (lanes - 1)))
            desk->values[lane] =
                update_word(crew, (uint32_t *)cell, adds, (uint32_t)desk->values[lane],
                            (uint32_t)desk->expected[lane]);
        else if (adds)
            count_in_cell(crew, lanes, (uint32_t *)cell);
        else
            update_cell(crew, lanes, how, cell, size);
        active &= ~lanes;
    }
}

uint64_t cusim_abi_gang_lane_atomic(CusimGangDesk *desk, const CusimSite *site, uint32_t how,
                                    char *cell, uint64_t operand, uint64_t expected) {
    Crew *crew = crew_of(desk);
    uint32_t lane = (uint32_t)desk->access_address;
    unsigned size = atomic_type_size((CusimAtomicType)(how >> 8 & 0xff));
    validate(crew, lane, site, how, cell, size);
    if (UNLIKELY(crew->launch->trial_atomic))
        return update_in_trial(crew, lane, site, how, cell, operand, expected);
    if (counts(how) || swaps(how))
        return update_word(crew, (uint32_t *)cell, counts(how), (uint32_t)operand,
                           (uint32_t)expected);
    desk->values[lane] = operand;
    desk->expected[lane] = expected;
    update_cell(crew, 1U << lane, how, cell, size);
    return desk->values[lane];
}
