// Which launches led to a child launch, for reports. A chain of tail launches can be of any length,
// so only the nearest are kept, and the one that the host made.
#ifndef CUSIM_SIM_KERNEL_LINEAGE_H
#define CUSIM_SIM_KERNEL_LINEAGE_H

#include "sim/kernel/model.h"
#include "sim/report/report.h"

enum { NEAREST_ANCESTORS = 2, LINEAGE_MOST_NOTES = NEAREST_ANCESTORS + 3 };

typedef struct Launcher {
    const CusimSite *site;
    CusimDim3 block, thread;
} Launcher;

typedef struct Ancestor {
    Launcher launcher;
    char description[256];
} Ancestor;

typedef struct Ancestry {
    uint64_t count;
    Ancestor nearest[NEAREST_ANCESTORS], first;
    const void *caller; // these two are the first one's, as in its Launch
    const CusimSite *python_line;
} Ancestry;

struct Lineage {
    Launcher launcher;
    Ancestry ancestry;
};

// That of the launch's children.
void lineage_extend(const Launch *launch, Ancestry *ancestry);

// A note for the launch, which must be a child, and for its ancestors.
void lineage_add_notes(const Launch *launch, Finding *finding);

#endif
