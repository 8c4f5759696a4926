// Accesses whose lanes go to unrelated addresses.
//
// Many CPUs take longer over a gather instruction than over its loads one by one, so a whole gang's
// are written out, as far as the kernel's size allows. A gang with fewer lanes uses AVX-512's
// instruction, or else the runtime.
#include "compiler/loops_form/widener.h"

// ---- Addresses ----

typedef struct Terms {
    Widener *widener;
    Scatter scatter;
    int64_t outer_scale; // of the offset being taken apart
    bool is_too_complex;
    unsigned depth;
} Terms;

static void add_to_base(Terms *terms, Value term, int64_t scale) {
    Widener *widener = terms->widener;
    Value wide = BUILD(widener, IntCast2, term, widener->lowering->i64, true);
    terms->scatter.base =
        BUILD(widener, Add, terms->scatter.base,
              BUILD(widener, Mul, wide, ir_i64(widener->lowering, (uint64_t)scale)));
}

static Value scaled(Widener *widener, Value indices, int64_t scale) {
    return BUILD(widener, Mul, indices, splat_integer(widener, widener->lowering->i32, scale));
}

// On chip, any sum of indices fits in 32 bits.
static void add_indices(Terms *terms, Value indices, int64_t scale) {
    Widener *widener = terms->widener;
    Scatter *scatter = &terms->scatter;
    terms->is_too_complex |= !scale || (scatter->indices && !scatter->is_on_chip);
    if (scatter->indices && !terms->is_too_complex) {
        int64_t both = scale | scatter->scale, unit = both & -both;
        indices = BUILD(widener, Add, scaled(widener, indices, scale / unit),
                        scaled(widener, scatter->indices, scatter->scale / unit));
        scale = unit;
    }
    scatter->indices = indices;
    scatter->scale = scale;
}

// Indices are signed, so unsigned ones are counted from the middle of their range.
static void add_extended(Terms *terms, Value extension, int64_t scale) {
    Widener *widener = terms->widener;
    Value narrow = LLVMGetOperand(extension, 0);
    Type i32 = widener->lowering->i32;
    bool is_signed = LLVMIsASExtInst(extension);
    Value indices =
        BUILD(widener, IntCast2, vector_of(widener, narrow), wide_type(widener, i32), is_signed);
    if (!is_signed && LLVMTypeOf(narrow) == i32 && !LLVMGetNNeg(extension) &&
        !terms->scatter.is_on_chip) {
        indices = BUILD(widener, Xor, indices, splat_integer(widener, i32, INT32_MIN));
        add_to_base(terms, ir_i64(widener->lowering, (uint64_t)1 << 31), scale);
    }
    add_indices(terms, indices, scale);
}

static void add_term(Terms *terms, Value term, int64_t scale);

static int64_t times(int64_t a, int64_t b) {
    return (int64_t)((uint64_t)a * (uint64_t)b);
}

static void add_index(void *context, Value index, int64_t scale) {
    Terms *terms = context;
    int64_t outer = terms->outer_scale;
    add_term(terms, index, times(outer, scale));
    terms->outer_scale = outer;
}

static void add_computed(Terms *terms, Value term, int64_t scale) {
    Widener *widener = terms->widener;
    Lowering *lowering = widener->lowering;
    Value first = LLVMGetOperand(term, 0);
    if (LLVMIsAGetElementPtrInst(term)) {
        terms->outer_scale = scale;
        int64_t offset = offset_visit(lowering, term, add_index, terms);
        add_to_base(terms, ir_i64(lowering, (uint64_t)offset), scale);
        add_term(terms, first, scale);
    } else if (LLVMIsAAddrSpaceCastInst(term)) {
        add_term(terms, first, scale);
    } else if (is_addition(term)) {
        add_term(terms, first, scale);
        add_term(terms, LLVMGetOperand(term, 1), scale);
    } else if ((LLVMIsASExtInst(term) || LLVMIsAZExtInst(term)) &&
               LLVMGetIntTypeWidth(LLVMTypeOf(first)) <= 32) {
        add_extended(terms, term, scale);
    } else if (terms->scatter.is_on_chip && !ir_is_pointer(LLVMTypeOf(term))) {
        add_indices(
            terms,
            BUILD(widener, Trunc, vector_of(widener, term), wide_type(widener, lowering->i32)),
            scale);
    } else {
        terms->is_too_complex = true;
    }
}

