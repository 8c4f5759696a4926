// Reads the code that objects kept, cuts it down to what was asked for, and in the end leaves its
// variables and the addresses of its functions to those objects.
#include "compiler/object/kept.h"

#include "abi/kept_code.h"
#include "compiler/checked_form/form.h"
#include "compiler/counting_form/form.h"
#include "compiler/ir/diagnostics.h"
#include "compiler/ir/ir.h"
#include "compiler/ir/reach.h"
#include "compiler/loops_form/form.h"

#include <llvm-c/Comdat.h>
#include <llvm-c/Linker.h>
#include <stdlib.h>
#include <string.h>

typedef struct Import {
    char *name;
    unsigned part, index;
} Import;

// Returns a buffer for each part.
static List split_parts(const char *path) {
    LLVMMemoryBufferRef file;
    char *message;
    if (LLVMCreateMemoryBufferWithContentsOfFile(path, &file, &message))
        diagnose_bug("cannot read %s: %s", path, message);
    List parts = {0};
    const char *next = LLVMGetBufferStart(file), *end = next + LLVMGetBufferSize(file);
    for (uint64_t size; (size_t)(end - next) >= sizeof size; next += size) {
        memcpy(&size, next, sizeof size);
        next += sizeof size;
        if (size > (size_t)(end - next))
            diagnose_bug("%s is cut short", path);
        list_add(&parts, LLVMCreateMemoryBufferWithMemoryRangeCopy(next, size, "kept"));
    }
    LLVMDisposeMemoryBuffer(file);
    return parts;
}

static Value note_of(LLVMModuleRef module, const char *name) {
    Value note = LLVMGetNamedGlobal(module, name);
    if (!note)
        diagnose_bug("the kept code lacks %s", name);
    return note;
}

// These take an aggregate that may be all zeros, which has no operands.
static unsigned count_of(Value aggregate) {
    return ir_member_count(LLVMTypeOf(aggregate));
}

static uint64_t number_at(Value aggregate, unsigned index) {
    return LLVMConstIntGetZExtValue(LLVMGetAggregateElement(aggregate, index));
}

static void read_options(Lowering *lowering, LLVMModuleRef part) {
    LoweringOptions *options = &lowering->options;
    Value settings = LLVMGetInitializer(note_of(part, KEPT_OPTIONS));
    options->debug |= number_at(settings, KEPT_DEBUG);
    options->sanitized |= number_at(settings, KEPT_SANITIZED);
    options->relocatable = number_at(settings, KEPT_RELOCATABLE);
    options->from_ptx = number_at(settings, KEPT_FROM_PTX);
    options->architecture = (unsigned)number_at(settings, KEPT_ARCHITECTURE);
}

// Those of KEPT_KERNELS that were asked for.
static List chosen_rows(LLVMModuleRef module, const char *numbers) {
    List rows = {0};
    Value all = LLVMGetInitializer(note_of(module, KEPT_KERNELS));
    for (char *end; numbers && *numbers; numbers = end + (*end == ',')) {
        unsigned long number = strtoul(numbers, &end, 10);
        if (end == numbers || number >= count_of(all))
            diagnose_bug("the kept code has no kernel '%s'", numbers);
        list_add(&rows, LLVMGetOperand(all, (unsigned)number));
    }
    return rows;
}

// Then it needs its own copy of each function that they may name.
static bool counts_through_pointers(const Lowering *lowering, Value entry) {
    return lowering->options.counted && LLVMIsAFunction(entry) &&
           reach_of(&(List){(void *[]){entry}, 1, 1}).calls_pointers;
}

static bool needs_other_parts(const Lowering *lowering, LLVMModuleRef home, const char *kernels) {
    List rows = chosen_rows(home, kernels);
    bool needs = !kernels;
    FOR_EACH_ITEM(Value, row, rows)
        needs |= kernel_calls_other_file(lowering, LLVMGetOperand(row, KEPT_ENTRY)) ||
                 counts_through_pointers(lowering, LLVMGetOperand(row, KEPT_ENTRY));
    list_free(&rows);
    return needs;
}

static char *imports_name(size_t part) {
    return format_text(KEPT_IMPORTS ".%zu", part);
}

static void rename_to(Value symbol, char *name) {
    LLVMSetValueName(symbol, name);
    free(name);
}

