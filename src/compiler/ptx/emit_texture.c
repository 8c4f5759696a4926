// Textures and surfaces, through the same calls as CUDA's own functions make.
#include "compiler/ptx/operation.h"

#include <string.h>

// An instruction's operands, as they are taken in turn.
typedef struct Operands {
    PtxOperation *op;
    size_t next;
} Operands;

// Which object, and where in it. The rest of the coordinates are zero.
typedef struct Target {
    uint32_t how;
    unsigned axes;
    Value handle, place[3], layer;
} Target;

static const PtxOperand *peek(const Operands *operands) {
    const List *all = &operands->op->instruction->operands;
    return operands->next < all->count ? all->items[operands->next] : NULL;
}

static Value take(Operands *operands, const char *form) {
    PtxOperation *op = operands->op;
    const PtxOperand *operand = peek(operands);
    operands->next++;
    if (!operand)
        ptx_fail(op, "too few operands");
    Value value = op->error ? NULL : ptx_read_operand(op, form, operand);
    return op->error ? NULL : value;
}

// The first `count` of a vector, which may have more.
static void take_vector(Operands *operands, bool is_enclosed, Value *elements, unsigned count) {
    PtxOperation *op = operands->op;
    PtxOperand operand = peek(operands) ? *peek(operands) : (PtxOperand){0};
    operands->next++;
    bool is_there = operand.count && operand.is_enclosed == is_enclosed;
    operand.is_enclosed = true; // so that any length will do
    Value vector = is_there && !op->error ? ptx_read_operand(op, "b32]", &operand) : NULL;
    if (!vector || LLVMGetVectorSize(LLVMTypeOf(vector)) < count)
        ptx_fail(op, "fewer than %u coordinates, or a sampler of its own,", count);
    for (unsigned i = 0; i < count && !op->error; i++)
        elements[i] = LLVMBuildExtractElement(op->builder, vector, ir_i32(op->lowering, i), "");
}

// A handle is a number, though it is written as an address.
static Value take_handle(Operands *operands) {
    Value address = take(operands, "@");
    if (!address || LLVMIsAIntToPtrInst(address))
        return address ? LLVMGetOperand(address, 0) : NULL;
    return ir_to_word(operands->op->lowering, address);
}

static Target take_target(Operands *operands) {
    static const uint32_t shapes[] = {1,
                                      2,
                                      3,
                                      2 | CUSIM_FETCH_CUBE,
                                      1 | CUSIM_FETCH_LAYERED,
                                      2 | CUSIM_FETCH_LAYERED,
                                      2 | CUSIM_FETCH_CUBE | CUSIM_FETCH_LAYERED};
    Target target = {.how = shapes[ptx_modifier(operands->op, "1d|2d|3d|cube|a1d|a2d|acube")],
                     .handle = take_handle(operands)};
    target.axes = target.how & CUSIM_FETCH_CUBE ? 3 : CUSIM_FETCH_RANK(target.how);
    unsigned first = (target.how & CUSIM_FETCH_LAYERED) != 0;
    Value zero = ir_i32(operands->op->lowering, 0), all[] = {zero, zero, zero, zero};
    take_vector(operands, true, all, first + target.axes);
    memcpy(target.place, all + first, sizeof target.place);
    target.layer = first ? all[0] : zero;
    return target;
}

// Whether all went well.
static bool finish(const Operands *operands) {
    if (peek(operands))
        ptx_fail(operands->op, "an operand such as a depth to compare with");
    return !operands->op->error;
}

static Value take_gradients(Operands *operands, const Target *target) {
    PtxOperation *op = operands->op;
    Value arguments[10] = {target->handle, target->place[0], target->place[1], target->place[2]};
    for (unsigned i = 4; i < COUNT_OF(arguments); i++)
        arguments[i] = ir_i32(op->lowering, 0);
    take_vector(operands, false, arguments + 4, target->axes);
    take_vector(operands, false, arguments + 7, target->axes);
    if (op->error)
        return NULL;
    for (unsigned i = 1; i < COUNT_OF(arguments); i++)
        arguments[i] = LLVMBuildBitCast(op->builder, arguments[i], op->lowering->f32, "");
    Value level = ptx_call_runtime(op, "cusim_abi_texture_level", op->lowering->f32, arguments,
                                   COUNT_OF(arguments));
    return LLVMBuildBitCast(op->builder, level, op->lowering->i32, "");
}

