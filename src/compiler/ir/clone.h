// Copying some of a function's blocks into another function, which LLVM's C API cannot do.
#ifndef CUSIM_COMPILER_IR_CLONE_H
#define CUSIM_COMPILER_IR_CLONE_H

#include "compiler/ir/ir.h"

typedef struct Cloner {
    Lowering *lowering;
    Value function; // that gets the copies
    Map copies; // of blocks and instructions; an instruction that has one at the start is left out
    Map exits;  // for an edge to a block here, where its copy goes

    // Each may be null. The first may build what stands for an operand, or return null to use its
    // copy. The second may build what is to follow a copy.
    Value (*find)(struct Cloner *cloner, Value old);
    void (*define)(struct Cloner *cloner, Value old, Value copy);
} Cloner;

// The blocks that can be reached from `first` by no edge to an exit, each before those that it
// dominates.
List clone_order(const Cloner *cloner, BasicBlock first);

// Puts them where the builder is.
void clone_instructions(Cloner *cloner, BasicBlock block);

// A phi keeps only what comes from among `blocks`.
void clone_blocks(Cloner *cloner, const List *blocks);

// What stands for an old value, where the builder is.
Value clone_operand(Cloner *cloner, Value old);

// Moves what precedes `instruction` in its block to a new one, which takes over the edges into
// that block, branches to it, and is returned.
BasicBlock split_before(const Lowering *lowering, Value instruction);

// inline_call.c. Unlike LLVM's inliner it simplifies nothing, so every name and mark survives.
void inline_call(Lowering *lowering, Value call);

#endif
