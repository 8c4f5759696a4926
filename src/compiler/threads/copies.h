// The CusimCopies of abi.h, through which each device finds its own copy of a variable.
#ifndef CUSIM_COMPILER_THREADS_COPIES_H
#define CUSIM_COMPILER_THREADS_COPIES_H

#include "compiler/ir/lowering.h"

#define FIND_COPY "cusim_abi_variable"

// Gives a record to each variable that needs one. The record takes over the variable's symbol and
// description. Those that code must now reach through FIND_COPY are mapped to their records.
void copies_define(Lowering *lowering, Map *records);

bool variable_is_managed(const Lowering *lowering, Value variable);

// The record of an original, or null.
Value copies_of(const Lowering *lowering, Value original);
bool copies_is_record(Value global);

// A field of the running thread's DeviceView.
Value device_view_read(Lowering *lowering, size_t offset);

// Replaces a call of FIND_COPY by what it does. Until then it is one pure call, which the optimiser
// can merge and hoist.
void copies_expand_call(Lowering *lowering, Value call);

#endif
