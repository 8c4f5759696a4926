#include "sim/kernel/probe.h"

#include "base/hash.h"
#include "sim/kernel/shared.h"

__attribute__((noinline)) static uint64_t hash_callers(const char *stack_high) {
    const char *low = __builtin_frame_address(0);
    return hash_bytes(0, low, (size_t)(stack_high - low));
}

// Otherwise the padding in hash_state's frame would hold whatever the last call left there.
__attribute__((noinline)) static void clear_stack_below(void) {
    volatile uintptr_t words[64];
    for (size_t i = 0; i < sizeof words / sizeof *words; i++)
        words[i] = 0;
}

// Each register that the kernel relies on is saved in a frame between here and there.
__attribute__((noinline)) static uint64_t hash_state(const Carrier *carrier) {
    __builtin_unwind_init();
    uint64_t hash = hash_callers(carrier->stack_high);
    __asm__ volatile("" : "+r"(hash)); // a tail call would restore the registers first
    return hash;
}

static uint64_t hash_shared_memory(const Runner *runner) {
    uint64_t hash = 0;
    for (const Block *block = LIST_FIRST(&runner->resident); block; block = LIST_NEXT(block, link))
        hash = shared_fingerprint(hash, block);
    return hash;
}

// Returns the thread's record for the current round. Called under thread_lock.
static Recurrence *join_probe(Thread *self) {
    Runner *runner = runner_of(self);
    uint32_t probe = runner->launch->probe;
    if (runner->probe != probe) {
        runner->probe = probe;
        runner->probe_sampled = runner->probe_proved = 0;
        runner->probe_answered = false;
        if (!probe_is_confirming(probe))
            runner->probe_shared_hash = hash_shared_memory(runner);
    }
    Recurrence *record = &self->carrier->recurrence;
    if (record->probe == probe)
        return record;
    if (!probe_is_confirming(probe)) {
        *record = (Recurrence){0};
        self->carrier->polls.site = NULL;
    } else if (record->probe != probe - 1 || !record->proved) {
        runner->launch->disturbed = true;
    }
    record->probe = probe;
    record->effort = record->sightings = record->loop_laps = 0;
    record->proved = false;
    runner->probe_sampled++;
    return record;
}

static bool has_unaccounted_thread(const Runner *runner) {
    for (const Block *block = LIST_FIRST(&runner->resident); block;
         block = LIST_NEXT(block, link)) {
        for (uint32_t rank = 0; rank < runner->launch->block_threads; rank++) {
            const Thread *thread = &block->threads[rank];
            // One that is converging will be let go in time.
            bool could_move = thread->state == THREAD_MOVING || thread->state == THREAD_CONVERGING;
            if (could_move &&
                (!thread->carrier || thread->carrier->recurrence.probe != runner->probe))
                return true;
        }
    }
    return false;
}

static bool has_room_for_a_waiting_block(Launch *launch) {
    return launch->next_block < launch->block_count && launch->resident < launch->capacity;
}

static void declare_stuck(const Runner *runner) {
    Launch *launch = runner->launch;
    pthread_mutex_lock(&launch->lock);
    if (launch->probe == runner->probe) {
        launch->stuck_runners++;
        for (const Block *block = LIST_FIRST(&runner->resident); block;
             block = LIST_NEXT(block, link))
            waiters_add_block(&launch->waiters, block);
    }
    pthread_mutex_unlock(&launch->lock);
}

static void prove(Thread *self, Recurrence *record) {
    Runner *runner = runner_of(self);
    record->proved = true;
    record->spin_site = self->carrier->polls.site;
    if (++runner->probe_proved < runner->probe_sampled || has_unaccounted_thread(runner))
        return;
    if (runner->probe_answered || hash_shared_memory(runner) != runner->probe_shared_hash ||
        has_room_for_a_waiting_block(runner->launch))
        runner->launch->disturbed = true;
    else
        declare_stuck(runner);
    runner->probe_answered = true;
}

// Bounds what a probe costs a thread that is really working. A large stack gets fewer samples.
static uint32_t effort_of_sample(const Carrier *carrier) {
    enum { BYTES_PER_UNIT = 4096, MOST_UNITS = 16 };
    size_t units =
        (size_t)(carrier->stack_high - (char *)__builtin_frame_address(0)) / BYTES_PER_UNIT;
    return 1 + (uint32_t)(units < MOST_UNITS ? units : MOST_UNITS);
}

__attribute__((noinline)) static void compare_state(Thread *self, uint64_t state) {
    thread_lock(self);
    Recurrence *record = join_probe(self);
    record->effort += effort_of_sample(self->carrier);
    // As in Brent's algorithm, since an early state may be one that does not come again.
    record->samples++;
    if (!probe_is_confirming(record->probe) && !record->proved && state != record->first_state &&
        (record->samples & (record->samples - 1)) == 0) {
        record->first_site = self->site;
        record->first_state = state;
        record->sightings = 0;
    }
    if (!record->proved && !record->by_laps && state == record->first_state &&
        ++record->sightings == 2)
        prove(self, record);
    thread_unlock(self);
}

__attribute__((noinline)) bool probe_needs_sample(const Thread *self) {
    const Recurrence *record = &self->carrier->recurrence;
    const Launch *launch = launch_of(self);
    if (launch->disturbed)
        return false;
    return record->probe != launch->probe || (!record->proved && self->site == record->first_site &&
                                              record->effort < launch->probe_effort);
}

void probe_sample(Thread *self) {
    if (!probe_needs_sample(self))
        return;
    clear_stack_below();
    compare_state(self, hash_state(self->carrier));
}

void probe_note_lap(Thread *self, uint32_t iteration, uint32_t laps) {
    Launch *launch = launch_of(self);
    if (!(launch_attention(launch) & ATTENTION_PROBE) || launch->disturbed)
        return;
    thread_lock(self);
    Recurrence *record = join_probe(self);
    bool same_run = record->loop == self->site && iteration == record->loop_iteration + 1;
    if (record->by_laps && !same_run)
        launch->disturbed = true;
    record->loop_laps = same_run ? record->loop_laps + 1 : 0;
    record->loop = self->site;
    record->loop_iteration = iteration;
    if (!record->proved && record->loop_laps > laps &&
        record->by_laps == probe_is_confirming(record->probe)) {
        record->by_laps = true;
        prove(self, record);
    }
    thread_unlock(self);
}
