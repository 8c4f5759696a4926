// Finding what stands for an old value, wherever it was computed.
#include "compiler/diagnostics.h"
#include "compiler/loops_form/gang.h"

typedef struct Widened {
    size_t node;
    Value parts[PART_COUNT], slots[PART_COUNT];
} Widened;

void value_define(Gang *gang, Value old, Part part, Value new_value) {
    Widened *widened = map_get(&gang->values, old);
    if (!widened) {
        widened = allocate(1, sizeof *widened);
        widened->node = gang->at;
        map_put(&gang->values, old, widened);
    }
    widened->parts[part] = new_value;
}

static Value add_slot(Gang *gang, const Widened *widened, Value value) {
    Value slot = ir_add_alloca(gang->lowering, gang->candidate->function, LLVMTypeOf(value));
    LLVMBuilderRef builder = LLVMCreateBuilderInContext(gang->lowering->context);
    BasicBlock last = gang->stations[widened->node].last;
    LLVMPositionBuilder(builder, last, LLVMGetBasicBlockTerminator(last));
    LLVMBuildStore(builder, value, slot);
    LLVMDisposeBuilder(builder);
    return slot;
}

// Null if it was never defined.
static Value find_part(Gang *gang, Value old, Part part) {
    Widened *widened = map_get(&gang->values, old);
    Value value = widened ? widened->parts[part] : NULL;
    if (!value || !LLVMIsAInstruction(value) || widened->node == gang->at)
        return value;
    if (!widened->slots[part])
        widened->slots[part] = add_slot(gang, widened, value);
    return BUILD(gang, Load2, LLVMTypeOf(value), widened->slots[part]);
}

Value scalar_of(Gang *gang, Value old) {
    Value scalar = LLVMIsAInstruction(old) ? find_part(gang, old, PART_SCALAR) : old;
    if (!scalar)
        diagnose_bug("the loops form lacks a value: %s", LLVMPrintValueToString(old));
    return scalar;
}

Value lane_zero_of(Gang *gang, Value old) {
    Value scalar = scalar_of(gang, old);
    return LLVMGetTypeKind(LLVMTypeOf(scalar)) == LLVMPointerTypeKind
               ? BUILD(gang, PtrToInt, scalar, gang->lowering->i64)
               : scalar;
}

Value guard_of(Gang *gang, Value old) {
    ShapeKind kind = shape_of(&gang->shapes, old).kind;
    if (kind == SHAPE_LIKELY && LLVMIsAArgument(old))
        return gang->is_in_one_row;
    return kind == SHAPE_LIKELY ? find_part(gang, old, PART_GUARD)
                                : LLVMConstInt(gang->lowering->i1, kind != SHAPE_VARYING, false);
}

Value line_of(Gang *gang, Value old) {
    Value base = lane_zero_of(gang, old);
    return BUILD(gang, Add, splat(gang, base),
                 lane_steps(gang, LLVMTypeOf(base), shape_of(&gang->shapes, old).step));
}

static Value thread_indices(Gang *gang, Value parameter) {
    unsigned axis = 0;
    while (LLVMGetParam(gang->candidate->function, PARAMETER_X + axis) != parameter)
        axis++;
    Type i32 = gang->lowering->i32;
    Value table = desk_field(gang, offsetof(CusimGangDesk, indices) +
                                       axis * sizeof((CusimGangDesk *)NULL)->indices[0]);
    Value indices = BUILD(gang, Load2, wide_type(gang, i32),
                          BUILD(gang, GEP2, i32, table, &gang->first_rank, 1));
    LLVMSetAlignment(indices, _Alignof(CusimGangDesk));
    return indices;
}

typedef struct Recomputing {
    Gang *gang;
    Map done;
} Recomputing;

// A likely value's vector is seldom needed but where its guard has failed, so it is computed there.
static Value recompute(void *context, Value old) {
    Recomputing *recomputing = context;
    Gang *gang = recomputing->gang;
    Shape shape = shape_of(&gang->shapes, old);
    if (shape.kind == SHAPE_UNIFORM)
        return splat(gang, scalar_of(gang, old));
    if (shape.kind == SHAPE_LINEAR)
        return line_of(gang, old);
    if (LLVMIsAArgument(old))
        return thread_indices(gang, old);
    Value vector = map_get(&recomputing->done, old);
    if (!vector)
        vector = find_part(gang, old, PART_VECTOR);
    if (!vector && shape.kind == SHAPE_LIKELY)
        vector = vector_operation(gang, old, recompute, context);
    if (!vector)
        diagnose_bug("the loops form lacks a vector: %s", LLVMPrintValueToString(old));
    map_put(&recomputing->done, old, vector);
    return vector;
}

Value vector_of(Gang *gang, Value old) {
    Recomputing recomputing = {.gang = gang};
    Value vector = recompute(&recomputing, old);
    map_free(&recomputing.done);
    return vector;
}

Type type_of_part(const Gang *gang, Value old, Part part) {
    ShapeKind kind = shape_of(&gang->shapes, old).kind;
    Type type = LLVMTypeOf(old);
    if (part == PART_VECTOR)
        return kind >= SHAPE_LIKELY ? wide_type(gang, type) : NULL;
    if (part == PART_GUARD)
        return kind == SHAPE_LIKELY ? gang->lowering->i1 : NULL;
    if (kind == SHAPE_UNIFORM)
        return type;
    return kind == SHAPE_VARYING ? NULL : LLVMGetElementType(wide_type(gang, type));
}

Value part_of(Gang *gang, Value old, Part part, Value like) {
    if (part == PART_SCALAR)
        return is_uniform(&gang->shapes, like) ? scalar_of(gang, old) : lane_zero_of(gang, old);
    return part == PART_GUARD ? guard_of(gang, old) : vector_of(gang, old);
}
