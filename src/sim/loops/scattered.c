// A gang's accesses that are made a lane at a time, and finding the lane to blame for a fault.
#include "sim/loops/scattered.h"

#include <string.h>

ALWAYS_INLINE void move_one(CusimGangDesk *desk, char *cell, size_t size, bool stores,
                            uint32_t lane) {
    char *value = desk->pieces + lane * size;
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

static void move_pieces(CusimGangDesk *desk, uint32_t active, char *base, int64_t scale,
                        size_t size, size_t pitch, bool stores) {
    for (; active; active &= active - 1) {
        uint32_t lane = (uint32_t)__builtin_ctz(active);
        char *cell = address_of(desk, base, scale, lane), *piece = desk->pieces + lane * pitch;
        memcpy(stores ? cell : piece, stores ? piece : cell, size);
    }
}

ALWAYS_INLINE void move(CusimGangDesk *desk, uint32_t active, char *base, int64_t scale,
                        uint32_t size, uint32_t pitch, bool stores) {
    note_access(desk, base, scale);
    if (size != pitch || size > 16 || (size & (size - 1)))
        move_pieces(desk, active, base, scale, size, pitch, stores);
    else if (size == 16)
        move_lanes(desk, active, base, scale, 16, stores);
    else if (size == 4)
        move_sized(desk, active, base, scale, 4, stores);
    else if (size == 8)
        move_sized(desk, active, base, scale, 8, stores);
    else if (size == 1)
        move_sized(desk, active, base, scale, 1, stores);
    else
        move_sized(desk, active, base, scale, 2, stores);
}

void cusim_abi_gang_load(CusimGangDesk *desk, uint32_t active, char *base, int64_t scale,
                         uint32_t size, uint32_t pitch) {
    move(desk, active, base, scale, size, pitch, false);
}

void cusim_abi_gang_store(CusimGangDesk *desk, uint32_t active, char *base, int64_t scale,
                          uint32_t size, uint32_t pitch) {
    move(desk, active, base, scale, size, pitch, true);
}

static uint64_t noted_address(const Crew *crew, int32_t step, uint32_t lane) {
    const CusimGangDesk *desk = &crew->desk;
    return desk->access_address + (step == CUSIM_GANG_SCATTERED
                                       ? (uintptr_t)address_of(desk, NULL, desk->access_scale, lane)
                                       : (uint64_t)(int64_t)step * lane);
}

// x86 gives no address for one whose upper bits differ.
static bool is_wild(uint64_t address) {
    return (address + ((uint64_t)1 << 47)) >> 48;
}

// The lane whose access starts nearest below the address, or -1.
static int find_culprit(const Crew *crew, uint32_t lanes, uint64_t address, bool address_is_known) {
    int32_t step = crew->desk.access_step;
    if (step == CUSIM_GANG_BY_ONE_LANE)
        return lanes >> crew->desk.access_address & 1 ? (int)crew->desk.access_address : -1;
    uint64_t nearest = CUSIM_GANG_PIECE_BYTES + (step ? 0 : CUSIM_GANG_UNIFORM_REACH);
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
    Crew *crew = crew_of(&current_crew->desk);
    if (!crew->current || !crew->current->carrier || !crew->current->lanes)
        report_fatal(EXIT_CUSIM_BUG, "a fault in the loops engine, unless a stray store of the "
                                     "program's damaged it");
    uint32_t lanes = crew->desk.active & crew->current->lanes;
    lanes = lanes ? lanes : crew->current->lanes;
    int culprit = find_culprit(crew, lanes, (uintptr_t)address, address_is_known);
    crew_bind(crew, (uint32_t)(culprit < 0 ? __builtin_ctz(lanes) : culprit));
    return culprit >= 0 || !(lanes & (lanes - 1));
}