static void add_term(Terms *terms, Value term, int64_t scale) {
    enum { DEEPEST = 12 };
    Widener *widener = terms->widener;
    Shape shape = shape_of(&widener->shapes, term);
    if (shape.kind == SHAPE_UNIFORM) {
        add_to_base(terms, lane_zero_of(widener, term), scale);
    } else if (ir_size_of(widener->lowering, LLVMTypeOf(term)) != sizeof(uint64_t) ||
               terms->is_too_complex || ++terms->depth > DEEPEST) {
        terms->is_too_complex = true;
    } else if (shape.kind == SHAPE_LINEAR) {
        add_to_base(terms, lane_zero_of(widener, term), scale);
        add_indices(terms, lane_steps(widener, widener->lowering->i32, 1),
                    times(scale, shape.step));
    } else {
        add_computed(terms, term, scale);
    }
}

Scatter scatter_of(Widener *widener, Value address, int64_t offset) {
    Value start = ir_i64(widener->lowering, (uint64_t)offset);
    Scatter empty = {.base = start, .is_on_chip = is_on_chip(&widener->shapes, address)};
    Terms terms = {.widener = widener, .scatter = empty};
    add_term(&terms, address, 1);
    if (!terms.scatter.indices && !terms.is_too_complex)
        add_indices(&terms, LLVMConstNull(wide_type(widener, widener->lowering->i32)), 1);
    if (!terms.is_too_complex)
        return terms.scatter;
    empty.indices = vector_of(widener, address);
    return empty;
}

static Value base_pointer(Widener *widener, const Scatter *scatter) {
    return BUILD(widener, IntToPtr, scatter->base, widener->lowering->pointer);
}

// Of one index or a vector of them.
static Value address_at(Widener *widener, const Scatter *scatter, Value index) {
    Lowering *lowering = widener->lowering;
    int64_t scale = scatter->scale;
    // The base is then only an offset, and LLVM drops an access that is derived from null.
    if (!scale) {
        bool is_one = LLVMTypeOf(index) == lowering->i64;
        return BUILD(
            widener, IntToPtr,
            BUILD(widener, Add, index, is_one ? scatter->base : splat(widener, scatter->base)),
            is_one ? lowering->pointer : LLVMVectorType(lowering->pointer, widener->width));
    }
    if (scale < 0)
        index =
            BUILD(widener, Neg,
                  BUILD(widener, SExt, index,
                        LLVMTypeOf(index) == lowering->i32 ? lowering->i64
                                                           : wide_type(widener, lowering->i64)));
    Type unit = LLVMArrayType2(lowering->i8, (uint64_t)(scale < 0 ? -scale : scale));
    return BUILD(widener, GEP2, unit, base_pointer(widener, scatter), &index, 1);
}

void scatter_note(Widener *widener, const Scatter *scatter) {
    put_on_desk(widener, scatter->indices, DESK(widener, addresses));
    if (scatter->is_on_chip)
        return;
    note_access(widener, scatter->base, CUSIM_GANG_SCATTERED);
    LLVMSetVolatile(LLVMBuildStore(widener->builder,
                                   ir_i64(widener->lowering, (uint64_t)scatter->scale),
                                   DESK(widener, access_scale)),
                    true);
}

// A load takes an index from the desk in fewer steps than a shuffle takes it from its vector.
Value scatter_lane_address(Widener *widener, const Scatter *scatter, unsigned lane) {
    Type type = LLVMGetElementType(LLVMTypeOf(scatter->indices));
    Value index = BUILD(widener, Load2, type,
                        desk_field(widener, offsetof(CusimGangDesk, addresses) +
                                                lane * ir_size_of(widener->lowering, type)));
    LLVMSetVolatile(index, true);
    return address_at(widener, scatter, index);
}

