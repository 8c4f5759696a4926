// The baseline x86-64 has no fused multiply-add, so each would be a call into the C library, which
// also spills every floating-point register. This uses the instruction if the CPU that runs the
// program has it, and the call otherwise; both round once. Runs after the optimiser, to which the
// instruction would be opaque.
//
// The test is within the statement of assembly. With blocks of its own for each, register
// allocation would take time as the square of a kernel's length.
#include "compiler/ir/ir.h"

#include <stdlib.h>
#include <string.h>

// The call steps over the 128 bytes below the stack pointer, which the function may be using.
static const char statement[] = "testl $4, $4\n"
                                "jz 1f\n"
                                "vfmadd231s%c $2, $1, $0\n"
                                "2:\n"
                                ".subsection 1\n"
                                "1: leaq -152(%%rsp), %%rsp\n"
                                "movsd $1, (%%rsp)\n"
                                "movsd $2, 8(%%rsp)\n"
                                "movsd $0, 16(%%rsp)\n"
                                "call *cusim_abi_fma_%c@GOTPCREL(%%rip)\n"
                                "movsd 16(%%rsp), $0\n"
                                "leaq 152(%%rsp), %%rsp\n"
                                "jmp 2b\n"
                                ".subsection 0";

static Value read_support(Lowering *lowering, Value function) {
    static const char name[] = "cusim_abi_has_x86_fma";
    Value flag = LLVMGetNamedGlobal(lowering->device, name);
    if (!flag)
        flag = LLVMAddGlobal(lowering->device, lowering->i32, name);
    ir_build_in_prologue(lowering, function);
    return LLVMBuildLoad2(lowering->builder, lowering->i32, flag, "");
}

static void replace_call(Lowering *lowering, Value call, Value support) {
    static const char constraints[] = "=x,x,x,0,r,~{flags}";
    Type real = LLVMTypeOf(call), parameters[] = {real, real, real, lowering->i32};
    Type type = LLVMFunctionType(real, parameters, COUNT_OF(parameters), false);
    char width = real == lowering->f32 ? 's' : 'd', *text = format_text(statement, width, width);
    Value code = LLVMGetInlineAsm(type, text, strlen(text), constraints, strlen(constraints), false,
                                  false, LLVMInlineAsmDialectATT, false);
    free(text);
    Value operands[] = {LLVMGetOperand(call, 0), LLVMGetOperand(call, 1), LLVMGetOperand(call, 2),
                        support};
    ir_build_before(lowering, call);
    Value result = LLVMBuildCall2(lowering->builder, type, code, operands, COUNT_OF(operands), "");
    ir_mark_pure(lowering, result);
    ir_replace(call, result);
}

void use_native_fma(Lowering *lowering) {
    static const char cpu[] = "target-cpu";
    if (lowering->options.debug || lowering->options.quick ||
        strncmp(LLVMGetTarget(lowering->device), "x86_64", strlen("x86_64")) != 0)
        return;
    FOR_EACH_FUNCTION(function, lowering->device) {
        // A loops form that is not for the baseline has the instruction.
        if (LLVMGetStringAttributeAtIndex(function, LLVMAttributeFunctionIndex, cpu, strlen(cpu)))
            continue;
        Value support = NULL;
        FOR_EACH_INSTRUCTION(call, function) {
            if (!ir_calls(call, "llvm.fma.f32") && !ir_calls(call, "llvm.fma.f64"))
                continue;
            support = support ? support : read_support(lowering, function);
            replace_call(lowering, call, support);
        }
    }
}
