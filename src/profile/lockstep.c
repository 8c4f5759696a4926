// Counts for threads that run one at a time. Each logs the marks that it passes, and a warp's logs
// are then replayed in lockstep: the lanes that are deepest in calls and earliest in the code go on
// together. That is how a gang runs, so both give the same counts.
//
// No thread ever waits here. One whose log is full only lets the others have some turns.
#include "profile/worker.h"

#include "sim/kernel/progress.h"
#include "sim/kernel/runner.h"

#include <stdlib.h>

enum {
    ENTRIES_PER_TURN = 128,
    MOST_TURNS = 1024,
    LONGEST_LOG = 1 << 16, // then its lane is taken to have left the others behind
};

// The fields of an order. Recursion that is deeper than its field is told apart by tallies alone.
enum { FLAG_BITS = 20, TALLY_BITS = 32, DEEPEST = (1 << (64 - FLAG_BITS - TALLY_BITS)) - 2 };

typedef struct Entry {
    uint64_t order; // the place: how shallow in calls, the tally, and then the mark's flags
    uint64_t value;
} Entry;

typedef struct Log {
    Entry *entries;
    uint32_t count, limit, capacity;
    uint32_t depth;
} Log;

// A block's note.
typedef struct Logs {
    LIST_ENTRY(Logs) link;
    Log of[MAX_BLOCK_THREADS];
} Logs;

// A worker keeps the first for its next blocks.
static THREAD_LOCAL LIST_HEAD(, Logs) spare;

static void count_step(const Block *block, uint32_t warp, uint64_t order, Request *request) {
    uint32_t tally = (uint32_t)(order >> FLAG_BITS);
    request->flags = order & ((1 << FLAG_BITS) - 1);
    if (request->flags) {
        requests_count(block, warp, tally, request);
        return;
    }
    unsigned lanes = 0, taken = 0;
    for (uint32_t rest = request->lanes; rest; rest &= rest - 1, lanes++)
        taken += (unsigned)request->addresses[__builtin_ctz(rest)];
    Visits *visits = (Visits *)(cusim_profile_tallies + tally);
    visits->warps++;
    visits->lanes += lanes;
    visits->partings += taken && taken < lanes;
}

// It stops once one of the `awaited` lanes has nothing left, since that may yet join the next step.
static void replay(const Block *block, uint32_t warp, uint32_t awaited) {
    Log *logs = ((Logs *)block->note)->of + warp * WARP_SIZE;
    const Entry *heads[WARP_SIZE], *ends[WARP_SIZE];
    uint32_t left = 0;
    for (unsigned lane = 0; lane < WARP_SIZE; lane++) {
        left |= (uint32_t)(logs[lane].count != 0) << lane;
        heads[lane] = logs[lane].entries;
        ends[lane] = logs[lane].count ? heads[lane] + logs[lane].count : heads[lane];
    }
    if (awaited & ~left)
        return;
    uint32_t logged = left;
    for (Request request = {0}; left && !(awaited & ~left);) {
        uint64_t earliest = UINT64_MAX;
        uint32_t lanes = 0;
        for (uint32_t rest = left; rest; rest &= rest - 1) {
            uint64_t order = heads[__builtin_ctz(rest)]->order;
            lanes = (order < earliest ? 0 : lanes) | (order <= earliest ? rest & -rest : 0);
            earliest = order < earliest ? order : earliest;
        }
        for (uint32_t rest = request.lanes = lanes; rest; rest &= rest - 1) {
            int lane = __builtin_ctz(rest);
            request.addresses[lane] = (int64_t)heads[lane]++->value;
            left &= ~(heads[lane] == ends[lane] ? rest & -rest : 0);
        }
        count_step(block, warp, earliest, &request);
    }
    for (; logged; logged &= logged - 1) {
        int lane = __builtin_ctz(logged);
        logs[lane].count = (uint32_t)(ends[lane] - heads[lane]);
        memmove(logs[lane].entries, heads[lane], logs[lane].count * sizeof(Entry));
    }
}

// A lane that spins may be waiting for the caller.
static bool has_straggler(const Warp *warp, const Log *logs) {
    FOR_EACH_LANE(thread, warp, warp->moving)
        if (!logs[lane_of(thread)].count && !(thread->carrier && progress_is_spinning(thread)))
            return true;
    return false;
}

__attribute__((noinline)) static void make_room(Thread *self, Log *log) {
    uint32_t warp = (uint32_t)(self->warp - self->block->warps);
    for (unsigned turn = 0; log->count >= ENTRIES_PER_TURN && turn < MOST_TURNS; turn++) {
        replay(self->block, warp, self->warp->moving);
        if (log->count < ENTRIES_PER_TURN || !has_straggler(self->warp, log - lane_of(self)))
            break;
        thread_lock(self);
        runner_enqueue(runner_of(self), self);
        runner_park(self);
    }
    if (log->count >= LONGEST_LOG)
        replay(self->block, warp, self->lane_bit);
    log->limit = log->count + ENTRIES_PER_TURN;
    if (log->limit > log->capacity) {
        log->capacity = log->limit + log->count;
        log->entries =
            report_unless_allocated(realloc(log->entries, log->capacity * sizeof(Entry)));
    }
}

static Log *own_log(const Thread *self) {
    return &((Logs *)self->block->note)->of[self - self->block->threads];
}

void cusim_profile_thread(uint32_t tally, uint32_t flags, uint64_t value) {
    Log *log = own_log(current_thread);
    if (UNLIKELY(log->count >= log->limit))
        make_room(current_thread, log);
    uint64_t height = log->depth < DEEPEST ? DEEPEST - log->depth : 0;
    log->entries[log->count++] =
        (Entry){(height << TALLY_BITS | tally) << FLAG_BITS | flags, value};
}

void cusim_profile_descend(int32_t levels) {
    own_log(current_thread)->depth += (uint32_t)levels;
}

void lockstep_begin_block(Block *block, uint64_t number) {
    (void)number;
    if (!profiled_launch)
        return;
    Logs *logs = LIST_FIRST(&spare);
    if (logs)
        LIST_REMOVE(logs, link);
    block->note = logs ? logs : report_unless_allocated(calloc(1, sizeof *logs));
}

void lockstep_end_block(Block *block) {
    if (!profiled_launch)
        return;
    Logs *logs = block->note;
    for (uint32_t rank = 0; rank < profiled_launch->block_threads; rank++) {
        if (rank % WARP_SIZE == 0)
            replay(block, rank / WARP_SIZE, 0);
        logs->of[rank].depth = 0;
    }
    LIST_INSERT_HEAD(&spare, logs, link);
}

void lockstep_end_worker(void) {
    for (Logs *extra; LIST_FIRST(&spare) && (extra = LIST_NEXT(LIST_FIRST(&spare), link));) {
        LIST_REMOVE(extra, link);
        for (size_t rank = 0; rank < MAX_BLOCK_THREADS; rank++)
            free(extra->of[rank].entries);
        free(extra);
    }
}
