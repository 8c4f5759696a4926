// Where static shared variables lie in a block's shared memory. The compiler and the runtime both
// add a kernel's variables in the order of CusimKernel.shared, so they agree on every offset.
#ifndef CUSIM_ABI_SHARED_LAYOUT_H
#define CUSIM_ABI_SHARED_LAYOUT_H

#include "abi/limits.h"
#include "base/pages.h"

// Starts as zero, but for `has_gaps`.
typedef struct SharedLayout {
    // For a checked run, in which a pointer just outside one variable must not be inside the next.
    bool has_gaps;
    size_t gpu_bytes, bytes; // so far, as a GPU counts them, and as they lie here
} SharedLayout;

typedef struct SharedPlace {
    size_t gpu_offset, offset;
} SharedPlace;

static inline SharedPlace shared_layout_add(SharedLayout *layout, size_t size, size_t alignment) {
    enum { GAP = 64, MOST_GAP_BYTES = MAX_STATIC_SHARED / 2, TENSOR_ALIGNMENT = 128 };
    size_t gap = layout->has_gaps && layout->bytes - layout->gpu_bytes < MOST_GAP_BYTES ? GAP : 0;
    // ptxas may order and align an array so that a wider type can read it. Only the checker
    // objects.
    size_t lenient = alignment;
    while (!layout->has_gaps && lenient < WIDEST_ACCESS && 2 * lenient <= size)
        lenient *= 2;
    SharedPlace place = {round_up(layout->gpu_bytes, alignment),
                         round_up(layout->bytes + gap, lenient)};
    // A swizzle depends on the address, and programs count on the one that they happen to get.
    if (layout->has_gaps && alignment >= TENSOR_ALIGNMENT)
        place.offset += (place.gpu_offset - place.offset) % SWIZZLE_PERIOD;
    layout->gpu_bytes = place.gpu_offset + size;
    layout->bytes = place.offset + size;
    return place;
}

#endif
