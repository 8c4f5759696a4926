// Under -G, makes the debug information tell a stock debugger where CUDA's variables are.
//
// A shared variable is described as lying behind a CusimSharedView, which the prologues fill. A
// local variable would do for printing, but gdb confines a watchpoint on one to its own thread.
// Runs before localize_variables, which turns the address that is shown into the block's.
#include "compiler/ir/ir.h"
#include "compiler/ir/source.h"
#include "compiler/threads/copies.h"

#include <llvm-c/DebugInfo.h>
#include <stdlib.h>
#include <string.h>

typedef LLVMMetadataRef Metadata;

// The C API has no setters for these, so they are changed as operands.
enum {
    EXPRESSION_VARIABLE = 0,
    EXPRESSION_OPERATIONS = 1,
    SUBPROGRAM_NAME = 2,
    UNIT_PRODUCER = 1,
    UNIT_GLOBALS = 6,
};

enum { DW_OP_DEREF = 0x06, DW_OP_DUP = 0x12, DW_OP_PLUS = 0x22 };
enum { DW_ATE_FLOAT = 4, DW_ATE_SIGNED = 5 };

// From the address of a CusimCopies to that of the copy that is shown.
#define TO_SHOWN_COPY DW_OP_DUP, DW_OP_DEREF, DW_OP_DEREF, DW_OP_PLUS, DW_OP_DEREF

// Nor can it make declarations. gdb looks for their names in the runtime's symbol table.
#define BUILT_IN(name, type)                                                                  \
    "!DIGlobalVariableExpression(expr: !DIExpression(), var: !DIGlobalVariable(name: \"" name \
    "\", scope: null, isLocal: false, isDefinition: false, type: " type "))"
#define TRIPLE(name) \
    "!DICompositeType(tag: DW_TAG_structure_type, name: \"" name "\", size: 96, elements: !2)"
#define MEMBER(name, offset)                                                          \
    "!DIDerivedType(tag: DW_TAG_member, name: \"" name "\", baseType: !1, size: 32, " \
    "offset: " #offset ")"

// clang-format off
static const char built_ins_text[] =
    "!built_ins = !{!0}\n"
    "!0 = !{" BUILT_IN("threadIdx", "!3") ", " BUILT_IN("blockIdx", "!3") ", "
              BUILT_IN("blockDim", "!4") ", " BUILT_IN("gridDim", "!4") ", !5}\n"
    "!1 = !DIBasicType(name: \"unsigned int\", size: 32, encoding: DW_ATE_unsigned)\n"
    "!2 = !{" MEMBER("x", 0) ", " MEMBER("y", 32) ", " MEMBER("z", 64) "}\n"
    "!3 = " TRIPLE("uint3") "\n"
    "!4 = " TRIPLE("dim3") "\n"
    "!5 = !DIGlobalVariableExpression(expr: !DIExpression(DW_OP_constu, 32, DW_OP_stack_value), "
         "var: !DIGlobalVariable(name: \"warpSize\", scope: null, isLocal: true, "
         "type: !DIBasicType(name: \"int\", size: 32, encoding: DW_ATE_signed)))\n";
// clang-format on

typedef struct Describer {
    Lowering *lowering;
    LLVMDIBuilderRef builder;
    Value unit;
    List additions; // to the unit's globals
    Map views;      // of the shared variables
} Describer;

static Value as_value(const Lowering *lowering, Metadata metadata) {
    return LLVMMetadataAsValue(lowering->context, metadata);
}

static Value first_named(LLVMModuleRef module, const char *name) {
    unsigned count = LLVMGetNamedMetadataNumOperands(module, name);
    Value *nodes = allocate(count + 1, sizeof(Value));
    LLVMGetNamedMetadataOperands(module, name, nodes);
    Value first = nodes[0];
    free(nodes);
    return first;
}

static unsigned debug_kind(const Lowering *lowering) {
    return ir_metadata_kind(lowering, "dbg");
}

// Its DIGlobalVariableExpression, or null.
static Value description_of(const Lowering *lowering, Value global) {
    Metadata description = source_global_description(global);
    return description ? as_value(lowering, description) : NULL;
}

static void set_text(const Lowering *lowering, Value node, unsigned operand, const char *text) {
    LLVMReplaceMDNodeOperandWith(node, operand,
                                 LLVMMDStringInContext2(lowering->context, text, strlen(text)));
}

static void declare_built_ins(Describer *describer) {
    LLVMModuleRef module =
        ir_parse(describer->lowering, LLVMCreateMemoryBufferWithMemoryRangeCopy(
                                          built_ins_text, strlen(built_ins_text), "built-ins"));
    Value list = first_named(module, "built_ins");
    for (int i = 0; i < LLVMGetNumOperands(list); i++)
        list_add(&describer->additions, LLVMValueAsMetadata(LLVMGetOperand(list, (unsigned)i)));
    LLVMDisposeModule(module);
}

