// Lookups in the intrinsics' own tables, which are small arrays of pairs of words, and whose length
// is a power of two. With AVX-512 a table is held in registers and permuted. Otherwise each lane's
// row is loaded by itself, which is quicker than AVX2's gathers.
#include "compiler/loops_form/widener.h"

enum { WORDS_IN_AVX512 = 16 };

typedef struct Lookup {
    Value table, index;
    unsigned length, terms;
} Lookup;

static void note_index(void *context, Value index, int64_t scale) {
    Lookup *lookup = context;
    lookup->index = scale == sizeof(uint64_t) && !lookup->terms++ ? index : NULL;
}

// One word of each row, from the `count` rows that start at `first`.
static Value permute(Widener *widener, const Lookup *lookup, unsigned word, Value indices,
                     unsigned first, unsigned count) {
    Lowering *lowering = widener->lowering;
    if (count > 2 * WORDS_IN_AVX512) {
        Value low = permute(widener, lookup, word, indices, first, count / 2);
        Value high = permute(widener, lookup, word, indices, first + count / 2, count / 2);
        Value bit =
            slice(widener, splat_integer(widener, lowering->i32, count / 2), 0, 1, WORDS_IN_AVX512);
        return BUILD(widener, Select, BUILD(widener, IsNull, BUILD(widener, And, indices, bit)),
                     low, high);
    }
    Value words[2 * WORDS_IN_AVX512];
    for (unsigned i = 0; i < count; i++) {
        Value row = LLVMGetAggregateElement(LLVMGetInitializer(lookup->table), first + i);
        words[i] = ir_i32(lowering, (uint32_t)(LLVMConstIntGetZExtValue(row) >> 32 * word));
    }
    return IR_CALL(lowering, "llvm.x86.avx512.vpermi2var.d.512", LLVMTypeOf(indices),
                   LLVMConstVector(words, WORDS_IN_AVX512), indices,
                   LLVMConstVector(words + WORDS_IN_AVX512, WORDS_IN_AVX512));
}

static void permute_rows(Widener *widener, const Lookup *lookup, Value indices, Value *words) {
    Value parts[CUSIM_GANG_LANES / WORDS_IN_AVX512];
    for (unsigned word = 0; word < 2; word++) {
        for (unsigned first = 0; first < widener->width; first += WORDS_IN_AVX512)
            parts[first / WORDS_IN_AVX512] =
                permute(widener, lookup, word, slice(widener, indices, first, 1, WORDS_IN_AVX512),
                        0, lookup->length);
        words[word] = concatenate(widener, parts, widener->width / WORDS_IN_AVX512);
    }
}

// Rows go two to each half of a register, in the order from which one shuffle picks eight words.
static void load_rows(Widener *widener, const Lookup *lookup, Value indices, Value *words) {
    enum { LANES = 8 };
    static const unsigned lanes[LANES] = {0, 1, 4, 5, 2, 3, 6, 7};
    Lowering *lowering = widener->lowering;
    // An inactive lane may hold any index. A load takes one in fewer steps than a shuffle does.
    Value function = LLVMGetBasicBlockParent(LLVMGetInsertBlock(widener->builder));
    Value spilled = ir_add_alloca(lowering, function, LLVMTypeOf(indices));
    put_on_desk(
        widener,
        BUILD(widener, And, indices, splat_integer(widener, lowering->i32, lookup->length - 1)),
        ir_aligned(spilled, LANES * sizeof(uint32_t)));
    Value parts[2][CUSIM_GANG_LANES / LANES], picks[LANES];
    for (unsigned first = 0; first < widener->width; first += LANES) {
        Value rows = LLVMGetPoison(LLVMVectorType(lowering->f64, LANES));
        for (unsigned i = 0; i < LANES; i++) {
            Value index =
                BUILD(widener, Load2, lowering->i32,
                      ir_at_offset(lowering, spilled, (first + lanes[i]) * sizeof(uint32_t)));
            LLVMSetVolatile(index, true);
            Value address = BUILD(widener, GEP2, lowering->f64, lookup->table, &index, 1);
            rows = BUILD(widener, InsertElement, rows,
                         BUILD(widener, Load2, lowering->f64, address), ir_i32(lowering, i));
        }
        rows = BUILD(widener, BitCast, rows, LLVMVectorType(lowering->f32, 2 * LANES));
        for (unsigned word = 0; word < 2; word++) {
            for (unsigned i = 0; i < LANES; i++)
                picks[lanes[i]] = ir_i32(lowering, 2 * i + word);
            parts[word][first / LANES] =
                BUILD(widener, ShuffleVector, rows, rows, LLVMConstVector(picks, LANES));
        }
    }
    for (unsigned word = 0; word < 2; word++)
        words[word] =
            BUILD(widener, BitCast, concatenate(widener, parts[word], widener->width / LANES),
                  LLVMTypeOf(indices));
}

Value widen_lookup(Widener *widener, Value load, Value (*vector)(void *context, Value old),
                   void *context) {
    Lowering *lowering = widener->lowering;
    Value address = access_address(load);
    if (!LLVMIsAGetElementPtrInst(address) || LLVMTypeOf(load) != lowering->i64)
        return NULL;
    Lookup lookup = {.table = LLVMGetOperand(address, 0)};
    if (!ir_name_starts(lookup.table, OWN_STORAGE_NAME ".table.") ||
        offset_visit(lowering, address, note_index, &lookup) || !lookup.index)
        return NULL;
    lookup.length = ir_member_count(LLVMGlobalGetValueType(lookup.table));
    Value indices = BUILD(widener, IntCast2, vector(context, lookup.index),
                          wide_type(widener, lowering->i32), false);
    Value words[2];
    bool permutes = widener->candidate->vectors == CUSIM_VECTORS_AVX512;
    (permutes ? permute_rows : load_rows)(widener, &lookup, BUILD(widener, Freeze, indices), words);
    // The intrinsic takes the row apart again, so LLVM drops this.
    Type rows = wide_type(widener, lowering->i64);
    Value high = BUILD(widener, Shl, BUILD(widener, ZExt, words[1], rows),
                       splat_integer(widener, lowering->i64, 32));
    return BUILD(widener, Or, high, BUILD(widener, ZExt, words[0], rows));
}
