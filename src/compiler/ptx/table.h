// Finds an instruction's row in instructions.def, which explains the notation.
#ifndef CUSIM_COMPILER_PTX_TABLE_H
#define CUSIM_COMPILER_PTX_TABLE_H

#include "compiler/ptx/lexer.h"

typedef enum PtxTypeKind { PTX_BITS, PTX_UNSIGNED, PTX_SIGNED, PTX_REAL } PtxTypeKind;

typedef struct PtxType {
    const char *name;
    PtxTypeKind kind;
    unsigned bits;
    const char *element; // of a pair such as f16x2, or null
} PtxType;

// Null if the word names no type.
const PtxType *ptx_type_find(PtxText word);
// A pair's halves, or the type itself.
const PtxType *ptx_type_element(const PtxType *type);

typedef struct PtxRow {
    const char *opcodes, *modifiers, *types, *operands;
} PtxRow;

extern const PtxRow ptx_rows[];

enum { PTX_MOST_TYPES = 4 };

typedef struct PtxMatch {
    size_t row;
    const PtxType *types[PTX_MOST_TYPES];
    char *error; // completes "cusim does not support", and the caller frees it; null on a match
} PtxMatch;

// Some instructions may be used only `in_module`, and not in an asm statement.
PtxMatch ptx_match(const char *spelling, bool in_module);

bool ptx_opcode_is_known(PtxText opcode);
// The feature that cusim lacks and that the instruction belongs to, or null.
const char *ptx_missing_feature(const char *spelling, bool in_module);

// Takes the text up to the next `separator` off `list`. False when none is left.
bool ptx_list_next(PtxText *list, char separator, PtxText *item);
// The position of `item` in the list, or -1.
int ptx_list_find(PtxText list, char separator, PtxText item);

#endif
