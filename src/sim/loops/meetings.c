// Barriers and warp operations for gangs. They mean what barrier.c and warp.c say, and give the
// same findings. A warp operation comes here only if the gang could not do it by itself.
#include "sim/kernel/barrier.h"
#include "sim/kernel/block.h"
#include "sim/kernel/cluster.h"
#include "sim/kernel/probe.h"
#include "sim/kernel/warp.h"
#include "sim/loops/crew.h"

static ThreadState state_of(const Gang *gang) {
    return gang->wakes_in == GANG_AT_WARP_OP            ? THREAD_AT_WARP_OP
           : gang->wakes_in == GANG_AT_NUMBERED_BARRIER ? THREAD_AT_NUMBERED_BARRIER
                                                        : THREAD_AT_BARRIER;
}

void crew_describe_threads(Crew *crew) {
    Block *block = crew->block;
    for (uint32_t rank = 0; rank < crew->launch->block_threads; rank++)
        block->threads[rank].state = THREAD_EXITED;
    for (const Gang *gang = crew->gangs; gang < crew->gangs + crew->gang_count; gang++) {
        for (uint32_t rest = gang->lanes; rest; rest &= rest - 1) {
            Thread *thread = &block->threads[gang->rank + (uint32_t)__builtin_ctz(rest)];
            thread->state = (uint8_t)state_of(gang);
            thread->site = gang->site;
            thread->carrier = gang->carrier;
        }
    }
}

__attribute__((cold, noinline)) static void report_trouble(Crew *crew) {
    if (crew->launch->trial_form)
        cusim_abi_gang_give_up(&crew->desk);
    crew_describe_threads(crew);
    Thread *bound = current_thread;
    current_thread = NULL; // this stack's callers need not be those of the thread that is named
    if (crew->quorum != crew->live)
        block_report_stuck(crew->block);
    else if (crew->diverged)
        barrier_report_divergence(crew->block);
    if (launch_attention(crew->launch) & ATTENTION_FAILED)
        crew_abandon(crew);
    crew->diverged = false;
    current_thread = bound;
}

void crew_release(Crew *crew) {
    if (UNLIKELY(crew->quorum != crew->live || crew->diverged ||
                 (launch_attention(crew->launch) & ATTENTION_FAILED)))
        report_trouble(crew);
    crew->desk.last_votes = crew->desk.votes;
    crew->desk.votes = crew->arrived = 0;
    crew->barrier_site = NULL;
    crew->round++;
    crew->desk.moment++;
}

// Of some lanes that came to a warp operation or to a numbered barrier, those that are still there.
static uint32_t still_waiting(const Warp *warp, uint32_t lanes, uint64_t place) {
    if (place == GANG_AT_WARP_OP)
        return lanes & warp->at_op;
    FOR_EACH_LANE(thread, warp, lanes)
        lanes &= thread->state == THREAD_AT_NUMBERED_BARRIER ? ~0u : ~thread->lane_bit;
    return lanes;
}

// The lanes of a gang that waits at such a place all wait for the same thing.
static void wake_finished(Crew *crew, uint64_t place) {
    for (Gang *gang = crew->gangs; gang < crew->gangs + crew->gang_count; gang++) {
        if (gang->wakes_in == place &&
            !still_waiting(gang_warp(crew, gang), gang->lanes & -gang->lanes, place)) {
            gang->wakes_in = 0;
            gang->wakings++;
            crew->quorum++;
        }
    }
}

static void retry_numbered(Crew *crew) {
    barrier_retry_numbered(crew->block);
    wake_finished(crew, GANG_AT_NUMBERED_BARRIER);
}

void crew_note_exits(Crew *crew, Gang *gang, uint32_t remaining) {
    uint32_t exited = gang->lanes & ~remaining;
    gang->lanes = remaining;
    if (!exited || !(crew->form->flags & CUSIM_LOOPS_KNOWS_LANES))
        return;
    Warp *warp = gang_warp(crew, gang);
    warp->live &= ~exited;
    if (crew->block->numbered_in_use)
        retry_numbered(crew);
    if (!warp->at_op)
        return;
    FOR_EACH_LANE(thread, warp, warp->at_op)
        if (warp->at_op & thread->lane_bit)
            warp_try_to_complete(thread);
    wake_finished(crew, GANG_AT_WARP_OP);
}

// Of `waiting`, those that wait together with the lowest.
static uint32_t first_group(const Warp *warp, uint32_t waiting) {
    uint32_t mask = warp->lanes[__builtin_ctz(waiting)].mask, group = 0;
    FOR_EACH_LANE(thread, warp, waiting)
        group |= thread->mask == mask ? thread->lane_bit : 0;
    return group;
}

