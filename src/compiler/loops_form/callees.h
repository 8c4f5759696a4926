// What each call that is left in a flattened kernel means to a gang.
#ifndef CUSIM_COMPILER_LOOPS_FORM_CALLEES_H
#define CUSIM_COMPILER_LOOPS_FORM_CALLEES_H

#include "compiler/loops_form/candidate.h"

typedef enum Role {
    ROLE_COMPUTES, // calling it once does for all lanes with the same arguments
    ROLE_SERVES,   // the runtime must know which thread calls
    ROLE_HINTS,    // it can be dropped
    ROLE_LANE,
    ROLE_ACTIVE_MASK,
    ROLE_BARRIER,
    ROLE_WARP_OPERATION,
    ROLE_ATOMIC,
    ROLE_VOLATILE,
    ROLE_FENCE,
    ROLE_SLEEP,
    ROLE_CLOCK,
    ROLE_WAIT_LOOP,
    ROLE_POLL,
    ROLE_YIELD,
    ROLE_OBSTRUCTS,
} Role;

Role callee_role(Value call);

// For ROLE_OBSTRUCTS.
const char *callee_obstacle(Value call);

// Operands, as cusim/abi.h has them.
enum { CALL_SITE };
enum { BARRIER_OP = 1, BARRIER_PREDICATE, BARRIER_NUMBER, BARRIER_THREADS };
enum { WARP_OP = 1, WARP_MEMBERS, WARP_VALUE, WARP_OFFSET, WARP_CONTROL };
enum { ATOMIC_HOW = 1, ATOMIC_ADDRESS, ATOMIC_OPERAND, ATOMIC_EXPECTED };
enum { VOLATILE_ADDRESS = 1 };

static inline uint64_t constant_operand(Value call, unsigned index) {
    return LLVMConstIntGetZExtValue(LLVMGetOperand(call, index));
}

static inline CusimWarpOp warp_op_of(Value call) {
    return (CusimWarpOp)constant_operand(call, WARP_OP);
}

// Whether lanes that pass the same offset read the same lane.
bool shuffle_may_broadcast(Value call);

#endif
