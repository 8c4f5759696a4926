// Every value starts as uniform as it could be, and is made less so until nothing changes. A
// branch on a value that is not uniform diverges, and a phi where lanes mix is then at best likely.
// linear.c computes the bases and guards that the rules here promise.
#include "compiler/loops_form/shapes.h"

#include "compiler/loops_form/callees.h"

#include <stdlib.h>

// Small enough that no step times a lane or another step overflows 32 bits unnoticed.
enum { LARGEST_STEP = 1 << 24 };

static const Shape uniform = {SHAPE_UNIFORM, 0}, varying = {SHAPE_VARYING, 0};

Shape shape_of(const Shapes *shapes, Value value) {
    const Shape *shape = map_get(&shapes->of_values, value);
    return shape ? *shape : uniform;
}

static ShapeKind worse(ShapeKind a, ShapeKind b) {
    return a > b ? a : b;
}

static Shape stepping(ShapeKind kind, int64_t step) {
    if (kind == SHAPE_VARYING || step > LARGEST_STEP || step < -LARGEST_STEP)
        return varying;
    return (Shape){kind, step};
}

static Shape either(Shape a, Shape b) {
    return a.step == b.step ? stepping(worse(a.kind, b.kind), a.step) : varying;
}

static Shape sum(Shape a, Shape b, int64_t scale) {
    if (b.step && (scale > LARGEST_STEP || scale < -LARGEST_STEP))
        return varying;
    return stepping(worse(a.kind, b.kind), a.step + b.step * scale);
}

static Shape guarded(Shape shape, int64_t step) {
    return stepping(worse(shape.kind, SHAPE_LIKELY), step);
}

static bool can_step(const Lowering *lowering, Type type) {
    return type == lowering->i32 || type == lowering->i64 || ir_is_pointer(type);
}

// The lanes may straddle the point where 32 bits wrap.
static Shape of_extension(const Shapes *shapes, Value extension) {
    Shape shape = shape_of(shapes, LLVMGetOperand(extension, 0));
    bool is_signed;
    return extends_exactly(shapes, extension, &is_signed) ? shape : guarded(shape, shape.step);
}

typedef struct AddressShape {
    const Shapes *shapes;
    Value address;
    Shape shape;
} AddressShape;

static void add_index(void *context, Value index, int64_t scale) {
    AddressShape *address = context;
    const Shapes *shapes = address->shapes;
    Shape shape = shape_of(shapes, index_in(shapes, address->address, index));
    bool is_wide = LLVMTypeOf(index) == shapes->candidate->lowering->i64;
    address->shape =
        is_wide || shape.kind == SHAPE_UNIFORM ? sum(address->shape, shape, scale) : varying;
}

// Whether `bits` low bits are likely to be all that differ between a gang's values.
static bool spans(const Shapes *shapes, Shape shape, uint64_t bits) {
    return bits >= 32 || shape.step * shapes->candidate->width <= (int64_t)1 << bits;
}

static uint64_t trailing_zeros(uint64_t bits) {
    return bits ? (uint64_t)__builtin_ctzll(bits) : 64;
}

// Of an operation that splits an index, as a row and a column or a warp and a lane.
static Shape part_of_index(const Shapes *shapes, LLVMOpcode opcode, Shape index, Value by) {
    if (index.step < 0 || !is_uniform(shapes, by))
        return varying;
    bool known = LLVMIsAConstantInt(by);
    uint64_t bits = known ? LLVMConstIntGetZExtValue(by) : 0;
    switch (opcode) {
    case LLVMLShr:
    case LLVMAShr:
        return !known || spans(shapes, index, bits) ? guarded(index, 0) : varying;
    case LLVMAnd:
        if (known && spans(shapes, index, trailing_zeros(bits)))
            return guarded(index, 0);
        return !known || spans(shapes, index, trailing_zeros(~bits)) ? guarded(index, index.step)
                                                                     : varying;
    case LLVMOr:
    case LLVMXor:
        return spans(shapes, index, trailing_zeros(bits)) ? guarded(index, index.step) : varying;
    default:
        if (known && bits < (uint64_t)index.step * shapes->candidate->width)
            return varying;
        return guarded(index, opcode == LLVMUDiv || opcode == LLVMSDiv ? 0 : index.step);
    }
}

static Shape product(Shape a, Shape b, Value factor, bool shifts) {
    if (!a.step && !b.step)
        return stepping(worse(a.kind, b.kind), 0);
    if (!LLVMIsAConstantInt(factor))
        return varying;
    int64_t value = LLVMConstIntGetSExtValue(factor);
    return shifts && (value < 0 || value > 30) ? varying
                                               : sum(uniform, a, shifts ? 1 << value : value);
}

