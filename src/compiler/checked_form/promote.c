// Takes scalars and structs out of memory with LLVM's SROA, having first written into
// the code what SROA would lose: that a variable starts unwritten, where it is read, and how a
// struct copy must be aligned. An array that is indexed stays in memory, where its bounds are
// checked. So does what a function is given by reference, unless flatten.c inlines that.
#include "compiler/checked_form/instrument.h"

#include <llvm-c/DebugInfo.h>
#include <stdlib.h>
#include <string.h>

#define PIN_NAME "cusim.pin"
#define ALIGNED_NAME "cusim.aligned"

// Of the phis and selects that an address is followed through.
enum { MOST_JOINS = 3 };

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
static bool is_misused(const Lowering *lowering, Value pointer, uint64_t offset, uint64_t size,
                       int joins_left) {
    FOR_EACH_USE(use, pointer) {
        Value user = LLVMGetUser(use);
        uint64_t touched = bytes_touched(lowering, user, pointer);
        if (touched && (offset > size || touched > size - offset ||
                        !LLVMIsNull(space_tag(lowering, user, pointer))))
            return true;
        int64_t step = 0;
        bool joins = joins_left && (LLVMIsAPHINode(user) || LLVMIsASelectInst(user));
        bool derives =
            joins || LLVMIsAAddrSpaceCastInst(user) ||
            (LLVMIsAGetElementPtrInst(user) && address_distance(lowering, pointer, user, &step));
        if (derives &&
            is_misused(lowering, user, offset + (uint64_t)step, size, joins_left - joins))
            return true;
    }
    return false;
}

int local_name_length(Value alloca) {
    size_t length = strcspn(ir_name(alloca), ".");
    return strncmp(ir_name(alloca) + length, ".tmp", strlen(".tmp")) ? (int)length : 0;
}

bool is_watched_local(Value instruction) {
    return LLVMIsAAllocaInst(instruction) && !ir_name_starts(instruction, OWN_STORAGE_NAME);
}

static bool is_only_loaded(const Lowering *lowering, Value pointer, uint64_t room) {
    FOR_EACH_USE(use, pointer)
        if (!LLVMIsALoadInst(LLVMGetUser(use)) ||
            bytes_touched(lowering, LLVMGetUser(use), pointer) > room)
            return false;
    return true;
}

// Whether every use is in sight, and at a constant place. An array is no obstacle unless it has
// bounds of its own to check; clang spells padding as one too.
static bool has_plain_uses(const Lowering *lowering, Value pointer, uint64_t room) {
    FOR_EACH_USE(use, pointer) {
        Value user = LLVMGetUser(use);
        int64_t step = 0;
        bool is_plain;
        if (LLVMIsAGetElementPtrInst(user))
            is_plain = mark_of(lowering, user) == MARK_NONE &&
                       address_distance(lowering, pointer, user, &step) && (uint64_t)step <= room &&
                       has_plain_uses(lowering, user, room - (uint64_t)step);
        else if (LLVMIsAPHINode(user) || LLVMIsASelectInst(user))
            is_plain = is_only_loaded(lowering, user, room);
        else
            is_plain = ir_calls(user, ALIGNED_NAME) ||
                       (bytes_touched(lowering, user, pointer) &&
                        !(LLVMIsAStoreInst(user) && LLVMGetOperand(user, 0) == pointer) &&
                        (LLVMIsACallInst(user) ? LLVMIsNull(LLVMGetOperand(user, 3))
                                               : !LLVMGetVolatile(user)));
        if (!is_plain)
            return false;
    }
    return true;
}

static bool will_be_promoted(const Lowering *lowering, Value alloca) {
    enum { LARGEST_WITH_ARRAYS = 256 };
    Type type = LLVMGetAllocatedType(alloca);
    uint64_t size = ir_size_of(lowering, type);
    return (may_be_promoted(alloca) ||
            (LLVMGetTypeKind(type) == LLVMStructTypeKind && size <= LARGEST_WITH_ARRAYS)) &&
           has_plain_uses(lowering, alloca, size);
}

// A pointer is left alone, since SROA must see through it to promote what it points to.
static void mark_read(Lowering *lowering, Value variable, Value load) {
    if (ir_is_pointer(LLVMTypeOf(load)) || ir_is_aggregate(LLVMTypeOf(load)) ||
        ir_name_starts(load, OWN_STORAGE_NAME))
        return;
    ir_build_before(lowering, LLVMGetNextInstruction(load));
    LLVMSetCurrentDebugLocation2(lowering->builder, LLVMInstructionGetDebugLoc(load));
    char *name = format_text(READ_NAME "%.*s:%s", local_name_length(variable), ir_name(variable),
                             ir_is_aggregate(LLVMGetAllocatedType(variable)) ? "" : SCALAR_SUFFIX);
    Value read = LLVMBuildFreeze(lowering->builder, load, name);
    LLVMReplaceAllUsesWith(load, read);
    LLVMSetOperand(read, 0, load);
    free(name);
}

// A local is aligned for any copy that fits in it.
static void prepare_uses(Lowering *lowering, Value variable, Value pointer) {
    FOR_EACH_USE(use, pointer) {
        Value user = LLVMGetUser(use);
        if (LLVMIsALoadInst(user))
            mark_read(lowering, variable, user);
        else if (ir_calls(user, ALIGNED_NAME))
            ir_replace(user, NULL);
        else if (LLVMIsAGetElementPtrInst(user) || LLVMIsAAddrSpaceCastInst(user))
            prepare_uses(lowering, variable, user);
    }
}

