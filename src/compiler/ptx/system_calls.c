// The functions that a GPU's driver supplies. They have no lines and are always inlined, so the
// runtime names the line that called them.
#include "compiler/ir/device_calls.h"
#include "compiler/ptx/unit.h"

#include <stdlib.h>
#include <string.h>

static Value argument(const Lowering *lowering, Value function, unsigned index, Type type) {
    return LLVMBuildLoad2(lowering->builder, type, LLVMGetParam(function, index + 1), "");
}

// PTX does not say how long the buffer of arguments is.
static Value call_vprintf(Lowering *lowering, Value function) {
    Value format = argument(lowering, function, 0, lowering->pointer);
    Value buffer = argument(lowering, function, 1, lowering->pointer);
    Value size = LLVMBuildSelect(lowering->builder, LLVMBuildIsNull(lowering->builder, buffer, ""),
                                 ir_i64(lowering, 0), ir_i64(lowering, UINT32_MAX), "");
    return IR_CALL(lowering, "cusim_abi_printf", lowering->i32, ir_string(lowering, "printf"),
                   format, buffer, size);
}

static Value call_malloc(Lowering *lowering, Value function) {
    return IR_CALL(lowering, "cusim_abi_malloc", lowering->pointer, ir_string(lowering, "malloc"),
                   argument(lowering, function, 0, lowering->i64));
}

static Value call_aligned_malloc(Lowering *lowering, Value function) {
    Value size = argument(lowering, function, 0, lowering->i64);
    return IR_CALL(lowering, "cusim_abi_malloc_aligned", lowering->pointer,
                   ir_string(lowering, "malloc"), size,
                   argument(lowering, function, 1, lowering->i64));
}

static Value call_free(Lowering *lowering, Value function) {
    return IR_CALL(lowering, "cusim_abi_free", lowering->void_type, ir_string(lowering, "free"),
                   argument(lowering, function, 0, lowering->pointer));
}

static Value call_assertfail(Lowering *lowering, Value function) {
    Value arguments[4];
    for (unsigned i = 0; i < COUNT_OF(arguments); i++)
        arguments[i] = argument(lowering, function, i, i == 2 ? lowering->i32 : lowering->pointer);
    return ir_call(lowering, "cusim_abi_assert_fail", lowering->void_type, arguments,
                   COUNT_OF(arguments));
}

// Numba's grid group. There is only one, so its handle says nothing.
static Value call_group_handle(Lowering *lowering, Value function) {
    (void)function;
    return ir_i64(lowering, 1);
}

static Value call_group_synchronize(Lowering *lowering, Value function) {
    (void)function;
    IR_CALL(lowering, "cusim_abi_grid_barrier", lowering->void_type,
            ir_string(lowering, "grid.sync"));
    return ir_i32(lowering, 0);
}

// A handle is the address of its value.
static Value call_set_conditional(Lowering *lowering, Value function) {
    Value value = argument(lowering, function, 1, lowering->i32);
    return LLVMBuildStore(lowering->builder, value,
                          argument(lowering, function, 0, lowering->pointer));
}

typedef struct SystemCall {
    const char *name;
    Value (*call)(Lowering *lowering, Value function);
    size_t result_count, parameter_count;
} SystemCall;

static const SystemCall system_calls[] = {
    {"vprintf", call_vprintf, 1, 2},
    {"malloc", call_malloc, 1, 1},
    {"__cuda_syscall_aligned_malloc", call_aligned_malloc, 1, 2},
    {"free", call_free, 0, 1},
    {"__assertfail", call_assertfail, 0, 5},
    {"cudaCGGetIntrinsicHandle", call_group_handle, 1, 1},
    {"cudaCGSynchronize", call_group_synchronize, 1, 2},
    {"cudaGraphSetConditional", call_set_conditional, 0, 2},
};

static const SystemCall *find_system_call(const PtxFunction *declaration) {
    for (const SystemCall *row = system_calls; row < system_calls + COUNT_OF(system_calls); row++)
        if (ptx_text_is(declaration->name, row->name) &&
            declaration->results.count == row->result_count &&
            declaration->parameters.count == row->parameter_count)
            return row;
    return NULL;
}

static void refuse(Lowering *lowering, Value function) {
    char *feature =
        strstr(ir_name(function), "DeviceSynchronize")
            ? format_text("cudaDeviceSynchronize in a kernel, which CUDA 12 removed; launch what "
                          "must follow into cudaStreamTailLaunch")
            : format_text("the external PTX function %s", ir_name(function));
    IR_CALL(lowering, "cusim_abi_unsupported", lowering->void_type, lowering->null,
            ir_string(lowering, feature));
    free(feature);
}

// Returns whether it is a function of the runtime API.
static bool define_device_call(Lowering *lowering, const PtxFunction *declaration, Value function) {
    size_t count = declaration->parameters.count;
    Argument *arguments = allocate(count, sizeof *arguments);
    for (unsigned i = 0; i < count; i++) {
        const PtxDeclaration *parameter =
            &((const PtxVariable *)declaration->parameters.items[i])->declaration;
        arguments[i] =
            (Argument){LLVMGetParam(function, i + 1), parameter->size, parameter->alignment, true};
    }
    const PtxVariable *result = declaration->results.count ? declaration->results.items[0] : NULL;
    bool exists = result && result->declaration.size - 1 < sizeof(uint64_t) &&
                  device_call_exists(ir_name(function), arguments, count);
    if (exists) {
        device_call_begin_body(lowering, function);
        Type type = LLVMIntTypeInContext(lowering->context, 8 * (unsigned)result->declaration.size);
        Value word = device_call_build(lowering, ir_name(function), arguments, count);
        LLVMBuildStore(lowering->builder, ir_from_word(lowering, word, type),
                       LLVMGetParam(function, 0));
        LLVMBuildRetVoid(lowering->builder);
    }
    free(arguments);
    return exists;
}

void ptx_define_external(const PtxUnit *unit, const PtxFunction *declaration, Value function) {
    Lowering *lowering = unit->lowering;
    if (declaration->is_kernel || define_device_call(lowering, declaration, function))
        return;
    const SystemCall *row = find_system_call(declaration);
    bool is_nvidias = ir_name_starts(function, "__cuda") || ir_name_starts(function, "__nv") ||
                      ir_name_is(function, "cudaDeviceSynchronize");
    if (!row && !is_nvidias && lowering->options.relocatable)
        return;
    ir_add_attribute(lowering, function, "alwaysinline", 0);
    ir_build_body(lowering, function);
    if (!row) {
        refuse(lowering, function);
    } else {
        Value result = row->call(lowering, function);
        if (row->result_count)
            LLVMBuildStore(lowering->builder, result, LLVMGetParam(function, 0));
    }
    LLVMBuildRetVoid(lowering->builder);
}
