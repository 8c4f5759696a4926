// Races with a kernel's asynchronous copies. A copy is an agent of its own.
//
// It follows what its thread has done and seen when it starts. From then on it has a claim on each
// side, with which any access conflicts, its own thread's too. The first wait that covers a side
// turns the claim into records of the waiting thread, so barriers and fences carry it on from
// there. Others who wait at the same mbarrier learn of just those records; see order_begin_moment.
#ifndef CUSIM_CHECK_RACE_COPIES_H
#define CUSIM_CHECK_RACE_COPIES_H

#include "check/race/race.h"
#include "sim/kernel/async_copy.h"

// A side with no object is not touched.
typedef struct CopySides {
    Attempt read, write;
} CopySides;

// Judges the sides and starts the copy. If that has a plan, there are sides for each run.
void copies_start(Thread *thread, CopyRequest request, CopySides *sides);

// For a tensor map that a copy has read.
void copies_check_map(const Attempt *attempt);

// For an object with claims. True if the access conflicts with one, which has been reported.
bool copies_check_access(const Attempt *attempt);

void copies_awaited(const CopyWait *wait);

// An operand of wgmma in shared memory is read as the source of a bulk copy is. The `count` threads
// of its warpgroup wait together, for the groups up to `done`.
void copies_start_product(Thread *thread, uint32_t group, Attempt read);
void copies_await_products(Thread *threads, uint32_t count, uint32_t done);

void copies_end_block(CheckedBlock *block);

#endif
