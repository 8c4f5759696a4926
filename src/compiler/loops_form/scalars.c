// A lane holds one number, so structs, vectors and short runs of bytes are moved a number at a
// time.
#include "compiler/loops_form/candidate.h"

enum { MOST_UNITS = 64, USUAL_UNIT = 4, MOST_USUAL_BYTES = 128 };

static bool is_block_move(Value instruction) {
    return LLVMIsAMemIntrinsic(instruction) && LLVMIsAConstantInt(LLVMGetOperand(instruction, 2));
}

bool block_move_can_split(Value call, unsigned unit) {
    if (!is_block_move(call))
        return false;
    uint64_t size = constant_operand(call, 2);
    return size % unit == 0 && size / unit <= MOST_UNITS &&
           ir_argument_alignment(call, 0) >= unit &&
           (LLVMIsAMemSetInst(call) || ir_argument_alignment(call, 1) >= unit);
}

void block_move_split(Lowering *lowering, Value call, unsigned unit) {
    LLVMBuilderRef builder = lowering->builder;
    Type type = LLVMIntTypeInContext(lowering->context, 8 * unit);
    Value from = LLVMGetOperand(call, 1), units[MOST_UNITS];
    uint64_t count = constant_operand(call, 2) / unit;
    ir_build_before(lowering, call);
    for (uint64_t i = 0; i < count; i++) {
        if (LLVMIsAMemSetInst(call))
            units[i] =
                LLVMBuildMul(builder, LLVMBuildZExtOrBitCast(builder, from, type, ""),
                             LLVMConstInt(type, 0x0101010101010101 >> (64 - 8 * unit), false), "");
        else
            units[i] = ir_aligned(
                LLVMBuildLoad2(builder, type, ir_at_offset(lowering, from, i * unit), ""), unit);
    }
    for (uint64_t i = 0; i < count; i++)
        ir_aligned(LLVMBuildStore(builder, units[i],
                                  ir_at_offset(lowering, LLVMGetOperand(call, 0), i * unit)),
                   unit);
    LLVMInstructionEraseFromParent(call);
}

typedef struct Mover {
    const Lowering *lowering;
    Value address;
    uint64_t alignment;
} Mover;

static Value move(const Mover *mover, Type type, uint64_t offset, Value stored);

// An integer of an odd size goes in its lowest power of two of bytes, and then the rest.
static Value move_odd_integer(const Mover *mover, Type type, uint64_t offset, Value stored) {
    LLVMBuilderRef builder = mover->lowering->builder;
    LLVMContextRef context = mover->lowering->context;
    unsigned bits = LLVMGetIntTypeWidth(type), low_bits = 64;
    while (low_bits > 8 && low_bits >= bits)
        low_bits /= 2;
    Type low = LLVMIntTypeInContext(context, low_bits);
    if (bits < 8) {
        Value byte =
            move(mover, low, offset, stored ? LLVMBuildZExt(builder, stored, low, "") : NULL);
        return stored ? NULL : LLVMBuildTrunc(builder, byte, type, "");
    }
    Type high = LLVMIntTypeInContext(context, bits - low_bits);
    Value shift = LLVMConstInt(type, low_bits, false);
    if (stored) {
        move(mover, low, offset, LLVMBuildTrunc(builder, stored, low, ""));
        return move(mover, high, offset + low_bits / 8,
                    LLVMBuildTrunc(builder, LLVMBuildLShr(builder, stored, shift, ""), high, ""));
    }
    Value upper = LLVMBuildZExt(builder, move(mover, high, offset + low_bits / 8, NULL), type, "");
    return LLVMBuildOr(builder, LLVMBuildZExt(builder, move(mover, low, offset, NULL), type, ""),
                       LLVMBuildShl(builder, upper, shift, ""), "");
}

static bool is_vector(Type type) {
    return LLVMGetTypeKind(type) == LLVMVectorTypeKind;
}

static Value move_parts(const Mover *mover, Type type, uint64_t offset, Value stored) {
    const Lowering *lowering = mover->lowering;
    LLVMBuilderRef builder = lowering->builder;
    Value whole = LLVMGetPoison(type);
    for (unsigned i = 0; i < ir_member_count(type); i++) {
        Type member = ir_member_type(type, i);
        uint64_t at = offset + ir_member_offset(lowering, type, i);
        Value index = ir_i32(lowering, i);
        if (stored)
            move(mover, member, at,
                 is_vector(type) ? LLVMBuildExtractElement(builder, stored, index, "")
                                 : LLVMBuildExtractValue(builder, stored, i, ""));
        else if (is_vector(type))
            whole =
                LLVMBuildInsertElement(builder, whole, move(mover, member, at, NULL), index, "");
        else
            whole = LLVMBuildInsertValue(builder, whole, move(mover, member, at, NULL), i, "");
    }
    return whole;
}

