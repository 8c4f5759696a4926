// Warp operations that name their lanes with a mask. Lanes meet when they are at the same kind of
// operation with the same mask, wherever in the source each of them is, as since sm_70. Only those
// of matrix.h need them at the same place.
#ifndef CUSIM_SIM_KERNEL_WARP_H
#define CUSIM_SIM_KERNEL_WARP_H

#include "sim/kernel/model.h"
#include "sim/report/report.h"

// The lane whose value a shuffle gives to `lane`.
uint32_t warp_source_lane(CusimWarpOp op, uint32_t lane, uint32_t offset, uint32_t control);

// For a lane that is not in its own mask. Returns the mask to go on with.
uint32_t warp_report_missing_caller(const Thread *self, uint32_t mask);

// The rest are called under thread_lock.

// These two return the lanes whose operation is now complete, each with its result in `value`.
// `self` is already in the state THREAD_AT_WARP_OP.
uint32_t warp_join(Thread *self, CusimWarpOp op, uint32_t mask, uint64_t value,
                   uint32_t source_lane);
uint32_t warp_try_to_complete(const Thread *waiter);

// Their operation is complete.
void warp_release(Warp *warp, uint32_t lanes);

// Completes the operations that were waiting only for a lane that has now exited.
void warp_retry_operations(Warp *warp);

// Starts the finding for a lane whose operation can never complete.
void warp_explain_wait(const Thread *waiter, Finding *finding);
// Those that it names, which are not waiting with it.
uint32_t warp_absent_lanes(const Thread *waiter);

#endif
