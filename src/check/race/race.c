#include "check/race/race.h"

#include "check/race/race_quick.h"
#include "check/race/race_report.h"

// One word's share of an attempt.
typedef struct Visit {
    const Attempt *attempt;
    const CheckedBlock *block;
    uintptr_t word; // its address
    uint32_t rank, bytes;
    // Of the earlier accesses like this one, to all its bytes, that are unordered with it.
    uint32_t peers, echoes;
    uint32_t first_block, first_rank;
    Record *last_peer;
    bool redundant, repeats; // the latter: it stores what is there already
    Record covered;          // what is to become the cell's covered record, if anything
} Visit;

static bool is_plain(Touch touch) {
    return touch == TOUCH_READ || touch == TOUCH_WRITE;
}

static bool is_volatile(Touch touch) {
    return touch == TOUCH_VOLATILE_READ || touch == TOUCH_VOLATILE_TEST ||
           touch == TOUCH_VOLATILE_WRITE;
}

static bool is_block_scoped(Touch touch) {
    return touch == TOUCH_BLOCK_ATOMIC_READ || touch == TOUCH_BLOCK_ATOMIC_WRITE;
}

static bool is_wide_atomic(Touch touch) {
    return touch == TOUCH_ATOMIC_READ || touch == TOUCH_ATOMIC_WRITE ||
           touch == TOUCH_OBSERVED_WRITE;
}

static bool is_store(Touch touch) {
    return touch == TOUCH_WRITE || touch == TOUCH_VOLATILE_WRITE || touch == TOUCH_ECHO;
}

static bool changes(const Attempt *attempt, uintptr_t word, uint32_t bytes) {
    for (uint32_t rest = bytes; rest; rest &= rest - 1) {
        uintptr_t address = word + (uint32_t)__builtin_ctz(rest);
        if (attempt->value[address - attempt->address] !=
            attempt->object->bytes[address - attempt->object->base])
            return true;
    }
    return false;
}

// Whether an access, whose place has these flags, leaves out another block.
static bool is_out_of_scope(const Visit *visit, Touch touch, uint32_t flags, const Record *record) {
    return is_block_scoped(touch) && !(flags & CUSIM_ACCESS_CLUSTER &&
                                       state_shares_cluster(visit->block, record_block(*record)));
}

// Between two accesses that are volatile or atomic, one of them a write, in no order at all.
static Conflict judge_strong(const Visit *visit, const Record *record, uint32_t rank,
                             uint32_t bytes) {
    Touch earlier = record_touch(*record), later = visit->attempt->touch;
    bool same_block = record_block(*record) == visit->block->id;
    if (!same_block && (is_out_of_scope(visit, earlier, race_flags_of(record), record) ||
                        is_out_of_scope(visit, later, visit->attempt->access->flags, record)))
        return CONFLICT_SCOPE;
    if (is_volatile(earlier) && is_volatile(later)) {
        if (same_block && (rank ^ visit->rank) < WARP_SIZE)
            return CONFLICT_LOCKSTEP;
        return earlier == TOUCH_VOLATILE_TEST || later == TOUCH_VOLATILE_TEST ? CONFLICT_NONE
                                                                              : CONFLICT_RACE;
    }
    bool overwrites_atomic = later == TOUCH_VOLATILE_WRITE &&
                             (earlier == TOUCH_ATOMIC_WRITE || earlier == TOUCH_BLOCK_ATOMIC_WRITE);
    return overwrites_atomic && changes(visit->attempt, visit->word, bytes) ? CONFLICT_RACE
                                                                            : CONFLICT_NONE;
}

