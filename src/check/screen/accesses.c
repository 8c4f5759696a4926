// Every access of the screen form comes here, a gang at a time, before it is made.
#include "check/screen/trial.h"
#include "sim/kernel/thread.h"

#include <string.h>

#define FOR_EACH_BIT(bit, set)                                                               \
    for (uint32_t rest_ = (set), bit; rest_ && (bit = (uint32_t)__builtin_ctz(rest_), true); \
         rest_ &= rest_ - 1)

#define INLINE __attribute__((always_inline)) static inline

// A lane's offset in the object is `start + step * number`, where its number is the lane itself
// unless they are scattered.
typedef struct Access {
    Worker *worker;
    View *view;
    uint32_t active;
    bool is_scattered, is_wide;
    uint64_t start, step, detail;
    Extent extent;
    uint64_t bits; // that any lane's offset has
} Access;

static inline size_t size_in(uint64_t detail) {
    return (uint16_t)(detail >> SCREEN_SIZE_SHIFT);
}

INLINE size_t offset_in_lane(const Access *access, uint32_t lane) {
    const CusimGangDesk *desk = access->worker->desk;
    uint64_t number = !access->is_scattered ? lane
                      : access->is_wide     ? desk->addresses.wide[lane]
                                            : (uint64_t)desk->addresses.index[lane];
    return access->start + access->step * number;
}

INLINE _Noreturn void doubt(const Access *access) {
    cusim_abi_gang_give_up(access->worker->desk);
}

// ---- Stamping ----

// What an access leaves in stamps.
typedef struct Sweep {
    const Ids *ids;
    uint32_t own, kind; // the first is lane 0's
} Sweep;

static void begin_interval(const Worker *worker, IdRange *range) {
    uint64_t moment = worker->desk->moment;
    bool is_new_block = (range->moment ^ moment) >> CUSIM_GANG_BLOCK_SHIFT;
    Ids *ids = &range->ids;
    ids->interval = range->next =
        is_new_block && range == &worker->shared ? range->start : range->next;
    ids->block = is_new_block ? ids->interval : ids->block;
    ids->warp_bits = worker->stride - WARP_SIZE * STAMP_ID;
    memset(range->spells, 0, sizeof range->spells);
    range->synced = 0;
    range->moment = moment;
}

// Gives the warp ids for its current spell.
__attribute__((noinline)) static void renew_ids(const Worker *worker, IdRange *range,
                                                uint32_t warp) {
    if (range->moment != worker->desk->moment)
        begin_interval(worker, range);
    range->spells[warp] += range->synced >> warp & 1 ? worker->stride : 0;
    range->synced &= ~(1U << warp);
    uint64_t next = (uint64_t)range->ids.interval + range->spells[warp] +
                    (uint64_t)(1 + worker->threads) * STAMP_ID;
    if (next + worker->stride >= range->ids.end)
        cusim_abi_gang_give_up(worker->desk);
    range->next = next > range->next ? (uint32_t)next : range->next;
}

INLINE Sweep begin_sweep(const Access *access) {
    Worker *worker = access->worker;
    IdRange *range = access->view->shadow ? &worker->global : &worker->shared;
    uint32_t rank = (uint32_t)(access->detail >> CUSIM_GANG_RANK_SHIFT), warp = rank / WARP_SIZE;
    if (UNLIKELY(range->moment != worker->desk->moment || range->synced >> warp & 1))
        renew_ids(worker, range, warp);
    return (Sweep){&range->ids, range->ids.interval + range->spells[warp] + (1 + rank) * STAMP_ID,
                   access->detail & SCREEN_KIND};
}

// To ignore the order that part of a warp gives can only add doubts.
void cusim_check_gang_meet(CusimGangDesk *desk, uint32_t members, uint32_t rank, uint32_t op) {
    Worker *worker = desk->note ?: trial_join(desk);
    if (worker->turns)
        turns_note_meeting(worker->turns, desk, members, rank);
    if (op != CUSIM_WARP_SYNC || members != UINT32_MAX)
        return;
    worker->global.synced |= 1U << rank / WARP_SIZE;
    worker->shared.synced |= 1U << rank / WARP_SIZE;
}

