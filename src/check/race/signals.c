#include "check/race/signals.h"

#include "check/race/places.h"

enum { BLOCKS = 1 << 12, PLACES = 4 }; // that are remembered

typedef struct Signal {
    uintptr_t lowest, highest; // of its addresses, since one line may go through many flags
    uint32_t block, time;
    uint16_t place, places; // the latter is how many had been reached by then
} Signal;

static Signal signals[BLOCKS][2][PLACES];

void signals_note(const Thread *thread, CusimAccess *access, uintptr_t address, bool sets) {
    const CheckedBlock *block = checked_block(thread);
    if (!place_is_current(access))
        place_renumber(access);
    Signal *own = signals[block->id % BLOCKS][sets], *slot = own;
    while (slot < own + PLACES - 1 && slot->block == block->id && slot->place != access->number)
        slot++;
    if (slot->block != block->id || slot->place != access->number)
        *slot = (Signal){address, address, block->id, .place = access->number};
    slot->lowest = address < slot->lowest ? address : slot->lowest;
    slot->highest = address > slot->highest ? address : slot->highest;
    slot->time = block->time;
    slot->places = place_count();
}

// The clock stands still between synchronisations, so a ticket that was taken before the access
// shows only by the access's place being newer.
static bool may_publish(const Signal *set, const Record *record, uintptr_t byte) {
    return set->block == record_block(*record) && set->time >= record_time(*record) &&
           set->places >= record_place(*record) && set->place != record_place(*record) &&
           set->lowest / WORD_SIZE != byte / WORD_SIZE &&
           set->highest / WORD_SIZE != byte / WORD_SIZE;
}

// The last first, which is the one that releases a lock.
Link signals_find_link(const CheckedBlock *block, const Record *record, uintptr_t byte) {
    uint32_t other = record_block(*record);
    const Signal *reads = signals[block->id % BLOCKS][false];
    for (int i = PLACES - 1; other != block->id && i >= 0; i--) {
        const Signal *set = &signals[other % BLOCKS][true][i];
        for (const Signal *read = reads; read < reads + PLACES; read++)
            if (may_publish(set, record, byte) && read->block == block->id &&
                read->lowest <= set->highest && set->lowest <= read->highest)
                return (Link){place_in_program(set->place), place_in_program(read->place),
                              block->fence_time > read->time};
    }
    return (Link){0};
}