// For an earlier access that is not ordered before this one, where one of them writes. Returns
// whether the record is of no more use.
static bool judge(Visit *visit, Record *record, uint32_t rank, uint32_t bytes, Order order) {
    const Attempt *attempt = visit->attempt;
    Touch earlier = record_touch(*record), later = attempt->touch;
    if (earlier == TOUCH_ECHO && !touch_writes(later))
        return false;
    bool both_store = is_store(earlier) && is_store(later);
    if (both_store && !changes(visit->attempt, visit->word, bytes)) {
        // A reader need follow only one of them, but another value must follow both.
        enum { MAX_ECHOES = 2 };
        visit->repeats = true;
        if (earlier != TOUCH_ECHO && (earlier != TOUCH_WRITE || record_bytes(*record) != bytes))
            return true;
        record_set_touch(record, TOUCH_ECHO);
        return ++visit->echoes > MAX_ECHOES;
    }
    Conflict conflict = order == ORDER_UNFENCED ? CONFLICT_UNFENCED : CONFLICT_RACE;

    if (!is_plain(earlier) && earlier != TOUCH_ECHO && !is_plain(later) &&
        !(both_store && order == ORDER_UNFENCED))
        conflict =
            order == ORDER_UNFENCED ? CONFLICT_NONE : judge_strong(visit, record, rank, bytes);
    if (conflict != CONFLICT_NONE)
        race_report(attempt, conflict, record, rank, visit->word + (uint32_t)__builtin_ctz(bytes));
    return later == TOUCH_WRITE || (later == TOUCH_VOLATILE_WRITE && earlier == later);
}

// Whatever is unordered with the new access is unordered with one of its peers if a peer's block
// is sealed, or if two peers are such that nothing but a barrier could follow both.
static void count_peer(Visit *visit, Record *record, uint32_t rank) {
    const CheckedLaunch *launch = visit->block->launch;
    uint32_t number = record_block(*record) - launch->first_id;
    visit->last_peer = record;
    visit->peers++;
    if (number >= launch->block_count)
        return;
    if (launch->sealed[number]) {
        visit->redundant = true;
    } else if (!visit->first_block) {
        visit->first_block = record_block(*record);
        visit->first_rank = rank;
    } else if (!launch->may_fence) {
        visit->redundant |=
            record_block(*record) != visit->first_block ||
            (record_block(*record) == visit->block->id &&
             (rank ^ visit->first_rank) >= (launch->may_sync_warps ? WARP_SIZE : 1));
    }
}

static bool subsumes(Touch later, Touch earlier) {
    return later == TOUCH_WRITE || later == earlier ||
           (later == TOUCH_READ && !touch_writes(earlier));
}

static bool is_on_mbarrier(const Attempt *attempt) {
    return attempt->object->is_private && (attempt->access->flags & CUSIM_ACCESS_CLUSTER);
}

static inline void compare(Visit *visit, Record *record, uint32_t rank, uint32_t bytes) {
    const Attempt *attempt = visit->attempt;
    Touch earlier = record_touch(*record), later = attempt->touch;
    // Neither can race with the other, or stand for it.
    bool is_beside_the_point = earlier != later && is_wide_atomic(earlier) &&
                               is_wide_atomic(later) && record_block(*record) == visit->block->id;
    // Only a few of an mbarrier's users are kept, so it is not worth finding which follow others.
    bool is_peer = earlier == later && rank != visit->rank && is_on_mbarrier(attempt);
    Order order = is_beside_the_point ? ORDER_BEFORE
                  : is_peer           ? ORDER_NONE
                            : order_of(visit->block, visit->rank, record_block(*record), rank,
                                       record_time(*record));
    bool spent = order == ORDER_BEFORE ? subsumes(later, earlier)
                                       : (touch_writes(earlier) || touch_writes(later)) &&
                                             judge(visit, record, rank, bytes, order);
    // Having read it, this access follows it; PTX calls that observation order.
    if (attempt->observes && earlier > TOUCH_WRITE && earlier != TOUCH_ECHO) {
        spent |= touch_writes(later);
        if (!is_block_scoped(earlier))
            record_set_touch(record, TOUCH_OBSERVED_WRITE);
    }
    if (later == TOUCH_WRITE && order == ORDER_BEFORE) {
        Record part = *record;
        record_set_bytes(&part, bytes);
        record_set_threads(&part, rank, 0);
        if (is_covered(part, changes(attempt, visit->word, bytes)))
            visit->covered = record_as_covered(part);
    }
    if (spent)
        record_set_bytes(record, record_bytes(*record) & ~bytes);
    else if (earlier == later && bytes == visit->bytes && order != ORDER_BEFORE)
        count_peer(visit, record, rank);
}

