#include "check/race/order.h"

#include <stdlib.h>

// A key names a block and, within it, a thread, a warp or everybody.
enum { FIRST_WARP_KEY = MAX_BLOCK_THREADS, EVERYBODY_KEY = 2 * MAX_BLOCK_THREADS - 1 };

typedef struct Mailbox {
    Span address;
    VectorClock *contents;
    Edition edition;
} Mailbox;

struct ProxyFence {
    uint32_t time;
    VectorClock *known;
    ProxyFence *earlier;
};

// More than the stages by which a pipeline's thread runs ahead of another.
enum { MOST_PROXY_FENCES = 16 };

// What was left for the whole device. A block has its own for what was left for it alone.
static void *device_mailboxes;

static uint64_t key_of(uint32_t block, uint32_t member) {
    return (uint64_t)block * (EVERYBODY_KEY + 1) + member;
}

static uint64_t key_of_moment(uint32_t block, uint32_t time) {
    return (uint64_t)1 << 62 | (uint64_t)block << TIME_BITS | time;
}

// That a launch's wait for the one before it has ended is passed on like any other knowledge.
static uint64_t key_of_dependency(const CheckedLaunch *launch) {
    return key_of(launch->first_id, EVERYBODY_KEY - 1);
}

static bool covers(const VectorClock *clock, uint32_t block, uint32_t rank, uint32_t time) {
    return clock &&
           (time < vector_clock_time(clock, key_of(block, rank)) ||
            time < vector_clock_time(clock, key_of(block, EVERYBODY_KEY)) ||
            time < vector_clock_time(clock, key_of(block, FIRST_WARP_KEY + rank / WARP_SIZE)) ||
            vector_clock_time(clock, key_of_moment(block, time)));
}

Order order_by_clocks(const CheckedBlock *block, uint32_t rank, uint32_t earlier_block,
                      uint32_t earlier_rank, uint32_t time) {
    const ThreadClocks *own = &block->threads[rank].clocks, *common = &block->clocks;
    if (covers(own->known, earlier_block, earlier_rank, time) ||
        covers(common->known, earlier_block, earlier_rank, time))
        return ORDER_BEFORE;
    for (Level level = 0; level < LEVEL_COUNT; level++)
        if (covers(own->pending[level], earlier_block, earlier_rank, time) ||
            covers(common->pending[level], earlier_block, earlier_rank, time))
            return ORDER_UNFENCED;
    return ORDER_NONE;
}

static uint32_t advance(CheckedBlock *block) {
    if (block->time + 1 < 1u << TIME_BITS)
        return ++block->time;
    state_stop_watching_races(block->launch, "a block has synchronized over 268 million times");
    return block->time;
}

static ThreadClocks *clocks_of(const Thread *thread) {
    checked_block(thread)->threads_have_clocks = true;
    return &checked_thread(thread)->clocks;
}

static void clocks_join(ThreadClocks *clocks, const ThreadClocks *other) {
    vector_clock_join(&clocks->known, other->known);
    for (Level level = 0; level < LEVEL_COUNT; level++) {
        vector_clock_join(&clocks->pending[level], other->pending[level]);
        vector_clock_join(&clocks->released[level], other->released[level]);
    }
}

static void clocks_clear(ThreadClocks *clocks) {
    vector_clock_clear(&clocks->known);
    for (Level level = 0; level < LEVEL_COUNT; level++) {
        vector_clock_clear(&clocks->pending[level]);
        vector_clock_clear(&clocks->released[level]);
    }
}

static void add_what_block_knows(VectorClock **into, const CheckedBlock *block) {
    vector_clock_join(into, block->clocks.known);
    vector_clock_raise(into, key_of(block->id, EVERYBODY_KEY), block->barrier_time);
}

static void add_snapshot(VectorClock **into, const Thread *thread) {
    CheckedBlock *block = checked_block(thread);
    uint32_t rank = rank_of(thread), warp_time = block->warp_times[rank / WARP_SIZE];
    vector_clock_join(into, checked_thread(thread)->clocks.known);
    add_what_block_knows(into, block);
    if (warp_time > block->barrier_time)
        vector_clock_raise(into, key_of(block->id, FIRST_WARP_KEY + rank / WARP_SIZE), warp_time);
    vector_clock_raise(into, key_of(block->id, rank), advance(block));
}

bool order_precedes_task(uint32_t block, uint32_t rank, uint32_t time, const CheckedTask *task) {
    return checked_task_precedes(state_launch_of(block)->task, task) ||
           covers(task->known, block, rank, time);
}

void order_hand_down(Thread *thread, VectorClock **into) {
    checked_block(thread)->has_released = true;
    add_snapshot(into, thread);
}

static CheckedBlock *first_of_cluster(const CheckedBlock *block) {
    return block->block->cluster[0]->note;
}

