// Adds a warp's request to its tally.
#include "profile/worker.h"

#include "sim/kernel/cluster.h"
#include "sim/kernel/shared.h"
#include "sim/loops/crew.h"
#include "sim/memory/memory.h"

static Requests *tally_at(uint64_t tally) {
    return (Requests *)(cusim_profile_tallies + tally);
}

static const void *pointer_to(uint64_t address) {
    return (const void *)address; // NOLINT(performance-no-int-to-ptr)
}

static bool is_plainly_global(uint64_t address) {
    return address - (uintptr_t)zone_start(ZONE_DEVICE) < ZONE_SHARED * host_guard.size;
}

// Otherwise it is a local, a parameter or a constant that the compiler could not trace.
static bool is_global(uint64_t address) {
    Allocation found;
    if (is_plainly_global(address))
        return true;
    if (memory_find(pointer_to(address), &found))
        return !found.variable || !found.variable->read_only;
    return address && device_options()->pageable_memory &&
           !(current_thread->carrier && thread_stack_holds(current_thread, pointer_to(address)));
}

static inline int64_t shift_at(int64_t offset) {
    const ProfiledLaunch *own = profiled_launch->note;
    size_t count = own->shift_count;
    while (count && offset < own->shifts[count - 1].start)
        count--;
    return count ? own->shifts[count - 1].distance : 0;
}

// Another block of the cluster has banks of its own, which are taken for this one's.
static int64_t gpu_offset_of(const Block *block, int64_t address) {
    const Block *holder = shared_holds(block, pointer_to(address))
                              ? block
                              : cluster_holder(block, pointer_to(address));
    int64_t offset = address - (int64_t)(holder ? holder : block)->shared;
    return offset - shift_at(offset);
}

static inline void add_cost(Traffic *traffic, Cost cost, uint32_t flags, uint32_t lanes) {
    traffic->requests++;
    traffic->units += cost.units;
    traffic->least_units += cost.least_units;
    traffic->bytes += (uint64_t)cost.places * request_size(flags);
    if (flags & REQUEST_ATOMIC)
        traffic->collisions += (unsigned)__builtin_popcount(lanes) - cost.places;
}

static uint32_t waste_of(Cost cost, uint32_t flags, uint32_t lanes) {
    return cost.units - cost.least_units +
           (flags & REQUEST_ATOMIC ? (unsigned)__builtin_popcount(lanes) - cost.places : 0);
}

static bool is_worst(const Sample *worst, uint32_t waste) {
    return !worst->request.lanes || waste > worst->waste;
}

static void keep_if_worst(Sample *worst, const Block *block, uint32_t warp, const Request *request,
                          Cost cost) {
    uint32_t waste = waste_of(cost, request->flags, request->lanes);
    if (!is_worst(worst, waste))
        return;
    CusimDim3 grid = profiled_launch->grid, index = block->index;
    *worst = (Sample){*request, waste, warp, profiled_launch->serial,
                      ((uint64_t)index.z * grid.y + index.y) * grid.x + index.x};
    int64_t origin = request->flags & REQUEST_SHARED
                         ? 0
                         : request->addresses[__builtin_ctz(request->lanes)] & -LINE_BYTES;
    for (unsigned lane = 0; lane < WARP_SIZE; lane++)
        worst->request.addresses[lane] =
            request->lanes >> lane & 1 ? request->addresses[lane] - origin : 0;
}

static Cost count_one(const Block *block, uint32_t warp, Requests *tally, const Request *request) {
    Cost cost = request_cost(request);
    add_cost(request->flags & REQUEST_SHARED ? &tally->shared : &tally->global, cost,
             request->flags, request->lanes);
    keep_if_worst(&tally->worst, block, warp, request, cost);
    return cost;
}

// Through a generic pointer, it may be one request to each memory. Returns the cost, or none unless
// that is of all the lanes.
static Cost count_anew(const Block *block, uint32_t warp, Requests *tally, Request *request) {
    uint32_t all = request->lanes, shared = 0, global = 0;
    for (uint32_t rest = all; rest; rest &= rest - 1) {
        int64_t *address = &request->addresses[__builtin_ctz(rest)];
        if (zone_holds(ZONE_SHARED, pointer_to(*address))) {
            shared |= rest & -rest;
            *address = gpu_offset_of(block, *address);
        } else if (is_global(*address)) {
            global |= rest & -rest;
        }
    }
    Cost cost = {0};
    if ((request->lanes = global))
        cost = count_one(block, warp, tally, request);
    request->flags |= REQUEST_SHARED;
    if ((request->lanes = shared))
        cost = count_one(block, warp, tally, request);
    return shared == all || global == all ? cost : (Cost){0};
}

