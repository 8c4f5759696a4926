// What a call may come to, through all that it calls directly.
#ifndef CUSIM_COMPILER_IR_REACH_H
#define CUSIM_COMPILER_IR_REACH_H

#include "compiler/ir/lowering.h"

typedef struct Reach {
    bool needs_others; // it may wait for other threads or keep in step with them, or end its own
    bool leaves_file;  // for a function that another file defines, or may replace
    bool calls_pointers;
} Reach;

// Of calling any of these functions.
Reach reach_of(const List *functions);

// Whether a call through a pointer to one of the module's functions may need other threads.
bool pointers_may_need_others(LLVMModuleRef module);

#endif
