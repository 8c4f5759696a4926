// Small pieces of a gang's code.
#include "compiler/loops_form/widener.h"

#include <stdlib.h>
#include <string.h>

Type wide_type(const Widener *widener, Type type) {
    if (!ir_is_aggregate(type))
        return LLVMVectorType(ir_is_pointer(type) ? widener->lowering->i64 : type, widener->width);
    unsigned count = ir_member_count(type);
    if (LLVMGetTypeKind(type) == LLVMArrayTypeKind)
        return LLVMArrayType2(wide_type(widener, LLVMGetElementType(type)), count);
    Type *members = allocate(count, sizeof(Type));
    for (unsigned i = 0; i < count; i++)
        members[i] = wide_type(widener, LLVMStructGetTypeAtIndex(type, i));
    Type wide = LLVMStructTypeInContext(widener->lowering->context, members, count, false);
    free(members);
    return wide;
}

Value splat(Widener *widener, Value scalar) {
    Type type = LLVMTypeOf(scalar);
    Value wide = LLVMGetPoison(wide_type(widener, type));
    if (ir_is_aggregate(type)) {
        for (unsigned i = 0; i < ir_member_count(type); i++)
            wide = BUILD(widener, InsertValue, wide,
                         splat(widener, BUILD(widener, ExtractValue, scalar, i)), i);
        return wide;
    }
    if (ir_is_pointer(type))
        scalar = BUILD(widener, PtrToInt, scalar, widener->lowering->i64);
    return BUILD(widener, ShuffleVector,
                 BUILD(widener, InsertElement, wide, scalar, ir_i32(widener->lowering, 0)), wide,
                 LLVMConstNull(wide_type(widener, widener->lowering->i32)));
}

Value splat_integer(Widener *widener, Type type, int64_t value) {
    return splat(widener, LLVMConstInt(type, (uint64_t)value, true));
}

Value lane_steps(const Widener *widener, Type type, int64_t step) {
    Value steps[CUSIM_GANG_LANES];
    for (unsigned lane = 0; lane < widener->width; lane++)
        steps[lane] = LLVMConstInt(type, (uint64_t)(step * lane), true);
    return LLVMConstVector(steps, widener->width);
}

Value all_lanes(const Widener *widener) {
    return ir_i32(widener->lowering, (uint32_t)(((uint64_t)1 << widener->width) - 1));
}

Value has_all_lanes(Widener *widener) {
    return BUILD(widener, ICmp, LLVMIntEQ, widener->active, all_lanes(widener));
}

static Value shuffle(Widener *widener, Value low, Value high, unsigned first, int step,
                     unsigned count) {
    unsigned end = LLVMGetVectorSize(LLVMTypeOf(low)) * (high ? 2 : 1);
    Value *picks = allocate(count, sizeof(Value));
    for (unsigned i = 0; i < count; i++, first += (unsigned)step)
        picks[i] =
            first < end ? ir_i32(widener->lowering, first) : LLVMGetPoison(widener->lowering->i32);
    Value result = BUILD(widener, ShuffleVector, low, high ? high : LLVMGetPoison(LLVMTypeOf(low)),
                         LLVMConstVector(picks, count));
    free(picks);
    return result;
}

Value slice(Widener *widener, Value vector, unsigned first, int step, unsigned count) {
    if (!first && step == 1 && count == LLVMGetVectorSize(LLVMTypeOf(vector)))
        return vector;
    return shuffle(widener, vector, NULL, first, step, count);
}

Value concatenate(Widener *widener, Value *parts, unsigned count) {
    for (; count > 1; count = (count + 1) / 2) {
        unsigned size = 2 * LLVMGetVectorSize(LLVMTypeOf(parts[0]));
        for (unsigned i = 0; i < count; i += 2)
            parts[i / 2] =
                shuffle(widener, parts[i], i + 1 < count ? parts[i + 1] : NULL, 0, 1, size);
    }
    return parts[0];
}

static Type bit_per_lane(const Widener *widener) {
    return LLVMIntTypeInContext(widener->lowering->context, widener->width);
}

