// Copies and fills of up to three dimensions, and the rules for when the host waits for them.
#ifndef CUSIM_CUDART_TRANSFER_H
#define CUSIM_CUDART_TRANSFER_H

#include "cudart/api.h"

enum { MAX_PITCH = 0x7fffffff };

// Where the rows of a box lie.
typedef struct Layout {
    char *start;
    size_t row_pitch, slice_pitch;
} Layout;

// How the program asked: the stream, and whether the function's name ends in Async.
typedef struct Ordering {
    cudaStream_t stream;
    bool async;
    bool serial; // with the work of every stream
} Ordering;

cudaError_t transfer_copy(Layout to, Layout from, struct cudaExtent extent,
                          enum cudaMemcpyKind kind, Ordering ordering);
// The pattern is parallel_fill's.
cudaError_t transfer_fill(Layout to, uint32_t pattern, struct cudaExtent extent, Ordering ordering);
cudaError_t transfer_fill_elements(struct cudaMemsetParamsV2 fill, Ordering ordering);

// For a kernel to queue. A fill has no source, and nothing is checked.
Command *transfer_make(Layout to, Layout from, uint32_t pattern, struct cudaExtent extent);
bool layout_is_within_allocation(Layout layout, struct cudaExtent extent);

// The layout of the box at `position` in pitched memory, if its rows and slices fit there.
cudaError_t layout_from_pitched(struct cudaPitchedPtr memory, struct cudaPos position,
                                struct cudaExtent extent, Layout *layout);

#endif
