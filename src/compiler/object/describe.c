// Builds the CusimModule that tells the runtime of this object's kernels and variables, and
// enforces the limits that ptxas would. Runs before optimisation, so that a kernel's shared memory
// and parameters are those of its source.
#include "abi/limits.h"
#include "base/pages.h"
#include "compiler/checked_form/form.h"
#include "compiler/ir/device_calls.h"
#include "compiler/ir/diagnostics.h"
#include "compiler/ir/ir.h"
#include "compiler/ir/reach.h"
#include "compiler/ir/source.h"
#include "compiler/loops_form/form.h"
#include "compiler/object/kept.h"
#include "compiler/threads/copies.h"
#include "compiler/threads/localize.h"

#include <stdlib.h>

_Static_assert(CUSIM_ABI_VERSION == 3 && CUSIM_FORM_COUNT == 3,
               "the records below are laid out as in this version of abi.h");

static Value stand_in_for(Lowering *lowering, size_t host_symbol) {
    char *name = format_text(HOST_STAND_IN_FORMAT, host_symbol);
    Value declaration = LLVMAddGlobal(lowering->device, lowering->i8, name);
    free(name);
    return declaration;
}

// Passes the parameter that lies at the next free offset, and lists where that is.
static Value pass_parameter(Lowering *lowering, Value kernel, unsigned index, Value buffer,
                            uint64_t *bytes, List *layout) {
    LLVMAttributeRef by_value = ir_attribute(kernel, index + 1, "byval");
    LLVMAttributeRef aligned = ir_attribute(kernel, index + 1, "align");
    Type type =
        by_value ? LLVMGetTypeAttributeValue(by_value) : LLVMTypeOf(LLVMGetParam(kernel, index));
    uint64_t offset =
        round_up(*bytes, by_value && aligned ? LLVMGetEnumAttributeValue(aligned)
                                             : LLVMABIAlignmentOfType(lowering->layout, type));
    uint64_t size = ir_size_of(lowering, type);
    *bytes = offset + size;
    list_add(layout, IR_STRUCT(lowering, ir_i32(lowering, (uint32_t)offset),
                               ir_i32(lowering, (uint32_t)size)));

    Value address = ir_at_offset(lowering, buffer, offset);
    return by_value ? address : LLVMBuildLoad2(lowering->builder, type, address, "");
}

// The CusimEntry. It has no line table, so the kernel must not be inlined into it.
static Value define_entry(Lowering *lowering, Value kernel, uint64_t *bytes, List *layout) {
    Value entry =
        LLVMAddFunction(lowering->device, ENTRY_NAME,
                        LLVMFunctionType(lowering->void_type, &lowering->pointer, 1, false));
    ir_build_body(lowering, entry);
    unsigned count = LLVMCountParams(kernel);
    Value *arguments = allocate(count, sizeof(Value));
    for (unsigned i = 0; i < count; i++)
        arguments[i] = pass_parameter(lowering, kernel, i, LLVMGetParam(entry, 0), bytes, layout);
    Value call = LLVMBuildCall2(lowering->builder, LLVMGlobalGetValueType(kernel), kernel,
                                arguments, count, "");
    for (unsigned index = 1; index <= count; index++)
        ir_copy_attributes(call, kernel, index);
    LLVMBuildRetVoid(lowering->builder);
    free(arguments);
    ir_remove_attribute(kernel, LLVMAttributeFunctionIndex, "alwaysinline");
    ir_add_attribute(lowering, kernel, "noinline", 0);
    return entry;
}

// Through direct calls. The runtime places the others when it meets them.
static List find_shared_sites(const CallGraph *from_kernel) {
    List sites = {0};
    Map seen = {0};
    FOR_EACH_ITEM(const CallNode *, node, from_kernel->as_met)
        FOR_EACH_INSTRUCTION(call, node->function)
            if (ir_calls(call, "cusim_abi_shared") && map_mark(&seen, LLVMGetOperand(call, 0)))
                list_add(&sites, LLVMGetOperand(call, 0));
    map_free(&seen);
    return sites;
}

static uint32_t find_services(const CallGraph *from_kernel) {
    uint32_t flags = 0;
    FOR_EACH_ITEM(const CallNode *, node, from_kernel->as_met) {
        if (ir_name_is(node->function, "cusim_abi_printf"))
            flags |= CUSIM_KERNEL_PRINTS;
        if (ir_name_starts(node->function, "cusim_abi_malloc") ||
            ir_name_is(node->function, "cusim_abi_free"))
            flags |= CUSIM_KERNEL_USES_HEAP;
    }
    return flags;
}

