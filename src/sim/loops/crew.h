// A Crew is one worker's part in a launch on the loops engine, one block at a time. Most forms take
// the block's gangs in turn by themselves (regions.c). For the rest, it is a ring of
// gangs (see gang_abi.h). Each runs until it waits or ends, and then the next that can. A gang
// that has started has a fiber; one that ends lends its fiber to the next. A block that keeps
// polling may be waiting for another, so its crew rests (polls.c) and the worker starts more.
//
// The Block and its Threads are those of model.h, but a Thread is filled in only when something
// needs it: a call for one lane, a warp operation that has to wait, or a finding.
#ifndef CUSIM_SIM_LOOPS_CREW_H
#define CUSIM_SIM_LOOPS_CREW_H

#include "abi/gang_abi.h"
#include "sim/engine/fiber.h"
#include "sim/kernel/thread.h"
#include "sim/loops/engine_loops.h"

typedef struct GangCopies GangCopies;
typedef struct StackImage StackImage;
typedef struct Witness Witness;

// Values of Gang.wakes_in besides the rounds of barriers.
#define GANG_AT_WARP_OP UINT64_MAX
#define GANG_AT_NUMBERED_BARRIER (UINT64_MAX - 1)

typedef struct Gang {
    struct Gang *next, *previous;
    uint64_t wakes_in; // it can run once the crew's round has reached this
    Carrier *carrier;  // null until it starts
    StackImage *image; // non-null while it shares its fiber with gangs split from it
    const CusimSite *site;
    uint32_t lanes, first_lanes; // that have not exited, and that it starts with
    uint32_t rank;               // in the block, of lane 0

    // Of polls.c.
    bool is_polling;                      // it has passed its turn for that reason
    uint8_t idle_laps;                    // of its latest wait
    uint32_t polls, turns_given, wakings; // only their changes matter
    uint32_t position, in_step; // where it waits for its other parts, or 0; and with which lanes
} Gang;

// Why a crew has left its worker before it has ended.
typedef enum Rest {
    REST_NONE,
    REST_IDLE,   // all its gangs wait
    REST_OVERDUE // one has polled for long
} Rest;

typedef struct Crew {
    CusimGangDesk desk;
    Gang *current;
    uint64_t round;
    uint32_t arrived; // gangs at the barrier
    uint32_t quorum;  // gangs that have not ended and wait, if at all, at the barrier
    uint32_t live;
    const CusimSite *barrier_site;
    bool diverged;

    Launch *launch;
    const CusimLoopsForm *form;
    Block *block;
    uint64_t next_block, end_block; // that it has claimed
    Carrier *home, *idle_carriers;
    Gang *to_save; // a request to the worker, made from a fiber
    bool has_ended;
    bool has_moved; // since the worker last looked
    Rest rest;
    GangCopies *copies;                    // null until it starts one
    Witness *witnesses;                    // null until it meets a probe
    bool runs_plain_form;                  // and then each gang is one thread
    bool joins_blocks;                     // and then the gangs are those of one long row
    uint32_t first_x;                      // the blockIdx.x at which that starts
    struct Crew *next;                     // in the ring of the worker's crews
    uint32_t gang_count, first_gang_count; // with and without those split off
    Runner runner;
    Gang gangs[MAX_BLOCK_THREADS]; // each has a thread of its own
} Crew;

extern THREAD_LOCAL Crew *current_crew;

static inline Crew *crew_of(CusimGangDesk *desk) {
    Crew *crew = (Crew *)desk;
    if (desk->gang)
        crew->current = crew->gangs + (desk->gang - desk->gangs);
    return crew;
}

static inline Warp *gang_warp(const Crew *crew, const Gang *gang) {
    return &crew->block->warps[gang->rank / WARP_SIZE];
}

// ---- crew.c ----

// What a fiber does. It returns never.
void crew_carry(Carrier *carrier);

// Takes up to `most` blocks that are neighbours in x, and sets blockIdx to the first.
uint32_t crew_take_blocks(Crew *crew, uint32_t most);

// Makes this lane of the current gang the running thread.
Thread *crew_bind(Crew *crew, uint32_t lane);

// The launch has failed. Leaves every gang where it is.
_Noreturn void crew_abandon(Crew *crew);

// Returns once the worker's other crews have had their turn.
void crew_rest(Crew *crew, Rest rest);

// Parks `self` and runs `next`, in the cases that crew_pass_turn leaves.
void crew_hand_over(Crew *crew, Gang *self, Gang *next);

static inline Gang *crew_next_to_run(const Crew *crew, const Gang *after) {
    Gang *next = after->next;
    while (UNLIKELY(next->wakes_in > crew->round))
        next = next->next;
    return next;
}

// Some gang must be able to run. Returns when the current one has its turn again.
static inline void crew_pass_turn(Crew *crew) {
    Gang *self = crew->current, *next = crew_next_to_run(crew, self);
    if (next == self)
        return;
    crew->current = next;
    if (UNLIKELY(!next->carrier || next->image || self->image))
        crew_hand_over(crew, self, next);
    else
        fiber_transfer_elsewhere(self->carrier, next->carrier);
}

// ---- regions.c ----

// What a crew's one fiber needs for a form without CUSIM_LOOPS_WAITS, and running all its blocks.
size_t regions_stack_size(const Crew *crew);
void regions_run(Crew *crew, Carrier *carrier);

// ---- copies.c, for a crew that has `copies` ----

// Those that its block never waited for.
void crew_drop_copies(Crew *crew);
void crew_free_copies(Crew *crew);

// ---- gang_fork.c ----

// Leaves the current gang with `kept`, and gives its other lanes to a new one. Returns in each.
void gang_fork(Crew *crew, uint32_t kept);

// Parks the current fiber, and has the worker save it for `gang` and run the current gang.
void gang_park_image(Crew *crew, Gang *gang, Carrier *carrier);

// From the worker's own stack.
void gang_save_image(Gang *gang);
void gang_restore_image(const Gang *gang);

// Frees its image if no other gang shares its fiber, or if it is `ending`. True if one does.
bool gang_review_sharing(Gang *gang, bool ending);

// ---- scattered.c ----

bool crew_find_faulting_thread(const void *address, bool address_is_known);

// ---- meetings.c ----

// Fills in the block's threads, as if every gang that has lanes were waiting.
void crew_describe_threads(Crew *crew);

// Notes that the gang's lanes other than `remaining` have exited.
void crew_note_exits(Crew *crew, Gang *gang, uint32_t remaining);

// Every gang waits: releases the barrier, or fails the launch if that is not what they wait for.
void crew_release(Crew *crew);

#endif
