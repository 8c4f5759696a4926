// Tensor-core instructions under the checker. Their lanes wait for each other, so those that touch
// memory order the warp as __syncwarp does, both before and after.
#ifndef CUSIM_CHECK_MATRICES_H
#define CUSIM_CHECK_MATRICES_H

#include "sim/kernel/matrix.h"

// The listener's functions.
void matrices_begin(const MatrixMeeting *meeting);
void matrices_end(const MatrixMeeting *meeting);
void matrices_await(Warp *warpgroup);

#endif
