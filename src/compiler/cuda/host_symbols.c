// Learns from clang's registration calls which stub or shadow stands for which kernel or variable,
// and removes the calls; merge_into_host registers one CusimModule instead. Runs first, while the
// device module still has its own names and its NVPTX annotations.
#include "abi/limits.h"
#include "compiler/ir/ir.h"
#include "compiler/ir/versions.h"

#include <llvm-c/Comdat.h>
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
        if (kernels && symbol->device) {
            symbol->max_threads = version_max_threads(lowering->device, symbol->device);
            symbol->max_cluster_blocks =
                version_max_cluster_blocks(lowering->device, symbol->device);
        }
    }
}

// `arguments` points to a struct of them, or is null.
static unsigned read_cluster_dims(Value arguments) {
    if (LLVMIsNull(arguments))
        return CUSIM_ANY_CLUSTER;
    Value given = LLVMGetInitializer(ir_base_object(arguments));
    unsigned extents[] = {1, 1, 1};
    for (unsigned i = 0; i < COUNT_OF(extents) && i < ir_member_count(LLVMTypeOf(given)); i++) {
        Value extent = LLVMIsAConstantInt(LLVMGetAggregateElement(given, i));
        uint64_t value = extent ? LLVMConstIntGetZExtValue(extent) : 0;
        // The launch refuses one that no cluster can have.
        extents[i] = value - 1 < MAX_CLUSTER_BLOCKS ? (unsigned)value : MAX_CLUSTER_BLOCKS + 1;
    }
    return CUSIM_BLOCK_SHAPE(extents[0], extents[1], extents[2]);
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
        FOR_EACH_ITEM(HostSymbol *, symbol, lowering->host_symbols)
            if (symbol->device == target && text && strcmp(text, "cusim.cluster") == 0)
                symbol->required_cluster =
                    read_cluster_dims(LLVMGetOperand(LLVMGetOperand(rows, row), 4));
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