static Shape of_binary(const Shapes *shapes, Value instruction) {
    Value left = LLVMGetOperand(instruction, 0), right = LLVMGetOperand(instruction, 1);
    Shape a = shape_of(shapes, left), b = shape_of(shapes, right);
    LLVMOpcode opcode = LLVMGetInstructionOpcode(instruction);
    if (is_addition(instruction) || opcode == LLVMSub)
        return sum(a, b, opcode == LLVMSub ? -1 : 1);
    if (opcode == LLVMMul || opcode == LLVMShl)
        return product(a, b, right, opcode == LLVMShl);
    bool commutes = opcode == LLVMAnd || opcode == LLVMOr || opcode == LLVMXor;
    return commutes && a.kind == SHAPE_UNIFORM ? part_of_index(shapes, opcode, b, left)
                                               : part_of_index(shapes, opcode, a, right);
}

unsigned likely_arm(const Shapes *shapes, Value select) {
    return is_uniform(shapes, LLVMGetOperand(select, SELECT_FALSE)) ? SELECT_TRUE : SELECT_FALSE;
}

// A comparison of indices is likely to come out the same in every lane. So is one that gives an
// index or else zero, as each lap of a loop over a Numba range does.
static Shape of_select(const Shapes *shapes, Value select) {
    Value condition = LLVMGetOperand(select, 0);
    Shape yes = shape_of(shapes, LLVMGetOperand(select, SELECT_TRUE));
    Shape no = shape_of(shapes, LLVMGetOperand(select, SELECT_FALSE));
    if (yes.kind == SHAPE_VARYING || no.kind == SHAPE_VARYING)
        return varying;
    if (is_uniform(shapes, condition) && yes.step == no.step)
        return either(yes, no);
    bool is_index_or_zero = (yes.step && LLVMIsNull(LLVMGetOperand(select, SELECT_FALSE))) ||
                            (no.step && LLVMIsNull(LLVMGetOperand(select, SELECT_TRUE)));
    if (!is_uniform(shapes, condition) && !is_index_or_zero &&
        (!LLVMIsAICmpInst(condition) ||
         shape_of(shapes, LLVMGetOperand(condition, 0)).kind == SHAPE_VARYING ||
         shape_of(shapes, LLVMGetOperand(condition, 1)).kind == SHAPE_VARYING))
        return varying;
    return guarded(uniform, likely_arm(shapes, select) == SELECT_TRUE ? yes.step : no.step);
}

// An index that is clamped is likely to be within its bounds.
static Shape of_clamp(const Shapes *shapes, Value call) {
    Shape a = shape_of(shapes, LLVMGetOperand(call, 0)),
          b = shape_of(shapes, LLVMGetOperand(call, 1));
    return a.step && b.step ? varying : guarded(sum(a, b, 1), a.step + b.step);
}

static bool is_clamp(const Shapes *shapes, Value call) {
    static const char *const names[] = {"llvm.smin.", "llvm.smax.", "llvm.umin.", "llvm.umax."};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (ir_name_starts(ir_callee(call), names[i]))
            return can_step(shapes->candidate->lowering, LLVMTypeOf(call));
    return false;
}

// Whether it drops the bits of an aligned index that tell its lanes apart, as t / 32 and t < 64 do.
static bool ignores_lane(const Shapes *shapes, Value instruction) {
    Value right = LLVMGetNumOperands(instruction) == 2 ? LLVMGetOperand(instruction, 1) : NULL;
    if (!LLVMIsAConstantInt(right) || !is_aligned_index(shapes, LLVMGetOperand(instruction, 0)))
        return false;
    uint64_t by = LLVMConstIntGetZExtValue(right), width = shapes->candidate->width;
    LLVMOpcode opcode = LLVMGetInstructionOpcode(instruction);
    LLVMIntPredicate predicate = LLVMGetICmpPredicate(instruction);
    if (opcode == LLVMLShr || opcode == LLVMAShr)
        return by >= trailing_zeros(width);
    if (predicate == LLVMIntUGT || predicate == LLVMIntSGT)
        return (by + 1) % width == 0;
    return by % width == 0 && (opcode == LLVMAnd || opcode == LLVMUDiv || predicate == LLVMIntULT ||
                               predicate == LLVMIntSLT);
}

// Some operand is not uniform.
static Shape of_arithmetic(const Shapes *shapes, Value instruction) {
    const Lowering *lowering = shapes->candidate->lowering;
    Value first = LLVMGetOperand(instruction, 0);
    if (ignores_lane(shapes, instruction))
        return uniform;
    if (!can_step(lowering, LLVMTypeOf(instruction)))
        return varying;
    if (is_aligned_index(shapes, instruction))
        return (Shape){SHAPE_LINEAR, 1};
    if (LLVMIsABinaryOperator(instruction))
        return of_binary(shapes, instruction);
    switch (LLVMGetInstructionOpcode(instruction)) {
    case LLVMSExt:
    case LLVMZExt:
        return of_extension(shapes, instruction);
    case LLVMIntToPtr:
        return LLVMTypeOf(first) == lowering->i64 ? shape_of(shapes, first) : varying;
    case LLVMTrunc:
    case LLVMPtrToInt:
    case LLVMAddrSpaceCast:
    case LLVMFreeze:
        return shape_of(shapes, first);
    case LLVMSelect:
        return of_select(shapes, instruction);
    case LLVMGetElementPtr: {
        AddressShape address = {shapes, instruction, shape_of(shapes, first)};
        offset_visit(lowering, instruction, add_index, &address);
        return address.shape;
    }
    default:
        return varying;
    }
}

