// Which bytes were read and written through each of some pointers. It has a bit for each byte, but
// only in the chunks that a place has touched in part.
#ifndef CUSIM_CHECK_PROMISES_FOOTPRINTS_H
#define CUSIM_CHECK_PROMISES_FOOTPRINTS_H

#include "abi/check_abi.h"

#include <stdbool.h>
#include <stddef.h>

typedef struct Use {
    uint8_t pointer; // its number
    bool is_restricted, writes;
    const CusimSite *site; // null in one that stands for many
} Use;

enum { FOOTPRINT_SLOTS = 64 };

// It starts zeroed.
typedef struct Footprints {
    void *chunks;
    struct Chunk *recent[FOOTPRINT_SLOTS];
} Footprints;

// Returns an earlier use of one of these bytes that this one must not share them with, or null.
const Use *footprints_add(Footprints *footprints, Use use, uintptr_t address, size_t size);
void footprints_clear(Footprints *footprints);

#endif
