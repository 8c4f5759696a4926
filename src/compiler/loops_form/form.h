// The loops form of a kernel: code for a gang of threads in lockstep; see abi/gang_abi.h.
#ifndef CUSIM_COMPILER_LOOPS_FORM_FORM_H
#define CUSIM_COMPILER_LOOPS_FORM_FORM_H

#include "compiler/ir/lowering.h"

// Returns the kernel's CusimLoopsForm, which add_loops_form fills in, or a null pointer.
Value loops_form_promise(Lowering *lowering, Value entry, const List *shared_sites,
                         uint64_t parameter_bytes);

Value kernel_called_by(Value entry);

// Tells the optimiser what it may do with calls of a declaration, and drops those for positions.
void prepare_runtime_call(const Lowering *copy, Value function);

// Whether another -rdc file may define a function that it calls directly.
bool kernel_calls_other_file(const Lowering *lowering, Value entry);

// How long it takes to compile for that form, in units of one addition's quarter of a millisecond.
size_t widening_effort(Value instruction);

#endif