static bool is_odd_integer(Type type) {
    unsigned bits = LLVMGetTypeKind(type) == LLVMIntegerTypeKind ? LLVMGetIntTypeWidth(type) : 8;
    return bits != 8 && bits != 16 && bits != 32 && bits != 64;
}

static bool has_parts(Type type) {
    return ir_is_aggregate(type) || (is_vector(type) && !is_odd_integer(LLVMGetElementType(type)));
}

// Stores, or loads if `stored` is null.
static Value move(const Mover *mover, Type type, uint64_t offset, Value stored) {
    if (has_parts(type))
        return move_parts(mover, type, offset, stored);
    if (is_odd_integer(type))
        return move_odd_integer(mover, type, offset, stored);
    LLVMBuilderRef builder = mover->lowering->builder;
    Value address = ir_at_offset(mover->lowering, mover->address, offset);
    uint64_t both = mover->alignment | offset;
    return ir_aligned(stored ? LLVMBuildStore(builder, stored, address)
                             : LLVMBuildLoad2(builder, type, address, ""),
                      both & -both);
}

static void split_access(Lowering *lowering, Value access) {
    Type type = access_type(access);
    if (!has_parts(type) && !is_odd_integer(type))
        return;
    Mover mover = {lowering, access_address(access), access_alignment(access)};
    ir_build_before(lowering, access);
    ir_replace(access,
               move(&mover, type, 0, LLVMIsAStoreInst(access) ? LLVMGetOperand(access, 0) : NULL));
}

static Value shift_of_element(Type bits, Type vector, unsigned index) {
    return LLVMConstInt(bits, LLVMGetIntTypeWidth(bits) / LLVMGetVectorSize(vector) * index, false);
}

static Value pack(const Lowering *lowering, Value value) {
    LLVMBuilderRef builder = lowering->builder;
    Type type = LLVMTypeOf(value), whole = ir_integer_like(lowering, type);
    if (!is_vector(type))
        return LLVMBuildBitCast(builder, value, whole, "");
    Value bits = LLVMConstNull(whole);
    for (unsigned i = 0; i < LLVMGetVectorSize(type); i++) {
        // An element that was never set must not spoil the others.
        Value element = LLVMBuildFreeze(
            builder, LLVMBuildExtractElement(builder, value, ir_i32(lowering, i), ""), "");
        Value wide = LLVMBuildZExtOrBitCast(builder, pack(lowering, element), whole, "");
        bits = LLVMBuildOr(builder, bits,
                           LLVMBuildShl(builder, wide, shift_of_element(whole, type, i), ""), "");
    }
    return bits;
}

static Value unpack(const Lowering *lowering, Value bits, Type type) {
    LLVMBuilderRef builder = lowering->builder;
    if (!is_vector(type))
        return LLVMBuildBitCast(
            builder, LLVMBuildTruncOrBitCast(builder, bits, ir_integer_like(lowering, type), ""),
            type, "");
    Value vector = LLVMGetPoison(type);
    for (unsigned i = 0; i < LLVMGetVectorSize(type); i++) {
        Value low = LLVMBuildLShr(builder, bits, shift_of_element(LLVMTypeOf(bits), type, i), "");
        vector =
            LLVMBuildInsertElement(builder, vector, unpack(lowering, low, LLVMGetElementType(type)),
                                   ir_i32(lowering, i), "");
    }
    return vector;
}

// LLVM's scalarizer leaves casts between a vector and a number.
static void split_cast(Lowering *lowering, Value cast) {
    Value from = LLVMGetOperand(cast, 0);
    if (is_vector(LLVMTypeOf(from)) == is_vector(LLVMTypeOf(cast)))
        return;
    ir_build_before(lowering, cast);
    ir_replace(cast, unpack(lowering, pack(lowering, from), LLVMTypeOf(cast)));
}

// locals.c knows better in what units a local array is used.
static bool touches_local(Value call) {
    return LLVMIsAAllocaInst(ir_base_object(LLVMGetOperand(call, 0))) ||
           LLVMIsAAllocaInst(ir_base_object(LLVMGetOperand(call, 1)));
}

static void split_short_move(Lowering *lowering, Value call) {
    if (touches_local(call) || constant_operand(call, 2) > MOST_USUAL_BYTES)
        return;
    for (unsigned unit = USUAL_UNIT; unit; unit /= 2) {
        if (block_move_can_split(call, unit)) {
            block_move_split(lowering, call, unit);
            return;
        }
    }
}

void split_accesses(Candidate *candidate) {
    FOR_EACH_INSTRUCTION(instruction, candidate->function) {
        if (LLVMIsALoadInst(instruction) || LLVMIsAStoreInst(instruction))
            split_access(candidate->lowering, instruction);
        else if (LLVMIsABitCastInst(instruction))
            split_cast(candidate->lowering, instruction);
        else if (is_block_move(instruction))
            split_short_move(candidate->lowering, instruction);
    }
}