static uint64_t static_shared_bytes(const List *sites) {
    SharedLayout layout = {0};
    FOR_EACH_ITEM(Value, site, *sites)
        shared_site_place(&layout, site, &(SharedPlace){0});
    return layout.gpu_bytes;
}

// Scalars live in registers on a GPU.
static uint32_t local_bytes(const Lowering *lowering, Value kernel) {
    uint64_t bytes = 0;
    FOR_EACH_INSTRUCTION(instruction, kernel)
        if (LLVMIsAAllocaInst(instruction) && !ir_is_variable(instruction))
            bytes += ir_size_of(lowering, LLVMGetAllocatedType(instruction));
    return bytes < UINT32_MAX ? (uint32_t)bytes : UINT32_MAX;
}

static void enforce_limit(Lowering *lowering, Value where, const char *name, const char *what,
                          uint64_t bytes, unsigned limit) {
    if (bytes > limit)
        diagnose_error(lowering, where, "'%s' needs %llu bytes of %s, and the limit is %u", name,
                       (unsigned long long)bytes, what, limit);
}

// Under -rdc another file may define or replace a function.
static bool calls_unseen_code(const Lowering *lowering, const CallGraph *from_kernel) {
    FOR_EACH_ITEM(const CallNode *, node, from_kernel->as_met)
        if (node->calls_indirectly ||
            (lowering->options.relocatable && ir_name_starts(node->function, CUSIM_PLAIN_PREFIX) &&
             (LLVMIsDeclaration(node->function) ||
              LLVMGetLinkage(node->function) == LLVMWeakAnyLinkage)))
            return true;
    return false;
}

// What any shared variable of this file needs.
static uint32_t shared_alignment(const Lowering *lowering) {
    uint32_t alignment = WIDEST_ACCESS;
    FOR_EACH_GLOBAL(global, lowering->device)
        if (ir_space_of(global) == SPACE_SHARED && LLVMGetAlignment(global) > alignment)
            alignment = LLVMGetAlignment(global);
    return alignment;
}

static Value describe_kernel(Lowering *lowering, const HostSymbol *symbol, Value stub) {
    Value kernel = symbol->device;
    CallGraph graph = {0};
    call_graph_node(&graph, kernel);
    List layout = {0}, sites = find_shared_sites(&graph);
    uint64_t parameter_bytes = 0;
    Value entry = define_entry(lowering, kernel, &parameter_bytes, &layout);
    char *name = source_name(lowering, kernel);
    enforce_limit(lowering, kernel, name, "static shared memory", static_shared_bytes(&sites),
                  MAX_STATIC_SHARED);
    enforce_limit(lowering, kernel, name, "parameters", parameter_bytes, MAX_PARAMETER_BYTES);

    Value record = IR_STRUCT(
        lowering, source_site(lowering, kernel, name), entry, form_twin_of(lowering, entry),
        loops_form_promise(lowering, entry, &sites, parameter_bytes), stub,
        kernel_handle(lowering, symbol),
        kept_promise_cost(lowering, entry, &sites, parameter_bytes), ir_table(lowering, &layout),
        ir_table(lowering, &sites), ir_i32(lowering, (uint32_t)layout.count),
        ir_i32(lowering, (uint32_t)parameter_bytes), ir_i32(lowering, (uint32_t)sites.count),
        ir_i32(lowering, symbol->max_threads), ir_i32(lowering, local_bytes(lowering, kernel)),
        ir_i32(lowering, form_kernel_flags(&graph) | find_services(&graph) |
                             CUSIM_KERNEL_GUARDS_ACCESSES |
                             (calls_unseen_code(lowering, &graph) ? 0 : CUSIM_KERNEL_LISTS_SHARED) |
                             (lowering->options.debug ? CUSIM_KERNEL_DEBUGGABLE : 0)),
        ir_i32(lowering, calls_unseen_code(lowering, &graph) ? 0 : shared_alignment(lowering)),
        ir_i32(lowering, symbol->required_block), ir_i32(lowering, symbol->required_cluster),
        ir_i32(lowering, symbol->max_cluster_blocks));
    free(name);
    call_graph_free(&graph);
    list_free(&sites);
    list_free(&layout);
    return record;
}

