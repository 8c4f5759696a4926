// Happens-before among threads, after PTX's memory model.
//
// An access is known by its block, its thread and its block's time. Barriers of a whole block or
// warp just move a threshold in time. All other order is knowledge, which spreads as it does in
// vector clocks: a fence takes a snapshot of what its thread knows, itself included; a later atomic
// or volatile store leaves that in the address's mailbox; a thread that reads there holds it as
// pending; and its own fence, of a wide enough scope, makes it known.
//
// Like hardware, and unlike the model, it lets a fence serve an atomic of another thread when a
// barrier lies between them.
#ifndef CUSIM_CHECK_RACE_ORDER_H
#define CUSIM_CHECK_RACE_ORDER_H

#include "check/state/state.h"

typedef enum Order {
    ORDER_NONE,
    ORDER_UNFENCED, // it would be ordered if the later thread had fenced
    ORDER_BEFORE,
} Order;

Order order_by_clocks(const CheckedBlock *block, uint32_t rank, uint32_t earlier_block,
                      uint32_t earlier_rank, uint32_t time);

// Whether an access of another launch comes before all of a task.
bool order_precedes_task(uint32_t block, uint32_t rank, uint32_t time, const CheckedTask *task);

// Adds all that the thread follows or has done, for work that it queues.
void order_hand_down(Thread *thread, VectorClock **into);

// Whether the thread follows a wait, by any thread, for the launches that its own may overlap.
bool order_has_met_dependency(const CheckedBlock *block, uint32_t rank);

// How an earlier access stands to what thread `rank` of `block` does now.
static inline Order order_of(const CheckedBlock *block, uint32_t rank, uint32_t earlier_block,
                             uint32_t earlier_rank, uint32_t time) {
    const CheckedLaunch *launch = block->launch;
    if (earlier_block == block->id) {
        if (earlier_rank == rank || time < block->barrier_time ||
            ((earlier_rank ^ rank) < WARP_SIZE && time < block->warp_times[rank / WARP_SIZE]))
            return ORDER_BEFORE;
    } else if (earlier_block - launch->first_id >= launch->block_count &&
               order_precedes_task(earlier_block, earlier_rank, time, launch->task) &&
               (!state_overlaps(launch, earlier_block) || order_has_met_dependency(block, rank))) {
        return ORDER_BEFORE;
    }
    return launch->may_fence || block->threads_have_clocks || block->clocks.pending[LEVEL_DEVICE]
               ? order_by_clocks(block, rank, earlier_block, earlier_rank, time)
               : ORDER_NONE;
}

// An atomic or volatile access to `address` read it, or wrote it.
void order_observe(Thread *thread, uintptr_t address, CusimScope scope, bool acquires);
void order_publish(Thread *thread, uintptr_t address, CusimScope scope, bool releases);

// What is recorded between these two has a time to itself, and so can be made known apart from
// all else that its thread has done. It is left at `mbarrier`, unless that is 0. An arrival stands
// for all earlier copies of its thread, whoever saw them end, so such moments are passed on
// together.
void order_begin_moment(Thread *thread);
void order_end_moment(Thread *thread, uintptr_t mbarrier, bool has_arrivals);
// Ends it by making it known to `count` threads.
void order_share_moment(Thread *threads, uint32_t count);

// Whether a proxy fence lies between an earlier access and what the thread does now.
bool order_is_proxy_fenced(const Thread *thread, CusimSpace space, uint32_t earlier_block,
                           uint32_t earlier_rank, uint32_t time);

// The same for the fence with which a thread of the block acquires a tensor map.
bool order_is_map_acquired(const Thread *thread, uintptr_t map, uint32_t earlier_block,
                           uint32_t earlier_rank, uint32_t time);

// The listener's functions.
void order_acquire_map(Thread *thread, const void *map);
void order_grid_dependency(Thread *thread, bool waits);
void order_reach_cluster(Thread *thread, bool releases);
void order_meet_cluster(Block *block);
void order_pass_cluster(Thread *thread);
void order_proxy_fence(Thread *thread, uint32_t spaces);
void order_fence(Thread *thread, CusimScope scope);
void order_meet_block(Block *block);
void order_meet_lanes(Warp *warp, uint32_t mask); // which may name lanes that have exited
void order_arrive(Thread *thread, uint32_t barrier);
void order_fill_barrier(Block *block, uint32_t barrier);
void order_reach_grid(Block *block, uint64_t round);
void order_pass_grid(Block *block, uint64_t round);

void order_end_block(CheckedBlock *block);
void order_end_launch(CheckedLaunch *launch);

// For when every launch so far is settled.
void order_empty_mailboxes(void);

#endif
