// Variables are globals to clang, but their addresses depend on who is asking. Each function that
// uses one now finds it in its prologue: a shared variable from the allocator, by its site record;
// a built-in in the runtime's thread-local storage; and a device's variable among its copies.
// Constants built from such an address become instructions there too.
#include "compiler/threads/localize.h"

#include "compiler/ir/diagnostics.h"
#include "compiler/ir/ir.h"
#include "compiler/ir/source.h"
#include "compiler/threads/copies.h"

#include <llvm-c/Comdat.h>
#include <stdlib.h>

typedef struct Localizer {
    Lowering *lowering;
    Map targets; // each such global to its record, its thread-local, or itself if dynamic
    Value function;
    Map local; // a constant to its value in that function, which may be itself
} Localizer;

bool is_built_in_variable(Value global) {
    return LLVMIsDeclaration(global) &&
           (ir_name_is(global, "threadIdx") || ir_name_is(global, "blockIdx") ||
            ir_name_is(global, "blockDim") || ir_name_is(global, "gridDim"));
}

// It is constant as far as any one CUDA thread can tell.
static Value declare_thread_local(Lowering *lowering, Value built_in) {
    char *name = format_text("cusim_%s", ir_name(built_in));
    Value global = LLVMAddGlobal(lowering->device, LLVMGlobalGetValueType(built_in), name);
    free(name);
    LLVMSetThreadLocalMode(global, LLVMInitialExecTLSModel);
    LLVMSetGlobalConstant(global, true);
    return global;
}

// It takes over the variable's linkage, so that objects that share the variable share the record.
static Value define_shared_site(Lowering *lowering, Value variable) {
    Type type = LLVMGlobalGetValueType(variable);
    unsigned alignment = LLVMGetAlignment(variable);
    char *name = source_name(lowering, variable);
    char *symbol = format_text("%s.site", ir_name(variable));
    Value record = IR_STRUCT(lowering, source_site(lowering, variable, name),
                             ir_i64(lowering, ir_size_of(lowering, type)),
                             ir_i64(lowering, alignment ? alignment : 1));
    Value site = ir_add_global(lowering->device, record, symbol, LLVMGetLinkage(variable));
    LLVMSetGlobalConstant(site, true);
    free(symbol);
    free(name);
    return site;
}

bool shared_site_place(SharedLayout *layout, Value site, SharedPlace *place) {
    enum { SIZE_FIELD = 1, ALIGNMENT_FIELD };
    Value record = LLVMGetInitializer(site);
    if (record)
        *place = shared_layout_add(layout, constant_operand(record, SIZE_FIELD),
                                   constant_operand(record, ALIGNMENT_FIELD));
    return record;
}

// An extern array of unknown length is dynamic. With a size, it is another object's, under -rdc.
static Value target_of_shared(Lowering *lowering, Value variable) {
    if (!LLVMIsDeclaration(variable))
        return define_shared_site(lowering, variable);
    if (!ir_size_of(lowering, LLVMGlobalGetValueType(variable)))
        return variable;
    char *symbol = format_text("%s.site", ir_name(variable));
    Value site = LLVMAddGlobal(lowering->device, lowering->i8, symbol);
    free(symbol);
    return site;
}

static Value call_pure(Lowering *lowering, const char *name, Value *arguments, unsigned count) {
    Value call = ir_call(lowering, name, lowering->pointer, arguments, count);
    ir_mark_pure(lowering, ir_callee(call));
    return call;
}

static Value find_copy(Lowering *lowering, Value record) {
    Value call = call_pure(lowering, FIND_COPY, &record, 1);
    ir_add_attribute(lowering, ir_callee(call), "speculatable", 0);
    return call;
}

static Value find_address(Lowering *lowering, Value global, Value target) {
    Value address;
    if (target == global)
        address = call_pure(lowering, "cusim_abi_dynamic_shared", NULL, 0);
    else if (LLVMIsThreadLocal(target))
        address = IR_CALL(lowering, "llvm.threadlocal.address.p0", lowering->pointer, target);
    else if (ir_space_of(global) == SPACE_SHARED)
        address = call_pure(lowering, "cusim_abi_shared", &target, 1);
    else
        address = find_copy(lowering, target);
    return LLVMBuildPointerCast(lowering->builder, address, LLVMTypeOf(global), "");
}

static Value localize(Localizer *localizer, Value constant);

// clang copies the initialiser of a local like `int *halves[] = {front, back}` from a constant.
static Value localize_initializer(Localizer *localizer, Value global) {
    Lowering *lowering = localizer->lowering;
    Value initializer = LLVMGetInitializer(global);
    if (!initializer || !LLVMIsGlobalConstant(global) ||
        LLVMGetLinkage(global) != LLVMPrivateLinkage)
        return global;
    Value contents = localize(localizer, initializer);
    if (contents == initializer)
        return global;
    Value copy = ir_add_alloca(lowering, localizer->function, LLVMTypeOf(contents));
    if (LLVMGetAlignment(global) > LLVMGetAlignment(copy))
        LLVMSetAlignment(copy, LLVMGetAlignment(global));
    LLVMBuildStore(lowering->builder, contents, copy);
    return LLVMBuildPointerCast(lowering->builder, copy, LLVMTypeOf(global), "");
}

