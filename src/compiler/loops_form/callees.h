// What each call that is left in a flattened kernel means to a gang.
#ifndef CUSIM_COMPILER_LOOPS_FORM_CALLEES_H
#define CUSIM_COMPILER_LOOPS_FORM_CALLEES_H

#include "compiler/ir/abi_calls.h"
#include "compiler/loops_form/candidate.h"

Role callee_role(Value call);

// Whether it is a call of the program's own code, which lane_calls.c has each lane make.
bool is_lane_call(Value instruction);

// Whether the lanes of a warp must reach it together.
bool call_converges(Value call);

// For ROLE_OBSTRUCTS.
const char *callee_obstacle(Value call);

static inline CusimWarpOp warp_op_of(Value call) {
    return (CusimWarpOp)constant_operand(call, WARP_OP);
}

// Whether lanes that pass the same offset read the same lane.
bool shuffle_may_broadcast(Value call);

#endif