static uint32_t lanes_with_addresses(uint32_t active, uint32_t flags) {
    unsigned rows = flags >> REQUEST_ROWS_SHIFT;
    return rows ? active & UINT32_MAX >> (WARP_SIZE - rows) : active;
}

// ---- Requests that repeat a pattern ----

// Where the latest pattern keeps its cost, if its first lane is at `first`; null if it cannot.
static inline Cost *find_cost(Pattern *pattern, const Block *block, uint64_t first) {
    if (pattern->is_new)
        return NULL;
    if (!pattern->is_shared)
        return is_plainly_global(first) && is_plainly_global(first + pattern->lowest) &&
                       is_plainly_global(first + pattern->highest)
                   ? &pattern->costs[first % SECTOR_BYTES]
                   : NULL;
    int64_t offset = (int64_t)(first - (uintptr_t)block->shared);
    int64_t shift = shift_at(offset + pattern->lowest);
    if ((uint64_t)(offset + pattern->lowest) >= SHARED_WINDOW_SIZE ||
        (uint64_t)(offset + pattern->highest) >= SHARED_WINDOW_SIZE ||
        shift != shift_at(offset + pattern->highest))
        return NULL;
    return &pattern->costs[(uint64_t)(offset - shift) % BANK_BYTES];
}

static inline bool count_again(Requests *tally, const Block *block, uint64_t first,
                               uint32_t flags) {
    Pattern *pattern = &tally->latest;
    const Cost *cost = find_cost(pattern, block, first);
    if (!cost || !cost->units)
        return false;
    add_cost(pattern->is_shared ? &tally->shared : &tally->global, *cost, flags, pattern->lanes);
    return true;
}

static void begin_pattern(Pattern *pattern, const Request *request, bool is_run, int64_t step) {
    int64_t first = request->addresses[__builtin_ctz(request->lanes)], lowest = 0, highest = 0;
    for (uint32_t rest = request->lanes; rest; rest &= rest - 1) {
        int64_t distance = (int64_t)((uint64_t)request->addresses[__builtin_ctz(rest)] - first);
        lowest = distance < lowest ? distance : lowest;
        highest = distance > highest ? distance : highest;
    }
    pattern->lanes = request->lanes;
    pattern->is_shared = zone_holds(ZONE_SHARED, pointer_to(first));
    pattern->is_run = is_run;
    pattern->is_new = false;
    pattern->step = step;
    pattern->lowest = lowest;
    pattern->highest = highest;
    memset(pattern->costs, 0, sizeof pattern->costs);
}

static void count_and_remember(const Block *block, uint32_t warp, Requests *tally,
                               Request *request) {
    Cost *kept =
        find_cost(&tally->latest, block, request->addresses[__builtin_ctz(request->lanes)]);
    Cost cost = count_anew(block, warp, tally, request);
    if (kept)
        *kept = cost;
}

// Puts them in the pattern, and says whether they were there already. Idle lanes count too.
static inline bool keeps_indices(Pattern *pattern, const int32_t *restrict indices,
                                 uint32_t lanes) {
    uint32_t first = (uint32_t)indices[__builtin_ctz(lanes)], changes = 0;
    int32_t *restrict kept = pattern->indices;
    for (unsigned lane = 0; lane < WARP_SIZE; lane++) {
        int32_t distance = (int32_t)((uint32_t)indices[lane] - first);
        changes |= (uint32_t)(distance ^ kept[lane]);
        kept[lane] = distance;
    }
    return !changes && pattern->lanes == lanes && !pattern->is_run;
}

