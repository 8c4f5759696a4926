// Makes each access of the plain form claim the alignment that a GPU needs of it, no more and no
// less, so that guard.c can test what is claimed once the optimiser has removed what is dead. A
// struct's copy keeps the struct's alignment, which its first piece inherits. Runs after the
// checked form has been copied, and before any optimisation.
#include "abi/limits.h"
#include "compiler/ir/ir.h"

// The optimiser would spread a reference's promises to its members, and load from it early.
static void drop_promises(Value function_or_call, unsigned argument_count) {
    for (unsigned index = LLVMAttributeReturnIndex; index <= argument_count; index++) {
        if (ir_attribute(function_or_call, index, "byval"))
            continue;
        ir_remove_attribute(function_or_call, index, "align");
        ir_remove_attribute(function_or_call, index, "dereferenceable");
    }
}

static void claim_for_access(const Lowering *lowering, Value access) {
    Type type = access_type(access);
    uint64_t size = ir_size_of(lowering, type), alignment = LLVMGetAlignment(access);
    if (!ir_is_aggregate(type) && is_reinterpreted_element(lowering, access_address(access), size))
        alignment = size;
    // By that, the counting form merges a vector's members. It then lowers the claim itself.
    while (alignment > size && alignment > 1 && !lowering->options.counted)
        alignment /= 2;
    LLVMSetAlignment(access, (unsigned)alignment);
}

static void claim_for_copy(const Lowering *lowering, Value copy) {
    uint64_t needed[] = {copy_needed_alignment(lowering, copy, 0),
                         copy_needed_alignment(lowering, copy, 1)};
    for (unsigned operand = 0; operand < COUNT_OF(needed); operand++)
        LLVMSetInstrParamAlignment(copy, operand + 1, (unsigned)needed[operand]);
}

// nvcc aligns an array as its uses need, or keeps it in registers.
static void align_for_any_use(const Lowering *lowering, Value variable, Type type) {
    if (LLVMTypeIsSized(type) && ir_size_of(lowering, type) >= WIDEST_ACCESS &&
        LLVMGetAlignment(variable) && LLVMGetAlignment(variable) < WIDEST_ACCESS)
        LLVMSetAlignment(variable, WIDEST_ACCESS);
}

void claim_alignments(Lowering *lowering) {
    FOR_EACH_GLOBAL(global, lowering->device)
        if (!LLVMIsDeclaration(global) && !ir_name_starts(global, "cusim."))
            align_for_any_use(lowering, global, LLVMGlobalGetValueType(global));
    FOR_EACH_FUNCTION(function, lowering->device) {
        if (!ir_name_starts(function, CUSIM_PLAIN_PREFIX))
            continue;
        drop_promises(function, LLVMCountParams(function));
        FOR_EACH_INSTRUCTION(instruction, function) {
            if (LLVMIsALoadInst(instruction) || LLVMIsAStoreInst(instruction))
                claim_for_access(lowering, instruction);
            else if (LLVMIsAMemCpyInst(instruction))
                claim_for_copy(lowering, instruction);
            else if (LLVMIsACallInst(instruction) && !LLVMIsAIntrinsicInst(instruction))
                drop_promises(instruction, LLVMGetNumArgOperands(instruction));
            if (LLVMIsALoadInst(instruction))
                LLVMSetMetadata(instruction, ir_metadata_kind(lowering, "align"), NULL);
        }
    }
}