// Returns once the current gang has none of `active` left at that place. It may be split for that.
static void wait_at(Crew *crew, uint32_t active, const CusimSite *site, uint64_t place) {
    const Warp *warp = gang_warp(crew, crew->current);
    for (uint32_t waiting; (waiting = still_waiting(warp, crew->current->lanes & active, place));) {
        uint32_t group = first_group(warp, waiting);
        if (group != crew->current->lanes) {
            gang_fork(crew, group);
            continue;
        }
        crew->current->site = site;
        crew->current->wakes_in = place;
        if (--crew->quorum == crew->arrived)
            crew_release(crew);
        crew_pass_turn(crew);
    }
}

// For a gang at the block's barrier, once some warp has given that a count or only arrives.
static void count_at_zero(const Crew *crew, const Gang *gang) {
    FOR_EACH_LANE(thread, gang_warp(crew, gang), gang->lanes)
        barrier_enter_numbered(thread, CUSIM_BARRIER_SYNC, 0, 0, 0);
}

static void adopt_earlier_waiters(Crew *crew) {
    for (Gang *gang = crew->gangs; gang < crew->gangs + crew->gang_count; gang++) {
        if (gang->lanes && gang->wakes_in == crew->round + 1) {
            count_at_zero(crew, gang);
            gang->wakes_in = GANG_AT_NUMBERED_BARRIER;
        }
    }
    crew->quorum -= crew->arrived;
    crew->arrived = 0;
    crew->barrier_site = NULL;
}

uint32_t cusim_abi_gang_part(CusimGangDesk *desk, uint32_t active, uint32_t others) {
    Crew *crew = crew_of(desk);
    crew_note_exits(crew, crew->current, active | others);
    if (others)
        gang_fork(crew, active);
    return crew->current->lanes;
}

static inline void arrive(Crew *crew, const CusimSite *site) {
    crew->current->site = site;
    crew->current->wakes_in = crew->round + 1;
    crew->arrived++;
}

// The first gang or the last to come, or one with something to tell.
__attribute__((noinline)) static void arrive_with_news(Crew *crew, uint32_t active,
                                                       const CusimSite *site) {
    if (UNLIKELY(active != crew->current->lanes))
        crew_note_exits(crew, crew->current, active);
    if (UNLIKELY(crew->block->numbered_in_use & 1)) {
        count_at_zero(crew, crew->current);
        retry_numbered(crew);
        wait_at(crew, active, site, GANG_AT_NUMBERED_BARRIER);
        return;
    }
    if (site != crew->barrier_site && site) {
        crew->diverged |= crew->barrier_site != NULL;
        crew->barrier_site = site;
    }
    arrive(crew, site);
    if (crew->arrived == crew->quorum)
        crew_release(crew);
    crew_pass_turn(crew);
}

// Every call here is the last thing done, so that the switch goes straight back to a kernel.
void cusim_abi_gang_barrier(CusimGangDesk *desk, uint32_t active, const CusimSite *site) {
    Crew *crew = crew_of(desk);
    if (active != crew->current->lanes || site != crew->barrier_site ||
        crew->arrived + 1 == crew->quorum || (crew->block->numbered_in_use & 1)) {
        arrive_with_news(crew, active, site);
    } else {
        arrive(crew, site);
        crew_pass_turn(crew);
    }
}

// One gang waits for the other blocks. That is a spin like any other, as on the other engines.
void cusim_abi_gang_grid_barrier(CusimGangDesk *desk, uint32_t active, const CusimSite *site) {
    Crew *crew = crew_of(desk);
    Launch *launch = crew->launch;
    if (!launch->cooperative) {
        crew_bind(crew, (uint32_t)__builtin_ctz(active))->site = site;
        barrier_fail_uncooperative(current_thread);
    }
    cusim_abi_gang_barrier(desk, active, site);
    const Gang *first = crew->gangs;
    while (!first->lanes)
        first++;
    if (first == crew->current) {
        uint64_t end = (launch->grid_arrivals++ / launch->block_count + 1) * launch->block_count;
        probe_disturb(launch);
        for (uint32_t lap = 0; launch->grid_arrivals < end; lap = 1)
            cusim_abi_gang_spin(desk, active, 0, site, lap, 0);
    }
    cusim_abi_gang_barrier(desk, active, site);
}

