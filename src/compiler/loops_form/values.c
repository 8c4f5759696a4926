// Finding what stands for an old value, wherever it was computed.
#include "compiler/ir/diagnostics.h"
#include "compiler/loops_form/widener.h"

typedef struct Widened {
    size_t node;
    Value parts[PART_COUNT], slots[PART_COUNT];
} Widened;

void value_define(Widener *widener, Value old, Part part, Value new_value) {
    Widened *widened = map_ensure(&widener->values, old, sizeof *widened);
    widened->node = widener->at;
    widened->parts[part] = new_value;
}

static Value add_slot(Widener *widener, const Widened *widened, Value value) {
    Value slot = ir_add_alloca(widener->lowering, widener->candidate->function, LLVMTypeOf(value));
    LLVMBuilderRef builder = LLVMCreateBuilderInContext(widener->lowering->context);
    BasicBlock last = widener->stations[widened->node].last;
    LLVMPositionBuilder(builder, last, LLVMGetBasicBlockTerminator(last));
    LLVMBuildStore(builder, value, slot);
    LLVMDisposeBuilder(builder);
    return slot;
}

// Null if it was never defined.
static Value find_part(Widener *widener, Value old, Part part) {
    Widened *widened = map_get(&widener->values, old);
    Value value = widened ? widened->parts[part] : NULL;
    if (!value || !LLVMIsAInstruction(value) || widened->node == widener->at)
        return value;
    if (!widened->slots[part])
        widened->slots[part] = add_slot(widener, widened, value);
    return BUILD(widener, Load2, LLVMTypeOf(value), widened->slots[part]);
}

Value scalar_of(Widener *widener, Value old) {
    Value scalar = LLVMIsAInstruction(old) ? find_part(widener, old, PART_SCALAR) : old;
    if (!scalar)
        diagnose_bug("the loops form lacks a value: %s", LLVMPrintValueToString(old));
    return scalar;
}

Value lane_zero_of(Widener *widener, Value old) {
    Value scalar = scalar_of(widener, old);
    return ir_is_pointer(LLVMTypeOf(scalar))
               ? BUILD(widener, PtrToInt, scalar, widener->lowering->i64)
               : scalar;
}

Value guard_of(Widener *widener, Value old) {
    ShapeKind kind = shape_of(&widener->shapes, old).kind;
    if (kind == SHAPE_LIKELY && LLVMIsAArgument(old))
        return BUILD(widener, IsNotNull,
                     LLVMGetParam(widener->candidate->function, PARAMETER_IS_IN_ONE_ROW));
    return kind == SHAPE_LIKELY ? find_part(widener, old, PART_GUARD)
                                : LLVMConstInt(widener->lowering->i1, kind != SHAPE_VARYING, false);
}

Value line_of(Widener *widener, Value old) {
    Value base = lane_zero_of(widener, old);
    return BUILD(widener, Add, splat(widener, base),
                 lane_steps(widener, LLVMTypeOf(base), shape_of(&widener->shapes, old).step));
}

static Value thread_indices(Widener *widener, Value parameter) {
    unsigned axis = 0;
    while (LLVMGetParam(widener->candidate->function, PARAMETER_X + axis) != parameter)
        axis++;
    Type i32 = widener->lowering->i32;
    Value table = desk_field(widener, offsetof(CusimGangDesk, indices) +
                                          axis * sizeof((CusimGangDesk *)NULL)->indices[0]);
    Value rank = LLVMGetParam(widener->candidate->function, PARAMETER_RANK);
    return ir_aligned(
        BUILD(widener, Load2, wide_type(widener, i32), BUILD(widener, GEP2, i32, table, &rank, 1)),
        _Alignof(CusimGangDesk));
}

typedef struct Recomputing {
    Widener *widener;
    Map done;
} Recomputing;

