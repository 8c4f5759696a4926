// A vector clock with room for millions of threads: a persistent map from a key to a time, whose
// versions share their nodes. Joining two costs about as much as they differ. Null is empty.
#ifndef CUSIM_CHECK_STATE_VECTOR_CLOCK_H
#define CUSIM_CHECK_STATE_VECTOR_CLOCK_H

#include <stdint.h>

typedef struct VectorClock VectorClock;

// 0 if absent.
uint32_t vector_clock_time(const VectorClock *clock, uint64_t key);

// These change which version `*holder` refers to.
void vector_clock_raise(VectorClock **holder, uint64_t key, uint32_t time);
void vector_clock_join(VectorClock **holder, VectorClock *other);
void vector_clock_clear(VectorClock **holder);

// One state of a clock that only ever grows. It starts as zero.
typedef struct Edition {
    uint64_t series, number;
} Edition;

// A join into such a clock. To join what comes from two of its states then costs nothing, as when a
// thousand threads meet at an mbarrier again and again.
void vector_clock_extend(VectorClock **holder, Edition *latest, VectorClock *other);

#endif
