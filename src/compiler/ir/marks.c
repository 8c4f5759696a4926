#include "compiler/ir/marks.h"

#include "compiler/ir/ir.h"

#define METADATA_NAME "cusim.mark"

void mark_set(const Lowering *lowering, Value instruction, Mark mark) {
    Value number = ir_i32(lowering, mark);
    if (mark)
        LLVMSetMetadata(instruction, ir_metadata_kind(lowering, METADATA_NAME),
                        LLVMMDNodeInContext(lowering->context, &number, 1));
}

Mark mark_of(const Lowering *lowering, Value value) {
    Value node = LLVMIsAInstruction(value)
                     ? LLVMGetMetadata(value, ir_metadata_kind(lowering, METADATA_NAME))
                     : NULL;
    return node ? (Mark)constant_operand(node, 0) : MARK_NONE;
}