// A likely value's vector is seldom needed but where its guard has failed, so it is computed there.
static Value recompute(void *context, Value old) {
    Recomputing *recomputing = context;
    Widener *widener = recomputing->widener;
    Shape shape = shape_of(&widener->shapes, old);
    if (shape.kind == SHAPE_UNIFORM)
        return splat(widener, scalar_of(widener, old));
    if (shape.kind == SHAPE_LINEAR)
        return line_of(widener, old);
    if (LLVMIsAArgument(old))
        return thread_indices(widener, old);
    Value vector = map_get(&recomputing->done, old);
    if (!vector)
        vector = find_part(widener, old, PART_VECTOR);
    if (!vector && shape.kind == SHAPE_LIKELY)
        vector = vector_operation(widener, old, recompute, context);
    if (!vector)
        diagnose_bug("the loops form lacks a vector: %s", LLVMPrintValueToString(old));
    map_put(&recomputing->done, old, vector);
    return vector;
}

Value vector_of(Widener *widener, Value old) {
    Recomputing recomputing = {.widener = widener};
    Value vector = recompute(&recomputing, old);
    map_free(&recomputing.done);
    return vector;
}

typedef struct InLane {
    Widener *widener;
    Value lane, address;
} InLane;

static Value word_in_lane(InLane *at, Value old);

static void add_index(void *context, Value index, int64_t scale) {
    InLane *at = context;
    Widener *widener = at->widener;
    Value sum = at->address;
    Value wide = BUILD(widener, IntCast2, word_in_lane(at, index), widener->lowering->i64, true);
    at->address = BUILD(widener, Add, sum,
                        BUILD(widener, Mul, wide, ir_i64(widener->lowering, (uint64_t)scale)));
}

// An address is put together from its parts, so that no vector of addresses need be computed.
static Value word_in_lane(InLane *at, Value old) {
    Widener *widener = at->widener;
    Shape shape = shape_of(&widener->shapes, old);
    if (shape.kind <= SHAPE_LINEAR) {
        Value first = lane_zero_of(widener, old);
        Type type = LLVMTypeOf(first);
        return BUILD(widener, Add, first,
                     BUILD(widener, Mul, BUILD(widener, IntCast2, at->lane, type, false),
                           LLVMConstInt(type, (uint64_t)shape.step, true)));
    }
    if (LLVMIsASExtInst(old) || LLVMIsAZExtInst(old))
        return BUILD(widener, IntCast2, word_in_lane(at, LLVMGetOperand(old, 0)), LLVMTypeOf(old),
                     LLVMIsASExtInst(old) != NULL);
    if (!LLVMIsAGetElementPtrInst(old))
        return BUILD(widener, ExtractElement, vector_of(widener, old), at->lane);
    at->address = word_in_lane(at, LLVMGetOperand(old, 0));
    int64_t offset = offset_visit(widener->lowering, old, add_index, at);
    return BUILD(widener, Add, at->address, ir_i64(widener->lowering, (uint64_t)offset));
}

Value value_in_lane(Widener *widener, Value old, Value lane) {
    if (is_uniform(&widener->shapes, old))
        return scalar_of(widener, old);
    return ir_from_word(widener->lowering, word_in_lane(&(InLane){widener, lane, NULL}, old),
                        LLVMTypeOf(old));
}

Type type_of_part(const Widener *widener, Value old, Part part) {
    ShapeKind kind = shape_of(&widener->shapes, old).kind;
    Type type = LLVMTypeOf(old);
    if (part == PART_VECTOR)
        return kind >= SHAPE_LIKELY ? wide_type(widener, type) : NULL;
    if (part == PART_GUARD)
        return kind == SHAPE_LIKELY ? widener->lowering->i1 : NULL;
    if (kind == SHAPE_UNIFORM)
        return type;
    return kind == SHAPE_VARYING ? NULL : LLVMGetElementType(wide_type(widener, type));
}

Value part_of(Widener *widener, Value old, Part part, Value like) {
    if (part == PART_SCALAR)
        return is_uniform(&widener->shapes, like) ? scalar_of(widener, old)
                                                  : lane_zero_of(widener, old);
    return part == PART_GUARD ? guard_of(widener, old) : vector_of(widener, old);
}