// For granules that this access is the first to touch: a bit for each, from `first` on.
INLINE bool may_be_fresh(const Access *access, size_t first, uint32_t fresh) {
    View *view = access->view;
    bool writes = (access->detail & SCREEN_KIND) == SCREEN_WRITE;
    if (!view->shadow) {
        view->undefined -= (size_t)(fresh == UINT32_MAX ? 32 : __builtin_popcount(fresh))
                           << view->shift;
        return writes;
    }
    if (writes || !view->shadow->object->taints)
        return true;
    for (uint64_t rest = fresh, end; rest; rest &= -end) {
        end = (rest + (rest & -rest)) & ~rest;
        if (!shadow_was_defined(view->shadow,
                                (Extent){(first + (size_t)__builtin_ctzll(rest)) << view->shift,
                                         (first + (size_t)__builtin_ctzll(end)) << view->shift}))
            return false;
    }
    return true;
}

// False if there is a doubt. The caller holds the chunk's lock, as for the next.
INLINE bool stamp_granule(const Access *access, Sweep sweep, size_t granule, uint32_t own) {
    Stamp *at = access->view->stamps + granule, old = *at;
    Stamp stamp = *at = stamp_after(old, sweep.ids, own, sweep.kind);
    return stamp != STAMP_RACE && (old || may_be_fresh(access, granule, 1));
}

// `first` is where the first of 32 granules is, or would be.
INLINE bool stamp_granules(const Access *access, Sweep sweep, size_t first, uint32_t active,
                           unsigned spread) {
    Swept swept = access->worker->loops.sweep(access->view->stamps + (ptrdiff_t)first, active,
                                              sweep.ids, sweep.own, sweep.kind, spread);
    bool is_well = !swept.fresh || may_be_fresh(access, first, swept.fresh);
    FOR_EACH_BIT(bit, swept.left)
    is_well &= stamp_granule(access, sweep, first + bit, sweep.own + (bit >> spread) * STAMP_ID);
    return is_well;
}

INLINE void stamp_span(const Access *access, Sweep sweep, size_t first, uint32_t active,
                       unsigned spread) {
    Shadow *shadow = access->view->shadow;
    unsigned shift = access->view->shift;
    bool is_well = shadow || stamp_granules(access, sweep, first, active, spread);
    for (uint32_t here; shadow && active; active &= ~here) {
        size_t chunk = ((first + (size_t)__builtin_ctz(active)) << shift) / CHUNK_SIZE;
        size_t room = ((chunk + 1) * CHUNK_SIZE >> shift) - first;
        here = room < CUSIM_GANG_LANES ? active & ((1U << room) - 1) : active;
        uint64_t state =
            shadow_lock(shadow, chunk, sweep.kind != SCREEN_READ, access->worker->is_alone);
        is_well &= stamp_granules(access, sweep, first, here, spread);
        shadow_unlock(shadow, chunk, state);
    }
    if (!is_well)
        doubt(access);
}

enum { MOST_SPREAD = 4 };

// For lanes whose bytes follow each other, and are 2^spread granules each.
INLINE void stamp_run(const Access *access, Sweep sweep, unsigned spread) {
    size_t first = (size_t)((int64_t)access->start >> access->view->shift);
    if (!spread) {
        stamp_span(access, sweep, first, access->active, 0);
        return;
    }
    uint32_t lanes = CUSIM_GANG_LANES >> spread, all = (1U << lanes) - 1;
    for (uint32_t rest = access->active; rest; rest >>= lanes) {
        uint32_t granules = (rest & all) == all ? UINT32_MAX : 0;
        FOR_EACH_BIT(lane, granules ? 0 : rest & all)
        granules |= ((1U << (1U << spread)) - 1) << (lane << spread);
        stamp_span(access, sweep, first, granules, spread);
        first += CUSIM_GANG_LANES;
        sweep.own += lanes * STAMP_ID;
    }
}

