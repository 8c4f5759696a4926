// Lookups in the intrinsics' own tables, which are small arrays of words whose length is a power of
// two. With AVX-512 a table is held in registers and permuted; with AVX2 it is gathered from.
#include "compiler/loops_form/widener.h"

enum { WORDS_IN_AVX2 = 8, WORDS_IN_AVX512 = 16 };

typedef struct Lookup {
    Value table, index;
    unsigned length, terms;
} Lookup;

static void note_index(void *context, Value index, int64_t scale) {
    Lookup *lookup = context;
    lookup->index = scale == sizeof(uint32_t) && !lookup->terms++ ? index : NULL;
}

static Value constant_like(Value vector, uint32_t value) {
    Type type = LLVMTypeOf(vector);
    Value elements[CUSIM_GANG_LANES];
    for (unsigned i = 0; i < LLVMGetVectorSize(type); i++)
        elements[i] = LLVMConstInt(LLVMGetElementType(type), value, false);
    return LLVMConstVector(elements, LLVMGetVectorSize(type));
}

// From the `count` entries that start at `first`.
static Value permute(Widener *widener, const Lookup *lookup, Value indices, unsigned first,
                     unsigned count) {
    Type type = LLVMTypeOf(indices);
    if (count > 2 * WORDS_IN_AVX512) {
        Value low = permute(widener, lookup, indices, first, count / 2);
        Value high = permute(widener, lookup, indices, first + count / 2, count / 2);
        Value bit = BUILD(widener, And, indices, constant_like(indices, count / 2));
        return BUILD(widener, Select, BUILD(widener, IsNull, bit), low, high);
    }
    Value halves[2];
    for (size_t i = 0; i < 2; i++) {
        uint64_t offset = (first + i * WORDS_IN_AVX512) * sizeof(uint32_t);
        Value start = ir_at_offset(widener->lowering, lookup->table, offset);
        halves[i] = ir_aligned(BUILD(widener, Load2, type, start), sizeof(uint32_t));
    }
    return IR_CALL(widener->lowering, "llvm.x86.avx512.vpermi2var.d.512", type, halves[0], indices,
                   halves[1]);
}

// An inactive lane may hold any index.
static Value gather(Widener *widener, const Lookup *lookup, Value indices) {
    Lowering *lowering = widener->lowering;
    Type type = LLVMTypeOf(indices);
    return IR_CALL(lowering, "llvm.x86.avx2.gather.d.d.256", type, LLVMConstNull(type),
                   lookup->table,
                   BUILD(widener, And, indices, constant_like(indices, lookup->length - 1)),
                   LLVMConstAllOnes(type), LLVMConstInt(lowering->i8, sizeof(uint32_t), false));
}

static Value look_up(Widener *widener, const Lookup *lookup, Value indices) {
    unsigned lanes = LLVMGetVectorSize(LLVMTypeOf(indices)), half = lanes / 2;
    if (lanes == WORDS_IN_AVX2)
        return gather(widener, lookup, indices);
    if (lanes == WORDS_IN_AVX512 && widener->candidate->vectors == CUSIM_VECTORS_AVX512)
        return permute(widener, lookup, indices, 0, lookup->length);
    Value low = look_up(widener, lookup, slice(widener, indices, 0, 1, half));
    Value high = look_up(widener, lookup, slice(widener, indices, half, 1, half));
    return concatenate(widener, (Value[]){low, high}, 2);
}

bool widen_lookup(Widener *widener, Value load) {
    Lowering *lowering = widener->lowering;
    Value address = access_address(load);
    if (!LLVMIsAGetElementPtrInst(address) || LLVMTypeOf(load) != lowering->i32 ||
        widener->candidate->vectors == CUSIM_VECTORS_BASELINE)
        return false;
    Lookup lookup = {.table = LLVMGetOperand(address, 0)};
    if (!ir_name_starts(lookup.table, OWN_STORAGE_NAME ".table.") ||
        offset_visit(lowering, address, note_index, &lookup) || !lookup.index)
        return false;
    lookup.length = ir_member_count(LLVMGlobalGetValueType(lookup.table));
    Value indices = BUILD(widener, IntCast2, vector_of(widener, lookup.index),
                          wide_type(widener, lowering->i32), false);
    value_define(widener, load, PART_VECTOR,
                 look_up(widener, &lookup, BUILD(widener, Freeze, indices)));
    return true;
}
