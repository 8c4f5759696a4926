// Tensor-core instructions. This file has the layouts of their fragments; abi/matrix_abi.h says how
// those are written down, and how operands reach the runtime.
#include "abi/matrix_abi.h"
#include "compiler/ptx/operation.h"

#include <stdlib.h>
#include <string.h>

typedef struct Shape {
    unsigned m, n, k;
} Shape;

// The table has matched it, so there is one. A number that is too large comes out as 0.
static Shape shape_of(const PtxOperation *op) {
    enum { LARGEST = 256 };
    const char *at = op->instruction->spelling;
    do
        at = strstr(at, ".m") + strlen(".m");
    while (*at < '0' || *at > '9');
    unsigned sizes[3];
    for (size_t i = 0; i < COUNT_OF(sizes); i++) {
        char *end;
        unsigned long size = strtoul(at, &end, 10);
        sizes[i] = size <= LARGEST ? (unsigned)size : 0;
        at = end + 1;
    }
    return (Shape){sizes[0], sizes[1], sizes[2]};
}

// ---- Layouts ----

static Fragment fragment_of(const PtxType *type) {
    static const char names[] = "f16 bf16 tf32 e4m3 e5m2 f32 f64 s8 u8 s4 u4 b1 s32";
    return (Fragment){.type = (uint8_t)ptx_list_find(ptx_text(names), ' ', ptx_text(type->name)),
                      .bits = (uint8_t)type->bits};
}

typedef enum Part { PART_A, PART_B, PART_SUMS } Part;

// A factor has a word for each run, or two of f64, and the sums have runs of two. A's bands take
// turns in pairs, and those of the sums all together.
static Fragment lay_out(Part part, const PtxType *type, Shape shape) {
    Fragment fragment = fragment_of(type);
    unsigned run = part == PART_SUMS ? 2 : type->bits < 32 ? 32 / type->bits : 1;
    unsigned bands = (part == PART_B ? shape.n : shape.m) / TILE_LINES;
    fragment.run = (uint8_t)run;
    fragment.bands = (uint8_t)bands;
    fragment.steps = (uint8_t)((part == PART_SUMS ? shape.n : shape.k) / (TILE_RUNS * run));
    fragment.group = (uint8_t)(part == PART_SUMS ? bands : part == PART_A && bands > 1 ? 2 : 1);
    return fragment;
}

// ptxas makes wmma's 8 by 32 product as the transpose of a 32 by 8 one, in which B takes A's part.
static bool is_turned(Shape shape) {
    return shape.n > shape.m;
}

static Fragment lay_out_for_wmma(Part part, const PtxType *type, Shape shape) {
    if (!is_turned(shape))
        return lay_out(part, type, shape);
    return lay_out(part == PART_SUMS ? part
                   : part == PART_A  ? PART_B
                                     : PART_A,
                   type, (Shape){shape.n, shape.m, shape.k});
}

// wmma's factors of f16 always have eight registers, through which their words are repeated.
static unsigned wmma_registers(Part part, const Fragment *fragment) {
    return part != PART_SUMS && fragment->type == MATRIX_F16 ? 8 : 0;
}

// For mma.m8n8k4 of f16, only the number of elements; sim/matrix/products.c has their places.
static Fragment quad_fragment(const PtxType *type, uint8_t elements, bool lies_across) {
    Fragment fragment = fragment_of(type);
    fragment.run = elements;
    fragment.bands = fragment.steps = fragment.group = 1;
    fragment.lies_across = lies_across;
    return fragment;
}

// ---- Operands ----

static const PtxOperand *operand_at(const PtxOperation *op, size_t index) {
    return op->instruction->operands.items[index];
}

static bool has_operands(PtxOperation *op, size_t least, size_t most) {
    size_t count = op->instruction->operands.count;
    op->is_malformed |= count < least;
    if (count < least || count > most)
        ptx_fail(op, "%zu operand%s, rather than %zu,", count, count == 1 ? "" : "s",
                 count < least ? least : most);
    return !op->error;
}

// Registers in braces, and the slots that they fill.
typedef struct Registers {
    size_t operand;
    const Fragment *fragment;
    unsigned slot;
    unsigned count; // if the fragment's words are repeated, or else 0
    bool is_late;
} Registers;

static unsigned words_in_each(Registers registers) {
    return registers.fragment->bits == 64 ? 2 : 1;
}

