// What is sure of a thread's indices, and of the arithmetic on them.
#include "compiler/loops_form/shapes.h"
#include "compiler/threads/bases.h"

bool is_addition(Value value) {
    LLVMOpcode opcode = LLVMGetInstructionOpcode(value);
    return opcode == LLVMAdd || (opcode == LLVMOr && LLVMGetIsDisjoint(value));
}

bool cannot_wrap(Value value, bool is_signed) {
    LLVMOpcode opcode = LLVMGetInstructionOpcode(value);
    if (opcode != LLVMAdd && opcode != LLVMSub && opcode != LLVMMul && opcode != LLVMShl)
        return is_addition(value);
    return is_signed ? LLVMGetNSW(value) : LLVMGetNUW(value);
}

bool extends_i32(Value value) {
    return (LLVMIsASExtInst(value) || LLVMIsAZExtInst(value)) &&
           LLVMGetIntTypeWidth(LLVMTypeOf(value)) == 64 &&
           LLVMGetIntTypeWidth(LLVMTypeOf(LLVMGetOperand(value, 0))) == 32;
}

bool names_built_in(Value pointer, const char *name) {
    Value origin = ir_base_object(pointer);
    return ir_calls(origin, "llvm.threadlocal.address.p0") &&
           ir_name_is(LLVMGetOperand(origin, 0), name);
}

int built_in_axis(const Lowering *lowering, Value value, const char *name) {
    Value address = LLVMIsALoadInst(value) ? access_address(value) : NULL;
    int64_t offset;
    return address && LLVMTypeOf(value) == lowering->i32 && names_built_in(address, name) &&
                   address_distance(lowering, ir_base_object(address), address, &offset)
               ? (int)(offset / (int64_t)sizeof(uint32_t))
               : -1;
}

bool is_block_start(const Lowering *lowering, Value a, Value b) {
    return (!built_in_axis(lowering, a, "cusim_blockIdx") &&
            !built_in_axis(lowering, b, "cusim_blockDim")) ||
           (!built_in_axis(lowering, b, "cusim_blockIdx") &&
            !built_in_axis(lowering, a, "cusim_blockDim"));
}

bool is_small_index(Value value) {
    return LLVMIsAArgument(value) || ir_calls(value, "cusim_abi_lane");
}

static bool is_x(const Shapes *shapes, Value value) {
    return value == LLVMGetParam(shapes->candidate->function, PARAMETER_X) &&
           !(shapes->candidate->flags & CUSIM_LOOPS_SPANS_ROWS);
}

static bool is_multiple(const Shapes *shapes, Value value) {
    return is_uniform(shapes, value) && known_factor(value) % shapes->candidate->width == 0;
}

static bool is_aligned_within(const Shapes *shapes, Value value, unsigned depth) {
    enum { DEEPEST = 4 };
    if (is_x(shapes, value) || ir_calls(value, "cusim_abi_lane"))
        return true;
    if (depth == DEEPEST || !LLVMIsAInstruction(value) || !LLVMGetNumOperands(value))
        return false;
    Value left = LLVMGetOperand(value, 0);
    if (extends_i32(value))
        return is_aligned_within(shapes, left, depth + 1);
    Value right = LLVMIsABinaryOperator(value) ? LLVMGetOperand(value, 1) : NULL;
    if (LLVMGetInstructionOpcode(value) == LLVMAnd)
        return LLVMIsAConstantInt(right) &&
               (LLVMConstIntGetZExtValue(right) + 1) % shapes->candidate->width == 0 &&
               is_aligned_within(shapes, left, depth + 1);
    return is_addition(value) &&
           ((is_multiple(shapes, right) && is_aligned_within(shapes, left, depth + 1)) ||
            (is_multiple(shapes, left) && is_aligned_within(shapes, right, depth + 1)));
}

bool is_aligned_index(const Shapes *shapes, Value value) {
    return is_aligned_within(shapes, value, 0);
}

// The engine leaves a launch in which this could pass 2^31 within a gang.
static bool is_grid_index(const Shapes *shapes, Value value) {
    for (unsigned i = 0; is_addition(value) && i < 2; i++) {
        Value start = LLVMGetOperand(value, !i);
        if (is_x(shapes, LLVMGetOperand(value, i)) && LLVMGetInstructionOpcode(start) == LLVMMul &&
            is_block_start(shapes->candidate->lowering, LLVMGetOperand(start, 0),
                           LLVMGetOperand(start, 1)))
            return true;
    }
    return false;
}

bool extends_as_one(const Shapes *shapes, Value narrow) {
    return !shape_of(shapes, narrow).step || is_small_index(narrow) ||
           is_aligned_index(shapes, narrow) || is_grid_index(shapes, narrow);
}

static bool is_exact_within(const Shapes *shapes, Value narrow, bool is_signed, unsigned depth) {
    enum { DEEPEST = 6 };
    if (extends_as_one(shapes, narrow))
        return true;
    return depth < DEEPEST && cannot_wrap(narrow, is_signed) &&
           is_exact_within(shapes, LLVMGetOperand(narrow, 0), is_signed, depth + 1) &&
           is_exact_within(shapes, LLVMGetOperand(narrow, 1), is_signed, depth + 1);
}

bool extends_exactly(const Shapes *shapes, Value extension, bool *is_signed) {
    Value narrow = LLVMGetOperand(extension, 0);
    bool may_be_signed = LLVMIsASExtInst(extension) || LLVMGetNNeg(extension);
    *is_signed = may_be_signed && is_exact_within(shapes, narrow, true, 0);
    return *is_signed || (LLVMIsAZExtInst(extension) && is_exact_within(shapes, narrow, false, 0));
}

bool is_on_chip(const Shapes *shapes, Value address) {
    Base base = base_find(shapes->bases, address);
    // The screen must see a wrong index as it is.
    return (base.kind == BASE_SHARED && !shapes->candidate->lowering->options.screened) ||
           LLVMIsAAllocaInst(base.pointer);
}

Value index_in(const Shapes *shapes, Value address, Value index) {
    return extends_i32(index) && (LLVMIsASExtInst(index) || LLVMGetNNeg(index)) &&
                   is_on_chip(shapes, address)
               ? LLVMGetOperand(index, 0)
               : index;
}

// Through arithmetic, but not through loads or calls.
static bool finds(const Shapes *shapes, Value value, Map *seen, IsWanted is_wanted, Value detail) {
    enum { MOST_VALUES = 64 };
    if (!LLVMIsAInstruction(value) || seen->count > MOST_VALUES || !map_mark(seen, value))
        return false;
    if (is_wanted(shapes, value, detail))
        return true;
    for (int i = 0;
         !LLVMIsALoadInst(value) && !LLVMIsACallInst(value) && i < LLVMGetNumOperands(value); i++)
        if (finds(shapes, LLVMGetOperand(value, i), seen, is_wanted, detail))
            return true;
    return false;
}

bool is_computed_from(const Shapes *shapes, Value value, IsWanted is_wanted, Value detail) {
    Map seen = {0};
    bool found = finds(shapes, value, &seen, is_wanted, detail);
    map_free(&seen);
    return found;
}

static bool is_own_load(const Shapes *shapes, Value value, Value detail) {
    (void)detail;
    return LLVMIsALoadInst(value) && !is_uniform(shapes, value);
}

bool is_looked_up(const Shapes *shapes, Value address) {
    return is_computed_from(shapes, address, is_own_load, NULL);
}