void requests_count(const Block *block, uint32_t warp, uint32_t offset, Request *request) {
    Requests *tally = tally_at(offset);
    uint32_t lanes = request->lanes = lanes_with_addresses(request->lanes, request->flags);
    if (!lanes)
        return;
    uint64_t first = request->addresses[__builtin_ctz(lanes)], far = 0;
    int32_t distances[WARP_SIZE];
    for (unsigned lane = 0; lane < WARP_SIZE; lane++) {
        uint64_t distance = lanes >> lane & 1 ? request->addresses[lane] - first : 0;
        distances[lane] = (int32_t)distance;
        far |= (distance - (uint64_t)INT32_MIN) >> 32;
    }
    if (far) {
        count_anew(block, warp, tally, request);
        return;
    }
    Pattern *pattern = &tally->latest;
    if (!keeps_indices(pattern, distances, lanes) || pattern->step != 1 || pattern->is_new ||
        pattern->is_shared != zone_holds(ZONE_SHARED, pointer_to(first)))
        begin_pattern(pattern, request, false, 1);
    else if (count_again(tally, block, first, request->flags))
        return;
    count_and_remember(block, warp, tally, request);
}

// ---- Gangs ----

static uint32_t warp_of(uint64_t detail) {
    return (uint32_t)(detail >> CUSIM_GANG_RANK_SHIFT) / WARP_SIZE;
}

// A quick way for words of shared memory that follow no pattern, as in a histogram. False if it
// does not apply, or the request must be kept as a sample. Null `indices` stand for the lanes'
// numbers.
static inline bool count_words(const Block *block, Requests *tally, uint32_t lanes, uint64_t base,
                               int64_t scale, const int32_t *indices, uint32_t flags) {
    enum { ROWS = 64 }; // of 32 words, which the lanes must lie within
    uint64_t start = base - (uintptr_t)block->shared, rows[BANK_COUNT] = {0}, all = 0;
    if (request_size(flags) != BANK_BYTES || !zone_holds(ZONE_SHARED, pointer_to(base)) ||
        ((const ProfiledLaunch *)profiled_launch->note)->shift_count)
        return false;
    uint8_t wanted[BANK_COUNT] = {0}, most = 0, places = 0;
    uint64_t first =
        start + (uint64_t)scale * (indices ? indices[__builtin_ctz(lanes)] : __builtin_ctz(lanes));
    for (uint32_t rest = lanes; rest; rest &= rest - 1) {
        int lane = __builtin_ctz(rest);
        uint64_t offset = start + (uint64_t)scale * (indices ? indices[lane] : lane);
        uint64_t bank = offset / BANK_BYTES % BANK_COUNT;
        uint64_t row = UINT64_C(1) << offset / LINE_BYTES % ROWS;
        wanted[bank] += !(rows[bank] & row);
        rows[bank] |= row;
        all |= offset ^ first;
    }
    for (unsigned bank = 0; bank < BANK_COUNT; bank++) {
        most = wanted[bank] > most ? wanted[bank] : most;
        places += wanted[bank];
    }
    Cost cost = {most, 1, places};
    if (all >= (uint64_t)ROWS * LINE_BYTES || first >= SHARED_WINDOW_SIZE ||
        is_worst(&tally->worst, waste_of(cost, flags, lanes)))
        return false;
    add_cost(&tally->shared, cost, flags, lanes);
    tally->latest.lanes = lanes;
    tally->latest.is_run = !indices;
    tally->latest.step = scale;
    tally->latest.is_new = true;
    return true;
}

__attribute__((noinline)) static void count_run(const Block *block, Requests *tally, uint32_t lanes,
                                                uint64_t address, int64_t step, uint64_t detail) {
    Pattern *pattern = &tally->latest;
    bool is_known = pattern->lanes == lanes && pattern->is_run && pattern->step == step;
    if (!is_known && count_words(block, tally, lanes, address, step, NULL, (uint32_t)detail))
        return;
    Request request = {(uint32_t)detail, .lanes = lanes};
    for (unsigned lane = 0; lane < WARP_SIZE; lane++)
        request.addresses[lane] = (int64_t)(address + (uint64_t)step * lane);
    if (!is_known || !find_cost(pattern, block, request.addresses[__builtin_ctz(lanes)]))
        begin_pattern(pattern, &request, true, step);
    count_and_remember(block, warp_of(detail), tally, &request);
}

