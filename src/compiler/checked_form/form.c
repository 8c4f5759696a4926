// Adds the checked form of every function. The C API can copy only a whole module, so the copy is
// stripped of its variables, instrumented, and linked back. Runs after describe_module, which
// refers to it, and before define_locals, which would hide what is unwritten.
#include "compiler/checked_form/form.h"

#include "compiler/checked_form/instrument.h"
#include "compiler/ir/abi_calls.h"
#include "compiler/ir/linkage.h"

#include <llvm-c/Comdat.h>
#include <stdlib.h>
#include <string.h>

static char *twin_name(Value function) {
    bool prefixed = ir_name_starts(function, CUSIM_PLAIN_PREFIX);
    return format_text(CUSIM_CHECKED_PREFIX "%s",
                       ir_name(function) + (prefixed ? strlen(CUSIM_PLAIN_PREFIX) : 0));
}

static bool is_device_function(Value function) {
    return ir_name_starts(function, CUSIM_PLAIN_PREFIX) ||
           (!LLVMIsDeclaration(function) && !ir_name_starts(function, "cusim"));
}

Value form_twin_of(Lowering *lowering, Value function) {
    if (lowering->options.unchecked)
        return lowering->null;
    char *name = twin_name(function);
    Value twin = LLVMGetNamedFunction(lowering->device, name);
    if (!twin)
        twin = LLVMAddFunction(lowering->device, name, LLVMGlobalGetValueType(function));
    LLVMSetVisibility(twin, LLVMHiddenVisibility);
    free(name);
    return twin;
}

List form_function_rows(Lowering *lowering) {
    List rows = {0};
    FOR_EACH_FUNCTION(function, lowering->device)
        if (is_device_function(function) && ir_has_address_taken(function))
            list_add(&rows, IR_STRUCT(lowering, function, form_twin_of(lowering, function)));
    return rows;
}

enum { ANY_MEANS = CUSIM_KERNEL_MAY_SYNC_WARPS | CUSIM_KERNEL_MAY_FENCE };

static uint32_t flags_of_call(Value call) {
    if (ir_calls(call, "cusim_abi_copy_start"))
        return constant_operand(call, COPY_KIND) == CUSIM_COPY_BULK ? CUSIM_KERNEL_MAY_COPY_IN_BULK
                                                                    : 0;
    if (abi_call_plays(call, ROLE_MATRIX))
        return ir_calls(call, "cusim_abi_wgmma") ? ANY_MEANS | CUSIM_KERNEL_MAY_COPY_IN_BULK
                                                 : CUSIM_KERNEL_MAY_SYNC_WARPS;
    if (ir_calls(call, "cusim_abi_copy_bulk") || ir_calls(call, "cusim_abi_copy_tensor"))
        return ANY_MEANS | CUSIM_KERNEL_MAY_COPY_IN_BULK;
    if (abi_call_plays(call, ROLE_BARRIER))
        return is_partial_barrier(call) ? ANY_MEANS : 0;
    if (!abi_call_has(call, CALL_ORDERS_BY_OP | CALL_ORDERS_BY_HOW))
        return abi_call_has(call, CALL_ORDERS) ? ANY_MEANS : 0;
    bool is_known = LLVMIsAConstantInt(LLVMGetOperand(call, 1));
    if (abi_call_has(call, CALL_ORDERS_BY_OP))
        return is_known && constant_operand(call, 1) != CUSIM_WARP_SYNC
                   ? 0
                   : CUSIM_KERNEL_MAY_SYNC_WARPS;
    return is_known && constant_operand(call, 1) >> 24 == CUSIM_ORDER_RELAXED ? 0 : ANY_MEANS;
}

uint32_t form_kernel_flags(const CallGraph *from_kernel) {
    uint32_t flags = 0;
    FOR_EACH_ITEM(const CallNode *, node, from_kernel->as_met) {
        if (node->calls_indirectly ||
            (LLVMIsDeclaration(node->function) && is_device_function(node->function)))
            return ANY_MEANS | CUSIM_KERNEL_MAY_COPY_IN_BULK;
        FOR_EACH_INSTRUCTION(instruction, node->function)
            flags |= flags_of_call(instruction);
    }
    return flags;
}

static bool is_read_by_kernels(Value value) {
    FOR_EACH_USE(use, value) {
        Value user = LLVMGetUser(use);
        bool for_runtime = abi_call_of(user) && !abi_call_has(user, CALL_ACCESSES);
        if (LLVMIsAInstruction(user)   ? !for_runtime
            : LLVMIsAGlobalValue(user) ? !ir_name_starts(user, "cusim.")
                                       : is_read_by_kernels(user))
            return true;
    }
    return false;
}

