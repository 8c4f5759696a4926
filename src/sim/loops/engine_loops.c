// Which launches the loops engine takes, and a worker's part in one.
#include "sim/loops/engine_loops.h"

#include "abi/vectors.h"
#include "base/clock.h"
#include "sim/kernel/async_copy.h"
#include "sim/kernel/block.h"
#include "sim/kernel/cluster.h"
#include "sim/kernel/probe.h"
#include "sim/kernel/running.h"
#include "sim/loops/crew.h"

#include <sched.h>
#include <stdlib.h>
#include <string.h>

static bool warps_span_rows(CusimDim3 block) {
    return block.x % WARP_SIZE && block.y * block.z > 1;
}

// A pointer may come from any module.
static _Atomic int modules_with_waiting_pointers;

void loops_count_waiting_pointers(int change) {
    modules_with_waiting_pointers += change;
}

// That can be resident at once. A gang ends where a row or a warp does.
static uint64_t most_gangs(const Launch *launch, const CusimLoopsForm *form) {
    uint64_t rows = launch->block.x % form->width ? launch->block.y * launch->block.z : 0;
    uint64_t blocks =
        launch->block_count < launch->capacity ? launch->block_count : launch->capacity;
    return blocks * (rows + launch->block_threads / form->width);
}

static bool row_fits_int(const Launch *launch) {
    return (uint64_t)launch->grid.x * launch->block.x <= INT32_MAX;
}

static const CusimLoopsForm *form_of(const Launch *launch) {
    return launch->trial_form ?: launch->counting_form ?: launch->kernel->forms[CUSIM_FORM_LOOPS].loops;
}

const char *loops_obstacle(const Launch *launch) {
    const CusimLoopsForm *form = form_of(launch);
    if (device_options()->check)
        return "the run is checked";
    if (launch->seeded)
        return "the run is seeded";
    if (!form)
        return launch->kernel->host_stub ? "it was built with -G or --no-loops"
                                         : "it is written in C";
    if (launch->debugger)
        return "the run is debugged";
    return loops_form_obstacle(launch, form);
}

const char *loops_form_obstacle(const Launch *launch, const CusimLoopsForm *form) {
    if (!form->entry)
        return form->obstacle;
    if (form->vectors > vectors_of_this_cpu())
        return "this CPU lacks the vector instructions of the one that built it";
    if ((form->flags & CUSIM_LOOPS_KNOWS_LANES) && !(form->flags & CUSIM_LOOPS_SPANS_ROWS) &&
        warps_span_rows(launch->block))
        return "it works with warps, and they span rows that it cannot tell apart";
    if ((form->flags & CUSIM_LOOPS_CALLS_POINTERS) && modules_with_waiting_pointers)
        return "it calls through a pointer, which may name a function that waits for other threads";
    if (launch->block.x % form->width && !row_fits_int(launch))
        return "its grid is over 2^31 threads wide, in blocks that are not whole warps";
    if ((form->flags & CUSIM_LOOPS_POLLS) && most_gangs(launch, form) > STACK_BUDGET)
        return "its blocks may wait for each other, and have too many rows to give each a stack";
    return NULL;
}

static bool can_join_blocks(const Launch *launch, const CusimLoopsForm *form) {
    return (form->flags & CUSIM_LOOPS_JOINS_BLOCKS) && !(form->flags & CUSIM_LOOPS_WAITS) &&
           (!form->joined_row || form->joined_row == launch->block.x) && row_fits_int(launch);
}

// A gang of a few lanes costs more than its threads do one by one.
static bool prefers_plain_form(const Launch *launch, const CusimLoopsForm *form) {
    enum { MOST_LANES = 4 };
    uint64_t row = (uint64_t)launch->block.x * (can_join_blocks(launch, form) ? launch->grid.x : 1);
    return row <= MOST_LANES && (form->flags & CUSIM_LOOPS_STANDS_ALONE);
}

static void form_gangs(Crew *crew) {
    const Launch *launch = crew->launch;
    uint32_t threads = crew->joins_blocks ? CUSIM_GANG_BLOCK_THREADS : launch->block_threads;
    uint32_t row = crew->joins_blocks ? threads : launch->block.x, count = 0;
    for (uint32_t rank = 0, size; rank < threads; rank += size, count++) {
        CusimDim3 index =
            crew->joins_blocks ? (CusimDim3){rank, 0, 0} : crew->block->threads[rank].index;
        uint32_t rest = crew->form->flags & CUSIM_LOOPS_SPANS_ROWS ? threads - rank : row - index.x;
        size = crew->runs_plain_form ? 1 : crew->form->width;
        size = size < rest ? size : rest;
        uint32_t lanes = (uint32_t)(((uint64_t)1 << size) - 1);
        crew->desk.gangs[count] = (CusimGang){.first_lanes = lanes,
                                              .index = index,
                                              .rank = rank,
                                              .is_in_one_row = index.x + size <= row};
        crew->gangs[count] = (Gang){.first_lanes = lanes, .rank = rank};
    }
    crew->first_gang_count = count;
}

