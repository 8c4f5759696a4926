// Undefined values in kernels: how they pass through memory and warps, and the finding when one is
// used. check_abi.h has the meaning of a taint.
#ifndef CUSIM_CHECK_VALIDITY_UNDEFINED_H
#define CUSIM_CHECK_VALIDITY_UNDEFINED_H

#include "check/validity/bits.h"
#include "check/validity/in_flight.h"

#include <string.h>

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

// The taint of the zero that a bad load is given, so that what follows from it is not reported.
uint64_t undefined_refusal(const Thread *thread, size_t size);
void undefined_store_refusal(const Thread *thread, const CusimAccess *access, Object *object,
                             uintptr_t address, size_t size);

// The taint that the object is to keep, for a store of one that is not zero.
uint64_t undefined_admit(const Thread *thread, const CusimAccess *access, Object *object,
                         uintptr_t address, size_t size, CusimShadow shadow);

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

static inline CusimShadow undefined_load_shadow(const Thread *thread, CusimAccess *access,
                                                const Object *object, uintptr_t address,
                                                size_t size) {
    uint64_t taint = undefined_load(thread, access, object, address, size);
    return (CusimShadow){taint, taint ? cusim_check_known_bits : 0};
}

static inline void undefined_store_shadow(const Thread *thread, const CusimAccess *access,
                                          Object *object, uintptr_t address, size_t size,
                                          CusimShadow shadow) {
    uint64_t taint =
        UNLIKELY(shadow.taint) ? undefined_admit(thread, access, object, address, size, shadow) : 0;
    if (object->taints)
        word_write(object->taints + (address - object->base),
                   taint ^ CUSIM_EACH_BYTE(CUSIM_TAINT_UNWRITTEN), size);
}

static inline uint64_t undefined_take_offer(const Thread *thread) {
    uint64_t known = checked_thread(thread)->offered_bits;
    checked_thread(thread)->offered_bits = 0;
    return known;
}

// With the known bits that the thread has offered, if any.
static inline void undefined_store(const Thread *thread, const CusimAccess *access, Object *object,
                                   uintptr_t address, size_t size, uint64_t taint) {
    undefined_store_shadow(
        thread, access, object, address, size,
        (CusimShadow){taint, UNLIKELY(taint) ? undefined_take_offer(thread) : 0});
}

// An atomic that has been made on a word or less. The taint is the operand's.
typedef struct AtomicDeed {
    uint32_t how;
    size_t size;
    bool writes;
    uint64_t old, operand, taint;
} AtomicDeed;

// Gives the shadow of the old value.
CusimShadow undefined_atomic(const Thread *thread, CusimAccess *access, Object *object,
                             uintptr_t address, const AtomicDeed *deed);

// What a kernel's printf reads.
void undefined_print(Thread *thread, const void *start, size_t size);

// Either object may be null.
void undefined_copy(const Thread *self, const CusimAccess *write, Object *target, uintptr_t to,
                    CusimAccess *read, const Object *source, uintptr_t from, size_t size);

// Hands each lane of a shuffle its source's taint.
void undefined_shuffle(Warp *warp, uint32_t lanes);

// For a vote or a reduction, whose result every lane's value goes into; in a ballot, one bit of it.
void undefined_pool(Warp *warp, uint32_t lanes, CusimWarpOp op);

#endif