static bool has_uniform_operands(const Shapes *shapes, Value instruction) {
    for (int i = 0; i < LLVMGetNumOperands(instruction); i++)
        if (!is_uniform(shapes, LLVMGetOperand(instruction, i)))
            return false;
    return true;
}

static Shape of_warp_operation(const Shapes *shapes, Value call) {
    CusimWarpOp op = warp_op_of(call);
    if (!is_uniform(shapes, LLVMGetOperand(call, WARP_MEMBERS)) || op == CUSIM_WARP_MATCH_ANY)
        return varying;
    if (op < CUSIM_WARP_SHUFFLE_INDEX)
        return uniform;
    return shuffle_may_broadcast(call) && is_uniform(shapes, LLVMGetOperand(call, WARP_OFFSET))
               ? uniform
               : varying;
}

static Shape of_call(const Shapes *shapes, Value call) {
    switch (callee_role(call)) {
    case ROLE_LANE:
        return (Shape){SHAPE_LINEAR, 1};
    case ROLE_WARP_OPERATION:
        return of_warp_operation(shapes, call);
    case ROLE_MATRIX_WORD:
        return ir_calls(call, "cusim_abi_wgmma_group") ? uniform : varying;
    case ROLE_BARRIER:
    case ROLE_GRID_BARRIER:
    case ROLE_POLL:
    case ROLE_STEP:
    case ROLE_YIELD:
    case ROLE_ACTIVE_MASK:
    case ROLE_FENCE:
    case ROLE_CLOCK:
        return uniform;
    case ROLE_COMPUTES:
        if (has_uniform_operands(shapes, call))
            return uniform;
        return is_clamp(shapes, call) ? of_clamp(shapes, call) : varying;
    default:
        return varying;
    }
}

static Shape of_phi(const Shapes *shapes, const Node *node, Value phi) {
    Shape shape = uniform;
    bool first = true;
    for (unsigned i = 0; i < LLVMCountIncoming(phi); i++) {
        Value incoming = LLVMGetIncomingValue(phi, i);
        if (LLVMIsAInstruction(incoming) && !map_get(&shapes->of_values, incoming))
            continue;
        shape = first ? shape_of(shapes, incoming) : either(shape, shape_of(shapes, incoming));
        first = false;
    }
    if (!node_mixes_lanes(node))
        return shape;
    // An index is likely to be brought by all lanes at once, as from a loop that they leave
    // together.
    return shape.step ? guarded(shape, shape.step) : varying;
}

static Shape of_instruction(const Shapes *shapes, const Node *node, Value instruction) {
    if (LLVMIsAPHINode(instruction))
        return of_phi(shapes, node, instruction);
    if (LLVMIsACallInst(instruction))
        return of_call(shapes, instruction);
    return has_uniform_operands(shapes, instruction) ? uniform : of_arithmetic(shapes, instruction);
}

static bool update(Shapes *shapes, Value value, Shape shape) {
    Shape *known = map_get(&shapes->of_values, value);
    if (!known) {
        known = allocate(1, sizeof *known);
        map_put(&shapes->of_values, value, known);
    } else if ((shape = either(*known, shape)).kind == known->kind) {
        return false;
    }
    *known = shape;
    return true;
}

Shapes shapes_find(const Candidate *candidate, Flow *flow) {
    Shapes shapes = {.candidate = candidate, .bases = allocate(1, sizeof(Bases))};
    *shapes.bases =
        (Bases){candidate->lowering, LLVMGetParam(candidate->function, PARAMETER_DESK), {0}};
    bool spans_rows = candidate->flags & CUSIM_LOOPS_SPANS_ROWS;
    update(&shapes, LLVMGetParam(candidate->function, PARAMETER_X),
           (Shape){spans_rows ? SHAPE_LIKELY : SHAPE_LINEAR, 1});
    for (unsigned axis = PARAMETER_Y; spans_rows && axis <= PARAMETER_Z; axis++)
        update(&shapes, LLVMGetParam(candidate->function, axis), (Shape){SHAPE_LIKELY, 0});
    for (bool changed = true; changed;) {
        changed = false;
        for (Node *node = flow->nodes; node < flow->nodes + flow->count; node++) {
            if (!node->block)
                continue;
            FOR_EACH_IN_BLOCK(next, node->block)
                changed |= update(&shapes, next, of_instruction(&shapes, node, next));
            node->diverges = node->target_count > 1 &&
                             !is_uniform(&shapes, LLVMGetBasicBlockTerminator(node->block));
        }
        flow_defer(flow);
    }
    return shapes;
}

void shapes_free(Shapes *shapes) {
    map_free_with_values(&shapes->of_values);
    map_free_with_values(&shapes->bases->of_joins);
    free(shapes->bases);
}
