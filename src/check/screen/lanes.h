// The screen's loops over a gang's lanes, in vector instructions where the CPU has AVX2.
#ifndef CUSIM_CHECK_SCREEN_LANES_H
#define CUSIM_CHECK_SCREEN_LANES_H

#include "check/screen/stamp.h"

// Of 32 neighbouring granules.
typedef struct Swept {
    uint32_t fresh; // were untouched
    uint32_t left;  // for stamp_after
} Swept;

typedef struct Extremes {
    int64_t least, most;
} Extremes;

typedef struct LaneLoops {
    // Does as stamp_after for those of the `active` granules that are untouched, the thread's own,
    // or from an earlier interval. Each thread has 2^spread, and `own` is the first one's id.
    Swept (*sweep)(Stamp *stamps, uint32_t active, const Ids *ids, uint32_t own, uint32_t kind,
                   unsigned spread);
    // Of the active lanes' indices.
    Extremes (*find_extremes)(const int32_t *indices, uint32_t active);
} LaneLoops;

LaneLoops lane_loops_choose(void);

#endif
