// What the checker keeps of launches, blocks and threads.
#ifndef CUSIM_CHECK_STATE_STATE_H
#define CUSIM_CHECK_STATE_STATE_H

#include "check/state/object.h"
#include "check/state/timeline.h"
#include "check/state/vector_clock.h"
#include "sim/kernel/thread.h"

// The scopes that order tells apart, narrowest first.
typedef enum Level { LEVEL_BLOCK, LEVEL_CLUSTER, LEVEL_DEVICE, LEVEL_COUNT } Level;

// What some threads know of others' accesses; see order.h.
typedef struct ThreadClocks {
    VectorClock *known;
    VectorClock *pending[LEVEL_COUNT];  // becomes known at a fence of that scope
    VectorClock *released[LEVEL_COUNT]; // what was known at the last fence, and goes out with each
                                        // atomic store
} ThreadClocks;

typedef struct CheckedCopy CheckedCopy;
typedef struct ProxyFence ProxyFence;
typedef struct Scope Scope; // see promises/aliasing.h

// A pointer to local or shared memory, and who stored it; see promises/escapes.h.
typedef struct Loan {
    uintptr_t pointer;
    uint32_t block, rank;
    CusimDim3 block_index, thread_index;
    CusimSite stored;
} Loan;

typedef struct CheckedThread {
    ThreadClocks clocks;
    ProxyFence *proxy_fences[CUSIM_SPACE_SHARED + 1]; // by space, newest first
    Object *locals;                                   // newest first
    CusimShadow lane_shadow;
    uint64_t offered_bits;
    uint8_t last_origin;
    Scope *scope;         // of its latest call that has one
    Loan borrowed[4];     // the latest of others' that it has loaded, newest first
    uint32_t borrowed_in; // the block in which it did
} CheckedThread;

typedef struct CheckedLaunch CheckedLaunch;

typedef struct CheckedBlock {
    CheckedLaunch *launch;
    Block *block;
    uint32_t id; // among all the process's blocks
    // Accesses are stamped with `time`. Those below these came before the last barrier of the
    // block, and of each warp.
    uint32_t time, barrier_time, warp_times[MAX_BLOCK_THREADS / WARP_SIZE];
    uint32_t fence_time;       // just after the latest that any thread made for the whole device
    ThreadClocks clocks;       // common to its threads
    bool has_only_barriers;    // nothing else orders its threads
    bool keeps_shared_records; // past a barrier, which is not enough for a bulk copy
    bool threads_have_proxy_fences, threads_have_clocks, threads_have_locals, has_released;
    bool has_passed_cluster_barrier, threads_have_scopes;
    void *mailboxes, *acquired_maps;
    // In the first block of a cluster. Its barrier has what has come in this round, and in the
    // last.
    void *cluster_mailboxes;
    VectorClock *at_cluster_barrier, *past_cluster_barrier;
    VectorClock *at_barrier[CUSIM_BARRIER_NUMBERS];
    LIST_HEAD(, CheckedCopy) copies; // that no wait has covered
    VectorClock *arrival_moments;    // see order_end_moment

    Object *shared; // made as they are first touched
    uint8_t *taints;
    Cell *cells;
    struct CheckedBlock *next;
    CheckedThread threads[MAX_BLOCK_THREADS];
} CheckedBlock;

// It outlives its launch for as long as another task may be unordered with it.
struct CheckedLaunch {
    Launch *launch; // null once it has ended
    CheckedTask *task;
    const CusimKernel *kernel;
    CusimDim3 grid, block;
    uint32_t first_id, block_count;
    bool watches_races, may_fence, may_sync_warps;
    uint32_t proxy_fenced_spaces;
    // It may overlap the launches of its stream from this block on, or if this is 0 none.
    uint32_t first_overlapped;
    bool has_triggered, has_triggered_after_wait; // the launch that depends on it
    // For each block: it has ended without ordering anything for another. So its accesses are
    // unordered with all the rest of the launch.
    bool *sealed;
    VectorClock *at_grid_barrier[2];
    CheckedBlock *blocks;
    Scope *scope;
};

// The accesses of blocks below this precede everything still to come.
extern uint32_t settled_block_limit;

static inline CheckedBlock *checked_block(const Thread *thread) {
    return thread->block->note;
}

static inline uint32_t rank_of(const Thread *thread) {
    return (uint32_t)(thread - thread->block->threads);
}

static inline CheckedThread *checked_thread(const Thread *thread) {
    return &checked_block(thread)->threads[rank_of(thread)];
}

// Whether that block is in this one's cluster.
bool state_shares_cluster(const CheckedBlock *block, uint32_t block_id);

void state_begin_launch(Launch *launch);
void state_end_launch(Launch *launch);
void state_begin_block(Block *block, uint64_t number);
void state_end_block(Block *block);
// For a block that has yet to touch it.
void state_clear_shared(Object *object);

// True if that leaves no launch.
bool state_forget_settled(void);

// The launch that a block at or above settled_block_limit belongs to.
const CheckedLaunch *state_launch_of(uint32_t block_id);

// Whether a dependent launch may overlap that block's, until it waits.
static inline bool state_overlaps(const CheckedLaunch *launch, uint32_t block_id) {
    return launch->first_overlapped && block_id >= launch->first_overlapped &&
           block_id < launch->first_id &&
           state_launch_of(block_id)->task->moment.timeline == launch->task->moment.timeline;
}

// Whether some launch that has begun does not precede `task`.
bool state_has_launch_unordered_with(const CheckedTask *task);

// Gives up on races in this launch, with a warning that says why.
void state_stop_watching_races(CheckedLaunch *launch, const char *reason);

ThreadName state_thread_name(const CheckedLaunch *launch, uint32_t block_id, uint32_t rank);

#endif