List form_constants(Lowering *lowering) {
    List constants = {0};
    FOR_EACH_GLOBAL(global, lowering->device) {
        bool exported =
            lowering->options.relocatable && LLVMGetLinkage(global) == LLVMExternalLinkage;
        if (LLVMIsGlobalConstant(global) && !LLVMIsDeclaration(global) &&
            ir_space_of(global) != SPACE_SHARED && !ir_name_starts(global, "cusim.") &&
            (exported || is_read_by_kernels(global))) {
            // The linker must not fold it into the tail of another.
            LLVMSetUnnamedAddress(global, LLVMNoUnnamedAddr);
            list_add(&constants, global);
        }
    }
    return constants;
}

// Each form has its own of the pointers through which a debugger finds shared variables.
static bool belongs_to_one_form(Value global) {
    return ir_name_starts(global, OWN_STORAGE_NAME);
}

static void keep_only_declarations_of_variables(Lowering *copy) {
    describe_through_pointers(copy);
    FOR_EACH_GLOBAL(global, copy->device) {
        if (!LLVMIsDeclaration(global) && !belongs_to_one_form(global) &&
            !ir_name_starts(global, "llvm."))
            variable_declare(global);
    }
}

// Calls go to the checked form, but an address is still the plain one's.
static void become_twin(Lowering *copy, Value function, List *hidden) {
    char *plain_name = format_text("%s", ir_name(function)), *name = twin_name(function);
    Value promised = LLVMGetNamedFunction(copy->device, name);
    if (promised) {
        LLVMReplaceAllUsesWith(promised, copy->null);
        LLVMDeleteFunction(promised);
    }
    LLVMSetValueName(function, name);
    if (LLVMGetComdat(function))
        LLVMSetComdat(function, LLVMGetOrInsertComdat(copy->device, name));
    if (promised) {
        symbol_expose(hidden, function);
        Value plain = LLVMAddFunction(copy->device, plain_name, LLVMGlobalGetValueType(function));
        LLVMReplaceAllUsesWith(function, plain);
        ir_redirect_calls(plain, function);
    }
    free(name);
    free(plain_name);
}

// A call through a pointer may have become a direct one, of the plain form that the pointer names.
static void call_twins(Lowering *copy) {
    FOR_EACH_FUNCTION(function, copy->device) {
        if (!LLVMIsDeclaration(function) || ir_name_starts(function, CUSIM_CHECKED_PREFIX))
            continue;
        char *name = twin_name(function);
        Value twin = LLVMGetNamedFunction(copy->device, name);
        if (twin)
            ir_redirect_calls(function, twin);
        free(name);
    }
}

static bool has_twin(const Lowering *lowering, Value function) {
    char *name = twin_name(function);
    bool found = LLVMGetNamedFunction(lowering->device, name);
    free(name);
    return found;
}

// Unrolling a loop of calls to the checker gains nothing, and makes CUB's kernels slow to compile.
static void drop_unroll_pragma(Lowering *copy, Value instruction) {
    if (LLVMIsATerminatorInst(instruction))
        LLVMSetMetadata(instruction, ir_metadata_kind(copy, "llvm.loop"), NULL);
}

void add_checked_form(Lowering *lowering) {
    if (lowering->options.unchecked)
        return;
    List hidden = {0}, functions = {0};
    FOR_EACH_GLOBAL(global, lowering->device)
        if (!belongs_to_one_form(global))
            symbol_expose(&hidden, global);
    Lowering copy = copy_make(lowering);
    FOR_EACH_FUNCTION(function, lowering->device)
        if (is_device_function(function) && has_twin(lowering, function))
            symbol_expose(&hidden, function);

    keep_only_declarations_of_variables(&copy);
    FOR_EACH_FUNCTION(function, copy.device)
        if (is_device_function(function))
            list_add(&functions, function);
    FOR_EACH_ITEM(Value, function, functions)
        become_twin(&copy, function, &hidden);
    FOR_EACH_(alias, LLVMGetFirstGlobalAlias(copy.device), LLVMGetNextGlobalAlias)
        LLVMSetLinkage(alias, LLVMPrivateLinkage);
    if (!lowering->options.screened)
        ir_visit_instructions(&copy, drop_unroll_pragma);
    ir_visit_instructions(&copy, keep_promises);
    promote_locals(&copy);
    call_twins(&copy);
    find_index_arithmetic(&copy);
    Map cursors = find_cursors(&copy);
    FOR_EACH_FUNCTION(function, copy.device)
        if (!LLVMIsDeclaration(function) && ir_name_starts(function, CUSIM_CHECKED_PREFIX))
            instrument_function(&copy, function, &cursors);
    map_free(&cursors);
    copy_link_back(lowering, &copy, &hidden);
    list_free(&functions);
}
