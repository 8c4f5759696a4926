// All that differs between the supported releases of LLVM. It is told from the IR, not from macros.
#ifndef CUSIM_COMPILER_IR_VERSIONS_H
#define CUSIM_COMPILER_IR_VERSIONS_H

#include "compiler/ir/lowering.h"

// The first and third arguments of its __launch_bounds__, or 0.
unsigned version_max_threads(LLVMModuleRef device, Value kernel);
unsigned version_max_cluster_blocks(LLVMModuleRef device, Value kernel);

// Whether this is what clang makes of __syncthreads().
bool version_is_block_barrier(Value call);

// Whether llvm.masked.load and store have an operand for it.
bool version_masked_access_takes_alignment(void);

bool version_is_kernel(Value function);

#endif
