// Races, to the byte. Each aligned word has a cell of the accesses to it that could still race.
//
// A record is dropped once a later access is ordered after it and conflicts with all that it
// would. A new one is left out when those already there are sure to race with whatever it would:
// two readers in one barrier interval, say, or one whose block has ended. So most cells need the
// two records that fit in them, and nothing is lost. The exception is a word that more than
// MAX_PEERS unordered threads touch alike, in a kernel with fences; there the oldest and the newest
// are kept.
#ifndef CUSIM_CHECK_RACE_RACE_H
#define CUSIM_CHECK_RACE_RACE_H

#include "check/race/order.h"

enum { MAX_PEERS = 32, MAX_MBARRIER_PEERS = 4 };

typedef struct Attempt {
    const Thread *thread;
    CusimAccess *access;
    Object *object;
    uintptr_t address;
    size_t size;
    Touch touch;
    bool observes;     // it goes on only once it has read what atomic or volatile writes left
    const char *value; // for a write: bytes that equal the object's if it changes nothing
    bool is_judged;    // already, so it is only to be recorded
} Attempt;

void race_check(const Attempt *attempt);

// Calls `visit` for each record of a range that is not settled, until it returns false.
void race_visit(const Object *object, uintptr_t address, size_t size,
                bool (*visit)(const Record *record, uintptr_t byte, void *context), void *context);

static inline Cell *cell_at(const Object *object, uintptr_t address) {
    return &object->cells[address / WORD_SIZE - object->base / WORD_SIZE];
}

#endif
