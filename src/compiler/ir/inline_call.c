#include "compiler/ir/clone.h"

#include <llvm-c/DebugInfo.h>
#include <stdlib.h>
#include <string.h>

typedef struct Inliner {
    Cloner cloner;
    LLVMMetadataRef line; // of the call
} Inliner;

static LLVMMetadataRef line_within(const Inliner *inliner, LLVMMetadataRef line) {
    if (!line || !inliner->line)
        return inliner->line;
    return LLVMDIBuilderCreateDebugLocation(
        inliner->cloner.lowering->context, LLVMDILocationGetLine(line),
        LLVMDILocationGetColumn(line), LLVMDILocationGetScope(line),
        line_within(inliner, LLVMDILocationGetInlinedAt(line)));
}

// A loop's pragmas come with its lines, which would be those of the wrong function.
static void drop_loop_lines(const Lowering *lowering, Value branch) {
    Value loop = LLVMGetMetadata(branch, ir_metadata_kind(lowering, "llvm.loop"));
    LLVMMetadataRef nothing = LLVMMDStringInContext2(lowering->context, "", 0);
    for (int i = 1; loop && i < LLVMGetNumOperands(loop); i++)
        if (LLVMGetMetadataKind(LLVMValueAsMetadata(LLVMGetOperand(loop, i))) ==
            LLVMDILocationMetadataKind)
            LLVMReplaceMDNodeOperandWith(loop, i,
                                         LLVMMDNodeInContext2(lowering->context, &nothing, 1));
}

// What makes a name unique comes after a dot, so that a variable's own can still be read.
static void finish_copy(Cloner *cloner, Value old, Value copy) {
    if (LLVMIsATerminatorInst(copy))
        drop_loop_lines(cloner->lowering, copy);
    if (LLVMIsAAllocaInst(copy) && LLVMIsAConstant(LLVMGetOperand(copy, 0))) {
        Value hoisted =
            ir_add_alloca(cloner->lowering, cloner->function, LLVMGetAllocatedType(copy));
        LLVMSetOperand(hoisted, 0, LLVMGetOperand(copy, 0));
        ir_replace(copy, NULL);
        map_put(&cloner->copies, old, copy = ir_aligned(hoisted, LLVMGetAlignment(old)));
    } else {
        LLVMInstructionSetDebugLoc(copy,
                                   line_within((Inliner *)cloner, LLVMInstructionGetDebugLoc(old)));
    }
    if (!*ir_name(old))
        return;
    char *name = format_text("%s%s", ir_name(old), strchr(ir_name(old), '.') ? "" : ".");
    LLVMSetValueName(copy, name);
    free(name);
}

static Value result_of(Cloner *cloner, Value exit) {
    return LLVMGetNumOperands(exit) ? clone_operand(cloner, LLVMGetOperand(exit, 0)) : NULL;
}

// Returns the result, if there is one.
static Value insert_blocks(Inliner *inliner, Value call, const List *blocks) {
    Cloner *cloner = &inliner->cloner;
    Lowering *lowering = cloner->lowering;
    BasicBlock after = LLVMGetInstructionParent(call), before = split_before(lowering, call);
    clone_blocks(cloner, blocks);
    LLVMSetSuccessor(LLVMGetBasicBlockTerminator(before), 0,
                     map_get(&cloner->copies, blocks->items[0]));
    ir_build_before(lowering, call);
    Value phi =
        LLVMGetFirstUse(call) ? LLVMBuildPhi(lowering->builder, LLVMTypeOf(call), "") : NULL;
    FOR_EACH_ITEM(BasicBlock, block, *blocks) {
        BasicBlock copy = map_get(&cloner->copies, block);
        LLVMMoveBasicBlockBefore(copy, after);
        Value exit = LLVMIsAReturnInst(LLVMGetBasicBlockTerminator(block));
        if (!exit)
            continue;
        LLVMPositionBuilderAtEnd(lowering->builder, copy);
        LLVMBuildBr(lowering->builder, after);
        if (phi)
            LLVMAddIncoming(phi, (Value[]){result_of(cloner, exit)}, &copy, 1);
    }
    // The usual function has one way out.
    if (!phi || LLVMCountIncoming(phi) > 1)
        return phi;
    Value result = LLVMCountIncoming(phi) ? LLVMGetIncomingValue(phi, 0) : NULL;
    ir_replace(phi, NULL);
    return result;
}

void inline_call(Lowering *lowering, Value call) {
    Value callee = ir_callee(call);
    Inliner inliner = {{lowering, ir_function_of(call), .define = finish_copy},
                       LLVMInstructionGetDebugLoc(call)};
    Cloner *cloner = &inliner.cloner;
    for (unsigned i = 0; i < LLVMCountParams(callee); i++)
        map_put(&cloner->copies, LLVMGetParam(callee, i), LLVMGetOperand(call, i));
    List blocks = clone_order(cloner, LLVMGetEntryBasicBlock(callee));
    FOR_EACH_ITEM(BasicBlock, block, blocks)
        if (LLVMIsAReturnInst(LLVMGetBasicBlockTerminator(block)))
            map_mark(&cloner->copies, LLVMGetBasicBlockTerminator(block));
    Value exit = LLVMIsAReturnInst(LLVMGetBasicBlockTerminator(blocks.items[0]));
    if (exit) {
        ir_build_before(lowering, call);
        clone_instructions(cloner, blocks.items[0]);
    }
    ir_replace(call, exit ? result_of(cloner, exit) : insert_blocks(&inliner, call, &blocks));
    list_free(&blocks);
    map_free(&cloner->copies);
}
