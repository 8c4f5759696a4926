// A gang's accesses that are made a lane at a time, and finding the lane to blame for a fault.
#include "intrinsics/atomic.h"
#include "sim/kernel/fault.h"
#include "sim/kernel/probe.h"
#include "sim/kernel/shared.h"
#include "sim/loops/crew.h"
#include "sim/ops/atomics.h"

#include <string.h>

#define ALWAYS_INLINE static inline __attribute__((always_inline))

ALWAYS_INLINE char *address_of(const CusimGangDesk *desk, const char *base, int64_t scale,
                               uint32_t lane) {
    uint64_t offset = scale ? (uint64_t)scale * (uint64_t)(int64_t)desk->addresses.index[lane]
                            : desk->addresses.wide[lane];
    return (char *)((uintptr_t)base + offset); // NOLINT(performance-no-int-to-ptr): it may be wild
}

ALWAYS_INLINE void note_access(CusimGangDesk *desk, const char *base, int64_t scale) {
    desk->access_address = (uintptr_t)base;
    desk->access_step = ACCESS_SCATTERED;
    crew_of(desk)->access_scale = scale;
    atomic_signal_fence(memory_order_seq_cst);
}

ALWAYS_INLINE void move_one(CusimGangDesk *desk, char *cell, size_t size, bool stores,
                            uint32_t lane) {
    char *value = (char *)desk->values + lane * size;
    memcpy(stores ? cell : value, stores ? value : cell, size);
}

// A load may have to wait until the addresses of all earlier stores are known. So those of a batch
// are found first, or each lane would wait for the one before.
enum { BATCH = 8, WHOLE_BATCH = (1 << BATCH) - 1 };
#define FOR_EACH_IN_BATCH(i) _Pragma("GCC unroll 8") for (uint32_t i = 0; (i) < BATCH; (i)++)

ALWAYS_INLINE void move_lanes(CusimGangDesk *desk, uint32_t active, char *base, int64_t scale,
                              size_t size, bool stores) {
    uint32_t first = 0;
    for (; (active & WHOLE_BATCH) == WHOLE_BATCH; active >>= BATCH, first += BATCH) {
        char *cells[BATCH];
        FOR_EACH_IN_BATCH(i)
            cells[i] = address_of(desk, base, scale, first + i);
        FOR_EACH_IN_BATCH(i)
            move_one(desk, cells[i], size, stores, first + i);
    }
    for (; active; active &= active - 1) {
        uint32_t lane = first + (uint32_t)__builtin_ctz(active);
        move_one(desk, address_of(desk, base, scale, lane), size, stores, lane);
    }
}

// Each call passes constants, so that each gets a loop of its own.
ALWAYS_INLINE void move_sized(CusimGangDesk *desk, uint32_t active, char *base, int64_t scale,
                              size_t size, bool stores) {
    if (scale == (int64_t)size)
        move_lanes(desk, active, base, (int64_t)size, size, stores);
    else if (scale)
        move_lanes(desk, active, base, scale, size, stores);
    else
        move_lanes(desk, active, base, 0, size, stores);
}

ALWAYS_INLINE void move(CusimGangDesk *desk, uint32_t active, char *base, int64_t scale,
                        uint32_t size, bool stores) {
    note_access(desk, base, scale);
    if (size == 4)
        move_sized(desk, active, base, scale, 4, stores);
    else if (size == 8)
        move_sized(desk, active, base, scale, 8, stores);
    else if (size == 1)
        move_sized(desk, active, base, scale, 1, stores);
    else
        move_sized(desk, active, base, scale, 2, stores);
}

void cusim_abi_gang_load(CusimGangDesk *desk, uint32_t active, char *base, int64_t scale,
                         uint32_t size) {
    move(desk, active, base, scale, size, false);
}

void cusim_abi_gang_store(CusimGangDesk *desk, uint32_t active, char *base, int64_t scale,
                          uint32_t size) {
    move(desk, active, base, scale, size, true);
}

// The commonest atomic, for whole batches of an array in shared memory. Returns the lanes left.
static uint32_t count_in_shared(CusimGangDesk *desk, uint32_t active, char *base) {
    enum { REACH = 1 << 16 }; // in cells
    _Static_assert(REACH * sizeof(uint32_t) <= SHARED_GUARD_SIZE, "past the window is the guard");
    if ((uintptr_t)base - (uintptr_t)desk->shared >= SHARED_WINDOW_SIZE ||
        (uintptr_t)base % sizeof(uint32_t))
        return active;
    uint32_t *cells = (uint32_t *)base;
    for (uint32_t first = 0; first < WARP_SIZE && (active >> first & WHOLE_BATCH) == WHOLE_BATCH;
         first += BATCH) {
        uint32_t indices[BATCH], all = 0;
        FOR_EACH_IN_BATCH(i)
            all |= indices[i] = (uint32_t)desk->addresses.index[first + i];
        if (all >= REACH)
            break;
        uint64_t *values = &desk->values[first];
        FOR_EACH_IN_BATCH(i) {
            uint32_t old = cells[indices[i]];
            cells[indices[i]] = old + (uint32_t)values[i];
            values[i] = old;
        }
        active &= ~((uint32_t)WHOLE_BATCH << first);
    }
    return active;
}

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
    bool in_shared = shared_holds(crew->block, cell);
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