static bool fit(PtxOperation *op, Registers registers) {
    const PtxOperand *operand = operand_at(op, registers.operand);
    unsigned count =
        registers.count ?: fragment_words(registers.fragment) / words_in_each(registers);
    if (operand->kind != PTX_VECTOR && operand->kind != PTX_SCALAR)
        ptx_fail(op, "an operand of this shape");
    else if (operand->count != count)
        ptx_fail(op, "a fragment of %u register%s, rather than %u,", operand->count,
                 operand->count == 1 ? "" : "s", count);
    return !op->error;
}

static PtxOperand register_at(const PtxOperation *op, Registers registers, unsigned index) {
    return (PtxOperand){.count = 1,
                        .terms = {*ptx_term_at(operand_at(op, registers.operand), index)}};
}

static const char *form_of(Registers registers, const PtxOperand *operand) {
    if (registers.fragment->bits == 64)
        return "f64";
    bool is_real =
        !operand->terms[0].name.length && !ptx_constant_is_integer(operand->terms[0].constant);
    return is_real ? "f32" : "b32";
}

static void put(PtxOperation *op, unsigned slot, Value value, bool is_late) {
    Lowering *lowering = op->lowering;
    for (unsigned word = 0; !op->error && 32 * word < ptx_width(value); word++)
        IR_CALL(lowering, "cusim_abi_matrix_put", lowering->void_type,
                ir_i32(lowering, slot + word), ptx_part(op, value, 32, word),
                ir_i32(lowering, is_late));
}

static void put_registers(PtxOperation *op, Registers registers) {
    unsigned each = words_in_each(registers);
    for (unsigned i = 0; fit(op, registers) && i < fragment_words(registers.fragment) / each; i++) {
        PtxOperand operand = register_at(op, registers, i);
        put(op, registers.slot + i * each,
            ptx_read_operand(op, form_of(registers, &operand), &operand), registers.is_late);
    }
}

static Value take(const PtxOperation *op, Registers registers, unsigned word) {
    Lowering *lowering = op->lowering;
    // NOLINTNEXTLINE(clang-analyzer-core.DivideZero): no fragment is empty
    unsigned slot = registers.slot + word % fragment_words(registers.fragment);
    return IR_CALL(lowering, "cusim_abi_matrix_take", lowering->i32, ir_i32(lowering, slot),
                   ir_i32(lowering, registers.is_late));
}

static void take_registers(PtxOperation *op, Registers registers) {
    unsigned each = words_in_each(registers);
    for (unsigned i = 0; fit(op, registers) && i < operand_at(op, registers.operand)->count; i++) {
        PtxOperand operand = register_at(op, registers, i);
        Value value = take(op, registers, i * each);
        if (each == 2)
            value = ptx_join(op, value, take(op, registers, i * each + 1));
        ptx_write_operand(op, form_of(registers, &operand), &operand, value);
    }
}

// `row` is null unless it loads or stores.
static void meet(PtxOperation *op, MatrixAction action, const MatrixOp *how, Value row) {
    Lowering *lowering = op->lowering;
    if (op->error)
        return;
    Value bytes = LLVMConstStringInContext(lowering->context, (const char *)how, sizeof *how, true);
    Value record = ir_aligned(ir_constant(lowering, bytes, "cusim.matrix"), _Alignof(MatrixOp));
    if (action >= MATRIX_ISSUE)
        PTX_RUNTIME(op, "cusim_abi_wgmma", lowering->void_type, ir_i32(lowering, action), record);
    else
        PTX_RUNTIME(op, "cusim_abi_matrix", lowering->void_type, ir_i32(lowering, action), record,
                    row ? row : lowering->null);
}

void ptx_align_lanes(PtxOperation *op, bool excuses_exits) {
    meet(op, MATRIX_ALIGN, &(MatrixOp){.flags = excuses_exits ? MATRIX_EXCUSES_EXITS : 0}, NULL);
}

// ---- Loads and stores ----

// The first two operands are the destination and the source.
static void move(PtxOperation *op, MatrixAction action, const MatrixOp *how, unsigned count,
                 Value row) {
    bool stores = matrix_stores(action);
    Registers registers = {stores, &how->a, SLOT_A, count, false};
    if (fit(op, registers) && stores)
        put_registers(op, registers);
    meet(op, action, how, row);
    if (!stores)
        take_registers(op, registers);
}

Value ptx_emit_matrix_rows(PtxOperation *op) {
    bool stores = ptx_is(op, "stmatrix"), across = ptx_has(op, "trans");
    uint8_t tiles = (uint8_t)(1 << ptx_modifier(op, "x1|x2|x4"));
    MatrixOp how = {.a = {MATRIX_F16, 16, 2, across ? 1 : tiles, across ? tiles : 1, 1, across},
                    .alignment = TILE_ROW_BYTES};
    if (has_operands(op, 2, 2))
        move(op, stores ? MATRIX_STORE_SHARED : MATRIX_LOAD_SHARED, &how, 0,
             ptx_read_operand(op, "@", operand_at(op, !stores)));
    return NULL;
}