// ---- Any lanes ----

void scatter_call(Widener *widener, const char *name, const Scatter *scatter, Value detail,
                  Value last) {
    Lowering *lowering = widener->lowering;
    put_on_desk(widener, scatter->indices, DESK(widener, addresses));
    widener->noted = NULL;
    IR_CALL(lowering, name, lowering->void_type, desk_of(widener), widener->active,
            base_pointer(widener, scatter), ir_i64(lowering, (uint64_t)scatter->scale), detail,
            last);
}

Value scatter_move_masked(Widener *widener, const Scatter *scatter, Type type, Value stored) {
    if (!scatter->is_on_chip)
        scatter_note(widener, scatter);
    return move_masked(widener, address_at(widener, scatter, scatter->indices), type, stored);
}

// ---- Lanes that are near each other ----

// An index may step evenly for reasons that show only at run time, such as a stride of 1.
void scatter_try_run(Widener *widener, const Scatter *scatter, Type type, Value stored,
                     Ways *ways) {
    Lowering *lowering = widener->lowering;
    int64_t size = (int64_t)ir_size_of(lowering, LLVMGetElementType(type));
    if (scatter->scale <= 0 || size % scatter->scale)
        return;
    Value indices = BUILD(widener, Freeze, scatter->indices);
    Value first = BUILD(widener, ExtractElement, indices, ir_i32(lowering, 0));
    Value line = BUILD(widener, Add, splat(widener, first),
                       lane_steps(widener, lowering->i32, size / scatter->scale));
    Value strays = flags_to_lanes(widener, BUILD(widener, ICmp, LLVMIntNE, indices, line));
    Value is_run = BUILD(widener, IsNull, BUILD(widener, And, strays, widener->active));
    Value has_room = BUILD(widener, ICmp, LLVMIntSLT, first,
                           ir_i32(lowering, (uint32_t)(INT32_MAX - size * widener->width)));
    way_begin_even(widener, ways, BUILD(widener, And, is_run, has_room));
    Value start = address_at(widener, scatter, first);
    if (!scatter->is_on_chip)
        note_access(widener, BUILD(widener, PtrToInt, start, lowering->i64), (int32_t)size);
    way_end(widener, ways, move_masked(widener, start, type, stored));
}

enum { AVX2_WORDS = 8, AVX512_WORDS = 16 };

// Words of two registers, taken as one.
static Value pick(Widener *widener, Value low, Value high, Value indices) {
    Lowering *lowering = widener->lowering;
    Type type = LLVMTypeOf(low);
    if (LLVMGetVectorSize(type) == AVX512_WORDS)
        return IR_CALL(lowering, "llvm.x86.avx512.vpermi2var.d.512", type, low, indices, high);
    Value bit = slice(widener, splat_integer(widener, lowering->i32, AVX2_WORDS), 0, 1, AVX2_WORDS);
    low = IR_CALL(lowering, "llvm.x86.avx2.permd", type, low, indices);
    high = IR_CALL(lowering, "llvm.x86.avx2.permd", type, high, indices);
    return BUILD(widener, Select, BUILD(widener, IsNull, BUILD(widener, And, indices, bit)), low,
                 high);
}

