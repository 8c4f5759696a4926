// The contract between a kernel's counting form and the profiler in the runtime.
//
// Each worker has *tallies* for a kernel, which lie one after another in the order of its code. A
// mark names its tally by that offset. A *spot* says what a tally means on one line of the source.
#ifndef CUSIM_ABI_COUNTING_ABI_H
#define CUSIM_ABI_COUNTING_ABI_H

#include "abi/gang_abi.h"
#include "abi/request.h"

// Of a basic block.
typedef struct Visits {
    uint64_t warps, lanes;
    uint64_t partings; // the times that its lanes left by different ways
} Visits;

// The sums of many Costs.
typedef struct Traffic {
    uint64_t requests, units, least_units, bytes, collisions;
} Traffic;

// The first of the requests that wasted most. A global address counts from the first active lane's
// line of 128 bytes, and a shared one from the block's first variable.
typedef struct Sample {
    Request request;
    uint32_t waste, warp;
    uint64_t launch, block;
} Sample;

// The lanes of most requests lie as they did in the last, and then the cost is known.
typedef struct Pattern {
    uint32_t lanes;
    bool is_shared, is_run;
    bool is_new;                       // it has been seen once, and has no bounds or costs yet
    int64_t step;                      // as for cusim_profile_gang_run, or _scatter's scale
    int64_t lowest, highest;           // counted from the first active lane, as are the next
    int32_t indices[CUSIM_GANG_LANES]; // unless it is a run
    Cost costs[SECTOR_BYTES];          // by the first active lane's place in its sector or word
} Pattern;

// Of an access.
typedef struct Requests {
    Traffic global, shared;
    Pattern latest;
    Sample worst;
} Requests;

typedef enum SpotKind {
    // These have Requests.
    SPOT_BULK_COPY, // it has no mark, and the runtime knows it by its site
    SPOT_ACCESS,    // the amount is its REQUEST_ flags
    // These have Visits, and the amount is for each.
    SPOT_INSTRUCTIONS,
    SPOT_BRANCH,
    SPOT_BARRIER,
    SPOT_WIDENING,   // of a float to a double
    SPOT_HALF_FLOPS, // from here on, for each lane
    SPOT_FLOAT_FLOPS,
    SPOT_DOUBLE_FLOPS,
    SPOT_TENSOR_FLOPS,
    SPOT_KIND_COUNT
} SpotKind;

// Of the array that an access indexes, if its type tells; otherwise zeros.
typedef struct Row {
    uint16_t length, element_bytes;
} Row;

typedef struct Spot {
    CusimSite site;
    uint32_t kind, tally, amount;
    Row row;
} Spot;

// CusimMadeForms.kernels points to these. It has one of the first two.
typedef struct CountingForm {
    CusimEntry entry;
    const CusimLoopsForm *loops;
    const Spot *spots; // those of bulk copies first
    uint32_t spot_count, tally_bytes;
    uint32_t depends_on_order; // of its blocks, even if it has no race
} CountingForm;

// The running worker's, thread-local. A gang adds to its Visits itself.
#define TALLIES_SYMBOL "cusim_profile_tallies"

// For gangs, which are whole warps. These are "Watched accesses" of gang_abi.h, with the tally's
// offset for a base and the REQUEST_ flags for a detail.
void cusim_profile_gang_run(CusimGangDesk *desk, uint32_t active, uint64_t offset, uint64_t address,
                            int64_t step, uint64_t detail);
void cusim_profile_gang_scatter(CusimGangDesk *desk, uint32_t active, uint64_t offset,
                                uint64_t base, int64_t scale, uint64_t detail);

// For threads. With no flags it is a visit, and the value is the way that the thread leaves by.
void cusim_profile_thread(uint32_t tally, uint32_t flags, uint64_t value);
// Before and after a call, with 1 and -1.
void cusim_profile_descend(int32_t levels);

#endif