INLINE bool stamp_in_chunk(const Access *access, Shadow *shadow, Sweep sweep, size_t granule,
                           uint32_t own) {
    size_t chunk = (granule << access->view->shift) / CHUNK_SIZE;
    bool writes = sweep.kind != SCREEN_READ;
    // Once several blocks have read a granule, or updated it atomically, more of that changes
    // nothing.
    if (sweep.kind != SCREEN_WRITE && shadow_is_ready(shadow, shadow->chunks[chunk], writes) &&
        __atomic_load_n(access->view->stamps + granule, __ATOMIC_RELAXED) == sweep.kind)
        return true;
    uint64_t state = shadow_lock(shadow, chunk, writes, access->worker->is_alone);
    bool is_well = stamp_granule(access, sweep, granule, own);
    shadow_unlock(shadow, chunk, state);
    return is_well;
}

// Of lanes that all touch one place, two are as good as all.
INLINE uint32_t telling_lanes(const Access *access) {
    uint32_t others = access->active & (access->active - 1);
    return access->step ? access->active : access->active & ~(others & (others - 1));
}

INLINE void stamp_lanes(const Access *access, Shadow *shadow, Sweep sweep) {
    unsigned shift = access->view->shift;
    size_t count = size_in(access->detail) >> shift;
    uint32_t lanes = telling_lanes(access);
    if (shadow && access->is_scattered)
        FOR_EACH_BIT(lane, lanes) {
            size_t offset = offset_in_lane(access, lane);
            __builtin_prefetch(shadow->stamps + (offset >> shift), 1);
            __builtin_prefetch(shadow->chunks + offset / CHUNK_SIZE, 1);
        }
    FOR_EACH_BIT(lane, lanes) {
        size_t granule = offset_in_lane(access, lane) >> shift, end = granule + count;
        uint32_t own = sweep.own + lane * STAMP_ID;
        do
            if (!(shadow ? stamp_in_chunk(access, shadow, sweep, granule, own)
                         : stamp_granule(access, sweep, granule, own)))
                doubt(access);
        while (++granule < end);
    }
}

INLINE void stamp(const Access *access) {
    View *view = access->view;
    size_t size = size_in(access->detail);
    unsigned shift = (unsigned)__builtin_ctzll(access->bits | size);
    if (UNLIKELY(shift < view->shift))
        trial_need_granule(access->worker, view, shift);
    Sweep sweep = begin_sweep(access);
    unsigned spread = (unsigned)__builtin_ctzll(size) - view->shift;
    if (!access->is_scattered && access->step == size && !(size & (size - 1)) &&
        spread <= MOST_SPREAD)
        stamp_run(access, sweep, spread);
    else if (view->shadow)
        stamp_lanes(access, view->shadow, sweep);
    else
        stamp_lanes(access, NULL, sweep);
}

// ---- What an access needs ----

INLINE bool is_defined(const View *view, Extent bytes) {
    if (view->shadow)
        return shadow_was_defined(view->shadow, bytes);
    for (size_t at = bytes.start >> view->shift; at <= (bytes.end - 1) >> view->shift; at++)
        if (!view->stamps[at])
            return false;
    return true;
}

INLINE void require_defined(const Access *access) {
    size_t size = size_in(access->detail);
    if (access->extent.end - access->extent.start <= CUSIM_GANG_LANES * size &&
        is_defined(access->view, access->extent))
        return;
    FOR_EACH_BIT(lane, access->active) {
        size_t offset = offset_in_lane(access, lane);
        if (!is_defined(access->view, (Extent){offset, offset + size}))
            doubt(access);
    }
}

// The next two say whether every byte is defined.

