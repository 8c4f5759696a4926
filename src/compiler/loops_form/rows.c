// Chooses how a block's threads make up gangs.
//
// Usually a gang lies within one row, so threadIdx.x is linear and the rest are uniform. But a
// kernel that knows its lanes needs whole warps, and these span rows unless the block's width is a
// multiple of 32. If such a kernel tells rows apart, it is given the thread's rank instead, and
// works out threadIdx from that. Its parts are then likely to be linear, and no more.
#include "compiler/loops_form/candidate.h"

// A row of a two-dimensional block is usually this long, or a multiple of it.
enum { ROW_WIDTH = 16 };

static Value block_size(Lowering *lowering, unsigned axis) {
    static const char name[] = "cusim_blockDim";
    Value size = LLVMGetNamedGlobal(lowering->device, name), step = ir_i64(lowering, axis);
    if (!size) {
        size = LLVMAddGlobal(lowering->device, LLVMArrayType2(lowering->i32, 3), name);
        LLVMSetThreadLocalMode(size, LLVMInitialExecTLSModel);
        LLVMSetGlobalConstant(size, true);
    }
    size = IR_CALL(lowering, "llvm.threadlocal.address.p0", lowering->pointer, size);
    return LLVMBuildLoad2(lowering->builder, lowering->i32,
                          LLVMBuildGEP2(lowering->builder, lowering->i32, size, &step, 1, ""), "");
}

static void derive_index_from_rank(const Candidate *candidate) {
    Lowering *lowering = candidate->lowering;
    LLVMBuilderRef builder = lowering->builder;
    Value function = candidate->function, rank = LLVMGetParam(function, PARAMETER_X);
    ir_build_in_prologue(lowering, function);
    Value width = block_size(lowering, 0), height = block_size(lowering, 1);
    Value x = LLVMBuildURem(builder, rank, width, "");
    LLVMReplaceAllUsesWith(rank, x);
    LLVMSetOperand(x, 0, rank);
    Value row = LLVMBuildUDiv(builder, rank, width, "");
    LLVMReplaceAllUsesWith(LLVMGetParam(function, PARAMETER_Y),
                           LLVMBuildURem(builder, row, height, ""));
    LLVMReplaceAllUsesWith(LLVMGetParam(function, PARAMETER_Z),
                           LLVMBuildUDiv(builder, row, height, ""));
}

void choose_gangs(Candidate *candidate) {
    bool tells_rows = LLVMGetFirstUse(LLVMGetParam(candidate->function, PARAMETER_Y)) ||
                      LLVMGetFirstUse(LLVMGetParam(candidate->function, PARAMETER_Z));
    bool knows_lanes = candidate->flags & CUSIM_LOOPS_KNOWS_LANES;
    candidate->width = tells_rows && !knows_lanes ? ROW_WIDTH : CUSIM_GANG_LANES;
    if (tells_rows && knows_lanes) {
        candidate->flags |= CUSIM_LOOPS_SPANS_ROWS;
        derive_index_from_rank(candidate);
    }
}
