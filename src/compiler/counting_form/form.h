// The counting form, which is made only at run time, for `cusim profile`.
#ifndef CUSIM_COMPILER_COUNTING_FORM_FORM_H
#define CUSIM_COMPILER_COUNTING_FORM_FORM_H

#include "compiler/ir/lowering.h"

// Returns the kernel's CountingForm, which add_counts fills in. It is for threads if `loops` is a
// null pointer.
Value counting_form_promise(Lowering *lowering, Value entry, const List *shared_sites, Value loops);

#endif
