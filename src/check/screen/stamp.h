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

// After an access by the thread with id `own`. It has no branches, so that it vectorises.
static inline Stamp stamp_after(Stamp old, Ids ids, uint32_t own, uint32_t kind) {
    uint32_t id = old & -(uint32_t)STAMP_ID, first = ids.interval + STAMP_ID;
    uint32_t writes = kind == SCREEN_WRITE ? STAMP_OWN : 0;
    uint32_t clash = (old & SCREEN_KIND) != kind ? STAMP_OWN : writes;
    uint32_t owners = (old & STAMP_OWN) | clash, apart = (id - first) ^ (own - first);

    Stamp in_spell = clash ? STAMP_RACE : old | STAMP_OTHER_LANES;
    in_spell =
        apart | (old & STAMP_OTHER_LANES) ? in_spell : old | clash | (clash ? SCREEN_WRITE : 0);
    Stamp in_warp = apart < CUSIM_GANG_LANES * STAMP_ID ? in_spell : own | kind | owners;
    Stamp in_interval = owners & STAMP_WARPS_OWN ? STAMP_RACE : ids.interval | kind | owners;
    in_interval = (apart & ids.warp_bits) | (id == ids.interval) ? in_interval : in_warp;
    Stamp in_block = own | kind | (owners & STAMP_BLOCKS_OWN) | writes;

    Stamp stamp = owners ? STAMP_RACE : kind;
    stamp = id - ids.block < ids.end - ids.block ? in_block : stamp;
    stamp = id - ids.interval < ids.end - ids.interval ? in_interval : stamp;
    return old ? stamp : own | kind | writes;
}

// A gang's access to neighbouring granules, 2^spread for each lane.
typedef struct Sweep {
    Ids ids;
    uint32_t own, kind; // the first is lane 0's
    uint32_t active, spread;
} Sweep;

enum { WINDOW = 16, WINDOW_RACES = 1 << WINDOW };

typedef struct Extremes {
    int64_t least, most;
    uint64_t bits; // that any of them has
} Extremes;

// The loops over lanes, in the best instructions that this CPU has.
typedef struct LaneLoops {
    // Stamps WINDOW granules, of which the first is `from` past lane 0's. Returns a bit for each
    // that it is the first to touch, and perhaps WINDOW_RACES.
    uint32_t (*stamp_window)(Stamp *stamps, const Sweep *sweep, uint32_t from);
    // Of the active lanes' numbers.
    Extremes (*narrow_extremes)(const int32_t *numbers, uint32_t active);
    Extremes (*wide_extremes)(const int64_t *numbers, uint32_t active);
} LaneLoops;

LaneLoops lane_loops_choose(void);

#endif