// Where the CPU has no mask registers, LLVM may make a cast of this one bit at a time.
Value lanes_to_flags(Widener *widener, Value lanes) {
    Type i32 = widener->lowering->i32;
    if (widener->candidate->vectors != CUSIM_VECTORS_AVX512) {
        Value distances = BUILD(widener, Sub, splat_integer(widener, i32, CUSIM_GANG_LANES - 1),
                                lane_steps(widener, i32, 1));
        Value signs = BUILD(widener, Shl, splat(widener, lanes), distances);
        return BUILD(widener, ICmp, LLVMIntSLT, signs, splat_integer(widener, i32, 0));
    }
    return BUILD(widener, BitCast, BUILD(widener, TruncOrBitCast, lanes, bit_per_lane(widener)),
                 wide_type(widener, widener->lowering->i1));
}

// An inactive lane may hold poison, which would spoil the whole word.
Value flags_to_lanes(Widener *widener, Value flags) {
    return BUILD(widener, ZExtOrBitCast,
                 BUILD(widener, BitCast, BUILD(widener, Freeze, flags), bit_per_lane(widener)),
                 widener->lowering->i32);
}

Value blend(Widener *widener, Value flags, Value chosen, Value other) {
    Type type = LLVMTypeOf(chosen);
    if (!ir_is_aggregate(type))
        return BUILD(widener, Select, flags, chosen, other);
    Value result = LLVMGetPoison(type);
    for (unsigned i = 0; i < ir_member_count(type); i++)
        result = BUILD(widener, InsertValue, result,
                       blend(widener, flags, BUILD(widener, ExtractValue, chosen, i),
                             BUILD(widener, ExtractValue, other, i)),
                       i);
    return result;
}

Value lane_value(Widener *widener, Value vector, Value lane, Type type) {
    Value value = BUILD(widener, ExtractElement, vector, lane);
    return ir_is_pointer(type) ? BUILD(widener, IntToPtr, value, type) : value;
}

Value lowest_lane(Widener *widener, Value lanes) {
    return INTRINSIC(widener, "llvm.cttz", widener->lowering->i32, lanes,
                     LLVMConstAllOnes(widener->lowering->i1));
}

Value count_lanes(Widener *widener, Value lanes) {
    return INTRINSIC(widener, "llvm.ctpop", widener->lowering->i32, lanes);
}

Value call_intrinsic(Widener *widener, const char *name, Type *types, Value *arguments,
                     unsigned count) {
    size_t type_count = 0;
    while (types[type_count])
        type_count++;
    Value function = LLVMGetIntrinsicDeclaration(
        widener->lowering->device, LLVMLookupIntrinsicID(name, strlen(name)), types, type_count);
    return BUILD(widener, Call2, LLVMGlobalGetValueType(function), function, arguments, count);
}

Value desk_of(const Widener *widener) {
    return LLVMGetParam(widener->candidate->function, PARAMETER_DESK);
}

Value desk_field(Widener *widener, size_t offset) {
    return ir_at_offset(widener->lowering, desk_of(widener), offset);
}

enum { DESK_ALIGNMENT = _Alignof(CusimGangDesk) };

// Intel's CPUs cannot hand the upper half of a 64-byte store straight to a narrow load. Being
// volatile keeps the halves from being joined again.
void put_on_desk(Widener *widener, Value value, Value field) {
    enum { PART_BYTES = 32 };
    Type type = LLVMTypeOf(value);
    uint64_t bytes = ir_bits_of(widener->lowering, type) / 8;
    for (uint64_t done = 0; done < bytes; done += PART_BYTES) {
        Value part = value;
        if (bytes > PART_BYTES) {
            uint64_t size = bytes / LLVMGetVectorSize(type);
            part = slice(widener, value, (unsigned)(done / size), 1, (unsigned)(PART_BYTES / size));
        }
        Value store =
            LLVMBuildStore(widener->builder, part, ir_at_offset(widener->lowering, field, done));
        LLVMSetVolatile(ir_aligned(store, PART_BYTES), true);
    }
}

Value take_values(Widener *widener, Type type) {
    return ir_aligned(BUILD(widener, Load2, type, DESK(widener, values)), DESK_ALIGNMENT);
}
