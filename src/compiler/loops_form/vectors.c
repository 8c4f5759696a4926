// Small pieces of a gang's code.
#include "compiler/loops_form/gang.h"

#include <stdlib.h>
#include <string.h>

static bool is_aggregate(Type type) {
    return LLVMGetTypeKind(type) == LLVMStructTypeKind ||
           LLVMGetTypeKind(type) == LLVMArrayTypeKind;
}

static bool is_pointer(Type type) {
    return LLVMGetTypeKind(type) == LLVMPointerTypeKind;
}

Type wide_type(const Gang *gang, Type type) {
    if (!is_aggregate(type))
        return LLVMVectorType(is_pointer(type) ? gang->lowering->i64 : type, gang->width);
    unsigned count = ir_member_count(type);
    if (LLVMGetTypeKind(type) == LLVMArrayTypeKind)
        return LLVMArrayType2(wide_type(gang, LLVMGetElementType(type)), count);
    Type *members = allocate(count, sizeof(Type));
    for (unsigned i = 0; i < count; i++)
        members[i] = wide_type(gang, LLVMStructGetTypeAtIndex(type, i));
    Type wide = LLVMStructTypeInContext(gang->lowering->context, members, count, false);
    free(members);
    return wide;
}

Value splat(Gang *gang, Value scalar) {
    Type type = LLVMTypeOf(scalar);
    Value wide = LLVMGetPoison(wide_type(gang, type));
    if (is_aggregate(type)) {
        for (unsigned i = 0; i < ir_member_count(type); i++)
            wide = BUILD(gang, InsertValue, wide, splat(gang, BUILD(gang, ExtractValue, scalar, i)),
                         i);
        return wide;
    }
    if (is_pointer(type))
        scalar = BUILD(gang, PtrToInt, scalar, gang->lowering->i64);
    return BUILD(gang, ShuffleVector,
                 BUILD(gang, InsertElement, wide, scalar, ir_i32(gang->lowering, 0)), wide,
                 LLVMConstNull(wide_type(gang, gang->lowering->i32)));
}

Value splat_integer(Gang *gang, Type type, int64_t value) {
    return splat(gang, LLVMConstInt(type, (uint64_t)value, true));
}

Value lane_steps(const Gang *gang, Type type, int64_t step) {
    Value steps[CUSIM_GANG_LANES];
    for (unsigned lane = 0; lane < gang->width; lane++)
        steps[lane] = LLVMConstInt(type, (uint64_t)(step * lane), true);
    return LLVMConstVector(steps, gang->width);
}

Value all_lanes(const Gang *gang) {
    return ir_i32(gang->lowering, (uint32_t)(((uint64_t)1 << gang->width) - 1));
}

static Type bit_per_lane(const Gang *gang) {
    return LLVMIntTypeInContext(gang->lowering->context, gang->width);
}

// Where the CPU has no mask registers, LLVM may make a cast of this one bit at a time.
Value lanes_to_flags(Gang *gang, Value lanes) {
    Type i32 = gang->lowering->i32;
    if (gang->candidate->vectors != CUSIM_VECTORS_AVX512) {
        Value distances = BUILD(gang, Sub, splat_integer(gang, i32, CUSIM_GANG_LANES - 1),
                                lane_steps(gang, i32, 1));
        Value signs = BUILD(gang, Shl, splat(gang, lanes), distances);
        return BUILD(gang, ICmp, LLVMIntSLT, signs, splat_integer(gang, i32, 0));
    }
    return BUILD(gang, BitCast, BUILD(gang, TruncOrBitCast, lanes, bit_per_lane(gang)),
                 wide_type(gang, gang->lowering->i1));
}

// An inactive lane may hold poison, which would spoil the whole word.
Value flags_to_lanes(Gang *gang, Value flags) {
    return BUILD(gang, ZExtOrBitCast,
                 BUILD(gang, BitCast, BUILD(gang, Freeze, flags), bit_per_lane(gang)),
                 gang->lowering->i32);
}

Value blend(Gang *gang, Value flags, Value chosen, Value other) {
    Type type = LLVMTypeOf(chosen);
    if (!is_aggregate(type))
        return BUILD(gang, Select, flags, chosen, other);
    Value result = LLVMGetPoison(type);
    for (unsigned i = 0; i < ir_member_count(type); i++)
        result = BUILD(gang, InsertValue, result,
                       blend(gang, flags, BUILD(gang, ExtractValue, chosen, i),
                             BUILD(gang, ExtractValue, other, i)),
                       i);
    return result;
}

Value lane_value(Gang *gang, Value vector, Value lane, Type type) {
    Value value = BUILD(gang, ExtractElement, vector, lane);
    return is_pointer(type) ? BUILD(gang, IntToPtr, value, type) : value;
}

Value lowest_lane(Gang *gang, Value lanes) {
    return INTRINSIC(gang, "llvm.cttz", gang->lowering->i32, lanes,
                     LLVMConstAllOnes(gang->lowering->i1));
}

Value count_lanes(Gang *gang, Value lanes) {
    return INTRINSIC(gang, "llvm.ctpop", gang->lowering->i32, lanes);
}

Value call_intrinsic(Gang *gang, const char *name, Type *types, Value *arguments, unsigned count) {
    size_t type_count = 0;
    while (types[type_count])
        type_count++;
    Value function = LLVMGetIntrinsicDeclaration(
        gang->lowering->device, LLVMLookupIntrinsicID(name, strlen(name)), types, type_count);
    return BUILD(gang, Call2, LLVMGlobalGetValueType(function), function, arguments, count);
}

Value desk_of(const Gang *gang) {
    return LLVMGetParam(gang->candidate->function, PARAMETER_DESK);
}

Value desk_field(Gang *gang, size_t offset) {
    Value step = ir_i64(gang->lowering, offset);
    return BUILD(gang, GEP2, gang->lowering->i8, desk_of(gang), &step, 1);
}

enum { DESK_ALIGNMENT = _Alignof(CusimGangDesk) };

void put_on_desk(Gang *gang, Value vector, Value field) {
    LLVMSetAlignment(LLVMBuildStore(gang->builder, vector, field), DESK_ALIGNMENT);
}

Value take_values(Gang *gang, Type type) {
    Value values = BUILD(gang, Load2, type, DESK(gang, values));
    LLVMSetAlignment(values, DESK_ALIGNMENT);
    return values;
}
