#include "compiler/ir/ir.h"

#include "compiler/ir/diagnostics.h"

#include <llvm-c/Analysis.h>
#include <llvm-c/DebugInfo.h>
#include <llvm-c/IRReader.h>
#include <llvm-c/Transforms/PassBuilder.h>
#include <stdlib.h>
#include <string.h>

static Value first_from(BasicBlock block) {
    while (block && !LLVMGetFirstInstruction(block))
        block = LLVMGetNextBasicBlock(block);
    return block ? LLVMGetFirstInstruction(block) : NULL;
}

Value ir_first_instruction(Value function) {
    return first_from(LLVMGetFirstBasicBlock(function));
}

Value ir_next_instruction(Value instruction) {
    Value next = LLVMGetNextInstruction(instruction);
    return next ? next : first_from(LLVMGetNextBasicBlock(LLVMGetInstructionParent(instruction)));
}

size_t ir_instruction_count(Value function) {
    size_t count = 0;
    FOR_EACH_INSTRUCTION(instruction, function)
        count++;
    return count;
}

void ir_visit_instructions(Lowering *lowering,
                           void (*visit)(Lowering *lowering, Value instruction)) {
    FOR_EACH_FUNCTION(function, lowering->device)
        FOR_EACH_INSTRUCTION(instruction, function)
            visit(lowering, instruction);
}

const char *ir_name(Value value) {
    size_t length;
    const char *name = LLVMGetValueName2(value, &length);
    return length ? name : "";
}

bool ir_name_is(Value value, const char *name) {
    return strcmp(ir_name(value), name) == 0;
}

bool ir_name_starts(Value value, const char *prefix) {
    return strncmp(ir_name(value), prefix, strlen(prefix)) == 0;
}

Value ir_callee(Value instruction) {
    return LLVMIsACallInst(instruction) ? LLVMIsAFunction(LLVMGetCalledValue(instruction)) : NULL;
}

bool ir_calls(Value instruction, const char *name) {
    Value callee = ir_callee(instruction);
    return callee && ir_name_is(callee, name);
}

bool ir_calls_any(Value instruction, const char *prefix) {
    Value callee = ir_callee(instruction);
    return callee && ir_name_starts(callee, prefix);
}

bool ir_is_asm(Value instruction) {
    return (LLVMIsACallInst(instruction) || LLVMIsACallBrInst(instruction)) &&
           LLVMIsAInlineAsm(LLVMGetCalledValue(instruction));
}

bool ir_is_callee_use(LLVMUseRef use) {
    Value user = LLVMGetUser(use);
    return LLVMIsACallInst(user) &&
           LLVMGetOperandUse(user, (unsigned)LLVMGetNumOperands(user) - 1) == use;
}

bool ir_has_address_taken(Value function) {
    FOR_EACH_USE(use, function)
        if (!ir_is_callee_use(use))
            return true;
    return false;
}

void ir_redirect_calls(Value from, Value to) {
    FOR_EACH_USE(use, from)
        if (ir_is_callee_use(use))
            LLVMSetOperand(LLVMGetUser(use), (unsigned)LLVMGetNumOperands(LLVMGetUser(use)) - 1,
                           to);
}

bool ir_is_known_to_host(const Lowering *lowering, Value symbol) {
    FOR_EACH_ITEM(const HostSymbol *, known, lowering->host_symbols)
        if (known->device == symbol)
            return true;
    return false;
}

Value ir_base_object(Value pointer) {
    for (;;) {
        LLVMOpcode opcode = LLVMIsAConstantExpr(pointer) ? LLVMGetConstOpcode(pointer)
                                                         : LLVMGetInstructionOpcode(pointer);
        if (opcode != LLVMAddrSpaceCast && opcode != LLVMGetElementPtr)
            return pointer;
        pointer = LLVMGetOperand(pointer, 0);
    }
}