void cusim_abi_gang_cluster_wait(CusimGangDesk *desk, uint32_t active, const CusimSite *site) {
    Crew *crew = crew_of(desk);
    crew_note_exits(crew, crew->current, active);
    for (uint32_t lap = 0;; lap = 1) {
        crew_bind(crew, (uint32_t)__builtin_ctz(active))->site = site;
        if (cluster_try_to_pass(current_thread, active))
            return;
        cusim_abi_gang_spin(desk, active, 0, site, lap, 0);
    }
}

uint32_t cusim_abi_gang_numbered_barrier(CusimGangDesk *desk, uint32_t active, uint32_t others,
                                         const CusimSite *site, uint32_t how) {
    Crew *crew = crew_of(desk);
    const Warp *warp = gang_warp(crew, crew->current);
    if (UNLIKELY(launch_attention(crew->launch) & ATTENTION_FAILED))
        crew_abandon(crew);
    crew_note_exits(crew, crew->current, active | others);
    FOR_EACH_LANE(thread, warp, active) {
        uint32_t lane = lane_of(thread);
        uint32_t number = desk->members[how & CUSIM_GANG_SAME_MEMBERS ? 0 : lane];
        uint32_t threads = desk->offsets[how & CUSIM_GANG_SAME_OFFSETS ? 0 : lane];
        crew_bind(crew, lane)->site = site;
        barrier_validate(thread, number, threads);
        thread->state = THREAD_MOVING;
        barrier_enter_numbered(thread, (CusimBarrierOp)(how & 0xff),
                               desk->controls[how & CUSIM_GANG_SAME_CONTROLS ? 0 : lane] != 0,
                               number, threads);
    }
    if ((crew->block->numbered_in_use & 1) && crew->arrived)
        adopt_earlier_waiters(crew);
    retry_numbered(crew);
    wait_at(crew, active, site, GANG_AT_NUMBERED_BARRIER);
    FOR_EACH_LANE(thread, warp, crew->current->lanes & active)
        desk->narrow_values[lane_of(thread)] = (uint32_t)thread->value;
    return crew->current->lanes;
}

static void join_operation(Crew *crew, uint32_t active, const CusimSite *site, uint32_t how) {
    const CusimGangDesk *desk = &crew->desk;
    CusimWarpOp op = (CusimWarpOp)(how & 0xff);
    Warp *warp = gang_warp(crew, crew->current);
    FOR_EACH_LANE(thread, warp, active) {
        uint32_t lane = lane_of(thread),
                 mask = desk->members[how & CUSIM_GANG_SAME_MEMBERS ? 0 : lane];
        thread->site = site;
        if (UNLIKELY(!(mask & thread->lane_bit))) {
            cusim_abi_gang_give_up_if(&crew->desk, crew->launch->trial_form != NULL);
            mask = warp_report_missing_caller(crew_bind(crew, lane), mask);
        }
        thread->state = THREAD_AT_WARP_OP;
        uint32_t source = lane;
        if (op >= CUSIM_WARP_SHUFFLE_INDEX)
            source =
                warp_source_lane(op, lane, desk->offsets[how & CUSIM_GANG_SAME_OFFSETS ? 0 : lane],
                                 desk->controls[how & CUSIM_GANG_SAME_CONTROLS ? 0 : lane]);
        warp_join(thread, op, mask,
                  how & CUSIM_GANG_NARROW_VALUES ? desk->narrow_values[lane] : desk->values[lane],
                  source);
    }
    if (crew->quorum != crew->live)
        wake_finished(crew, GANG_AT_WARP_OP);
}

uint32_t cusim_abi_gang_warp(CusimGangDesk *desk, uint32_t active, uint32_t others,
                             const CusimSite *site, uint32_t how) {
    Crew *crew = crew_of(desk);
    if (crew->launch->trial_atomic) // the threads' turns may no longer be in step
        cusim_abi_gang_give_up(desk);
    const Warp *warp = gang_warp(crew, crew->current);
    crew_note_exits(crew, crew->current, active | others);
    join_operation(crew, active, site, how);
    wait_at(crew, active, site, GANG_AT_WARP_OP);
    FOR_EACH_LANE(thread, warp, crew->current->lanes & active) {
        // Only a lane that came with this one surely took part.
        if (UNLIKELY(crew->launch->trial_form) &&
            !((active & thread->mask) >> thread->source_lane & 1))
            cusim_abi_gang_give_up(desk);
        if (how & CUSIM_GANG_NARROW_VALUES)
            desk->narrow_values[lane_of(thread)] = (uint32_t)thread->value;
        else
            desk->values[lane_of(thread)] = thread->value;
    }
    return crew->current->lanes;
}

void cusim_abi_gang_yield(CusimGangDesk *desk) {
    crew_pass_turn(crew_of(desk));
}
