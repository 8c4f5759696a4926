// Reads an instruction's sources and writes its destination, as the last column of its row says.
#include "compiler/ptx/operation.h"
#include "compiler/ptx/symbols.h"

#include <string.h>

// One entry of that column.
typedef struct Form {
    PtxText name;
    const PtxType *type; // null unless the name is that of a type
    bool is_destination, is_optional, takes_predicate;
    bool widens, is_vector, packs, selects, is_enclosed, is_list;
} Form;

static bool has_mark(PtxText text, char mark) {
    return memchr(text.start, mark, (size_t)text.length) != NULL;
}

static Form read_form(const PtxOperation *op, PtxText text) {
    Form form = {
        .is_destination = *text.start == '=',
        .is_optional = has_mark(text, '?'),
        .takes_predicate = has_mark(text, '|'),
        .widens = has_mark(text, '+') || (has_mark(text, '*') && ptx_is(op, "ld|ldu|st")),
        .is_vector = has_mark(text, '*'),
        .packs = has_mark(text, '{'),
        .selects = has_mark(text, '.'),
        .is_enclosed = has_mark(text, ']'),
        .is_list = has_mark(text, ']') || has_mark(text, ','),
    };
    form.name.start = text.start + form.is_destination;
    form.name.length = (int)strcspn(form.name.start, " ?|+*{.],");
    int position = ptx_list_find(ptx_text("T U V"), ' ', form.name);
    if (position >= 0)
        form.type = op->types[position];
    else if (ptx_text_is(form.name, "W"))
        form.type = ptx_type_find(ptx_text(op->types[0]->bits == 16 ? "b32" : "b64"));
    else if (ptx_text_is(form.name, "blocks"))
        form.type = ptx_type_find(ptx_text("b16"));
    else
        form.type = ptx_type_find(ptx_text_is(form.name, "policy") ? ptx_text("b64") : form.name);
    return form;
}

static Value zero(const PtxOperation *op, unsigned bits) {
    return LLVMConstNull(ptx_integer(op, bits));
}

static unsigned bits_in(const PtxOperation *op, Value slot) {
    return ir_bits_of(op->lowering, LLVMGetAllocatedType(slot));
}

// ---- Names ----

static int lane_of(PtxText selector) {
    return ptx_list_find(ptx_text("x y z w r g b a"), ' ', selector) % 4;
}

static void fail_undeclared(PtxOperation *op, PtxText name) {
    const char *feature = ptx_missing_special(name);
    op->is_malformed |= !feature;
    if (feature)
        ptx_fail(op, "%s: the special register %.*s", feature, PTX_QUOTE(name));
    else
        ptx_fail(op, "the undeclared name %.*s", PTX_QUOTE(name));
}

// Which lane of a name with that many is meant. A video instruction reads its own selectors.
static unsigned select_lane(PtxOperation *op, const Form *form, const PtxTerm *term,
                            unsigned lanes) {
    int lane = lanes > 1                                 ? lane_of(term->selector)
               : term->selector.length && !form->selects ? -1
                                                         : 0;
    if (lane >= 0 && (unsigned)lane < lanes)
        return (unsigned)lane;
    if (term->selector.length)
        ptx_fail(op, "the selector .%.*s on %.*s", PTX_QUOTE(term->selector),
                 PTX_QUOTE(term->name));
    else
        ptx_fail(op, "the vector %.*s in place of a scalar", PTX_QUOTE(term->name));
    return 0;
}

static Value slot_of(PtxOperation *op, const Form *form, const PtxTerm *term,
                     const PtxSymbol *symbol) {
    return symbol->slots[select_lane(op, form, term, symbol->declaration.lanes)];
}

static bool is_register(const PtxSymbol *symbol) {
    return symbol && symbol->declaration.storage == PTX_REGISTER;
}

static const PtxSymbol *symbol_of(const PtxOperation *op, const PtxTerm *term) {
    return term->name.length ? ptx_find_symbol(op->emitter, term->name) : NULL;
}

static Value load_slot(const PtxOperation *op, Value slot) {
    return LLVMBuildLoad2(op->builder, LLVMGetAllocatedType(slot), slot, "");
}

