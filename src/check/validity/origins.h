// Where undefined values came from. A taint has room for few numbers, and they go round; so an
// object in global memory, whose taints outlast that, numbers its own copies of their origins.
#ifndef CUSIM_CHECK_VALIDITY_ORIGINS_H
#define CUSIM_CHECK_VALIDITY_ORIGINS_H

#include "check/state/describe.h"
#include "check/state/state.h"

enum { FIRST_ORIGIN = CUSIM_TAINT_UNWRITTEN + 1, ORIGIN_END = CUSIM_TAINT_MARK };

// One time that a place produced an undefined value.
typedef struct TaintOrigin {
    CusimSite site;
    bool is_shuffle, has_subject;
    bool is_refusal; // the value is the zero that a bad load was given
    uint32_t source_lane;
    Subject subject;
    CusimDim3 block_index, thread_index;
    // Once the value has been in global memory. Then all its texts outlast their module.
    const char *kernel, *launch;
    CusimSite launched, stored;
    const void *caller; // better than `launched`, but slow to look up
} TaintOrigin;

// Gives the number that stands for this place from now on. `guess` is the likeliest.
uint32_t origins_add(const Thread *thread, const CusimSite *site, uint32_t guess);
TaintOrigin *origins_at(uint32_t number);

// Null if the taint names none.
const TaintOrigin *origins_find(const Thread *thread, uint64_t taint);

// These turn a taint into an object's numbers, and back.
uint64_t origins_keep(const Thread *thread, const CusimSite *store, Object *object, uint64_t taint);
uint64_t origins_restore(const Thread *thread, const Object *object, uint64_t taint);

// For a byte of that object's taints: its origin, or null; and what it is in another object.
const TaintOrigin *origins_kept(const Object *object, uint8_t taint);
uint8_t origins_carry(Object *target, const Object *source, uint8_t taint);

Kind origin_kind(const TaintOrigin *origin);
// Whether a race or a bad load explains it, so that there is nothing to report.
bool origin_is_excused(const TaintOrigin *origin);
// The finding's first remark.
void origin_describe(const TaintOrigin *origin, Finding *finding);
// For one that has been in global memory. The finding belongs to the launch that made the load.
void origin_report_kept(const TaintOrigin *origin, const CusimSite *use, const char *deed);

#endif
