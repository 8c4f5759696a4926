// What one instruction of a warp costs a GPU's memory, by the rules that docs/profile.md gives.
#ifndef CUSIM_ABI_REQUEST_H
#define CUSIM_ABI_REQUEST_H

#include "abi/limits.h"

#include <stdbool.h>
#include <stdint.h>

enum { SECTOR_BYTES = 32, BANK_BYTES = 4, BANK_COUNT = 32, LINE_BYTES = BANK_BYTES * BANK_COUNT };

enum {
    REQUEST_SIZE = 0xff, // for each lane: a power of two, up to a sector
    REQUEST_STORES = 1 << 8,
    REQUEST_ATOMIC = 1 << 9,
    REQUEST_COPIES = 1 << 10, // it is one side of cp.async; a lane that reads nothing has 0
    REQUEST_SHARED = 1 << 11, // only the runtime sets this
    REQUEST_ROWS_SHIFT = 12,  // unless this field is 0, so many lanes give rows of a matrix
};

typedef struct Request {
    uint32_t flags, lanes;
    int64_t addresses[WARP_SIZE];
} Request;

typedef struct Cost {
    uint8_t units;       // sectors, or wavefronts
    uint8_t least_units; // that would do, if the lanes lay otherwise
    uint8_t places;      // different addresses
} Cost;

static inline unsigned request_size(uint32_t flags) {
    return flags & REQUEST_SIZE;
}

// It must have a lane.
Cost request_cost(const Request *request);

// How many neighbouring lanes shared memory serves together.
unsigned request_group(const Request *request);

#endif
