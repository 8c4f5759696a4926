// The baseline x86-64 has no fused multiply-add, so each would be a call into the C library, which
// also spills every floating-point register. This uses the instruction if the CPU that runs the
// program has it, and the call otherwise; both round once. Runs after the optimiser, to which the
// instruction would be opaque.
#include "compiler/ir/ir.h"

#include <string.h>

static Value read_support(Lowering *lowering) {
    static const char name[] = "cusim_abi_has_x86_fma";
    Value flag = LLVMGetNamedGlobal(lowering->device, name);
    if (!flag)
        flag = LLVMAddGlobal(lowering->device, lowering->i32, name);
    LLVMSetGlobalConstant(flag, true); // by the time that any kernel runs
    Value value = LLVMBuildLoad2(lowering->builder, lowering->i32, flag, "");
    return IR_CALL(lowering, "llvm.expect.i1", lowering->i1,
                   LLVMBuildIsNotNull(lowering->builder, value, ""),
                   LLVMConstAllOnes(lowering->i1));
}

static void replace_intrinsic(Lowering *lowering, const char *name, char *instruction) {
    Value intrinsic = LLVMGetNamedFunction(lowering->device, name);
    if (!intrinsic)
        return;
    Type type = LLVMGlobalGetValueType(intrinsic);
    Value function = LLVMAddFunction(lowering->device, "cusim.fma", type), operands[3];
    ir_add_attribute(lowering, function, "alwaysinline", 0);
    LLVMGetParams(function, operands);
    // A loops form knows its CPU.
    static const char cpu[] = "target-cpu";
    FOR_EACH_USE(use, intrinsic)
        if (!LLVMGetStringAttributeAtIndex(ir_function_of(LLVMGetUser(use)),
                                           LLVMAttributeFunctionIndex, cpu, sizeof cpu - 1))
            LLVMSetOperand(LLVMGetUser(use), COUNT_OF(operands), function);

    LLVMBuilderRef builder = lowering->builder;
    ir_build_body(lowering, function);
    BasicBlock native = LLVMAppendBasicBlockInContext(lowering->context, function, "");
    BasicBlock library = LLVMAppendBasicBlockInContext(lowering->context, function, "");
    LLVMBuildCondBr(builder, read_support(lowering), native, library);

    // Its side effects keep it from being hoisted above the test.
    char constraints[] = "=x,x,x,0";
    Value code = LLVMGetInlineAsm(type, instruction, strlen(instruction), constraints,
                                  strlen(constraints), true, false, LLVMInlineAsmDialectATT, false);
    LLVMPositionBuilderAtEnd(builder, native);
    LLVMBuildRet(builder, LLVMBuildCall2(builder, type, code, operands, COUNT_OF(operands), ""));
    LLVMPositionBuilderAtEnd(builder, library);
    LLVMBuildRet(builder,
                 LLVMBuildCall2(builder, type, intrinsic, operands, COUNT_OF(operands), ""));
}

void use_native_fma(Lowering *lowering) {
    if (lowering->options.debug || lowering->options.quick ||
        strncmp(LLVMGetTarget(lowering->device), "x86_64", strlen("x86_64")) != 0)
        return;
    replace_intrinsic(lowering, "llvm.fma.f32", (char[]){"vfmadd231ss $2, $1, $0"});
    replace_intrinsic(lowering, "llvm.fma.f64", (char[]){"vfmadd231sd $2, $1, $0"});
    ir_run_passes(lowering, lowering->device,
                  "always-inline,globaldce,function(lower-expect,early-cse,jump-threading)");
}