// Whichever of the two holds its description.
static Value as_declared(const Lowering *lowering, Value variable) {
    Value copies = copies_of(lowering, variable);
    return copies && !source_global_description(variable) ? copies : variable;
}

static Value describe_variable(Lowering *lowering, Value variable, Value shadow) {
    bool managed = variable_is_managed(lowering, variable);
    CusimVariableKind kind = managed                                   ? CUSIM_VARIABLE_MANAGED
                             : ir_space_of(variable) == SPACE_CONSTANT ? CUSIM_VARIABLE_CONSTANT
                                                                       : CUSIM_VARIABLE_DEVICE;
    char *name = source_name(lowering, as_declared(lowering, variable));
    Value copies = copies_of(lowering, variable);
    Type flag = LLVMInt16TypeInContext(lowering->context);
    Value record =
        IR_STRUCT(lowering, ir_string(lowering, name), shadow,
                  LLVMConstPointerCast(variable, lowering->pointer),
                  ir_i64(lowering, ir_size_of(lowering, LLVMGlobalGetValueType(variable))),
                  ir_i32(lowering, kind), LLVMConstInt(flag, LLVMIsGlobalConstant(variable), false),
                  LLVMConstInt(flag, lowering->options.image || lowering->options.from_ptx, false),
                  copies ? copies : lowering->null);
    free(name);
    return record;
}

static void enforce_constant_limit(Lowering *lowering) {
    uint64_t bytes = 0;
    FOR_EACH_GLOBAL(global, lowering->device) {
        // clang also puts constexpr tables here, which are no __constant__ variables to nvcc.
        if (ir_space_of(global) != SPACE_CONSTANT || !LLVMIsExternallyInitialized(global) ||
            LLVMIsDeclaration(global))
            continue;
        bytes += ir_size_of(lowering, LLVMGlobalGetValueType(global));
        if (bytes > MAX_CONSTANT_BYTES) {
            char *name = source_name(lowering, as_declared(lowering, global));
            diagnose_error(lowering, as_declared(lowering, global),
                           "'%s' brings this file's constant memory to %llu bytes, and the limit "
                           "is %d",
                           name, (unsigned long long)bytes, MAX_CONSTANT_BYTES);
            free(name);
            return;
        }
    }
}

// The runtime fills in the forms that are made later.
static Value writable(Value table) {
    if (!LLVMIsNull(table))
        LLVMSetGlobalConstant(table, false);
    return table;
}

void describe_module(Lowering *lowering) {
    enforce_constant_limit(lowering);
    List kernels = {0}, variables = {0};
    List functions = form_function_rows(lowering), constants = form_constants(lowering);
    Map described = {0};
    for (size_t i = 0; i < lowering->host_symbols.count; i++) {
        const HostSymbol *symbol = lowering->host_symbols.items[i];
        if (!symbol->device || LLVMIsDeclaration(symbol->device))
            continue;
        map_mark(&described, symbol->device);
        Value host = stand_in_for(lowering, i);
        if (symbol->is_kernel)
            list_add(&kernels, describe_kernel(lowering, symbol, host));
        else
            list_add(&variables, describe_variable(lowering, symbol->device, host));
    }
    // The host cannot name these, but they are device memory all the same.
    FOR_EACH_GLOBAL(global, lowering->device)
        if (copies_of(lowering, global) && !LLVMIsDeclaration(global) &&
            map_mark(&described, global))
            list_add(&variables, describe_variable(lowering, global, lowering->null));

    FOR_EACH_ITEM(Value, constant, constants)
        if (map_mark(&described, constant))
            list_add(&variables, describe_variable(lowering, constant, lowering->null));

    Value record = IR_STRUCT(
        lowering, ir_i32(lowering, CUSIM_ABI_VERSION),
        ir_i32(lowering, lowering->options.architecture), ir_i32(lowering, (uint32_t)kernels.count),
        ir_i32(lowering, (uint32_t)variables.count), writable(ir_table(lowering, &kernels)),
        ir_table(lowering, &variables), writable(ir_table(lowering, &functions)),
        kept_promise_code(lowering), ir_i32(lowering, (uint32_t)functions.count),
        ir_i32(lowering, pointers_may_need_others(lowering->device)));
    LLVMSetLinkage(ir_constant(lowering, record, MODULE_RECORD_NAME), LLVMExternalLinkage);
    map_free(&described);
    list_free(&variables);
    list_free(&kernels);
    list_free(&functions);
    list_free(&constants);
}
