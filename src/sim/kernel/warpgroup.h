// wgmma, which four warps run together and which may complete at any time before its wait.
//
// Each warp computes its quarter as it issues the instruction, since only then does it have the
// registers. What is late is that the sums become *sound*: at the wait, and only if the operands in
// shared memory are still as they were. Until then whatever a kernel stores of them is junk; see
// compiler/threads/late_sums.c. The four warps meet at a wait, so that any of their threads can
// then tell another that the operands are free.
#ifndef CUSIM_SIM_KERNEL_WARPGROUP_H
#define CUSIM_SIM_KERNEL_WARPGROUP_H

#include "abi/matrix_abi.h"
#include "sim/kernel/model.h"
#include "sim/report/report.h"

typedef struct MatrixMeeting MatrixMeeting;

enum {
    WARPGROUP_WARPS = 4,
    MOST_OPERAND_ROWS = 512,
    MOST_OPERANDS_IN_FLIGHT = 64 // that are looked at again; the rest count as unchanged
};

typedef struct SharedOperand {
    const Fragment *fragment;
    uint64_t descriptor;
    unsigned first_band; // of this warp
} SharedOperand;

typedef struct OperandInFlight {
    SharedOperand operand;
    uint32_t group;
    uint64_t digest;
} OperandInFlight;

typedef struct WarpProducts {
    uint32_t issued;                 // instructions
    uint32_t committed, done, sound; // groups
    uint32_t operand_count;
    OperandInFlight operands[MOST_OPERANDS_IN_FLIGHT];
} WarpProducts;

// Its first warp.
static inline Warp *warpgroup_of(Warp *warp) {
    return warp - (warp - warp->lanes->block->warps) % WARPGROUP_WARPS;
}

uint32_t warpgroup_number(const Warp *warp, WgmmaGroup which);

// `slot` is that of its descriptor.
SharedOperand warpgroup_operand(const MatrixMeeting *meeting, unsigned slot);
// The shared address of each row of 16 bytes, by slots. Returns how many there are.
size_t warpgroup_find_rows(SharedOperand operand, uint32_t *addresses);

// The rest are called under thread_lock.

void warpgroup_start(WarpProducts *products);
void warpgroup_issue(const MatrixMeeting *meeting);

// For a wait that leaves `pending` groups. If all have come, it lets all four warps go.
bool warpgroup_try_to_complete(const Thread *waiter, uint32_t pending);
unsigned warpgroup_count_absent(const Thread *waiter);

#endif
