// Undefined values: where each came from, and the finding when one is used. check_abi.h has the
// meaning of a taint.
#ifndef CUSIM_CHECK_VALIDITY_UNDEFINED_H
#define CUSIM_CHECK_VALIDITY_UNDEFINED_H

#include "check/validity/in_flight.h"

#include <string.h>

static inline uint64_t low_bytes(size_t count) {
    return count < 8 ? ((uint64_t)1 << 8 * count) - 1 : ~(uint64_t)0;
}

// These two make constant-size copies of the usual sizes. The CPU is little-endian.
static inline uint64_t word_read(const void *from, size_t size) {
    uint64_t word = 0;
    if (size == 4) {
        uint32_t half;
        memcpy(&half, from, 4);
        return half;
    }
    if (size == 1)
        return *(const uint8_t *)from;
    if (size == 8)
        memcpy(&word, from, 8);
    else
        memcpy(&word, from, size);
    return word;
}

static inline void word_write(void *to, uint64_t word, size_t size) {
    if (size == 4)
        memcpy(to, &word, 4);
    else if (size == 1)
        memcpy(to, &word, 1);
    else if (size == 8)
        memcpy(to, &word, 8);
    else
        memcpy(to, &word, size);
}

// Makes this load the origin of the bytes that it found unwritten. `object` is null for a variable
// that is not in memory.
uint64_t undefined_originate(const Thread *thread, CusimAccess *access, const Object *object,
                             uintptr_t address, size_t size, uint64_t taint);

// What global memory keeps of a taint, after reporting it if it was computed.
uint64_t undefined_reach_global(const Thread *thread, const CusimAccess *access, Object *object,
                                uint64_t taint);

// Of up to 8 bytes.
static inline uint64_t undefined_load(const Thread *thread, CusimAccess *access,
                                      const Object *object, uintptr_t address, size_t size) {
    if (!object->taints)
        return 0;
    uint64_t taint = (word_read(object->taints + (address - object->base), size) ^
                      CUSIM_EACH_BYTE(CUSIM_TAINT_UNWRITTEN)) &
                     low_bytes(size);
    return UNLIKELY(taint) ? undefined_originate(thread, access, object, address, size, taint) : 0;
}

static inline void undefined_store(const Thread *thread, const CusimAccess *access, Object *object,
                                   uintptr_t address, size_t size, uint64_t taint) {
    if (UNLIKELY(taint) && object->kind != OBJECT_LOCAL)
        taint = in_flight_settle(thread, &access->site, taint);
    if (UNLIKELY(taint) && object_is_global(object))
        taint = undefined_reach_global(thread, access, object, taint & low_bytes(size));
    if (object->taints)
        word_write(object->taints + (address - object->base),
                   taint ^ CUSIM_EACH_BYTE(CUSIM_TAINT_UNWRITTEN), size);
}

// Either object may be null.
void undefined_copy(const Thread *self, const CusimAccess *write, Object *target, uintptr_t to,
                    CusimAccess *read, const Object *source, uintptr_t from, size_t size);

// Hands each lane of a shuffle its source's taint.
void undefined_shuffle(Warp *warp, uint32_t lanes);

// For a vote or a reduction, whose result every lane's value goes into.
void undefined_pool(Warp *warp, uint32_t lanes);

#endif