static void list_indices(Crew *crew) {
    _Static_assert((int)CUSIM_GANG_BLOCK_THREADS == (int)MAX_BLOCK_THREADS, "the desk has room");
    for (uint32_t rank = 0; rank < crew->launch->block_threads; rank++) {
        CusimDim3 index = crew->block->threads[rank].index;
        crew->desk.indices[0][rank] = index.x;
        crew->desk.indices[1][rank] = index.y;
        crew->desk.indices[2][rank] = index.z;
    }
}

// `block` is null unless it is one of a cluster's, which the crew then shares with others.
static void begin(Crew *crew, Launch *launch, Block *block) {
    crew->launch = launch;
    crew->form = form_of(launch);
    crew->runner = (Runner){.launch = launch, .engine = &loops_engine};
    crew->block = block ? block : block_take(&crew->runner);
    crew->block->runner = &crew->runner;
    crew->block->index = (CusimDim3){0};
    crew->block->arrived = crew->block->numbered_in_use = 0;
    LIST_INSERT_HEAD(&crew->runner.resident, crew->block, link);
    crew->copies = NULL;
    crew->witnesses = NULL;
    crew->desk.shared = crew->block->shared;
    crew->desk.access_address = crew->desk.access_step = 0;
    crew->desk.has_split = false;
    crew->desk.moment = 0;
    crew->desk.note = NULL;
    crew->desk.laps_left = 0;
    if (launch->trial_form)
        memset(crew->desk.windows, 0, sizeof crew->desk.windows);
    crew->home = loops_engine.home();
    crew->current = crew->to_save = NULL;
    crew->idle_carriers = NULL;
    crew->next_block = crew->end_block = 0;
    crew->gang_count = 0;
    crew->has_ended = false;
    crew->runs_plain_form = prefers_plain_form(launch, crew->form);
    crew->joins_blocks = !crew->runs_plain_form && can_join_blocks(launch, crew->form);
    crew->desk.gang = NULL;
    form_gangs(crew);
    if (crew->form->flags & CUSIM_LOOPS_SPANS_ROWS)
        list_indices(crew);
    thread_bind_launch(launch);
}

// A fiber that a failure left in mid-kernel can never be resumed.
static void discard_unfinished(Crew *crew) {
    for (uint32_t i = 0; i < crew->gang_count; i++) {
        Gang *gang = &crew->gangs[i];
        Carrier *carrier = gang->carrier;
        free(gang->image);
        if (!carrier)
            continue;
        for (Gang *other = gang; other < crew->gangs + crew->gang_count; other++)
            if (other->carrier == carrier)
                other->carrier = NULL;
        loops_engine.destroy(carrier);
    }
}

static void end(Crew *crew) {
    discard_unfinished(crew);
    engine_return_carriers(&loops_engine, crew->idle_carriers);
    if (crew->copies)
        crew_free_copies(crew);
    free(crew->witnesses);
    Block *block = crew->block;
    block->live = 0;
    for (uint32_t rank = 0; rank < crew->launch->block_threads; rank += WARP_SIZE)
        block->warps[rank / WARP_SIZE].live = 0;
    if (block_end_cluster(block)) {
        BlockList whole = {0};
        LIST_INSERT_HEAD(&whole, block->cluster[0], link);
        block_return_all(&whole);
    }
}

// A stack cannot be copied or replaced while it is in use, so fibers come here to have that done.
static Carrier *prepare_fiber(Crew *crew) {
    if (!crew->current)
        return engine_take_carrier(&loops_engine, regions_stack_size(crew));
    if (crew->to_save)
        gang_save_image(crew->to_save);
    crew->to_save = NULL;
    if (crew->current->image)
        gang_restore_image(crew->current);
    return crew->current->carrier;
}

// Until it rests or ends.
static void run_crew(Crew *crew) {
    cusim_blockIdx = crew->block->index;
    current_thread = crew->block->threads;
    current_crew = crew;
    for (crew->rest = REST_NONE; !crew->rest && !crew->has_ended;)
        fiber_transfer(crew->home, prepare_fiber(crew));
    current_thread = NULL;
}

static Crew *allocate_crew(void) {
    return report_unless_allocated(aligned_alloc(_Alignof(Crew), sizeof(Crew)));
}

static bool may_wait(const Launch *launch) {
    return form_of(launch)->flags & CUSIM_LOOPS_POLLS;
}

// Blocks that may wait for each other are held to what the device has room for, and each one's
// crew answers probes as a runner does.
static bool take_place(Launch *launch) {
    if (!may_wait(launch))
        return true;
    uint32_t resident = launch->resident, count = launch->cluster_blocks;
    do {
        if (resident + count > launch->capacity || launch->next_block >= launch->block_count)
            return false;
    } while (!atomic_compare_exchange_weak(&launch->resident, &resident, resident + count));
    launch->active_runners += count;
    probe_disturb(launch);
    return true;
}