static Value as_integer(const PtxOperation *op, Value value) {
    Type type = LLVMTypeOf(value);
    if (ir_is_pointer(type))
        return LLVMBuildPtrToInt(op->builder, value, op->lowering->i64, "");
    return LLVMBuildBitCast(op->builder, value, ir_integer_like(op->lowering, type), "");
}

Value ptx_shared_origin(const PtxOperation *op) {
    return as_integer(
        op, ir_call(op->lowering, "cusim_abi_shared_origin", op->lowering->pointer, NULL, 0));
}

// ---- Sources ----

static bool fits(PtxOperation *op, const Form *form, PtxText name, unsigned has, unsigned needs) {
    if (has == needs || (form->widens && has > needs))
        return true;
    ptx_fail(op, "the %u-bit operand %.*s in place of a %u-bit one", has, PTX_QUOTE(name), needs);
    return false;
}

static Value read_constant(PtxOperation *op, PtxConstant constant, unsigned bits,
                           PtxTypeKind kind) {
    Value model = zero(op, bits);
    if (ptx_constant_is_integer(constant) && kind != PTX_REAL)
        return ptx_like(model, bits == 1 ? constant.bits != 0 : (int64_t)constant.bits);
    unsigned own_bits = constant.kind == PTX_FLOAT_CONSTANT ? 32 : 64;
    if (!ptx_constant_is_integer(constant) && (kind == PTX_REAL || kind == PTX_BITS)) {
        if (bits == own_bits)
            return ptx_like(model, (int64_t)constant.bits);
        if (bits == 32 && kind == PTX_REAL)
            return as_integer(op, LLVMConstReal(op->lowering->f32, constant.real));
    }
    ptx_fail(op, "a constant of the wrong type");
    return model;
}

// At the width that it has. A variable gives its address within its own space.
static Value read_name(PtxOperation *op, const Form *form, const PtxTerm *term, unsigned bits) {
    const PtxSymbol *symbol = symbol_of(op, term);
    if (is_register(symbol))
        return as_integer(op, load_slot(op, slot_of(op, form, term, symbol)));
    if (!symbol && !ptx_special_lanes(term->name)) {
        fail_undeclared(op, term->name);
        return zero(op, bits);
    }
    unsigned lane = select_lane(op, form, term, symbol ? 1 : ptx_special_lanes(term->name));
    if (symbol) {
        Value address = as_integer(op, symbol->slots[0]);
        PtxStorage storage = symbol->declaration.storage;
        if ((storage == PTX_LOCAL_MEMORY || storage == PTX_PARAMETER) && bits == 32) {
            op->emitter->near_locals = symbol->slots[0];
            return ptx_resize(op, address, 32, false);
        }
        if (storage != PTX_SHARED_MEMORY)
            return address;
        return ptx_resize(op, PTX_BUILD(op, Sub, address, ptx_shared_origin(op)),
                          bits == 32 ? 32 : 64, false);
    }
    Value special = ptx_read_special(op, term->name, lane);
    // Old code reads them at the widths that they once had.
    return bits >= 16 && bits < ptx_width(special) ? ptx_resize(op, special, bits, false) : special;
}

static Value read_term(PtxOperation *op, const Form *form, const PtxTerm *term, unsigned bits) {
    if (!term->name.length)
        return read_constant(op, term->constant, bits,
                             form->type->element ? PTX_BITS : form->type->kind);
    Value value = read_name(op, form, term, bits);
    if (!fits(op, form, term->name, ptx_width(value), bits))
        return zero(op, bits);
    value = ptx_resize(op, value, bits, false);
    if (term->negated ? bits != 1
                      : term->constant.bits && (bits == 1 || form->type->kind == PTX_REAL))
        ptx_fail(op, "this use of '%c' with %.*s", term->negated ? '!' : '+',
                 PTX_QUOTE(term->name));
    if (term->constant.bits)
        value = PTX_BUILD(op, Add, value, ptx_like(value, (int64_t)term->constant.bits));
    return term->negated ? LLVMBuildNot(op->builder, value, "") : value;
}