Value ptx_emit_matrix_transpose(PtxOperation *op) {
    MatrixOp how = {.a = {MATRIX_F16, 16, 2, 1, 1, 1, false}};
    put(op, SLOT_A, op->in[0], false);
    meet(op, MATRIX_TRANSPOSE, &how, NULL);
    return take(op, (Registers){.fragment = &how.a, .slot = SLOT_A}, 0);
}

Value ptx_emit_wmma_move(PtxOperation *op) {
    if (!has_operands(op, 2, 3))
        return NULL;
    Shape shape = shape_of(op);
    Part part = ptx_has(op, "c|d") ? PART_SUMS : (Part)ptx_modifier(op, "a|b");
    MatrixOp how = {.a = lay_out_for_wmma(part, op->types[0], shape)};
    bool lines_are_columns = part == PART_SUMS ? is_turned(shape) : part == PART_B;
    how.a.lies_across = lines_are_columns == ptx_has(op, "row");
    // ptxas moves a lane's run at once where it can, and 16-bit elements in pairs.
    unsigned bits = how.a.lies_across && how.a.bits != 16 ? how.a.bits : how.a.run * how.a.bits;
    how.alignment = (uint8_t)(bits / 8);

    bool stores = ptx_has(op, "store");
    Value start = ptx_read_operand(op, "@", operand_at(op, !stores));
    Value stride = op->instruction->operands.count == 3
                       ? ptx_read_operand(op, "u32", operand_at(op, 2))
                       : ir_i32(op->lowering, 8 * fragment_row_bytes(&how.a) / how.a.bits);
    if (op->error)
        return NULL;
    stride = ptx_resize(op, stride, 64, true);
    stride = PTX_BUILD(op, AShr, PTX_BUILD(op, Mul, stride, ptx_like(stride, how.a.bits)),
                       ptx_like(stride, 3));
    Value row = PTX_BUILD(op, And, ptx_lane(op), ir_i32(op->lowering, fragment_rows(&how.a) - 1));
    Value offset = PTX_BUILD(op, Mul, ptx_resize(op, row, 64, false), stride);
    move(op, stores ? MATRIX_STORE : MATRIX_LOAD, &how, wmma_registers(part, &how.a),
         LLVMBuildGEP2(op->builder, op->lowering->i8, start, &offset, 1, ""));
    return NULL;
}

// ---- Products ----

static uint8_t product_flags(const PtxOperation *op) {
    return (ptx_has(op, "satfinite") ? MATRIX_SATURATES : 0) |
           (ptx_has(op, "xor") ? MATRIX_XORS : 0);
}

static void multiply(PtxOperation *op, const MatrixOp *how, Registers a, Registers b) {
    if (!has_operands(op, 4, 4))
        return;
    put_registers(op, a);
    put_registers(op, b);
    put_registers(op, (Registers){.operand = 3, .fragment = &how->c, .slot = SLOT_SUMS});
    meet(op, MATRIX_MULTIPLY, how, NULL);
    take_registers(op, (Registers){.operand = 0, .fragment = &how->d, .slot = SLOT_SUMS});
}

Value ptx_emit_mma(PtxOperation *op) {
    const PtxType *const *types = op->types;
    Shape shape = shape_of(op);
    MatrixOp how = {lay_out(PART_A, types[1], shape), lay_out(PART_B, types[2], shape),
                    lay_out(PART_SUMS, types[3], shape), lay_out(PART_SUMS, types[0], shape),
                    .flags = product_flags(op)};
    bool a_is_across = ptx_modifier(op, "row|col") == 1;
    if (shape.k == 4 && types[1]->bits == 16) {
        bool b_is_across = a_is_across ? ptx_has(op, "row") : !ptx_has(op, "col");
        how = (MatrixOp){quad_fragment(types[1], 4, a_is_across),
                         quad_fragment(types[2], 4, b_is_across), quad_fragment(types[3], 8, false),
                         quad_fragment(types[0], 8, false), .flags = MATRIX_BY_QUADS};
    } else if (a_is_across) {
        ptx_fail(op, "layouts other than .row.col");
    }
    multiply(op, &how, (Registers){.operand = 1, .fragment = &how.a, .slot = SLOT_A},
             (Registers){.operand = 2, .fragment = &how.b, .slot = SLOT_B});
    return NULL;
}

