// Asynchronous copies, which land as late as PTX allows, so that a missing wait gives wrong data.
//
// A copy in a group lands when its thread waits for that group. One that reports to an mbarrier
// lands when a thread tests for the current phase a second time, and only as many land as end the
// phase. Meanwhile the bytes of shared memory that it will change hold junk. A GPU's copies do
// not need a wait to finish, so they also land when threads stall and when their launch ends.
#ifndef CUSIM_SIM_KERNEL_ASYNC_COPY_H
#define CUSIM_SIM_KERNEL_ASYNC_COPY_H

#include "sim/kernel/copy_plan.h"
#include "sim/kernel/model.h"

// As for cusim_abi_copy_start, but with addresses that the simulator may touch.
typedef struct CopyRequest {
    CusimCopyKind kind;
    char *to; // null if nothing is to be written
    const char *from;
    uint64_t size, read_size;
    uint64_t *mbarrier;
    void *note;     // the checker's
    CopyPlan *plan; // in place of `to` and `from`; the copy frees it
} CopyRequest;

typedef struct CopyQueue CopyQueue;
typedef struct Mbarrier Mbarrier;

// It lives until it has been waited for, or its block or launch ends. An arrival at an mbarrier is
// queued as a copy of nothing. One with an mbarrier belongs to the block that has that, whichever
// block of the cluster started it.
typedef struct AsyncCopy {
    CopyRequest request;
    CopyQueue *queue; // of its thread and kind
    uint64_t serial;  // in its block
    uint64_t group;
    char *staged;   // the source's bytes, once a wait has let the program change them
    uint64_t phase; // of the mbarrier, when it started and then when it was told
    const Mbarrier *mbarrier;
    const Thread *starter; // with `site`, if there is an mbarrier
    const CusimSite *site;
    bool has_landed, was_read;
    TAILQ_ENTRY(AsyncCopy) link, mbarrier_link;
} AsyncCopy;

typedef TAILQ_HEAD(CopyList, AsyncCopy) CopyList;

// A wait that has covered some copies for the first time.
typedef struct CopyWait {
    Thread *thread;
    const void *mbarrier; // null for a wait by groups
    bool only_reads;
    bool has_arrivals; // it saw some, or some that are yet to be seen stand for these copies too
    CopyList copies;
} CopyWait;

typedef enum CopyNeed {
    COPY_NEEDS_COMMIT,
    COPY_NEEDS_GROUP_WAIT,
    COPY_NEEDS_FULL_WAIT, // there has been one for its reads
    COPY_NEEDS_MBARRIER_WAIT,
    COPY_NEEDS_OWN_PHASE, // there has been a wait, for the phase before
} CopyNeed;

// For a side of a copy, whose bad address must fault now, on the copy's line.
void async_copy_require_alignment(Thread *self, const void *address, uint64_t alignment,
                                  bool writes);
void async_copy_touch(const Thread *self, const char *address, uint64_t size, bool writes);

const AsyncCopy *async_copy_start(Thread *self, CopyRequest request);
CopyNeed async_copy_need(const AsyncCopy *copy);

// For a finding about a wait that cannot end. `word` is in the block's shared memory.
MbarrierCounts async_copy_count(const Block *block, const uint64_t *word);

// These two are called under thread_lock. The second is for a block that has `copies`.
void async_copy_land_all(Block *block);
void async_copy_end_block(Block *block);

// Lands the bulk stores that blocks left unfinished when they ended.
void async_copy_land_left(Launch *launch);

#endif
