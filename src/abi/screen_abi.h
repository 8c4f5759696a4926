// What the screen form calls, besides gang_abi.h. It is a loops form that is made from the checked
// form, and only decides that a launch surely has nothing to report; see check/screen/screen.h.
#ifndef CUSIM_ABI_SCREEN_ABI_H
#define CUSIM_ABI_SCREEN_ABI_H

#include "abi/gang_abi.h"

// The kinds of access, and what may be added to one.
enum {
    SCREEN_READ = 1,
    SCREEN_ATOMIC,
    SCREEN_WRITE,
    SCREEN_KIND = 3,
    SCREEN_VOLATILE = 4,
    SCREEN_NARROW = 8, // it is atomic only within its block or cluster
};

// The fields of a *detail*, by their lowest bits. A slot only says where to cache the object, and
// which of the desk's windows may spare a plain read its call.
enum {
    SCREEN_SIZE_SHIFT = 8,
    SCREEN_MISALIGNMENT_SHIFT = 24, // the bits that must be clear in an address
    SCREEN_SLOT_SHIFT = 32,
    SCREEN_LARGEST_ACCESS = 0xffff,
};

// These come before a gang's access, and do not return if it is in doubt. `base` is as in
// check_abi.h. gang_abi.h has the rest, under "Watched accesses".
void cusim_check_gang_run(CusimGangDesk *desk, uint32_t active, uint64_t base, uint64_t address,
                          int64_t step, uint64_t detail);
void cusim_check_gang_scatter(CusimGangDesk *desk, uint32_t active, uint64_t base, uint64_t address,
                              int64_t scale, uint64_t detail);

// At the start of a lap. The form may instead take the weight from the desk's `laps_left` itself.
void cusim_check_gang_lap(CusimGangDesk *desk, int64_t weight);

// After a warp operation that a gang does by itself, if it is __syncwarp or the form has
// CUSIM_LOOPS_DEPENDS_ON_ORDER. `members` are those that its lowest lane names.
void cusim_check_gang_meet(CusimGangDesk *desk, uint32_t members, uint32_t rank, uint32_t op);

// The same for atomics that leave the same in any order, if their results are not used. It is 0 for
// all others.
static inline uint32_t screen_commuting_class(uint32_t how) {
    uint32_t op = how & 0xff, type = how >> 8 & 0xff;
    if (type < CUSIM_TYPE_I32 || type > CUSIM_TYPE_U64 || op < CUSIM_ATOMIC_ADD ||
        op > CUSIM_ATOMIC_MAX)
        return 0;
    return op <= CUSIM_ATOMIC_SUB ? CUSIM_ATOMIC_ADD | (type >= CUSIM_TYPE_I64) << 8 : how & 0xffff;
}

#endif