// The same operand with a vector register spelled out: {v.x, v.y}.
static PtxOperand spread(const PtxOperation *op, const PtxOperand *operand) {
    PtxOperand vector = *operand;
    PtxTerm whole = operand->terms[0];
    if (operand->kind != PTX_SCALAR || whole.selector.length)
        return vector;
    const PtxSymbol *symbol = symbol_of(op, &whole);
    unsigned lanes = symbol ? symbol->declaration.lanes : ptx_special_lanes(whole.name);
    if (lanes < 2 || (symbol && !is_register(symbol)))
        return vector;
    vector.kind = PTX_VECTOR;
    vector.count = lanes;
    for (unsigned lane = 0; lane < lanes; lane++) {
        vector.terms[lane] = whole;
        vector.terms[lane].selector = (PtxText){&"xyzw"[lane], 1};
    }
    return vector;
}

// The width of each of the operand's terms, or 0 if it has the wrong shape.
static unsigned term_bits(PtxOperation *op, const Form *form, const PtxOperand *operand) {
    unsigned bits = form->type->bits, count = operand->count;
    if (operand->kind == PTX_PAIR && form->takes_predicate && !form->is_vector)
        return bits;
    if ((operand->kind == PTX_SCALAR || operand->kind == PTX_VECTOR) &&
        (!operand->predicate.name.length || (form->takes_predicate && form->is_vector))) {
        if (count == (form->is_vector ? ptx_vector_length(op) : 1))
            return bits;
        if (form->packs && (count == 2 || count == 4) && bits / count >= 8)
            return bits / count;
    }
    ptx_fail(op, "an operand of this shape");
    return 0;
}

static Value read_vector(PtxOperation *op, const Form *form, const PtxOperand *operand,
                         unsigned bits) {
    Value vector = LLVMConstNull(LLVMVectorType(ptx_integer(op, bits), operand->count));
    for (unsigned i = 0; i < operand->count; i++)
        vector = LLVMBuildInsertElement(op->builder, vector,
                                        read_term(op, form, &operand->terms[i], bits),
                                        ir_i32(op->lowering, i), "");
    return vector;
}

static Value read_value(PtxOperation *op, const Form *form, const PtxOperand *written) {
    PtxOperand operand = spread(op, written);
    if (form->is_list && (operand.kind == PTX_SCALAR || operand.kind == PTX_VECTOR))
        return read_vector(op, form, &operand, form->type->bits);
    unsigned bits = term_bits(op, form, &operand);
    if (!bits)
        return NULL;
    if (operand.count == 1)
        return read_term(op, form, &operand.terms[0], bits);
    Value vector = read_vector(op, form, &operand, bits);
    return form->packs ? as_integer(op, vector) : vector;
}

static Value unless_generic(const PtxOperation *op, Value address, Value converted) {
    return LLVMBuildSelect(op->builder,
                           PTX_COMPARE(op, UGT, address, ptx_like(address, UINT32_MAX)), address,
                           converted, PTX_GENERIC_NAME);
}

// Hardware drops the upper half of a shared address, which lets a generic one through as well.
static Value shared_to_generic(const PtxOperation *op, Value address) {
    Value offset = ptx_resize(op, address, 64, false);
    Value generic = PTX_BUILD(op, Add, ptx_shared_origin(op), offset);
    return ptx_width(address) == 32 ? generic : unless_generic(op, offset, generic);
}

// A local address of 32 bits is the lower half of the generic one, which lies near any other local.
// A parameter whose address is taken is a local too.
Value ptx_local_to_generic(const PtxOperation *op, Value address) {
    PtxEmitter *emitter = op->emitter;
    if (!emitter->near_locals)
        emitter->near_locals = ir_add_alloca(op->lowering, emitter->function, op->lowering->i8);
    Value near = as_integer(op, emitter->near_locals), wide = ptx_resize(op, address, 64, false);
    Value distance = ptx_resize(op, PTX_BUILD(op, Sub, wide, near), 32, false);
    return unless_generic(op, wide, PTX_BUILD(op, Add, near, ptx_resize(op, distance, 64, true)));
}

