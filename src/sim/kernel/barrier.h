// Block and grid barriers.
#ifndef CUSIM_SIM_KERNEL_BARRIER_H
#define CUSIM_SIM_KERNEL_BARRIER_H

#include "sim/kernel/model.h"

// Threads that pass different values of `place` have diverged; null matches any.
int barrier_wait(Thread *self, const CusimSite *place, CusimBarrierOp op, int predicate);

// Called under thread_lock, once every live thread has arrived.
void barrier_release(Block *block);

// Likewise, if they are not all at the same place.
void barrier_report_divergence(const Block *block);

// Called under thread_lock, for a thread at the block's barrier while a warp has given it a count.
void barrier_join_numbered(Thread *self);

// These fail the launch: for a grid barrier, and if a numbered barrier's operands are invalid.
void barrier_fail_uncooperative(Thread *self);
void barrier_validate(Thread *self, uint32_t number, uint32_t threads);

// Called under thread_lock. Counts a thread in at a numbered barrier, and suspends it unless it
// only arrives. Nothing is released until barrier_retry_numbered.
void barrier_enter_numbered(Thread *self, CusimBarrierOp op, int predicate, uint32_t number,
                            uint32_t threads);

// Called under thread_lock, after that or after a thread has exited.
void barrier_retry_numbered(Block *block);

#endif
