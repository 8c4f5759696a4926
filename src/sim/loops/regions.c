// Running a form that takes gangs from barrier to barrier by itself, or a plain form that needs
// nothing of the runtime. One fiber does for all the blocks.
#include "base/pages.h"
#include "sim/kernel/block.h"
#include "sim/loops/crew.h"

// What the gangs keep between regions is on the fiber's stack, as any thread's local memory is.
static size_t state_bytes(const Crew *crew) {
    return (crew->form->saved_bytes + crew->form->local_bytes) * crew->first_gang_count;
}

// Fibers are kept for later launches, so most are of the usual size.
size_t regions_stack_size(const Crew *crew) {
    size_t usual = crew->launch->stack_size, bytes = state_bytes(crew);
    return bytes <= MAX_LOCAL_BYTES / 2 ? usual : usual + round_up(bytes, 1 << 20);
}

static void release_barrier(Crew *crew) {
    for (uint32_t i = 0; i < crew->gang_count; i++) {
        const CusimGang *seen = &crew->desk.gangs[i];
        Gang *gang = &crew->gangs[i];
        gang->lanes = seen->cut ? seen->lanes_at_barrier : 0;
        gang->site = seen->cut ? crew->desk.sites[seen->cut] : NULL;
        crew->diverged |= gang->site && crew->barrier_site && gang->site != crew->barrier_site;
        crew->barrier_site = gang->site ? gang->site : crew->barrier_site;
    }
    crew_release(crew_of(&crew->desk));
    for (Gang *gang = crew->gangs; gang < crew->gangs + crew->gang_count; gang++)
        gang->lanes = gang->first_lanes;
}

// Gangs that wait at different barriers go on one at a time, each to its next.
__attribute__((cold, noinline)) static void run_past_trouble(Crew *crew, uint64_t cuts,
                                                             void *saved) {
    static const _Atomic uint32_t always = 1;
    _Static_assert(ATTENTION_FAILED == 1, "that is the bit which halts the form");
    CusimGangEntry entry = crew->form->entry;
    CusimGangDesk *desk = &crew->desk;
    const void *parameters = crew->launch->parameters;
    while (cuts) {
        release_barrier(crew);
        if (!(cuts & (cuts - 1))) {
            cuts = entry(parameters, desk, 0, crew->gang_count, (uint32_t)__builtin_ctzll(cuts),
                         saved);
            continue;
        }
        desk->halt = &always;
        cuts = 0;
        for (uint32_t i = 0; i < crew->gang_count; i++)
            if (desk->gangs[i].cut)
                cuts |= entry(parameters, desk, i, i + 1, desk->gangs[i].cut, saved);
        desk->halt = &crew->launch->attention;
    }
}

static inline void run_gangs(Crew *crew, uint32_t first, uint32_t end, void *saved) {
    if (crew->runs_plain_form) {
        for (uint32_t i = first; i < end; i++) {
            crew->desk.gang = &crew->desk.gangs[i];
            cusim_threadIdx = crew->desk.gang->index;
            crew->launch->entry(crew->launch->parameters);
        }
        return;
    }
    // A warp operation that the runtime does notes the lanes that have exited.
    if (crew->form->flags & CUSIM_LOOPS_KNOWS_LANES) {
        block_start_warps(crew->block);
        for (Gang *gang = crew->gangs + first; gang < crew->gangs + end; gang++)
            gang->lanes = gang->first_lanes;
    }
    uint64_t cuts = crew->form->entry(crew->launch->parameters, &crew->desk, first, end, 0, saved);
    if (UNLIKELY(cuts))
        run_past_trouble(crew, cuts, saved);
}

// A two-dimensional kernel's data lies in memory by rows, so one row of several blocks runs before
// the next row.
static void run_rows(Crew *crew, uint32_t count, void *saved) {
    const CusimGang *gangs = crew->desk.gangs;
    uint32_t first_x = cusim_blockIdx.x;
    for (uint32_t row = 0, end = 0; row < crew->gang_count; row = end) {
        while (end < crew->gang_count && gangs[end].index.y == gangs[row].index.y &&
               gangs[end].index.z == gangs[row].index.z)
            end++;
        for (uint32_t x = first_x; x < first_x + count; x++) {
            cusim_blockIdx.x = x;
            run_gangs(crew, row, end, saved);
        }
    }
    crew->block->index.x = first_x + count - 1;
}

static void run_joined_row(Crew *crew, uint32_t first_x, uint32_t count, void *saved) {
    uint32_t width = crew->form->width, threads = count * crew->launch->block.x;
    uint32_t end = (threads + width - 1) / width;
    CusimGang *last = &crew->desk.gangs[end - 1];
    uint32_t all = last->first_lanes;
    last->first_lanes >>= end * width - threads;
    cusim_blockIdx.x = crew->first_x = first_x;
    run_gangs(crew, 0, end, saved);
    last->first_lanes = all;
}

static void run_joined_rows(Crew *crew, uint32_t count, void *saved) {
    CusimDim3 size = crew->launch->block, *row = &crew->desk.gangs[0].index;
    uint32_t first_x = cusim_blockIdx.x, most = CUSIM_GANG_BLOCK_THREADS / size.x;
    for (row->z = 0; row->z < size.z; row->z++)
        for (row->y = 0; row->y < size.y; row->y++)
            for (uint32_t done = 0; done < count; done += most)
                run_joined_row(crew, first_x + done, count - done < most ? count - done : most,
                               saved);
    crew->block->index.x = first_x + count - 1;
}

void regions_run(Crew *crew, Carrier *carrier) {
    crew->gang_count = crew->first_gang_count;
    crew->live = crew->quorum = crew->gang_count;
    crew->round = crew->arrived = crew->desk.votes = 0;
    crew->barrier_site = NULL;
    crew->diverged = false;
    for (Gang *gang = crew->gangs; gang < crew->gangs + crew->gang_count; gang++) {
        gang->carrier = carrier;
        gang->lanes = gang->first_lanes;
    }
    // A plain form may note its position for a meeting of lanes that proved unreachable.
    current_thread->carrier = carrier;
    char *state =
        __builtin_alloca_with_align(state_bytes(crew) + 1, 8 * CUSIM_GANG_LOCALS_ALIGNMENT);
    char *saved = state + crew->form->local_bytes * crew->gang_count;
    crew->desk.locals = state;
    crew->desk.halt = &crew->launch->attention;

    bool mixes = crew->form->flags & CUSIM_LOOPS_MIXES_BLOCKS;
    for (uint32_t count; (count = crew_take_blocks(crew, mixes ? UINT32_MAX : 1));) {
        if (crew->joins_blocks)
            run_joined_rows(crew, count, saved);
        else if (mixes)
            run_rows(crew, count, saved);
        else
            run_gangs(crew, 0, crew->gang_count, saved);
    }
    crew->gang_count = 0;
}