const char *ir_string_at(Value pointer) {
    Value global = LLVMIsAGlobalVariable(ir_base_object(pointer));
    Value text = global ? LLVMGetInitializer(global) : NULL;
    if (text && LLVMIsAConstantStruct(text))
        text = LLVMGetOperand(text, 0); // AddressSanitizer has put a red zone after it
    size_t length;
    return text && LLVMIsAConstantDataArray(text) && LLVMIsConstantString(text)
               ? LLVMGetAsString(text, &length)
               : NULL;
}

bool ir_is_variable(Value pointer) {
    if (!LLVMIsAAllocaInst(pointer))
        return false;
    FOR_EACH_USE(use, pointer) {
        Value user = LLVMGetUser(use);
        Value moved = LLVMIsAStoreInst(user) ? LLVMGetOperand(user, 0) : LLVMIsALoadInst(user);
        if (!moved || moved == pointer || LLVMTypeOf(moved) != LLVMGetAllocatedType(pointer))
            return false;
    }
    return true;
}

bool ir_follows_store_in_its_block(Value load) {
    for (Value before = LLVMGetPreviousInstruction(load); before;
         before = LLVMGetPreviousInstruction(before))
        if (LLVMIsAStoreInst(before) && LLVMGetOperand(before, 1) == LLVMGetOperand(load, 0))
            return true;
    return false;
}

unsigned ir_space_of(Value pointer) {
    return LLVMGetPointerAddressSpace(LLVMTypeOf(pointer));
}

uint64_t ir_size_of(const Lowering *lowering, Type type) {
    return LLVMTypeIsSized(type) ? LLVMABISizeOfType(lowering->layout, type) : 0;
}

unsigned ir_bits_of(const Lowering *lowering, Type type) {
    return (unsigned)LLVMSizeOfTypeInBits(lowering->layout, type);
}

Type ir_integer_like(const Lowering *lowering, Type type) {
    return LLVMIntTypeInContext(lowering->context, ir_bits_of(lowering, type));
}

bool ir_is_pointer(Type type) {
    return LLVMGetTypeKind(type) == LLVMPointerTypeKind;
}

static bool is_struct(Type type) {
    return LLVMGetTypeKind(type) == LLVMStructTypeKind;
}

bool ir_is_aggregate(Type type) {
    return is_struct(type) || LLVMGetTypeKind(type) == LLVMArrayTypeKind;
}

unsigned ir_member_count(Type type) {
    if (is_struct(type))
        return LLVMCountStructElementTypes(type);
    return ir_is_aggregate(type) ? (unsigned)LLVMGetArrayLength2(type) : LLVMGetVectorSize(type);
}

Type ir_member_type(Type type, unsigned index) {
    return is_struct(type) ? LLVMStructGetTypeAtIndex(type, index) : LLVMGetElementType(type);
}

bool ir_type_holds(Type type, bool (*is_wanted)(Type type)) {
    unsigned count = is_struct(type) ? ir_member_count(type) : ir_is_aggregate(type);
    for (unsigned i = 0; i < count; i++)
        if (ir_type_holds(ir_member_type(type, i), is_wanted))
            return true;
    return is_wanted(type);
}

uint64_t ir_member_offset(const Lowering *lowering, Type type, unsigned index) {
    return is_struct(type) ? LLVMOffsetOfElement(lowering->layout, type, index)
                           : index * ir_size_of(lowering, LLVMGetElementType(type));
}

Value ir_i32(const Lowering *lowering, uint32_t value) {
    return LLVMConstInt(lowering->i32, value, false);
}

Value ir_i64(const Lowering *lowering, uint64_t value) {
    return LLVMConstInt(lowering->i64, value, false);
}

Value ir_struct(const Lowering *lowering, Value *fields, unsigned count) {
    return LLVMConstStructInContext(lowering->context, fields, count, false);
}

Value ir_add_global(LLVMModuleRef module, Value initializer, const char *name,
                    LLVMLinkage linkage) {
    Value global = LLVMAddGlobal(module, LLVMTypeOf(initializer), name);
    LLVMSetInitializer(global, initializer);
    LLVMSetLinkage(global, linkage);
    return global;
}

