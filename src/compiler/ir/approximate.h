// The approximate instructions in single precision, as ptxas expands them, for CUDA and PTX alike.
#ifndef CUSIM_COMPILER_IR_APPROXIMATE_H
#define CUSIM_COMPILER_IR_APPROXIMATE_H

#include "compiler/ir/lowering.h"

// ptxas folds a constant operand with the true function, which the unit's result may differ from.
// So this calls the row, unless it can do the same.
Value approximate_call(Lowering *lowering, const char *row, Value operand);

// div.approx and div.full are a product, which a sum may absorb. Replaces the dividend and the
// divisor by its factors. If it `flushes`, that is left to the caller.
void approximate_quotient(Lowering *lowering, Division division, bool flushes, Value *operands);

// The float that `value` is sure to be, through casts and variables that are written once, or null.
Value approximate_constant(const Lowering *lowering, Value value);

#endif
