#include "compiler/ir/device_calls.h"

#include "abi/device_calls.h"
#include "base/pages.h"
#include "compiler/ir/ir.h"

#include <llvm-c/DebugInfo.h>
#include <stdlib.h>
#include <string.h>

void kernel_replace_by_handle(Lowering *lowering, Value kernel, LLVMLinkage linkage) {
    char *name = format_text(KERNEL_HANDLE_PREFIX "%s", ir_name(kernel));
    Value handle = LLVMAddGlobal(lowering->device, lowering->i8, name);
    free(name);
    LLVMSetGlobalConstant(handle, true);
    if (!LLVMIsDeclaration(kernel)) {
        LLVMSetInitializer(handle, LLVMConstNull(lowering->i8));
        LLVMSetLinkage(handle, linkage);
    }
    LLVMReplaceAllUsesWith(kernel, handle);
}

Value kernel_handle(const Lowering *lowering, const HostSymbol *kernel) {
    char *name = format_text(KERNEL_HANDLE_PREFIX "%s", kernel->device_name);
    Value handle = LLVMGetNamedGlobal(lowering->device, name);
    free(name);
    return handle ? handle : lowering->null;
}

static uint64_t packed_size(const Argument *arguments, size_t count) {
    uint64_t size = 0;
    for (size_t i = 0; i < count; i++)
        size = round_up(size, arguments[i].alignment) + arguments[i].size;
    return size;
}

static void build_copy(Lowering *lowering, Value to, Value from, Value size) {
    LLVMBuildMemCpy(lowering->builder, to, 1, from, 1, size);
}

static Value add_words(Lowering *lowering, uint64_t size, const char *name) {
    Value function = LLVMGetBasicBlockParent(LLVMGetInsertBlock(lowering->builder));
    Value words = ir_add_alloca(lowering, function, LLVMArrayType2(lowering->i64, size / 8 + 1));
    LLVMSetValueName(words, name);
    return words;
}

Value arguments_pack(Lowering *lowering, const Argument *arguments, size_t count,
                     const char *name) {
    Value buffer = add_words(lowering, packed_size(arguments, count), name);
    for (size_t i = 0; i < count; i++) {
        const Argument *argument = &arguments[i];
        Value place =
            ir_at_offset(lowering, buffer, packed_size(arguments, i + 1) - argument->size);
        if (argument->alignment > LLVMGetAlignment(buffer))
            LLVMSetAlignment(buffer, (unsigned)argument->alignment);
        if (argument->is_in_memory)
            build_copy(lowering, place, argument->value, ir_i64(lowering, argument->size));
        else
            LLVMBuildStore(lowering->builder, argument->value, place);
    }
    return buffer;
}

typedef struct Row {
    const char *name;
    size_t answer_size, size;
} Row;

static const Row rows[] = {
#define DEVICE_CALL(name, answer_size, members) \
    {"cuda" #name, answer_size, sizeof(name##Arguments)},
#include "abi/device_calls.def"
};

static const char per_thread_suffix[] = "_ptsz";

static const Row *find_row(const char *symbol, const Argument *arguments, size_t count) {
    static const char plain[] = "cuda", nvccs[] = "__cudaCDP2";
    const char *prefix = *symbol == '_' ? nvccs : plain;
    if (strncmp(symbol, prefix, strlen(prefix)) != 0)
        return NULL;
    symbol += strlen(prefix);
    for (const Row *row = rows; row < rows + COUNT_OF(rows); row++) {
        const char *name = row->name + strlen(plain);
        size_t length = strlen(name);
        if (strncmp(symbol, name, length) == 0 &&
            (!symbol[length] || strcmp(symbol + length, per_thread_suffix) == 0))
            return row->size - packed_size(arguments, count) < sizeof(void *) ? row : NULL;
    }
    return NULL;
}

bool device_call_exists(const char *symbol, const Argument *arguments, size_t count) {
    return find_row(symbol, arguments, count);
}

void device_call_begin_body(Lowering *lowering, Value function) {
    ir_add_attribute(lowering, function, "alwaysinline", 0);
    LLVMSetSubprogram(function, NULL);
    ir_build_body(lowering, function);
    BasicBlock after_locals = LLVMAppendBasicBlockInContext(lowering->context, function, "");
    LLVMBuildBr(lowering->builder, after_locals);
    LLVMPositionBuilderAtEnd(lowering->builder, after_locals);
}

// The kernel stores the answer itself, so that this access is guarded and checked like any other.
Value device_call_build(Lowering *lowering, const char *symbol, const Argument *arguments,
                        size_t count) {
    const Row *row = find_row(symbol, arguments, count);
    if (!row)
        return NULL;
    LLVMBuilderRef builder = lowering->builder;
    Value packed = arguments_pack(lowering, arguments, count, OWN_STORAGE_NAME);
    Value answer =
        row->answer_size ? add_words(lowering, row->answer_size, OWN_STORAGE_NAME) : lowering->null;
    uint32_t call =
        (uint32_t)(row - rows) | (strstr(symbol, per_thread_suffix) ? DEVICE_CALL_PER_THREAD : 0);
    Value result = IR_CALL(lowering, "cusim_abi_device_call", lowering->i64,
                           ir_string(lowering, row->name), ir_i32(lowering, call), packed, answer);
    if (row->answer_size) {
        Value out = arguments->is_in_memory
                        ? LLVMBuildLoad2(builder, lowering->pointer, arguments->value, "")
                        : arguments->value;
        build_copy(lowering, out, answer,
                   LLVMBuildSelect(builder, LLVMBuildIsNull(builder, result, ""),
                                   ir_i64(lowering, row->answer_size), ir_i64(lowering, 0), ""));
    }
    return result;
}
