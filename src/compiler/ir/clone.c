#include "compiler/ir/clone.h"

#include <llvm-c/DebugInfo.h>
#include <stdlib.h>

static void add_in_postorder(const Cloner *cloner, BasicBlock block, Map *seen, List *order) {
    if (!map_mark(seen, block))
        return;
    Value branch = LLVMGetBasicBlockTerminator(block);
    for (unsigned i = LLVMGetNumSuccessors(branch); i-- > 0;)
        if (!map_get(&cloner->exits, LLVMGetSuccessor(branch, i)))
            add_in_postorder(cloner, LLVMGetSuccessor(branch, i), seen, order);
    list_add(order, block);
}

List clone_order(const Cloner *cloner, BasicBlock first) {
    Map seen = {0};
    List postorder = {0}, order = {0};
    add_in_postorder(cloner, first, &seen, &postorder);
    while (postorder.count)
        list_add(&order, postorder.items[--postorder.count]);
    map_free(&seen);
    list_free(&postorder);
    return order;
}

Value clone_operand(Cloner *cloner, Value old) {
    if (LLVMValueIsBasicBlock(old)) {
        BasicBlock exit = map_get(&cloner->exits, LLVMValueAsBasicBlock(old));
        return LLVMBasicBlockAsValue(exit ? exit
                                          : map_get(&cloner->copies, LLVMValueAsBasicBlock(old)));
    }
    if (!LLVMIsAInstruction(old) && !LLVMIsAArgument(old))
        return old;
    Value found = cloner->find ? cloner->find(cloner, old) : NULL;
    return found ? found : map_get(&cloner->copies, old);
}

static void define(Cloner *cloner, Value old) {
    if (cloner->define)
        cloner->define(cloner, old, map_get(&cloner->copies, old));
}

void clone_instructions(Cloner *cloner, BasicBlock block) {
    LLVMBuilderRef builder = cloner->lowering->builder;
    LLVMSetCurrentDebugLocation2(builder, NULL);
    FOR_EACH_PHI(phi, block)
        map_put(&cloner->copies, phi, LLVMBuildPhi(builder, LLVMTypeOf(phi), ""));
    FOR_EACH_IN_BLOCK(old, block) {
        if (!LLVMIsAPHINode(old)) {
            if (map_get(&cloner->copies, old))
                continue;
            Value copy = LLVMInstructionClone(old);
            for (int i = 0; i < LLVMGetNumOperands(old); i++)
                LLVMSetOperand(copy, (unsigned)i, clone_operand(cloner, LLVMGetOperand(old, i)));
            LLVMInsertIntoBuilder(builder, copy);
            map_put(&cloner->copies, old, copy);
        }
        define(cloner, old);
    }
}

static void connect_phi(Cloner *cloner, Value phi) {
    for (unsigned i = 0; i < LLVMCountIncoming(phi); i++) {
        BasicBlock from = map_get(&cloner->copies, LLVMGetIncomingBlock(phi, i));
        if (!from)
            continue;
        // Two edges from one block must bring the very same value.
        Value copy = map_get(&cloner->copies, phi), value = NULL;
        for (unsigned k = 0; k < LLVMCountIncoming(copy); k++)
            value = LLVMGetIncomingBlock(copy, k) == from ? LLVMGetIncomingValue(copy, k) : value;
        ir_build_before(cloner->lowering, LLVMGetBasicBlockTerminator(from));
        value = value ? value : clone_operand(cloner, LLVMGetIncomingValue(phi, i));
        LLVMAddIncoming(copy, &value, &from, 1);
    }
}

void clone_blocks(Cloner *cloner, const List *blocks) {
    FOR_EACH_ITEM(BasicBlock, block, *blocks)
        map_put(&cloner->copies, block,
                LLVMAppendBasicBlockInContext(cloner->lowering->context, cloner->function, ""));
    FOR_EACH_ITEM(BasicBlock, block, *blocks) {
        LLVMPositionBuilderAtEnd(cloner->lowering->builder, map_get(&cloner->copies, block));
        clone_instructions(cloner, block);
    }
    FOR_EACH_ITEM(BasicBlock, block, *blocks)
        FOR_EACH_PHI(phi, block)
            connect_phi(cloner, phi);
    LLVMSetCurrentDebugLocation2(cloner->lowering->builder, NULL);
}

BasicBlock split_before(const Lowering *lowering, Value instruction) {
    BasicBlock block = LLVMGetInstructionParent(instruction);
    BasicBlock head = LLVMInsertBasicBlockInContext(lowering->context, block, "");
    for (LLVMUseRef use; (use = LLVMGetFirstUse(LLVMBasicBlockAsValue(block)));)
        ir_replace_operand(LLVMGetUser(use), LLVMBasicBlockAsValue(block),
                           LLVMBasicBlockAsValue(head));
    LLVMPositionBuilderAtEnd(lowering->builder, head);
    LLVMSetCurrentDebugLocation2(lowering->builder, NULL);
    for (Value first; (first = LLVMGetFirstInstruction(block)) != instruction;) {
        char *name = format_text("%s", ir_name(first));
        LLVMInstructionRemoveFromParent(first);
        LLVMInsertIntoBuilderWithName(lowering->builder, first, name);
        free(name);
    }
    LLVMBuildBr(lowering->builder, block);
    return head;
}