// A pointer stays a pointer where it can, so that its object is known.
static Value read_address(PtxOperation *op, const Form *form, const PtxTerm *term, bool is_shared) {
    Lowering *lowering = op->lowering;
    const PtxSymbol *symbol = symbol_of(op, term);
    if (term->negated || !ptx_constant_is_integer(term->constant))
        ptx_fail(op, "an address of this form");
    if (term->name.length && !symbol)
        fail_undeclared(op, term->name);
    if (!symbol && is_shared) // where shared memory starts is ptxas's choice
        ptx_fail(op, "a constant shared address");
    Value base = is_register(symbol) ? load_slot(op, slot_of(op, form, term, symbol))
                 : symbol            ? symbol->slots[0]
                                     : ir_i64(lowering, 0);
    bool needs_origin = is_shared && is_register(symbol);
    if (ir_is_pointer(LLVMTypeOf(base)) && !needs_origin)
        return ir_at_offset(lowering, ir_generic(lowering, base), term->constant.bits);
    base = as_integer(op, base);
    bool is_short = ptx_width(base) <= 32 && (is_shared || ptx_has(op, "local|param"));
    if (!fits(op, form, term->name, ptx_width(base), is_short ? 32 : 64))
        return NULL;
    if (term->constant.bits)
        base = PTX_BUILD(op, Add, base, ptx_like(base, (int64_t)term->constant.bits));
    base = is_shared  ? shared_to_generic(op, base)
           : is_short ? ptx_local_to_generic(op, base)
                      : base;
    return LLVMBuildIntToPtr(op->builder, base, lowering->pointer, "");
}

PtxText ptx_bare_name(const PtxOperand *operand) {
    const PtxTerm *term = &operand->terms[0];
    bool is_bare = operand->kind == PTX_SCALAR && term->name.length && !term->negated &&
                   !term->selector.length && !term->constant.bits;
    return is_bare ? term->name : ptx_text("");
}

// A copy names its destination's space and then its source's. Its mbarrier is with the destination.
static bool is_shared_address(const PtxOperation *op) {
    PtxText words = ptx_text(op->instruction->spelling), word;
    PtxText spaces = ptx_text("global|shared|shared::cta|shared::cluster");
    unsigned addresses = 0;
    for (unsigned i = 0; i < op->in_count; i++)
        addresses += op->in[i] && ir_is_pointer(LLVMTypeOf(op->in[i]));
    bool is_shared = false;
    for (int left = addresses == 1 ? 2 : 1; left && ptx_list_next(&words, '.', &word);) {
        int space = ptx_list_find(spaces, '|', word);
        is_shared = space < 0 ? is_shared : space > 0;
        left -= space >= 0;
    }
    return is_shared;
}

static Value read_source(PtxOperation *op, Form form, const PtxOperand *operand) {
    const PtxTerm *term = &operand->terms[0];
    if (operand->is_enclosed != form.is_enclosed) {
        ptx_fail(op, "an operand %s the brackets of an address",
                 operand->is_enclosed ? "inside" : "outside");
        return NULL;
    }
    if (ptx_text_is(form.name, "any")) {
        const PtxSymbol *symbol = symbol_of(op, term);
        bool is_predicate = is_register(symbol) && bits_in(op, symbol->slots[0]) == 1;
        form.type = ptx_type_find(ptx_text(is_predicate ? "pred" : "u32"));
    }
    if (form.type)
        return read_value(op, &form, operand);

    if (ptx_text_is(form.name, "@")) {
        if (operand->kind == PTX_ADDRESS)
            return read_address(op, &form, term, is_shared_address(op));
        ptx_fail(op, "an address without its brackets");
    } else if (ptx_text_is(form.name, "#")) {
        if (operand->kind == PTX_SCALAR && !term->name.length)
            return read_constant(op, term->constant, 64, PTX_UNSIGNED);
        ptx_fail(op, "an operand that should be a constant");
    } else if (ptx_text_is(form.name, "label")) {
        BasicBlock label = ptx_find_label(op->emitter, ptx_bare_name(operand));
        if (label)
            return LLVMBasicBlockAsValue(label);
        op->is_malformed = true;
        ptx_fail(op, "a target other than a label of the same %s",
                 op->emitter->unit ? "function" : "asm statement");
    }
    return NULL;
}