// A description of a struct of this name and size among those that `node` leads to, or null.
static Metadata find_struct(Value node, const char *name, uint64_t bits, Map *seen) {
    if (!node || !LLVMIsAMDNode(node) || LLVMIsAValueAsMetadata(node) || !map_mark(seen, node))
        return NULL;
    Metadata found = LLVMValueAsMetadata(node);
    if (LLVMGetMetadataKind(found) == LLVMDICompositeTypeMetadataKind) {
        size_t length;
        const char *text = LLVMDITypeGetName(found, &length);
        if (length == strlen(name) && memcmp(text, name, length) == 0 &&
            LLVMDITypeGetSizeInBits(found) == bits)
            return found;
    }
    found = NULL;
    for (int i = 0; i < LLVMGetNumOperands(node) && !found; i++)
        found = find_struct(LLVMGetOperand(node, (unsigned)i), name, bits, seen);
    return found;
}

static Metadata describe_type(Describer *describer, Type type);

static Metadata describe_array(Describer *describer, Type element, int64_t count, uint64_t bits) {
    Metadata range = LLVMDIBuilderGetOrCreateSubrange(describer->builder, 0, count);
    return LLVMDIBuilderCreateArrayType(describer->builder, bits, 0,
                                        describe_type(describer, element), &range, 1);
}

// For a struct that only an extern variable uses, so that its members' names are not known.
static Metadata invent_struct(Describer *describer, Type type, uint64_t bits) {
    const Lowering *lowering = describer->lowering;
    if (LLVMGetTypeKind(type) != LLVMStructTypeKind)
        return describe_array(describer, lowering->i8, (int64_t)bits / 8, bits);
    unsigned count = LLVMCountStructElementTypes(type);
    Metadata *members = allocate(count + 1, sizeof(Metadata));
    for (unsigned i = 0; i < count; i++) {
        Type member = LLVMStructGetTypeAtIndex(type, i);
        char *name = format_text("_%u", i);
        members[i] = LLVMDIBuilderCreateMemberType(
            describer->builder, NULL, name, strlen(name), NULL, 0, 8 * ir_size_of(lowering, member),
            0, 8 * LLVMOffsetOfElement(lowering->layout, type, i), LLVMDIFlagZero,
            describe_type(describer, member));
        free(name);
    }
    Metadata description =
        LLVMDIBuilderCreateStructType(describer->builder, NULL, "", 0, NULL, 0, bits, 0,
                                      LLVMDIFlagZero, NULL, members, count, 0, NULL, "", 0);
    free(members);
    return description;
}

static Metadata describe_struct(Describer *describer, Type type, uint64_t bits) {
    Lowering *lowering = describer->lowering;
    bool is_named = LLVMGetTypeKind(type) == LLVMStructTypeKind && LLVMGetStructName(type);
    const char *label = is_named ? LLVMGetStructName(type) : "";
    const char *name = strchr(label, ':') ? strrchr(label, ':') : strchr(label, '.');
    Map seen = {0};
    Metadata found = name ? find_struct(describer->unit, name + 1, bits, &seen) : NULL;
    FOR_EACH_FUNCTION(function, lowering->device)
        if (name && !found && LLVMGetSubprogram(function))
            found =
                find_struct(as_value(lowering, LLVMGetSubprogram(function)), name + 1, bits, &seen);
    map_free(&seen);
    return found ? found : invent_struct(describer, type, bits);
}

// IR does not say whether an integer is signed, or what a pointer points to.
static Metadata describe_type(Describer *describer, Type type) {
    uint64_t bits = 8 * ir_size_of(describer->lowering, type);
    LLVMTypeKind kind = LLVMGetTypeKind(type);
    if (kind == LLVMArrayTypeKind)
        return describe_array(describer, LLVMGetElementType(type),
                              bits ? (int64_t)LLVMGetArrayLength2(type) : -1, bits);
    if (kind == LLVMPointerTypeKind)
        return LLVMDIBuilderCreatePointerType(describer->builder, NULL, bits, 0, 0, "", 0);
    bool is_real = kind == LLVMFloatTypeKind || kind == LLVMDoubleTypeKind;
    if (!is_real && (kind != LLVMIntegerTypeKind || bits > 64))
        return describe_struct(describer, type, bits);
    static const char *const integers[] = {[1] = "char", [2] = "short", [4] = "int", [8] = "long"};
    const char *name = !is_real ? integers[bits / 8] : bits == 32 ? "float" : "double";
    return LLVMDIBuilderCreateBasicType(describer->builder, name, strlen(name), bits,
                                        is_real ? DW_ATE_FLOAT : DW_ATE_SIGNED, LLVMDIFlagZero);
}