// A cluster of one block adds nothing to that block's scope.
static bool reaches(const CheckedBlock *block, CusimScope scope, Level level) {
    if (level == LEVEL_CLUSTER)
        return scope != CUSIM_SCOPE_BLOCK && block->block->cluster[1];
    return level == LEVEL_BLOCK || (scope != CUSIM_SCOPE_BLOCK && scope != CUSIM_SCOPE_CLUSTER);
}

#define FOR_EACH_LEVEL(level, block, scope)                 \
    for (Level level = 0; (level) < LEVEL_COUNT; (level)++) \
        if (reaches(block, scope, level))

static void **mailboxes_of(CheckedBlock *block, Level level) {
    return level == LEVEL_BLOCK     ? &block->mailboxes
           : level == LEVEL_CLUSTER ? &first_of_cluster(block)->cluster_mailboxes
                                    : &device_mailboxes;
}

void order_fence(Thread *thread, CusimScope scope) {
    ThreadClocks *own = clocks_of(thread);
    CheckedBlock *block = checked_block(thread);
    FOR_EACH_LEVEL(level, block, scope) {
        vector_clock_join(&own->known, own->pending[level]);
        vector_clock_join(&own->known, block->clocks.pending[level]);
        vector_clock_clear(&own->pending[level]);
    }
    vector_clock_clear(&own->released[LEVEL_BLOCK]);
    add_snapshot(&own->released[LEVEL_BLOCK], thread);
    FOR_EACH_LEVEL(level, block, scope)
        vector_clock_join(&own->released[level], own->released[LEVEL_BLOCK]);
    if (reaches(block, scope, LEVEL_DEVICE))
        block->fence_time = block->time;
}

static VectorClock *collect(void *const *mailboxes, uintptr_t address) {
    const Mailbox *mailbox = span_find(mailboxes, (Span){address, address});
    return mailbox ? mailbox->contents : NULL;
}

static void leave(void **mailboxes, uintptr_t address, VectorClock *clock) {
    if (!clock)
        return;
    Mailbox *mailbox = span_find(mailboxes, (Span){address, address});
    if (!mailbox) {
        mailbox = report_unless_allocated(malloc(sizeof *mailbox));
        *mailbox = (Mailbox){.address = {address, address}};
        report_unless_allocated(tsearch(mailbox, mailboxes, span_compare));
    }
    vector_clock_extend(&mailbox->contents, &mailbox->edition, clock);
}

static void free_mailbox(void *mailbox) {
    vector_clock_clear(&((Mailbox *)mailbox)->contents);
    free(mailbox);
}

void order_observe(Thread *thread, uintptr_t address, CusimScope scope, bool acquires) {
    CheckedBlock *block = checked_block(thread);
    FOR_EACH_LEVEL(level, block, scope) {
        void **mailboxes = mailboxes_of(block, level);
        VectorClock *found = *mailboxes ? collect(mailboxes, address) : NULL;
        if (found)
            vector_clock_join(
                acquires ? &clocks_of(thread)->known : &clocks_of(thread)->pending[level], found);
    }
}

void order_publish(Thread *thread, uintptr_t address, CusimScope scope, bool releases) {
    CheckedBlock *block = checked_block(thread);
    if (!block->launch->may_fence)
        return;
    VectorClock *snapshot = NULL;
    if (releases)
        add_snapshot(&snapshot, thread);
    FOR_EACH_LEVEL(level, block, scope) {
        VectorClock *own = checked_thread(thread)->clocks.released[level];
        VectorClock *common = block->clocks.released[level];
        leave(mailboxes_of(block, level), address, own);
        leave(mailboxes_of(block, level), address, common);
        leave(mailboxes_of(block, level), address, snapshot);
        block->has_released |= level != LEVEL_BLOCK && (own || common || snapshot);
    }
    vector_clock_clear(&snapshot);
}

void order_begin_moment(Thread *thread) {
    advance(checked_block(thread));
}

void order_end_moment(Thread *thread, uintptr_t mbarrier, bool has_arrivals) {
    CheckedBlock *block = checked_block(thread);
    VectorClock *alone = NULL, **moments = has_arrivals ? &block->arrival_moments : &alone;
    vector_clock_raise(moments, key_of_moment(block->id, block->time), 1);
    advance(block);
    if (mbarrier)
        leave(&block->mailboxes, mbarrier, *moments);
    vector_clock_clear(&alone);
}

void order_share_moment(Thread *threads, uint32_t count) {
    CheckedBlock *block = checked_block(threads);
    VectorClock *moment = NULL;
    vector_clock_raise(&moment, key_of_moment(block->id, block->time), 1);
    advance(block);
    for (Thread *thread = threads; thread < threads + count; thread++)
        vector_clock_join(&clocks_of(thread)->known, moment);
    vector_clock_clear(&moment);
}