static bool is_stale(const Visit *visit, const Record *record) {
    if (visit->attempt->object->is_private)
        return record_block(*record) != visit->block->id ||
               (record_time(*record) < visit->block->barrier_time &&
                !visit->block->keeps_shared_records);
    return record_block(*record) < settled_block_limit;
}

// Lets one record stand for the accesses that a thread, or neighbouring threads, make to the parts
// of a word.
static bool absorb(Record *record, Record fresh) {
    uint32_t bytes = record_bytes(*record), more = record_bytes(fresh);
    uint32_t spread = record_spread(*record);
    if (!bytes || record_block(*record) != record_block(fresh) ||
        record_time(*record) != record_time(fresh) ||
        record_place(*record) != record_place(fresh) ||
        record_touch(*record) != record_touch(fresh))
        return false;
    if (!record_is_by(*record, record_rank(fresh))) {
        uint32_t width = (uint32_t)__builtin_popcount(more);
        uint32_t at = (uint32_t)__builtin_ctz(more), other = (uint32_t)__builtin_ctz(bytes);
        if (width > 2 || at % width ||
            (spread ? spread != width : other % width || bytes != more >> at << other))
            return false;
        uint32_t first = (record_rank(fresh) - at / width) % MAX_BLOCK_THREADS;
        if ((first + other / width) % MAX_BLOCK_THREADS != record_rank_at(*record, other))
            return false;
        record_set_threads(record, first, width);
    }
    record_set_bytes(record, bytes | more);
    return true;
}

static void add_record(Visit *visit, Cell *cell, Records records) {
    const Attempt *attempt = visit->attempt;
    Record fresh = record_make(visit->block->id, visit->block->time, visit->bytes,
                               attempt->access->number, visit->rank, attempt->touch);
    if (visit->peers >= (is_on_mbarrier(attempt) ? MAX_MBARRIER_PEERS : MAX_PEERS))
        record_set_bytes(visit->last_peer, record_bytes(*visit->last_peer) & ~visit->bytes);
    Record *slot = NULL;
    for (uint32_t i = records.count; i-- > 0;) {
        // After one repeated store more are likely, and they need what is covered.
        if (record_spread(records.items[i]) == SPREAD_COVERED)
            slot = slot || visit->repeats ? slot : &records.items[i];
        else if (!record_bytes(records.items[i]))
            slot = &records.items[i];
        else if (visit->bytes != WHOLE_WORD && absorb(&records.items[i], fresh))
            return;
    }
    if (!slot) {
        slot = cell_grow(cell);
        attempt->object->has_lists = true;
    }
    *slot = fresh;
}

static void compare_with_covered(const Visit *visit, Record record) {
    uint32_t bytes = record_touch(record), rank = record_rank(record);
    if (!is_store(visit->attempt->touch) || (bytes & ~visit->bytes) || is_stale(visit, &record) ||
        changes(visit->attempt, visit->word, bytes) ||
        order_of(visit->block, visit->rank, record_block(record), rank, record_time(record)) !=
            ORDER_NONE)
        return;
    record_set_touch(&record, TOUCH_COVERED);
    race_report(visit->attempt, CONFLICT_RACE, &record, rank,
                visit->word + (uint32_t)__builtin_ctz(bytes));
}

// In a record that is unused, or else covered itself. The cell's first must be able to mark a list.
static void keep_covered(Cell *cell, Record covered) {
    Records records = cell_records(cell);
    Record *slot = NULL;
    for (uint32_t i = records.items == cell->records; i < records.count; i++)
        if (!record_bytes(records.items[i]) && (!slot || record_spread(*slot) == SPREAD_COVERED))
            slot = &records.items[i];
    if (slot)
        *slot = covered;
}

