// A stamp sums up a launch's accesses to one *granule*: a word, or less of an object that is
// touched in smaller parts. An untouched granule's is 0, and any other granule is defined.
//
// An *interval* is a block's time between two barriers, and a *spell* is a warp's between two
// __syncwarps. An interval has an id for "several warps", and after it one for each thread in each
// spell. A worker gives out ids in rising order, so those of a block's earlier intervals are one
// range. Id 0 stands for several blocks.
#ifndef CUSIM_CHECK_SCREEN_STAMP_H
#define CUSIM_CHECK_SCREEN_STAMP_H

#include "abi/screen_abi.h"

#include <stdbool.h>

// Its lowest bits are the kind of the latest accesses that nothing orders among themselves.
typedef uint32_t Stamp;
enum {
    STAMP_BLOCKS_OWN = 4, // any access by another block would race
    STAMP_WARPS_OWN = 8,  // and so would any by another warp in this interval
    STAMP_OWN = STAMP_BLOCKS_OWN | STAMP_WARPS_OWN,
    STAMP_OTHER_LANES = 16, // have made such an access in this spell
    STAMP_ID = 32,
    STAMP_RACE = STAMP_BLOCKS_OWN, // it has no kind, so it is no stamp
};

// These are multiples of STAMP_ID.
typedef struct Ids {
    uint32_t block, interval, end; // the first of each, and the end of the worker's
    uint32_t warp_bits;            // of an id's distance from that of the interval's first thread
} Ids;

// After an access by the thread with id `own`.
static inline Stamp stamp_after(Stamp old, const Ids *ids, uint32_t own, uint32_t kind) {
    uint32_t writes = kind == SCREEN_WRITE ? STAMP_OWN : 0;
    if (!old)
        return own | kind | writes;
    uint32_t id = old & -(uint32_t)STAMP_ID;
    uint32_t clash = (old & SCREEN_KIND) != kind ? STAMP_OWN : writes;
    uint32_t owners = (old & STAMP_OWN) | clash;
    if (id - ids->block < ids->interval - ids->block)
        return own | kind | writes | (owners & STAMP_BLOCKS_OWN);
    if (id - ids->interval >= ids->end - ids->interval)
        return owners ? STAMP_RACE : kind;

    uint32_t first = ids->interval + STAMP_ID, apart = (id - first) ^ (own - first);
    if (id == ids->interval || (apart & ids->warp_bits))
        return owners & STAMP_WARPS_OWN ? STAMP_RACE : ids->interval | kind | owners;
    if (apart >= CUSIM_GANG_LANES * STAMP_ID) // in an earlier spell
        return own | kind | owners;
    if (apart || (old & STAMP_OTHER_LANES))
        return clash ? STAMP_RACE : old | STAMP_OTHER_LANES;
    return clash ? old | STAMP_OWN | SCREEN_WRITE : old;
}

#endif