static void leave_place(Launch *launch) {
    if (!may_wait(launch))
        return;
    probe_disturb(launch);
    launch->active_runners--;
    launch->resident--;
}

// A worker's crews.
typedef struct Team {
    uint32_t count;
    uint32_t idle_rests; // in a row, among them all
    uint64_t idle_since; // by clock_now
} Team;

// Makes a ring of one if `previous` is null.
static Crew *join_ring(Team *team, Crew *previous, Crew *crew) {
    crew->next = previous ? previous->next : crew;
    if (previous)
        previous->next = crew;
    team->count++;
    return crew;
}

// Adds a crew for each block of the next cluster, for which a place has been taken. Returns the
// last, or null.
static Crew *add_cluster(Team *team, Launch *launch, Crew *previous) {
    uint32_t count = launch->cluster_blocks;
    uint64_t claimed = atomic_fetch_add(&launch->next_block, count);
    if (claimed >= launch->block_count || (launch_attention(launch) & ATTENTION_FAILED)) {
        while (count--)
            leave_place(launch);
        return NULL;
    }
    const Block *first = block_take(&(Runner){.launch = launch});
    FOR_EACH_IN_CLUSTER(block, first) {
        previous = join_ring(team, previous, allocate_crew());
        begin(previous, launch, block);
        block_start(block, cluster_block_number(launch, claimed / count, block->cluster_rank));
    }
    return previous;
}

static bool add_crews(Team *team, Crew *resting, uint32_t wanted) {
    Launch *launch = resting->launch;
    uint32_t before = team->count;
    while (team->count < before + wanted && take_place(launch)) {
        if (launch->cluster_blocks == 1)
            begin(join_ring(team, resting, allocate_crew()), launch, NULL);
        else if (!add_cluster(team, launch, resting))
            break;
    }
    return team->count > before;
}

// What they wait for is most likely a block that another worker is running. In a cooperative launch
// it may be a worker that is still waking, and whose share this one would have to keep.
static bool has_idled_long(Team *team, const Launch *launch) {
    enum { PATIENCE_NANOSECONDS = 100000, SHARE_PATIENCE_NANOSECONDS = 2000000 };
    if (++team->idle_rests % team->count)
        return false;
    if (team->idle_rests == team->count)
        team->idle_since = clock_now();
    bool guards_shares = launch->cooperative && launch->next_block < launch->block_count;
    return clock_now() - team->idle_since >
           (guards_shares ? SHARE_PATIENCE_NANOSECONDS : PATIENCE_NANOSECONDS);
}

static void review_rest(Team *team, Crew *crew) {
    Launch *launch = crew->launch;
    if (crew->has_moved)
        team->idle_rests = 0;
    crew->has_moved = false;
    if (team->count < launch->usual_residents && add_crews(team, crew, 1))
        return;
    if (crew->rest == REST_IDLE && !has_idled_long(team, launch))
        return;
    // More at a time as the wait goes on, so that it does not take as many as there are blocks.
    if (add_crews(team, crew, 1 + team->count / 2))
        return;
    launch->stalled = true;
    if (crew->rest == REST_IDLE) {
        launch->spun = true;
        sched_yield();
    }
}

// Frees each crew as it ends, but for `kept`.
static void run_team(Team *team, Crew *previous, const Crew *kept) {
    Launch *launch = previous->launch;
    while (team->count) {
        Crew *crew = previous->next;
        run_crew(crew);
        if (!crew->has_ended) {
            review_rest(team, crew);
            previous = crew;
            continue;
        }
        current_crew = NULL; // until now, a sample of this worker tells where the crew rests
        previous->next = crew->next;
        team->count--;
        team->idle_rests = 0;
        end(crew);
        leave_place(launch);
        if (crew != kept)
            free(crew);
    }
}

static void run(Launch *launch) {
    static _Thread_local Crew *first; // workers are never ended
    Team team = {0};
    if (launch->cluster_blocks > 1) {
        for (Crew *last; take_place(launch) && (last = add_cluster(&team, launch, NULL));)
            run_team(&team, last, NULL);
    } else if (take_place(launch)) {
        if (!first)
            first = allocate_crew();
        begin(join_ring(&team, NULL, first), launch, NULL);
        run_team(&team, first, first);
    }
}

static void fiber_main(void *carrier) {
    fiber_begin();
    crew_carry(carrier);
}

static Carrier *create(size_t stack_size) {
    return fiber_create(stack_size, fiber_main);
}

static CarrierPool pool = {.lock = PTHREAD_MUTEX_INITIALIZER};

const Engine loops_engine = {
    .name = "loops",
    .pool = &pool,
    .runs_gangs = true,
    .run = run,
    .create = create,
    .destroy = fiber_destroy,
    .home = fiber_home,
    .transfer = fiber_transfer,
    .find_faulting_thread = crew_find_faulting_thread,
};
