// Cuts very long basic blocks into pieces, since several of the code generator's passes take time
// as the square of a block's length. Runs last of what changes device code.
#include "compiler/ir/ir.h"

#include <llvm-c/Support.h>
#include <string.h>

enum { PIECE = 400 }; // instructions; a block is cut only if it has two such

// Inlining it splits a block, at a branch that is never taken but that LLVM cannot remove.
static Value define_cut(Lowering *lowering) {
    static const char constraints[] = "=r,0";
    LLVMBuilderRef builder = lowering->builder;
    Value cut = LLVMAddFunction(lowering->device, "cusim.cut",
                                LLVMFunctionType(lowering->void_type, NULL, 0, false));
    ir_add_attribute(lowering, cut, "alwaysinline", 0);
    ir_build_body(lowering, cut);
    Type type = LLVMFunctionType(lowering->i32, &lowering->i32, 1, false);
    Value same = LLVMGetInlineAsm(type, "", 0, constraints, strlen(constraints), true, false,
                                  LLVMInlineAsmDialectATT, false);
    Value zero = LLVMBuildCall2(builder, type, same, (Value[]){ir_i32(lowering, 0)}, 1, "");
    BasicBlock never = LLVMAppendBasicBlockInContext(lowering->context, cut, "");
    BasicBlock always = LLVMAppendBasicBlockInContext(lowering->context, cut, "");
    LLVMBuildCondBr(builder, LLVMBuildIsNull(builder, zero, ""), always, never);
    LLVMPositionBuilderAtEnd(builder, never);
    ir_call(lowering, "llvm.trap", lowering->void_type, NULL, 0);
    LLVMBuildUnreachable(builder);
    LLVMPositionBuilderAtEnd(builder, always);
    LLVMBuildRetVoid(builder);
    return cut;
}

static void find_cuts(BasicBlock block, List *places) {
    size_t length = 0;
    Value pending = NULL;
    FOR_EACH_IN_BLOCK(instruction, block) {
        if (!LLVMIsAPHINode(instruction) && !LLVMIsAAllocaInst(instruction) &&
            ++length % PIECE == 0) {
            if (pending)
                list_add(places, pending);
            pending = instruction;
        }
    }
}

// One that left the first block would be made at run time.
static bool has_late_alloca(BasicBlock block) {
    size_t others = 0;
    FOR_EACH_IN_BLOCK(instruction, block) {
        if (LLVMIsAAllocaInst(instruction) && others >= PIECE)
            return true;
        others += !LLVMIsAAllocaInst(instruction);
    }
    return false;
}

// CodeGenPrepare goes over a whole function again after each change, unless it takes it for huge.
// LLVM ignores an option that it does not have.
static void revisit_only_changes(LLVMModuleRef module) {
    enum { LONG_FUNCTION = 3000 };
    FOR_EACH_FUNCTION(function, module) {
        if (ir_instruction_count(function) > LONG_FUNCTION) {
            LLVMParseCommandLineOptions(2, (const char *[]){"cusim-lower", "-cgpp-huge-func=4"},
                                        "");
            return;
        }
    }
}

void cut_long_blocks(Lowering *lowering) {
    if (lowering->options.debug || lowering->options.quick)
        return;
    revisit_only_changes(lowering->device);
    List places = {0};
    FOR_EACH_FUNCTION(function, lowering->device)
        FOR_EACH_BLOCK(block, function)
            if (!has_late_alloca(block))
                find_cuts(block, &places);
    if (!places.count)
        return;
    Value cut = define_cut(lowering);
    FOR_EACH_ITEM(Value, place, places) {
        ir_build_before(lowering, place);
        LLVMBuildCall2(lowering->builder, LLVMGlobalGetValueType(cut), cut, NULL, 0, "");
    }
    list_free(&places);
    ir_run_passes(lowering, lowering->device, "always-inline");
}
