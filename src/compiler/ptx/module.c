#include "compiler/ptx/module.h"

#include "compiler/ir/abi_calls.h"
#include "compiler/ir/device_calls.h"
#include "compiler/ptx/operation.h"
#include "compiler/ptx/symbols.h"
#include "compiler/ptx/unit.h"

#include <stdlib.h>
#include <string.h>

void ptx_unit_fail(PtxUnit *unit, unsigned line, char *problem) {
    if (unit->module.error) {
        free(problem);
        return;
    }
    unit->module.error = problem;
    unit->module.error_line = line;
}

// The later passes know some names as the runtime's, the C library's or CUDA's.
char *ptx_llvm_name(PtxText name) {
    static const char taken[] =
        "threadIdx blockIdx blockDim gridDim memcpy memmove memset memcmp strlen";
    bool clashes = ptx_list_find(ptx_text(taken), ' ', name) >= 0 ||
                   memmem(name.start, (size_t)name.length, "cusim_", strlen("cusim_"));
    return format_text("%s%.*s", clashes ? "ptx." : "", name.length, name.start);
}

LLVMLinkage ptx_llvm_linkage(const PtxUnit *unit, PtxLinkage linkage) {
    if (linkage == PTX_INTERNAL || (linkage != PTX_EXTERN && !unit->lowering->options.relocatable))
        return LLVMInternalLinkage;
    return linkage == PTX_WEAK ? LLVMWeakODRLinkage : LLVMExternalLinkage;
}

HostSymbol *ptx_show_to_host(const PtxUnit *unit, PtxText name, Value device, LLVMLinkage linkage) {
    Lowering *lowering = unit->lowering;
    Value text =
        LLVMConstStringInContext2(lowering->context, name.start, (size_t)name.length, false);
    HostSymbol *symbol = list_add_new(&lowering->host_symbols, sizeof *symbol);
    Value host = ir_add_global(lowering->host, text, "cusim.name", LLVMPrivateLinkage);
    LLVMSetGlobalConstant(host, true);
    *symbol = (HostSymbol){.host = host, .device = device, .linkage = linkage};
    return symbol;
}

// ---- Functions ----

// `byval` is how describe_module learns a parameter's size and alignment.
static void declare_kernel(PtxUnit *unit, const PtxFunction *kernel, Value function) {
    Lowering *lowering = unit->lowering;
    for (unsigned i = 0; i < kernel->parameters.count; i++) {
        const PtxVariable *parameter = kernel->parameters.items[i];
        Type type = LLVMArrayType2(lowering->i8, parameter->declaration.size);
        LLVMAddAttributeAtIndex(
            function, i + 1,
            LLVMCreateTypeAttribute(lowering->context, ir_attribute_kind("byval"), type));
        LLVMSetParamAlignment(LLVMGetParam(function, i), parameter->declaration.alignment);
    }
    HostSymbol *symbol = ptx_show_to_host(unit, kernel->name, function, LLVMInternalLinkage);
    symbol->is_kernel = true;
    symbol->device_name = format_text("%s", ir_name(function));
    symbol->max_threads = kernel->max_threads;
    symbol->required_block = kernel->required_block;
    symbol->required_cluster = kernel->required_cluster;
    symbol->max_cluster_blocks = kernel->max_cluster_blocks;
}

// The first of a name counts, so those with a body are declared first.
static void declare_function(PtxUnit *unit, const PtxFunction *declaration) {
    Lowering *lowering = unit->lowering;
    if (ptx_find_symbol(&unit->names, declaration->name)) {
        if (declaration->is_defined)
            ptx_unit_fail(unit, declaration->line,
                          format_text("a second definition of the PTX function %.*s",
                                      PTX_QUOTE(declaration->name)));
        return;
    }
    char *name = ptx_llvm_name(declaration->name);
    Value function = LLVMAddFunction(
        lowering->device, name,
        ptx_function_type(lowering, declaration->parameters.count + !declaration->is_kernel));
    free(name);
    ptx_declare_at(&unit->names, declaration->name, &(PtxDeclaration){.storage = PTX_CODE},
                   function)
        ->function = declaration;
    if (!declaration->is_defined)
        ptx_define_external(unit, declaration, function);
    else if (declaration->is_kernel)
        declare_kernel(unit, declaration, function);
    else
        LLVMSetLinkage(function, ptx_llvm_linkage(unit, declaration->linkage));
}

static void declare_parameters(PtxEmitter *emitter, const List *parameters, unsigned first) {
    for (unsigned i = 0; i < parameters->count; i++) {
        const PtxVariable *parameter = parameters->items[i];
        ptx_declare_at(emitter, parameter->name, &parameter->declaration,
                       LLVMGetParam(emitter->function, first + i));
    }
}

