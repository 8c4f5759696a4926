// The addresses of a gang's lanes, as gang_abi.h passes them.
#ifndef CUSIM_SIM_LOOPS_SCATTERED_H
#define CUSIM_SIM_LOOPS_SCATTERED_H

#include "sim/loops/crew.h"

#define ALWAYS_INLINE static inline __attribute__((always_inline))

ALWAYS_INLINE char *address_of(const CusimGangDesk *desk, const char *base, int64_t scale,
                               uint32_t lane) {
    uint64_t offset = scale ? (uint64_t)scale * (uint64_t)(int64_t)desk->addresses.index[lane]
                            : desk->addresses.wide[lane];
    return (char *)((uintptr_t)base + offset); // NOLINT(performance-no-int-to-ptr): it may be wild
}

ALWAYS_INLINE void note_access(CusimGangDesk *desk, const char *base, int64_t scale) {
    desk->access_address = (uintptr_t)base;
    desk->access_step = CUSIM_GANG_SCATTERED;
    desk->access_scale = scale;
    atomic_signal_fence(memory_order_seq_cst);
}

#endif