// A byte for each axis. The hardware keeps four bits of an offset, or six for a gather.
static Value take_offsets(Operands *operands, const Target *target) {
    PtxOperation *op = operands->op;
    Value packed = ir_i32(op->lowering, 0), each[3];
    if (!peek(operands) || peek(operands)->kind != PTX_VECTOR || target->how & CUSIM_FETCH_CUBE)
        return packed;
    take_vector(operands, false, each, target->axes);
    for (unsigned axis = 0; axis < target->axes && !op->error; axis++) {
        Value byte =
            ptx_resize(op, ptx_resize(op, each[axis], ptx_is(op, "tld4") ? 6 : 4, true), 8, true);
        packed = PTX_BUILD(
            op, Or, packed,
            PTX_BUILD(op, Shl, ptx_resize(op, byte, 32, false), ir_i32(op->lowering, 8 * axis)));
    }
    return packed;
}

// CusimTexel, as a header may have declared it.
static Type texel_type(const Lowering *lowering, const char *function) {
    Value declared = LLVMGetNamedFunction(lowering->device, function);
    return declared ? LLVMGetReturnType(LLVMGlobalGetValueType(declared))
                    : LLVMStructTypeInContext(lowering->context,
                                              (Type[]){lowering->i64, lowering->i64}, 2, false);
}

// The destination's predicate says whether the texels are resident, which they always are.
static void write_texel(PtxOperation *op, Value texel) {
    bool is_half = ptx_type_element(op->types[0])->bits == 16;
    Value elements[4];
    for (unsigned i = 0; i < 4; i++) {
        elements[i] = ptx_part(op, LLVMBuildExtractValue(op->builder, texel, i / 2, ""), 32, i % 2);
        if (is_half)
            elements[i] = ptx_row(op, &elements[i], "f16_from_float_rn");
    }
    // Pairs are packed here, since the loops form cannot cast one vector to another.
    size_t count = ptx_has(op, "v2") ? 2 : 4;
    Value vector = LLVMConstNull(
        LLVMVectorType(count == 2 ? op->lowering->i32 : LLVMTypeOf(*elements), (unsigned)count));
    for (size_t i = 0; i < count; i++)
        vector = LLVMBuildInsertElement(
            op->builder, vector,
            count == 2 ? ptx_join(op, elements[2 * i], elements[2 * i + 1]) : elements[i],
            ir_i32(op->lowering, i), "");
    op->predicate = LLVMConstAllOnes(op->lowering->i1);
    ptx_write_result(op, "=T*|pred", vector);
}

Value ptx_emit_fetch(PtxOperation *op) {
    Operands operands = {op, 1};
    Target target = take_target(&operands);
    Value level = ptx_has(op, "level")  ? take(&operands, "b32")
                  : ptx_has(op, "grad") ? take_gradients(&operands, &target)
                                        : ir_i32(op->lowering, 0);
    Value offsets = take_offsets(&operands, &target);
    if (!finish(&operands))
        return NULL;
    uint32_t how = target.how | (ptx_has(op, "level|grad") ? CUSIM_FETCH_LEVEL : 0) |
                   (op->types[1]->kind == PTX_REAL ? 0 : CUSIM_FETCH_WHOLE);
    how |= ptx_is(op, "tld4") ? CUSIM_FETCH_GATHER | CUSIM_FETCH_WITH(ptx_modifier(op, "r|g|b|a"))
                              : CUSIM_FETCH_WITH(4);
    write_texel(op, PTX_RUNTIME(op, "cusim_abi_fetch", texel_type(op->lowering, "cusim_abi_fetch"),
                                ir_i32(op->lowering, how), target.handle, target.place[0],
                                target.place[1], target.place[2], target.layer, level, offsets));
    return NULL;
}

static Value query(PtxOperation *op, CusimTextureQuery what, Value handle, Value level) {
    uint32_t how = CUSIM_FETCH_WITH(what) | (ptx_is(op, "txq") ? 0 : CUSIM_FETCH_SURFACE);
    return PTX_RUNTIME(op, "cusim_abi_texture_query", op->lowering->i32, ir_i32(op->lowering, how),
                       handle, level ? level : ir_i32(op->lowering, 0));
}

