#include "check/screen/turns.h"

#include "base/hash.h"
#include "check/screen/trial.h"
#include "intrinsics/atomic.h"
#include "sim/kernel/progress.h"

#include <stdlib.h>
#include <string.h>

// A cell that atomics have reached; or else, by its hash, an atomic that may have changed nothing.
typedef struct Entry {
    uint64_t key;
    uint32_t block;                 // it is unused unless this is the current one
    uint32_t class;                 // that all of the cell's atomics are in, or 0
    uint64_t latest, latest_change; // in the seed's order
} Entry;

#define HASH_MARK ((uint64_t)1 << 63)

struct Turns {
    uint64_t moment;
    uint32_t meetings[MAX_BLOCK_THREADS / WARP_SIZE]; // since the last barrier
    uint16_t polls[MAX_BLOCK_THREADS];
    Entry *entries;
    size_t count, capacity;
};

static void make_room(Turns *turns, size_t capacity) {
    turns->entries = report_unless_allocated(calloc(capacity, sizeof(Entry)));
    turns->capacity = capacity;
}

Turns *turns_create(void) {
    Turns *turns = report_unless_allocated(calloc(1, sizeof *turns));
    make_room(turns, MAX_BLOCK_THREADS);
    return turns;
}

void turns_free(Turns *turns) {
    if (turns)
        free(turns->entries);
    free(turns);
}

static uint32_t block_of(const Turns *turns) {
    return (uint32_t)(turns->moment >> CUSIM_GANG_BLOCK_SHIFT);
}

static Entry *place_of(const Turns *turns, uint64_t key) {
    for (size_t at = hash_word(0, key);; at++) {
        Entry *entry = &turns->entries[at & (turns->capacity - 1)];
        if (entry->block != block_of(turns) || entry->key == key)
            return entry;
    }
}

static void grow(Turns *turns) {
    Entry *old = turns->entries, *end = old + turns->capacity;
    make_room(turns, 2 * turns->capacity);
    for (const Entry *entry = old; entry < end; entry++)
        if (entry->block == block_of(turns))
            *place_of(turns, entry->key) = *entry;
    free(old);
}

// A new one has a `latest` of 0.
static Entry *entry_for(Turns *turns, uint64_t key) {
    if (turns->count > turns->capacity / 4)
        grow(turns);
    Entry *entry = place_of(turns, key);
    if (entry->block != block_of(turns)) {
        *entry = (Entry){key, .block = block_of(turns)};
        turns->count++;
    }
    return entry;
}

static void catch_up(Turns *turns, uint64_t moment) {
    if (turns->moment == moment)
        return;
    if ((turns->moment ^ moment) >> CUSIM_GANG_BLOCK_SHIFT) {
        memset(turns->polls, 0, sizeof turns->polls);
        turns->count = 0;
    }
    memset(turns->meetings, 0, sizeof turns->meetings);
    turns->moment = moment;
}

enum { MEETING_BITS = 22 };

void turns_note_meeting(Turns *turns, CusimGangDesk *desk, uint32_t members, uint32_t rank) {
    catch_up(turns, desk->moment);
    if (members != UINT32_MAX || ++turns->meetings[rank / WARP_SIZE] >> MEETING_BITS)
        cusim_abi_gang_give_up(desk);
}

// A thread gives way when it has used up its slice, or repeats an atomic to no effect.
static bool may_give_way(Turns *turns, const TrialAtomic *atomic, bool surely_changes) {
    if (++turns->polls[atomic->rank] >= SLICE_POLLS)
        return true;
    if (surely_changes)
        return false;
    uint64_t hash = hash_word(hash_word(atomic->rank, (uintptr_t)atomic->site), atomic->operand);
    hash = hash_word(hash_word(hash, atomic->cell), atomic->old);
    return entry_for(turns, hash | HASH_MARK)->latest++;
}

static bool is_out_of_turn(Entry *cell, uint64_t turn, uint32_t class, bool changes) {
    cell->class = !cell->latest || cell->class == class ? class : 0;
    bool is_late = !cell->class && turn < (changes ? cell->latest : cell->latest_change);
    cell->latest = turn > cell->latest ? turn : cell->latest;
    if (changes && turn > cell->latest_change)
        cell->latest_change = turn;
    return is_late;
}

void turns_note_atomic(CusimGangDesk *desk, const TrialAtomic *made) {
    Turns *turns = ((Worker *)desk->note)->turns;
    catch_up(turns, desk->moment);
    TrialAtomic atomic = *made;
    bool is_used = ((const CusimAccess *)atomic.site)->flags & CUSIM_ACCESS_USED;
    uint32_t class = is_used ? 0 : screen_commuting_class(atomic.how);
    // In another order, one that commutes may find another value.
    atomic.old = class ? 0 : atomic.old;
    bool adds = (class & 0xff) == CUSIM_ATOMIC_ADD;
    if (may_give_way(turns, &atomic, atomic.changes && (!class || adds)))
        cusim_abi_gang_give_up(desk);

    uint64_t turn =
        (uint64_t)(uint32_t)desk->moment << MEETING_BITS | turns->meetings[atomic.rank / WARP_SIZE];
    turn = turn * MAX_BLOCK_THREADS + atomic.rank + 1;
    // Smaller cells count as their word.
    uintptr_t end = atomic.cell + atomic_type_size((CusimAtomicType)(atomic.how >> 8 & 0xff));
    for (uintptr_t word = atomic.cell / WORD_SIZE; word * WORD_SIZE < end; word++)
        if (is_out_of_turn(entry_for(turns, word), turn, class, atomic.changes || class))
            cusim_abi_gang_give_up(desk);
}
