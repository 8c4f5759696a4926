// Reads a run of PTX statements: the text of an asm statement, or the body of a function. Braces
// need not pair up, since a scope may span several asm statements. Names are not resolved here.
#ifndef CUSIM_COMPILER_PTX_PARSER_H
#define CUSIM_COMPILER_PTX_PARSER_H

#include "compiler/ir/containers.h"
#include "compiler/ptx/constants.h"
#include "compiler/ptx/table.h"

enum {
    PTX_MOST_OPERANDS = 8,
    PTX_MOST_ELEMENTS = 8,
    PTX_MOST_REGISTERS = 128,         // in a fragment
    PTX_MOST_PARAMETERS = 1 << 15,    // more than fit in a kernel's parameter space
    PTX_LARGEST_VARIABLE = 512 << 10, // a thread's local memory on every GPU
    PTX_LARGEST_ALIGNMENT = 4096
};

// A constant, or a name with what may surround it: !p, %tid.x, table+4.
typedef struct PtxTerm {
    PtxText name, selector; // empty for a constant
    PtxConstant constant;   // after a name, an integer to add
    bool negated;
} PtxTerm;

typedef enum PtxOperandKind {
    PTX_SCALAR,
    PTX_PAIR,   // d|p
    PTX_VECTOR, // {a, b}
    PTX_ADDRESS // [a+4]
} PtxOperandKind;

typedef struct PtxOperand {
    PtxOperandKind kind;
    bool is_enclosed; // it follows an address within its brackets: [map, {x, y}]
    unsigned count;
    PtxTerm terms[PTX_MOST_ELEMENTS];
    List more;         // the terms after those, which only a fragment has
    PtxTerm predicate; // after a vector: {a, b}|p
} PtxOperand;

static inline const PtxTerm *ptx_term_at(const PtxOperand *operand, unsigned index) {
    return index < PTX_MOST_ELEMENTS ? &operand->terms[index]
                                     : operand->more.items[index - PTX_MOST_ELEMENTS];
}

typedef struct PtxInstruction {
    PtxTerm guard;  // without a name if there is none
    char *spelling; // the opcode with its modifiers and types: "add.sat.s32"
    List operands;  // left empty if the instruction is one that the table knows to be missing
    // A call's operands are its results, its target and its arguments.
    size_t result_count;
} PtxInstruction;

typedef enum PtxStorage {
    PTX_REGISTER,
    PTX_LOCAL_MEMORY,
    PTX_SHARED_MEMORY,
    PTX_OTHER_MEMORY, // global or constant, and so declared elsewhere
    PTX_PARAMETER,
    PTX_CODE // a function
} PtxStorage;

typedef struct PtxDeclaration {
    PtxStorage storage;
    const PtxType *type;
    unsigned lanes;     // 1, or 2 or 4 for a vector
    uint64_t range;     // the 4 of r<4>, or 0
    uint64_t size;      // in memory
    unsigned alignment; // in memory
} PtxDeclaration;

// What .loc says.
typedef struct PtxPlace {
    uint64_t file, line, column;
} PtxPlace;

typedef struct PtxSourceLine {
    PtxPlace place;
    bool is_inlined;
    PtxPlace call;    // which an earlier .loc has named
    PtxText function; // the label of its name
} PtxSourceLine;

typedef enum PtxStatementKind {
    PTX_OPEN_SCOPE,
    PTX_CLOSE_SCOPE,
    PTX_LABEL,
    PTX_DECLARATION, // one for each name that is declared
    PTX_INSTRUCTION,
    // Only in a function's body:
    PTX_SOURCE_LINE,
    PTX_BRANCH_TARGETS
} PtxStatementKind;

typedef struct PtxStatement {
    PtxStatementKind kind;
    unsigned line;
    bool is_inline_asm;
    PtxText name; // of a label, a declaration or a list of targets
    union {
        PtxDeclaration declaration;
        PtxInstruction instruction;
        PtxSourceLine source_line;
        List targets; // of PtxText
    };
} PtxStatement;

typedef struct PtxProgram {
    List statements;
    char *error; // completes "cusim does not support"; null if the text was read
    unsigned error_line;
} PtxProgram;

// The program refers to `text`.
PtxProgram ptx_parse(const char *text, size_t most_statements);
void ptx_program_free(PtxProgram *program);

// ---- For module_parser.c. Errors are left in the lexer. ----

// From after a function's opening brace to after its closing one.
PtxProgram ptx_parse_body(PtxLexer *lexer, size_t most_statements);
PtxText ptx_parse_name(PtxLexer *lexer);
// What comes between a state space and a name, and then the dimensions after the name.
PtxDeclaration ptx_parse_element(PtxLexer *lexer, PtxStorage storage);
void ptx_parse_dimensions(PtxLexer *lexer, PtxDeclaration *declaration, uint64_t largest);
// From after the word. Pragmas are advice to the optimiser, by definition.
void ptx_skip_pragma(PtxLexer *lexer);

#endif