static void check_word(Visit *visit, Cell *cell) {
    Records records = cell_records(cell);
    for (Record *record = records.items; record < records.items + records.count; record++) {
        uint32_t spread = record_spread(*record);
        if (spread == SPREAD_COVERED) {
            compare_with_covered(visit, *record);
            visit->repeats |= records.items != cell->records && is_store(visit->attempt->touch) &&
                              !changes(visit->attempt, visit->word, visit->bytes);
            continue;
        }
        if (record_bytes(*record) && is_stale(visit, record))
            record_set_bytes(record, 0);
        uint32_t overlap = record_bytes(*record) & visit->bytes;
        if (overlap && !spread)
            compare(visit, record, record_rank(*record), overlap);
        for (uint32_t byte = 0; spread && byte < WORD_SIZE; byte += spread) {
            uint32_t share = overlap & ((1u << spread) - 1) << byte;
            if (share)
                compare(visit, record, record_rank_at(*record, byte), share);
        }
    }
    if (!visit->redundant)
        add_record(visit, cell, records);
    if (visit->covered.who)
        keep_covered(cell, visit->covered);
    else if (records.items != cell->records && visit->peers < 2 && !visit->repeats)
        cell_shrink(cell);
}

static uint32_t bytes_within(uintptr_t word, uintptr_t start, uintptr_t end) {
    uint32_t bytes = end - word < WORD_SIZE ? (1u << (end - word)) - 1 : WHOLE_WORD;
    return start > word ? bytes >> (start - word) << (start - word) : bytes;
}

// The first accesses to the parts of a word, as when threads go through an array of bytes.
static bool add_untouched_part(Cell *cell, const CheckedBlock *block, uint32_t rank,
                               const Attempt *attempt, uint32_t bytes) {
    bool shared = attempt->object->is_private;
    Record *first = &cell->records[0];
    if (record_touch(*first) == TOUCH_LIST ||
        standing_of(cell->records[1], block, rank, shared) != STANDING_GONE)
        return false;
    Record now =
        record_make(block->id, block->time, bytes, attempt->access->number, rank, attempt->touch);
    if (standing_of(*first, block, rank, shared) == STANDING_GONE) {
        *first = now;
        return true;
    }
    return !(record_bytes(*first) & bytes) && absorb(first, now);
}

static bool check_quickly(Cell *cell, const Attempt *attempt, uintptr_t word, uint32_t bytes) {
    const CheckedBlock *block = checked_block(attempt->thread);
    uint32_t rank = rank_of(attempt->thread), place = attempt->access->number;
    bool shared = attempt->object->is_private;
    if (bytes != WHOLE_WORD)
        return add_untouched_part(cell, block, rank, attempt, bytes);
    if (attempt->touch == TOUCH_WRITE)
        return race_quick_write(cell, block, rank, place, shared, changes(attempt, word, bytes));
    return (attempt->touch == TOUCH_READ ||
            (attempt->touch == TOUCH_ATOMIC_WRITE && !attempt->observes)) &&
           race_quick_join(cell, block, rank, place, attempt->touch, shared);
}

void race_check(const Attempt *attempt) {
    if (UNLIKELY(!place_is_current(attempt->access)))
        place_renumber(attempt->access);
    uintptr_t start = attempt->address, end = start + attempt->size;
    for (uintptr_t word = start - start % WORD_SIZE; word < end; word += WORD_SIZE) {
        uint32_t bytes = bytes_within(word, start, end);
        if (check_quickly(cell_at(attempt->object, word), attempt, word, bytes))
            continue;
        Visit visit = {.attempt = attempt,
                       .block = checked_block(attempt->thread),
                       .word = word,
                       .rank = rank_of(attempt->thread),
                       .bytes = bytes};
        check_word(&visit, cell_at(attempt->object, word));
    }
}

void race_visit(const Object *object, uintptr_t address, size_t size,
                bool (*visit)(const Record *record, uintptr_t byte, void *context), void *context) {
    for (uintptr_t word = address - address % WORD_SIZE; word < address + size; word += WORD_SIZE) {
        Records records = cell_records(cell_at(object, word));
        for (const Record *record = records.items; record < records.items + records.count;
             record++) {
            uint32_t overlap = record_bytes(*record) & bytes_within(word, address, address + size);
            if (overlap && record_block(*record) >= settled_block_limit &&
                !visit(record, word + (uint32_t)__builtin_ctz(overlap), context))
                return;
        }
    }
}
