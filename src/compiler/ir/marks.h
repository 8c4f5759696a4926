// What the source says and the IR would lose, kept on instructions for the checked form. No other
// pass heeds it, and to lose a mark only loses a check.
#ifndef CUSIM_COMPILER_IR_MARKS_H
#define CUSIM_COMPILER_IR_MARKS_H

#include "abi/check_abi.h"
#include "compiler/ir/lowering.h"

typedef enum Mark {
    MARK_NONE,
    // On a load, a store or an atomic, for the address; on a copy, for the source.
    MARK_GLOBAL = CUSIM_BASE_GLOBAL >> CUSIM_BASE_SPACE_SHIFT,
    MARK_SHARED = CUSIM_BASE_SHARED >> CUSIM_BASE_SPACE_SHIFT,
    MARK_CACHED = CUSIM_BASE_CACHED >> CUSIM_BASE_SPACE_SHIFT,
    // On a getelementptr that subscripts an array, or makes it decay.
    MARK_ROW,
    MARK_MEMBER,
    MARK_FIRST_MEMBER,
    // On int arithmetic; the second once its result is known to go into an index.
    MARK_SIGNED,
    MARK_INDEX,
    // On the stores that put a device function's __restrict__ parameters into their variables.
    MARK_FIRST_RESTRICT,
    MARK_RESTRICT,
} Mark;

// An attribute of a kernel's parameter.
#define RESTRICT_ATTRIBUTE "cusim-restrict"

void mark_set(const Lowering *lowering, Value instruction, Mark mark);
Mark mark_of(const Lowering *lowering, Value value);

#endif