Value ir_constant(Lowering *lowering, Value initializer, const char *name) {
    Value global = ir_add_global(lowering->device, initializer, name, LLVMPrivateLinkage);
    LLVMSetGlobalConstant(global, true);
    return global;
}

Value ir_table(Lowering *lowering, const List *elements) {
    if (!elements->count)
        return lowering->null;
    Value *values = (Value *)elements->items;
    return ir_constant(lowering, LLVMConstArray2(LLVMTypeOf(values[0]), values, elements->count),
                       "cusim.table");
}

Value ir_string(Lowering *lowering, const char *text) {
    LLVMMetadataRef key = LLVMMDStringInContext2(lowering->context, text, strlen(text));
    Value global = map_get(&lowering->strings, key);
    if (!global) {
        global = ir_constant(
            lowering, LLVMConstStringInContext2(lowering->context, text, strlen(text), false),
            "cusim.text");
        LLVMSetUnnamedAddress(global, LLVMGlobalUnnamedAddr);
        LLVMSetAlignment(global, 1);
        map_put(&lowering->strings, key, global);
    }
    return global;
}

void ir_build_before(const Lowering *lowering, Value instruction) {
    LLVMPositionBuilderBefore(lowering->builder, instruction);
    LLVMSetCurrentDebugLocation2(lowering->builder, LLVMInstructionGetDebugLoc(instruction));
}

void ir_build_in_prologue(const Lowering *lowering, Value function) {
    Value first = ir_first_instruction(function);
    while (LLVMIsAAllocaInst(first) && LLVMIsConstant(LLVMGetOperand(first, 0)))
        first = LLVMGetNextInstruction(first);
    LLVMPositionBuilderBefore(lowering->builder, first);
    LLVMSetCurrentDebugLocation2(lowering->builder, NULL);
}

void ir_build_body(const Lowering *lowering, Value function) {
    LLVMSetLinkage(function, LLVMInternalLinkage);
    LLVMPositionBuilderAtEnd(lowering->builder,
                             LLVMAppendBasicBlockInContext(lowering->context, function, ""));
    LLVMSetCurrentDebugLocation2(lowering->builder, NULL);
}

Value ir_add_alloca(const Lowering *lowering, Value function, Type type) {
    LLVMBuilderRef builder = LLVMCreateBuilderInContext(lowering->context);
    LLVMPositionBuilderBefore(builder, ir_first_instruction(function));
    LLVMSetCurrentDebugLocation2(builder, NULL);
    Value alloca = LLVMBuildAlloca(builder, type, "");
    LLVMDisposeBuilder(builder);
    return alloca;
}

Value ir_function_of(Value instruction) {
    return LLVMGetBasicBlockParent(LLVMGetInstructionParent(instruction));
}

bool ir_branches_to(BasicBlock from, BasicBlock to) {
    Value branch = LLVMGetBasicBlockTerminator(from);
    for (unsigned i = 0; i < LLVMGetNumSuccessors(branch); i++)
        if (LLVMGetSuccessor(branch, i) == to)
            return true;
    return false;
}

Value ir_call(Lowering *lowering, const char *name, Type result, Value *arguments, unsigned count) {
    Type *parameters = allocate(count, sizeof(Type));
    for (unsigned i = 0; i < count; i++)
        parameters[i] = LLVMTypeOf(arguments[i]);
    Type type = LLVMFunctionType(result, parameters, count, false);
    free(parameters);

    Value function = LLVMGetNamedFunction(lowering->device, name);
    if (!function)
        function = LLVMAddFunction(lowering->device, name, type);
    // The callee's own declaration says which narrow integers it expects extended.
    Value model = lowering->intrinsics ? LLVMGetNamedFunction(lowering->intrinsics, name) : NULL;
    if (LLVMGlobalGetValueType(model ? model : function) != type)
        diagnose_bug("%s is called with the wrong types", name);
    Value call = LLVMBuildCall2(lowering->builder, type, function, arguments, count, "");
    for (unsigned i = 1; model && i <= count; i++) {
        for (const char *const *kind = (const char *[]){"zeroext", "signext", NULL}; *kind;
             kind++) {
            LLVMAttributeRef extension = ir_attribute(model, i, *kind);
            if (extension)
                LLVMAddCallSiteAttribute(call, i, extension);
        }
    }
    return call;
}

