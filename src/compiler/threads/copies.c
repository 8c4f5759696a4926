#include "compiler/threads/copies.h"

#include "abi/host_guard_abi.h"
#include "abi/limits.h"
#include "compiler/ir/ir.h"
#include "compiler/threads/localize.h"

#include <stdlib.h>
#include <string.h>

#define ORIGINAL_SUFFIX ".initial"

typedef struct Definer {
    Lowering *lowering;
    Map moved;   // the variables that have copies, or may have in another file
    Map records; // of those, and of some that stay
} Definer;

static const HostSymbol *host_symbol_of(const Lowering *lowering, Value variable) {
    FOR_EACH_ITEM(const HostSymbol *, symbol, lowering->host_symbols)
        if (symbol->device == variable)
            return symbol;
    return NULL;
}

bool variable_is_managed(const Lowering *lowering, Value variable) {
    const HostSymbol *symbol = host_symbol_of(lowering, variable);
    bool is_managed = symbol && symbol->is_managed;
    size_t count;
    LLVMValueMetadataEntry *entries = LLVMGlobalCopyAllMetadata(variable, &count);
    for (unsigned i = 0; i < count; i++)
        is_managed |=
            LLVMValueMetadataEntriesGetKind(entries, i) == ir_metadata_kind(lowering, MANAGED_MARK);
    LLVMDisposeValueMetadataEntries(entries);
    return is_managed;
}

static LLVMLinkage final_linkage(const Lowering *lowering, Value variable) {
    const HostSymbol *symbol =
        LLVMIsDeclaration(variable) ? NULL : host_symbol_of(lowering, variable);
    return symbol ? symbol->linkage : LLVMGetLinkage(variable);
}

// Not cusim's own, nor a table of virtual functions or the like.
static bool is_users(Value global) {
    return ir_space_of(global) != SPACE_SHARED && !LLVMIsThreadLocal(global) &&
           !ir_name_starts(global, "llvm.") && !ir_name_starts(global, "cusim.") &&
           !ir_name_starts(global, "_ZT") && !is_built_in_variable(global) &&
           !(LLVMIsDeclaration(global) && ir_name_starts(global, "cusim_"));
}

static bool is_in_an_initial_value(Value constant) {
    FOR_EACH_USE(use, constant) {
        Value user = LLVMGetUser(use);
        if (LLVMIsAGlobalVariable(user) || (LLVMIsAConstant(user) && is_in_an_initial_value(user)))
            return true;
    }
    return false;
}

static void move(Definer *definer, Value variable);

// A constant that holds the address of a copy differs from device to device too. One that only
// initialises a local is left to localize.c.
static void move_holders(Definer *definer, Value constant) {
    FOR_EACH_USE(use, constant) {
        Value user = LLVMGetUser(use);
        if (!LLVMIsAGlobalValue(user) && LLVMIsAConstant(user))
            move_holders(definer, user);
        else if (LLVMIsAGlobalVariable(user) &&
                 (LLVMGetLinkage(user) != LLVMPrivateLinkage || is_in_an_initial_value(user)))
            move(definer, user);
    }
}

static void move(Definer *definer, Value variable) {
    if (is_users(variable) && !variable_is_managed(definer->lowering, variable) &&
        map_mark(&definer->moved, variable))
        move_holders(definer, variable);
}

// A file that only declares a variable cannot tell whether it stays.
static bool needs_record(const Definer *definer, Value variable) {
    const Lowering *lowering = definer->lowering;
    LLVMLinkage linkage = final_linkage(lowering, variable);
    return map_get(&definer->moved, variable) || variable_is_managed(lowering, variable) ||
           (lowering->options.relocatable && is_users(variable) &&
            (linkage == LLVMExternalLinkage || linkage == LLVMWeakODRLinkage ||
             linkage == LLVMWeakAnyLinkage));
}

static Type record_type(const Lowering *lowering) {
    Type pointer = lowering->pointer;
    Type fields[] = {pointer,       LLVMArrayType2(pointer, CUSIM_MAX_DEVICES),
                     pointer,       pointer,
                     lowering->i32, lowering->i32};
    return LLVMStructTypeInContext(lowering->context, fields, COUNT_OF(fields), false);
}

static Value declare_record(const Lowering *lowering, Value variable) {
    char *name = format_text("%s", *ir_name(variable) ? ir_name(variable) : ".unnamed");
    LLVMSetValueName(variable, "");
    Value record = LLVMAddGlobal(lowering->device, record_type(lowering), name);
    free(name);
    name = format_text("%s" ORIGINAL_SUFFIX, ir_name(record));
    LLVMSetValueName(variable, name);
    free(name);
    return record;
}

static Value record_named_in(const Definer *definer, Value scalar) {
    if (LLVMIsAGlobalVariable(scalar))
        return map_get(&definer->moved, scalar) ? map_get(&definer->records, scalar) : NULL;
    Value record = NULL;
    for (int i = 0; LLVMIsAConstantExpr(scalar) && i < LLVMGetNumOperands(scalar) && !record; i++)
        record = record_named_in(definer, LLVMGetOperand(scalar, i));
    return record;
}

