// What an instruction does, other than to move data.
#include "compiler/counting_form/counter.h"

#include "compiler/ir/abi_calls.h"

#include <string.h>

bool call_only_computes(Value call) {
    return ir_callee(call) &&
           (ir_calls_any(call, "llvm.") || ir_calls_any(call, "cusim_op_") ||
            abi_call_has(call, CALL_IS_CONSTANT) || abi_call_plays(call, ROLE_MATRIX_WORD));
}

bool is_bulk_copy(Value call) {
    return ir_calls(call, "cusim_abi_copy_bulk") || ir_calls(call, "cusim_abi_copy_tensor") ||
           (ir_calls(call, "cusim_abi_copy_start") &&
            constant_operand(call, COPY_KIND) == CUSIM_COPY_BULK);
}

// Its site has the name of its instruction.
bool is_mbarrier_operation(Value call) {
    Value site = LLVMIsAGlobalVariable(LLVMGetOperand(call, CALL_SITE));
    const char *name = site ? ir_string_at(LLVMGetOperand(LLVMGetInitializer(site), 1)) : NULL;
    return name && strstr(name, "mbarrier");
}

MatrixOp matrix_op_of(Value call) {
    MatrixOp op = {0};
    Value record = LLVMIsAGlobalVariable(LLVMGetOperand(call, MATRIX_OP));
    for (unsigned i = 0; record && i < sizeof op; i++)
        ((char *)&op)[i] =
            (char)LLVMConstIntGetZExtValue(LLVMGetAggregateElement(LLVMGetInitializer(record), i));
    return op;
}

// A lane's share of them.
static uint32_t tensor_flops(Value call) {
    enum { QUAD_PRODUCTS = 4 * 8 * 8 * 4 };
    uint64_t action = constant_operand(call, MATRIX_ACTION);
    if (action != MATRIX_MULTIPLY && action != MATRIX_ISSUE)
        return 0;
    MatrixOp op = matrix_op_of(call);
    uint32_t products =
        op.a.bands * TILE_LINES * op.b.bands * TILE_LINES * op.a.steps * TILE_RUNS * op.a.run;
    return 2 * (op.flags & MATRIX_BY_QUADS ? QUAD_PRODUCTS : products) / WARP_SIZE;
}

// `words` are separated by spaces.
static bool starts_with_any(const char *name, const char *words) {
    for (size_t length; (length = strcspn(words, " ")); words += length + (words[length] != '\0'))
        if (strncmp(name, words, length) == 0)
            return true;
    return false;
}

// A math function counts as one operation. To compare, convert or round is none.
static void add_function(const Lowering *lowering, Value call, uint32_t amounts[SPOT_KIND_COUNT]) {
    const char *name = ir_name(ir_callee(call));
    name += strlen(ir_calls_any(call, "llvm.") ? "llvm." : "cusim_op_");
    Type type = LLVMTypeOf(call);
    SpotKind kind = type == lowering->f64 ? SPOT_DOUBLE_FLOPS : SPOT_FLOAT_FLOPS;
    if (starts_with_any(name, "f16_ bf16_")) {
        name = strchr(name, '_') + 1;
        kind = SPOT_HALF_FLOPS;
        if (!starts_with_any(name, "add sub mul div fma sqrt rsqrt rcp sin cos tanh log exp"))
            return;
    } else if ((type != lowering->f32 && type != lowering->f64) ||
               LLVMTypeOf(LLVMGetOperand(call, LLVMGetNumArgOperands(call) - 1)) != type ||
               starts_with_any(name, "fabs copysign fmin fmax min max saturate floor ceil trunc "
                                     "rint nearbyint round frexp modf canonicalize")) {
        return;
    }
    amounts[kind] += starts_with_any(name, "fma") ? 2 : 1;
}

static bool is_barrier(Value call) {
    if (ir_calls(call, "cusim_abi_atomic"))
        return is_mbarrier_operation(call) &&
               (constant_operand(call, ATOMIC_HOW) & 0xff) == CUSIM_ATOMIC_COUNT_DOWN;
    return abi_call_plays(call, ROLE_BARRIER) || abi_call_plays(call, ROLE_GRID_BARRIER);
}

void work_add(const Lowering *lowering, Value instruction, uint32_t amounts[SPOT_KIND_COUNT]) {
    LLVMOpcode opcode = LLVMGetInstructionOpcode(instruction);
    bool branches = opcode == LLVMBr && LLVMIsConditional(instruction);
    if (opcode == LLVMPHI || opcode == LLVMAlloca ||
        (LLVMIsACastInst(instruction) && opcode != LLVMFPExt) ||
        (LLVMIsATerminatorInst(instruction) && !branches))
        return;
    amounts[SPOT_INSTRUCTIONS]++;
    amounts[SPOT_BRANCH] += branches;
    amounts[SPOT_WIDENING] += opcode == LLVMFPExt && LLVMTypeOf(instruction) == lowering->f64;
    amounts[SPOT_BARRIER] += is_barrier(instruction);
    if (opcode == LLVMFAdd || opcode == LLVMFSub || opcode == LLVMFMul || opcode == LLVMFDiv) {
        Type type = LLVMTypeOf(instruction);
        bool is_vector = LLVMGetTypeKind(type) == LLVMVectorTypeKind;
        Type element = is_vector ? LLVMGetElementType(type) : type;
        amounts[element == lowering->f64   ? SPOT_DOUBLE_FLOPS
                : element == lowering->f32 ? SPOT_FLOAT_FLOPS
                                           : SPOT_HALF_FLOPS] +=
            is_vector ? LLVMGetVectorSize(type) : 1;
    } else if (abi_call_plays(instruction, ROLE_MATRIX)) {
        amounts[SPOT_TENSOR_FLOPS] += tensor_flops(instruction);
    } else if (ir_calls_any(instruction, "llvm.") || ir_calls_any(instruction, "cusim_op_")) {
        add_function(lowering, instruction, amounts);
    }
}
