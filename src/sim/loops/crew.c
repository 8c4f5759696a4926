// Running blocks as gangs.
#include "sim/loops/crew.h"

#include "base/clock.h"
#include "sim/kernel/async_copy.h"
#include "sim/kernel/block.h"
#include "sim/kernel/fault.h"
#include "sim/kernel/probe.h"
#include "sim/kernel/running.h"
#include "sim/kernel/shared.h"

THREAD_LOCAL Crew *current_crew;

// A block can take less time than a contended claim, so several are claimed at once: fewer towards
// the end, so that the workers finish together. A block that might wait must not hold others back.
static bool claim_blocks(Crew *crew) {
    enum { MOST_THREADS = 1 << 16, SHARES_PER_WORKER = 8 };
    Launch *launch = crew->launch;
    uint64_t most = MOST_THREADS / launch->block_threads;
    if (crew->form->flags & CUSIM_LOOPS_POLLS) {
        probe_disturb(launch);
        // The worker goes back to one block as soon as it can.
        if (crew->end_block && crew->next != crew)
            return false;
        crew->has_moved = true;
        most = 1;
    }
    uint64_t first = atomic_load_explicit(&launch->next_block, memory_order_relaxed), count;
    do {
        if (first >= launch->block_count)
            return false;
        count = (launch->block_count - first) / (SHARES_PER_WORKER * launch->runner_count);
        count = count < 1 ? 1 : count > most ? most : count;
    } while (!atomic_compare_exchange_weak(&launch->next_block, &first, first + count));
    crew->next_block = first;
    crew->end_block = first + count;
    return true;
}

// A crew in a cluster is given its block, and takes no other.
static uint32_t take_block_of_cluster(Crew *crew) {
    bool has_run = crew->end_block++;
    return !has_run && !(launch_attention(crew->launch) & ATTENTION_FAILED);
}

uint32_t crew_take_blocks(Crew *crew, uint32_t most) {
    const CusimDim3 grid = crew->launch->grid;
    CusimDim3 *index = &crew->block->index;
    if (UNLIKELY(crew->copies))
        crew_drop_copies(crew);
    if (UNLIKELY(crew->block->cluster[1]))
        return take_block_of_cluster(crew);
    if (UNLIKELY(crew->block->copies))
        async_copy_end_block(crew->block);
    if (launch_attention(crew->launch) & ATTENTION_FAILED)
        return 0;
    bool follows = crew->next_block < crew->end_block;
    if (!follows && !claim_blocks(crew))
        return 0;
    // Reading the whole back just after storing a part would wait for all earlier stores.
    if (follows && index->x + 1 < grid.x)
        cusim_blockIdx.x = ++index->x;
    else
        cusim_blockIdx = *index = block_index_of(crew->next_block, grid);
    if (!(crew->form->flags & CUSIM_LOOPS_MIXES_BLOCKS))
        shared_start_block(crew->block);
    crew->desk.moment = (crew->desk.moment | UINT32_MAX) + 1;
    uint64_t count = crew->end_block - crew->next_block;
    count = count < most ? count : most;
    count = count < grid.x - index->x ? count : grid.x - index->x;
    crew->next_block += count;
    return (uint32_t)count;
}

// Returns its first gang, or null if no block is left.
static Gang *start_block(Crew *crew) {
    crew->gang_count = 0;
    if (!crew_take_blocks(crew, 1))
        return NULL;
    uint32_t count = crew->gang_count = crew->live = crew->quorum = crew->first_gang_count;
    crew->round = crew->arrived = crew->desk.votes = crew->desk.has_split = 0;
    crew->barrier_site = NULL;
    crew->diverged = false;
    Gang *previous = &crew->gangs[count - 1];
    for (Gang *gang = crew->gangs; gang < crew->gangs + count; previous = gang++) {
        previous->next = gang;
        gang->previous = previous;
        gang->lanes = gang->first_lanes;
        gang->wakes_in = 0;
    }
    if (crew->form->flags & CUSIM_LOOPS_KNOWS_LANES)
        block_start_warps(crew->block);
    return crew->gangs;
}

// Returns the gang that is to run next, which may be in a new block, or null.
static Gang *retire(Crew *crew, Gang *self) {
    if (!--crew->live) {
        self->carrier = NULL;
        return start_block(crew);
    }
    self->previous->next = self->next;
    self->next->previous = self->previous;
    crew->quorum--;
    crew_note_exits(crew, self, 0);
    if (crew->arrived == crew->quorum)
        crew_release(crew);
    self->carrier = NULL;
    return crew_next_to_run(crew, self);
}

