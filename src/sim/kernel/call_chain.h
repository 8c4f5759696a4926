// The notes that lead from a finding's line out to its kernel.
#ifndef CUSIM_SIM_KERNEL_CALL_CHAIN_H
#define CUSIM_SIM_KERNEL_CALL_CHAIN_H

#include "sim/report/report.h"

// Both add a note "called from here" for each call, inlined ones too, and leave room for the
// launch's note. The second walks the caller's own stack, and adds nothing outside a kernel.
void call_chain_add(Finding *finding, void *const *return_addresses, int count);
void call_chain_add_own(Finding *finding);

// The same, in fewer notes, for the other access of a race.
void call_chain_add_other(Finding *finding, void *const *return_addresses, int count);

#endif
