#include "check/race/places.h"

#include "base/hash.h"
#include "sim/kernel/call_chain.h"
#include "sim/report/symbolize.h"

#include <stdlib.h>

enum {
    // It is shared by all places past the limit, which then go unnamed as the earlier side of a
    // race.
    LAST_NUMBER = UINT16_MAX,
    // Past either of these, as recursion may come, an access has one place for all further callers.
    MOST_CHAINS = 64,
    LAST_FOR_CHAINS = LAST_NUMBER / 2,
    SLOTS = 2 * (LAST_NUMBER + 1),
};

typedef struct Place {
    const CusimAccess *access;
    uint32_t callers, chains; // the latter is counted in the place that has no callers
    Backtrace *trace;
} Place;

static Place places[LAST_NUMBER + 1];
static uint16_t slots[SLOTS], count;

static uint16_t *slot_of(const CusimAccess *access, uint32_t callers) {
    size_t at = hash_word((uintptr_t)access, callers) % SLOTS;
    while (slots[at] &&
           (places[slots[at]].access != access || places[slots[at]].callers != callers))
        at = (at + 1) % SLOTS;
    return &slots[at];
}

static uint16_t find_or_add(const CusimAccess *access, uint32_t callers, bool is_traced) {
    uint16_t *slot = slot_of(access, callers);
    if (*slot || count + 1 == LAST_NUMBER)
        return *slot ?: LAST_NUMBER;
    places[ *slot = ++count] = (Place){.access = access, .callers = callers};
    if (is_traced) {
        places[count].trace = report_unless_allocated(malloc(sizeof(Backtrace)));
        *places[count].trace = backtrace_capture();
    }
    return count;
}

void place_renumber(CusimAccess *access) {
    // A copy is recorded when a wait sees it end, and so under another stack.
    bool is_traced = !(access->flags & CUSIM_ACCESS_ASYNC);
    access->callers = place_callers();
    uint32_t callers = is_traced ? access->callers : 0;
    access->number = *slot_of(access, callers);
    if (access->number)
        return;
    access->number = find_or_add(access, 0, is_traced && !callers);
    if (callers && count < LAST_FOR_CHAINS && places[access->number].chains < MOST_CHAINS) {
        places[access->number].chains++;
        access->number = find_or_add(access, callers, true);
    }
}

uint16_t place_count(void) {
    return count;
}

const CusimSite *race_site_of(const Record *record) {
    const CusimAccess *access = places[record_place(*record)].access;
    return access ? &access->site : NULL;
}

uint32_t race_flags_of(const Record *record) {
    const CusimAccess *access = places[record_place(*record)].access;
    return access ? access->flags : 0;
}

const CusimSite *place_in_program(uint16_t number) {
    const Place *place = &places[number];
    const CusimSite *own = place->access ? &place->access->site : NULL;
    return place->trace && own->file && symbolize_is_system_header(own->file)
               ? backtrace_site(place->trace) ?: own
               : own;
}

void place_add_callers(Finding *finding, const Record *record) {
    const Backtrace *trace = places[record_place(*record)].trace;
    if (trace)
        call_chain_add_other(finding, trace->frames, trace->count);
}

CusimAccess *race_place_never_awaited(CusimAccess *access) {
    static CusimAccess *twins[LAST_NUMBER + 1];
    place_renumber(access);
    CusimAccess **twin = &twins[access->number];
    if (!*twin) {
        *twin = report_unless_allocated(malloc(sizeof **twin));
        **twin = (CusimAccess){access->site, .flags = access->flags | CUSIM_ACCESS_NEVER_AWAITED};
    }
    return *twin;
}