// Returns whether SROA may take it.
static bool prepare_local(Lowering *lowering, Value alloca, Promotion promotion) {
    LLVMBuilderRef builder = lowering->builder;
    Type type = LLVMGetAllocatedType(alloca);
    bool goes = promotion == PROMOTE_POINTERS ? type == lowering->pointer && may_be_promoted(alloca)
                : promotion == PROMOTE_SURE   ? will_be_promoted(lowering, alloca)
                                              : may_be_promoted(alloca);
    goes = goes && !is_misused(lowering, alloca, 0, ir_size_of(lowering, type), MOST_JOINS);
    if (goes)
        prepare_uses(lowering, alloca, alloca);
    ir_build_before(lowering, LLVMGetNextInstruction(alloca));
    LLVMSetCurrentDebugLocation2(builder, NULL);
    if (goes) {
        Value contents = LLVMBuildFreeze(builder, LLVMGetUndef(type), UNWRITTEN_NAME);
        LLVMSetAlignment(LLVMBuildStore(builder, contents, alloca), 1);
    } else {
        IR_CALL(lowering, PIN_NAME, lowering->void_type, alloca);
    }
    return goes;
}

// A GPU moves a struct in pieces as wide as its alignment, up to 16 bytes.
static void mark_alignment(Lowering *lowering, Value copy, unsigned operand) {
    Value pointer = LLVMGetOperand(copy, operand);
    uint64_t alignment = copy_needed_alignment(lowering, copy, operand);
    if (alignment == 1 || LLVMIsAConstant(pointer))
        return;
    ir_build_before(lowering, copy);
    IR_CALL(lowering, ALIGNED_NAME, lowering->void_type, ir_generic(lowering, pointer),
            ir_i32(lowering, alignment < 16 ? (uint32_t)alignment : 16));
}

static void check_alignment(Lowering *lowering, Value mark) {
    if (!ir_calls(mark, ALIGNED_NAME))
        return;
    Value pointer = LLVMGetOperand(mark, 0);
    uint64_t alignment = constant_operand(mark, 1);
    if (!LLVMIsAAllocaInst(ir_base_object(pointer))) {
        ir_build_before(lowering, mark);
        Value remainder = LLVMBuildAnd(lowering->builder, ir_to_word(lowering, pointer),
                                       ir_i64(lowering, alignment - 1), "");
        call_unless_zero(lowering, "cusim_check_misaligned", mark,
                         (AccessTraits){.alignment = (unsigned)alignment}, remainder);
    }
    ir_replace(mark, NULL);
}

static void mark_copied(Value pointer) {
    if (!LLVMIsAGetElementPtrInst(pointer))
        return;
    char *name = format_text("%s" COPIED_SUFFIX, ir_name(pointer));
    LLVMSetValueName(pointer, name);
    free(name);
}

static void prepare_access(Lowering *lowering, Value instruction) {
    if (ir_calls_any(instruction, "llvm.memcpy.")) {
        mark_alignment(lowering, instruction, 0);
        mark_alignment(lowering, instruction, 1);
        mark_copied(LLVMGetOperand(instruction, 0));
        mark_copied(LLVMGetOperand(instruction, 1));
    } else if (abi_call_plays(instruction, ROLE_VOLATILE)) {
        ir_replace(instruction, NULL); // the checker calls it, once the address is known to be good
    }
}

static void mirror(Lowering *lowering, Value instruction) {
    if (is_watched_local(instruction) && may_be_promoted(instruction))
        mirror_for_debuggers(lowering, instruction);
}

bool promote_within(Lowering *lowering, const List *functions, Promotion promotion) {
    bool any = false;
    FOR_EACH_ITEM(Value, function, *functions) {
        List locals = {0};
        FOR_EACH_INSTRUCTION(instruction, function)
            if (is_watched_local(instruction))
                list_add(&locals, instruction);
        FOR_EACH_ITEM(Value, local, locals)
            any |= prepare_local(lowering, local, promotion);
        list_free(&locals);
    }
    if (any || promotion != PROMOTE_SURE)
        ir_run_passes(lowering, lowering->device, "function(sroa<preserve-cfg>)");
    Value pin = LLVMGetNamedFunction(lowering->device, PIN_NAME);
    while (pin && LLVMGetFirstUse(pin))
        LLVMInstructionEraseFromParent(LLVMGetUser(LLVMGetFirstUse(pin)));
    return any;
}

static void promote_everywhere(Lowering *lowering, Promotion promotion) {
    List functions = {0};
    FOR_EACH_FUNCTION(function, lowering->device)
        list_add(&functions, function);
    promote_within(lowering, &functions, promotion);
    list_free(&functions);
}

// Pointer variables go first, which shows what is accessed through them.
void promote_locals(Lowering *lowering) {
    ir_visit_instructions(lowering, mirror);
    promote_everywhere(lowering, PROMOTE_POINTERS);
    ir_visit_instructions(lowering, prepare_access);
    if (!lowering->options.debug)
        flatten_small_calls(lowering);
    promote_everywhere(lowering, PROMOTE_ALL);
    ir_visit_instructions(lowering, check_alignment);
}
