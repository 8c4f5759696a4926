// Gangs that poll. After each lap of a wait the block's other gangs run. If they all only wait
// too, the block is idle, and its crew rests so that the worker can turn to other blocks. Lanes
// that a waiting gang has left behind may be what it waits for, so in the end it is split.
//
// That a block is idle is a guess, which only decides how soon these things happen: any gang that
// keeps polling rests now and then. A deadlock is proved as probe.h says, a gang for a thread.
#include "sim/kernel/probe.h"
#include "sim/loops/crew.h"

#include <stdlib.h>

enum {
    // A copy lands at the second test, and every gang must have had time to see that.
    IDLE_LAPS = 3,
    // The parts of a gang never rejoin, so a block's first split is put off. Later ones less so.
    LAPS_BEFORE_SPLIT = 64,
    // Seldom enough that loops which end by themselves are hardly ever split.
    POLLS_PER_TURN = 4096,
    POLLS_PER_REST = 4 * POLLS_PER_TURN,
};

// ---- Probes ----

// A probe keeps its record of a thread in the carrier, which the parts of a split gang share.
struct Witness {
    Carrier carrier;
    uint32_t probe; // that first saw it, and where it then was:
    uint32_t wakings;
    uint64_t wakes_in;
    uint8_t states[WARP_SIZE]; // that its threads really have
};

static bool has_stood_still(const Crew *crew, const Gang *gang, Witness *witness) {
    uint32_t probe = crew->launch->probe | 1; // either round
    if (witness->probe != probe) {
        witness->probe = probe;
        witness->wakings = gang->wakings;
        witness->wakes_in = gang->wakes_in;
    }
    return gang->wakes_in > crew->round && gang->wakes_in == witness->wakes_in &&
           gang->wakings == witness->wakings;
}

static Thread *lane_thread(const Crew *crew, const Gang *gang, uint32_t lanes) {
    return &crew->block->threads[gang->rank + (uint32_t)__builtin_ctz(lanes)];
}

// A gang that waits, but has moved since the probe began, must show its circle like any other.
__attribute__((noinline)) static void present_threads(Crew *crew) {
    for (uint32_t i = 0; i < crew->gang_count; i++)
        for (uint32_t rest = crew->gangs[i].lanes; rest; rest &= rest - 1)
            crew->witnesses[i].states[__builtin_ctz(rest)] =
                lane_thread(crew, &crew->gangs[i], rest)->state;
    crew_describe_threads(crew);
    for (uint32_t i = 0; i < crew->gang_count; i++) {
        const Gang *gang = &crew->gangs[i];
        bool is_still = has_stood_still(crew, gang, &crew->witnesses[i]);
        for (uint32_t rest = gang->lanes; rest; rest &= rest - 1) {
            Thread *thread = lane_thread(crew, gang, rest);
            thread->carrier = &crew->witnesses[i].carrier;
            thread->state = is_still ? thread->state : THREAD_MOVING;
        }
    }
}

__attribute__((noinline)) static void withdraw_threads(const Crew *crew) {
    for (uint32_t i = 0; i < crew->gang_count; i++) {
        for (uint32_t rest = crew->gangs[i].lanes; rest; rest &= rest - 1) {
            Thread *thread = lane_thread(crew, &crew->gangs[i], rest);
            thread->state = crew->witnesses[i].states[__builtin_ctz(rest)];
            thread->carrier = crew->gangs[i].carrier;
        }
    }
}

// The thread that stands for the current gang.
__attribute__((noinline)) static Thread *call_witness(Crew *crew) {
    Gang *gang = crew->current;
    if (!crew->witnesses)
        crew->witnesses =
            report_unless_allocated(calloc(crew->launch->block_threads, sizeof(Witness)));
    Thread *thread = lane_thread(crew, gang, gang->lanes);
    thread->carrier = &crew->witnesses[gang - crew->gangs].carrier;
    thread->carrier->stack_high = gang->carrier->stack_high;
    thread->carrier->polls = gang->carrier->polls;
    thread->carrier->polls.site = thread->site = gang->site;
    return thread;
}

// The probe compares this frame and its caller's, so neither may hold anything that counts.
__attribute__((cold, noinline)) static void attend(Crew *crew, uint32_t active, uint32_t others,
                                                   uint32_t lap, uint32_t laps_to_prove) {
    if (launch_attention(crew->launch) & ATTENTION_FAILED)
        crew_abandon(crew);
    // A wait that ends at once may be part of a larger circle, which a poll is to show.
    if (others || crew->launch->disturbed || (laps_to_prove && lap < IDLE_LAPS))
        return;
    crew_note_exits(crew, crew->current, active);
    Thread *thread = call_witness(crew);
    const Recurrence *record = &thread->carrier->recurrence;
    bool may_prove = laps_to_prove ? record->probe != crew->launch->probe || !record->proved
                                   : probe_needs_sample(thread);
    if (may_prove)
        present_threads(crew);
    if (laps_to_prove)
        probe_note_lap(thread, lap, laps_to_prove);
    else if (may_prove)
        probe_sample(thread);
    if (may_prove)
        withdraw_threads(crew);
    thread->carrier = crew->current->carrier;
}

