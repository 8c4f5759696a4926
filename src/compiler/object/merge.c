// Moves the device code into the host module, ties stubs and shadows to it, and has the object
// register itself when it is loaded, unless it is an image.
#include "abi/image_format.h"
#include "compiler/ir/diagnostics.h"
#include "compiler/ir/ir.h"

#include <llvm-c/Comdat.h>
#include <llvm-c/Linker.h>
#include <stdlib.h>

// The linker's order: before every constructor of the program's, which may launch kernels.
enum { REGISTRATION_PRIORITY = 100, DEFAULT_PRIORITY = 65535 };

static Value add_to_array(const Lowering *lowering, const char *section, unsigned priority,
                          Value function) {
    char *name = priority == DEFAULT_PRIORITY ? format_text("%s", section)
                                              : format_text("%s.%05u", section, priority);
    Value slot = ir_add_global(lowering->host, function, "cusim.slot", LLVMPrivateLinkage);
    LLVMSetSection(slot, name);
    LLVMSetAlignment(slot, LLVMABIAlignmentOfType(lowering->layout, lowering->pointer));
    free(name);
    return slot;
}

// Through its C API, LLVM would write the obsolete .ctors sections, which not every linker runs.
static void move_to_array(const Lowering *lowering, const char *list_name, const char *section) {
    Value list = LLVMGetNamedGlobal(lowering->host, list_name);
    if (!list)
        return;
    Value rows = LLVMGetInitializer(list);
    for (int i = 0; i < LLVMGetNumOperands(rows); i++) {
        Value row = LLVMGetOperand(rows, i), owner = LLVMIsAGlobalObject(LLVMGetOperand(row, 2));
        Value slot = add_to_array(lowering, section, (unsigned)constant_operand(row, 0),
                                  LLVMGetOperand(row, 1));
        if (owner)
            LLVMSetComdat(slot, LLVMGetComdat(owner));
    }
    LLVMDeleteGlobal(list);
}

static void call_from_array(Lowering *lowering, const char *section, const char *name,
                            Value record) {
    Value caller = LLVMAddFunction(lowering->host, "cusim.registration",
                                   LLVMFunctionType(lowering->void_type, NULL, 0, false));
    ir_build_body(lowering, caller);
    IR_CALL(lowering, name, lowering->void_type, record);
    LLVMBuildRetVoid(lowering->builder);
    add_to_array(lowering, section, REGISTRATION_PRIORITY, caller);
}

// Both sides must see one object, so the shadow's name now stands for the variable itself.
static void unite_managed(const Lowering *lowering, const HostSymbol *symbol, Value variable) {
    char *name = format_text("%s", ir_name(symbol->host));
    Type type = LLVMGlobalGetValueType(symbol->host);
    Value address = LLVMConstPointerCast(variable, lowering->pointer);
    bool named_elsewhere = LLVMGetLinkage(symbol->host) == LLVMExternalLinkage;
    LLVMReplaceAllUsesWith(symbol->host, address);
    LLVMDeleteGlobal(symbol->host);
    if (named_elsewhere)
        LLVMAddAlias2(lowering->host, type, 0, address, name);
    free(name);
}

// The record of a variable is the one constant that holds its stand-in.
static Value variable_described_with(Value stand_in) {
    enum { ADDRESS_FIELD = 2 };
    return ir_base_object(LLVMGetOperand(LLVMGetUser(LLVMGetFirstUse(stand_in)), ADDRESS_FIELD));
}

static void tie_symbol(const Lowering *lowering, const HostSymbol *symbol, Value stand_in) {
    bool is_shared_with_host = symbol->is_managed && !lowering->options.image;
    Value variable = is_shared_with_host ? variable_described_with(stand_in) : NULL;
    LLVMReplaceAllUsesWith(stand_in, symbol->host);
    LLVMDeleteGlobal(stand_in);
    if (variable)
        unite_managed(lowering, symbol, variable);
}

void merge_into_host(Lowering *lowering) {
    if (LLVMLinkModules2(lowering->host, lowering->device))
        diagnose_bug("cannot link the device code with the host code");
    lowering->device = lowering->host; // they are one now

    for (size_t i = 0; i < lowering->host_symbols.count; i++) {
        char *name = format_text(HOST_STAND_IN_FORMAT, i);
        Value stand_in = LLVMGetNamedGlobal(lowering->host, name);
        if (stand_in)
            tie_symbol(lowering, lowering->host_symbols.items[i], stand_in);
        free(name);
    }
    Value bitcode = LLVMGetNamedGlobal(lowering->host, KEPT_BITCODE_NAME);
    if (bitcode)
        LLVMSetLinkage(bitcode, LLVMInternalLinkage);
    Value record = LLVMGetNamedGlobal(lowering->host, MODULE_RECORD_NAME);
    LLVMSetLinkage(record, LLVMInternalLinkage);
    if (lowering->options.image) {
        add_to_array(lowering, IMAGE_MODULES_SECTION, DEFAULT_PRIORITY, record);
        return;
    }
    move_to_array(lowering, "llvm.global_ctors", ".init_array");
    move_to_array(lowering, "llvm.global_dtors", ".fini_array");
    call_from_array(lowering, ".init_array", "cusim_abi_register", record);
    call_from_array(lowering, ".fini_array", "cusim_abi_unregister", record);
}
