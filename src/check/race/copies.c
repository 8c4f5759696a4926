#include "check/race/copies.h"

#include "check/race/absent_blocks.h"
#include "check/race/race_report.h"
#include "check/race/transfers.h"

#include <stdlib.h>
#include <string.h>

// Claims are found by the granules that they touch. The buckets span what many blocks' shared
// memory could hold.
enum { GRANULE = 64, BUCKETS = 1 << 16, LARGEST_ELEMENT = 16 };

typedef struct Link {
    struct Claim *claim;
    uintptr_t granule;
    LIST_ENTRY(Link) in_bucket;
} Link;

typedef struct Claim {
    Attempt attempt;       // a write's value is null if it is not known
    const AsyncCopy *copy; // null for an operand of wgmma
    Link *links;           // null unless it stands
} Claim;

typedef struct Part {
    Claim read, write;
} Part;

struct CheckedCopy {
    char element[LARGEST_ELEMENT]; // what it writes, if that ends in zeros
    uint32_t group;                // of wgmma, or 0
    LIST_ENTRY(CheckedCopy) link;
    size_t count;
    Part parts[];
};

static LIST_HEAD(Bucket, Link) read_claims[BUCKETS], write_claims[BUCKETS];

static uintptr_t first_granule(const Attempt *attempt) {
    return attempt->address / GRANULE;
}

static size_t granule_count(const Attempt *attempt) {
    return (attempt->address + attempt->size - 1) / GRANULE - first_granule(attempt) + 1;
}

// ---- What follows the start of a copy ----

static bool stores_alike(const Attempt *one, const Attempt *other, uintptr_t start, uintptr_t end) {
    return one->touch == TOUCH_WRITE && other->touch == TOUCH_WRITE && one->value && other->value &&
           memcmp(one->value + (start - one->address), other->value + (start - other->address),
                  end - start) == 0;
}

// A reduction is made of atomics.
static bool are_both_atomic(Touch one, Touch other) {
    return (one == TOUCH_ATOMIC_WRITE || one == TOUCH_ATOMIC_READ) &&
           (other == TOUCH_ATOMIC_WRITE || other == TOUCH_ATOMIC_READ ||
            other == TOUCH_OBSERVED_WRITE);
}

static bool conflicts_with(const Attempt *attempt, const struct Bucket *buckets) {
    for (size_t i = 0; i < granule_count(attempt); i++) {
        uintptr_t granule = first_granule(attempt) + i;
        for (const Link *link = LIST_FIRST(&buckets[granule % BUCKETS]); link;
             link = LIST_NEXT(link, in_bucket)) {
            if (link->granule != granule)
                continue;
            const Attempt *side = &link->claim->attempt;
            uintptr_t start = side->address > attempt->address ? side->address : attempt->address;
            uintptr_t end = side->address + side->size;
            end = end < attempt->address + attempt->size ? end : attempt->address + attempt->size;
            if (start < end && !stores_alike(attempt, side, start, end) &&
                !are_both_atomic(attempt->touch, side->touch)) {
                const AsyncCopy *copy = link->claim->copy;
                race_report_copy_in_flight(
                    attempt, side, copy ? async_copy_need(copy) : COPY_NEEDS_GROUP_WAIT, start);
                return true;
            }
        }
    }
    return false;
}

bool copies_check_access(const Attempt *attempt) {
    return conflicts_with(attempt, write_claims) ||
           (touch_writes(attempt->touch) && conflicts_with(attempt, read_claims));
}

// ---- What comes before it ----

// A bulk copy is in PTX's async proxy, and sees other writes only through a proxy fence. PTX asks
// for one before such a copy overwrites shared memory too, but libcu++'s own copies have none.
static bool lacks_proxy_fence(const Attempt *attempt, const Record *record, uint32_t rank) {
    bool is_global = object_is_global(attempt->object);
    if (!(attempt->access->flags & CUSIM_ACCESS_BULK) || !touch_writes(record_touch(*record)) ||
        (race_flags_of(record) & CUSIM_ACCESS_BULK) || (!is_global && attempt->touch != TOUCH_READ))
        return false;
    // Nor do CUTLASS and Triton have one between cp.async and wgmma.
    if (attempt->access->flags & CUSIM_ACCESS_WGMMA && race_flags_of(record) & CUSIM_ACCESS_ASYNC)
        return false;
    return !order_is_proxy_fenced(attempt->thread,
                                  is_global ? CUSIM_SPACE_GLOBAL : CUSIM_SPACE_SHARED,
                                  record_block(*record), rank, record_time(*record));
}