static Value rebuild(const Lowering *lowering, Value constant, Value *operands, unsigned count) {
    LLVMBuilderRef builder = lowering->builder;
    Type type = LLVMTypeOf(constant);
    if (!LLVMIsAConstantExpr(constant)) {
        Value aggregate = LLVMGetUndef(type);
        for (unsigned i = 0; i < count; i++)
            aggregate = LLVMBuildInsertValue(builder, aggregate, operands[i], i, "");
        return aggregate;
    }
    LLVMOpcode opcode = LLVMGetConstOpcode(constant);
    if (opcode == LLVMGetElementPtr)
        return LLVMBuildGEP2(builder, LLVMGetGEPSourceElementType(constant), operands[0],
                             operands + 1, count - 1, "");
    return count == 1 ? LLVMBuildCast(builder, opcode, operands[0], type, "")
                      : LLVMBuildBinOp(builder, opcode, operands[0], operands[1], "");
}

static Value localize_parts(Localizer *localizer, Value constant) {
    unsigned count = (unsigned)LLVMGetNumOperands(constant);
    Value *operands = allocate(count, sizeof(Value));
    bool changed = false;
    for (unsigned i = 0; i < count; i++) {
        operands[i] = localize(localizer, LLVMGetOperand(constant, i));
        changed |= operands[i] != LLVMGetOperand(constant, i);
    }
    Value result = changed ? rebuild(localizer->lowering, constant, operands, count) : constant;
    free(operands);
    return result;
}

static Value localize(Localizer *localizer, Value constant) {
    bool compound = LLVMIsAConstantExpr(constant) || LLVMIsAConstantArray(constant) ||
                    LLVMIsAConstantStruct(constant);
    if (!compound && !LLVMIsAGlobalVariable(constant))
        return constant;
    Value result = map_get(&localizer->local, constant);
    if (result)
        return result;
    map_put(&localizer->local, constant, constant); // a global may refer to itself
    Value target = map_get(&localizer->targets, constant);
    result = target     ? find_address(localizer->lowering, constant, target)
             : compound ? localize_parts(localizer, constant)
                        : localize_initializer(localizer, constant);
    map_put(&localizer->local, constant, result);
    return result;
}

static void localize_function(Localizer *localizer, Value function) {
    if (LLVMIsDeclaration(function))
        return;
    localizer->function = function;
    ir_build_in_prologue(localizer->lowering, function);
    FOR_EACH_INSTRUCTION(instruction, function) {
        for (int i = 0; i < LLVMGetNumOperands(instruction); i++) {
            Value operand = LLVMGetOperand(instruction, i), local = localize(localizer, operand);
            if (local != operand)
                LLVMSetOperand(instruction, i, local);
        }
    }
    map_free(&localizer->local);
}

// What can still refer to it is a constant that nothing uses, unless a variable was given its
// address as an initial value.
static void check_users(Lowering *lowering, Value constant) {
    FOR_EACH_USE(use, constant) {
        Value user = LLVMGetUser(use);
        if (!LLVMIsAGlobalVariable(user))
            check_users(lowering, user);
        else if (LLVMGetLinkage(user) != LLVMPrivateLinkage && !ir_name_starts(user, "llvm."))
            diagnose_error(lowering, user,
                           "the address of a shared or built-in variable is not a constant, and "
                           "cannot initialise this variable");
    }
}

void localize_variables(Lowering *lowering) {
    Localizer localizer = {.lowering = lowering};
    copies_define(lowering, &localizer.targets);
    List globals = {0};
    FOR_EACH_GLOBAL(global, lowering->device)
        if (is_built_in_variable(global) || ir_space_of(global) == SPACE_SHARED)
            list_add(&globals, global);
    FOR_EACH_ITEM(Value, global, globals)
        map_put(&localizer.targets, global,
                is_built_in_variable(global) ? declare_thread_local(lowering, global)
                                             : target_of_shared(lowering, global));
    FOR_EACH_FUNCTION(function, lowering->device)
        localize_function(&localizer, function);

    // Unused constants may still name them, so they are left for the optimiser to remove.
    FOR_EACH_ITEM(Value, global, globals) {
        check_users(lowering, global);
        LLVMSetInitializer(global, LLVMGetUndef(LLVMGlobalGetValueType(global)));
        LLVMSetLinkage(global, LLVMPrivateLinkage);
        LLVMSetComdat(global, NULL);
        LLVMSetGlobalConstant(global, true);
    }
    list_free(&globals);
    map_free(&localizer.targets);
}
