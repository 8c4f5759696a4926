// Moves matrices between rows of bytes and a warp's slots. The checker moves taints the same way.
#ifndef CUSIM_SIM_MATRIX_FRAGMENTS_H
#define CUSIM_SIM_MATRIX_FRAGMENTS_H

#include "abi/matrix_abi.h"

void fragment_load(const Fragment *fragment, MatrixSlot *slots, char *const *rows);
void fragment_store(const Fragment *fragment, MatrixSlot *slots, char *const *rows);

// A tile of one word, whose rows are at these offsets from `base`.
void tile_load(MatrixSlot slot, const char *base, const uint32_t offsets[TILE_LINES],
               bool lies_across);

// Of 16-bit elements.
void tile_transpose(MatrixSlot slot);

#endif
