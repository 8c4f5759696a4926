// Makes a plain run show a missing wgmma.wait_group. The sums are in their registers at once, but
// whatever a kernel stores of them is junk unless their group is sound by then.
//
// Each value that is computed from sums gets the number of the latest group that went into it.
// Stores are judged and not arithmetic, because the optimiser may move that across a wait. What
// passes through local memory is lost sight of, and so stays right.
#ifndef CUSIM_COMPILER_THREADS_LATE_SUMS_H
#define CUSIM_COMPILER_THREADS_LATE_SUMS_H

#include "compiler/ir/lowering.h"

// For an optimised kernel. `desk` is as for guard_function.
void spoil_late_sums_in(Lowering *lowering, Value kernel, Value desk);

#endif