// Each register's lanes often want words of one aligned window, as in s[t ^ j] or s[t / 4]. That is
// two loads and a permutation, and cannot stray into another page.
void scatter_try_windows(Widener *widener, const Scatter *scatter, Type result, Ways *ways) {
    Lowering *lowering = widener->lowering;
    CusimVectors vectors = widener->candidate->vectors;
    if (vectors == CUSIM_VECTORS_BASELINE || !scatter->scale)
        return;
    unsigned lanes = vectors == CUSIM_VECTORS_AVX512 ? AVX512_WORDS : AVX2_WORDS;
    int64_t window_bytes = 2 * (int64_t)sizeof(uint32_t) * lanes;
    Value start = BUILD(widener, Trunc, scatter->base, lowering->i32);
    Value bytes = BUILD(widener, Add, scaled(widener, scatter->indices, scatter->scale),
                        splat(widener, start));
    bytes = BUILD(widener, Freeze, bytes);
    Value firsts = BUILD(widener, ShuffleVector, bytes, bytes,
                         BUILD(widener, And, lane_steps(widener, lowering->i32, 1),
                               splat_integer(widener, lowering->i32, -(int64_t)lanes)));
    Value strays = BUILD(widener, ICmp, LLVMIntUGE, BUILD(widener, Xor, bytes, firsts),
                         splat_integer(widener, lowering->i32, window_bytes));
    way_begin_even(widener, ways,
                   BUILD(widener, IsNull,
                         BUILD(widener, And, flags_to_lanes(widener, strays), widener->active)));
    Value words = BUILD(widener, LShr, bytes, splat_integer(widener, lowering->i32, 2));
    Value parts[CUSIM_GANG_LANES / AVX2_WORDS];
    Type type = LLVMVectorType(lowering->i32, lanes);
    for (unsigned first = 0; first < widener->width; first += lanes) {
        Value distance = BUILD(
            widener, Sub, BUILD(widener, ExtractElement, bytes, ir_i32(lowering, first)), start);
        Value address =
            BUILD(widener, Add, scatter->base, BUILD(widener, SExt, distance, lowering->i64));
        Value window =
            BUILD(widener, IntToPtr,
                  BUILD(widener, And, address, ir_i64(lowering, (uint64_t)-window_bytes)),
                  lowering->pointer);
        // With no active lane, the register's first may point anywhere.
        Value own =
            BUILD(widener, And, BUILD(widener, LShr, widener->active, ir_i32(lowering, first)),
                  ir_i32(lowering, (1U << lanes) - 1));
        window = BUILD(widener, Select, BUILD(widener, IsNull, own), DESK(widener, values), window);
        Value low = BUILD(widener, Load2, type, window);
        Value high =
            BUILD(widener, Load2, type, ir_at_offset(lowering, window, (uint64_t)window_bytes / 2));
        parts[first / lanes] = pick(widener, low, high, slice(widener, words, first, 1, lanes));
    }
    way_end(widener, ways,
            BUILD(widener, BitCast, concatenate(widener, parts, widener->width / lanes), result));
}

Value permute_lanes(Widener *widener, Value vector, Value sources) {
    if (LLVMIsAConstant(sources))
        return BUILD(widener, ShuffleVector, vector, vector, sources);
    Lowering *lowering = widener->lowering;
    Value size =
        ir_i32(lowering, (uint32_t)ir_size_of(lowering, LLVMTypeOf(vector)) / widener->width);
    if (widener->candidate->vectors == CUSIM_VECTORS_AVX512 && size == ir_i32(lowering, 4)) {
        Value low = slice(widener, vector, 0, 1, AVX512_WORDS), parts[2];
        Value high = slice(widener, vector, AVX512_WORDS, 1, AVX512_WORDS);
        sources = BUILD(widener, Freeze, sources);
        for (unsigned i = 0; i < COUNT_OF(parts); i++)
            parts[i] = pick(widener, low, high,
                            slice(widener, sources, i * AVX512_WORDS, 1, AVX512_WORDS));
        return concatenate(widener, parts, COUNT_OF(parts));
    }
    put_on_desk(widener, vector, DESK(widener, expected));
    Scatter scatter = {BUILD(widener, PtrToInt, DESK(widener, expected), lowering->i64), sources,
                       (int64_t)LLVMConstIntGetZExtValue(size), true};
    scatter_call(widener, "cusim_abi_gang_load", &scatter, size, size);
    return take_values(widener, LLVMTypeOf(vector));
}
