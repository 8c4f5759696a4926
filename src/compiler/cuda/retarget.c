// Makes the device module a module for the host, and takes back the promises that hold only on a
// GPU. Both targets lay out C types alike. Device functions keep NVPTX's way of passing structs,
// which is sound because only device code calls them.
#include "compiler/ir/ir.h"

#include <llvm-c/Comdat.h>

// __restrict__ would let a load stay in a register across a barrier. `convergent` guards what
// site records now guard, and would only hinder the optimiser.
static void drop_promises(Value function_or_call, unsigned argument_count) {
    ir_remove_attribute(function_or_call, LLVMAttributeFunctionIndex, "convergent");
    ir_remove_attribute(function_or_call, LLVMAttributeFunctionIndex, "mustprogress");
    for (unsigned index = 1; index <= argument_count; index++)
        ir_remove_attribute(function_or_call, index, "noalias");
}

// clang passes every struct `byval`, a copy of the temporary that the caller made. That would move
// an object behind its constructors' back, and hide the callee's changes from its destructor. A
// kernel's parameters are indeed copied, for each thread.
static void pass_structs_in_place(Value function_or_call, unsigned argument_count) {
    for (unsigned index = 1; index <= argument_count; index++)
        ir_remove_attribute(function_or_call, index, "byval");
}

static void remember_restricted(Value function) {
    LLVMAttributeRef mark =
        LLVMCreateStringAttribute(LLVMGetTypeContext(LLVMTypeOf(function)), RESTRICT_ATTRIBUTE,
                                  sizeof RESTRICT_ATTRIBUTE - 1, "", 0);
    for (unsigned index = 1; index <= LLVMCountParams(function); index++)
        if (ir_attribute(function, index, "noalias"))
            LLVMAddAttributeAtIndex(function, index, mark);
}

static void retarget_function(Value function, bool is_kernel) {
    if (is_kernel)
        remember_restricted(function);
    LLVMSetFunctionCallConv(function, LLVMCCallConv);
    ir_remove_string_attribute(function, "target-cpu");
    ir_remove_string_attribute(function, "target-features");
    if (!LLVMGetIntrinsicID(function))
        drop_promises(function, LLVMCountParams(function));
    if (!is_kernel)
        pass_structs_in_place(function, LLVMCountParams(function));
    FOR_EACH_INSTRUCTION(instruction, function) {
        if (LLVMIsACallInst(instruction)) {
            drop_promises(instruction, LLVMGetNumArgOperands(instruction));
            pass_structs_in_place(instruction, LLVMGetNumArgOperands(instruction));
        }
    }
}

static void set_linkage(Value definition, LLVMLinkage linkage) {
    LLVMSetLinkage(definition, linkage);
    LLVMSetComdat(definition, NULL);
}

// Without -rdc only the host can reach into this module, so all else may go if it is unused.
static void keep_only_what_is_reachable(Lowering *lowering) {
    Value used = LLVMGetNamedGlobal(lowering->device, "llvm.compiler.used");
    if (used)
        LLVMDeleteGlobal(used);
    if (!lowering->options.relocatable) {
        FOR_EACH_FUNCTION(function, lowering->device)
            if (!LLVMIsDeclaration(function))
                set_linkage(function, LLVMInternalLinkage);
        FOR_EACH_GLOBAL(global, lowering->device)
            if (!LLVMIsDeclaration(global) && !ir_name_starts(global, "llvm.") &&
                LLVMGetLinkage(global) != LLVMPrivateLinkage)
                set_linkage(global, LLVMInternalLinkage);
    }
    FOR_EACH_ITEM(HostSymbol *, symbol, lowering->host_symbols) {
        if (symbol->device && !LLVMIsDeclaration(symbol->device)) {
            symbol->linkage =
                symbol->is_kernel ? LLVMInternalLinkage : LLVMGetLinkage(symbol->device);
            set_linkage(symbol->device, LLVMExternalLinkage);
        }
    }
}

void retarget(Lowering *lowering) {
    LLVMSetTarget(lowering->device, LLVMGetTarget(lowering->host));
    LLVMSetModuleDataLayout(lowering->device, lowering->layout);
    FOR_EACH_FUNCTION(function, lowering->device)
        retarget_function(function, ir_is_known_to_host(lowering, function));
    // The host may write these, __constant__ ones too.
    FOR_EACH_GLOBAL(global, lowering->device)
        if (LLVMIsExternallyInitialized(global))
            LLVMSetGlobalConstant(global, false);
    keep_only_what_is_reachable(lowering);
}