static Conflict judge_byte(const Attempt *attempt, const Record *record, uintptr_t byte) {
    const Object *object = attempt->object;
    Touch earlier = record_touch(*record);
    uint32_t rank = record_rank_at(*record, byte % WORD_SIZE);
    Order order = order_of(checked_block(attempt->thread), rank_of(attempt->thread),
                           record_block(*record), rank, record_time(*record));
    if (order == ORDER_BEFORE) {
        if (!lacks_proxy_fence(attempt, record, rank))
            return CONFLICT_NONE;
        return object_is_global(object) ? CONFLICT_GLOBAL_PROXY : CONFLICT_SHARED_PROXY;
    }
    // As in race.c, stores of one value do not race, and a reader need follow only one of them.
    bool is_harmless =
        attempt->touch == TOUCH_READ
            ? earlier == TOUCH_ECHO
            : (earlier == TOUCH_WRITE || earlier == TOUCH_ECHO) && attempt->value &&
                  attempt->value[byte - attempt->address] == object->bytes[byte - object->base];
    return is_harmless || are_both_atomic(attempt->touch, earlier) ? CONFLICT_NONE
           : order == ORDER_UNFENCED                               ? CONFLICT_UNFENCED
                                                                   : CONFLICT_RACE;
}

static bool compare_with_record(const Record *record, uintptr_t byte, void *context) {
    const Attempt *attempt = context;
    if ((attempt->touch == TOUCH_READ && !touch_writes(record_touch(*record))) ||
        (attempt->object->is_private &&
         record_block(*record) != checked_block(attempt->thread)->id))
        return true;
    for (uint32_t rest = record_bytes(*record) >> byte % WORD_SIZE;
         rest && byte < attempt->address + attempt->size; rest >>= 1, byte++) {
        Conflict conflict = rest & 1 ? judge_byte(attempt, record, byte) : CONFLICT_NONE;
        if (conflict != CONFLICT_NONE) {
            race_report(attempt, conflict, record, record_rank_at(*record, byte % WORD_SIZE), byte);
            return conflict != CONFLICT_RACE && conflict != CONFLICT_SHARED_PROXY;
        }
    }
    return true;
}

static bool compare_with_map_write(const Record *record, uintptr_t byte, void *context) {
    const Attempt *attempt = context;
    const CheckedBlock *block = checked_block(attempt->thread);
    uint32_t id = record_block(*record), rank = record_rank(*record), time = record_time(*record);
    bool is_stale = touch_writes(record_touch(*record)) && id >= block->launch->first_id &&
                    order_of(block, rank_of(attempt->thread), id, rank, time) == ORDER_BEFORE &&
                    !order_is_map_acquired(attempt->thread, attempt->address, id, rank, time);
    if (is_stale)
        race_report(attempt, CONFLICT_MAP_PROXY, record, rank, byte);
    return !is_stale;
}

static bool is_watched(const Attempt *side) {
    return side->object && side->object->cells &&
           checked_block(side->thread)->launch->watches_races;
}

void copies_check_map(const Attempt *attempt) {
    if (is_watched(attempt))
        race_visit(attempt->object, attempt->address, attempt->size, compare_with_map_write,
                   (void *)attempt);
}

static void judge_side(Attempt *side) {
    if (!is_watched(side))
        return;
    if (side->object->transfer_count)
        transfers_check_access(side);
    if (!side->object->claim_count || !copies_check_access(side))
        race_visit(side->object, side->address, side->size, compare_with_record, side);
}

// ---- Claims ----

static void stake(Claim *claim, const Attempt *side, const AsyncCopy *copy) {
    *claim = (Claim){*side, copy, NULL};
    if (!is_watched(side))
        return;
    struct Bucket *buckets = side->touch == TOUCH_READ ? read_claims : write_claims;
    claim->links = report_unless_allocated(malloc(granule_count(side) * sizeof(Link)));
    for (size_t i = 0; i < granule_count(side); i++) {
        Link *link = &claim->links[i];
        *link = (Link){.claim = claim, .granule = first_granule(side) + i};
        LIST_INSERT_HEAD(&buckets[link->granule % BUCKETS], link, in_bucket);
    }
    side->object->claim_count++;
}