static void forget_proxy_fences(ProxyFence **list, int kept) {
    for (; *list && kept; kept--)
        list = &(*list)->earlier;
    for (ProxyFence *fence; (fence = *list);) {
        *list = fence->earlier;
        vector_clock_clear(&fence->known);
        free(fence);
    }
}

void order_proxy_fence(Thread *thread, uint32_t spaces) {
    CheckedBlock *block = checked_block(thread);
    block->threads_have_proxy_fences = true;
    block->launch->proxy_fenced_spaces |= spaces;
    for (int space = 0; space <= CUSIM_SPACE_SHARED; space++) {
        if (!(spaces >> space & 1))
            continue;
        ProxyFence **list = &checked_thread(thread)->proxy_fences[space];
        ProxyFence *fence = report_unless_allocated(malloc(sizeof *fence));
        *fence = (ProxyFence){block->time, NULL, *list};
        add_snapshot(&fence->known, thread);
        *list = fence;
        forget_proxy_fences(list, MOST_PROXY_FENCES);
    }
}

// What `fencer` knew at its latest fence that `rank` follows. The oldest of a full list stands for
// those that were forgotten.
static const VectorClock *proxy_fenced_by(const CheckedBlock *block, uint32_t fencer, uint32_t rank,
                                          CusimSpace space) {
    const ProxyFence *fence = block->threads[fencer].proxy_fences[space];
    for (int count = 1; fence && count < MOST_PROXY_FENCES &&
                        order_of(block, rank, block->id, fencer, fence->time) != ORDER_BEFORE;
         count++)
        fence = fence->earlier;
    return fence ? fence->known : NULL;
}

// Fences are kept only for the thread's own block, so any in the launch serves for another's write.
bool order_is_proxy_fenced(const Thread *thread, CusimSpace space, uint32_t earlier_block,
                           uint32_t earlier_rank, uint32_t time) {
    const CheckedBlock *block = checked_block(thread);
    const CheckedLaunch *launch = block->launch;
    if (earlier_block != block->id)
        return earlier_block - launch->first_id >= launch->block_count ||
               launch->proxy_fenced_spaces >> space & 1;
    uint32_t rank = rank_of(thread), threads = launch->launch->block_threads;
    // Usually it is the copy's thread that fences, or the writer.
    for (uint32_t i = 0; block->threads_have_proxy_fences && i <= threads; i++) {
        uint32_t fencer = i ? (earlier_rank + i - 1) % threads : rank;
        if (covers(proxy_fenced_by(block, fencer, rank, space), block->id, earlier_rank, time))
            return true;
    }
    return false;
}

void order_acquire_map(Thread *thread, const void *map) {
    VectorClock *snapshot = NULL;
    add_snapshot(&snapshot, thread);
    leave(&checked_block(thread)->acquired_maps, (uintptr_t)map, snapshot);
    vector_clock_clear(&snapshot);
}

bool order_is_map_acquired(const Thread *thread, uintptr_t map, uint32_t earlier_block,
                           uint32_t earlier_rank, uint32_t time) {
    return covers(collect(&checked_block(thread)->acquired_maps, map), earlier_block, earlier_rank,
                  time);
}

bool order_has_met_dependency(const CheckedBlock *block, uint32_t rank) {
    uint64_t key = key_of_dependency(block->launch);
    return vector_clock_time(block->threads[rank].clocks.known, key) ||
           vector_clock_time(block->clocks.known, key);
}

void order_grid_dependency(Thread *thread, bool waits) {
    CheckedBlock *block = checked_block(thread);
    CheckedLaunch *launch = block->launch;
    if (!waits) {
        launch->has_triggered = true;
        launch->has_triggered_after_wait |= order_has_met_dependency(block, rank_of(thread));
    } else if (launch->first_overlapped) {
        vector_clock_raise(&clocks_of(thread)->known, key_of_dependency(launch), 1);
    }
}

static void merge_clocks(CheckedBlock *block, ThreadClocks *pool) {
    for (uint32_t rank = 0;
         block->threads_have_clocks && rank < block->launch->launch->block_threads; rank++) {
        if (pool)
            clocks_join(pool, &block->threads[rank].clocks);
        clocks_clear(&block->threads[rank].clocks);
    }
    block->threads_have_clocks = false;
}

void order_meet_block(Block *block) {
    CheckedBlock *checked = block->note;
    checked->barrier_time = advance(checked);
    merge_clocks(checked, &checked->clocks);
}

