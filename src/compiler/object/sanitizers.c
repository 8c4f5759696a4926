// clang has instrumented the host code for -fsanitize, and the host compiler will link its own
// runtime. That must serve clang's calls, and see nothing of the device code, as under nvcc. Runs
// after the optimiser, which makes copies of its own.
#include "compiler/ir/ir.h"
#include "compiler/object/kept.h"

#include <stdlib.h>
#include <string.h>

enum { LARGEST_INLINE_BYTES = 32 }; // no target calls the C library for so few

static const char *const routines[] = {"memcpy", "memmove", "memset"};

// The runtimes intercept the routines, but see none of the atomics that order a kernel's calls to
// them. They leave alone the forms that take the destination's size.
static void avoid_interceptor(Lowering *lowering, Value call) {
    for (size_t i = 0; i < COUNT_OF(routines); i++) {
        char *intrinsic = format_text("llvm.%s.p", routines[i]);
        bool matches = ir_calls_any(call, intrinsic) || ir_calls(call, routines[i]);
        free(intrinsic);
        if (!matches)
            continue;
        Value source = LLVMGetOperand(call, 1), size = LLVMGetOperand(call, 2);
        if (LLVMIsAConstantInt(size) && LLVMConstIntGetZExtValue(size) <= LARGEST_INLINE_BYTES)
            return;
        ir_build_before(lowering, call);
        source = ir_is_pointer(LLVMTypeOf(source))
                     ? ir_generic(lowering, source)
                     : LLVMBuildZExtOrBitCast(lowering->builder, source, lowering->i32, "");
        size = LLVMBuildZExtOrBitCast(lowering->builder, size, lowering->i64, "");
        // Given the size again, or -1, LLVM would go back to the plain routine.
        Value room = ir_i64(lowering, INT64_MAX);
        char *name = format_text("__%s_chk", routines[i]);
        Value result = IR_CALL(lowering, name, lowering->pointer,
                               ir_generic(lowering, LLVMGetOperand(call, 0)), source, size, room);
        free(name);
        ir_replace(call, LLVMGetFirstUse(call) ? result : NULL);
        return;
    }
}

// gcc 12's ThreadSanitizer has it only under the C library's name.
static void use_interceptor(const Lowering *lowering, const char *routine) {
    char *name = format_text("__tsan_%s", routine);
    Value function = LLVMGetNamedFunction(lowering->host, name);
    Value intercepted = LLVMGetNamedFunction(lowering->host, routine);
    if (function && intercepted)
        LLVMReplaceAllUsesWith(function, intercepted);
    else if (function)
        LLVMSetValueName2(function, routine, strlen(routine));
    free(name);
}

bool host_is_sanitized(const Lowering *lowering) {
    return lowering->options.sanitized || LLVMGetNamedFunction(lowering->host, "__tsan_init") ||
           LLVMGetNamedFunction(lowering->host, "__asan_init");
}

void adapt_to_sanitizers(Lowering *lowering) {
    if (!host_is_sanitized(lowering))
        return;
    ir_visit_instructions(lowering, avoid_interceptor);
    for (size_t i = 0; i < COUNT_OF(routines); i++)
        use_interceptor(lowering, routines[i]);
}