static void find_value(CheckedCopy *checked, const CopyRequest *request, size_t part,
                       CopySides *sides) {
    Attempt *write = &sides->write;
    if (request->plan) {
        write->value =
            request->plan->combine || !sides->read.object ? NULL : request->plan->runs[part].from;
    } else if (request->read_size == request->size) {
        write->value = request->from;
    } else if (request->size <= LARGEST_ELEMENT) {
        write->value = checked->element;
        if (request->read_size)
            memcpy(checked->element, request->from, request->read_size);
    }
}

void copies_start(Thread *thread, CopyRequest request, CopySides *sides) {
    size_t count = request.plan ? request.plan->count : 1;
    CheckedCopy *checked =
        report_unless_allocated(calloc(1, sizeof *checked + count * sizeof(Part)));
    checked->count = count;
    for (size_t i = 0; i < count; i++) {
        find_value(checked, &request, i, &sides[i]);
        judge_side(&sides[i].read);
        judge_side(&sides[i].write);
    }
    request.note = checked;
    LIST_INSERT_HEAD(&checked_block(thread)->copies, checked, link);
    const AsyncCopy *copy = async_copy_start(thread, request);
    for (size_t i = 0; i < count; i++) {
        stake(&checked->parts[i].read, &sides[i].read, copy);
        stake(&checked->parts[i].write, &sides[i].write, copy);
    }
}

// `waiter` is null if the block has ended without one. `other` is the copy's other side.
static void settle(Claim *claim, const Claim *other, const Thread *waiter) {
    if (!claim->links)
        return;
    Attempt *side = &claim->attempt;
    for (size_t i = 0; i < granule_count(side); i++)
        LIST_REMOVE(&claim->links[i], in_bucket);
    free(claim->links);
    claim->links = NULL;
    Object *object = side->object;
    object->claim_count--;
    const Object *far = other->attempt.object;
    const CheckedBlock *starter = checked_block(side->thread);
    if (object->owner && !object->owner->block->live &&
        (object->owner != starter || (far && far->owner && far->owner != starter))) {
        absent_report_copy(side);
        return;
    }
    bool was_freed = !object_size(object);
    if (was_freed || !is_watched(side) || (!waiter && !object_is_global(object)))
        return;
    if (waiter)
        side->thread = waiter;
    else
        side->access = race_place_never_awaited(side->access);
    side->value = object->bytes + (side->address - object->base);
    side->is_judged = true;
    race_check(side);
}

static void finish(CheckedCopy *checked, const Thread *waiter) {
    for (Part *part = checked->parts; part < checked->parts + checked->count; part++) {
        settle(&part->read, &part->write, waiter);
        settle(&part->write, &part->read, waiter);
    }
    LIST_REMOVE(checked, link);
    free(checked);
}

void copies_awaited(const CopyWait *wait) {
    bool tells_others = wait->mbarrier || wait->has_arrivals;
    if (tells_others)
        order_begin_moment(wait->thread);
    for (AsyncCopy *copy = TAILQ_FIRST(&wait->copies); copy; copy = TAILQ_NEXT(copy, link)) {
        CheckedCopy *checked = copy->request.note;
        if (checked && wait->only_reads) {
            for (Part *part = checked->parts; part < checked->parts + checked->count; part++) {
                settle(&part->read, &part->write, wait->thread);
                part->write.attempt.value = NULL;
            }
        } else if (checked) {
            finish(checked, wait->thread);
        }
    }
    if (tells_others)
        order_end_moment(wait->thread, (uintptr_t)wait->mbarrier, wait->has_arrivals);
}

void copies_start_product(Thread *thread, uint32_t group, Attempt read) {
    CheckedCopy *checked = report_unless_allocated(calloc(1, sizeof *checked + sizeof(Part)));
    checked->count = 1;
    checked->group = group;
    judge_side(&read);
    LIST_INSERT_HEAD(&checked_block(thread)->copies, checked, link);
    stake(&checked->parts->read, &read, NULL);
}

void copies_await_products(Thread *threads, uint32_t count, uint32_t done) {
    order_begin_moment(threads);
    for (CheckedCopy *checked = LIST_FIRST(&checked_block(threads)->copies), *next; checked;
         checked = next) {
        next = LIST_NEXT(checked, link);
        const Thread *starter = checked->group ? checked->parts->read.attempt.thread : NULL;
        if (checked->group <= done && starter >= threads && starter < threads + count)
            finish(checked, threads);
    }
    order_share_moment(threads, count);
}

// Whatever the block has released is older than these records.
void copies_end_block(CheckedBlock *block) {
    for (CheckedCopy *checked = LIST_FIRST(&block->copies), *next; checked; checked = next) {
        next = LIST_NEXT(checked, link);
        finish(checked, NULL);
    }
}