void order_meet_lanes(Warp *warp, uint32_t mask) {
    CheckedBlock *block = checked_block(warp->lanes);
    uint32_t first = rank_of(warp->lanes), count = block->launch->launch->block_threads - first;
    uint32_t lanes = mask & warp->live;
    bool whole = count < WARP_SIZE ? !(~mask << (WARP_SIZE - count)) : mask == UINT32_MAX;
    uint32_t time = advance(block);
    if (whole)
        block->warp_times[first / WARP_SIZE] = time;
    if (whole && !block->threads_have_clocks)
        return;
    ThreadClocks met = {0};
    FOR_EACH_LANE(thread, warp, lanes)
        clocks_join(&met, clocks_of(thread));
    for (uint32_t rest = whole ? 0 : mask; rest; rest &= rest - 1)
        vector_clock_raise(&met.known, key_of(block->id, first + (uint32_t)__builtin_ctz(rest)),
                           time);
    // They take the one copy, so that their next meeting has nothing to merge.
    FOR_EACH_LANE(thread, warp, lanes) {
        clocks_clear(clocks_of(thread));
        clocks_join(clocks_of(thread), &met);
    }
    clocks_clear(&met);
}

void order_arrive(Thread *thread, uint32_t barrier) {
    add_snapshot(&checked_block(thread)->at_barrier[barrier], thread);
}

void order_fill_barrier(Block *block, uint32_t barrier) {
    CheckedBlock *checked = block->note;
    for (uint32_t rank = 0; rank < checked->launch->launch->block_threads; rank++) {
        const Thread *thread = &block->threads[rank];
        if (thread->state == THREAD_AT_NUMBERED_BARRIER && thread->mask == barrier)
            vector_clock_join(&clocks_of(thread)->known, checked->at_barrier[barrier]);
    }
    vector_clock_clear(&checked->at_barrier[barrier]);
}

// Two slots are enough, since no block can be two rounds ahead of another.
void order_reach_grid(Block *block, uint64_t round) {
    CheckedBlock *checked = block->note;
    checked->has_released = true;
    add_what_block_knows(&checked->launch->at_grid_barrier[round % 2], checked);
}

void order_pass_grid(Block *block, uint64_t round) {
    CheckedBlock *checked = block->note;
    vector_clock_join(&checked->clocks.known, checked->launch->at_grid_barrier[round % 2]);
}

// A relaxed arrival passes on what a fence before it has released.
void order_reach_cluster(Thread *thread, bool releases) {
    CheckedBlock *block = checked_block(thread);
    VectorClock **barrier = &first_of_cluster(block)->at_cluster_barrier;
    Level level = reaches(block, CUSIM_SCOPE_CLUSTER, LEVEL_CLUSTER) ? LEVEL_CLUSTER : LEVEL_BLOCK;
    block->has_released |= level == LEVEL_CLUSTER;
    if (releases)
        add_snapshot(barrier, thread);
    vector_clock_join(barrier, checked_thread(thread)->clocks.released[level]);
    vector_clock_join(barrier, block->clocks.released[level]);
}

void order_meet_cluster(Block *block) {
    CheckedBlock *first = first_of_cluster(block->note);
    vector_clock_join(&first->past_cluster_barrier, first->at_cluster_barrier);
    vector_clock_clear(&first->at_cluster_barrier);
}

void order_pass_cluster(Thread *thread) {
    CheckedBlock *block = checked_block(thread);
    block->has_passed_cluster_barrier = true;
    vector_clock_join(&clocks_of(thread)->known, first_of_cluster(block)->past_cluster_barrier);
}

void order_end_block(CheckedBlock *block) {
    merge_clocks(block, NULL);
    clocks_clear(&block->clocks);
    vector_clock_clear(&block->arrival_moments);
    for (uint32_t rank = 0;
         block->threads_have_proxy_fences && rank < block->launch->launch->block_threads; rank++)
        for (int space = 0; space <= CUSIM_SPACE_SHARED; space++)
            forget_proxy_fences(&block->threads[rank].proxy_fences[space], 0);
    block->threads_have_proxy_fences = false;
    tdestroy(block->mailboxes, free_mailbox);
    tdestroy(block->cluster_mailboxes, free_mailbox);
    tdestroy(block->acquired_maps, free_mailbox);
    block->mailboxes = block->cluster_mailboxes = block->acquired_maps = NULL;
    vector_clock_clear(&block->at_cluster_barrier);
    vector_clock_clear(&block->past_cluster_barrier);
    block->has_released = false;
    for (int barrier = 0; block->launch->may_fence && barrier < CUSIM_BARRIER_NUMBERS; barrier++)
        vector_clock_clear(&block->at_barrier[barrier]);
}

void order_end_launch(CheckedLaunch *launch) {
    vector_clock_clear(&launch->at_grid_barrier[0]);
    vector_clock_clear(&launch->at_grid_barrier[1]);
}

void order_empty_mailboxes(void) {
    tdestroy(device_mailboxes, free_mailbox);
    device_mailboxes = NULL;
}
