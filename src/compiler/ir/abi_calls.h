// What a call into the runtime means, from its row in abi/calls.def.
#ifndef CUSIM_COMPILER_IR_ABI_CALLS_H
#define CUSIM_COMPILER_IR_ABI_CALLS_H

#include "compiler/ir/lowering.h"

// What a call means to a gang.
typedef enum Role {
    ROLE_COMPUTES, // calling it once does for all lanes with the same arguments
    ROLE_SERVES,   // the runtime must know which thread calls
    ROLE_HINTS,    // it can be dropped
    ROLE_POSITION, // it is dropped at the outset, since a gang is in lockstep by itself
    ROLE_COPIES,   // as ROLE_SERVES, but a copy of the call does as well as the call
    ROLE_FETCHES,  // as ROLE_COPIES, but the runtime can serve a gang at once
    ROLE_LANE,
    ROLE_ACTIVE_MASK,
    ROLE_BARRIER,
    ROLE_PARTIAL_BARRIER, // no row has it: see is_partial_barrier
    ROLE_GRID_BARRIER,    // or the wait at a cluster's
    ROLE_WARP_OPERATION,
    ROLE_MATRIX,      // a tensor-core instruction
    ROLE_MATRIX_WORD, // what goes into one or comes out
    ROLE_ATOMIC,
    ROLE_VOLATILE,
    ROLE_FENCE,
    ROLE_SLEEP,
    ROLE_CLOCK,
    ROLE_WAIT_LOOP,
    ROLE_GUARD,
    ROLE_WATCH,
    ROLE_POLL,
    ROLE_STEP,
    ROLE_YIELD,
    ROLE_OBSTRUCTS, // it keeps the kernel off the loops engine
} Role;

enum {
    CALL_HAS_SITE = 1 << 0,      // its first argument is a CusimSite
    CALL_IS_CONSTANT = 1 << 1,   // within a thread, the same arguments give the same result
    CALL_IDLES = 1 << 2,         // it neither gives a result nor changes memory
    CALL_WAITS = 1 << 3,         // for other threads
    CALL_POLLS = 1 << 4,         // a loop may wait by repeating it; its arguments say for what
    CALL_CONVERGES = 1 << 5,     // the lanes of a warp reconverge at it
    CALL_ACCESSES = 1 << 6,      // it stands for an access to the program's memory
    CALL_ORDERS = 1 << 7,        // it orders threads, other than as a barrier of the whole block
    CALL_ORDERS_BY_HOW = 1 << 8, // it does so unless its CUSIM_ATOMIC is relaxed
    CALL_ORDERS_BY_OP = 1 << 9,  // it orders lanes if its CusimWarpOp is CUSIM_WARP_SYNC
};

// Operands, as cusim/abi.h has them.
enum { CALL_SITE };
enum { BARRIER_OP = 1, BARRIER_PREDICATE, BARRIER_NUMBER, BARRIER_THREADS };
enum { WARP_OP = 1, WARP_MEMBERS, WARP_VALUE, WARP_OFFSET, WARP_CONTROL };
enum { ATOMIC_HOW = 1, ATOMIC_ADDRESS, ATOMIC_OPERAND, ATOMIC_EXPECTED };
enum { MATRIX_ACTION = 1, MATRIX_OP, MATRIX_ROW };
enum { SLOT_NUMBER, SLOT_WORD, PUT_IS_LATE, TAKE_IS_LATE = 1 };
enum { FETCH_HOW = 1, FETCH_HANDLE, FETCH_FIRST_OPERAND };
enum { VOLATILE_ADDRESS = 1 };
enum { WAIT_LOOP_ITERATION = 1, WAIT_LOOP_LAPS };
enum { COPY_KIND = 1, COPY_TO, COPY_FROM, COPY_SIZE, COPY_READ_SIZE, COPY_MBARRIER };
enum { COPY_PENDING = 2 };
enum { PLANNED_HOW = 1 }; // of cusim_abi_copy_bulk and cusim_abi_copy_tensor

typedef struct AbiCall {
    const char *name; // without the prefix
    Role role;
    unsigned traits;
} AbiCall;

// The row of a function, or of what an instruction calls directly; null if that is not the ABI's.
// A name with the ABI's prefix and no row is an internal error.
const AbiCall *abi_call_of(Value function_or_call);
// Whether it has any of the traits.
bool abi_call_has(Value function_or_call, unsigned traits);
bool abi_call_plays(Value function_or_call, Role role);
// Whether it is a numbered barrier that may be other than number 0 for the whole block.
bool is_partial_barrier(Value call);

unsigned size_of_atomic(CusimAtomicType type);

#endif
