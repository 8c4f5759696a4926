// Every access of the screen form comes here, a gang at a time, before it is made.
#include "check/screen/trial.h"
#include "sim/kernel/thread.h"

#include <string.h>

#define FOR_EACH_BIT(bit, set)                                                               \
    for (uint32_t rest_ = (set), bit; rest_ && (bit = (uint32_t)__builtin_ctz(rest_), true); \
         rest_ &= rest_ - 1)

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

static inline size_t offset_in_lane(const Access *access, uint32_t lane) {
    const CusimGangDesk *desk = access->worker->desk;
    uint64_t number = !access->is_scattered ? lane
                      : access->is_wide     ? desk->addresses.wide[lane]
                                            : (uint64_t)desk->addresses.index[lane];
    return access->start + access->step * number;
}

static _Noreturn void doubt(const Access *access) {
    cusim_abi_gang_give_up(access->worker->desk);
}

// ---- Stamping ----

static Sweep begin_sweep(const Access *access) {
    Worker *worker = access->worker;
    bool is_shared = !access->view->shadow;
    IdRange *range = is_shared ? &worker->shared : &worker->global;
    Ids *ids = &range->ids;
    uint64_t moment = worker->desk->moment;
    uint32_t rank = (uint32_t)(access->detail >> CUSIM_GANG_RANK_SHIFT), warp = rank / WARP_SIZE;
    if (range->moment != moment) {
        bool is_new_block = (range->moment ^ moment) >> CUSIM_GANG_BLOCK_SHIFT;
        ids->interval = range->next = is_new_block && is_shared ? range->start : range->next;
        ids->block = is_new_block ? ids->interval : ids->block;
        ids->warp_bits = worker->stride - WARP_SIZE * STAMP_ID;
        memset(range->spells, 0, sizeof range->spells);
        range->synced = 0;
        range->moment = moment;
    }
    range->spells[warp] += range->synced >> warp & 1 ? worker->stride : 0;
    range->synced &= ~(1U << warp);
    uint64_t first = (uint64_t)ids->interval + STAMP_ID + range->spells[warp];
    uint64_t next = first + (uint64_t)worker->threads * STAMP_ID;
    if (next + worker->stride >= ids->end)
        doubt(access);
    range->next = next > range->next ? (uint32_t)next : range->next;
    return (Sweep){*ids, (uint32_t)first + rank * STAMP_ID, access->detail & SCREEN_KIND,
                   access->active, 0};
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

// For granules that this access is the first to touch.
static inline void meet_fresh(const Access *access, size_t granule, size_t count) {
    View *view = access->view;
    if ((access->detail & SCREEN_KIND) == SCREEN_WRITE)
        view->undefined -= count << view->shift;
    else if (!view->shadow ||
             !shadow_was_defined(
                 view->shadow, (Extent){granule << view->shift, (granule + count) << view->shift}))
        doubt(access);
}

static void stamp_run(const Access *access, Sweep *sweep) {
    const View *view = access->view;
    Shadow *shadow = view->shadow;
    sweep->spread = (uint32_t)__builtin_ctzll(access->step) - view->shift;
    uint32_t origin = (uint32_t)(access->start >> view->shift);
    size_t end = access->extent.end >> view->shift;
    for (size_t at = (access->extent.start >> view->shift) / WINDOW * WINDOW; at < end;
         at += WINDOW) {
        size_t chunk = (at << view->shift) / CHUNK_SIZE;
        uint64_t state = shadow ? shadow_lock(shadow, chunk, sweep->kind != SCREEN_READ) : 0;
        uint32_t fresh =
            access->worker->loops.stamp_window(view->stamps + at, sweep, (uint32_t)at - origin);
        if (shadow)
            shadow_unlock(shadow, chunk, state);
        if (fresh & WINDOW_RACES)
            doubt(access);
        if (fresh == WINDOW_RACES - 1)
            meet_fresh(access, at, WINDOW);
        else
            FOR_EACH_BIT(bit, fresh)
        meet_fresh(access, at + bit, 1);
    }
}

__attribute__((always_inline)) static inline void
stamp_granule(const Access *access, Shadow *shadow, Sweep sweep, size_t granule) {
    Stamp *at = access->view->stamps + granule;
    size_t chunk = (granule << access->view->shift) / CHUNK_SIZE;
    bool writes = sweep.kind != SCREEN_READ;
    // Many workers may update one counter, and its stamp then seldom changes.
    if (shadow && sweep.kind == SCREEN_ATOMIC &&
        shadow_is_ready(shadow, shadow->chunks[chunk], writes) &&
        __atomic_load_n(at, __ATOMIC_RELAXED) == SCREEN_ATOMIC)
        return;
    uint64_t state = shadow ? shadow_lock(shadow, chunk, writes) : 0;
    Stamp old = *at, stamp = *at = stamp_after(old, sweep.ids, sweep.own, sweep.kind);
    if (shadow)
        shadow_unlock(shadow, chunk, state);
    if (stamp == STAMP_RACE)
        doubt(access);
    if (!old)
        meet_fresh(access, granule, 1);
}

// Of lanes that all touch one place, two are as good as all.
static uint32_t telling_lanes(const Access *access) {
    uint32_t others = access->active & (access->active - 1);
    return access->step ? access->active : access->active & ~(others & (others - 1));
}

__attribute__((always_inline)) static inline void stamp_lanes(Access access, Shadow *shadow,
                                                              Sweep sweep) {
    unsigned shift = access.view->shift;
    size_t count = size_in(access.detail) >> shift;
    uint32_t first = sweep.own, lanes = telling_lanes(&access);
    if (shadow)
        FOR_EACH_BIT(lane, lanes) {
            size_t offset = offset_in_lane(&access, lane);
            __builtin_prefetch(shadow->stamps + (offset >> shift), 1);
            __builtin_prefetch(shadow->chunks + offset / CHUNK_SIZE, 1);
        }
    FOR_EACH_BIT(lane, lanes) {
        size_t granule = offset_in_lane(&access, lane) >> shift;
        sweep.own = first + lane * STAMP_ID;
        for (size_t i = 0; i < count; i++)
            stamp_granule(&access, shadow, sweep, granule + i);
    }
}

static void stamp(const Access *access) {
    View *view = access->view;
    size_t size = size_in(access->detail);
    unsigned shift = (unsigned)__builtin_ctzll(access->bits | size);
    if (shift < view->shift)
        trial_need_granule(access->worker, view, shift);
    Sweep sweep = begin_sweep(access);
    if (!access->is_scattered && access->step == size && !(size & (size - 1)))
        stamp_run(access, &sweep);
    else if (view->shadow)
        stamp_lanes(*access, view->shadow, sweep);
    else
        stamp_lanes(*access, NULL, sweep);
}

// ---- What an access needs ----

static bool is_defined(const View *view, Extent bytes) {
    if (view->shadow)
        return shadow_was_defined(view->shadow, bytes);
    bool all = true;
    for (size_t at = bytes.start >> view->shift; at <= (bytes.end - 1) >> view->shift; at++)
        all &= view->stamps[at] != 0;
    return all;
}

static void require_defined(const Access *access) {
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

static void judge_shared(const Access *access) {
    View *view = access->view;
    uint32_t kind = access->detail & SCREEN_KIND;
    uint64_t moment = access->worker->desk->moment;
    if ((view->moment ^ moment) >> CUSIM_GANG_BLOCK_SHIFT) {
        memset(view->stamps, 0, (1 + (view->size >> view->shift)) * sizeof(Stamp));
        view->undefined = view->size;
    }
    if (view->moment != moment)
        view->free_kind = kind == SCREEN_WRITE || view->stamps_always ? 0 : kind;
    view->moment = moment;
    if (!view->free_kind)
        stamp(access);
    else if (view->free_kind != kind)
        trial_need_stamps(access->worker, view);
    else if (view->undefined)
        require_defined(access);
    else
        view->free_until = moment;
}

static void judge_global(const Access *access) {
    View *view = access->view;
    // A host thread may be waiting for a flag in managed memory, and must not see a trial's.
    if ((access->detail & SCREEN_NARROW) ||
        ((access->detail & SCREEN_VOLATILE) && view->shadow->object->always_defined))
        doubt(access);
    if ((access->detail & SCREEN_KIND) != SCREEN_READ && !view->may_write)
        trial_begin_writing(access->worker, view);
    if (!view->free_kind)
        stamp(access);
    else if (view->shadow->object->taints)
        require_defined(access);
    else
        view->free_until = UINT64_MAX;
}

static void judge(const Access *access) {
    // A block that has polled this often may be waiting for one that has yet to start.
    enum { MOST_POLLS = 1 << 21 };
    Worker *worker = access->worker;
    if (access->detail & SCREEN_POLLS) {
        uint64_t block = worker->desk->moment >> CUSIM_GANG_BLOCK_SHIFT;
        worker->polls = worker->polling_block == block ? worker->polls + 1 : 0;
        worker->polling_block = block;
    }
    if (worker->polls > MOST_POLLS)
        doubt(access);
    (access->view->shadow ? judge_global : judge_shared)(access);
}

// ---- Bounds ----

typedef void (*Entry)(CusimGangDesk *desk, uint32_t active, uint64_t base, uint64_t address,
                      int64_t step, uint64_t detail);

static inline View **slot_for(const Worker *worker, uint64_t detail) {
    return (View **)&worker->by_slot[(detail >> SCREEN_SLOT_SHIFT) % SCREEN_SLOTS];
}

static inline bool holds_base(const View *view, uint64_t base) {
    return (base & ~CUSIM_BASE_INEXACT) - view->start < view->size;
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
            *slot = trial_find_view(worker, base & ~CUSIM_BASE_INEXACT,
                                    (detail & SCREEN_KIND) != SCREEN_READ);
        if (are_several) {
            lanes = 0;
            FOR_EACH_BIT(lane, active)
            lanes |= (uint32_t)holds_base(*slot, desk->expected[lane]) << lane;
        }
        entry(desk, lanes, base, address, step, detail);
    }
}

// The caller has set all but the extent, for which it gives the least and the greatest offset.
__attribute__((always_inline)) static inline void admit(Access access, size_t least, size_t most) {
    View *view = access.view;
    uint64_t detail = access.detail;
    Extent extent = {least, most + size_in(detail)};
    if (UNLIKELY(least > most || most >= view->size || extent.end > view->size ||
                 (access.bits & (uint8_t)(detail >> SCREEN_MISALIGNMENT_SHIFT)) ||
                 (view->start & (uint8_t)(detail >> SCREEN_MISALIGNMENT_SHIFT)) ||
                 (*access.worker->attention & ATTENTION_FAILED)))
        cusim_abi_gang_give_up(access.worker->desk);
    extent_add(&view->touched[(detail & SCREEN_KIND) != SCREEN_READ], extent);
    if ((detail & (SCREEN_KIND | SCREEN_POLLS)) == view->free_kind &&
        access.worker->desk->moment <= view->free_until)
        return;
    Access judged = access;
    judged.extent = extent;
    judge(&judged);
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
          step < 0 ? last : first, step < 0 ? first : last);
}