static void count_in_cell(Crew *crew, uint32_t lanes, uint32_t *cell) {
    uint64_t *values = crew->desk.values;
    uint32_t total = 0, old;
    for (uint32_t rest = lanes; rest; rest &= rest - 1)
        total += (uint32_t)values[__builtin_ctz(rest)];
    if (total)
        probe_disturb(crew->launch);
    if (shared_holds(crew->block, cell))
        old = (*cell += total) - total;
    else
        old = __atomic_fetch_add(cell, total, __ATOMIC_SEQ_CST);
    for (uint32_t rest = lanes; rest; rest &= rest - 1) {
        uint32_t operand = (uint32_t)values[__builtin_ctz(rest)];
        values[__builtin_ctz(rest)] = old;
        old += operand;
    }
}

void cusim_abi_gang_atomic(CusimGangDesk *desk, uint32_t active, char *base, int64_t scale,
                           uint32_t how, const CusimSite *site) {
    Crew *crew = crew_of(desk);
    CusimAtomicType type = (CusimAtomicType)(how >> 8 & 0xff);
    note_access(desk, base, scale);
    bool counts =
        (how & 0xff) == CUSIM_ATOMIC_ADD && (type == CUSIM_TYPE_I32 || type == CUSIM_TYPE_U32);
    if (counts && scale == sizeof(uint32_t))
        active = count_in_shared(desk, active, base);
    for (unsigned size = active ? atomic_type_size(type) : 0; active;) {
        uint32_t lane = (uint32_t)__builtin_ctz(active);
        char *cell = address_of(desk, base, scale, lane);
        if (UNLIKELY((uintptr_t)cell & (size - 1))) {
            crew_bind(crew, lane)->site = site;
            fault_raise_misaligned(current_thread, "atomic at", cell, size);
        }
        const Carrier *own = crew->current->carrier;
        if (UNLIKELY(cell >= own->stack_low && cell < own->stack_high)) {
            crew_bind(crew, lane)->site = site;
            atomics_refuse_local(current_thread, how);
        }
        uint32_t lanes = lanes_at_cell(desk, active, base, scale, cell);
        if (counts)
            count_in_cell(crew, lanes, (uint32_t *)cell);
        else
            update_cell(crew, lanes, how, cell, size);
        active &= ~lanes;
    }
}

static uint64_t noted_address(const Crew *crew, int32_t step, uint32_t lane) {
    const CusimGangDesk *desk = &crew->desk;
    return desk->access_address + (step == ACCESS_SCATTERED
                                       ? (uintptr_t)address_of(desk, NULL, crew->access_scale, lane)
                                       : (uint64_t)(int64_t)step * lane);
}

// x86 gives no address for one whose upper bits differ.
static bool is_wild(uint64_t address) {
    return (address + ((uint64_t)1 << 47)) >> 48;
}

// The lane whose access starts nearest below the address, or -1.
static int find_culprit(const Crew *crew, uint32_t lanes, uint64_t address, bool address_is_known) {
    int32_t step = crew->desk.access_step;
    if (step == ACCESS_BY_ONE_LANE)
        return lanes >> crew->desk.access_address & 1 ? (int)crew->desk.access_address : -1;
    uint64_t nearest = 64; // the most that one lane moves at once
    int culprit = -1;
    for (; lanes; lanes &= lanes - 1) {
        int lane = __builtin_ctz(lanes);
        uint64_t start = noted_address(crew, step, (uint32_t)lane);
        if (!address_is_known && is_wild(start))
            return lane;
        if (address_is_known && address - start < nearest) {
            nearest = address - start;
            culprit = lane;
        }
    }
    return culprit;
}

bool crew_find_faulting_thread(const void *address, bool address_is_known) {
    Crew *crew = current_crew;
    if (!crew->current || !crew->current->carrier || !crew->current->lanes)
        report_fatal(EXIT_CUSIM_BUG, "a fault in the loops engine, unless a stray store of the "
                                     "program's damaged it");
    uint32_t lanes = crew->desk.active & crew->current->lanes;
    lanes = lanes ? lanes : crew->current->lanes;
    int culprit = find_culprit(crew, lanes, (uintptr_t)address, address_is_known);
    crew_bind(crew, (uint32_t)(culprit < 0 ? __builtin_ctz(lanes) : culprit));
    return culprit >= 0 || !(lanes & (lanes - 1));
}