INLINE bool enter_shared(const Access *access) {
    View *view = access->view;
    uint32_t kind = access->detail & SCREEN_KIND;
    uint64_t moment = access->worker->desk->moment;
    if (view->moment != moment) {
        if ((view->moment ^ moment) >> CUSIM_GANG_BLOCK_SHIFT) {
            memset(view->stamps, 0, (1 + (view->size >> view->shift)) * sizeof(Stamp));
            view->undefined = view->size;
        }
        view->free_kind = kind == SCREEN_WRITE || view->stamps_always ? 0 : kind;
        view->moment = moment;
    }
    if (UNLIKELY(view->free_kind && view->free_kind != kind))
        trial_need_stamps(access->worker, view);
    return !view->undefined;
}

INLINE bool enter_global(const Access *access) {
    View *view = access->view;
    // A host thread may be waiting for a flag in managed memory, and must not see a trial's.
    if (UNLIKELY((access->detail & SCREEN_NARROW) ||
                 ((access->detail & SCREEN_VOLATILE) && view->shadow->object->always_defined)))
        doubt(access);
    if (UNLIKELY((access->detail & SCREEN_KIND) != SCREEN_READ && !view->may_write))
        trial_begin_writing(access->worker, view);
    return !view->shadow->object->taints;
}

INLINE void judge(const Access *access) {
    View *view = access->view;
    bool is_all_defined = view->shadow ? enter_global(access) : enter_shared(access);
    if (!view->free_kind)
        stamp(access);
    else if (!is_all_defined)
        require_defined(access);
    else
        view->free_until = view->shadow ? UINT64_MAX : view->moment;
}

// A block that has looped this long may be waiting for a thread that has yet to run, or for a
// worker that has given up.
void cusim_check_gang_lap(CusimGangDesk *desk, int64_t weight) {
    enum { LAPS_BETWEEN_CALLS = 1 << 14, MOST_LAPS = 1 << 24 };
    if ((desk->laps_left -= weight) > 0)
        return;
    Worker *worker = desk->note ?: trial_join(desk);
    uint64_t block = desk->moment >> CUSIM_GANG_BLOCK_SHIFT;
    worker->laps = worker->tiring_block == block ? worker->laps + LAPS_BETWEEN_CALLS : 0;
    worker->tiring_block = block;
    desk->laps_left = LAPS_BETWEEN_CALLS;
    if (worker->laps > MOST_LAPS || (*worker->attention & ATTENTION_FAILED))
        cusim_abi_gang_give_up(desk);
}

// ---- Bounds ----

typedef void (*Entry)(CusimGangDesk *desk, uint32_t active, uint64_t base, uint64_t address,
                      int64_t step, uint64_t detail);

static inline View **slot_for(const Worker *worker, uint64_t detail) {
    return (View **)&worker->by_slot[(detail >> SCREEN_SLOT_SHIFT) % CUSIM_GANG_WINDOWS];
}

// Puts each object that the lanes mean into the slot, and then starts again with those lanes.
__attribute__((noinline)) static void find_objects(CusimGangDesk *desk, uint32_t active,
                                                   uint64_t base, uint64_t address, int64_t step,
                                                   uint64_t detail, Entry entry) {
    Worker *worker = desk->note ?: trial_join(desk);
    View **slot = slot_for(worker, detail);
    bool are_several = base == CUSIM_GANG_SEVERAL_BASES;
    for (uint32_t lanes = active; active; active &= ~lanes) {
        if (are_several)
            base = desk->expected[__builtin_ctz(active)];
        if (!holds_base(*slot, base))
            *slot = trial_find_view(worker, base, (detail & SCREEN_KIND) != SCREEN_READ);
        if (are_several) {
            lanes = 0;
            FOR_EACH_BIT(lane, active)
            lanes |= (uint32_t)holds_base(*slot, desk->expected[lane]) << lane;
        }
        entry(desk, lanes, base, address, step, detail);
    }
}