static void find_relocations(const Definer *definer, Value constant, uint64_t offset, List *rows) {
    const Lowering *lowering = definer->lowering;
    if (LLVMIsAConstantArray(constant) || LLVMIsAConstantStruct(constant)) {
        for (int i = 0; i < LLVMGetNumOperands(constant); i++)
            find_relocations(definer, LLVMGetOperand(constant, i),
                             offset + ir_member_offset(lowering, LLVMTypeOf(constant), i), rows);
        return;
    }
    Value target = record_named_in(definer, constant);
    if (target)
        list_add(rows, IR_STRUCT(lowering, ir_i64(lowering, offset), target));
}

static void define_record(const Definer *definer, Value variable, Value record) {
    Lowering *lowering = definer->lowering;
    Value original = LLVMConstPointerCast(variable, lowering->pointer), on[CUSIM_MAX_DEVICES];
    for (unsigned i = 0; i < CUSIM_MAX_DEVICES; i++)
        on[i] = original;
    List rows = {0};
    find_relocations(definer, LLVMGetInitializer(variable), 0, &rows);
    // nvcc aligns an array as its uses need.
    unsigned alignment =
        LLVMGetAlignment(variable) > WIDEST_ACCESS ? LLVMGetAlignment(variable) : WIDEST_ACCESS;
    LLVMSetInitializer(
        record, IR_STRUCT(lowering, lowering->null,
                          LLVMConstArray2(lowering->pointer, on, CUSIM_MAX_DEVICES), original,
                          ir_table(lowering, &rows), ir_i32(lowering, (uint32_t)rows.count),
                          ir_i32(lowering, map_get(&definer->moved, variable) ? alignment : 0)));
    LLVMSetLinkage(record, final_linkage(lowering, variable));
    list_free(&rows);
}

void copies_define(Lowering *lowering, Map *records) {
    Definer definer = {.lowering = lowering};
    FOR_EACH_GLOBAL(global, lowering->device)
        if (LLVMIsDeclaration(global) ? lowering->options.relocatable
                                      : !LLVMIsGlobalConstant(global))
            move(&definer, global);
    List variables = {0};
    FOR_EACH_GLOBAL(global, lowering->device)
        if (needs_record(&definer, global))
            list_add(&variables, global);
    FOR_EACH_ITEM(Value, variable, variables)
        map_put(&definer.records, variable, declare_record(lowering, variable));
    FOR_EACH_ITEM(Value, variable, variables) {
        Value record = map_get(&definer.records, variable);
        if (!LLVMIsDeclaration(variable))
            define_record(&definer, variable, record);
        if (map_get(&definer.moved, variable)) {
            describe_copies(lowering, variable, record);
            map_put(records, variable, record);
        }
    }
    list_free(&variables);
    map_free(&definer.records);
    map_free(&definer.moved);
}

Value copies_of(const Lowering *lowering, Value original) {
    const char *name = ir_name(original), *suffix = strrchr(name, '.');
    if (!suffix || strcmp(suffix, ORIGINAL_SUFFIX) != 0)
        return NULL;
    char *own = format_text("%.*s", (int)(suffix - name), name);
    Value record = LLVMGetNamedGlobal(lowering->device, own);
    free(own);
    return record;
}

bool copies_is_record(Value global) {
    char *name = format_text("%s" ORIGINAL_SUFFIX, ir_name(global));
    bool found = LLVMGetNamedGlobal(LLVMGetGlobalParent(global), name);
    free(name);
    return found;
}

Value device_view_read(Lowering *lowering, size_t offset) {
    Value view = LLVMGetNamedGlobal(lowering->device, DEVICE_VIEW_SYMBOL);
    if (!view) {
        view = LLVMAddGlobal(lowering->device, LLVMArrayType2(lowering->i8, sizeof(DeviceView)),
                             DEVICE_VIEW_SYMBOL);
        LLVMSetThreadLocalMode(view, LLVMInitialExecTLSModel);
        LLVMSetGlobalConstant(view, true); // as far as any one CUDA thread can tell
    }
    view = IR_CALL(lowering, "llvm.threadlocal.address.p0", lowering->pointer, view);
    return LLVMBuildLoad2(lowering->builder, lowering->i64, ir_at_offset(lowering, view, offset),
                          "");
}

void copies_expand_call(Lowering *lowering, Value call) {
    ir_build_before(lowering, call);
    Value number = device_view_read(lowering, offsetof(DeviceView, number));
    Value on = ir_at_offset(lowering, LLVMGetOperand(call, 0), offsetof(CusimCopies, on));
    on = LLVMBuildGEP2(lowering->builder, lowering->pointer, on, &number, 1, "");
    ir_replace(call, LLVMBuildLoad2(lowering->builder, lowering->pointer, on, ""));
}
