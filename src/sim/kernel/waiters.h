// Who waits where: threads grouped by place, for the notes of a finding.
#ifndef CUSIM_SIM_KERNEL_WAITERS_H
#define CUSIM_SIM_KERNEL_WAITERS_H

#include "sim/report/report.h"

struct Block;

// Of its current phase: what has come, and what it expects.
typedef struct MbarrierCounts {
    uint32_t parity, arrivals, expected_arrivals;
    int32_t bytes, expected_bytes;
} MbarrierCounts;

// Those whom an .aligned instruction lacks: a mask of its warp, or else a count of its warpgroup.
typedef struct Absentees {
    uint32_t lanes, threads;
} Absentees;

typedef struct WaiterGroup {
    const CusimSite *site;
    bool spinning, at_mbarrier;
    MbarrierCounts mbarrier;
    Absentees absentees; // unless they are themselves spinning
    unsigned count;
    CusimDim3 block, thread; // of the first of them in the grid
} WaiterGroup;

typedef struct Waiters {
    unsigned group_count;
    WaiterGroup groups[FINDING_MAX_REMARKS - 3];
} Waiters;

// Called under thread_lock.
void waiters_add_block(Waiters *waiters, const struct Block *block);

// Starts the finding that they wait for ever. There must be some.
void waiters_explain_deadlock(const Waiters *waiters, Finding *finding);

void waiters_add_notes(const Waiters *waiters, Finding *finding);

#endif
