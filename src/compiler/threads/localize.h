// The records of shared variables, which localize.c makes.
#ifndef CUSIM_COMPILER_THREADS_LOCALIZE_H
#define CUSIM_COMPILER_THREADS_LOCALIZE_H

#include "abi/shared_layout.h"
#include "compiler/ir/lowering.h"

bool is_built_in_variable(Value global);

// Adds the variable of a CusimSharedSite to the layout. False if only another file knows its size.
bool shared_site_place(SharedLayout *layout, Value site, SharedPlace *place);

#endif