// ---- Laps ----

static void pass_turn_polling(Crew *crew) {
    crew->current->is_polling = true;
    crew_pass_turn(crew);
    crew->current->is_polling = false;
}

// Returns the lanes that this copy of the gang goes on with.
static uint32_t give_way(Crew *crew, uint32_t active, uint32_t others, bool splits, Rest rest) {
    crew_note_exits(crew, crew->current, active | others);
    if (splits && others) {
        crew->has_moved = true;
        gang_fork(crew, active);
        if (crew->current->lanes != active) {
            crew->current->idle_laps = 0;
            return others;
        }
    } else if (rest) {
        crew_rest(crew, rest);
    }
    crew->current->turns_given++;
    pass_turn_polling(crew);
    return crew->current->lanes;
}

__attribute__((noinline)) static uint32_t count_poll(Crew *crew, uint32_t active, uint32_t others) {
    uint32_t polls = ++crew->current->polls;
    if (polls % POLLS_PER_TURN)
        return active | others;
    return give_way(crew, active, others, true, polls % POLLS_PER_REST ? REST_NONE : REST_OVERDUE);
}

uint32_t cusim_abi_gang_poll(CusimGangDesk *desk, uint32_t active, uint32_t others,
                             const CusimSite *site) {
    crew_of(desk)->current->site = site;
    if (UNLIKELY(launch_attention(crew_of(desk)->launch)))
        attend(crew_of(desk), active, others, 0, 0);
    return count_poll(crew_of(desk), active, others);
}

static bool block_is_idle(const Crew *crew) {
    const Gang *self = crew->current;
    for (const Gang *gang = self->next; gang != self; gang = gang->next)
        if (gang->wakes_in <= crew->round && !(gang->is_polling && gang->idle_laps >= IDLE_LAPS))
            return false;
    return self->idle_laps >= IDLE_LAPS;
}

__attribute__((noinline)) static uint32_t count_lap(Crew *crew, uint32_t active, uint32_t others,
                                                    uint32_t lap) {
    Gang *self = crew->current;
    if (!lap) {
        self->idle_laps = 0;
        crew->has_moved = true;
        return active | others;
    }
    self->idle_laps += self->idle_laps < LAPS_BEFORE_SPLIT;
    if (++self->polls % POLLS_PER_REST == 0)
        return give_way(crew, active, others, true, REST_OVERDUE);
    if (!block_is_idle(crew))
        return give_way(crew, active, others, false, REST_NONE);
    uint32_t splits = crew->gang_count - crew->first_gang_count;
    return give_way(crew, active, others, self->idle_laps * (1 + splits) >= LAPS_BEFORE_SPLIT,
                    REST_IDLE);
}

uint32_t cusim_abi_gang_spin(CusimGangDesk *desk, uint32_t active, uint32_t others,
                             const CusimSite *site, uint32_t lap, uint32_t laps_to_prove) {
    crew_of(desk)->current->site = site;
    if (UNLIKELY(launch_attention(crew_of(desk)->launch)))
        attend(crew_of(desk), active, others, lap, laps_to_prove);
    return count_lap(crew_of(desk), active, others, lap);
}

// ---- Keeping the parts of a split gang in step ----

static bool is_sibling(const Crew *crew, const Gang *gang) {
    return gang->rank == crew->current->rank && gang->wakes_in <= crew->round;
}

// One that keeps polling may be waiting for the current gang, and so is left behind.
static bool has_straggler(const Crew *crew, const uint32_t *turns_given) {
    enum { PATIENCE = 4 };
    const Gang *self = crew->current;
    for (const Gang *gang = self->next; gang != self; gang = gang->next)
        if (is_sibling(crew, gang) && gang->position < self->position &&
            (int32_t)(gang->turns_given - turns_given[__builtin_ctz(gang->lanes)]) < PATIENCE)
            return true;
    return false;
}

static void release_position(const Crew *crew, uint32_t position) {
    uint32_t lanes = 0;
    Gang *gang = crew->current;
    do
        lanes |= is_sibling(crew, gang) && gang->position == position ? gang->in_step : 0;
    while ((gang = gang->next) != crew->current);
    do {
        if (is_sibling(crew, gang) && gang->position == position) {
            gang->position = 0;
            gang->in_step = lanes;
        }
    } while ((gang = gang->next) != crew->current);
}

uint32_t cusim_abi_gang_step(CusimGangDesk *desk, uint32_t active, uint32_t position) {
    Crew *crew = crew_of(desk);
    Gang *self = crew->current;
    uint32_t turns_given[WARP_SIZE] = {0}; // by first lane
    for (const Gang *gang = self->next; gang != self; gang = gang->next)
        if (gang->rank == self->rank)
            turns_given[__builtin_ctz(gang->lanes)] = gang->turns_given;
    self->position = position;
    self->in_step = active;
    while (self->position && has_straggler(crew, turns_given))
        pass_turn_polling(crew);
    if (self->position)
        release_position(crew, position);
    return self->in_step;
}