void cusim_check_gang_scatter(CusimGangDesk *desk, uint32_t active, uint64_t base, uint64_t address,
                              int64_t scale, uint64_t detail) {
    Worker *worker = desk->note;
    if (UNLIKELY(!worker || !holds_base(*slot_for(worker, detail), base))) {
        find_objects(desk, active, base, address, scale, detail, cusim_check_gang_scatter);
        return;
    }
    View *view = *slot_for(worker, detail);
    Extremes numbers =
        scale ? worker->loops.narrow_extremes(desk->addresses.index, active)
              : worker->loops.wide_extremes((const int64_t *)desk->addresses.wide, active);
    int64_t step = scale ?: 1, width;
    if (UNLIKELY(__builtin_sub_overflow(numbers.most, numbers.least, &width) ||
                 __builtin_mul_overflow(width, step, &width)))
        cusim_abi_gang_give_up(desk);
    uint64_t start = address - view->start,
             first = start + (uint64_t)step * (uint64_t)numbers.least;
    uint64_t last = first + (uint64_t)width;
    admit((Access){worker, view, active, true, !scale, start, (uint64_t)step, detail,
                   .bits = start | (numbers.bits & -numbers.bits) * (uint64_t)step},
          step < 0 ? last : first, step < 0 ? first : last);
}