// The linker would give a static variable and its initial value different suffixes.
static void keep_names_apart(LLVMModuleRef part, size_t number) {
    FOR_EACH_GLOBAL(global, part)
        if (LLVMGetLinkage(global) == LLVMInternalLinkage &&
            ir_name_starts(global, CUSIM_VARIABLE_PREFIX))
            rename_to(global, format_text(CUSIM_VARIABLE_PREFIX "%zu.%s", number,
                                          ir_name(global) + strlen(CUSIM_VARIABLE_PREFIX)));
}

static void add_part(Lowering *lowering, LLVMModuleRef part, size_t number, bool is_home) {
    read_options(lowering, part);
    keep_names_apart(part, number);
    LLVMSetLinkage(note_of(part, MODULE_RECORD_NAME), LLVMPrivateLinkage);
    if (is_home)
        LLVMSetLinkage(note_of(part, KEPT_KERNELS), LLVMExternalLinkage);
    else
        LLVMDeleteGlobal(note_of(part, KEPT_KERNELS));
    Value imports = note_of(part, KEPT_IMPORTS);
    LLVMSetLinkage(imports, LLVMExternalLinkage);
    rename_to(imports, imports_name(number));
    if (!lowering->device)
        lowering->device = part;
    else if (LLVMLinkModules2(lowering->device, part))
        diagnose_bug("cannot link the code that the objects kept");
}

static void list_imports(Lowering *lowering, size_t part) {
    char *name = imports_name(part);
    Value table = LLVMGetNamedGlobal(lowering->device, name);
    free(name);
    for (unsigned i = 0; table && i < count_of(LLVMGetInitializer(table)); i++) {
        Value symbol = ir_base_object(LLVMGetOperand(LLVMGetInitializer(table), i));
        if (!*ir_name(symbol))
            LLVMSetValueName(symbol, "unnamed");
        Import *import = list_add_new(&lowering->imports, sizeof *import);
        *import = (Import){format_text("%s", ir_name(symbol)), (unsigned)part, i};
    }
}

// In the order in which they were linked, so that the same weak function wins.
static void link_parts(Lowering *lowering, const Revival *revival) {
    List parts = split_parts(revival->path);
    if (revival->part >= parts.count)
        diagnose_bug("the kept code has no part %u", revival->part);
    LLVMModuleRef home = ir_parse(lowering, parts.items[revival->part]);
    read_options(lowering, home);
    bool takes_all = needs_other_parts(lowering, home, revival->kernels);
    lowering->device = NULL;
    for (size_t i = 0; i < parts.count; i++) {
        if (i == revival->part)
            add_part(lowering, home, i, true);
        else if (takes_all)
            add_part(lowering, ir_parse(lowering, parts.items[i]), i, false);
    }
    FOR_EACH_(alias, LLVMGetFirstGlobalAlias(lowering->device), LLVMGetNextGlobalAlias) {
        LLVMReplaceAllUsesWith(alias, LLVMAliasGetAliasee(alias));
        LLVMSetLinkage(alias, LLVMPrivateLinkage);
    }
    for (size_t i = 0; i < parts.count; i++)
        list_imports(lowering, i);
    list_free(&parts);
}

static void make_local(Value symbol) {
    if (LLVMIsDeclaration(symbol) || LLVMGetLinkage(symbol) == LLVMPrivateLinkage ||
        ir_name_starts(symbol, "llvm."))
        return;
    LLVMSetLinkage(symbol, LLVMInternalLinkage);
    LLVMSetComdat(symbol, NULL);
}

// Leaves what the entries reach. With no entries, that is what any pointer may name.
static void cut_down(Lowering *lowering, const List *entries) {
    List roots = {0};
    bool keeps_all = !entries->count;
    FOR_EACH_ITEM(Value, entry, *entries)
        keeps_all |= counts_through_pointers(lowering, entry);
    FOR_EACH_FUNCTION(function, lowering->device)
        make_local(function);
    FOR_EACH_GLOBAL(global, lowering->device) {
        make_local(global);
        if (keeps_all && ir_name_starts(global, KEPT_IMPORTS))
            list_add(&roots, global);
    }
    FOR_EACH_ITEM(Value, entry, *entries)
        list_add(&roots, entry);
    FOR_EACH_ITEM(Value, root, roots)
        LLVMSetLinkage(root, LLVMExternalLinkage);
    ir_run_passes(lowering, lowering->device, "globaldce");
    FOR_EACH_ITEM(Value, root, roots)
        LLVMSetLinkage(root, LLVMInternalLinkage);
    list_free(&roots);
}

