#include "check/race/signals.h"

enum { BLOCKS = 1 << 12, PLACES = 4 }; // that are remembered

typedef struct Signal {
    const CusimSite *site;
    uintptr_t address; // its latest
    uint32_t block, time;
} Signal;

static Signal signals[BLOCKS][2][PLACES];

void signals_note(const Thread *thread, const CusimAccess *access, uintptr_t address, bool sets) {
    const CheckedBlock *block = checked_block(thread);
    Signal *own = signals[block->id % BLOCKS][sets], *slot = own;
    while (slot < own + PLACES - 1 && slot->block == block->id && slot->site != &access->site)
        slot++;
    *slot = (Signal){&access->site, address, block->id, block->time};
}

Link signals_find_link(const CheckedBlock *block, const Record *record, uintptr_t byte) {
    uint32_t other = record_block(*record);
    const Signal *sets = signals[other % BLOCKS][true], *reads = signals[block->id % BLOCKS][false];
    for (const Signal *set = sets; other != block->id && set < sets + PLACES; set++) {
        if (set->block != other || set->time < record_time(*record) ||
            set->address / WORD_SIZE == byte / WORD_SIZE)
            continue;
        for (const Signal *read = reads; read < reads + PLACES; read++)
            if (read->block == block->id && read->address == set->address)
                return (Link){set->site, read->site};
    }
    return (Link){0};
}
