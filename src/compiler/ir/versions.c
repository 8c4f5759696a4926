#include "compiler/ir/versions.h"

#include "compiler/ir/ir.h"

#include <llvm/Config/llvm-config.h>
#include <stdlib.h>
#include <string.h>

// Up to LLVM 20: rows of {function, name, value} in the module's metadata.
static unsigned annotated_bound(LLVMModuleRef device, Value kernel, const char *wanted) {
    static const char table[] = "nvvm.annotations";
    unsigned count = LLVMGetNamedMetadataNumOperands(device, table), bound = 0;
    Value *rows = allocate(count, sizeof(Value));
    LLVMGetNamedMetadataOperands(device, table, rows);
    for (unsigned i = 0; i < count; i++) {
        if (LLVMGetNumOperands(rows[i]) != 3 || LLVMGetOperand(rows[i], 0) != kernel)
            continue;
        unsigned length;
        const char *name = LLVMGetMDString(LLVMGetOperand(rows[i], 1), &length);
        if (length == strlen(wanted) && memcmp(name, wanted, length) == 0)
            bound = (unsigned)constant_operand(rows[i], 2);
    }
    free(rows);
    return bound;
}

static unsigned launch_bound(LLVMModuleRef device, Value kernel, const char *key,
                             const char *annotation) {
    LLVMAttributeRef attribute = LLVMGetStringAttributeAtIndex(kernel, LLVMAttributeFunctionIndex,
                                                               key, (unsigned)strlen(key));
    if (!attribute)
        return annotated_bound(device, kernel, annotation);
    unsigned length;
    return (unsigned)strtoul(LLVMGetStringAttributeValue(attribute, &length), NULL, 10);
}

unsigned version_max_threads(LLVMModuleRef device, Value kernel) {
    return launch_bound(device, kernel, "nvvm.maxntid", "maxntidx");
}

unsigned version_max_cluster_blocks(LLVMModuleRef device, Value kernel) {
    return launch_bound(device, kernel, "nvvm.maxclusterrank", "maxclusterrank");
}

// Each release marks definitions in its own way, but all give this to declarations too.
bool version_is_kernel(Value function) {
    static const char key[] = "uniform-work-group-size";
    return LLVMGetStringAttributeAtIndex(function, LLVMAttributeFunctionIndex, key, sizeof key - 1);
}

bool version_is_block_barrier(Value call) {
    return ir_calls(call, "llvm.nvvm.barrier0") ||
           ir_calls(call, "llvm.nvvm.barrier.cta.sync.aligned.all");
}

bool version_masked_access_takes_alignment(void) {
    return LLVM_VERSION_MAJOR < 22;
}
