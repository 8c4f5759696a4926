// Takes scalars and array-free structs out of memory with LLVM's SROA, having first written into
// the code what SROA would lose: that a variable starts unwritten, where it is read, and how a
// struct copy must be aligned. Arrays stay in memory, where their bounds are checked.
#include "compiler/checked_form/instrument.h"

#include <stdlib.h>
#include <string.h>

#define PIN_NAME "cusim.pin"

// clang spells a struct's padding as an array of bytes too, which only costs speed.
static bool may_be_promoted(Value alloca) {
    Value count = LLVMGetOperand(alloca, 0);
    return !ir_type_holds(LLVMGetAllocatedType(alloca), ir_is_array) && LLVMIsAConstantInt(count) &&
           LLVMConstIntGetZExtValue(count) == 1;
}

static uint64_t bytes_touched(const Lowering *lowering, Value user, Value pointer) {
    if ((LLVMIsALoadInst(user) || LLVMIsAStoreInst(user)) && access_address(user) == pointer)
        return LLVMStoreSizeOfType(lowering->layout, access_type(user));
    if (ir_calls_any(user, "llvm.mem") && LLVMIsAConstantInt(LLVMGetOperand(user, 2)))
        return constant_operand(user, 2);
    return 0;
}

// SROA would delete an access that overruns the variable, or needs another space.
static bool is_misused(const Lowering *lowering, Value pointer, uint64_t offset, uint64_t size) {
    FOR_EACH_USE(use, pointer) {
        Value user = LLVMGetUser(use);
        uint64_t touched = bytes_touched(lowering, user, pointer);
        if (touched && (offset > size || touched > size - offset ||
                        !LLVMIsNull(space_tag(lowering, user, pointer))))
            return true;
        int64_t step = 0;
        bool derives =
            LLVMIsAAddrSpaceCastInst(user) ||
            (LLVMIsAGetElementPtrInst(user) && address_distance(lowering, pointer, user, &step));
        if (derives && is_misused(lowering, user, offset + (uint64_t)step, size))
            return true;
    }
    return false;
}

bool is_watched_local(Value instruction) {
    return LLVMIsAAllocaInst(instruction) && !ir_name_starts(instruction, OWN_STORAGE_NAME);
}

static void prepare_local(Lowering *lowering, Value alloca, bool may_go) {
    LLVMBuilderRef builder = lowering->builder;
    Type type = LLVMGetAllocatedType(alloca);
    if (!may_go || !may_be_promoted(alloca) ||
        is_misused(lowering, alloca, 0, ir_size_of(lowering, type))) {
        IR_CALL(lowering, PIN_NAME, lowering->void_type, alloca);
        return;
    }
    Value contents = LLVMBuildFreeze(builder, LLVMGetUndef(type), UNWRITTEN_NAME);
    LLVMSetAlignment(LLVMBuildStore(builder, contents, alloca), 1);
}

// A pointer is left alone, since SROA must see through it to promote what it points to.
static void mark_read(Lowering *lowering, Value load) {
    Value variable = LLVMIsAAllocaInst(ir_base_object(LLVMGetOperand(load, 0)));
    if (!variable || !may_be_promoted(variable) || ir_is_pointer(LLVMTypeOf(load)) ||
        ir_is_aggregate(LLVMTypeOf(load)))
        return;
    ir_build_before(lowering, load);
    Value copy = LLVMInstructionClone(load);
    LLVMInsertIntoBuilder(lowering->builder, copy);
    char *name =
        format_text(READ_NAME "%.*s:%s", (int)strcspn(ir_name(variable), "."), ir_name(variable),
                    ir_is_aggregate(LLVMGetAllocatedType(variable)) ? "" : SCALAR_SUFFIX);
    ir_replace(load, LLVMBuildFreeze(lowering->builder, copy, name));
    free(name);
}

// A GPU moves a struct in pieces as wide as its alignment, up to 16 bytes.
static void check_alignment(Lowering *lowering, Value copy, unsigned operand) {
    Value pointer = LLVMGetOperand(copy, operand);
    uint64_t alignment = copy_needed_alignment(lowering, copy, operand);
    if (alignment == 1 || LLVMIsAAllocaInst(ir_base_object(pointer)) || LLVMIsAConstant(pointer))
        return;
    if (alignment > 16)
        alignment = 16;
    ir_build_before(lowering, copy);
    Value remainder = LLVMBuildAnd(lowering->builder, ir_to_word(lowering, pointer),
                                   ir_i64(lowering, alignment - 1), "");
    call_unless_zero(lowering, "cusim_check_misaligned", copy,
                     (AccessTraits){.alignment = (unsigned)alignment}, remainder);
}

static void mark_copied(Value pointer) {
    if (!LLVMIsAGetElementPtrInst(pointer))
        return;
    char *name = format_text("%s" COPIED_SUFFIX, ir_name(pointer));
    LLVMSetValueName(pointer, name);
    free(name);
}

// Those in a row are prepared together, after the last of them.
static void prepare_locals(Lowering *lowering, Value last, bool only_pointers) {
    if (!LLVMIsAAllocaInst(last) || LLVMIsAAllocaInst(LLVMGetNextInstruction(last)))
        return;
    ir_build_before(lowering, LLVMGetNextInstruction(last));
    for (Value local = last; LLVMIsAAllocaInst(local); local = LLVMGetPreviousInstruction(local))
        if (is_watched_local(local))
            prepare_local(lowering, local,
                          !only_pointers || LLVMGetAllocatedType(local) == lowering->pointer);
}

static void prepare_pointers(Lowering *lowering, Value instruction) {
    prepare_locals(lowering, instruction, true);
}

static void prepare(Lowering *lowering, Value instruction) {
    if (LLVMIsAAllocaInst(instruction)) {
        prepare_locals(lowering, instruction, false);
    } else if (LLVMIsALoadInst(instruction) && !ir_name_starts(instruction, OWN_STORAGE_NAME)) {
        mark_read(lowering, instruction);
    } else if (ir_calls_any(instruction, "llvm.memcpy.")) {
        check_alignment(lowering, instruction, 0);
        check_alignment(lowering, instruction, 1);
        mark_copied(LLVMGetOperand(instruction, 0));
        mark_copied(LLVMGetOperand(instruction, 1));
    } else if (abi_call_plays(instruction, ROLE_VOLATILE)) {
        ir_replace(instruction, NULL); // the checker calls it, once the address is known to be good
    }
}

static void unpin(Lowering *lowering, Value instruction) {
    (void)lowering;
    if (ir_calls(instruction, PIN_NAME))
        ir_replace(instruction, NULL);
}

static void mirror(Lowering *lowering, Value instruction) {
    if (is_watched_local(instruction) && may_be_promoted(instruction))
        mirror_for_debuggers(lowering, instruction);
}

static void promote(Lowering *lowering, void (*prepare_instruction)(Lowering *, Value)) {
    ir_visit_instructions(lowering, prepare_instruction);
    ir_run_passes(lowering, lowering->device, "function(sroa<preserve-cfg>)");
    ir_visit_instructions(lowering, unpin);
}

// Pointer variables go first, which shows what is accessed through them.
void promote_locals(Lowering *lowering) {
    ir_visit_instructions(lowering, mirror);
    promote(lowering, prepare_pointers);
    promote(lowering, prepare);
}