void ir_build_compiler_barrier(const Lowering *lowering, Value local) {
    const char *constraints = local ? "r,~{memory}" : "~{memory}";
    Type pointer = local ? LLVMTypeOf(local) : NULL;
    Type type = LLVMFunctionType(lowering->void_type, &pointer, local != NULL, false);
    Value code = LLVMGetInlineAsm(type, "", 0, constraints, strlen(constraints), true, false,
                                  LLVMInlineAsmDialectATT, false);
    LLVMBuildCall2(lowering->builder, type, code, &local, local != NULL, "");
}

Value ir_aligned(Value value, uint64_t alignment) {
    LLVMSetAlignment(value, (unsigned)alignment);
    return value;
}

void ir_replace_operand(Value user, Value old, Value replacement) {
    for (int i = 0; i < LLVMGetNumOperands(user); i++)
        if (LLVMGetOperand(user, i) == old)
            LLVMSetOperand(user, i, replacement);
}

void ir_replace(Value instruction, Value replacement) {
    if (LLVMGetFirstUse(instruction))
        LLVMReplaceAllUsesWith(instruction,
                               replacement ? replacement : LLVMConstNull(LLVMTypeOf(instruction)));
    LLVMInstructionEraseFromParent(instruction);
}

void ir_replace_with_unsupported(Lowering *lowering, Value instruction, const char *feature) {
    ir_build_before(lowering, instruction);
    IR_CALL(lowering, "cusim_abi_unsupported", lowering->void_type, lowering->null,
            ir_string(lowering, feature));
    ir_replace(instruction, NULL);
}

static Value extract(const Lowering *lowering, Value model, Value whole, unsigned depth) {
    for (unsigned i = 0; i < depth; i++)
        whole = LLVMBuildExtractValue(lowering->builder, whole, LLVMGetIndices(model)[i], "");
    return whole;
}

Value ir_extract_as(const Lowering *lowering, Value model, Value whole) {
    return extract(lowering, model, whole, LLVMGetNumIndices(model));
}

Value ir_insert_as(const Lowering *lowering, Value model, Value whole, Value member) {
    for (unsigned depth = LLVMGetNumIndices(model); depth-- > 0;)
        member = LLVMBuildInsertValue(lowering->builder, extract(lowering, model, whole, depth),
                                      member, LLVMGetIndices(model)[depth], "");
    return member;
}

Value ir_to_word(const Lowering *lowering, Value value) {
    LLVMBuilderRef builder = lowering->builder;
    if (ir_is_pointer(LLVMTypeOf(value)))
        return LLVMBuildPtrToInt(builder, value, lowering->i64, "");
    Value bits = LLVMBuildBitCast(builder, value, ir_integer_like(lowering, LLVMTypeOf(value)), "");
    return LLVMBuildZExtOrBitCast(builder, bits, lowering->i64, "");
}

Value ir_from_word(const Lowering *lowering, Value word, Type type) {
    LLVMBuilderRef builder = lowering->builder;
    if (ir_is_pointer(type))
        return LLVMBuildIntToPtr(builder, word, type, "");
    Value bits = LLVMBuildTruncOrBitCast(builder, word, ir_integer_like(lowering, type), "");
    return LLVMBuildBitCast(builder, bits, type, "");
}

unsigned ir_attribute_kind(const char *name) {
    return LLVMGetEnumAttributeKindForName(name, strlen(name));
}

LLVMAttributeRef ir_attribute(Value function_or_call, unsigned index, const char *name) {
    return LLVMIsAFunction(function_or_call)
               ? LLVMGetEnumAttributeAtIndex(function_or_call, index, ir_attribute_kind(name))
               : LLVMGetCallSiteEnumAttribute(function_or_call, index, ir_attribute_kind(name));
}