static void define_function(PtxUnit *unit, const PtxFunction *definition) {
    Lowering *lowering = unit->lowering;
    Value function = ptx_find_symbol(&unit->names, definition->name)->slots[0];
    PtxEmitter emitter = ptx_emitter_start(lowering, function);
    emitter.unit = unit;
    // Triton moves elements between lanes, and counts on that to come between loading and storing
    // them. Only the checker would mind.
    emitter.shuffles_order =
        unit->module.is_upstream && definition->required_block && !lowering->options.unchecked;
    declare_parameters(&emitter, &definition->results, 0);
    declare_parameters(&emitter, &definition->parameters, !definition->is_kernel);

    // The first block is for the allocas.
    LLVMPositionBuilderAtEnd(lowering->builder,
                             LLVMAppendBasicBlockInContext(lowering->context, function, ""));
    BasicBlock body = LLVMAppendBasicBlockInContext(lowering->context, function, "");
    ptx_lines_enter(&emitter, definition);
    LLVMBuildBr(lowering->builder, body);
    LLVMPositionBuilderAtEnd(lowering->builder, body);
    List pieces = ptx_split_depot(&emitter, &definition->body);
    if (definition->missing)
        ptx_refuse(&emitter, definition->line, format_text("%s", definition->missing));
    else
        ptx_emit(&emitter, &definition->body);
    LLVMBuildRetVoid(lowering->builder);
    if (lowering->options.fuse)
        ptx_fuse(&emitter);
    list_free_with_items(&pieces);
    ptx_emitter_free(&emitter);
}

// Every shared access asks for the origin, and within a thread the answer never changes.
static void mark_constant_calls(const Lowering *lowering) {
    FOR_EACH_FUNCTION(function, lowering->device) {
        if (abi_call_has(function, CALL_IS_CONSTANT)) {
            ir_mark_pure(lowering, function);
            ir_add_attribute(lowering, function, "speculatable", 0);
        }
    }
}

// ---- The object ----

static void translate(PtxUnit *unit, const char *path) {
    for (int with_body = 1; with_body >= 0; with_body--)
        FOR_EACH_ITEM(const PtxFunction *, function, unit->module.functions)
            if (function->is_defined == with_body)
                declare_function(unit, function);
    ptx_lines_start(unit, path);
    ptx_define_variables(unit);
    FOR_EACH_ITEM(const PtxFunction *, function, unit->module.functions)
        if (function->is_defined && !unit->module.error)
            define_function(unit, function);
    ptx_lines_finish(unit);
    FOR_EACH_ITEM(const PtxFunction *, function, unit->module.functions) {
        const PtxSymbol *symbol = ptx_find_symbol(&unit->names, function->name);
        if (function->is_kernel && symbol && symbol->function == function)
            kernel_replace_by_handle(unit->lowering, symbol->slots[0],
                                     ptx_llvm_linkage(unit, function->linkage));
    }
}

PtxProblem ptx_load_module(Lowering *lowering, const char *text, const char *path) {
    PtxUnit unit = {.lowering = lowering,
                    .module = ptx_parse_module(text),
                    .names = ptx_emitter_start(lowering, NULL)};
    unit.names.unit = &unit;
    lowering->options.architecture = unit.module.architecture;
    if (!unit.module.error)
        translate(&unit, path);
    PtxProblem problem = {unit.module.error, unit.module.error_line, unit.module.is_lacking};
    unit.module.error = NULL;
    ptx_module_free(&unit.module);
    ptx_emitter_free(&unit.names);
    mark_constant_calls(lowering);
    return problem;
}

static bool is_read_within(const Lowering *lowering, Value pointer, uint64_t offset,
                           uint64_t size) {
    FOR_EACH_USE(use, pointer) {
        Value user = LLVMGetUser(use);
        int64_t step;
        if (LLVMIsALoadInst(user)
                ? offset > size || ir_size_of(lowering, LLVMTypeOf(user)) > size - offset
                : !LLVMIsAGetElementPtrInst(user) ||
                      !address_distance(lowering, pointer, user, &step) ||
                      !is_read_within(lowering, user, offset + (uint64_t)step, size))
            return false;
    }
    return true;
}

// A parameter that is only read, at known places, needs no copy and no checks.
static void pass_in_place(const Lowering *lowering, Value kernel) {
    for (unsigned index = 1; index <= LLVMCountParams(kernel); index++) {
        Value parameter = LLVMGetParam(kernel, index - 1);
        Type type = LLVMGetTypeAttributeValue(ir_attribute(kernel, index, "byval"));
        if (!is_read_within(lowering, parameter, 0, ir_size_of(lowering, type)))
            continue;
        LLVMSetValueName(parameter, OWN_STORAGE_NAME);
        ir_remove_attribute(kernel, index, "byval");
        FOR_EACH_USE(use, kernel)
            if (ir_is_callee_use(use))
                ir_remove_attribute(LLVMGetUser(use), index, "byval");
    }
}

// Runs after describe_module, and takes back what that assumes of code from clang.
void settle_ptx_module(Lowering *lowering) {
    FOR_EACH_ITEM(HostSymbol *, symbol, lowering->host_symbols) {
        symbol->is_managed = false; // host code reaches those through a pointer
        if (symbol->is_kernel)
            pass_in_place(lowering, symbol->device);
    }
}