// clang describes no extern variable, so dynamic shared memory has only its type in the IR.
static Value describe_extern(Describer *describer, Value variable) {
    char *name = source_name(describer->lowering, variable);
    const char *last = strrchr(name, ':') ? strrchr(name, ':') + 1 : name;
    Metadata description = LLVMDIBuilderCreateGlobalVariableExpression(
        describer->builder, LLVMValueAsMetadata(describer->unit), last, strlen(last), "", 0, NULL,
        0, describe_type(describer, LLVMGlobalGetValueType(variable)), true, NULL, NULL, 0);
    free(name);
    list_add(&describer->additions, description);
    return as_value(describer->lowering, description);
}

// In place of NVPTX's operations, which name an address space in a way that gdb rejects.
static void set_operations(const Describer *describer, Value description, uint64_t *operations,
                           size_t count) {
    LLVMReplaceMDNodeOperandWith(
        description, EXPRESSION_OPERATIONS,
        LLVMDIBuilderCreateExpression(describer->builder, operations, count));
}

static Value add_storage(const Lowering *lowering, Value initializer) {
    return ir_add_global(lowering->device, initializer, OWN_STORAGE_NAME, LLVMPrivateLinkage);
}

static void describe_shared(Describer *describer, Value variable, Value description) {
    Lowering *lowering = describer->lowering;
    if (!description)
        description = describe_extern(describer, variable);
    set_operations(describer, description, (uint64_t[]){DW_OP_DEREF, DW_OP_DEREF}, 2);
    Value latest = add_storage(lowering, lowering->null);
    Value view = add_storage(lowering, IR_STRUCT(lowering, latest, lowering->null, latest));
    LLVMSetThreadLocal(view, true);
    LLVMGlobalSetMetadata(view, debug_kind(lowering), LLVMValueAsMetadata(description));
    map_put(&describer->views, variable, view);
}

// Shows the address of each shared variable that `value` uses, through direct calls too if asked.
static void show_addresses(Describer *describer, Value value, bool follow_calls, Map *seen) {
    Lowering *lowering = describer->lowering;
    Value view = map_get(&describer->views, value);
    if (!LLVMIsAConstant(value) || !map_mark(seen, value))
        return;
    if (view) {
        view = IR_CALL(lowering, "llvm.threadlocal.address.p0", lowering->pointer, view);
        IR_CALL(lowering, "cusim_debug_show_shared", lowering->void_type, view,
                LLVMConstPointerCast(value, lowering->pointer));
    } else if (LLVMIsAConstantExpr(value)) {
        for (int i = 0; i < LLVMGetNumOperands(value); i++)
            show_addresses(describer, LLVMGetOperand(value, (unsigned)i), false, seen);
    } else if (LLVMIsAFunction(value)) {
        FOR_EACH_INSTRUCTION(instruction, value) {
            for (int i = 0; i < LLVMGetNumOperands(instruction); i++) {
                Value operand = LLVMGetOperand(instruction, (unsigned)i);
                if (!LLVMIsAFunction(operand) ||
                    (follow_calls && operand == ir_callee(instruction)))
                    show_addresses(describer, operand, follow_calls, seen);
            }
        }
    }
}

static void fill_views(Describer *describer) {
    FOR_EACH_FUNCTION(function, describer->lowering->device) {
        if (LLVMIsDeclaration(function))
            continue;
        Map seen = {0};
        ir_build_in_prologue(describer->lowering, function);
        show_addresses(describer, function, ir_is_known_to_host(describer->lowering, function),
                       &seen);
        map_free(&seen);
    }
}

static void extend_unit(Describer *describer) {
    Value globals = LLVMGetOperand(describer->unit, UNIT_GLOBALS);
    for (int i = 0; globals && i < LLVMGetNumOperands(globals); i++)
        list_add(&describer->additions, LLVMValueAsMetadata(LLVMGetOperand(globals, (unsigned)i)));
    LLVMReplaceMDNodeOperandWith(describer->unit, UNIT_GLOBALS,
                                 LLVMMDNodeInContext2(describer->lowering->context,
                                                      (Metadata *)describer->additions.items,
                                                      describer->additions.count));
}

