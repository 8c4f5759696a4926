// Launches and calls of the runtime API in device code. tools/build/dialect/launches.h says how
// clang is brought to compile them.
#include "compiler/ir/device_calls.h"
#include "compiler/ir/diagnostics.h"
#include "compiler/ir/ir.h"
#include "compiler/ir/versions.h"

#include <llvm-c/DebugInfo.h>
#include <stdlib.h>
#include <string.h>

// Those of a call, or a function's own, with room for two more.
static Argument *arguments_of(const Lowering *lowering, Value owner, unsigned count) {
    Argument *arguments = allocate(count + 2, sizeof *arguments);
    for (unsigned i = 0; i < count; i++) {
        Value value = LLVMIsAFunction(owner) ? LLVMGetParam(owner, i) : LLVMGetOperand(owner, i);
        LLVMAttributeRef by_value = ir_attribute(owner, i + 1, "byval");
        Type type = by_value ? LLVMGetTypeAttributeValue(by_value) : LLVMTypeOf(value);
        arguments[i] = (Argument){value, ir_size_of(lowering, type),
                                  by_value ? ir_argument_alignment(owner, i)
                                           : LLVMABIAlignmentOfType(lowering->layout, type),
                                  by_value};
    }
    return arguments;
}

// clang makes `push(configuration) ? void() : kernel(arguments)`.
static Value find_kernel_call(Value push) {
    Value choice = LLVMGetBasicBlockTerminator(LLVMGetInstructionParent(push));
    if (!LLVMIsABranchInst(choice) || !LLVMIsConditional(choice))
        return NULL;
    Value end = LLVMBasicBlockAsValue(LLVMGetSuccessor(choice, 0));
    if (!ir_name_starts(end, "kcall.end"))
        return NULL;
    FOR_EACH_USE(use, end)
        if (LLVMGetUser(use) != choice)
            return LLVMIsACallInst(LLVMGetPreviousInstruction(LLVMGetUser(use)));
    return NULL;
}

static void lower_launch(Lowering *lowering, Value push, const char *symbol) {
    Value call = LLVMIsACallInst(push) ? find_kernel_call(push) : NULL;
    if (!call) {
        diagnose_error(lowering, push, "device code may configure a launch only with <<<...>>>");
        return;
    }
    ir_build_before(lowering, call);
    unsigned count = LLVMGetNumArgOperands(call);
    Argument *parameters = arguments_of(lowering, call, count);
    Value packed = arguments_pack(lowering, parameters, count, "arguments");
    count = LLVMGetNumArgOperands(push);
    Argument *arguments = arguments_of(lowering, push, count);
    arguments[count++] =
        (Argument){LLVMGetCalledValue(call), sizeof(void *), sizeof(void *), false};
    arguments[count++] = (Argument){packed, sizeof(void *), sizeof(void *), false};
    device_call_build(lowering, symbol, arguments, count);
    ir_replace(call, NULL);
    ir_replace(push, NULL);
    free(arguments);
    free(parameters);
}

static void lower_pushes(Lowering *lowering, const char *name, const char *symbol) {
    Value function = LLVMGetNamedFunction(lowering->device, name);
    if (function)
        FOR_EACH_USE(use, function)
            lower_launch(lowering, LLVMGetUser(use), symbol);
}

static void define_if_of_runtime(Lowering *lowering, Value function) {
    unsigned count = LLVMCountParams(function);
    Argument *arguments = arguments_of(lowering, function, count);
    if (device_call_exists(ir_name(function), arguments, count)) {
        device_call_begin_body(lowering, function);
        Value result = device_call_build(lowering, ir_name(function), arguments, count);
        LLVMBuildRet(
            lowering->builder,
            ir_from_word(lowering, result, LLVMGetReturnType(LLVMGlobalGetValueType(function))));
    }
    free(arguments);
}

// One that only kernels launch has no stub, so a byte stands for that.
static void show_to_host(Lowering *lowering, Value kernel) {
    HostSymbol *symbol = list_add_new(&lowering->host_symbols, sizeof *symbol);
    *symbol = (HostSymbol){
        .device_name = format_text("%s", ir_name(kernel)),
        .host = ir_add_global(lowering->host, LLVMConstNull(lowering->i8), "cusim.stub",
                              LLVMPrivateLinkage),
        .device = kernel,
        .is_kernel = true,
        .max_threads = version_max_threads(lowering->device, kernel),
    };
}

static void give_handle(Lowering *lowering, Value kernel) {
    if (!LLVMIsDeclaration(kernel) && !ir_is_known_to_host(lowering, kernel)) {
        if (!LLVMGetFirstUse(kernel))
            return;
        show_to_host(lowering, kernel);
    }
    LLVMLinkage linkage = LLVMGetLinkage(kernel);
    bool merges = linkage != LLVMInternalLinkage && linkage != LLVMExternalLinkage;
    kernel_replace_by_handle(lowering, kernel, merges ? LLVMWeakODRLinkage : linkage);
}

// Runs before retarget, while arguments still say how they are passed.
void lower_launches(Lowering *lowering) {
    lower_pushes(lowering, "__cudaPushCallConfiguration", "cudaChevrons");
    lower_pushes(lowering, "__cudaPushCallConfiguration_ptsz", "cudaChevrons_ptsz");
    FOR_EACH_FUNCTION(function, lowering->device) {
        if (version_is_kernel(function))
            give_handle(lowering, function);
        else if (LLVMIsDeclaration(function) && ir_name_starts(function, "cuda"))
            define_if_of_runtime(lowering, function);
    }
}

// The same place, with the frames of the lambdas and of what calls them taken out.
static LLVMMetadataRef unwrapped(const Lowering *lowering, const Map *lambdas,
                                 LLVMMetadataRef place) {
    LLVMMetadataRef caller = place ? LLVMDILocationGetInlinedAt(place) : NULL;
    if (!caller)
        return place;
    LLVMMetadataRef scope = LLVMDILocationGetScope(place);
    LLVMMetadataRef outer = unwrapped(lowering, lambdas, caller);
    if (map_get(lambdas, scope)) {
        scope = LLVMDILocationGetScope(outer);
        outer = LLVMDILocationGetInlinedAt(outer);
    } else if (outer == caller) {
        return place;
    }
    return LLVMDIBuilderCreateDebugLocation(lowering->context, LLVMDILocationGetLine(place),
                                            LLVMDILocationGetColumn(place), scope, outer);
}

// Makes each lambda that was put around a launch part of its function again, for reports and
// debuggers too.
void unwrap_launches(Lowering *lowering) {
    Map lambdas = {0};
    bool has_any = false;
    FOR_EACH_FUNCTION(function, lowering->device)
        if (ir_name_starts(function, "_Z19__cusim_call_lambda"))
            FOR_EACH_INSTRUCTION(call, function)
                if (ir_callee(call) && LLVMGetSubprogram(ir_callee(call)))
                    has_any |= map_mark(&lambdas, LLVMGetSubprogram(ir_callee(call)));
    if (!has_any)
        return;
    inline_headers(lowering);
    FOR_EACH_FUNCTION(function, lowering->device)
        FOR_EACH_INSTRUCTION(instruction, function)
            LLVMInstructionSetDebugLoc(
                instruction,
                unwrapped(lowering, &lambdas, LLVMInstructionGetDebugLoc(instruction)));
    map_free(&lambdas);
}