// Lets the form itself admit further reads of the bytes that have been read.
INLINE void open_window(const Access *access, uint64_t base) {
    const View *view = access->view;
    Extent read = view->touched[0];
    access->worker->desk->windows[(access->detail >> SCREEN_SLOT_SHIFT) % CUSIM_GANG_WINDOWS] =
        (CusimGangWindow){base, view->start + read.start, read.end - read.start, view->free_until};
}

// The caller has set all but the extent, for which it gives the least and the greatest offset.
INLINE void admit(Access access, uint64_t base, size_t least, size_t most) {
    View *view = access.view;
    uint64_t detail = access.detail;
    uint32_t kind = detail & SCREEN_KIND;
    access.extent = (Extent){least, most + size_in(detail)};
    if (UNLIKELY(least > most || most >= view->size || access.extent.end > view->size ||
                 ((access.bits | view->start) & (uint8_t)(detail >> SCREEN_MISALIGNMENT_SHIFT))))
        doubt(&access);
    extent_add(&view->touched[kind != SCREEN_READ], access.extent);
    if ((detail & (SCREEN_KIND | SCREEN_VOLATILE)) != view->free_kind ||
        access.worker->desk->moment > view->free_until)
        judge(&access);
    else if (kind == SCREEN_READ)
        open_window(&access, base);
}

void cusim_check_gang_run(CusimGangDesk *desk, uint32_t active, uint64_t base, uint64_t address,
                          int64_t step, uint64_t detail) {
    Worker *worker = desk->note;
    if (UNLIKELY(!worker || !holds_base(*slot_for(worker, detail), base))) {
        find_objects(desk, active, base, address, step, detail, cusim_check_gang_run);
        return;
    }
    View *view = *slot_for(worker, detail);
    uint64_t start = address - view->start;
    uint64_t first = start + (uint64_t)(step * __builtin_ctz(active));
    uint64_t last = start + (uint64_t)(step * (CUSIM_GANG_LANES - 1 - __builtin_clz(active)));
    admit((Access){worker, view, active, .start = start, .step = (uint64_t)step, .detail = detail,
                   .bits = start | (uint64_t)step},
          base, step < 0 ? last : first, step < 0 ? first : last);
}

static Extremes find_wide_extremes(const CusimGangDesk *desk, uint32_t active) {
    Extremes found = {INT64_MAX, INT64_MIN};
    FOR_EACH_BIT(lane, active) {
        int64_t number = (int64_t)desk->addresses.wide[lane];
        found.least = number < found.least ? number : found.least;
        found.most = number > found.most ? number : found.most;
    }
    return found;
}

void cusim_check_gang_scatter(CusimGangDesk *desk, uint32_t active, uint64_t base, uint64_t address,
                              int64_t scale, uint64_t detail) {
    Worker *worker = desk->note;
    if (UNLIKELY(!worker || !holds_base(*slot_for(worker, detail), base))) {
        find_objects(desk, active, base, address, scale, detail, cusim_check_gang_scatter);
        return;
    }
    View *view = *slot_for(worker, detail);
    Extremes numbers = scale ? worker->loops.find_extremes(desk->addresses.index, active)
                             : find_wide_extremes(desk, active);
    int64_t step = scale ?: 1, width;
    if (UNLIKELY(__builtin_sub_overflow(numbers.most, numbers.least, &width) ||
                 __builtin_mul_overflow(width, step, &width)))
        cusim_abi_gang_give_up(desk);
    uint64_t start = address - view->start,
             first = start + (uint64_t)step * (uint64_t)numbers.least;
    uint64_t last = first + (uint64_t)width;
    Access access = {worker,         view,   active,
                     true,           !scale, start,
                     (uint64_t)step, detail, .bits = start | (uint64_t)step};
    // Where the scale alone does not show that they are aligned, the offsets may.
    if (access.bits & (size_in(detail) - 1)) {
        access.bits = 0;
        FOR_EACH_BIT(lane, active)
        access.bits |= offset_in_lane(&access, lane);
    }
    admit(access, base, step < 0 ? last : first, step < 0 ? first : last);
}