static void keep_idle(Crew *crew, Carrier *carrier) {
    carrier->next_idle = crew->idle_carriers;
    crew->idle_carriers = carrier;
}

static void mount(Crew *crew, Gang *gang) {
    gang->carrier = crew->idle_carriers;
    if (gang->carrier)
        crew->idle_carriers = gang->carrier->next_idle;
    else
        gang->carrier = engine_take_carrier(&loops_engine, crew->launch->stack_size);
}

void crew_hand_over(Crew *crew, Gang *self, Gang *next) {
    if (!next->carrier)
        mount(crew, next);
    if (self->image && gang_review_sharing(self, false))
        gang_park_image(crew, self, self->carrier);
    else
        fiber_transfer(self->carrier, next->image ? crew->home : next->carrier);
}

void crew_rest(Crew *crew, Rest rest) {
    Gang *self = crew->current;
    crew->rest = rest;
    async_copy_land_all(crew->block);
    async_copy_land_left(crew->launch);
    if (self->image)
        gang_park_image(crew, self, self->carrier);
    else
        fiber_transfer(self->carrier, crew->home);
}

// Runs gangs that have not started for as long as one is next. Returns the fiber to go on with.
static Carrier *run_with_waits(Crew *crew, Carrier *carrier) {
    if (!crew->current)
        crew->current = start_block(crew);
    while (crew->current) {
        crew->current->carrier = carrier;
        uint64_t number = (uint64_t)(crew->current - crew->gangs);
        crew->form->entry(crew->launch->parameters, &crew->desk, number, number + 1, 0, NULL);
        // If it was split, this may be either part.
        Gang *self = crew->current;
        bool is_shared = self->image && gang_review_sharing(self, true);

        Gang *next = crew->current = retire(crew, self);
        if (next && (next->carrier || is_shared)) {
            if (!next->carrier)
                mount(crew, next);
            if (!is_shared)
                keep_idle(crew, carrier);
            return next->image ? crew->home : next->carrier;
        }
    }
    return NULL;
}

// Not inlined: an idle fiber may change pthread, and thread-local addresses must not outlive that.
__attribute__((noinline)) static void take_turn(Carrier *carrier) {
    Crew *crew = current_crew;
    Carrier *next = NULL;
    if ((crew->form->flags & CUSIM_LOOPS_WAITS) && !crew->runs_plain_form)
        next = run_with_waits(crew, carrier);
    else
        regions_run(crew, carrier);
    if (!next) {
        crew->has_ended = true;
        keep_idle(crew, carrier);
    }
    fiber_transfer(carrier, next ? next : crew->home);
}

__attribute__((noinline)) static _Noreturn void fail(const Carrier *carrier) {
    fault_report_pending(carrier->thread);
    crew_abandon(current_crew);
}

void crew_carry(Carrier *carrier) {
    if (sigsetjmp(carrier->escape, 0))
        fail(carrier);
    for (;;)
        take_turn(carrier);
}

void crew_abandon(Crew *crew) {
    crew->has_ended = true;
    fiber_transfer(crew->current->carrier, crew->home);
    __builtin_unreachable();
}

void cusim_abi_gang_give_up(CusimGangDesk *desk) {
    if (crew_of(desk)->launch->trial_doubt)
        crew_of(desk)->launch->trial_doubt();
    running_fail(crew_of(desk)->launch, STATUS_LAUNCH_FAILURE);
    crew_abandon(crew_of(desk));
}

void cusim_abi_gang_give_up_if(CusimGangDesk *desk, uint32_t condition) {
    if (condition)
        cusim_abi_gang_give_up(desk);
}

Thread *crew_bind(Crew *crew, uint32_t lane) {
    const Gang *gang = crew->current;
    uint32_t rank = gang->rank + lane;
    if (crew->joins_blocks) {
        CusimDim3 size = crew->launch->block, row = crew->desk.gangs[0].index;
        cusim_blockIdx.x = crew->first_x + rank / size.x;
        rank = (row.z * size.y + row.y) * size.x + rank % size.x;
    }
    Thread *thread = &crew->block->threads[rank];
    thread->carrier = gang->carrier;
    thread->carrier->thread = thread;
    crew->block->index = cusim_blockIdx;
    thread_bind(thread);
    return thread;
}

void cusim_abi_gang_enter(CusimGangDesk *desk, uint32_t lane) {
    desk->access_address = lane;
    desk->access_step = CUSIM_GANG_BY_ONE_LANE;
    crew_bind(crew_of(desk), lane);
}

uint64_t cusim_abi_gang_clock(const CusimSite *site) {
    (void)site;
    probe_note_clock(current_crew->launch);
    return clock_now();
}