// A later pass may give the name of one that has gone to something else.
static void forget_unused_imports(const Lowering *lowering) {
    FOR_EACH_ITEM(Import *, import, lowering->imports)
        if (!LLVMGetNamedGlobal(lowering->device, import->name) &&
            !LLVMGetNamedFunction(lowering->device, import->name))
            *import->name = '\0';
}

static Value promise_loops(Lowering *lowering, Value row) {
    List sites = {0};
    Value listed = LLVMGetOperand(row, KEPT_SHARED_SITES);
    for (unsigned i = 0; i < count_of(listed); i++)
        list_add(&sites, LLVMGetOperand(listed, i));
    Value form = loops_form_promise(lowering, LLVMGetOperand(row, KEPT_ENTRY), &sites,
                                    number_at(row, KEPT_PARAMETER_BYTES));
    if (lowering->options.counted)
        form = counting_form_promise(lowering, LLVMGetOperand(row, KEPT_ENTRY), &sites, form);
    list_free(&sites);
    return form;
}

void kept_revive(Lowering *lowering, const Revival *revival) {
    LoweringOptions *options = &lowering->options;
    options->revived = options->image = options->all_forms = true;
    options->unchecked = !revival->checked && !options->screened;
    options->no_loops |= revival->checked;
    link_parts(lowering, revival);
    options->debug &= !options->counted; // a profile is of the code that would be shipped

    List rows = chosen_rows(lowering->device, revival->kernels), entries = {0}, forms = {0};
    FOR_EACH_ITEM(Value, row, rows) {
        list_add(&entries, LLVMGetOperand(row, KEPT_ENTRY));
        if (!revival->checked) {
            list_add(&forms, promise_loops(lowering, row));
            if (!LLVMIsNull(forms.items[forms.count - 1]))
                list_add(&entries, forms.items[forms.count - 1]);
        }
    }
    cut_down(lowering, &entries);
    forget_unused_imports(lowering);

    // Checked code needs these promises even if the runtime does not.
    List functions = options->unchecked ? (List){0} : form_function_rows(lowering);
    if (revival->kernels)
        list_free(&functions);
    for (size_t i = 0; revival->checked && i < entries.count; i++)
        list_add(&forms, form_twin_of(lowering, entries.items[i]));
    FOR_EACH_ITEM(Value, entry, entries)
        if (options->screened && LLVMIsAFunction(entry))
            form_twin_of(lowering, entry);
    Value record = IR_STRUCT(lowering, ir_table(lowering, &forms), ir_table(lowering, &functions),
                             ir_i32(lowering, (uint32_t)functions.count));
    LLVMSetLinkage(ir_constant(lowering, record, MODULE_RECORD_NAME), LLVMExternalLinkage);
    list_free(&functions);
    list_free(&forms);
    list_free(&entries);
    list_free(&rows);
}

// A new declaration, since the C API cannot take back that a symbol is in this shared object.
static void import_variable(const Lowering *lowering, Value variable, const char *name) {
    Value import = LLVMAddGlobalInAddressSpace(lowering->device, LLVMGlobalGetValueType(variable),
                                               name, ir_space_of(variable));
    LLVMSetLinkage(import, LLVMExternalWeakLinkage);
    LLVMSetGlobalConstant(import, LLVMIsGlobalConstant(variable));
    LLVMSetAlignment(import, LLVMGetAlignment(variable));
    LLVMReplaceAllUsesWith(variable, import);
    LLVMDeleteGlobal(variable);
}

// Direct calls keep this module's own copy.
static void import_address(const Lowering *lowering, Value function, const char *name) {
    Value import = LLVMAddFunction(lowering->device, name, LLVMGlobalGetValueType(function));
    LLVMSetLinkage(import, LLVMExternalWeakLinkage);
    LLVMReplaceAllUsesWith(function, import);
    if (!LLVMIsDeclaration(function))
        ir_redirect_calls(import, function);
}

// Runs once the forms are made, since they fold constants and inline through pointers.
void declare_imports(Lowering *lowering) {
    FOR_EACH_ITEM(Import *, import, lowering->imports) {
        Value variable = LLVMGetNamedGlobal(lowering->device, import->name);
        Value function = LLVMGetNamedFunction(lowering->device, import->name);
        char *name =
            format_text("%s" IMPORT_MARK "%u.%u", import->name, import->part, import->index);
        if (variable)
            import_variable(lowering, variable, name);
        else if (function && (LLVMIsDeclaration(function) || ir_has_address_taken(function)))
            import_address(lowering, function, name);
        free(name);
        free(import->name);
    }
    list_free_with_items(&lowering->imports);
    ir_run_passes(lowering, lowering->device, "globaldce");
}