// A fragment is the same however it lay in memory, so the layouts that this names change nothing.
Value ptx_emit_wmma(PtxOperation *op) {
    const PtxType *const *types = op->types, *half = ptx_type_find(ptx_text("f16"));
    Shape shape = shape_of(op);
    Fragment a = lay_out_for_wmma(PART_A, types[2] ? types[1] : half, shape);
    Fragment b = lay_out_for_wmma(PART_B, types[2] ? types[2] : half, shape);
    bool turns = is_turned(shape);
    MatrixOp how = {turns ? b : a, turns ? a : b,
                    lay_out_for_wmma(PART_SUMS, types[2] ? types[3] : types[1], shape),
                    lay_out_for_wmma(PART_SUMS, types[0], shape),
                    .flags = MATRIX_IS_WMMA | product_flags(op)};
    multiply(op, &how,
             (Registers){1, &a, turns ? SLOT_B : SLOT_A, wmma_registers(PART_A, &a), false},
             (Registers){2, &b, turns ? SLOT_A : SLOT_B, wmma_registers(PART_B, &b), false});
    return NULL;
}

// ---- wgmma ----

// Whether the constant is `chosen`. It may otherwise only be `usual`.
static bool read_choice(PtxOperation *op, size_t index, int64_t usual, int64_t chosen) {
    Value constant = ptx_read_operand(op, "#", operand_at(op, index));
    int64_t value = constant ? LLVMConstIntGetSExtValue(constant) : usual;
    if (value != usual && value != chosen)
        ptx_fail(op, "the constant %lld, rather than %d or %d,", (long long)value, (int)usual,
                 (int)chosen);
    return value == chosen;
}

Value ptx_emit_wgmma(PtxOperation *op) {
    enum { SCALES = 4, WARP_ROWS = 16 }; // the first operand after those that all have
    Shape shape = shape_of(op);
    shape.m = WARP_ROWS;
    if (!shape.n || shape.n % TILE_LINES)
        ptx_fail(op, "this shape");
    Fragment sums = lay_out(PART_SUMS, op->types[0], shape);
    MatrixOp how = {lay_out(PART_A, op->types[1], shape), lay_out(PART_B, op->types[2], shape),
                    sums, sums, .flags = product_flags(op)};
    bool in_registers =
        op->instruction->operands.count > 1 && operand_at(op, 1)->kind == PTX_VECTOR;
    bool is_real = op->types[1]->kind == PTX_REAL, may_transpose = op->types[1]->bits == 16;
    size_t count = SCALES + (is_real ? 2 : 0) + (may_transpose ? 2 - in_registers : 0);
    if (!has_operands(op, count, count))
        return NULL;
    if (is_real && read_choice(op, SCALES, 1, -1) != read_choice(op, SCALES + 1, 1, -1))
        how.flags |= MATRIX_NEGATES;
    how.a.lies_across = may_transpose && !in_registers && read_choice(op, count - 2, 0, 1);
    how.b.lies_across = may_transpose && read_choice(op, count - 1, 0, 1);
    how.flags |= (in_registers ? MATRIX_A_IN_REGISTERS : 0) |
                 (op->emitter->unit ? MATRIX_NAMES_REGISTERS : 0);

    if (in_registers)
        put_registers(op, (Registers){.operand = 1, .fragment = &how.a, .slot = SLOT_A});
    else
        put(op, SLOT_A_DESCRIPTOR, ptx_read_operand(op, "b64", operand_at(op, 1)), false);
    put(op, SLOT_B_DESCRIPTOR, ptx_read_operand(op, "b64", operand_at(op, 2)), false);
    Value keeps = ptx_read_operand(op, "any", operand_at(op, 3));
    put(op, SLOT_KEEPS_SUMS, keeps ? ptx_resize(op, keeps, 32, false) : NULL, false);
    Registers registers = {.operand = 0, .fragment = &sums, .slot = SLOT_SUMS, .is_late = true};
    put_registers(op, registers);
    meet(op, MATRIX_ISSUE, &how, NULL);
    take_registers(op, registers);
    return NULL;
}

Value ptx_emit_wgmma_group(PtxOperation *op) {
    uint64_t pending = op->in[0] ? LLVMConstIntGetZExtValue(op->in[0]) : 0;
    meet(op, MATRIX_FENCE + ptx_modifier(op, "fence|commit_group|wait_group"),
         &(MatrixOp){.pending = pending < UINT16_MAX ? (uint16_t)pending : UINT16_MAX}, NULL);
    return NULL;
}