bool ir_has_attribute(Value function, const char *name) {
    return ir_attribute(function, LLVMAttributeFunctionIndex, name);
}

uint64_t ir_argument_alignment(Value function_or_call, unsigned argument) {
    LLVMAttributeRef aligned = ir_attribute(function_or_call, argument + 1, "align");
    return aligned ? LLVMGetEnumAttributeValue(aligned) : 1;
}

static void attach(Value function_or_call, unsigned index, LLVMAttributeRef attribute) {
    if (LLVMIsAFunction(function_or_call))
        LLVMAddAttributeAtIndex(function_or_call, index, attribute);
    else
        LLVMAddCallSiteAttribute(function_or_call, index, attribute);
}

void ir_add_attribute(const Lowering *lowering, Value function_or_call, const char *name,
                      uint64_t value) {
    attach(function_or_call, LLVMAttributeFunctionIndex,
           LLVMCreateEnumAttribute(lowering->context, ir_attribute_kind(name), value));
}

void ir_add_string_attribute(const Lowering *lowering, Value function, const char *key,
                             const char *value) {
    LLVMAddAttributeAtIndex(function, LLVMAttributeFunctionIndex,
                            LLVMCreateStringAttribute(lowering->context, key, (unsigned)strlen(key),
                                                      value, (unsigned)strlen(value)));
}

void ir_mark_pure(const Lowering *lowering, Value function) {
    ir_add_attribute(lowering, function, "memory", 0);
    ir_add_attribute(lowering, function, "nounwind", 0);
    ir_add_attribute(lowering, function, "willreturn", 0);
}

void ir_copy_attributes(Value to_function_or_call, Value function, unsigned index) {
    unsigned count = LLVMGetAttributeCountAtIndex(function, index);
    LLVMAttributeRef *attributes = allocate(count, sizeof(LLVMAttributeRef));
    LLVMGetAttributesAtIndex(function, index, attributes);
    for (unsigned i = 0; i < count; i++)
        attach(to_function_or_call, index, attributes[i]);
    free(attributes);
}

void ir_remove_attribute(Value function_or_call, unsigned index, const char *name) {
    if (LLVMIsAFunction(function_or_call))
        LLVMRemoveEnumAttributeAtIndex(function_or_call, index, ir_attribute_kind(name));
    else
        LLVMRemoveCallSiteEnumAttribute(function_or_call, index, ir_attribute_kind(name));
}

void ir_remove_string_attribute(Value function, const char *key) {
    LLVMRemoveStringAttributeAtIndex(function, LLVMAttributeFunctionIndex, key,
                                     (unsigned)strlen(key));
}

unsigned ir_metadata_kind(const Lowering *lowering, const char *name) {
    return LLVMGetMDKindIDInContext(lowering->context, name, (unsigned)strlen(name));
}

LLVMModuleRef ir_parse(const Lowering *lowering, LLVMMemoryBufferRef buffer) {
    LLVMModuleRef module;
    char *message;
    if (LLVMParseIRInContext(lowering->context, buffer, &module, &message))
        diagnose_bug("cannot read IR: %s", message);
    return module;
}

void ir_run_passes(const Lowering *lowering, LLVMModuleRef module, const char *passes) {
    LLVMPassBuilderOptionsRef options = LLVMCreatePassBuilderOptions();
    LLVMErrorRef error = LLVMRunPasses(module, passes, lowering->machine, options);
    if (error)
        diagnose_bug("LLVM cannot run '%s': %s", passes, LLVMGetErrorMessage(error));
    LLVMDisposePassBuilderOptions(options);
}

void ir_verify(LLVMModuleRef module, const char *pass) {
    char *message = NULL;
    if (LLVMVerifyModule(module, LLVMReturnStatusAction, &message))
        diagnose_bug("the IR is invalid after %s:\n%s", pass, message);
    LLVMDisposeMessage(message);
}
