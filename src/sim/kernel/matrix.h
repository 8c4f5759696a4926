// Tensor-core instructions, as operations for which a whole warp meets. The last lane to come does
// the work of all. abi/matrix_abi.h has the model, and warpgroup.h the rest of wgmma.
#ifndef CUSIM_SIM_KERNEL_MATRIX_H
#define CUSIM_SIM_KERNEL_MATRIX_H

#include "abi/matrix_abi.h"
#include "sim/kernel/warpgroup.h"

// A waiting thread's `op` is the first of these plus its MatrixAction, or the second if it needs
// its whole warpgroup. Its `value` is the MatrixOp.
enum { WARP_OP_MATRIX = 64, WARP_OP_WARPGROUP = 128 };

enum { LONGEST_MATRIX_ROW = 128 };

struct WarpMatrices {
    _Alignas(64) MatrixSlot slots[SLOT_COUNT];
    char *rows[WARP_SIZE];
    void *note; // the checker's; it outlives the block
    WarpProducts products;
};

// One instruction, as it runs.
struct MatrixMeeting {
    Warp *warp;
    uint32_t lanes;
    const CusimSite *site;
    MatrixAction action;
    const MatrixOp *op;
    MatrixSlot *slots;
    char *const *rows;
};

WarpMatrices *matrix_state(const Warp *warp);
// Null until the warp has run an instruction in this block.
WarpProducts *matrix_products(const Warp *warp);

uint8_t matrix_warp_op(const Warp *warp, MatrixAction action, const MatrixOp *op);

// Fails the kernel if a GPU would fault on the thread's row.
void matrix_test_row(Thread *self, MatrixAction action, const MatrixOp *op, char *row);

// For a row that the simulator may touch. Returns once the instruction has run.
void matrix_meet(Thread *self, MatrixAction action, const MatrixOp *op, char *row);

// The rest are called under thread_lock.

// For a whole warp.
void matrix_run(const MatrixMeeting *meeting);

// As warp_try_to_complete, once all of the warp's live lanes have come.
uint32_t matrix_complete(const Thread *waiter);

// Whether the thread waits in such an instruction, and none of those that it needs is moving.
bool matrix_waits_in_vain(const Thread *thread);
Absentees matrix_absentees(const Thread *waiter);
void matrix_explain_wait(const CusimSite *site, const char *waiter, Absentees absent,
                         Finding *finding);

#endif