// A stub or a shadow has the name of the real thing, and would be found in its place.
static void rename_host_side(const Lowering *lowering, Value symbol) {
    Metadata subprogram = LLVMIsAFunction(symbol) ? LLVMGetSubprogram(symbol) : NULL;
    Value description = LLVMIsAGlobalVariable(symbol) ? description_of(lowering, symbol) : NULL;
    char *name = source_name(lowering, symbol);
    char *renamed = format_text(subprogram ? "__device_stub__%s" : "__device_shadow__%s", name);
    if (subprogram) {
        set_text(lowering, as_value(lowering, subprogram), SUBPROGRAM_NAME, renamed);
    } else if (description) {
        Value variable = LLVMGetOperand(description, EXPRESSION_VARIABLE);
        // Every text that it has is a form of its name.
        for (int i = 0; i < LLVMGetNumOperands(variable); i++)
            if (LLVMGetOperand(variable, (unsigned)i) &&
                LLVMIsAMDString(LLVMGetOperand(variable, (unsigned)i)))
                set_text(lowering, variable, (unsigned)i, renamed);
    }
    free(renamed);
    free(name);
}

// By this the gdb extension knows a breakpoint in device code, with or without -G.
static void mark_unit(const Describer *describer) {
    unsigned length = 0;
    Value producer = LLVMGetOperand(describer->unit, UNIT_PRODUCER);
    const char *text = producer ? LLVMGetMDString(producer, &length) : "";
    char *marked = format_text("%.*s (cusim device code)", (int)length, text);
    set_text(describer->lowering, describer->unit, UNIT_PRODUCER, marked);
    free(marked);
}

void describe_for_debuggers(Lowering *lowering) {
    Describer describer = {.lowering = lowering,
                           .unit = first_named(lowering->device, "llvm.dbg.cu")};
    if (!describer.unit)
        return;
    mark_unit(&describer);
    if (!lowering->options.debug)
        return;
    describer.builder = LLVMCreateDIBuilderDisallowUnresolved(lowering->device);
    declare_built_ins(&describer);
    FOR_EACH_GLOBAL(global, lowering->device) {
        Value description = description_of(lowering, global);
        if (ir_space_of(global) == SPACE_SHARED) {
            describe_shared(&describer, global, description);
            Value shadow = LLVMGetNamedGlobal(lowering->host, ir_name(global));
            if (shadow)
                rename_host_side(lowering, shadow);
        } else if (description && !LLVMIsThreadLocal(global)) {
            set_operations(&describer, description, NULL, 0);
        }
    }
    fill_views(&describer);
    extend_unit(&describer);
    FOR_EACH_ITEM(const HostSymbol *, symbol, lowering->host_symbols)
        if (symbol->device)
            rename_host_side(lowering, symbol->host);
    LLVMDisposeDIBuilder(describer.builder);
    list_free(&describer.additions);
    map_free(&describer.views);
}

void describe_copies(Lowering *lowering, Value variable, Value record) {
    Value description = description_of(lowering, variable);
    if (!description)
        return;
    Describer describer = {.lowering = lowering,
                           .builder = LLVMCreateDIBuilderDisallowUnresolved(lowering->device)};
    uint64_t operations[] = {TO_SHOWN_COPY};
    set_operations(&describer, description, operations, COUNT_OF(operations));
    LLVMDisposeDIBuilder(describer.builder);
    LLVMGlobalEraseMetadata(variable, debug_kind(lowering));
    LLVMGlobalSetMetadata(record, debug_kind(lowering), LLVMValueAsMetadata(description));
}

// A declaration gives debug information no address, but a pointer to it does.
void describe_through_pointers(Lowering *copy) {
    if (!copy->options.debug)
        return;
    Describer describer = {.lowering = copy,
                           .builder = LLVMCreateDIBuilderDisallowUnresolved(copy->device)};
    List pointers = {0};
    FOR_EACH_GLOBAL(global, copy->device) {
        Value description = description_of(copy, global);
        if (!description || !ir_name_starts(global, CUSIM_VARIABLE_PREFIX) ||
            ir_space_of(global) == SPACE_SHARED)
            continue;
        uint64_t operations[] = {DW_OP_DEREF, TO_SHOWN_COPY};
        set_operations(&describer, description, operations,
                       copies_is_record(global) ? COUNT_OF(operations) : 1);
        Value pointer = add_storage(copy, LLVMConstPointerCast(global, copy->pointer));
        LLVMGlobalSetMetadata(pointer, debug_kind(copy), LLVMValueAsMetadata(description));
        list_add(&pointers, pointer);
    }
    if (pointers.count) {
        Value kept = LLVMConstArray2(copy->pointer, (Value *)pointers.items, pointers.count);
        Value list = ir_add_global(copy->device, kept, "llvm.compiler.used", LLVMAppendingLinkage);
        LLVMSetSection(list, "llvm.metadata");
    }
    list_free(&pointers);
    LLVMDisposeDIBuilder(describer.builder);
}