Value ptx_read_operand(PtxOperation *op, const char *form, const PtxOperand *operand) {
    return read_source(op, read_form(op, ptx_text(form)), operand);
}

static bool is_left_out(const PtxOperation *op, const Form *form) {
    return (ptx_text_is(form->name, "policy") && !ptx_has(op, "L2::cache_hint")) ||
           (ptx_text_is(form->name, "blocks") && !ptx_has(op, "multicast::cluster"));
}

void ptx_read_operands(PtxOperation *op, const char *forms) {
    if (*forms == '-')
        return;
    const List *operands = &op->instruction->operands;
    size_t least = 0, most = 0, next = 0;
    PtxText rest = ptx_text(forms), text;
    while (ptx_list_next(&rest, ' ', &text)) {
        Form form = read_form(op, text);
        most += !is_left_out(op, &form);
        least += !is_left_out(op, &form) && !form.is_optional;
    }
    op->is_malformed |= operands->count < least;
    if (operands->count < least || operands->count > most)
        ptx_fail(op, "%zu operand%s, rather than %zu,", operands->count,
                 operands->count == 1 ? "" : "s", operands->count < least ? least : most);

    for (rest = ptx_text(forms); !op->error && ptx_list_next(&rest, ' ', &text);) {
        Form form = read_form(op, text);
        if (form.is_destination) {
            next++;
            continue;
        }
        if (!is_left_out(op, &form) && (!form.is_optional || operands->count == most))
            op->in[op->in_count] = read_source(op, form, operands->items[next++]);
        op->in_count++;
    }
}

Value ptx_read_guard(PtxOperation *op) {
    Form form = read_form(op, ptx_text("pred"));
    return read_term(op, &form, &op->instruction->guard, 1);
}

// ---- The destination ----

static void write_term(PtxOperation *op, const Form *form, const PtxTerm *term, Value value) {
    if (ptx_text_is(term->name, "_"))
        return;
    const PtxSymbol *symbol = symbol_of(op, term);
    if (!is_register(symbol) || term->negated || term->constant.bits) {
        if (term->name.length && !symbol)
            fail_undeclared(op, term->name);
        ptx_fail(op, "a destination that is not a register");
        return;
    }
    Value slot = slot_of(op, form, term, symbol);
    if (!fits(op, form, term->name, bits_in(op, slot), ptx_width(value)))
        return;
    value = ptx_resize(op, value, bits_in(op, slot), form->type->kind == PTX_SIGNED);
    Type type = LLVMGetAllocatedType(slot);
    value = ir_is_pointer(type) ? LLVMBuildIntToPtr(op->builder, value, type, "")
                                : LLVMBuildBitCast(op->builder, value, type, "");
    LLVMBuildStore(op->builder, value, slot);
}

void ptx_write_operand(PtxOperation *op, const char *form, const PtxOperand *scalar, Value value) {
    Form read = read_form(op, ptx_text(form));
    write_term(op, &read, &scalar->terms[0], value);
}

void ptx_write_result(PtxOperation *op, const char *forms, Value result) {
    if (*forms != '=')
        return;
    Form form = read_form(op, (PtxText){forms, (int)strcspn(forms, " ")});
    PtxOperand operand = spread(op, op->instruction->operands.items[0]);
    unsigned bits = term_bits(op, &form, &operand);
    if (!bits)
        return;
    if (operand.kind == PTX_PAIR || operand.count == 1) {
        write_term(op, &form, &operand.terms[0], result);
        if (operand.kind == PTX_PAIR)
            write_term(op, &form, &operand.terms[1], op->predicate);
        return;
    }
    if (operand.predicate.name.length)
        write_term(op, &form, &operand.predicate, op->predicate);
    result = LLVMBuildBitCast(op->builder, result,
                              LLVMVectorType(ptx_integer(op, bits), operand.count), "");
    for (unsigned i = 0; i < operand.count; i++)
        write_term(op, &form, &operand.terms[i],
                   LLVMBuildExtractElement(op->builder, result, ir_i32(op->lowering, i), ""));
}
