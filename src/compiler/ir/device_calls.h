// Dynamic parallelism, as both front ends lower it: the calls of abi/device_calls.def, and what
// device code knows a kernel by.
#ifndef CUSIM_COMPILER_IR_DEVICE_CALLS_H
#define CUSIM_COMPILER_IR_DEVICE_CALLS_H

#include "compiler/ir/lowering.h"

// Starts the name of a byte whose address stands for a kernel in device code. Unlike the address of
// a function, every form can name it.
#define KERNEL_HANDLE_PREFIX "cusim.kernel."

// Puts the handle in the place of each use of the kernel, none of which may be a call. `linkage` is
// that of a definition.
void kernel_replace_by_handle(Lowering *lowering, Value kernel, LLVMLinkage linkage);
// The null pointer if device code cannot name it.
Value kernel_handle(const Lowering *lowering, const HostSymbol *kernel);

typedef struct Argument {
    Value value; // or where its bytes are
    uint64_t size, alignment;
    bool is_in_memory;
} Argument;

// Lays them out in a new local variable, as a kernel's parameters and a struct's members are.
Value arguments_pack(Lowering *lowering, const Argument *arguments, size_t count, const char *name);

// Builds the call that a symbol such as cudaFree, __cudaCDP2Free or cudaMemsetAsync_ptsz stands
// for, and returns its result as a word. Null if no row has that name and such arguments.
Value device_call_build(Lowering *lowering, const char *symbol, const Argument *arguments,
                        size_t count);
bool device_call_exists(const char *symbol, const Argument *arguments, size_t count);
// For a function that only makes such a call. Having no line, it takes that of each caller.
void device_call_begin_body(Lowering *lowering, Value function);

#endif
