// Links in the intrinsics that the device code calls, and optimises it, unless it is to be
// debugged. The intrinsics come only now because their arithmetic already means what it says.
#include "compiler/ir/diagnostics.h"
#include "compiler/ir/ir.h"

#include <llvm-c/Linker.h>

static bool is_users(Value function) {
    return ir_name_starts(function, CUSIM_PLAIN_PREFIX) ||
           ir_name_starts(function, CUSIM_CHECKED_PREFIX);
}

static void link_called_intrinsics(Lowering *lowering) {
    // With this linkage only those that are called come along.
    FOR_EACH_FUNCTION(function, lowering->intrinsics)
        if (!LLVMIsDeclaration(function) && LLVMGetLinkage(function) == LLVMExternalLinkage)
            LLVMSetLinkage(function, LLVMLinkOnceODRLinkage);
    if (LLVMLinkModules2(lowering->device, lowering->intrinsics))
        diagnose_bug("cannot link the intrinsics");
    lowering->intrinsics = NULL;
    FOR_EACH_FUNCTION(function, lowering->device)
        if (!LLVMIsDeclaration(function) && !is_users(function))
            LLVMSetLinkage(function, LLVMInternalLinkage);
}

static void set_attributes(const Lowering *lowering, Value function) {
    enum { UNWIND_ANYWHERE = 2 };
    // A baseline CPU's code runs everywhere, and the same for all lets any be inlined in any.
    ir_remove_string_attribute(function, "target-cpu");
    ir_remove_string_attribute(function, "target-features");
    ir_remove_string_attribute(function, "tune-cpu");
    // LLVM would fold or rewrite calls to the C library, to results a last bit away.
    ir_add_string_attribute(lowering, function, "no-builtins", "");
    // For faults: a large frame must not leap the stack's guard, and a report unwinds, to the line
    // that called memcpy or an atomic even if that was the last thing it did.
    ir_add_string_attribute(lowering, function, "disable-tail-calls", "true");
    ir_add_string_attribute(lowering, function, "probe-stack", "inline-asm");
    ir_add_attribute(lowering, function, "uwtable", UNWIND_ANYWHERE);

    if (!lowering->options.debug) {
        ir_remove_string_attribute(function, "frame-pointer");
        if (inlining_is_postponed(function) && ir_name_starts(function, CUSIM_PLAIN_PREFIX) &&
            !ir_has_attribute(function, "noinline"))
            ir_add_attribute(lowering, function, "alwaysinline", 0);
    } else if (is_users(function)) {
        ir_remove_attribute(function, LLVMAttributeFunctionIndex, "alwaysinline");
        ir_remove_attribute(function, LLVMAttributeFunctionIndex, "optsize");
        ir_remove_attribute(function, LLVMAttributeFunctionIndex, "minsize");
        ir_add_attribute(lowering, function, "noinline", 0);
        ir_add_attribute(lowering, function, "optnone", 0);
    }
}

// A struct that the kernel only reads need not be copied for every thread.
static void share_in_call(Value call) {
    Value kernel = ir_callee(call);
    if (!kernel || !ir_name_starts(kernel, CUSIM_PLAIN_PREFIX) ||
        LLVMGetNextUse(LLVMGetFirstUse(kernel)))
        return;
    for (unsigned index = 1; index <= LLVMCountParams(kernel); index++) {
        if (ir_attribute(kernel, index, "readonly")) {
            ir_remove_attribute(kernel, index, "byval");
            ir_remove_attribute(call, index, "byval");
        }
    }
}

void link_intrinsics(Lowering *lowering) {
    link_called_intrinsics(lowering);
    FOR_EACH_FUNCTION(function, lowering->device)
        if (!LLVMIsDeclaration(function))
            set_attributes(lowering, function);
}

void optimize(Lowering *lowering) {
    // nvcc has optimised it already. What is left is to put registers into registers.
    if (lowering->options.quick) {
        ir_run_passes(lowering, lowering->device,
                      "function(sroa,early-cse),cgscc(inline),globaldce,"
                      "function(sroa,early-cse,simplifycfg)");
        return;
    }
    if (lowering->options.debug) {
        ir_run_passes(lowering, lowering->device, "always-inline,globaldce");
        return;
    }
    LLVMContextSetDiscardValueNames(lowering->context, true); // making them unique is slow
    // Left to itself, LLVM would expand all that must be inlined before it simplified any of it.
    // SROA takes time as the square of a function's variables, and mem2reg does not.
    ir_run_passes(lowering, lowering->device,
                  "function(mem2reg),"
                  "cgscc(inline<only-mandatory>,function(sroa,early-cse)),globaldce,default<O2>");
}

// Runs after guard_accesses, which knows a parameter by its being a copy.
void share_read_only_parameters(Lowering *lowering) {
    FOR_EACH_FUNCTION(function, lowering->device)
        if (ir_name_starts(function, ENTRY_NAME))
            FOR_EACH_INSTRUCTION(instruction, function)
                share_in_call(instruction);
}
