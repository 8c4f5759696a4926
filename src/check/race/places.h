// A record knows its access by the number of a *place*: a CusimAccess, as reached through one chain
// of calls. A place keeps the stack of the first thread to come there, which names those calls.
#ifndef CUSIM_CHECK_RACE_PLACES_H
#define CUSIM_CHECK_RACE_PLACES_H

#include "check/state/object.h"

static inline uint32_t place_callers(void) {
    return (uint32_t)cusim_check_passed[CUSIM_PASSED_CALLERS];
}

// Whether the access has the number for the calls that led to it this time.
static inline bool place_is_current(const CusimAccess *access) {
    return access->number && access->callers == place_callers();
}

void place_renumber(CusimAccess *access);
uint16_t place_count(void); // they are numbered from 1, as they are first reached

const CusimSite *race_site_of(const Record *record);
uint32_t race_flags_of(const Record *record); // those of its CusimAccess

// Its line or, if that is in a library's header, the program's line that led there. May be null.
const CusimSite *place_in_program(uint16_t number);

// Notes for the calls that led to the record's access.
void place_add_callers(Finding *finding, const Record *record);

// The twin of a copy's access that has CUSIM_ACCESS_NEVER_AWAITED.
CusimAccess *race_place_never_awaited(CusimAccess *access);

#endif