void cusim_profile_gang_run(CusimGangDesk *desk, uint32_t active, uint64_t offset, uint64_t address,
                            int64_t step, uint64_t detail) {
    Requests *tally = tally_at(offset);
    const Pattern *pattern = &tally->latest;
    const Block *block = ((Crew *)desk)->block;
    uint32_t lanes = lanes_with_addresses(active, (uint32_t)detail);
    if (lanes && !(pattern->lanes == lanes && pattern->is_run && pattern->step == step &&
                   count_again(tally, block, address + (uint64_t)step * __builtin_ctz(lanes),
                               (uint32_t)detail)))
        count_run(block, tally, lanes, address, step, detail);
}

__attribute__((noinline)) static void count_scatter(const Crew *crew, uint32_t lanes,
                                                    uint64_t offset, uint64_t base, int64_t scale,
                                                    uint64_t detail, bool is_known) {
    Requests *tally = tally_at(offset);
    if (!is_known && scale &&
        count_words(crew->block, tally, lanes, base, scale, crew->desk.addresses.index,
                    (uint32_t)detail))
        return;
    Request request = {(uint32_t)detail, .lanes = lanes};
    for (unsigned lane = 0; lane < WARP_SIZE; lane++)
        request.addresses[lane] =
            (int64_t)(base + (scale ? (uint64_t)scale * crew->desk.addresses.index[lane]
                                    : crew->desk.addresses.wide[lane]));
    if (!scale) {
        requests_count(crew->block, warp_of(detail), (uint32_t)offset, &request);
        return;
    }
    if (!is_known ||
        !find_cost(&tally->latest, crew->block, request.addresses[__builtin_ctz(lanes)]))
        begin_pattern(&tally->latest, &request, false, scale);
    count_and_remember(crew->block, warp_of(detail), tally, &request);
}

void cusim_profile_gang_scatter(CusimGangDesk *desk, uint32_t active, uint64_t offset,
                                uint64_t base, int64_t scale, uint64_t detail) {
    Requests *tally = tally_at(offset);
    const Crew *crew = (Crew *)desk;
    const int32_t *indices = desk->addresses.index;
    uint32_t lanes = lanes_with_addresses(active, (uint32_t)detail);
    if (!lanes)
        return;
    bool is_known =
        scale && keeps_indices(&tally->latest, indices, lanes) && tally->latest.step == scale;
    if (!is_known ||
        !count_again(tally, crew->block, base + (uint64_t)scale * indices[__builtin_ctz(lanes)],
                     (uint32_t)detail))
        count_scatter(crew, lanes, offset, base, scale, detail, is_known);
}

// ---- Bulk copies ----

static void count_range(Requests *tally, const char *start, uint64_t size) {
    uint64_t first = (uintptr_t)start;
    if (!start || !size || zone_holds(ZONE_SHARED, start))
        return;
    tally->global.units += (first + size - 1) / SECTOR_BYTES - first / SECTOR_BYTES + 1;
    tally->global.bytes += size;
}

// The copy engine takes a line of shared memory at a time, and has no lanes to lie badly.
void requests_count_bulk_copy(const Thread *thread, const CopyRequest *copy) {
    if (!profiled_launch)
        return;
    const CountingForm *form = ((const ProfiledLaunch *)profiled_launch->note)->form;
    const Spot *spot = form->spots, *end = spot + form->spot_count;
    const CusimSite *site = thread->site;
    while (spot < end && spot->kind == SPOT_BULK_COPY &&
           (spot->site.file != site->file || spot->site.line != site->line ||
            spot->site.column != site->column))
        spot++;
    if (spot == end || spot->kind != SPOT_BULK_COPY)
        return;
    Requests *tally = tally_at(spot->tally);
    uint64_t before = tally->global.units;
    const CopyPlan *plan = copy->plan;
    for (size_t i = 0; plan && plan->global && i < plan->count; i++)
        count_range(tally, copy->mbarrier ? plan->runs[i].from : plan->runs[i].to,
                    plan->runs[i].size);
    if (!plan)
        count_range(tally, copy->mbarrier ? copy->from : copy->to, copy->size);
    tally->global.requests += tally->global.units != before;
    tally->global.least_units = tally->global.units;
    tally->shared.requests++;
    tally->shared.bytes += copy->size;
    tally->shared.least_units = tally->shared.units += (copy->size + LINE_BYTES - 1) / LINE_BYTES;
}