Value ptx_emit_texture_query(PtxOperation *op) {
    int what = ptx_modifier(op, "width|height|depth|array_size|num_mipmap_levels|normalized_coords|"
                                "filter_mode|addr_mode_0|addr_mode_1|addr_mode_2");
    return query(op, (CusimTextureQuery)what, ir_to_word(op->lowering, op->in[0]), op->in[1]);
}

// Null where .zero drops the access.
static Value locate(PtxOperation *op, const Target *target, Value size) {
    uint32_t how =
        target->how | CUSIM_FETCH_SURFACE | CUSIM_SURFACE_WITH(ptx_modifier(op, "zero|clamp|trap"));
    Value sized = PTX_BUILD(op, Mul, size, ir_i32(op->lowering, CUSIM_FETCH_WITH(1)));
    return PTX_RUNTIME(op, "cusim_abi_surface", op->lowering->pointer,
                       PTX_BUILD(op, Or, ir_i32(op->lowering, how), sized), target->handle,
                       target->place[0], target->place[1],
                       target->how & CUSIM_FETCH_LAYERED ? target->layer : target->place[2]);
}

// sust.p: x counts texels, and the values are converted to the surface's format.
static void store_formatted(PtxOperation *op, Operands *operands, Target target) {
    Lowering *lowering = op->lowering;
    Value zero = ir_i32(lowering, 0), values[] = {zero, zero, zero, zero};
    take_vector(operands, false, values, ptx_vector_length(op));
    if (!finish(operands))
        return;
    Value size = query(op, CUSIM_QUERY_TEXEL_BYTES, target.handle, NULL);
    target.place[0] = ptx_clamp(op,
                                PTX_BUILD(op, Mul, ptx_resize(op, target.place[0], 64, true),
                                          ptx_resize(op, size, 64, false)),
                                32, true);
    target.place[0] = PTX_BUILD(op, And, ptx_resize(op, target.place[0], 32, true),
                                LLVMBuildNeg(op->builder, size, ""));
    Value address = locate(op, &target, size);
    Type type = texel_type(lowering, "cusim_abi_surface_texel");
    Value texel = ir_add_alloca(lowering, op->emitter->function, type);
    LLVMBuildStore(op->builder,
                   PTX_RUNTIME(op, "cusim_abi_surface_texel", type, target.handle, values[0],
                               values[1], values[2], values[3]),
                   texel);
    size = ptx_select(op, LLVMBuildIsNull(op->builder, address, ""), zero, size);
    LLVMBuildMemCpy(op->builder, address, 1, texel, 1, ptx_resize(op, size, 64, false));
}

Value ptx_emit_surface(PtxOperation *op) {
    bool loads = ptx_is(op, "suld");
    Operands operands = {op, loads};
    Target target = take_target(&operands);
    if (ptx_has(op, "p")) {
        store_formatted(op, &operands, target);
        return NULL;
    }
    Value stored = loads ? NULL : take(&operands, "T*+");
    unsigned length = ptx_vector_length(op), size = length * op->types[0]->bits / 8;
    if (size > sizeof(CusimTexel))
        ptx_fail(op, "an access of more than 16 bytes");
    if (!finish(&operands))
        return NULL;
    Type type = ptx_integer(op, op->types[0]->bits);
    type = length > 1 ? LLVMVectorType(type, length) : type;
    Value address = locate(op, &target, ir_i32(op->lowering, size));
    BasicBlock after = NULL;
    if (ptx_has(op, "zero")) {
        if (loads)
            ptx_write_result(op, "=T*+", LLVMConstNull(type));
        after = ptx_begin_if(op, LLVMBuildIsNotNull(op->builder, address, ""));
    }
    if (loads)
        ptx_write_result(op, "=T*+",
                         ir_aligned(LLVMBuildLoad2(op->builder, type, address, ""), size));
    else
        ir_aligned(LLVMBuildStore(op->builder, stored, address), size);
    if (after)
        ptx_end_if(op, after);
    return NULL;
}
