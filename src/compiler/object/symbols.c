// Gives device symbols the prefixes of abi.h, since a __host__ __device__ function exists on both
// sides, and refuses what nothing will define. Under -rdc they stay visible to other objects, but
// not beyond the executable or library, which is as far as device linking reaches.
#include "compiler/ir/device_calls.h"
#include "compiler/ir/diagnostics.h"
#include "compiler/ir/ir.h"
#include "compiler/ir/source.h"

#include <llvm-c/Comdat.h>
#include <stdlib.h>
#include <string.h>

static bool comes_from_elsewhere(Value symbol) {
    static const char *const from_libc[] = {"memcpy", "memmove", "memset", "memcmp", "strlen"};
    if (ir_name_starts(symbol, "llvm."))
        return true;
    if (!LLVMIsDeclaration(symbol))
        return false;
    for (size_t i = 0; i < COUNT_OF(from_libc); i++)
        if (ir_name_is(symbol, from_libc[i]))
            return true;
    return ir_name_starts(symbol, "cusim_");
}

// An instruction or a global that uses it, or null.
static Value find_user(Value value) {
    FOR_EACH_USE(use, value) {
        Value user = LLVMGetUser(use);
        if (!LLVMIsAInstruction(user) && !LLVMIsAGlobalValue(user))
            user = find_user(user);
        if (user)
            return user;
    }
    return NULL;
}

static void refuse_undefined(Lowering *lowering, Value symbol) {
    Value user = find_user(symbol);
    if (!user)
        return;
    char *name = source_name(lowering, symbol);
    Value on_host = LLVMGetNamedFunction(lowering->host, ir_name(symbol));
    diagnose_error(
        lowering, user, "device code uses '%s', which this file %s", name,
        on_host && !LLVMIsDeclaration(on_host)
            ? "defines only for the host; mark each of its declarations __host__ __device__"
            : "does not define; if another does, build both with -rdc=true");
    free(name);
}

static void name_symbol(Lowering *lowering, Value symbol, const char *prefix) {
    LLVMLinkage linkage = LLVMGetLinkage(symbol);
    if (comes_from_elsewhere(symbol) || linkage == LLVMPrivateLinkage)
        return;
    if (LLVMIsDeclaration(symbol) && !lowering->options.relocatable)
        refuse_undefined(lowering, symbol);

    char *name = format_text("%s%s", prefix, ir_name(symbol));
    LLVMSetValueName2(symbol, name, strlen(name));
    if (linkage != LLVMInternalLinkage)
        LLVMSetVisibility(symbol, LLVMHiddenVisibility);
    bool merges = linkage == LLVMLinkOnceODRLinkage || linkage == LLVMLinkOnceAnyLinkage ||
                  linkage == LLVMWeakODRLinkage;
    if (!LLVMIsAGlobalAlias(symbol))
        LLVMSetComdat(symbol, merges ? LLVMGetOrInsertComdat(lowering->device, name) : NULL);
    free(name);
}

void name_symbols(Lowering *lowering) {
    FOR_EACH_ITEM(const HostSymbol *, symbol, lowering->host_symbols)
        if (symbol->device && !LLVMIsDeclaration(symbol->device))
            LLVMSetLinkage(symbol->device, symbol->linkage);
    FOR_EACH_FUNCTION(function, lowering->device)
        name_symbol(lowering, function, CUSIM_PLAIN_PREFIX);
    FOR_EACH_GLOBAL(global, lowering->device)
        name_symbol(lowering, global,
                    ir_name_starts(global, KERNEL_HANDLE_PREFIX) ? "" : CUSIM_VARIABLE_PREFIX);
    FOR_EACH_(alias, LLVMGetFirstGlobalAlias(lowering->device), LLVMGetNextGlobalAlias)
        name_symbol(lowering, alias, CUSIM_PLAIN_PREFIX);
}
