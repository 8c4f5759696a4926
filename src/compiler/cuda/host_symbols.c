// Learns from clang's registration calls which stub or shadow stands for which kernel or variable,
// and removes the calls; merge_into_host registers one CusimModule instead. Runs first, while the
// device module still has its own names and its NVPTX annotations.
#include "compiler/ir/ir.h"
#include "compiler/ir/versions.h"

#include <llvm-c/Comdat.h>
#include <llvm-c/DebugInfo.h>
#include <stdlib.h>
#include <string.h>

// Under -rdc, clang makes a static symbol that the host names external, with a suffix for each
// pass.
static char *name_without_suffix(const char *name) {
    const char *suffix = strstr(name, "__static__");
    if (!suffix)
        suffix = strstr(name, "__intern__");
    return format_text("%.*s", (int)(suffix ? (size_t)(suffix - name) : strlen(name)), name);
}

// What clang compiled before it saw the host's use still names the symbol without its suffix.
static void make_static_again(const Lowering *lowering, Value symbol) {
    char *name = name_without_suffix(ir_name(symbol));
    if (!ir_name_is(symbol, name) && !LLVMIsDeclaration(symbol)) {
        Value earlier = LLVMGetNamedGlobal(lowering->device, name);
        if (earlier) {
            LLVMReplaceAllUsesWith(earlier, symbol);
            LLVMSetValueName2(earlier, "", 0);
        }
        LLVMSetValueName2(symbol, name, strlen(name));
        LLVMSetLinkage(symbol, LLVMInternalLinkage);
        LLVMSetComdat(symbol, NULL);
    }
    free(name);
}

static Value find_kernel(const Lowering *lowering, const char *name) {
    Value found = LLVMGetNamedFunction(lowering->device, name);
    return found && !LLVMIsDeclaration(found) ? found : NULL;
}

static void add_symbols(Lowering *lowering, const char *registrar, bool kernels) {
    Value function = LLVMGetNamedFunction(lowering->host, registrar);
    if (!function)
        return;
    FOR_EACH_USE(use, function) {
        Value call = LLVMGetUser(use);
        HostSymbol *symbol = list_add_new(&lowering->host_symbols, sizeof *symbol);
        symbol->is_kernel = kernels;
        symbol->host = LLVMGetOperand(call, 1);
        symbol->device_name = name_without_suffix(ir_string_at(LLVMGetOperand(call, 2)));
        symbol->device = kernels ? find_kernel(lowering, symbol->device_name)
                                 : LLVMGetNamedGlobal(lowering->device, symbol->device_name);
        if (kernels && symbol->device)
            symbol->max_threads = version_max_threads(lowering->device, symbol->device);
    }
}

static void refuse_on_entry(Lowering *lowering, Value kernel, const char *feature) {
    Value first = ir_first_instruction(kernel);
    while (!LLVMInstructionGetDebugLoc(first) && LLVMGetNextInstruction(first))
        first = LLVMGetNextInstruction(first);
    ir_build_before(lowering, first);
    IR_CALL(lowering, "cusim_abi_unsupported", lowering->void_type, lowering->null,
            ir_string(lowering, feature));
}

// cusim's headers annotate __managed__ variables, and kernels that have __cluster_dims__.
static void read_annotations(Lowering *lowering) {
    Value annotations = LLVMGetNamedGlobal(lowering->device, "llvm.global.annotations");
    if (!annotations)
        return;
    Value rows = LLVMGetInitializer(annotations);
    for (int row = 0; row < LLVMGetNumOperands(rows); row++) {
        Value target = ir_base_object(LLVMGetOperand(LLVMGetOperand(rows, row), 0));
        const char *text = ir_string_at(LLVMGetOperand(LLVMGetOperand(rows, row), 1));
        if (text && strcmp(text, "cusim.cluster") == 0 && !LLVMIsDeclaration(target))
            refuse_on_entry(lowering, target, "thread block clusters (__cluster_dims__)");
        if (!text || strcmp(text, MANAGED_MARK) != 0)
            continue;
        LLVMGlobalSetMetadata(target, ir_metadata_kind(lowering, MANAGED_MARK),
                              LLVMMDNodeInContext2(lowering->context, NULL, 0));
        FOR_EACH_ITEM(HostSymbol *, symbol, lowering->host_symbols)
            symbol->is_managed |= symbol->device == target;
    }
    LLVMDeleteGlobal(annotations);
}

static void remove_calls(const Lowering *lowering, Value function) {
    FOR_EACH_USE(use, function) {
        Value call = LLVMGetUser(use);
        // ThreadSanitizer gives each call a way out for exceptions.
        if (LLVMIsAInvokeInst(call)) {
            LLVMPositionBuilderBefore(lowering->builder, call);
            LLVMBuildBr(lowering->builder, LLVMGetNormalDest(call));
        }
        ir_replace(call, NULL);
    }
    LLVMDeleteFunction(function);
}

void read_host_symbols(Lowering *lowering) {
    FOR_EACH_FUNCTION(function, lowering->device)
        make_static_again(lowering, function);
    FOR_EACH_GLOBAL(global, lowering->device)
        make_static_again(lowering, global);
    add_symbols(lowering, "__cudaRegisterFunction", true);
    add_symbols(lowering, "__cudaRegisterVar", false);
    read_annotations(lowering);
    FOR_EACH_FUNCTION(function, lowering->host)
        if (ir_name_starts(function, "__cudaRegister") ||
            ir_name_is(function, "__cudaUnregisterFatBinary"))
            remove_calls(lowering, function);
}
