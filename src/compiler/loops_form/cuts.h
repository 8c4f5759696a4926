// Where a widened kernel is cut into regions, and what a gang must keep from one to the next.
//
// A *cut* is a place where a gang stops so that the block's others can catch up: a barrier, a
// yield, or a join after which much code would otherwise be repeated in several regions. A *region*
// is all that can be reached from one cut, or from the kernel's start, without passing another.
#ifndef CUSIM_COMPILER_LOOPS_FORM_CUTS_H
#define CUSIM_COMPILER_LOOPS_FORM_CUTS_H

#include "compiler/loops_form/candidate.h"

typedef struct Cut {
    BasicBlock start; // of its region; it has one edge in, or none
    Value stop;       // the call that it replaces, if any
    bool is_barrier;
    List kept; // the values that are in use there
} Cut;

// A value that is in use at some cut. Values that a phi joins share a slot where they can.
typedef struct Slot {
    struct Slot *shared_with;
    uint64_t cuts, offset;
    uint64_t all_cuts; // of those that share it
    bool is_placed;
} Slot;

typedef struct Cuts {
    Cut all[CUSIM_GANG_CUTS];
    unsigned count;
    uint64_t barriers; // a bit for each cut
    Map slots;
    Map invariants; // what is the same for every gang, and can be computed at any time
    uint64_t saved_bytes;
} Cuts;

// A kernel that is left to run on fibers gets only its start.
void cuts_find(Candidate *candidate, Cuts *cuts);
void cuts_free(Cuts *cuts);

// Null unless the value is in use at that cut.
const Slot *cuts_slot(const Cuts *cuts, Value value, unsigned cut);

#endif
